// Edits made at a review: those that the server has not been sent, and how any are listed.

import { button, h } from "../common/dom.js";
import { action, href, reopen } from "../common/shell.js";
import { capital, count, spoken } from "../common/words.js";
import { choose } from "./choosing.js";
import { Kept } from "./kept.js";

/**
 * @typedef {object} Arc
 * @property {string} entity_id
 * @property {string} start
 * @property {{beat_id: string, description: string}[]} pivots
 * @property {Record<string, string>} end_per_path
 */
/**
 * As the API gives them.
 * @typedef {object} Edits
 * @property {Record<string, {was: string, now: string}>} summaries
 * @property {{after: string, summary: string}[]} micro_beats
 * @property {string[]} dropped_after
 * @property {{order: string[]}[]} orders
 * @property {Arc[]} character_arcs
 */

/** @type {Kept<Edits>} */
export const unsaved = new Kept("review");

/** The words of a beat that a player is told. @param {{text: string | null, summary: string}} beat */
export const wordsOf = ({ text, summary }) => text ?? summary;

/** @returns {Edits} */
const none = () => ({
  summaries: {},
  micro_beats: [],
  dropped_after: [],
  orders: [],
  character_arcs: [],
});

/**
 * Parts edits into those that a review can take and those that it cannot. It may be a later review
 * than they were made at, and any that it has already are in neither part.
 * @param {Edits | null} kept @param {any} review
 */
export function fit(kept, review) {
  const [fitting, misfits, edits] = [none(), none(), kept ?? none()];
  const side = (/** @type {unknown} */ fits) => (fits ? fitting : misfits);
  const indexed = (/** @type {any[]} */ all, /** @type {string} */ key) =>
    new Map(all.map((each) => [each[key], each]));
  const [beats, micros] = [indexed(review.beats, "id"), indexed(review.micro_beats, "after")];
  const arcs = indexed(review.character_arcs, "entity_id");
  const members = (/** @type {{order: string[]}} */ { order }) => order.toSorted().join("\n");
  const sections = new Set(review.sections.map(members));

  for (const [id, rewrite] of Object.entries(edits.summaries)) {
    const beat = beats.get(id);
    if (!beat || wordsOf(beat) !== rewrite.now) side(beat).summaries[id] = rewrite;
  }
  for (const micro of edits.micro_beats) {
    if (micros.get(micro.after)?.summary === micro.summary) continue;
    side(beats.get(micro.after)?.has_room_after).micro_beats.push(micro);
  }
  fitting.dropped_after = edits.dropped_after;
  for (const each of edits.orders) side(sections.has(members(each))).orders.push(each);
  for (const arc of edits.character_arcs) {
    const stands = arcs.has(arc.entity_id) && arc.pivots.every(({ beat_id: id }) => beats.has(id));
    side(stands).character_arcs.push(arc);
  }
  return [fitting, misfits];
}

/** Each edit as what it is, and its words. @param {Edits} edits @returns {[string, string][]} */
export const listed = (edits) =>
  /** @type {[string, string][]} */ ([
    ...Object.entries(edits.summaries).map(([id, { now }]) => [`Rewrote ${id}`, now]),
    ...edits.micro_beats.map(({ after, summary }) => [`A micro-beat after ${after}`, summary]),
    ...edits.dropped_after.map((id) => [`Dropped the micro-beat after ${id}`, ""]),
    ...edits.orders.map(({ order }) => ["A new order", order.join(", ")]),
    ...edits.character_arcs.map(({ entity_id: id, start, pivots, end_per_path: ends }) => [
      `The arc of ${capital(spoken(id))}`,
      [start, ...pivots.map((pivot) => pivot.description), ...Object.values(ends)].join("\n"),
    ]),
  ]);

/** @param {[string, string][]} edits */
export const editList = (edits) =>
  h(
    "ul.edits",
    { "aria-label": "Edits" },
    edits.map(([what, words]) =>
      h("li", h("span.soft", what), h("div.reading", words && h("p", { dir: "auto" }, words))),
    ),
  );

/** A line that tells of unsaved edits whose review is over, if there are any. @param {string} id */
export function strandedEdits(id) {
  const [own, others] = [unsaved.get(id), unsaved.others(id)];
  const edits = [own, ...others.map(({ work }) => work)].flatMap((all) => (all ? listed(all) : []));
  const show = action(async () => {
    const detail = "They are in no version. They will be offered at this story’s next review.";
    if (!(await choose("Unsaved edits", detail, [["discard", "Discard them"]], editList(edits))))
      return;
    unsaved.set(id, null);
    for (const { name } of others) unsaved.forget(name);
    reopen();
  });
  const words = `This browser has ${count(edits.length, "edit")} from a review, never saved.`;
  return edits.length > 0 && h("p.kept.row", words, button(".link", show, "Show"));
}

/**
 * A line for the editor, if the story is not told just as its file has it.
 * @param {any} server @param {{id: string, version: number}} story
 */
export async function editsBeyondTheFile(server, { id, version }) {
  const edits = listed(await server.edits(id, { version }));
  const words = `Version ${version} has ${count(edits.length, "edit")} from a review, which this file does not show.`;
  const link = h("a", { href: href`#/stories/${id}/history?at=${version}` }, "See the history");
  return edits.length > 0 && h("p.kept.row", words, link);
}
