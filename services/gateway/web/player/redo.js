// The way forward again after going back. The server keeps every turn, and this keeps which to
// return to, in the playthrough's bookmark so that it outlasts the page.

import { amend, bookmark } from "../common/bookmarks.js";

/** @typedef {{from: string, to: string}} Step A move of the head, back from one turn to another. */

const STEPS_KEPT = 200;

export class Redo {
  #id;

  /** @param {string} playthroughId */
  constructor(playthroughId) {
    this.#id = playthroughId;
  }

  /** The turn that Redo goes to from this head. @param {string} [headId] */
  targetFrom(headId) {
    return this.#stepsTo(headId).at(-1)?.from;
  }

  /** @param {string} from @param {string} to */
  wentBack(from, to) {
    amend(this.#id, { steps: [...this.#stepsTo(from), { from, to }].slice(-STEPS_KEPT) });
  }

  /** @param {string} from */
  wentForward(from) {
    amend(this.#id, { steps: this.#stepsTo(from).slice(0, -1) });
  }

  /** None, if play has gone another way since. @param {string} [headId] @returns {Step[]} */
  #stepsTo(headId) {
    const steps = bookmark(this.#id)?.steps ?? [];
    return steps.at(-1)?.to === headId ? steps : [];
  }
}
