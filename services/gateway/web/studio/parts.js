// Pieces that several views of the studio share.

import { remember } from "../common/bookmarks.js";
import { button, h } from "../common/dom.js";
import { href } from "../common/shell.js";
import { UNPROVED, capital, spoken } from "../common/words.js";
import { inStudioWords } from "./advice.js";
import { playDeadEnd } from "./dead-end.js";
import { UNNAMED } from "./files.js";

/** A longer route is cut short in a list, and can be played in full. */
const MOST_STEPS = 12;

const STATUSES = {
  polishing: ["Polishing", "plain"],
  awaiting_review: ["Awaiting review", "warn"],
  ready: ["Ready", "good"],
  failed: ["Failed", "bad"],
};

export const badge = (text, tone = "plain") => h("span.badge", { "data-tone": tone }, text);

export const statusBadge = ({ status }) => badge(...(STATUSES[status] ?? [spoken(status)]));

export const unprovedBadge = ({ unproved }) =>
  unproved && h("span.badge", { "data-tone": "warn", title: UNPROVED }, "Unproved");

/** Links, as `[address, label, isCurrent]`. */
export const tabs = (label, links) =>
  h(
    "nav.tabs",
    { "aria-label": label },
    links
      .filter(Boolean)
      .map(([address, text, current]) =>
        h("a", { href: address, "aria-current": current ? "page" : null }, text),
      ),
  );

export function fileButton(label, onFiles, kind) {
  const onchange = () => {
    const files = [...input.files];
    input.value = "";
    if (files.length) onFiles(files);
  };
  const input = h("input", { type: "file", hidden: true, onchange, [kind]: true });
  return [button("", () => input.click(), label), input];
}

export const fileButtons = (verb, onFiles) => [
  fileButton(`${verb} a file`, onFiles, "multiple"),
  fileButton(`${verb} a folder`, onFiles, "webkitdirectory"),
];

function placeOf({ file, line, end_line: last, node, language }) {
  const lines = line && (last > line ? `lines ${line} to ${last}` : `line ${line}`);
  if (language || (file && file !== UNNAMED))
    return [file, lines || node].filter(Boolean).join(", ");
  return lines ? capital(lines) : node;
}

/**
 * `onPlace` makes each diagnostic's place a button that leads to it. `remedy` gives anything else
 * that can be done about one.
 */
export function diagnosticList(diagnostics, onPlace, remedy = () => null) {
  const item = (diagnostic) => {
    const { severity, code, message, fix, route = [], steps } = diagnostic;
    const isLong = steps && route.length > MOST_STEPS;
    const labels = isLong ? ["…", ...route.slice(-MOST_STEPS)] : route;
    const place = placeOf(diagnostic);
    return h(
      "li",
      { "data-severity": severity },
      h(
        "p.row",
        badge(`${severity} ${code}`, severity === "error" ? "bad" : "warn"),
        place &&
          (onPlace && !diagnostic.language
            ? button(".link", () => onPlace(diagnostic), place)
            : h("span.soft", place)),
        h(
          "a.soft",
          { href: href`manual/diagnostics.md#${code.toLowerCase()}`, target: "_blank" },
          `About ${code}`,
        ),
      ),
      h("p", message),
      route.length > 0 && h("p.soft", `Route: ${labels.join(steps ? " → " : ", ")}`),
      fix && h("p.soft", inStudioWords(fix)),
      steps &&
        h(
          "p",
          button("", () => playDeadEnd(diagnostic), "Play this route"),
        ),
      remedy(diagnostic),
    );
  };
  return h("ul.diagnostics", { "aria-label": "Diagnostics" }, diagnostics.map(item));
}

export function openInPlayer(ticket, title) {
  remember(ticket, { title });
  location.assign(href`./#/read/${ticket.id}`);
}
