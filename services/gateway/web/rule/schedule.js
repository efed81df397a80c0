// The story's schedule, for playing with no server. It follows `fablewire.memory.rules.schedule`.

/** @import { Game } from "../rule.js" */
/** @import { StoryCanon } from "./canon.js" */
/** @import { Effect, Injection } from "./playbook.js" */

/** How long the opening, or a choice, takes in the world. */
export const TURN_SECONDS = 300;
const TOLD_AT_ONCE = 4;
const URGENCY = ["critical", "high", "medium", "low"];

/** @param {{effects: Effect[]}[]} told */
const secondsSkipped = (told) =>
  told.flatMap(({ effects }) => effects).reduce((sum, { seconds = 0 }) => sum + seconds, 0);

/** The world's clock, and what is waiting on it. It never changes. */
export class Schedule {
  /**
   * @param {Injection[]} untold
   * @param {ReadonlyMap<string, number>} timers When each that has been set going falls due.
   */
  constructor(untold, clock = 0, timers = new Map()) {
    this.untold = untold;
    this.clock = clock;
    this.timers = timers;
  }

  /**
   * A move's turn, with whatever falls due in it told and applied.
   * @param {Game} moved @param {number} seconds @param {Game} [before] None for the opening.
   */
  told(moved, seconds, before) {
    const { due, schedule } = this.#after(moved, { seconds, isOpening: !before });
    // An ending keeps the last word.
    const early = due.filter(({ awareness }) => awareness === "interruption" || moved.ending);
    const late = due.filter((injection) => !early.includes(injection));
    const news = (/** @type {Injection} */ { id, text }) =>
      (before ?? moved).said(`event::${id}`, text);
    const script = [...early.map(news), ...moved.script, ...late.map(news)];
    const canon = /** @type {StoryCanon} */ (moved.canon).applying(due.flatMap((d) => d.effects));
    const { told, ways } = moved;
    const game = Object.assign(moved.withCanon(canon), { told, ways, script: moved.script });
    // A fault in what is now on offer is this turn's.
    game.choices();
    return { game, script, schedule };
  }

  /**
   * What falls due in the turn that led to `game`, and the schedule once that has been told.
   * @param {Game} game @param {{seconds: number, isOpening: boolean}} turn
   */
  #after(game, { seconds, isOpening }) {
    const told = game.told.flatMap(({ kind, beats }) =>
      beats.flatMap(({ id }) => game.plot.part(kind, id) ?? []),
    );
    const now = this.clock + seconds + secondsSkipped(told);
    const due = this.untold
      .filter((injection) => this.#hasCome(injection, game, now))
      .sort((a, b) => URGENCY.indexOf(a.urgency) - URGENCY.indexOf(b.urgency))
      .slice(0, TOLD_AT_ONCE);

    const clock = now + secondsSkipped(due);
    const untold = this.untold.filter((injection) => !due.includes(injection));
    const passages = game.told.filter(({ kind }) => kind === "passage");
    const read = new Set(passages.flatMap(({ beats }) => beats.map(({ id }) => id)));
    const timers = new Map(this.timers);
    for (const { id, after_beat: beat, after_seconds: wait } of untold)
      if (beat === null ? isOpening : read.has(beat)) timers.set(id, clock + wait);
    return { due, schedule: new Schedule(untold, clock, timers) };
  }

  /** @param {Injection} injection @param {Game} game @param {number} now */
  #hasCome({ id, requires, awareness, location_id: place, after_seconds: wait }, game, now) {
    const dueAt = this.timers.get(id);
    if (dueAt === undefined || !requires.every((flag) => game.flags.has(flag))) return false;
    if (awareness !== "will_hear" || place === null) return now >= dueAt;
    return (wait > 0 && now >= dueAt) || game.canon.says("at", place);
  }
}
