// What a player can do in a game, and how a saved move is recognised once the story is revised.
//
// An id proves nothing: an author may reuse one, and those made from words shift as words repeat.
// A move is the one that was saved only if two of these three are as they were: its label, what
// comes of it, and the beat, hub or place in a script that offers it.

import { textOf } from "../rule.js";
import { admits } from "../rule/actions.js";
import { digest } from "../rule/signs.js";

/** @import { Game, Offer, Plot } from "../rule.js" */
/** @import { Expression, Value } from "../rule/playbook.js" */

/**
 * @typedef {object} Move A choice, a hidden option, or the game's own: an entry or a setting.
 * @property {string} id
 * @property {string} label
 * @property {string} meaning What it is, in terms that outlast its id.
 * @property {string[]} among The meanings of all that was on offer.
 * @property {string[]} [at] The id of the beat or hub that offered it, and a digest of its words.
 * @property {string} [outcome] A digest of what it tells and does, if it tells anything.
 * @property {boolean} [turnsPage] It was the only way on, and decided nothing.
 * @property {boolean} [ended] The game ended with it. Only a saved move says.
 * @property {Value} [value] Of a variable.
 */

/** An offer of a script's, which has no beat or hub. @param {Game} game @param {string} id */
const scripted = ({ plot, offers }, id) =>
  plot.hasScript ? offers.find((each) => each.id === id) : undefined;

/** @param {Game} game @param {string} key Of an offer. */
function placeOf(game, key) {
  const [{ plot, hub, passage, routine }, made] = [game, scripted(game, key)];
  // Its step's id is made from its knot and its own words, unless it has a name. The last line
  // that was told before it outlasts a new name for the knot.
  const line = made && game.script.findLast((said) => "pieces" in said);
  if (made) return [made.offer, digest(routine), ...(line ? [digest(textOf(line.pieces))] : [])];
  if (!hub && !passage) return ["", ""];
  const { id, text, summary } = hub ? plot.hub(hub) : plot.lastBeat(passage);
  return [id, digest(text || summary || id)];
}

/** @param {Expression} expression @returns {Expression} */
const withoutDice = ({ op, value, args }) => ({ op, value, args: args?.map(withoutDice) });

/** The statements that the program runs before it tells a part, and where an option then goes.
 * Saved games hold digests of these, so they are spelt as a story's outline has them.
 * @param {Plot} plot @param {string} routine @param {string} id */
function rulesOf(plot, routine, id) {
  const steps = (plot.routines.get(routine) ?? []).map(({ step }) => step);
  const told = steps.findIndex((step) => step.step === "tell" && step.id === id);
  const first = steps.findLastIndex(
    (step, n) => n < told && (step.step !== "assign" || step.local),
  );
  const assigns = steps.slice(first + 1, told).filter((step) => step.step === "assign");
  const statements = assigns.map(({ name, value }) => ({ name, value: withoutDice(value) }));
  const [next] = steps.slice(told + 1);
  const go = next?.step === "jump" ? /^hub:(.*)/s.exec(String(next.to))?.[1] : undefined;
  return {
    statements: statements.length ? statements : null,
    go: next?.step === "stage" ? next.move : go,
  };
}

/** With the author's temporaries, which are all that tells one thread's offer from another's.
 * @param {Plot} plot @param {Offer} made */
function scriptedOutcome(plot, { offer, locals }) {
  const steps = plot.routines.get(plot.offer(offer).to) ?? [];
  const words = steps.flatMap(({ step }) => (step.step === "write" ? step.words : []));
  const own = words.filter((part) => typeof part === "string" && part.trim());
  const named = [...locals].filter(([name]) => !name.startsWith("$"));
  return own.length ? digest(own, named) : undefined;
}

