// A route is a list of moves, and playing it gives a step for each.

import { fairDice } from "../../rule.js";
import { StoryCanon } from "../../rule/canon.js";
import { TOP } from "../script/knots.js";
import { shown, valuesOf } from "../variables.js";

/** @import { Dice, Game, Plot } from "../../rule.js" */
/** @import { Drawable, Expression, Value } from "../../rule/playbook.js" */

/**
 * @typedef {object} Move
 * @property {"opening" | "take" | "enter" | "set" | "suppose"} kind `suppose` stands for free play,
 *   which gives a test of canon another answer.
 * @property {string} id Of the choice, the option, the entry, the variable or the entity.
 * @property {Value} [value]
 * @property {string} [test]
 * @property {number[]} [rolls]
 */

/** @typedef {{passage: string} | {way: string} | {hub: string} | {options: string[]}} Goal Of a
 *   route that the server is to find. A passage may be a variant or residue. */

/**
 * @typedef {object} Step
 * @property {Move & {rolls: number[]}} move
 * @property {number[]} sides Of each die that it rolled.
 * @property {(Map<string, number> | undefined)[]} draws For each that drew a card, `facesOf` its cards.
 * @property {Game | null} before
 * @property {Game} game
 */

/** @type {Move} */
export const OPENING = { kind: "opening", id: "" };
/** A move's dice are tried in every way up to this many, and past that in a spread of ways. */
const MOST_FALLS = 216;
const SPREAD = 20;

/** @param {Game} game */
const canonOf = (game) => /** @type {StoryCanon} */ (game.canon);

/** A part of a condition, without the local variables that polish put there. Null if nothing that
 * an author wrote is left. @param {Expression} test @returns {Expression | null} */
function asWritten(test) {
  if (test.op === "local" || (test.op === "value" && !test.value)) return null;
  if (test.op !== "or" && test.op !== "not") return test;
  const args = (test.args ?? []).flatMap((each) => asWritten(each) ?? []);
  if (!args.length) return null;
  return test.op === "or" && args.length === 1 ? args[0] : { ...test, args };
}

/**
 * The offers that the interpreter passes here, open or shut, but for those that are over. Each has
 * the flags that it `needs`, and the other `tests` that keep it shut.
 * @param {Game} game
 */
export function offersAt(game) {
  return game.passed().flatMap(({ id, unmet }) => {
    const isTaken = unmet.some(
      ({ op, args = [] }) => op === "not" && args[0].op === "took" && args[0].value === id,
    );
    const written = unmet.flatMap((each) => asWritten(each) ?? []);
    if (isTaken || written.length < unmet.length) return [];
    const needs = written.filter(({ op }) => op === "holds").map(({ value }) => String(value));
    return { id, isOpen: !unmet.length, needs, tests: written.filter(({ op }) => op !== "holds") };
  });
}

/** The lowest face that picks each card, by its id. @param {Drawable[]} cards */
function facesOf(cards) {
  let next = 1;
  return new Map(cards.map(({ id, weight = 1 }) => [id, (next += weight) - weight]));
}

/** @param {Plot} plot */
export const gameVariables = (plot) =>
  [...plot.variables].filter(([, variable]) => variable.set_by);

/**
 * @param {Plot} plot @param {Game | null} before @param {Move} move
 * @param {Dice} otherwise Rolls any die that the move does not fix.
 * @returns {Step}
 */
function stepFrom(plot, before, move, otherwise = fairDice) {
  const { kind, id, test = "", value = false } = move;
  const [rolls, sides] = /** @type {number[][]} */ ([[], []]);
  /** @type {Step["draws"]} */
  const draws = [];
  /** @type {Dice} */
  const dice = (size, die, nth, seed, cards) => {
    const fixed = move.rolls?.[rolls.length];
    const face = Math.min(size, fixed ?? otherwise(size, die, nth, seed, cards));
    draws.push(cards && facesOf(cards));
    rolls.push(face);
    sides.push(size);
    return face;
  };
  const play = () => {
    if (!before) return plot.begin({ dice, canon: StoryCanon.of(plot.playbook) });
    if (kind === "take") return before.take(id, dice);
    if (kind === "enter") return before.enter(id, dice);
    if (kind === "set") return before.set({ [id]: value }, dice);
    return before.withCanon(canonOf(before).supposing(test, id, Boolean(value)));
  };
  return { game: play(), move: { ...move, rolls }, sides, draws, before };
}

