/** Follows the conditions of this agent's duties, and settles what they decide: drops, verdicts, and what is due. */
import { LIMITS } from "../../model/limits.js";
import { listOf } from "../../model/names.js";
import { formatDuration } from "../../model/units.js";
import { isReaction, lineage } from "../../protocol/paths.js";
import type { Facts } from "../beliefs/facts.js";
import { deadlineMsOf, judgeAmounts } from "../clauses/amounts.js";
import { awaitsEnd, mayWindUp } from "../clauses/cleanup.js";
import { eventIn, listIn, untilOf } from "../clauses/series.js";
import type { Commands } from "../commands.js";
import type { Views } from "../consensus/views.js";
import { type Context, deleteWhere, obtain } from "../context.js";
import type { Leases } from "../leases/leases.js";
import { concluded, type Conclusion, type Plan } from "../plan.js";
import { noRecipeFor } from "../planning/rounds.js";
import { subjectOf } from "../recipe-graph.js";
import type { Gates } from "./gates.js";
import type { Goals } from "./goals.js";
import type { Duty, Intention } from "./intention.js";
import type { Intentions } from "./intentions.js";
import type { Knowledge } from "./knowledge.js";
import type { PlanLeader } from "./plan-leader.js";
import type { Scheduler } from "./scheduler.js";
import type { Verdicts } from "./verdicts.js";
import { type Lookup, Watches } from "./watch.js";

/** How many joint instances of one series an agent has in the queue for their resources. The rest have no plan yet. */
const MOST_QUEUING = 4;

/** A step's fate so far. Undefined while it must go on waiting. */
type Evaluation = Conclusion | "due" | undefined;

export class Evaluator {
  /** Duties that are waiting on a fact, a resource or a teammate, and not on their own conditions. */
  private readonly blocked = new Set<Duty>();
  /** For each plan, when each of its conditions' claims was first believed. */
  private readonly latches = new Map<string, Map<string, number>>();

  constructor(
    private readonly context: Context,
    private readonly views: Views,
    private readonly commands: Commands,
    private readonly leases: Leases,
    private readonly facts: Facts,
    private readonly knowledge: Knowledge,
    private readonly goals: Goals,
    private readonly verdicts: Verdicts,
    private readonly intentions: Intentions,
    private readonly planLeader: PlanLeader,
    private readonly gates: Gates,
    private readonly scheduler: Scheduler,
  ) {}

  onRebuilt(id: string, intention: Intention | undefined): void {
    if (intention) this.activate(intention);
    else this.latches.delete(id);
  }

  onDutyEnded(duty: Duty): void {
    duty.disarm?.();
    this.leaveQueue(duty);
  }

  onWhistled(plan: string): void {
    this.activate(this.intentions.all.get(plan));
  }

  onLearned(plan: string, step: string): void {
    this.intentions.all.get(plan)?.watches?.notice(step);
  }

  /** There is news of an event or a fact. */
  notice(subject: string): void {
    for (const { watches } of this.intentions.all.values()) watches?.notice(subject);
  }

  onGatesChanged(): void {
    for (const duty of this.blocked) if (duty.current) this.intentions.markDirty(duty.intention, duty);
    this.blocked.clear();
  }

  /** A pause or a resume moves every deadline. */
  onCommandsChanged(): void {
    for (const intention of this.intentions.all.values())
      for (const duty of intention.duties.values()) if (duty.disarm) this.intentions.markDirty(intention, duty);
  }

  onNoRecipe(step: string): void {
    const duty = this.intentions.dutyAt(step);
    if (duty) this.conclude(duty, { outcome: "failure", because: noRecipeFor(step) });
  }

  onForgetting(): void {
    deleteWhere(this.blocked, ({ current }) => !current);
  }

  /** Drops, then verdicts, innermost plan first. Only then are sub-plans whistled, which may bring more to decide. */
  decide(): void {
    const { dirty } = this.intentions;
    const depth = ({ plan }: Intention): number => plan.record.standing.order.length;
    while (this.leases.mayAct && dirty.size > 0) {
      const due: Duty[] = [];
      while (dirty.size > 0) {
        const intention = [...dirty].reduce((a, b) => (depth(b) > depth(a) ? b : a));
        for (let duty = intention.dirty.pop(); duty; duty = intention.dirty.pop()) {
          const evaluation = duty.current ? this.evaluate(duty) : undefined;
          if (evaluation === "due") due.push(duty);
          else if (evaluation) this.conclude(duty, evaluation);
        }
        dirty.delete(intention);
        this.judge(intention);
      }
      for (const duty of due) if (duty.current) this.proceed(duty);
    }
  }

  /** Nothing in a plan is decided before its whistle. */
  private activate(intention: Intention | undefined): void {
    const { context, knowledge } = this;
    const whistle = intention && knowledge.whistles.get(intention.plan.id);
    if (!intention || !whistle || intention.watches) return;
    const { plan } = intention;
    const watches = (intention.watches = new Watches(context, this.lookup(plan, whistle.atMs)));
    for (const duty of intention.duties.values()) {
      const markDirty = (): void => this.intentions.markDirty(intention, duty);
      const until = untilOf(duty.step);
      duty.start = duty.step.start && watches.add(duty.step.start, markDirty);
      duty.until = until && watches.add(until, markDirty);
      markDirty();
    }
    if (plan.record.leader !== context.self || plan.record.ending) return;
    intention.judge = this.verdicts.judgeOf(intention, watches, () => this.intentions.markDirty(intention));
  }

