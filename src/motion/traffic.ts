/**
 * Keeps vehicles apart. Each moves only along a line that it has claimed, and a claim grows only after the other
 * vehicles have answered with their own and none is too near. Of two that ask at once, at least one therefore sees the
 * other's claim in an answer, whatever the link loses or delays: a bad link slows traffic and cannot endanger it.
 */
import { catchError, concatMap, defer, EMPTY, Observable, of, type Subscription, tap } from "rxjs";
import { covering, type Obstacle, obstructingLine, type Router } from "../geometry/route.js";
import { atHeight, distanceM, lengthM, nearestOn, straightened } from "../geometry/shapes.js";
import type { Point } from "../model/fleet.js";
import type { Beacon, BeaconLink } from "./beacon.js";
import type { Track } from "./forecast.js";
import { inHomeColumn, inOwnAir } from "./layers.js";
import { Neighbourhood, type PollPorts } from "./neighbourhood.js";
import { findRefuge, isStraightDown } from "./refuge.js";
import { Booking } from "./schedule/booking.js";
import type { Itinerary, Move } from "./schedule/itinerary.js";

/** How often a hovering drone looks to its refuge, and a vehicle that Muster is not steering says where it is. */
const TEND_MS = 400;

export interface TrafficPorts extends PollPorts {
  readonly beacons: BeaconLink;
  readonly router: Router;
  position(): Point | undefined;
  /** Whether the position is new enough to steer by. */
  located(): boolean;
}

/** Whether to mind the ground on which a silent drone may have fallen, or only vehicles that are heard. */
export type ObstacleFilter = "all" | "heard";

/** What a vehicle is asking for: more of its way, and a refuge from the end of that. */
interface Request {
  readonly points: readonly Point[];
  readonly refuge?: readonly Point[];
}

/** For a rover: the way on from its claim, of which it wants news, and who it is waiting for. */
interface Interest {
  readonly ahead: readonly Move[];
  readonly blocker?: string;
}

export class Traffic {
  /** A rover's itinerary. It has none before it first hears of another vehicle, or while it is adrift. */
  booking: Booking | undefined;
  /** What the vehicle means to do once past its claim. It goes out with the next beacon. */
  intent: Pick<Beacon, "wants" | "blocked"> = {};
  readonly neighbours: Neighbourhood;
  private held: Point[] = [];
  /** From the end of `held` to the ground. Empty for a rover, and for a drone that has none. */
  private refuge: readonly Point[] = [];
  private request: Request | undefined;
  private adrift = false;
  /** The claim that it had when its pose stopped coming. It may have run on to anywhere along that. */
  private lostOn: readonly Point[] | undefined;
  private serial = 0;
  private tending: Subscription | undefined;
  private tendAtMs = -Infinity;
  private readonly listening: Subscription;

  constructor(private readonly ports: TrafficPorts) {
    this.neighbours = new Neighbourhood(ports, (extra, withItinerary) => this.announce(extra, withItinerary));
    this.listening = ports.beacons.beacons$.subscribe((beacon) => this.neighbours.hear(beacon));
  }

  /** The claim: from where the vehicle is, to where it must stop. */
  get line(): readonly Point[] {
    const at = this.ports.position();
    const [first, next] = this.held;
    if (at && first && next) this.held[0] = this.adrift ? at : nearestOn(first, next, at);
    // A claim stays put while the vehicle wavers about it, or the margins would wear away.
    else if (at && (!first || distanceM(at, first) > this.ports.vehicle.shape.marginM)) {
      if (first && this.refuge.length > 0) this.refuge = [first, ...this.refuge];
      this.held = [at];
    }
    return this.held;
  }

  /** The claim, and the way that the vehicle means to go on from there. */
  get route(): readonly Point[] {
    const ahead = this.booking?.unclaimed().map((it) => atHeight(it, this.ports.vehicle.home.z));
    return straightened([...this.held, ...(ahead ?? this.intent.wants ?? [])]);
  }

