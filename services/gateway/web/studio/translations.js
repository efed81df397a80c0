// A story's translations: each a .po file, to upload, download, take out or play.

import { Refusal } from "../client.js";
import { button, fill, h } from "../common/dom.js";
import { action, confirmed, notify, reopen } from "../common/shell.js";
import { nameOfLanguage } from "../player/language.js";
import { keepDraft, keptDraft } from "./drafts.js";
import { byLanguage } from "./files.js";
import { badge, diagnosticList, fileButton } from "./parts.js";
import { ifStale } from "./stale.js";

/**
 * Makes a version that differs only in these translations. An empty one takes its language out.
 * @param {any} server @param {any} frame @param {Record<string, Blob | string>} translations
 */
export async function translate(server, frame, translations) {
  const { id, etag, status } = frame.story;
  const sending = server.upload(null, { replacing: id, basedOn: etag, translations });
  const made = await sending.catch(ifStale("No translation was changed."));
  // The text is as it was, so edits to the last version are edits to this one.
  const draft = keptDraft(id);
  if (draft?.etag === etag && status === "ready")
    keepDraft(id, { ...draft, basedOn: made.version, etag: made.etag });
  return frame.follow(made);
}

/** @param {{server: any}} context @param {any} frame */
export async function translationsView({ server }, frame) {
  const { id, version, ready_version: serving, translations, languages, diagnostics } = frame.story;
  const faults = h("div");
  /** @param {string} heading @param {unknown[]} found */
  const show = (heading, found) =>
    fill(faults, found.length > 0 && [h("h2", heading), diagnosticList(found)]);

  const change = action(async (/** @type {() => Record<string, Blob | string>} */ wanted) => {
    try {
      const made = await translate(server, frame, wanted());
      await reopen();
      if (made.status === "ready") notify(`Players get version ${made.version}.`);
    } catch (error) {
      const found = error instanceof Refusal && /** @type {any} */ (error).diagnostics;
      if (!found?.length) throw error;
      show("Nothing was taken. Mend these, and upload again.", found);
    }
  });

  /** @param {string} language */
  function row(language) {
    const name = nameOfLanguage(language);
    const download = action(async () => {
      const address = URL.createObjectURL(await server.source(id, { version, language }));
      h("a", { href: address, download: `${id}.${language}.po` }).click();
      URL.revokeObjectURL(address);
    });
    const remove = async () => {
      const detail = `Version ${version} keeps it, and games that have begun in it play on.`;
      if (await confirmed(`Take out ${name}?`, detail, "Take out"))
        change(() => ({ [language]: "" }));
    };
    /** @param {string} verb @param {() => void} work */
    const control = (verb, work) => button("", work, { "aria-label": `${verb}: ${name}` }, verb);
    const play = action(() => frame.play(language));
    const isServed = serving && languages.includes(language);
    return h(
      "li.heading",
      h("span", h("bdi.title", { lang: language }, name), h("span.soft", language)),
      h(
        "span.row",
        isServed ? control("Play", play) : badge("Not served yet", "warn"),
        control("Download", download),
        control("Take out", remove),
      ),
    );
  }

  const onFiles = (/** @type {File[]} */ files) => change(() => byLanguage(files));
  const manual = h("a", { href: "manual/translation.md", target: "_blank" }, "About translation");
  frame.show(
    h(
      "div.column.stack",
      h(
        "header.heading",
        h("p.soft", h("code", "fablewire strings"), " writes the file to translate. ", manual),
        fileButton("Upload a .po file", onFiles, "multiple"),
      ),
      translations.length
        ? h("ul.listing", { "aria-label": "Translations" }, translations.map(row))
        : h("p.empty", "This story has no translations."),
      faults,
    ),
  );
  const own = diagnostics.filter((/** @type {{code: string}} */ { code }) => /^FW6/.test(code));
  show("What polish says of them", own);
}
