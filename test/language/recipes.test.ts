import { describe, expect, it } from "vitest";
import { compileInline, dedent, tryInline } from "../support/compile.js";
import { found, recipeProblems, TEAM } from "./support.js";

const recipeOf = (recipes: string, mission: object = TEAM) =>
  compileInline({ recipes, mission }).mission.recipes.get("R")!;
const HEAD = "R => Goal\nSUBACTIONS: A, B, C, D\nSUCCEED_WHEN: A\n";
const startOf = (expression: string) => recipeOf(`${HEAD}D := ${expression}`).steps[3].start;
const step = (name: string, on = "success", delayMs = 0) => ({ kind: "step", step: name, on, delayMs });
const all = (...parts) => ({ kind: "all", parts });
const any = (...parts) => ({ kind: "any", parts });

describe("conditions", () => {
  it.each([
    ["A + 5:B * C", any(step("A"), all(step("B", "success", 5000), step("C")))],
    ["(A + B) * C", all(any(step("A"), step("B")), step("C"))],
    ["A@FAILURE + B @ stop + C@SUSSCESS", any(step("A", "failure"), step("B", "stop"), step("C"))],
    ["500ms:(A * B)", all(step("A", "success", 500), step("B", "success", 500))],
    ["5s:(B@STOP) * C", all(step("B", "stop", 5000), step("C"))],
    [
      "1s:(A + 2s:(3s:B * 4s))",
      any(step("A", "success", 1000), all(step("B", "success", 6000), { kind: "whistle", delayMs: 7000 })),
    ],
    ["1s:2 OF (A, B, C)", { ...any(...["A", "B", "C"].map((name) => step(name, "success", 1000))), least: 2 }],
    ["2min", { kind: "whistle", delayMs: 120_000 }],
    ["1.1s : A", step("A", "success", 1100)],
    ["500 ms:A@FAILURE", step("A", "failure", 500)],
    ["1h:Sunrise", { kind: "event", event: "Sunrise", delayMs: 3_600_000 }],
    ["\n  A *\n  B", all(step("A"), step("B"))],
    ["A # first\n\n  * B", all(step("A"), step("B"))],
    ["(A\n + B\n)", any(step("A"), step("B"))],
  ])("reads %j", (expression, condition) => {
    expect(startOf(expression)).toEqual(condition);
  });
});

describe("a recipe", () => {
  it("makes each loose step a role, and orders roles by their first steps", () => {
    expect(recipeOf(`${HEAD}Pair :: D, B`).roles).toEqual([
      { name: "A", steps: ["A"] },
      { name: "Pair", steps: ["B", "D"] },
      { name: "C", steps: ["C"] },
    ]);
  });

  it("gives autonomous steps their deadlines", () => {
    const { steps } = recipeOf(`${HEAD}AUTONOMOUS: A WITHIN 10min,\n  C within 30`);
    expect(steps.map(({ autonomousMs }) => autonomousMs)).toEqual([600_000, undefined, 30_000, undefined]);
  });

  it("takes keywords and the names of JavaScript's objects as names", () => {
    const can = ["Stop", "Within", "Autonomous", "constructor", "__proto__"];
    const recipes = `R => Goal\nSUBACTIONS: ${can}\nSUCCEED_WHEN: Stop@STOP * __proto__\nAutonomous := constructor`;
    const { mission, scenario } = compileInline({
      recipes,
      mission: `goal: Goal\nagents:\n  __proto__: { can: [${can}], costs: { __proto__: 3 } }`,
      scenario: "actions: { __proto__: { takes: 2s } }",
    });
    expect(mission.recipes.get("R")!.steps[2]).toEqual({ name: "Autonomous", start: step("constructor") });
    expect(mission.agents.get("__proto__")!.can.get("__proto__")).toBe(3);
    expect(scenario.actions.get("__proto__")!.takesMs).toBe(2000);
  });

  const clean = dedent(`
    R => Goal
    SUBACTIONS: Décoller, B
    SUCCEED_WHEN: B @ SUCCESS
    B := 5s : Décoller
  `);
  it.each([
    ["CRLF", clean.replaceAll("\n", "\r\n")],
    ["CR", clean.replaceAll("\n", "\r")],
    ["a byte-order mark", `\uFEFF${clean}`],
    ["tabs", clean.replaceAll(" ", "\t")],
    ["no-break spaces", clean.replaceAll(" ", "\u00A0")],
    ["decomposed accents", clean.normalize("NFD")],
    ["lower-case keywords", clean.replace(/[A-Z_]{7,}/g, (word) => word.toLowerCase())],
    ["no last line break", clean.trim()],
  ])("reads the same with %s", (_, text) => {
    const mission = { goal: "Goal", agents: { r1: { can: ["Décoller", "B"] } } };
    expect(recipeOf(text, mission)).toEqual(recipeOf(clean, mission));
  });
});

