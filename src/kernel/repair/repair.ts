/**
 * The mission's leader keeps every open plan staffed. A role whose holder is lost or unable is first fenced, then
 * settled with the results that any member knows, and only then given out again. Each stage is committed, so a new
 * leader carries on from wherever the last one stopped.
 */
import { actionOf, isReaction, stepPath } from "../../protocol/paths.js";
import type { PlanRecord, Result, RoleRecord } from "../../protocol/records.js";
import type { Beliefs } from "../beliefs/beliefs.js";
import { CLOCK_MARGIN, obtain } from "../context.js";
import type { PlanBook } from "../establish/plan-book.js";
import type { Office } from "../membership/membership.js";
import type { Views } from "../membership/views.js";
import type { Plan } from "../plan.js";
import type { Timer } from "../timers.js";
import { Inquiries } from "./inquiry.js";
import { Staffing } from "./staffing.js";

export class Repair {
  private readonly inquiries: Inquiries;
  private readonly due = new Set<string>();
  /** Plans with a role that is fenced or vacant. */
  private readonly troubled = new Set<string>();
  private readonly timers = new Map<string, Timer>();
  private readonly workSoon: () => void;

  constructor(
    private readonly office: Office,
    private readonly book: PlanBook,
    private readonly beliefs: Beliefs,
    views: Views,
  ) {
    const { reign, ledger, roll, reception } = office;
    this.workSoon = reign.chore(() => this.work());
    this.inquiries = new Inquiries(office, (plan) => this.schedule([plan]));
    reign.listen(book.written, (plan) => this.schedule([plan]));
    reign.listen(roll.changed, () => this.schedule(ledger.plans.keys()));
    reign.listen(reception.profiled, () => this.schedule(this.troubled));
    reign.listen(office.orders.changed, () => this.schedule(this.troubled));
    reign.listen(ledger.committed, () => this.schedule(this.troubled));
    reign.on("resign", ({ plan, role: index, tenure, unable, because }, { from }) => {
      const record = book.open(plan);
      const role = record?.roles[index];
      if (!record || role?.state !== "held" || role.holder !== from || role.tenure !== tenure) return;
      book.put({
        ...record,
        roles: record.roles.with(index, this.fenced(role, `${from} gave it up: ${because}`, unable)),
      });
    });
    this.announceUnheard(views);
    this.schedule(ledger.plans.keys());
  }

  /** The last leader may have committed these and been lost before it could say so. */
  private announceUnheard(views: Views): void {
    for (const { id, results, version, end } of this.office.ledger.plans.values()) {
      if (end || version <= (views.plans.get(id)?.version ?? 0)) continue;
      for (const { step } of results.filter(({ by }) => by === undefined)) {
        this.office.ledger.announce({
          kind: "unfilled",
          action: step,
          step: stepPath(id, step),
          because: "nobody can do it",
        });
      }
    }
  }

  private schedule(plans: Iterable<string>): void {
    for (const plan of plans) this.due.add(plan);
    if (this.due.size > 0) this.workSoon();
  }

  private work(): void {
    for (const id of this.due) {
      this.due.delete(id);
      const wakeMs = this.office.publisher.withholds(id) ? Infinity : this.review(id);
      if (wakeMs < Infinity) obtain(this.timers, id, () => this.office.reign.timer(() => this.schedule([id]), true));
      this.timers.get(id)?.set(wakeMs);
    }
  }

  /** Takes one step. Writing the plan brings it back for the next. Gives the time at which to look again anyway. */
  private review(id: string): number {
    const record = this.book.open(id);
    this.troubled.delete(id);
    if (!record) this.inquiries.forget(id);
    const plan = record && !this.succeed(record) ? this.book.plan(id) : undefined;
    if (!plan) return Infinity;
    const deadlineMs = this.fence(plan);
    if (this.book.get(id) !== record) return Infinity;
    const states = new Set(record?.roles.map(({ state }) => state));
    const switching = plan.record.abandoned.includes(plan.shape.recipe.name);
    if (!states.has("fenced") && !states.has("vacant") && !switching) return deadlineMs;
    this.troubled.add(id);
    if (!states.has("fenced")) {
      return Math.min(
        deadlineMs,
        new Staffing(this.office, this.book, this.beliefs, plan, this.inquiries.testimonies(id)).fill(),
      );
    }
    const readyMs = this.inquiries.pursue(plan);
    if (readyMs > this.office.reign.context.nowMs) return Math.min(deadlineMs, readyMs);
    this.settle(plan);
    return Infinity;
  }

