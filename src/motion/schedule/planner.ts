/** Plans one rover's way among the itineraries of the others, as they stand at one moment. */
import { covering, type Obstacle, obstructingLine, type Router } from "../../geometry/route.js";
import { atHeight, forbidden, groundDistanceM } from "../../geometry/shapes.js";
import type { Limits, Point } from "../../model/fleet.js";
import { clashS, departures, type Passage, passageOf } from "./encounters.js";
import { movesOf } from "./itinerary.js";
import type { Participant } from "./participant.js";
import type { LayBys } from "./lay-bys.js";
import { GAP_S, type Node, plan, type Solution, type Stage } from "./sipp.js";

/** Plans keep this much more than the separation, so that rounding cannot put one in the way of a claim. */
const SLACK_M = 0.02;
/** A delay that is not worth a way round, and one that is worth looking for another aisle or another's turn. */
const DELAY_S = { slight: 1, long: 5 };
/** A rover whose journey is older than this keeps its turn against a convoy. */
const SENIOR_S = 90;

/** How long it holds the spot to which it would leave its last stop. By then it most likely has another step. */
const RETREAT_S = 3;
/** The room that a rover needs outside a sharp corner, to pass one that turns there. */
const PASSING_STEPS = 1.7;

export interface Stop {
  readonly to: Point;
  /** How long the rover expects to stay. Infinity if it cannot tell. */
  readonly dwellS: number;
  readonly speedMps: number;
  readonly yawRad?: number;
}

export interface Start {
  readonly from: Point;
  readonly yawRad: number;
  readonly nowS: number;
  /** When the rover is at `from`, and when it may leave. */
  readonly atS: number;
  readonly readyS: number;
  /** Where it had booked to go from there, which may be the only way out. */
  readonly onward?: readonly Point[];
}

export interface Surroundings {
  readonly router: Router;
  readonly layBys: LayBys;
  readonly others: readonly Participant[];
  /** The vehicles that keep no itinerary: drones, the silent and those under a pilot. */
  readonly obstacles: readonly Obstacle[];
}

/** A stage before its nodes are chosen. */
interface Leg {
  readonly route: readonly Node[];
  readonly limits: Limits;
  readonly dwellS: number;
  /** Other places at which it may end. */
  readonly spots?: readonly Point[];
}

export class Planner {
  /** The obstacles, and every rover where its itinerary ends. */
  readonly standing: readonly (Obstacle & { readonly fromS?: number })[];
  private known: readonly Passage[] | undefined;

  constructor(
    readonly around: Surroundings,
    readonly start: Start,
  ) {
    const rests = around.others
      .filter(({ passages }) => passages.at(-1)!.toS === Infinity)
      .map(({ rest, passages }) => ({ ...rest, acrossM: rest.acrossM + 2 * SLACK_M, fromS: passages.at(-1)!.fromS }));
    this.standing = [...around.obstacles, ...rests];
  }

  private get passages(): readonly Passage[] {
    return (this.known ??= this.passagesOf(this.around.others));
  }

  /** The same surroundings, from another start. */
  from(start: Partial<Start>): Planner {
    return new Planner(this.around, { ...this.start, ...start });
  }

  /** Whether nobody is due to come by where it is. */
  mayStayFor(forS: number): boolean {
    const { from, atS, readyS } = this.start;
    return !this.passages.some((it) => clashS({ a: from, b: from, fromS: atS, toS: readyS + forS }, it, GAP_S / 2));
  }

  /**
   * The way to as many of the stops as can be booked now, and from there to a spot that is off the `demanded` ways. So
   * the next rover can book the same stop. With `joins`, it may go in convoy ahead of those who wait for the convoy.
   */
  through(stops: readonly Stop[], demanded: readonly Obstacle[], joins: boolean): Solution | undefined {
    const { router, obstacles, others } = this.around;
    const legs: Leg[] = [];
    for (const { to, dwellS, speedMps } of stops) {
      const from = legs.at(-1)?.route.at(-1)!.at ?? this.start.from;
      const refused =
        legs.length > 0 && (forbidden(router.vehicle, to) || covering([...this.standing, ...demanded], to));
      const way = !refused && (groundDistanceM(from, to) === 0 ? [] : this.find(from, to, obstacles));
      if (!way) break;
      legs.push(this.leg([from, ...way], dwellS, speedMps));
      if (legs.at(-1)!.dwellS === Infinity) break;
    }
    const taken = ({ route, dwellS }: Leg) => {
      const byS = this.start.readyS + route[0]!.restS + dwellS;
      const stay = { a: stops[0]!.to, b: stops[0]!.to, fromS: byS, toS: byS };
      return this.passages.some((it) => it.toS === Infinity && clashS(stay, it, GAP_S));
    };
    if (!legs[0] || taken(legs[0])) return undefined;
    for (; legs.length > 0; legs.pop()) {
      const last = legs.at(-1)!;
      const end = last.route.at(-1)!.at;
      const retreat = others.length > 0 && last.dwellS < Infinity && this.retreat(end, end, demanded);
      const all = retreat
        ? [...legs, { ...retreat, dwellS: RETREAT_S }]
        : [...legs.slice(0, -1), { ...last, dwellS: Infinity }];
      const solution = this.solve(all, joins);
      if (solution) return { ...solution, stops: solution.stops.slice(0, legs.length) };
    }
    return undefined;
  }

