import { spawn } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";
import { DECLARATIONS, SECTIONS } from "../../src/language/recipe/statements.js";
import { keyword } from "../../src/language/recipe/tokens.js";
import { TYPES, UNITS } from "../../src/model/types.js";
import { MUSTER, scratch } from "../support/cli.js";
import { ROOT } from "../support/compile.js";

const editorFile = (name: string) => JSON.parse(readFileSync(join(ROOT, "docs/editor", name), "utf8"));
const { contributes } = editorFile("package.json");

describe("the grammar, in VS Code's tokenizer", () => {
  let grammar: textmate.IGrammar;
  beforeAll(async () => {
    await oniguruma.loadWASM(
      readFileSync(createRequire(import.meta.url).resolve("vscode-oniguruma/release/onig.wasm")),
    );
    const [{ path, scopeName }] = contributes.grammars;
    const registry = new textmate.Registry({
      onigLib: Promise.resolve(oniguruma),
      loadGrammar: async () => editorFile(path),
    });
    grammar = await registry.loadGrammar(scopeName);
  });

  /** Each piece of a line that is not blank, with the first two words of its scope. */
  const coloured = (line: string) =>
    grammar
      .tokenizeLine(line, textmate.INITIAL)
      .tokens.map(({ startIndex, endIndex, scopes }) => [
        line.slice(startIndex, endIndex).trim(),
        scopes[1]?.split(".").slice(0, 2).join("."),
      ])
      .filter(([text]) => text);
  const scopeOf = (text: string, line: string) => coloured(line).find(([piece]) => piece === text)?.[1];

  it("knows every keyword, type and unit of the language", () => {
    const expectScope = (words, line, scope) =>
      expect([...words].filter((word) => scopeOf(word, line(word)) !== scope)).toEqual([]);
    expectScope(SECTIONS.keys(), (word) => `${word}: A`, "keyword.other");
    expectScope(DECLARATIONS.keys(), (word) => `${word} A`, "storage.type");
    expectScope(Object.keys(keyword), (word) => `STEP A ${word} B`, "keyword.control");
    expectScope(Object.keys(TYPES), (word) => `ACTION A(b: ${word})`, "support.type");
    expectScope(
      UNITS.map((unit) => `2.5${unit}`),
      (amount) => `A := B[c < ${amount}]`,
      "constant.numeric",
    );
  });

  it("has no keyword that the language has not", () => {
    const known = [...SECTIONS.keys(), ...DECLARATIONS.keys(), ...Object.keys(keyword)];
    const outcomes = ["SUCCESS", "SUSSCESS", "FAILURE", "STOP"];
    const words = JSON.stringify(editorFile(contributes.grammars[0].path)).match(/\b[A-Z][A-Z_]+\b/g);
    expect(words.filter((word) => ![...known, ...outcomes].includes(word))).toEqual([]);
  });

  it.each([
    ["Relevé => Inspect", "Relevé", "entity.name"],
    ["Sampler :: Drive, Dig", "Sampler", "entity.name"],
    ["Look := Survey @ failure", "@ failure", "constant.language"],
    ["subactions: A", "subactions", "keyword.other"],
    ["A := B # STEP later", "# STEP later", "comment.line"],
    ['SUBACTIONS: Say("# 5 IN")', '"# 5 IN"', "string.quoted"],
    ["SUBACTIONS: Scan2, IN-tray, Repeat", "Scan2", "variable.other"],
    ["SUBACTIONS: Scan2, IN-tray, Repeat", "IN-tray", "variable.other"],
    ["SUBACTIONS: Scan2, IN-tray, Repeat", "Repeat", "variable.other"],
    ["Step := A", "Step", "variable.other"],
    ["A := 1e3ms : B", "1e3ms", "constant.numeric"],
  ])("in %j, takes %j for a %s", (line, text, scope) => {
    expect(scopeOf(text, line)).toBe(scope);
  });

  it("leaves nothing but punctuation plain in the recipes that ship", () => {
    const files = readdirSync(join(ROOT, "recipes"), { recursive: true }).filter((file) => file.endsWith(".recipe"));
    const lines = files.flatMap((file) => readFileSync(join(ROOT, "recipes", file), "utf8").split("\n"));
    expect(lines.length).toBeGreaterThan(100);
    expect(lines.flatMap(coloured).filter(([text, scope]) => !scope && /[^\s,.()[\]]/.test(text))).toEqual([]);
  });
});

it("muster check --watch gives a round that the problem matcher reads for each save, however it is made", async () => {
  const mission = "goal: Goal\nrecipes: [main.recipe]\nagents: { r1: { can: [Scouting, Moving] } }";
  const cwd = scratch({ "mission.yaml": mission });
  const child = spawn(process.execPath, [MUSTER, "check", "--watch"], { cwd });
  onTestFinished(() => void child.kill());
  const [{ pattern, background }] = contributes.problemMatchers;
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  async function round() {
    expect((await lines.next()).value).toMatch(new RegExp(background.beginsPattern));
    const jumps = [];
    for (let line; !new RegExp(background.endsPattern).test((line = (await lines.next()).value));) {
      const match = new RegExp(pattern.regexp).exec(line);
      jumps.push(["file", "line", "column", "code"].map((part) => match[pattern[part]]).join(" "));
    }
    return jumps;
  }
  function saveByRename(name: string, text: string) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, ".draft"), text);
    renameSync(join(cwd, ".draft"), join(cwd, name));
  }

  expect(await round()).toEqual(["mission.yaml 2 11 unreadable"]);
  saveByRename("main.recipe", 'IMPORT "lib/plan.recipe"');
  expect(await round()).toEqual(["main.recipe 1 8 unreadable"]);
  const plan = "R => Goal\nSUBACTIONS: Scouting, Moving\nSUCCEED_WHEN: Moving\nMoving := Scuoting";
  saveByRename("lib/plan.recipe", plan);
  expect(await round()).toEqual(["lib/plan.recipe 4 11 unknown-event"]);
  // In place, and of the same length.
  writeFileSync(join(cwd, "lib/plan.recipe"), plan.replace("Scuoting", "Scouting"), { flag: "r+" });
  expect(await round()).toEqual([]);
  rmSync(join(cwd, "lib"), { recursive: true });
  expect(await round()).toEqual(["main.recipe 1 8 unreadable"]);
});
