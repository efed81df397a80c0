// Beginning a story again, whether or not anyone may start it.

import { Client } from "../client.js";
import { thisTab } from "../common/storage.js";

/**
 * A story that is not public needs the key, which this tab has if it came from the studio.
 * Without it, a fork at the opening is as near a new beginning as a token allows.
 * @param {{server: Client, about: {needs_key: boolean, public_stories: {id: string}[]}}} context
 * @param {ReturnType<Client["resume"]>} play @param {{story_id: string, language: string}} info
 */
export async function beginAgain({ server, about }, play, { story_id: storyId, language }) {
  if (!about.needs_key || about.public_stories.some(({ id }) => id === storyId))
    return server.start(storyId, { language });
  const key = thisTab.get("key");
  if (key) return new Client(undefined, { key }).start(storyId, { language });
  const [opening] = await play.turns();
  return play.fork(opening.id);
}
