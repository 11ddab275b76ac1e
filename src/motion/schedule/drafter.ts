/** Decides what a rover should book now: a way to its stops, or failing that where to wait and what to ask of others. */
import { covering, type Obstacle, obstructingLine } from "../../geometry/route.js";
import { atHeight, groundDistanceM, lengthM } from "../../geometry/shapes.js";
import type { Agenda } from "./agenda.js";
import { type Booking, LATE_S } from "./booking.js";
import { type Demanded, outranking, wayOut, wayTo } from "./demands.js";
import type { Demand, Itinerary } from "./itinerary.js";
import type { Planner } from "./planner.js";
import { headingRad, type Solution, turnS } from "./sipp.js";

/** A new itinerary is worth telling everybody of if it saves this much. */
export const WORTH_S = 1.5;
/** A way round an idle rover that takes this much longer is worse than asking it to move. */
const DETOUR_S = 10;
/** How far into the past an itinerary may begin, unless it is to keep a turn that the rover is late for. */
const BACK_S = 2;
/** How many times on one journey it may go ahead of those who wait. */
const MOST_JOINS = 4;
/** It queues nearer if it is more than so many steps from whoever has its place. */
const QUEUE_STEPS = 5;

/** With no solution, the rover stays at the end of its claim. */
export type Draft = Pick<Itinerary, "demands" | "fixed"> & { readonly solution?: Solution };

export interface Situation {
  readonly name: string;
  readonly planner: Planner;
  readonly booking: Booking | undefined;
  /** Whether the itinerary ends where the claim does. */
  readonly staying: boolean;
  /** The ways that other vehicles need cleared. */
  readonly demanded: readonly Demanded[];
}

export class Drafter {
  /** The priority of its own demands. */
  private readonly own: Omit<Demand, "way">;

  constructor(
    private readonly agenda: Agenda,
    private readonly situation: Situation,
  ) {
    this.own = { sinceS: agenda.journey.sinceS, of: situation.name, depth: 0 };
  }

  /** Nothing if what is booked is as good. */
  draft(): Draft | undefined {
    const { booking, demanded } = this.situation;
    const { stops, stopsM } = this.agenda;
    const booked = stopsM.length > 0 && !this.agenda.void;

    // Where it cannot tell how long it will stay, those who came first go first.
    const lasting = stops[0]?.dwellS === Infinity && !booked;
    const senior = lasting ? covering(outranking(demanded, this.own), stops[0]!.to) : undefined;
    const solution = stops.length > 0 && !senior ? this.toStops(booked) : undefined;
    const dueS = solution?.waypoints[solution.stops[0]!]!.arriveS ?? Infinity;
    if (booked && dueS > booking!.dueS(stopsM[0]!) - WORTH_S) return undefined;
    if (!solution || (!booked && this.asksFirst(dueS))) return this.waiting(senior);
    return { solution, fixed: solution.stops.at(-1) === solution.waypoints.length - 1 ? "busy" : undefined };
  }

  /** Whether what is booked still holds, and ends where it may stay, off these ways. */
  private holds(ways: readonly Obstacle[]): boolean {
    const { booking } = this.situation;
    return !!booking && !this.agenda.void && booking.itinerary.untilS === undefined && !booking.restsOn(ways);
  }

  private toStops(booked: boolean): Solution | undefined {
    const { planner, booking, demanded } = this.situation;
    const { stops, journey } = this.agenda;
    const through = (it: Planner) => it.through(stops, demanded, journey.joins < MOST_JOINS);
    const solution = through(planner);
    if (solution || booked || planner.mayStayFor(2 * BACK_S)) return solution;
    // Another is due here at once. It takes the turn that it had a moment ago, and the other waits for it.
    const { from, onward: [next] = [], yawRad, atS, readyS, nowS } = planner.start;
    const turningS = next ? turnS(planner.around.router.vehicle.limits, yawRad, headingRad(from, next)) : 0;
    const lateS = next ? readyS + turningS - booking!.leavesS(booking!.claimedM) : 0;
    for (const backS of lateS > 0 && lateS < LATE_S ? [lateS, BACK_S] : [BACK_S]) {
      const earlier = through(planner.from({ atS: atS - backS, readyS: readyS - backS, nowS: nowS - backS }));
      if (earlier) return earlier;
    }
    return undefined;
  }

