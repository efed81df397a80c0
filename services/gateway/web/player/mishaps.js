// The player's last move, if it came to nothing: it never reached the server, was refused there,
// or failed in the telling. A move is written to the bookmark until the server has it, so that
// closing the page cannot lose it.

import { amend, bookmark } from "../common/bookmarks.js";
import { explain, wordsFor } from "../common/faults.js";
import { say } from "../common/say.js";

/**
 * @typedef {{kind: string, text: string, to?: string | null, private?: boolean}} Action
 * @typedef {{id: string, parent_id: string | null, action: Action, error?: {code: string}}} Turn
 * @typedef {object} Unsent
 * @property {Action} action
 * @property {string} parentId
 * @property {number} at
 * @property {string} [failedId] The turn that had failed before it was sent.
 * @property {string} [reason]
 * @typedef {object} Mishap
 * @property {string} id
 * @property {string} reason
 * @property {Action} action
 * @property {string} [turnId] The failed turn, if the server has one.
 * @property {boolean} [isRetake] It was to replace the last turn, and not to follow it.
 * @property {boolean} [isStale] It was an offer of a turn that is no longer the last.
 * @property {boolean} [isStuck] There is no story yet to go on with instead.
 */

export class Mishaps {
  #id;
  /** @type {Unsent | null} */
  #unsent;
  /** The action that is on its way. @type {Action | null} */
  sending = null;

  /** @param {string} playthroughId */
  constructor(playthroughId) {
    this.#id = playthroughId;
    this.#unsent = bookmark(playthroughId)?.unsent ?? null;
  }

  /** @param {Omit<Unsent, "at">} move @param {() => Promise<unknown>} request */
  async send(move, request) {
    const [unsent, { action }] = [{ ...move, at: Date.now() }, move];
    this.#keep(unsent);
    this.sending = action;
    try {
      await request();
      if (this.#unsent === unsent) this.#keep(null);
    } catch (thrown) {
      const error = /** @type {Error & {code?: string}} */ (thrown);
      if (!["Refusal", "Unavailable"].includes(error.name)) throw error;
      const reason = error.code && (wordsFor(error.code) ?? explain(error));
      if (this.#unsent === unsent) this.#keep({ ...unsent, reason });
    } finally {
      if (this.sending === action) this.sending = null;
    }
  }

  /** A move may have arrived though its reply did not. @param {Turn[]} turns */
  see(turns) {
    const unsent = this.#unsent;
    const isIt = (/** @type {Turn} */ { id, parent_id: parentId, action }) =>
      parentId === unsent?.parentId && action.text === unsent.action.text && id !== unsent.failedId;
    if (!turns.some(isIt)) return;
    this.#keep(null);
    this.sending = null;
  }

  /**
   * @param {{head: Turn | null, failed: Turn | null, telling: unknown}} state
   * @returns {Mishap | null}
   */
  latest({ head, failed, telling }) {
    if (telling || this.sending) return null;
    if (this.#unsent) {
      const { action, at, parentId, reason = say("failure.unsent") } = this.#unsent;
      const isStale = action.kind !== "text" && parentId !== head?.id;
      return { id: `unsent ${at} ${isStale}`, action, reason, isStale };
    }
    if (failed && failed.id !== bookmark(this.#id)?.dismissed) {
      const { id, action, error } = failed;
      const reason = wordsFor(error?.code) ?? say(head ? "failure.untold" : "failure.opening");
      const isRetake = failed.parent_id !== head?.id;
      return { id, turnId: id, action, reason, isRetake, isStuck: !head };
    }
    const action = { kind: "opening", text: "" };
    return head ? null : { id: "opening", action, reason: say("failure.opening"), isStuck: true };
  }

  /** @param {Turn | null} failed */
  dismiss(failed) {
    this.#keep(null);
    if (failed) amend(this.#id, { dismissed: failed.id });
  }

  /** @param {Unsent | null} unsent */
  #keep(unsent) {
    this.#unsent = unsent;
    amend(this.#id, { unsent });
  }
}
