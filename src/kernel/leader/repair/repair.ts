/**
 * The mission's leader keeps every open plan staffed. A role whose holder is lost or unable is first fenced, then
 * settled with the results that any member knows, and only then given out again. Each stage is committed, so a new
 * leader carries on from wherever the last one stopped.
 */
import type { AgentName } from "../../../model/mission.js";
import type { MessageOf } from "../../../protocol/messages.js";
import { actionOf, isReaction, isTask, nameOf, stepPath } from "../../../protocol/paths.js";
import type { LedgerRecord, PlanRecord, Result, RoleRecord } from "../../../protocol/records.js";
import type { Beliefs } from "../../beliefs/beliefs.js";
import type { Facts } from "../../beliefs/facts.js";
import { awaitedUntilMs } from "../../clauses/autonomous.js";
import { unfilledDecision } from "../../clauses/optional.js";
import type { Commands } from "../../commands.js";
import type { LeaderTerm } from "../../consensus/leader-term.js";
import type { Ledger } from "../../consensus/ledger.js";
import type { Publisher } from "../../consensus/publisher.js";
import type { Views } from "../../consensus/views.js";
import { invariant, obtain } from "../../context.js";
import type { FailureDetector } from "../../leases/failure-detector.js";
import type { TeamLeaseGranter } from "../../leases/team-lease-granter.js";
import { concluded, type Plan } from "../../plan.js";
import { recipeIndexOf } from "../../recipe-index.js";
import type { Timer } from "../../timers.js";
import type { Sender } from "../../transport/link.js";
import type { PlanStore } from "../plan-store.js";
import type { SeriesManager } from "../series-manager.js";
import type { Availability } from "../tasks/availability.js";
import { AllocatorClient } from "./allocator-client.js";
import { Assignments } from "./assignments.js";
import { Inquiries } from "./inquiry.js";
import { InstanceAllocation } from "./instance-allocation.js";
import { MissingPeople } from "./missing-people.js";
import { Reallocation } from "./reallocation.js";
import { Snapshot } from "./snapshot.js";

const REPAIR = "/repair";

const switching = ({ record, graph }: Plan): boolean => !record.ending && record.abandoned.includes(graph.recipe.name);

export class Repair {
  readonly inquiries: Inquiries;
  readonly allocatorClient: AllocatorClient;
  private readonly assignments = new Assignments();
  private readonly missingPeople: MissingPeople;
  private readonly due = new Set<string>();
  /** Plans with a role that is fenced or vacant. */
  private readonly underRepair = new Set<string>();
  /** Series in which somebody has run out of work. */
  private readonly unbalanced = new Set<string>();
  private readonly timers = new Map<string, Timer>();
  private hasCommitted = false;
  private readonly workSoon: () => void;
  private readonly rebalanceSoon: () => void;

  constructor(
    private readonly leaderTerm: LeaderTerm,
    private readonly ledger: Ledger,
    private readonly publisher: Publisher,
    private readonly detector: FailureDetector,
    private readonly leaseGranter: TeamLeaseGranter,
    private readonly commands: Commands,
    private readonly store: PlanStore,
    private readonly views: Views,
    private readonly beliefs: Beliefs,
    private readonly facts: Facts,
    private readonly series: Pick<SeriesManager, "onIdle">,
    private readonly availability: Availability,
  ) {
    this.workSoon = leaderTerm.coalesce(() => this.work());
    this.rebalanceSoon = leaderTerm.coalesce(() => [...ledger.plans.keys()].forEach((plan) => this.rebalance(plan)));
    this.missingPeople = new MissingPeople(leaderTerm.context, ledger, commands, leaseGranter.profiles);
    this.inquiries = new Inquiries(leaderTerm, ledger, (plan) => this.schedule([plan]));
    this.allocatorClient = new AllocatorClient(leaderTerm, (plan) => this.schedule([plan]));
  }

  /** Whether it has plans to look at before this input is over. */
  get pending(): boolean {
    return this.due.size > 0;
  }

