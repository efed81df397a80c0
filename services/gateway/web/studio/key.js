// Asking for the API key, which is kept only for as long as the tab is open.

import { field, form, h } from "../common/dom.js";
import { reopen } from "../common/shell.js";
import { thisTab } from "../common/storage.js";

export function useKey(key) {
  thisTab.set("key", key);
  reopen();
}

export function keyForm(show, complaint) {
  const input = h("input", {
    name: "key",
    type: "password",
    required: true,
    autocomplete: "off",
    pattern: "\\s*[ -~]+\\s*",
    title: "A key is made of ASCII characters.",
  });
  show(
    "Studio",
    h(
      "main.plate",
      h("h1", "This studio is locked"),
      h(
        "p",
        "Give the server’s ",
        h("code", "FABLEWIRE_API_KEY"),
        ". It is kept until you close this tab.",
      ),
      form(
        ".stack",
        ({ key }) => useKey(key.trim()),
        field("API key", input),
        complaint && h("p.complaint", { role: "alert" }, complaint),
        h("div", h("button.primary", "Open the studio")),
      ),
    ),
  );
  input.focus();
}
