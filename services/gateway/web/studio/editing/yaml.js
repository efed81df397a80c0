// Story files. In YAML an indent is a meaning, so the editor sets one only where it is certain:
// it keeps the indent of the line above, and it lines a dash up with the nearest list.

import {
  ensureSyntaxTree,
  indentOnInput,
  indentService,
  syntaxTree,
  yamlLanguage,
} from "../../bundled/codemirror.js";

/** @import { EditorState, IndentContext } from "../../bundled/codemirror.js" */

const PARSE_MS = 2000;
/** Its value is yet to come, on the lines below. */
const OPEN_KEY = /(:|[:-] +[|>][-+\d]*)(\s+#.*|\s*)$/;

/** What the syntax tree has just before a position, from the inside out.
 * @param {EditorState} state @param {number} at */
function nodesBefore(state, at) {
  // After a paste or a jump, the parser may not have come so far.
  const tree = ensureSyntaxTree(state, state.doc.lineAt(at).to, PARSE_MS) ?? syntaxTree(state);
  const nodes = [tree.resolveInner(at, -1)];
  for (const { parent } of nodes) if (parent) nodes.push(parent);
  return nodes;
}

/** @param {IndentContext} context @param {number} at Where Enter was pressed. */
function indentOfNewLine({ state, unit }, at) {
  const line = state.doc.lineAt(at);
  const [before, indent] = [state.sliceDoc(line.from, at), line.text.search(/\S|$/)];
  const [innermost] = nodesBefore(state, at);
  if (/^\s*(#|$)/.test(before) || innermost.name === "BlockLiteralContent") return indent;
  // Keys line up behind a dash, unless the item is whole in its line.
  const keys = /^ *- +(?=[\w-]+:(\s|$))/.exec(before)?.[0].length ?? indent;
  return OPEN_KEY.test(before) ? keys + unit : keys;
}

/** @param {IndentContext} context @param {number} at The start of a line that has a dash. */
function indentOfItem({ state }, at) {
  let above = state.doc.lineAt(at);
  const indent = above.text.indexOf("-");
  do {
    if (above.number === 1) return null;
    above = state.doc.line(above.number - 1);
  } while (/^\s*(#|$)/.test(above.text));
  const nodes = nodesBefore(state, above.from + above.text.trimEnd().length);
  // In a text a dash may begin a speech, and under an open key it begins a list.
  const staysPut = nodes[0].name === "BlockLiteralContent" || OPEN_KEY.test(above.text);
  if (staysPut && indent >= above.text.search(/\S/)) return null;
  const lists = nodes.filter(({ name }) => name === "BlockSequence");
  const columns = lists.map(({ from }) => from - state.doc.lineAt(from).from);
  return columns.find((column) => column <= indent) ?? null;
}

export const yaml = [
  yamlLanguage,
  yamlLanguage.data.of({ indentOnInput: /^ *- $/ }),
  indentOnInput(),
  indentService.of((context, at) => {
    if (context.simulatedBreak === at) return indentOfNewLine(context, at);
    return /^ *- /.test(context.state.doc.lineAt(at).text) ? indentOfItem(context, at) : null;
  }),
];
