/**
 * Keeps one rover's itinerary true, and clear of the others'. Whoever plans last fits in with all that is booked, so the
 * itineraries give every piece of ground one order of passing, and that order has no circle of waiting in it. A rover
 * that cannot keep to its own books what it will do instead, and those whom that crosses plan again.
 */
import { Subject, type Subscription } from "rxjs";
import type { Clock } from "../../agent/ports.js";
import { covering, type Obstacle, type Router } from "../../geometry/route.js";
import { atHeight, groundDistanceM, plannedSeparation } from "../../geometry/shapes.js";
import type { Standing } from "../../kernel/io.js";
import type { Fleet, Vehicle } from "../../model/fleet.js";
import type { Neighbour } from "../neighbour.js";
import type { Traffic } from "../traffic.js";
import { Agenda } from "./agenda.js";
import { type Booking, EXACT_M } from "./booking.js";
import type { Demanded } from "./demands.js";
import { type Draft, Drafter, WORTH_S } from "./drafter.js";
import { clashS, passageOf } from "./encounters.js";
import { type Itinerary, movesOf, standingAt, type Waypoint } from "./itinerary.js";
import { LayBys } from "./lay-bys.js";
import type { Participant } from "./participant.js";
import { Planner, type Stop } from "./planner.js";
import { driveS, GAP_S, headingRad } from "./sipp.js";

/** It books this much longer at a stop than it expects to stay, which covers the hand-off to its next step. */
const HAND_OFF_S = 0.3;
/** How long past its time it stays at a stop before it tells the others. */
const OVERSTAY_S = 1;
/** A longer stay is not booked, since others would wait for it where they could go round. */
const LONGEST_DWELL_S = 120;
/** Rovers that must all plan again take turns this far apart, so that each hears the last. */
const TURN_MS = 45;
const FREE_UPSETS = 4;
/** How often one with no way looks for one, though nobody in its way has stirred. */
const RETRY_MS = 2000;
/** A booked wait that is worth another look, once those who planned at the same time have settled. */
const LONG_WAIT_S = 20;

export interface SchedulerPorts {
  readonly fleet: Fleet;
  readonly vehicle: Vehicle;
  readonly clock: Clock;
  readonly router: Router;
  readonly traffic: Traffic;
  yawRad(): number;
  standing(): Standing | undefined;
  /** Whether it has a step in hand. */
  working(): boolean;
  /** Whether it may move with no step in hand. */
  inMission(): boolean;
}

export class Scheduler {
  readonly agenda = new Agenda();
  /** Emits when the itinerary has changed, or must. */
  readonly changed$ = new Subject<void>();
  /** The itineraries of others that a later one has crossed. */
  private readonly outdated = new Set<Itinerary>();
  /** How many times in quick succession its itinerary has been crossed. */
  private upsets = { count: 0, atMs: -Infinity };
  private timer: { readonly atMs: number; readonly cancel: () => void } | undefined;
  private readonly layBys: LayBys;
  private readonly listening: Subscription;

  constructor(private readonly ports: SchedulerPorts) {
    const { fleet, vehicle, router, traffic } = ports;
    const rovers = [...fleet.vehicles.values()].filter(({ kind }) => kind === "rover");
    const widestM = Math.max(...[vehicle, ...rovers].map((it) => plannedSeparation(vehicle.shape, it.shape).acrossM));
    const kept = [...fleet.places.values(), ...fleet.chargers].map((it) => atHeight(it, vehicle.home.z));
    this.layBys = new LayBys(router, widestM, kept);
    this.listening = traffic.neighbours.changed$.subscribe((other) => this.hear(other));
  }

  get mayMakeWay(): boolean {
    return this.ports.inMission();
  }

