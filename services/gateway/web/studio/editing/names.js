// Beside the text: the outline of a file, or the uses of a name. And the commands that act on names.

import { Refusal, Unavailable } from "../../client.js";
import { askFor } from "../../common/asking.js";
import { button, fill, h, refill } from "../../common/dom.js";
import { announce, attempt, notify } from "../../common/shell.js";
import { thisTab } from "../../common/storage.js";
import { count } from "../../common/words.js";
import { haveOneText, pathIn, textIn } from "../files.js";

/** @import { Editors } from "../editors.js" */
/** @import { Draft } from "../files.js" */
/** @import { Part, Span } from "./assistant.js" */

const PAUSE_MS = 500;
const KEPT_AS = "outline";

export class Names {
  /** @type {HTMLElement} */
  element = h("nav.names", { hidden: true });
  /** @type {HTMLElement} */
  toggle = button(
    ".quiet",
    () => this.#show(this.#shown === "outline" ? null : "outline"),
    { "data-key": "outline" },
    "Outline",
  );

  #editors;
  /** @type {"outline" | "uses" | null} */
  #shown = null;
  #timer = 0;
  #asked = 0;
  /** The outline's buttons, in the order of the text. @type {[line: number, HTMLElement][]} */
  #parts = [];

  /** @param {Editors} editors */
  constructor(editors) {
    this.#editors = editors;
    editors.addEventListener("move", () => this.#follow());
    this.#showAsKept();
  }

  /** To be called when the text has changed, or another file is shown. */
  outdate(ms = PAUSE_MS) {
    clearTimeout(this.#timer);
    this.#asked++;
    if (this.#shown === "outline") this.#timer = setTimeout(() => this.#drawOutline(), ms);
  }

  async goToDefinition() {
    const found = await this.#atCursor("definition");
    if (!found) return;
    const { spans, subject, draft } = found;
    if (spans.length) this.#editors.goTo(spans[0], draft);
    else notify(`Nothing in the story declares “${subject?.name}”.`);
  }

  async listUses() {
    const found = await this.#atCursor("references");
    if (!found) return;
    const { spans, subject, draft } = found;
    const paths = Map.groupBy(spans, ({ file }) => file);
    const groups = [...paths].map(([file, uses]) => {
      const lines = textIn(draft, pathIn(draft, file)).split("\n");
      const item = (/** @type {Span} */ span) =>
        h("li", this.#link(span, draft, `${span.line}: ${lines[span.line - 1].trim()}`));
      return [draft.files && h("p.soft", file), h("ul", uses.map(item))];
    });
    const close = () => this.#showAsKept();
    this.#show("uses");
    const title = (this.element.ariaLabel = `Uses of ${subject?.name}`);
    fill(this.element, h("p.row", h("strong", title), button(".link", close, "Close")), groups);
    this.element.querySelector("li")?.querySelector("button")?.focus();
  }

  async rename() {
    const found = await this.#atCursor("references");
    if (!found?.subject) return;
    const { subject, spans, draft, path, cursor } = found;
    const words = {
      title: `Rename the ${subject.kind} “${subject.name}”`,
      detail: `It is named in ${count(spans.length, "place")}. No prose is changed.`,
      label: "New name",
      verb: "Rename",
    };
    const input = h("input", { required: true, value: subject.name, spellcheck: "false" });
    askFor(words, input, async (given) => {
      const name = given.trim();
      const { edits } = await this.#editors.ask({ ask: "rename", name, ...cursor }, draft, path);
      if (!input.isConnected) return;
      if (!haveOneText(draft, this.#editors.draft))
        throw new Error("The text has changed meanwhile. Cancel, and rename it again.");
      this.#editors.edit(edits);
      if (this.#shown === "uses") this.#showAsKept();
      announce(`Renamed in ${count(edits.length, "place")}.`);
    });
    input.select();
  }

  /** @param {"definition" | "references"} ask */
  async #atCursor(ask) {
    const { draft, path, cursor } = this.#editors;
    this.#editors.focus();
    const answer = await attempt(() => this.#editors.ask({ ask, ...cursor }));
    if (answer?.subject || answer?.spans.length) {
      const found = /** @type {Awaited<ReturnType<Editors["ask"]>>} */ (answer);
      return { ...found, draft, path, cursor };
    }
    if (answer) notify("Put the cursor on a name, such as a knot’s, a beat’s or a variable’s.");
  }

  #showAsKept() {
    this.#show(thisTab.get(KEPT_AS) ? "outline" : null);
  }

  /** @param {"outline" | "uses" | null} what */
  #show(what) {
    if (what !== "uses") thisTab.set(KEPT_AS, what);
    [this.#shown, this.#parts] = [what, []];
    Object.assign(fill(this.element), { hidden: !what, ariaLabel: "Outline" });
    this.toggle.ariaPressed = String(what === "outline");
    this.outdate(0);
  }

  async #drawOutline() {
    const [{ draft }, asked] = [this.#editors, this.#asked];
    const answer = await this.#editors.ask({ ask: "outline" }).catch(quietly);
    if (!answer || asked !== this.#asked) return;
    this.#parts = [];
    /** @param {Part} part @returns {HTMLElement} */
    const item = ({ name, kind, span, extent, children }) => {
      const link = this.#link(span, draft, name);
      link.append(h("small", { "aria-hidden": true }, kind));
      Object.assign(link, { title: `${kind} ${name}` }).dataset.key = this.#parts.length;
      this.#parts.push([extent.line, link]);
      return h("li", link, children.length > 0 && h("ul", children.map(item)));
    };
    const items = answer.symbols.map(item);
    refill(this.element, items.length ? h("ul", items) : h("p.soft", "Nothing is named here yet."));
    this.#follow();
  }

  /** Picks out the part that the cursor is in. */
  #follow() {
    if (!this.#parts.length) return;
    const { line } = this.#editors;
    const [, link] = this.#parts.findLast(([start]) => start <= line) ?? [];
    if (link?.ariaCurrent) return;
    this.element.querySelector("[aria-current]")?.removeAttribute("aria-current");
    if (!link) return;
    link.ariaCurrent = "location";
    // Not `scrollIntoView`, which would move a narrow page as the author types.
    const { scrollTop, clientHeight } = this.element;
    const least = link.offsetTop + link.offsetHeight - clientHeight;
    this.element.scrollTop = Math.min(link.offsetTop, Math.max(least, scrollTop));
  }

  /** @param {Span} span @param {Draft} draft As it was when the span was found.
   * @param {string} words */
  #link(span, draft, words) {
    return button(".quiet", () => this.#editors.goTo(span, draft), h("bdi", words));
  }
}

/** For what the author did not ask for, which may go unanswered. @param {Error} error */
export function quietly(error) {
  if (error instanceof Refusal || error instanceof Unavailable || error.name === "AbortError")
    return null;
  throw error;
}
