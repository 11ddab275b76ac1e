import { describe, expect, it } from "vitest";
import { worldOf } from "../../src/runtime/world.js";
import { simulate } from "../../src/sim/simulate.js";
import { recipeProblems } from "../language/support.js";
import { compileInline, tryInline } from "../support/compile.js";
import { runChecked } from "../support/run.js";

const LAUNCH = `
  DECISION MayLaunch(wind: speed) WITHIN 2min
  Ask => Goal
  SUBACTIONS: MayLaunch(4m/s), Fly
  SUCCEED_WHEN: Fly
  Fly := MayLaunch`;
const LATE = `
  DECISION IfLate(minutes: number) OPTIONS wait, delay, "call it off"
    WITHIN 2min ELSE delay
  ACTION Tell(what: text)
  Meet => Goal
  SUBACTIONS: Fly, IfLate(5), Wait, Delay, Tell(IfLate.choice)
  SUCCEED_WHEN: (Wait + Delay) * Tell
  IfLate := Fly
  Wait := IfLate[choice == "wait"]
  Delay := IfLate[choice == "delay"]`;

function run(recipes: string, scenario: object = {}) {
  const decision = recipes === LATE ? "IfLate" : "MayLaunch";
  const agents = { drone: { can: ["Fly", "Wait", "Delay", "Tell"] }, pilot: { can: [decision] }, base: { can: [] } };
  return runChecked(compileInline({ recipes, mission: { goal: "Goal", agents }, scenario }));
}

describe("an approval", () => {
  it("that is handed on after 80 s, with 10 s of them paused, tells the next person what is left", () => {
    const agents = {
      drone: { can: ["Fly"] },
      ann: { can: ["MayLaunch"] },
      bob: { can: ["MayLaunch"], costs: { MayLaunch: 9 } },
    };
    const loaded = compileInline({
      recipes: LAUNCH,
      mission: { goal: "Goal", agents },
      fleet: { simulated: true, members: { ann: "person", bob: "person" } },
      scenario: {
        actions: { MayLaunch: { takes: "1h" } },
        faults: [{ at: 80, unable: "ann" }],
        operator: [
          { at: 20, do: "pause" },
          { at: 30, do: "resume" },
        ],
      },
    });
    const told = [];
    const tap = (agent, _input, _nowMs, effects) =>
      told.push(...effects.flatMap(({ goal }) => (goal?.leftMs ? [[agent, Math.round(goal.leftMs / 1000)]] : [])));
    simulate({ ...worldOf(loaded), seed: 1, tap });
    expect(told).toEqual([
      ["ann", 120],
      ["ann", 100],
      ["bob", 50],
    ]);
  });

  it("is given at the desk when no scenario says otherwise", () => {
    expect(run(LAUNCH).verdict).toBe("success");
  });

  it.each([
    ["no", { actions: { MayLaunch: { result: "failure" } } }],
    ["silence", { actions: { MayLaunch: { takes: "121s" } } }],
    ["the loss of the person's proxy", { actions: { MayLaunch: { takes: 9 } }, faults: [{ at: 2, kill: "pilot" }] }],
  ])("is refused by %s", (_, scenario) => {
    const { verdict, events } = run(LAUNCH, scenario);
    expect([verdict, events("started", "Fly")]).toEqual(["failure", []]);
  });
});

describe("a decision with options", () => {
  const silent = { Fly: { takes: 60 }, IfLate: { takes: "1h", gives: { choice: "wait" } } };

  it("compiles to its options, default and deadline", () => {
    const { mission } = compileInline({ recipes: LATE, mission: { goal: "Goal", agents: { a: { can: ["Goal"] } } } });
    expect(mission.decisions.get("IfLate")).toMatchObject({
      options: ["wait", "delay", "call it off"],
      fallback: "delay",
      withinMs: 120_000,
    });
  });

  it.each([
    ["the scripted choice", { actions: { IfLate: { gives: { choice: "wait" } } } }, "wait", 2],
    ["the default when it is not scripted", {}, "delay", 2],
    ["the default at the deadline", { actions: silent }, "delay", 180],
    ["the default when the proxy is lost", { actions: silent, faults: [{ at: 70, kill: "pilot" }] }, "delay", 101],
    ["the default, no sooner than it is due", { actions: silent, faults: [{ at: 1, kill: "pilot" }] }, "delay", 60],
  ])("gives %s", (_, scenario, choice, atS) => {
    const { verdict, events } = run(LATE, scenario);
    const [taken, other] = choice === "wait" ? ["Wait", "Delay"] : ["Delay", "Wait"];
    expect(verdict).toBe("success");
    expect(events("started", "Tell")[0].args).toEqual({ what: choice });
    expect(Math.abs(events("started", taken)[0].t - atS)).toBeLessThan(1);
    expect(events("ended", other)[0].result).toBe("unneeded");
  });

  it("gives no default when it was never due", () => {
    const { verdict, events } = run(LATE, { actions: { Fly: { result: "failure" } } });
    expect([verdict, events("started").length]).toEqual(["failure", 1]);
  });

  it("cannot be scripted with a choice that it does not have", () => {
    const mission = { goal: "Goal", agents: { a: { can: ["Goal"] } } };
    const { diagnostics } = tryInline({
      recipes: LATE,
      mission,
      scenario: "actions: { IfLate: { gives: { choice: wiat } } }",
    });
    expect(diagnostics.map(({ message }) => message)).toContain('"wiat" is not one of the options.');
  });
});

it.each([
  ["DECISION A", "B", /Expected a deadline/],
  ["DECISION A WITHIN 1min ELSE yes", "B", /An approval has no default/],
  ["DECISION A OPTIONS go, stay WITHIN 1min ELSE sty", "B", /1:46 .*Did you mean "stay"/],
  ["DECISION A OPTIONS go, go WITHIN 1min", "B", /listed twice/],
  ["DECISION A OPTIONS go, stay WITHIN 1min", 'A[choice == "sty"]', /4:27 .*Did you mean "stay"/],
  ["DECISION A OPTIONS go, stay WITHIN 1min ELSE go", "A @ FAILURE", /has a default/],
  ["DECISION Goal WITHIN 1min", "B", /no recipe can answer/],
])("reports what is wrong with %s and %s", (declaration, condition, problem) => {
  const recipes = `${declaration}\nR => Goal\nSUBACTIONS: A, B\nSUCCEED_WHEN: ${condition}`;
  expect(recipeProblems(recipes)).toEqual([expect.stringMatching(problem)]);
});
