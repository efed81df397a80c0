// Light or dark: as the system has it, unless the reader has said otherwise.

import { button } from "./dom.js";
import { icon } from "./icons.js";
import { say } from "./say.js";
import { lasting } from "./storage.js";

export function applyTheme() {
  document.documentElement.dataset.theme = lasting.get("theme") ?? "";
}

export function themeButton() {
  const turn = () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const next = (lasting.get("theme") ?? system) === "dark" ? "light" : "dark";
    lasting.set("theme", next === system ? null : next);
    applyTheme();
  };
  const name = say("bar.theme");
  return button(".quiet", turn, { "aria-label": name, title: name }, icon("theme"));
}
