/** Drives a rover along its itinerary. It claims each stretch once those who are to use that ground first have passed. */
import { Observable, type Subscriber, Subscription } from "rxjs";
import { every } from "../../agent/timers.js";
import { obstructing } from "../../geometry/route.js";
import { groundDistanceM, lengthM } from "../../geometry/shapes.js";
import type { Point } from "../../model/fleet.js";
import { type Motion, Unable } from "../driver.js";
import { Patience, RETRY_MS, type Way } from "../way.js";
import { type Booking, EXACT_M, LATE_S } from "./booking.js";
import { passageOf, yieldsAt } from "./encounters.js";
import type { Move } from "./itinerary.js";
import type { Stop } from "./planner.js";
import type { Scheduler } from "./scheduler.js";
import { headingRad, turnS } from "./sipp.js";

/** Beyond its braking distance, a rover holds between one and two stretches of this much travel. */
const STRETCH_S = 1.2;
/** Less than this is not worth a claim. */
const SCRAP_S = 0.15;
/** It may leave a waypoint this early, since asking takes time. */
const EARLY_S = 0.3;
/** A stack that chooses its own way takes longer to stop, and is held with this much of its claim left. */
const OWN_WAY = { stretchS: 2.4, holdS: 1 };
/** It stops this far short of ground that is another's first. */
const SHORT_M = 0.01;

class Journey {
  private asking: Subscription | undefined;
  private driving: { readonly to: Point; motion?: Subscription } | undefined;
  private turning: Subscription | undefined;
  private braking = false;
  private thinking = false;
  /** Whether it last thought on an answer, and so has asked once already since its timer went. */
  private hastened = false;
  private faced = false;
  private blocker: string | undefined;
  private readonly patience: Patience;
  private readonly speedMps: number;

  /** With no `stop`, it makes way. */
  constructor(
    private readonly way: Way,
    private readonly scheduler: Scheduler,
    private readonly stop: Stop | undefined,
    private readonly subscriber: Subscriber<never>,
  ) {
    this.patience = new Patience(way, stop?.to);
    this.speedMps = stop?.speedMps ?? way.vehicle.limits.speedMps;
    subscriber.add(() => this.patience.end());
  }

  think(hastened = false): void {
    if (this.thinking || this.subscriber.closed) return;
    [this.thinking, this.hastened] = [true, hastened];
    try {
      this.advance();
    } catch (error) {
      this.subscriber.error(error);
    }
    this.thinking = false;
  }

  /** An answer about the last itinerary must not let it move on the next. */
  rethink(): void {
    if (this.scheduler.agenda.void || !this.way.traffic.booking?.agreed) this.asking?.unsubscribe();
    this.think();
  }

  private advance(): void {
    const { way, scheduler } = this;
    const { traffic } = way;
    if (!this.stop && !scheduler.mayMakeWay) throw new Unable("it is in no mission");
    const waiting = this.asking?.closed === false;
    this.patience.see(scheduler.agenda.blocker ?? this.blocker, this.driving !== undefined, waiting);
    if (this.braking) return;
    if (this.driving && traffic.intruder()) return this.brake();
    this.drive();
    if (waiting || this.subscriber.closed) return;
    if (!scheduler.agenda.void && !this.driving && this.astray()) scheduler.discard();
    const { booking, line } = traffic;
    if (scheduler.agenda.void || !booking) return;
    const endM = scheduler.agenda.stopsM[0] ?? booking.marksM.at(-1)!;
    if (booking.claimedM >= endM - EXACT_M && line.length === 1 && !this.driving) return this.rest(booking);
    this.claim(booking, endM);
  }

  /** Whether it stands off its itinerary, or far behind it. */
  private astray(): boolean {
    const { booking, line, nowS } = this.way.traffic;
    if (!booking || line.length > 1) return !booking;
    const off = !this.way.vehicle.ownAvoidance && groundDistanceM(line[0]!, booking.pointAt(booking.claimedM)) > 1e-3;
    const endM = this.scheduler.agenda.stopsM[0] ?? booking.marksM.at(-1)!;
    return off || (booking.claimedM < endM - EXACT_M && nowS > booking.leavesS(booking.claimedM) + LATE_S);
  }

  /** It has come as far as it has a way. */
  private rest(booking: Booking): void {
    const { stop, scheduler } = this;
    if (this.turning?.closed === false) return;
    if (!stop) return this.subscriber.complete();
    if (scheduler.agenda.stopsM.length === 0) {
      // Asking tells everybody what it needs, and afterwards shows whether the one in its way still lives.
      if (booking.agreed && !this.patience.due()) return;
      this.way.traffic.neighbours.hail();
      this.ask(booking, booking.claimedM, [], scheduler.agenda.blocker);
    } else if (stop.yawRad !== undefined && !this.faced) this.steer(stop.to);
    else {
      scheduler.arrive();
      this.subscriber.complete();
    }
  }