/** @param {Game} game @param {string} id */
function outcomeOf(game, id) {
  const [{ plot }, made] = [game, scripted(game, id)];
  if (made) return scriptedOutcome(plot, made);
  const [way, offer] = [plot.choice(id), plot.offer(id)];
  const told = way ? plot.beat(plot.passage(way.to).beats[0]) : (plot.option(id) ?? plot.hub(id));
  const words = told?.text || told?.summary;
  if (!words) return undefined;
  const { statements, go } = rulesOf(plot, offer.to, told.id);
  const grants = way && (offer.grants ?? []);
  return digest(words, statements, told.effects, go, Boolean(told.ending), grants);
}

/** @param {Plot} plot @param {string} id Of an offer. */
export function meaningOf(plot, id) {
  const [way, grants] = [plot.choice(id), plot.offer(id)?.grants];
  return !way ? `option ${id}` : grants ? `path ${grants.join(" ")}` : `page ${way.to}`;
}

/** @param {Move} move */
export const kindOf = ({ meaning }) => meaning.split(" ", 1)[0];

/** Whether the game made it, and not the player. @param {Move} move */
export const isTheGames = (move) => ["entry", "variable"].includes(kindOf(move));

/** What is on offer, in order. @param {Game} game @returns {Move[]} */
export function offers(game) {
  const choices = game.choices();
  const among = choices.map(({ id }) => meaningOf(game.plot, scripted(game, id)?.offer ?? id));
  return choices.map(({ id, label }, n) => ({
    id,
    label,
    meaning: among[n],
    among,
    at: placeOf(game, id),
    outcome: outcomeOf(game, id),
    turnsPage: among.length === 1 && among[n].startsWith("page "),
  }));
}

/** The options that are never offered, and could be set off now.
 * @param {Game} game @returns {Move[]} */
export function hiddenMoves(game) {
  return game.hidden().map((id) => {
    const step = scripted(game, id)?.offer ?? id;
    const { says = [], when_player: deed } = game.plot.option(id) ?? game.plot.offer(step);
    return {
      id,
      label: says[0] ?? deed ?? id,
      meaning: `option ${step}`,
      among: [],
      at: placeOf(game, id),
      outcome: outcomeOf(game, id),
    };
  });
}

/** @param {string} id @param {Value} value @returns {Move} */
export const setting = (id, value) => ({
  id,
  label: `${id} = ${value}`,
  meaning: `variable ${id}`,
  among: [],
  value,
});

/** @param {string} id @returns {Move} */
export const entering = (id) => ({ id, label: id, meaning: `entry ${id}`, among: [] });

/** Whether the game may give a variable this value. @param {Game} game @param {Move} move */
function canSet(game, { id, value }) {
  const variable = game.plot.variables.get(id);
  if (game.ending || !(variable?.set_by || variable?.free)) return false;
  // A number is held to its new range.
  return typeof value === "number" ? typeof variable.start === "number" : admits(variable, value);
}

/** @param {Move} saved @param {Move} move */
function isAlike({ label, outcome, at, meaning, among }, move) {
  // An earlier release saved neither the place nor the outcome.
  const isThere = at
    ? at.some((mark, n) => mark === move.at?.[n])
    : meaning === move.meaning || among.length === move.among.length;
  const signs = [label === move.label, outcome && outcome === move.outcome, isThere];
  return signs.filter(Boolean).length >= 2;
}

/**
 * The move that is open now and is the saved one, if there is no doubt of it.
 * @param {Move} saved @param {Game} game
 * @param {boolean} isGone Its meaning is nowhere in the story. One that is only shut has no heir.
 */
export function recognised(saved, game, isGone) {
  if (saved.value !== undefined) return canSet(game, saved) ? saved : undefined;
  if (kindOf(saved) === "entry")
    return !game.ending && game.plot.entries.has(saved.id) ? saved : undefined;
  const alike = [...offers(game), ...hiddenMoves(game)]
    .filter(({ meaning }) => (isGone ? !saved.among.includes(meaning) : meaning === saved.meaning))
    .filter((move) => isAlike(saved, move));
  const named = alike.filter(({ label }) => label === saved.label);
  const best = named.length ? named : alike;
  return best.length === 1 ? best[0] : best.find(({ id }) => id === saved.id);
}
