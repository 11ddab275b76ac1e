/**
 * Turns the plans that this agent has a part in into what it does. A new record rebuilds the plan's intention from
 * what is known, and between records each piece of news touches only the steps that wait for it.
 */
import { listOf } from "../../language/names.js";
import { actionOf, isReaction, lineage, parentPath, stepPath } from "../../protocol/paths.js";
import type { PlanRecord, RoleRecord } from "../../protocol/records.js";
import type { Outcome } from "../../protocol/trace.js";
import type { Abilities } from "../beliefs/abilities.js";
import type { Context } from "../context.js";
import type { Outbox } from "../link/outbox.js";
import type { Membership } from "../membership/membership.js";
import { crewOf, planOf, type Plan } from "../plan.js";
import { subjectOf } from "../shape.js";
import { Agenda } from "./agenda.js";
import type { Goals } from "./goals.js";
import { Duty, Intention } from "./intention.js";
import type { Knowledge } from "./knowledge.js";
import type { Leadership } from "./leadership.js";
import type { Reporter } from "./reporter.js";
import { Watches } from "./watch.js";

export class Intentions {
  readonly all = new Map<string, Intention>();
  readonly agenda: Agenda;
  private readonly stirred = new Set<Intention>();
  /** Why a step that was begun here came to nothing. */
  private readonly mishaps = new Map<string, string>();

  constructor(
    private readonly context: Context,
    private readonly outbox: Outbox,
    private readonly membership: Membership,
    private readonly abilities: Abilities,
    private readonly knowledge: Knowledge,
    private readonly goals: Goals,
    private readonly reporter: Reporter,
    private readonly leadership: Leadership,
  ) {
    this.agenda = new Agenda(context, outbox, membership, goals, this);
    const { views } = membership;
    const reviewAll = (): void => [...views.plans.keys()].forEach((id) => this.review(id));
    context.soon(reviewAll);
    abilities.changed.listen(reviewAll);
    views.planChanged.listen((record) => {
      this.review(record.id);
      this.tendStep(record.id);
      if (record.end) for (const id of [...this.all.keys()]) if (id.startsWith(`${record.id}/`)) this.review(id);
    });
    knowledge.learned.listen((plan, { step }) => this.all.get(plan)?.watches?.notice(step));
    knowledge.whistled.listen((plan) => this.activate(this.all.get(plan)));
    knowledge.happened.listen((event) => this.all.forEach(({ watches }) => watches?.notice(event)));
    leadership.hopeless.listen((step) => {
      const duty = this.dutyAt(step);
      if (duty) this.conclude(duty, "failure", `nobody knows a recipe for ${duty.step.name}`);
    });
    goals.returned.listen((step, result, because) => {
      const duty = this.dutyAt(step);
      if (result === "success" || result === "failure")
        return duty ? this.record(duty, result) : this.review(parentPath(step) ?? "");
      this.mishaps.set(step, because);
      if (result === "unable") abilities.lose(actionOf(step), because);
      else this.review(parentPath(step) ?? "");
    });
  }

  dutyAt(step: string): Duty | undefined {
    return isReaction(step) ? undefined : this.all.get(parentPath(step) ?? "")?.duties.get(actionOf(step));
  }

  stopped(id: string): boolean {
    const { plans } = this.membership.views;
    for (let record = plans.get(id); record; record = plans.get(record.parent ?? "")) {
      if (record.end || record.doomed.includes(record.id) || this.all.get(record.id)?.conclusion) return true;
      const parent = isReaction(record.id) ? undefined : this.all.get(record.parent ?? "");
      if (parent && this.knowledge.outcome(parent.plan, actionOf(record.id))) return true;
    }
    return false;
  }

  get undecided(): boolean {
    return this.stirred.size > 0;
  }

  /** Drops, then verdicts, innermost plan first. Only then are sub-plans whistled, which may stir more. */
  decide(): void {
    while (this.membership.mayAct && this.stirred.size > 0) {
      const due: Duty[] = [];
      while (this.stirred.size > 0) {
        const intention = [...this.stirred].reduce((a, b) => (b.depth > a.depth ? b : a));
        for (let duty = intention.stirred.pop(); duty; duty = intention.stirred.pop()) {
          if (duty.current && this.weigh(duty)) due.push(duty);
        }
        this.stirred.delete(intention);
        this.judge(intention);
      }
      for (const duty of due) {
        if (!duty.current) continue;
        if (!duty.joint) this.agenda.add(duty);
        else if (!this.stopped(duty.intention.plan.id)) this.leadership.launch(duty);
      }
    }
  }

