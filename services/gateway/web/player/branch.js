// The latest turns of the current branch, fetched only when the head cannot be joined to them.

const PAGE = 40;

export class Branch {
  turns = [];
  #play;

  constructor(play) {
    this.#play = play;
  }

  /** Makes `head` the last turn, if it or its parent is known. */
  reach(head) {
    if (!head?.parent_id) {
      this.turns = head ? [head] : [];
      return true;
    }
    const before = this.through(head.parent_id);
    if (before.length) this.turns = [...before, head];
    return before.length > 0;
  }

  through(turnId) {
    return this.turns.slice(0, this.turns.findLastIndex((turn) => turn.id === turnId) + 1);
  }

  async load(last = PAGE) {
    this.turns = await this.#play.turns({ last });
  }

  loadEarlier() {
    return this.load(this.turns.length + PAGE);
  }
}
