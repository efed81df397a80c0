// Parses Twee with extwee, and writes what it found.
import { json } from "node:stream/consumers";
import { parseTwee } from "extwee";

const story = parseTwee(await json(process.stdin));
const passages = story.passages.map(({ name, tags, text }) => ({ name, tags, text }));
const { name, IFID, start, format } = story;
console.log(JSON.stringify({ name, ifid: IFID, start, format, passages }));
