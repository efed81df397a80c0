// The parts of a playbook's JSON that the pages read. This file has only types.
// A field that may be missing is left out while it has its default. A web build also lacks the
// outline's copy of the rules: `if`, `do`, `until`, `go`, `again`, `auto`, and a way's `requires`
// and `grants`.

/** @typedef {boolean | number | string} Value What a variable of `state` may hold. */
/** @typedef {{items: string[], of?: string[], added?: string[]}} Items The value of one of ink's lists. */
/** @typedef {{ref: string, frame?: number}} Reference What a `ref` parameter holds. */
/** @typedef {Value | {decimal: number} | string[] | Items | Reference | null} Datum What an
 *   expression may give. */

/**
 * @typedef {object} Expression An operator with its `args`, or a leaf with its `value`.
 * @property {string} op
 * @property {Value} [value]
 * @property {Expression[]} [args]
 * @property {string} [die]
 * @property {Items} [items]
 * @property {[string, string][]} [names]
 */

/** @typedef {{name: string, value: Expression}} Statement */

/** @typedef {{value: Expression, either?: [Words, Words], printed?: boolean}} Slot */
/** @typedef {(string | Slot)[]} Words */

/** @typedef {{id: string, to: string, if?: Expression, weight?: number, once?: boolean}} Drawable */

/** @typedef {[file: string, line: number, column: number]} Source */

/**
 * @typedef {{at?: Source} & (
 *   | {step: "tell", part: string, id?: string}
 *   | {step: "say", id: string, words: Words, tags?: Words[]}
 *   | {step: "write", id: string, words: Words, newline?: boolean, line?: string, keep?: string,
 *       capture?: boolean, verbatim?: Words}
 *   | {step: "tag", words: Words}
 *   | {step: "mark", mark: "newline" | "glue" | "open_tag" | "close_tag" | "capture",
 *       string?: boolean}
 *   | {step: "keep", into: string, label?: boolean}
 *   | {step: "command", id: string, name: string, args?: Expression[]}
 *   | {step: "assign", name: string, value: Expression, local?: boolean, fresh?: boolean}
 *   | {step: "count", name: string, dated?: boolean}
 *   | {step: "seed", value: Expression}
 *   | {step: "effect", changes: Effect[]}
 *   | {step: "stage", move: string, id?: string, place?: string, cast?: string[], title?: string}
 *   | {step: "branch", if: Expression, then: Instruction[], otherwise?: Instruction[]}
 *   | {step: "jump", to: string | Expression, unwind?: boolean}
 *   | {step: "call", to: string | Expression, args?: Record<string, Expression>, into?: string,
 *       function?: boolean}
 *   | {step: "return", value?: Expression, to?: string | Expression,
 *       args?: Record<string, Expression>}
 *   | {step: "offer", id: string, to: string, if?: Expression, label?: Words, hidden?: boolean,
 *       grants?: string[], tags?: Words[], fallback?: boolean, says?: string[],
 *       when_player?: string}
 *   | {step: "draw", id: string, die: string, cards: Drawable[], hand?: number, empty: string}
 *   | {step: "gather", to: string}
 *   | {step: "stop", resume?: string, empty?: "end" | "fail", id?: string}
 *   | {step: "fail", reason: string}
 *   | {step: "end", id: string, part?: string, untold?: boolean, title?: string}
 * )} Instruction
 */

/**
 * @typedef {object} Variable
 * @property {Value} start
 * @property {number} [min]
 * @property {number} [max]
 * @property {string[]} [of]
 * @property {boolean} [text] It holds any text.
 * @property {string} [show]
 * @property {Record<string, string>} [names] In a translation, what each word of `of` is shown as.
 * @property {"game" | "server"} [set_by]
 * @property {"down" | "up" | "both"} [free] Which way free play on a server may move it.
 */

/**
 * @typedef {object} Effect
 * @property {string} op
 * @property {string} entity_id
 * @property {string} field
 * @property {Value | null} value
 * @property {string} [from_id]
 * @property {number} [count]
 * @property {number} [seconds] How much time it skips.
 */

