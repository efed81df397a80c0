// The player's own words, in the language of the story. shared/player_words.json has the English.

/** @typedef {Record<string, string>} Words By key. A text may have `{placeholders}`. */

const RIGHT_TO_LEFT_SCRIPTS = ["Adlm", "Arab", "Hebr", "Mand", "Nkoo", "Rohg", "Syrc", "Thaa"];
const RIGHT_TO_LEFT_LETTER = new RegExp(
  RIGHT_TO_LEFT_SCRIPTS.map((script) => `\\p{Script=${script}}`).join("|"),
  "u",
);
/** Unicode's marks for a run of text with a direction of its own: found from it, or given. */
const ISOLATE = { auto: "\u2068", ltr: "\u2066", rtl: "\u2067" };
const END_ISOLATE = "\u2069";

/** @type {Words} */
let english = {};
/** @type {Words} */
let translated = {};

/** Gives the whole catalogue. It comes before any other call. @param {Words} words */
export function learnEnglish(words) {
  english = words;
}

/**
 * Sets the page's language and direction. A word that is not translated stays in English.
 * @param {string} language A BCP 47 tag. @param {Words} [words]
 */
export function speak(language, words = {}) {
  const page = document.documentElement;
  [page.lang, translated] = [language, words];
  const { script = "" } = new Intl.Locale(locale()).maximize();
  page.dir = RIGHT_TO_LEFT_SCRIPTS.includes(script) ? "rtl" : "ltr";
}

/** The page's language as `Intl` takes it, which is stricter about tags than HTML is. */
export function locale() {
  try {
    const [tag] = Intl.getCanonicalLocales(document.documentElement.lang);
    return tag === "en" ? "en-GB" : tag;
  } catch {
    return "en-GB";
  }
}

/** @param {string} key @param {Record<string, string | number>} [values] */
export function say(key, values = {}) {
  const text = translated[key] || english[key];
  if (text === undefined) throw new Error(`The catalogue has no words for "${key}".`);
  const said = text.replace(/\{(\w+)\}/g, (whole, name) => {
    if (!Object.hasOwn(values, name)) return whole;
    const value = values[name];
    return typeof value === "number" ? value.toLocaleString(locale()) : isolated(value);
  });
  // English in a right-to-left page would have its full stop at the wrong end.
  return document.dir === "rtl" && !isTranslated(key) ? ISOLATE.ltr + said + END_ISOLATE : said;
}

/** @param {string} key */
export const isTranslated = (key) => Boolean(translated[key]) && translated[key] !== english[key];

/** Keeps some words from reordering the sentence around them. @param {string} text */
const isolated = (text) =>
  document.dir === "rtl" || RIGHT_TO_LEFT_LETTER.test(text)
    ? ISOLATE[directionOf(text)] + text + END_ISOLATE
    : text;

/**
 * The `dir` of a paragraph. `auto` goes by the first letter, and so would turn round an Arabic
 * sentence that begins with a name in Latin letters.
 * @param {string} text
 */
export const directionOf = (text) =>
  document.dir === "rtl" && RIGHT_TO_LEFT_LETTER.test(text) ? "rtl" : "auto";
