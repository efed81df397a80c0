// The story that `fablewire up --watch` follows, shown afresh at each save. It is only read here, so
// it has one writer: the author's own editor. No draft that was typed in the studio is touched.

import { Refusal } from "../client.js";
import { sleep } from "../client/wire.js";
import { button, fill, h } from "../common/dom.js";
import { action, go } from "../common/shell.js";
import { lasting } from "../common/storage.js";
import { patiently } from "./connection.js";
import { draftOfFile, keepDraft, setDraftAside } from "./drafts.js";
import { openEditors } from "./editors.js";
import { send } from "./sending.js";
import { Frame } from "./story.js";
import { Desk } from "./writing/desk.js";

/** @import { Draft, DraftFile } from "./files.js" */

/** @typedef {{story?: string, name?: string, files?: Record<string, string>,
 *   translations: Record<string, string>}} Sources Each file is in base64, as for URLs. */

/** A server that is stopping holds no request. */
const LEAST_WAIT_MS = 500;

/** @param {string} encoded @returns {Promise<DraftFile>} */
function opened(encoded) {
  const bytes = atob(encoded.replaceAll("-", "+").replaceAll("_", "/"));
  return draftOfFile(new Blob([Uint8Array.from(bytes, (each) => each.charCodeAt(0))]));
}

/** @param {Sources} sources @returns {Promise<Draft>} */
async function draftOf({ story, name, files = {}, translations }) {
  const all = async (/** @type {Record<string, string>} */ some) =>
    Object.fromEntries(
      await Promise.all(Object.entries(some).map(async ([key, each]) => [key, await opened(each)])),
    );
  const beside = Object.keys(translations).length > 0 && { translations: await all(translations) };
  return { ...(await opened(story ?? "")), name, files: await all(files), ...beside };
}

/** @param {unknown} error */
function ifRefused(error) {
  if (error instanceof Refusal) return error;
  throw error;
}

/** @param {{server: any, signal: AbortSignal}} context */
export async function watchedView(context) {
  const { server, signal } = context;
  let saved = await server.watched({ signal });
  const { path } = saved;
  /** @type {Draft} */
  let draft = { text: "" };
  const news = h("p.kept", { role: "alert" });
  async function read() {
    const made = await draftOf(saved.sources).catch(ifRefused);
    const why = made instanceof Refusal ? made.message : saved.trouble;
    if (!(made instanceof Refusal)) draft = made;
    fill(news, why && `${why} This is the story as it last could be read.`).hidden = !why;
  }
  await read();

  /** The version that was last made of these files. */
  const keptAs = `watched.${path}`;
  const made = () => lasting.get(keptAs);
  async function story() {
    const found = made() && (await server.story(made().id).catch(ifRefused));
    return found instanceof Refusal ? null : found;
  }
  const frame = /** @type {any} */ (
    new Frame(context, await story(), "watched", path.split(/[/\\]/).at(-1))
  );
  frame.hasEdits = () => made()?.tag !== saved.tag;

  const onPolish = action(async (/** @type {object} */ options) => {
    // If another version has been made since, the author is asked which story this is to be.
    const [sent, { tag }, present] = [draft, saved, await story()];
    const id = present && present.etag === made().etag ? present.id : null;
    const based = { ...sent, basedOn: present?.version, etag: present?.etag };
    const accepted = await send(server, based, id, options, () => {}).catch((error) => {
      if (!error.diagnostics?.length) throw error;
      desk.reportRefusal(error.diagnostics);
    });
    if (accepted === "aside") return frame.open("source");
    if (!accepted) return;
    lasting.set(keptAs, { id: accepted.id, etag: accepted.etag, tag });
    desk.polishHasSpoken = draft === sent;
    desk.reportPolishing();
    const polished = await frame.follow(accepted);
    if (polished.status === "awaiting_review") frame.open("review");
    else if (desk.polishHasSpoken) desk.reportStory(polished);
    else desk.outdate(0);
  });

  function editCopy() {
    setDraftAside(null);
    keepDraft(null, draft);
    go("#/new");
  }

  const view = { server, signal, key: () => keptAs, draft: () => draft, onChange: null };
  const editor = await openEditors(view);
  const desk = new Desk(editor, { server, signal, frame, verb: "save", onPolish });
  desk.toolbar.append(
    h("span.soft.watching", "Watching ", h("code", path), ". Change it in your own editor."),
    h("div.row.actions", button("", editCopy, "Edit a copy here")),
  );
  frame.show(desk.toolbar, news, desk.element);
  desk.resume();

  for (;;) {
    // A browser gives each server six connections, which forgotten tabs would use up.
    if (document.hidden)
      await new Promise((done) => addEventListener("visibilitychange", done, { once: true }));
    const { tag } = saved;
    saved = await patiently(() => server.watched({ after: tag, signal }), signal);
    if (saved.path !== path) return go("#/watched");
    if (saved.tag === tag) {
      await sleep(LEAST_WAIT_MS, signal);
      continue;
    }
    await read();
    editor.refresh();
    desk.outdate(0);
  }
}
