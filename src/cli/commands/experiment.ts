import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Command } from "commander";
import { entryPath } from "../../installation.js";
import { counted, listOf, quote } from "../../model/names.js";
import { cannot, InputError } from "../../runtime/errors.js";
import type { Answer } from "../../runtime/experiment/experiment-worker.entry.js";
import { type Experiment, EXPERIMENT_FILE, keysOf, loadExperiment } from "../../runtime/experiment/load.js";
import { OUTPUTS, Results } from "../../runtime/experiment/results.js";
import { print, printJson } from "../../runtime/output.js";
import { printProblems } from "../../runtime/problems.js";
import { fileIn } from "../../runtime/read.js";
import { type Run, runsOf } from "../../sim/experiment/design.js";
import { summarise } from "../../sim/experiment/summary.js";
import { Pool } from "../../sim/stress/pool.js";
import { experimentSvg } from "../../views/experiment-plot.js";
import { withExamples } from "../options.js";
import { startBar } from "../progress.js";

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
    .action(async (path: string, options: Options) => {
      try {
        await conduct(loadExperiment(fileIn(path, EXPERIMENT_FILE)), options);
      } catch (error) {
        throw cannot(`write in ${options.out}`, error);
      }
    });
}

async function conduct(experiment: Experiment, { out, fresh = false, json }: Options): Promise<void> {
  const { loaded, design } = experiment;
  printProblems(loaded.diagnostics, "stderr");
  const keyOf = keysOf(experiment);
  const results = new Results(out, new Map([...runsOf(design)].map((run) => [keyOf(run), run])), fresh);
  const pending = results.pending();
  const pool = new Pool<Run & { key: string }, Answer>(pathToFileURL(entryPath("experiment-worker")), experiment);
  const bar = startBar(pending.length, "Running");
  try {
    await pool.performAll(pending.values(), (answer, { key, allocator, team, seed }) => {
      if ("failure" in answer) {
        const run = `a team of ${team} and seed ${seed}`;
        throw new InputError(`The allocator ${quote(allocator)} failed with ${run}: ${answer.failure}.`);
      }
      results.add(key, answer);
      bar.increment();
    });
  } finally {
    bar.stop();
    await pool.close();
  }

  const rows = results.rows();
  const cells = summarise(rows, design.allocators[0]!);
  results.conclude(cells, experimentSvg(loaded.mission.goal, cells));
  if (json) return cells.forEach((cell) => printJson(cell));
  const earlier = rows.length > pending.length ? ` (${rows.length - pending.length} done earlier)` : "";
  const successes = rows.filter(({ result }) => result === "success").length;
  print(`${counted(rows.length, "run")}${earlier}, of which ${successes} succeeded.\n`);
  print(`Wrote ${listOf(Object.values(OUTPUTS).map((name) => join(out, name)))}.\n`);
}
