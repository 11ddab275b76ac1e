import { truncateSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { JournalFile, MAX_JOURNAL_BYTES } from "../../src/agent/journal/file.js";
import { openRun } from "../../src/agent/journal/run.js";
import { LIMITS } from "../../src/model/limits.js";
import { censusOf } from "../../src/protocol/census.js";
import { decodePacket, encodePacket, packer } from "../../src/protocol/packet.js";
import { crowded, flood, HEAP_CAP, KINDS, PACKETS, refusal, SOUND_FILES } from "../bench/excess.js";
import { range, shaped } from "../bench/shapes.js";
import { metered, MUSTER } from "../bench/timing.js";
import { SAMPLE } from "../kernel/wire-sample.js";
import { scratch } from "../support/cli.js";
import { tryInline } from "../support/compile.js";

// The benchmark's `limits` section tries every text on every kind. YAML has one reader, so these stand for the rest.
const TEXTS = [
  ["mission", "items in brackets"],
  ["mission", "wrong values"],
  ["scenario", "brackets"],
  ["fleet", "dashes"],
  ["map", "colons"],
  ["advertisement", "aliases"],
  ["experiment", "brackets"],
  ["cases", "brackets"],
  ["recipe", "brackets"],
  ["recipe", "items"],
  ["capabilities", "agents"],
  ["rules", "rules"],
];

describe("with a small heap, a command exits 2 on", () => {
  it.each(Object.keys(KINDS))("a gigabyte given as the %s", (kind) => {
    const { said, mb } = refusal(scratch(SOUND_FILES), kind);
    expect(said).toMatch(kind === "bag" ? "not a bag" : "larger than 4 MiB");
    expect(mb).toBeLessThan(300);
  });

  it.each(TEXTS)("a %s with too many %s", (kind, what) => {
    const { said } = refusal(scratch(SOUND_FILES), kind, KINDS[kind][1][what]());
    expect(said).toMatch(/^bad:\d+:\d+: error limit: /);
  });
});

it("with a small heap, opens YAML just within the limit of pieces and refuses it just past", () => {
  const folder = scratch({ ...SOUND_FILES, "full.yaml": crowded(LIMITS.yamlPieces - 1000) });
  expect(metered([HEAP_CAP, MUSTER, "check", "full.yaml"], folder, 0).stderr).not.toContain("error");
  expect(refusal(folder, "mission", crowded(LIMITS.yamlPieces)).said).toMatch(/^bad:303:\d+: error limit: .* 300000 /);
});

it("takes a long YAML file whose comments and texts hold the signs of nesting", () => {
  const signs = `${"[{- a: ,".repeat(40_000)}`;
  const files = shaped("fan", 10, 1);
  const mission = `# ${signs}\n${files["mission.yaml"]}`;
  expect(tryInline({ mission, files }).diagnostics).toEqual([]);
  const quoted = tryInline({ mission: `${files["mission.yaml"]}stray: "${signs}"`, files });
  expect(quoted.diagnostics.map(({ code }) => code)).toEqual(["unknown-key"]);
});

describe("an agent", () => {
  it.each([
    ["size", "larger than the limit"],
    ["empty messages", "limit of 1500000 values"],
    ["lists", "limit of 250000 lists and maps"],
    ["wrong items", "malformed"],
    ["items out of range", "malformed"],
    ["extensions", "malformed"],
    ["nesting", "malformed"],
  ])("refuses a packet for its %s", (what, because) => {
    expect(decodePacket(PACKETS[what](), 0)).toMatch(because);
  });

  it("counts a packet's values as they would be unpacked", () => {
    const flat = (value) =>
      Array.isArray(value)
        ? [value, ...value.flatMap(flat)]
        : [
            value,
            ...(typeof value === "object"
              ? Object.entries(value ?? {})
                  .flat()
                  .flatMap(flat)
              : []),
          ];
    const sized = [20, 300, 70_000].flatMap((size) => ["é".repeat(size), Array(size).fill(-size), { ...range(size) }]);
    for (const value of [...sized, ...fc.sample(fc.jsonValue(), { seed: 1, numRuns: 500 })]) {
      const all = flat(value);
      const collections = all.filter((each) => typeof each === "object" && each !== null).length;
      expect(censusOf(packer.pack(value), 0)).toEqual({ values: all.length, collections });
    }
  });

  it("takes the plan of the largest recipe, with every step's result", () => {
    const steps = range(LIMITS.stepsInRecipe).map((i) => `S${i}`);
    const record = {
      ...{ kind: "plan", version: 9, id: "Goal", leader: "a", members: [], launches: [], doomed: [], abandoned: [] },
      standing: { order: [], needed: true, critical: false, cleanup: false, priority: 0, level: 0 },
      roles: steps.map((name) => ({ name, holder: "a", team: [], joint: [], why: "", state: "done", tenure: 2 })),
      results: steps.map((step) => ({ step, outcome: "success", atMs: 0.5, by: "a" })),
    };
    const packet = { ...SAMPLE, messages: [{ type: "append", term: 1, base: 0, index: 9, records: [record, record] }] };
    expect(decodePacket(encodePacket(packet), SAMPLE.sentMs)).toMatchObject({ from: SAMPLE.from });
  });

  it("neither reads nor writes a journal past the limit", () => {
    const path = join(scratch(), "a.journal");
    const run = openRun({ path, world: "rehearsal" });
    const file = new JournalFile(`${path}2`);
    const { end } = file.replace([], 0);
    const append = file.appender({ ...end, bytes: MAX_JOURNAL_BYTES - 20 }, Date);
    append([]);
    expect(() => append([])).toThrow("a journal has at most 512 MiB");
    expect(file.oversized).toBe(false);
    file.close();
    run.close();
    truncateSync(path, MAX_JOURNAL_BYTES + 1);
    expect(() => openRun({ path, world: "rehearsal" })).toThrow(/is too large: .* --fresh sets it aside/);
  });

  it("takes a large packet that is sound", () => {
    const packet = { ...SAMPLE, messages: [{ type: "ack", to: "a", incarnation: 1, ids: Array(100_000).fill(7) }] };
    expect(decodePacket(encodePacket(packet), SAMPLE.sentMs)).toEqual(packet);
  });

  it("says once that a flood of packets was damaged", () => {
    expect(flood()).toEqual(["a packet was damaged"]);
  });
});