  begin(): void {
    this.announceUnheard();
    this.schedule(this.ledger.plans.keys());
  }

  handleResign(resignation: MessageOf<"resign">, { from, incarnation }: Sender): void {
    const { plan: id, role: name, tenure, unable, edition, because, to } = resignation;
    const plan = this.store.plan(id);
    const role = plan?.roles.get(name);
    if (!plan || role?.state !== "held" || role.holder !== from || role.tenure !== tenure) return;
    this.leaseGranter.discount(from, unable, incarnation, edition);
    this.fence(plan, (each) => (each === role ? `${from} gave it up: ${because}` : undefined), {
      unable,
      ...(to !== undefined && { to }),
    });
  }

  onCommitted(records: readonly LedgerRecord[]): void {
    // A term's first commit also commits the fences that it inherited.
    if (!this.hasCommitted) this.schedule(this.underRepair);
    this.hasCommitted = true;
    this.schedule(
      records.flatMap((record) => (record.kind === "plan" && this.underRepair.has(record.id) ? record.id : [])),
    );
  }

  onMembersChanged(): void {
    this.missingPeople.onMembersChanged();
    this.schedule(this.ledger.plans.keys());
  }

  onRosterChanged(): void {
    this.schedule(this.underRepair);
  }

  onProfileChanged(): void {
    this.reconsider();
    // A robot that has just joined, or recharged, holds no instance and so never runs out of them.
    this.rebalanceSoon();
  }

  /** An open role may now be filled, an operator's assignment carried out, or the wait for a person ended. */
  reconsider(): void {
    const { commands, ledger } = this;
    if (commands.assignments.length > 0 || this.missingPeople.any) this.schedule(ledger.plans.keys());
    this.schedule(this.underRepair);
  }

  /** The last leader may have committed these and been lost before it could say so. */
  private announceUnheard(): void {
    const { ledger } = this;
    for (const record of ledger.plans.values()) {
      if (record.end || !this.views.lacks(record)) continue;
      const switched = record.abandoned.length > 0 ? this.store.plan(record.id) : undefined;
      if (switched) ledger.announce(switched.establishment());
      for (const { step, outcome } of record.results.filter(({ by }) => by === undefined))
        ledger.announce(unfilledDecision(stepPath(record.id, step), outcome, "nobody can do it"));
    }
  }

  /** Somebody could take instances of the series from one that is behind. */
  rebalance(id: string): void {
    this.series.onIdle(id);
    const plan = this.store.get(id)?.series && this.store.plan(id);
    if (plan?.series?.kind !== "each" || plan.record.ending || this.unbalanced.has(id)) return;
    this.unbalanced.add(id);
    this.inquiries.forget(id);
    this.schedule([id]);
  }

  schedule(plans: Iterable<string>): void {
    for (const plan of plans) this.due.add(plan);
    if (this.due.size > 0) this.workSoon();
  }

  private work(): void {
    for (const id of this.due) {
      this.due.delete(id);
      const wakeMs = this.publisher.withholds(id) ? Infinity : this.review(id);
      if (wakeMs < Infinity) obtain(this.timers, id, () => this.leaderTerm.timer(() => this.schedule([id]), true));
      this.timers.get(id)?.set(wakeMs);
      if (wakeMs === Infinity) this.timers.delete(id);
    }
  }

