// A story's several files in a draft: from the server, from the author's disk, and on their way back.

import { Refusal } from "../client.js";
import { gather, isInk } from "../client/files.js";
import { field, h, select } from "../common/dom.js";
import { choose } from "./choosing.js";
import { draftOfFile } from "./drafts.js";

/**
 * @typedef {object} DraftFile
 * @property {string | null} text Null if it is not text.
 * @property {Blob} [file] Its bytes, until it is edited.
 */
/**
 * The main file, and what goes with it.
 * @typedef {DraftFile & {name?: string, files?: Record<string, DraftFile>, basedOn?: number,
 *   etag?: string, translations?: Record<string, DraftFile>}} Draft `basedOn` is the version that it
 *   was begun from, and `etag` that one's. `translations` are any to be sent with it, by language.
 */

/** The path of the main file, as a step's `at` has it. */
export const MAIN = "";
/** What the API calls a main file that has no name. */
export const UNNAMED = "story";
const MAY_BE_MAIN = /(?<!\.test)\.(ink|ya?ml)$/i;
const LANGUAGE = /^([a-z]{2,3}(?:[-_@][a-z\d]+)*)\.po$/i;
const IS_PRIVATE = /(^|\/)(\.|node_modules\/)/;

/** By path, the main one first. @param {Draft} draft @returns {Map<string, DraftFile>} */
export const filesOf = ({ text, file, files = {} }) =>
  new Map([[MAIN, { text, file }], ...Object.entries(files)]);

/** @param {Draft} draft @param {string} path @param {DraftFile | null} content Null removes it.
 * @returns {Draft} */
export function withFile(draft, path, content) {
  if (path === MAIN) return { ...draft, file: undefined, ...content };
  const others = Object.entries({ ...draft.files, [path]: content });
  return { ...draft, files: Object.fromEntries(others.flatMap(([p, c]) => (c ? [[p, c]] : []))) };
}

/** The path of the file that a diagnostic or a step names. @param {Draft} draft @param {unknown} name */
export const pathIn = ({ files = {} }, name) =>
  typeof name === "string" && Object.hasOwn(files, name) ? name : MAIN;

/** @param {Draft} draft @param {string} path */
export const textIn = (draft, path) => (path === MAIN ? draft : draft.files?.[path])?.text ?? "";

/** @param {Draft} one @param {Draft} other */
export const haveOneText = (one, other) =>
  [...filesOf(one).keys(), ...filesOf(other).keys()].every(
    (path) => textIn(one, path) === textIn(other, path),
  );

/** Whether two drafts are the same files, those that are not text too.
 * @param {Draft} one @param {Draft} other */
export function isSameDraft(one, other) {
  const [ours, theirs] = [filesOf(one), filesOf(other)];
  const isSame = (/** @type {[string, DraftFile]} */ [path, { text, file }]) =>
    text === theirs.get(path)?.text && (text !== null || file === theirs.get(path)?.file);
  if (one.translations) return false;
  return one.name === other.name && ours.size === theirs.size && [...ours].every(isSame);
}

/** @param {DraftFile} content */
const bytesOf = ({ file, text }) => file ?? text ?? "";

/** The client's arguments for an upload or a check. @param {Draft} draft @param {object} options */
export function asUpload(draft, options) {
  const all = (/** @type {Record<string, DraftFile>} */ some) =>
    Object.fromEntries(Object.entries(some).map(([key, each]) => [key, bytesOf(each)]));
  const { name, files = {}, translations } = draft;
  const others = { files: all(files), translations: translations && all(translations) };
  return [bytesOf(draft), { ...options, name, ...others }];
}

/** A version's files. @param {any} server @param {string} id @param {number} version
 * @returns {Promise<Draft>} */
export async function storedDraft(server, id, version) {
  /** @param {string} [file] */
  const read = async (file) => draftOfFile(await server.source(id, { version, file }));
  const [main, { files: paths = [] }] = await Promise.all([read(), server.story(id, { version })]);
  const [name, ...others] = /** @type {string[]} */ (paths);
  if (!name) return main;
  const files = await Promise.all(others.map(async (path) => [path, await read(path)]));
  return { ...main, name, files: Object.fromEntries(files) };
}

/** @param {File} file */
export const isCatalogue = ({ name }) => /\.po$/i.test(name);

