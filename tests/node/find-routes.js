// Runs the studio's route finder.
//
// Reads a list of `{playbook, options, bounds}`. Writes, for each of those options, what the finder
// gave: its `moves`, and whether it `gaveUp`.

import { readFileSync } from "node:fs";

import { Plot } from "../../services/gateway/web/rule.js";
import { findRoute } from "../../services/gateway/web/studio/routes/finder.js";

const found = [];
for (const { playbook, options, bounds } of JSON.parse(readFileSync(0, "utf8"))) {
  const [plot, own] = [new Plot(playbook), []];
  for (const id of options)
    own.push(await findRoute(plot, { options: [plot.option(id)] }, [], bounds));
  found.push(own);
}
process.stdout.write(JSON.stringify(found));
