// The first page: stories to begin, and playthroughs to go on with.

import { Refusal } from "../client.js";
import { bookmarks, forget, remember } from "../common/bookmarks.js";
import { button, h } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { action, confirmed, go, href, reopen, themeButton } from "../common/shell.js";
import { UNPROVED, ago, capital } from "../common/words.js";

const CLOTH_HUES = [28, 60, 150, 195, 250, 340];

export async function shelf({ server, about, show, signal }) {
  const stories = about.needs_key ? about.public_stories : await server.stories();
  const saved = bookmarks();
  const begin = action(async (story) => {
    const play = await server.start(story.id);
    remember(play, { title: story.title });
    go(href`#/read/${play.id}`);
  });
  // A public story has no `ready_version`, since only ready ones are listed.
  const covers = stories
    .filter((story) => story.ready_version !== null)
    .map((story) => cover(story, begin));
  show(
    "Stories",
    h(
      "header.bar",
      h("span.brand", "Fablewire"),
      h("nav", h("a.button.quiet", { href: "studio" }, "Studio"), themeButton()),
    ),
    h(
      "main.shelf",
      h("h1", "What will you do?"),
      h("p.motto", "Stories with a plot to follow, room to wander, and a memory for everything."),
      covers.length
        ? h("ul.covers", { "aria-label": "Stories" }, covers)
        : h(
            "p.empty",
            about.needs_key ? "No story here is public. " : "No story is ready yet. ",
            h("a", { href: "studio" }, "Open the studio"),
            " to add one.",
          ),
      saved.length > 0 &&
        h(
          "section.saved",
          h("h2", "Where you left off"),
          h(
            "ul",
            saved.map((each) => row(server, each)),
          ),
        ),
    ),
  );
  // On a first run, the page may open before the bundled story has been polished.
  const awaited = stories.filter(
    (story) => story.status === "polishing" && story.ready_version === null,
  );
  if (awaited.length) {
    await Promise.race(awaited.map((story) => server.polished(story, { signal })));
    reopen();
  }
}

function cover(story, begin) {
  const sum = [...story.id].reduce((total, letter) => total + letter.codePointAt(0), 0);
  const style = { "--cloth": CLOTH_HUES[sum % CLOTH_HUES.length] };
  const face = [
    h("span.begin", "Begin "),
    h("span.title", { dir: "auto" }, story.title),
    h("span.ornament"),
    story.unproved && h("span.badge", { title: UNPROVED }, " Unproved"),
  ];
  return h(
    "li",
    button(".cover", () => begin(story), { style }, face),
  );
}

function row(server, { id, token, title, where, forked, readAt }) {
  const remove = action(async () => {
    if (
      !(await confirmed(
        "Delete this playthrough?",
        `Your way through “${title}” will be gone for good.`,
        "Delete",
      ))
    )
      return;
    try {
      await server.resume(id, token).delete();
    } catch (error) {
      if (!(error instanceof Refusal && error.status === 404)) throw error;
    }
    forget(id);
    reopen();
  });
  const details = [where, forked && "a fork", ago(readAt)].filter(Boolean).join(" · ");
  return h(
    "li",
    h(
      "a",
      { href: href`#/read/${id}` },
      h("bdi.title", title),
      h("span.details", capital(details)),
    ),
    button(
      ".quiet",
      remove,
      { "aria-label": `Delete this playthrough of ${title}`, title: "Delete" },
      icon("close"),
    ),
  );
}
