/** Runs a mission under many fault schedules, and sums up how it fares. */
import type { Approach } from "../../analysis/promises/flight.js";
import type { AgentName } from "../../model/mission.js";
import type { Scenario } from "../../model/scenario.js";
import type { Job, JobResult, Rehearsal, Trial } from "./trials.js";

export interface StressOptions {
  readonly agents: readonly AgentName[];
  readonly rehearsal: Rehearsal;
  readonly runs: number;
  readonly firstSeed: number;
  /** Performs the jobs, in any order. */
  readonly performAll: (jobs: Iterator<Job>, onResult: (result: JobResult, job: Job) => void) => Promise<void>;
  readonly onProgress?: (stage: string, done: number, total: number) => void;
}

export interface Failure extends Omit<Trial, "durationMs"> {
  readonly runs: number;
  /** Run with this seed, the scenario fails in this way. */
  readonly seed: number;
  readonly scenario: Scenario;
}

export interface SinglePoint {
  readonly agent: AgentName;
  /** The times at which its loss alone sank the mission, earliest first, and how many were tried. */
  readonly atMs: readonly number[];
  readonly tried: number;
  readonly cause: string;
}

export interface StressReport {
  /** The run with no added faults. */
  readonly rehearsal: Trial;
  readonly counts: Readonly<Record<Trial["result"], number>>;
  /** Of the runs that succeeded, shortest first. */
  readonly durationsMs: readonly number[];
  /** Of all the runs under random faults together. */
  readonly simulatedMs: number;
  /** In any of those runs, with the seed of that run. */
  readonly nearest?: Approach & { readonly seed: number };
  /** Empty if the mission does not succeed even without faults. */
  readonly singlePoints: readonly SinglePoint[];
  /** Broken promises first, then the most frequent. */
  readonly failures: readonly Failure[];
}

const MOST_LOSS_TIMES = 8;

export async function stress(options: StressOptions): Promise<StressReport> {
  const { runs, firstSeed, rehearsal } = options;
  const counts = { success: 0, failure: 0, "no-verdict": 0, broken: 0 };
  const durationsMs: number[] = [];
  let simulatedMs = 0;
  let nearest: StressReport["nearest"];
  const causes = new Map<string, { runs: number; seed: number }>();
  const random = Array.from({ length: runs }, (_, i) => ({ kind: "random" as const, seed: firstSeed + i }));
  await stage(options, "Random faults", random, ({ result, cause, durationMs, nearest: approach }, { seed }) => {
    if (approach && (approach.ratio - (nearest?.ratio ?? Infinity) || seed - nearest!.seed) < 0)
      nearest = { ...approach, seed };
    counts[result]++;
    simulatedMs += durationMs;
    if (result === "success") return void durationsMs.push(durationMs);
    const seen = causes.get(cause) ?? { runs: 0, seed };
    causes.set(cause, { runs: seen.runs + 1, seed: Math.min(seen.seed, seed) });
  });

  const singlePoints = rehearsal.result === "success" ? await findSinglePoints(options) : [];

  const failures: Failure[] = [];
  const shrinks = [...causes.values()].map(({ seed }) => ({ kind: "shrink" as const, seed }));
  await stage(options, "Shrinking", shrinks, ({ result, cause, detail, scenario }) => {
    failures.push({ result, cause, detail, ...causes.get(cause)!, scenario: scenario! });
  });
  const ours = (failure: Failure) => Number(failure.result === "broken");
  failures.sort((a, b) => ours(b) - ours(a) || b.runs - a.runs || a.seed - b.seed);
  return {
    rehearsal,
    counts,
    durationsMs: durationsMs.sort((a, b) => a - b),
    simulatedMs,
    nearest,
    singlePoints,
    failures,
  };
}

/** Kills each robot alone, at the order and between the mission's starts and ends. */
async function findSinglePoints(options: StressOptions): Promise<SinglePoint[]> {
  const changesMs = options.rehearsal.startsAndEndsMs;
  const betweenMs = changesMs.slice(1).map((toMs, i) => Math.round((changesMs[i]! + toMs) / 2));
  const stride = Math.ceil(betweenMs.length / (MOST_LOSS_TIMES - 1));
  const timesMs = [...new Set([0, ...betweenMs.filter((_, i) => i % stride === 0)])];
  const sunk = new Map(options.agents.map((agent) => [agent, [] as { atMs: number; cause: string }[]]));
  const jobs = options.agents.flatMap((agent) => timesMs.map((atMs) => ({ kind: "loss" as const, agent, atMs })));
  await stage(options, "Single losses", jobs, ({ result, cause }, { agent, atMs }) => {
    if (result !== "success") sunk.get(agent)!.push({ atMs, cause });
  });
  return [...sunk].flatMap(([agent, losses]) => {
    const [first] = losses.sort((a, b) => a.atMs - b.atMs);
    return first ? [{ agent, atMs: losses.map(({ atMs }) => atMs), tried: timesMs.length, cause: first.cause }] : [];
  });
}

async function stage<Kind extends Job>(
  { performAll, onProgress }: StressOptions,
  name: string,
  jobs: readonly Kind[],
  onResult: (result: JobResult, job: Kind) => void,
): Promise<void> {
  let done = 0;
  onProgress?.(name, done, jobs.length);
  await performAll(jobs.values(), (result, job) => {
    onResult(result, job as Kind);
    onProgress?.(name, ++done, jobs.length);
  });
}
