// What stands beside the text: the draft played, or its map. Each leads to the text, and back.

import { button, fill, h } from "../../common/dom.js";
import { attempt, notify } from "../../common/shell.js";
import { thisTab } from "../../common/storage.js";
import { haveOneText, pathIn, textIn } from "../files.js";
import { Script } from "../script/knots.js";
import { Places, lineMap } from "./places.js";
import { Preview } from "./preview.js";
import { Sketch } from "./sketch.js";

/** @import { Value } from "../../rule/playbook.js" */
/** @import { Editors } from "../editors.js" */
/** @import { Draft } from "../files.js" */
/** @import { Goal, Move } from "../routes/steps.js" */
/** @import { Check } from "./checker.js" */
/** @import { Part } from "./places.js" */

/** @typedef {Record<string, Value>} Values */
/** @typedef {{kind: string, id: string, rolls: number[], changed?: Values, moved?: Values}} Step */

const KEPT_AS = "companion";

export class Companion {
  #preview = new Preview({ onMoved: () => this.#draw(), onPart: (part) => this.goTo(part) });
  #sketch = new Sketch((part) => this.goTo(part));
  #panes = { Preview: this.#preview.element, Map: this.#sketch.element };
  #tabs = Object.keys(this.#panes).map((name) => button(".quiet", () => this.#show(name), name));
  #playHere = button(
    ".quiet",
    () => this.#playToCursor(),
    { title: "Find a route to the part that the cursor is in (Alt+Enter)" },
    "Play to the cursor",
  );
  #caveat = h("p.news");
  /** @type {HTMLElement} */
  element = h(
    "section.companion",
    { "aria-label": "The draft" },
    h("header.row", this.#tabs, this.#playHere),
    this.#caveat,
    Object.values(this.#panes),
  );

  #editor;
  #playTo;
  #shown = thisTab.get(KEPT_AS) === "Map" ? "Map" : "Preview";
  /** @type {Places | null} */
  #places = null;
  /** @type {Script | null} */
  #script = null;
  /** The drafts that were last checked, and last played. @type {Draft} */
  #checked = { text: "" };
  #played = this.#checked;
  /** A route to the cursor was asked for, and waits for what has just been typed to be checked. */
  #owesRoute = false;

  /** @param {Editors} editor @param {any} server @param {AbortSignal} signal */
  constructor(editor, server, signal) {
    this.#editor = editor;
    this.#playTo = (/** @type {Goal} */ goal) => this.#preview.playTo(goal, server, signal);
    editor.addEventListener("move", () => this.#draw(), { signal });
    const onkeydown = (/** @type {KeyboardEvent} */ event) => {
      if (!event.altKey || event.key !== "Enter") return;
      event.preventDefault();
      event.stopPropagation();
      this.#playToCursor();
    };
    addEventListener("keydown", onkeydown, { signal, capture: true });
    this.#draw();
  }

  /** A draft that cannot be played leaves the last that could.
   * @param {Check} found @param {Draft} draft */
  update({ playbook, declarations, complete }, draft) {
    const why = complete ? "until its errors are mended" : "here, as it is too large";
    const last = this.#places ? " This is the last that could be." : "";
    fill(this.#caveat, !playbook && `The draft cannot be played ${why}.${last}`);
    this.#checked = draft;
    if (playbook) {
      this.#places = null;
      this.#preview.open(playbook);
      const { plot } = this.#preview.turns[0].game;
      this.#places = new Places(plot, declarations, draft);
      [this.#script, this.#played] = [playbook.script ? new Script(plot) : null, draft];
      this.#draw();
    }
    if (this.#owesRoute) this.#playToCursor();
  }

  /** Puts the cursor on a part's first line. @param {Part} part */
  goTo(part) {
    const at = this.#script?.placeOf(part.id);
    const place = at
      ? { file: at[0], line: this.#linesIn(pathIn(this.#played, at[0]))(at[1]) }
      : this.#places?.find(part, this.#editor.draft);
    if (place) this.#editor.goTo(place);
    else if (this.#places) notify(`This text has no ${part.kind} “${part.id}”.`);
    else notify(`The line of “${part.id}” cannot be found until the draft can be played.`);
  }

  /** Plays the route to a dead end. @param {Step[]} steps */
  follow(steps) {
    if (!this.#places) return;
    this.#show("Preview");
    /** @param {Step} step @returns {Move[]} */
    const movesOf = ({ kind, id, rolls, changed, moved = {} }) => {
      if (kind === "set") return [{ kind, id, rolls, value: changed?.[id] }];
      if (kind !== "free") return [{ kind: kind === "enter" ? kind : "take", id, rolls }];
      return Object.entries(moved).map(([id, value], n) => {
        return { kind: "set", id, value, rolls: n ? [] : rolls };
      });
    };
    this.#preview.follow(steps.flatMap(movesOf));
  }

  /** Where a file's lines have moved to since it was played. @param {string} path */
  #linesIn(path) {
    return lineMap(textIn(this.#played, path), textIn(this.#editor.draft, path));
  }

  /** @returns {{card: string, goal?: Goal} | undefined} */
  get #atCursor() {
    const { draft, path, line } = this.#editor;
    if (this.#script) {
      const lineOf = this.#linesIn(path);
      const found = this.#script.locate(
        (at) => pathIn(draft, at[0]) === path && lineOf(at[1]) <= line,
      );
      if (found) return found;
    }
    const part = this.#places?.partAt(draft, path, line);
    return part && this.#places?.locate(part);
  }

  #playToCursor() {
    this.#owesRoute = !haveOneText(this.#editor.draft, this.#checked);
    const goal = !this.#owesRoute && this.#atCursor?.goal;
    if (!goal) return;
    this.#show("Preview");
    attempt(() => this.#playTo(goal));
  }

  /** @param {string} name */
  #show(name) {
    if (name === this.#shown) return;
    thisTab.set(KEPT_AS, (this.#shown = name));
    this.#draw();
    this.#preview.reveal();
  }

  #draw() {
    const here = this.#atCursor;
    for (const tab of this.#tabs) tab.setAttribute("aria-pressed", tab.textContent === this.#shown);
    // Not `hidden`, which would lose how far each has been scrolled.
    for (const [name, pane] of Object.entries(this.#panes)) pane.inert = name !== this.#shown;
    this.#playHere.setAttribute("aria-disabled", !here?.goal);
    if (this.#places && this.#shown === "Map")
      this.#sketch.draw(this.#places.plot, this.#script, this.#preview.turns, here?.card);
  }
}
