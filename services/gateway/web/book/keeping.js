// Where the web build keeps a game. If the browser refuses storage, or it is full, the game is kept
// in the tab's history, where it outlasts a reload.

import { lasting } from "../common/storage.js";

/** @param {string} name @returns {any} */
export const kept = (name) => history.state?.[name] ?? lasting.get(name);

/** Whether it will outlast the tab. @param {string} name @param {unknown} value */
export function keep(name, value) {
  const lasts = lasting.set(name, value);
  if (!lasts || history.state) history.replaceState(lasts ? null : { [name]: value }, "");
  return lasts;
}
