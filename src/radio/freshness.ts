/**
 * The protection against replay, for teammates and operators alike. It needs no disk and no time of day.
 *
 * A process stamps what it sends. A peer shows that a message is new by echoing a recent stamp of its receiver, which
 * no recording can do. After that, the peer's own stamps keep each of its messages from counting twice.
 */
import { randomBytes } from "node:crypto";
import { INCARNATION_BYTES } from "./seal.js";

/** An echo of a stamp that is this old proves nothing. */
export const STALE_MS = 5000;

/** The stamps of one process. */
export class Stamps {
  /** Drawn at random, so that no stamp of an earlier process is taken for one of these. */
  readonly id = randomBytes(INCARNATION_BYTES).toString("hex");
  private lastUs = 0;

  /** All times are on one steady clock. */
  constructor(readonly startMs: number) {}

  /** Microseconds since the start, and more than the last. */
  next(nowMs: number): number {
    return (this.lastUs = Math.max(this.lastUs + 1, Math.floor((nowMs - this.startMs) * 1000)));
  }

  timeMsOf(stampUs: number): number {
    return this.startMs + stampUs / 1000;
  }

  isRecent(stampUs: number | undefined, nowMs: number): boolean {
    return stampUs !== undefined && nowMs - this.timeMsOf(stampUs) < STALE_MS;
  }
}

/** The stamps of one peer that have been seen. */
export class ReplayWindow {
  private readonly seenUs = new Set<number>();

  /** It refuses a stamp that more than `size` later ones have overtaken, and any that is not above `floorUs`. */
  constructor(
    private readonly size: number,
    private floorUs = 0,
  ) {}

  /** Says yes at most once for each stamp. */
  accept(stampUs: number): boolean {
    if (stampUs <= this.floorUs || this.seenUs.has(stampUs)) return false;
    this.seenUs.add(stampUs);
    for (const oldestUs of this.seenUs) {
      if (this.seenUs.size <= this.size) break;
      this.seenUs.delete(oldestUs);
      this.floorUs = Math.max(this.floorUs, oldestUs);
    }
    return true;
  }
}
