// Where the cards of a map stand, and the lines between them. dagre decides, in a worker, so that
// the page stays usable meanwhile. Without it, the cards stand in plain rows by their depth.

import { sleep } from "../client/wire.js";

/** @typedef {{width: number, height: number}} Size */
/** @typedef {{x: number, y: number}} Point */
/**
 * @typedef {object} Graph
 * @property {Size[]} nodes In an order that no edge runs against.
 * @property {(Size & {from: number, to: number})[]} edges Each is sized as its label.
 */
/**
 * @typedef {object} Placing Centres. A `y` says only which row, and which comes first.
 * @property {Point[]} nodes
 * @property {{label: Point, via: Point[]}[]} edges `via` has a point in each row that is crossed.
 */

const MARGIN = 28;
const GAP = 24;
const PATIENCE_MS = 30_000;
const CARDS_AT_ONCE = 100;

/** The page's policy allows a worker no other address. */
const address = () => new URL("layout-worker.js", import.meta.url).href;
const policy = /** @type {any} */ (globalThis).trustedTypes?.createPolicy("layout-worker", {
  createScriptURL: address,
});

/** Most edits of a draft change no card's size. @type {{key: string, placing: Placing} | undefined} */
let last;

/** Puts cards on the page to be measured, a few at a time, so that it can answer in between.
 * @param {HTMLElement} chart @param {HTMLElement[]} cards @param {AbortSignal} signal */
export async function setOut(chart, cards, signal) {
  for (let n = 0; n < cards.length; n += CARDS_AT_ONCE) {
    if (n) await sleep(0, signal);
    chart.append(...cards.slice(n, n + CARDS_AT_ONCE));
    chart.getBoundingClientRect();
  }
}

/**
 * Gives, in the graph's orders, a box for each node, and a label's box and a path for each edge.
 * @param {Graph} graph @param {AbortSignal} signal
 */
export async function layout(graph, signal) {
  const key = JSON.stringify(graph);
  const placing = key === last?.key ? last.placing : await byLibrary(graph, signal);
  signal.throwIfAborted();
  if (placing) last = { key, placing };
  return { ...drawn(graph, placing ?? inRows(graph)), isPlain: !placing };
}

/** Null if the library is not installed, or cannot do it in time.
 * @param {Graph} graph @param {AbortSignal} signal @returns {Promise<Placing | null>} */
function byLibrary(graph, signal) {
  const worker = new Worker(policy?.createScriptURL("") ?? address(), { type: "module" });
  return new Promise((resolve) => {
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = () => resolve(null);
    signal.addEventListener("abort", () => resolve(null));
    setTimeout(resolve, PATIENCE_MS, null);
    worker.postMessage(graph);
  }).finally(() => worker.terminate());
}

/** Each label is in the row below the card that it leads from. @param {Graph} graph @returns {Placing} */
function inRows({ nodes, edges }) {
  const depths = nodes.map(() => 0);
  for (const { from, to } of edges.toSorted((one, other) => one.from - other.from))
    depths[to] = Math.max(depths[to], depths[from] + 2);
  /** @type {number[]} */
  const widths = [];
  /** @param {number} y @param {Size} size */
  const add = (y, { width }) => ({ x: (widths[y] = (widths[y] ?? 0) + width + GAP) - width / 2, y });
  const centres = nodes.map((size, n) => add(depths[n], size));
  const labels = edges.map((edge) => add(depths[edge.from] + 1, edge));
  for (const point of [...centres, ...labels]) point.x -= widths[point.y] / 2;
  return { nodes: centres, edges: labels.map((label) => ({ label, via: [label] })) };
}

/** Cards hang from the top of their row. A line bends only between rows, and so crosses no card.
 * @param {Graph} graph @param {Placing} placing */
function drawn(graph, placing) {
  const courses = graph.edges.map(({ from, to }, n) => {
    return [placing.nodes[from], ...placing.edges[n].via, placing.nodes[to]];
  });
  /** @type {Map<number, {top: number, height: number, room: number}>} */
  const rows = new Map();
  let [left, right, bottom] = [Infinity, -Infinity, MARGIN];
  /** @param {Point} centre @param {Size} size @param {number} [across] To the next on its line. */
  const hold = ({ x, y }, { width, height }, across = 0) => {
    const row = rows.get(y) ?? { top: 0, height: 0, room: 0 };
    // A line that goes far across needs room to bend.
    const room = Math.max(row.room, Math.round(Math.min(14 + across / 8, 80)));
    rows.set(y, { top: 0, height: Math.max(row.height, height), room });
    [left, right] = [Math.min(left, x - width / 2), Math.max(right, x + width / 2)];
  };
  graph.nodes.forEach((size, n) => hold(placing.nodes[n], size));
  graph.edges.forEach((size, n) => hold(placing.edges[n].label, size));
  for (const course of courses)
    for (const [n, next] of course.slice(1).entries())
      hold(course[n], { width: 0, height: 0 }, Math.abs(next.x - course[n].x));
  for (const [, row] of [...rows].sort(([one], [other]) => one - other))
    [row.top, bottom] = [bottom, bottom + row.height + row.room];

  /** @param {Point} centre */
  const span = ({ x, y }) => {
    const { top = 0, height = 0 } = rows.get(y) ?? {};
    return { x: Math.round(x - left + MARGIN), top, middle: top + height / 2, bottom: top + height };
  };
  const nodes = graph.nodes.map(({ width, height }, n) => {
    const { x, top: y } = span(placing.nodes[n]);
    return { x: x - width / 2, y, width, height };
  });
  const edges = graph.edges.map(({ from, width, height }, n) => {
    const stops = courses[n].map(span);
    const bends = stops.slice(1).map((next, k) => {
      const between = (stops[k].bottom + next.top) / 2;
      return `V${stops[k].bottom}C${stops[k].x} ${between} ${next.x} ${between} ${next.x} ${next.top}`;
    });
    const { x, middle } = span(placing.edges[n].label);
    const path = `M${stops[0].x} ${nodes[from].y + nodes[from].height}${bends.join("")}`;
    return { label: { x: x - width / 2, y: middle - height / 2 }, path };
  });
  return { width: right - left + 2 * MARGIN, height: bottom + MARGIN, nodes, edges };
}