  /** Takes one step. Writing the plan brings it back for the next. Gives the time at which to look again anyway. */
  private review(id: string): number {
    const { commands, store, inquiries } = this;
    const record = store.open(id);
    this.underRepair.delete(id);
    if (!record) {
      inquiries.forget(id);
      this.allocatorClient.forget(id);
      this.unbalanced.delete(id);
    }
    const plan = record && !this.replaceLeader(record) ? store.plan(id) : undefined;
    if (!plan) return Infinity;
    store.windUp(plan);
    const deadlineMs = store.get(id) === record ? this.fenceTheLost(plan) : Infinity;
    let snapshot: Snapshot | undefined;
    const look = () => (snapshot ??= this.snapshot(plan));
    if (store.get(id) === record && commands.assignments.length > 0)
      this.fence(plan, this.assignments.overrule(look()));
    if (store.get(id) !== record) return Infinity;
    const states = new Set(record?.roles.map(({ state }) => state));
    if (!states.has("fenced") && !states.has("vacant") && !switching(plan) && !this.unbalanced.has(id))
      return deadlineMs;
    this.underRepair.add(id);
    const bidders = this.bidders(plan);
    const readyMs = states.has("fenced") || bidders.length > 0 ? inquiries.pursue(plan, bidders) : -Infinity;
    if (readyMs > this.leaderTerm.context.nowMs) return Math.min(deadlineMs, readyMs);
    if (states.has("fenced")) return this.collectResults(plan);
    // An inquiry that was begun afresh just now has had no answer yet, so a snapshot from before it never gets here.
    snapshot = look();
    if (bidders.length > 0 && !snapshot.informed) return deadlineMs;
    const allocation = new InstanceAllocation(snapshot, this.allocatorClient);
    if (this.unbalanced.delete(id) && !states.has("vacant")) {
      const found = allocation.misplaced();
      if (!found) this.unbalanced.add(id);
      const misplaced = new Set(found);
      this.fence(plan, (role) => (misplaced.has(role) ? `${role.holder} had fallen behind` : undefined));
      return deadlineMs;
    }
    const reallocation = new Reallocation(snapshot, allocation, this.detector.returningMs, this.applies);
    return Math.min(deadlineMs, reallocation.fill());
  }

  private snapshot(plan: Plan): Snapshot {
    const { leaderTerm, ledger, commands, leaseGranter, store, beliefs } = this;
    const replies = this.inquiries.replies(plan.id);
    const free = isTask(plan.id) ? this.availability.free() : undefined;
    return new Snapshot(
      leaderTerm.context,
      ledger,
      commands,
      leaseGranter.profiles,
      store,
      beliefs,
      plan,
      replies,
      free,
    );
  }

  /** Those whose bids are wanted afresh, since an instance, or work at a place, goes to whoever is nearest and least busy. */
  private bidders({ id, series, record, graph }: Plan): AgentName[] {
    const { ledger, leaseGranter, leaderTerm } = this;
    // The robots that are free for a task have said where they are.
    if (isTask(id)) return [];
    const travels = ({ name, state }: RoleRecord): boolean =>
      state === "fenced" && leaderTerm.context.travel.hasFleet && graph.stepsOf(name).some(({ args }) => args);
    if (series?.kind !== "each" && series?.kind !== "crew" && !record.roles.some(travels)) return [];
    const scope = recipeIndexOf(leaderTerm.context.mission).scope(actionOf(id));
    return ledger.roster.members.filter((agent) =>
      leaseGranter.profiles.get(agent)?.can.some(([action]) => scope.has(action)),
    );
  }

  private readonly applies = (recipe: string): boolean => {
    const { facts, store } = this;
    const { recipes, goal } = this.leaderTerm.context.mission;
    const applies = facts.judge(recipes.get(recipe)?.onlyIf ?? [], REPAIR, store.get(goal));
    facts.release(REPAIR);
    return applies === true;
  };

  /** Names a new leader for a plan that is nobody's step. A sub-plan's leader follows from its parent's roles. */
  private replaceLeader(record: PlanRecord): boolean {
    const { self } = this.leaderTerm.context;
    const { roster } = this.ledger;
    let { leader } = record;
    // A plan that is cleaning up may have outlived the step that it performs.
    if (record.parent === undefined) leader = self;
    else if ((isReaction(record.id) || record.ending) && !roster.has(leader))
      leader = record.members.find((agent) => roster.has(agent)) ?? self;
    if (leader !== record.leader) this.store.put({ ...record, leader });
    return leader !== record.leader;
  }

