/** A packet that every wire version so far can carry. `npm run script -- test/kernel/wire-sample.ts --write` stores it. */
import { writeFileSync } from "node:fs";
import { encodePacket, type Packet, WIRE_VERSION } from "../../src/protocol/packet.js";

export const sampleFile = (version = WIRE_VERSION) => new URL(`version-${version}.packet`, import.meta.url);

export const SAMPLE: Packet = {
  mission: 1,
  recipes: 2,
  run: 3,
  from: "scout",
  incarnation: 4,
  to: null,
  sentMs: 1000.5,
  pulse: [7, 0, 0, 1, 700, false, [[1, 950, 20, 700]]],
  messages: [
    { type: "beacon", lease: [1, 1, 1, 800, 5000] },
    { type: "whistle", id: 1, plan: "Goal", atMs: 100, args: { to: { kind: "place", x: 1, y: 2 } } },
    {
      type: "report",
      id: 2,
      plan: "Goal",
      finding: { step: "Scan", outcome: "success", atMs: 990, tenure: 2, by: "scout" },
    },
  ],
};

if (process.argv.includes("--write")) writeFileSync(sampleFile(), encodePacket(SAMPLE));