  /** The mission is over. */
  cancelAll(because: string): void {
    for (const intention of this.all.values()) this.standDown(intention, because);
    for (const step of [...this.goals.attempts.keys()]) this.goals.abort(step, "cancelled", because);
  }

  private review(id: string): void {
    const { plans } = this.membership.views;
    const viewed = plans.get(id);
    if (!viewed) return;
    // The end of a plan is the end of all within it, whether or not their own records have come.
    const end = lineage(id)
      .map((path) => plans.get(path)?.end)
      .find((each) => each !== undefined);
    const record = end === viewed.end ? viewed : { ...viewed, end };
    const before = this.all.get(id);
    const led = [...(before?.duties.values() ?? [])].filter(({ joint }) => joint);
    if (before && record.end) this.standDown(before, record.end.because);
    before?.dispose();
    this.all.delete(id);
    const plan = record.end ? undefined : planOf(this.context.mission, record);
    this.outbox.revise(id, () => {
      if (plan) this.intend(plan);
      this.leadership.preside(record);
    });
    for (const { path } of led) if (!this.dutyAt(path)) this.leadership.relinquish(path);
    this.sweep(record, plan);
    const { self } = this.context;
    const cast = (role: RoleRecord): boolean => role.state !== "vacant" && crewOf(role).includes(self);
    this.agenda.engage(id, plan !== undefined && id.includes("!") && record.roles.some(cast));
    this.activate(this.all.get(id));
    if (record.end) this.knowledge.forget(id);
    this.context.settle("start");
  }

  private intend(plan: Plan): void {
    const intention = new Intention(plan);
    this.all.set(plan.id, intention);
    for (const index of plan.heldBy(this.context.self)) {
      const duties: Duty[] = [];
      for (const name of plan.shape.stepsOf(index)) {
        const [step, role] = [plan.shape.steps.get(name), plan.record.roles[index]];
        if (!step || !role || plan.results.has(name)) continue;
        const duty = new Duty(intention, step, role);
        const done = this.knowledge.outcome(plan, name);
        const performed = this.goals.performed.get(duty.path);
        if (done) this.proclaim(duty, done.outcome, done.atMs);
        else if (performed) this.record(duty, performed.result, performed.atMs);
        else duties.push(duty);
      }
      if (this.resign(plan, index, duties)) continue;
      for (const duty of duties) {
        intention.duties.set(duty.step.name, duty);
        if (duty.joint) this.leadership.prepare(duty);
      }
    }
  }

  /** Hands a role back if any of its unfinished steps cannot be done here. They move together. */
  private resign(plan: Plan, role: number, duties: readonly Duty[]): boolean {
    const { goals, abilities } = this;
    const basic = duties.filter(({ joint }) => !joint);
    const unable = basic.filter(({ step }) => abilities.obstacle(step.name) !== undefined);
    const spent = basic.find(({ path, role }) => goals.begun.get(path) === role.tenure && !goals.attempts.has(path));
    const culprit = unable[0] ?? spent;
    if (!culprit) return false;
    const because = abilities.obstacle(culprit.step.name) ?? this.mishaps.get(culprit.path) ?? "it had to break off";
    for (const { path } of unable) if (goals.attempts.has(path)) goals.abort(path, "unable", because);
    const { tenure } = culprit.role;
    const message = {
      type: "resign",
      plan: plan.id,
      role,
      tenure,
      unable: unable.map(({ step }) => step.name),
      because,
    } as const;
    this.outbox.ask({ topic: plan.id, slot: `resign ${role}`, edition: tenure, message, purpose: "plan" });
    return true;
  }

  /** Stops work that is no longer this agent's. While a role is in repair its goal is kept, in case it comes back. */
  private sweep(record: PlanRecord, plan: Plan | undefined): void {
    for (const step of [...this.goals.attempts.keys()]) {
      if (parentPath(step) !== record.id || this.dutyAt(step)?.joint === false) continue;
      const role = plan?.results.has(actionOf(step)) ? undefined : plan?.roleOf(actionOf(step));
      const mine = role?.holder === this.context.self && !role.joint.includes(actionOf(step));
      const inRepair = role && (role.state === "held" ? mine : role.state !== "done");
      if (!inRepair) this.goals.abort(step, "cancelled", record.end?.because ?? "the team has moved on without it");
      else if (this.goals.running?.goal.step === step) this.goals.suspend("repair");
    }
  }