  private lookup(plan: Plan, whistleMs: number): Lookup {
    const { knowledge, facts, context } = this;
    const find: Lookup = (leaf) => {
      if (leaf.kind === "whistle") return { atMs: whistleMs };
      if (leaf.kind === "event") return knowledge.events.get(leaf.event);
      if (leaf.kind === "belief") {
        const latches = obtain(this.latches, plan.id, () => new Map());
        const key = `${leaf.fact} ${leaf.is}`;
        if (!latches.has(key) && facts.judge([leaf], plan.id, plan.record))
          latches.set(key, Math.max(whistleMs, facts.sinceMs(leaf.fact)));
        const atMs = latches.get(key);
        return atMs === undefined ? undefined : { atMs };
      }
      const result = knowledge.outcome(plan, subjectOf(leaf));
      // Its performer will send the outputs on seeing who now needs them.
      if (result?.bare && !plan.results.has(leaf.step) && plan.dependentsOf(leaf.step, true).includes(context.self))
        return undefined;
      return result && result.by === undefined ? { ...result, atMs: Math.max(result.atMs, whistleMs) } : result;
    };
    return (leaf) => {
      const happened = find(leaf);
      return happened && leaf.test ? { ...happened, failsTest: knowledge.value(plan, leaf.test) !== true } : happened;
    };
  }

  private evaluate(duty: Duty): Evaluation {
    const { views, goals, knowledge } = this;
    const { path, start, until, step, role } = duty;
    const { record } = duty.intention.plan;
    const child = duty.joint ? views.plans.get(path) : undefined;
    if (child?.end) {
      const { outcome, because, outputs } = child.end;
      // A plan is cancelled with its parent, whose own record is then on its way, or under a recipe since given up.
      if (outcome === "cancelled") return child.version > role.tenure ? undefined : { outcome: "failure", because };
      return { outcome, because, outputs };
    }
    if (child?.ending || awaitsEnd(step, record)) return undefined;
    if (record.doomed.includes(path)) return { outcome: "failure", because: "a reaction during it failed" };
    const conclusion = child && this.intentions.all.get(path)?.conclusion;
    if (conclusion) return conclusion;
    const underWay = duty.joint
      ? knowledge.whistles.has(path) || child?.args !== undefined
      : goals.attempts.has(path) && goals.begun.get(path) === role.tenure;
    if (!underWay && start?.value === false)
      return { outcome: start.failed ? "dropped" : "unneeded", because: listOf(start.describe()) };
    if (!underWay && start?.value === undefined && start) return undefined;
    const sightings = eventIn(step.series) !== undefined;
    if (until?.value !== undefined && !sightings) {
      const [rounds, last] = [views.plan(path), child?.roles.at(-1)];
      const outputs = rounds && last && knowledge.outcome(rounds, last.name)?.outputs;
      return { outcome: "success", because: listOf(until.describe()), outputs };
    }
    return this.expiry(duty) ?? (underWay || duty.readySince !== undefined ? "due" : this.admit(duty));
  }

  /** Ends a step that is past its deadline or no longer worth its wait, or sets an alarm for then. Pauses do not count. */
  private expiry(duty: Duty): Conclusion | undefined {
    const { context, knowledge, goals, commands } = this;
    const { step, role, start, intention } = duty;
    const deadlineMs = deadlineMsOf(step, (deadline) =>
      knowledge.value(intention.plan, deadline, role.instance?.bound),
    );
    if (deadlineMs === undefined) return { outcome: "failure", because: "its deadline has no value" };
    const waitMs = goals.responses.waitLimitMs(step);
    if (deadlineMs === Infinity && waitMs === Infinity) return undefined;
    const { id, record } = intention.plan;
    const times = [
      // An instance's time is in the ledger, while a whistle may have been blown again by a successor.
      role.instance?.atMs ?? knowledge.whistles.get(id)?.atMs,
      record.ending?.atMs,
      start?.value ? start.sinceMs : undefined,
    ];
    const dueMs = Math.max(...times.filter((time) => time !== undefined));
    const endMs = dueMs + Math.min(deadlineMs, waitMs) + commands.pausedMsSince(dueMs);
    if (deadlineMs < Infinity) duty.deadline = { fromMs: dueMs, afterMs: deadlineMs };
    duty.disarm?.();
    if (waitMs > 0 && context.nowMs < endMs) {
      duty.disarm = intention.watches?.at(commands.paused ? Infinity : endMs, () =>
        this.intentions.markDirty(intention, duty),
      );
      return undefined;
    }
    if (waitMs < deadlineMs) return goals.responses.giveUp(step, waitMs);
    const within = formatDuration(deadlineMs);
    const { fallback } = context.mission.decisions?.get(step.action) ?? {};
    if (fallback === undefined) return { outcome: "failure", because: `it missed its deadline of ${within}` };
    const choice = step.series?.kind === "crew" ? Array(step.series.size).fill(fallback) : fallback;
    return { outcome: "success", because: `no answer in ${within} means ${fallback}`, outputs: { choice } };
  }