  /** The time on the schedule's clock. */
  get nowS(): number {
    return this.neighbours.nowS;
  }

  /** The time that it has got to in its itinerary. */
  get passedS(): number {
    return this.booking!.dueS(this.booking!.claimedM - lengthM(this.line));
  }

  /** How much of its itinerary it has yet to drive. */
  get bookedM(): number {
    const { booking } = this;
    return booking ? booking.marksM.at(-1)! - booking.claimedM + lengthM(this.line) : 0;
  }

  /** Whether it has a pose, and is in Muster's hands. */
  get steered(): boolean {
    return this.line.length > 0 && !this.adrift;
  }

  /** Whether a stack that chooses its own way has taken it off its claim. */
  get strayed(): boolean {
    const { vehicle, position } = this.ports;
    const [at, [from]] = [position(), this.line];
    return vehicle.ownAvoidance && at !== undefined && distanceM(at, from!) > vehicle.shape.marginM / 2;
  }

  /** Takes up an itinerary that begins with the claim. Unless it is to be told `now`, the next request tells it. */
  book(draft: Omit<Itinerary, "id" | "witnesses">, now: boolean): Booking {
    this.tending?.unsubscribe();
    this.booking = new Booking(this.stamp(draft), lengthM(this.line), this.ports.vehicle.home.z);
    if (now) this.announce({}, true);
    return this.booking;
  }

  /** Asks everybody about an itinerary that has only been told, and so learns if one in its way has fallen silent. */
  confirm(): void {
    if (!this.booking?.agreed && this.tending?.closed !== false) this.askAside(this.extend([]));
  }

  /** What is in the way of going on from the end of the claim through `points`. Its own air crosses others' layers. */
  obstacles(points?: readonly Point[]): Obstacle[] {
    const nowMs = this.ports.clock.now();
    const obstacles = [...this.neighbours.bystanders];
    for (const other of this.neighbours.all.values()) obstacles.push(...other.obstacles(nowMs));
    const own = points && inOwnAir(this.ports.vehicle, this.line.at(-1)!, points);
    return own ? obstacles.filter(({ layer }) => !layer) : obstacles;
  }

  tracks(): Track[] {
    const nowMs = this.ports.clock.now();
    return [...this.neighbours.all.values()].map((other) => other.track(nowMs));
  }

  /** The ways that blocked vehicles would take: those with the right of way over this one, or all. */
  wanted(all: boolean): Obstacle[] {
    return [...this.neighbours.all.values()].flatMap((other) => (all || other.outranks ? other.wanted(true) : []));
  }

  /** A vehicle that has come on to the claim without asking: under a pilot, by falling, or with no pose. */
  intruder(heeded: ObstacleFilter = "all"): Obstacle | undefined {
    const [from, ...points] = this.line;
    return obstructingLine(this.intrusions(heeded), from!, points);
  }

  /** Another vehicle that stands at the place, or is bound for it. */
  occupant(place: Point): string | undefined {
    return covering(
      [...this.neighbours.bystanders, ...[...this.neighbours.all.values()].map((it) => it.destination())],
      place,
    )?.name;
  }

  /** A member of this vehicle's crew whose post is too near to `place` for both to be there together. */
  crewmateAt(place: Point): Obstacle | undefined {
    if (!this.ports.standing()?.together) return undefined;
    return covering(
      [...this.neighbours.all.values()].flatMap((other) => other.post()),
      place,
    );
  }

