/** Promise 9 for one vehicle: a pause, an abort and a lost link act on it, whatever it is doing. */
import { berthM, distanceM, groundDistanceM, trespass } from "../../geometry/shapes.js";
import type { Fleet, Point, Vehicle } from "../../model/fleet.js";

/** On top of its braking time, for a command to be taken up and for the vehicle to settle. */
const REACTION_MS = 1500;
/** The checker may see a lease run out, and see it renewed, each this much off the moment. */
const SAMPLE_MS = 100;
/** It may wait for the way down to clear, and outdoors then go home. */
const LONGEST_LANDING_MS = 240_000;
/** A drone that lands "on the spot" may first finish its claim, of up to this much travel, and step aside. */
const CLAIM_S = 5;
const SIDESTEP_BERTHS = 7;

/** Since when a stop has applied to a vehicle that can obey it, and where the vehicle was once it had had time to. */
interface Stop {
  readonly sinceMs: number;
  rest?: Point;
}

export class StopCheck {
  private pausedMs: number | undefined;
  private aborted = false;
  private cutOffMs: number | undefined;
  private readonly stops: Partial<Record<"a pause" | "an abort" | "a lost link", Stop>> = {};
  /** It has lost its tracking or left its bounds in this flight, so it is to come down whatever else is said. */
  private descending = false;
  /** Likewise, its battery may have sent it home, or its lost-link response may have begun. */
  private drained = false;
  private responding = false;
  /** Outdoors, a silent drone's layer may lie below it. */
  private wayDownShut = false;
  private steeredSinceMs = 0;

  constructor(
    private readonly fleet: Fleet,
    private readonly vehicle: Vehicle,
  ) {}

  hear(verb: string, nowMs: number): void {
    if (verb === "pause" || verb === "resume") this.pausedMs = verb === "pause" ? (this.pausedMs ?? nowMs) : undefined;
    this.aborted ||= verb === "abort";
  }

  /** Gives what it does wrong. `allHeard` is whether every vehicle can be heard by the others. */
  see(nowMs: number, { at, charge, condition, control, cutOff }: Truth, allHeard: boolean): string | undefined {
    const { kind, home, shape, limits, battery, lostLink, outdoors } = this.vehicle;
    const aloft = kind === "drone" && at.z > home.z;
    this.descending = aloft && (this.descending || condition === "blind" || !!trespass(this.vehicle, at, 0));
    this.cutOffMs = cutOff ? (this.cutOffMs ?? nowMs) : undefined;
    const steered = condition === "sound" && control === "muster" && !this.descending;
    // Generous, since only the guard knows its way home: twice the straight way, down from twice its height.
    const homewardS =
      (2 * groundDistanceM(at, home)) / limits.speedMps + (2 * (this.vehicle.cruiseM + at.z)) / limits.climbMps;
    this.drained =
      aloft && (this.drained || charge <= battery.reserve + (1000 * (1.5 * homewardS + 15)) / battery.lastsMs);
    const holding =
      this.cutOffMs !== undefined &&
      (lostLink.then === "hold" || nowMs < this.cutOffMs + lostLink.holdMs - 2 * SAMPLE_MS);
    // A link that is lost during a pause still brings a drone down, and the response is carried through.
    if (this.cutOffMs !== undefined && !holding && this.cutOffMs >= (this.pausedMs ?? -Infinity) - REACTION_MS)
      this.responding = aloft;
    this.responding &&= aloft;
    const free = !steered || this.aborted || this.drained || this.responding;

    const stillAfter = (cause: "a pause" | "a lost link", applies: boolean) => {
      const movedM = this.follow(cause, applies && !free, nowMs, at);
      return movedM > 2 * shape.marginM ? `has moved ${movedM.toFixed(1)} m in spite of ${cause}` : undefined;
    };
    const moving = stillAfter("a pause", this.pausedMs !== undefined) ?? stillAfter("a lost link", holding);
    if (moving) return moving;

    this.follow("an abort", this.aborted && steered, nowMs, at);
    const abort = this.stops["an abort"];
    this.wayDownShut ||= abort !== undefined && outdoors && !allHeard;
    const reachM = kind === "drone" ? CLAIM_S * limits.speedMps + SIDESTEP_BERTHS * berthM(shape) : 2 * shape.marginM;
    if (abort?.rest && !this.wayDownShut && groundDistanceM(at, abort.rest) > reachM)
      return "has gone on in spite of an abort";
    const dueMs = Math.min(
      abort?.sinceMs ?? Infinity,
      lostLink.then === "hold" || this.pausedMs !== undefined ? Infinity : (this.cutOffMs ?? Infinity),
    );
    if (!steered) this.steeredSinceMs = nowMs;
    const overdue = nowMs > Math.max(dueMs, this.steeredSinceMs) + lostLink.holdMs + LONGEST_LANDING_MS;
    return aloft && overdue ? "is still in the air, long after an abort or a lost link" : undefined;
  }

  /** How far it has moved since it should have been at rest. */
  private follow(cause: keyof StopCheck["stops"], applies: boolean, nowMs: number, at: Point): number {
    const stop = (this.stops[cause] = applies ? (this.stops[cause] ?? { sinceMs: nowMs }) : undefined);
    if (!stop || nowMs < stop.sinceMs + this.fleet.stoppingMs + REACTION_MS) return 0;
    return distanceM(at, (stop.rest ??= at));
  }
}

export interface Truth {
  readonly at: Point;
  readonly charge: number;
  /** `blind` is without tracking, a link to the stack, or a guard. */
  readonly condition: "sound" | "blind" | "dead";
  readonly control: Control;
  /** How many commands to move Muster has sent it so far. */
  readonly commands: number;
  /** Whether it is in a mission, and its agent's lease has run out. */
  readonly cutOff: boolean;
}

/** `stopped` is after a pilot or a failsafe has stopped it, until a person puts it back to work. */
export type Control = "muster" | "pilot" | "stopped";
