// What to tell a reader who is refused, or whose turn has failed. The server writes in English.

import { isTranslated, say } from "./say.js";

/** @type {Record<string, string | undefined>} */
const BY_CODE = {
  budget_exhausted: "failure.budget",
  cancelled: "failure.cancelled",
  choice_not_on_offer: "failure.moved_on",
  clickable_not_on_offer: "failure.moved_on",
  content_blocked: "failure.blocked",
  incompatible: "failure.incompatible",
  rate_limited: "failure.too_fast",
  stale_parent: "failure.moved_on",
  story_ended: "failure.moved_on",
  turn_open: "failure.moved_on",
};

/** The catalogue's words for an error's code, if it has any. @param {string} [code] */
export function wordsFor(code = "") {
  const key = BY_CODE[code];
  return key && say(key);
}

/**
 * In English the server's own words, which say more. Otherwise the catalogue's.
 * @param {{message: string, code?: string}} error With no code, nobody answered.
 */
export function explain({ message, code }) {
  if (!isTranslated("failure.refused")) return message;
  return wordsFor(code) ?? say(code ? "failure.refused" : "failure.unreachable");
}
