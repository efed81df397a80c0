// A dialog that asks for some words.

import { button, field, form, h } from "./dom.js";
import { explain } from "./faults.js";
import { say } from "./say.js";

/**
 * Shows a text control, and hands its value to `onAnswer`. The dialog stays open if that throws,
 * so that a refusal loses none of the words.
 * @param {{title: string, detail: string, label: string, verb: string}} words
 * @param {HTMLInputElement | HTMLTextAreaElement} control
 * @param {(answer: string) => unknown} onAnswer
 */
export function askFor({ title, detail, label, verb }, control, onAnswer) {
  const complaint = h("p.complaint", { role: "alert", hidden: true });
  const submit = async () => {
    answer.disabled = true;
    try {
      await onAnswer(control.value);
      dialog.close();
    } catch (error) {
      complaint.textContent = explain(/** @type {Error} */ (error));
      complaint.hidden = false;
    }
    answer.disabled = false;
  };
  const answer = h("button.primary", verb);
  const cancel = button("", () => dialog.close(), say("button.cancel"));
  const dialog = h(
    "dialog.asking",
    { "aria-label": title, onclose: () => dialog.remove() },
    h("h2", title),
    h("p", detail),
    form(".stack", submit, field(label, control), complaint, h("div.row", cancel, answer)),
  );
  document.body.append(dialog);
  dialog.showModal();
}
