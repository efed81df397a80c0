// The draft, played as the web build plays it, with what only its author may see and do.

import { Book } from "../../book/book.js";
import { entering, hiddenMoves, kindOf, offers, setting } from "../../book/moves.js";
import { Sitting, isPlace } from "../../book/sitting.js";
import { button, fill, h, refill } from "../../common/dom.js";
import { thisTab } from "../../common/storage.js";
import { gameVariables } from "../routes/steps.js";
import { entryButtons, setter, valueTable, valuesOf } from "../variables.js";

/** @import { Turn } from "../../book/sitting.js" */
/** @import { Playbook, Value } from "../../rule/playbook.js" */
/** @import { Goal, Move } from "../routes/steps.js" */
/** @import { Part } from "./places.js" */

const SHEETS = ["base", "reader", "book"];
const KEPT_AS = "preview";

/** @param {Turn} turn @returns {Move} */
function moveOf({ move, rolls }) {
  if (!move) return { kind: "opening", id: "", rolls };
  if (kindOf(move) === "entry") return { kind: "enter", id: move.id, rolls };
  return { kind: move.value === undefined ? "take" : "set", id: move.id, value: move.value, rolls };
}

/** The beat, option or hub that told some words. @param {Turn} turn @param {string} words */
function partThatTold({ game }, words) {
  const parts = game.told.flatMap(({ kind, beats }) =>
    beats.map((beat) => ({ ...beat, kind: kind === "passage" ? "beat" : kind })),
  );
  return parts.find((part) => part.words.includes(words.trim())) ?? parts.at(-1);
}

export class Preview {
  #page = h("div.page");
  #news = h("p.news", { role: "status" });
  #entries = h("div.entries");
  #levers = h("div.stack");
  #backstage = h("details.backstage", h("summary", "Values and hidden options"), this.#levers);
  /** @type {HTMLElement} */
  element = h("div.preview", this.#page, this.#news, this.#entries, this.#backstage);

  #book = new Book(() => this.#drawn());
  #onMoved;
  #isOpen = false;
  #search = new AbortController();

  /** @param {{onMoved: () => void, onPart: (part: Part) => void}} listeners */
  constructor({ onMoved, onPart }) {
    this.#onMoved = onMoved;
    const book = this.#book.element;
    book.querySelector("h1")?.setAttribute("aria-level", "2");
    // The player's styles and the studio's were not written to share a page.
    const links = SHEETS.map((name) =>
      h("link", { rel: "stylesheet", href: `web/styles/${name}.css`, onload: () => this.reveal() }),
    );
    fill(this.#page.attachShadow({ mode: "open" }), links, book);
    book.addEventListener("keydown", (event) => this.#book.press(event));
    book.addEventListener("dblclick", ({ target }) => {
      const line = /** @type {Element} */ (target).closest(".prose p");
      const number = [...book.querySelectorAll("article")].findIndex((a) => a.contains(line));
      const part = line && partThatTold(this.turns[number], line.lastChild?.textContent ?? "");
      if (part) onPart(part);
    });
  }

  get turns() {
    return this.#book.sitting.turns;
  }

  /** Plays a new draft up to the place reached in the last. @param {Playbook} playbook */
  open(playbook) {
    this.#search.abort();
    const kept = thisTab.get(KEPT_AS);
    const resumes = !this.#isOpen && kept?.title === playbook.title && isPlace(kept.place);
    const before = this.#isOpen ? this.turns.length : 0;
    this.#isOpen = true;
    if (resumes && isPlace(kept.givenUp)) this.#book.givenUp = kept.givenUp;
    this.#book.open(playbook, resumes ? kept.place : undefined);
    if (this.turns.length !== before) this.reveal();
  }

  /** Brings the last turn into view, and unlike `scrollIntoView` moves nothing but the preview. */
  reveal() {
    const last = this.#book.element.querySelector("article + article:last-child");
    const top = (/** @type {Element} */ element) => element.getBoundingClientRect().top;
    this.#page.scrollTop = last ? top(last) - top(this.#book.element) : 0;
  }

  /** Has the server find a route, which keeps the choices made so far wherever it can.
   * @param {Goal} goal @param {any} server @param {AbortSignal} closed */
  async playTo(goal, server, closed) {
    this.#search.abort();
    const signal = AbortSignal.any([closed, (this.#search = new AbortController()).signal]);
    const { plot } = this.turns[0].game;
    fill(this.#news, "Looking for a route…");
    const { outcome, moves } = await server
      .route(plot.playbook, { goal, traced: this.turns.map(moveOf), signal })
      .finally(() => signal.aborted || fill(this.#news));
    signal.throwIfAborted();
    if (outcome === "found") this.follow(moves);
    else if (outcome === "gave_up") fill(this.#news, "The search for a route gave up.");
    else fill(this.#news, "No route leads there.");
  }

  /** Plays a route from the opening, with its dice. @param {Move[]} route */
  follow(route) {
    const { plot } = this.turns[0].game;
    const luck = route.flatMap(({ rolls = [] }) => rolls.map((face) => face - 1));
    const sitting = new Sitting(plot, { moves: [], luck });
    let failing;
    const isWhole = route.slice(1).every(({ kind, id, value = false }) => {
      const { game } = sitting.last;
      const entries = kind === "enter" ? [...plot.entries.keys()].map(entering) : [];
      const open = kind === "take" ? [...offers(game), ...hiddenMoves(game)] : entries;
      const move = kind === "set" ? setting(id, value) : open.find((each) => each.id === id);
      if (move) sitting.make(move);
      if (sitting.fault) failing = move;
      return move && !sitting.fault;
    });
    this.#book.open(plot.playbook, sitting.place);
    this.reveal();
    // A place holds no move that failed, so that one is made again for its fault to be shown.
    if (failing) this.#book.make(failing);
    else if (!isWhole && !sitting.fault)
      fill(this.#news, "The preview cannot go on, as that route needs free play.");
  }

  #drawn() {
    const { place, unplayed, turns, last } = this.#book.sitting;
    const { game } = last;
    this.#search.abort();
    thisTab.set(KEPT_AS, { title: game.plot.playbook.title, place, givenUp: this.#book.givenUp });
    const lost = unplayed.find(({ turnsPage }) => !turnsPage) ?? unplayed[0];
    fill(
      this.#news,
      lost && [
        "The preview waits here, as “",
        h("bdi", lost.label),
        "” is no longer on offer as it was.",
      ],
    );

    const [hidden, settable] = [hiddenMoves(game), game.ending ? [] : gameVariables(game.plot)];
    const set = (/** @type {string} */ name, /** @type {Value} */ value) =>
      this.#book.make(setting(name, value));
    const enter = (/** @type {string} */ name) => this.#book.make(entering(name));
    refill(this.#entries, !game.ending && entryButtons(game.plot.entries.keys(), enter));
    refill(
      this.#levers,
      valueTable(valuesOf(game), valuesOf(turns.at(-2)?.game)),
      hidden.length > 0 &&
        h(
          "div.row",
          { role: "group", "aria-label": "Hidden options" },
          hidden.map((move) => button(".chip", () => this.#book.make(move), h("bdi", move.label))),
        ),
      settable.length > 0 && setter(settable, set),
    );
    this.#backstage.hidden = !this.#levers.hasChildNodes();
    this.#onMoved();
  }
}