  private standDown({ duties }: Intention, because: string): void {
    for (const duty of duties.values()) {
      this.agenda.remove(duty);
      const endedAlready = this.goals.begun.get(duty.path) === duty.role.tenure && !this.goals.attempts.has(duty.path);
      if (!duty.joint && !endedAlready) this.goals.abort(duty.path, "cancelled", because);
    }
  }

  /** Nothing in a plan is decided before its whistle. */
  private activate(intention: Intention | undefined): void {
    const whistleMs = intention && this.knowledge.whistles.get(intention.plan.id);
    if (!intention || whistleMs === undefined || intention.watches) return;
    const { plan } = intention;
    const watches = (intention.watches = new Watches(this.context, (leaf) => {
      if (leaf.kind === "step") {
        const result = this.knowledge.outcome(plan, leaf.step);
        return result && result.by === undefined ? { ...result, atMs: Math.max(result.atMs, whistleMs) } : result;
      }
      const atMs = leaf.kind === "whistle" ? whistleMs : this.knowledge.events.get(subjectOf(leaf));
      return atMs === undefined ? undefined : { atMs };
    }));
    for (const duty of intention.duties.values()) {
      const underWay = this.goals.attempts.has(duty.path) && this.goals.begun.get(duty.path) === duty.role.tenure;
      if (duty.step.start && !underWay) duty.start = watches.add(duty.step.start, () => this.stir(intention, duty));
      this.stir(intention, duty);
    }
    if (plan.record.leader === this.context.self)
      intention.success = watches.add(plan.shape.recipe.succeedWhen, () => this.stir(intention));
  }

  private stir(intention: Intention, duty?: Duty): void {
    if (duty) intention.stirred.push(duty, duty.step.rank);
    this.stirred.add(intention);
    this.context.settle("decide");
  }

  /** The sub-plan at `path` has news for the step that it performs. */
  private tendStep(path: string): void {
    const duty = this.dutyAt(path);
    if (!duty?.joint) return;
    this.leadership.prepare(duty);
    if (duty.intention.watches) this.stir(duty.intention, duty);
  }

  /** Settles the step if it can be, and otherwise says whether it may start. */
  private weigh(duty: Duty): boolean {
    const { path, start } = duty;
    const end = duty.joint ? this.membership.views.plans.get(path)?.end : undefined;
    const conclusion = duty.joint ? this.all.get(path)?.conclusion : undefined;
    if (end) this.conclude(duty, end.outcome === "cancelled" ? "failure" : end.outcome, end.because);
    else if (duty.intention.plan.record.doomed.includes(path))
      this.conclude(duty, "failure", "a reaction during it failed");
    else if (conclusion) this.conclude(duty, conclusion.result, conclusion.because);
    else if (start?.value === false)
      this.conclude(duty, start.failed ? "dropped" : "unneeded", listOf(start.describe()));
    else return start === undefined || start.value === true;
    return false;
  }

  private judge(intention: Intention): void {
    const { success, plan } = intention;
    if (success?.value === undefined || intention.conclusion) return;
    intention.conclusion = { result: success.value ? "success" : "failure", because: listOf(success.describe()) };
    if (plan.record.parent !== undefined && !isReaction(plan.id)) return this.tendStep(plan.id);
    this.leadership.pronounce(plan.id, intention.conclusion.result, intention.conclusion.because);
  }

  /** A step ends by reasoning, and not by its vehicle's result. */
  private conclude(duty: Duty, result: Outcome, because: string): void {
    if (duty.joint) this.context.trace({ kind: "concluded", action: duty.step.name, step: duty.path, result, because });
    else this.goals.abort(duty.path, result, because);
    this.record(duty, result, this.context.nowMs, because);
  }

  private record(duty: Duty, outcome: Outcome, atMs = this.context.nowMs, because?: string): void {
    const { intention, step, role } = duty;
    intention.duties.delete(step.name);
    this.agenda.remove(duty);
    this.knowledge.add(intention.plan.id, {
      step: step.name,
      outcome,
      atMs,
      tenure: role.tenure,
      by: this.context.self,
    });
    this.proclaim(duty, outcome, atMs, because);
  }

  private proclaim(duty: Duty, outcome: Outcome, atMs: number, because = `${duty.step.name} has ended`): void {
    const { plan } = duty.intention;
    const { tenure } = duty.role;
    this.reporter.report(plan, { step: duty.step.name, outcome, atMs, tenure, by: this.context.self });
    if (duty.joint)
      this.leadership.close({
        type: "conclude",
        plan: stepPath(plan.id, duty.step.name),
        tenure,
        outcome,
        because,
        atMs,
      });
  }
}
