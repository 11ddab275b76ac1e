/** How long the agent has vouched for its vehicle. A timer runs only while there is something to guard. */
import type { Clock } from "../agent/ports.js";

export class Lease {
  private untilMs = -Infinity;
  private timer: { readonly atMs: number; readonly cancel: () => void } | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly lapsed: () => void,
  ) {}

  get valid(): boolean {
    return this.clock.now() < this.untilMs;
  }

  renew(forMs: number): void {
    this.untilMs = this.clock.now() + forMs;
    // A longer lease is noticed when the timer fires, which saves setting one for every renewal.
    if (this.timer && this.untilMs < this.timer.atMs) this.guard(true);
  }

  guard(on: boolean): void {
    this.timer?.cancel();
    this.timer = undefined;
    if (!on) return;
    const cancel = this.clock.at(this.untilMs, () => {
      this.timer = undefined;
      if (this.valid) this.guard(true);
      else this.lapsed();
    });
    this.timer = { atMs: this.untilMs, cancel };
  }
}
