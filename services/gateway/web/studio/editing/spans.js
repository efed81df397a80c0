// Places in a text: as the API gives them, by line and column, and as an editor does, by offset.

/**
 * @typedef {object} Place Lines and columns count from 1. The end column is the one after the last.
 * @property {string | null} [file]
 * @property {number | null} [line]
 * @property {number | null} [column]
 * @property {number | null} [end_line]
 * @property {number | null} [end_column]
 * @property {string | null} [node] In a graph, in place of a line.
 */
/** @typedef {{from: number, to: number}} Range */

/**
 * Gives the range of each place in a text. One with no columns is the words of its lines, and one
 * that is past the end of a line, or of the text, stops there.
 * @param {string} text @returns {(place: Place) => Range | undefined}
 */
export function rangesIn(text) {
  const lines = text.split("\n");
  const starts = [0];
  for (const line of lines) starts.push(starts[starts.length - 1] + line.length + 1);
  /** @param {number} line @param {number | null | undefined} column @param {RegExp} otherwise */
  function offset(line, column, otherwise) {
    const n = Math.min(line, lines.length) - 1;
    return (
      starts[n] + (column ? Math.min(column - 1, lines[n].length) : lines[n].search(otherwise))
    );
  }
  return ({ line, column, end_line: last, end_column: end, node }) => {
    if (line) {
      const from = offset(line, column, /\S|$/);
      return { from, to: Math.max(from, offset(last ?? line, end, /$/)) };
    }
    const key = `${JSON.stringify(node)}:`;
    const from = node ? text.indexOf(key) : -1;
    return from < 0 ? undefined : { from, to: from + key.length };
  };
}

/** @param {string} text @param {number} offset */
export function placeAt(text, offset) {
  const lines = text.slice(0, offset).split("\n");
  return { line: lines.length, column: lines[lines.length - 1].length + 1 };
}
