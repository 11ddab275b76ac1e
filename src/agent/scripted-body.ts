/** What a scenario stands in for on a robot: its vehicle, wherever an action has no real binding, and its events. */
import { Observable, Subject } from "rxjs";
import type { Goal, Report } from "../kernel/io.js";
import type { AgentName } from "../model/mission.js";
import type { ActionScript, Scenario } from "../model/scenario.js";
import { actionOf } from "../protocol/paths.js";
import type { Body, Clock } from "./ports.js";

const UNSCRIPTED: ActionScript = { takesMs: 1000, result: "success", raises: [] };

interface Execution {
  readonly goal: Goal;
  readonly script: ActionScript;
  /** What it has yet to raise, soonest first. */
  readonly raises: ActionScript["raises"][number][];
  /** Running time before `sinceMs`. */
  spentMs: number;
  sinceMs: number;
}

/** A vehicle that does what the scenario says, with a guard. */
export class ScriptedBody implements Body {
  readonly reports$ = new Subject<Report>();
  private readonly executions = new Map<string, Execution>();
  /** Kept for an agent that was not there to hear them. */
  private readonly results = new Map<string, Report>();
  private running: Execution | undefined;
  private leaseUntilMs = -Infinity;
  private cancelCue: (() => void) | undefined;
  private guard: { readonly atMs: number; readonly cancel: () => void } | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly scripts: Pick<ReadonlyMap<string, ActionScript>, "get">,
    private readonly guarded: (goal: Goal) => void = () => undefined,
  ) {}

  get busy(): boolean {
    return this.running !== undefined;
  }

  start(goal: Goal): void {
    const script = this.scripts.get(goal.action) ?? this.scripts.get(actionOf(goal.step)) ?? UNSCRIPTED;
    const raises = script.raises
      .filter(({ afterMs }) => afterMs <= script.takesMs)
      .sort((a, b) => a.afterMs - b.afterMs);
    this.executions.set(goal.id, { goal, script, raises, spentMs: 0, sinceMs: 0 });
    this.resume(goal);
  }

  resume(goal: Goal): void {
    const execution = this.executions.get(goal.id);
    if (!execution || execution === this.running) return;
    this.halt();
    this.running = execution;
    execution.sinceMs = this.clock.now();
    this.cue(execution);
    this.watch();
  }

  suspend(goal: Goal): void {
    if (this.running?.goal.id === goal.id) this.halt();
  }

  cancel(goal: Goal): void {
    this.suspend(goal);
    this.executions.delete(goal.id);
  }

  adopt(goal: Goal): void {
    this.suspend(goal);
    const gone = this.results.get(goal.id) ?? { kind: "result", goal: goal.id, result: "gone" };
    this.reports$.next(this.executions.has(goal.id) ? { kind: "halted", goal: goal.id } : gone);
  }

  lease(forMs: number): void {
    this.leaseUntilMs = this.clock.now() + forMs;
    this.watch();
  }

  kill(): void {
    this.halt();
    this.executions.clear();
    this.results.clear();
  }

  private halt(): void {
    if (this.running) this.running.spentMs += this.clock.now() - this.running.sinceMs;
    this.running = undefined;
    this.cancelCue?.();
    this.guard?.cancel();
    this.guard = undefined;
  }

  private cue(execution: Execution): void {
    const { goal, script, raises, sinceMs, spentMs } = execution;
    const raise = raises[0];
    this.cancelCue = this.clock.at(sinceMs + (raise?.afterMs ?? script.takesMs) - spentMs, () => {
      if (raise) {
        raises.shift();
        this.cue(execution);
        return this.reports$.next({
          kind: "percept",
          event: raise.event,
          ...(raise.payload && { payload: raise.payload }),
        });
      }
      const report = {
        kind: "result",
        goal: goal.id,
        result: script.result,
        ...(script.outputs && { outputs: script.outputs }),
      } as const;
      this.cancel(goal);
      this.results.clear();
      this.results.set(goal.id, report);
      this.reports$.next(report);
    });
  }

  /** A lease is renewed far more often than it runs out, so the alarm is moved only when it would be too late. */
  private watch(): void {
    if (!this.running || (this.guard && this.guard.atMs <= this.leaseUntilMs)) return;
    this.guard?.cancel();
    const cancel = this.clock.at(this.leaseUntilMs, () => {
      this.guard = undefined;
      if (!this.running || this.clock.now() < this.leaseUntilMs) return this.watch();
      const { goal } = this.running;
      this.halt();
      this.guarded(goal);
      this.reports$.next({ kind: "halted", goal: goal.id });
    });
    this.guard = { atMs: this.leaseUntilMs, cancel };
  }
}

/**
 * The scenario's events that this agent perceives, counted from `originMs`. Those already past come at once, since an
 * event stays true. Each process has its own origin, so none is marked as one that every teammate perceives.
 */
export function scriptedEvents(
  scenario: Scenario,
  self: AgentName,
  clock: Clock,
  originMs: number,
): Observable<Report> {
  return new Observable((subscriber) => {
    for (const [occurrence, { atMs, event, payload, by = self }] of scenario.events.entries()) {
      const percept = { kind: "percept", event, occurrence, ...(payload && { payload }) } as const;
      if (by === self) subscriber.add(clock.at(originMs + atMs, () => subscriber.next(percept)));
    }
  });
}
