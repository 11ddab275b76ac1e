/** What this agent knows to have happened: outcomes of steps, whistles and events. All is written down as it comes. */
import { evaluate } from "../../model/evaluate.js";
import type { Expression, Value, Values } from "../../model/value.js";
import type { MessageOf } from "../../protocol/messages.js";
import { actionOf, stepPath } from "../../protocol/paths.js";
import type { Finding, Result, Sighting } from "../../protocol/records.js";
import type { Views } from "../consensus/views.js";
import { type Context, deleteWhere, obtain } from "../context.js";
import type { Forgotten } from "../journal.js";
import type { Plan } from "../plan.js";
import { valueIn } from "../planning/sites.js";

export interface Whistle {
  readonly atMs: number;
  readonly args?: Values;
}

export interface KnowledgeListener {
  onLearned(plan: string, finding: Finding): void;
  onWhistled(plan: string): void;
  onHappened(event: string): void;
}

export class Knowledge {
  readonly whistles = new Map<string, Whistle>();
  /** The first sighting of each. */
  readonly events = new Map<string, Sighting>();
  private readonly unfilled = new Map<string, Result>();
  private readonly findings = new Map<string, Map<string, Finding>>();

  constructor(
    private readonly context: Context,
    private readonly views: Views,
    private readonly listener: KnowledgeListener,
  ) {
    for (const { plan, finding } of context.recall("finding")) this.findingsOf(plan).set(finding.step, finding);
    for (const { plan, atMs, args } of context.recall("whistle")) this.whistles.set(plan, { atMs, args });
    for (const { sighting } of context.recall("event")) this.events.set(sighting.event, sighting);
  }

  onForgetting(gone: Forgotten): void {
    deleteWhere(this.whistles, gone.plan);
    deleteWhere(this.findings, gone.plan);
    deleteWhere(this.unfilled, gone.step);
    for (const [plan, findings] of this.findings) deleteWhere(findings, (step) => gone.step(stepPath(plan, step)));
  }

  /** A committed outcome, or one reported with the role's current fencing token. */
  outcome(plan: Plan, step: string): Result | undefined {
    const committed = plan.results.get(step);
    const finding = this.findings.get(plan.id)?.get(step);
    if (!committed) return finding?.tenure === plan.roleOf(step)?.tenure ? finding : undefined;
    // A step that nobody could do fails when that is committed, which is later than the leader wrote it.
    if (committed.by === undefined)
      return obtain(this.unfilled, stepPath(plan.id, step), () => ({ ...committed, atMs: this.context.nowMs }));
    // A copy that has not been round by the leader has the truer time.
    return finding?.by === committed.by && finding.outcome === committed.outcome
      ? { ...committed, atMs: finding.atMs }
      : committed;
  }

  /** Those that count, but are not committed. */
  uncommitted(plan: Plan): Finding[] {
    const known = this.findings.get(plan.id);
    // Those of a series' retired instances are remembered for a while, and may far outnumber its roles.
    const findings = plan.series
      ? plan.record.roles.flatMap(({ name }) => known?.get(name) ?? [])
      : [...(known?.values() ?? [])];
    return findings.filter(({ step, tenure }) => tenure === plan.roleOf(step)?.tenure && !plan.results.has(step));
  }

  /** `bound` is what an instance of a series has besides the plan's arguments. */
  value(plan: Plan, expression: Expression, bound?: Values): Value | undefined {
    return evaluate(expression, (reference) => {
      const { name } = reference;
      if (reference.kind === "output") {
        const { outcome, outputs, bare } = this.outcome(plan, reference.step) ?? {};
        // A series over an empty list has had no instance to name its outputs.
        const listed = outcome === "success" && !bare && plan.graph.steps.get(reference.step)?.series?.kind === "each";
        return valueIn(outputs, name) ?? (listed ? [] : undefined);
      }
      if (reference.kind === "payload") return valueIn(this.events.get(reference.event)?.payload, name);
      return valueIn(bound, name) ?? valueIn(this.argsOf(plan), name);
    });
  }

  /** Leaves out those that have no value. */
  values(
    plan: Plan,
    expressions: Readonly<Record<string, Expression>> | undefined,
    bound?: Values,
  ): Values | undefined {
    const entries = Object.entries(expressions ?? {}).map(
      ([name, expression]) => [name, this.value(plan, expression, bound)] as const,
    );
    const known = entries.filter((entry): entry is [string, Value] => entry[1] !== undefined);
    return known.length > 0 ? Object.fromEntries(known) : undefined;
  }

  add(plan: string, finding: Finding): void {
    this.context.write({ kind: "finding", plan, finding });
    this.findingsOf(plan).set(finding.step, finding);
    this.listener.onLearned(plan, finding);
  }

  whistle(plan: string, whistle: Whistle): void {
    if (this.whistles.has(plan)) return;
    this.context.write({ kind: "whistle", plan, ...whistle });
    this.whistles.set(plan, whistle);
    this.listener.onWhistled(plan);
  }

  event(sighting: Sighting): void {
    if (this.events.has(sighting.event)) return;
    this.context.write({ kind: "event", sighting });
    this.events.set(sighting.event, sighting);
    this.listener.onHappened(sighting.event);
  }

  forget(plan: string): void {
    this.findings.delete(plan);
  }

  private argsOf({ id, record }: Plan): Values | undefined {
    return record.parent === undefined ? this.context.mission.args : this.whistles.get(id)?.args;
  }

  /** A report may outrun the record that explains it, and is then kept. One from behind a fence is refused. */
  handleReport({ plan: id, finding }: MessageOf<"report">, from: string): void {
    const role = this.views.plan(id)?.roleOf(finding.step);
    const fenced = role && (role.tenure > finding.tenure || (role.tenure === finding.tenure && role.state !== "held"));
    const known = this.findings.get(id)?.get(finding.step);
    const news =
      !known || known.tenure < finding.tenure || (known.tenure === finding.tenure && known.bare && !finding.bare);
    if (this.views.plans.get(id)?.end || fenced || !news) return;
    const step = stepPath(id, finding.step);
    const unchecked = role ? undefined : { unchecked: true };
    this.context.trace({ kind: "heard", action: actionOf(step), step, result: finding.outcome, from, ...unchecked });
    this.add(id, finding);
  }

  private findingsOf(plan: string): Map<string, Finding> {
    return obtain(this.findings, plan, () => new Map());
  }
}
