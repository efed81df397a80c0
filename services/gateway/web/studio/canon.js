// The world at the head, and how each thing in it came to be as it is.

import { button, h } from "../common/dom.js";
import { capital, spoken } from "../common/words.js";
import { badge } from "./parts.js";

const UNLISTED = new Set([
  "id",
  "kind",
  "name",
  "inventory_ids",
  "place_id",
  "created_in_scene",
  "resolved_in_scene",
]);
const HOLD_IDS = new Set([
  "location_id",
  "holder_id",
  "place_id",
  "pile_id",
  "inside",
  "exits",
  "witnesses",
]);
const SENTENCES = new Set(["goals", "beliefs", "claims", "features", "secrets"]);
const BOND = "relationships.";

export async function canonView({ play, world, nameOf, chosen, choose, linkTo }) {
  const threads = world.open_loops.map((loop) => ({
    ...loop,
    kind: "thread",
    name: loop.description,
    description: "",
  }));
  const groups = {
    Characters: world.characters,
    Locations: world.locations,
    Objects: world.objects,
    Factions: world.factions,
    Threads: threads,
  };
  const everything = Object.values(groups).flat();
  const entity =
    everything.find(({ id }) => id === chosen) ??
    everything.find(({ id }) => id === world.player_id);
  const history = await play.history(entity.id);

  const link = ({ id, name, alive, gone, status, count }) =>
    h(
      "li",
      button(
        ".node",
        () => choose(id),
        { "aria-current": id === entity.id, "data-key": id },
        h(
          "span",
          h("bdi", capital(name)),
          " ",
          id === world.player_id && badge("player", "accent"),
          alive === false && badge("dead"),
          count > 0 && badge(String(count)),
          gone && badge("gone"),
          status === "resolved" && badge("resolved"),
        ),
      ),
    );
  const group = ([heading, members]) =>
    members.length > 0 && [h("p.eyebrow", heading), h("ul", members.map(link))];
  const bonds = world.relationships.flatMap((bond) => {
    const pair = [bond.character_a, bond.character_b];
    return pair.includes(entity.id) ? [[BOND + pair.find((id) => id !== entity.id), bond]] : [];
  });
  const inside = world.objects.find(({ id }) => id === entity.place_id)?.id ?? null;
  const traits = [...Object.entries({ ...entity, inside }), ...bonds]
    .filter(([trait]) => !UNLISTED.has(trait))
    .map(([trait, value]) => [label(trait, nameOf), written(trait, value, nameOf)])
    .filter(([, text]) => text);
  return [
    h("nav.index", { "aria-label": "Entities" }, Object.entries(groups).map(group)),
    h(
      "article.detail",
      { "aria-label": entity.name },
      h(
        "header",
        h("p.eyebrow", `${entity.kind} · ${entity.id}`),
        h("h2", { dir: "auto" }, capital(entity.name)),
      ),
      h(
        "dl.traits",
        traits.map(([name, text]) => [h("dt", name), h("dd", { dir: "auto" }, text)]),
      ),
      h("h3", "History"),
      history.length
        ? h(
            "ol.history",
            { "aria-label": "History" },
            history.map((entry) => historyItem(entry, nameOf, linkTo)),
          )
        : h("p.soft", "Nothing has changed since the story began."),
    ),
  ];
}

const label = (trait, nameOf) =>
  trait.startsWith(BOND)
    ? `With ${nameOf(trait.slice(BOND.length))}`
    : capital(spoken(trait.replace(/^(facts|details)\.|_id$/g, "")));

/** Any trait as text, which is empty if the trait has nothing to say. */
function written(trait, value, nameOf) {
  if (value === null) return "";
  if (Array.isArray(value))
    return value
      .map((each) => written(trait, each, nameOf))
      .join(SENTENCES.has(trait) ? "\n" : ", ");
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value !== "object") return HOLD_IDS.has(trait) ? nameOf(value) : String(value);
  if (trait === "secrets") return value.text + (value.disclosed ? " (disclosed)" : "");
  const { character_a: a, character_b: b, perspective_a: ofA, perspective_b: ofB, ...rest } = value;
  const pairs = trait.startsWith(BOND)
    ? [...Object.entries(rest), [`${nameOf(a)}’s view`, ofA], [`${nameOf(b)}’s view`, ofB]]
    : Object.entries(value);
  return pairs
    .flatMap(([key, text]) => (text ? `${key.replaceAll("_", " ")}: ${text}` : []))
    .join("\n");
}

function historyItem(
  { tick, scene_id: turnId, source, evidence, witnesses, changes },
  nameOf,
  linkTo,
) {
  const difference = ([trait, { old, new: now }]) => {
    const texts = (value, other) => {
      const isList = Array.isArray(value) && Array.isArray(other);
      const others = new Set(isList ? other.map((each) => JSON.stringify(each)) : []);
      return written(
        trait,
        isList ? value.filter((each) => !others.has(JSON.stringify(each))) : value,
        nameOf,
      );
    };
    const [lost, gained] = [texts(old, now), texts(now, old)];
    return h(
      "p",
      h("span.soft", label(trait, nameOf)),
      " ",
      lost && [h("del", lost), " "],
      gained && h("ins", gained),
    );
  };
  return h(
    "li",
    h(
      "p.row",
      h("a", { href: linkTo("turns", turnId) }, `Turn ${tick}`),
      badge(source),
      witnesses.length > 0 && h("span.soft", `seen by ${witnesses.map(nameOf).join(", ")}`),
    ),
    Object.entries(changes)
      .filter(([trait]) => !trait.endsWith("_in_scene") && trait !== "kind")
      .map(difference),
    evidence && h("blockquote", { dir: "auto" }, evidence),
  );
}
