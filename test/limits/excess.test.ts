import { describe, expect, it } from "vitest";
import { decodePacket, encodePacket } from "../../src/protocol/packet.js";
import { flood, KINDS, PACKETS, refusal, SOUND_FILES } from "../bench/excess.js";
import { shaped } from "../bench/shapes.js";
import { SAMPLE } from "../kernel/wire-sample.js";
import { scratch } from "../support/cli.js";
import { tryInline } from "../support/compile.js";

// The benchmark's `limits` section tries every text on every kind. YAML has one reader, so these stand for the rest.
const TEXTS = [
  ["mission", "items in brackets"],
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

it("takes a long YAML file whose comments and texts hold the signs of nesting", () => {
  const signs = `${"[{- a: ,".repeat(40_000)}`;
  const files = shaped("fan", 10, 1);
  const mission = `# ${signs}\n${files["mission.yaml"]}`;
  expect(tryInline({ mission, files }).diagnostics).toEqual([]);
  const quoted = tryInline({ mission: `${files["mission.yaml"]}stray: "${signs}"`, files });
  expect(quoted.diagnostics.map(({ code }) => code)).toEqual(["unknown-key"]);
});

describe("an agent", () => {
  it.each(["size", "wrong items", "items out of range", "nesting"])("refuses a packet for its %s", (what) => {
    expect(decodePacket(PACKETS[what](), 0)).toMatch(what === "size" ? "larger than the limit" : "malformed");
  });

  it("takes a large packet that is sound", () => {
    const packet = { ...SAMPLE, messages: [{ type: "ack", to: "a", incarnation: 1, ids: Array(100_000).fill(7) }] };
    expect(decodePacket(encodePacket(packet), SAMPLE.sentMs)).toEqual(packet);
  });

  it("says once that a flood of packets was damaged", () => {
    expect(flood()).toEqual(["a packet was damaged"]);
  });
});
