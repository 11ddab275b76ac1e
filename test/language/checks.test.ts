import { describe, expect, it } from "vitest";
import { tryInline } from "../support/compile.js";
import { found, recipeProblems, TEAM } from "./support.js";

const has = (text: string) => expect.stringContaining(text);
const recipe = (name: string, action: string, steps: string, success: string, ...lines: string[]) =>
  [`${name} => ${action}`, `SUBACTIONS: ${steps}`, `SUCCEED_WHEN: ${success}`, ...lines, ""].join("\n");

describe("a role that nobody can fill", () => {
  const apart = { goal: "Goal", agents: { r1: { can: ["A"] }, r2: { can: ["B"] } } };

  it("is an error where the mission needs it, and a warning where it does not", () => {
    expect(recipeProblems(recipe("R", "Goal", "A, X, Y", "A", "A := X"))).toEqual([
      has("2:16 error unfilled-role"),
      has("2:19 warning unfilled-role"),
    ]);
  });

  it("counts as a failure that a backup can cover", () => {
    expect(recipeProblems(recipe("R", "Goal", "A, X", "A + X", "A := X@FAILURE"))).toEqual([
      has("warning unfilled-role"),
    ]);
  });

  it("is one whose steps no single agent can do", () => {
    expect(recipeProblems(recipe("R", "Goal", "A, B", "B", "Both :: A, B"), apart)).toEqual([
      has('4:1 error unfilled-role: Nobody can fill role "Both"'),
    ]);
  });

  it("is not one whose other steps a sub-team can do", () => {
    const recipes = recipe("R", "Goal", "A, Sub", "Sub", "Both :: A, Sub") + recipe("S", "Sub", "B", "B");
    expect(recipeProblems(recipes, apart)).toEqual([]);
  });

  it("is blamed in the sub-plan that holds it, unless another recipe works", () => {
    const recipes = recipe("R", "Goal", "Sub", "Sub") + recipe("S", "Sub", "X", "X");
    expect(recipeProblems(recipes)).toEqual([has("5:13 error unfilled-role")]);
    expect(recipeProblems(recipes + recipe("T", "Sub", "A", "A"))).toEqual([has("5:13 warning unfilled-role")]);
  });

  it("is of no concern in a recipe that the mission cannot lead to", () => {
    expect(recipeProblems(recipe("R", "Goal", "A", "A") + recipe("S", "Other", "X", "X * Rain"))).toEqual([]);
  });
});

describe("recursion", () => {
  it.each([
    ["a step that starts at once", recipe("R", "Goal", "A, Goal", "A")],
    ["a success that needs itself", recipe("R", "Goal", "A, Goal", "Goal", "Goal := A")],
    ["two recipes", recipe("R", "Goal", "Sub", "Sub") + recipe("S", "Sub", "Goal", "Goal")],
  ])("is refused when it cannot end: %s", (_, recipes) => {
    expect(recipeProblems(recipes)).toEqual([has("error endless-recursion")]);
  });

  it.each([
    ["a retry on failure", recipe("R", "Goal", "A, Goal", "A + Goal", "Goal := A@FAILURE")],
    ["another recipe", recipe("R", "Goal", "Goal", "Goal") + recipe("S", "Goal", "A", "A")],
    ["an agent that can do it", recipe("R", "Goal", "A", "A") + recipe("S", "A", "A, B", "A * B")],
  ])("is allowed when it can end: %s", (_, recipes) => {
    expect(recipeProblems(recipes)).toEqual([]);
  });
});

describe("an event that nothing raises", () => {
  const mission = { goal: "Goal", agents: { r1: { can: ["Scouting", "Moving"] } } };
  const waitingFor = (name: string) => recipe("R", "Goal", "Scouting, Moving", "Moving", `Moving := ${name}`);
  const sunrise = "events: [{ at: 5s, event: SunRise }]";

  it("is a warning when the mission is checked on its own", () => {
    expect(recipeProblems(waitingFor("SunRise"), mission)).toEqual([has("4:11 warning unknown-event")]);
  });

  it("is an error even then when a step has a similar name", () => {
    expect(recipeProblems(waitingFor("Scuoting"), mission)).toEqual([
      expect.stringMatching(/error unknown-event.*Did you mean "Scouting"/),
    ]);
  });

  it("is an error when the mission is about to run", () => {
    expect(found(tryInline({ recipes: waitingFor("SunRise"), mission, toRun: true }))).toEqual([
      has("error unknown-event"),
    ]);
  });

  it("is an error beside a scenario, which may have the name that was meant", () => {
    expect(found(tryInline({ recipes: waitingFor("Sunrise"), mission, scenario: sunrise }))).toEqual([
      expect.stringMatching(/error unknown-event.*Did you mean "SunRise"/),
    ]);
    expect(found(tryInline({ recipes: waitingFor("SunRise"), mission, scenario: sunrise }))).toEqual([]);
  });

  it("is only ever a warning for a reaction", () => {
    const reacting = { ...TEAM, reactions: [{ when: "Seen", during: "A", do: "B" }] };
    const compiled = tryInline({
      recipes: recipe("R", "Goal", "A", "A"),
      mission: reacting,
      scenario: "",
      toRun: true,
    });
    expect(found(compiled)).toEqual([has("warning unknown-event")]);
  });
});

describe("facts that wait for each other", () => {
  const problems = (more: string, facts = {}) =>
    found(
      tryInline({ recipes: recipe("R", "Goal", "A, B", "B", "STEP B MAKES Ready", more), mission: { ...TEAM, facts } }),
    );

  it("are an error, unless one is given from elsewhere", () => {
    expect(problems("STEP A NEEDS Ready\nB := A")).toEqual([has("error deadlock")]);
    expect(problems("STEP A NEEDS Ready\nB := A", { Ready: { initially: true } })).toEqual([]);
    expect(problems("STEP A NEEDS Ready\nB := A + 5s")).toEqual([]);
  });
});
