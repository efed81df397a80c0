// A file in a text area, for an install that lacks the editor's libraries.

import { h } from "../../common/dom.js";

/** @import { Change, Setup } from "./code.js" */
/** @import { Range } from "./spans.js" */

export class PlainEditor {
  /** @type {HTMLTextAreaElement} */
  element;
  #onEdit;
  #scrolled = 0;

  /** @param {Setup} setup */
  constructor({ text, isReadOnly, onEdit, onMove }) {
    this.#onEdit = onEdit;
    this.element = h("textarea.editor", {
      "aria-label": "Story file",
      spellcheck: "false",
      autocapitalize: "off",
      readonly: isReadOnly,
      oninput: () => onEdit(this.text),
      onselectionchange: onMove,
    });
    this.replace(text);
  }

  get text() {
    return this.element.value;
  }

  get cursor() {
    return this.element.selectionStart;
  }

  /** @param {string} text */
  replace(text) {
    const { cursor } = this;
    this.element.value = text;
    this.element.setSelectionRange(cursor, cursor);
  }

  /** @param {Change[]} changes */
  edit(changes) {
    for (const { from, to, insert } of changes.toSorted((a, b) => b.from - a.from))
      this.element.setRangeText(insert, from, to);
    this.#onEdit(this.text);
  }

  /** @param {Range} range */
  select({ from, to }) {
    // A text area scrolls only to a cursor, and only as it takes the focus.
    this.element.blur();
    this.element.setSelectionRange(from, from);
    this.focus();
    this.element.setSelectionRange(from, to);
  }

  focus() {
    this.element.focus();
  }

  leave() {
    this.#scrolled = this.element.scrollTop;
  }

  resume() {
    this.element.scrollTop = this.#scrolled;
  }
}
