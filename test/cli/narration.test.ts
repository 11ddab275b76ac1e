import { describe, expect, it } from "vitest";
import { Narrator } from "../../src/analysis/narration/narrator.js";
import { compileInline } from "../support/compile.js";
import { runChecked } from "../support/run.js";

const ONE = "R => G\nSUBACTIONS: A\nSUCCEED_WHEN: A";

/** The lines told, without their times. `can` gives each agent's actions. */
function told(recipes: string | undefined, can: Record<string, string[]>, script: object, more = {}) {
  const agents = Object.fromEntries(Object.entries(can).map(([name, actions]) => [name, { can: actions }]));
  const { mission, scenario } = compileInline({ recipes, mission: { goal: "G", agents, ...more }, scenario: script });
  const narrator = new Narrator(mission);
  const lines = [
    ...runChecked({ mission, scenario }).trace.flatMap((event) => narrator.tell(event)),
    ...narrator.conclude(),
  ];
  return lines.map((line) => line.replace(/^[\s\d:.]+/, "").replace(/ +/g, " "));
}

describe("the narration", () => {
  it("tells a one-step reaction once, and names the leader only as recording it", () => {
    const script = { actions: { A: { takes: 10 }, Fix: { result: "failure" } }, events: [{ at: 4, event: "Fire" }] };
    const lines = told(ONE, { c: [], a: ["A", "Fix"] }, script, {
      reactions: [{ when: "Fire", during: "A", do: "Fix" }],
    });
    expect(lines.filter((line) => line.includes("Fix"))).toEqual([
      "c records that Fire during A calls for Fix",
      "a gives Fix to a: the only one able",
      "a starts Fix",
      "a fails at Fix",
      "Fix failed on a at 0:05.00, so A failed.",
    ]);
  });

  it("tells a one-step goal with no recipe, and with the step as the cause", () => {
    expect(told(undefined, { c: [], a: ["G"] }, { actions: { G: { result: "failure" } } })).toEqual([
      "c now leads the mission",
      "c gives G to a: the only one able",
      "a starts G",
      "a fails at G",
      "G failed at 0:01.00.",
      "G failed on a at 0:01.00.",
    ]);
  });

  it("says only who now leads a plan that is taken over", () => {
    const recipes =
      "R => G\nSUBACTIONS: S\nSUCCEED_WHEN: S\nRS => S\nSUBACTIONS: A, B, C\nSUCCEED_WHEN: C\nB := A\nC := 10s:B";
    const script = {
      actions: { B: { takes: 10 } },
      faults: [
        { at: 5, kill: "a" },
        { at: 18, kill: "b" },
      ],
    };
    const lines = told(recipes, { l: [], a: ["A", "B"], b: ["C"], c: ["A", "B", "C"] }, script);
    expect(lines.filter((line) => /leads S|^A:/.test(line))).toEqual([
      "a leads S, by recipe RS",
      "A: a - first of 2 able",
      "b now leads S",
      "c now leads S",
    ]);
  });

  it("names the vehicle fault that left nobody for a step, and no other", () => {
    const faults = [
      { at: 0, unable: "a" },
      { at: 0, unable: "c" },
    ];
    expect(told(ONE, { a: ["A"], b: [], c: [] }, { faults }).at(-1)).toMatch(
      /^A was left with nobody .*\(a had a vehicle fault;/,
    );
  });

  it("leaves out faults that come when the mission is over for everybody", () => {
    const faults = [
      { at: 0.5, kill: "c" },
      { at: 100, blackout: 1 },
      { at: 200, restart: "c" },
      { at: 300, kill: "a" },
    ];
    const lines = told(ONE, { a: ["A"], b: [], c: [] }, { faults });
    expect(lines.filter((line) => /kill|blackout|restart/.test(line))).toEqual(["c is killed", "c restarts"]);
  });
});
