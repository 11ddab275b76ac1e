import { describe, expect, it } from "vitest";
import { Reassembly } from "../../src/kernel/transport/reassembly.js";
import { MAX_PACKET_BYTES } from "../../src/protocol/packet.js";
import { World } from "../../src/sim/simulate.js";
import { repeated, sightings } from "../bench/costs.js";
import { runChecked } from "../support/run.js";
import { can, run } from "./support.js";
import { SAMPLE } from "./wire-sample.js";

const TELEMETRY = { delay: "20ms", bandwidth: "57.6kbit/s" };
const list = (items: number, radio: object, faults: object[] = []) =>
  runChecked(repeated(`FOR EACH i IN range(${items})`, { radio, faults }));

describe("a slow radio", { timeout: 120_000 }, () => {
  it.each([
    [1000, TELEMETRY],
    [300, { ...TELEMETRY, bandwidth: "250kbit/s" }],
    [300, { ...TELEMETRY, delay: "150ms" }],
    [300, { ...TELEMETRY, jitter: "20ms", loss: 0.1, duplicate: 0.05 }],
  ])("carries a plan of %i items with nobody given up: %j", (items, radio) => {
    const { verdict, events } = list(items, radio);
    expect(verdict).toBe("success");
    expect(events("started")).toHaveLength(items);
    expect(events("given-up")).toEqual([]);
    expect(events("elected")).toHaveLength(1);
  });

  it.each([10, 20])(
    "keeps its leader while it welcomes a team of %i, and sends the plan only a few times",
    (robots) => {
      const { verdict, events } = runChecked(repeated("FOR EACH i IN range(200)", { radio: TELEMETRY }, false, robots));
      expect(verdict).toBe("success");
      expect(events("elected")).toHaveLength(1);
      // One copy of the plan takes 7 s.
      expect(events("started")[0].t).toBeLessThan(16);
    },
  );

  it("keeps the team together when many small changes are more than it can carry", () => {
    const { verdict, events } = runChecked(sightings(200, "200ms", { radio: TELEMETRY }));
    expect(verdict).toBe("success");
    expect(events("given-up")).toEqual([]);
    expect(events("suspended").filter(({ because }) => because === "cut-off")).toEqual([]);
  });

  it.each(["cam", "base"])("visits all that was seen before %s ended the series, though it came later", (by) => {
    const seen = Array.from({ length: 30 }, (_, i) => ({ at: 10, event: "Seen", by: "cam", with: { at: [5 * i, 0] } }));
    const { verdict, events } = run({
      recipes: [
        "EVENT Seen(at: place) SAME WITHIN 1m\nACTION Visit(at: place)",
        "R => Goal\nSUBACTIONS: Visit(thing.at)\nSUCCEED_WHEN: Visit\nSTEP Visit FOR EACH thing IN Seen UNTIL Done",
      ].join("\n"),
      mission: { goal: "Goal", agents: can({ base: "", cam: "", a: "Visit", b: "Visit" }) },
      scenario: { radio: TELEMETRY, events: [...seen, { at: 10.1, event: "Done", by }] },
    });
    expect([verdict, events("started").length]).toEqual(["success", 30]);
  });

  it("keeps a new leader while it sends the voters a large ledger", () => {
    const { verdict, events } = list(400, TELEMETRY, [{ at: "100s", kill: "r0" }]);
    expect(verdict).toBe("success");
    expect(events("given-up").map(({ member }) => member)).toEqual(["r0"]);
    expect(events("elected")).toHaveLength(2);
  });

  it("takes an operator's pause ahead of a large plan", () => {
    const world = new World({ ...repeated("FOR EACH i IN range(300)", { radio: TELEMETRY }), seed: 1 });
    world.schedule.at(5000, () => world.command({ verb: "pause" }, ["r0"]));
    while (world.schedule.nextMs < 5500) world.advance();
    expect(["r1", "r2", "r3"].map((name) => world.status(name).phase)).toEqual(["paused", "paused", "paused"]);
  });

  it("is not taken for granted: on a fast one, 1,000 items start within a second", () => {
    expect(list(1000, { delay: "20ms" }).events("started")[0].t).toBeLessThan(1);
  });
});

describe("fragments", () => {
  const fragment = (offset: number, bytes: number[], size = 4) =>
    ({ type: "fragment", id: 1, of: 1, size, offset, bytes: Uint8Array.from(bytes) }) as const;

  it("are put together in any order, and each counts once", () => {
    const reassembly = new Reassembly();
    const results = [fragment(2, [3, 4]), fragment(2, [3, 4]), fragment(0, [1, 2])].map((each) =>
      reassembly.add(each, SAMPLE, 0),
    );
    expect(results).toEqual([undefined, undefined, Uint8Array.from([1, 2, 3, 4])]);
  });

  it("are not mixed with another sender's, nor taken beyond a packet's end or the limit", () => {
    const reassembly = new Reassembly();
    reassembly.add(fragment(0, [1, 2]), SAMPLE, 0);
    expect(reassembly.add(fragment(2, [3, 4]), { ...SAMPLE, from: "other" }, 0)).toBeUndefined();
    expect(reassembly.add(fragment(3, [3, 4]), SAMPLE, 0)).toBeUndefined();
    expect(reassembly.add(fragment(0, [1], 2 ** 20 * MAX_PACKET_BYTES), SAMPLE, 0)).toBeUndefined();
  });
});
