// The playthroughs that this browser holds tokens for, last read first.

import { lasting } from "./storage.js";

export const bookmarks = () =>
  [lasting.get("bookmarks")].flat().filter((each) => each?.id && each.token);

export const bookmark = (id) => bookmarks().find((each) => each.id === id);

const others = (id) => bookmarks().filter((each) => each.id !== id);

export function remember({ id, token }, fields) {
  const kept = { ...bookmark(id), id, token, ...fields, readAt: Date.now() / 1000 };
  const rest = others(id);
  const namesakes = rest.filter(({ title }) => title === kept.title);
  kept.number ??= 1 + Math.max(0, ...namesakes.map(({ number }) => number ?? 0));
  lasting.set("bookmarks", [kept, ...rest]);
}

/** Changes a bookmark if it is still there, and leaves it in its place. */
export function amend(id, fields) {
  const amended = bookmarks().map((each) => (each.id === id ? { ...each, ...fields } : each));
  lasting.set("bookmarks", amended);
}

export const forget = (id) => lasting.set("bookmarks", others(id));