/**
 * @typedef {object} Injection An entry in the schedule.
 * @property {string} id
 * @property {string} text
 * @property {string} awareness
 * @property {string} urgency
 * @property {string | null} after_beat
 * @property {number} after_seconds
 * @property {string | null} location_id
 * @property {string[]} requires
 * @property {Effect[]} effects
 */

/** @typedef {{id: string, title: string}} Ending */

/**
 * @typedef {object} Beat A hub is one too.
 * @property {string} id
 * @property {string} role
 * @property {string} summary
 * @property {string | null} text
 * @property {string[]} entities
 * @property {string | null} location
 * @property {Effect[]} effects
 * @property {string[]} [tags]
 * @property {Ending | null} ending
 * @property {Expression} [if]
 * @property {Statement[]} [do]
 * @property {Expression} [until]
 * @property {string} [draw]
 */

/** What makes the hub `id` a card.
 * @typedef {{id: string, label?: string, weight?: number, again?: boolean, cooldown?: number}} Card */
/** @typedef {{id: string, cards: Card[], hand?: number}} Deck */

/**
 * @typedef {object} OptionFields
 * @property {string} label
 * @property {string} [beat]
 * @property {string} [hub]
 * @property {boolean} [again]
 * @property {boolean} [auto]
 * @property {string} [go]
 * @property {string[]} [says]
 * @property {string} [when_player]
 */
/** @typedef {Beat & OptionFields} Option */

/**
 * @typedef {object} Passage
 * @property {string} id
 * @property {string} kind
 * @property {string[]} beats
 * @property {boolean} ending
 * @property {string[]} requires
 * @property {string | null} variant_of
 * @property {string | null} precedes
 * @property {string} colour
 */

/**
 * @typedef {object} Choice A way on from one passage to another.
 * @property {string} id
 * @property {string} from
 * @property {string} to
 * @property {string} label
 * @property {string[]} requires
 * @property {string[]} grants
 * @property {Expression} [if]
 * @property {boolean} [auto]
 */

/**
 * @typedef {object} Entity
 * @property {string} id
 * @property {string} kind
 * @property {string} [name]
 * @property {string[]} [aliases]
 * @property {boolean} [hidden]
 * @property {boolean} [alive]
 * @property {string | null} [location_id]
 * @property {string | null} [place_id]
 * @property {string} [pile_id]
 * @property {number} [count]
 */

/**
 * @typedef {object} Program
 * @property {Record<string, Instruction[]>} routines
 * @property {Record<string, Datum>} [variables]
 * @property {Record<string, Record<string, number>>} [lists]
 * @property {Record<string, string>} [entries]
 */

/** @typedef {[key: string, kind: string, group: string, knot: string, sign: string, text: string,
 *   flags: string]} SignRow A part of the story, as rule/signs.js describes it. */

/**
 * @typedef {object} Playbook
 * @property {string} title
 * @property {Program} program
 * @property {string[]} [script] The main files of its ink.
 * @property {string} opening
 * @property {string | null} start
 * @property {{player_id: string, entities: Record<string, Entity>}} world
 * @property {Passage[]} passages
 * @property {Choice[]} choices
 * @property {Beat[]} beats
 * @property {Injection[]} schedule
 * @property {{paths: {id: string}[]}[]} [dilemmas]
 * @property {Record<string, Variable>} [state]
 * @property {Beat[]} [hubs]
 * @property {Deck[]} [decks]
 * @property {Option[]} [options]
 * @property {Record<string, Words>} [words]
 * @property {Record<string, string[]>} [original_names]
 * @property {[string, string][]} [labels] Only in a web build: whom each label in its words names.
 * @property {string} [language] This and the next four are only in one exported for the runtime.
 * @property {string} [edition]
 * @property {SignRow[]} [signs]
 * @property {[was: string, now: string][]} [renames]
 * @property {[routine: string, step: number, names: string[]][]} [needs]
 * @property {boolean} [unproved]
 * @property {{phrases?: Record<string, string>}} [manner] The engine's words, in a translation.
 */

export {};
