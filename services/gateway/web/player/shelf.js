// The first page: stories to begin, and playthroughs to go on with.

import { Refusal } from "../client.js";
import { bookmarks, forget, remember } from "../common/bookmarks.js";
import { button, h } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { directionOf, say } from "../common/say.js";
import { action, confirmed, go, href, reopen, themeButton } from "../common/shell.js";
import { ago, capital } from "../common/words.js";
import { enterShelfLanguage, languageFor, languagePicker } from "./language.js";

const CLOTH_HUES = [28, 60, 150, 195, 250, 340];

export async function shelf(context) {
  const { server, about, signal } = context;
  const stories = about.needs_key ? about.public_stories : await server.stories();
  signal.throwIfAborted();
  draw(context, stories);
  // On a first run, the page may open before the bundled story has been polished.
  const awaited = stories.filter(
    (story) => story.status === "polishing" && story.ready_version === null,
  );
  if (awaited.length) {
    await Promise.race(awaited.map((story) => server.polished(story, { signal })));
    reopen();
  }
}

function draw(context, stories) {
  const { server, about, show } = context;
  enterShelfLanguage(stories);
  const saved = bookmarks();
  const begin = action(async (story) => {
    const play = await server.start(story.id, { language: story.language });
    remember(play, { title: story.title });
    go(href`#/read/${play.id}`);
  });
  // A public story has no `ready_version`, since only ready ones are listed.
  const covers = stories
    .filter((story) => story.ready_version !== null)
    .map((story) => {
      const language = languageFor(story);
      const told = { ...story, language, title: story.titles?.[language] ?? story.title };
      const redraw = () => {
        draw(context, stories);
        document.querySelector(`[data-story="${CSS.escape(story.id)}"]`).focus();
      };
      return h("li", cover(told, begin), languagePicker(told, redraw));
    });
  show(
    say("bar.stories"),
    h(
      "header.bar",
      h("span.brand", "Fablewire"),
      h("nav", h("a.button.quiet", { href: "studio" }, say("shelf.studio")), themeButton()),
    ),
    h(
      "main.shelf",
      h("h1", say("shelf.title")),
      h("p.motto", say("shelf.motto")),
      covers.length
        ? h("ul.covers", { "aria-label": say("bar.stories") }, covers)
        : h(
            "p.empty",
            say(about.needs_key ? "shelf.none_public" : "shelf.none_ready"),
            " ",
            h("a", { href: "studio" }, say("shelf.add")),
          ),
      saved.length > 0 &&
        h(
          "section.saved",
          h("h2", say("saved.name")),
          h(
            "ul",
            saved.map((each) => row(server, each)),
          ),
        ),
    ),
  );
}

function cover(story, begin) {
  const sum = [...story.id].reduce((total, letter) => total + letter.codePointAt(0), 0);
  const style = { "--cloth": CLOTH_HUES[sum % CLOTH_HUES.length] };
  const face = [
    h("span.begin", say("shelf.begin"), " "),
    h("span.title", { dir: directionOf(story.title), lang: story.language }, story.title),
    h("span.ornament"),
    story.unproved &&
      h("span.badge", { title: say("story.unproved_explained") }, " ", say("story.unproved")),
  ];
  return button(".cover", () => begin(story), { style }, face);
}

function row(server, saved) {
  const { id, token, title, number, turn, ending, place, move, excerpt, forked, readAt } = saved;
  const name = number ? say("saved.numbered", { title, number }) : title;
  const remove = action(async () => {
    const detail = say("saved.delete_detail", { game: name });
    if (!(await confirmed(say("saved.delete_question"), detail, say("saved.delete")))) return;
    try {
      await server.resume(id, token).delete();
    } catch (error) {
      if (!(error instanceof Refusal && error.status === 404)) throw error;
    }
    forget(id);
    reopen();
  });
  const reached = ending ? say("saved.ended", { ending }) : turn && say("turn.name", { number: turn });
  // An earlier release kept this as words, in `where`.
  const details = [reached ?? saved.where, place, forked && say("saved.fork"), ago(readAt)].filter(
    Boolean,
  );
  return h(
    "li",
    h(
      "a",
      { href: href`#/read/${id}` },
      h("span.title", name),
      h(
        "span.details",
        details.map((each, n) => (n ? [" · ", h("bdi", each)] : h("bdi", capital(each)))),
      ),
      excerpt &&
        h(
          "span.excerpt",
          { dir: directionOf(excerpt), lang: saved.language },
          move && [h("em", move), " — "],
          excerpt,
        ),
    ),
    button(
      ".quiet",
      remove,
      { "aria-label": say("saved.delete_named", { game: name }), title: say("saved.delete") },
      icon("close"),
    ),
  );
}
