/** Runs a stress test on every core, and keeps its failing scenarios. */
import { accessSync, constants, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { entryPath } from "../../installation.js";
import { printScenario } from "../../language/scenario/print.js";
import { Pool } from "../../sim/stress/pool.js";
import { type Failure, stress, type StressReport } from "../../sim/stress/stress.js";
import { type Job, type JobResult, rehearse } from "../../sim/stress/trials.js";
import { attempt } from "../errors.js";
import type { Loaded } from "../load.js";
import { startBar } from "../progress.js";
import { worldOf } from "../world.js";

/** Refuses a folder that could not be written, before the runs and not after them. Creates nothing. */
export function prepareFolder(folder: string): void {
  let nearest = resolve(folder);
  while (!existsSync(nearest)) nearest = dirname(nearest);
  attempt(`write to ${folder}`, () => accessSync(nearest + sep, constants.W_OK));
}

/** Gives the file's path. A different file of the same name is kept. */
export function saveScenario(folder: string, { cause, seed, scenario }: Failure): string {
  const text = `# With --seed ${seed}: ${cause}\n${printScenario(scenario)}`;
  return attempt(`write to ${folder}`, () => {
    mkdirSync(folder, { recursive: true });
    for (let copy = 1; ; copy++) {
      const file = join(folder, `failed-${seed}${copy > 1 ? `-${copy}` : ""}.scenario.yaml`);
      if (!existsSync(file)) writeFileSync(file, text, { flag: "wx" });
      if (readFileSync(file, "utf8") === text) return file;
    }
  });
}

export async function stressOnAllCores(
  loaded: Loaded,
  { runs, seed }: { runs: number; seed: number },
): Promise<StressReport> {
  const rehearsal = rehearse(worldOf(loaded));
  const pool = new Pool<Job, JobResult>(pathToFileURL(entryPath("stress-worker")), { loaded, rehearsal });
  const bar = startBar(runs, "Starting");
  try {
    return await stress({
      agents: [...loaded.mission.agents.keys()],
      rehearsal,
      runs,
      firstSeed: seed,
      performAll: (jobs, onResult) => pool.performAll(jobs, onResult),
      onProgress(stage, done, total) {
        bar.setTotal(total);
        bar.update(done, { stage });
      },
    });
  } finally {
    bar.stop();
    await pool.close();
  }
}