describe("a slip in a recipe is reported once, at its place", () => {
  it.each([
    ["B := A *", "4:8 error syntax", 'after "*"'],
    ["B := (A + C\nC := A", "4:11 error syntax", 'Expected ")"'],
    ["B := A & C", "4:8 error syntax", 'Write "*"'],
    ["B := A or C", "4:8 error syntax", 'Write "+"'],
    ["B = A", "4:3 error syntax", '":="'],
    ["B : A", "4:1 error syntax", 'start condition with ":="'],
    ["B := A@FAILED", "4:8 error syntax", "FAILURE"],
    ["B := 5:*A", "4:8 error syntax", 'a step, an event or "("'],
    ["B := 8000h:(C * 8000h:A)", "4:17 error bad-value", "more than 366 days"],
    ["B := A/C", "4:7 error syntax", '"/"'],
    ["B := 5m:A", "4:6 error bad-value", "2min"],
    ["B := 1,5s:A", "4:7 error syntax", "with a point"],
    ["B := -5:A", "4:6 error syntax", 'not "-"'],
    ["B := 1e999:A", "4:6 error bad-value", "out of range"],
    ["AUTONOMOUS: A", "4:13 error syntax", "WITHIN"],
    ["AUTONOMOUS: A WITHIN 0s", "4:22 error bad-value", "more than 0"],
    ["b := A", "4:1 error unknown-step", 'Did you mean "B"?'],
    ["Role :: A, Other", "4:12 error unknown-step", "Add it to SUBACTIONS"],
    ["One :: A\nTwo :: B, A", "5:11 error duplicate", 'already in role "One"'],
    ["One :: A\nOne :: B", "5:1 error duplicate", "main.recipe:4"],
    ["A :: B", "4:1 error duplicate", "name of a step"],
    ["B := A\nB := C", "5:1 error duplicate", "main.recipe:4"],
    ["SUCCEED_WHEN: B", "4:1 error duplicate", "main.recipe:3"],
    ["B := Rain@FAILURE", "4:6 error event-failure", "cannot fail"],
    ["B := B", "4:1 error cycle", "B -> B"],
    ["B := C\nC := A + D\nD := B@STOP", "4:1 error cycle", "B -> C -> D -> B"],
    ["B := A * A@FAILURE\nC := B", "4:1 error never-starts", '"A" both to succeed and to fail'],
    ["B := A\nC := A@FAILURE\nD := B * (C + 5:C)", "6:1 error never-starts", '"A" both'],
    ["R2 => Other\nSUBACTIONS: A, B\nSUCCEED_WHEN: A * B\nB := A@FAILURE", "6:1 error never-succeeds", '"A" both'],
    ["R2 => Other\nSUBACTIONS: A", "4:1 error missing-line", "SUCCEED_WHEN"],
    ["R2 => Other\nSUBACTION: A\nSUCCEED_WHEN: A", "5:1 error syntax", 'Did you mean "SUBACTIONS"?'],
    ["R2 -> Other\nSUBACTIONS: A\nSUCCEED_WHEN: A", "4:4 error syntax", '"=>"'],
    ["R2 => Other\nSUBACTIONS: A B\nSUCCEED_WHEN: A\nB := A", "5:15 error syntax", '","'],
    ["R => Goal\nSUBACTIONS: A\nSUCCEED_WHEN: A", "4:1 error recipe-conflict", "main.recipe:1"],
  ])("%j", (lines, where, words) => {
    const problems = recipeProblems(HEAD + lines);
    expect(problems).toEqual([expect.stringContaining(`main.recipe:${where}: `)]);
    expect(problems[0]).toContain(words);
  });

  it("accepts a condition of which one branch can hold", () => {
    expect(recipeProblems(`${HEAD}B := A\nC := A@FAILURE\nD := B * C + (B + C) * A@STOP`)).toEqual([]);
  });

  it("reports the problems of every file together", () => {
    const compiled = tryInline({
      recipes: `${HEAD}B := A *\nE := A\nC := D\nD := C`,
      mission: { ...TEAM, patiense: "5s" },
      scenario: "limit: soon",
    });
    expect(compiled.mission).toBeUndefined();
    expect(found(compiled).map((line) => line.split(": ")[0])).toEqual([
      "mission.yaml:9:1 error unknown-key",
      "main.recipe:4:8 error syntax",
      "main.recipe:5:1 error unknown-step",
      "main.recipe:6:1 error cycle",
      "scenario.yaml:1:8 error bad-value",
    ]);
  });
});