  private claim(booking: Booking, endM: number): void {
    const { traffic, vehicle } = this.way;
    const { claimedM } = booking;
    const stretchM = this.speedMps * (vehicle.ownAvoidance ? OWN_WAY.stretchS : STRETCH_S);
    const heldM = stretchM + this.speedMps ** 2 / (2 * vehicle.limits.accelerationMps2);
    const passedM = claimedM - lengthM(traffic.line);
    if (claimedM - passedM > heldM || claimedM >= endM - EXACT_M)
      return void (booking.agreed || this.ask(booking, claimedM, []));
    const wantedM = passedM + heldM + stretchM;
    const reachM = Math.min(endM < wantedM + stretchM / 4 ? endM : wantedM, this.timelyM(booking, passedM));
    const wanted = reachM > claimedM + EXACT_M;
    const { freeM = Infinity, blocker } = wanted ? this.freeM(booking, passedM, reachM) : {};
    this.blocker = blocker ?? (wanted ? this.blocker : this.awaited(booking));
    const ahead = booking.drives(claimedM, Math.min(endM, reachM + stretchM));
    const toM = Math.min(freeM, reachM);
    const whole = toM >= endM - EXACT_M || booking.marksM.some((markM) => Math.abs(markM - toM) <= EXACT_M);
    if (wanted && toM > claimedM + (whole ? EXACT_M : this.speedMps * SCRAP_S)) this.ask(booking, toM, ahead);
    else if (!booking.agreed || (wanted && blocker && !this.hastened)) this.ask(booking, claimedM, [], blocker);
    else if (!wanted && !this.driving) this.patience.excuse();
    if (!this.driving && toM <= claimedM + this.speedMps * SCRAP_S) this.turnToLeave(booking);
  }

  /** It turns on the spot while it waits, and so is ready when its turn comes. */
  private turnToLeave(booking: Booking): void {
    const { traffic, driver, vehicle } = this.way;
    const next = booking.itinerary.waypoints[booking.legAt(booking.claimedM) + 1]!;
    const [here, onward] = traffic.line;
    if (onward || vehicle.ownAvoidance || this.turning?.closed === false) return;
    const yawRad = headingRad(driver.pose()!, next);
    if (turnS(vehicle.limits, driver.pose()!.yawRad, yawRad) === 0) return;
    this.turning = driver
      .goTo(here!, this.speedMps, yawRad)
      .subscribe({ error: (error) => this.subscriber.error(error) });
    this.subscriber.add(this.turning);
  }

  /** How far the itinerary lets it claim by now. Running ahead would take the turn of one who has yet to book. */
  private timelyM(booking: Booking, passedM: number): number {
    const { traffic, vehicle, driver } = this.way;
    if (traffic.neighbours.all.size === 0) return Infinity;
    const { waypoints } = booking.itinerary;
    const { nowS } = traffic;
    const horizonS = 3 * (vehicle.ownAvoidance ? OWN_WAY.stretchS : STRETCH_S);
    for (let i = booking.legAt(booking.claimedM); i < waypoints.length - 1; i++) {
      const [markM, at] = [booking.marksM[i]!, waypoints[i]!];
      if (markM < booking.claimedM - EXACT_M) continue;
      const yawRad = markM - passedM > EXACT_M ? headingRad(waypoints[i - 1]!, at) : driver.pose()!.yawRad;
      const turningS = turnS(vehicle.limits, yawRad, headingRad(at, waypoints[i + 1]!));
      const waits = at.leaveS - turningS > at.arriveS + EARLY_S;
      if (waits && nowS + (markM - passedM) / this.speedMps + turningS + EARLY_S < at.leaveS)
        return Math.min(markM, booking.dueM(nowS + horizonS));
    }
    return booking.dueM(nowS + horizonS + Math.PI / vehicle.limits.turnRadps / 2);
  }

  /** How far it may go before it comes to ground that another is to use first, and which other. */
  private freeM(booking: Booking, passedM: number, reachM: number): { freeM: number; blocker?: string } {
    const { claimedM, marksM } = booking;
    const drives = booking.drives(claimedM, Math.min(reachM, marksM.at(-1)!));
    let [freeM, blocker]: [number, string | undefined] = [Infinity, undefined];
    for (const { name, passages } of this.way.traffic.neighbours.schedule().others) {
      let leastM = Infinity;
      for (const drive of drives) {
        for (const passage of passages) {
          const share = yieldsAt(drive, passage);
          if (share !== undefined) leastM = Math.min(leastM, drive.fromM + share * groundDistanceM(drive.a, drive.b));
        }
      }
      if (leastM - SHORT_M >= freeM) continue;
      // One that is on that ground already does better to get off it.
      const inner = passages.map((it) => passageOf(it, name, it.apartM - 2 * SHORT_M));
      const held = booking.drives(passedM, claimedM + SHORT_M);
      if (held.some((drive) => inner.some((it) => yieldsAt(drive, it) !== undefined))) continue;
      [freeM, blocker] = [leastM - SHORT_M, name];
    }
    return { freeM, blocker };
  }

