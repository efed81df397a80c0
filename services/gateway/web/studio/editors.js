// An editor for each of a draft's files, of which one is shown, and the bar above them.

import { Refusal } from "../client.js";
import { inside, isInk } from "../client/files.js";
import { askFor } from "../common/asking.js";
import { button, h, refill, select } from "../common/dom.js";
import { confirmed } from "../common/shell.js";
import { count } from "../common/words.js";
import { assist } from "./editing/assistant.js";
import { Names, quietly } from "./editing/names.js";
import { PlainEditor } from "./editing/plain.js";
import { placeAt, rangesIn } from "./editing/spans.js";
import { MAIN, UNNAMED, filesOf, pathIn, textIn, withFile } from "./files.js";
import { lineMap } from "./writing/places.js";

/** @import { Answer, Question } from "./editing/assistant.js" */
/** @import { CodeEditor } from "./editing/code.js" */
/** @import { Fault } from "./editing/marks.js" */
/** @import { Place } from "./editing/spans.js" */
/** @import { Draft } from "./files.js" */

/** @typedef {Place & Fault & {language?: string}} Diagnostic */
/** Places, and the draft that they were found in.
 * @template P @typedef {{places: P[], draft?: Draft}} Found */
/** What only CodeMirror can do is optional. @typedef {CodeEditor | (PlainEditor &
 *   Partial<Pick<CodeEditor, "mark" | "grey" | "rangeOf" | "reveal" | "search" | "destroy">>)} Editor */
/**
 * @typedef {object} View The view of the studio that shows a draft.
 * @property {any} server
 * @property {AbortSignal} signal
 * @property {() => unknown} key What the story is known by. It may change while the view is open.
 * @property {() => Draft} draft
 * @property {((edited: Draft) => void) | null} onChange Null if the files are only to be read.
 */

const NOT_TEXT =
  "This file is not text that can be edited here. It can still be polished as it is.";
const WHY_PLAIN =
  "This is a plain text area, as the editor could not be loaded. It is left out when Fablewire is " +
  "installed from its source without Node.js, or without access to npm. Install it again with both.";

/** Each story's editors outlast its view, with their undo. @type {Map<unknown, Editors>} */
const left = new Map();

/** @param {View} view */
export async function openEditors(view) {
  const code = await import("./editing/code.js").catch(() => null);
  view.signal.throwIfAborted();
  const earlier = left.get(view.key());
  left.delete(view.key());
  const editors = earlier?.reopen(view) ?? new Editors(view, code?.CodeEditor ?? PlainEditor);
  view.signal.addEventListener("abort", () => {
    editors.leave();
    left.set(view.key(), editors);
  });
  return editors;
}

/** It has a `move` event, for when the cursor has moved or another file is shown. */
export class Editors extends EventTarget {
  /** Of the file that is shown. */
  path = MAIN;
  /** @type {HTMLElement} */
  element;

  #view;
  #Editor;
  #names;
  #bar = h("div.row.file-bar");
  #sheet = h("div.sheet");
  /** Each is made when it is first needed. @type {Map<string, {editor: Editor, isInk: boolean}>} */
  #open = new Map();
  /** @type {Found<Diagnostic>} */
  #faults = { places: [] };
  /** @type {Found<Place>} */
  #unread = { places: [] };
  #isResumed = false;

