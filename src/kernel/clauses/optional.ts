/**
 * `OPTIONAL WORTH t`. The step is unneeded, and no failure, once the wait for it is expected to cost more than t. So is
 * one that nobody can do, and the team spends no patience on it.
 */
import type { Mission } from "../../model/mission.js";
import { formatDuration } from "../../model/units.js";
import { actionOf } from "../../protocol/paths.js";
import type { Decision, Outcome } from "../../protocol/trace.js";
import { obtain } from "../context.js";
import type { Conclusion } from "../plan.js";
import type { StepInfo } from "../recipe-graph.js";

const RESPONSES_KEPT = 20;

export const isOptional = ({ worthMs }: StepInfo): boolean => worthMs !== undefined;

/** What a step that nobody can do counts as. */
export const unfilledOutcome = (step: StepInfo): Outcome => (isOptional(step) ? "unneeded" : "failure");

export function unfilledDecision(step: string, outcome: Outcome, because: string): Decision {
  return { kind: "unfilled", action: actionOf(step), step, because, ...(outcome === "unneeded" && { optional: true }) };
}

/** How long each action has lately taken here, and so how long an optional step is waited for. */
export class ResponseTimes {
  private readonly recentMs = new Map<string, number[]>();

  constructor(private readonly mission: Mission) {}

  note(action: string, ms: number): void {
    const recentMs = obtain(this.recentMs, action, () => []);
    if (recentMs.push(ms) > RESPONSES_KEPT) recentMs.shift();
  }

  waitLimitMs({ action, worthMs }: StepInfo): number {
    if (worthMs === undefined) return Infinity;
    const responsesMs = [...(this.mission.responsesMs?.get(action) ?? []), ...(this.recentMs.get(action) ?? [])];
    return worthWaitingMs(responsesMs, worthMs);
  }

  /** A step that was waited for in vain is taken to have needed as much longer as it is worth. */
  giveUp({ action, worthMs = 0 }: StepInfo, waitedMs: number): Conclusion {
    if (waitedMs > 0) this.note(action, waitedMs + worthMs);
    const because = `waiting for it is expected to cost more than the ${formatDuration(worthMs)} that it is worth`;
    return { outcome: "unneeded", because };
  }
}

/**
 * How long an optional step is worth waiting for: until the wait that is still expected, going by the times that it
 * has taken before, is more than the time that it saves. Zero means that it is not worth starting.
 */
export function worthWaitingMs(responsesMs: readonly number[], worthMs: number): number {
  const sorted = responsesMs.toSorted((a, b) => a - b);
  let [elapsedMs, totalMs] = [0, sorted.reduce((sum, ms) => sum + ms, 0)];
  for (const [index, ms] of sorted.entries()) {
    if (ms > elapsedMs && totalMs / (sorted.length - index) - elapsedMs > worthMs) return elapsedMs;
    [elapsedMs, totalMs] = [ms, totalMs - ms];
  }
  // Slower than it has ever been, it is expected to take as long again as it has taken so far.
  return Math.max(elapsedMs, worthMs);
}