  /** Sets out for the first stop. The others are where it expects to go next. */
  setOut(stops: readonly Stop[]): void {
    const { traffic, standing } = this.ports;
    const dwell = ({ dwellS }: Stop) => (standing()?.together || dwellS > LONGEST_DWELL_S ? Infinity : dwellS);
    const booked = this.agenda.stopsM.length > 0 && groundDistanceM(this.agenda.stops[0]!.to, stops[0]!.to) === 0;
    const offS = booked ? Math.abs(traffic.nowS - this.agenda.readyS) : Infinity;
    const expected = stops.map((stop) => ({ ...stop, dwellS: dwell(stop) + HAND_OFF_S }));
    this.agenda.setOut(expected, traffic.nowS);
    if (offS <= OVERSTAY_S) return;
    this.agenda.unbook();
    this.review();
  }

  arrive(): void {
    const { agenda, ports } = this;
    agenda.arrive(ports.traffic.nowS);
    if (agenda.readyS < Infinity) this.reviewIn(1000 * (agenda.readyS - ports.traffic.nowS + OVERSTAY_S));
  }

  /** It has nothing to do, or has something again. */
  setIdle(idle: boolean): void {
    if (idle || this.agenda.mode === "idle") this.agenda.mode = idle ? "idle" : "held";
    this.reviewIn(1000 * HAND_OFF_S);
  }

  /** It will go no farther along its itinerary. */
  breakOff(): void {
    if (this.agenda.mode === "travelling") this.agenda.mode = "held";
    this.agenda.clear();
    [this.agenda.void, this.agenda.blocker] = [true, undefined];
    this.reviewIn(1000 * HAND_OFF_S);
  }

  /** It is not where its itinerary has it. */
  discard(): void {
    this.agenda.void = true;
    this.review();
  }

  /** Its vehicle has come to rest. */
  settle(): void {
    const { booking } = this.ports.traffic;
    if (booking && (booking.claimed || this.agenda.readyS > -Infinity)) return;
    this.agenda.void = true;
    this.reviewIn(0);
  }

  close(): void {
    this.timer?.cancel();
    this.listening.unsubscribe();
  }

  private hear(other: Neighbour): void {
    const { traffic, clock } = this.ports;
    const { booking } = traffic;
    if (!booking) return this.reviewIn(0);
    // It will plan again when its turn comes.
    if (this.agenda.void && this.timer) return;
    const theirs = other.participant();
    if (
      theirs ? this.yieldsTo(theirs, booking, other.outranks) : this.runsInto(other.obstacles(clock.now()), booking)
    ) {
      this.agenda.void = true;
      this.changed$.next();
      // By then it has heard all who planned at the same moment.
      return this.reviewIn(0, () => this.reviewIn(this.waitAfter(other)));
    }
    const gains = this.agenda.stopsM.length === 0 || booking.leavesS(booking.claimedM) > traffic.nowS + 2 * WORTH_S;
    if ((other.name === this.agenda.blocker && gains) || booking.restsOn(theirs?.demands ?? other.wanted(true)))
      this.reviewIn(0);
  }

  /** Of two that planned at the same moment, the one with the right of way keeps its itinerary. Otherwise the later does. */
  private yieldsTo({ passages, itinerary }: Participant, booking: Booking, outranks: boolean): boolean {
    const mine = movesOf(booking.itinerary, this.ports.traffic.passedS);
    // Those that stand too near already may part.
    const nowM = groundDistanceM(mine[0]!.a, passages[0]!.a);
    const tight = passages.map((it) =>
      nowM < it.apartM ? passageOf(it, it.name, Math.max(0.98 * nowM, it.apartM / 2)) : it,
    );
    const crossed = tight.filter((it) => mine.some((move) => clashS(move, it, GAP_S / 2)));
    const mustStay = itinerary.goal?.dueS === undefined || crossed[0]?.fromS === -Infinity;
    return crossed.length > 0 && (booking.agreed || outranks || mustStay);
  }

  /** Two that keep planning at the same moment draw further apart each time, until one hears the other first. */
  private waitAfter(culprit: Neighbour): number {
    const nowMs = this.ports.clock.now();
    this.upsets = { count: nowMs - this.upsets.atMs < RETRY_MS ? this.upsets.count + 1 : 0, atMs: nowMs };
    const backsOff = culprit.outranks ? Math.max(0, this.upsets.count - FREE_UPSETS) : 0;
    return TURN_MS * (this.turnAfter(culprit) + backsOff);
  }

