// Lays out a directed acyclic graph in rows, from top to bottom. It knows only sizes.
//
// Nodes take the even rows. An edge has a box in every row that it crosses, the first of which
// holds its label, so nothing is drawn over anything else. Rows are ordered by barycentres, and
// placed by the method of Brandes and Köpf, which keeps runs straight and forks balanced.

const GAP = 18;
const MARGIN = 28;
const SWEEPS = 8;

const mean = (numbers) => numbers.reduce((sum, each) => sum + each, 0) / numbers.length;
const most = (numbers) => numbers.reduce((a, b) => Math.max(a, b), -Infinity);
const least = (numbers) => numbers.reduce((a, b) => Math.min(a, b), Infinity);

/**
 * Takes nodes `{id, width, height}` in an order that no edge runs against, and edges
 * `{from, to, width, height}`, sized as their labels. Gives, in the same orders, a box
 * `{x, y, width, height}` for each node and a `{label, path}` for each edge.
 */
export function layout(nodes, edges) {
  const rows = [];
  const add = (row, { width, height }) => {
    const box = { row, width, height, above: [], below: [] };
    (rows[row] ??= []).push(box);
    return box;
  };
  const arriving = Map.groupBy(edges, (edge) => edge.to);
  const boxes = new Map();
  for (const node of nodes) {
    const after = (arriving.get(node.id) ?? []).map((edge) => boxes.get(edge.from).row + 2);
    boxes.set(node.id, add(most([0, ...after]), node));
  }
  const chains = edges.map((edge) => {
    const [chain, end] = [[boxes.get(edge.from)], boxes.get(edge.to)];
    while (chain.at(-1) !== end) {
      const last = chain.at(-1);
      const next =
        last.row + 1 === end.row
          ? end
          : add(last.row + 1, chain[1] ? { width: 0, height: 0 } : edge);
      last.below.push(next);
      next.above.push(last);
      chain.push(next);
    }
    return chain;
  });

  order(rows);
  const width = placeAcross(rows);
  const height = placeDown(rows);
  const corner = ({ centre, y, width, height }) => ({ x: centre - width / 2, y, width, height });
  return {
    width,
    height,
    nodes: nodes.map(({ id }) => corner(boxes.get(id))),
    edges: chains.map((chain) => ({ label: corner(chain[1]), path: pathThrough(chain) })),
  };
}

function number(rows) {
  for (const row of rows) row.forEach((box, place) => (box.place = place));
}

function crossings(rows) {
  let found = 0;
  for (const row of rows) {
    const ends = row.flatMap((box) => box.below.map(({ place }) => place).sort((a, b) => a - b));
    for (let n = 1; n < ends.length; n++) for (let m = 0; m < n; m++) found += ends[m] > ends[n];
  }
  return found;
}

function order(rows) {
  let best = { crossings: Infinity };
  number(rows);
  for (let sweep = 0; sweep < SWEEPS && best.crossings; sweep++) {
    const [side, inTurn] = sweep % 2 ? ["below", rows.toReversed()] : ["above", rows];
    for (const row of inTurn) {
      for (const box of row)
        box.pull = box[side].length ? mean(box[side].map(({ place }) => place)) : box.place;
      number([row.sort((a, b) => a.pull - b.pull)]);
    }
    const found = crossings(rows);
    if (found < best.crossings) best = { crossings: found, rows: rows.map((row) => [...row]) };
  }
  best.rows.forEach((row, n) => (rows[n] = row));
}

/** Lines each box up with a middle neighbour, and packs the columns so made to the left. */
function packed(rows, side) {
  number(rows);
  const columnOf = new Map();
  for (const row of rows) {
    let taken = -1;
    for (const box of row) {
      const near = box[side].toSorted((a, b) => a.place - b.place);
      const middle = [near[(near.length - 1) >> 1], near[near.length >> 1]].find(
        (each) => each?.place > taken,
      );
      if (middle) taken = middle.place;
      columnOf.set(box, columnOf.get(middle) ?? { x: 0, blockers: 0, right: [] });
    }
    for (let n = 1; n < row.length; n++) {
      const [left, right] = [columnOf.get(row[n - 1]), columnOf.get(row[n])];
      left.right.push([right, (row[n - 1].width + row[n].width) / 2 + GAP]);
      right.blockers++;
    }
  }
  const free = [...new Set(columnOf.values())].filter((column) => !column.blockers);
  for (const column of free) {
    for (const [right, distance] of column.right) {
      right.x = Math.max(right.x, column.x + distance);
      if (!--right.blockers) free.push(right);
    }
  }
  for (const column of free.reverse()) {
    if (column.right.length)
      column.x = least(column.right.map(([right, distance]) => right.x - distance));
  }
  return (box) => columnOf.get(box).x;
}

function placeAcross(rows) {
  const all = rows.flat();
  const tries = [];
  for (const [side, inTurn] of [
    ["above", rows],
    ["below", rows.toReversed()],
  ]) {
    for (const sign of [1, -1]) {
      const xOf = packed(sign > 0 ? inTurn : inTurn.map((row) => row.toReversed()), side);
      tries.push((box) => sign * xOf(box));
    }
  }
  for (const box of all) box.centre = mean(tries.map((xOf) => xOf(box)));
  const left = least(all.map((box) => box.centre - box.width / 2)) - MARGIN;
  for (const box of all) box.centre = Math.round(box.centre - left);
  return most(all.map((box) => box.centre + box.width / 2)) + MARGIN;
}

function placeDown(rows) {
  let top = MARGIN;
  for (const row of rows) {
    const height = most(row.map((box) => box.height));
    for (const box of row) {
      Object.assign(box, {
        top,
        bottom: top + height,
        y: box.row % 2 ? top + (height - box.height) / 2 : top,
      });
    }
    // An edge that goes far across needs room to bend.
    const across = most([
      0,
      ...row.flatMap((box) => box.below.map((next) => Math.abs(next.centre - box.centre))),
    ]);
    top += height + Math.round(Math.min(13 + across / 8, 70));
  }
  return top + MARGIN;
}

function pathThrough([first, ...rest]) {
  let [path, last] = [`M${first.centre} ${first.y + first.height}`, first];
  for (const box of rest) {
    const between = (last.bottom + box.top) / 2;
    path += `V${last.bottom}C${last.centre} ${between} ${box.centre} ${between} ${box.centre} ${box.top}`;
    last = box;
  }
  return path;
}
