// Lints JavaScript, and type-checks it from its JSDoc.
//
// Reads `{root, browser, node}`: a folder, and the paths within it of the files for each platform.
// Those for the browser are the product, and only they are type-checked. Writes a list of problems.
// A file that is only imported lends its types, and its own problems are not reported.

import { join, relative } from "node:path";
import { json } from "node:stream/consumers";

import js from "@eslint/js";
import { ESLint } from "eslint";
import globals from "globals";
import ts from "typescript";

const RULES = { eqeqeq: ["error", "smart"], "no-var": "error", "prefer-const": "error" };

const COMPILER = {
  allowJs: true,
  checkJs: true,
  strict: true,
  noEmit: true,
  target: ts.ScriptTarget.ES2024,
  module: ts.ModuleKind.ESNext,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  moduleDetection: ts.ModuleDetectionKind.Force,
  types: [],
};

async function lint(root, files, platform) {
  if (!files.length) return [];
  const eslint = new ESLint({
    cwd: root,
    overrideConfigFile: true,
    overrideConfig: [js.configs.recommended, { languageOptions: { globals: platform }, rules: RULES }],
  });
  return (await eslint.lintFiles(files)).flatMap(({ filePath, messages }) =>
    messages.map(
      ({ line, ruleId, message }) =>
        `${relative(root, filePath)}:${line}: ${ruleId ?? "eslint"}: ${message}`,
    ),
  );
}

function typeCheck(root, files) {
  if (!files.length) return [];
  const program = ts.createProgram(
    files.map((file) => join(root, file)),
    COMPILER,
  );
  return files.flatMap((file) => {
    const source = program.getSourceFile(join(root, file));
    const found = [
      ...program.getSyntacticDiagnostics(source),
      ...program.getSemanticDiagnostics(source),
    ];
    return found.map(({ start, code, messageText }) => {
      const line = source.getLineAndCharacterOfPosition(start ?? 0).line + 1;
      return `${file}:${line}: TS${code}: ${ts.flattenDiagnosticMessageText(messageText, " ")}`;
    });
  });
}

const { root, browser, node } = await json(process.stdin);
const problems = [
  ...(await lint(root, browser, globals.browser)),
  ...(await lint(root, node, globals.nodeBuiltin)),
  ...typeCheck(root, browser),
];
process.stdout.write(JSON.stringify(problems));
