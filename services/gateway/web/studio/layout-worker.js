// Has dagre place a graph. Its time grows faster than the graph, and its stack with the depth, so a
// long story is placed a stretch at a time, from one card that no line passes by to another.

import { Graph as Dagre, layout } from "../bundled/dagre.js";

/** @import { Graph, Placing, Point } from "./layout.js" */

const OPTIONS = { nodesep: 22, edgesep: 16, ranker: "tight-tree" };
const LEAST_STRETCH = 40;

/** The first node of each stretch, and then the number of nodes. @param {Graph} graph */
function cuts({ nodes, edges }) {
  const farthest = nodes.map(() => 0);
  for (const { from, to } of edges) farthest[from] = Math.max(farthest[from], to);
  const found = [0];
  for (let n = 0, reach = 0; n < nodes.length; reach = Math.max(reach, farthest[n++]))
    if (reach === n && n - found[found.length - 1] >= LEAST_STRETCH) found.push(n);
  return [...found, nodes.length];
}

/** @param {Graph} graph @returns {Placing} */
function placed(graph) {
  /** @type {Placing} */
  const placing = { nodes: [], edges: [] };
  const bounds = cuts(graph);
  let down = 0;
  for (const [k, end] of bounds.slice(1).entries()) {
    const [first, stretch] = [bounds[k], new Dagre({ multigraph: true }).setGraph({ ...OPTIONS })];
    const nodes = graph.nodes.slice(first, end).map((size) => ({ ...size, x: 0, y: 0 }));
    nodes.forEach((node, n) => stretch.setNode(`${first + n}`, node));
    const edges = graph.edges.flatMap(({ from, to, width, height }, n) => {
      if (from < first || from >= end) return [];
      const size = { width: width || 1, height: height || 1 };
      const label = { ...size, labelpos: "c", x: 0, y: 0, points: /** @type {Point[]} */ ([]) };
      stretch.setEdge(`${from}`, `${to}`, label, `${n}`);
      return { n, to, label };
    });
    // A point stands in for the next stretch, and must be below every card of this one.
    const next = { width: 1, height: 1, x: 0, y: 0 };
    if (end < graph.nodes.length) {
      stretch.setNode(`${end}`, next);
      for (const sink of stretch.sinks().filter((/** @type {string} */ id) => id !== `${end}`))
        stretch.setEdge(sink, `${end}`, { weight: 0 });
    }
    layout(stretch);

    const across = -stretch.graph().width / 2;
    const moved = (/** @type {Point} */ { x, y }) => ({ x: x + across, y: y + down });
    placing.nodes.push(...nodes.map(moved));
    for (const { n, to, label } of edges) {
      const via = [...label.points.slice(1, -1), ...(to === end ? [next] : [])];
      placing.edges[n] = { label: moved(label), via: via.map(moved) };
    }
    down += next.y + 1;
  }
  return placing;
}

addEventListener("message", ({ data }) => postMessage(placed(data)));
