// One playthrough: it joins the client's state to the transcript, the controls and the panel.

import { Refusal } from "../client.js";
import { bookmark, forget, remember } from "../common/bookmarks.js";
import { button, fill, h } from "../common/dom.js";
import { icon } from "../common/icons.js";
import {
  action,
  announce,
  go,
  href,
  notify,
  refresher,
  reopen,
  themeButton,
  watchWhileVisible,
} from "../common/shell.js";
import { UNPROVED, entitiesOf, namesIn } from "../common/words.js";
import { Branch } from "./branch.js";
import { Controls } from "./controls.js";
import { Panel } from "./panel.js";
import { Transcript } from "./transcript.js";

export async function reader(context, id) {
  const saved = bookmark(id);
  if (!saved) {
    const detail = "This browser has no token for that playthrough. It opens where it was begun.";
    throw new Refusal({ status: 404, code: "unknown_playthrough", detail });
  }
  const play = context.server.resume(id, saved.token);
  try {
    await new Reader(context, play).run();
  } catch (error) {
    if (error.code === "unknown_playthrough") forget(id);
    throw error;
  }
}

class Reader {
  #context;
  #play;
  #branch;
  #state = null;
  #world = null;
  /** The head, as far as it had been read for facts, when the world was last fetched. */
  #worldFor = null;
  #lastTold = null;

  #banner = h("div.banner", { role: "status" });
  #bannerShown = "";
  #panel = new Panel();
  #transcript;
  #controls;

  constructor(context, play) {
    [this.#context, this.#play, this.#branch] = [context, play, new Branch(play)];
    const deeds = this.#deeds();
    this.#transcript = new Transcript(deeds);
    this.#controls = new Controls(deeds, context);
  }

  async run() {
    const refresh = refresher(() => this.#catchUp());
    const onChange = (state) => {
      if (!this.#state) this.#open(state.info);
      if (state.failed && state.failed.id !== this.#state?.failed?.id)
        this.#controls.restore(state.failed.action);
      this.#state = state;
      if (this.#branch.reach(state.head) && this.#world) this.#draw();
      refresh();
    };
    await watchWhileVisible(this.#play, onChange, this.#context.signal);
  }

  #open({ title, unproved }) {
    const { show, about } = this.#context;
    const studio =
      !about.needs_key &&
      h(
        "a.button.quiet.roomy",
        { href: href`studio#/playthroughs/${this.#play.id}` },
        "Behind the scenes",
      );
    show(
      title,
      h(
        "header.bar.sticky",
        h("a.button.quiet", { href: "#/" }, icon("back"), "Stories"),
        // The notice at the top of the page scrolls away, and this stays.
        about.model === null && h("span.badge.no-model", "No model"),
        h("nav", studio, this.#panel.toggle, themeButton()),
      ),
      this.#banner,
      h(
        "div.spread",
        h(
          "main.book",
          h("h1", { dir: "auto" }, title),
          unproved && h("p.unproved", h("span.badge", "Unproved"), " ", UNPROVED),
          this.#transcript.element,
          this.#controls.element,
        ),
        this.#panel.element,
      ),
    );
  }

  async #catchUp() {
    const { head, info } = this.#state;
    const wanted = `${head?.id} ${head?.extraction.status}`;
    if (wanted === this.#worldFor && this.#branch.reach(head)) return;
    const [world, before] = await Promise.all([
      this.#play.world({ at: head?.id }),
      head?.parent_id && this.#play.world({ at: head.parent_id }),
      this.#branch.reach(head) || this.#branch.load(),
    ]);
    this.#context.signal.throwIfAborted();
    [this.#world, this.#worldFor] = [world, wanted];
    this.#panel.draw(world, before);
    const where = head?.ending ? `ended: ${head.ending.title}` : `turn ${head?.number ?? 1}`;
    remember(this.#play, { title: info.title, where });
    if (this.#branch.reach(this.#state.head)) this.#draw();
  }

  #draw() {
    const { head, telling, info } = this.#state;
    const turns = telling ? this.#branch.through(telling.turn.parent_id) : this.#branch.turns;
    const canClick = !telling && !head?.ending && info.input.includes("click");
    const nameOf = namesIn(entitiesOf(this.#world));
    this.#transcript.draw({
      turns,
      telling,
      nameOf,
      clickables: (canClick && head?.clickables) || [],
    });
    this.#controls.draw(this.#state, this.#world);
    this.#drawBanner();
    // Read aloud once it is whole: word by word, a screen reader would stammer.
    if (!telling && this.#lastTold !== null && this.#lastTold !== head?.id)
      announce(this.#transcript.lastWords + this.#controls.suggestion);
    this.#lastTold = telling ? "" : head?.id;
  }

  #drawBanner() {
    const { online, info } = this.#state;
    const kind = !online ? "offline" : info.latest_version > info.story_version ? "newer" : "";
    if (kind === this.#bannerShown) return;
    this.#bannerShown = kind;
    const upgrade = action(() => this.#play.upgrade().then(reopen));
    fill(
      this.#banner,
      kind === "offline" &&
        h(
          "p",
          "The connection has dropped. Nothing is lost: the story will go on when it is back.",
        ),
      kind === "newer" &&
        h(
          "p",
          "The author has revised this story. ",
          button("", upgrade, "Go on in the new version"),
        ),
    );
  }

  /** What the player can do. Nothing moves the head while a turn is being sent or told. */
  #deeds() {
    const play = this.#play;
    // By head: a turn can be told before its request is answered, and the next need not wait.
    const sending = new Set();
    const idle =
      (work) =>
      async (...given) => {
        const from = this.#state.head?.id;
        if (this.#state.telling || sending.has(from)) return null;
        sending.add(from);
        this.#controls.sending = true;
        try {
          return await action(work)(...given);
        } finally {
          sending.delete(from);
          this.#controls.sending = false;
        }
      };
    const atHead = () => ({ parent_id: this.#state.head.id });
    const leaveFor = (other, fields) => {
      remember(other, { title: this.#state.info.title, ...fields });
      go(href`#/read/${other.id}`);
    };
    return {
      choose: idle((choice) => play.choose(choice.id, atHead())),
      click: idle((clickable) => play.click(clickable.id, atHead())),
      say: idle((text, fields) => play.say(text, { ...fields, ...atHead() })),
      retry: idle(() => play.retry()),
      steer: (note) => play.retry({ note }),
      rewind: idle((turnId) => play.rewind(turnId)),
      fork: idle(async (turnId) => {
        leaveFor(await play.fork(turnId), { forked: true });
        notify("This is a fork. The first telling is kept, under Stories.");
      }),
      again: idle(async () =>
        leaveFor(await this.#context.server.start(this.#state.info.story_id)),
      ),
      earlier: action(async () => {
        await this.#branch.loadEarlier();
        if (this.#branch.reach(this.#state.head)) this.#draw();
      }),
    };
  }
}
