// A story's text with all that keeps up with it: the check and its verdict, the preview and the map.
// It also has the form that asks for polish. Where the text comes from is for its view to say.

import { button, check, fill, form, h } from "../../common/dom.js";
import { announce } from "../../common/shell.js";
import { UNPROVED, count } from "../../common/words.js";
import { haveOneText } from "../files.js";
import { diagnosticList } from "../parts.js";
import { checker } from "./checker.js";
import { Companion } from "./companion.js";

/** @import { Editors } from "../editors.js" */
/** @import { Draft } from "../files.js" */
/** @import { Check } from "./checker.js" */
/** @import { Part } from "./places.js" */

/** @typedef {{id: string, status: string, diagnostics: any[], unproved: boolean}} Story */

const SPLIT = "FW301";
const DEAD_END = "FW501";
const NO_ENDING = "FW507";
const TOO_LARGE_TO_PROVE = "FW504";

export class Desk {
  /** @type {HTMLElement} */
  element;
  /** The view adds its own controls. @type {HTMLFormElement} */
  toolbar;
  /** Polish may use a model, so a check does not replace its word on a text. */
  polishHasSpoken = false;
  /** The part to go to, once the check has said where it is. @type {Part | null} */
  wanted = null;

  #editor;
  #companion;
  #checkSoon;
  #verb;
  #verdict = h("aside.verdict", { "aria-label": "What polish says" });
  #announced = "";