  /**
   * Asks to go on from the end of the claim through `points`, and emits what is in the way, or nothing once they are
   * part of the claim. Fails with `Unable` if it has waited too long for a vehicle that it cannot do without.
   */
  extend(points: readonly Point[], interest?: Interest): Observable<Obstacle | undefined> {
    return new Observable((subscriber) => {
      this.tending?.unsubscribe();
      this.adrift = false;
      const wish = this.requestFor(points);
      const known = this.inTheWay(wish);
      // Even when it is known to be blocked it asks, with nothing added, since what it knows may be stale.
      const request = (this.request = known ? this.requestFor([]) : wish);
      const ownAir = inOwnAir(this.ports.vehicle, this.line.at(-1)!, request.points);
      const round = (last: boolean): void => {
        const next = (agreed: boolean) => {
          const obstacle = this.inTheWay(request);
          // Of two that asked at once, the one with the right of way gives the other time to withdraw.
          if (obstacle && !last && this.neighbours.all.get(obstacle.name)?.outranks === false) return round(true);
          this.request = undefined;
          if (!obstacle) this.grant(request, agreed);
          else if (!this.booking) this.announce();
          subscriber.next(known ?? (points.length > 0 ? obstacle : undefined));
          subscriber.complete();
        };
        const asking = this.booking ? this.consult(points, interest) : this.neighbours.poll(ownAir);
        subscriber.add(asking.subscribe({ next, error: (error) => subscriber.error(error) }));
      };
      round(false);
      return () => {
        if (this.request === request) this.request = undefined;
      };
    });
  }

  get refugeIsBelow(): boolean {
    return isStraightDown(this.line[0]!, this.refuge);
  }

  /** Whether its refuge goes aside before it goes down. */
  get refugeIsAside(): boolean {
    return this.refuge.length > 0 && !this.refugeIsBelow;
  }

  /** Makes the refuge part of the claim, if it has one and nobody has come on to it. */
  takeRefuge(heeded: ObstacleFilter): boolean {
    const { line, refuge } = this;
    if (refuge.length === 0 || obstructingLine(this.intrusions(heeded), line.at(-1)!, refuge)) return false;
    this.tending?.unsubscribe();
    this.held = [...line, ...refuge];
    this.refuge = refuge.slice(-1);
    return true;
  }

  /**
   * Keeps a hovering drone's refuge near, clear, and out of others' way. Keeps asking after any drone that could fall on
   * to its way down. Tells where a vehicle has drifted to.
   */
  tend(airborne: boolean): void {
    const nowMs = this.ports.clock.now();
    if (nowMs < this.tendAtMs || this.request) return;
    this.tendAtMs = nowMs + TEND_MS;
    if (this.adrift || this.strayed) return void this.announce();
    if (!airborne || this.line.length === 0) return;
    if (this.line.length > 1) {
      if (this.tending?.closed !== false && this.overflown(this.line)) this.askAside(this.neighbours.poll(true));
      return;
    }
    // A refuge that is missing or roundabout may be so for a reason that has gone, which only asking can show.
    if (!this.refugeIsBelow || this.requestFor([]).refuge || this.overflown([...this.line, ...this.refuge]))
      this.askAside(this.extend([]));
  }

  /** Muster no longer steers the vehicle, or is sending it `to` a place whatever the others say. */
  abandon(to?: Point): void {
    this.noteIfLost();
    this.tending?.unsubscribe();
    this.held = [...this.line.slice(0, 1), ...(to ? [to] : [])];
    [this.adrift, this.refuge, this.intent, this.booking] = [true, [], {}, undefined];
    this.announce();
  }

  /** The vehicle has come to the next corner of its claim. */
  reached(): void {
    if (this.held.length > 1) this.held.shift();
  }

  /** The vehicle stands still. The rest of its claim is kept only as the way to its refuge. */
  rest(airborne: boolean): void {
    this.noteIfLost();
    const [here, ...ahead] = this.line;
    if (this.booking) this.booking.claimedM -= lengthM(this.line);
    const way = airborne && this.refuge.length > 0 ? [...ahead, ...this.refuge] : [];
    this.refuge = here && isStraightDown(here, way) ? way.slice(-1) : way;
    this.held = here ? [here] : [];
    [this.adrift, this.intent] = [false, {}];
    this.announce(this.booking?.witnessed && this.ports.located() ? { to: this.booking.itinerary.witnesses } : {});
  }

