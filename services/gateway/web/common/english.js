// Importing this fetches the catalogue, for the pages that have a server. The web build carries it.

import { learnEnglish } from "./say.js";

const reply = await fetch(new URL("../words.json", import.meta.url));
learnEnglish(await reply.json());
