/** What this agent intends in one plan, by one version of its record: the steps that it holds, and their conditions. */
import FlatQueue from "flatqueue";
import type { Values } from "../../model/value.js";
import { stepPath } from "../../protocol/paths.js";
import type { Covered, PlanRecord, RoleRecord } from "../../protocol/records.js";
import { standingOf } from "../clauses/priority.js";
import { unitsOf } from "../clauses/series.js";
import type { Conclusion, Plan } from "../plan.js";
import type { StepInfo } from "../recipe-graph.js";
import type { Watch, Watches } from "./watch.js";

/** `asking`: the answer is on its way, so the body is kept free. `shut`: the body may do something else meanwhile. */
export type GateState = "open" | "asking" | "shut";

/** An unfinished step that this agent performs or, if it is joint, leads. */
export class Duty {
  readonly path: string;
  readonly joint: boolean;
  readonly standing: PlanRecord["standing"];
  /** Absent before the whistle, and for a step with no such condition. */
  start: Watch | undefined;
  until: Watch | undefined;
  /** Known once it is due. */
  args: Values | undefined;
  /** Counts the instants at which steps became ready. Absent until this one has. */
  readySince: number | undefined;
  /** Known once it is due, if it has one. Pauses do not count. */
  deadline: { readonly fromMs: number; readonly afterMs: number } | undefined;
  /** Calls off the alarm for its deadline, or for giving up an optional step. */
  disarm: (() => void) | undefined;

  constructor(
    readonly intention: Intention,
    readonly step: StepInfo,
    readonly role: RoleRecord,
  ) {
    this.path = stepPath(intention.plan.id, step.name);
    this.joint = role.joint.includes(step.name);
    this.standing = standingOf(intention.plan, step);
  }

  /** The resources that it must claim. Those of a crew's member come with the crew. */
  get uses(): readonly string[] {
    return unitsOf(this.intention.plan.series).length > 0 ? [] : (this.step.uses ?? []);
  }

  /** How far along its paths its earlier holders got. */
  get covered(): Covered | undefined {
    return this.role.covered?.find(([step]) => step === this.path)?.[1];
  }

  get current(): boolean {
    return this.intention.duties.get(this.step.name) === this;
  }
}

export class Intention {
  readonly duties = new Map<string, Duty>();
  /** Duties that have had news, by rank. */
  readonly dirty = new FlatQueue<Duty>();
  /** Ready duties, in a queue for each kind of urgency and each set of resources. */
  readonly queues = new Map<string, FlatQueue<Duty>>();
  /** Joint instances that are in the queue for their resources, and those that are yet to join it. */
  readonly queuing = new Set<Duty>();
  readonly parked = new Set<Duty>();
  /** Absent before the whistle. */
  watches: Watches | undefined;
  /** If this agent leads the plan: the condition that it chiefly waits for, and the plan's outcome if it has one. */
  success: Watch | undefined;
  judge: (() => Conclusion | undefined) | undefined;
  conclusion: Conclusion | undefined;

  constructor(readonly plan: Plan) {}

  dispose(): void {
    this.watches?.dispose();
    this.duties.clear();
    this.dirty.clear();
    this.queues.clear();
    this.judge = undefined;
  }
}
