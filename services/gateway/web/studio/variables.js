// A story's variables as their author sees them: all of their values, and a form to set one.

import { field, form, h, refill, select } from "../common/dom.js";

/** @import { Value, Variable } from "../rule/playbook.js" */

/**
 * @param {Iterable<[string, Value]>} values
 * @param {ReadonlyMap<string, Value>} before Those that differ from these are marked.
 */
export function valueTable(values, before = new Map()) {
  const rows = [...values].map(([name, value]) => {
    const was = before.get(name) ?? value;
    return h(
      "li",
      { "data-changed": was !== value },
      h("code", name),
      " ",
      h("bdi", String(value)),
      was !== value && [" ", h("bdi.soft", `was ${was}`)],
    );
  });
  return rows.length > 0 && h("ul.variables", { "aria-label": "Values" }, rows);
}

/**
 * @param {[string, Variable][]} variables Those that the game sets.
 * @param {(name: string, value: Value) => void} onSet
 * @returns {HTMLElement}
 */
export function setter(variables, onSet) {
  const [slot, byName] = [h("div"), new Map(variables)];
  const chosen = () => /** @type {Variable} */ (byName.get(names.value));
  const ask = () => {
    const { start, of = ["true", "false"], min = 0, max = 0 } = chosen();
    const control =
      typeof start === "number"
        ? h("input", { name: "value", type: "number", min, max, value: start, required: true })
        : select(
            { name: "value" },
            of.map((word) => [word, word]),
            of[0],
          );
    refill(slot, field("New value", control));
  };
  const names = select(
    { onchange: ask },
    variables.map(([name]) => [name, name]),
    null,
  );
  const send = (/** @type {{value: string}} */ { value }) => {
    if (typeof chosen().start === "number") onSet(names.value, Number(value));
    else onSet(names.value, chosen().of ? value : value === "true");
  };
  ask();
  return form(
    ".setter",
    send,
    { "aria-label": "Set a game variable" },
    field("Game variable", names),
    slot,
    h("button", { "data-key": "set" }, "Set"),
  );
}
