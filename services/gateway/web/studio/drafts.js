// A story file on its way to the server. Edits are kept in the browser until polish accepts them.
//
// A draft is `{text, file?, basedOn?}`. A `file` is sent as it is, byte for byte, until its text
// is edited; one that is not text, such as a graph.db, has no `text`.

import { Refusal } from "../client.js";
import { confirmed } from "../common/shell.js";
import { lasting } from "../common/storage.js";

const STORY_BYTES = 8 << 20;
/** Files cannot be stored, so they last as long as the page. */
const withFiles = new Map();

const nameOf = (storyId) => (storyId === null ? "new-story" : `draft.${storyId}`);

export const keptDraft = (storyId) => withFiles.get(storyId) ?? lasting.get(nameOf(storyId));

/** Null forgets. Returns whether the text will outlast the page. */
export function keepDraft(storyId, draft) {
  if (draft?.file) withFiles.set(storyId, draft);
  else withFiles.delete(storyId);
  const { text = null, basedOn } = draft ?? {};
  return lasting.set(nameOf(storyId), text === null ? null : { text, basedOn });
}

export const mayDiscard = (storyId) =>
  !keptDraft(storyId) ||
  confirmed("Discard your edits?", "Polish has not taken them, and they will be lost.", "Discard");

export async function draftOfFile(file) {
  if (file.size > STORY_BYTES) {
    throw new Refusal({
      status: 413,
      code: "too_large",
      detail: `A story may be at most ${STORY_BYTES >> 20} MiB.`,
    });
  }
  return { file, text: textOf(new Uint8Array(await file.arrayBuffer())) };
}

/** Null unless the encoding is certain: a wrong guess would garble names. */
function textOf(bytes) {
  const [first, second] = bytes;
  const little = (first === 0xff && second === 0xfe) || (first && second === 0);
  const big = (first === 0xfe && second === 0xff) || (first === 0 && second);
  const decoder = new TextDecoder(little ? "utf-16le" : big ? "utf-16be" : "utf-8", {
    fatal: true,
  });
  try {
    const text = decoder.decode(bytes);
    return text.includes("\0") ? null : text.replace(/\r\n?/g, "\n");
  } catch {
    return null;
  }
}
