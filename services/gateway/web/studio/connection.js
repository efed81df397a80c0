// The studio's client, which tells the author of trouble, in an author's words, until it is over.

import { Client, Refusal, Unavailable } from "../client.js";
import { h } from "../common/dom.js";
import { notify } from "../common/shell.js";
import { useKey } from "./key.js";
import { inAuthorsWords } from "./refusals.js";

const PROBE_MS = 2000;

const banner = h(
  "p.kept",
  { role: "alert" },
  "The server is not answering. The studio is still trying, and what you have typed is kept.",
);
/** @type {string | null} */
let provenKey = null;
/** Once a request has given up, it settles when the server next answers. @type {Promise<void> | null} */
let outage = null;

/** @param {string | null} key */
export function connect(key) {
  /** @param {(Error & {status?: number}) | null} trouble @param {boolean} goesOn */
  const onTrouble = (trouble, goesOn) => {
    if (trouble instanceof Refusal) trouble.message = inAuthorsWords(trouble);
    // The key was changed on the server, or one was set, while a view was open.
    if (trouble?.status === 401 && (!key || key === provenKey)) useKey((provenKey = null));
    if (trouble instanceof Unavailable && !wasCancelled(trouble)) {
      if (!banner.isConnected) document.getElementById("page")?.before(banner);
      if (!goesOn) outage ??= probe(trouble.message);
    } else if (!outage) banner.remove();
  };
  return new Client(undefined, /** @type {any} */ ({ key, onTrouble }));
}

/** @param {Error} trouble */
const wasCancelled = ({ cause }) => cause instanceof DOMException && cause.name === "AbortError";

/** @param {string} complaint What the author may have been told. */
async function probe(complaint) {
  const server = new Client(undefined, { patience: 0 });
  do await new Promise((done) => setTimeout(done, PROBE_MS));
  while (!(await server.about().catch(() => null)));
  outage = null;
  banner.remove();
  if (document.querySelector(".notice.fault")?.textContent === complaint)
    notify("The server is back. Try again what you last asked for, if it was not done.");
}

/** Null unless the server is away. */
export const onceAnswering = () => outage;

/** Asks again after each outage, however long, until `signal` aborts.
 * @template T @param {() => Promise<T>} ask @param {AbortSignal} signal */
export async function patiently(ask, signal) {
  for (;;) {
    signal.throwIfAborted();
    try {
      return await ask();
    } catch (error) {
      if (!(error instanceof Unavailable && outage)) throw error;
      await outage;
    }
  }
}

/**
 * Throws if the key is wrong. Not every view asks the server anything before the author has typed.
 * @param {any} server @param {string} key
 */
export async function tryKey(server, key) {
  if (key !== provenKey) await server.playthroughs({ limit: 1 });
  provenKey = key;
}
