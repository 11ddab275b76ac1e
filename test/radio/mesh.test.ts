import { describe, expect, it } from "vitest";
import { printScenario } from "../../src/language/scenario/print.js";
import { fleetOptions } from "../../src/sim/field/field.js";
import { World } from "../../src/sim/simulate.js";
import { can } from "../kernel/support.js";
import { compileInline, tryInline } from "../support/compile.js";
import { runChecked } from "../support/run.js";

/** Four rovers in a line, 80 m apart, on a radio that reaches 100 m. The work passes from one end to the other. */
function line(radio: object, faults: object[] = [], more = {}) {
  const rovers = ["a", "b", "c", "d"].map((name, i) => [name, { kind: "rover", home: [80 * i, 0] }]);
  const compiled = compileInline({
    recipes: "Relay => Goal\nSUBACTIONS: First, Last\nSUCCEED_WHEN: Last\nLast := First",
    mission: { goal: "Goal", agents: can({ a: "First", b: "", c: "", d: "Last", ...more }) },
    fleet: { vehicles: Object.fromEntries(rovers) },
    scenario: {
      radio: { range: "100m", delay: "20ms", ...radio },
      actions: { First: { takes: "10s" }, Last: { takes: "1s" } },
      faults,
      limit: "60s",
    },
  });
  return { ...compiled, ...fleetOptions(compiled.fleet, compiled.scenario) };
}

/** When each of `count` packets of 100 bytes, sent at 1 s, reached each agent. */
function arrivals(options, from: string, to: string[], count = 1) {
  const bytes = new Uint8Array(100);
  const heard: Record<string, number[]> = Object.fromEntries(to.map((name) => [name, []]));
  const tap = (agent, input, nowMs) => input.bytes === bytes && heard[agent].push(Math.round(nowMs - 1000));
  const world = new World({ ...options, seed: 1, tap });
  world.schedule.at(1000, () => Array.from({ length: count }, () => world.radio.send(from, to, bytes)));
  while (world.schedule.nowMs < 3000 && world.advance());
  return heard;
}

describe("a mesh radio", () => {
  it("hands work from one end of a line to the other, in a delay for each hop", () => {
    const { verdict, events } = runChecked(line({ mesh: true }));
    expect(verdict).toBe("success");
    expect(events("given-up")).toEqual([]);
    expect(events("started", "Last")[0].t - events("ended", "First")[0].t).toBeCloseTo(0.06, 6);
  });

  it("is what that mission needs", () => {
    expect(runChecked(line({})).events("started", "Last")).toEqual([]);
  });

  it("keeps the team together when each hop is slow and loses a tenth", () => {
    const { verdict, events } = runChecked(line({ mesh: true, loss: "10%", jitter: "10ms", bandwidth: "57.6kbit/s" }));
    expect(verdict).toBe("success");
    expect(events("given-up")).toEqual([]);
  });

  it("gives a multicast to each recipient once, and to no mere relay", () => {
    expect(arrivals(line({ mesh: true }), "a", ["b", "d"])).toEqual({ b: [20], d: [60] });
  });

  it("loses packets at each hop", () => {
    const { b, d } = arrivals(line({ mesh: true, loss: "20%" }), "a", ["b", "d"], 4000);
    expect(b.length / 4000).toBeCloseTo(0.8, 1);
    expect(d.length / 4000).toBeCloseTo(0.8 ** 3, 1);
  });

  it("spends each relay's bandwidth", () => {
    const { d } = arrivals(line({ mesh: true, bandwidth: 10_000 }), "a", ["d"]);
    expect(d[0]).toBeGreaterThanOrEqual(3 * (20 + 10));
  });

  it.each([
    ["relays through a vehicle whose agent has crashed", { crash: "b" }, [60]],
    ["does not relay through a dead vehicle", { kill: "b" }, []],
    ["does not relay through a mute one", { mute: ["b"] }, []],
  ])("%s", (_, fault, d) => {
    expect(arrivals(line({ mesh: true }, [{ at: "500ms", ...fault }]), "a", ["d"])).toEqual({ d });
  });

  it("takes no short cut through an agent that has no vehicle", () => {
    const options = line({ mesh: true }, [], { base: "" });
    expect(arrivals(options, "a", ["base", "d"])).toEqual({ base: [20], d: [60] });
  });

  it("carries vehicles' claims over the same hops", () => {
    const claimMs = (radio: object) => {
      const world = new World({ ...line(radio), seed: 1 });
      world.advance();
      return ["b", "d"].map((to) => world.radio.claimDelayMs("a", to));
    };
    expect(claimMs({ mesh: true })).toEqual([20, 60]);
    expect(claimMs({})).toEqual([20, undefined]);
  });

  it("is kept when a scenario is written out, and needs a range", () => {
    expect(printScenario(line({ mesh: true }).scenario)).toMatch(/mesh: true/);
    const { diagnostics } = tryInline({
      mission: "goal: A\nagents: { a: { can: [A] } }",
      scenario: "radio: { mesh: true }",
    });
    expect(diagnostics.map(({ message }) => message)).toEqual([expect.stringMatching(/A mesh needs the range/)]);
  });
});
