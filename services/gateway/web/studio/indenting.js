// Where a line of a story file belongs, judged from the lines above it.

const ITEM = /^( *)- +\{? *(?:([\w-]+):)?/;
const OPENS_TABLE = /:\s*(#.*)?$/;
const OPENS_TEXT = /[:-] +[|>][-+\d]*\s*(#.*)?$/;

/** @param {string} line */
const depth = (line) => line.search(/[^ ]|$/);

/** @param {string} line */
const isFilled = (line) => !/^\s*(#|$)/.test(line);

/** The indent of a line that is begun after this one. @param {string} line */
export function indentAfter(line) {
  // Keys line up behind a dash, unless the item is whole in its line.
  const keys = /^ *- +(?=[\w-]+:(\s|$))/.exec(line)?.[0].length ?? depth(line);
  return isFilled(line) && (OPENS_TABLE.test(line) || OPENS_TEXT.test(line)) ? keys + 2 : keys;
}

/**
 * The indent of a line that begins with a dash, or null to leave it be. It joins the innermost
 * list whose last item begins with the same key, or else the innermost list.
 * @param {string[]} above @param {string} line
 */
export function indentOfItem(above, line) {
  const [whole, , key] = ITEM.exec(line) ?? [];
  const last = above.findLast(isFilled);
  if (!whole || !last) return null;
  const outer = [];
  let within = depth(line) + 1;
  for (const each of above.toReversed()) {
    if (!isFilled(each) || depth(each) >= within) continue;
    within = depth(each);
    outer.push(each);
  }
  // Under a key with no value yet, a dash begins a list. In a text, it may begin a speech.
  const isInText = outer.some((each) => OPENS_TEXT.test(each) && depth(each) < depth(line));
  if (OPENS_TABLE.test(last) && !isInText) return null;
  const items = outer.map((each) => ITEM.exec(each)).filter((item) => item !== null);
  const kin = items.find((item) => key && item[2] === key);
  return (kin ?? (isInText ? null : items[0]))?.[1].length ?? null;
}

/** Sets the indent of each new line of a text area, until the author has set it themselves. */
export class Indenter {
  #area;
  /** Where the line that Enter began starts, and the indent that it was last given.
   * @type {{start: number, indent: number} | null} */
  #fresh = null;

  /** @param {HTMLTextAreaElement} area */
  constructor(area) {
    this.#area = area;
    area.addEventListener("keydown", (event) => this.#onKey(event));
    area.addEventListener("input", (event) => this.#onInput(/** @type {InputEvent} */ (event)));
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (event.key !== "Enter" || event.isComposing || event.ctrlKey || event.metaKey) return;
    const { value, selectionStart: at } = this.#area;
    const indent = indentAfter(value.slice(0, at).split("\n").at(-1) ?? "");
    this.#fresh = null;
    if (!insert(`\n${" ".repeat(indent)}`)) return;
    event.preventDefault();
    this.#fresh = { start: at + 1, indent };
  }

  /** @param {InputEvent} event */
  #onInput({ inputType, isComposing }) {
    const [fresh, area] = [this.#fresh, this.#area];
    if (!fresh || isComposing) return;
    this.#fresh = null;
    const { value, selectionStart: at } = area;
    const line = value.slice(fresh.start, at);
    if (inputType !== "insertText" || line.includes("\n") || depth(line) !== fresh.indent) return;
    const indent = indentOfItem(value.slice(0, fresh.start).split("\n"), line) ?? fresh.indent;
    if (indent !== fresh.indent) {
      area.setSelectionRange(fresh.start, at);
      insert(" ".repeat(indent) + line.trimStart());
    }
    if (!line.includes(":")) this.#fresh = { start: fresh.start, indent };
  }
}

/** Of the ways to insert text, only this one leaves the browser's undo working. @param {string} text */
const insert = (text) => document.execCommand("insertText", false, text);
