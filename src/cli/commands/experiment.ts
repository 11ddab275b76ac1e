import { join } from "node:path";
import type { Command } from "commander";
import { counted, listOf } from "../../model/names.js";
import { cannot } from "../../runtime/errors.js";
import { EXPERIMENT_FILE, loadExperiment } from "../../runtime/experiment/load.js";
import { OUTPUTS } from "../../runtime/experiment/results.js";
import { runExperiment } from "../../runtime/experiment/run.js";
import { print, printJson } from "../../runtime/output.js";
import { printProblems } from "../../runtime/problems.js";
import { fileIn } from "../../runtime/read.js";
import { withExamples } from "../options.js";

interface Options {
  readonly out: string;
  readonly fresh?: boolean;
  readonly json?: boolean;
}

export function define(command: Command): void {
  withExamples(command, ["muster experiment experiment.yaml --out results"])
    .argument("[experiment]", "an experiment file, or its folder", EXPERIMENT_FILE)
    .option("--out <folder>", "where the results go; runs that it already holds are not done again", "results")
    .option("--fresh", "set aside the runs that the folder holds")
    .option("--json", "print each combination's summary as a line of JSON")
    .action(async (path: string, { json, ...options }: Options) => {
      const experiment = loadExperiment(fileIn(path, EXPERIMENT_FILE));
      printProblems(experiment.loaded.diagnostics);
      const { rows, cells, earlier } = await runExperiment(experiment, options).catch((error: unknown) => {
        throw cannot(`write in ${options.out}`, error);
      });
      if (json) return cells.forEach((cell) => printJson(cell));
      const successes = rows.filter(({ result }) => result === "success").length;
      print(
        `${counted(rows.length, "run")}${earlier > 0 ? ` (${earlier} done earlier)` : ""}, of which ${successes} succeeded.\n`,
      );
      print(`Wrote ${listOf(Object.values(OUTPUTS).map((name) => join(options.out, name)))}.\n`);
    });
}
