/** What became of each basic step that lost its robot, and how long that took. */
import type { AgentName } from "../model/mission.js";
import type { TraceEvent } from "../protocol/trace.js";
import type { Period } from "./robots.js";
import type { StepState } from "./steps.js";

/** From the loss until the step was taken up again or, if it had not begun, until it had a new holder. */
export interface Repair extends Period {
  readonly step: string;
  readonly from: AgentName;
  to?: AgentName;
  /** What befell the robot or, where no recording has that, the first sign of it. */
  readonly cause: TraceEvent;
  /** Whether the robot had begun the step. */
  readonly begun: boolean;
  /** `resumed` is by the same robot. */
  outcome: "open" | "handed-over" | "resumed" | "unfilled" | "cancelled";
}

export class Repairs {
  all: Repair[] = [];
  private readonly latest = new Map<string, Repair>();

  of(step: string): Repair | undefined {
    return this.latest.get(step);
  }

  /** A step that loses another robot before it is taken up is still in the same repair. */
  open({ path: step, joint, end, attempts }: StepState, from: AgentName, cause: TraceEvent): void {
    const last = this.latest.get(step);
    if (joint || end || last?.outcome === "open") return;
    const begun = attempts.some(({ spans }) => spans.length > 0);
    // One fault may cost a step its robot twice, with work in between.
    const fromT = Math.max(cause.t, last?.toT ?? 0);
    const repair: Repair = { step, from, cause, begun, fromT, outcome: "open" };
    this.latest.set(step, repair);
    this.all.push(repair);
  }

  /** The step has a new holder, which may be at `work` on it. */
  hand(step: string, to: AgentName, t: number, work = false): void {
    const repair = this.latest.get(step);
    if (repair?.outcome !== "open") return;
    repair.to = to;
    if (work || !repair.begun) [repair.outcome, repair.toT] = [to === repair.from ? "resumed" : "handed-over", t];
  }

  /** The step has ended. */
  settle({ path, end, endT, status, holders: [holder] }: StepState): void {
    const repair = this.latest.get(path);
    if (repair?.outcome !== "open") return;
    if (status === "success" && holder !== undefined)
      return this.hand(path, holder, Math.max(endT!, repair.fromT), true);
    [repair.outcome, repair.toT] = [end?.kind === "unfilled" ? "unfilled" : "cancelled", Math.max(endT!, repair.fromT)];
  }

  forget(isKnown: (step: string) => boolean): void {
    for (const step of this.latest.keys()) if (!isKnown(step)) this.latest.delete(step);
    this.all = [...this.latest.values()];
  }
}
