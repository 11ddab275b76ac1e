/** What stands between a guard and its simulated vehicle: an autopilot with its link, its failsafes and a pilot. */
import {
  concat,
  defer,
  distinctUntilChanged,
  filter,
  NEVER,
  type Observable,
  startWith,
  Subject,
  Subscription,
} from "rxjs";
import type { Clock } from "../../agent/ports.js";
import type { Control } from "../../analysis/promises/stops.js";
import { atHeight, clamp, STILL } from "../../geometry/shapes.js";
import type { Point } from "../../model/fleet.js";
import type { FailsafeAction } from "../../model/scenario.js";
import type { BatteryReading, Driver, Fix, Motion } from "../../motion/driver.js";
import { type Velocity, velocityDriver, type VelocityPort } from "../../motion/velocity-driver.js";
import type { VehicleModel } from "./vehicle-model.js";

export const CONTROL_PERIOD_MS = 100;
/** How long the guard takes to notice that the stack is silent, and the stack to fail safe without commands. */
const SILENCE_MS = { noticed: 500, failsafe: 1000 };

export class Stack implements VelocityPort {
  readonly pilot$: Observable<string | false>;
  readonly silence$: Observable<string | false>;
  readonly battery$: Observable<BatteryReading>;
  control: Control = "muster";
  /** How many commands to move Muster has sent, whether or not they were obeyed. */
  commands = 0;
  /** What is added to the true position in every pose. */
  poseError = STILL;
  private readonly takeovers = new Subject<string | false>();
  private readonly silences = new Subject<string | false>();
  private readonly own: Driver;
  private manoeuvre = new Subscription();
  private takenBy: string | undefined;
  private outages = 0;
  private lastPose: Fix | undefined;

  constructor(
    private readonly model: VehicleModel,
    private readonly clock: Clock,
  ) {
    const port = {
      pose: () => model.truth(),
      command: (it: Velocity) => model.command(it),
      motors: (on: boolean) => model.motors(on),
    };
    this.own = velocityDriver(model.vehicle, clock, port, CONTROL_PERIOD_MS);
    // A new guard can see who is steering now, but not who has landed it and gone.
    const present = () => (this.control !== "muster" && this.heard && this.model.working ? [this.takenBy!] : []);
    this.pilot$ = defer(() => this.takeovers.pipe(startWith(...present())));
    this.silence$ = defer(() => this.silences.pipe(startWith(...(this.heard ? [] : [SILENT])), distinctUntilChanged()));
    this.battery$ = model.battery$.pipe(filter(() => this.heard));
  }

  get heard(): boolean {
    return this.outages === 0;
  }

  pose(): Fix | undefined {
    const fix = this.heard ? this.model.pose() : undefined;
    if (!fix || fix.atMs === this.lastPose?.atMs) return this.lastPose;
    const { x, y, z } = this.poseError;
    return (this.lastPose = this.poseError === STILL ? fix : { ...fix, x: fix.x + x, y: fix.y + y, z: fix.z + z });
  }

  airborne(): true | undefined {
    return (this.heard && this.model.aloft) || undefined;
  }

  command(velocity: Velocity): void {
    const { forwardMps, leftMps, upMps, turnRadps } = velocity;
    if (!this.heard) return;
    if (forwardMps !== 0 || leftMps !== 0 || upMps !== 0 || turnRadps !== 0) this.commands++;
    if (this.control === "pilot") return;
    this.own.release("nobody");
    this.model.command(velocity);
  }

  motors(on: boolean): void {
    if (this.heard) this.model.motors(on);
  }

  takeBack(): string | undefined {
    if (!this.heard) return SILENT;
    if (this.control === "pilot") return this.takenBy;
    this.control = "muster";
    return undefined;
  }

  /** A pilot steers it by `offset` and keeps it there. Gives the function by which they hand it back. */
  takeOver(offset: Point, thenLands: boolean): () => void {
    const { vehicle } = this.model;
    const move = defer(() => {
      const { x, y, z } = this.model.truth();
      const to = { x: x + offset.x, y: y + offset.y, z: clamp(z + offset.z, Math.min(z, vehicle.cruiseM), Infinity) };
      return this.own.goTo(to, vehicle.limits.speedMps);
    });
    const manoeuvre = this.fly("a pilot has taken over", concat(move, thenLands ? this.landing() : NEVER));
    return () => {
      if (this.manoeuvre !== manoeuvre || this.control !== "pilot") return;
      this.letGo();
      if (!this.model.aloft || !this.heard) return;
      this.control = "muster";
      this.takeovers.next(false);
    };
  }

  failSafe(action: FailsafeAction): void {
    const { vehicle } = this.model;
    const { home, limits } = vehicle;
    const homeward = defer(() => this.own.goTo(atHeight(home, this.model.truth().z), limits.speedMps));
    const motions: Motion[] = { hold: [], land: [this.landing()], return: [homeward, this.landing()] }[action];
    this.fly("a failsafe has taken over", concat(this.own.hold(), ...motions));
  }

  /** Gives the function that ends the outage. */
  fallSilent(): () => void {
    this.pose();
    const timers = new Subscription();
    const later = (ms: number, task: () => void) => timers.add(this.clock.at(this.clock.now() + ms, task));
    this.outages++;
    later(SILENCE_MS.noticed, () => this.silences.next(SILENT));
    later(SILENCE_MS.failsafe, () => this.control === "muster" && this.model.working && this.failSafe("hold"));
    return () => {
      timers.unsubscribe();
      if (--this.outages > 0) return;
      if (this.control !== "muster") this.takeovers.next(this.takenBy!);
      this.silences.next(false);
    };
  }

  /** What the watchdog does for a dead guard. */
  halt(): void {
    if (this.control === "muster" && this.heard && this.model.working) this.own.hold().subscribe();
  }

  powerOff(): void {
    this.manoeuvre.unsubscribe();
    this.own.release("nobody");
    this.control = "muster";
    this.model.stopDead();
  }

  private landing(): Motion {
    return defer(() => (this.model.aloft ? this.own.land() : this.own.hold()));
  }

  /** A drone on the ground stays there. */
  private fly(takenBy: string, motion: Motion): Subscription {
    this.manoeuvre.unsubscribe();
    const manoeuvre = (this.manoeuvre = new Subscription());
    [this.control, this.takenBy] = ["pilot", takenBy];
    if (this.heard) this.takeovers.next(takenBy);
    if (this.model.vehicle.kind === "drone" && !this.model.aloft) {
      this.model.stopDead();
      this.control = "stopped";
    } else manoeuvre.add(motion.subscribe({ complete: () => (this.control = "stopped") }));
    return manoeuvre;
  }

  private letGo(): void {
    this.manoeuvre.unsubscribe();
    this.own.hold().subscribe();
    this.control = "stopped";
  }
}

const SILENT = "its stack is not heard";