  /** @param {View} view @param {typeof CodeEditor | typeof PlainEditor} Editor */
  constructor(view, Editor) {
    super();
    this.#view = view;
    this.#Editor = Editor;
    this.#names = new Names(this);
    const why = Editor === PlainEditor && h("p.soft.why-plain", { role: "note" }, WHY_PLAIN);
    this.element = h("div.editors", this.#bar, why, this.#names.element, this.#sheet);
    this.#sheet.addEventListener("keydown", (/** @type {KeyboardEvent} */ event) => {
      const key = `${event.shiftKey ? "Shift+" : ""}${event.key}`;
      const command = this.#commands.find((each) => each.key === key);
      if (command) event.preventDefault();
      if (!event.repeat) command?.run();
    });
    this.#sheet.addEventListener("click", (/** @type {MouseEvent} */ event) => {
      if (event.ctrlKey || event.metaKey) this.#names.goToDefinition();
    });
    this.#show(MAIN);
  }

  get draft() {
    return this.#view.draft();
  }

  get cursor() {
    return placeAt(textIn(this.draft, this.path), this.#shown?.cursor ?? 0);
  }

  /** The one that the cursor is in, from 1. */
  get line() {
    return this.cursor.line;
  }

  /** For another view of the same story. A file whose text is no longer the same begins afresh.
   * @param {View} view */
  reopen(view) {
    this.#view = view;
    this.#isResumed = true;
    for (const [path, { editor }] of this.#open)
      if (editor.text !== textIn(this.draft, path)) this.#close(path);
    this.mark([]);
    this.grey([], this.draft);
    this.refresh();
    return this;
  }

  leave() {
    if (this.element.isConnected) this.#shown?.leave();
  }

  /** To be called once the element is in the page. */
  resume() {
    if (!this.#isResumed) return;
    this.#shown?.resume();
    this.focus();
  }

  focus() {
    this.#shown?.focus();
  }

  /** Shows the draft as it now is, once it has been changed by other means than typing. */
  refresh() {
    const files = filesOf(this.draft);
    for (const [path, { editor, isInk }] of this.#open) {
      const text = files.get(path)?.text ?? null;
      if (text === null || isInk !== this.#isInk(path)) this.#close(path);
      else if (text !== editor.text) editor.replace(text);
    }
    this.#show(files.has(this.path) ? this.path : MAIN);
    this.#drawBar();
    this.#names.outdate(0);
  }

  /** @param {Diagnostic[]} diagnostics @param {Draft} draft The one that they were found in. */
  mark(diagnostics, draft = this.draft) {
    this.#faults = { places: diagnostics.filter(({ language }) => !language), draft };
    for (const [path, { editor }] of this.#open) editor.mark?.(this.#within(path, this.#faults));
    this.#drawBar();
  }

  /** Greys the text that nobody can read. @param {Place[]} places @param {Draft} draft */
  grey(places, draft) {
    this.#unread = { places, draft };
    for (const [path, { editor }] of this.#open) editor.grey?.(this.#within(path, this.#unread));
  }

  /** Brings a diagnostic into view, and leaves the cursor be. @param {Diagnostic} diagnostic */
  reveal(diagnostic) {
    if (diagnostic.language) return;
    const range = this.#find(diagnostic);
    if (range) this.#shown?.reveal?.(range);
  }

  /** Selects a place. @param {Place} place @param {Draft} [draft] The one that it was found in. */
  goTo(place, draft) {
    const range = this.#find(place, draft);
    if (range) this.#shown?.select(range);
  }

  /** @param {Question} question */
  ask(question, draft = this.draft, path = this.path) {
    return assist(this.#view, draft, path, question);
  }

  /** Each file's edits are one step of its own undo. @param {Answer["edits"]} edits */
  edit(edits) {
    for (const [path, own] of Map.groupBy(edits, ({ span }) => pathIn(this.draft, span.file))) {
      const rangeOf = this.#rangesIn(path);
      const changes = own.map(({ span, text }) => ({
        from: 0,
        to: 0,
        ...rangeOf(span),
        insert: text,
      }));
      this.#editorOf(path)?.edit(changes);
    }
  }

  get #shown() {
    return this.#open.get(this.path)?.editor;
  }

  get #commands() {
    const names = this.#names;
    const rename = { label: "Rename", key: "F2", run: () => names.rename() };
    return [
      { label: "Definition", key: "F12", run: () => names.goToDefinition() },
      { label: "Uses", key: "Shift+F12", run: () => names.listUses() },
      ...(this.#view.onChange ? [rename] : []),
    ];
  }

  /** Shows a place's file, and gives its range there. @param {Place} place @param {Draft} [draft] */
  #find(place, draft) {
    const path = pathIn(draft ?? this.draft, place.file);
    if (!filesOf(this.draft).has(path)) return;
    this.#show(path);
    const { places: diagnostics, draft: checked } = this.#faults;
    const foundIn = diagnostics.some((each) => each === place) ? checked : draft;
    return this.#shown?.rangeOf?.(place) ?? this.#rangesIn(path, foundIn)(place);
  }

  /** Where the places of an earlier draft are in a file now. @param {string} path */
  #rangesIn(path, earlier = this.draft) {
    const text = textIn(this.draft, path);
    const [lineOf, rangeOf] = [lineMap(textIn(earlier, path), text), rangesIn(text)];
    return (/** @type {Place} */ { line, end_line: last, ...rest }) =>
      rangeOf({ ...rest, line: line && lineOf(line), end_line: last && lineOf(last) });
  }

  /** @template {Place} P @param {string} path @param {Found<P>} found */
  #within(path, { places, draft }) {
    const own = places.filter(({ file }) => pathIn(draft ?? this.draft, file) === path);
    const rangeOf = own.length ? this.#rangesIn(path, draft) : null;
    return own.flatMap((fault) => {
      const range = rangeOf?.(fault);
      return range ? [{ ...range, fault }] : [];
    });
  }

  /** @param {string} path */
  #show(path) {
    const editor = this.#editorOf(path);
    if (editor?.element.parentNode === this.#sheet) return;
    if (this.#shown?.element.isConnected) this.#shown.leave();
    this.path = path;
    this.#sheet.replaceChildren(editor?.element ?? h("p.empty.not-text", NOT_TEXT));
    editor?.resume();
    this.#drawBar();
    this.#names.outdate(0);
    this.dispatchEvent(new Event("move"));
  }

  /** @param {string} path */
  #isInk(path) {
    return path === MAIN ? isInk(this.draft.name ?? "") : !/\.(ya?ml|json)$/i.test(path);
  }

  /** None for a file that is not text. @param {string} path @returns {Editor | undefined} */
  #editorOf(path) {
    const text = filesOf(this.draft).get(path)?.text ?? null;
    if (text === null || this.#open.has(path)) return this.#open.get(path)?.editor;
    const isInk = this.#isInk(path);
    /** @type {Editor} */
    const editor = new this.#Editor({
      text,
      isInk,
      isReadOnly: !this.#view.onChange,
      onEdit: (text) => this.#onEdit(path, text),
      onMove: () => this.dispatchEvent(new Event("move")),
      complete: (at) => this.#complete(path, at),
    });
    this.#open.set(path, { editor, isInk });
    editor.mark?.(this.#within(path, this.#faults));
    editor.grey?.(this.#within(path, this.#unread));
    return editor;
  }

  /** @param {string} path */
  #close(path) {
    this.#open.get(path)?.editor.destroy?.();
    this.#open.delete(path);
  }

  /** @param {string} path @param {string} text */
  #onEdit(path, text) {
    if (text === textIn(this.draft, path)) return;
    this.#view.onChange?.(withFile(this.draft, path, { text }));
    if (this.#hasFiles !== Boolean(this.#bar.querySelector("select"))) this.#drawBar();
    this.#names.outdate();
  }

  /** @param {string} path @param {number} at */
  async #complete(path, at) {
    const text = textIn(this.draft, path);
    const answer = await this.ask({ ask: "completion", ...placeAt(text, at) }).catch(quietly);
    const range = answer?.replaces && rangesIn(text)(answer.replaces);
    return { from: at, to: at, ...range, completions: answer?.completions ?? [] };
  }

  get #hasFiles() {
    const { name, text, files = {} } = this.draft;
    return Boolean(name || Object.keys(files).length || /^(script|include):/m.test(text ?? ""));
  }

  #drawBar() {
    const editor = this.#shown;
    /** @param {{label: string, key?: string, run: () => void}} command */
    const control = ({ label, key, run }) =>
      button(".quiet", run, { title: key, "data-key": label }, label);
    const options = [...filesOf(this.draft).keys()].map((path) => {
      const own = this.#faults.places.filter(({ file }) => pathIn(this.draft, file) === path);
      const found = own.length ? ` (${count(own.length, "diagnostic")})` : "";
      return [path, `${path || this.draft.name || UNNAMED}${found}`];
    });
    const onchange = () => this.#show(list.value);
    const list = select({ onchange, "aria-label": "File", "data-key": "file" }, options, this.path);
    const mayChange = Boolean(this.#view.onChange);
    refill(
      this.#bar,
      this.#names.toggle,
      this.#hasFiles && [
        list,
        mayChange && control({ label: "Add a file", run: () => this.#add() }),
        mayChange &&
          this.path !== MAIN &&
          control({ label: "Remove this file", run: () => this.#remove() }),
      ],
      editor &&
        h(
          "div.row.actions",
          editor.search && control({ label: "Find", key: "Ctrl+F", run: () => editor.search?.() }),
          this.#commands.map(control),
        ),
    );
  }

  #add() {
    const words = {
      title: "Add a file",
      detail: "It is part of the story once an include, a script or an INCLUDE names it.",
      label: "Its path, from the main file’s folder",
      verb: "Add",
    };
    askFor(words, h("input", { required: true, placeholder: "cellar.ink" }), (given) => {
      const path = inside(given.trim());
      const isTaken = path && (pathIn(this.draft, path) || path === (this.draft.name || UNNAMED));
      if (!path || isTaken) {
        const detail = isTaken ? "The story has that file." : "That is outside the story’s folder.";
        throw new Refusal({ status: 422, code: "invalid_request", detail });
      }
      this.#view.onChange?.(withFile(this.draft, path, { text: "" }));
      this.#show(path);
    });
  }

  async #remove() {
    const { path } = this;
    const detail = "Any version that has it keeps it. Edits to it that are not polished are lost.";
    if (!(await confirmed(`Remove ${path}?`, detail, "Remove"))) return;
    this.#view.onChange?.(withFile(this.draft, path, null));
    this.refresh();
  }
}
