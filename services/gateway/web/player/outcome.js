// What a turn comes to: its choices, or the ending.

import { button, h } from "../common/dom.js";

/** More choices than this are set closer together. */
const FEW_CHOICES = 5;

/**
 * @template {{id: string, label: string}} Offer
 * @param {Offer[]} choices @param {(choice: Offer) => void} onChoose @param {Offer} [suggested]
 */
export function choiceList(choices, onChoose, suggested) {
  /** @param {Offer} choice @param {number} n */
  const item = (choice, n) => {
    const keys = [n < 9 && n + 1, choice === suggested && "Enter"].filter(Boolean);
    return h(
      "li",
      button(
        choice === suggested ? ".choice.suggested" : ".choice",
        () => onChoose(choice),
        { "aria-keyshortcuts": keys.join(" ") || null, "data-key": choice.id },
        h("span.number", { "aria-hidden": true }, n < 9 && n + 1),
        h("span", { dir: "auto" }, choice.label),
        choice === suggested && h("span.hint", "Did you mean this? ", h("kbd", "Enter")),
      ),
    );
  };
  const list = choices.length > FEW_CHOICES ? "ol.choices.many" : "ol.choices";
  return choices.length > 0 && h(list, { "aria-label": "Choices" }, choices.map(item));
}

/** @param {string} title @param {() => void} onAgain @param {Element} [elsewhere] */
export const endingPlate = (title, onAgain, elsewhere) =>
  h(
    "section.ending",
    { "aria-label": "The end" },
    h("span.ornament"),
    h("p.eyebrow", "The end"),
    h("h2", { dir: "auto" }, title),
    h("div.row", button(".primary", onAgain, "Begin again"), elsewhere),
  );
