/** The one set of motions, made of a driver's legs. Nothing reaches the driver unchecked by fence and traffic. */
import {
  concat,
  concatMap,
  defer,
  EMPTY,
  exhaustMap,
  filter,
  finalize,
  first,
  ignoreElements,
  map,
  type Observable,
  repeat,
  takeUntil,
  takeWhile,
  tap,
} from "rxjs";
import { after, every } from "../agent/timers.js";
import { covering, type Obstacle, travelS } from "../geometry/route.js";
import { atHeight, distanceM, forbidden, groundDistanceM, pointAt, trespass } from "../geometry/shapes.js";
import type { Place, Point, Vehicle } from "../model/fleet.js";
import { type Fix, type Motion, orIfUnable, Unable } from "./driver.js";
import { LANDING_WAIT_MS } from "./neighbour.js";
import { reservePath } from "./path-reservation.js";
import { EXACT_M } from "./schedule/booking.js";
import { followItinerary } from "./schedule/journey.js";
import type { Scheduler } from "./schedule/scheduler.js";
import type { ObstacleFilter } from "./traffic.js";
import { RETRY_MS, type Way } from "./way.js";

/** How long a motion waits for a first pose. */
const LOCATE_MS = 5000;

/** What a rover expects to do at a place and after it, so that it can book the ground ahead. */
export interface Outlook {
  /** Infinity if it cannot tell. */
  readonly dwellS: number;
  readonly then: readonly { readonly place: Place; readonly speedMps?: number; readonly dwellS: number }[];
}

const now = (action: () => void): Motion =>
  defer(() => {
    action();
    return EMPTY;
  });

export class Navigator {
  /** Whether a motion has begun and the vehicle has not since been seen at rest. */
  moving = false;
  /** Whether it is on its way home. */
  homeward = false;
  /** Unknown until the first take-off or landing, and again after somebody else has flown it. */
  private flown: boolean | undefined;

  /** Where a rover stood before it made way. */
  private displacedFrom: Place | undefined;

  /** `stirred` is called whenever the vehicle is about to move. Only a rover has a `scheduler`. */
  constructor(
    private readonly way: Way,
    private readonly stirred: () => void,
    private readonly scheduler?: Scheduler,
  ) {}

  get vehicle(): Vehicle {
    return this.way.vehicle;
  }

  /** Whether it is in the air, or nothing until it has been heard from. */
  get flying(): boolean | undefined {
    const { vehicle, driver, router } = this.way;
    if (vehicle.kind !== "drone") return false;
    const fix = driver.pose();
    return driver.airborne?.() ?? this.flown ?? (fix && fix.z > (vehicle.home.z + router.floorM) / 2);
  }

  get airborne(): boolean {
    return this.flying ?? false;
  }

  /** The pose, unless it is too old to steer by. */
  fix(): Fix | undefined {
    const { driver, clock, vehicle } = this.way;
    const fix = driver.pose();
    return fix && clock.now() - fix.atMs <= vehicle.pose.timeoutMs ? fix : undefined;
  }

  /** Where it is, as a place to come back to. Nothing for a drone on the ground, which must not take off for that. */
  station(): Place | undefined {
    const here = this.way.traffic.line[0];
    if (!here || forbidden(this.way.vehicle, here)) return undefined;
    return this.way.vehicle.kind === "drone" && !this.airborne ? undefined : { name: "where it left off", ...here };
  }

  /** Another vehicle that stands at the place, or is bound for it. */
  occupant(place: Place): string | undefined {
    return this.way.traffic.occupant(pointAt(this.way.vehicle, place));
  }

  /** Whether another vehicle stands at the place, is bound for it, or may be there unheard. */
  isTaken(place: Place): boolean {
    const { traffic, vehicle } = this.way;
    const staying = traffic.obstacles().filter(({ layer, moving }) => !layer && !moving);
    return this.occupant(place) !== undefined || covering(staying, pointAt(vehicle, place)) !== undefined;
  }

