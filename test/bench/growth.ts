/** Cost against team size. With PLOT=FILE it also draws the figures. */
import { writeFileSync } from "node:fs";
import { meanOf } from "../../src/sim/experiment/statistics.js";
import { World } from "../../src/sim/simulate.js";
import { experimentSvg } from "../../src/views/experiment-plot.js";
import { type Figure, seeds, short } from "./figures.js";
import { idleTraffic } from "./liveness.js";
import { LINK, oneAtWork } from "./missions.js";
import { timed } from "./timing.js";

const TEAMS = [2, 4, 10, 30, 100, 300, 1000];
const RUNS = 3;
const ROWS = {
  startMs: "first step (ms)",
  received: "messages in (/s)",
  bytes: "bytes out (/s)",
  processorUs: "processor (µs/s)",
};

function costs(robots: number, seed: number): Record<keyof typeof ROWS, number> {
  const compiled = oneAtWork(robots, 1, { ...LINK, jitter: "5ms" }, "1h");
  let startMs;
  const world = new World({ ...compiled, seed, onEvent: ({ kind, t }) => kind === "started" && (startMs = t * 1000) });
  const runTo = (seconds: number) => {
    while (world.schedule.nextMs < seconds * 1000) world.advance();
  };
  const forS = 5000 / robots;
  runTo(2);
  const processorUs = (timed(() => runTo(2 + forS)).processorS * 1e6) / forS / robots;
  const { sent, received } = idleTraffic(compiled, seed, 2, Math.min(forS, 20));
  return { startMs, received: received.messages, bytes: sent.bytes, processorUs };
}

export function* growth(): Iterable<Figure> {
  // Warms the compiler up.
  for (const robots of [100, 2, 4, 100]) costs(robots, 0);
  const cells = [];
  for (const team of TEAMS) {
    const runs = seeds(RUNS).map((seed) => costs(team, seed));
    const means = Object.keys(ROWS).map((key) => [key, meanOf(runs.map((run) => run[key]))!] as const);
    cells.push({ team, allocator: "for each robot", ...Object.fromEntries(means) });
    yield [`Cost for each of ${team} robots`, means.map(([key, { mean }]) => `${ROWS[key]} ${short(mean)}`).join(", ")];
  }
  const caption = `Means and 95% confidence intervals over ${RUNS} seeds. Idle traffic is that of the busiest robot.`;
  if (process.env.PLOT)
    writeFileSync(
      process.env.PLOT,
      experimentSvg("Cost against team size", cells, { rows: Object.entries(ROWS), caption }),
    );
}
