// The web build: a page that holds one story, and plays it with no server.

import { fill, h } from "../common/dom.js";
import { learnEnglish, say, speak } from "../common/say.js";
import { applyTheme, themeButton } from "../common/theme.js";
import { Book } from "./book.js";
import { keep, kept } from "./keeping.js";
import { isPlace } from "./sitting.js";

/** @import { Playbook } from "../rule/playbook.js" */
/** @import { Words } from "../common/say.js" */

/** @type {{id: string, playbook: Playbook, english: Words, words: Words}} */
const story = JSON.parse(document.getElementById("story")?.textContent ?? "");
const name = `place.${story.id}`;
learnEnglish(story.english);
speak(document.documentElement.lang, story.words);

const banner = h("div.banner", { role: "status" });
const book = new Book(({ place, unplayed }) => {
  const lasts = keep(name, place);
  const news = [
    unplayed.length > 0 && say("story.changed"),
    !lasts && say("story.unsaved"),
  ];
  fill(
    banner,
    news.filter(Boolean).map((words) => h("p", words)),
  );
});

applyTheme();
fill(
  document.body,
  h("header.bar", h("nav", themeButton())),
  h("main.spread.alone", book.element, banner),
);
const saved = kept(name);
book.open(story.playbook, isPlace(saved) ? saved : undefined);
history.scrollRestoration = "manual";
book.reveal();
addEventListener("keydown", (event) => book.press(event));
