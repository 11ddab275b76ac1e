/** Does the runs that an experiment's folder lacks, and writes its results. */
import { pathToFileURL } from "node:url";
import { entryPath } from "../../installation.js";
import { quote } from "../../model/names.js";
import { type Run, runsOf } from "../../sim/experiment/design.js";
import { summarise } from "../../sim/experiment/summary.js";
import { Pool } from "../../sim/stress/pool.js";
import { experimentSvg } from "../../views/experiment-plot.js";
import { InputError } from "../errors.js";
import { startBar } from "../progress.js";
import type { Answer } from "./experiment-worker.entry.js";
import { type Experiment, keysOf } from "./load.js";
import { Results } from "./results.js";

export async function runExperiment(experiment: Experiment, { out, fresh = false }: { out: string; fresh?: boolean }) {
  const { loaded, design } = experiment;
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
  return { rows, cells, earlier: rows.length - pending.length };
}
