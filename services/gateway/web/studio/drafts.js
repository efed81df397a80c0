// A story file on its way to the server. Edits are kept in the browser until polish accepts them.
//
// A draft is `{text, file?, name?, files?, translations?, basedOn?, etag?}` (files.js). A `file` is sent as it is,
// byte for byte, until its text is edited; one that is not text, such as a graph.db, has no `text`.

import { Refusal } from "../client.js";
import { confirmed } from "../common/shell.js";
import { lasting } from "../common/storage.js";
import { keptElsewhere } from "./elsewhere.js";
import { Kept } from "./kept.js";

const STORY_BYTES = 8 << 20;
/** Files cannot be stored, so they last as long as the page. */
const withFiles = new Map();

const drafts = new Kept("drafts");

// An earlier release kept one draft of each story for all tabs.
for (const name of [...lasting.names("new-story"), ...lasting.names("draft.")]) {
  drafts.setAside(name === "new-story" ? null : name.slice("draft.".length), lasting.get(name));
  lasting.set(name, null);
}

export const keptDraft = (storyId) => withFiles.get(storyId) ?? drafts.get(storyId);

export const anyTabHasDraft = (storyId) => withFiles.has(storyId) || drafts.hasAny(storyId);

/** Null forgets. Returns whether the text will outlast the page. */
export function keepDraft(storyId, draft) {
  if (draft?.file || draft?.files || draft?.translations) withFiles.set(storyId, draft);
  else withFiles.delete(storyId);
  const { text = null, name, basedOn, etag } = draft ?? {};
  const [files, translations] = [draft?.files, draft?.translations].map((some) => {
    const texts = Object.entries(some ?? {}).filter(([, each]) => each.text !== null);
    return some && Object.fromEntries(texts.map(([key, { text }]) => [key, { text }]));
  });
  const kept = { text, name, files, translations, basedOn, etag };
  return drafts.set(storyId, text === null ? null : kept);
}

/** Leaves this tab with no draft of the story, and loses none. */
export function setDraftAside(storyId) {
  const own = drafts.get(storyId);
  keepDraft(storyId, null);
  if (own) drafts.setAside(storyId, own);
}

/** Drafts of a story that has been deleted become drafts of a new one. */
export function rescueDrafts(stories) {
  const known = new Set(stories.map(({ id }) => id));
  for (const id of drafts.storyIds().filter((id) => !known.has(id))) {
    setDraftAside(id);
    for (const { name, work } of drafts.others(id)) {
      drafts.forget(name);
      drafts.setAside(null, { ...work, basedOn: undefined, etag: undefined });
    }
  }
}

export function otherDrafts(storyId, signal) {
  const describe = ({ text, name, basedOn }) => {
    const title = /^(?:# *)?title: *(.{1,80})/m.exec(text)?.[1] ?? name;
    return basedOn ? `edits to version ${basedOn}` : `a new story${title ? `, ${title}` : ""}`;
  };
  const take = (name) => {
    withFiles.delete(storyId());
    drafts.take(storyId(), name);
  };
  return keptElsewhere(drafts, storyId, { describe, signal, take });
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