  /** Gives the earliest end of a wait for an absent holder: at an autonomous step, or a person. */
  private fenceTheLost(plan: Plan): number {
    const { roster } = this.ledger;
    let wakeMs = Infinity;
    this.fence(plan, (role) => {
      const { name, holder = "" } = role;
      if (roster.has(holder)) return switching(plan) ? `${actionOf(plan.id)} is changing recipe` : undefined;
      const deadlineMs = Math.max(
        awaitedUntilMs(plan, name, roster.record.leaseMs),
        this.missingPeople.awaitedUntilMs(plan, role),
      );
      if (this.leaderTerm.context.nowMs >= deadlineMs) return `${holder} was lost`;
      wakeMs = Math.min(wakeMs, deadlineMs);
      return undefined;
    });
    return wakeMs;
  }

  /** Fences each held role for which there is a reason. */
  private fence(
    { record }: Plan,
    reason: (role: RoleRecord) => string | undefined,
    resignation?: { unable: string[]; to?: AgentName },
  ): void {
    const { ledger, leaderTerm } = this;
    const roles = record.roles.map((role): RoleRecord => {
      const because = role.state === "held" ? reason(role) : undefined;
      if (because === undefined) return role;
      return {
        ...role,
        state: "fenced",
        moved: {
          version: ledger.version,
          atMs: leaderTerm.context.nowMs,
          from: role.holder,
          unable: [],
          because,
          ...resignation,
        },
      };
    });
    if (roles.some((role, index) => role !== record.roles[index])) this.store.put({ ...record, roles });
  }

  /** How far anybody knows the role's steps to have got. */
  private coverageOf({ id, graph }: Plan, role: RoleRecord): Pick<RoleRecord, "covered"> {
    const { coverage } = this.beliefs;
    const told = [...this.inquiries.replies(id).values()].flatMap(({ covered = [] }) => covered);
    for (const [step, covered] of [...(role.covered ?? []), ...told]) coverage.learn(step, covered);
    const covered = graph.stepsOf(role.name).flatMap(({ name }): NonNullable<RoleRecord["covered"]> => {
      const known = coverage.of(stepPath(id, name));
      return known ? [[stepPath(id, name), known]] : [];
    });
    return covered.length > 0 ? { covered } : {};
  }

  /** Commits what is known of the fenced roles, and leaves vacant those that have steps left. */
  private collectResults(plan: Plan): number {
    const { id, record, graph } = plan;
    const results = new Map<string, Result>(plan.results);
    const behindFence = (step: string): boolean =>
      plan.roleOf(step)?.state === "fenced" && (results.get(step)?.bare ?? !results.has(step));
    for (const { tenure, ...result } of [...this.inquiries.replies(id).values()].flatMap(({ findings }) => findings)) {
      if (behindFence(result.step) && tenure === plan.roleOf(result.step)?.tenure) results.set(result.step, result);
    }
    for (const child of this.store.childrenOf(id).filter((each) => !isReaction(each.id))) {
      const step = nameOf(child.id);
      const { end, leader: by } = child;
      if (end && end.outcome !== "cancelled" && behindFence(step)) {
        const { outcome, atMs, outputs, because } = end;
        results.set(step, { step, outcome, atMs, outputs, by });
        this.ledger.announce(concluded(child.id, { outcome, because }));
      }
      const result = results.get(step);
      if (result)
        this.store.close(child, { outcome: result.outcome, because: `${actionOf(step)} has ended`, atMs: result.atMs });
    }
    const { version: token, commitIndex } = this.ledger;
    const roles = record.roles.map((role): RoleRecord => {
      if (role.state !== "fenced") return role;
      invariant(role.moved && role.moved.version <= commitIndex, `${role.name} moves on an uncommitted fence`);
      if (graph.stepsOf(role.name).every(({ name }) => results.has(name)))
        return { ...role, state: "done", tenure: token };
      const covered = this.coverageOf(plan, role);
      return { ...role, state: "vacant", tenure: token, holder: undefined, team: [], joint: [], why: "", ...covered };
    });
    const launches = record.launches.filter(({ step }) => plan.roleOf(step)?.state !== "fenced");
    this.store.put({ ...record, roles, launches, results: [...results.values()] });
    return Infinity;
  }
}
