/** Whether a vehicle is at rest, judged by its own pose and not by what it was told. */
import { distanceM } from "../geometry/shapes.js";
import type { Shape } from "../model/fleet.js";
import type { Fix } from "../motion/driver.js";

/** At rest, it stays within a quarter of its margin, and at most this far, for this long. */
const STILL = { withinM: 0.15, forMs: 500 };

export class Stillness {
  private readonly withinM: number;
  private since: Fix | undefined;

  constructor({ marginM }: Shape) {
    this.withinM = Math.min(STILL.withinM, marginM / 4);
  }

  /** Takes the latest pose. A vehicle with none is not known to be at rest. */
  see(fix: Fix | undefined): boolean {
    if (!fix || !this.since || distanceM(fix, this.since) > this.withinM) this.since = fix;
    return fix !== undefined && fix.atMs - this.since!.atMs >= STILL.forMs;
  }
}
