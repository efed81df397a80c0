// The playthroughs that this browser holds tokens for, last read first.

import { lasting } from "./storage.js";

export const bookmarks = () =>
  [lasting.get("bookmarks")].flat().filter((each) => each?.id && each.token);

export const bookmark = (id) => bookmarks().find((each) => each.id === id);

const others = (id) => bookmarks().filter((each) => each.id !== id);

export function remember({ id, token }, fields) {
  const kept = { ...bookmark(id), id, token, ...fields, readAt: Date.now() / 1000 };
  lasting.set("bookmarks", [kept, ...others(id)]);
}

export const forget = (id) => lasting.set("bookmarks", others(id));
