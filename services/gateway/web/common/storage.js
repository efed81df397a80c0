// What the browser remembers. Where it refuses, values last until the page is closed.

class Store {
  #open;
  #unsaved = new Map();

  constructor(open) {
    this.#open = open;
  }

  get(name) {
    if (this.#unsaved.has(name)) return this.#unsaved.get(name);
    try {
      return JSON.parse(this.#open().getItem(`fablewire.${name}`));
    } catch {
      return null;
    }
  }

  /** Those that begin with a prefix and have a value. @returns {string[]} */
  names(prefix) {
    const names = new Set(this.#unsaved.keys());
    try {
      for (const key of Object.keys(this.#open()))
        if (key.startsWith("fablewire.")) names.add(key.slice("fablewire.".length));
    } catch {
      // There are only the unsaved ones.
    }
    return [...names].filter((name) => name.startsWith(prefix) && this.#unsaved.get(name) !== null);
  }

  /** Null forgets. Returns whether the value will outlast the page. */
  set(name, value) {
    try {
      if (value === null) this.#open().removeItem(`fablewire.${name}`);
      else this.#open().setItem(`fablewire.${name}`, JSON.stringify(value));
      this.#unsaved.delete(name);
      return true;
    } catch {
      this.#unsaved.set(name, value);
      return false;
    }
  }
}

export const lasting = new Store(() => localStorage);
export const thisTab = new Store(() => sessionStorage);
