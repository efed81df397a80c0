// One story: the heading, tabs and progress of polish that frame each of its views.

import { button, fill, h, refill } from "../common/dom.js";
import { action, announce, attempt, confirmed, go, href, reopen } from "../common/shell.js";
import { capital } from "../common/words.js";
import { choose } from "./choosing.js";
import { patiently } from "./connection.js";
import { keepDraft, keptDraft } from "./drafts.js";
import { historyView } from "./history.js";
import { mapView } from "./map.js";
import { badge, openInPlayer, statusBadge, tabs, unprovedBadge } from "./parts.js";
import { playthroughList } from "./playthroughs.js";
import { reviewView } from "./review.js";
import { sourceView } from "./source.js";
import { ifStale } from "./stale.js";
import { translationsView } from "./translations.js";
import { editsBeyondTheFile, strandedEdits } from "./unsaved.js";

async function playthroughsView({ server }, frame) {
  frame.show(
    h("div.column", await playthroughList(server, { story_id: frame.story.id, limit: 50 })),
  );
}

const TABS = new Map([
  ["source", { view: sourceView, exists: () => true }],
  ["review", { view: reviewView, exists: (story) => story.status === "awaiting_review" }],
  ["map", { view: mapView, exists: (story) => story.ready_version }],
  ["playthroughs", { view: playthroughsView, exists: (story) => story.ready_version }],
  ["translations", { view: translationsView, exists: () => true }],
  ["history", { view: historyView, exists: () => true }],
]);

export const newStory = (context) => sourceView(context, new Frame(context, null, "source"));

export async function story(context, id, asked) {
  const { server, query } = context;
  const info = await server.story(id).catch((error) => {
    if (error.code !== "unknown_story" || !query.has("playthrough")) throw error;
  });
  // A playthrough keeps its playbook, and so its map, when the story is deleted.
  if (!info) {
    const { title } = await server.resume(query.get("playthrough")).info();
    return mapView(context, new Frame(context, null, "map", `${title} (deleted)`));
  }
  const wanted = [asked, "review", info.status === "ready" && "map", "source"];
  const tab = wanted.find((name) => TABS.get(name)?.exists(info));
  const frame = new Frame(context, info, tab);
  await TABS.get(tab).view(context, frame);
  // The editor follows polish itself, so as to keep its place in the text.
  if (info.status === "polishing" && tab !== "source") await frame.follow(info).then(reopen);
}

export class Frame {
  #context;
  #tab;
  #title = h("h1", { dir: "auto" });
  #standing = h("div.row");
  #actions = h("div.row.actions");
  #tabs = h("div");
  #stranded = h("div");
  #beyond = h("div");
  #phase = h("span");
  #meter = h("progress", { "aria-label": "Polish" });
  #progress = h("div.progress", { hidden: true }, this.#phase, this.#meter);

  /** `story` is null until a new one has been accepted. */
  constructor(context, story, tab, title = "A new story") {
    [this.#context, this.#tab] = [context, tab];
    fill(this.#title, title);
    this.#draw(story);
  }

  show(...content) {
    const heading = h(
      "header.masthead",
      h("div.heading", this.#title, this.#standing, this.#actions),
      this.#tabs,
    );
    this.#context.show(
      this.#title.textContent,
      h("main.workbench", heading, this.#progress, this.#stranded, this.#beyond, content),
    );
  }

  open(tab) {
    go(href`#/stories/${this.story.id}/${tab}`);
  }

  /** Shows how polish is getting on, and gives the story once it has stopped. */
  async follow(story) {
    const { server, signal } = this.#context;
    signal.throwIfAborted();
    if (story.id !== this.story?.id && this.#tab === "source")
      history.replaceState(null, "", href`#/stories/${story.id}/source`);
    this.#draw(story);
    const onProgress = ({ phase, done, total }) => {
      this.#progress.hidden = false;
      fill(this.#phase, `Polishing: ${phase}`, total > 0 && `, ${done} of ${total}`);
      if (total) this.#meter.value = done / total;
      else this.#meter.removeAttribute("value");
    };
    const polishing = patiently(() => server.polished(story, { onProgress, signal }), signal);
    this.#draw(await polishing.finally(() => (this.#progress.hidden = true)));
    announce(statusBadge(this.story).textContent);
    return this.story;
  }

  /** Whether the text in hand differs from the newest version's. */
  hasEdits = () => Boolean(keptDraft(this.story.id));

  /** By default in the story's own language. */
  async play(language) {
    const { id, title, titles, ready_version: serving } = this.story;
    const detail = `Your edits have not been polished, so they are not in version ${serving}. They are kept.`;
    const answers = [["play", `Play version ${serving}`]];
    if (this.hasEdits() && !(await choose("Play without your edits?", detail, answers))) return;
    openInPlayer(await this.#context.server.start(id, { language }), titles[language] ?? title);
  }

  #draw(story) {
    this.story = story;
    if (!story) return;
    fill(this.#title, story.title);
    const { id, title, version, ready_version: serving } = story;
    const { server } = this.#context;
    const play = action(() => this.play());
    const remove = action(async () => {
      const detail = `Every version of “${title}” will be gone for good. Playthroughs that have begun will play on.`;
      if (!(await confirmed("Delete this story?", detail, "Delete"))) return;
      await server.deleteStory(id, { basedOn: story.etag }).catch(ifStale("Nothing was deleted."));
      keepDraft(id, null);
      go("#/");
    });
    fill(
      this.#standing,
      statusBadge(story),
      unprovedBadge(story),
      story.public && badge("Public"),
      h(
        "span.soft",
        `Version ${version}`,
        serving && serving !== version && `. Players get version ${serving}.`,
      ),
    );
    refill(
      this.#actions,
      button(".quiet", remove, { "data-key": "delete" }, "Delete"),
      serving && button("", play, { "data-key": "play" }, "Play"),
    );
    fill(this.#stranded, story.status !== "awaiting_review" && strandedEdits(id));
    fill(this.#beyond);
    if (this.#tab === "source" && story.status === "ready")
      attempt(async () => {
        const line = await editsBeyondTheFile(server, story);
        if (story === this.story) fill(this.#beyond, line);
      });
    const link = ([name, { exists }]) =>
      exists(story) && [href`#/stories/${id}/${name}`, capital(name), name === this.#tab];
    fill(this.#tabs, tabs("Views of the story", [...TABS].map(link)));
  }
}
