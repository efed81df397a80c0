// The author's edits at the review gate, until they are sent as one decision.

import { fit, wordsOf } from "./unsaved.js";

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

  /** `onChange` is given plain data or null, which may be handed back as `kept`, to any review. */
  constructor(review, kept, onChange) {
    [this.#review, this.#onChange] = [review, onChange];
    const [edits, misfits] = fit(kept, review);
    this.misfits = misfits;
    this.isFromEarlier = Boolean(kept) && kept.etag !== review.etag;
    this.#summaries = new Map(Object.entries(edits.summaries));
    this.#added = new Map(edits.micro_beats.map(({ after, summary }) => [after, summary]));
    this.#dropped = new Map(
      review.micro_beats
        .filter(({ after }) => edits.dropped_after.includes(after))
        .map(({ id, after }) => [id, after]),
    );
    this.#orders = new Map(edits.orders.map(({ order }) => [this.#sectionOf(order[0]), order]));
    this.#arcs = new Map(edits.character_arcs.map((arc) => [arc.entity_id, arc]));
    if (kept) this.#save();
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
      summary: this.#summaries.get(id)?.now ?? wordsOf(byId.get(id)),
      rival:
        this.#summaries.has(id) &&
        this.#summaries.get(id).was !== wordsOf(byId.get(id)) &&
        wordsOf(byId.get(id)),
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

  rewrite(id, now) {
    const saved = wordsOf(this.#review.beats.find((beat) => beat.id === id));
    const was = this.#summaries.get(id)?.was ?? saved;
    this.#set(this.#summaries, id, now === saved ? undefined : { was, now });
  }

  addAfter = (id, summary) => this.#set(this.#added, id, summary);
  replaceArc = (arc) => this.#set(this.#arcs, arc.entity_id, arc);

  /** Drops a micro-beat, or keeps one that was dropped. */
  toggle({ id, isNew, isDropped, after }) {
    if (isNew) this.#set(this.#added, after[0], undefined);
    else {
      const micro = this.#review.micro_beats.find((each) => each.id === id);
      this.#set(this.#dropped, id, isDropped ? undefined : micro.after);
    }
  }

  move(id, by) {
    const n = this.#sectionOf(id);
    const order = this.#orderOf(n);
    const [from, to] = [order.indexOf(id), order.indexOf(id) + by];
    if (order[to]) this.#set(this.#orders, n, order.with(from, order[to]).with(to, id));
  }

  decision() {
    return {
      orders: [...this.#orders.values()],
      summaries: Object.fromEntries(
        [...this.#summaries]
          .filter(([id]) => !this.#dropped.has(id))
          .map(([id, { now }]) => [id, now]),
      ),
      drop: [...this.#dropped.keys()],
      add: [...this.#added]
        .filter(([, summary]) => summary.trim())
        .map(([after, summary]) => ({ after, summary })),
      character_arcs: [...this.#arcs.values()],
    };
  }

  #sectionOf(id) {
    return this.#review.sections.findIndex(({ order }) => order.includes(id));
  }

  #orderOf = (n) => this.#orders.get(n) ?? this.#review.sections[n].order;

  #set(map, key, value) {
    if (value === undefined) map.delete(key);
    else map.set(key, value);
    this.#save();
  }

  #save() {
    const { misfits } = this;
    const summaries = [...Object.entries(misfits.summaries), ...this.#summaries];
    const added = [...this.#added].map(([after, summary]) => ({ after, summary }));
    const lists = {
      micro_beats: [...misfits.micro_beats, ...added],
      dropped_after: [...this.#dropped.values()],
      orders: [...misfits.orders, ...[...this.#orders.values()].map((order) => ({ order }))],
      character_arcs: [...misfits.character_arcs, ...this.#arcs.values()],
    };
    const hasAny = [summaries, ...Object.values(lists)].some((list) => list.length);
    const { etag } = this.#review;
    this.#onChange(hasAny ? { etag, summaries: Object.fromEntries(summaries), ...lists } : null);
  }
}
