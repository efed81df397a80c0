// What a player would notice in a world, and what differs from the world a turn earlier.

import { say } from "../common/say.js";
import { capital, entitiesOf, namesIn } from "../common/words.js";

const playerIn = (world) => world.characters.find(({ id }) => id === world.player_id);

export function company(world) {
  const here = playerIn(world).location_id;
  return world.characters.filter(
    ({ id, location_id: at }) => here && at === here && id !== world.player_id,
  );
}

const mood = (person) =>
  person.alive
    ? [person.emotional_state, person.physical_state].filter(Boolean).join(", ")
    : say("notes.dead");

/** Each thing that the panel shows, as `{id, name, note, about}`, by section. */
function sections(world) {
  const player = playerIn(world);
  const nameOf = namesIn(entitiesOf(world));
  const entry = ({ id, name, description }, note = "") => ({
    id,
    name: capital(name),
    note,
    about: description,
  });
  const here = company(world);
  const away = world.characters.filter((person) => person !== player && !here.includes(person));
  const place = world.locations.find(({ id }) => id === player.location_id);
  const whereabouts = (person) =>
    person.alive ? person.location_id && nameOf(person.location_id) : say("notes.dead");
  return {
    place: place ? [{ ...entry(place, place.atmosphere), exits: place.exits.map(nameOf) }] : [],
    you: mood(player) ? [entry(player, mood(player))] : [],
    people: here.map((person) => entry(person, mood(person))),
    carried: world.objects
      .filter((item) => item.holder_id === player.id)
      .map((item) => entry(item)),
    threads: world.open_loops
      .filter((loop) => loop.status === "open")
      .map(({ id, description }) => ({ id, name: description })),
    learnt: world.characters.flatMap((person) =>
      person.secrets.map(({ id, text }) => ({
        id: `${person.id} ${id}`,
        name: capital(person.name),
        note: text,
      })),
    ),
    away: away.map((person) => entry(person, whereabouts(person) ?? "")),
  };
}

/** The sections, where each entry has a `change`: "new", "changed", "gone" or none. */
export function news(world, earlier) {
  const now = sections(world);
  if (!earlier) return now;
  const before = sections(earlier);
  const moved = now.place[0]?.id !== before.place[0]?.id;
  const answers = new Map(world.open_loops.map((loop) => [loop.id, loop.resolution_summary]));
  const compare = (name) => {
    const old = new Map(before[name].map((entry) => [entry.id, entry]));
    const kept = now[name].map((entry) => {
      const was = old.get(entry.id);
      old.delete(entry.id);
      return { ...entry, change: !was ? "new" : was.note !== entry.note ? "changed" : null };
    });
    // People who were left behind have not gone anywhere.
    const showsLosses = name === "carried" || name === "threads" || (name === "people" && !moved);
    const lost = (entry) => ({
      ...entry,
      about: "",
      note: name === "threads" ? answers.get(entry.id) : "",
      change: "gone",
    });
    return showsLosses ? [...kept, ...[...old.values()].map(lost)] : kept;
  };
  return {
    ...Object.fromEntries(Object.keys(now).map((name) => [name, compare(name)])),
    away: now.away,
  };
}
