// What the server knows of the names in a draft. The language server answers from the same code.

import { MAIN, UNNAMED, filesOf } from "../files.js";

/** @import { Draft } from "../files.js" */

/** @typedef {{file: string, line: number, column: number, end_line: number, end_column: number}} Span */
/** @typedef {{name: string, kind: string, span: Span}} Name */
/** @typedef {Name & {extent: Span, children: Part[]}} Part */
/** @typedef {{label: string, kind: string, detail: string, text: string}} Completion */
/**
 * @typedef {object} Answer Whatever was not asked for is empty.
 * @property {Part[]} symbols
 * @property {Name | null} subject
 * @property {Span[]} spans
 * @property {{span: Span, text: string}[]} edits
 * @property {Completion[]} completions
 * @property {Span | null} replaces
 */
/**
 * @typedef {object} Question
 * @property {"outline" | "definition" | "references" | "rename" | "completion"} ask
 * @property {number} [line]
 * @property {number} [column]
 * @property {string} [name]
 */

/**
 * @param {{server: any, signal: AbortSignal}} view
 * @param {Draft} draft @param {string} path @param {Question} question @returns {Promise<Answer>}
 */
export function assist({ server, signal }, draft, path, question) {
  const main = draft.name || UNNAMED;
  const texts = [...filesOf(draft)].filter(([, { text }]) => text !== null);
  const files = Object.fromEntries(texts.map(([at, { text }]) => [at === MAIN ? main : at, text]));
  return server.assist({ ...question, main, files, file: path || main }, { signal });
}
