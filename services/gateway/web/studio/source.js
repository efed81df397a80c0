// Editing a story's file, having it checked, sending it to be polished, and reading the verdict.

import { Refusal } from "../client.js";
import { button, check, fill, form, h } from "../common/dom.js";
import { action, announce, notify, reopen } from "../common/shell.js";
import { UNPROVED, count } from "../common/words.js";
import { keepDraft, keptDraft, mayDiscard, otherDrafts, setDraftAside } from "./drafts.js";
import { openEditors } from "./editors.js";
import {
  MAIN,
  UNNAMED,
  draftOfPicked,
  filesOf,
  haveOneText,
  isSameDraft,
  storedDraft,
} from "./files.js";
import { diagnosticList, fileButtons } from "./parts.js";
import { send } from "./sending.js";
import { INK_STARTER } from "./editing/ink-starter.js";
import { STARTER } from "./starter.js";
import { checker } from "./writing/checker.js";
import { Companion } from "./writing/companion.js";

const SPLIT = "FW301";
const DEAD_END = "FW501";
const NO_ENDING = "FW507";
const TOO_LARGE_TO_PROVE = "FW504";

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
  let [atRisk, announced] = [false, ""];
  // Polish may use a model and a review's edits, so a check does not replace its word on a text.
  let polishHasSpoken = Boolean(frame.story) && !keptDraft(id());
  let wanted = query.has("id") && { kind: query.get("kind"), id: query.get("id") };

  const standing = h("div.row.soft");
  const verdict = h("aside.verdict", { "aria-label": "What polish says" });
  const editor = await openEditors({
    server,
    signal,
    key: id,
    draft: () => draft,
    onChange: change,
  });
  const companion = new Companion(editor, server, signal);
  const checkSoon = checker(server, signal, {
    read: () => [draft, optionsIn(Object.fromEntries(new FormData(toolbar)))],
    onChecked(found, checked) {
      companion.update(found, checked);
      editor.grey(found.unread ?? [], checked);
      if (!polishHasSpoken) reportCheck(found, checked);
      if (wanted) companion.goTo(wanted);
      wanted = false;
    },
    onTrouble: ({ message }) => polishHasSpoken || report([], message, "Not checked"),
  });

  function change(next) {
    draft = { basedOn: draft.basedOn, etag: draft.etag, ...next };
    atRisk = !keepDraft(id(), draft);
    wanted = false;
    drawStanding();
    outdateVerdict();
  }

  const discard = action(async () => {
    if (!(await mayDiscard(id()))) return;
    keepDraft(id(), null);
    reopen();
  });

  const load = action(async (files) => {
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

  function outdateVerdict(ms) {
    polishHasSpoken = false;
    drawOutdated();
    checkSoon(ms);
  }

  function drawOutdated() {
    if (!verdict.querySelector(".diagnostics li")) fill(verdict, h("h2", "Checking…"), h("p.soft"));
    fill(verdict.querySelector("p.soft"), "The text is checked when you pause.");
  }

  function drawStanding() {
    inInk.hidden = Boolean(frame.story || draft.name);
    const behind = draft.basedOn < frame.story?.version;
    const words = behind
      ? `Your edits began from version ${draft.basedOn}, and the story has changed since.`
      : "Edits not yet polished.";
    fill(
      standing,
      keptDraft(id()) && [
        h(behind ? "span.complaint" : "span", words),
        button(".link", discard, "Discard"),
      ],
    );
  }

  function report(diagnostics, headline, otherwise = "Nothing to mend", checked = draft) {
    const errors = diagnostics.filter(({ severity }) => severity === "error").length;
    const warnings = diagnostics.length - errors;
    const tally = [errors && count(errors, "error"), warnings && count(warnings, "warning")]
      .filter(Boolean)
      .join(", ");
    editor.mark(diagnostics, checked);
    const list = diagnosticList(
      diagnostics,
      draft.text === null ? null : (diagnostic) => editor.goTo(diagnostic),
      ({ code, steps, severity }) => [
        code === DEAD_END &&
          steps &&
          h(
            "p",
            button(".link", () => companion.follow(steps), "Take the preview there"),
          ),
        code === DEAD_END && severity === "error" && accepting("dead_ends", "Accept dead ends"),
        code === TOO_LARGE_TO_PROVE && accepting("unproved", "Accept it unproved"),
        code === SPLIT && accepting("splits", "Accept the splits"),
      ],
    );
    fill(verdict, h("h2", tally || otherwise), h("p.soft", headline), list);
    return tally;
  }

  function reportCheck({ diagnostics, complete }, checked) {
    const [headline, otherwise] = complete
      ? ["Checked as you type. Polish makes a version of it.", "No faults found"]
      : ["It is too large to check fully as you type. Polish it.", "Partly checked"];
    const tally = report(diagnostics, headline, otherwise, checked);
    if (!haveOneText(checked, draft)) return drawOutdated();
    if (tally !== announced) announce(tally || "No faults found");
    announced = tally;
  }

  function accepting(what, words) {
    const accept = () => {
      const box = toolbar.elements[`accept_${what}`];
      [box.checked, box.parentElement.hidden] = [true, false];
      toolbar.requestSubmit();
    };
    return h("p", button("", accept, words));
  }

  function reportStory({ status, diagnostics, unproved: isUnproved }) {
    const proved = diagnostics.some(({ code }) => code === NO_ENDING)
      ? "It has no ending, and no route meets an error."
      : "It is proved that no player can be stranded.";
    const headlines = {
      ready: isUnproved ? UNPROVED : proved,
      failed: "Polish could not finish this version.",
      awaiting_review: "This version is waiting for your review.",
    };
    report(diagnostics, headlines[status]);
  }

  const polish = action(async (ticked) => {
    let [sent, replacing] = [draft, id()];
    const options = { review: Boolean(ticked.review), ...optionsIn(ticked) };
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
      polishHasSpoken = draft === sent;
      announce(report(error.diagnostics, "The story was not taken. Mend it, and polish again."));
      return editor.reveal(error.diagnostics[0]);
    }
    if (!accepted) return;
    if (accepted === "aside") {
      setDraftAside(replacing);
      return reopen();
    }
    polished = { draft: sent, ticked: JSON.stringify(ticked) };
    const isEdited = draft !== sent;
    polishHasSpoken = !isEdited;
    draft = { ...draft, ...baseIn(accepted) };
    // Once the author has gone elsewhere, the kept draft may be newer than this view's.
    const kept = keptDraft(replacing);
    const unsent = signal.aborted ? kept && !haveOneText(kept, sent) && kept : isEdited && draft;
    keepDraft(replacing, null);
    // Whatever was typed while the file was on its way is still an edit.
    if (unsent && accepted.id !== replacing) setDraftAside(accepted.id);
    atRisk = unsent && !keepDraft(accepted.id, { ...unsent, ...baseIn(accepted) });
    const following = frame.follow(accepted);
    drawStanding();
    editor.mark([]);
    fill(verdict, h("p.soft", "Polishing…"));
    const story = await following;
    if (story.status === "awaiting_review") frame.open("review");
    else reportStory(story);
    if (!polishHasSpoken) outdateVerdict();
  });

  // Offered only once a story has needed them, so that nobody ticks them out of habit.
  const unproved = check("Accept if unproved", { name: "accept_unproved" });
  const deadEnds = check("Accept any dead ends", { name: "accept_dead_ends" });
  const hasDeadEnd = frame.story?.diagnostics.some(({ code }) => code === DEAD_END);
  unproved.hidden = !frame.story?.unproved || hasDeadEnd;
  deadEnds.hidden = !frame.story?.unproved || !hasDeadEnd;
  const toolbar = form(
    ".toolbar",
    polish,
    h("button.primary", { title: "Ctrl+Enter or Ctrl+S" }, "Polish"),
    check("Stop for review", { name: "review" }),
    check("Accept structural splits", { name: "accept_splits" }),
    unproved,
    deadEnds,
    standing,
    h(
      "div.row.actions",
      inInk,
      fileButtons("Open", load),
      button("", () => download(draft, editor.path, id() ?? "story"), "Download"),
    ),
  );
  frame.show(
    toolbar,
    otherDrafts(id, signal),
    h("div.desk", editor.element, verdict, companion.element),
  );
  editor.resume();
  drawStanding();
  toolbar.addEventListener("change", ({ target }) => {
    if (target.name.startsWith("accept_")) outdateVerdict(0);
  });
  if (polishHasSpoken) checkSoon(0);
  else outdateVerdict(0);

  // The keys are pressed from habit. Only the button polishes the same thing again.
  const polishIfChanged = action(async () => {
    if (frame.story) polished.draft ??= await stored();
    const ticked = JSON.stringify(Object.fromEntries(new FormData(toolbar)));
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
  if (polishHasSpoken) reportStory(story);
}

const optionsIn = (ticked) => ({
  accept_splits: Boolean(ticked.accept_splits),
  accept_unproved: Boolean(ticked.accept_unproved),
  accept_dead_ends: Boolean(ticked.accept_dead_ends),
});

function download(draft, path, id) {
  const { file, text } = filesOf(draft).get(path);
  const name = path === MAIN ? draft.name !== UNNAMED && draft.name : path.split("/").at(-1);
  const ending = text === null ? "db" : text.trimStart().startsWith("{") ? "json" : "yaml";
  const address = URL.createObjectURL(file ?? new Blob([text]));
  h("a", { href: address, download: name || (file?.name ?? `${id}.${ending}`) }).click();
  URL.revokeObjectURL(address);
}
