/** Wall time, which depends on the hardware and on what else it is doing. */
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { entryPath } from "../../src/installation.js";
import { Kernel } from "../../src/kernel/kernel.js";
import { simulate } from "../../src/sim/simulate.js";
import { type Figure, firstSeed, quantile, seeds, short, spread } from "./figures.js";
import { chain } from "./missions.js";

export function* input(): Iterable<Figure> {
  const { step } = Kernel.prototype;
  let timesUs: number[] = [];
  Kernel.prototype.step = function (...args) {
    const fromMs = performance.now();
    const effects = step.apply(this, args);
    timesUs.push((performance.now() - fromMs) * 1000);
    return effects;
  };
  try {
    // The first size only warms the compiler up. Steps are short, so that heartbeats do not swamp the rest.
    for (const [i, length] of [100, 10, 10_000].entries()) {
      const { mission, scenario } = chain(length, 4, "50ms");
      timesUs = [];
      for (const seed of seeds(10_000 / length)) simulate({ mission, scenario, seed, onEvent() {} });
      if (i > 0) yield [`One kernel input, ${length} steps`, spread(timesUs, "µs"), "median 20 µs, p99 200 µs"];
    }
  } finally {
    Kernel.prototype.step = step;
  }
}

export function* hours(): Iterable<Figure> {
  const { mission, scenario } = chain(12, 4, "10min");
  const [wallS, processorS]: number[][] = [[], []];
  for (const seed of seeds(5)) {
    const [fromMs, usage] = [performance.now(), process.cpuUsage()];
    simulate({ mission, scenario, seed });
    const { user, system } = process.cpuUsage(usage);
    wallS.push((performance.now() - fromMs) / 1000);
    processorS.push((user + system) / 1e6);
  }
  const range = (times: number[]) => {
    const [least, median, most] = [0, 0.5, 1].map((q) => short(quantile(times, q)));
    return `${median} s (${least} to ${most})`;
  };
  yield ["A two-hour mission of 4 robots", `${range(wallS)}, processor time ${range(processorS)}`, "2 s"];
}

/** Through the command, so that its start-up, the single losses and the shrinking count as time but not as work. */
export function* stress(): Iterable<Figure> {
  const folder = mkdtempSync(join(tmpdir(), "muster-"));
  try {
    const files = {
      "mission.yaml": "goal: Goal\nrecipes: [r]\nagents: { a: &all { can: [A, B, C] }, b: *all, c: *all, d: *all }",
      r: "Chain => Goal\nSUBACTIONS: A, B, C\nSUCCEED_WHEN: C\nB := A\nC := B",
      "s.yaml": "actions: { A: &long { takes: 40s }, B: *long, C: *long }\nradio: { delay: 20ms }",
    };
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
    const words = [entryPath("cli"), "stress", "--scenario", "s.yaml", "--json", "--seed", `${firstSeed}`];
    const fromMs = performance.now();
    const { simulated } = JSON.parse(execFileSync(process.execPath, words, { cwd: folder, encoding: "utf8" }));
    const rate = (simulated * 4) / ((performance.now() - fromMs) / 1000);
    yield [`Stress on ${availableParallelism()} cores`, `${short(rate)} robot-seconds a second`, "20,000 on 2 cores"];
  } finally {
    rmSync(folder, { recursive: true });
  }
}
