/** What one vehicle knows of another that it could meet, and what it assumes once that one falls silent. */
import { atHeight, plannedSeparation, shareGround, type Spacing, straightened } from "../language/fleet/geometry.js";
import type { Fleet, Point, Vehicle } from "../language/fleet/model.js";
import type { Beacon } from "./beacon.js";
import { secondsAlong, type Track } from "./forecast.js";
import type { Obstacle } from "./route.js";

/** After this long without an answer, a vehicle may be doing what it does when its link is lost. */
export const DOUBT_MS = 1000;
/** Outlasts the team's lease, after which a vehicle on the losing side of a split has stopped. */
const STOPPED_MS = 6000;

export class Neighbour {
  readonly name: string;
  /** Whether it has the right of way. */
  readonly outranks: boolean;
  /** Whether it claims its way too, and could do so without hearing this vehicle. */
  readonly mayMove: boolean;
  private readonly spacing: Spacing;
  private readonly patienceMs: number;
  private last: Omit<Beacon, "from">;
  private lastAtMs = 0;
  private unansweredSinceMs = Infinity;

  constructor(
    fleet: Fleet,
    self: Vehicle,
    private readonly other: Vehicle,
  ) {
    this.name = other.name;
    this.outranks = other.name < self.name;
    this.mayMove = !other.ownAvoidance;
    this.spacing = plannedSeparation(self.shape, other.shape);
    const layered = self.outdoors && other.outdoors && (self.kind === "drone" || other.kind === "drone");
    this.patienceMs = layered || other.ownAvoidance ? DOUBT_MS : fleet.blackoutMs + STOPPED_MS;
    this.last = { serial: -1, claim: [other.start] };
  }

  heard(beacon: Beacon, nowMs: number): void {
    if (beacon.serial > this.last.serial) [this.last, this.lastAtMs] = [beacon, nowMs];
    this.unansweredSinceMs = Infinity;
  }

  asked(nowMs: number): void {
    this.unansweredSinceMs = Math.min(this.unansweredSinceMs, nowMs);
  }

  writtenOff(nowMs: number): boolean {
    return nowMs - this.unansweredSinceMs >= this.patienceMs;
  }

  obstacles(nowMs: number): Obstacle[] {
    const { kind, outdoors, home, cruiseM, lostLink, limits } = this.other;
    const { claim, serial } = this.last;
    const silentMs = nowMs - this.unansweredSinceMs;
    if (silentMs < DOUBT_MS || kind !== "drone") return [this.along(claim)];
    const homeColumn = lostLink.then === "return" ? [this.along([home, atHeight(home, cruiseM)])] : [];
    const highestM = Math.max(...claim.map(({ z }) => z)) - home.z;
    const downAfterMs = this.patienceMs + STOPPED_MS + lostLink.holdMs + (2000 * highestM) / limits.climbMps;
    if (serial < 0 || (lostLink.then !== "hold" && silentMs >= downAfterMs)) {
      return [this.along(claim.map((point) => atHeight(point, home.z))), ...homeColumn];
    }
    // It may be coming down anywhere along its claim.
    return [outdoors ? this.along(claim) : { ...this.along(claim), upM: Infinity }, ...homeColumn];
  }

  wanted(): Obstacle[] {
    const { blocked, claim, wants = [] } = this.last;
    return blocked ? [this.along([claim.at(-1)!, ...wants])] : [];
  }

  track(nowMs: number): Track {
    const { blocked, claim, wants = [] } = this.last;
    const line = straightened(blocked ? claim : [...claim, ...wants]);
    const points = secondsAlong(line, this.other.limits, (nowMs - this.lastAtMs) / 1000);
    // One without the right of way will do most of the avoiding, if it is going anywhere.
    const weight = this.outranks || wants.length === 0 || blocked ? 2 : 0.5;
    return { points, weight, acrossM: this.spacing.acrossM, upM: this.spacing.upM };
  }

  private along(line: readonly Point[]): Obstacle {
    return { name: this.name, line, acrossM: this.spacing.acrossM, upM: this.spacing.upM };
  }
}

export function neighboursOf(fleet: Fleet, self: Vehicle): Map<string, Neighbour> {
  const others = [...fleet.vehicles.values()].filter(
    (other) => other !== self && other.kind !== "station" && self.kind !== "station" && shareGround(self, other),
  );
  return new Map(others.map((other) => [other.name, new Neighbour(fleet, self, other)]));
}
