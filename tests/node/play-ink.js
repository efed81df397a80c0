// Compiles ink with inkjs and plays every route. Writes the tree of what a player meets.
import { json } from "node:stream/consumers";
import { Compiler } from "inkjs/full";

const source = await json(process.stdin);
const compiler = new Compiler(source);
let story;
try {
  story = compiler.Compile();
} finally {
  const faults = [...compiler.errors, ...compiler.warnings, ...compiler.authorMessages];
  if (faults.length) throw new Error(faults.join("\n"));
}
const variables = [...source.matchAll(/^VAR (\w+)/gm)].map((match) => match[1]);

function play() {
  const lines = [];
  const tags = [];
  while (story.canContinue) {
    const line = story.Continue().trim();
    if (line) lines.push(line);
    tags.push(...story.currentTags);
  }
  const flags = variables.filter((name) => story.variablesState[name]).sort();
  const saved = story.state.toJson();
  const choices = story.currentChoices.map((choice) => choice.text).map((label, index) => {
    story.state.LoadJson(saved);
    story.ChooseChoiceIndex(index);
    return { label, then: play() };
  });
  return { lines, tags, flags, choices };
}

console.log(JSON.stringify(play()));
