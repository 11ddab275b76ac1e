/** What this agent knows to have happened: outcomes of steps, whistles and events. All is written down as it comes. */
import type { Fact, Result } from "../../protocol/records.js";
import { actionOf, stepPath } from "../../protocol/paths.js";
import { obtain, Signal, type Context } from "../context.js";
import type { Link } from "../link/link.js";
import type { Views } from "../membership/views.js";
import { planOf, type Plan } from "../plan.js";

export class Knowledge {
  readonly whistles = new Map<string, number>();
  readonly events = new Map<string, number>();
  readonly learned = new Signal<[plan: string, fact: Fact]>();
  readonly whistled = new Signal<[plan: string]>();
  readonly happened = new Signal<[event: string]>();
  private readonly unfilled = new Map<string, Result>();
  private readonly facts = new Map<string, Map<string, Fact>>();

  constructor(
    private readonly context: Context,
    link: Link,
    private readonly views: Views,
  ) {
    for (const { plan, fact } of context.recall("fact")) this.factsOf(plan).set(fact.step, fact);
    for (const { plan, atMs } of context.recall("whistle")) this.whistles.set(plan, atMs);
    for (const { event, atMs } of context.recall("event")) this.events.set(event, atMs);
    link.on("report", ({ plan, fact }, { from }) => this.hear(plan, fact, from));
    link.on("whistle", ({ plan, atMs }) => this.whistle(plan, atMs));
    link.on("event", ({ event, atMs }) => this.event(event, atMs));
    views.rosterChanged.listen(() => {
      for (const { event, atMs } of views.roster.record.events) this.event(event, atMs);
    });
  }

  /** A committed outcome, or one reported under the role's current tenure. */
  outcome(plan: Plan, step: string): Result | undefined {
    const committed = plan.results.get(step);
    const fact = this.facts.get(plan.id)?.get(step);
    if (!committed) return fact?.tenure === plan.roleOf(step)?.tenure ? fact : undefined;
    // A step that nobody could do fails when that is committed, which is later than the leader wrote it.
    if (committed.by === undefined)
      return obtain(this.unfilled, stepPath(plan.id, step), () => ({ ...committed, atMs: this.context.nowMs }));
    // A copy that has not been round by the leader has the truer time.
    return fact?.by === committed.by && fact?.outcome === committed.outcome ? fact : committed;
  }

  /** Those that count, but are not committed. */
  uncommitted(plan: Plan): Fact[] {
    const facts = [...(this.facts.get(plan.id)?.values() ?? [])];
    return facts.filter(({ step, tenure }) => tenure === plan.roleOf(step)?.tenure && !plan.results.has(step));
  }

  add(plan: string, fact: Fact): void {
    this.context.write({ kind: "fact", plan, fact });
    this.factsOf(plan).set(fact.step, fact);
    this.learned.emit(plan, fact);
  }

  whistle(plan: string, atMs: number): void {
    if (this.whistles.has(plan)) return;
    this.context.write({ kind: "whistle", plan, atMs });
    this.whistles.set(plan, atMs);
    this.whistled.emit(plan);
  }

  event(event: string, atMs: number): void {
    if (this.events.has(event)) return;
    this.context.write({ kind: "event", event, atMs });
    this.events.set(event, atMs);
    this.happened.emit(event);
  }

  forget(plan: string): void {
    this.facts.delete(plan);
  }

  /** A report may outrun the record that explains it, and is then kept. One from behind a fence is refused. */
  private hear(id: string, fact: Fact, from: string): void {
    const record = this.views.plans.get(id);
    const role = planOf(this.context.mission, record)?.roleOf(fact.step);
    const fenced = role && (role.tenure > fact.tenure || (role.tenure === fact.tenure && role.state !== "held"));
    if (record?.end || fenced || (this.facts.get(id)?.get(fact.step)?.tenure ?? -1) >= fact.tenure) return;
    const step = stepPath(id, fact.step);
    this.context.trace({ kind: "heard", action: actionOf(step), step, result: fact.outcome, from });
    this.add(id, fact);
  }

  private factsOf(plan: string): Map<string, Fact> {
    return obtain(this.facts, plan, () => new Map());
  }
}
