/** A person may work on while their proxy is down. */
import { describe, expect, it } from "vitest";
import { worldOf } from "../../src/runtime/world.js";
import { World } from "../../src/sim/simulate.js";
import { compileInline } from "../support/compile.js";
import { eventsOf, runChecked } from "../support/run.js";

function team(faults: object[], { declared = "ACTION Swap", clause = "", spare = ["Swap"] } = {}) {
  const agents = {
    hub: { can: [] },
    ann: { can: ["Swap"] },
    bob: { can: spare, costs: spare.length ? { Swap: 900 } : {} },
  };
  return worldOf(
    compileInline({
      recipes: `${declared}\nR => Goal\nSUBACTIONS: Swap\nSUCCEED_WHEN: Swap\n${clause}`,
      mission: { goal: "Goal", agents, patience: "30s" },
      fleet: { simulated: true, members: { ann: "person", bob: "person" } },
      scenario: { actions: { Swap: { takes: "60s" } }, faults: [{ at: 10, crash: "ann" }, ...faults] },
    }),
  );
}

const takeoverT = (trace) => eventsOf(trace, "started").find(({ agent }) => agent === "bob")?.t;

describe.each(["", "STEP Swap FOR EACH n IN [1]", "STEP Swap RETRY 2"])("a task %s", (clause) => {
  it("stays with a person whose proxy is back within the team's patience", () => {
    const { verdict, events } = runChecked(team([{ at: 35, restart: "ann" }], { clause }));
    expect([verdict, events("started").map(({ agent }) => agent)]).toEqual(["success", ["ann"]]);
  });

  it("goes to another once that has run out", () => {
    const { verdict, trace } = runChecked(team([], { clause }));
    expect([verdict, takeoverT(trace)]).toEqual(["success", expect.toSatisfy((t) => t > 40 && t < 45)]);
  });
});

it("a question goes to another at once", () => {
  expect(takeoverT(runChecked(team([], { declared: "DECISION Swap WITHIN 5min" })).trace)).toBeLessThan(15);
});

it("a task goes to another as soon as its person is declared lost", () => {
  const world = new World({ ...team([]), seed: 1 });
  world.script(20_000, () => world.command({ verb: "lost", agent: "ann" }));
  while (world.advance());
  expect(takeoverT(world.finish().trace)).toSatisfy((t) => t >= 20 && t < 25);
});

it("a task that nobody else can do is waited for only once", () => {
  const { verdict, events } = runChecked(team([], { spare: [] }));
  expect([verdict, events("finished")[0].t]).toEqual(["failure", expect.toSatisfy((t) => t > 40 && t < 45)]);
});
