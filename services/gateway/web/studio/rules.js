// Conditions and statements, as their author would write them.

/** @import { Beat, Expression, Playbook, Statement, Words } from "../rule/playbook.js" */

export const CANON_TESTS = ["carrying", "alive", "here", "at"];
const COMPARISONS = ["==", "!=", "<", "<=", ">", ">="];
const LOOSEST_FIRST = [["or"], ["and"], ["not"], COMPARISONS, ["sum"], ["minus"]];
const IDENTIFIER = /^[\p{XID_Start}_]\p{XID_Continue}*$/u;

/** @param {Expression} expression */
const binding = ({ op, args }) =>
  args ? LOOSEST_FIRST.findIndex((ops) => ops.includes(op)) : LOOSEST_FIRST.length;

/** @param {Expression} expression @returns {string} */
export function written(expression) {
  const { op, value, args = [] } = expression;
  const words = args.map((each) =>
    binding(each) <= binding(expression) ? `(${written(each)})` : written(each),
  );
  if (op === "value" || op === "var") return String(value);
  if (op === "took") return IDENTIFIER.test(String(value)) ? String(value) : `took("${value}")`;
  if (op === "not") return `not ${words[0]}`;
  if (op === "minus") return `-${words[0]}`;
  if (op === "sum") return words.join(" + ").replaceAll("+ -", "- ");
  return words.length ? words.join(` ${op} `) : `${op}(${value})`;
}

/** @param {Statement} statement */
export function stated({ name, value }) {
  const [first, term, more] = (value.op === "sum" && value.args) || [];
  if (!term || more || first.op !== "var" || first.value !== name)
    return `${name} = ${written(value)}`;
  const [taken] = (term.op === "minus" && term.args) || [];
  return taken ? `${name} -= ${written(taken)}` : `${name} += ${written(term)}`;
}

/** The `if` and the `do` of a beat, a hub or an option, a line for each. @param {Beat} beat */
export const rulesOf = (beat) => [
  ...(beat.if ? [`if ${written(beat.if)}`] : []),
  ...(beat.do ?? []).map(stated),
];

/** @param {Expression} [expression] @returns {Expression[]} */
export const leavesOf = (expression) =>
  expression?.args?.flatMap(leavesOf) ?? (expression ? [expression] : []);

/** Every condition, statement and filled-in value. @param {Playbook} playbook */
export function expressionsOf({ beats, choices, hubs = [], options = [], words = {} }) {
  /** @param {Words} parts @returns {Expression[]} */
  const inWords = (parts) =>
    parts.flatMap((part) =>
      typeof part === "string" ? [] : [part.value, ...(part.either ?? []).flatMap(inWords)],
    );
  const told = [...beats, ...hubs, ...options];
  return [
    ...told.flatMap((each) => [each.if, each.until, ...(each.do ?? []).map(({ value }) => value)]),
    ...choices.map((choice) => choice.if),
    ...Object.values(words).flatMap(inWords),
  ].filter((each) => each !== undefined);
}

/** Each test of canon that a story makes, once. @param {Playbook} playbook */
export function canonTests(playbook) {
  const leaves = expressionsOf(playbook).flatMap(leavesOf);
  const tests = leaves.filter(({ op }) => CANON_TESTS.includes(op));
  return [...new Map(tests.map((test) => [written(test), test])).values()];
}

/** Words with no conditions in them, as if each held. @param {Words} words @returns {string} */
export const plainly = (words) =>
  words
    .map((part) => {
      if (typeof part === "string") return part;
      return part.either ? plainly(part.either[0]) : `{${written(part.value)}}`;
    })
    .join("");