  /** Climbs or sinks on the spot to `zM`, taking off if need be. */
  takeOff(zM = this.way.vehicle.cruiseM): Motion {
    return this.located((here) => {
      const to = atHeight(here, zM);
      if (this.airborne && here.z >= this.way.router.floorM - this.way.vehicle.shape.marginM) return this.travel(to);
      const { driver, vehicle } = this.way;
      // It may stand nearer to the fence than it would be sent, so only the height is judged.
      if (zM > vehicle.bounds.ceilingM) throw new Unable(`${zM} m is above the ceiling`);
      const roof = this.way.router.solidTowards(here, zM);
      if (roof) throw new Unable(`the world's ${roof.name} is over it`);
      const climb = defer(() => {
        const motion = this.airborne ? driver.goTo(to, vehicle.limits.speedMps) : driver.takeOff(zM);
        this.flown = true;
        return motion;
      });
      const reached = now(() => this.way.traffic.reached());
      const intruder = () => this.way.traffic.intruder();
      return this.move(concat(this.climbingRoom(to), this.wary(concat(climb, reached), intruder, this.takeOff(zM))));
    });
  }

  /**
   * Goes to the place. Outdoors a drone gets there by way of its own layer, unless told to go `direct`. Told to go
   * `exactly`, it also waits for others in preference to swerving, and leaves its line no more than it must.
   */
  goTo(place: Place, speedMps = Infinity, direct: boolean | "exactly" = false, outlook?: Outlook): Motion {
    const { vehicle, router } = this.way;
    const to = pointAt(vehicle, place);
    return this.located((here) => {
      const because = forbidden(vehicle, to);
      if (because) throw new Unable(`${place.name} is ${because}`);
      this.displacedFrom = undefined;
      const last = this.travel(to, speedMps, place.yawRad, outlook, direct === "exactly");
      if (vehicle.kind !== "drone") return last;
      if (!this.airborne) router.require(atHeight(here, to.z), to);
      if (vehicle.outdoors && !direct && groundDistanceM(here, to) > 2 * vehicle.shape.marginM) {
        // Over a tower, its layer is out of reach.
        const inLayer = (point: Point, motion: Motion) =>
          router.isInSolid(atHeight(point, vehicle.cruiseM)) ? EMPTY : motion;
        const onward = inLayer(to, this.travel(atHeight(to, vehicle.cruiseM), speedMps));
        return concat(this.airborne ? inLayer(here, this.takeOff()) : this.takeOff(), onward, last);
      }
      const low = !this.airborne || here.z < router.floorM - vehicle.shape.marginM;
      return low ? concat(this.takeOff(Math.max(router.floorM, Math.min(to.z, vehicle.cruiseM))), last) : last;
    });
  }

  /** Lands here, or by its refuge if the way down stays taken or nobody answers. With neither, it waits if `patient`. */
  land(patient = true): Motion {
    const { traffic, vehicle, driver, clock, router } = this.way;
    const descent: Motion = defer(() => {
      const [, corner, beyond] = traffic.line;
      const reached = now(() => traffic.reached());
      if (beyond) return concat(driver.goTo(corner!, vehicle.limits.speedMps), reached, descent);
      return concat(
        driver.land(),
        now(() => this.touchDown()),
      );
    });
    const attempt = (sinceMs: number): Motion =>
      defer(() => {
        const descend = (heeded: ObstacleFilter) => {
          // So low, it could not go aside.
          const intruder = () => (traffic.line[0]!.z < router.floorM ? undefined : traffic.intruder(heeded));
          return this.wary(descent, intruder, attempt(sinceMs));
        };
        const byRefuge = traffic.refugeIsBelow || router.isOverSolid(traffic.line[0]!);
        if (byRefuge && traffic.takeRefuge("all")) return descend("all");
        const timeUp$ = concat(after(clock, LANDING_WAIT_MS), [0]);
        let blocker: Obstacle | undefined;
        const asking = this.column(atHeight(traffic.line[0]!, vehicle.home.z)).pipe(
          tap((obstacle) => (blocker = obstacle)),
          takeUntil(timeUp$),
          ignoreElements(),
        );
        const next = () => {
          if (traffic.line.length > 1 || traffic.takeRefuge("all")) return descend("all");
          const waits = patient && !traffic.neighbours.overdue(sinceMs, blocker?.name);
          // The silent drone above is more likely to be flying than to have fallen.
          if ((!waits || traffic.neighbours.cutOff) && traffic.takeRefuge("heard")) return descend("heard");
          if (waits) return attempt(sinceMs);
          throw new Unable(
            blocker ? `${blocker.name} is in the way of its landing` : "it cannot tell that its way down is clear",
          );
        };
        return concat(asking, defer(next));
      });
    const down = () => this.move(attempt(clock.now()));
    const aside = (here: Point) => {
      const spot = router.isOverSolid(here) && !traffic.refugeIsAside && router.toOpenGround(here)?.at(-1);
      return spot ? concat(this.travel(spot).pipe(orIfUnable(() => this.stop())), this.located(down)) : down();
    };
    return defer(() => (this.airborne ? this.located(aside) : EMPTY));
  }

