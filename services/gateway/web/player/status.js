// Why the story is not moving: a move is still on its way, the narrator is slow, or it went wrong.

import { button, fill, h } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { say } from "../common/say.js";

/** @import { Action, Mishap } from "./mishaps.js" */
/** @typedef {{turn: {id: string}, chunks: unknown[]}} Telling */

/** Most waits are shorter than this, and a notice that only flashes is worse than none. */
const BRIEF_MS = 1000;
const SLOW_MS = 10_000;

/** Does something once a state of affairs has lasted for a while. */
class Patience {
  #ms;
  #show;
  #state = "";
  #timer = 0;

  /** @param {number} ms @param {(state: string) => unknown} show Given "" when it has ended. */
  constructor(ms, show) {
    this.#ms = ms;
    this.#show = show;
  }

  /** @param {string} state Empty if there is nothing to wait for. */
  with(state) {
    if (state === this.#state) return;
    this.#state = state;
    clearTimeout(this.#timer);
    this.#show("");
    if (state) this.#timer = setTimeout(() => this.#show(state), this.#ms);
  }
}

export class Status {
  #deeds;
  #sendingNote = h("span");
  #slowNote = h("span");
  #cancel;
  #failure = h("div");
  #mishapId = "";

  #sending = new Patience(BRIEF_MS, (words) => fill(this.#sendingNote, words));
  #telling = new Patience(BRIEF_MS, (turnId) => (this.#cancel.hidden = !turnId));
  #silence = new Patience(SLOW_MS, (slow) => fill(this.#slowNote, slow && say("waiting.slow")));

  /** @param {{cancel: () => void, retry: () => void, dismiss: () => void}} deeds */
  constructor(deeds) {
    this.#deeds = deeds;
    this.#cancel = button("", deeds.cancel, { hidden: true }, icon("stop"), say("button.cancel"));
    const notes = h("p", { role: "status" }, this.#sendingNote, this.#slowNote);
    this.element = h("div", h("div.wait", notes, this.#cancel), this.#failure);
  }

  /**
   * @param {object} now
   * @param {Action | null} now.sending @param {Telling | null} now.telling
   * @param {Mishap | null} now.mishap @param {boolean} now.online
   */
  draw({ sending, telling, mishap, online }) {
    this.#sending.with(sending && !telling ? say("waiting.sending", { action: sending.text }) : "");
    this.#telling.with(telling?.turn.id ?? "");
    this.#silence.with(telling && online ? `${telling.turn.id} ${telling.chunks.length}` : "");
    if ((mishap?.id ?? "") === this.#mishapId) return;
    this.#mishapId = mishap?.id ?? "";
    fill(this.#failure, mishap && this.#box(mishap));
    // It follows the last good turn, which may be longer than the window.
    if (mishap) requestAnimationFrame(() => this.#failure.scrollIntoView({ block: "center" }));
  }

  /** @param {Mishap} mishap */
  #box({ action, reason, isStale, isStuck }) {
    const { retry, dismiss } = this.#deeds;
    return h(
      "div.failure",
      h(
        "p",
        { role: "alert" },
        action.text && [h("em", say("failure.quoted", { action: action.text })), " "],
        reason,
      ),
      !isStale && button("", retry, say(action.text ? "button.resend" : "button.try_again")),
      !isStuck && button(".quiet", dismiss, { "aria-label": say("button.dismiss") }, icon("close")),
    );
  }
}
