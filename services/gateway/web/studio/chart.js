// The drawing of the passage graph: a card for each passage, and a line for each choice.

import { button, fill, h, svg } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { capital, count } from "../common/words.js";
import { layout } from "./layout.js";

const MOST_TAGS = 4;

export class Chart {
  element = h("div.chart");
  #plot;
  #legend;
  #choices;
  #cards = new Map();
  #labels = new Map();
  /** By the id of a passage or a choice, everything that lights up when a route takes it. */
  #marks = new Map();
  #lit = [];

  constructor(plot, legend, { onPassage, onChoice }) {
    [this.#plot, this.#legend] = [plot, legend];
    this.#choices = plot.places.flatMap(({ id }) => plot.exits(id));
    const inReadingOrder = plot.places.map((passage) => [
      this.#card(passage, onPassage),
      plot.exits(passage.id).map((choice) => this.#label(choice, onChoice)),
    ]);
    fill(this.element, inReadingOrder);
  }

  /** Measures the cards, so the chart must be on the page. Gives its size and a small likeness. */
  arrange() {
    const sized = (element) => ({
      width: element?.offsetWidth ?? 0,
      height: element?.offsetHeight ?? 0,
    });
    const { places } = this.#plot;
    const { width, height, nodes, edges } = layout(
      places.map(({ id }) => ({ id, ...sized(this.#cards.get(id)) })),
      this.#choices.map(({ id, from, to }) => ({ from, to, ...sized(this.#labels.get(id)) })),
    );
    const put = (element, { x, y }) =>
      element && Object.assign(element.style, { left: `${x}px`, top: `${y}px` });
    places.forEach(({ id }, n) => put(this.#cards.get(id), nodes[n]));
    this.#choices.forEach(({ id }, n) => put(this.#labels.get(id), edges[n].label));
    const lines = () =>
      this.#choices.map(({ id, requires }, n) =>
        this.#mark(id, svg(requires.length ? "path.gated" : "path", { d: edges[n].path })),
      );
    const blocks = places.map(({ id, ending }, n) =>
      this.#mark(id, svg(ending ? "rect.ending" : "rect", { ...nodes[n], rx: 16 })),
    );
    this.element.prepend(svg("svg.lines", { width, height, "aria-hidden": true }, lines()));
    return { width, height, likeness: [lines(), blocks] };
  }

  card = (id) => this.#cards.get(id);

  light(steps) {
    for (const element of this.#lit) element.classList.remove("lit", "open");
    const marked = (ids) => ids.flatMap((id) => this.#marks.get(id) ?? []);
    const taken = marked(
      steps.flatMap((step) => [step.id, step.taken?.id, ...step.readings.map(({ id }) => id)]),
    );
    const open = marked(steps.at(-1).open.map(({ id }) => id));
    for (const element of taken) element.classList.add("lit");
    for (const element of open) element.classList.add("open");
    this.#lit = [...taken, ...open];
  }

  select(id) {
    this.element.querySelector('[aria-pressed="true"]')?.setAttribute("aria-pressed", false);
    this.#cards.get(id).setAttribute("aria-pressed", true);
  }

  #mark(id, element) {
    this.#marks.set(id, [...(this.#marks.get(id) ?? []), element]);
    return element;
  }

  #card(passage, onPassage) {
    const legend = this.#legend;
    const kind = passage.ending
      ? "ending"
      : passage.id === this.#plot.start
        ? "start"
        : passage.kind;
    const about = [
      kind !== "scene" && capital(kind),
      passage.location && capital(legend.nameOf(passage.location)),
    ];
    const card = button(
      ".card",
      () => onPassage(passage),
      { "data-kind": kind, "aria-pressed": false },
      h("span.name", passage.ending && icon("flag"), h("bdi", legend.title(passage))),
      h("span.about", [...about, count(passage.beats.length, "beat")].filter(Boolean).join(" · ")),
      h("span.gist", { dir: "auto" }, passage.summary.slice(0, 140)),
      this.#versions("Residue", this.#plot.residue(passage.id)),
      this.#versions("Variants", this.#plot.variants(passage.id)),
      passage.feasibility === "structural_split" &&
        h("span.versions", h("span.kind", "Structural split")),
    );
    this.#cards.set(passage.id, card);
    return this.#mark(passage.id, card);
  }

  #versions(kind, passages) {
    const tag = ({ id, requires }) => {
      const paths = this.#legend.paths(requires);
      const names = paths.map(({ name }) => name).join(" + ");
      return this.#mark(id, h("span.path", { style: { "--hue": paths[0]?.hue ?? 0 } }, names));
    };
    const more = passages.length - MOST_TAGS;
    const tags = passages.slice(0, MOST_TAGS).map(tag);
    return (
      tags.length > 0 &&
      h("span.versions", h("span.kind", kind), tags, more > 0 && h("span.kind", `+${more}`))
    );
  }

  /** A step that decides nothing and is open to all is only a line. */
  #label(choice, onChoice) {
    const rivals = this.#plot.exits(choice.from);
    const decides = choice.grants.length > 0 || rivals.some(({ label }) => label !== choice.label);
    if (!decides && !choice.requires.length) return null;
    const [path] = this.#legend.paths(choice.grants);
    const label = button(
      decides ? ".option" : ".option.gate-only",
      () => onChoice(choice),
      {
        style: path ? { "--hue": path.hue ?? 0 } : {},
        title: [path?.question, choice.label].filter(Boolean).join("\n"),
      },
      decides && h("span.words", { dir: "auto" }, choice.label),
      this.#legend.needs(choice.requires),
    );
    this.#labels.set(choice.id, label);
    return this.#mark(choice.id, label);
  }
}
