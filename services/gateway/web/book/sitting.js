// A game played with no server: its turns, and the place that can be saved.
//
// A place is the moves made and the luck drawn, and never the values that came of them. It is
// opened by playing it again, so it cannot put a revised story in a state that the proof has not
// seen. Where the story has changed, each move is looked for by what it meant.

import { wordsOf } from "../rule.js";
import { StoryCanon } from "../rule/canon.js";
import { Schedule, TURN_SECONDS } from "../rule/schedule.js";

/** @import { Game, Plot } from "../rule.js" */
/** @import { Choice, Value } from "../rule/playbook.js" */

/**
 * @typedef {object} Move A choice, a hidden option, or the game setting a variable.
 * @property {string} id
 * @property {string} label
 * @property {string} meaning What it is, in terms that outlast its id.
 * @property {string[]} among The meanings of all that was on offer.
 * @property {boolean} [turnsPage] It was the only way on, and decided nothing.
 * @property {Value} [value] Of a variable.
 */

/**
 * @typedef {object} Place
 * @property {Move[]} moves
 * @property {number[]} luck A number for each die in turn. Undo keeps them, so it rolls no new one.
 */

/**
 * @typedef {object} Turn
 * @property {Move | null} move Null for the opening.
 * @property {Game} game
 * @property {string[]} paragraphs
 * @property {number[]} rolls
 * @property {number} luckUsed
 * @property {Schedule} schedule
 */

/** @param {Choice} way */
const meaningOf = ({ grants, to }) => (grants.length ? `path ${grants.join(" ")}` : `page ${to}`);

/** @param {Move} move */
const kindOf = ({ meaning }) => meaning.split(" ", 1)[0];

/** What is on offer, in order. @param {Game} game @returns {Move[]} */
export function offers(game) {
  const ways = new Map(game.plot.exits(game.passage).map((way) => [way.id, way]));
  const named = game.choices().map(({ id, label }) => {
    const way = ways.get(id);
    return { id, label, way, meaning: way ? meaningOf(way) : `option ${id}` };
  });
  const among = named.map(({ meaning }) => meaning);
  return named.map(({ id, label, way, meaning }) => ({
    id,
    label,
    meaning,
    among,
    turnsPage: named.length === 1 && way?.grants.length === 0,
  }));
}

/** The options that are never offered, and could be set off now. @param {Game} game */
export function hiddenMoves(game) {
  const open = game.openOptions();
  return (open.some(({ auto }) => auto) ? [] : open.filter(({ label }) => !label)).map(
    ({ id, says = [], when_player: deed }) =>
      /** @type {Move} */ ({
        id,
        label: says[0] ?? deed ?? id,
        meaning: `option ${id}`,
        among: [],
      }),
  );
}

/** @param {string} id @param {Value} value @returns {Move} */
export const setting = (id, value) => ({
  id,
  label: `${id} = ${value}`,
  meaning: `variable ${id}`,
  among: [],
  value,
});

/** Whether the game may give a variable this value. @param {Game} game @param {Move} move */
function canSet(game, { id, value }) {
  const variable = game.plot.variables.get(id);
  if (game.ending || variable?.set_by !== "game") return false;
  return variable.of ? variable.of.includes(String(value)) : typeof value === typeof variable.start;
}

/** @param {Move} saved @param {Game} game */
function withItsMeaning(saved, game) {
  if (saved.value !== undefined) return canSet(game, saved) ? saved : undefined;
  const alike = [...offers(game), ...hiddenMoves(game)].filter((m) => m.meaning === saved.meaning);
  return alike.find(({ id }) => id === saved.id) ?? alike[0];
}

/** @param {Move} saved @param {Game} game */
const withItsLabel = ({ label, among }, game) =>
  offers(game).find((move) => move.label === label && !among.includes(move.meaning));

/** A new offer of the same kind, which stands where it stood among as many.
 * @param {Move} saved @param {Game} game */
function inItsPlace(saved, game) {
  const [offered, { among }] = [offers(game), saved];
  const move = offered.length === among.length && offered[among.indexOf(saved.meaning)];
  return move && !among.includes(move.meaning) && kindOf(move) === kindOf(saved) && move;
}

/** Anything may have been left in a browser's storage. @param {any} kept @returns {kept is Place} */
export const isPlace = (kept) =>
  Array.isArray(kept?.moves) &&
  Array.isArray(kept.luck) &&
  kept.luck.every((/** @type {any} */ each) => Number.isInteger(each) && each >= 0) &&
  kept.moves.every(
    (/** @type {any} */ move) => Array.isArray(move?.among) && typeof move.meaning === "string",
  );

