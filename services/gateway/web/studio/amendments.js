// The author's edits at the review gate, until they are sent as one decision.

export class Amendments {
  #review;
  #onChange;
  #summaries;
  /** The summary of a new micro-beat, by the beat that it follows. */
  #added;
  #dropped;
  /** By the place of the section in the review. */
  #orders;
  #arcs;

  /** `onChange` is given plain data, which may be handed back as `kept`. */
  constructor(review, kept, onChange) {
    [this.#review, this.#onChange] = [review, onChange];
    const edits = kept?.beatIds === this.#beatIds ? kept : {};
    this.#summaries = new Map(edits.summaries);
    this.#added = new Map(edits.added);
    this.#dropped = new Map(edits.dropped);
    this.#orders = new Map(edits.orders);
    this.#arcs = new Map(edits.arcs);
  }

  /** The beats as they would be read, each with what has been and may be done to it. */
  beats() {
    const { beats, sections, micro_beats: micros, rewritten } = this.#review;
    const byId = new Map(beats.map((beat) => [beat.id, beat]));
    const microAfter = new Map(micros.map((micro) => [micro.after, micro.id]));
    const microIds = new Set(microAfter.values());
    const standIns = new Map(
      sections.flatMap(({ order, written }, n) =>
        order.map((id, place) => [id, { id: this.#orderOf(n)[place], place, written }]),
      ),
    );
    const described = (id, extra) => ({
      ...byId.get(id),
      summary: this.#summaries.get(id) ?? byId.get(id).summary,
      isRewritten: this.#summaries.has(id) || rewritten.includes(id),
      place: null,
      ...extra,
    });
    return beats.flatMap((slot, n) => {
      if (microIds.has(slot.id)) return [];
      const { id, place = null, written = [] } = standIns.get(slot.id) ?? slot;
      const [micro, summary] = [microAfter.get(id), this.#added.get(id)];
      const beat = described(id, {
        after: slot.after,
        branchesFrom: slot.after.some((parent) => parent !== beats[n - 1]?.id),
        place,
        isLastOfSection: place === written.length - 1,
        isMoved: place !== null && written[place] !== id,
        hasRoomAfter: slot.has_room_after && !micro && summary === undefined,
      });
      const fresh = {
        id: `the micro-beat after ${id}`,
        after: [id],
        paths: [],
        summary,
        place: null,
        isMicro: true,
        isNew: true,
      };
      return [
        beat,
        micro && described(micro, { isMicro: true, isDropped: this.#dropped.has(micro) }),
        summary !== undefined && fresh,
      ].filter(Boolean);
    });
  }

  /** A copy to edit. */
  arc = (arc) => structuredClone(this.#arcs.get(arc.entity_id) ?? arc);

  rewrite = (id, summary) => this.#set(this.#summaries, id, summary);
  addAfter = (id, summary) => this.#set(this.#added, id, summary);
  replaceArc = (arc) => this.#set(this.#arcs, arc.entity_id, arc);

  /** Drops a micro-beat, or keeps one that was dropped. */
  toggle({ id, isNew, isDropped, after }) {
    if (isNew) this.#set(this.#added, after[0], undefined);
    else this.#set(this.#dropped, id, isDropped ? undefined : true);
  }

  move(id, by) {
    const n = this.#review.sections.findIndex(({ order }) => order.includes(id));
    const order = this.#orderOf(n);
    const [from, to] = [order.indexOf(id), order.indexOf(id) + by];
    if (order[to]) this.#set(this.#orders, n, order.with(from, order[to]).with(to, id));
  }

  decision() {
    return {
      orders: [...this.#orders.values()],
      summaries: Object.fromEntries([...this.#summaries].filter(([id]) => !this.#dropped.has(id))),
      drop: [...this.#dropped.keys()],
      add: [...this.#added]
        .filter(([, summary]) => summary.trim())
        .map(([after, summary]) => ({ after, summary })),
      character_arcs: [...this.#arcs.values()],
    };
  }

  /** Edits that were kept for other beats, or another order, no longer apply. */
  get #beatIds() {
    return this.#review.beats.map(({ id }) => id).join("\n");
  }

  #orderOf = (n) => this.#orders.get(n) ?? this.#review.sections[n].order;

  #set(map, key, value) {
    if (value === undefined) map.delete(key);
    else map.set(key, value);
    this.#onChange({
      beatIds: this.#beatIds,
      summaries: [...this.#summaries],
      added: [...this.#added],
      dropped: [...this.#dropped],
      orders: [...this.#orders],
      arcs: [...this.#arcs],
    });
  }
}