  close(): void {
    this.tending?.unsubscribe();
    this.listening.unsubscribe();
  }

  /** A question that no motion waits on, and that any motion's own question ends. */
  private askAside(asking: Observable<unknown>): void {
    this.tending = asking.pipe(catchError(() => EMPTY)).subscribe();
  }

  private stamp(draft: Omit<Itinerary, "id">): Itinerary {
    const witnesses = this.ports.vehicle.ownAvoidance ? undefined : this.neighbours.witnesses();
    return { ...draft, id: this.nextSerial(), witnesses };
  }

  /**
   * A rover asks everybody about a new itinerary. From then on only those who could come near need hear of its claims,
   * and its witnesses, who can tell where it stopped if it falls silent.
   */
  private consult(points: readonly Point[], { ahead = [], blocker }: Partial<Interest> = {}): Observable<boolean> {
    const { neighbours } = this;
    const booking = this.booking!;
    const everybody = defer(() => {
      if (booking.agreed && !booking.itinerary.witnesses) return neighbours.poll(false);
      if (booking.agreed) booking.itinerary = this.stamp(booking.itinerary);
      const { itinerary } = booking;
      booking.witnessed = false;
      const agree = () => {
        booking.agreed = true;
        booking.witnessed = itinerary.witnesses?.every((name) => !neighbours.all.get(name)!.excused) ?? false;
      };
      return neighbours.poll(false, { itinerary }).pipe(tap(agree));
    });
    if (!booking.witnessed || neighbours.outnumber(booking.itinerary.witnesses!)) return everybody;
    const near = points.length > 0 ? neighbours.concerned(ahead) : [];
    const witnesses = points.length > 0 ? booking.itinerary.witnesses! : [];
    const awaited = blocker && neighbours.all.get(blocker)?.excused === false ? [blocker] : [];
    return neighbours
      .consult([...near, ...witnesses, ...awaited])
      .pipe(concatMap((all) => (all ? of(true) : everybody)));
  }

  private intrusions(heeded: ObstacleFilter): Obstacle[] {
    const nowMs = this.ports.clock.now();
    const all: Obstacle[] = [];
    for (const other of this.neighbours.all.values()) for (const it of other.intrusions(nowMs)) all.push(it);
    return heeded === "all" ? all : all.filter(({ presumed }) => !presumed);
  }

  private overflown([from, ...points]: readonly Point[]): boolean {
    const shadows = [...this.neighbours.all.values()].flatMap((other) => other.shadow());
    return obstructingLine(shadows, from!, points) !== undefined;
  }

  private noteIfLost(): void {
    if (!this.ports.located() && this.held.length > 0) this.lostOn ??= [...this.held];
  }

  /** Where a vehicle with no pose may be: on the ground below its last claim, or while `adrift` on the way there. */
  private whereLost(): Point[][] {
    if (this.ports.located()) this.lostOn = undefined;
    if (!this.lostOn) return [];
    const ground = this.lostOn.map((it) => atHeight(it, this.ports.vehicle.home.z));
    return [this.adrift ? [...this.lostOn, ...ground.reverse(), this.lostOn[0]!] : ground];
  }

