// A write that was refused because the story has moved on since the view was drawn.

import { notify, reopen } from "../common/shell.js";

/**
 * Gives a handler for a write's error, which draws the view afresh and says what was not done.
 * The rest of the action is abandoned.
 * @param {string} undone
 */
export const ifStale = (undone) => (/** @type {Error & {code?: string}} */ error) => {
  if (error.code !== "stale_version") throw error;
  reopen();
  notify(`${error.message} ${undone}`, { fault: true });
  throw new DOMException(undone, "AbortError");
};
