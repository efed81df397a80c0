// Keeps a playthrough's state current from its events.
//
// - Chunks are provisional. They show only for the open turn's latest attempt, and only if that
//   attempt was heard from its start. The completed turn replaces them.
// - Any event may repeat what is already known, and a reply may come before or after its event.
// - A turn may end unannounced, so while one is open, silence is answered by asking for it.

import { Unavailable, sleep } from "./wire.js";

const QUIET_MS = 3000;

export class Watch {
  #play;
  #onChange;
  #until;
  #state = { info: null, head: null, choices: [], telling: null, failed: null, online: true };
  #ended = new Set();
  /** The attempt being shown, and whether none of its chunks was missed. */
  #attempt = 0;
  #whole = false;
  #heardAt = 0;
  /** Counts the changes to `choices`, so that a slow reply cannot put back older ones. */
  #offers = 0;

  constructor(play, onChange) {
    [this.#play, this.#onChange] = [play, onChange];
  }

  async run(signal) {
    const done = new AbortController();
    const until = (this.#until = AbortSignal.any([signal, done.signal].filter(Boolean)));
    try {
      await Promise.all([this.#listen(until), this.#askWhenQuiet(until)]);
    } catch (error) {
      if (!signal?.aborted) throw error;
    } finally {
      done.abort();
    }
  }

  /** Takes in a turn from a reply, which the events may have overtaken. */
  learn(turn) {
    if (this.#state.info && !this.#ended.has(turn.id)) this.#take(turn);
  }

  moveTo(head) {
    if (!this.#state.info) return;
    this.#change({ head, choices: head.choices, failed: null });
    // An earlier turn has the choices that it was told with, and canon has settled since.
    const asked = this.#offers;
    const update = (info) =>
      asked === this.#offers && info.head_id === head.id && this.#change({ choices: info.choices });
    // Those are still accepted, so they can stand if the question goes unanswered.
    this.#play.info({ signal: this.#until }).then(update, () => {});
  }

  #take(turn) {
    const { telling } = this.#state;
    const isBeingTold = telling?.turn.id === turn.id;
    if (turn.status !== "open") {
      this.#ended.add(turn.id);
      const offered = turn.id === this.#state.head?.id ? {} : { choices: turn.choices };
      const outcome =
        turn.status === "failed" ? { failed: turn } : { head: turn, ...offered, failed: null };
      this.#change({ ...outcome, telling: isBeingTold ? null : telling });
    } else if (!isBeingTold && !this.#ended.has(turn.id)) {
      [this.#attempt, this.#whole, this.#heardAt] = [0, false, Date.now()];
      this.#change({ telling: { turn, leadIn: "", chunks: [] }, failed: null });
    }
  }

  async #listen(signal) {
    const onOnline = (online) => online !== this.#state.online && this.#change({ online });
    for (;;) {
      const info = await this.#info(signal);
      const { head, open_turn: open, failed_turn: failed = null, last_event_id: lastId } = info;
      for (const turn of [head, failed]) if (turn) this.#ended.add(turn.id);
      [this.#attempt, this.#whole, this.#heardAt] = [0, false, Date.now()];
      const telling = open && { turn: open, leadIn: "", chunks: [] };
      this.#change({ info, head, choices: info.choices, telling, failed, online: true });
      // The start of an open turn lies behind the end of the log, so replay up to it.
      let awaited = open?.id;
      const after = open ? null : lastId;
      for await (const event of this.#play.events({ after, signal, onOnline })) {
        if (event.type === "resync") break;
        if (awaited && event.turn_id !== awaited && !this.#ended.has(awaited)) continue;
        awaited = null;
        this.#hear(event);
      }
    }
  }

  async #info(signal) {
    for (;;) {
      try {
        return await this.#play.info({ signal });
      } catch (error) {
        if (!(error instanceof Unavailable && this.#state.info)) throw error;
        this.#change({ online: false });
        await sleep(QUIET_MS, signal);
      }
    }
  }

  #hear({ type, turn_id: id, data }) {
    if (["turn.started", "turn.completed", "turn.failed"].includes(type)) this.#take(data);
    if (type === "head.moved") this.moveTo(data);
    const { head, telling } = this.#state;
    if (type === "world.updated") {
      const settled = { head: { ...head, extraction: data.extraction } };
      const offered = data.choices && { choices: data.choices };
      this.#change(head?.id === id ? { ...settled, ...offered } : {});
    }
    if (telling?.turn.id !== id) return;
    this.#heardAt = Date.now();
    if (type === "turn.started") this.#whole = true;
    if (type === "turn.restarted") this.#begin(data.attempt);
    if (type === "turn.chunk" && this.#whole) this.#add(data);
  }

  #begin(attempt) {
    if (attempt <= this.#attempt) return;
    [this.#attempt, this.#whole] = [attempt, true];
    this.#change({ telling: { ...this.#state.telling, chunks: [] } });
  }

  #add({ text, speaker, pending, attempt }) {
    this.#begin(attempt);
    if (attempt !== this.#attempt) return;
    const { telling } = this.#state;
    const more = pending ? { leadIn: text } : { chunks: [...telling.chunks, { speaker, text }] };
    this.#change({ telling: { ...telling, ...more } });
  }

  async #askWhenQuiet(signal) {
    for (;;) {
      await sleep(QUIET_MS / 3, signal);
      const { telling } = this.#state;
      if (!telling || Date.now() - this.#heardAt < QUIET_MS) continue;
      try {
        this.learn(await this.#play.turn(telling.turn.id, { signal }));
      } catch (error) {
        if (!(error instanceof Unavailable)) throw error;
      }
      this.#heardAt = Date.now();
    }
  }

  #change(fields) {
    if (fields.choices) this.#offers++;
    this.#state = { ...this.#state, ...fields };
    this.#onChange(this.#state);
  }
}
