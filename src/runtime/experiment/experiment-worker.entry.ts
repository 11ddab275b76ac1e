/** A worker thread of `muster experiment`. */
import { workerData } from "node:worker_threads";
import type { Adviser } from "../../agent/ports.js";
import { isComplete } from "../../kernel/planning/tours.js";
import { type Run, settingOf } from "../../sim/experiment/design.js";
import { measure, type Measures } from "../../sim/experiment/measure.js";
import { serve } from "../../sim/stress/pool.js";
import { worldOf } from "../world.js";
import type { Experiment } from "./load.js";

/** `failure` is why an outside allocator gave no tours. Its row would then be the built-in one's, under a false name. */
export type Answer = Measures | { readonly failure: string };

const { loaded, design, allocators } = workerData as Experiment;

serve((run: Run): Answer => {
  const choice = allocators.get(run.allocator)!;
  const { mission, ...setting } = settingOf(loaded, design, run);
  const world = worldOf({
    ...loaded,
    ...setting,
    mission: { ...mission, allocator: typeof choice === "string" ? choice : "outside" },
    allocator: typeof choice === "string" ? undefined : choice,
  });
  let failure: string | undefined;
  const consult: Adviser = (problem, answer) => {
    if (failure !== undefined) return answer({ because: failure });
    world.consult?.(problem, (advice) => {
      if ("because" in advice) failure = advice.because;
      else if (!isComplete(problem, advice.tours)) failure = "its answer does not give each task to exactly one worker";
      answer(advice);
    });
  };
  const measures = measure({ ...world, consult, seed: run.seed });
  return failure === undefined ? measures : { failure };
});
