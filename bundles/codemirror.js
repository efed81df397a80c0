/** @typedef {import("@codemirror/autocomplete").CompletionContext} CompletionContext */
/** @typedef {import("@codemirror/language").IndentContext} IndentContext */
/** @typedef {import("@codemirror/language").StringStream} StringStream */
/** @typedef {import("@codemirror/state").Transaction} Transaction */

export {
  acceptCompletion,
  autocompletion,
  moveCompletionSelection,
} from "@codemirror/autocomplete";
export {
  defaultKeymap,
  history,
  historyKeymap,
  indentWithTab,
  isolateHistory,
} from "@codemirror/commands";
export { yamlLanguage } from "@codemirror/lang-yaml";
export {
  HighlightStyle,
  StreamLanguage,
  bracketMatching,
  ensureSyntaxTree,
  foldGutter,
  foldKeymap,
  foldService,
  indentOnInput,
  indentService,
  syntaxHighlighting,
  syntaxTree,
} from "@codemirror/language";
export {
  forEachDiagnostic,
  lintGutter,
  nextDiagnostic,
  previousDiagnostic,
  setDiagnostics,
} from "@codemirror/lint";
export { diff } from "@codemirror/merge";
export { openSearchPanel, search, searchKeymap } from "@codemirror/search";
export { EditorState, StateEffect, StateField, countColumn } from "@codemirror/state";
export {
  Decoration,
  EditorView,
  MatchDecorator,
  ViewPlugin,
  drawSelection,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";
export { tags } from "@lezer/highlight";
