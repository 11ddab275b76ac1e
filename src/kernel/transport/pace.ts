/**
 * How fast this agent may send what is not urgent. A radio sends in order, so a heartbeat waits for all that is ahead
 * of it. The rate is measured on acknowledged fragments, and is set so that this wait stays short. Loss does not lower
 * it, since a radio loses packets without being full.
 */
import type { Quality } from "./quality.js";

/** How long a heartbeat may have to wait. A ring lease has more than this to spare. */
const QUEUE_MS = 100;
/** In bytes a millisecond: 57.6 kbit/s, a common telemetry radio, and 9.6 kbit/s. */
const TELEMETRY_RATE = 7.2;
const LEAST_RATE = 1.2;
/** Twice an agent's heartbeats. A team that shares a channel could not stay together on much less. */
const RATE_FOR_EACH_AGENT = 0.75;
/** Until the link proves narrow, this much may leave at once, so that a small plan takes no extra round trip. */
const FIRST_BURST_BYTES = 2400;
const LEAST_BURST_BYTES = 600;
/** One late answer may be jitter. This many in a row are a queue. */
const LATE_IN_A_ROW = 4;
/** With more loss than this, an unanswered fragment was more likely lost than queued. */
const LOSSY = 0.1;
/** A robot may since have driven to where the link is slower. */
const MEASURE_LIFE_MS = 10_000;

/** The state of the link as one fragment left. */
export interface Departure {
  readonly sentMs: number;
  readonly bytes: number;
  /** The bytes in flight, with its own. */
  readonly ahead: number;
  /** The running totals at that time. */
  readonly sent: number;
  readonly delivered: number;
}

export class Pace {
  /** Until it is measured. */
  private readonly assumedRate: number;
  private rate: number;
  private narrow = false;
  private late = 0;
  private measuredMs = -Infinity;
  /** The round trip with no queue. */
  private baseMs = Infinity;
  /** What may still be in the radio's queue, and how much of the allowance for unmeasured packets is used. */
  private backlog = 0;
  private unmeasured = 0;
  private inFlight = 0;
  private sent = 0;
  private delivered = 0;
  private nowMs = -Infinity;

  constructor(
    private readonly quality: Quality,
    agents: number,
  ) {
    this.rate = this.assumedRate = Math.max(TELEMETRY_RATE, agents * RATE_FOR_EACH_AGENT);
  }

  get fragmentBytes(): number {
    return Math.floor(this.burst / 2);
  }

  private get burst(): number {
    return Math.max(this.narrow ? LEAST_BURST_BYTES : FIRST_BURST_BYTES, this.rate * QUEUE_MS);
  }

  private get idleRoundTripMs(): number {
    return Math.min(this.baseMs, this.quality.leastRoundTripMs);
  }

  /** Comes before any other call in an input. */
  advance(nowMs: number): void {
    const drained = (nowMs - this.nowMs) * this.rate;
    this.backlog = Math.max(0, this.backlog - drained);
    this.unmeasured = Math.max(0, this.unmeasured - drained / 3);
    this.nowMs = nowMs;
    if (this.inFlight > 0 || nowMs < this.measuredMs + MEASURE_LIFE_MS) return;
    this.rate = Math.min(this.rate, this.assumedRate);
    this.baseMs = Infinity;
  }

  /** Whether a packet may leave as it is, with no acknowledgement. Such packets get about a third of the link. */
  admit(bytes: number): boolean {
    const { burst } = this;
    if (this.unmeasured + bytes > burst / 2 || this.backlog + bytes > burst + FIRST_BURST_BYTES / 4) return false;
    this.unmeasured += bytes;
    this.count(bytes);
    return true;
  }

  /** An urgent packet has left. On a lossy link most are repeats, which say nothing of a queue and must hold nothing up. */
  yieldTo(bytes: number): void {
    if (this.quality.loss <= LOSSY) this.count(bytes);
  }

  private count(bytes: number): void {
    this.backlog += bytes;
    this.sent += bytes;
  }

  /** How long a fragment must wait, if it may use `share` of the link. Infinity if it needs an answer to come first. */
  waitMs(bytes: number, share: number): number {
    const { burst, rate, backlog, inFlight } = this;
    const window = Math.max(burst, rate * (this.idleRoundTripMs + QUEUE_MS));
    // Only an answer can show that the queue has gone sooner than was reckoned.
    if (inFlight === 0 && (share === 1 || this.quality.loss > LOSSY)) return 0;
    if (inFlight > 0 && inFlight + bytes > share * window) return Infinity;
    return Math.ceil(Math.max(0, Math.min(backlog, backlog + bytes - share * burst)) / rate);
  }

  /** Whether there is room for all of this now. */
  fits(bytes: number, share: number): boolean {
    return this.backlog + bytes <= share * this.burst && this.waitMs(bytes, share) === 0;
  }

  depart(bytes: number): Departure {
    this.count(bytes);
    this.inFlight += bytes;
    return { sentMs: this.nowMs, bytes, ahead: this.inFlight, sent: this.sent, delivered: this.delivered };
  }

  /** When it will have been answered, unless it was lost. */
  dueMs({ sentMs, ahead }: Departure, answerMs: number): number {
    return sentMs + answerMs + Math.ceil(ahead / this.rate);
  }

  /** It has been answered, or is taken for lost. */
  land({ bytes }: Departure): void {
    this.inFlight -= bytes;
  }

  /** Its first answer has come. */
  measure({ sentMs, bytes, ahead, sent, delivered }: Departure): void {
    if (this.quality.measured) this.baseMs = this.idleRoundTripMs;
    const [tookMs, baseMs] = [this.nowMs - sentMs, this.idleRoundTripMs];
    this.measuredMs = this.nowMs;
    this.delivered += bytes;
    this.backlog = Math.min(this.backlog, this.sent - sent);
    // Leaving out half of the empty round trip lets the rate double in each, for as long as no queue forms.
    const rate = (this.delivered - delivered) / Math.max(tookMs - baseMs / 2, tookMs / 2, 1);
    if (tookMs <= 1.5 * baseMs + QUEUE_MS) {
      this.late = 0;
      this.rate = Math.max(this.rate, rate);
      if (this.rate * QUEUE_MS > FIRST_BURST_BYTES) this.narrow = false;
      return;
    }
    if (ahead >= FIRST_BURST_BYTES / 2) this.narrow = true;
    if (++this.late % LATE_IN_A_ROW === 0) this.rate = Math.max(LEAST_RATE, this.rate / 2, Math.min(this.rate, rate));
  }
}