/**
 * A move, for each way that its dice can fall.
 * @param {Plot} plot @param {Game | null} before @param {Move} move
 * @param {string[]} cards Those that its draws should pick, in order.
 */
function* falls(plot, before, move, cards) {
  /** @param {number[]} rolls @param {(sides: number) => number} otherwise */
  const fallen = (rolls, otherwise) => {
    const [left, fixed] = [[...cards], [...rolls]];
    return stepFrom(plot, before, move, (sides, _die, _nth, _seed, among) => {
      const face = fixed.shift() ?? otherwise(sides);
      const faces = facesOf(among ?? []);
      const wanted = left.findIndex((id) => faces.has(id));
      return wanted < 0 ? face : (faces.get(left.splice(wanted, 1)[0]) ?? face);
    });
  };
  /** @type {number[]} */
  let rolls = [];
  for (let tried = 0; tried < MOST_FALLS; tried++) {
    const step = fallen(rolls, () => 1);
    yield step;
    const turning = step.move.rolls.findLastIndex((face, n) => face < step.sides[n] && !step.draws[n]);
    if (turning < 0) return;
    rolls = [...step.move.rolls.slice(0, turning), step.move.rolls[turning] + 1];
  }
  for (let part = SPREAD; part > 0; part--)
    yield fallen([], (sides) => Math.ceil((sides * part) / SPREAD));
}

/** @param {Game} game @param {Move} move */
function isPossible(game, { kind, id }) {
  if (kind === "enter" && !game.plot.entries.has(id)) return false;
  if (kind !== "take") return !game.ending;
  return game.choices().some((each) => each.id === id) || game.hidden().includes(id);
}

/** The way on, if the player can do nothing but take it. @param {Game} game */
export function onlyWay(game) {
  const [{ plot }, [way]] = [game, game.choices()];
  if (!way || !plot.choice(way.id)) return null;
  /** A hidden option that is open everywhere is no reason to stop here. @param {string} id */
  const isEverywhere = (id) => {
    const option = plot.option(id);
    return Boolean(option && !(option.label || option.auto || option.beat || option.hub));
  };
  // A way that is shut, a variable of the game's and an entry are things that the author may want to try.
  const mayLinger =
    offersAt(game).some(({ id, needs }) => id !== way.id && !needs.length && !isEverywhere(id)) ||
    gameVariables(plot).length + plot.entries.size > 0;
  return mayLinger ? null : way;
}

/**
 * Makes the moves, from the opening on, for as long as they are possible. It then goes on to the
 * next real fork.
 * @param {Plot} plot @param {Move[]} moves
 */
export function walk(plot, [opening = OPENING, ...moves]) {
  const steps = [stepFrom(plot, null, opening)];
  const game = () => steps[steps.length - 1].game;
  for (const move of moves) {
    if (!isPossible(game(), move)) break;
    steps.push(stepFrom(plot, game(), move));
  }
  for (let way = onlyWay(game()); way; way = onlyWay(game()))
    steps.push(stepFrom(plot, game(), { kind: "take", id: way.id }));
  return steps;
}

/**
 * @typedef {object} Turn
 * @property {{kind: string, choice_id: string | null, then?: string[], entry?: string,
 *   values?: Record<string, Value>}} action
 * @property {string[]} options
 * @property {string[]} cards
 * @property {{id: string}[]} choices
 * @property {Record<string, Value | string[]>} state
 * @property {{id: string | null}[]} lines
 */

/**
 * The way that a player has come. Turns record no dice and no answers from canon, so it looks for
 * those that give each turn's options, ink and values. `missed` counts the turns that none explain.
 * @param {Plot} plot @param {Turn[]} turns
 * @param {{op: string, value?: Value}[]} tests Of canon, all that the story makes.
 */
