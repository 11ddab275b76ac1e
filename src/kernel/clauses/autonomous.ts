/**
 * `AUTONOMOUS: Step WITHIN t`. The step carries on out of range until t after its start. It starts only within a team
 * lease of asking the ledger to note its launch, so the leader knows how long to wait before it moves the role.
 */
import type { PlanRecord } from "../../protocol/records.js";
import { CLOCK_MARGIN } from "../context.js";
import type { Plan } from "../plan.js";

/** A launch is named by when its performer asked for it, and is asked for again once that is too long ago. */
export const launchNonce = (askedMs: number | undefined, nowMs: number, leaseMs: number): number =>
  askedMs !== undefined && nowMs < askedMs + leaseMs ? askedMs : nowMs;

export const isLaunched = ({ launches }: PlanRecord, step: string, nonce: number): boolean =>
  launches.some((launch) => launch.step === step && launch.nonce === nonce);

/** Out of range the agent itself renews the lease, a little at a time, so that its death still stops the vehicle. */
export const leaseOutOfRangeMs = (autonomousUntilMs: number, leasedMs: number, selfGrantedMs: number): number =>
  Math.max(leasedMs, Math.min(autonomousUntilMs, selfGrantedMs));

/** Until when a holder that has been given up may still be at work in the role. */
export function awaitedUntilMs({ record, graph }: Plan, role: string, leaseMs: number): number {
  const endsMs = record.launches.map(({ step, atMs }) => {
    const { role: own, autonomousMs = 0 } = graph.steps.get(step) ?? {};
    return own === role ? atMs + (leaseMs + autonomousMs) * CLOCK_MARGIN : -Infinity;
  });
  return Math.max(...endsMs);
}
