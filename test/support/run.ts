/** Every test runs the embedded world through here, so that every run is held to the promises. */
import { checkPromises, driftOf } from "../../src/analysis/promises/check.js";
import { describeViolation } from "../../src/analysis/promises/violation.js";
import type { TraceEvent } from "../../src/protocol/trace.js";
import type { RunOptions } from "../../src/sim/run.js";
import { simulate } from "../../src/sim/simulate.js";

type Options = Omit<RunOptions, "seed" | "onEvent"> & { seed?: number };

/** Runs and checks, and leaves it to the caller what to do about `violations`. */
export function runAndJudge(options: Options) {
  const result = simulate({ seed: 1, inspect: true, ...options });
  const allowances = { drift: driftOf(options.scenario), timing: options.timing };
  return {
    ...result,
    violations: [...checkPromises(options.mission, result.trace, allowances), ...(result.flight?.violations ?? [])],
    /** The events of one kind, and of one action if it is given. */
    events: <Kind extends TraceEvent["kind"]>(kind: Kind, action?: string) => eventsOf(result.trace, kind, action),
  };
}

/** Throws if the run breaks a promise. */
export function runChecked(options: Options) {
  const run = runAndJudge(options);
  if (run.violations.length > 0) {
    throw new Error(`Seed ${options.seed ?? 1}:\n${run.violations.map(describeViolation).join("\n")}`);
  }
  return run;
}

export function eventsOf(trace: readonly TraceEvent[], kind: TraceEvent["kind"], action?: string): any[] {
  return trace.filter((event: any) => event.kind === kind && (action === undefined || event.action === action));
}
