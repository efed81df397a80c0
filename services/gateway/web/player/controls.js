// What follows the prose: the choices or the ending, the line to type in, and the tools.

import { askFor } from "../common/asking.js";
import { button, check, fill, form, h, refill } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { say } from "../common/say.js";
import { announce, notify } from "../common/shell.js";
import { thisTab } from "../common/storage.js";
import { company } from "./news.js";
import { choiceList, endingPlate } from "./outcome.js";
import { Status } from "./status.js";
import { valueList } from "./values.js";

const ACTION_CHARS = 4000;
const NOTE_CHARS = 500;
const RETRYABLE = ["opening", "choice", "click", "text"];
/** A digit that comes this soon after a letter is part of a sentence, and no choice's number. */
const TYPING_MS = 2000;

export class Controls {
  #deeds;
  #state = null;
  #looks = "";
  #hasModel;
  #draftName;
  /** The words that a mishap put back in the line. */
  #givenBack = null;
  #typedAt = -Infinity;

  #status;
  #outcome = h("div");
  #words;
  #to = h("select", {
    name: "to",
    "aria-label": say("line.to_whom"),
    onchange: () => this.#showPrivacy(),
  });
  #privately = check(say("line.private"), { name: "private" });
  #addressing = h("div.addressing", this.#to, this.#privately);
  #speak;
  #tools;

  constructor(deeds, { about, path, signal }) {
    [this.#deeds, this.#hasModel, this.#draftName] = [
      deeds,
      about.model !== null,
      `words.${path[1]}`,
    ];
    this.#words = h("input", {
      name: "text",
      "aria-label": say("line.name"),
      placeholder: say(this.#hasModel ? "line.hint" : "line.hint_without_model"),
      value: thisTab.get(this.#draftName),
      maxlength: ACTION_CHARS,
      autocomplete: "off",
      enterkeyhint: "send",
      dir: document.dir === "rtl" ? "rtl" : "auto",
      oninput: () => this.#type(this.#words.value),
    });
    const line = h(
      "div.line",
      this.#words,
      h("button.quiet", { "aria-label": say("line.send") }, icon("send")),
    );
    this.#speak = form(".speak", (values) => this.#send(values), line, this.#addressing);
    const tool = (name, run) => {
      const press = () => element.getAttribute("aria-disabled") === "false" && run(this.#state);
      const hint = { title: say(`tools.${name}_hint`) };
      const element = button(".quiet", press, hint, icon(name), say(`tools.${name}`));
      return element;
    };
    this.#tools = {
      undo: tool("undo", ({ head }) => deeds.rewind(head.parent_id)),
      redo: tool("redo", ({ redoId }) => deeds.redo(redoId)),
      retry: tool("retry", deeds.retry),
      steer: tool("steer", () => this.#steer()),
      fork: tool("fork", ({ head }) => deeds.fork(head.id)),
    };
    this.#status = new Status(deeds);
    const tools = h("div.tools", Object.values(this.#tools));
    this.element = h(
      "section.controls",
      { "aria-label": say("tools.name"), hidden: true },
      this.#status.element,
      this.#outcome,
      h("div.beneath", this.#speak, tools),
    );
    addEventListener("keydown", (event) => this.#shortcut(event), { signal });
  }

  draw(state, world) {
    const before = this.#state;
    this.#state = state;
    this.#status.draw(state);
    this.#drawOffers(before, world);
    this.#giveBack(state, before);
  }

  #drawOffers(before, world) {
    const { head, choices, telling, mishap, redoId, info } = this.#state;
    const people = this.#hasModel ? company(world).filter((person) => person.alive) : [];
    const looks = JSON.stringify([
      head?.id,
      choices,
      Boolean(telling),
      mishap?.id,
      redoId,
      people.map(({ id }) => id),
    ]);
    if (looks === this.#looks) return;
    this.#looks = looks;
    this.element.hidden = false;
    this.element.classList.toggle("waiting", Boolean(telling));
    refill(
      this.#outcome,
      !telling && [
        valueList(head?.shown ?? []),
        head?.ending ? this.#ending(head.ending) : this.#choices(),
      ],
    );
    const labels = (some) => some.map(({ label }) => label).join("; ");
    if (
      !telling &&
      before?.head?.id === head?.id &&
      labels(before?.choices ?? []) !== labels(choices)
    )
      announce(say(choices.length ? "choices.changed" : "choices.gone", { choices: labels(choices) }));
    this.#speak.hidden =
      !head || (!telling && Boolean(head.ending)) || !info.input.includes("text");
    this.#offer(people);
    const possible = {
      undo: head?.parent_id,
      redo: redoId,
      // After a mishap, neither may touch the last good turn.
      retry: mishap ? !mishap.isStale : RETRYABLE.includes(head?.action.kind),
      steer: !mishap && RETRYABLE.includes(head?.action.kind),
      fork: head,
    };
    this.#tools.retry.title = say(mishap ? "button.resend" : "tools.retry_hint");
    this.#tools.steer.hidden = !this.#hasModel || !info.input.includes("text");
    // Not `disabled`, which would throw the keyboard off the button that was just pressed.
    for (const [name, tool] of Object.entries(this.#tools)) {
      tool.setAttribute("aria-disabled", Boolean(telling || !possible[name]));
    }
  }

  /** For a screen reader, after the turn's own words. */
  get suggestion() {
    const choice = this.#suggested?.label;
    return choice ? ` ${say("choices.press_enter", { choice })}` : "";
  }

  /** The choice that the player's last words seemed to mean, while it is on offer. */
  get #suggested() {
    const { head, choices = [] } = this.#state ?? {};
    return choices.find(({ id }) => id === head?.suggested?.id);
  }

  set sending(isSending) {
    this.element.classList.toggle("sending", isSending);
  }

  /** Puts the words of a move that came to nothing back in the line, until they are sent again. */
  #giveBack({ mishap, sending, telling, head }, before) {
    const { action, isRetake } = mishap ?? {};
    if (mishap && mishap.id !== before?.mishap?.id && action.kind === "text" && !isRetake) {
      if (!this.#words.value) this.#type(action.text);
      if (this.#words.value !== action.text) return;
      this.#givenBack = action.text;
      if ([...this.#to.options].some(({ value }) => value === action.to)) this.#to.value = action.to;
      this.#privately.control.checked = Boolean(action.private);
      this.#showPrivacy();
    }
    const isNewHead = before && head?.id !== before.head?.id;
    const made = sending ?? telling?.turn.action ?? (isNewHead ? head?.action : null);
    if (made?.text !== this.#givenBack) return;
    if (this.#words.value === this.#givenBack) this.#type("");
    this.#givenBack = null;
  }

  #type(text) {
    if (this.#words.value !== text) this.#words.value = text;
    thisTab.set(this.#draftName, text || null);
  }

  async #send({ text, to, private: privately }) {
    if (!text.trim() || this.#state.telling) return;
    this.#type("");
    const word = text.replace(/[\s.!]+$/, "").trim().toLowerCase();
    const tool = ["undo", "redo"].find((name) =>
      [name, say(`tools.${name}`).toLowerCase()].includes(word),
    );
    if (tool) {
      const isPossible = this.#tools[tool].getAttribute("aria-disabled") === "false";
      return isPossible ? this.#tools[tool].click() : notify(say(`tools.nothing_to_${tool}`));
    }
    const taken = await this.#deeds.say(text, to ? { to, private: Boolean(privately) } : {});
    if (!taken && !this.#words.value) this.#type(text);
  }

  #steer() {
    const words = {
      title: say("steer.title"),
      detail: say("steer.detail"),
      label: say("steer.label"),
      verb: say("tools.retry"),
    };
    const note = h("input", {
      required: true,
      maxlength: NOTE_CHARS,
      placeholder: say("steer.hint"),
      value: this.#state.head.action.note,
      dir: "auto",
    });
    askFor(words, note, this.#deeds.steer);
  }

  #choices() {
    return choiceList(this.#state.choices, this.#deeds.choose, this.#suggested);
  }

  #ending({ title }) {
    const elsewhere = h("a.button", { href: "#/" }, say("ending.others"));
    return endingPlate(title, this.#deeds.again, elsewhere);
  }

  #offer(people) {
    const chosen = this.#to.value;
    const options = people.map(({ id, name }) =>
      h("option", { value: id, selected: id === chosen }, say("turn.to", { name })),
    );
    fill(this.#to, h("option", { value: "" }, say("line.to_nobody")), options);
    this.#addressing.hidden = !people.length;
    this.#showPrivacy();
  }

  #showPrivacy() {
    this.#privately.hidden = !this.#to.value;
  }

  #shortcut(event) {
    if (event.repeat || event.isComposing || event.altKey || event.ctrlKey || event.metaKey) return;
    const isIdle =
      event.target === this.#words ? !this.#words.value : event.target.matches("body, h1, .turn");
    if (event.key === "Enter" && isIdle && this.#suggested) this.#deeds.choose(this.#suggested);
    if (event.target.closest("input, select, dialog")) return;
    if (/^[1-9]$/.test(event.key)) {
      const choice = this.#state?.choices[event.key - 1];
      if (choice && performance.now() - this.#typedAt > TYPING_MS) this.#deeds.choose(choice);
    } else if (/^(\S|Dead|Process)$/u.test(event.key)) {
      // Whoever starts typing means to be in the line. The key's letter follows the focus there.
      if (this.#speak.hidden) this.#typedAt = performance.now();
      else this.#words.focus();
      if (event.key === "/" && !this.#speak.hidden) event.preventDefault();
    }
  }
}
