// One turn: it runs the program from a position until a step stops it or ends the story.

import { Halt, StoryFault, WrongKind, halt } from "./fault.js";
import { textOf, titleFrom } from "./lines.js";
import { Machine, WORK_OF_KEEPING, WORK_OF_TELLING } from "./machine.js";
import { Output, tidy } from "./output.js";
import { plain, spell, wholeIn } from "./values.js";

/** @import { Frame, Locals, Offer, OfferStep, Numbered, Told } from "../rule.js" */
/** @import { Choice, Datum, Ending, Expression, Instruction } from "./playbook.js" */
/** @import { Source, Value, Words } from "./playbook.js" */

const DEEPEST = 200;
const ASIDES = "anywhere-in-a-script";
const AFTER_AN_ASIDE = new Map([["stop", "script-goes-on"]]);

/** @param {Instruction} step */
const isQuiet = (step) =>
  step.step === "assign"
    ? Boolean(step.local)
    : ["offer", "branch", "jump", "gather", "stop", "end"].includes(step.step);

/** Makes one move, on a copy of a game. */
export class Turn extends Machine {
  #output = new Output((work) => this.spend(work));
  /** @type {{frame: Frame, stack: Frame[]}[]} */
  #gatherers = [];
  /** @type {{step: OfferStep, locals: Locals}[]} */
  #passed = [];
  /** @type {Ending | null} */
  #ending = null;
  /** The passage that the next beat belongs to. @type {Told | null} */
  #open = null;
  /** The choice that was taken, until the passage that it leads to is entered.
   * @type {Choice | null} */
  #way = null;
  /** Of the latest step. @type {Source | undefined} */
  #at;
  /** @type {Offer | null} */
  #fallback = null;
  /** How often each step's offer has been made for the coming stop. @type {Map<string, number>} */
  #times = new Map();
  /** Those that were kept for the next offer. @type {string[]} */
  #labelTags = [];
  /** The entry in hand began in this turn. */
  #isEntering = false;

