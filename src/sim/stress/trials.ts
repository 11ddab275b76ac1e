/** The single runs that a stress test is made of. Each depends only on its arguments, so any thread can do it. */
import { failureInWords } from "../../analysis/narration/conclusion.js";
import { checkPromises, driftOf } from "../../analysis/promises/check.js";
import type { Approach } from "../../analysis/promises/flight.js";
import { describeViolation } from "../../analysis/promises/violation.js";
import { originsOf } from "../../analysis/why/failure.js";
import type { AgentName, Mission } from "../../model/mission.js";
import type { Scenario } from "../../model/scenario.js";
import { actionOf } from "../../protocol/paths.js";
import type { TraceEvent } from "../../protocol/trace.js";
import { historyOf } from "../../trace/history.js";
import type { Scene } from "../run.js";
import { simulate } from "../simulate.js";
import { withRandomFaults } from "./faults.js";
import { RandomSource } from "./random.js";
import { shrink } from "./shrink.js";

export interface Trial {
  /** `broken` is a fault of Muster's own: a promise was not kept. */
  readonly result: "success" | "failure" | "no-verdict" | "broken";
  /** Why it did not succeed, in words that are the same for all runs that fail in this way. */
  readonly cause: string;
  /** What is particular to this run. */
  readonly detail: string;
  /** Until the verdict, or else until the run was over. */
  readonly durationMs: number;
  /** With a fleet in which two vehicles could meet. */
  readonly nearest?: Approach;
}

export type Job =
  | { readonly kind: "loss"; readonly agent: AgentName; readonly atMs: number }
  | { readonly kind: "random" | "shrink"; readonly seed: number };

/** A trial with the scenario that it ran. Only a `shrink` job gives that back. */
export type JobResult = Trial & { readonly scenario?: Scenario };

/** What the run with no added faults shows of when faults are worth striking. */
export interface Rehearsal extends Trial {
  readonly startsAndEndsMs: readonly number[];
}

export function rehearse(scene: Scene): Rehearsal {
  const { trace, ...trial } = attempt(scene, scene.scenario, 0);
  const changes = trace
    .filter(({ kind }) => kind === "started" || kind === "ended")
    .map(({ t }) => Math.round(t * 1000));
  return { ...trial, startsAndEndsMs: [...new Set([0, ...changes])] };
}

export function perform(scene: Scene, rehearsal: Rehearsal, job: Job): JobResult {
  const run = (scenario: Scenario, seed: number): Trial => {
    const { result, cause, detail, durationMs, nearest } = attempt(scene, scenario, seed);
    return { result, cause, detail, durationMs, nearest };
  };
  const base = scene.scenario;
  if (job.kind === "loss") {
    const others = base.faults.filter(
      (fault) => !("agent" in fault && fault.agent === job.agent && fault.atMs >= job.atMs),
    );
    return run({ ...base, faults: [...others, { kind: "kill", agent: job.agent, atMs: job.atMs }] }, 0);
  }
  const random = new RandomSource(job.seed);
  // A mission may spend most of its time waiting, so half of the faults strike where something happens.
  const momentMs = () =>
    random.chance(0.5)
      ? random.int(0, Math.ceil(rehearsal.durationMs))
      : Math.max(0, random.pick(rehearsal.startsAndEndsMs) + random.int(-500, 500));
  const scenario = withRandomFaults(base, [...scene.mission.agents.keys()], momentMs, random, scene.vehicles);
  const trial = run(scenario, job.seed);
  if (job.kind === "random") return trial;
  const small = shrink(scenario, base, (simpler) => run(simpler, job.seed).cause === trial.cause);
  return { ...run(small, job.seed), scenario: small };
}

function attempt(scene: Scene, scenario: Scenario, seed: number): Trial & { trace: readonly TraceEvent[] } {
  const trace: TraceEvent[] = [];
  const onEvent = (event: TraceEvent) => void (event.kind === "sent" || trace.push(event));
  try {
    const { endMs, flight } = simulate({ ...scene, scenario, seed, onEvent, inspect: true });
    const finished = trace.find((event) => event.kind === "finished");
    const run = { trace, durationMs: finished ? finished.t * 1000 : endMs, nearest: flight?.nearest };
    const allowances = { drift: driftOf(scenario), timing: scene.timing };
    const [broken] = [...checkPromises(scene.mission, trace, allowances), ...(flight?.violations ?? [])];
    if (broken) {
      return { ...run, result: "broken", cause: `Muster broke "${broken.promise}"`, detail: describeViolation(broken) };
    }
    if (!finished) return { ...run, result: "no-verdict", ...stallIn(trace) };
    if (finished.result === "success") return { ...run, result: "success", cause: "", detail: finished.because };
    return { ...run, result: "failure", ...failureIn(scene.mission, trace, finished.because) };
  } catch (error) {
    // One run that throws must not cost the user all the others, and its scenario is the bug report.
    return { trace, durationMs: 0, result: "broken", cause: "Muster threw an error", detail: String(error) };
  }
}

function failureIn(mission: Mission, trace: readonly TraceEvent[], because: string): Pick<Trial, "cause" | "detail"> {
  const history = historyOf(mission, trace);
  const { step } = originsOf(history)[0] ?? {};
  const detail = failureInWords(history)[0] ?? because;
  if (!step?.parent) return { cause: because, detail };
  const action = actionOf(step.path);
  const cause = step.end?.kind === "unfilled" ? `nobody was left for ${action}` : `${action} ended as ${step.status}`;
  return { cause, detail };
}

function stallIn(trace: readonly TraceEvent[]): Pick<Trial, "cause" | "detail"> {
  const waits = trace.flatMap((event) =>
    event.kind === "waiting" ? event.waits.map((wait) => ({ ...wait, agent: event.agent })) : [],
  );
  const wait = waits.find(({ step }) => step === undefined) ?? waits[0];
  if (!wait) return { cause: "no robot was left running", detail: "" };
  const cause = wait.step === undefined ? "no side of the team could decide" : `${wait.step} was kept waiting`;
  return { cause, detail: `${wait.agent} waits for ${wait.for}` };
}