  /** The last tests of a step that is due: its guards, and that its arguments have values. */
  private admit(duty: Duty): Evaluation {
    const { facts, knowledge } = this;
    const { path, step, role, intention } = duty;
    const guard = step.onlyIf ? facts.judge(step.onlyIf, path, intention.plan.record) : true;
    if (guard === undefined) return void this.blocked.add(duty);
    if (!guard) {
      const claims = (step.onlyIf ?? []).map(({ fact, is }) => (is ? fact : `not ${fact}`));
      return { outcome: "unneeded", because: `it was to be done only if ${listOf(claims)}` };
    }
    const list = listIn(step.series);
    const lacking = [...Object.entries(step.args ?? {}), ...Object.entries(list ? { list } : {})].find(
      ([, expression]) => knowledge.value(intention.plan, expression, role.instance?.bound) === undefined,
    );
    if (lacking) return { outcome: "failure", because: `its argument ${lacking[0]} has no value` };
    if (duty.joint && duty.standing.order.length >= LIMITS.planDepth)
      return { outcome: "failure", because: `its plan would be past the limit of ${LIMITS.planDepth} plans deep` };
    if (!step.series) return "due";
    const foregone = judgeAmounts(step.series, knowledge.values(intention.plan, step.args, role.instance?.bound));
    if (foregone) return foregone;
    // Every instance of each series around this one is taken to be as wide as this one.
    const around = lineage(intention.plan.id).reduce((count, id) => {
      const { made = 1, retired = 0 } = this.views.plans.get(id)?.series ?? {};
      return count * (made - retired);
    }, 1);
    const items = list && knowledge.value(intention.plan, list, role.instance?.bound);
    const width = step.series.kind === "crew" ? step.series.size : Array.isArray(items) ? items.length : 1;
    if (around * width <= LIMITS.instances) return "due";
    return { outcome: "failure", because: `it would have more than the limit of ${LIMITS.instances} instances` };
  }

  private proceed(duty: Duty): void {
    const { knowledge } = this;
    const { plan } = duty.intention;
    duty.args ??= knowledge.values(plan, duty.step.args, duty.role.instance?.bound);
    if (!duty.joint) return this.scheduler.add(duty);
    if (this.intentions.stopped(plan.id, duty.standing.cleanup)) return;
    if (!this.joinQueue(duty) || !this.planLeader.ready(duty)) return;
    if (!knowledge.whistles.has(duty.path) && this.gates.pass(duty) !== "open") return void this.blocked.add(duty);
    this.leaveQueue(duty);
    this.planLeader.launch(duty);
    // A series asks for its next instance under this step's fencing token, which may be a new one.
    const child = this.intentions.all.get(duty.path);
    if (child?.judge && child.plan.series) this.intentions.markDirty(child);
  }

  /** False if the joint step must wait for room in the queue for its resources. */
  private joinQueue(duty: Duty): boolean {
    const { queuing, parked } = duty.intention;
    if (duty.uses.length === 0 || !duty.role.instance) return true;
    const room = queuing.size < MOST_QUEUING || queuing.has(duty) || this.views.plans.has(duty.path);
    (room ? queuing : parked).add(duty);
    if (room) parked.delete(duty);
    return room;
  }

  private leaveQueue(duty: Duty): void {
    const { queuing, parked } = duty.intention;
    parked.delete(duty);
    if (!queuing.delete(duty)) return;
    const [next] = queuing.size < MOST_QUEUING ? parked : [];
    if (!next?.current) return;
    parked.delete(next);
    queuing.add(next);
    this.intentions.markDirty(next.intention, next);
  }

  private judge(intention: Intention): void {
    if (intention.conclusion) return;
    const conclusion = (intention.conclusion = intention.judge?.());
    if (!conclusion) return;
    const { id, record } = intention.plan;
    if (record.parent !== undefined && !isReaction(id)) this.intentions.reviewStep(id);
    else this.planLeader.requestVerdict(id, conclusion);
  }

  /** A step ends by reasoning, and not by its vehicle's result. */
  private conclude(duty: Duty, { outcome, because, outputs }: Conclusion): void {
    const { context, views, goals, knowledge } = this;
    const { path, step } = duty;
    const child = duty.joint ? views.plans.get(path) : undefined;
    // A plan's clean-up is part of it, so those who follow the step wait for the ledger to say that it is over.
    if (child && !child.end && knowledge.whistles.has(path) && mayWindUp(context.mission, step.action)) {
      return this.planLeader.close(duty, { outcome, because, outputs, atMs: context.nowMs });
    }
    if (duty.joint) context.trace(concluded(path, { outcome, because }));
    else goals.abort(path, outcome, because, outputs);
    this.intentions.record(duty, outcome, { because, outputs });
  }
}
