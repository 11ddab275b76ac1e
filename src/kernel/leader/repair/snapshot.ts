/** What the mission's leader knows as it looks at one plan: who is available, and what is done or under way. */
import type { AgentName } from "../../../model/mission.js";
import type { Values } from "../../../model/value.js";
import type { Profile } from "../../../protocol/messages.js";
import { isReaction, nameOf, parentPath } from "../../../protocol/paths.js";
import type { PlanRecord, RoleRecord } from "../../../protocol/records.js";
import type { Outcome } from "../../../protocol/trace.js";
import type { Beliefs, Group } from "../../beliefs/beliefs.js";
import { MOST_UNABLE, taskTermOf } from "../../clauses/tasks.js";
import type { Commands } from "../../commands.js";
import type { Ledger } from "../../consensus/ledger.js";
import type { Context } from "../../context.js";
import { workload, type Plan } from "../../plan.js";
import { pin, type Commitments, type Job } from "../../planning/allocate.js";
import { Market, type Offer, offersOf } from "../../planning/market.js";
import type { StepInfo } from "../../recipe-graph.js";
import type { PlanStore } from "../plan-store.js";
import type { FreeRobots } from "../tasks/availability.js";
import type { InquiryReply } from "./inquiry.js";

export class Snapshot {
  readonly market: Market;
  /** Of those who may be given a role now. In a task that nobody is at work on, that leaves out the busy. */
  readonly takers: Market;
  readonly known = new Map<string, Outcome>();
  /** Steps that have sub-plans, with their members. One may have ended with nobody to report it. */
  readonly ongoing = new Map<string, Group>();
  /** Whether every member has said what it can do. Nothing is given up for lost before then. */
  readonly informed: boolean;
  /** It is in a task that enough robots have been unable to do. */
  readonly forsaken: boolean;
  private readonly toldArgs: Values | undefined;

  constructor(
    readonly context: Context,
    readonly ledger: Ledger,
    readonly commands: Commands,
    readonly profiles: ReadonlyMap<AgentName, Profile>,
    readonly store: PlanStore,
    beliefs: Beliefs,
    readonly plan: Plan,
    readonly replies: ReadonlyMap<AgentName, InquiryReply>,
    /** Present in a task's plan. */
    readonly free?: FreeRobots,
  ) {
    const { members } = ledger.roster;
    this.toldArgs = [...replies.values()].find(({ args }) => args)?.args;
    const offers = offersOf(members, profiles, (agent) => free?.get(agent) ?? replies.get(agent)?.whereabouts);
    this.informed = offers.length === members.length;
    const term = taskTermOf(plan.record);
    // Its clean-up is still owed.
    const isOwed = plan.record.ending !== undefined || plan.record.standing.cleanup;
    this.forsaken =
      term !== undefined && !isOwed && offers.filter(({ unmet }) => unmet?.includes(term)).length >= MOST_UNABLE;
    const marketOf = (some: readonly Offer[]): Market =>
      new Market(context, this.forsaken ? [] : some, (action) => beliefs.groupsFor(action), plan.record.standing.terms);
    this.market = marketOf(offers);
    for (const { step, outcome, tenure } of [...replies.values()].flatMap(({ findings }) => findings)) {
      if (tenure === plan.roleOf(step)?.tenure) this.known.set(step, outcome);
    }
    for (const { step, outcome } of plan.record.results) this.known.set(step, outcome);
    for (const { id, members: team } of store.childrenOf(plan.id))
      if (!isReaction(id)) this.ongoing.set(nameOf(id), team);
    // Those who are at work on a task may be what a busy robot is waiting for, so such a task cannot wait for that one.
    const isAtWork = (role: RoleRecord): boolean => role.state === "held" && this.unfinished(role).length > 0;
    const within = free && !plan.record.roles.some(isAtWork) ? new Set(this.partiesTo(plan.record)) : undefined;
    this.takers = within ? marketOf(offers.filter(({ agent }) => within.has(agent) || free?.has(agent))) : this.market;
  }

  unfinished({ name }: Pick<RoleRecord, "name">): StepInfo[] {
    return this.plan.graph.stepsOf(name).filter((step) => this.plan.owes(step) && !this.known.has(step.name));
  }

  /** When the agent began a step of the role, by its reply. */
  beganMs(agent: AgentName | undefined, { name }: RoleRecord): number | undefined {
    return this.replies.get(agent ?? "")?.begun.find(({ step }) => step === name)?.atMs;
  }

  job(steps: readonly StepInfo[], role?: RoleRecord, market = this.market): Job {
    const { id, record } = this.plan;
    const args = {
      ...(record.parent === undefined ? this.context.mission.args : (record.args ?? this.toldArgs)),
      ...role?.instance?.bound,
    };
    const job = { steps, candidates: market.candidates(id, steps, { ongoing: this.ongoing, args }) };
    return pin(job, this.assignee(steps[0]?.role ?? ""));
  }

  /** The agent that an operator wants in a role. Whoever is given a repeated step has every instance, except in a crew. */
  assignee(role: string): AgentName | undefined {
    if (this.commands.assignments.length === 0) return undefined;
    return this.commands.assignee(role) ?? (this.plan.series?.kind === "crew" ? undefined : this.seriesAssignee());
  }

  /** The agent that an operator wants for the step that a series repeats. */
  seriesAssignee({ id, series } = this.plan): AgentName | undefined {
    const parent = series && this.store.plan(parentPath(id));
    if (!parent || parent.series?.kind === "crew") return undefined;
    return this.commands.assignee(parent.roleOf(nameOf(id))?.name ?? "") ?? this.seriesAssignee(parent);
  }

  /** Those who have work in hand in a plan or within it, or may have it half done. */
  private partiesTo({ id, roles, end }: PlanRecord): AgentName[] {
    if (end) return [];
    const own = roles.flatMap(({ state, holder, moved }) =>
      state === "vacant" ? (moved?.from ?? []) : state === "held" && id !== this.plan.id ? (holder ?? []) : [],
    );
    return [...own, ...this.store.childrenOf(id).flatMap((child) => this.partiesTo(child))];
  }

  /** The basic steps that stay where they are. */
  fixed(): NonNullable<Commitments["fixed"]> {
    return this.plan.record.roles.flatMap((role) => {
      const { state, holder: agent, joint, instance } = role;
      const steps =
        state === "held" ? this.unfinished(role).filter(({ name }) => instance || !joint.includes(name)) : [];
      return agent === undefined || steps.length === 0 ? [] : [{ agent, steps }];
    });
  }

  readonly busy = (agent: AgentName): number => {
    if (this.free) return this.free.has(agent) ? 0 : 1;
    const told = this.replies.get(agent)?.busy;
    return told ?? workload(this.context.mission, this.ledger.plans, agent, this.plan.id, () => false);
  };
}