  /** The way to a spot near `centre` that is off the `demanded` ways. */
  aside(demanded: readonly Obstacle[], centre = this.start.from): Solution | undefined {
    const retreat = this.retreat(this.start.from, centre, demanded);
    const solution = retreat && this.solve([retreat], false);
    return solution && { ...solution, stops: [] };
  }

  private leg(route: readonly Point[], dwellS: number, speedMps = Infinity): Leg {
    const own = this.around.router.vehicle.limits;
    const limits = { ...own, speedMps: Math.min(speedMps, own.speedMps) };
    return { route: this.corners(route, limits), limits, dwellS };
  }

  private find(from: Point, to: Point, obstacles: readonly Obstacle[]): Point[] | undefined {
    const { router, layBys } = this.around;
    const traffic = this.passages.some(({ a, b }) => a !== b);
    return router.find(from, [to], obstacles, traffic ? PASSING_STEPS * layBys.stepM : 0);
  }

  private corners(route: readonly Point[], limits: Limits): Node[] {
    const { layBys } = this.around;
    const shared = (at: Point) => this.passages.some((it) => it.a !== it.b && departures(at, at, 0, it));
    return layBys.corners(layBys.keptRight(route, this.standing, shared), limits);
  }

  private retreat(from: Point, centre: Point, demanded: readonly Obstacle[]): Leg | undefined {
    const { router, layBys } = this.around;
    for (const batch of layBys.spots(centre, [...this.standing, ...demanded])) {
      const spots = batch.filter((spot) => groundDistanceM(spot, from) > layBys.stepM / 2);
      // The nearest to a place that is far off, and not the first on the way there.
      const way = router.find(from, from === centre ? spots : spots.slice(0, 4), this.standing);
      if (way) return { ...this.leg([from, ...way], Infinity), spots };
    }
    return undefined;
  }

  /** It tries the routes as they are, then with room beside them, and only after a long wait anything dearer. */
  private solve(legs: readonly Leg[], joins: boolean): Solution | undefined {
    const { layBys } = this.around;
    const aloneS = legs.reduce((sum, { route }, i) => sum + route[0]!.restS + (legs[i - 1]?.dwellS ?? 0), 0);
    const delayS = (solution?: Solution) => endS(solution) - this.start.readyS - aloneS;
    const stages = legs.map(({ route, limits, dwellS }) => ({ nodes: [...route], limits, dwellS }));
    let best = this.search(stages);
    if (delayS(best) < DELAY_S.slight) return best;

    /** Adds a way round the obstacles. False if there is none. */
    const avoid = (i: number, obstacles: readonly Obstacle[]): boolean => {
      const { route, limits } = legs[i]!;
      const [from, ...points] = route.map(({ at }) => at);
      if (!obstructingLine(obstacles, from!, points)) return true;
      const way = this.find(from!, points.at(-1)!, obstacles);
      if (!way) return false;
      const nodes = this.corners([from!, ...way], limits);
      stages[i]!.nodes.push(...nodes.slice(1), ...(best ? [] : layBys.beside(nodes, limits)));
      stages[i]!.nodes[0] = { ...stages[i]!.nodes[0]!, also: nodes[0]!.next };
      return true;
    };
    // Those who come to rest only after it would have passed are no reason to go round.
    const standingFor = (i: number, lateS: number) => {
      const byS = legs
        .slice(0, i + 1)
        .reduce((sum, { route }, j) => sum + route[0]!.restS + (legs[j - 1]?.dwellS ?? 0), lateS);
      const [from, ...points] = legs[i]!.route.map(({ at }) => at);
      const near = (it: Obstacle) =>
        points.some((to, j) =>
          covering([{ ...it, acrossM: it.acrossM + 3 * layBys.stepM }], points[j - 1] ?? from!, to),
        );
      return this.standing.filter((it) => it.fromS === undefined || (it.fromS <= this.start.readyS + byS && near(it)));
    };
    for (const [i, { route, limits, spots = [] }] of legs.entries()) {
      if (!avoid(i, standingFor(i, DELAY_S.long)) && !best && !avoid(i, standingFor(i, -Infinity))) return undefined;
      const beside = layBys.beside(route, limits, i === 0 ? this.start.onward : []);
      stages[i]!.nodes.push(...beside, ...spots.map((at) => ({ at, restS: 0, ends: true })));
    }
    best = this.search(stages, endS(best)) ?? best;
    const count = () => stages.reduce((sum, { nodes }) => sum + nodes.length, 0);
    const tried = count();
    if (!best && legs.every((_, i) => avoid(i, this.standing)) && count() > tried) best = this.search(stages);
    if (!best || delayS(best) < DELAY_S.long) return best;

    const jams = legs.map(({ route }, i) => this.jam(route, best!.waypoints[best!.stops[i - 1] ?? 0]!.arriveS));
    if (jams.filter((jam, i) => jam && avoid(i, [...standingFor(i, DELAY_S.long), jam])).length > 0)
      best = this.search(stages, endS(best)) ?? best;
    return (joins && delayS(best) > 3 * DELAY_S.long && this.inConvoy(stages, best)) || best;
  }

