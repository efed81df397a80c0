// The JavaScript client of a Fablewire gateway. Bodies and replies are the API's own JSON.

import { storyForm } from "./client/files.js";
import { Watch } from "./client/watch.js";
import { Wire, route, sleep } from "./client/wire.js";

export { Refusal, Unavailable } from "./client/wire.js";

/**
 * A turn's `lines` are of two kinds.
 * @typedef {{id: string | null, speaker: string, text: string, tags: string[]}} Line
 * @typedef {{id: string, command: string, args: (boolean | number | string | string[])[]}} GameCommand
 */

const POLISH_POLL_MS = 300;

export class Client {
  #wire;

  /**
   * @param url The gateway's address. By default, the one that served this file.
   * @param key The API key. Never put it in a page that players can open.
   * @param patience For how many seconds a request is tried again before it throws.
   * @param onTrouble Told how each try ends: its error or null, and whether another will follow.
   */
  constructor(url = new URL("..", import.meta.url), { key = null, patience = 30, onTrouble } = {}) {
    const base = new URL(String(url).replace(/\/*$/, "/"), globalThis.location?.href);
    this.#wire = new Wire(base, key, patience, onTrouble);
  }

  about() {
    return this.#wire.json("GET", "about");
  }

  /** Begins a playthrough, which then plays with its own token. `fields` may have a `language`. */
  async start(storyId, fields = {}) {
    const json = { story_id: storyId, ...fields };
    const { id, token } = await this.#wire.json("POST", "v1/playthroughs", { json });
    return this.resume(id, token);
  }

  /** With a token it sees what the player may see. With none, it acts as the author. */
  resume(id, token = null) {
    return new Playthrough(token ? this.#wire.as(token) : this.#wire, id, token);
  }

  /** One page: `{playthroughs, next}`. */
  playthroughs(query = {}) {
    return this.#wire.json("GET", "v1/playthroughs", { query });
  }

  async stories() {
    return (await this.#wire.json("GET", "v1/stories")).stories;
  }

  story(id, { version, signal } = {}) {
    return this.#wire.json("GET", route`v1/stories/${id}`, { query: { version }, signal });
  }

  /**
   * Takes text or a file, as a new story or as a new version of the one that it is `replacing`.
   * The other options are `review`, `accept_splits`, `accept_unproved`, `accept_dead_ends`,
   * `keep_edits` and `unique_title`. Any write is refused if its `basedOn`, an `etag` or the number
   * of a version, is no longer the newest.
   *
   * `name` is the main file's, by default that of a `File`. `files` are the others, by path. In
   * their place, `read(path)` is asked for each that the story names.
   *
   * `translations` are .po files by language. What is not sent, even the story, is kept from the
   * last version. An empty one takes its language out.
   */
  async upload(story, { replacing, basedOn, name, files, read, translations, ...query } = {}) {
    const body = await storyForm(story, { name, files, read, translations });
    const [method, path] = replacing
      ? ["PUT", route`v1/stories/${replacing}`]
      : ["POST", "v1/stories"];
    return this.#wire.json(method, path, { body, query, basedOn });
  }

  /**
   * What polish finds in a text or file, which is not stored: `{diagnostics, playbook,
   * declarations, complete}`. It takes `upload`'s options for files and translations, and those
   * that accept. With a `story`, it is checked as that one's next version.
   */
  async check(story, { signal, name, files, read, translations, ...query } = {}) {
    const body = await storyForm(story, { name, files, read, translations });
    return this.#wire.json("POST", "v1/drafts/check", { body, query, signal });
  }

  /**
   * What an editor asks of a draft: `{ask, files, main, file, line, column, name}`, where `ask` is
   * "outline", "definition", "references", "rename" or "completion".
   */
  assist(json, { signal } = {}) {
    return this.#wire.json("POST", "v1/drafts/assist", { json, signal });
  }

  /**
   * The story that `fablewire up --watch` follows: `{path, tag, sources, trouble}`. Given the last
   * tag as `after`, it waits a while for a save.
   */
  watched({ after, signal } = {}) {
    return this.#wire.json("GET", "v1/watched", { query: { after }, signal });
  }

  /** The story, once it is no longer being polished. */
  async polished(story, { onProgress = () => {}, signal } = {}) {
    while (story.status === "polishing") {
      onProgress(story.progress);
      await sleep(POLISH_POLL_MS, signal);
      story = await this.story(story.id, { version: story.version, signal });
    }
    return story;
  }

  /** A `Blob` of the main file as it was uploaded: or of another `file`, or a `language`'s. */
  source(id, query = {}) {
    return this.#wire.blob("GET", route`v1/stories/${id}/source`, { query });
  }

  playbook(id, query = {}) {
    return this.#wire.json("GET", route`v1/stories/${id}/playbook`, { query });
  }

  /**
   * A route to a `goal` that keeps to the moves `traced` where it can: `{outcome, moves}`. It is
   * through a `version` of a story, given by its id, or else through a draft's playbook.
   */
  route(story, { version, signal, ...asked }) {
    const [path, json] =
      typeof story === "string"
        ? [route`v1/stories/${story}/route`, asked]
        : ["v1/drafts/route", { ...asked, playbook: story }];
    return this.#wire.json("POST", path, { json, query: { version }, signal });
  }

  /** How many games have done each thing: in one `version`, or by default in any. */
  stats(id, query = {}) {
    return this.#wire.json("GET", route`v1/stories/${id}/stats`, { query });
  }

  /** All of them, newest first. */
  async versions(id) {
    const [path, all] = [route`v1/stories/${id}/versions`, []];
    for (let before; before !== null;) {
      const page = await this.#wire.json("GET", path, { query: { before } });
      all.push(...page.versions);
      before = page.next;
    }
    return all;
  }

  /**
   * `{hunks, files, translations}` `from` one version `to` another, by default the newest, or to a
   * `text` with its `name` and `files`. The last two have hunks by path, and by language.
   */
  async compare(id, { text, name, files, read, ...query }) {
    const body = await storyForm(text, { name, files, read });
    const method = text === undefined ? "GET" : "POST";
    return this.#wire.json(method, route`v1/stories/${id}/differences`, { body, query });
  }

  /** The hunks of the main file alone. */
  async differences(id, query) {
    return (await this.compare(id, query)).hunks;
  }

  /** Merges a text that was begun `from` one version `into` another, by default the newest. */
  merge(id, text, query = {}) {
    return this.#wire.json("POST", route`v1/stories/${id}/merge`, { body: text, query });
  }

  /** Makes a new version of an old one's file and edits. The other option is `review`. */
  restore(id, version, { basedOn, ...query } = {}) {
    const path = route`v1/stories/${id}/versions/${version}/restore`;
    return this.#wire.json("POST", path, { query, basedOn });
  }

  /** What was done at reviews to a version, which its file does not show. */
  edits(id, query = {}) {
    return this.#wire.json("GET", route`v1/stories/${id}/edits`, { query });
  }

  review(id) {
    return this.#wire.json("GET", route`v1/stories/${id}/review`);
  }

  decide(id, decision = {}, { basedOn } = {}) {
    return this.#wire.json("POST", route`v1/stories/${id}/review`, { json: decision, basedOn });
  }

  deleteStory(id, { basedOn } = {}) {
    return this.#wire.json("DELETE", route`v1/stories/${id}`, { basedOn });
  }
}

class Playthrough {
  #wire;
  #watches = new Set();

  constructor(wire, id, token) {
    [this.#wire, this.id, this.token] = [wire, id, token];
  }

  /**
   * Calls `onChange({info, head, choices, telling, failed, online})` now and after every change,
   * until `signal` aborts. `telling` is `{turn, leadIn, chunks}` while a turn is open, or null.
   */
  async watch(onChange, { signal } = {}) {
    const watch = new Watch(this, onChange);
    this.#watches.add(watch);
    try {
      await watch.run(signal);
    } finally {
      this.#watches.delete(watch);
    }
  }

  /** An async iterator over the events after an id, which resumes by itself. */
  events(options) {
    return this.#wire.listen(this.#path("/events"), options);
  }

  // An action gives the turn as soon as it is accepted, or with `{wait: true}` once it is told.

  choose(choiceId, options) {
    return this.#act("/turns", { kind: "choice", choice_id: choiceId, ...options });
  }

  click(clickableId, options) {
    return this.#act("/turns", { kind: "click", clickable_id: clickableId, ...options });
  }

  say(text, options) {
    return this.#act("/turns", { kind: "text", text, ...options });
  }

  /** Starts one of the story's `entries`. The turn's `entry` says whether it is still open. */
  enter(entry, options) {
    return this.#act("/turns", { kind: "enter", entry, ...options });
  }

  /** Sets variables that have a `set_by`, as `{NAME: VALUE}`. */
  set(values, options) {
    return this.#act("/turns", { kind: "set", values, ...options });
  }

  /** `{note}` says how the new take should differ. */
  retry(options = {}) {
    return this.#act("/retry", options);
  }

  /** Gives the turn as it ended: failed as `cancelled`, or complete if it was too late to stop. */
  cancel(turnId) {
    return this.#act(route`/turns/${turnId}/cancel`, {});
  }

  /** Sends again the action of the turn that has just failed, or been cancelled. */
  resend(turnId, options = {}) {
    return this.#act(route`/turns/${turnId}/resend`, options);
  }

  async rewind(turnId) {
    const head = await this.#ask("POST", "/rewind", { json: { turn_id: turnId } });
    for (const watch of this.#watches) watch.moveTo(head);
    return head;
  }

  async fork(turnId) {
    const { id, token } = await this.#ask("POST", "/fork", { json: { turn_id: turnId } });
    return new Playthrough(this.token ? this.#wire.as(token) : this.#wire, id, token);
  }

  upgrade() {
    return this.#ask("POST", "/upgrade");
  }

  changeLanguage(language) {
    return this.#ask("POST", "/language", { json: { language } });
  }

  delete() {
    return this.#ask("DELETE", "");
  }

  info({ signal } = {}) {
    return this.#ask("GET", "", { signal });
  }

  /** What is on offer now. Canon can open or shut a choice after the head was told. */
  async choices() {
    return (await this.info()).choices;
  }

  /** `{language, words}`: what a page says round the story, by key, in this game's language. */
  words() {
    return this.#ask("GET", "/words");
  }

  world(query = {}) {
    return this.#ask("GET", "/world", { query });
  }

  turn(id, { signal } = {}) {
    return this.#ask("GET", route`/turns/${id}`, { signal });
  }

  /** The current branch, oldest first: all of it, or the `last` few turns. */
  async turns({ last } = {}) {
    let { turns, next } = await this.#ask("GET", "/turns", { query: { last } });
    while (next) {
      const page = await this.#ask("GET", "/turns", { query: { after: next } });
      [turns, next] = [turns.concat(page.turns), page.next];
    }
    return turns;
  }

  // The rest are the author's.

  tree() {
    return this.#ask("GET", "/tree");
  }

  prompts(turnId) {
    return this.#ask("GET", route`/turns/${turnId}/prompt`);
  }

  /** Another take of a turn, in the author's words. It becomes the head. */
  rewrite(turnId, text, options) {
    return this.#act(route`/turns/${turnId}/rewrite`, { text, ...options });
  }

  extract(turnId) {
    return this.#ask("POST", route`/turns/${turnId}/extract`);
  }

  async history(entity) {
    return (await this.#ask("GET", route`/world/${entity}/history`)).history;
  }

  edit(...effects) {
    return this.#ask("PATCH", "/world", { json: { effects } });
  }

  /** As `edit`, but refused with `no_change` if the world is that way already. */
  change(...effects) {
    return this.#ask("PATCH", "/world", { json: { effects, must_change: true } });
  }

  /** `{injections, ended}`: those that this branch has not been told. */
  injections() {
    return this.#ask("GET", "/injections");
  }

  cancelInjection(id) {
    return this.#ask("DELETE", route`/injections/${id}`);
  }

  /** The one that it is being told from, even if its story has been deleted. */
  playbook() {
    return this.#ask("GET", "/playbook");
  }

  /** As `Client.route`, through that playbook. */
  route({ signal, ...json }) {
    return this.#ask("POST", "/route", { json, signal });
  }

  inject(text, fields = {}) {
    return this.#ask("POST", "/injections", { json: { text, ...fields } });
  }

  async newToken() {
    return (await this.#ask("POST", "/token")).token;
  }

  async #act(door, { wait, ...json }) {
    const turn = await this.#ask("POST", door, { json, query: { wait } });
    for (const watch of this.#watches) watch.learn(turn);
    return turn;
  }

  #ask(method, rest, options) {
    return this.#wire.json(method, this.#path(rest), options);
  }

  #path(rest) {
    return route`v1/playthroughs/${this.id}` + rest;
  }
}