  /** Notes who else must plan again because of the `culprit`, and gives how many of them go before this rover. */
  private turnAfter(culprit: Neighbour): number {
    const { neighbours, booking } = this.ports.traffic;
    if (!booking) return 0;
    const { passedS } = this.ports.traffic;
    const cause = culprit.participant();
    const ownS = cause?.crossedAtS(movesOf(booking.itinerary, passedS), GAP_S / 2) ?? 0;
    let before = 0;
    for (const other of neighbours.all.values()) {
      const theirs = other.participant();
      const wins = other.name <= culprit.name && other.plannedWith(culprit);
      const atS = theirs && !wins ? cause?.crossedAtS(theirs.passages, GAP_S / 2) : undefined;
      if (atS !== undefined) this.outdated.add(theirs!.itinerary);
      const first =
        atS === undefined
          ? other.outranks && other.plannedWith(culprit)
          : atS < ownS || (atS === ownS && other.outranks);
      if (first && other !== culprit) before++;
    }
    return before;
  }

  private runsInto(obstacles: readonly Obstacle[], booking: Booking): boolean {
    const still = obstacles.filter(({ moving, layer }) => !moving && !layer);
    return booking
      .drives(booking.claimedM, booking.marksM.at(-1)!)
      .some(({ a, b }) => covering(still, atHeight(a, b.z), b));
  }

  private reviewIn(delayMs: number, review = () => this.review()): void {
    const { clock } = this.ports;
    const atMs = clock.now() + Math.max(1, delayMs);
    if (this.timer && this.timer.atMs <= atMs) return;
    this.timer?.cancel();
    const cancel = clock.at(atMs, () => {
      this.timer = undefined;
      review();
    });
    this.timer = { atMs, cancel };
  }

  /** Books what it should now do, unless that is what it has booked. */
  private review(): void {
    const { traffic, router } = this.ports;
    if (!traffic.steered) return;
    const prefix = this.prefix();
    const [last, before] = [prefix.at(-1)!, prefix.at(-2)];
    const { nowS } = traffic;
    const { others: all, obstacles } = traffic.neighbours.schedule();
    const others = all.map((it) => (this.outdated.has(it.itinerary) ? it.replanning(nowS) : it));
    this.outdated.clear();
    const planner = new Planner(
      { router, layBys: this.layBys, others, obstacles },
      {
        from: atHeight(last, router.vehicle.home.z),
        yawRad: before ? headingRad(before, last) : this.ports.yawRad(),
        onward: traffic.booking
          ?.unclaimed()
          .slice(1, 3)
          .map((it) => atHeight(it, router.vehicle.home.z)),
        nowS,
        atS: last.arriveS,
        readyS: Math.max(last.arriveS, this.agenda.readyS < Infinity ? this.agenda.readyS : nowS),
      },
    );
    const dwelling =
      this.agenda.mode === "held" && nowS < this.agenda.readyS + OVERSTAY_S - 0.01 && this.agenda.readyS < Infinity;
    if (!dwelling && this.agenda.mode !== "travelling") this.agenda.clear();
    this.agenda.hemmedIn = false;
    const draft = this.agenda.mode === "held" && !dwelling ? this.stay() : this.draft(planner);
    if (draft) this.book(prefix, draft);
    if (this.agenda.hemmedIn && this.agenda.mode === "idle") traffic.confirm();
    if (dwelling) this.reviewIn(1000 * (this.agenda.readyS - nowS + OVERSTAY_S));
    const { fixed } = traffic.booking!.itinerary;
    const inTheWay = () => this.agenda.hemmedIn || traffic.booking!.restsOn(all.flatMap((it) => it.demands));
    const waits =
      this.agenda.mode === "travelling"
        ? this.agenda.stopsM.length === 0
        : this.agenda.mode === "idle" && (fixed || inTheWay());
    if (waits) this.reviewIn(draft ? RETRY_MS : 2.5 * RETRY_MS);
    else if (draft && this.waitsLong()) this.reviewIn(RETRY_MS);
    this.changed$.next();
  }

