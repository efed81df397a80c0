// Where in the transcript each phrase that can be clicked stands.

/** @typedef {{id: string, text: string}} Clickable */
/** @typedef {{id: string, clickables: Clickable[], dialogue_chunks: {text: string}[]}} Turn */

/**
 * The phrases on offer, by the id of the turn that told them. A later turn hands on those that are
 * still unclicked, and they stay where they were even if its own prose repeats their words.
 *
 * @param {Turn[]} turns The branch, oldest first.
 * @param {Clickable[]} clickables
 */
export function phrasesByTurn(turns, clickables) {
  /** @type {Map<string, Clickable[]>} */
  const homes = new Map();
  for (const clickable of clickables) {
    const { id, text } = clickable;
    const tells = (/** @type {Turn} */ turn) =>
      turn.dialogue_chunks
        .map((chunk) => chunk.text)
        .join("")
        .includes(text);
    const before = turns.findLastIndex(
      (turn) => !turn.clickables.some((each) => each.id === id && each.text === text),
    );
    const home = turns.slice(before + 1).find(tells) ?? turns.findLast(tells);
    if (home) homes.set(home.id, [...(homes.get(home.id) ?? []), clickable]);
  }
  return homes;
}
