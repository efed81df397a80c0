// Has the server check a draft at each pause in the typing, one request at a time.

import { Refusal, Unavailable } from "../../client.js";
import { onceAnswering } from "../connection.js";
import { asUpload } from "../files.js";

/** @import { Playbook } from "../../rule/playbook.js" */
/** @import { Draft } from "../files.js" */
/** @import { Declaration } from "./places.js" */

/**
 * @typedef {object} Check As the API gives it.
 * @property {{line: number | null}[]} diagnostics
 * @property {Playbook | null} playbook
 * @property {Declaration[]} declarations
 * @property {import("../editing/spans.js").Place[]} [unread]
 * @property {boolean} complete
 */

const PAUSE_MS = 400;
/** A draft that is slow to check is checked less often, which leaves other authors their turn. */
const LONGEST_PAUSE_MS = 3000;

/**
 * Gives a function to call whenever the draft or its options have changed.
 * @param {any} server
 * @param {AbortSignal} signal
 * @param {object} view
 * @param {() => [Draft, object]} view.read The draft as it now stands, and the options.
 * @param {(found: Check, draft: Draft) => void} view.onChecked The draft may have changed since.
 * @param {(error: Error) => void} view.onTrouble
 */
export function checker(server, signal, { read, onChecked, onTrouble }) {
  let [timer, pause, isAsking, isDue] = [0, PAUSE_MS, false, false];

  async function ask() {
    isDue = isAsking;
    if (isAsking || signal.aborted) return;
    isAsking = true;
    const [[draft, options], began] = [read(), performance.now()];
    try {
      const found = await server.check(...asUpload(draft, { ...options, signal }));
      if (!signal.aborted) onChecked(found, draft);
    } catch (error) {
      if (signal.aborted) return;
      if (!(error instanceof Refusal || error instanceof Unavailable)) throw error;
      onTrouble(error);
      onceAnswering()?.then(() => checkSoon(0));
    } finally {
      pause = Math.min(LONGEST_PAUSE_MS, Math.max(PAUSE_MS, (performance.now() - began) / 2));
      isAsking = false;
      if (isDue) checkSoon();
    }
  }

  function checkSoon(ms = pause) {
    clearTimeout(timer);
    timer = setTimeout(ask, ms);
  }

  return checkSoon;
}
