/** The basic actions that this agent's vehicle has in hand, and the lease under which it works on them. */
import type { Values } from "../../model/value.js";
import { actionOf } from "../../protocol/paths.js";
import type { Decision, Verdict } from "../../protocol/trace.js";
import { leaseOutOfRangeMs } from "../clauses/autonomous.js";
import { ResponseTimes } from "../clauses/optional.js";
import type { Commands } from "../commands.js";
import type { Views } from "../consensus/views.js";
import { deleteWhere, invariant, type Context } from "../context.js";
import type { Goal, Report } from "../io.js";
import type { Forgotten } from "../journal.js";
import type { Leases } from "../leases/leases.js";
import type { Timer } from "../timers.js";

type Ended = Extract<Decision, { kind: "ended" }>;
type Cause = Extract<Decision, { kind: "suspended" }>["because"];

/** What a vehicle is told of a step besides its arguments. None of it is journalled. */
export type Briefing = Pick<Goal, "covered" | "needsS" | "leftMs">;

interface Attempt {
  readonly goal: Goal;
  /** After a restart, until the vehicle has said what became of it. */
  adopting: boolean;
  /** Until when it may carry on out of range. */
  readonly autonomousUntilMs: number;
  readonly beganMs: number;
}

export interface GoalsListener {
  /** The vehicle has finished with a step: it was performed, or could not be. */
  onGoalReturned(step: string, result: Verdict | "unable" | "gone", because: string): void;
  /** `running` has changed. */
  onGoalSwitched(): void;
}

export class Goals {
  /** By step. */
  readonly attempts = new Map<string, Attempt>();
  /** The fencing token with which each step was last begun here. None is begun twice with one. */
  readonly begun = new Map<string, number>();
  /** Steps that this agent has performed to their end, and never will again. */
  readonly performed = new Map<
    string,
    { readonly result: Verdict; readonly atMs: number; readonly outputs?: Values }
  >();
  running: Attempt | undefined;
  readonly responses: ResponseTimes;
  private leasedMs = -Infinity;
  private readonly timer: Timer;

  constructor(
    private readonly context: Context,
    private readonly views: Views,
    private readonly commands: Commands,
    private readonly leases: Leases,
    private readonly listener: GoalsListener,
  ) {
    this.responses = new ResponseTimes(context.mission);
    this.timer = context.timers.create(() => this.suspend("cut-off"));
    for (const entry of context.recall("begun", "ended")) {
      if (entry.kind === "begun") {
        this.begun.set(entry.goal.step, entry.tenure);
        this.attempts.set(entry.goal.step, {
          goal: entry.goal,
          adopting: true,
          autonomousUntilMs: -Infinity,
          beganMs: context.nowMs,
        });
        continue;
      }
      this.attempts.delete(entry.step);
      if (entry.result)
        this.performed.set(entry.step, { result: entry.result, atMs: entry.atMs, outputs: entry.outputs });
    }
    for (const { goal } of this.attempts.values()) context.emit({ kind: "adopt", goal });
  }

  onForgetting(gone: Forgotten): void {
    deleteWhere(this.begun, gone.step);
    deleteWhere(this.performed, gone.step);
  }

  get adopting(): boolean {
    for (const { adopting } of this.attempts.values()) if (adopting) return true;
    return false;
  }

  stepOf(goal: string): string | undefined {
    return [...this.attempts.values()].find((attempt) => attempt.goal.id === goal)?.goal.step;
  }

  /** Starts the step, or resumes it if the vehicle has it suspended. */
  run(step: string, token: number, args?: Values, autonomousMs = -Infinity, briefing: Briefing = {}): void {
    invariant(!this.running, `${step} would run beside ${this.running?.goal.step}`);
    const { context } = this;
    const suspended = this.attempts.get(step);
    invariant(this.leases.mayAct, `${step} would run without a lease`);
    invariant(!this.performed.has(step), `${step} would be performed again`);
    invariant(suspended || this.begun.get(step) !== token, `${step} would begin twice with fencing token ${token}`);
    const action = actionOf(step);
    const as = context.spec.performs?.get(action);
    const goal = suspended?.goal ?? { id: `${step}#${token}`, action: as ?? action, step, ...(args && { args }) };
    this.running = suspended ?? {
      goal,
      adopting: false,
      autonomousUntilMs: context.nowMs + autonomousMs,
      beganMs: context.nowMs,
    };
    this.attempts.set(step, this.running);
    if (this.begun.get(step) !== token) context.write({ kind: "begun", goal, tenure: token });
    this.begun.set(step, token);
    this.leasedMs = -Infinity;
    this.renew();
    const recruited = context.mission.decisions?.has(goal.action) && this.views.roster.record.recruits;
    context.emit({
      kind: suspended ? "resume" : "start",
      goal: { ...goal, ...briefing, ...(recruited && { recruited: true }) },
    });
    context.trace({
      kind: suspended ? "resumed" : "started",
      action,
      step,
      ...(args && !suspended && { args }),
      ...(as !== undefined && { as }),
      ...(briefing.covered && !suspended && { coveredM: briefing.covered.doneM }),
    });
    this.listener.onGoalSwitched();
  }

