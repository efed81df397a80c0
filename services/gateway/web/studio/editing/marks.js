// What a check has found, drawn on the text. Each mark moves with its words as others are edited.

import {
  Decoration,
  EditorView,
  StateEffect,
  StateField,
  forEachDiagnostic,
  keymap,
  lintGutter,
  nextDiagnostic,
  previousDiagnostic,
  setDiagnostics,
} from "../../bundled/codemirror.js";

/** @import { EditorState } from "../../bundled/codemirror.js" */
/** @import { Range } from "./spans.js" */

/** @typedef {{severity: "error" | "warning", code: string, message: string}} Fault */
/** @typedef {Range & {fault: Fault}} Mark */

const GREYED = Decoration.mark({ class: "cm-unread" });
/** @type {ReturnType<typeof StateEffect.define<Range[]>>} */
export const setUnread = StateEffect.define();

const unreadText = StateField.define({
  create: () => Decoration.none,
  update(greyed, { effects, changes }) {
    const ranges = effects.find((effect) => effect.is(setUnread))?.value;
    if (!ranges) return greyed.map(changes);
    const filled = /** @type {Range[]} */ (ranges).filter(({ from, to }) => from < to);
    return Decoration.set(
      filled.map(({ from, to }) => GREYED.range(from, to)),
      true,
    );
  },
  provide: (field) => EditorView.decorations.from(field),
});

export const marks = [
  unreadText,
  lintGutter(),
  keymap.of([{ key: "F8", run: nextDiagnostic, shift: previousDiagnostic }]),
];

/** @param {EditorView} view @param {Mark[]} found */
export function setFaults(view, found) {
  const diagnostics = found.map((mark) => {
    const { severity, message, code } = mark.fault;
    return { ...mark, severity, message, source: code };
  });
  view.dispatch(setDiagnostics(view.state, diagnostics));
}

/** @param {EditorState} state @param {object} fault @returns {Range | undefined} */
export function markedRange(state, fault) {
  let range;
  forEachDiagnostic(state, (each, from, to) => {
    if ("fault" in each && each.fault === fault) range = { from, to };
  });
  return range;
}