  /** @param {string} id */
  take(id) {
    const { game, plot } = this;
    const made = game.offers.find((each) => each.id === id);
    const aside = this.#asides().find((each) => each.id === id);
    if (aside) {
      const frame = this.guarded(() => this.#frame(game.step));
      this.#gatherers.push({ frame, stack: game.stack });
      Object.assign(game, { routine: aside.to, step: 0, locals: AFTER_AN_ASIDE });
    } else if (this.#choose(id, made) && plot.countsTurns) game.turns++;
    return this.run();
  }

  /** The story's own hidden options, if a script's choices stand here. */
  #asides() {
    const code = this.plot.routines.get(ASIDES);
    if (!code || !this.game.offers.length || this.#handOf().length) return [];
    return code.flatMap(({ step }) => (step.step === "offer" ? [step] : []));
  }

  /** @param {string} name */
  enter(name) {
    const { game, plot } = this;
    const { routine, step, locals, stack, offers, hub, entry, beneath } = game;
    game.beneath = { routine, step, locals, stack, offers, hub, entry, beneath };
    game.canon = game.canon.entering?.() ?? game.canon;
    Object.assign(game, { entry: name, hub: null, locals: new Map(), stack: [] });
    this.#startAt(this.guarded(() => plot.entries.get(name) ?? halt()));
    if (plot.countsTurns) game.turns++;
    this.#isEntering = true;
    return this.run();
  }

  /** @param {Record<string, Value>} values */
  set(values) {
    for (const name of this.plot.variables.keys()) {
      if (!Object.hasOwn(values, name)) continue;
      this.run();
      if (!this.#ending) this.guarded(() => this.setState(name, values[name]));
    }
    return this.run();
  }

  run() {
    const stop = this.guarded(() => this.#runWhile(() => true));
    this.guarded(() => this.#handOver(true));
    if (stop?.step === "stop" && stop.resume) this.#startAt(stop.resume);
    const { game } = this;
    if (game.beneath?.beneath) {
      game.beneath = game.beneath.beneath;
      game.canon = game.canon.leaving?.("replaced") ?? game.canon;
    }
    game.told = game.told.filter(({ colour, beats }) => colour || beats.length);
    return game;
  }

  /** Runs for as long as nothing happens. */
  look() {
    const stop = this.game.offers.length ? null : this.guarded(() => this.#runWhile(isQuiet));
    const isDue = Boolean(stop && !isQuiet(stop));
    const asides = this.guarded(() => this.#asides().filter((step) => this.holds(step.if))).map(
      ({ id }) => ({ id, offer: id, label: "", hidden: true, tags: [], locals: new Map(), stack: [] }),
    );
    const [offers, passed] = isDue ? [[], []] : [[...this.game.offers, ...asides], this.#passed];
    return { offers, passed: this.#ending ? [] : passed, ending: this.#ending, isDue };
  }

  /** @template T @param {() => T} work */
  guarded(work) {
    try {
      return work();
    } catch (error) {
      if (error instanceof WrongKind && this.plot.hasScript)
        throw new StoryFault("it used a value of the wrong kind", this.#at);
      throw error instanceof Halt ? new StoryFault(error.message, this.#at) : error;
    }
  }

  /** Gives the step at which it halted, and stays at it.
   * @param {(step: Instruction) => boolean} allows */
  #runWhile(allows) {
    const { game } = this;
    while (game.routine !== null) {
      const here = this.#code(game.routine)[game.step];
      if (!here) {
        this.#finishGathering();
        continue;
      }
      this.#at = here.step.at;
      this.spend(1);
      if (!allows(here.step) || !this.#do(here)) return here.step;
    }
  }

  /** Whether the turn goes on. @param {Numbered} here */
  #do({ step, next, otherwise }) {
    const { game } = this;
    switch (step.step) {
      case "branch":
        if (!this.holds(step.if)) next = otherwise;
        break;
      case "offer":
        this.#offer(step);
        break;
      case "assign":
        this.assign(step);
        break;
      case "write":
      case "tag":
      case "mark":
      case "keep":
        this.#putOut(step);
        break;
      case "count":
        this.countIn("counts", step.name);
        if (step.dated) this.own("dates").set(step.name, game.turns);
        break;
      case "seed":
        game.seed = String(wholeIn(this.kept(step.value)));
        this.own("rolled").clear();
        break;
      case "command": {
        this.spend(WORK_OF_TELLING);
        const args = (step.args ?? []).map((each) => plain(this.kept(each)));
        this.#output.command({ id: step.id, command: step.name, args });
        break;
      }
      case "fail":
        return halt(step.reason);
      case "jump":
        [game.routine, next] = [this.#named(step.to), 0];
        if (step.unwind) game.stack = [];
        break;
      case "draw": {
        const onward = this.#draw(step);
        if (onward) [game.routine, next] = [onward, 0];
        break;
      }
      case "gather":
        this.#gatherers.push({ frame: this.#frame(next), stack: game.stack });
        [game.routine, next] = [step.to, 0];
        break;
      case "call":
        this.#call(step);
        return true;
      case "return":
        if (game.entry && !game.stack.length && !step.to) return this.#stop({ empty: "end" });
        this.#return(step);
        return true;
      case "stop":
        return this.#stop(step);
      case "end":
        [this.#ending, game.offers] = [this.#endingOf(step), []];
        return false;
      default: {
        const { canon } = game;
        this.#perform(step);
        this.spend(WORK_OF_TELLING + (game.canon === canon ? 0 : (game.canon.work ?? 0)));
      }
    }
    game.step = next;
    return true;
  }

  /** With no offers. @param {string} routine */
  #startAt(routine) {
    Object.assign(this.game, { routine, step: 0, offers: [] });
    [this.#fallback, this.offered] = [null, 0];
    this.#times.clear();
  }

  /** Whether the program has such an offer. @param {string} id @param {Offer} [made] */
  #choose(id, made) {
    const [{ game }, offer] = [this, this.plot.offer(made?.offer ?? id)];
    if (!offer) return false;
    if (made) [game.locals, game.stack] = [made.locals, made.stack];
    if (offer.grants?.length) game.flags = new Set([...game.flags, ...offer.grants]);
    this.#startAt(offer.to);
    this.#way = this.plot.choice(id);
    return true;
  }

  /** Whether the turn goes on: after a gather, by a fallback, or from beneath an entry.
   * @param {{empty?: "end" | "fail", id?: string}} step */
  #stop({ empty, id = "" }) {
    if (this.#gatherers.length) {
      this.#finishGathering();
      return true;
    }
    if (this.game.offers.length) {
      if (this.#handOf().length) this.#relabel();
      return false;
    }
    if (this.#fallback) return this.#choose(this.#fallback.id, this.#fallback);
    if (empty === "fail") halt("it ran out of content");
    if (this.game.entry && (empty || this.#isEntering)) {
      this.#leaveEntry();
      return true;
    }
    if (empty && !this.plot.entries.size) this.#ending = this.#endingOf({ step: "end", id });
    return false;
  }

  #leaveEntry() {
    const { game } = this;
    const waiting = game.beneath ?? halt();
    this.#handOver(true);
    Object.assign(game, waiting, { offers: [...waiting.offers] });
    if (game.offers.length && this.#isSpent()) [game.step, game.offers] = [0, []];
    game.canon = game.canon.leaving?.("ended") ?? game.canon;
    [this.#open, this.#isEntering, this.offered] = [null, false, game.offers.length];
  }

  /** The offers are a hand, of which a card has been used up since it was dealt. */
  #isSpent() {
    const { offers, counts } = this.game;
    const spent = this.#handOf().filter(({ id, once }) => once && counts.get(id));
    return spent.some((card) => offers.some(({ id }) => id === card.id));
  }

  /** The deck's cards, if the offers that wait here are a hand. */
  #handOf() {
    const draw = this.#code(this.game.routine ?? halt())[0]?.step;
    return draw?.step === "draw" ? draw.cards : [];
  }

  /** The game or an entry may have changed what a hand's labels print. */
  #relabel() {
    this.game.offers = this.game.offers.map((card) => {
      try {
        return { ...card, label: this.fill(this.plot.card(card.id)?.label ?? "") || card.label };
      } catch {
        return card;
      }
    });
  }

  /** @param {string} routine */
  #code(routine) {
    return this.plot.routines.get(routine) ?? halt();
  }

  /** @param {string | Expression} target */
  #named(target) {
    if (typeof target === "string") return target;
    const name = this.kept(target);
    if (typeof name === "string" && this.plot.routines.has(name)) return name;
    return this.plot.hasScript
      ? halt("it diverted to something that is no place in the story")
      : halt();
  }

  /** @param {number} step @returns {Frame} */
  #frame(step) {
    const { routine, locals, stack } = this.game;
    if (stack.length + this.#gatherers.length >= DEEPEST)
      halt(`its calls are nested over ${DEEPEST} deep`);
    this.spend(WORK_OF_KEEPING);
    return { routine: routine ?? "", step, locals };
  }

  /** @param {Extract<Instruction, {step: "call"}>} step */
  #call({ to, args, function: isFunction }) {
    const { game } = this;
    const [routine, stack] = [this.#named(to), [...game.stack, this.#frame(game.step)]];
    Object.assign(game, { routine, step: 0, locals: this.#arguments(args), stack });
    if (isFunction) this.#output.enterFunction(stack.length);
  }

  /** @param {Record<string, Expression>} args @returns {Map<string, Datum>} */
  #arguments(args = {}) {
    return new Map(Object.entries(args).map(([name, each]) => [name, this.kept(each)]));
  }

  /** @param {Extract<Instruction, {step: "return"}>} step */
  #return({ value: result, to, args }) {
    const { game } = this;
    const top = game.entry ? { routine: game.routine ?? "", step: 0, locals: new Map() } : null;
    const caller = game.stack.at(-1) ?? top ?? halt("it returned, with no call to return from");
    const value = result ? this.kept(result) : false;
    const [onward, given] = [to && this.#named(to), this.#arguments(args)];
    const { step: call, next } = this.#code(caller.routine)[caller.step];
    this.#output.leave(game.stack.length);
    Object.assign(game, caller, { step: next, stack: game.stack.slice(0, -1) });
    if (onward) {
      for (const [name, each] of given) this.bind(name, each);
      [game.routine, game.step] = [onward, 0];
    } else if (call.step === "call" && call.into) this.setLocal(call.into, value);
  }

  #finishGathering() {
    const { frame, stack } = this.#gatherers.pop() ?? halt("it ran out of content");
    Object.assign(this.game, frame, { stack });
  }

  /** @param {OfferStep} step */
  #offer(step) {
    const [{ id, hidden = false }, { offers, locals, stack }] = [step, this.game];
    const keptTags = this.#labelTags.splice(0);
    this.#passed.push({ step, locals });
    if (!this.holds(step.if)) return;
    this.spend(WORK_OF_KEEPING);
    const written = this.plot.option(id) ?? this.plot.card(id) ?? this.plot.choice(id);
    const label = this.fill(step.label ?? written?.label ?? halt());
    const tags = [...keptTags, ...this.#tags(step.tags).map(tidy)];
    const made = { id, offer: id, label, hidden, tags, locals, stack };
    this.offered++;
    if (step.fallback) return void (this.#fallback ??= made);
    const times = (this.#times.get(id) ?? 0) + 1;
    this.#times.set(id, times);
    offers.push(times > 1 ? { ...made, id: `${id}#${times}` } : made);
  }

  /** The routine to go to, unless it has offered a hand.
   * @param {Extract<Instruction, {step: "draw"}>} step */
  #draw({ cards, die, hand, empty }) {
    this.spend(cards.length);
    const open = cards.filter((card) => this.holds(card.if));
    const left = new Set(open);
    while (left.size && open.length - left.size < (hand || 1)) {
      this.spend(cards.length);
      const among = [...left];
      const sides = among.reduce((sum, { weight = 1 }) => sum + weight, 0);
      let face = this.roll(sides, die, among);
      left.delete(among.find(({ weight = 1 }) => (face -= weight) <= 0) ?? halt());
    }
    const dealt = open.filter((card) => !left.has(card));
    if (!(hand && dealt.length)) return dealt[0]?.to ?? empty;
    for (const { id, to } of dealt) this.#offer({ step: "offer", id, to });
  }

  /** @param {Extract<Instruction, {step: "end"}>} step @returns {Ending} */
  #endingOf({ id, part, untold, title }) {
    if (!part && this.game.namedEnding) return this.game.namedEnding;
    const told = part && (this.plot.part(part, id) ?? halt());
    const ending = told ? (told.ending ?? { id, title: "" }) : { id, title };
    const words = told && !ending.title && !untold ? this.fill(told.text || told.summary) : "";
    return { id: ending.id, title: ending.title || titleFrom(words) || this.plot.playbook.title };
  }

  // A script's output

  /** @param {Extract<Instruction, {step: "write" | "tag" | "mark" | "keep"}>} step */
  #putOut(step) {
    const [output, depth] = [this.#output, this.game.stack.length];
    if (step.step === "write") {
      this.#writeStep(step);
      if (step.newline) output.newline(depth);
    } else if (step.step === "tag") this.#writeTag(step.words);
    else if (step.step === "keep") {
      const { text, tags } = output.keep();
      this.setLocal(step.into, text);
      if (step.label) this.#labelTags = tags;
    } else if (step.mark === "newline") output.newline(depth);
    else if (step.mark === "glue") output.glue();
    else if (step.mark === "capture") output.capture(step.string);
    else output.markTag(step.mark);
  }

  /** @param {Extract<Instruction, {step: "write"}>} step */
  #writeStep({ id, line = id, words, keep, capture, verbatim }) {
    if (verbatim && this.#output.isVerbatim) return this.#write(verbatim, line);
    if (keep) {
      const { text, tags } = this.#output.keep();
      this.setLocal(keep, text);
      for (const tag of tags) this.#writeTag([tag]);
    }
    if (!words.length) this.#output.claim(line);
    this.#write(words, line);
    if (capture) this.#output.capture();
  }

  /** @param {Words} words */
  #writeTag(words) {
    this.#output.markTag("open_tag");
    this.#write(words, "");
    this.#output.markTag("close_tag");
  }

  /** @param {Words} words @param {string} id */
  #write(words, id) {
    for (const part of words) {
      const isPrinted = typeof part !== "string";
      if (isPrinted && part.either) {
        this.#write(part.either[this.holds(part.value) ? 0 : 1], id);
        continue;
      }
      const text = this.counted(isPrinted ? spell(this.kept(part.value)) : part);
      this.#output.write(text, id, this.game.stack.length, isPrinted);
    }
  }

  /** @param {boolean} isWhole */
  #handOver(isWhole) {
    for (const told of this.#output.handOver(isWhole)) {
      this.game.script.push(told);
      if ("command" in told) continue;
      this.spend(WORK_OF_TELLING);
      this.#addBeat(told.id, textOf(told.pieces));
    }
  }

  // Telling and staging

  /** @param {Instruction} step */
  #perform(step) {
    const { game } = this;
    this.#handOver(step.step === "tell" || step.step === "say" || !this.plot.hasScript);
    if (step.step === "tell") this.#tell(step.part, step.id ?? "");
    else if (step.step === "stage") this.#stage(step);
    else if (step.step === "effect") game.canon = game.canon.applying?.(step.changes) ?? game.canon;
    else if (step.step === "say") {
      const tags = this.#tags(step.tags);
      this.#addBeat(step.id, this.#say(step.id, step.words, () => tags));
    } else halt();
  }

  /** @param {string} part @param {string} id */
  #tell(part, id) {
    const { game, plot } = this;
    if (part === "opening") {
      const colour = this.#say("::opening", plot.playbook.opening);
      game.told.push({ kind: part, id, colour, beats: [] });
    } else if (part === "passage") {
      const colour = this.#say(id, (plot.passage(id) ?? halt()).colour);
      game.told.push((this.#open = { kind: part, id, colour, beats: [] }));
    } else {
      const beat = plot.part(part, id) ?? halt();
      const isAside = part === "option" || part === "hub";
      if (part === "hub") game.hub = id;
      if (part !== "residue") game.canon = game.canon.telling?.(part, beat) ?? game.canon;
      const base = isAside ? `${part}::${id}` : id;
      const words = this.#say(base, beat.text ?? beat.summary, () => this.#tags(beat.tags));
      if (!isAside) return this.#addBeat(id, words);
      game.told.push({ kind: part, id, colour: "", beats: [{ id, words }] });
      this.#open = null;
    }
  }

  /** @param {string} id @param {string | Words} words @param {() => string[]} tags */
  #say(id, words, tags = () => []) {
    const pieces = this.pieces(words);
    const text = this.counted(textOf(pieces).trim());
    this.game.script.push({ id, pieces, tags: tags() });
    return text;
  }

  /** @param {(string | Words)[]} tags */
  #tags(tags = []) {
    return tags.map((tag) => this.fill(tag)).filter(Boolean);
  }

  /** @param {string} id @param {string} words */
  #addBeat(id, words) {
    const { told, passage } = this.game;
    if (!this.#open)
      told.push((this.#open = { kind: "passage", id: passage, colour: "", beats: [] }));
    this.#open.beats.push({ id, words });
  }

  /** @param {Extract<Instruction, {step: "stage"}>} step */
  #stage({ move, id = "", place, cast = [], title = "" }) {
    const { game, plot } = this;
    this.#open = null;
    if (move === "ending") return void (game.namedEnding = { id, title });
    if (move === "scene") {
      game.canon = game.canon.setting?.(place, cast) ?? game.canon;
      return;
    }
    if (move === "aside" && game.hub) return;
    if (move === "rejoin") {
      const hub = id ? (plot.hub(id) ?? halt()) : undefined;
      game.canon = game.canon.rejoining?.(hub) ?? game.canon;
      game.hub = id || game.hub;
      return;
    }
    game.canon = game.canon.staging?.(move, place) ?? game.canon;
    if (move !== "aside") game.hub = null;
    if (move !== "enter") return;
    const leadsHere = (/** @type {Choice} */ way) => way.to === id && !plot.offer(way.id)?.grants;
    const way = this.#way ?? plot.exits(game.passage).find(leadsHere);
    if (way) game.ways.push(way);
    [game.passage, this.#way] = [id, null];
  }
}
