// One file in CodeMirror. This module, and those that only it imports, need the bundled libraries.

import {
  EditorState,
  EditorView,
  acceptCompletion,
  autocompletion,
  bracketMatching,
  defaultKeymap,
  diff,
  drawSelection,
  foldGutter,
  foldKeymap,
  highlightActiveLineGutter,
  highlightSpecialChars,
  history,
  historyKeymap,
  indentWithTab,
  isolateHistory,
  keymap,
  lineNumbers,
  moveCompletionSelection,
  openSearchPanel,
  search,
  searchKeymap,
} from "../../bundled/codemirror.js";
import { h } from "../../common/dom.js";
import { ink } from "./ink.js";
import { looks } from "./looks.js";
import { markedRange, marks, setFaults, setUnread } from "./marks.js";
import { yaml } from "./yaml.js";

/** @import { CompletionContext, Transaction } from "../../bundled/codemirror.js" */
/** @import { Completion } from "./assistant.js" */
/** @import { Mark } from "./marks.js" */
/** @import { Range } from "./spans.js" */

/** @typedef {Range & {insert: string}} Change */
/**
 * @typedef {object} Setup
 * @property {string} text
 * @property {boolean} isInk
 * @property {boolean} isReadOnly
 * @property {(text: string) => void} onEdit
 * @property {() => void} onMove
 * @property {(at: number) => Promise<Range & {completions: Completion[]}>} complete
 */

const WORD = /^[\p{L}\p{M}\p{N}_]*$/u;
/** A word that follows another is prose, as a rule, and the server is asked of it only by request. */
const AFTER_A_WORD = /[\p{L}\p{M}\p{N}] +[\p{L}\p{M}\p{N}_]*/u;

/** Typing is undone a word at a time. @param {Transaction} edit @param {boolean} isAdjacent */
function continuesWord({ changes, startState }, isAdjacent) {
  let changed = "";
  changes.iterChanges((from, to, _from, _to, typed) => {
    changed += startState.sliceDoc(from, to) + typed;
  });
  return isAdjacent && !/\s/.test(changed);
}

/** @param {Setup["complete"]} complete */
function completing(complete) {
  /** @param {CompletionContext} context */
  async function source(context) {
    if (!context.explicit && context.matchBefore(AFTER_A_WORD)) return null;
    const { from, to, completions } = await complete(context.pos);
    const options = completions.map(({ label, kind, detail, text }) => ({
      label,
      detail: detail || kind,
      apply: text,
    }));
    return { from, to, options, validFor: WORD };
  }
  // None is picked at first, so that Enter after a new name begins a line and changes no word.
  return autocompletion({ override: [source], selectOnOpen: false, icons: false });
}

/** @param {EditorView} view */
const acceptAny = (view) =>
  acceptCompletion(view) || (moveCompletionSelection(true)(view) && acceptCompletion(view));

/** Left to Chromium, this would copy the selection's colour to a style that the policy forbids.
 * @param {InputEvent} event @param {EditorView} view */
