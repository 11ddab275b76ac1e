/**
 * An agent has one body. This picks the step that it works on: in the order in which steps became ready, then in the
 * order of `SUBACTIONS`. Only a reaction, or a needed step that has come to it in a repair, pre-empts.
 */
import FlatQueue from "flatqueue";
import { LIMITS } from "../../language/limits.js";
import { reactionDepth } from "../../protocol/paths.js";
import { obtain, type Context } from "../context.js";
import type { Outbox } from "../link/outbox.js";
import type { Membership } from "../membership/membership.js";
import type { Goals } from "./goals.js";
import type { Duty, Intention } from "./intention.js";

/** Lifts a class of steps clear of every instant and index in a queue's one number. */
const CLASS_WEIGHT = 2 ** 48;

export interface Duties {
  dutyAt(step: string): Duty | undefined;
  /** Whether the plan, or one that it lies within, is known to be over. */
  stopped(plan: string): boolean;
}

export class Agenda {
  private readonly queues = new Map<Intention, FlatQueue<Duty>>();
  /** Kept by path, so that a step keeps its place when its plan's record changes. */
  private readonly readySince = new Map<string, number>();
  private instant = 0;
  private instantMs = NaN;
  /** The reactions that this agent has a role in, and how deep each lies. */
  private readonly engagements = new Map<string, number>();
  private readonly launching = new Map<string, number>();

  constructor(
    private readonly context: Context,
    private readonly outbox: Outbox,
    private readonly membership: Membership,
    private readonly goals: Goals,
    private readonly duties: Duties,
  ) {}

  add(duty: Duty): void {
    if (duty.readySince !== undefined) return;
    if (this.instantMs !== this.context.nowMs) [this.instantMs, this.instant] = [this.context.nowMs, this.instant + 1];
    duty.readySince = obtain(this.readySince, duty.path, () => this.instant);
    const place = this.classOf(duty) * CLASS_WEIGHT + duty.readySince * LIMITS.stepsInRecipe + duty.step.index;
    obtain(this.queues, duty.intention, () => new FlatQueue()).push(duty, place);
    this.context.settle("start");
  }

  remove(duty: Duty): void {
    this.readySince.delete(duty.path);
    this.launching.delete(duty.path);
  }

  engage(plan: string, engaged: boolean): void {
    if (engaged) this.engagements.set(plan, reactionDepth(plan));
    else this.engagements.delete(plan);
  }

  choose(): void {
    const { goals } = this;
    if (goals.adopting) return;
    const floor = Math.max(0, ...this.engagements.values());
    const running = goals.running && this.duties.dutyAt(goals.running.goal.step);
    if (goals.running && reactionDepth(goals.running.goal.step) < floor) goals.suspend("reaction");
    if (!this.membership.mayAct || this.membership.orders.paused) return;
    let best: Duty | undefined;
    for (const duty of this.contenders()) {
      if (reactionDepth(duty.path) < floor || (duty !== running && this.duties.stopped(duty.intention.plan.id)))
        continue;
      if (!best || this.compare(duty, best, running) < 0) best = duty;
    }
    if (!best || (best === running && goals.running)) return;
    if (goals.running && !(running && this.classOf(best) < this.classOf(running))) return;
    goals.suspend("repair");
    if (this.launched(best)) goals.run(best.path, best.role.tenure, best.step.autonomousMs);
  }

  private contenders(): Duty[] {
    const begun = [...this.goals.attempts.keys()].flatMap((step) => this.duties.dutyAt(step) ?? []);
    const contenders = begun.filter(({ readySince }) => readySince !== undefined);
    for (const [intention, queue] of this.queues) {
      let head = queue.peek();
      for (; head && (!head.current || this.goals.attempts.has(head.path)); head = queue.peek()) queue.pop();
      if (head) contenders.push(head);
      else this.queues.delete(intention);
    }
    return contenders;
  }

  private classOf(duty: Duty): number {
    if (this.goals.attempts.has(duty.path)) return duty.needed ? 0 : 2;
    return duty.needed && duty.role.moved?.from !== undefined ? 1 : 3;
  }

  private compare(a: Duty, b: Duty, running: Duty | undefined): number {
    const first = this.classOf(a) - this.classOf(b) || Number(b === running) - Number(a === running);
    const [ours, theirs] = [a, b].map(({ intention, step }) => [...intention.plan.record.order, step.index]);
    const byOrder = ours?.map((index, depth) => index - (theirs?.[depth] ?? 0)).find((difference) => difference !== 0);
    return first || (a.readySince ?? 0) - (b.readySince ?? 0) || (byOrder ?? 0);
  }

  /** An autonomous step starts only soon after the ledger has noted it, so that the team knows how long to wait. */
  private launched({ path, step, role, intention: { plan } }: Duty): boolean {
    if (step.autonomousMs === undefined || this.goals.attempts.has(path)) return true;
    const { nowMs } = this.context;
    if (nowMs >= (this.launching.get(path) ?? -Infinity) + this.membership.views.roster.record.leaseMs)
      this.launching.set(path, nowMs);
    const nonce = this.launching.get(path) ?? nowMs;
    if (plan.record.launches.some((launch) => launch.step === step.name && launch.nonce === nonce)) return true;
    const message = { type: "launch", plan: plan.id, step: step.name, tenure: role.tenure, nonce } as const;
    this.outbox.ask({ topic: plan.id, slot: `launch ${step.name}`, edition: nonce, message, purpose: "plan" });
    return false;
  }
}
