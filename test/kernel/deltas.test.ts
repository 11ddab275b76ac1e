import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { compact } from "../../src/kernel/compaction.js";
import { decodeJournal } from "../../src/kernel/journal.js";
import { Kernel } from "../../src/kernel/kernel.js";
import { deltaOf, isDelta, lengthOf, restore } from "../../src/protocol/deltas.js";
import { decodePacket } from "../../src/protocol/packet.js";
import { costOf, GROWING, repeated, sightings } from "../bench/costs.js";
import { range } from "../bench/shapes.js";
import { runChecked } from "../support/run.js";
import { can, run } from "./support.js";

const THINGS = range(40).map((thing) => ({ event: "Seen", atMs: thing, thing }));
const board = (version: number, things) => ({ kind: "board", version, things, counts: [], serials: [] }) as const;

describe("a delta", () => {
  it("gives the record back, whatever was added, removed or moved", () => {
    const list = fc.oneof(fc.subarray(THINGS), fc.shuffledSubarray(THINGS));
    const roundTrip = (before, after) => {
      expect(restore(deltaOf(board(2, after), board(1, before)), board(1, before))).toEqual(board(2, after));
    };
    fc.assert(fc.property(list, list, roundTrip), { seed: 1, numRuns: 500 });
  });

  it("holds only the new items", () => {
    expect(lengthOf(deltaOf(board(2, THINGS.toSpliced(5, 1)), board(1, THINGS.slice(0, -2))))).toBe(2);
  });

  it("is not applied to another version, nor with runs that overlap or overrun", () => {
    const delta = deltaOf(board(3, THINGS), board(1, THINGS));
    expect(restore(delta, board(2, THINGS))).toBeUndefined();
    expect(restore(delta, undefined)).toBeUndefined();
    const withRuns = (...things) => restore({ ...delta, delta: { base: 1, lists: { things } } }, board(1, THINGS));
    expect(withRuns([0, 0, 30], [0, 0, 30])).toBeUndefined();
    expect(withRuns([0, 1, 40])).toBeUndefined();
  });

  it("restarts an agent from a compacted journal as from the whole one", () => {
    const compiled = sightings(60, "1s");
    const journals = { r0: [], r2: [] };
    const tap = (agent, _input, _nowMs, effects) =>
      journals[agent]?.push(...effects.flatMap(({ entry }) => (entry ? [entry] : [])));
    runChecked({ ...compiled, tap });
    for (const [self, whole] of Object.entries(journals)) {
      const journal = whole.slice(0, whole.length / 2);
      const kinds = decodeJournal(journal).flatMap((entry: any) =>
        [entry.record ?? [], entry.records ?? []].flat().some(isDelta) ? entry.kind : [],
      );
      expect(new Set(kinds)).toEqual(new Set(["view", "ledger"]));
      const castings = (entries) => {
        const kernel = new Kernel({ mission: compiled.mission, self, timing: { blackoutMs: 0, stoppingMs: 0 } });
        return [kernel.step({ kind: "boot", journal: entries }, 9000), kernel.castings()];
      };
      expect(castings(compact(journal))).toEqual(castings(journal));
    }
  });

  it("is followed by the whole record for a member that was welcomed past its base", () => {
    const types = new Set();
    const tap = (_agent, { bytes }) => bytes && decodePacket(bytes, 0).messages.forEach(({ type }) => types.add(type));
    const faults = [{ at: "5s", cut: ["r3"], for: "2s" }];
    const { verdict, events } = runChecked({ ...sightings(120, "1s", { faults }), tap });
    expect(types).toContain("unbased");
    expect(verdict).toBe("success");
    expect(events("started", "Visit").filter(({ agent, t }) => agent === "r3" && t > 10)).not.toEqual([]);
  });
});

describe("ten times the work", { timeout: 120_000 }, () => {
  it.each(Object.entries(GROWING))("costs at most 12 times the bytes: %s", (_, missionOf) => {
    const [small, large] = [100, 1000].map((count) => costOf(missionOf(count)));
    expect([small.verdict, large.verdict]).toEqual(["success", "success"]);
    expect(large.sent / small.sent).toBeLessThan(12);
    expect(large.journaled / small.journaled).toBeLessThan(12);
  });
});

describe("a series whose finished instances are taken out", { timeout: 60_000 }, () => {
  const visited = (events) =>
    new Set(events("ended", "Visit").flatMap((end) => (end.result === "success" ? end.step : [])));

  it("still fails for an early failure, and counts every instance", () => {
    const actions = { Scan: { takes: "5s" }, Visit: { takes: "200ms", first: ["failure"] } };
    const { verdict, events } = runChecked(sightings(30, "200ms", { actions }));
    expect(verdict).toBe("failure");
    expect(events("concluded", "Visit")[0].because).toBe("29 of its 30 instances of Visit succeeded");
  });

  it("counts them towards AT LEAST", () => {
    const { verdict, events } = runChecked(sightings(60, "200ms", {}, "AT LEAST 20"));
    expect(verdict).toBe("success");
    expect(visited(events).size).toBeGreaterThanOrEqual(20);
    expect(visited(events).size).toBeLessThan(24);
  });

  it("gives their outputs in the order of the instances", () => {
    const gives = (kg: number, takes: string) => ({ takes, gives: { kg } });
    const { events } = run({
      recipes: `
        ACTION Weigh GIVES (kg: number)
        ACTION Note(all: list of number)
        EVENT Seen(n: number)
        R => Goal
        SUBACTIONS: Scan, Weigh, Note(Weigh.kg)
        SUCCEED_WHEN: Note
        Note := Weigh
        STEP Weigh FOR EACH x IN Seen UNTIL Scan @ STOP`,
      mission: { goal: "Goal", agents: can({ a: "Scan Note", quick: "Weigh", slow: "Weigh" }) },
      scenario: {
        actions: { Scan: { takes: "15s" }, Weigh: { ...gives(1, "700ms"), by: { slow: gives(2, "3s") } } },
        events: range(20).map((n) => ({ at: 1 + n / 2, event: "Seen", by: "a", with: { n } })),
      },
    });
    const ends = events("ended", "Weigh").filter(({ result }) => result === "success");
    const inOrder = range(20).map((n) => ends.find(({ step }) => step.endsWith(`#${n + 1}`)).outputs.kg);
    expect(inOrder).not.toEqual(ends.map(({ outputs }) => outputs.kg));
    expect(events("started", "Note")[0].args.all).toEqual(inOrder);
  });

  it.each(range(6))("visits every thing of a backlog although the leader is lost (seed %i)", (seed) => {
    const radio = { delay: "20ms", jitter: "20ms", loss: 0.1 };
    const faults = [
      { at: 12 + seed * 1.7, kill: "r0" },
      { at: 8 + seed, crash: "r2" },
      { at: 9 + seed * 2, restart: "r2" },
    ];
    const { verdict, events } = runChecked({ ...sightings(200, "1s", { radio, faults }), seed });
    expect(verdict).toBe("success");
    expect(visited(events).size).toBe(200);
    expect(events("allotted").some(({ instances }) => instances.length > 3)).toBe(true);
  });
});

describe("a queue for a resource", () => {
  it.each([false, true])("serves every instance, one at a time (sub-plans: %s)", (joint) => {
    const faults = [{ at: "5s", kill: "r0" }];
    const { verdict, events } = runChecked(repeated("FOR EACH i IN range(30) USES Pad", { faults }, joint));
    expect(verdict).toBe("success");
    expect(new Set(events("acquired").map(({ step }) => step)).size).toBe(30);
  });
});
