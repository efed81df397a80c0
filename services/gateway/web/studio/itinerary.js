// The words beside the map: the route so far, and all that one passage can say.

import { button, h } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { capital, count } from "../common/words.js";
import { holds } from "./route.js";

const prose = (lines) => lines.map((line) => h("p", { dir: "auto" }, line));

export function itinerary(steps, plot, legend, moves) {
  const last = steps.at(-1);
  const dilemmaOf = (choice) => legend.paths(choice.grants)[0] ?? {};
  const fork = (choice, ...content) => {
    const { hue, question } = dilemmaOf(choice);
    return h(
      "li",
      { style: hue ? { "--hue": hue } : {} },
      question && h("p.soft", question),
      content,
    );
  };
  const decided = (step) => {
    const back = { "aria-label": `Take back: ${step.taken.label}`, title: "Take back" };
    return fork(
      step.taken,
      h(
        "p.taken",
        h("bdi", step.taken.label),
        button(".quiet", () => moves.backTo(step), back, icon("undo")),
      ),
    );
  };
  const offer = (choice) => {
    const shut = !holds(last.flags, choice);
    const missing = choice.requires.filter((flag) => !last.flags.has(flag));
    return button(
      ".offer",
      () => moves.take(choice),
      { disabled: shut },
      h("bdi", choice.label),
      legend.needs(missing),
    );
  };
  // A shut choice is shown only if it is a real one, and not another way to the same words.
  const labels = new Set(last.open.map(({ label }) => label));
  const onOffer = plot
    .exits(last.id)
    .filter((choice) => holds(last.flags, choice) || !labels.has(choice.label));
  const toEnding = (passage) =>
    button(
      ".chip",
      () => moves.seek(passage.id),
      { "aria-pressed": passage.id === last.id, "data-key": passage.id },
      icon("flag"),
      legend.title(passage),
    );
  const readings = steps.flatMap((step) => step.readings);
  const whole = h("div.reading");
  const ontoggle = () =>
    whole.replaceChildren(
      ...readings.map((each) => h("div", { "data-passage": each.id }, prose(legend.text(each)))),
    );
  return [
    h("h2", "Trace a route"),
    h(
      "ol.forks",
      steps.filter((step) => step.taken && step.open.length > 1).map(decided),
      onOffer.length > 0 && fork(onOffer[0], onOffer.map(offer)),
    ),
    h("p.eyebrow", last.open.length ? "Or find a way to an ending" : "Endings"),
    h("div.row", plot.places.filter((passage) => passage.ending).map(toEnding)),
    h(
      "details",
      { ontoggle },
      h("summary", `Read this route: ${count(readings.length, "passage")}`),
      whole,
    ),
  ];
}

export function passageNotes(id, steps, plot, legend, moves) {
  const passage = plot.passage(id);
  const read = new Set(steps.find((step) => step.id === id)?.readings);
  const version = (each) =>
    h(
      read.has(each) ? "li.read" : "li",
      h(
        "p.row",
        h("span.eyebrow", each.kind),
        legend.needs(each.requires),
        read.has(each)
          ? h("span.soft", "on this route")
          : button(".link", () => moves.seek(id, each.requires), "Trace"),
      ),
      prose(each.kind === "variant" ? [each.colour] : legend.text(each)),
    );
  const versions = [...plot.residue(id), ...plot.variants(id)];
  const cast = passage.entities.map(legend.nameOf).map(capital);
  return [
    h("h2", { dir: "auto" }, legend.title(passage)),
    h("p.soft", h("code", passage.beats.join(", "))),
    cast.length > 0 && h("p.soft", `With ${cast.join(", ")}`),
    !read.size &&
      h(
        "p",
        button("", () => moves.seek(id), "Trace a route here"),
      ),
    versions.length > 0 && h("ul.versions", versions.map(version)),
    h("div.reading", prose(legend.text(passage))),
  ];
}

const KEY = {
  Choice:
    "A coloured label. Each dilemma has its own colour. Click one to trace a route through it.",
  Gate: "A dashed line with a lock: only for players who took that path.",
  Residue: "A line read before the passage, by players who took that path.",
  Variant: "The passage as it is told to players who took that path.",
  "Dashed card": "A detour that decides nothing, and rejoins at once.",
};

export const key = () =>
  h(
    "details.key",
    h("summary", "How to read the map"),
    h(
      "dl",
      Object.entries(KEY).map(([term, meaning]) => [h("dt", term), h("dd.soft", meaning)]),
    ),
  );
