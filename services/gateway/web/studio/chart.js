// The drawing of the passage graph: a card for each passage, and a line for each choice.
// A passage with options stands in a station (stations.js), with its hubs.

import { button, h, svg } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { ONWARD, capital, count } from "../common/words.js";
import { layout, setOut } from "./layout.js";
import { oddsOf, plainly, written } from "./rules.js";
import { Stations, beatRules, deckSize, entryHubs, hubName, ruleLines } from "./stations.js";

const MOST_TAGS = 4;
const MOST_RULES = 5;
/** The key of the card for the story's own options. No passage has an empty id. */
export const ANYWHERE = "";

export class Chart {
  element = h("div.chart", { "aria-busy": true });
  #plot;
  #legend;
  #choices;
  #stations;
  /** By a passage's id, `hub ID`, `deck ID` or `ANYWHERE`. */
  #cards = new Map();
  /** What is laid out: each passage's card, or its station. */
  #nodes = new Map();
  #labels = new Map();
  /** By a passage's or a choice's id, `hub ID` or `option ID`: all that lights up on a route. */
  #marks = new Map();
  #lit = [];
  #parts;
  #selected;

  constructor(plot, legend, { onCard, onChoice, onOption }) {
    [this.#plot, this.#legend] = [plot, legend];
    this.#choices = plot.places.flatMap(({ id }) => plot.exits(id));
    this.#stations = new Stations(plot, {
      mark: (key, element) => this.#mark(key, element),
      hubCard: (hub) => this.#hubCard(hub, onCard),
      deckCard: (deck) =>
        this.#plainCard(`deck ${deck.id}`, onCard, [
          h("span.name", h("bdi", hubName(deck.id))),
          h("span.about", `Deck · ${deckSize(deck)}`),
        ]),
      onOption,
    });
    const inReadingOrder = plot.places.map((passage) => [
      this.#node(passage.id, this.#card(passage, onCard), plot.lastBeat(passage.id)),
      plot.exits(passage.id).map((choice) => this.#label(choice, onChoice)),
    ]);
    const anywhere = () => {
      const face = [h("span.name", "Anywhere"), h("span.about", "Open until the ending")];
      return this.#node(ANYWHERE, this.#plainCard(ANYWHERE, onCard, face));
    };
    const entries = entryHubs(plot).map((id) => {
      const frame = this.#stations.entry(id);
      return frame && this.#nodes.set(`hub ${id}`, frame) && frame;
    });
    const parts = [inReadingOrder, entries, plot.storyOptions.length > 0 && anywhere()];
    this.#parts = parts.flat(Infinity).filter(Boolean);
  }

  /** Measures the cards, so the chart must be on the page. Gives its size and a small likeness. */
  async arrange(signal) {
    await setOut(this.element, this.#parts, signal);
    const sized = (element) => ({
      width: element?.offsetWidth ?? 0,
      height: element?.offsetHeight ?? 0,
    });
    const places = [...this.#nodes.keys()].map((id) => this.#plot.passage(id) ?? { id });
    const numbers = new Map(places.map(({ id }, n) => [id, n]));
    const graph = {
      nodes: places.map(({ id }) => sized(this.#nodes.get(id))),
      edges: this.#choices.map(({ id, from, to }) => ({
        from: numbers.get(from),
        to: numbers.get(to),
        ...sized(this.#labels.get(id)),
      })),
    };
    this.#stations.wire();
    const { width, height, nodes, edges, isPlain } = await layout(graph, signal);
    const put = (element, { x, y }) =>
      element && (element.style.translate = `${Math.round(x)}px ${Math.round(y)}px`);
    places.forEach(({ id }, n) => put(this.#nodes.get(id), nodes[n]));
    this.#choices.forEach(({ id }, n) => put(this.#labels.get(id), edges[n].label));
    const lines = () =>
      this.#choices.map(({ id, requires, if: test }, n) =>
        this.#mark(id, svg(requires.length || test ? "path.gated" : "path", { d: edges[n].path })),
      );
    const blocks = places.map(({ id, ending }, n) =>
      this.#mark(id, svg(ending ? "rect.ending" : "rect", { ...nodes[n], rx: 16 })),
    );
    this.element.prepend(svg("svg.lines", { width, height, "aria-hidden": true }, lines()));
    this.element.ariaBusy = null;
    return { width, height, isPlain, likeness: [lines(), blocks] };
  }

  card = (id) => this.#cards.get(id);

  marked = (id) => this.#marks.get(id) ?? [];

  light(steps) {
    for (const element of this.#lit) element.classList.remove("lit", "open");
    const marked = (ids) => ids.flatMap(this.marked);
    const keysOf = ({ game: { passage, ways, told } }) => [
      ...(passage ? [passage] : []),
      ...ways.flatMap(({ id, from }) => [id, from]),
      ...told.flatMap(({ kind, id }) => (kind === "passage" ? id : `${kind} ${id}`)),
    ];
    const taken = marked(steps.flatMap(keysOf));
    const offered = steps.at(-1).game.choices();
    const dealt = (id) => (this.#plot.card(id) ? [`hub ${id}`] : []);
    const open = marked(offered.flatMap(({ id }) => [id, `option ${id}`, ...dealt(id)]));
    for (const element of taken) element.classList.add("lit");
    for (const element of open) element.classList.add("open");
    this.#lit = [...taken, ...open];
  }

  select(id) {
    this.#selected?.setAttribute("aria-pressed", false);
    (this.#selected = this.#cards.get(id))?.setAttribute("aria-pressed", true);
  }

  #mark(id, element) {
    this.#marks.set(id, [...(this.#marks.get(id) ?? []), element]);
    return element;
  }

  #node(id, card, beat) {
    const options = beat ? this.#plot.beatOptions(beat.id) : this.#plot.storyOptions;
    const isStation = options.length > 0 || beat?.draw;
    this.#nodes.set(id, isStation ? this.#stations.frame(card, options, beat) : card);
    return this.#nodes.get(id);
  }

  #plainCard(key, onCard, face) {
    const card = button(
      ".card",
      () => onCard(key),
      { "data-kind": "hub", "aria-pressed": false },
      face,
    );
    this.#cards.set(key, card);
    return this.#mark(key, card);
  }

  #hubCard(hub, onCard) {
    const place = hub.location && capital(this.#legend.nameOf(hub.location));
    const card = this.#plot.card(hub.id);
    const kind = card ? capital(oddsOf(card)) : this.#plot.entries.has(hub.id) ? "Entry" : "Hub";
    return this.#plainCard(`hub ${hub.id}`, onCard, [
      h("span.name", h("bdi", hubName(hub.id))),
      h("span.about", [kind, place].filter(Boolean).join(" · ")),
      h("span.gist", { dir: "auto" }, this.#gist([hub])),
      this.#rules([hub]),
    ]);
  }

  #gist(beats) {
    const texts = beats.map(({ summary, text }) => summary || text || "");
    const plain = texts.map((text) => plainly(this.#plot.words.get(text) ?? [text]));
    return plain.join(" ").slice(0, 140);
  }

  #rules(beats) {
    const lines = beats.flatMap(beatRules);
    const more = lines.length - MOST_RULES;
    // The last may be the `until`, which is the one that a reader of the map most needs.
    if (more > 0) lines.splice(MOST_RULES - 1, more, `… ${more} more`);
    return lines.length > 0 && h("span.rules", ruleLines(lines));
  }

  #card(passage, onCard) {
    const legend = this.#legend;
    const kind = passage.ending
      ? "ending"
      : passage.id === this.#plot.playbook.start
        ? "start"
        : passage.kind;
    const about = [
      kind !== "scene" && capital(kind),
      passage.location && capital(legend.nameOf(passage.location)),
    ];
    const card = button(
      ".card",
      () => onCard(passage.id),
      { "data-kind": kind, "aria-pressed": false },
      h("span.name", passage.ending && icon("flag"), h("bdi", legend.title(passage))),
      h("span.about", [...about, count(passage.beats.length, "beat")].filter(Boolean).join(" · ")),
      h("span.gist", { dir: "auto" }, this.#gist(legend.beats(passage))),
      this.#rules(legend.beats(passage)),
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
    const hasOptions = this.#plot.beatOptions(this.#plot.lastBeat(choice.from).id).length > 0;
    const decides =
      choice.grants.length > 0 ||
      rivals.some(({ label }) => label !== choice.label) ||
      (hasOptions && choice.label !== ONWARD);
    if (!decides && !choice.requires.length && !choice.if) return null;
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
      choice.if && ruleLines([`if ${written(choice.if)}`]),
    );
    this.#labels.set(choice.id, label);
    return this.#mark(choice.id, label);
  }
}
