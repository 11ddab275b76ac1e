import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { compact } from "../../src/kernel/compaction.js";
import { afresh } from "../../src/kernel/journal.js";
import { Kernel } from "../../src/kernel/kernel.js";
import { decodePacket, encodePacket } from "../../src/protocol/packet.js";
import { packetOf } from "../../src/record/parts.js";
import { simulate, World } from "../../src/sim/simulate.js";
import { can, compiled } from "./support.js";
import { SAMPLE, sampleFile } from "./wire-sample.js";

const inline = (start = "B := A", goal = "Goal") => ({
  recipes: `Chain => ${goal}\nSUBACTIONS: A, B\nSUCCEED_WHEN: B\n${start}`,
  mission: { goal, agents: can({ a: "A", b: "B", c: "" }) },
});
const timing = { blackoutMs: 0, stoppingMs: 0 };

/** Everything that `a` sent and `b` wrote in one run. */
function recorded(loaded = compiled(inline())) {
  const [packets, journal]: Uint8Array[][] = [[], []];
  const tap = (agent, _input, _nowMs, effects) => {
    for (const effect of effects) {
      if (effect.kind === "send" && agent === "a" && effect.to.includes("b")) packets.push(effect.bytes);
      if (effect.kind === "write" && agent === "b") journal.push(effect.entry);
    }
  };
  return { ...simulate({ ...loaded, seed: 1, tap }), packets, journal };
}

function decisionsOn(packets: Uint8Array[], journal: Uint8Array[] = []) {
  const kernel = new Kernel({ mission: compiled(inline()).mission, self: "b", timing });
  kernel.step({ kind: "boot", journal }, 60_000);
  const effects = packets.flatMap((bytes) => kernel.step({ kind: "packet", bytes }, 60_000));
  return effects.flatMap((effect) => (effect.kind === "trace" ? [effect.decision] : [])) as any[];
}

describe("the wire", () => {
  it("still reads a stored packet of its version", () => {
    expect(decodePacket(readFileSync(sampleFile()), SAMPLE.sentMs)).toEqual(SAMPLE);
  });

  it("leaves the names of a user's values as they are", () => {
    const args = { name: "a", A: 1, at: { kind: "place", name: "Dock", x: 1, y: 2 } };
    const packet = { ...SAMPLE, messages: [{ ...SAMPLE.messages[1], args }] };
    expect(decodePacket(encodePacket(packet), SAMPLE.sentMs)).toEqual(packet);
  });

  it("refuses another version, saying both", () => {
    expect(decisionsOn([encodePacket(SAMPLE, 9)])[0].because).toMatch(/wire version 9, and this agent speaks 3/);
  });

  it.each([1, 2])("refuses a robot on wire version %d, although a recording of one can be read", (version) => {
    const bytes = readFileSync(sampleFile(version));
    expect(decisionsOn([bytes])).toEqual([
      { kind: "refused", because: `a packet has wire version ${version}, and this agent speaks 3` },
    ]);
    expect(packetOf(bytes)).toMatchObject({ from: "scout", run: 3, sentMs: 1000.5 });
  });

  it("refuses another mission", () => {
    const { packets } = recorded(compiled(inline("B := A", "Other")));
    expect(decisionsOn(packets)).toEqual([{ kind: "refused", from: "a", because: "it is running another mission" }]);
  });

  it("has both ends name a recipe that differs under one name", () => {
    const kernels = ["B := A", "B := 5s : A"].map(
      (start, index) => new Kernel({ mission: compiled(inline(start)).mission, self: "ab"[index]!, timing }),
    );
    const said: string[] = [];
    const feed = (index: number, input) => {
      for (const effect of kernels[index]!.step(input, 0)) {
        if (effect.kind === "trace" && effect.decision.kind === "refused")
          said.push(`${"ab"[index]}: ${effect.decision.because}`);
        if (effect.kind === "send" && (index === 1 ? input.kind === "packet" : true))
          feed(1 - index, { kind: "packet", bytes: effect.bytes });
      }
    };
    feed(1, { kind: "boot", journal: [] });
    feed(0, { kind: "boot", journal: [] });
    expect(said).toEqual(
      expect.arrayContaining(["a", "b"].map((agent) => `${agent}: its recipe Chain differs from this agent's`)),
    );
  });

  it("takes nothing from an earlier run, whether or not it has the old journal", () => {
    const { packets, journal } = recorded();
    expect(decisionsOn(packets, afresh(journal))).toEqual([
      { kind: "refused", from: "a", because: "it is in an earlier run of this mission" },
    ]);
    expect(decisionsOn(packets).filter(({ kind }) => kind !== "refused")).toEqual([]);
  });

  it("changes no decision for truncated, flipped, random or oversized bytes", () => {
    const { packets, trace } = recorded();
    const real = fc.constantFrom(...packets);
    const junk = fc.oneof(
      fc.uint8Array({ maxLength: 200 }),
      fc.tuple(real, fc.nat()).map(([bytes, cut]) => bytes.subarray(0, cut % bytes.length)),
      fc
        .tuple(real, fc.nat(), fc.integer({ min: 1, max: 255 }))
        .map(([bytes, at, flip]) =>
          Uint8Array.from(bytes, (byte, index) => (index === at % bytes.length ? byte ^ flip : byte)),
        ),
    );
    const world = new World({ ...compiled(inline()), seed: 1 });
    const noise = [...fc.sample(junk, { seed: 1, numRuns: 3000 }), new Uint8Array(9 * 2 ** 20)];
    noise.forEach((bytes, index) => world.schedule.at(index * 0.6, () => world.radio.send("a", ["b", "c"], bytes)));
    while (world.advance());
    const noisy = world.finish().trace;
    expect(noisy.filter(({ kind }) => kind !== "refused")).toEqual(trace);
    expect(new Set(noisy.flatMap((event) => (event.kind === "refused" ? event.because : []))).size).toBe(2);
  });
});

describe("a compacted journal", () => {
  it("restarts an agent just as the whole one does, at any point in a run", () => {
    const { journal } = recorded();
    const boot = (entries: Uint8Array[]) =>
      new Kernel({ mission: compiled(inline()).mission, self: "b", timing }).step(
        { kind: "boot", journal: entries },
        5000,
      );
    for (let length = 1; length <= journal.length; length++) {
      expect(boot(compact(journal.slice(0, length)))).toEqual(boot(journal.slice(0, length)));
    }
    expect(compact(journal).length).toBeLessThan(journal.length);
  });
});