  goHome(): Motion {
    const { home, kind, shape } = this.way.vehicle;
    const homing = this.located((here) => {
      if (!this.airborne && groundDistanceM(here, home) <= 2 * shape.marginM) return EMPTY;
      // A landing that was broken off goes on from where it is, and does not climb back first.
      if (this.airborne && groundDistanceM(here, home) <= shape.marginM / 2) return this.land();
      const place = { name: "home", x: home.x, y: home.y, yawRad: kind === "rover" ? home.yawRad : undefined };
      return concat(this.goTo(place), this.land());
    });
    return concat(
      now(() => (this.homeward = true)),
      homing,
    ).pipe(finalize(() => (this.homeward = false)));
  }

  /** For as long as a rover has nothing to do, it moves aside whenever another vehicle needs its spot. */
  makeWay(): Motion {
    const { scheduler, way } = this;
    if (!scheduler) return EMPTY;
    const aside = this.located((here) => {
      this.displacedFrom ??= { name: "where it made way from", ...here, yawRad: way.driver.pose()!.yawRad };
      return this.move(followItinerary(way, scheduler, []));
    }).pipe(orIfUnable(() => this.stop()));
    return defer(() => {
      scheduler.setIdle(true);
      return scheduler.changed$.pipe(
        filter(() => !scheduler.agenda.void && scheduler.mayMakeWay && way.traffic.bookedM > EXACT_M),
        exhaustMap(() => aside),
        finalize(() => scheduler.setIdle(false)),
      );
    });
  }

  /** Goes back to where it was before it made way, for work that is to be done there. */
  comeBack(): Motion {
    return defer(() => (this.displacedFrom ? this.goTo(this.displacedFrom) : EMPTY));
  }

  /** Comes to rest, if it is not at rest. */
  stop(): Motion {
    const settle = now(() => this.settle());
    return defer(() => (this.moving ? concat(this.brake(), settle) : EMPTY));
  }

  /** Lands or stops at once and asks nobody, for a vehicle that cannot be trusted to go anywhere. */
  drop(): Motion {
    return defer(() => {
      if (!this.airborne) return this.stop();
      const { traffic, vehicle, driver } = this.way;
      traffic.abandon(atHeight(traffic.line[0] ?? vehicle.home, vehicle.home.z));
      return this.move(
        concat(
          driver.land(),
          now(() => this.touchDown()),
        ),
      );
    });
  }

  /** Leaves the vehicle to a pilot, or to its own stack. */
  handsOff(): Motion {
    return now(() => this.release());
  }

  /** Stops commanding the vehicle until the next motion. Others keep clear of the straight way to a call's `place`. */
  release(place?: Place): void {
    const { driver, traffic, vehicle } = this.way;
    driver.release(place ? "call" : "nobody");
    this.flown = this.displacedFrom = undefined;
    traffic.abandon(place && pointAt(vehicle, place));
    this.moving = place !== undefined;
    this.stirred();
  }

  /** The vehicle may have been left moving, so the next `stop` brakes it. */
  takeUp(): void {
    this.moving = true;
    this.stirred();
  }

  /** Called often, for as long as the vehicle is in the air or on the move. */
  tend(): void {
    this.way.traffic.tend(this.airborne);
  }

