// What follows the prose: the choices or the ending, the line to type in, and undo, retry and fork.

import { askFor } from "../common/asking.js";
import { button, check, fill, form, h, refill } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { announce, notify } from "../common/shell.js";
import { thisTab } from "../common/storage.js";
import { company } from "./news.js";
import { choiceList, endingPlate } from "./outcome.js";
import { valueList } from "./values.js";

const ACTION_CHARS = 4000;
const NOTE_CHARS = 500;
const RETRYABLE = ["opening", "choice", "click", "text"];
const UNDO = /^\s*undo[\s.!]*$/i;

export class Controls {
  #deeds;
  #state = null;
  #looks = "";
  #hasModel;
  #draftName;

  #outcome = h("div");
  #words;
  #to = h("select", { name: "to", "aria-label": "To whom", onchange: () => this.#showPrivacy() });
  #privately = check("In private", { name: "private" });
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
      "aria-label": "Say or do something",
      placeholder: this.#hasModel ? "Say or do anything…" : "Look, go, take, drop, give or wait…",
      value: thisTab.get(this.#draftName),
      maxlength: ACTION_CHARS,
      autocomplete: "off",
      enterkeyhint: "send",
      dir: "auto",
      oninput: () => this.#type(this.#words.value),
    });
    const line = h(
      "div.line",
      this.#words,
      h("button.quiet", { "aria-label": "Send" }, icon("send")),
    );
    this.#speak = form(".speak", (values) => this.#send(values), line, this.#addressing);
    const tool = (name, label, hint, run) => {
      const press = () =>
        element.getAttribute("aria-disabled") === "false" && run(this.#state.head);
      const element = button(".quiet", press, { title: hint }, icon(name), label);
      return element;
    };
    this.#tools = {
      undo: tool("undo", "Undo", "Take back the last turn", (head) => deeds.rewind(head.parent_id)),
      retry: tool("retry", "Retry", "Have the last turn told again", deeds.retry),
      steer: tool("steer", "Steer", "Have it told again, with a note", () => this.#steer()),
      fork: tool("fork", "Fork", "Go on in a copy, and keep this one", (head) =>
        deeds.fork(head.id),
      ),
    };
    const tools = h("div.tools", Object.values(this.#tools));
    this.element = h(
      "section.controls",
      { "aria-label": "Your move", hidden: true },
      this.#outcome,
      h("div.beneath", this.#speak, tools),
    );
    addEventListener("keydown", (event) => this.#shortcut(event), { signal });
  }

  draw(state, world) {
    const before = this.#state;
    const { head, choices, telling, failed, info } = (this.#state = state);
    const people = this.#hasModel ? company(world).filter((person) => person.alive) : [];
    const looks = JSON.stringify([
      head?.id,
      choices,
      Boolean(telling),
      failed?.id,
      people.map(({ id }) => id),
    ]);
    if (looks === this.#looks) return;
    this.#looks = looks;
    this.element.hidden = false;
    this.element.classList.toggle("waiting", Boolean(telling));
    refill(
      this.#outcome,
      !telling && [
        this.#failure(),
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
      announce(`The choices are now: ${labels(choices) || "none"}`);
    this.#speak.hidden =
      !head || (!telling && Boolean(head.ending)) || !info.input.includes("text");
    this.#offer(people);
    const possible = {
      undo: head?.parent_id,
      retry: RETRYABLE.includes(head?.action.kind),
      steer: RETRYABLE.includes(head?.action.kind),
      fork: head,
    };
    this.#tools.steer.hidden = !this.#hasModel || !info.input.includes("text");
    // Not `disabled`, which would throw the keyboard off the button that was just pressed.
    for (const [name, tool] of Object.entries(this.#tools)) {
      tool.setAttribute("aria-disabled", Boolean(telling || !possible[name]));
    }
  }

  /** For a screen reader, after the turn's own words. */
  get suggestion() {
    return this.#suggested ? ` Press Enter to choose: ${this.#suggested.label}` : "";
  }

  /** The choice that the player's last words seemed to mean, while it is on offer. */
  get #suggested() {
    const { head, choices = [] } = this.#state ?? {};
    return choices.find(({ id }) => id === head?.suggested?.id);
  }

  set sending(isSending) {
    this.element.classList.toggle("sending", isSending);
  }

  /** Gives back the words of a turn that failed. */
  restore(action) {
    if (action.kind === "text" && !this.#words.value) this.#type(action.text);
  }

  #type(text) {
    if (this.#words.value !== text) this.#words.value = text;
    thisTab.set(this.#draftName, text || null);
  }

  async #send({ text, to, private: privately }) {
    if (!text.trim() || this.#state.telling) return;
    this.#type("");
    if (UNDO.test(text)) {
      const { parent_id: parentId } = this.#state.head;
      return parentId ? this.#deeds.rewind(parentId) : notify("There is nothing to undo.");
    }
    const accepted = await this.#deeds.say(text, to ? { to, private: Boolean(privately) } : {});
    if (!accepted) this.restore({ kind: "text", text });
  }

  #steer() {
    const words = {
      title: "Tell it again",
      detail: "The same things happen in the plot. Your note steers how they are told.",
      label: "Note",
      verb: "Retry",
    };
    const note = h("input", {
      required: true,
      maxlength: NOTE_CHARS,
      placeholder: "Shorter, or: she should refuse",
      value: this.#state.head.action.note,
      dir: "auto",
    });
    askFor(words, note, this.#deeds.steer);
  }

  #failure() {
    const { head, failed } = this.#state;
    if (head && !failed) return null;
    const detail = failed?.error?.detail ?? "The opening could not be told.";
    return h(
      "p.failure",
      { role: "alert" },
      detail,
      !head && [" ", button("", this.#deeds.retry, "Try again")],
    );
  }

  #choices() {
    return choiceList(this.#state.choices, this.#deeds.choose, this.#suggested);
  }

  #ending({ title }) {
    return endingPlate(title, this.#deeds.again, h("a.button", { href: "#/" }, "Other stories"));
  }

  #offer(people) {
    const chosen = this.#to.value;
    const options = people.map(({ id, name }) =>
      h("option", { value: id, selected: id === chosen }, `To ${name}`),
    );
    fill(this.#to, h("option", { value: "" }, "To no one in particular"), options);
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
    const choice = /^[1-9]$/.test(event.key) && this.#state?.choices[event.key - 1];
    if (choice) this.#deeds.choose(choice);
    if (event.key === "/" && !this.#speak.hidden) {
      event.preventDefault();
      this.#words.focus();
    }
  }
}
