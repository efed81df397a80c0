// The player: a shelf of stories, and a reader for one playthrough.

import { Client } from "../client.js";
import { applyTheme, greet, route } from "../common/shell.js";
import { enterLanguage } from "./language.js";
import { reader } from "./reader.js";
import { shelf } from "./shelf.js";

const server = new Client();

applyTheme();
enterLanguage("en");
route(async (visit) => {
  const [view, id] = visit.path;
  const context = { ...visit, server, about: await greet(server) };
  await (view === "read" ? reader(context, id) : shelf(context));
});
