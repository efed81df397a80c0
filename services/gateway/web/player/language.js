// The language that the page is in: a game's own while it is played, and on the shelf the one that
// the reader prefers. Words come only with a game, so the shelf has those that it has kept.

import { fill, select } from "../common/dom.js";
import { say, speak } from "../common/say.js";
import { lasting } from "../common/storage.js";
import { capital } from "../common/words.js";

/** @typedef {{id: string, title: string, languages?: string[]}} Story Its own language is first. */

/** @param {string} tag */
const baseOf = (tag) => tag.split("-")[0];

/** The best of these for this reader, if any will do. @param {string[]} tags */
function preferred(tags) {
  return [lasting.get("language") ?? [], navigator.languages]
    .flat()
    .flatMap((wanted) => [
      tags.find((tag) => tag === wanted),
      tags.find((tag) => baseOf(tag) === baseOf(String(wanted))),
    ])
    .find(Boolean);
}

/** @param {string} language @param {Record<string, string>} [words] */
export function enterLanguage(language, words) {
  speak(language, words);
  fill(document.getElementById("no-model"), say("model.none_explained"));
  if (words) lasting.set(`language.${language}`, words);
}

/** @param {Story[]} stories */
export function enterShelfLanguage(stories) {
  const tag = preferred(["en", ...stories.flatMap(({ languages = [] }) => languages)]) ?? "en";
  const words = baseOf(tag) !== "en" && lasting.get(`language.${tag}`);
  enterLanguage(words ? tag : "en", words || undefined);
}

/** The one that a story would begin in. @param {Story} story */
export const languageFor = ({ languages = [] }) => preferred(languages) ?? languages[0];

/** As its own speakers write it. @param {string} tag */
function nameOfLanguage(tag) {
  try {
    return capital(new Intl.DisplayNames(tag, { type: "language" }).of(tag) ?? tag);
  } catch {
    return tag;
  }
}

/** What is picked is preferred for every story. @param {Story} story @param {() => void} onPick */
export function languagePicker(story, onPick) {
  const { id, title, languages = [] } = story;
  if (languages.length < 2) return null;
  const onchange = () => {
    lasting.set("language", picker.value);
    onPick();
  };
  const picker = select(
    { "aria-label": say("shelf.language", { title }), "data-story": id, onchange },
    languages.map((tag) => [tag, nameOfLanguage(tag)]),
    languageFor(story),
  );
  for (const option of picker.options) option.lang = option.value;
  return picker;
}