export function retrace(plot, [opening, ...turns], tests) {
  let tries = 0;
  /**
   * The first of a turn's moves, with dice that let the others come to what the turn did.
   * @param {Game | null} before @param {Move[]} moves @param {Turn | null} turn
   * @returns {Step | undefined}
   */
  const explain = (before, [move, ...later], turn) => {
    if (before && !isPossible(before, move)) return;
    for (const step of falls(plot, before, move, turn ? dealtIn(turn) : [])) {
      if (!turn) return step;
      if (later.length && ++tries > MOST_FALLS) return;
      if (later.length ? explain(step.game, later, turn) : cameTo(step.game, turn, move))
        return step;
    }
  };
  const steps = [explain(null, [OPENING], opening) ?? stepFrom(plot, null, OPENING)];
  let missed = 0;
  for (const turn of turns) {
    const moves = movesOf(steps[steps.length - 1].game, turn);
    for (const [place, move] of moves.entries()) {
      const { game } = steps[steps.length - 1];
      const result = move === moves.at(-1) ? turn : null;
      tries = 0;
      let found = [
        explain(game, moves.slice(place), turn) ?? (result ? undefined : explain(game, [move], null)),
      ];
      for (const { op: test, value } of tests) {
        if (found.at(-1)) break;
        const id = String(value);
        const answer = !game.canon.says(test, id);
        const supposed = stepFrom(plot, game, { kind: "suppose", test, id, value: answer });
        found = [supposed, explain(supposed.game, [move], result)];
      }
      if (found.at(-1)) steps.push(.../** @type {Step[]} */ (found));
      else missed++;
    }
  }
  return { steps, missed };
}

/** What its draws picked: the cards that it told, bar one from a hand, and any new hand.
 * @param {Turn} turn */
const dealtIn = ({ action, cards, choices }) => [
  ...cards.slice(Number(cards[0] === action.choice_id)),
  ...choices.map(({ id }) => id),
];

/** @param {Game} game @param {Turn} turn @returns {Move[]} */
function movesOf(game, { action, options, state }) {
  const { kind, choice_id: choice, then = [], entry, values = {} } = action;
  if (entry) return [{ kind: "enter", id: entry }];
  const [{ plot }, id] = [game, choice ?? options[0]];
  const free = [...plot.variables].flatMap(([name, each]) => (each.free ? [name] : []));
  // Setting a free number has already told whatever that brought due.
  if (id === plot.readOn && free.length && !isPossible(game, { kind: "take", id })) return [];
  if (kind !== "set" && id) return [id, ...then].map((key) => ({ kind: "take", id: key }));
  if (kind !== "set") {
    const moved = free.filter((name) => name in state && state[name] !== game.values.get(name));
    return moved.map((name) => ({ kind: "set", id: name, value: Number(state[name]) }));
  }
  const names = [...plot.variables.keys()].filter((name) => Object.hasOwn(values, name));
  return names.map((name) => ({ kind: "set", id: name, value: values[name] }));
}

/** @param {Game} game @param {Turn} turn @param {Move} move */
function cameTo(game, { action, options, cards, state, lines }, move) {
  const taken = game.told.filter(({ kind }) => kind === "option").map(({ id }) => id);
  // Each variable that a turn sets is a move, as is each choice that its words take, and the
  // options may have followed any of them.
  const isPart = move.kind === "set" || Boolean(action.then);
  const hasOptions = isPart || String(taken) === String(options);
  const told = new Set(game.script.map(({ id }) => id));
  const hasLines =
    isPart ||
    lines.every(({ id }) => !id?.startsWith(TOP) || told.has(id.split("#")[0]));
  const hasValues = [...valuesOf(game)].every(([name, value]) => shown(state[name]) === value);
  const drawn = game.told.filter(({ kind, id }) => kind === "hub" && game.plot.card(id));
  const hasCards = isPart || String(drawn.map(({ id }) => id)) === String(cards);
  return hasOptions && hasCards && hasLines && hasValues;
}
