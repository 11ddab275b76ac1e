import { pathToFileURL } from "node:url";
import type { Command } from "commander";
import { entryPath } from "../../installation.js";
import { MISSION_FILE } from "../../language/mission/file.js";
import { load, type Loaded } from "../../runtime/load.js";
import { EXIT, forShell, print, printJson } from "../../runtime/output.js";
import { printProblems } from "../../runtime/problems.js";
import { prepareFolder, saveScenario } from "../../runtime/stress/save.js";
import { worldOf } from "../../runtime/world.js";
import { Pool } from "../../sim/stress/pool.js";
import { stress, type StressReport } from "../../sim/stress/stress.js";
import { type Job, type JobResult, rehearse } from "../../sim/stress/trials.js";
import { wholeNumber, withExamples, withWorld, type WorldOptions } from "../options.js";
import { startBar } from "../progress.js";
import { describe, summarise } from "../stress/summary.js";

interface Options extends WorldOptions {
  readonly runs: number;
  readonly seed: number;
  readonly out: string;
  readonly json?: boolean;
}

export function define(command: Command): void {
  withExamples(withWorld(command), ["muster stress mission.yaml --runs 5000"])
    .argument("[mission]", "a mission file, or its folder", MISSION_FILE)
    .option("--runs <count>", "how many random fault schedules to try", wholeNumber(1, 1_000_000), 1000)
    .option("--seed <number>", "the first schedule's seed", wholeNumber(0, 2 ** 31), 1)
    .option("--out <folder>", "where to write a scenario file for each distinct failure", "stress-failures")
    .option("--json", "print the report as one line of JSON")
    .action(async (mission: string, options: Options) => {
      const { scenario, fleet, join, out } = options;
      const loaded = load({ mission, scenario, fleet, join, rehearsal: true });
      printProblems(loaded.diagnostics, "stderr");
      prepareFolder(out);
      const report = await stressOnAllCores(loaded, options);
      const summary = summarise(loaded.mission.goal, report, (failure) => {
        const file = saveScenario(out, failure);
        const recruits = join?.flatMap((advert) => ["--join", advert]) ?? [];
        const words = [
          mission,
          "--scenario",
          file,
          ...(fleet ? ["--fleet", fleet] : []),
          ...recruits,
          "--seed",
          `${failure.seed}`,
        ];
        return { file, replay: `muster run ${words.map(forShell).join(" ")}` };
      });
      process.exitCode = report.counts.broken > 0 ? EXIT.fault : EXIT.success;
      if (options.json) printJson(summary);
      else print(describe(summary));
    });
}

async function stressOnAllCores(loaded: Loaded, { runs, seed }: Options): Promise<StressReport> {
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
