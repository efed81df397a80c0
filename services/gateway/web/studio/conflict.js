// A draft and a version that was made after the draft was begun: both shown, and merged by choice.

import { Refusal } from "../client.js";
import { h } from "../common/dom.js";
import { ago } from "../common/words.js";
import { choose } from "./choosing.js";
import { sideBySide } from "./differences.js";
import { badge } from "./parts.js";

/** @import {Hunk} from "./differences.js" */
/** @import {Draft, Story} from "./sending.js" */

/**
 * Gives the draft to send in place of `newest`, "aside" if it is to be set aside, or null.
 * @param {any} server @param {Draft} draft @param {Story} newest
 * @returns {Promise<Draft | "aside" | null>}
 */
export async function settle(server, draft, newest) {
  const [hunks, own] = await Promise.all(
    [newest.version, draft.basedOn].map((from) => against(server, newest.id, from, draft)),
  );
  // What the draft left as it found it can only have been changed by the other side.
  const theirs = new Set(own && hunks?.filter((hunk) => !own.some((each) => meet(each, hunk))));
  /** @param {number} side @param {Hunk} hunk */
  const heading = (side, hunk) => {
    const radio = h("input", {
      type: "radio",
      name: `at ${hunk.old_line}`,
      checked: theirs.has(hunk) === (side === 0),
      onchange: () => (side ? theirs.delete(hunk) : theirs.add(hunk)),
    });
    const bothChanged = side && !theirs.has(hunk) && !own?.some((each) => same(each, hunk));
    return [
      h("label.check", radio, side ? "Yours" : `Version ${newest.version}`),
      bothChanged && badge("Changed in both", "warn"),
    ].filter(Boolean);
  };
  const made = newest.created_at ? `was made ${ago(newest.created_at)}` : "has been made";
  const detail = [
    `Version ${newest.version} ${made}, and stays in the history whatever you choose.`,
    hunks?.length ? "Where it differs from your text, choose which lines to keep." : "",
    hunks?.length === 0 ? "Its text is the same as yours." : "",
  ];
  const answer = await choose(
    "The story has changed since you began",
    detail.join(" "),
    [
      ["aside", `Set mine aside, and open version ${newest.version}`],
      ["send", `Polish as version ${newest.version + 1}`],
    ],
    hunks?.length ? sideBySide(hunks, heading) : undefined,
  );
  if (answer !== "send") return answer ? "aside" : null;
  const taken = (hunks ?? []).filter((hunk) => theirs.has(hunk));
  const content = taken.length ? { text: merged(draft.text ?? "", taken) } : draft;
  return { ...content, basedOn: newest.version, etag: newest.etag };
}

/**
 * Null if there is nothing to compare: a file that is not text, or a version that is no longer kept.
 * @param {any} server @param {string} id @param {number | undefined} from @param {Draft} draft
 * @returns {Promise<Hunk[] | null>}
 */
async function against(server, id, from, { text }) {
  if (text === null || !from) return null;
  try {
    return await server.differences(id, { from, text });
  } catch (error) {
    if (error instanceof Refusal) return null;
    throw error;
  }
}

/** Whether they touch, among the lines of the draft. @param {Hunk} one @param {Hunk} other */
const meet = (one, other) =>
  one.new_line <= other.new_line + other.added.length &&
  other.new_line <= one.new_line + one.added.length;

/** @param {Hunk} one @param {Hunk} other */
const same = (one, other) =>
  one.new_line === other.new_line && one.removed.join("\n") === other.removed.join("\n");

/** The draft, with the other side's lines at these hunks. @param {string} text @param {Hunk[]} taken */
function merged(text, taken) {
  const lines = text.split("\n");
  const parts = [];
  let next = 0;
  for (const { new_line: line, added, removed } of taken) {
    parts.push(lines.slice(next, line - 1), removed);
    next = line - 1 + added.length;
  }
  return [...parts, lines.slice(next)].flat().join("\n");
}
