/** A plan record read together with its recipe. */
import { append } from "../language/graph.js";
import type { AgentName, Mission } from "../language/model.js";
import { actionOf, isReaction, lineage, parentPath, stepPath } from "../protocol/paths.js";
import type { Casting, PlanRecord, Result, RoleRecord } from "../protocol/records.js";
import { obtain } from "./context.js";
import { cookbookOf, type Shape } from "./shape.js";

/** The holder first, then the rest of its sub-team. */
export const crewOf = ({ holder, team }: Casting): AgentName[] =>
  holder === undefined ? [] : [...new Set([holder, ...team])];

export class Plan {
  readonly id: string;
  readonly results: ReadonlyMap<string, Result>;
  private holdings: Map<AgentName, number[]> | undefined;

  constructor(
    readonly record: PlanRecord,
    readonly shape: Shape,
  ) {
    this.id = record.id;
    this.results = new Map(record.results.map((result) => [result.step, result]));
  }

  roleOf(step: string): RoleRecord | undefined {
    return this.record.roles[this.shape.steps.get(step)?.role ?? -1];
  }

  /** The roles that the agent may work on. */
  heldBy(agent: AgentName): readonly number[] {
    if (!this.holdings) {
      const holdings = (this.holdings = new Map<AgentName, number[]>());
      this.record.roles.forEach(
        ({ holder, state }, role) => state === "held" && holder !== undefined && append(holdings, holder, role),
      );
    }
    return this.holdings.get(agent) ?? [];
  }

  /** Who must hear of a step's outcome, or of an event. */
  dependentsOf(subject: string): AgentName[] {
    const agents = new Set(this.shape.decisive.has(subject) ? [this.record.leader] : []);
    for (const { role } of this.shape.dependents.get(subject) ?? []) {
      const { holder, state } = this.record.roles[role] ?? {};
      if (holder !== undefined && state === "held") agents.add(holder);
    }
    return [...agents];
  }
}

const plans = new WeakMap<PlanRecord, Plan>();

/** Undefined for a plan that has no recipe yet. */
export function planOf(mission: Mission, record: PlanRecord | undefined): Plan | undefined {
  const recipe = record?.recipe;
  if (!record || recipe === undefined) return undefined;
  return obtain(plans, record, () => new Plan(record, cookbookOf(mission).shape(record.id, recipe)));
}

/** Whether work at these two paths could be due at the same time, as far as the records at hand can tell. */
export function overlap(mission: Mission, records: ReadonlyMap<string, PlanRecord>, a: string, b: string): boolean {
  const [ours, theirs] = [lineage(a).reverse(), lineage(b).reverse()];
  const fork = ours.findIndex((path, depth) => path !== theirs[depth]);
  const [left, right] = [ours[fork], theirs[fork]];
  if (left === undefined || right === undefined || isReaction(left) || isReaction(right)) return true;
  return (
    planOf(mission, records.get(parentPath(left) ?? ""))?.shape.concurrent(actionOf(left), actionOf(right)) ?? true
  );
}

/** How many unfinished basic steps of other plans could keep an agent from working on the plan `within`. */
export function workload(
  mission: Mission,
  records: ReadonlyMap<string, PlanRecord>,
  agent: AgentName,
  within: string,
  finished: (plan: Plan, step: string) => boolean,
): number {
  let steps = 0;
  for (const record of records.values()) {
    const plan = record.end || record.id === within ? undefined : planOf(mission, record);
    if (!plan) continue;
    for (const step of plan.heldBy(agent).flatMap((role) => plan.shape.stepsOf(role))) {
      if (plan.roleOf(step)?.joint.includes(step) || finished(plan, step)) continue;
      if (overlap(mission, records, stepPath(plan.id, step), within)) steps++;
    }
  }
  return steps;
}
