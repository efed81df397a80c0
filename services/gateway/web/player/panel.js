// The side panel: place, people, inventory and open threads, with what the last turn changed.

import { button, fill, h, refill } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { count } from "../common/words.js";
import { news } from "./news.js";

const SECTIONS = [
  { name: "you", heading: "You", new: "changed" },
  { name: "people", heading: "People here", none: "You are alone.", gone: "left" },
  { name: "carried", heading: "You carry", none: "Nothing." },
  { name: "threads", heading: "Open threads", none: "Nothing is left hanging.", gone: "closed" },
  { name: "learnt", heading: "You have learnt" },
  { name: "away", heading: "Elsewhere" },
];

export class Panel {
  #body = h("div");
  #tally = h("span.tally", { hidden: true });
  #unfolded = new Set();

  // On a narrow screen it is a popover. On a wide one, the style sheet keeps it open.
  toggle = h(
    "button.quiet.notes-toggle",
    { type: "button", popovertarget: "notes" },
    icon("notes"),
    "Notes",
    this.#tally,
  );
  element = h(
    "aside.notes",
    { id: "notes", popover: true, "aria-label": "Notes" },
    button(
      ".quiet.notes-toggle",
      () => this.element.hidePopover(),
      { "aria-label": "Close the notes" },
      icon("close"),
    ),
    this.#body,
  );

  draw(world, earlier) {
    const shown = news(world, earlier);
    refill(
      this.#body,
      shown.place.map(place),
      SECTIONS.map((section) => this.#section(section, shown[section.name])),
    );
    const changes = Object.values(shown)
      .flat()
      .filter((entry) => entry.change).length;
    this.#tally.hidden = !changes;
    fill(
      this.#tally,
      h("span", { "aria-hidden": true }, changes),
      h("span.unseen", count(changes, "change")),
    );
  }

  #section(section, entries) {
    if (!entries.length && !section.none) return null;
    return h(
      `section.${section.name}`,
      { "aria-label": section.heading },
      h("h2.eyebrow", section.heading),
      entries.length
        ? h(
            "ul",
            entries.map((entry) => this.#entry(section, entry)),
          )
        : h("p.none", section.none),
    );
  }

  #entry(section, { id, name, note, about, change }) {
    const line = [
      h("bdi.name", name),
      change && [" ", badge(section[change] ?? change)],
      note && [" ", h("bdi.note", note)],
    ];
    const ontoggle = ({ target }) =>
      target.open ? this.#unfolded.add(id) : this.#unfolded.delete(id);
    const folded = () =>
      h(
        "details",
        { open: this.#unfolded.has(id), ontoggle },
        h("summary", { "data-key": id }, line),
        h("p", { dir: "auto" }, about),
      );
    return h("li", { "data-change": change }, about ? folded() : line);
  }
}

const badge = (word) => h("span.badge", word);

const place = ({ name, note, about, exits, change }) =>
  h(
    "section.place",
    { "aria-label": "Place" },
    h("h2.eyebrow", "Place"),
    h("p.where", h("bdi", name), change && [" ", badge(change)]),
    about && h("p", { dir: "auto" }, about),
    note && h("p.note", { dir: "auto" }, note),
    exits.length > 0 && h("p.note", `Leads to ${new Intl.ListFormat("en-GB").format(exits)}.`),
  );
