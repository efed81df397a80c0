// The unsent work of other tabs, open or closed, offered to this one.

import { button, fill, h } from "../common/dom.js";
import { action, confirmed, reopen } from "../common/shell.js";
import { ago } from "../common/words.js";

/**
 * A list that stays current until `signal` aborts.
 * @template T
 * @param {import("./kept.js").Kept<T>} kept
 * @param {() => import("./kept.js").StoryId} storyId
 * @param {{describe: (work: T) => string, signal: AbortSignal, take?: (name: string) => void}} how
 */
export function keptElsewhere(kept, storyId, { describe, signal, take }) {
  const list = h("ul.kept", { "aria-label": "Kept in this browser" });
  /** @param {{name: string, work: T, savedAt: number}} other */
  const row = ({ name, work, savedAt }) => {
    const open = () => {
      if (take) take(name);
      else kept.take(storyId(), name);
      reopen();
    };
    const discard = action(async () => {
      const detail = "They were never sent, and will be lost.";
      if (await confirmed("Discard those edits?", detail, "Discard")) kept.forget(name);
      draw();
    });
    return h(
      "li.row",
      h("bdi", `Also kept in this browser: ${describe(work)}, from ${ago(savedAt)}.`),
      button(".link", open, "Open here"),
      button(".link", discard, "Discard those"),
    );
  };
  const draw = () => fill(list, kept.others(storyId()).map(row));
  addEventListener("storage", draw, { signal });
  return draw();
}
