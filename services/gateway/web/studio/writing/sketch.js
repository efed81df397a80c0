// The map of a draft. It is laid out only while it can be seen.

import { fill, h } from "../../common/dom.js";
import { attempt } from "../../common/shell.js";
import { Chart } from "../chart.js";
import { Legend } from "../legend.js";
import { ScriptChart } from "../script/chart.js";
import { firstCard } from "../stations.js";
import { Viewport } from "../viewport.js";
import { partOnCard } from "./places.js";

/** @import { Game, Plot } from "../../rule.js" */
/** @import { Choice, Option } from "../../rule/playbook.js" */
/** @import { Script } from "../script/knots.js" */
/** @import { Part } from "./places.js" */

export class Sketch {
  #drawing = h("div.drawing");
  #viewport = new Viewport(this.#drawing, "Map of the draft");
  /** @type {HTMLElement} */
  element = h("div.sketch", this.#viewport.element);

  #onPart;
  /** The newest, which is shown once it is laid out.
   * @type {{plot: Plot, chart: any, card?: string} | null} */
  #drawn = null;
  #placing = new AbortController();
  #isFitted = false;
  /** @type {string | undefined} */
  #revealed;
  /** @type {{game: Game}[]} */
  #route = [];

  /** @param {(part: Part) => void} onPart */
  constructor(onPart) {
    this.#onPart = onPart;
  }

  /** @param {Plot} plot @param {Script | null} script
   * @param {{game: Game}[]} route @param {string} [card] The one to pick out. */
  draw(plot, script, route, card) {
    const start = firstCard(plot);
    const before = this.#drawn;
    if (before?.plot !== plot) this.#placing.abort();
    if (!start) {
      [this.#drawn, this.#isFitted] = [null, false];
      return fill(this.element, h("p.empty", "An open world has no beats, and so no map."));
    }
    const chart = before?.plot === plot ? before.chart : this.#chart(plot, script);
    this.#drawn = { plot, chart, card };
    chart.select(card);
    if (chart !== before?.chart) attempt(() => this.#show(chart, start));
    else if (card !== before?.card && !chart.element.ariaBusy) this.#reveal();
    chart.light((this.#route = route));
  }

  /** @param {string} [otherwise] The card to show if the cursor is at none. */
  #reveal(otherwise) {
    const { chart, card } = this.#drawn ?? {};
    const element = chart.card(card) ?? chart.card(otherwise);
    if (element) this.#viewport.reveal(element);
    this.#revealed = card;
  }

  /** @param {Plot} plot @param {Script | null} script */
  #chart(plot, script) {
    if (script && !plot.playbook.start)
      return new ScriptChart(script, (id) => this.#onPart({ kind: "knot", id }));
    const paths = new Set(plot.playbook.dilemmas?.flatMap((d) => d.paths.map(({ id }) => id)));
    return new Chart(plot, new Legend(plot.playbook), {
      onCard: (/** @type {string} */ card) => this.#onPart(partOnCard(plot, card)),
      onOption: (/** @type {Option} */ { id }) => this.#onPart({ kind: "option", id }),
      onChoice: (/** @type {Choice} */ { grants, to }) => {
        const id = grants.find((flag) => paths.has(flag));
        this.#onPart(id ? { kind: "path", id } : partOnCard(plot, to));
      },
    });
  }

  /** The last one stays in sight meanwhile. @param {any} chart @param {string} start */
  async #show(chart, start) {
    this.#placing = new AbortController();
    if (!this.#isFitted) fill(this.element, this.#viewport.element);
    this.#drawing.querySelector("[aria-busy]")?.remove();
    this.#drawing.append(chart.element);
    const drawing = await chart.arrange(this.#placing.signal);
    // An author who has scrolled away from the cursor's card is left where they are.
    const picked = chart.element.previousElementSibling?.querySelector('[aria-pressed="true"]');
    const follows = this.#drawn?.card !== this.#revealed || (picked && this.#viewport.shows(picked));
    chart.element.previousElementSibling?.remove();
    chart.light(this.#route);
    if (this.#isFitted) this.#viewport.resize(drawing);
    else this.#viewport.fit(drawing);
    if (!this.#isFitted) this.#reveal(start);
    else if (follows) this.#reveal();
    this.#isFitted = true;
  }
}