  private waitsLong(): boolean {
    const { waypoints, goal } = this.ports.traffic.booking!.itinerary;
    return waypoints.some(({ arriveS, leaveS }) => leaveS - arriveS > LONG_WAIT_S && leaveS < (goal?.dueS ?? 0));
  }

  /** The claim, which it drives to the end of whatever comes after. */
  private prefix(): Waypoint[] {
    const { traffic, router } = this.ports;
    const line = traffic.line.filter((it, i, all) => i === 0 || groundDistanceM(all[i - 1]!, it) > EXACT_M);
    const { limits } = router.vehicle;
    const limit = { ...limits, speedMps: Math.min(limits.speedMps, this.agenda.stops[0]?.speedMps ?? Infinity) };
    let atS = traffic.nowS;
    return line.map((it, i) => {
      const legM = i && groundDistanceM(line[i - 1]!, it);
      return standingAt(it, (atS += i > 1 ? driveS(limit, legM) : legM / limit.speedMps));
    });
  }

  /** Whether the itinerary ends where the claim does. */
  private get staying(): boolean {
    const { booking, line } = this.ports.traffic;
    return !!booking?.claimed && groundDistanceM(booking.pointAt(Infinity), line.at(-1)!) <= EXACT_M;
  }

  private stay(): Draft | undefined {
    const fixed = this.ports.working() ? "busy" : "stopped";
    const { demands, fixed: told } = this.ports.traffic.booking?.itinerary ?? {};
    return this.agenda.void || !this.staying || demands || told !== fixed ? { fixed } : undefined;
  }

  private draft(planner: Planner): Draft | undefined {
    const { agenda, staying } = this;
    const { vehicle, traffic } = this.ports;
    const demanded = [...planner.around.others.flatMap((it) => it.demands), ...this.wantedByDrones()];
    if (agenda.mode !== "idle" || this.mayMakeWay)
      return new Drafter(agenda, { name: vehicle.name, planner, booking: traffic.booking, staying, demanded }).draft();
    return covering(demanded, planner.start.from) || agenda.void || !staying ? this.stay() : undefined;
  }

  private wantedByDrones(): Demanded[] {
    const drones = [...this.ports.traffic.neighbours.all.values()].filter(({ vehicle }) => vehicle.kind === "drone");
    return drones
      .flatMap((it) => it.wanted(true))
      .map((it) => ({ ...it, way: it.line, sinceS: 0, of: it.name, depth: 0 }));
  }

  private book(prefix: readonly Waypoint[], { solution, ...more }: Draft): void {
    const { traffic } = this.ports;
    const [start, ...rest] = solution?.waypoints ?? [];
    const last = prefix.at(-1)!;
    // What is kept of an older itinerary keeps its times, though the rover may be late.
    const arriveS = start?.arriveS ?? last.arriveS;
    const shifted = prefix.map((it) => standingAt(it, it.arriveS + arriveS - last.arriveS));
    const waypoints = [...shifted.slice(0, -1), { ...shifted.at(-1)!, leaveS: start?.leaveS ?? arriveS }, ...rest];
    const indices = (solution?.stops ?? []).map((i) => i + prefix.length - 1);
    const to = this.agenda.stops[0]?.to;
    const goal = to && {
      x: to.x,
      y: to.y,
      sinceS: this.agenda.journey.sinceS,
      dueS: waypoints[indices[0] ?? -1]?.arriveS,
    };
    const asks = this.agenda.mode === "travelling" || (this.agenda.mode === "idle" && rest.length > 0);
    const booking = traffic.book({ waypoints, untilS: solution?.untilS, goal, ...more }, !asks);
    this.agenda.stopsM = indices.map((i) => booking.marksM[i]!);
    this.agenda.void = false;
    if (indices.length === 0) return;
    this.agenda.blocker = undefined;
    if (solution!.joins) this.agenda.journey.joins++;
  }
}
