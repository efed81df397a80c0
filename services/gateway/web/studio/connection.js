// The studio's client, which tells the author of trouble while it is still trying.

import { Client, Unavailable } from "../client.js";
import { h } from "../common/dom.js";
import { useKey } from "./key.js";

const banner = h(
  "p.kept",
  { role: "alert" },
  "The server is not answering. The studio is still trying, and what you have typed is kept.",
);
/** @type {string | null} */
let provenKey = null;

/** @param {string | null} key */
export function connect(key) {
  /** @param {(Error & {status?: number}) | null} trouble @param {boolean} goesOn */
  const onTrouble = (trouble, goesOn) => {
    if (trouble?.status === 401) {
      // The key was changed on the server, or one was set, while a view was open.
      trouble.message = "The server did not take the key, so that was not done.";
      if (!key || key === provenKey) useKey((provenKey = null));
    }
    if (!(goesOn && trouble instanceof Unavailable)) banner.remove();
    else if (!banner.isConnected) document.getElementById("page")?.before(banner);
  };
  return new Client(undefined, /** @type {any} */ ({ key, onTrouble }));
}

/**
 * Throws if the key is wrong. Not every view asks the server anything before the author has typed.
 * @param {any} server @param {string} key
 */
export async function tryKey(server, key) {
  if (key !== provenKey) await server.playthroughs({ limit: 1 });
  provenKey = key;
}
