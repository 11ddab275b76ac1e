/**
 * The mission's leader keeps every open plan staffed. A role whose holder is lost or unable is first fenced, then
 * settled with the results that any member knows, and only then given out again. Each stage is committed, so a new
 * leader carries on from wherever the last one stopped.
 */
import type { AgentName } from "../../model/mission.js";
import type { MessageOf } from "../../protocol/messages.js";
import { actionOf, isReaction, nameOf, stepPath } from "../../protocol/paths.js";
import type { LedgerRecord, PlanRecord, Result, RoleRecord } from "../../protocol/records.js";
import type { Beliefs } from "../beliefs/beliefs.js";
import type { Facts } from "../beliefs/facts.js";
import { awaitedUntilMs } from "../clauses/autonomous.js";
import { unfilledDecision } from "../clauses/optional.js";
import type { Views } from "../consensus/views.js";
import { invariant, obtain } from "../context.js";
import type { SeriesBook } from "../direct/series-book.js";
import type { PlanBook } from "../establish/plan-book.js";
import { concluded, type Plan } from "../plan.js";
import { recipeIndexOf } from "../recipe-index.js";
import type { Timer } from "../timers.js";
import type { Sender } from "../transport/link.js";
import { Adviser } from "./adviser.js";
import { Allotment } from "./allotment.js";
import { Assignments } from "./assignments.js";
import { Inquiries } from "./inquiry.js";
import { Staffing } from "./staffing.js";
import { type LeaderState, Survey } from "./survey.js";

const REPAIR = "/repair";

const switching = ({ record, shape }: Plan): boolean => !record.ending && record.abandoned.includes(shape.recipe.name);

export class Repair {
  readonly inquiries: Inquiries;
  readonly adviser: Adviser;
  private readonly assignments = new Assignments();
  private readonly due = new Set<string>();
  /** Plans with a role that is fenced or vacant. */
  private readonly troubled = new Set<string>();
  /** Series in which somebody has run out of work. */
  private readonly lopsided = new Set<string>();
  private readonly timers = new Map<string, Timer>();
  private readonly workSoon: () => void;
  private readonly rebalanceSoon: () => void;

  constructor(
    private readonly leaderState: LeaderState,
    private readonly book: PlanBook,
    private readonly views: Views,
    private readonly beliefs: Beliefs,
    private readonly facts: Facts,
    private readonly series: Pick<SeriesBook, "onIdle">,
  ) {
    const { leaderTerm, ledger } = leaderState;
    this.workSoon = leaderTerm.chore(() => this.work());
    this.rebalanceSoon = leaderTerm.chore(() => [...ledger.plans.keys()].forEach((plan) => this.rebalance(plan)));
    this.inquiries = new Inquiries(leaderTerm, ledger, (plan) => this.schedule([plan]));
    this.adviser = new Adviser(leaderTerm, (plan) => this.schedule([plan]));
  }

  begin(): void {
    this.announceUnheard();
    this.schedule(this.leaderState.ledger.plans.keys());
  }

  handleResign(resignation: MessageOf<"resign">, { from, incarnation }: Sender): void {
    const { plan: id, role: name, tenure, unable, edition, because } = resignation;
    const plan = this.book.plan(id);
    const role = plan?.roles.get(name);
    if (!plan || role?.state !== "held" || role.holder !== from || role.tenure !== tenure) return;
    this.leaderState.leaseGranter.discount(from, unable, incarnation, edition);
    this.fence(plan, (each) => (each === role ? `${from} gave it up: ${because}` : undefined), unable);
  }

  onCommitted(records: readonly LedgerRecord[]): void {
    this.schedule(
      records.flatMap((record) => (record.kind === "plan" && this.troubled.has(record.id) ? record.id : [])),
    );
  }

  onMembersChanged(): void {
    this.schedule(this.leaderState.ledger.plans.keys());
  }

  onRosterChanged(): void {
    this.schedule(this.troubled);
  }

  onProfileChanged(): void {
    this.reconsider();
    // A robot that has just joined, or recharged, holds no instance and so never runs out of them.
    this.rebalanceSoon();
  }

