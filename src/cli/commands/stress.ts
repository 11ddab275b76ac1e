import type { Command } from "commander";
import { MISSION_FILE } from "../../language/mission/file.js";
import { loadRehearsal, type WorldOptions } from "../../runtime/load.js";
import { EXIT, forShell, print, printJson } from "../../runtime/output.js";
import { prepareFolder, saveScenario, stressOnAllCores } from "../../runtime/stress/run.js";
import { wholeNumber, withExamples, withWorld } from "../options.js";
import { describe, summarise } from "../stress-summary.js";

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
      const { fleet, join, out } = options;
      const loaded = loadRehearsal(mission, options);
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
