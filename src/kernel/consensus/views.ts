/** This agent's copies of the committed records that concern it. */
import { deltaOf } from "../../protocol/deltas.js";
import { actionOf, instanceName, isRecurrent, stepPath } from "../../protocol/paths.js";
import { keyOf, type LedgerRecord, type PlanRecord } from "../../protocol/records.js";
import { deleteWhere, type Context } from "../context.js";
import { forgotten, type Forgotten } from "../journal.js";
import { planOf, type Plan } from "../plan.js";
import type { Timer } from "../timers.js";
import { isLong } from "./feeds.js";
import { REMEMBERED_MS, ReplicatedState } from "./replicated-state.js";

export interface ViewListener {
  /** `before` is the plan's record that this one replaces. */
  onViewChanged(record: LedgerRecord, before: PlanRecord | undefined): void;
  /** Nothing more will be heard of these, and all that was kept about them can go. */
  onForgetting(gone: Forgotten): void;
}

export class Views extends ReplicatedState {
  /** Ended plans and retired instances, and when each is to be forgotten. */
  private readonly expiring = new Map<string, { readonly atMs: number; readonly retired: boolean }>();
  private readonly timer: Timer;

  constructor(
    context: Context,
    private readonly listener: ViewListener,
  ) {
    super(context);
    this.timer = context.timers.create(() => this.forget());
    for (const entry of context.recall("view", "forgot")) {
      if (entry.kind === "view") this.recall(entry.record);
      else if (entry.as === "member") deleteWhere(this.plans, forgotten(entry.paths, entry.steps).plan);
    }
  }

  plan(id: string | undefined): Plan | undefined {
    return planOf(this.context.mission, this.plans.get(id ?? ""));
  }

  /** Keeps them all before anybody hears of one, so that none is acted on without the others. */
  accept(records: readonly LedgerRecord[]): void {
    const news = records.flatMap((record) => {
      if (!this.lacks(record)) return [];
      const before = record.kind === "plan" ? this.plans.get(record.id) : undefined;
      this.context.write({ kind: "view", record: deltaOf(record, this.copyOf(record)) });
      this.keep(record);
      return [{ record, before }];
    });
    for (const { record, before } of news) this.listener.onViewChanged(record, before);
  }

  /** The versions of the long records that came after `through`, which a welcome then need not bring again. */
  longSince(through: number): [key: string, version: number][] | undefined {
    const records = this.all().filter((record) => record.version > through && isLong(record));
    return records.length > 0 ? records.map((record) => [keyOf(record), record.version]) : undefined;
  }

  /** Endings for the plans that this agent takes to be open, although the ledger has since forgotten them. */
  outlived(kept: readonly string[], through: number): PlanRecord[] {
    const known = new Set(kept);
    const end = {
      outcome: "cancelled",
      because: "it ended while this agent was away",
      atMs: this.context.nowMs,
    } as const;
    return [...this.plans.values()]
      .filter((plan) => !plan.end && isRecurrent(plan.id) && !known.has(plan.id) && plan.version < through)
      .map((plan) => ({ ...plan, version: through, end }));
  }

  override keep(record: LedgerRecord): void {
    if (record.kind === "plan") {
      const { id, series, end } = record;
      if (end && isRecurrent(id)) this.expire(id, false);
      const before = this.plans.get(id)?.series?.retired ?? series?.retired ?? 0;
      for (let instance = before + 1; instance <= (series?.retired ?? 0); instance++) {
        this.expire(stepPath(id, instanceName(actionOf(id), instance)), true);
      }
    }
    super.keep(record);
  }

  private expire(path: string, retired: boolean): void {
    this.expiring.set(path, {
      atMs: this.context.nowMs + REMEMBERED_MS,
      retired: retired || this.expiring.get(path)?.retired === true,
    });
    this.timer.by(this.context.nowMs + 2 * REMEMBERED_MS);
  }

  private forget(): void {
    const { nowMs } = this.context;
    const expired = [...this.expiring].filter(([, { atMs }]) => atMs <= nowMs);
    const paths = expired.map(([path]) => path);
    const steps = expired.filter(([, { retired }]) => retired).map(([path]) => path);
    const gone = forgotten(paths, steps);
    this.context.write({ kind: "forgot", paths, steps, as: "member" });
    this.listener.onForgetting(gone);
    deleteWhere(this.plans, gone.plan);
    for (const path of paths) this.expiring.delete(path);
    if (this.expiring.size > 0) this.timer.set(nowMs + REMEMBERED_MS);
  }
}
