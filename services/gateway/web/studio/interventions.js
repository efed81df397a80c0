// The author's hand in a playthrough: an edit to canon, and an event for the narrator to tell.

import { field, fill, form, h, refill, select } from "../common/dom.js";
import { action, notify } from "../common/shell.js";
import { capital } from "../common/words.js";
import { EffectFields, traitSuggestions } from "./effects.js";
import { mustBeFilled } from "./refusals.js";
import { ENDED, outlook, waitingList } from "./waiting.js";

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
  #where = field("Where", this.#place);
  #event = h("fieldset.stack");
  #ended = h("p.complaint", ENDED);
  #waiting = h("section.stack", { "aria-label": "Waiting events" });
  #play;
  #element;

  constructor(play, refresh) {
    [this.#play, this.refresh] = [play, refresh];
    // Only news waits for a place.
    const offerPlace = (isOffered) => (this.#where.hidden = this.#place.disabled = !isOffered);
    offerPlace(false);
    const onchange = ({ target }) => offerPlace(target.value === "will_hear");
    const edit = action(async (_, fields) => {
      mustBeFilled(fields);
      await play.change(...this.#edit.effects);
      notify("Canon is changed. The edit is a turn of its own, and can be undone.");
    });
    const inject = action(
      async ({ text, awareness, urgency, minutes, location_id: place }, fields) => {
        mustBeFilled(fields);
        const when = { after_seconds: Math.round(minutes * 60), location_id: place || null };
        const { id } = await play.inject(text, {
          awareness,
          urgency,
          ...when,
          effects: this.#consequence.effects,
        });
        fields.reset();
        this.#place.value = "";
        this.#consequence.draw();
        offerPlace(false);
        refresh();
        const { injections, ended } = await play.injections();
        const waiting = injections.find((each) => each.id === id);
        if (ended) notify(ENDED, { fault: true });
        else if (waiting) notify(`The event is waiting. ${outlook(waiting, this.nameOf)}`);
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
        this.#ended,
        fill(
          this.#event,
          field(
            "What happens",
            h("textarea", { name: "text", required: true, maxlength: 4000, rows: 3 }),
          ),
          h(
            "div.fields",
            field("How it is learnt", select({ name: "awareness", onchange }, AWARENESS)),
            field("Urgency", select({ name: "urgency" }, URGENCY, "medium")),
            field(
              "After (minutes in the world)",
              h("input", { name: "minutes", type: "number", min: 0, step: "any", value: 0 }),
            ),
            this.#where,
          ),
          this.#consequence.element,
          h("div", h("button.primary", "Inject")),
        ),
      ),
      this.#waiting,
      traitSuggestions(),
    );
  }

  async draw({ world, nameOf }) {
    const waiting = await this.#play.injections();
    this.nameOf = nameOf;
    this.#event.disabled = waiting.ended;
    this.#ended.hidden = !waiting.ended;
    refill(this.#waiting, waitingList(this.#play, waiting, nameOf, this.refresh));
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
