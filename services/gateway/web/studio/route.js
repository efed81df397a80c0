// The play rule, as `fablewire.shared.play` has it, and routes traced by it.
// A route is the list of choices taken from the start.

/** A search gives up after this many positions, since forty dilemmas make too many to try. */
const MOST_POSITIONS = 200_000;

export const holds = (flags, gated) => gated.requires.every((flag) => flags.has(flag));

const granting = (flags, choice) =>
  choice.grants.length ? new Set([...flags, ...choice.grants]) : flags;

export class Plot {
  #passages;
  #exits;
  #variants;
  #residue;

  constructor(playbook) {
    this.start = playbook.start;
    /** Those that a player can stand in, in an order that no choice runs against. */
    this.places = playbook.passages.filter((passage) => !passage.variant_of && !passage.precedes);
    this.#passages = new Map(playbook.passages.map((passage) => [passage.id, passage]));
    this.#exits = Map.groupBy(playbook.choices, (choice) => choice.from);
    this.#variants = Map.groupBy(playbook.passages, (passage) => passage.variant_of);
    this.#residue = Map.groupBy(playbook.passages, (passage) => passage.precedes);
  }

  passage = (id) => this.#passages.get(id);
  exits = (id) => this.#exits.get(id) ?? [];
  variants = (id) => this.#variants.get(id) ?? [];
  residue = (id) => this.#residue.get(id) ?? [];

  /** The residue that fits, then the one variant that fits, or else the passage itself. */
  readings(id, flags) {
    const variants = this.variants(id).filter((each) => holds(flags, each));
    const residue = this.residue(id).filter((each) => holds(flags, each));
    return [...residue, ...(variants.length ? variants : [this.passage(id)])];
  }

  /**
   * A step `{id, flags, readings, open, taken}` for each passage entered. It follows the choices
   * with these ids for as long as one is open, and with `onward` goes on to the next real fork.
   */
  walk(choiceIds, { onward = true } = {}) {
    const [wanted, steps] = [new Set(choiceIds), []];
    for (let [id, flags] = [this.start, new Set()]; ;) {
      const open = this.exits(id).filter((choice) => holds(flags, choice));
      const taken =
        open.find((choice) => wanted.has(choice.id)) ??
        (onward && open.length === 1 ? open[0] : null);
      steps.push({ id, flags, readings: this.readings(id, flags), open, taken });
      if (!taken) return steps;
      [id, flags] = [taken.to, granting(flags, taken)];
    }
  }

  /**
   * The ids of choices that lead to a passage with some flags held, or null if none were found.
   * It keeps to the `preferred` choices wherever it can.
   */
  routeTo(target, requires, preferred = []) {
    // For each passage that leads to the target, the flags that can still matter from there.
    const matter = new Map([[target, new Set(requires)]]);
    const useful = (id) => this.exits(id).filter((choice) => matter.has(choice.to));
    for (const { id } of this.places.toReversed()) {
      const later = useful(id).map((choice) => [...choice.requires, ...matter.get(choice.to)]);
      if (id !== target && later.length) matter.set(id, new Set(later.flat()));
    }
    const [liked, seen] = [new Set(preferred), new Set()];
    const pending = matter.has(this.start) ? [{ id: this.start, flags: new Set(), way: null }] : [];
    while (pending.length && seen.size < MOST_POSITIONS) {
      const { id, flags, way } = pending.pop();
      if (id === target && holds(flags, { requires })) return unwound(way);
      const position = JSON.stringify([id, [...matter.get(id)].filter((flag) => flags.has(flag))]);
      if (seen.has(position)) continue;
      seen.add(position);
      const open = useful(id).filter((choice) => holds(flags, choice));
      for (const choice of open.reverse().sort((a, b) => liked.has(a.id) - liked.has(b.id))) {
        pending.push({
          id: choice.to,
          flags: granting(flags, choice),
          way: { choice, before: way },
        });
      }
    }
    return null;
  }
}

function unwound(way) {
  const ids = [];
  for (; way; way = way.before) ids.push(way.choice.id);
  return ids.reverse();
}
