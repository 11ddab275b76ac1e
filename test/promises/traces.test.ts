/** The checker on traces written by hand: what it must object to, and the near misses that it must let pass. */
import { describe, expect, it } from "vitest";
import { checkPromises } from "../../src/analysis/promises/check.js";

const after = (step, delayMs = 0) => ({ kind: "step", step, on: "success", delayMs });
const recipe = (name, steps, succeedWhen) => [name, { name, steps, succeedWhen }];
const mission: any = {
  goal: "G",
  recipes: new Map<any, any>([
    recipe(
      "Top",
      [
        { name: "A" },
        { name: "B", start: after("A", 10_000) },
        { name: "C" },
        { name: "Land", uses: ["Pad"] },
        { name: "Dock", uses: ["Pad"] },
        { name: "Tidy", cleanup: true },
        { name: "Cross", needs: [{ fact: "Safe", is: true }] },
        { name: "Two", start: { kind: "any", least: 2, parts: [after("A"), after("C"), after("Land")] } },
        { name: "Lap", series: { kind: "repeat", times: 2, item: { name: "Lap" } } },
        { name: "Far", autonomousMs: 100_000 },
        { name: "J", start: { kind: "event", event: "Dawn", delayMs: 0 } },
      ],
      after("A"),
    ),
    recipe("Sub", [{ name: "X" }], after("X")),
    recipe("Other", [{ name: "X" }], after("X")),
  ] as any),
};

const FLAGS = { true: true, false: false };
const FIELDS = {
  established: ["plan", "recipe"],
  whistle: ["plan"],
  closed: ["plan", "result"],
  finished: ["result"],
  perceived: ["event"],
  suspended: ["step", "because"],
  "given-up": ["member"],
  joined: ["member"],
  "winding-up": ["plan"],
  believed: ["fact", "is"],
};

/** Each line is `time agent kind fields…`, after the goal's establishment and whistle. */
function check(lines: string, allowances = {}) {
  const trace = `0 a established G Top; 0 a whistle G; ${lines}`.split(";").map((line) => {
    const [t, agent, kind, ...values] = line.trim().split(" ");
    const fields = values.map((value, i) => [(FIELDS[kind] ?? ["step", "result"])[i], FLAGS[value] ?? value]);
    return { t: Number(t), agent, kind, waits: values.map((what) => ({ for: what })), ...Object.fromEntries(fields) };
  });
  return checkPromises(mission, trace, allowances);
}

const broken = (lines: string, allowances = {}) =>
  check(lines, allowances)
    .map(({ promise }) => promise)
    .filter((promise) => promise !== "no silent wait");

const A_DONE = "0 a started G/A; 1 a ended G/A success";
const J_BEGUN = "0 a established G/J Sub; 0 a perceived Dawn; 0 a whistle G/J";

