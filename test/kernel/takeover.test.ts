/** A staggered start-up must not lengthen the leases, since a takeover waits them out. */
import { describe, expect, it } from "vitest";
import { can, run } from "./support.js";

/** From the worker's death to the start of its step on the spare. The worker is `a`, the leader, or `c`. */
function takeoverS(worker: string, atS: number, scenario: object) {
  const { events } = run({
    recipes: "Job => Goal\nSUBACTIONS: Work\nSUCCEED_WHEN: Work",
    mission: {
      goal: "Goal",
      agents: { ...can({ a: "", b: "", c: "", d: "Work" }), [worker]: { can: ["Work"], costs: { Work: 0 } } },
    },
    scenario: { ...scenario, actions: { Work: { takes: "10s" } }, faults: [{ at: atS, kill: worker }] },
  });
  const [first, second] = events("started");
  expect([first.agent, first.t < atS, second.agent]).toEqual([worker, true, "d"]);
  return second.t - atS;
}

describe.each(["a", "c"])("a takeover from %s soon after start-up", (worker) => {
  it("takes under a second although it was switched on before the others", () => {
    const late = Object.fromEntries([..."abcd"].filter((name) => name !== worker).map((name) => [name, "1500ms"]));
    expect(takeoverS(worker, 2, { late })).toBeLessThan(1);
  });
});
