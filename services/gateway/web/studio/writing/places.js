// Which part of a story is on which line of its file, and which card of the map shows it.

import { ANYWHERE } from "../chart.js";
import { MAIN, textIn } from "../files.js";

/** @import { Plot } from "../../rule.js" */
/** @import { Draft } from "../files.js" */
/** @import { Goal } from "../routes/steps.js" */

/** @typedef {{kind: string, id: string}} Part A beat, a hub, an option, a path or anything else. */
/** @typedef {Part & {file?: string, line: number | null, node: string | null}} Declaration */

/**
 * Where each line of one text stands in another, counting from 1. One that has been rewritten is
 * taken to be as far below the nearest line above it that has not.
 * @param {string} from @param {string} to @returns {(line: number) => number}
 */
export function lineMap(from, to) {
  if (from === to) return (line) => line;
  const [old, now] = [from.split("\n"), to.split("\n")];
  /** @type {Map<string, number>[]} Each line's place, or -1 if it has several. */
  const [wasAt, isAt] = [old, now].map((lines) =>
    lines.reduce((places, line, n) => places.set(line, places.has(line) ? -1 : n), new Map()),
  );
  let shift = 0;
  const moved = old.map((line, n) => {
    const place = isAt.get(line) ?? -1;
    if (place >= 0 && wasAt.get(line) === n) shift = place - n;
    return Math.min(n + shift + 1, now.length);
  });
  return (line) => moved[line - 1] ?? now.length;
}

/** The part that a card begins with. @param {Plot} plot @param {string} card @returns {Part} */
export function partOnCard(plot, card) {
  if (card === ANYWHERE) return { kind: "option", id: plot.storyOptions[0].id };
  const passage = plot.passage(card);
  if (passage) return { kind: "beat", id: passage.beats[0] };
  const [kind] = card.split(" ", 1);
  return { kind, id: card.slice(kind.length + 1) };
}

/** A draft that could be played, and its files as they were then. */
export class Places {
  #draft;
  #declarations;
  /** The passage that tells each beat. */
  #passages;
  #moved = { path: MAIN, text: "", lineOf: lineMap("", "") };

  /** @param {Plot} plot @param {Declaration[]} declarations @param {Draft} draft */
  constructor(plot, declarations, draft) {
    this.plot = plot;
    this.#draft = draft;
    // Where an option shares its beat's line, the line is the beat's.
    const rank = (/** @type {Declaration} */ { kind, line }) =>
      2 * (line ?? 0) - Number(kind === "option");
    this.#declarations = declarations.toSorted((a, b) => rank(a) - rank(b));
    this.#passages = new Map(
      plot.playbook.passages.flatMap(({ id, beats, variant_of: base, precedes }) =>
        beats.map((beat) => [beat, base ?? precedes ?? id]),
      ),
    );
  }

  /**
   * Where a part is in the draft as it now stands. A beat that polish added is where the one is
   * that it was added to.
   * @param {Part} part @param {Draft} draft @returns {Declaration | undefined}
   */
  find({ kind, id }, draft) {
    const found = this.#declarations.find((each) => each.kind === kind && each.id === id);
    if (found) return { ...found, line: found.line && this.#linesIn(draft, found.file)(found.line) };
    const [, owner] = (kind === "beat" && /^(.+)~/s.exec(id)) || [];
    return owner ? this.find({ kind, id: owner }, draft) : undefined;
  }

  /** The part that a line belongs to.
   * @param {Draft} draft @param {string} path @param {number} line */
  partAt(draft, path, line) {
    const lineOf = this.#linesIn(draft, path);
    return this.#declarations.findLast(
      (each) => (each.file ?? MAIN) === path && each.line && lineOf(each.line) <= line,
    );
  }

  /** The card that shows a part, and the goal of a route that tells it. Most kinds have neither.
   * @param {Part} part @returns {{card: string, goal: Goal} | undefined} */
  locate({ kind, id }) {
    const passage = kind === "beat" && this.#passages.get(id);
    if (passage) return { card: passage, goal: { passage } };
    if (kind === "hub") return { card: `hub ${id}`, goal: { hub: id } };
    const first = kind === "deck" && this.plot.deck(id)?.cards[0];
    if (first) return { card: `deck ${id}`, goal: { hub: first.id } };
    const way = kind === "path" && this.plot.playbook.choices.find((w) => w.grants.includes(id));
    if (way) return { card: way.to, goal: { way: way.id } };
    const option = kind === "option" && this.plot.option(id);
    if (!option) return;
    const card = option.hub ? `hub ${option.hub}` : this.#passages.get(option.beat ?? "");
    return { card: card ?? ANYWHERE, goal: { options: [id] } };
  }

  /** @param {Draft} draft */
  #linesIn(draft, path = MAIN) {
    const text = textIn(draft, path);
    if (text !== this.#moved.text || path !== this.#moved.path)
      this.#moved = { path, text, lineOf: lineMap(textIn(this.#draft, path), text) };
    return this.#moved.lineOf;
  }
}