describe("the promise checker", () => {
  it.each([
    ["order", "a start before the step that it follows", "1 b started G/B"],
    ["order", "a delay that ends early", `${A_DONE}; 10.99 b started G/B`],
    ["order", "a start on hearsay alone", "0 b heard G/A success; 11 b started G/B"],
    ["order", "a start before a sub-plan's whistle", "0 a established G/J Sub; 1 b started G/J/X"],
    ["order", "a whistle before its step is due", "0 a established G/J Sub; 1 a whistle G/J"],
    ["order", "one where two are needed", `${A_DONE}; 2 b started G/Two`],
    ["order", "clean-up in mid-plan", "1 b started G/Tidy"],
    ["order", "a precondition that has lapsed", "0 b believed Safe true; 1 b believed Safe false; 2 b started G/Cross"],
    ["order", "a precondition that only another believes", "0 a believed Safe true; 2 b started G/Cross"],
    [
      "order",
      "a turn before the last has ended",
      "0 a whistle G/Lap; 0 a started G/Lap/Lap#1; 1 b started G/Lap/Lap#2",
    ],
    ["order", "a turn too many", "0 a whistle G/Lap; 1 a ended G/Lap/Lap#2 success; 1 a started G/Lap/Lap#3"],
    ["no conflict", "two robots on one pad", "0 a started G/Land; 1 b started G/Dock"],
    ["no orphan", "ordinary work while winding up", "0 b started G/C; 1 b winding-up G; 2 b ended G/C success"],
    ["no orphan", "clean-up after the verdict", "0 b winding-up G; 0 b started G/Tidy; 1 b finished failure"],
    ["order", "a reaction to nothing", "1 a whistle G/Fire!Douse"],
    ["one performer", "two robots on a step", "0 a started G/A; 1 b started G/A"],
    ["one performer", "a takeover before the guard", "0 a started G/A; 1 a crashed; 2 b started G/A; 3 a guarded G/A"],
    ["one performer", "a takeover in a pause", "0 a started G/A; 1 a paused; 2 b started G/A; 3 a unpaused"],
    ["one performer", "a robot and a sub-team on a step", `${J_BEGUN}; 1 a started G/J/X; 2 b started G/J`],
    ["done stays done", "a redo", `${A_DONE}; 2 b started G/A`],
    [
      "done stays done",
      "a redo of what a survivor heard",
      `${A_DONE}; 1 c heard G/A success; 2 c given-up a; 3 b started G/A`,
    ],
    ["done stays done", "a reversal", `${A_DONE}; 2 b unfilled G/A`],
    ["one verdict", "two verdicts", `${A_DONE}; 1 a finished success; 2 b finished failure`],
    ["one verdict", "a success without its condition", "1 a finished success"],
    ["no conflict", "two actions of one body", "0 a started G/A; 1 a started G/C"],
    ["no orphan", "work after the verdict is known", "0 b started G/C; 1 b finished failure; 1.1 b ended G/C success"],
    ["no orphan", "work long after the verdict", "0 b started G/C; 1 a finished failure; 30 b ended G/C success"],
  ])('finds "%s" broken by %s', (promise, _, lines) => {
    expect(broken(lines)).toEqual([promise]);
  });

  it.each([
    ["two of three", `${A_DONE}; 1 c ended G/C success; 2 b started G/Two`],
    ["clean-up while winding up", "0 b winding-up G; 0 b started G/Tidy; 30 b ended G/Tidy success"],
    ["a precondition that is believed", "0 b believed Safe true; 2 b started G/Cross"],
    ["a second turn", "0 a whistle G/Lap; 1 a ended G/Lap/Lap#1 success; 1 a started G/Lap/Lap#2"],
    ["two robots on one pad in turn", "0 a started G/Land; 1 a ended G/Land success; 1 b started G/Dock"],
    ["a delay that has run", `${A_DONE}; 11 b started G/B`],
    ["a takeover after the guard", "0 a started G/A; 1 a crashed; 2 a guarded G/A; 2 b started G/A"],
    [
      "a takeover of what ended unattended",
      "0 a started G/A; 1 a paused; 5 b started G/A; 9 a unpaused; 9 a ended G/A cancelled",
    ],
    ["a redo of what only the lost knew", `${A_DONE}; 2 b given-up a; 3 b joined a; 4 b started G/A`],
    ["a result that turns up late", "0 a started G/A; 1 b given-up a; 2 a ended G/A success; 3 b unfilled G/A"],
    [
      "a step of the same name in a new recipe",
      `${J_BEGUN}; 1 a ended G/J/X failure; 2 a established G/J Other; 3 b started G/J/X`,
    ],
    ["one action after another is suspended", "0 a started G/A; 1 a suspended G/A reaction; 1 a started G/C"],
    [
      "a start before the verdict is heard",
      "1 a finished failure; 1.01 b started G/C; 1.02 b finished failure; 1.02 b ended G/C cancelled",
    ],
    ["an autonomous step out of range", "0 b started G/Far; 1 a finished failure; 90 b ended G/Far success"],
  ])("accepts %s", (_, lines) => {
    expect(broken(lines)).toEqual([]);
  });

  it("allows a fast clock its drift, and no more", () => {
    expect(broken(`${A_DONE}; 10.96 b started G/B`, { drift: 0.005 })).toEqual([]);
    expect(broken(`${A_DONE}; 10.94 b started G/B`, { drift: 0.005 })).toEqual(["order"]);
  });

  it("holds a takeover to the vehicle's stopping time", () => {
    const timing = { blackoutMs: 0, stoppingMs: 500 };
    const takeover = (t) => broken(`0 a started G/A; 1 a guarded G/A; ${t} b started G/A`, { timing });
    expect([takeover(1.4), takeover(1.5)]).toEqual([["one performer"], []]);
  });

  it("names each running agent that ends with neither a verdict nor a word of what it waits for", () => {
    const violations = check("1 b perceived Dawn; 1 c perceived Dawn; 2 c killed; 9 a waiting Dusk; 9 b waiting");
    expect(violations).toEqual([
      { promise: "no silent wait", t: 9, message: "b has no verdict and has not said what it is waiting for" },
    ]);
  });
});
