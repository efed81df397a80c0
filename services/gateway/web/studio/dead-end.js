// The route to a dead end, played a step at a time. A story that has one has no playbook, so all
// that is shown comes from the diagnostic.

import { button, fill, h } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { capital } from "../common/words.js";
import { valueTable } from "./variables.js";

/** @import { Value } from "../rule/playbook.js" */

/**
 * @typedef {object} RouteStep
 * @property {"opening" | "choice" | "hidden" | "enter" | "set" | "free"} kind
 * @property {string} label
 * @property {number[]} rolls
 * @property {string[]} canon
 * @property {string} text
 * @property {Record<string, Value>} [changed]
 * @property {Record<string, Value>} [moved] What free play makes of its numbers.
 */
/** @typedef {{message: string, fix: string, steps: RouteStep[], state?: Record<string, Value>}} DeadEnd */

const GAME = "by the game";
const HIDDEN = "a hidden option";
const BY = { opening: "", choice: "", free: "", hidden: HIDDEN, enter: GAME, set: GAME };

/**
 * The values after each step. The diagnostic has those at the end and what each step changed, so a
 * variable that is going to change is not known until it first does.
 * @param {DeadEnd} deadEnd
 */
function valuesAlong({ steps, state = {} }) {
  const changes = steps.map(({ changed = {} }) => Object.entries(changed));
  const changing = new Set(changes.flat().map(([name]) => name));
  const values = new Map(Object.entries(state).filter(([name]) => !changing.has(name)));
  return changes.map((own) => {
    for (const [name, value] of own) values.set(name, value);
    return new Map([...own, ...values]);
  });
}

/** @param {DeadEnd} deadEnd */
export function playDeadEnd(deadEnd) {
  const { steps, message, fix } = deadEnd;
  const [values, last] = [valuesAlong(deadEnd), steps.length - 1];
  const page = h("div.stack", { "aria-live": "polite" });
  let at = 0;

  /** @param {number} number */
  function show(number) {
    at = Math.max(0, Math.min(last, number));
    const { kind, label, rolls, canon, text, changed = {} } = steps[at];
    const before = values[at - 1] ?? new Map();
    const first = Object.keys(changed).filter((name) => !before.has(name));
    const notes = [
      BY[kind],
      rolls.length > 0 && `rolls ${rolls.join(" and ")}`,
      ...canon.map((test) => `if ${test}`),
      ...first.map((name) => `sets ${name}`),
    ];
    fill(
      page,
      h("p.eyebrow", `Step ${at + 1} of ${steps.length}`),
      h("h3", { dir: "auto" }, label || "The opening"),
      h(
        "p.row",
        notes.filter(Boolean).map((note) => h("span.badge", note)),
      ),
      h(
        "div.reading",
        text.split(/\n+/).map((line) => h("p", { dir: "auto" }, line)),
      ),
      valueTable(values[at], before),
      at < last
        ? h("p.soft", "Next: ", h("bdi", steps[at + 1].label))
        : h("div.stuck", h("p.complaint", capital(message)), h("p", fix)),
    );
    // Not `disabled`, which would throw the keyboard off the button that was just pressed.
    back.setAttribute("aria-disabled", at === 0);
    for (const each of [next, end]) each.setAttribute("aria-disabled", at === last);
  }

  const back = button("", () => show(at - 1), "Back");
  const next = button(".primary", () => show(at + 1), { autofocus: true }, "Next step");
  const end = button("", () => show(last), "To the end");
  const close = button(".quiet", () => dialog.close(), { "aria-label": "Close" }, icon("close"));
  const dialog = h(
    "dialog.replay",
    { "aria-label": "A route to a dead end", onclose: () => dialog.remove() },
    h("header.heading", h("h2", "A route to a dead end"), close),
    page,
    h("div.row", back, end, next),
  );
  show(0);
  document.body.append(dialog);
  dialog.showModal();
}
