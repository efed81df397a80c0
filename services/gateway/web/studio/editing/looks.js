// How the editor looks. Its colours are the page's variables, so it follows the page's theme.

import {
  Decoration,
  EditorView,
  HighlightStyle,
  MatchDecorator,
  ViewPlugin,
  countColumn,
  syntaxHighlighting,
  tags,
} from "../../bundled/codemirror.js";

/** @param {string} colour @param {number} percent */
const tint = (colour, percent) => `color-mix(in srgb, var(--${colour}) ${percent}%, transparent)`;

const colours = HighlightStyle.define([
  { tag: tags.comment, color: "var(--soft)", fontStyle: "italic" },
  { tag: [tags.propertyName, tags.keyword], color: "var(--accent)" },
  { tag: tags.heading, color: "var(--accent)", fontWeight: "700" },
  { tag: [tags.link, tags.variableName, tags.labelName], color: "var(--good)" },
  { tag: [tags.meta, tags.punctuation], color: "var(--soft)" },
]);

const indents = new MatchDecorator({
  regexp: /^[ \t]+/g,
  // The match is at the start of the line, which may be far above the part of it that is drawn.
  decorate(add, from, _to, [indent], { state }) {
    if (state.doc.lineAt(from).from !== from) return;
    const style = `--indent: min(${countColumn(indent, state.tabSize)}ch, 40vw)`;
    add(from, from, Decoration.line({ attributes: { style } }));
  },
});

/** A wrapped line goes on below its first word. */
const hangingIndent = ViewPlugin.define(
  (view) => ({
    lines: indents.createDeco(view),
    update(update) {
      if (update.docChanged || update.viewportChanged) this.lines = indents.createDeco(view);
    },
  }),
  { decorations: ({ lines }) => lines },
);

const CONTROL = {
  border: "1px solid var(--edge)",
  borderRadius: "0.3rem",
  background: "var(--leaf)",
  color: "inherit",
  font: "inherit",
};

const theme = EditorView.theme({
  "&": { height: "100%" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", fontVariantLigatures: "none", lineHeight: "21px" },
  ".cm-content": { padding: "0.6rem 0 2.5rem" },
  ".cm-line": {
    padding: "0 1rem 0 calc(0.3rem + var(--indent, 0ch))",
    textIndent: "calc(-1 * var(--indent, 0ch))",
  },
  ".cm-line *": { textIndent: "0" },
  ".cm-cursor": { borderLeftColor: "var(--ink)" },
  ".cm-selectionBackground, &.cm-focused > .cm-scroller > .cm-selectionLayer .cm-selectionBackground":
    { background: tint("accent", 24) },
  "&.cm-focused .cm-matchingBracket": { background: tint("edge", 35) },
  ".cm-specialChar": { color: "var(--bad)" },
  ".cm-gutters": {
    border: "none",
    background: "none",
    color: "var(--soft)",
    fontSize: "0.6875rem",
  },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "2.4rem" },
  ".cm-activeLineGutter": { background: "var(--wash)", color: "var(--ink)" },
  ".cm-foldPlaceholder": { ...CONTROL, padding: "0 0.3rem", color: "var(--soft)" },

  ".cm-panels, .cm-tooltip": {
    background: "var(--paper)",
    color: "var(--ink)",
    font: "0.8125rem/1.5 var(--sans)",
  },
  ".cm-panels-top, .cm-panels-bottom, .cm-tooltip": { borderColor: "var(--rule)" },
  ".cm-panels": { zIndex: "1" },
  ".cm-tooltip": { maxWidth: "min(34rem, 90vw)", boxShadow: "var(--shadow)" },
  ".cm-textfield, .cm-button, .cm-button:active": CONTROL,
  ".cm-panel.cm-search label": { fontSize: "inherit" },
  ".cm-panel.cm-search [name=close], .cm-dialog-close": { color: "inherit" },
  ".cm-searchMatch": { background: tint("warn", 25) },
  ".cm-searchMatch-selected": { outline: "1px solid var(--warn)" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": { fontFamily: "var(--mono)" },
  ".cm-tooltip-autocomplete ul li[aria-selected]": {
    background: "var(--accent)",
    color: "var(--paper)",
  },

  // CodeMirror's own marks are pictures in data: addresses, which the page's policy forbids.
  ".cm-lintRange-warning, .cm-lint-marker-warning, .cm-lintPoint-warning, .cm-diagnostic-warning": {
    "--tone": "var(--warn)",
  },
  ".cm-lintRange-error, .cm-lint-marker-error, .cm-lintPoint-error, .cm-diagnostic-error": {
    "--tone": "var(--bad)",
  },
  ".cm-lintRange": {
    background: tint("tone", 10),
    textDecoration: "underline wavy var(--tone) 1px",
    textUnderlineOffset: "0.25em",
  },
  ".cm-gutter-lint": { width: "1rem" },
  ".cm-lint-marker": {
    content: "normal",
    width: "0.5rem",
    height: "0.5rem",
    marginTop: "4px",
    borderRadius: "50%",
    background: "var(--tone)",
  },
  ".cm-diagnostic": { borderLeftColor: "var(--tone)" },
  ".cm-unread": { opacity: "0.55", filter: "grayscale(1)" },
});

export const looks = [theme, syntaxHighlighting(colours), EditorView.lineWrapping, hangingIndent];
