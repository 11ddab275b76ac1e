/** The body of an agent that has no vehicle, and whose actions are functions in its own process. */
import { Subject } from "rxjs";
import type { Goal, Report } from "../kernel/io.js";
import { type BasicAction, Performer } from "./functions.js";
import type { Body, Clock } from "./ports.js";

export class FunctionBody implements Body {
  readonly reports$ = new Subject<Report>();
  private readonly performer = new Performer();
  private readonly held = new Set<string>();
  private running: { readonly goal: Goal; readonly stop: AbortController } | undefined;
  private cancelLapse: (() => void) | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly actions: ReadonlyMap<string, BasicAction>,
  ) {}

  start(goal: Goal): void {
    this.running?.stop.abort();
    this.held.add(goal.id);
    const { signal } = (this.running = { goal, stop: new AbortController() }).stop;
    const action = this.actions.get(goal.action) ?? (() => Promise.reject(new Error(`it has no ${goal.action}`)));
    void this.performer.perform(action, { args: goal.args ?? {}, signal }).then((ending) => {
      if (signal.aborted) return;
      this.running = undefined;
      this.held.delete(goal.id);
      this.reports$.next({ kind: "result", goal: goal.id, ...ending });
    });
  }

  resume(goal: Goal): void {
    if (this.running?.goal.id !== goal.id) this.start(goal);
  }

  suspend(goal: Goal): void {
    if (this.running?.goal.id !== goal.id) return;
    this.running.stop.abort();
    this.running = undefined;
  }

  cancel(goal: Goal): void {
    this.suspend(goal);
    this.held.delete(goal.id);
  }

  adopt(goal: Goal): void {
    this.suspend(goal);
    const { id } = goal;
    this.reports$.next(this.held.has(id) ? { kind: "halted", goal: id } : { kind: "result", goal: id, result: "gone" });
  }

  lease(forMs: number): void {
    this.cancelLapse?.();
    this.cancelLapse = this.clock.at(this.clock.now() + forMs, () => this.running && this.adopt(this.running.goal));
  }

  /** Resolves once its last function has let go. */
  close(): Promise<void> {
    this.cancelLapse?.();
    if (this.running) this.cancel(this.running.goal);
    return this.performer.settled();
  }
}
