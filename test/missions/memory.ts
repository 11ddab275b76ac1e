import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { compact } from "../../src/kernel/compaction.js";
import type { RunOptions } from "../../src/sim/run.js";
import { World } from "../../src/sim/simulate.js";

setFlagsFromString("--expose-gc");
const collect = runInNewContext("gc");

function liveBytes(): number {
  // One collection frees what only the last one's dead objects kept.
  for (let i = 0; i < 4; i++) collect();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

function liveBytesWithin(options: RunOptions, atMs: number) {
  const world: any = new World(options);
  while (world.schedule.nextMs < atMs) if (!world.advance()) throw new Error(`The run ended before ${atMs} ms.`);
  const processBytes = liveBytes();
  // A robot's journal is a file, which swells and shrinks between compactions. Here it is in memory.
  for (const { journal } of world.robots.values()) journal.replace(compact(journal.read()));
  const compactedBytes = liveBytes();
  // Keeps the world from being collected before it has been measured.
  world.finish();
  return { processBytes, compactedBytes };
}

/**
 * Runs until `atMs`, with the trace streamed to `onEvent`. `teamBytes` is what letting go of the run then frees, which
 * leaves out the machine code that V8 has compiled meanwhile.
 */
export function memoryAt(atMs: number, options: Omit<RunOptions, "seed">) {
  const { processBytes, compactedBytes } = liveBytesWithin({ seed: 1, onEvent() {}, ...options }, atMs);
  return { processBytes, teamBytes: compactedBytes - liveBytes() };
}
