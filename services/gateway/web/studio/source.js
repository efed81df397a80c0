// Editing a story's file, having it checked, sending it to be polished, and reading the verdict.

import { Refusal } from "../client.js";
import { button, fill, h } from "../common/dom.js";
import { action, notify, reopen } from "../common/shell.js";
import { keepDraft, keptDraft, mayDiscard, otherDrafts, setDraftAside } from "./drafts.js";
import { openEditors } from "./editors.js";
import {
  MAIN,
  UNNAMED,
  byLanguage,
  draftOfPicked,
  filesOf,
  haveOneText,
  isCatalogue,
  isSameDraft,
  storedDraft,
} from "./files.js";
import { fileButtons } from "./parts.js";
import { send } from "./sending.js";
import { INK_STARTER } from "./editing/ink-starter.js";
import { STARTER } from "./starter.js";
import { translate } from "./translations.js";
import { Desk } from "./writing/desk.js";

export async function sourceView({ server, query, signal }, frame) {
  const id = () => frame.story?.id ?? null;
  const baseIn = ({ version, etag }) => ({ basedOn: version, etag });
  const stored = async () =>
    frame.story
      ? { ...(await storedDraft(server, id(), frame.story.version)), ...baseIn(frame.story) }
      : { text: STARTER };
  let draft = keptDraft(id()) ?? (await stored());
  // What the newest version was made from, as far as this view knows.
  let polished = { draft: frame.story && !keptDraft(id()) ? draft : null };
  let atRisk = false;

  const standing = h("div.row.soft");
  const editor = await openEditors({
    server,
    signal,
    key: id,
    draft: () => draft,
    onChange: change,
  });
  const onPolish = (options) => polish(options);
  const desk = new Desk(editor, { server, signal, frame, verb: "type", onPolish });
  desk.polishHasSpoken = Boolean(frame.story) && !keptDraft(id());
  if (query.has("id")) desk.wanted = { kind: query.get("kind"), id: query.get("id") };

  function change(next) {
    draft = { basedOn: draft.basedOn, etag: draft.etag, ...next };
    atRisk = !keepDraft(id(), draft);
    desk.wanted = null;
    drawStanding();
    desk.outdate();
  }

  const discard = action(async () => {
    if (!(await mayDiscard(id()))) return;
    keepDraft(id(), null);
    reopen();
  });

  const load = action(async (files) => {
    if (frame.story && files.every(isCatalogue)) {
      await translate(server, frame, byLanguage(files));
      return frame.open("translations");
    }
    const loaded = await draftOfPicked(files, draft);
    if (!loaded || !(await mayDiscard(id()))) return;
    change(loaded);
    reopen();
  });

  const beginInInk = action(async () => {
    if (!(await mayDiscard(id()))) return;
    change(INK_STARTER);
    reopen();
  });

  const inInk = button("", beginInInk, "Write in ink");

  function drawStanding() {
    inInk.hidden = Boolean(frame.story || draft.name);
    const behind = draft.basedOn < frame.story?.version;
    const words = behind
      ? `Your edits began from version ${draft.basedOn}, and the story has changed since.`
      : "Edits not yet polished.";
    const languages = Object.keys(draft.translations ?? {}).join(", ");
    fill(
      standing,
      keptDraft(id()) && [
        h(behind ? "span.complaint" : "span", words, languages && ` Translations: ${languages}.`),
        button(".link", discard, "Discard"),
      ],
    );
  }

  const polish = action(async (options) => {
    let [sent, replacing] = [draft, id()];
    const { ticked } = desk;
    const onMerged = (merged) => {
      if (!haveOneText(draft, merged)) setDraftAside(replacing);
      change(merged);
      editor.refresh();
      sent = draft;
    };
    let accepted;
    fill(standing, h("span", { role: "status" }, "Sending…"));
    try {
      accepted = await send(server, sent, replacing, options, onMerged).finally(drawStanding);
    } catch (error) {
      if (!(error instanceof Refusal && error.diagnostics.length)) throw error;
      desk.polishHasSpoken = draft === sent;
      return desk.reportRefusal(error.diagnostics);
    }
    if (!accepted) return;
    if (accepted === "aside") {
      setDraftAside(replacing);
      return reopen();
    }
    polished = { draft: sent, ticked: JSON.stringify(ticked) };
    const isEdited = draft !== sent;
    desk.polishHasSpoken = !isEdited;
    draft = { ...draft, translations: undefined, ...baseIn(accepted) };
    // Once the author has gone elsewhere, the kept draft may be newer than this view's.
    const kept = keptDraft(replacing);
    const unsent = signal.aborted ? kept && !haveOneText(kept, sent) && kept : isEdited && draft;
    keepDraft(replacing, null);
    // Whatever was typed while the file was on its way is still an edit.
    if (unsent && accepted.id !== replacing) setDraftAside(accepted.id);
    atRisk = unsent && !keepDraft(accepted.id, { ...unsent, ...baseIn(accepted) });
    const following = frame.follow(accepted);
    drawStanding();
    desk.reportPolishing();
    const story = await following;
    if (story.status === "awaiting_review") frame.open("review");
    else desk.reportStory(story);
    if (!desk.polishHasSpoken) desk.outdate();
  });

  const { toolbar } = desk;
  toolbar.append(
    standing,
    h(
      "div.row.actions",
      inInk,
      fileButtons("Open", load),
      button("", () => download(draft, editor.path, id() ?? "story"), "Download"),
    ),
  );
  frame.show(toolbar, otherDrafts(id, signal), desk.element);
  desk.resume();
  drawStanding();

  // The keys are pressed from habit. Only the button polishes the same thing again.
  const polishIfChanged = action(async () => {
    if (frame.story) polished.draft ??= await stored();
    const ticked = JSON.stringify(desk.ticked);
    const isNew = !polished.draft || !isSameDraft(draft, polished.draft);
    if (isNew || !["{}", polished.ticked].includes(ticked)) return toolbar.requestSubmit();
    draft = { ...draft, ...baseIn(frame.story) };
    keepDraft(id(), null);
    drawStanding();
    notify(`Nothing has changed since version ${frame.story.version}.`);
  });

  const onkeydown = (event) => {
    if (!(event.ctrlKey || event.metaKey) || !["Enter", "s"].includes(event.key)) return;
    event.preventDefault();
    if (!event.repeat) polishIfChanged();
  };
  addEventListener("keydown", onkeydown, { signal });
  addEventListener("beforeunload", (event) => atRisk && event.preventDefault(), { signal });

  const story = frame.story?.status === "polishing" ? await frame.follow(frame.story) : frame.story;
  if (desk.polishHasSpoken) desk.reportStory(story);
}

function download(draft, path, id) {
  const { file, text } = filesOf(draft).get(path);
  const name = path === MAIN ? draft.name !== UNNAMED && draft.name : path.split("/").at(-1);
  const ending = text === null ? "db" : text.trimStart().startsWith("{") ? "json" : "yaml";
  const address = URL.createObjectURL(file ?? new Blob([text]));
  h("a", { href: address, download: name || (file?.name ?? `${id}.${ending}`) }).click();
  URL.revokeObjectURL(address);
}
