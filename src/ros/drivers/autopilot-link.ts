/** Whether what we know of an autopilot is up to date. It runs on the wall's time. */
import { Unable } from "../../motion/driver.js";
import { ANSWER_MS } from "../goals.js";
import type { Autopilot, FlightState } from "./autopilot.js";
import { inTime } from "./motion.js";
import { stackMs } from "./stack-time.js";

/** PX4 leaves Offboard after 1 s without setpoints, so after a gap of nearly that its mode is in doubt. */
export const GAP_MS = 750;
/** An autopilot tells its mode at least once a second. */
const STATE_MS = 2500;
/** A state this new is as good as one that is still to come. */
const FRESH_MS = 60;
const POLL_AGAIN_MS = 250;

export class AutopilotLink {
  /** However old. A drone that falls silent in the air is still in the air. */
  last: FlightState | undefined;
  private heardAtMs = -Infinity;
  private unbrokenSinceMs = Infinity;

  constructor(private readonly autopilot: Autopilot) {
    autopilot.heard$.subscribe(() => this.hear());
    autopilot.state$.subscribe((state) => {
      this.hear();
      this.last = state;
    });
  }

  /** The state, if it was heard since the last gap and the link is still up. */
  get current(): FlightState | undefined {
    const { last } = this;
    const settled = last && last.atMs >= this.unbrokenSinceMs + this.autopilot.settleMs;
    return settled && !this.silentFor(GAP_MS) ? last : undefined;
  }

  silentFor(forMs: number): boolean {
    const nowMs = stackMs();
    return !this.last || nowMs - this.heardAtMs > forMs || nowMs - this.last.atMs > Math.max(forMs, STATE_MS);
  }

  /** Waits for a state that is heard now, which is what a change of mode or of arming must go by. */
  async confirm(signal: AbortSignal): Promise<FlightState> {
    const askedMs = stackMs();
    const fresh = () => (this.current?.atMs ?? -Infinity) >= askedMs - FRESH_MS;
    while (stackMs() < askedMs + ANSWER_MS) {
      signal.throwIfAborted();
      if (!fresh()) this.autopilot.poll?.();
      if (await inTime(POLL_AGAIN_MS, fresh, signal)) return this.last!;
    }
    throw new Unable("its autopilot is not heard");
  }

  private hear(): void {
    const nowMs = stackMs();
    if (nowMs - this.heardAtMs > GAP_MS) this.unbrokenSinceMs = nowMs;
    this.heardAtMs = nowMs;
  }
}
