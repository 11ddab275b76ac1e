import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { LIMITS } from "../../src/model/limits.js";
import { run } from "../kernel/support.js";
import { compileInline, tryInline } from "../support/compile.js";
import { SHARE } from "../support/seeds.js";
import { found, recipeProblems, TEAM } from "./support.js";

const names = (count: number, prefix = "Step") => Array.from({ length: count }, (_, index) => `${prefix}${index}`);
const steps = names(10_000);
const mission = `goal: Goal\nagents: { r1: { can: [${steps.join(", ")}] } }`;
const head = (success: string) => `R => Goal\nSUBACTIONS: ${steps.join(", ")}\nSUCCEED_WHEN: ${success}\n`;
const starts = (condition: (index: number) => string) =>
  steps
    .slice(1)
    .map((step, index) => `${step} := ${condition(index)}\n`)
    .join("");

function nested(depth: number) {
  const actions = ["Goal", ...names(depth - 1), "A"];
  return actions
    .slice(1)
    .map((step, index) => `R${index} => ${actions[index]}\nSUBACTIONS: ${step}\nSUCCEED_WHEN: ${step}`)
    .join("\n");
}

describe("large input", () => {
  it.each([
    ["a chain", head("Step9999") + starts((index) => steps[index])],
    ["a fan", head("Step1") + starts(() => "Step0")],
    ["one huge condition", head(steps.join(" * "))],
    ["a chain of backups", head(steps.join(" + ")) + starts((index) => `${steps[index]}@FAILURE`)],
  ])("of 10,000 steps compiles: %s", (_, recipes) => {
    expect(compileInline({ recipes, mission }).mission.recipes.get("R")!.steps).toHaveLength(10_000);
  });

  it("with a cycle of 10,000 steps gets one short error", () => {
    const problems = found(
      tryInline({ recipes: `${head("Step0")}${starts((index) => steps[index])}Step0 := Step9999`, mission }),
    );
    expect(problems).toEqual([expect.stringMatching(/^.{0,30}error cycle.{0,200}$/)]);
  });

  it("nests recipes 200 deep, and is refused at the step that goes deeper", () => {
    expect(recipeProblems(nested(200))).toEqual([]);
    for (const depth of [201, 5000])
      expect(recipeProblems(nested(depth))).toEqual([
        expect.stringMatching(/:599:13 error limit: .* 200 deep.*"Step199"/),
      ]);
  });

  it("has 1,000 agents that share an anchor", () => {
    const agents = names(999, "r").map((name) => `  ${name}: *drone`);
    const text = `goal: A\nagents:\n  first: &drone { can: [A] }\n${agents.join("\n")}`;
    expect(compileInline({ mission: text }).mission.agents.size).toBe(1000);
  });

  it("lists so many errors, and counts the rest", () => {
    const problems = found(
      tryInline({ recipes: head("Step0") + starts(() => "Step0").replaceAll(" :=", "x :="), mission }),
    );
    expect(problems).toHaveLength(LIMITS.listedProblems + 1);
    expect(problems.at(-1)).toContain(`${9999 - LIMITS.listedProblems} more errors`);
  });
});

describe("input past a limit is refused", () => {
  const doubling = names(30, "a").map(
    (name, index) => `${name}: &${name} [${index ? `*a${index - 1}, *a${index - 1}` : "x"}]`,
  );
  it.each([
    ["parentheses", { recipes: `R => Goal\nSUBACTIONS: A\nSUCCEED_WHEN: ${"(".repeat(100_000)}A`, mission: TEAM }],
    ["steps", { recipes: `R => Goal\nSUBACTIONS: ${names(LIMITS.stepsInRecipe + 1)}\nSUCCEED_WHEN: A`, mission: TEAM }],
    ["agents", { mission: `goal: A\nagents: { ${names(LIMITS.agents + 1).join(": {}, ")}: {} }` }],
    ["YAML nesting", { mission: `goal: ${"[".repeat(100_000)}${"]".repeat(100_000)}` }],
    ["YAML nesting by dashes", { mission: `${"- ".repeat(100_000)}x` }],
    ["pieces of YAML", { mission: `goal: [${"a,".repeat(LIMITS.yamlPieces / 2)}]` }],
    ["aliases that multiply", { mission: doubling.join("\n") }],
    ["an alias inside itself", { mission: "goal: &a [*a]" }],
  ])("%s", (_, inline) => {
    expect(found(tryInline(inline))).toEqual([expect.stringContaining("error limit")]);
  });

  it.each([
    ["FOR EACH i IN range(10000)", "FOR EACH i IN range(10001)", "10000 items"],
    ["FOR EACH i IN range(100 * 100)", "FOR EACH i IN range(100 * 101)", "10000 items"],
    ["FOR EACH i IN ring(place(0m, 0m), 1m, 10000)", "FOR EACH i IN ring(place(0m, 0m), 1m, 10001)", "10000 items"],
    [
      "FOR EACH i IN range(100) FOR EACH j IN range(100)",
      "FOR EACH i IN range(1000) FOR EACH j IN range(1000)",
      "10000 instances",
    ],
    [
      "FOR EACH i IN range(5000) RETRY 5 FOR EACH j IN [i, 2]",
      "FOR EACH i IN range(10000) BY 3 TOGETHER",
      "10000 instances",
    ],
    ["WITHIN 8784h", "WITHIN 8785h", "366 days"],
  ])("%s is not, and %s is", (within, past, limit) => {
    const problems = (clauses: string) =>
      recipeProblems(`R => Goal\nSUBACTIONS: A\nSUCCEED_WHEN: A\nSTEP A ${clauses}`);
    expect(problems(within)).toEqual([]);
    expect(problems(past)).toEqual([expect.stringContaining(limit)]);
  });

  it("items of a list in YAML", () => {
    const recipes = "R => Goal(xs: list of number)\nSUBACTIONS: A\nSUCCEED_WHEN: A";
    const problems = recipeProblems(recipes, { ...TEAM, with: { xs: Array(LIMITS.listLength + 1).fill(1) } });
    expect(problems[0]).toContain("error limit: A list has at most 10000 items.");
  });

  it("file size", () => {
    expect(found(tryInline({ mission: "#".repeat(LIMITS.fileBytes + 1) }))).toEqual([expect.stringContaining("4 MiB")]);
  });
});

