// The story so far. A turn is drawn again only if it has changed, so a selection survives.

import { button, fill, h } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { paragraphs } from "../common/prose.js";
import { directionOf, say } from "../common/say.js";
import { ENGINE_TURNS } from "../common/words.js";
import { phrasesByTurn } from "./phrases.js";
import { changeNote } from "./values.js";

/** A shorter paragraph would not have the lines to go round a large initial. */
const DROP_CAP_CHARS = 130;

export class Transcript {
  #deeds;
  /** By turn id: `{article, prose, looks}`, in the order shown. */
  #drawn = new Map();
  #lastId = null;
  #earlier;
  #turns = h("div");

  constructor(deeds) {
    this.#deeds = deeds;
    this.#earlier = button(".quiet.earlier", deeds.earlier, { hidden: true }, say("turn.earlier"));
    this.element = h("div.transcript", this.#earlier, this.#turns);
  }

  get lastWords() {
    const { article, prose } = this.#drawn.get(this.#lastId) ?? {};
    return prose?.innerText || article?.innerText || "";
  }

  draw({ turns, telling, nameOf, clickables }) {
    const phrases = phrasesByTurn(turns, clickables);
    const shown = turns.map((turn) => ({
      turn,
      chunks: turn.dialogue_chunks,
      clickables: phrases.get(turn.id) ?? [],
    }));
    if (telling) shown.push({ ...telling, clickables: [] });

    const drawn = new Map(shown.map((each) => [each.turn.id, this.#update(each, nameOf)]));
    for (const [id, { article }] of this.#drawn) if (!drawn.has(id)) article.remove();
    let next = this.#turns.firstChild;
    for (const { article } of drawn.values()) {
      if (article === next) next = next.nextSibling;
      else this.#turns.insertBefore(article, next);
    }
    this.#drawn = drawn;
    this.#earlier.hidden = !shown[0]?.turn.parent_id;
    this.#turnTo(shown.at(-1)?.turn);
  }

  /** Brings a new last turn into view, once. The page never chases the words as they come. */
  #turnTo(turn) {
    if (!turn || turn.id === this.#lastId) return;
    const { article } = this.#drawn.get(turn.id);
    const behavior =
      this.#lastId && !matchMedia("(prefers-reduced-motion)").matches ? "smooth" : "instant";
    if (turn.parent_id) article.scrollIntoView({ block: "start", behavior });
    else scrollTo({ top: 0, behavior });
    if (this.#lastId && !document.activeElement.closest(".speak, .tools"))
      article.focus({ preventScroll: true });
    this.#lastId = turn.id;
  }

  #update({ turn, chunks, leadIn, clickables }, nameOf) {
    const entry = this.#drawn.get(turn.id) ?? this.#frame(turn, nameOf);
    const speakers = [...new Set(chunks.map((chunk) => chunk.speaker))].map(nameOf);
    const length = chunks.reduce((sum, chunk) => sum + chunk.text.length, 0);
    const looks = JSON.stringify([turn.status, length, leadIn, speakers, clickables]);
    if (looks === entry.looks) return entry;
    const open = turn.status === "open";
    entry.article.setAttribute("aria-busy", open);
    fill(
      entry.prose,
      paragraphs(chunks, { nameOf, lines: turn.lines, clickables, onClick: this.#deeds.click }),
      open && !length && h("p.lead-in", { dir: directionOf(leadIn) }, leadIn),
      !open && changeNote(turn.shown),
      (turn.undone ?? []).map((action) => h("p.aside", say("turn.undone", { action }))),
      turn.degraded && h("p.aside", say("turn.degraded")),
    );
    const opensAtLength = entry.prose.firstChild?.textContent.length >= DROP_CAP_CHARS;
    entry.prose.classList.toggle("drop-cap", turn.action.kind === "opening" && opensAtLength);
    return { ...entry, looks };
  }

  #frame(turn, nameOf) {
    const prose = h("div.prose");
    const attributes = {
      tabindex: -1,
      "aria-label": say("turn.name", { number: turn.number }),
      "data-kind": turn.action.kind,
    };
    return { prose, article: h("article.turn", attributes, this.#deed(turn, nameOf), prose) };
  }

  #deed({ action, parent_id: parentId, number }, nameOf) {
    if (["opening", "scene", "enter"].includes(action.kind)) return null;
    if (action.kind in ENGINE_TURNS) return h("p.aside", say(`turn.${action.kind}`));
    const tool = (name, label, onclick) =>
      button(
        ".quiet",
        onclick,
        { "aria-label": say("turn.tool", { tool: label, number }), title: label },
        icon(name),
      );
    const addressed = action.kind === "text" && action.to;
    const address = action.private ? "turn.aside_to" : "turn.to";
    const isPageTurn = action.kind === "choice" && action.text === say("choices.onward");
    return h(
      "header.deed",
      h(
        "p",
        addressed && [h("span.speaker", say(address, { name: nameOf(action.to) })), " "],
        isPageTurn ? h("span.ornament") : h("bdi", { dir: directionOf(action.text) }, action.text),
      ),
      h(
        "span.second-thoughts",
        tool("undo", say("turn.back"), () => this.#deeds.rewind(parentId)),
        tool("fork", say("turn.fork"), () => this.#deeds.fork(parentId)),
      ),
    );
  }
}