function typeOverSelection({ inputType, data }, view) {
  const { state } = view;
  if (inputType !== "insertText" || !data || state.selection.main.empty || state.readOnly)
    return false;
  view.dispatch(state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
  return true;
}

const COMMON = [
  lineNumbers(),
  marks,
  foldGutter(),
  highlightActiveLineGutter(),
  highlightSpecialChars(),
  drawSelection(),
  bracketMatching(),
  search({ top: true }),
  history({ minDepth: Infinity, newGroupDelay: 5000, joinToEvent: continuesWord }),
  looks,
  EditorView.cursorScrollMargin.of({ x: 5, y: 42 }),
  EditorState.allowMultipleSelections.of(true),
  // With Ctrl, a click goes to a definition.
  EditorView.clickAddsSelectionRange.of((event) => event.altKey),
  // By itself CodeMirror lets Tab leave only after an Escape that has closed nothing.
  EditorView.domEventObservers({
    keydown({ key }, view) {
      if (key === "Escape") view.setTabFocusMode(5000);
    },
  }),
  EditorView.domEventHandlers({ beforeinput: typeOverSelection }),
  EditorView.contentAttributes.of({
    "aria-label": "Story file",
    "aria-description": "Tab indents. To leave, press Escape and then Tab.",
  }),
  keymap.of([
    { key: "Tab", run: acceptAny },
    indentWithTab,
    // That key polishes.
    ...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"),
    ...searchKeymap,
    ...historyKeymap,
    ...foldKeymap,
  ]),
];

export class CodeEditor {
  /** @type {HTMLElement} */
  element = h("div.editor");
  #view;
  /** @type {ReturnType<EditorView["scrollSnapshot"]> | undefined} */
  #scrolled;

  /** @param {Setup} setup */
  constructor({ text, isInk, isReadOnly, onEdit, onMove, complete }) {
    // CodeMirror styles a document with a <style>, which the page's policy forbids. It styles a
    // shadow root with a constructed sheet, which is allowed.
    const root = this.element.attachShadow({ mode: "open" });
    const listener = EditorView.updateListener.of(({ docChanged, selectionSet }) => {
      if (docChanged) {
        onEdit(this.text);
        // As a text area would, which the page counts on. A paste or an undo here makes none.
        this.element.dispatchEvent(new Event("input", { bubbles: true }));
      }
      if (docChanged || selectionSet) onMove();
    });
    const writing = isReadOnly ? EditorState.readOnly.of(true) : completing(complete);
    const extensions = [COMMON, isInk ? ink : yaml, writing, listener];
    this.#view = new EditorView({ doc: text, extensions, parent: root, root });
    this.#keepCursorInSight();
  }

  get text() {
    return this.#view.state.doc.toString();
  }

  get cursor() {
    return this.#view.state.selection.main.from;
  }

  /** Changes only what differs, so the cursor and the scroll stay. @param {string} text */
  replace(text) {
    const differences = diff(this.text, text, { timeout: 200 });
    this.edit(
      differences.map((d) => ({ from: d.fromA, to: d.toA, insert: text.slice(d.fromB, d.toB) })),
    );
  }

  /** As one step to undo. @param {Change[]} changes */
  edit(changes) {
    const edit = this.#view.state.update({ changes, annotations: isolateHistory.of("full") });
    this.#scrolled = this.#scrolled?.map(edit.changes);
    this.#view.dispatch(edit);
  }

  /** @param {Range} range */
  select({ from, to }) {
    this.#view.dispatch({ selection: { anchor: from, head: to } });
    this.reveal({ from, to });
    this.focus();
  }

  /** @param {Range} range */
  reveal({ from }) {
    this.#view.dispatch({ effects: EditorView.scrollIntoView(from, { y: "center" }) });
  }

  /** @param {Mark[]} diagnostics */
  mark(diagnostics) {
    setFaults(this.#view, diagnostics);
  }

  /** @param {Range[]} unread */
  grey(unread) {
    this.#view.dispatch({ effects: setUnread.of(unread) });
  }

  /** Where edits have moved a diagnostic to since it was marked. @param {object} diagnostic */
  rangeOf(diagnostic) {
    return markedRange(this.#view.state, diagnostic);
  }

  search() {
    openSearchPanel(this.#view);
  }

  focus() {
    this.#view.focus();
  }

  /** An element forgets how far it is scrolled when it is taken out of the page. */
  leave() {
    this.#scrolled = this.#view.scrollSnapshot();
  }

  resume() {
    this.#view.dispatch({ effects: this.#scrolled });
  }

  destroy() {
    this.#view.destroy();
  }

  /** The list of diagnostics grows as the author types, and must not cover the line in hand. */
  #keepCursorInSight() {
    const view = this.#view;
    let bottom = 0;
    new ResizeObserver(() => {
      const { head } = view.state.selection.main;
      const [was, cursor] = [bottom, view.hasFocus && view.coordsAtPos(head)?.bottom];
      bottom = this.element.getBoundingClientRect().bottom;
      if (cursor && bottom < cursor && cursor <= was)
        view.dispatch({ effects: EditorView.scrollIntoView(head) });
    }).observe(this.element);
  }
}