  /** How long the way home would take with nothing else about. */
  homewardS(): number {
    const { vehicle, router, driver } = this.way;
    const here = driver.pose() ?? vehicle.home;
    const start = pointAt(vehicle, { x: here.x, y: here.y });
    const overHome = atHeight(vehicle.home, start.z);
    const line = [here, start, ...(router.find(start, [overHome]) ?? [overHome]), vehicle.home];
    return line.slice(1).reduce((total, to, i) => total + travelS(vehicle.limits, line[i]!, to), 0);
  }

  private travel(to: Point, wantedMps = Infinity, yawRad?: number, outlook?: Outlook, exactly = false): Motion {
    const { way, scheduler } = this;
    const { vehicle } = way;
    const limited = (speedMps = Infinity) => Math.min(speedMps, vehicle.limits.speedMps);
    const speedMps = limited(wantedMps);
    return this.located((here) => {
      if (yawRad === undefined && distanceM(here, to) < vehicle.shape.marginM / 2) return EMPTY;
      if (!scheduler) return this.move(reservePath(way, to, speedMps, yawRad, exactly));
      const { dwellS = Infinity, then = [] } = outlook ?? {};
      const later = then.map((it) => ({ ...it, to: pointAt(vehicle, it.place), speedMps: limited(it.speedMps) }));
      return this.move(followItinerary(way, scheduler, [{ to, dwellS, speedMps, yawRad }, ...later]));
    });
  }

  /** Asks for the way straight up or down to `to` until it is granted. Emits what is in the way meanwhile. */
  private column(to: Point): Observable<Obstacle> {
    const { traffic, clock } = this.way;
    return traffic.extend([to]).pipe(
      tap((obstacle) => (traffic.intent = obstacle ? { wants: [to], blocked: true } : {})),
      repeat({ delay: () => concat(after(clock, RETRY_MS), [0]) }),
      takeWhile((obstacle) => obstacle !== undefined),
    );
  }

  private brake(): Motion {
    const { vehicle, driver } = this.way;
    return vehicle.kind === "drone" && !this.airborne ? EMPTY : driver.hold();
  }

  /** Breaks off a climb or a descent when somebody comes on to its claim, and begins `again` from rest. */
  private wary(motion: Motion, intruder: () => Obstacle | undefined, again: Motion): Motion {
    const { traffic, clock } = this.way;
    return defer(() => {
      let intruded = false;
      const intrusion$ = every(clock, RETRY_MS).pipe(filter(() => (intruded = intruder() !== undefined)));
      const rest = now(() => traffic.rest(this.airborne));
      const afterwards = () => (intruded ? concat(this.brake(), rest, after(clock, RETRY_MS), again) : EMPTY);
      return concat(motion.pipe(takeUntil(intrusion$)), defer(afterwards));
    });
  }

  private climbingRoom(to: Point): Motion {
    const { traffic, clock } = this.way;
    const sinceMs = clock.now();
    const wait = (obstacle: Obstacle) => {
      if (!traffic.neighbours.overdue(sinceMs, obstacle.name)) return;
      throw new Unable(
        `${obstacle.name} has been in the way of its take-off for ${Math.floor((clock.now() - sinceMs) / 1000)} s`,
      );
    };
    return this.column(to).pipe(tap(wait), ignoreElements());
  }

  private located(motion: (here: Point) => Motion): Motion {
    const { clock, traffic, vehicle } = this.way;
    return defer(() => {
      const untilMs = clock.now() + LOCATE_MS;
      return every(clock, RETRY_MS).pipe(
        map(() => this.fix()),
        first((fix) => fix !== undefined || clock.now() >= untilMs),
        concatMap((fix) => {
          if (!fix) throw new Unable("it has no pose");
          const where = trespass(vehicle, fix, 0);
          if (where) throw new Unable(`it is ${where}`);
          return motion(traffic.line[0]!);
        }),
      );
    });
  }

  private move(motion: Motion): Motion {
    const begin = () => {
      this.moving = true;
      this.stirred();
    };
    return concat(
      now(begin),
      motion,
      now(() => this.settle()),
    );
  }

  private touchDown(): void {
    this.flown = false;
    this.way.traffic.reached();
  }

  private settle(): void {
    this.moving = false;
    this.way.traffic.rest(this.airborne);
    this.scheduler?.settle();
  }
}
