// ink: enough of it to colour, fold and comment. What it means is for the server to say.

import { StreamLanguage, foldService } from "../../bundled/codemirror.js";

/** @import { EditorState, StringStream } from "../../bundled/codemirror.js" */

/** @typedef {[pattern: RegExp, style: string | null]} Rule */

const DECLARATION = /^(~|(VAR|CONST|LIST|INCLUDE|EXTERNAL)(?=\s))/;
/** @type {Rule[]} */
const AT_LINE_START = [
  [/^TODO\b.*/, "comment"],
  [/^=[^/]*/, "heading"],
  [/^([*+]\s*)+(\([^)]*\))?/, "keyword"],
  [/^(-(?!>)\s*)+(\([^)]*\))?/, "keyword"],
];
/** @type {Rule[]} */
const ANYWHERE = [
  [/^\\./, null],
  [/^\/\/.*/, "comment"],
  [/^(->->|->|<-)\s*[\p{L}\p{M}\p{N}_.]*/u, "link"],
];
/** @type {Rule[]} */
const IN_PROSE = [
  [/^#((?!->|\/[/*])[^#\]|}])*/, "meta"],
  [/^(<>|[{}[\]|])/, "keyword"],
];

/** @param {StringStream} stream @param {Rule[]} rules */
const matching = (stream, rules) => rules.find(([pattern]) => stream.match(pattern));

const language = StreamLanguage.define({
  name: "ink",
  startState: () => ({ inComment: false, inLogic: false, atStart: true }),
  token(stream, state) {
    if (stream.sol()) Object.assign(state, { inLogic: false, atStart: true });
    if (state.inComment || stream.match("/*")) {
      state.inComment = !stream.match(/^.*?\*\//);
      if (state.inComment) stream.skipToEnd();
      return "comment";
    }
    if (stream.eatSpace()) return null;
    const { atStart } = state;
    state.atStart = false;
    if (atStart && stream.match(DECLARATION)) {
      state.inLogic = true;
      return "keyword";
    }
    const rule =
      (atStart && matching(stream, AT_LINE_START)) ||
      matching(stream, ANYWHERE) ||
      (!state.inLogic && matching(stream, IN_PROSE));
    if (rule) return rule[1];
    if (!stream.match(/^\w+/)) stream.next();
    return state.inLogic ? "variableName" : null;
  },
  languageData: { commentTokens: { line: "//", block: { open: "/*", close: "*/" } } },
});

/** How deep a line begins a part: a knot, a stitch, and then the choices and gathers of a weave.
 * @param {string} line */
function depthOf(line) {
  const [marks] = /^\s*(==|=|([*+]\s*)+|(-(?!>)\s*)+)/.exec(line) ?? [];
  const signs = marks?.replace(/\s/g, "");
  return signs ? ({ "==": -1, "=": 0 }[signs] ?? signs.length) : Infinity;
}

/** A knot, a stitch or a choice folds up to the next part that is no deeper.
 * @param {EditorState} state @param {number} start */
function foldAt({ doc }, start) {
  const first = doc.lineAt(start);
  if (!/^\s*[=*+]/.test(first.text)) return null;
  const depth = depthOf(first.text);
  let [to, braces] = [first.to, 0];
  for (let n = first.number + 1; n <= doc.lines; n++) {
    const line = doc.line(n);
    // Within braces a dash begins a branch, and is no gather.
    const next = depthOf(line.text);
    if (next <= depth && (next <= 0 || braces === 0)) break;
    braces += line.text.split("{").length - line.text.split("}").length;
    if (braces < 0 && depth > 0) break;
    if (line.text.trim()) to = line.to;
  }
  return to > first.to ? { from: first.to, to } : null;
}

export const ink = [language, foldService.of(foldAt)];
