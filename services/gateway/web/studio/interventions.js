// The author's hand in a playthrough: an edit to canon, and an event for the narrator to tell.

import { field, fill, form, h, select } from "../common/dom.js";
import { action, notify } from "../common/shell.js";
import { capital } from "../common/words.js";
import { EffectFields, traitSuggestions } from "./effects.js";

const AWARENESS = [
  ["witnessed", "The player sees it"],
  ["heard", "It arrives as news"],
  ["will_hear", "News waits for its time or place"],
  ["interruption", "It cuts in"],
];
const URGENCY = ["low", "medium", "high", "critical"].map((level) => [level, capital(level)]);

export class Interventions {
  #edit = new EffectFields("Change");
  #consequence = new EffectFields("Effect on canon", { optional: true });
  #place = h("select", { name: "location_id" });
  #element;

  constructor(play) {
    const edit = action(async () => {
      await play.edit(...this.#edit.effects);
      notify("Canon is changed. The edit is a turn of its own, and can be undone.");
    });
    const inject = action(
      async ({ text, awareness, urgency, minutes, location_id: place }, { elements }) => {
        const when = { after_seconds: Math.round(minutes * 60), location_id: place || null };
        await play.inject(text, {
          awareness,
          urgency,
          ...when,
          effects: this.#consequence.effects,
        });
        elements.text.value = "";
        notify("The event is waiting, and will be told when it falls due.");
      },
    );
    this.#element = h(
      "div.interventions",
      form(
        ".stack",
        edit,
        { "aria-label": "Edit canon" },
        h("h2", "Edit canon"),
        h("p.soft", "It takes effect at once, with no prose."),
        this.#edit.element,
        h("div", h("button.primary", "Make the change")),
      ),
      form(
        ".stack",
        inject,
        { "aria-label": "Inject an event" },
        h("h2", "Inject an event"),
        h("p.soft", "The narrator tells it once, in a coming turn, and then it is canon."),
        field(
          "What happens",
          h("textarea", { name: "text", required: true, maxlength: 4000, rows: 3 }),
        ),
        h(
          "div.fields",
          field("How it is learnt", select({ name: "awareness" }, AWARENESS)),
          field("Urgency", select({ name: "urgency" }, URGENCY, "medium")),
          field(
            "After (minutes in the world)",
            h("input", { name: "minutes", type: "number", min: 0, step: "any", value: 0 }),
          ),
          field("Where", this.#place),
        ),
        this.#consequence.element,
        h("div", h("button.primary", "Inject")),
      ),
      traitSuggestions(),
    );
  }

  draw(world) {
    this.#edit.draw(world);
    this.#consequence.draw(world);
    const chosen = this.#place.value;
    const places = world.locations.map(({ id, name }) =>
      h("option", { value: id, selected: id === chosen }, capital(name)),
    );
    fill(this.#place, h("option", { value: "" }, "Anywhere"), places);
    return this.#element;
  }
}