it("fails a step whose lists multiply past the limit of instances only when it runs", () => {
  const { events, verdict } = run({
    recipes:
      "R => Goal(n: number)\nSUBACTIONS: A\nSUCCEED_WHEN: A\nSTEP A FOR EACH i IN range(3) FOR EACH j IN range(n)",
    mission: { ...TEAM, with: { n: 3334 } },
  });
  expect([verdict, events("started")]).toEqual(["failure", []]);
  expect(events("concluded")[0].because).toBe("it would have more than the limit of 10000 instances");
});

it("counts the instances of a series in a sub-recipe together with those of the series around it", () => {
  const { events, verdict } = run({
    recipes: [
      "R => Goal\nSUBACTIONS: Sub\nSUCCEED_WHEN: Sub\nSTEP Sub FOR EACH i IN range(3)",
      "S => Sub\nSUBACTIONS: A\nSUCCEED_WHEN: A\nSTEP A FOR EACH j IN range(3334)",
    ].join("\n\n"),
    mission: TEAM,
  });
  expect([verdict, events("started")]).toEqual(["failure", []]);
  expect(events("concluded")[0].because).toBe("it would have more than the limit of 10000 instances");
});

it("fails the step of a recursion that would pass the limit of plans within plans", () => {
  const { events, verdict } = run({
    recipes: `R => Goal\nSUBACTIONS: A, Goal\nSUCCEED_WHEN: A + Goal\nGoal := A@FAILURE\nSTEP Goal ${"REPEAT 1 TIMES ".repeat(7)}`,
    mission: TEAM,
    scenario: { actions: { A: { result: "failure" } } },
  });
  expect([verdict, events("started").length]).toEqual(["failure", LIMITS.planDepth / 8]);
});

it("answers any damage to any file with a mission or an error, never an exception", () => {
  const clean = {
    recipes:
      "R => Goal\nSUBACTIONS: A, B, C\nSUCCEED_WHEN: (A + B) * 5s:C\nX :: A, B\nB := A@FAILURE\nAUTONOMOUS: C WITHIN 1h\n" +
      "ACTION D(at: list of place, n: number = 1 + 2) GIVES (m: length)\nEVENT E(at: place) SAME WITHIN 5m\n" +
      "S => Sub(p: place) GIVES (k: number)\nSUBACTIONS: D([x.at, p]), L = D(ring(p, 1m, count(D.m) ELSE 3))\nSUCCEED_WHEN: 1 OF (D[count(m) > 1], L)\n" +
      "STEP D FOR EACH x IN E UNTIL NOT F RETRY 2 BY 2 TOGETHER FROM r1 WITH t\nRETURNS: k = 1\nSTAGES: D THEN L",
    mission:
      "goal: Goal\ncapabilities: cap\nagents:\n  r1: &a { can: [A, B, C], has: [t] }\n  r2: *a\nreactions:\n  - { when: E, during: A, do: B }",
    scenario:
      "actions:\n  A: { takes: 5s, raises: [{ event: E }] }\nfaults:\n  - { at: 1, cut: [r1], for: 2 }\nlate: { r2: 3 }",
    cap: "1\nr3 A B\n1\nGoal r1:r3",
  };
  expect(found(tryInline({ ...clean, files: { cap: clean.cap } }))).toEqual([]);
  const pieces = [..."\n\t :=>,*+@()[]{}&#-!?|'\"1Aé", "", "", "null", "<<: ", "!!set ", "!!omap ", "!!binary "];
  const edit = fc.tuple(fc.constantFrom(...Object.keys(clean)), fc.nat(), fc.nat(6), fc.constantFrom(...pieces));
  const property = fc.property(fc.array(edit, { minLength: 1, maxLength: 4 }), (edits) => {
    const texts = { ...clean };
    for (const [file, position, removed, inserted] of edits) {
      const at = position % texts[file].length;
      texts[file] = texts[file].slice(0, at) + inserted + texts[file].slice(at + removed);
    }
    const { mission, diagnostics } = tryInline({ ...texts, files: { cap: texts.cap } });
    expect(mission === undefined).toBe(diagnostics.some(({ severity }) => severity === "error"));
    for (const { line, column, sourceLine } of diagnostics)
      expect(line >= 1 && column <= sourceLine.length + 1).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 * SHARE });
});
