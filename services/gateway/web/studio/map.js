// The map of a story's passages or knots, and the route that is being traced on it.

import { button, fill, h, refill } from "../common/dom.js";
import { announce, attempt, href, notify } from "../common/shell.js";
import { count } from "../common/words.js";
import { Plot } from "../rule.js";
import { Chart } from "./chart.js";
import { cardNotes, endingsOf, itinerary, key } from "./itinerary.js";
import { Legend } from "./legend.js";
import { retrace, walk } from "./routes/steps.js";
import { ScriptChart } from "./script/chart.js";
import { Script, TOP } from "./script/knots.js";
import { SCRIPT_KEY, knotNotes, scriptSizes } from "./script/notes.js";
import { firstCard, hubName } from "./stations.js";
import { annotate, scopes, summary } from "./statistics.js";
import { Viewport } from "./viewport.js";
import { partOnCard } from "./writing/places.js";

/** With `?playthrough=ID`, it opens on the way which that player has come. */
export async function mapView({ server, query, signal }, frame) {
  const play = query.has("playthrough") && server.resume(query.get("playthrough"));
  const [info, played] = play ? await Promise.all([play.info(), play.turns()]) : [];
  const version = info?.story_version ?? frame.story.ready_version;
  const playbook = await (play ? play.playbook() : server.playbook(frame.story.id, { version }));
  const plot = new Plot(playbook);
  const first = firstCard(plot);
  if (!first) {
    return frame.show(
      h("p.empty.column", "This is an open world: it has no beats, and so no map."),
    );
  }
  const scope = frame.story && query.get("stats");
  const stats = scope && (await server.stats(frame.story.id, scope === "all" ? {} : { version }));
  const legend = new Legend(playbook);
  const retraced = played && retrace(plot, played, legend.canonTests);
  let steps = retraced?.steps ?? walk(plot, []);
  const script = first === TOP ? new Script(plot) : null;
  const cardOf = (game) => {
    if (script) return script.knotsIn(game).at(-1) ?? TOP;
    const hub = game.hub ?? (!game.passage && game.told.findLast(({ kind }) => kind === "hub")?.id);
    return hub ? `hub ${hub}` : game.passage || first;
  };
  let selected = cardOf(steps.at(-1).game);
  let search = new AbortController();

  const movesOf = (some) => some.map((step) => step.move);
  const moves = {
    make: (move) => attempt(() => trace([...movesOf(steps), move])),
    backTo: (step) => trace(movesOf(steps.slice(0, steps.indexOf(step)))),
    reroll(step, die, face) {
      const turned = { ...step.move, rolls: step.move.rolls.with(die, face) };
      attempt(() => trace(movesOf(steps).with(steps.indexOf(step), turned)));
    },
    seek: (goal) => attempt(() => seek(goal)),
  };
  const onCard = (card) => {
    selected = card;
    draw();
    notes.scrollIntoView({ block: "nearest" });
  };
  const chart = script
    ? new ScriptChart(script, onCard)
    : new Chart(plot, legend, {
        onCard,
        onChoice: (way) => moves.seek({ way: way.id }),
        onOption: (option) => moves.seek({ options: [option.id] }),
      });
  const titles = new Map(
    script
      ? [...script.knots].map(([id, { name }]) => [id, name])
      : plot.places.map((each) => [each.id, legend.title(each)]),
  );
  if (stats) annotate(chart, plot, titles, stats);
  const viewport = new Viewport(chart.element, "Map of the passages");
  const searching = h("div.searching", { role: "status" });
  const route = h("section.route", { "aria-label": "Route" });
  const notes = h("section.passage", { "aria-label": "Passage" });

  function stopSearching() {
    search.abort();
    fill(searching);
  }

  async function seek(goal) {
    stopSearching();
    search = new AbortController();
    fill(searching, "Looking for a route… ", button(".link", stopSearching, "Stop"));
    const wanted = AbortSignal.any([signal, search.signal]);
    const asked = { goal, traced: movesOf(steps), signal: wanted };
    const asking = play ? play.route(asked) : server.route(frame.story.id, { ...asked, version });
    const { outcome, moves: found } = await asking.finally(() => wanted.aborted || fill(searching));
    wanted.throwIfAborted();
    const form = plot.passage(goal.passage);
    if (outcome === "found") return trace(found, form?.variant_of ?? form?.precedes ?? form?.id);
    const verdict =
      outcome === "gave_up"
        ? "The search gave up. There may still be a route: trace part of the way by hand, and try again."
        : "No route leads there.";
    notify(verdict, { fault: true });
  }

  function trace(made, focus) {
    stopSearching();
    document.querySelector(".notice.fault")?.remove();
    steps = walk(plot, made);
    const { game } = steps.at(-1);
    selected = focus ?? cardOf(game);
    const fromPanel = document.activeElement.closest(".guide");
    draw();
    const next = route.querySelector('.offer:enabled, .chip[aria-pressed="true"]');
    if (fromPanel && !document.activeElement.closest(".guide")) next?.focus();
    reveal(selected);
    const place = game.hub ? hubName(game.hub) : (titles.get(cardOf(game)) ?? "the game’s next move");
    announce(`The route reaches ${game.ending?.title ?? place}.`);
  }

  function reveal(card) {
    viewport.reveal(chart.card(card).closest(".place") ?? chart.card(card));
  }

  function showCard(card) {
    selected = card;
    draw();
    reveal(card);
  }

  function draw() {
    chart.light(steps);
    chart.select(selected);
    refill(route, itinerary(steps, plot, legend, moves));
    const [heading, ...rest] = script
      ? knotNotes(script.knots.get(selected), moves)
      : cardNotes(selected, steps, plot, legend, moves);
    const { kind, id } = script ? { kind: "knot", id: selected } : partOnCard(plot, selected);
    const source = frame.story && href`#/stories/${frame.story.id}/source?kind=${kind}&id=${id}`;
    refill(notes, heading, source && h("p", h("a", { href: source }, "Go to its line")), rest);
  }

  const sizes = [
    ...(version === frame.story?.version ? [] : [`Version ${version}`]),
    ...(script ? scriptSizes(script) : outlineSizes(plot, legend)),
    ...(playbook.unproved ? ["unproved"] : []),
  ];
  frame.show(
    h(
      "div.atlas",
      viewport.element,
      h(
        "aside.guide",
        h("p.soft", sizes.join(" · ")),
        frame.story && scopes(frame.story.id, query, version),
        stats && summary(stats, plot, titles, showCard),
        searching,
        route,
        notes,
        key(script ? SCRIPT_KEY : undefined),
      ),
    ),
  );
  draw();
  viewport.fit(await chart.arrange(signal));
  // Only the lines are new. The panel may be in use already.
  chart.light(steps);
  reveal(played || steps.length > 1 ? selected : first);
  if (retraced?.missed)
    notify(
      `${count(retraced.missed, "turn")} could not be traced on this version, so the route may differ from the player’s.`,
    );
}

function outlineSizes(plot, legend) {
  const { beats, options } = plot.playbook;
  const cards = plot.decks.flatMap((deck) => deck.cards).length;
  const hubs = (plot.playbook.hubs?.length ?? 0) - cards;
  const written = beats.filter(({ role }) => role !== "residue_beat" && role !== "sidetrack_beat");
  return [
    count(written.length, "beat"),
    count(plot.places.length, "passage"),
    ...(hubs ? [count(hubs, "hub")] : []),
    ...(cards ? [count(cards, "card")] : []),
    ...(options ? [count(options.length, "option")] : []),
    count(endingsOf(plot, legend).length, "ending"),
  ];
}