  /** Names a new leader for a plan that is nobody's step. A sub-plan's leader follows from its parent's roles. */
  private succeed(record: PlanRecord): boolean {
    const { self } = this.office.reign.context;
    const { roster } = this.office.ledger;
    let { leader } = record;
    if (record.parent === undefined) leader = self;
    else if (isReaction(record.id) && !roster.has(leader))
      leader = record.members.find((agent) => roster.has(agent)) ?? self;
    if (leader !== record.leader) this.book.put({ ...record, leader });
    return leader !== record.leader;
  }

  /** Gives the earliest deadline of an autonomous step whose performer is away. */
  private fence({ record, shape, id }: Plan): number {
    const { roster } = this.office.ledger;
    const { nowMs } = this.office.reign.context;
    const switching = record.abandoned.includes(shape.recipe.name);
    let wakeMs = Infinity;
    const roles = record.roles.map((role, index) => {
      if (role.state !== "held" || role.holder === undefined) return role;
      if (roster.has(role.holder)) return switching ? this.fenced(role, `${actionOf(id)} is changing recipe`) : role;
      // The step began within a team lease of being noted, and its deadline counts from then.
      const deadlines = record.launches.map(({ step, atMs }) => {
        const { role: of, autonomousMs = 0 } = shape.steps.get(step) ?? {};
        return of === index ? atMs + (roster.record.leaseMs + autonomousMs) * CLOCK_MARGIN : -Infinity;
      });
      const deadlineMs = Math.max(...deadlines);
      if (nowMs >= deadlineMs) return this.fenced(role, `${role.holder} was lost`);
      wakeMs = Math.min(wakeMs, deadlineMs);
      return role;
    });
    if (roles.some((role, index) => role !== record.roles[index])) this.book.put({ ...record, roles });
    return wakeMs;
  }

  private fenced(role: RoleRecord, because: string, unable: string[] = []): RoleRecord {
    const { ledger, reign } = this.office;
    return {
      ...role,
      state: "fenced",
      moved: { version: ledger.version, atMs: reign.context.nowMs, from: role.holder, unable, because },
    };
  }

  /** Commits what is known of the fenced roles, and leaves vacant those that have steps left. */
  private settle(plan: Plan): void {
    const { id, record, shape } = plan;
    const results = new Map<string, Result>(plan.results);
    const behindFence = (step: string): boolean => plan.roleOf(step)?.state === "fenced" && !results.has(step);
    for (const { step, outcome, atMs, tenure, by } of [...this.inquiries.testimonies(id).values()].flatMap(
      ({ facts }) => facts,
    )) {
      if (behindFence(step) && tenure === plan.roleOf(step)?.tenure) results.set(step, { step, outcome, atMs, by });
    }
    for (const child of this.book.childrenOf(id).filter((each) => !isReaction(each.id))) {
      const step = actionOf(child.id);
      const { end, leader: by } = child;
      if (end && end.outcome !== "cancelled" && behindFence(step))
        results.set(step, { step, outcome: end.outcome, atMs: end.atMs, by });
      const result = results.get(step);
      if (result && !end) this.book.close(child, result.outcome, `${step} has ended`, result.atMs);
    }
    const tenure = this.office.ledger.version;
    const roles = record.roles.map((role, index): RoleRecord => {
      if (role.state !== "fenced") return role;
      if (shape.stepsOf(index).every((step) => results.has(step))) return { ...role, state: "done", tenure };
      return { state: "vacant", tenure, team: [], joint: [], why: "", moved: role.moved };
    });
    const launches = record.launches.filter(({ step }) => plan.roleOf(step)?.state !== "fenced");
    this.inquiries.adjourn(id);
    this.book.put({ ...record, roles, launches, results: [...results.values()] });
  }
}