export class Sitting {
  /** From the opening on. @type {Turn[]} */
  turns;
  /** The moves that this story had no way to make. They are kept until the player makes one, in
   * case the story is mended. @type {Move[]} */
  unplayed = [];
  /** @type {Plot} */
  #plot;
  /** @type {number[]} */
  #luck;
  /** Of every option and way on in the story. @type {Set<string>} */
  #meanings;

  /** @param {Plot} plot @param {Place} [place] */
  constructor(plot, { moves, luck } = { moves: [], luck: [] }) {
    const { options = [], choices } = plot.playbook;
    [this.#plot, this.#luck] = [plot, [...luck]];
    this.#meanings = new Set([
      ...options.map(({ id }) => `option ${id}`),
      ...choices.map(meaningOf),
    ]);
    this.turns = [this.#play(null, null)];
    let played = 0;
    for (const [n, move] of moves.entries()) {
      if (this.#repeat(move)) played = n + 1;
      else if (kindOf(move) !== "page") break;
    }
    this.unplayed = moves.slice(played);
  }

  get last() {
    return this.turns[this.turns.length - 1];
  }

  /** @returns {Place} */
  get place() {
    const made = this.turns.flatMap(({ move }) => move ?? []);
    return { moves: [...made, ...this.unplayed], luck: this.#luck };
  }

  /** Whether it is open is for the caller to check. @param {Move} move */
  make(move) {
    this.turns.push(this.#play(this.last, move));
    this.unplayed = [];
  }

  /** Keeps this many turns. @param {number} count */
  rewind(count) {
    this.turns.length = count;
    this.unplayed = [];
  }

  /** Makes a saved move, and first reads through any pages that have been put before it.
   * @param {Move} saved */
  #repeat(saved) {
    // What is still in the story, but shut, has not been renamed.
    const isGone = saved.value === undefined && !this.#meanings.has(saved.meaning);
    const ahead = [];
    for (const turn of this.#pagesAhead()) {
      ahead.push(turn);
      const found = isGone ? withItsLabel(saved, turn.game) : withItsMeaning(saved, turn.game);
      if (found) return this.turns.push(...ahead.slice(1), this.#play(turn, found));
    }
    const reworded = isGone && inItsPlace(saved, this.last.game);
    return reworded && this.turns.push(this.#play(this.last, reworded));
  }

  /** The last turn, and each that follows for as long as there is one way on and it decides nothing. */
  *#pagesAhead() {
    for (let turn = this.last; ;) {
      yield turn;
      const ways = offers(turn.game).filter((move) => kindOf(move) !== "option");
      if (ways.length !== 1 || kindOf(ways[0]) !== "page") return;
      turn = this.#play(turn, ways[0]);
    }
  }

  /** @param {Turn | null} before @param {Move | null} move @returns {Turn} */
  #play(before, move) {
    const { playbook } = this.#plot;
    const [used, rolls] = [before?.luckUsed ?? 0, /** @type {number[]} */ ([])];
    const dice = (/** @type {number} */ sides) => {
      const luck = (this.#luck[used + rolls.length] ??= Math.floor(Math.random() * 2 ** 48));
      rolls.push((luck % sides) + 1);
      return rolls[rolls.length - 1];
    };
    const moved = () => {
      if (!before || !move) return this.#plot.begin({ dice, canon: StoryCanon.of(playbook) });
      if (move.value === undefined) return before.game.take(move.id, dice);
      return before.game.set({ [move.id]: move.value }, dice);
    };
    const game = moved();

    const seconds = move?.value === undefined ? TURN_SECONDS : 0;
    const waiting = before?.schedule ?? new Schedule(playbook.schedule);
    const { due, schedule } = waiting.after(game, { seconds, isOpening: !before });
    // An ending keeps the last word.
    const early = due.filter(({ awareness }) => awareness === "interruption" || game.ending);
    const late = due.filter((injection) => !early.includes(injection));
    const news = (/** @type {{text: string}} */ { text }) => (before?.game ?? game).fill(text);
    const canon = /** @type {StoryCanon} */ (game.canon).applying(due.flatMap((d) => d.effects));
    return {
      move,
      game: Object.assign(game.withCanon(canon), { told: game.told, ways: game.ways }),
      paragraphs: [...early.map(news), ...game.told.flatMap(wordsOf), ...late.map(news)],
      rolls,
      luckUsed: used + rolls.length,
      schedule,
    };
  }
}
