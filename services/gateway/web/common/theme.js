// Light or dark: as the system has it, unless the reader has said otherwise.

import { button } from "./dom.js";
import { icon } from "./icons.js";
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
  return button(
    ".quiet",
    turn,
    { "aria-label": "Light or dark", title: "Light or dark" },
    icon("theme"),
  );
}
