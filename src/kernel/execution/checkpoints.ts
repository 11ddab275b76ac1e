/**
 * A performer tells its plan's leader of each checkpoint that it passes, and is unable to do the step if it misses
 * one. Only running time counts, and it counts afresh for a new performer or after a restart.
 */
import type { AgentName } from "../../model/mission.js";
import { formatDuration } from "../../model/units.js";
import type { MessageOf } from "../../protocol/messages.js";
import { actionOf, parentPath } from "../../protocol/paths.js";
import type { Views } from "../consensus/views.js";
import { type Context, deleteWhere, obtain } from "../context.js";
import type { Timer } from "../timers.js";
import type { Link } from "../transport/link.js";
import type { Goals } from "./goals.js";
import type { Intentions } from "./intentions.js";

interface Progress {
  passed: number;
  spentMs: number;
}

export class Checkpoints {
  /** By goal. */
  private readonly progress = new Map<string, Progress>();
  private running: { readonly progress: Progress; readonly sinceMs: number } | undefined;
  private readonly timer: Timer;

  constructor(
    private readonly context: Context,
    private readonly link: Link,
    private readonly views: Views,
    private readonly goals: Goals,
    private readonly intentions: Intentions,
  ) {
    for (const { goal, passed } of context.recall("passed")) this.progress.set(goal, { passed, spentMs: 0 });
    this.timer = context.timers.create(() => this.miss());
  }

  handleProgress({ step, checkpoint }: MessageOf<"progress">, from: AgentName): void {
    this.context.trace({ kind: "progressed", action: actionOf(step), step, checkpoint, from });
  }

  /** Passing one passes those before it. */
  perceive(event: string): void {
    const { context, goals, views, link } = this;
    const index = this.running ? this.ahead().findIndex((checkpoint) => checkpoint.event === event) : -1;
    if (!this.running || !goals.running || index < 0) return;
    const { id: goal, step } = goals.running.goal;
    const passed = (this.running.progress.passed += index + 1);
    context.write({ kind: "passed", step, goal, passed });
    context.trace({ kind: "progressed", action: actionOf(step), step, checkpoint: event });
    const { leader = context.self } = views.plans.get(parentPath(step) ?? "") ?? {};
    if (leader !== context.self) link.send([leader], { type: "progress", step, checkpoint: event }, "report");
    this.watch();
  }

  /** Those of the running step that it has yet to pass. */
  private ahead() {
    const { id = "", step = "" } = this.goals.running?.goal ?? {};
    return this.intentions.dutyAt(step)?.step.checkpoints?.slice(this.progress.get(id)?.passed) ?? [];
  }

  watch(): void {
    const { context, goals } = this;
    if (this.running) this.running.progress.spentMs += context.nowMs - this.running.sinceMs;
    this.running = undefined;
    this.timer.clear();
    if (this.progress.size > 0)
      deleteWhere(this.progress, (id) => ![...goals.attempts.values()].some(({ goal }) => goal.id === id));
    const [next] = this.ahead();
    if (!next || !goals.running) return;
    const progress = obtain(this.progress, goals.running.goal.id, () => ({ passed: 0, spentMs: 0 }));
    this.running = { progress, sinceMs: context.nowMs };
    // One that is passed at the very moment when it is due has been kept.
    this.timer.set(context.nowMs + next.withinMs - progress.spentMs + 1);
  }

  private miss(): void {
    const [next] = this.ahead();
    if (next) this.goals.breakOff(`it did not pass ${next.event} within ${formatDuration(next.withinMs)}`);
  }
}
