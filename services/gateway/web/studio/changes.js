// A change to canon, in words.

import { h } from "../common/dom.js";
import { capital, duration, spoken } from "../common/words.js";

/**
 * @typedef {object} Change
 * @property {string} op
 * @property {string} entity_id
 * @property {string} other_id
 * @property {string} field
 * @property {string} value
 * @property {number} [count]
 * @property {number} [seconds]
 */

/**
 * @param {Change} change @param {(id: string) => string} nameOf
 * @param {string} [href] Where the name of its subject leads.
 */
export function changeWords(change, nameOf, href) {
  const { op, entity_id: id, other_id: other, field, value, count, seconds } = change;
  // Past forms agree with any name, "You" and "Silver coins" among them.
  /** @type {Record<string, (() => string) | undefined>} */
  const said = {
    create: () => `appeared, as a new ${field}`,
    set: () => `${spoken(field)}: ${value}`,
    add: () => `added to ${field}: ${value}`,
    remove: () => `dropped from ${field}: ${value}`,
    move: () => (value ? `moved to ${nameOf(value)}` : "moved nobody knows where"),
    happen: () => (seconds ? `passes: ${duration(seconds)}` : `happens: ${value}`),
    use_up: () => "used up",
    relate: () => `with ${nameOf(other)}, ${spoken(field)}: ${value}`,
    disclose: () => `had the secret “${value}” disclosed`,
    open_loop: () => `opens: ${value}`,
    resolve_loop: () => `is resolved${value && `: ${value}`}`,
  };
  const name = op.endsWith("loop") ? "A thread" : capital(op === "create" ? value : nameOf(id));
  const happening = seconds ? "Time" : "An event";
  return [
    op === "happen" ? happening : href ? h("a", { href }, name) : name,
    count ? ` (${count}) ` : " ",
    said[op]?.() ?? `${spoken(op)}: ${value}`,
  ];
}
