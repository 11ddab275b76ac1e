/** What this agent intends in one plan, by one version of its record: the steps that it holds, and their conditions. */
import FlatQueue from "flatqueue";
import { stepPath } from "../../protocol/paths.js";
import type { RoleRecord } from "../../protocol/records.js";
import type { Verdict } from "../../protocol/trace.js";
import type { Plan } from "../plan.js";
import type { StepInfo } from "../shape.js";
import type { Watch, Watches } from "./watch.js";

/** An unfinished step that this agent performs or, if it is joint, leads. */
export class Duty {
  readonly path: string;
  readonly joint: boolean;
  /** Absent before the whistle, and for a step with no start condition. */
  start: Watch | undefined;
  /** Counts the instants at which steps became ready. Absent until this one has. */
  readySince: number | undefined;

  constructor(
    readonly intention: Intention,
    readonly step: StepInfo,
    readonly role: RoleRecord,
  ) {
    this.path = stepPath(intention.plan.id, step.name);
    this.joint = role.joint.includes(step.name);
  }

  get needed(): boolean {
    const { record, shape } = this.intention.plan;
    return record.needed && shape.needed.has(this.step.name);
  }

  get current(): boolean {
    return this.intention.duties.get(this.step.name) === this;
  }
}

export class Intention {
  readonly duties = new Map<string, Duty>();
  /** Duties that have had news, by rank. */
  readonly stirred = new FlatQueue<Duty>();
  /** Absent before the whistle. */
  watches: Watches | undefined;
  /** The success condition, if this agent leads the plan. */
  success: Watch | undefined;
  conclusion: { readonly result: Verdict; readonly because: string } | undefined;
  readonly depth: number;

  constructor(readonly plan: Plan) {
    this.depth = plan.record.order.length;
  }

  dispose(): void {
    this.watches?.dispose();
    this.duties.clear();
    this.stirred.clear();
    this.success = undefined;
  }
}
