import { describe, expect, it } from "vitest";
import { printScenario } from "../../src/language/scenario/print.js";
import { compileInline, dedent, tryInline } from "../support/compile.js";
import { found } from "./support.js";

const recipes = "R => Goal\nSUBACTIONS: Scouting\nSUCCEED_WHEN: Scouting";
const mission = { goal: "Goal", agents: { rover1: { can: ["Scouting"] }, rover2: { can: [] } } };
const scenarioOf = (scenario: string) => compileInline({ recipes, mission, scenario }).scenario;

const EVERYTHING = dedent(`
  actions:
    Scouting: { takes: 90s, result: unable, raises: [ { event: Seen, after: 1.5s } ] }
  events:
    - { at: 2min, event: SunRise, by: rover2 }
  radio: { delay: 20ms, jitter: 0.25ms, loss: 0.1, duplicate: 0.01, range: 2000m, bandwidth: 31250 }
  faults:
    - { at: 1s, kill: rover1 }
    - { at: 2s, restart: rover1 }
    - { at: 3s, pause: rover2, for: 4s }
    - { at: 4s, cut: [ rover1, rover2 ] }
    - { at: 5s, blackout: 2s }
  late: { rover2: 500ms }
  clocks:
    rover1: { offset: -1h, drift: 0.001 }
  limit: 2h
`);

describe("a scenario", () => {
  it("is a perfect radio and a day's limit when it says nothing", () => {
    const radio = { delayMs: 0, jitterMs: 0, loss: 0, duplicate: 0 };
    expect(scenarioOf("# nothing yet")).toMatchObject({ radio, faults: [], events: [], limitMs: 86_400_000 });
  });

  it("compiles every key", () => {
    expect(scenarioOf(EVERYTHING)).toEqual({
      actions: new Map([
        ["Scouting", { takesMs: 90_000, result: "unable", raises: [{ event: "Seen", afterMs: 1500 }] }],
      ]),
      events: [{ atMs: 120_000, event: "SunRise", by: "rover2" }],
      radio: { delayMs: 20, jitterMs: 0.25, loss: 0.1, duplicate: 0.01, rangeM: 2000, bytesPerSecond: 31_250 },
      faults: [
        { atMs: 1000, kind: "kill", agent: "rover1" },
        { atMs: 2000, kind: "restart", agent: "rover1" },
        { atMs: 3000, kind: "pause", agent: "rover2", forMs: 4000 },
        { atMs: 4000, kind: "cut", agents: ["rover1", "rover2"] },
        { atMs: 5000, kind: "blackout", forMs: 2000 },
      ],
      late: new Map([["rover2", 500]]),
      clocks: new Map([["rover1", { offsetMs: -3_600_000, drift: 0.001 }]]),
      limitMs: 7_200_000,
    });
  });

  it("takes units", () => {
    const { radio } = scenarioOf("radio: { delay: 0.02, loss: 7%, range: 2km, bandwidth: 250kbit/s }");
    expect(radio).toMatchObject({ delayMs: 20, loss: 0.07, rangeM: 2000, bytesPerSecond: 31_250 });
  });

  it("prints back as it was written", () => {
    expect(printScenario(scenarioOf(EVERYTHING))).toBe(EVERYTHING);
  });

  it("prints any time so that it reads back exactly", () => {
    const faults = [0, 1e-7, 0.1 + 0.2, 1001, 12_345.678901234567].map((atMs) => ({
      atMs,
      kind: "crash",
      agent: "rover1",
    }));
    const scenario = { ...scenarioOf(""), faults };
    expect(scenarioOf(printScenario(scenario as never))).toEqual(scenario);
  });

  it.each([
    ["actions: { Scuoting: {} }", "1:12 error unknown-action", 'Did you mean "Scouting"?'],
    ["actions: { Goal: { takes: 5s } }", "1:12 warning no-effect", "by a recipe"],
    ["actions: { Scouting: { raises: [{ event: E, after: 2s }] } }", "1:52 warning no-effect", "ends after 1s"],
    ["actions: { Scouting: { result: failur } }", "1:32 error bad-value", 'Did you mean "failure"?'],
    ["actions: { Scouting: { takes:5s } }", "1:24 error unknown-key", "space after the colon"],
    ["actions: { Scouting: { takes: -1 } }", "1:31 error bad-value", "out of range"],
    ["actions: { Scouting: { takes: .inf } }", "1:31 error bad-value", "a duration"],
    ["radio: { loss: 20 }", "1:16 error bad-value", "between 0 and 1"],
    ["radio: { delay: 20 }", "1:17 error limit", "at most 2.5s. A bare number is seconds"],
    ["radio: { delay: 2.6s, jitter: 1s }", "1:17 error limit", "cannot keep the leases"],
    ["events: [{ event: E }]", "1:10 error missing-key", '"at"'],
    ["faults: [{ at: 1, kill: rover3 }]", "1:25 error unknown-agent", "Did you mean"],
    ["faults: [{ at: 1, cut: [rover1, x] }]", "1:33 error unknown-agent", '"x"'],
    ["faults: [{ at: 1, kil: rover1 }]", "1:19 error unknown-key", 'Did you mean "kill"?'],
    ["faults: [{ at: 1 }]", "1:10 error bad-value", "exactly one"],
    ["faults: [{ at: 1, kill: rover1, for: 2 }]", "1:38 error bad-value", "restart"],
    ["late: { rover9: 5s }", "1:9 error unknown-agent", "rover9"],
    ["clocks: { rover1: { drift: 2% } }", "1:28 error bad-value", "within 1%"],
    ["- a list", "1:1 error bad-value", "not a list"],
  ])("reports %s", (scenario, where, words) => {
    const problems = found(tryInline({ recipes, mission, scenario }));
    expect(problems).toEqual([expect.stringContaining(`scenario.yaml:${where}: `)]);
    expect(problems[0]).toContain(words);
  });
});
