// Line drawings on a 16 by 16 grid. They are decoration: what holds one carries the label.

import { svg } from "./dom.js";

const PATHS = {
  back: "M10 3 5 8l5 5",
  close: "m4 4 8 8m0-8-8 8",
  down: "m3.5 6 4.5 4.5L12.5 6",
  flag: "M4 14V2.5h8.5l-2 3 2 3H4",
  fork: "M8 14V9m0 0L3.5 4.5M8 9l4.5-4.5M3 7.5V4h3.5m3 0H13v3.5",
  lock: "M4 7.5h8v6H4zm1.5 0V5a2.5 2.5 0 0 1 5 0v2.5",
  minus: "M3 8h10",
  notes: "M3.5 2h9v12h-9zM6 5.5h4M6 8h4m-4 2.5h2",
  plus: "M3 8h10M8 3v10",
  redo: "m10 3 3 3-3 3m3-3H6.5a3.5 3.5 0 0 0 0 7H9",
  retry: "M13 8a5 5 0 1 1-1.6-3.7M12.3 1.8v3h-3",
  send: "M3 8h10M9 4l4 4-4 4",
  steer: "m3 13 .8-3.2 7-7 2.4 2.4-7 7zM9.3 4.3l2.4 2.4",
  stop: "M4.5 4.5h7v7h-7z",
  theme: "M8 2.5a5.5 5.5 0 1 0 0 11 5.5 5.5 0 0 0 0-11zv11m2-10.5v10m2-8.7v7.4",
  undo: "M6 3 3 6l3 3M3 6h6.5a3.5 3.5 0 0 1 0 7H7",
  up: "M3.5 10 8 5.5l4.5 4.5",
};

/** These point along the line of text, and so turn round with it. */
const DIRECTED = ["back", "redo", "send", "undo"];

export const icon = (name) =>
  svg(
    DIRECTED.includes(name) ? "svg.icon.directed" : "svg.icon",
    { viewBox: "0 0 16 16", "aria-hidden": true },
    svg("path", { d: PATHS[name] }),
  );