  /** With no points, it has a refuge only if that is better than the present one. */
  private requestFor(points: readonly Point[]): Request {
    const { vehicle, router } = this.ports;
    const end = points.at(-1) ?? this.line.at(-1)!;
    if (vehicle.kind !== "drone" || (points.length === 0 && this.refuge.length === 0 && end.z < router.floorM))
      return { points };
    const others = [...this.neighbours.all.values()];
    const denied = this.wanted(true);
    const inTheWay = (way: readonly Point[]) => obstructingLine(denied, way.at(-2) ?? end, way.slice(-1)) !== undefined;
    const spoiled = points.length === 0 && obstructingLine(this.intrusions("all"), end, this.refuge) !== undefined;
    const kept = points.length === 0 && this.refuge.length > 0 && !spoiled && !inTheWay(this.refuge);
    if (kept && isStraightDown(end, this.refuge)) return { points };
    const shunned = points.length > 0 ? [others.flatMap((other) => other.wanted(false)), denied] : [denied];
    const obstacles = this.obstacles().filter(({ layer }) => !layer || !inHomeColumn(vehicle, end));
    const refuge = findRefuge(router, end, obstacles, shunned);
    const better = refuge && (kept ? refuge.length < this.refuge.length && !inTheWay(refuge) : !inTheWay(refuge));
    return { points, refuge: points.length > 0 || this.refuge.length === 0 || spoiled || better ? refuge : undefined };
  }

  /** A drone needs a refuge wherever it could stop, other than in its own air, from where it can always go home. */
  private inTheWay({ points, refuge }: Request): Obstacle | undefined {
    const { vehicle } = this.ports;
    const from = this.line.at(-1)!;
    const obstacles = this.obstacles(points);
    const onTheWay = obstructingLine(obstacles, from, points);
    if (onTheWay || vehicle.kind !== "drone" || inOwnAir(vehicle, from, points)) return onTheWay;
    const end = points.at(-1) ?? from;
    return obstructingLine(obstacles, end, refuge ?? (points.length > 0 ? [atHeight(end, vehicle.home.z)] : []));
  }

  /** A refuge outside its own air counts only if every neighbour has `agreed`, or could be done without. */
  private grant({ points, refuge }: Request, agreed: boolean): void {
    const end = points.at(-1) ?? this.held.at(-1)!;
    const own = refuge && inOwnAir(this.ports.vehicle, end, refuge);
    const obstacles = () => this.obstacles().filter(({ layer }) => !layer || !own);
    if (refuge && (agreed || own) && !obstructingLine(obstacles(), end, refuge)) this.refuge = refuge;
    else if (points.length > 0) this.refuge = [];
    this.held = straightened([...this.held, ...points]);
    // Whoever wanted the old refuge's room is waiting for this.
    if (points.length === 0 && refuge) this.announce();
  }

  /** Counting from the clock keeps serials growing across a restart. */
  private nextSerial(): number {
    return (this.serial = Math.max(this.serial + 1, Math.floor(this.ports.clock.now() * 1000)));
  }

  private announce(extra?: Partial<Beacon>, withItinerary = false): number {
    const { beacons, vehicle, standing, position } = this.ports;
    if (this.neighbours.empty) return this.serial;
    const serial = this.nextSerial();
    const { line, request, adrift, booking } = this;
    const claim = line.length > 0 ? [...line, ...(request?.points ?? [])] : [vehicle.start];
    const refuges = [
      ...(this.refuge.length > 0 ? [[line.at(-1)!, ...this.refuge]] : []),
      ...(request?.refuge ? [[claim.at(-1)!, ...request.refuge]] : []),
      ...this.whereLost(),
      ...(this.strayed ? [[position()!, line[1] ?? line[0]!]] : []),
    ];
    const { autonomous, together } = standing() ?? {};
    const flags = { ...(adrift && { adrift }), ...(autonomous && { autonomous }), ...(together && { together }) };
    const beacon: { -readonly [Key in keyof Beacon]: Beacon[Key] } = { from: vehicle.name, serial, claim };
    if (refuges.length > 0) beacon.refuges = refuges;
    if (booking) {
      beacon.progress = { id: booking.itinerary.id, passedS: this.passedS };
      if (withItinerary) beacon.itinerary = booking.itinerary;
      if (withItinerary || extra?.itinerary) beacon.nowS = this.nowS;
    }
    beacons.send(Object.assign(beacon, flags, this.intent, extra));
    return serial;
  }
}
