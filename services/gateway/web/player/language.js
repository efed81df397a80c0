// The language that the page is in: a game's own while it is played, and on the shelf the one that
// the reader prefers. Words come only with a game, so the shelf has those that it has kept.

import { fill, select } from "../common/dom.js";
import { say, speak } from "../common/say.js";
import { lasting } from "../common/storage.js";
import { capital } from "../common/words.js";

/** @typedef {{id: string, title: string, languages?: string[]}} Story Its own language is first. */

/** @param {string} tag */
const baseOf = (tag) => tag.split("-")[0];

// In CLDR the first is the parent of the others, which likely subtags do not show.
const NORWEGIAN = ["no", "nb", "nn"];

/** With whatever the tag leaves unsaid: zh-TW is zh, Hant and TW. @param {string} tag */
function likely(tag) {
  try {
    const { language, script, region } = new Intl.Locale(tag).maximize();
    const writing = `${NORWEGIAN.includes(language) ? "no" : language} ${script}`;
    return { language, script, region, writing };
  } catch {
    return { language: baseOf(tag), writing: baseOf(tag) };
  }
}

/**
 * The closest of those in the same language and script. shared/language/tags.py has the same rule.
 * @param {string} wanted @param {string[]} tags
 */
export function nearest(wanted, tags) {
  if (tags.includes(wanted)) return wanted;
  const ours = likely(wanted);
  const implied = [ours.script, ours.region, ...wanted.split("-")];
  const distance = (/** @type {string} */ tag) => {
    const [theirs, stated] = [likely(tag), tag.split("-").slice(1)];
    const strange = stated.filter((each) => !implied.includes(each)).length;
    const elsewhere = Number(theirs.region !== ours.region);
    const foreign = theirs.language === ours.language ? 0 : NORWEGIAN.indexOf(theirs.language) + 1;
    return 1000 * foreign + 100 * elsewhere + 10 * strange - stated.length;
  };
  return tags
    .filter((tag) => likely(tag).writing === ours.writing)
    .sort((one, other) => distance(one) - distance(other))[0];
}

/** The best of these for this reader, if any will do. @param {string[]} tags */
function preferred(tags) {
  return [lasting.get("language") ?? [], navigator.languages]
    .flat()
    .map((wanted) => nearest(String(wanted), tags))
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
export function nameOfLanguage(tag) {
  try {
    return capital(new Intl.DisplayNames(tag, { type: "language" }).of(tag) ?? tag);
  } catch {
    return tag;
  }
}

/**
 * What is picked on the shelf is preferred for every story.
 * @param {Story} story @param {(language: string) => void} onPick
 * @param {string} [playing] That of a game in progress.
 */
export function languagePicker(story, onPick, playing) {
  const { id, title, languages = [] } = story;
  if (languages.length < 2) return null;
  const onchange = () => {
    if (!playing) lasting.set("language", picker.value);
    onPick(picker.value);
  };
  const picker = select(
    { "aria-label": say("shelf.language", { title }), "data-story": id, onchange },
    languages.map((tag) => [tag, nameOfLanguage(tag)]),
    playing ?? languageFor(story),
  );
  for (const option of picker.options) option.lang = option.value;
  return picker;
}
