// What a story with state adds to the words beside the map.

import { button, check, h } from "../../common/dom.js";
import { written } from "../rules.js";
import { hubName, optionFace, optionName, ruleLines } from "../stations.js";
import { entryButtons, setter, valueTable, valuesOf } from "../variables.js";
import { gameVariables, offersAt } from "./steps.js";

/** @import { Game } from "../../rule.js" */
/** @import { Expression, Option, Value } from "../../rule/playbook.js" */
/** @import { Goal, Move, Step } from "./steps.js" */

/**
 * @typedef {object} Moves What the author can do to the route.
 * @property {(move: Move) => void} make
 * @property {(step: Step, die: number, face: number) => void} reroll
 * @property {(goal: Goal) => void} seek
 */

/** With more variables than this, only those that the route has changed are listed. */
const MOST_VALUES = 16;

/** @param {Step} step */
export function labelOf({ move: { kind, id, test, value }, before }) {
  if (!before) return "The opening";
  if (kind === "enter") return `The game enters ${id}`;
  if (kind === "set") {
    const who = before.plot.variables.get(id)?.set_by ? "The game sets" : "Free play makes";
    return `${who} ${id} = ${value}`;
  }
  if (kind === "suppose") return `Free play makes ${test}(${id}) ${value}`;
  const offer = before.choices().find((choice) => choice.id === id);
  const option = before.plot.option(id);
  return offer?.label ?? `${option ? optionName(option) : "A choice"} (hidden)`;
}

/** What a step changed, and its dice, which the author can turn.
 * @param {Step} step @param {number} number @param {Moves} moves */
export function stepNotes(step, number, moves) {
  const { move, sides, draws, before, game } = step;
  const earlier = valuesOf(before);
  const changed = [...valuesOf(game)].filter(
    ([name, value]) => before && earlier.get(name) !== value,
  );
  const die = (/** @type {number} */ face, /** @type {number} */ n) => {
    const key = { "data-key": `die ${number} ${n}` };
    const faces = draws[n];
    if (faces) return cardPicker([...faces], face, (to) => moves.reroll(step, n, to), key);
    const onchange = () => input.reportValidity() && moves.reroll(step, n, input.valueAsNumber);
    const range = { type: "number", min: 1, max: sides[n], value: face, required: true };
    const input = h("input", { ...range, onchange, ...key });
    return h("label.die", `roll(${sides[n]})`, input);
  };
  const notes = [
    ...move.rolls.map(die),
    ...ruleLines(changed.map(([name, value]) => `${name} = ${value}`)),
  ];
  return notes.length > 0 && h("p.row", notes);
}

/** @param {[string, number][]} faces The lowest of each card. @param {number} face
 * @param {(face: number) => void} reroll @param {object} key */
function cardPicker(faces, face, reroll, key) {
  const drawn = faces.findLast(([, lowest]) => lowest <= face);
  const select = h(
    "select",
    { onchange: () => reroll(Number(select.value)), ...key },
    faces.map((each) => h("option", { value: each[1], selected: each === drawn }, hubName(each[0]))),
  );
  return h("label.die", h("span", "draw"), select);
}

/** The options here, with what each that is shut needs. @param {Game} game @param {Moves} moves */
export function optionOffers(game, moves) {
  return offersAt(game).flatMap(({ id, isOpen, tests }) => {
    const option = game.plot.option(id);
    if (!option) return [];
    return button(
      ".offer",
      () => moves.make({ kind: "take", id }),
      { disabled: !isOpen, "data-key": `offer ${id}` },
      !option.label && [h("span.badge", "hidden"), " "],
      h("bdi", game.fill(optionName(option)) || option.label),
      unmet(tests),
    );
  });
}

/** @param {Expression[]} tests */
export const unmet = (tests) => ruleLines(tests.map((each) => `if ${written(each)}`));

/** The values at the end of the route, and what the game or free play might do there.
 * @param {Step} step @param {Expression[]} tests @param {Moves} moves */
export function standing({ before, game }, tests, moves) {
  const { plot, ending } = game;
  const [values, atFirst] = [valuesOf(game), valuesOf({ plot })];
  const listed = [...values].filter(
    ([name, value]) => values.size <= MOST_VALUES || value !== atFirst.get(name),
  );
  const settable = ending ? [] : gameVariables(plot);
  const set = (/** @type {string} */ id, /** @type {Value} */ value) =>
    moves.make({ kind: "set", id, value });
  const supposition = (/** @type {Expression} */ test) => {
    const [holds, words] = [game.holds(test), written(test)];
    const onchange = () =>
      moves.make({ kind: "suppose", test: test.op, id: String(test.value), value: !holds });
    return check(h("code", words), { checked: holds, onchange, "data-key": words });
  };
  return [
    listed.length > 0 && h("p.eyebrow", listed.length < values.size ? "Changed values" : "Values"),
    valueTable(listed, valuesOf(before)),
    !ending && entryButtons(plot.entries.keys(), (id) => moves.make({ kind: "enter", id })),
    settable.length > 0 && setter(settable, set),
    !ending &&
      tests.length > 0 && [
        h("p.eyebrow", "Canon, which free play may change"),
        h("div.row.suppose", tests.map(supposition)),
      ],
  ];
}

/** Every option of one place, in full. @param {Option[]} options @param {Moves} moves */
export function optionNotes(options, moves) {
  const item = (/** @type {Option} */ option) =>
    h(
      "li",
      button(".deed", () => moves.seek({ options: [option.id] }), optionFace(option)),
      h("p", { dir: "auto" }, option.text ?? option.summary),
    );
  return options.length > 0 && h("ul.options", { "aria-label": "Options" }, options.map(item));
}
