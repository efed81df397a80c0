// The language that the page is in: English on the shelf, and a game's own while it is played.

import { fill } from "../common/dom.js";
import { say, speak } from "../common/say.js";

/** @param {string} language @param {Record<string, string>} [words] */
export function enterLanguage(language, words) {
  speak(language, words);
  fill(document.getElementById("no-model"), say("model.none_explained"));
}