  /** An open role may now be filled, or an operator's assignment carried out. */
  reconsider(): void {
    const { orders, ledger } = this.leaderState;
    if (orders.assignments.length > 0) this.schedule(ledger.plans.keys());
    this.schedule(this.troubled);
  }

  /** The last leader may have committed these and been lost before it could say so. */
  private announceUnheard(): void {
    const { ledger } = this.leaderState;
    for (const record of ledger.plans.values()) {
      if (record.end || !this.views.lacks(record)) continue;
      const switched = record.abandoned.length > 0 ? this.book.plan(record.id) : undefined;
      if (switched) ledger.announce(switched.establishment());
      for (const { step, outcome } of record.results.filter(({ by }) => by === undefined))
        ledger.announce(unfilledDecision(stepPath(record.id, step), outcome, "nobody can do it"));
    }
  }

  /** Somebody could take instances of the series from one that is behind. */
  rebalance(id: string): void {
    this.series.onIdle(id);
    const plan = this.book.get(id)?.series && this.book.plan(id);
    if (plan?.series?.kind !== "each" || plan.record.ending || this.lopsided.has(id)) return;
    this.lopsided.add(id);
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
      const wakeMs = this.leaderState.publisher.withholds(id) ? Infinity : this.review(id);
      if (wakeMs < Infinity)
        obtain(this.timers, id, () => this.leaderState.leaderTerm.timer(() => this.schedule([id]), true));
      this.timers.get(id)?.set(wakeMs);
      if (wakeMs === Infinity) this.timers.delete(id);
    }
  }

  /** Takes one step. Writing the plan brings it back for the next. Gives the time at which to look again anyway. */
  private review(id: string): number {
    const { book, inquiries, leaderState } = this;
    const record = book.open(id);
    this.troubled.delete(id);
    if (!record) {
      inquiries.forget(id);
      this.lopsided.delete(id);
    }
    const plan = record && !this.succeed(record) ? book.plan(id) : undefined;
    if (!plan) return Infinity;
    book.windUp(plan);
    const deadlineMs = book.get(id) === record ? this.fenceTheLost(plan) : Infinity;
    let survey: Survey | undefined;
    const look = () => (survey ??= new Survey(leaderState, book, this.beliefs, plan, inquiries.testimonies(id)));
    if (book.get(id) === record && leaderState.orders.assignments.length > 0)
      this.fence(plan, this.assignments.overrule(look()));
    if (book.get(id) !== record) return Infinity;
    const states = new Set(record?.roles.map(({ state }) => state));
    if (!states.has("fenced") && !states.has("vacant") && !switching(plan) && !this.lopsided.has(id)) return deadlineMs;
    this.troubled.add(id);
    const bidders = this.bidders(plan);
    const readyMs = states.has("fenced") || bidders.length > 0 ? inquiries.pursue(plan, bidders) : -Infinity;
    if (readyMs > leaderState.leaderTerm.context.nowMs) return Math.min(deadlineMs, readyMs);
    if (states.has("fenced")) return this.settle(plan);
    // An inquiry that was begun afresh just now has had no answer yet, so a survey from before it never gets here.
    survey = look();
    if (bidders.length > 0 && !survey.informed) return deadlineMs;
    const allotment = new Allotment(survey, this.adviser);
    if (this.lopsided.delete(id) && !states.has("vacant")) {
      const misplaced = new Set(allotment.misplaced());
      this.fence(plan, (role) => (misplaced.has(role) ? `${role.holder} had fallen behind` : undefined));
      return deadlineMs;
    }
    return Math.min(deadlineMs, new Staffing(survey, allotment, (recipe) => this.applies(recipe)).fill());
  }

  /** Those whose bids are wanted afresh, since an instance goes to whoever is nearest and least busy. */
  private bidders({ id, series }: Plan): AgentName[] {
    if (series?.kind !== "each" && series?.kind !== "crew") return [];
    const { ledger, leaseGranter, leaderTerm } = this.leaderState;
    const scope = recipeIndexOf(leaderTerm.context.mission).scope(actionOf(id));
    return ledger.roster.members.filter((agent) =>
      leaseGranter.profiles.get(agent)?.can.some(([action]) => scope.has(action)),
    );
  }

  private applies(recipe: string): boolean {
    const { facts, book } = this;
    const { recipes, goal } = this.leaderState.leaderTerm.context.mission;
    const applies = facts.judge(recipes.get(recipe)?.onlyIf ?? [], REPAIR, book.get(goal));
    facts.release(REPAIR);
    return applies === true;
  }

  /** Names a new leader for a plan that is nobody's step. A sub-plan's leader follows from its parent's roles. */
  private succeed(record: PlanRecord): boolean {
    const { self } = this.leaderState.leaderTerm.context;
    const { roster } = this.leaderState.ledger;
    let { leader } = record;
    // A plan that is cleaning up may have outlived the step that it performs.
    if (record.parent === undefined) leader = self;
    else if ((isReaction(record.id) || record.ending) && !roster.has(leader))
      leader = record.members.find((agent) => roster.has(agent)) ?? self;
    if (leader !== record.leader) this.book.put({ ...record, leader });
    return leader !== record.leader;
  }

  /** Gives the earliest deadline of an autonomous step whose performer is away. */
  private fenceTheLost(plan: Plan): number {
    const { roster } = this.leaderState.ledger;
    let wakeMs = Infinity;
    this.fence(plan, ({ name, holder = "" }) => {
      if (roster.has(holder)) return switching(plan) ? `${actionOf(plan.id)} is changing recipe` : undefined;
      const deadlineMs = awaitedUntilMs(plan, name, roster.record.leaseMs);
      if (this.leaderState.leaderTerm.context.nowMs >= deadlineMs) return `${holder} was lost`;
      wakeMs = Math.min(wakeMs, deadlineMs);
      return undefined;
    });
    return wakeMs;
  }

  /** Fences each held role for which there is a reason. */
  private fence({ record }: Plan, reason: (role: RoleRecord) => string | undefined, unable: string[] = []): void {
    const { ledger, leaderTerm } = this.leaderState;
    const roles = record.roles.map((role): RoleRecord => {
      const because = role.state === "held" ? reason(role) : undefined;
      if (because === undefined) return role;
      return {
        ...role,
        state: "fenced",
        moved: { version: ledger.version, atMs: leaderTerm.context.nowMs, from: role.holder, unable, because },
      };
    });
    if (roles.some((role, index) => role !== record.roles[index])) this.book.put({ ...record, roles });
  }

  /** Commits what is known of the fenced roles, and leaves vacant those that have steps left. */
  private settle(plan: Plan): number {
    const { id, record, shape } = plan;
    const results = new Map<string, Result>(plan.results);
    const behindFence = (step: string): boolean =>
      plan.roleOf(step)?.state === "fenced" && (results.get(step)?.bare ?? !results.has(step));
    for (const { tenure, ...result } of [...this.inquiries.testimonies(id).values()].flatMap(
      ({ findings }) => findings,
    )) {
      if (behindFence(result.step) && tenure === plan.roleOf(result.step)?.tenure) results.set(result.step, result);
    }
    for (const child of this.book.childrenOf(id).filter((each) => !isReaction(each.id))) {
      const step = nameOf(child.id);
      const { end, leader: by } = child;
      if (end && end.outcome !== "cancelled" && behindFence(step)) {
        const { outcome, atMs, outputs, because } = end;
        results.set(step, { step, outcome, atMs, outputs, by });
        this.leaderState.ledger.announce(concluded(child.id, { outcome, because }));
      }
      const result = results.get(step);
      if (result)
        this.book.close(child, { outcome: result.outcome, because: `${actionOf(step)} has ended`, atMs: result.atMs });
    }
    const tenure = this.leaderState.ledger.version;
    const roles = record.roles.map((role): RoleRecord => {
      if (role.state !== "fenced") return role;
      const fence = role.moved?.version ?? 0;
      invariant(
        fence <= this.leaderState.ledger.commitIndex,
        `${role.name} of ${id} moves before its fence is committed`,
      );
      if (shape.stepsOf(role.name).every(({ name }) => results.has(name))) return { ...role, state: "done", tenure };
      return { ...role, state: "vacant", tenure, holder: undefined, team: [], joint: [], why: "" };
    });
    const launches = record.launches.filter(({ step }) => plan.roleOf(step)?.state !== "fenced");
    this.book.put({ ...record, roles, launches, results: [...results.values()] });
    return Infinity;
  }
}
