import { type Observable, tap } from "rxjs";
import type { Goal, Report } from "../kernel/io.js";
import type { Body } from "./ports.js";

/** Knows which goals a vehicle holds, so that it can be stopped without asking a kernel that may have broken. */
export class TrackedBody implements Body {
  readonly reports$: Observable<Report>;
  /** How many goals it has been told to start. */
  begun = 0;
  private readonly held = new Map<string, Goal>();
  private leased = false;
  readonly stand: Body["stand"];

  constructor(private readonly body: Body) {
    this.stand = body.stand?.bind(body);
    this.reports$ = body.reports$.pipe(
      tap((report) => {
        if (report.kind === "result") this.held.delete(report.goal);
      }),
    );
  }

  start(goal: Goal): void {
    this.begun++;
    this.held.set(goal.id, goal);
    this.body.start(goal);
  }

  adopt(goal: Goal): void {
    this.held.set(goal.id, goal);
    this.body.adopt(goal);
  }

  cancel(goal: Goal): void {
    this.held.delete(goal.id);
    this.body.cancel(goal);
  }

  suspend(goal: Goal): void {
    this.body.suspend(goal);
  }

  resume(goal: Goal): void {
    this.body.resume(goal);
  }

  land(): void {
    this.body.land?.();
  }

  park(): void {
    this.body.park?.();
  }

  lease(forMs: number): void {
    this.leased = forMs > 0;
    this.body.lease(forMs);
  }

  /** Cancels every goal, unless the body keeps them, and withdraws the lease. Returns the goals that were cancelled. */
  release(): Goal[] {
    const cancelled: Goal[] = [];
    const attempt = (call: () => void) => {
      try {
        call();
      } catch {
        // The vehicle may be what failed. Its other goals still need cancelling, and its guard will stop this one.
      }
    };
    for (const goal of this.held.values()) {
      attempt(() => {
        if (this.body.keepsGoals) return this.suspend(goal);
        this.cancel(goal);
        cancelled.push(goal);
      });
    }
    if (this.leased) attempt(() => this.lease(0));
    return cancelled;
  }
}