  /** For whom it has booked a wait: the last to use the ground ahead before it does. */
  private awaited(booking: Booking): string | undefined {
    if (this.driving) return undefined;
    if (this.scheduler.agenda.blocker) return this.scheduler.agenda.blocker;
    const drives = booking.drives(
      booking.claimedM,
      booking.marksM[booking.legAt(booking.claimedM) + 2] ?? booking.marksM.at(-1)!,
    );
    const { others } = this.way.traffic.neighbours.schedule();
    const before = others.flatMap(({ passages }) =>
      passages.filter((it) => drives.some((drive) => yieldsAt(drive, it) !== undefined)),
    );
    const last = before.sort((a, b) => a.toS - b.toS).at(-1)?.name;
    this.scheduler.agenda.blocker = last;
    return last;
  }

  private ask(booking: Booking, toM: number, ahead: readonly Move[], blocker?: string): void {
    const { traffic } = this.way;
    const stretch = booking.drives(booking.claimedM, toM).map(({ b }) => b);
    const asking = (this.asking = new Subscription());
    this.subscriber.add(asking);
    asking.add(
      traffic.extend(stretch, { ahead, blocker }).subscribe({
        error: (error) => this.subscriber.error(error),
        next: (obstacle) => {
          asking.unsubscribe();
          if (obstacle) this.blocker = obstacle.name;
          else if (stretch.length > 0)
            [booking.claimedM, this.blocker, this.scheduler.agenda.blocker] = [toM, undefined, undefined];
          this.drive();
          // The answer may show that the one ahead has passed, which is worth acting on at once.
          if (blocker && !obstacle && !this.hastened) this.think(true);
        },
      }),
    );
  }

  private drive(): void {
    const { traffic, vehicle, driver, clock } = this.way;
    const { line, booking } = traffic;
    const to = line[1];
    if (!to || this.braking) return;
    if (!vehicle.ownAvoidance || !booking) return this.steer(to);
    // The stack is given each whole leg, since a point part of the way along may lie in a wall that only it knows of.
    const leg = booking.legAt(booking.claimedM);
    const whole = line.length > 2 || booking.claimedM - booking.marksM[leg]! <= EXACT_M;
    // Off its own claim, it must keep off the others'.
    const room = traffic.strayed ? "obstacles" : "intrusions";
    const rovers = [...traffic.neighbours.all.values()].flatMap((it) => it[room](clock.now()));
    const blocker = obstructing(rovers, { ...driver.pose()!, z: to.z }, to);
    if (blocker) return this.brake();
    if (whole) this.steer(to);
    else if (lengthM(line) > this.speedMps * OWN_WAY.holdS) this.steer(booking.pointAt(booking.marksM[leg + 1]!));
    else if (this.driving) this.brake();
  }

  private steer(to: Point): void {
    const { way, stop } = this;
    if (this.driving && groundDistanceM(to, this.driving.to) <= EXACT_M) return;
    this.driving?.motion?.unsubscribe();
    this.turning?.unsubscribe();
    const driving: typeof this.driving = (this.driving = { to });
    const last = stop && groundDistanceM(to, stop.to) <= EXACT_M;
    driving.motion = way.driver.goTo(to, this.speedMps, last ? stop.yawRad : undefined).subscribe({
      error: (error) => this.subscriber.error(error),
      complete: () => {
        [this.driving, this.faced] = [undefined, !!last];
        way.traffic.reached();
        this.think();
      },
    });
    this.subscriber.add(driving.motion);
  }

  /** Gives up the claim, and goes on from where it comes to rest. */
  private brake(): void {
    const { traffic, driver } = this.way;
    this.driving?.motion?.unsubscribe();
    this.asking?.unsubscribe();
    [this.driving, this.braking] = [undefined, true];
    const complete = () => {
      traffic.rest(false);
      this.braking = false;
      this.scheduler.discard();
    };
    this.subscriber.add(driver.hold().subscribe({ complete, error: (error) => this.subscriber.error(error) }));
  }
}

/** To the first of the stops, or with none to the end of the itinerary. */
export function followItinerary(way: Way, scheduler: Scheduler, stops: readonly Stop[]): Motion {
  return new Observable((subscriber) => {
    if (stops[0]) {
      way.router.require(way.traffic.line[0]!, stops[0].to);
      scheduler.setOut(stops);
    }
    const journey = new Journey(way, scheduler, stops[0], subscriber);
    subscriber.add(scheduler.changed$.subscribe(() => journey.rethink()));
    subscriber.add(
      () => (stops[0] ? scheduler.agenda.mode === "travelling" : way.traffic.bookedM > 0) && scheduler.breakOff(),
    );
    return every(way.clock, RETRY_MS).subscribe(() => journey.think());
  });
}
