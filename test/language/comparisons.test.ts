/** Recipes, fleets, cases and rules spell a comparison in their own ways, and mean the same by it. */
import { describe, expect, it } from "vitest";
import { passes } from "../../src/agent/monitors.js";
import { holds } from "../../src/briefing/conditions.js";
import { ruleFor } from "../../src/members/autonomy/rules.js";
import { evaluate } from "../../src/model/evaluate.js";
import { deputyOf, read } from "../autonomy/support.js";
import { libraryOf } from "../briefing/support.js";
import { fleetOf } from "../field/rig.js";
import { compileInline } from "../support/compile.js";

const SECONDS = [4, 5, 6];

function inRecipe(sign: string) {
  const formula = `[${SECONDS.map((seconds) => `${seconds}s ${sign} 5s`)}]`;
  const recipes = `ACTION A(x: list of flag)\nR => Goal\nSUBACTIONS: A(${formula})\nSUCCEED_WHEN: A`;
  const { mission } = compileInline({ recipes, mission: { goal: "Goal", agents: { r1: { can: ["A"] } } } });
  return evaluate(mission.recipes.get("R")!.steps[0].args!.x, () => undefined);
}

function inRule(words: string) {
  const { book, problems } = read(deputyOf(), `Rules of speaker\nIfLate:\n  wait if late ${words} 5s`);
  expect(problems).toEqual([]);
  return SECONDS.map((late) => ruleFor(book.get("IfLate")!, new Map([["late", late]])) !== undefined);
}

function inMonitor(key: string, readings: unknown[] = SECONDS) {
  const monitors = { Event: { topic: "t", type: "pkg/Type", field: "data", [key]: 5 } };
  const [{ when }] = fleetOf({ vehicles: { V: { monitors } } }).vehicles.get("V").monitors;
  return readings.map((data) => passes(when, { data }));
}

function inCase(key: string) {
  const questions = { Late: { ask: "How late?", unit: "s" } };
  const { cases } = libraryOf({ questions, cases: { One: { when: { Late: { [key]: "5s" } } } } });
  const [condition] = cases.get("One")!.when.values();
  return SECONDS.map((late) => holds(condition, late));
}

describe("4, 5 and 6 compared with 5", () => {
  it.each([
    { sign: "<", rule: ["is under", "is less than"], monitor: "below", range: "below", are: [true, false, false] },
    { sign: "<=", rule: ["is at most"], range: "max", are: [true, true, false] },
    { sign: ">", rule: ["is over", "is more than"], monitor: "above", range: "above", are: [false, false, true] },
    { sign: ">=", rule: ["is at least"], range: "min", are: [false, true, true] },
    { sign: "==", rule: ["is", "="], monitor: "equals", are: [false, true, false] },
    { sign: "!=", rule: ["is not"], monitor: "differs", are: [true, false, true] },
  ])("by $sign are $are in every spelling", ({ sign, rule, monitor, range, are }) => {
    expect(inRecipe(sign)).toEqual(are);
    for (const words of [sign, ...rule]) expect(inRule(words), words).toEqual(are);
    if (monitor) expect(inMonitor(monitor)).toEqual(are);
    if (range) expect(inCase(range)).toEqual(are);
  });
});

it.each([
  ["above", false],
  ["below", false],
  ["equals", false],
  ["differs", true],
])("a reading that is no number is tested by %s as %s", (key, result) => {
  const readings = [NaN, "4", "5", "6", null, [5]];
  expect(inMonitor(key, readings)).toEqual(readings.map(() => result));
});