  /** Once on a journey, it asks an idle rover to move before it goes a long way round. */
  private asksFirst(dueS: number): boolean {
    const { start, around } = this.situation.planner;
    const { stops, mode, journey } = this.agenda;
    const { to, speedMps } = stops[0]!;
    const idle = around.others.filter(({ itinerary: it }) => !it.fixed && !it.goal).map(({ rest }) => rest);
    if (journey.asked || mode !== "travelling" || idle.length === 0) return false;
    const way = around.router.find(start.from, [to], around.obstacles) ?? [to];
    const wayM = lengthM([start.from, ...way]);
    if (dueS - start.readyS - wayM / speedMps < DETOUR_S || !obstructingLine(idle, start.from, way)) return false;
    const round = around.router.find(start.from, [to], [...around.obstacles, ...idle]) ?? way;
    return (journey.asked = lengthM([start.from, ...round]) > wayM + DETOUR_S * speedMps);
  }

  /** For a rover with no way to a stop: it keeps out of others' way, and asks them to keep out of its own. */
  private waiting(senior: Obstacle | undefined): Draft | undefined {
    const { agenda, own } = this;
    const { planner, booking, staying, demanded } = this.situation;
    const { from } = planner.start;
    const to = agenda.mode === "travelling" ? agenda.stops[0]!.to : undefined;
    const first = to ? wayTo(planner, from, to) : {};
    // With no way of its own to keep open, it gives way to everybody.
    const binding = outranking(demanded, first.way && own);
    const pushed = covering(binding, from) !== undefined;
    const queues = !first.way && this.queuesFor(first.blocker);
    const leaves = pushed || !planner.mayStayFor(Infinity) || queues || agenda.mode === "held";
    const goesOn = (leaves || agenda.journey.queued) && this.holds(binding) && !staying && agenda.stopsM.length === 0;
    const aside =
      leaves && !goesOn
        ? ((queues ? this.toQueue(first.blocker!) : planner.aside(demanded)) ??
          (pushed ? this.offTheWay(binding) : undefined))
        : undefined;
    agenda.journey.queued ||= queues && !!aside;
    const solution = goesOn ? { waypoints: booking!.unclaimed(), stops: [] } : aside;

    const { way, blocker } = to && solution ? wayTo(planner, atHeight(solution.waypoints.at(-1)!, from.z), to) : first;
    agenda.blocker = (blocker ?? senior)?.name;
    agenda.hemmedIn = pushed && !solution && agenda.mode !== "held";
    const escape = agenda.hemmedIn ? wayOut(planner, binding) : undefined;
    const all = [...(to ? [{ ...own, way: way ?? [{ x: to.x, y: to.y }] }] : []), ...(escape ? [escape] : [])];
    const demands = all.length > 0 ? all : undefined;
    const fixed = agenda.mode === "held" && !solution ? "busy" : undefined;
    const told = booking?.itinerary;
    const same = told && JSON.stringify([told.demands, told.fixed]) === JSON.stringify([demands, fixed]);
    return same && (goesOn || (!aside && !agenda.void && staying)) ? undefined : { solution, demands, fixed };
  }

  /** Off all the ways that it must give way to, or failing that off the first that it stands on, and any before that. */
  private offTheWay(binding: readonly Demanded[]): Solution | undefined {
    const { planner } = this.situation;
    const first = covering(binding, planner.start.from) as Demanded;
    const pressing = outranking(binding, { ...first, depth: -1 });
    return planner.aside(binding) ?? (pressing.length < binding.length ? planner.aside(pressing) : undefined);
  }

  /** Whether that is a rover at work, and still far off. */
  private queuesFor(blocker: Obstacle | undefined): boolean {
    const { around, start } = this.situation.planner;
    const busy = around.others.some(({ name, itinerary }) => name === blocker?.name && itinerary.fixed === "busy");
    const far = busy && groundDistanceM(blocker!.line[0]!, start.from) > QUEUE_STEPS * around.layBys.stepM;
    return far && !this.agenda.journey.queued;
  }

  /** To a spot near that rover, and off the way in, which is its way out. */
  private toQueue(blocker: Obstacle): Solution | undefined {
    const { planner, demanded } = this.situation;
    const [from, at] = [planner.start.from, blocker.line[0]!];
    const exit = { ...blocker, line: [from, ...(planner.around.router.find(from, [at]) ?? [])] };
    return planner.aside([...demanded, exit], at);
  }
}
