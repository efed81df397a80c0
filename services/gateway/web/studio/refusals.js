// The API's refusals speak to a program, of ids and fields. These are the same for an author.

import { Refusal } from "../client.js";

/** @type {Record<string, string | undefined>} */
const BY_CODE = {
  unauthorized: "The server did not take the key, so that was not done.",
  turn_open: "A turn is still being told, so nothing was changed. Try again once it has ended.",
  stale_parent: "The player has moved on meanwhile, so nothing was changed. Try again.",
  story_ended: "This branch has reached an ending. Make an earlier turn the head first.",
  not_begun: "The opening of this playthrough failed, so there is nothing to change yet.",
  not_rewritable: "That turn has no prose to rewrite.",
  not_on_branch: "That turn is on another branch. Make it the head first.",
  not_skipped: "The facts of that turn have already been read.",
  not_cancellable: "That event has been told meanwhile, so it cannot be cancelled.",
  unknown_injection: "That event is no longer waiting.",
};

/** Which effect, or which field of a request, it is about: a form has only the one. */
const PLACE = /^Effect \d+: |(?<=^|\. )body(\.\w+)*: /g;

/** How an effect is written in a file, which a form has no use for. */
const SYNTAX = /"\w+" is written \{.*\}(, such as)?/;

/** @param {Error & {code?: string}} refusal */
export const inAuthorsWords = ({ code = "", message }) =>
  BY_CODE[code] ??
  message
    .replace(PLACE, "")
    .replace(SYNTAX, (_, like) => (like ? "Give a value such as" : "That value cannot be used"));

/** A browser takes spaces alone for an answer. @param {HTMLFormElement} form */
export function mustBeFilled(form) {
  /** @type {NodeListOf<HTMLInputElement>} */
  const needed = form.querySelectorAll("[required]");
  const blank = [...needed].find(({ value }) => !value.trim());
  if (!blank) return;
  blank.focus();
  const label = blank.closest("label")?.firstChild?.textContent;
  const detail = `“${label}” is blank. Write something there first.`;
  throw new Refusal({ status: 422, code: "invalid_request", detail });
}
