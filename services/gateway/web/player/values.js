// The variables that a story shows its player, and what a turn did to them.

import { h } from "../common/dom.js";
import { locale, say } from "../common/say.js";

/** @import { Value } from "../rule/playbook.js" */
/** @typedef {Record<string, string>} Names What a translation shows for a variable's words. */
/** @typedef {{name: string, label: string, value: Value, was: Value | null, names?: Names}} Shown */

/** @param {Value} value @param {Names} [names] */
function spelt(value, names = {}) {
  if (typeof value === "string" && Object.hasOwn(names, value)) return names[value];
  if (typeof value === "boolean") return say(value ? "values.yes" : "values.no");
  return typeof value === "number" ? value.toLocaleString(locale()) : value.replaceAll("_", " ");
}

/** @param {Value} value @param {Value} was @param {Names} [names] */
function difference(value, was, names) {
  if (typeof value !== "number") return say("values.was", { value: spelt(was, names) });
  return `${value > Number(was) ? "+" : "−"}${spelt(Math.abs(value - Number(was)))}`;
}

/** All of them as they now stand. @param {Shown[]} shown */
export function valueList(shown) {
  const item = (/** @type {Shown} */ { label, value, was, names }) =>
    h(
      "li",
      { "data-changed": was !== null },
      h("bdi.label", label),
      " ",
      h("bdi.value", spelt(value, names)),
      was !== null && [" ", h("bdi.badge", difference(value, was, names))],
    );
  return shown.length > 0 && h("ul.values", { "aria-label": say("values.name") }, shown.map(item));
}

/** A line for the transcript, in words that read well aloud. @param {Shown[]} shown */
export function changeNote(shown) {
  const changes = shown.flatMap(({ label, value, was, names }) => {
    if (was === null) return [];
    const [before, after] = [spelt(was, names), spelt(value, names)];
    return `${say("values.changed", { name: label, before, after })} `;
  });
  return changes.length > 0 && h("p.aside.changed", changes);
}
