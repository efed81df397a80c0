// The map of a story's passages, and the route that is being traced on it.

import { h, refill } from "../common/dom.js";
import { announce, notify } from "../common/shell.js";
import { count } from "../common/words.js";
import { Chart } from "./chart.js";
import { itinerary, key, passageNotes } from "./itinerary.js";
import { Legend } from "./legend.js";
import { Plot } from "./route.js";
import { Viewport } from "./viewport.js";

/** With `?playthrough=ID`, it opens on the way which that player has come. */
export async function mapView({ server, query }, frame) {
  const play = query.has("playthrough") && server.resume(query.get("playthrough"));
  const [info, tree] = play ? await Promise.all([play.info(), play.tree()]) : [];
  const version = info?.story_version ?? frame.story.ready_version;
  const playbook = await server.playbook(frame.story.id, { version });
  if (!playbook.start) {
    return frame.show(
      h("p.empty.column", "This is an open world: it has no beats, and so no map."),
    );
  }
  const [plot, legend] = [new Plot(playbook), new Legend(playbook)];
  const played = tree?.turns.filter((turn) => turn.on_branch).map((turn) => turn.action.choice_id);
  let steps = plot.walk(played, { onward: !played });
  let selected = steps.at(-1).id;

  const takenIds = (some) => some.map((step) => step.taken?.id);
  const moves = {
    take: (choice) => trace([...takenIds(steps), choice.id]),
    backTo: (step) => trace(takenIds(steps.slice(0, steps.indexOf(step)))),
    /** To a passage, as a player who holds `requires`, and then by the choice `then` if given. */
    seek(id, requires = [], then = null) {
      const found = plot.routeTo(id, requires, takenIds(steps));
      if (!found)
        return notify("No route there was found. Trace part of the way by hand, and try again.", {
          fault: true,
        });
      trace([...found, then], then ? null : id);
    },
  };
  const chart = new Chart(plot, legend, {
    onPassage: ({ id }) => {
      selected = id;
      draw();
      notes.scrollIntoView({ block: "nearest" });
    },
    onChoice: (choice) => moves.seek(choice.from, choice.requires, choice.id),
  });
  const viewport = new Viewport(chart.element, "Map of the passages");
  const route = h("section.route", { "aria-label": "Route" });
  const notes = h("section.passage", { "aria-label": "Passage" });

  function trace(choiceIds, focus) {
    steps = plot.walk(choiceIds);
    selected = focus ?? steps.at(-1).id;
    const fromPanel = document.activeElement.closest(".guide");
    draw();
    const next = route.querySelector('.offer:enabled, .chip[aria-pressed="true"]');
    if (fromPanel && !document.activeElement.closest(".guide")) next.focus();
    viewport.reveal(chart.card(selected));
    announce(`The route reaches ${legend.title(plot.passage(steps.at(-1).id))}.`);
  }

  function draw() {
    chart.light(steps);
    chart.select(selected);
    refill(route, itinerary(steps, plot, legend, moves));
    refill(notes, passageNotes(selected, steps, plot, legend, moves));
  }

  const endings = plot.places.filter((passage) => passage.ending);
  const written = playbook.beats.filter(
    ({ role }) => role !== "residue_beat" && role !== "sidetrack_beat",
  );
  const sizes = [
    ...(version === frame.story.version ? [] : [`Version ${version}`]),
    count(written.length, "beat"),
    count(plot.places.length, "passage"),
    count(endings.length, "ending"),
  ];
  frame.show(
    h(
      "div.atlas",
      viewport.element,
      h("aside.guide", h("p.soft", sizes.join(" · ")), route, notes, key()),
    ),
  );
  viewport.fit(chart.arrange());
  draw();
  viewport.reveal(chart.card(played ? selected : plot.start));
}
