/** Wall time, which depends on the hardware and on what else it is doing. */
import { availableParallelism } from "node:os";
import { Kernel } from "../../src/kernel/kernel.js";
import { simulate } from "../../src/sim/simulate.js";
import { type Figure, firstSeed, seeds, short, spread } from "./figures.js";
import { chain } from "./missions.js";
import { inWords, metered, MUSTER, timed, withFiles } from "./timing.js";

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
    for (const [i, length] of [10, 10, 10_000].entries()) {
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
  const runs = seeds(5).map((seed) => timed(() => simulate({ mission, scenario, seed })));
  yield ["A two-hour mission of 4 robots", inWords(runs), "2 s"];
}

const STRESSED = {
  "mission.yaml": "goal: Goal\nrecipes: [r]\nagents: { a: &all { can: [A, B, C] }, b: *all, c: *all, d: *all }",
  r: "Chain => Goal\nSUBACTIONS: A, B, C\nSUCCEED_WHEN: C\nB := A\nC := B",
  "s.yaml": "actions: { A: &long { takes: 40s }, B: *long, C: *long }\nradio: { delay: 20ms }",
};

/** Through the command, so that its start-up, the single losses and the shrinking count as time but not as work. */
export const stress = () =>
  withFiles(STRESSED, function* (folder) {
    const words = [MUSTER, "stress", "--scenario", "s.yaml", "--json", "--seed", `${firstSeed}`];
    const { stdout, wallS, processorS } = metered(words, folder);
    const rate = (seconds: number) => short((JSON.parse(stdout).simulated * 4) / seconds);
    yield [
      `Stress on ${availableParallelism()} cores`,
      `${rate(wallS)} robot-seconds a second, and ${rate(processorS)} for each second of processor time`,
      "20,000 on 2 cores",
    ];
  });
