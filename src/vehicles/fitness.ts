/** Watches for whatever makes a vehicle unfit to work: its battery, its tracking, its fence and a pilot. */
import { Subscription, takeWhile, tap } from "rxjs";
import type { Clock } from "../agent/ports.js";
import { every } from "../agent/timers.js";
import type { Whereabouts } from "../kernel/io.js";
import { groundDistanceM, trespass } from "../language/fleet/geometry.js";
import type { Vehicle } from "../language/fleet/model.js";
import type { Driver } from "./driver.js";
import { Gauge } from "./gauge.js";
import type { Navigator } from "./navigator.js";

export type Trouble = "pilot" | "tracking" | "fence" | "flat" | "battery";

const PERIOD_MS = 100;
const BATTERY_PERIOD_MS = 1000;
/** The way home is reckoned this much longer than it is, for traffic and wind. */
const HOMEWARD_FACTOR = 1.5;
const HOMEWARD_EXTRA_S = 10;
const ENDURANCE_STEP_S = 10;
/** A resting battery's voltage recovers, so only a nearly full one counts as charged. */
const CHARGED_FRACTION = 0.9;

export class Fitness {
  readonly gauge: Gauge;
  /** Each with its cause, in words. */
  readonly troubles = new Map<Trouble, string>();
  private readonly subscriptions = new Subscription();
  private watching = false;
  private told: Whereabouts | undefined;
  private batteryDueMs = -Infinity;
  private homeward = { seconds: 0, atMs: -Infinity };

  constructor(
    private readonly vehicle: Vehicle,
    private readonly clock: Clock,
    private readonly driver: Driver,
    private readonly navigator: Navigator,
    private readonly changed: () => void,
    private readonly tell: (whereabouts: Whereabouts) => void,
  ) {
    this.gauge = new Gauge(vehicle.battery);
  }

  open(): void {
    // A real vehicle's first pose comes some time after it is switched on.
    const unlocated$ = every(this.clock, BATTERY_PERIOD_MS).pipe(takeWhile(() => !this.driver.pose(), true));
    this.subscriptions.add(unlocated$.subscribe(() => this.tellNews()));
    this.subscriptions.add(
      this.driver.battery$.subscribe((reading) => {
        this.gauge.read(reading, this.clock.now());
        if (!this.watching) this.checkBattery();
        // It may have been left in the air by a pilot, or by an earlier life of this process.
        if (this.navigator.airborne) this.watch();
      }),
    );
    this.subscriptions.add(
      this.driver.pilot$.subscribe((has) => this.set("pilot", has)),
    );
  }

  /** Keeps watch from now until the vehicle is parked and nothing is amiss with its position. */
  watch(): void {
    if (this.watching) return;
    this.watching = true;
    let lastMs = this.clock.now();
    const atWork = () => this.navigator.moving || this.navigator.airborne;
    const needed = () => (this.watching = atWork() || this.troubles.has("tracking") || this.troubles.has("fence"));
    let first = true;
    const watch = every(this.clock, PERIOD_MS)
      .pipe(takeWhile(() => first || needed()))
      .pipe(tap({ complete: () => this.tellNews() }))
      .subscribe(() => {
        // The first tick comes from inside the motion that asked for the watch, which must not be ended under it.
        if (first) return void (first = false);
        if (atWork()) this.gauge.worked(this.clock.now() - lastMs);
        lastMs = this.clock.now();
        this.checkPosition();
        if (lastMs >= this.batteryDueMs) this.checkBattery();
      });
    this.subscriptions.add(watch);
  }

  tellWhereabouts(): void {
    this.tell((this.told = this.whereabouts()));
  }

  private whereabouts(): Whereabouts {
    const { limits, battery } = this.vehicle;
    const pose = this.driver.pose();
    const enduranceS = Math.max(0, Math.floor(((this.gauge.fraction - battery.reserve) * battery.lastsMs) / 1000));
    return { ...(pose && { at: { x: pose.x, y: pose.y } }), speedMps: limits.speedMps, enduranceS };
  }

  /** A vehicle that stays put says so again only when its endurance has changed enough to alter a bid. */
  private tellNews(): void {
    const [now, told] = [this.whereabouts(), this.told];
    const moved = now.at && (!told?.at || groundDistanceM(now.at, told.at) > this.vehicle.shape.marginM);
    if (moved || Math.abs(now.enduranceS! - (told?.enduranceS ?? 0)) > ENDURANCE_STEP_S) this.tellWhereabouts();
  }

  private checkPosition(): void {
    const fix = this.navigator.fix();
    const airborne = this.navigator.airborne;
    // A drone that has begun to come down finishes doing so, even if its pose comes back or it drifts back in.
    if (!fix || !airborne) this.set("tracking", !fix && "its pose has stopped coming");
    const where = fix && trespass(this.vehicle, fix, 0);
    if (where || (fix && !airborne)) this.set("fence", !!where && `it is ${where}`);
  }

  close(): void {
    this.subscriptions.unsubscribe();
  }

  private checkBattery(): void {
    this.batteryDueMs = this.clock.now() + BATTERY_PERIOD_MS;
    this.tellNews();
    const { reserve, lastsMs } = this.vehicle.battery;
    const { fraction } = this.gauge;
    const left = () => `its battery is down to ${Math.round(fraction * 100)}%`;
    const needs = (homewardS: number) => reserve + ((homewardS * HOMEWARD_FACTOR + HOMEWARD_EXTRA_S) * 1000) / lastsMs;
    // The way home is found again only when it could matter. It lengthens little faster than time passes.
    const sinceS = (this.clock.now() - this.homeward.atMs) / 1000;
    if (fraction <= needs(this.homeward.seconds + 2 * sinceS)) {
      this.homeward = { seconds: this.navigator.homewardS(), atMs: this.clock.now() };
    }
    const needed = needs(this.homeward.seconds);
    if (fraction <= reserve / 2) this.set("flat", left());
    else if (fraction <= needed) this.set("battery", left());
    else if (fraction >= CHARGED_FRACTION && !this.navigator.airborne) {
      this.set("flat", false);
      this.set("battery", false);
    }
  }

  private set(trouble: Trouble, because: string | false): void {
    if (this.troubles.has(trouble) === (because !== false)) return;
    if (because === false) this.troubles.delete(trouble);
    else this.troubles.set(trouble, because);
    this.changed();
  }
}