  /** Where on the route it would meet the rover that holds it up longest. */
  private jam(route: readonly Node[], fromS: number): Obstacle | undefined {
    const timeOf = (node: Node) => fromS + route[0]!.restS - node.restS;
    let [worst, worstS]: [Point | undefined, number] = [undefined, DELAY_S.long / 2];
    for (const { at, next, restS } of route) {
      for (const passage of next ? this.passages : []) {
        const move = { a: at, b: next!.at, fromS: timeOf({ at, restS }), toS: timeOf(next!) };
        const waitS = clashS(move, passage, GAP_S);
        const where = passage.a === passage.b ? passage.a : { x: (at.x + move.b.x) / 2, y: (at.y + move.b.y) / 2 };
        if (waitS > worstS && waitS < Infinity) [worst, worstS] = [atHeight(where, at.z), waitS];
      }
    }
    return worst && { name: "", line: [worst], acrossM: this.around.layBys.stepM, upM: Infinity };
  }

  /** A way that keeps those who are waiting anyway a little longer, if that saves more time than it costs them. */
  private inConvoy(stages: readonly Stage[], best: Solution): Solution | undefined {
    const { nowS } = this.start;
    const { others } = this.around;
    const waits = ({ itinerary: { waypoints, goal } }: Participant) =>
      goal?.dueS !== undefined &&
      goal.sinceS > nowS - SENIOR_S &&
      waypoints.some((it) => it.leaveS > nowS + 2 && it.leaveS - it.arriveS > DELAY_S.long && it.leaveS < goal.dueS!);
    const waiting = others.filter(waits);
    const passages = () => this.passagesOf(others.map((it) => (waits(it) ? it.replanning(nowS) : it)));
    const solution = waiting.length > 0 && this.search(stages, endS(best) - DELAY_S.long, passages());
    if (!solution) return undefined;
    const mine = movesOf(solution, -Infinity);
    let costS = 0;
    for (const { passages, spacing } of waiting) {
      const ours = mine.map((move) => passageOf(move, "", spacing.acrossM));
      // One whose place of waiting is in the way has only to wait beside it.
      const drives = passages.filter(({ a, b }) => a !== b);
      costS += Math.max(0, ...drives.flatMap((move) => ours.map((it) => clashS(move, it, GAP_S))));
    }
    return costS < endS(best) - endS(solution) ? { ...solution, joins: true } : undefined;
  }

  private search(stages: readonly Stage[], byS?: number, passages = this.passages): Solution | undefined {
    const { router, layBys, obstacles } = this.around;
    const open = (a: Point, b: Point) => router.open(a, b, obstacles);
    const solution = plan({ ...this.start, stages, passages, stepM: 2.5 * layBys.stepM, open }, byS);
    const { dwellS } = stages.at(-1)!;
    return solution && dwellS < Infinity ? { ...solution, untilS: endS(solution) + dwellS } : solution;
  }

  private passagesOf(others: readonly Participant[]): Passage[] {
    const { from, nowS } = this.start;
    const all = others.flatMap((other) => {
      // One that stands too near already must not keep it from leaving.
      const restM = Math.max(other.spacing.acrossM, groundDistanceM(from, other.passages.at(-1)!.a));
      const nowM = Math.min(groundDistanceM(from, other.passages[0]!.a), restM) - SLACK_M / 100;
      const apartM = Math.min(other.spacing.acrossM + SLACK_M, Math.max(nowM, other.spacing.acrossM / 2));
      const passages = other.passagesAt(apartM);
      return passages.filter(({ toS }) => toS > nowS - GAP_S);
    });
    return all.sort((a, b) => (a.fromS < b.fromS ? -1 : Number(a.fromS > b.fromS)));
  }
}

const endS = (solution: Solution | undefined): number => solution?.waypoints.at(-1)!.arriveS ?? Infinity;
