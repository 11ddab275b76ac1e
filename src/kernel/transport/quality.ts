/** How good the radio is, as measured on heartbeats. Every timeout in the kernel follows from this. */

const ASSUMED_ROUND_TRIP_MS = 80;
const LOSS_WEIGHT = 1 / 32;
/** A longer run of missing heartbeats is an outage, and says no more about loss. */
const LONGEST_GAP = 6;
/** About ten seconds of heartbeats from two neighbours. */
const RECENT_SAMPLES = 64;

export class Quality {
  loss = 0;
  private meanMs: number | undefined;
  private spreadMs = 0;
  private readonly recentMs: number[] = [];
  private samples = 0;

  get measured(): boolean {
    return this.meanMs !== undefined;
  }

  /** A round trip that few exceed. */
  get roundTripMs(): number {
    return (this.meanMs ?? ASSUMED_ROUND_TRIP_MS) + 3 * this.spreadMs;
  }

  /** The shortest of late, which is the link's own with no queue at either end. */
  get leastRoundTripMs(): number {
    return this.measured ? Math.min(...this.recentMs) : ASSUMED_ROUND_TRIP_MS;
  }

  sampleRoundTrip(ms: number): void {
    this.recentMs[this.samples++ % RECENT_SAMPLES] = ms;
    const meanMs = this.meanMs ?? ms;
    // One frozen process must not stretch every timeout for long.
    const sampleMs = Math.min(ms, 2 * this.roundTripMs + 200);
    if (this.meanMs === undefined) this.meanMs = ms;
    else {
      this.spreadMs += (Math.abs(sampleMs - meanMs) - this.spreadMs) / 8;
      this.meanMs += (sampleMs - meanMs) / 8;
    }
  }

  /** A heartbeat came, after `missed` that did not. */
  sampleBeat(missed: number): void {
    const kept = 1 - LOSS_WEIGHT;
    if (missed > 0) this.loss = 1 - (1 - this.loss) * kept ** Math.min(missed, LONGEST_GAP);
    this.loss *= kept;
  }
}
