// The drawing of a script: a card for each knot, and an arrow for each way between two.

import { button, h, svg } from "../../common/dom.js";
import { icon } from "../../common/icons.js";
import { count } from "../../common/words.js";
import { layout, setOut } from "../layout.js";
import { TOP, piecesOf, textOf } from "./knots.js";

/** @import { Game } from "../../rule.js" */
/** @import { Knot, Script } from "./knots.js" */

const ARROW = { width: 10, height: 14 };
const GIST_CHARS = 140;

/** An order that only the ways back round a loop run against: reverse postorder, from the top.
 * @param {Map<string, Knot>} knots */
function inReadingOrder(knots) {
  const [seen, finished] = [new Set(), /** @type {string[]} */ ([])];
  const pending = [TOP, ...knots.keys()].reverse().map((id) => ({ id, isDone: false }));
  for (let next; (next = pending.pop());) {
    const { id, isDone } = next;
    const knot = knots.get(id);
    if (isDone) finished.push(id);
    if (!knot || seen.has(id)) continue;
    seen.add(id);
    pending.push({ id, isDone: true });
    for (const to of knot.exits.keys()) pending.push({ id: to, isDone: false });
  }
  return finished.reverse();
}

export class ScriptChart {
  /** @type {HTMLElement} */
  element = h("div.chart", { "aria-busy": true });
  #script;
  /** In the order that they are laid out in. @type {Map<string, HTMLElement>} */
  #cards;
  /** By a knot's id, or two with a space between: all that lights up on a route.
   * @type {Map<string, Element[]>} */
  #marks = new Map();

  /** @param {Script} script @param {(knot: string) => void} onCard */
  constructor(script, onCard) {
    this.#script = script;
    const knots = inReadingOrder(script.knots).flatMap((id) => script.knots.get(id) ?? []);
    this.#cards = new Map(knots.map((knot) => [knot.id, this.#card(knot, onCard)]));
  }

  /** Measures the cards, so the chart must be on the page. Gives its size and a small likeness.
   * @param {AbortSignal} signal */
  async arrange(signal) {
    await setOut(this.element, [...this.#cards.values()], signal);
    const cards = [...this.#cards];
    const rank = new Map(cards.map(([id], n) => [id, n]));
    const ways = [...this.#script.knots.values()].flatMap(({ id: from, exits }) =>
      [...exits]
        .filter(([to]) => rank.has(to))
        .map(([to, isOutright]) => {
          const ends = [from, to].map((id) => Number(rank.get(id)));
          return { from, to, ends, isOutright, isBack: ends[1] < ends[0] };
        }),
    );
    // The layout takes no loops, so a way back is laid out from its far end.
    const graph = {
      nodes: cards.map(([, card]) => ({ width: card.offsetWidth, height: card.offsetHeight })),
      edges: ways.map(({ ends }) => ({ from: Math.min(...ends), to: Math.max(...ends), ...ARROW })),
    };
    const { width, height, nodes, edges, isPlain } = await layout(graph, signal);
    for (const [n, [, { style }]] of cards.entries())
      style.translate = `${nodes[n].x}px ${nodes[n].y}px`;
    const lines = () =>
      ways.map(({ from, to, isOutright, isBack }, n) => {
        const { path, label } = edges[n];
        const [tail, rise] = isBack ? [label.y + 11, -8] : [label.y + 3, 8];
        const kind = `path${isBack ? ".back" : ""}`;
        return [
          svg(isOutright ? kind : `${kind}.gated`, { d: path }),
          svg(`${kind}.head`, { d: `M${label.x} ${tail}l5 ${rise}l5 ${-rise}` }),
        ].map((each) => this.#mark(`${from} ${to}`, each));
      });
    const blocks = cards.map(([id], n) => this.#mark(id, svg("rect", { ...nodes[n], rx: 16 })));
    this.element.prepend(svg("svg.lines", { width, height, "aria-hidden": true }, lines()));
    this.element.ariaBusy = null;
    return { width, height, isPlain, likeness: [lines().map(([line]) => line), blocks] };
  }

  /** @param {string} id */
  card = (id) => this.#cards.get(id);

  /** @param {string} id */
  marked = (id) => this.#marks.get(id) ?? [];

  /** An arrow lights where one knot was read or chosen in straight after the other.
   * @param {{game: Game, move: {id: string} | null}[]} steps */
  light(steps) {
    const names = steps.flatMap(({ game, move }) => [move, ...game.script].map((each) => each?.id));
    const way = this.#script.knotsOf([TOP, ...names]);
    const knots = steps.flatMap(({ game }) => this.#script.knotsIn(game));
    const lit = new Set([TOP, ...knots, ...way.slice(1).map((id, n) => `${way[n]} ${id}`)]);
    for (const [key, elements] of this.#marks)
      for (const element of elements) element.classList.toggle("lit", lit.has(key));
  }

  /** @param {string} [id] */
  select(id) {
    for (const [key, card] of this.#cards) card.ariaPressed = String(key === id);
  }

  /** @template {Element} T @param {string} key @param {T} element */
  #mark(key, element) {
    this.#marks.set(key, [...this.marked(key), element]);
    return element;
  }

  /** @param {Knot} knot @param {(knot: string) => void} onCard */
  #card({ id, name, rows, canEnd, isEntry }, onCard) {
    const lines = rows.map(piecesOf).map(textOf).filter(Boolean);
    const offers = rows.flatMap((row) => row.offers).length;
    const sizes = [lines.length && count(lines.length, "line"), offers && count(offers, "choice")];
    const about = [isEntry && "Entry", ...sizes];
    const breakable = name.split(/(?<=_)/).map((word) => [word, h("wbr")]);
    const card = button(
      ".card",
      () => onCard(id),
      { "data-kind": canEnd && !offers ? "ending" : "knot", "aria-pressed": false },
      h("span.name", canEnd && icon("flag"), h("bdi", breakable)),
      h("span.about", about.filter(Boolean).join(" · ")),
      h("span.gist", { dir: "auto" }, lines.slice(0, 3).join(" ").slice(0, GIST_CHARS)),
    );
    return this.#mark(id, card);
  }
}