/** `story.fr.po` and `fr.po` are both French. @param {File[]} files @returns {Record<string, File>} */
export function byLanguage(files) {
  const named = files.map((file) => {
    const language = LANGUAGE.exec(file.name.split(".").slice(-2).join("."))?.[1];
    if (language && file.size) return [language, file];
    const detail = language
      ? `${file.name} is empty.`
      : `${file.name} is not named as a translation is, such as story.fr.po or pt-BR.po.`;
    throw new Refusal({ status: 422, code: "invalid_request", detail });
  });
  return Object.fromEntries(named);
}

/** @param {string} path */
const lastPart = (path) => path.slice(path.lastIndexOf("/") + 1);

/**
 * The draft that some files, or a folder's, make. Its main file is the one that no other names, and
 * the author is asked if there are several. Files that `present` names are laid over its own.
 * @param {File[]} picked @param {Draft} [present]
 * @returns {Promise<Draft | null>} Null if the author went back.
 */
export async function draftOfPicked(picked, present) {
  const own = Object.keys(present?.files ?? {});
  /** A file that is picked alone does not say which folder it was in. @param {File} file */
  function pathOf({ name, webkitRelativePath: inFolder }) {
    const path = (inFolder ? inFolder.replace(/^[^/]*\//, "") : name).normalize("NFC");
    const namesakes = own.filter((each) => lastPart(each) === path);
    return !inFolder && namesakes.length === 1 ? namesakes[0] : path;
  }
  const fresh = new Map(picked.map((file) => [pathOf(file), file]));
  const isLoose = !picked[0].webkitRelativePath;
  /** @type {Set<unknown>} */
  const named = new Set();
  /** What a main file names. @param {Blob | string} main @param {string} path */
  async function filesWith(main, path) {
    const folder = path.slice(0, path.lastIndexOf("/") + 1);
    const read = (/** @type {string} */ each) =>
      fresh.get(folder + each) ??
      (own.includes(each) ? bytesOf(present?.files?.[each] ?? { text: "" }) : undefined) ??
      (isLoose ? fresh.get(lastPart(each)) : undefined);
    const { files } = await gather(main, read, lastPart(path));
    for (const each of Object.values(files)) named.add(each);
    return /** @type {[string, Blob | string][]} */ (Object.entries(files));
  }

  const kept = present?.text ? await filesWith(bytesOf(present), present.name ?? "") : [];
  const isOne = isLoose && picked.length === 1 && !isCatalogue(picked[0]);
  const stories = [];
  for (const [path, file] of fresh) {
    if (named.has(file) || !(isOne || (MAY_BE_MAIN.test(path) && !IS_PRIVATE.test(path)))) continue;
    const main = await draftOfFile(file);
    stories.push({ path, file, main, others: main.text ? await filesWith(file, path) : [] });
  }
  const mains = stories.filter(({ file }) => !named.has(file));
  if (present && !mains.length && kept.some(([, each]) => picked.some((file) => file === each)))
    return { ...present, files: { ...present.files, ...(await opened(kept)) } };

  const story = await whichStory(mains.toSorted((a, b) => b.others.length - a.others.length));
  if (!story) return null;
  const stem = story.path.replace(/[^.]*$/, "");
  const beside = [...fresh].filter(
    ([path, { size }]) => size && path.startsWith(stem) && LANGUAGE.test(path.slice(stem.length)),
  );
  const translations = Object.entries(byLanguage(beside.map(([, file]) => file)));
  const main = { ...story.main, ...(beside.length && { translations: await opened(translations) }) };
  if (!story.others.length && !isInk(story.path)) return main;
  return { ...main, name: lastPart(story.path), files: await opened(story.others) };
}

/** @param {[string, Blob | string][]} files @returns {Promise<Record<string, DraftFile>>} */
async function opened(files) {
  const each = files.map(async ([path, content]) => [
    path,
    typeof content === "string" ? { text: content } : await draftOfFile(content),
  ]);
  return Object.fromEntries(await Promise.all(each));
}

/** @template {{path: string}} T @param {T[]} stories The likeliest first. */
async function whichStory(stories) {
  if (!stories.length) {
    const detail = "None of those files is a story: there is no .ink or .yaml file among them.";
    throw new Refusal({ status: 422, code: "invalid_story", detail });
  }
  if (stories.length === 1) return stories[0];
  const options = stories.map(({ path }) => [path, path]);
  const list = select({}, options, null);
  const detail = "Several files could be it. Those that it names are taken with it.";
  const exhibit = h("div", field("Main file", list));
  const answer = await choose("Which is the main file?", detail, [["open", "Open"]], exhibit);
  return answer ? stories[list.selectedIndex] : null;
}
