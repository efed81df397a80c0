// The studio: stories to write, polish and map, and playthroughs to look into.

import { Unavailable } from "../client.js";
import { button, h } from "../common/dom.js";
import { applyTheme, greet, reopen, route, themeButton } from "../common/shell.js";
import { thisTab } from "../common/storage.js";
import { connect, onceAnswering, tryKey } from "./connection.js";
import { inspector } from "./inspector.js";
import { keyForm, useKey } from "./key.js";
import { library } from "./library.js";
import { newStory, story } from "./story.js";
import { watchedView } from "./watched.js";

const VIEWS = new Map([
  ["new", newStory],
  ["stories", story],
  ["playthroughs", inspector],
  ["watched", watchedView],
]);

function bar(hasKey, { watching }) {
  return h(
    "header.bar",
    h("a.brand", { href: "#/" }, "Fablewire ", h("em", "Studio")),
    h(
      "nav",
      hasKey && button(".quiet", () => useKey(null), "Forget key"),
      watching && h("a.button.quiet", { href: "#/watched" }, "On disk"),
      h("a.button.quiet", { href: "manual/studio.md", target: "_blank" }, "Manual"),
      h("a.button.quiet", { href: "./" }, "Player"),
      themeButton(),
    ),
  );
}

async function open(visit) {
  const about = await greet(connect(null));
  const key = about.needs_key ? thisTab.get("key") : null;
  const server = connect(key);
  const show = (title, ...content) => visit.show(title, bar(Boolean(key), about), content);
  const [name, ...rest] = visit.path;
  if (about.needs_key && !key) return keyForm(show);
  try {
    if (key) await tryKey(server, key);
    await (VIEWS.get(name) ?? library)({ ...visit, server, about, show }, ...rest);
  } catch (error) {
    if (error.status !== 401 && error.code !== "forbidden") throw error;
    thisTab.set("key", null);
    keyForm(
      (title, ...content) => visit.show(title, bar(false, about), content),
      "That is not this server’s key.",
    );
  }
}

applyTheme();
route((visit) =>
  open(visit).catch((error) => {
    if (error instanceof Unavailable) onceAnswering()?.then(() => visit.signal.aborted || reopen());
    throw error;
  }),
);