  suspend(because: Cause): void {
    if (!this.running) return;
    const { goal } = this.running;
    this.rest();
    this.context.emit({ kind: "suspend", goal });
    this.context.trace({ kind: "suspended", action: actionOf(goal.step), step: goal.step, because });
  }

  /** Ends a step that the vehicle has not finished, whether or not it had started. */
  abort(step: string, result: Ended["result"], because: string, outputs?: Values): void {
    const attempt = this.attempts.get(step);
    if (attempt) {
      this.forget(attempt);
      this.context.emit({ kind: "cancel", goal: attempt.goal });
    }
    this.context.trace({ kind: "ended", action: actionOf(step), step, result, because, ...(outputs && { outputs }) });
  }

  /** Stops the running step, as one that the vehicle is unable to do. */
  breakOff(because: string): void {
    if (!this.running) return;
    const { step } = this.running.goal;
    this.abort(step, "unable", because);
    this.listener.onGoalReturned(step, "unable", because);
  }

  hear(report: Extract<Report, { kind: "result" | "halted" }>): void {
    const attempt = this.attempts.get(this.stepOf(report.goal) ?? "");
    if (!attempt) return;
    const { step } = attempt.goal;
    const action = actionOf(step);
    if (report.kind === "halted") {
      if (attempt.adopting) this.context.trace({ kind: "suspended", action, step, because: "guard" });
      if (attempt === this.running) this.suspend("guard");
      attempt.adopting = false;
      return this.context.settle("start");
    }
    const { result, outputs } = report;
    const verdict = result === "success" || result === "failure" ? result : undefined;
    const fallback = result === "gone" ? "the work was lost in a restart" : `it was unable to do ${action}`;
    const because = report.because ?? (verdict ? undefined : fallback);
    const tookMs = this.context.nowMs - attempt.beganMs - this.commands.pausedMsSince(attempt.beganMs);
    if (verdict && !attempt.adopting) this.responses.note(action, tookMs);
    this.forget(attempt, verdict, outputs);
    this.context.trace({
      kind: "ended",
      action,
      step,
      result: verdict ?? "unable",
      because,
      ...(outputs && { outputs }),
    });
    this.listener.onGoalReturned(step, result, because ?? "");
  }

  /** Passes any change in the lease on to the guard. A vehicle with a suspended goal holds its place while leased. */
  renew(): void {
    if (this.attempts.size === 0) return;
    const { autonomousUntilMs = -Infinity } = this.running ?? {};
    const untilMs = leaseOutOfRangeMs(autonomousUntilMs, this.leases.untilMs, this.leases.selfGrantedUntilMs);
    if (untilMs <= this.context.nowMs) return this.suspend("cut-off");
    if (untilMs === this.leasedMs) return;
    this.leasedMs = untilMs;
    if (this.running) this.timer.set(untilMs);
    this.context.emit({ kind: "lease", untilMs });
  }

  private forget(attempt: Attempt, result?: Verdict, outputs?: Values): void {
    const { step } = attempt.goal;
    const { nowMs: atMs } = this.context;
    this.context.write({ kind: "ended", step, result, atMs, outputs });
    if (result) this.performed.set(step, { result, atMs, outputs });
    this.attempts.delete(step);
    if (attempt === this.running) this.rest();
    this.context.settle("start");
  }

  private rest(): void {
    this.running = undefined;
    this.timer.clear();
    this.listener.onGoalSwitched();
    this.context.settle("start");
  }
}