  /**
   * @param {Editors} editor
   * @param {object} view
   * @param {any} view.server
   * @param {AbortSignal} view.signal
   * @param {{story: Story | null}} view.frame It has the story whose next version this would be.
   * @param {"type" | "save"} view.verb What the author does that changes the text.
   * @param {(options: object) => void} view.onPolish
   */
  constructor(editor, { server, signal, frame, verb, onPolish }) {
    this.#editor = editor;
    this.#verb = verb;
    const companion = (this.#companion = new Companion(editor, server, signal));
    this.element = h("div.desk", editor.element, this.#verdict, companion.element);
    this.#checkSoon = checker(server, signal, {
      read: () => [editor.draft, { ...this.#accepted, story: frame.story?.id }],
      onChecked: (found, checked) => {
        companion.update(found, checked);
        editor.grey(found.unread ?? [], checked);
        if (!this.polishHasSpoken) this.#reportCheck(found, checked);
        if (this.wanted) companion.goTo(this.wanted);
        this.wanted = null;
      },
      onTrouble: ({ message }) => this.polishHasSpoken || this.#report([], message, "Not checked"),
    });

    // Offered only once a story has needed them, so that nobody ticks them out of habit.
    const unproved = check("Accept if unproved", { name: "accept_unproved" });
    const deadEnds = check("Accept any dead ends", { name: "accept_dead_ends" });
    const hasDeadEnd = frame.story?.diagnostics.some(({ code }) => code === DEAD_END);
    unproved.hidden = !frame.story?.unproved || hasDeadEnd;
    deadEnds.hidden = !frame.story?.unproved || !hasDeadEnd;
    const onchange = (/** @type {{target: HTMLInputElement}} */ { target }) =>
      target.name.startsWith("accept_") && this.outdate(0);
    this.toolbar = form(
      ".toolbar",
      () => onPolish({ review: "review" in this.ticked, ...this.#accepted }),
      { onchange },
      h("button.primary", { title: verb === "type" && "Ctrl+Enter or Ctrl+S" }, "Polish"),
      check("Stop for review", { name: "review" }),
      check("Accept structural splits", { name: "accept_splits" }),
      unproved,
      deadEnds,
    );
  }

  get ticked() {
    return Object.fromEntries(new FormData(this.toolbar));
  }

  get #accepted() {
    const names = Object.keys(this.ticked).filter((name) => name.startsWith("accept_"));
    return Object.fromEntries(names.map((name) => [name, true]));
  }

  /** To be called once the element is in the page. */
  resume() {
    this.#editor.resume();
    if (this.polishHasSpoken) this.#checkSoon(0);
    else this.outdate(0);
  }

  /** The text has changed. @param {number} [ms] Until it is checked: by default, a pause. */
  outdate(ms) {
    this.polishHasSpoken = false;
    this.#drawOutdated();
    this.#checkSoon(ms);
  }

  reportPolishing() {
    this.#editor.mark([]);
    fill(this.#verdict, h("p.soft", "Polishing…"));
  }

  /** @param {any[]} diagnostics */
  reportRefusal(diagnostics) {
    announce(this.#report(diagnostics, "The story was not taken. Mend it, and polish again."));
    this.#editor.reveal(diagnostics[0]);
  }

  /** @param {Story} story */
  reportStory({ status, diagnostics, unproved: isUnproved }) {
    const proved = diagnostics.some(({ code }) => code === NO_ENDING)
      ? "It has no ending, and no route meets an error."
      : "It is proved that no player can be stranded.";
    const headline = {
      ready: isUnproved ? UNPROVED : proved,
      failed: "Polish could not finish this version.",
      awaiting_review: "This version is waiting for your review.",
    }[status];
    this.#report(diagnostics, headline);
  }

  #drawOutdated() {
    const verdict = this.#verdict;
    if (!verdict.querySelector(".diagnostics li")) fill(verdict, h("h2", "Checking…"), h("p.soft"));
    const when = this.#verb === "type" ? "checked when you pause" : "being checked";
    fill(verdict.querySelector("p.soft"), `The text is ${when}.`);
  }

  /** @param {Check} found @param {Draft} checked */
  #reportCheck({ diagnostics, complete }, checked) {
    const [headline, otherwise] = complete
      ? [`Checked as you ${this.#verb}. Polish makes a version of it.`, "No faults found"]
      : [`It is too large to check fully as you ${this.#verb}. Polish it.`, "Partly checked"];
    const tally = this.#report(diagnostics, headline, otherwise, checked);
    if (!haveOneText(checked, this.#editor.draft)) return this.#drawOutdated();
    if (tally !== this.#announced) announce(tally || "No faults found");
    this.#announced = tally;
  }

  /** @param {any[]} diagnostics @param {string} [headline] */
  #report(diagnostics, headline, otherwise = "Nothing to mend", checked = this.#editor.draft) {
    const editor = this.#editor;
    const errors = diagnostics.filter(({ severity }) => severity === "error").length;
    const warnings = diagnostics.length - errors;
    const tally = [errors && count(errors, "error"), warnings && count(warnings, "warning")]
      .filter(Boolean)
      .join(", ");
    editor.mark(diagnostics, checked);
    const onPlace = editor.draft.text === null ? null : editor.goTo.bind(editor);
    const list = diagnosticList(diagnostics, onPlace, /** @type {any} */ (this.#remedies));
    fill(this.#verdict, h("h2", tally || otherwise), h("p.soft", headline), list);
    return tally;
  }

  /** @param {{code: string, steps?: any[], severity: string}} diagnostic */
  #remedies = ({ code, steps, severity }) => [
    code === DEAD_END &&
      steps &&
      h(
        "p",
        button(".link", () => this.#companion.follow(steps), "Take the preview there"),
      ),
    code === DEAD_END && severity === "error" && this.#accepting("dead_ends", "Accept dead ends"),
    code === TOO_LARGE_TO_PROVE && this.#accepting("unproved", "Accept it unproved"),
    code === SPLIT && this.#accepting("splits", "Accept the splits"),
  ];

  /** @param {string} what @param {string} words */
  #accepting(what, words) {
    const accept = () => {
      const box = this.toolbar[`accept_${what}`];
      [box.checked, box.parentElement.hidden] = [true, false];
      this.toolbar.requestSubmit();
    };
    return h("p", button("", accept, words));
  }
}
