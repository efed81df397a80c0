// A moment to see what is on offer, before it can be taken.
//
// A turn can be told between the two halves of a double click, and then the second half lands on
// whatever has taken the first one's place.

/** The interval within which most systems take two clicks for a double one. */
const GLANCE_MS = 500;

export class Glance {
  #element;
  #offer = "";
  #timer = 0;

  /** @param {Element} element It has the class `fresh` meanwhile, which turns the pointer away. */
  constructor(element) {
    this.#element = element;
  }

  get isOver() {
    return !this.#element.classList.contains("fresh");
  }

  /** Starts afresh if this is not what was shown last. @param {unknown} offer */
  at(offer) {
    if (JSON.stringify(offer) === this.#offer) return;
    this.#offer = JSON.stringify(offer);
    this.#element.classList.add("fresh");
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#element.classList.remove("fresh"), GLANCE_MS);
  }
}
