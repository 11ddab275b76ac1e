/**
 * A trainee's body. The agent's goals move nothing: a step is done when the person chooses to do it, and takes the
 * scenario's time. One that is done early counts when the plan calls for it, so teammates keep their own order.
 */
import { Subject } from "rxjs";
import type { Clock } from "../../agent/ports.js";
import type { Deed } from "../../analysis/coach/conduct.js";
import { writtenName } from "../../analysis/coach/role.js";
import type { Goal, Report } from "../../kernel/io.js";
import { actionOf } from "../../protocol/paths.js";
import type { SimulatedBody } from "../run.js";

export type Result = Extract<Report, { kind: "result" }>;

interface Work {
  readonly deed: Deed;
  /** What the scripted body knows it as. */
  readonly act: Goal;
  /** What the person's own answer changes in the scripted result. */
  readonly answer?: Partial<Result>;
  goal?: Goal;
  result?: Result;
}

export interface Witness {
  began(deed: Deed): void;
  ended(deed: Deed, result: Result["result"] | "cancelled"): void;
}

export class Hands implements SimulatedBody {
  readonly reports$ = new Subject<Report>();
  /** Goals that the person has not begun on, and work that no goal has asked for. */
  private readonly called = new Map<string, Goal>();
  private readonly unclaimed = new Set<Work>();
  /** By goal, until it has been reported. */
  private readonly claimed = new Map<string, Work>();
  /** The first is under way. */
  private readonly queue: { readonly step: string; readonly answer?: Partial<Result> }[] = [];
  private current: Work | undefined;
  private acts = 0;

  constructor(
    private readonly scripted: SimulatedBody,
    private readonly clock: Pick<Clock, "now">,
    private readonly witness: Witness,
  ) {
    scripted.lease(Infinity);
    scripted.reports$.subscribe((report) =>
      report.kind === "result" ? this.finish(report) : this.reports$.next(report),
    );
  }

  /** False if it has to wait for the step in hand. */
  do(step: string, answer?: Partial<Result>): boolean {
    if (this.queue.push({ step, answer }) > 1) return false;
    this.begin();
    return true;
  }

  start(goal: Goal): void {
    const work = [...this.unclaimed].find(({ deed }) => deed.step === writtenName(goal.step));
    if (work) this.claim(work, goal);
    else this.called.set(goal.id, goal);
  }

  /** A person cannot be frozen. They are told to hold, and what they have begun runs to its end. */
  suspend(): void {}
  resume(): void {}
  lease(): void {}

  cancel({ id }: Goal): void {
    const work = this.claimed.get(id);
    this.called.delete(id);
    this.claimed.delete(id);
    if (!work || work !== this.current) return;
    this.scripted.cancel(work.act);
    this.putDown(work, "cancelled");
  }

  adopt({ id: goal }: Goal): void {
    const held = this.called.has(goal) || this.claimed.has(goal);
    this.reports$.next(held ? { kind: "halted", goal } : { kind: "result", goal, result: "gone" });
  }

  kill(): void {
    for (const goal of [...this.called.values(), ...[...this.claimed.values()].map((work) => work.goal!)])
      this.cancel(goal);
  }

  private begin(): void {
    const { step, answer } = this.queue[0]!;
    const act = { id: String(++this.acts), action: actionOf(step), step };
    const work = (this.current = { deed: { t: this.clock.now() / 1000, step }, act, answer });
    const goal = [...this.called.values()].find((each) => writtenName(each.step) === step);
    if (goal) this.claim(work, goal);
    else this.unclaimed.add(work);
    this.witness.began(work.deed);
    this.scripted.start(act);
  }

  private claim(work: Work, goal: Goal): void {
    this.unclaimed.delete(work);
    this.called.delete(goal.id);
    this.claimed.set(goal.id, work);
    work.goal = goal;
    work.deed.path = goal.step;
    this.report(work);
  }

  private finish(result: Result): void {
    const work = this.current!;
    work.result = { ...result, ...work.answer };
    this.putDown(work, work.result.result);
    this.report(work);
  }

  private putDown({ deed }: Work, result: Result["result"] | "cancelled"): void {
    deed.endT = this.clock.now() / 1000;
    this.current = undefined;
    this.witness.ended(deed, result);
    this.queue.shift();
    if (this.queue.length > 0) this.begin();
  }

  private report({ goal, result }: Work): void {
    if (!goal || !result) return;
    this.claimed.delete(goal.id);
    this.reports$.next({ ...result, goal: goal.id });
  }
}
