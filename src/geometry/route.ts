/** Finds a way that stays inside the fence, off walls, solids and keep-out zones, and clear of other vehicles. */
import type { Point, Solid, Vehicle } from "../model/fleet.js";
import { Unable } from "../model/errors.js";
import { gapM, leftOf } from "./barriers.js";
import { LaneRouter } from "./lane-router.js";
import { covering, type Obstacle, obstructing } from "./obstacles.js";
import { Roadmap } from "./roadmap.js";
import { CORNER_S, search, travelS } from "./search.js";
import { atHeight, berthM, between, clamp, forbidden, groundDistanceM, lengthM, ring, trespass } from "./shapes.js";
import { Solids } from "./solids.js";

export { covering, type Obstacle, obstructing, obstructingLine } from "./obstacles.js";
export { CORNER_S, travelS } from "./search.js";

const MOST_LENGTHS = 50_000;
const MOST_DISCS = 16;
const FURTHEST_ASIDE_M = 200;

/** The search finds every gap beside a disc, so a short line, such as a dead rover's last claim, is made a row of them. */
function asDiscs(obstacle: Obstacle): Obstacle | Obstacle[] {
  const { line, acrossM } = obstacle;
  const apartM = acrossM / 2;
  if (line.length === 1 || obstacle.layer || lengthM(line) > MOST_DISCS * apartM) return obstacle;
  const centres = line.flatMap((to, i) => {
    const count = i && Math.ceil(groundDistanceM(line[i - 1]!, to) / apartM);
    return [
      ...Array.from({ length: Math.max(0, count - 1) }, (_, j) => between(line[i - 1]!, to, (j + 1) / count)),
      to,
    ];
  });
  return centres.map((centre) => ({ ...obstacle, line: [centre], acrossM: Math.hypot(acrossM, apartM / 2) }));
}

export class Router {
  /** The lowest that a drone flies other than straight up or down. */
  readonly floorM: number;
  /** Outdoors a drone keeps to its layer, because the others count on that when the radio is down. */
  readonly climbs: boolean;
  /** The vertices of the lanes, if it keeps to lanes. */
  readonly vertices: readonly Point[] | undefined;
  /** Far enough to step aside for a vehicle of its own size. */
  private readonly stepM: number;
  /** A drone's leaves out the solids, for which each height has a roadmap of its own. */
  private readonly roadmap: Roadmap;
  private readonly solids: Solids | undefined;
  private readonly lanes: LaneRouter | undefined;

  /** The first router for some bounds and a berth prepares their roadmap. */
  constructor(
    readonly vehicle: Pick<Vehicle, "kind" | "bounds" | "shape" | "limits" | "home" | "cruiseM" | "outdoors">,
  ) {
    const { bounds, shape, home, cruiseM } = vehicle;
    this.stepM = 2.2 * berthM(shape);
    this.floorM = Math.min(cruiseM, home.z + shape.heightM + 2 * shape.marginM);
    this.climbs = vehicle.kind === "drone" && !vehicle.outdoors;
    this.roadmap = Roadmap.of(bounds, berthM(shape));
    this.solids = Solids.of(bounds);
    this.roadmapAt(cruiseM);
    const { lanes } = this.roadmap;
    this.vertices = lanes?.vertices.map((vertex) => atHeight(vertex, home.z));
    this.lanes =
      lanes &&
      new LaneRouter(lanes, vehicle, {
        clear: (a, b, obstacles) => this.clear(a, b, obstacles),
        find: (from, ends, obstacles) => this.across(from, ends, obstacles),
      });
  }

  /** Whether it may go straight from `a` to `b`. With lanes, that is only along them and in their direction. */
  open(a: Point, b: Point, obstacles: readonly Obstacle[] = []): boolean {
    return (this.lanes?.leads(a, b) ?? true) && this.clear(a, b, obstacles);
  }

  /** Whether it may go from `from` through the points, with no other vehicle about. */
  allows(from: Point, points: readonly Point[]): boolean {
    return points.every(
      (to, i) =>
        (to.z >= this.floorM || i === points.length - 1) &&
        !forbidden(this.vehicle, to) &&
        this.open(points[i - 1] ?? from, to),
    );
  }

  /**
   * The quickest way found from `from` to any of `ends`, without `from`. The ends must be places where it may be. It
   * swings wide, to save a corner, only where that leaves `passingM` for another vehicle to pass outside it.
   */
  find(from: Point, ends: readonly Point[], obstacles: readonly Obstacle[] = [], passingM = 0): Point[] | undefined {
    return this.lanes ? this.lanes.find(from, ends, obstacles) : this.across(from, ends, obstacles, passingM);
  }

  /** The way with no other vehicle about. */
  require(from: Point, to: Point): Point[] {
    const way = this.find(from, [to]);
    if (way) return way;
    const { walls, lanes, solids } = this.vehicle.bounds;
    const what = lanes ? "the lanes" : walls ? "the walls" : solids ? "the world's shapes" : "the fence";
    throw new Unable(`${what} and the keep-out zones leave no way there`);
  }

  /** The length of the way with no other vehicle about, or Infinity if there is none. */
  lengthM(from: Point, to: Point): number {
    const { lengths, barriers } = this.roadmap;
    const { limits, bounds, shape, cruiseM } = this.vehicle;
    if (barriers.outlines.length === 0 && !bounds.lanes && !this.solids) return lengthM([from, to]);
    const key = `${from.x} ${from.y} ${from.z} ${to.x} ${to.y} ${to.z} ${limits.speedMps} ${limits.climbMps} ${shape.marginM} ${this.solids && cruiseM}`;
    let metres = lengths.get(key);
    if (metres === undefined) {
      const way = this.find(from, [to]);
      if (lengths.size >= MOST_LENGTHS) lengths.clear();
      lengths.set(key, (metres = way ? lengthM([from, ...way]) : Infinity));
    }
    return metres;
  }

  /** How far `p` is from the nearest wall, fence or keep-out zone, up to `mostM`. It is 0 out of bounds. */
  roomM(p: Point, mostM: number): number {
    if (trespass(this.vehicle, p, 0)) return 0;
    const edge = this.roadmap.barriers.nearest(p, mostM);
    return edge ? gapM(edge, p) : mostM;
  }

  /** Points round `centre` at its height, nearest first. Some may be out of bounds. */
  spotsRound(centre: Point): Point[] {
    return [1, 2, 3].flatMap((steps) => ring(centre, steps * this.stepM, 8));
  }

  /** Places to stand at the height of `centre`: round it, and then round the corners of the bounds. */
  spotsNear(centre: Point): Point[] {
    const corners = this.roadmapAt(centre.z)
      .corners.toSorted((a, b) => groundDistanceM(a, centre) - groundDistanceM(b, centre))
      .slice(0, 8)
      .flatMap((corner) => ring(atHeight(corner, centre.z), 1.5 * this.stepM, 8));
    return [...this.spotsRound(centre), ...corners].filter((spot) => !forbidden(this.vehicle, spot));
  }

  /** Whether a drone may not be at `p` for a solid. */
  isInSolid(p: Point): boolean {
    return this.solids?.at(p, this.roadmap.berthM) !== undefined;
  }

  /** A solid that a drone would meet if it went straight up or down to `z`. */
  solidTowards(from: Point, z: number): Solid | undefined {
    return this.solids?.inTheWay(from, atHeight(from, z), this.vehicle.shape.radiusM);
  }

  /** Whether a solid lies between a drone and its ground, which is as high as its home. */
  isOverSolid(p: Point): boolean {
    return this.solidTowards(p, this.vehicle.home.z) !== undefined;
  }

  /** The way to the nearest spot with no solid between it and the drone's ground. */
  toOpenGround(from: Point): Point[] | undefined {
    const { solids, roadmap, vehicle, stepM } = this;
    const isOpen = (spot: Point) =>
      !forbidden(vehicle, spot) && !solids?.inTheWay(spot, atHeight(spot, vehicle.home.z), roadmap.berthM);
    for (let radiusM = stepM / 2; radiusM < FURTHEST_ASIDE_M; radiusM *= 1.3) {
      const spots = ring(from, radiusM, 16).filter(isOpen);
      const way = spots.length > 0 && this.find(from, spots);
      if (way) return way;
    }
    return undefined;
  }

  private roadmapAt(z: number): Roadmap {
    return this.solids ? Roadmap.of(this.solids.slice(z), this.roadmap.berthM) : this.roadmap;
  }

  private clear(a: Point, b: Point, obstacles: readonly Obstacle[]): boolean {
    const { barriers, berthM } = this.roadmap;
    return !obstructing(obstacles, a, b) && barriers.clear(a, b, berthM) && !this.solids?.inTheWay(a, b, berthM);
  }

  /** A way across the open floor. */
  private across(
    from: Point,
    ends: readonly Point[],
    obstacles: readonly Obstacle[],
    passingM = 0,
  ): Point[] | undefined {
    const only = ends.length === 1 ? ends[0] : undefined;
    if (only && this.clear(from, only, obstacles)) return [only];
    const free = ends.filter((end) => !covering(obstacles, end) || this.clear(from, end, obstacles));
    if (free.length === 0) return undefined;
    const { z } = only ?? from;
    if (this.vehicle.kind === "rover") obstacles = obstacles.flatMap(asDiscs);
    // What shuts a drone in at one height may not at another.
    for (const height of new Set(this.solids ? [z, from.z, this.vehicle.cruiseM] : [z])) {
      const way = (height === z || height >= this.floorM) && this.byHeight(height, from, free, obstacles, only);
      if (way) return this.withFewerCorners([from, ...way], obstacles, passingM).slice(1);
    }
    return undefined;
  }

  /** A way whose turns are at height `z`. `only` is the end, if just one was asked for. */
  private byHeight(z: number, from: Point, ends: readonly Point[], obstacles: readonly Obstacle[], only?: Point) {
    const { solids, vehicle } = this;
    const columns = solids ? [from, ...ends].filter((it) => it.z !== z).map((it) => atHeight(it, z)) : [];
    if (solids && only && only.z !== from.z) columns.push(atHeight(only, from.z));
    const extra = [...this.stepsOut(from), ...columns.filter((it) => !forbidden(vehicle, it))];
    const beside = (obstacle: Obstacle) => this.beside(obstacle, from, z);
    const clear = solids && ((a: Point, b: Point) => this.clear(a, b, []));
    const query = { from, ends, obstacles, limits: vehicle.limits, z, clear, extra, beside };
    // A leg is open both ways unless it starts too near something.
    const isReversible = () =>
      only && [from, only].every((p) => !covering(obstacles, p) && !forbidden(this.vehicle, p));
    return search(this.roadmapAt(z), query, () =>
      isReversible() ? { ...query, from: only!, ends: [from] } : undefined,
    );
  }

  /** Where a vehicle that is too near something can go to be clear of it. */
  private stepsOut(from: Point): Point[] {
    const { barriers, berthM } = this.roadmap;
    if (!barriers.nearest(from, berthM) && !this.solids?.at(from, berthM)) return [];
    return [0.5, 1.5, 2.5]
      .flatMap((berths) => ring(from, berths * berthM, 12))
      .filter((p) => !forbidden(this.vehicle, p));
  }

  private beside({ line, acrossM, upM, layer }: Obstacle, from: Point, z: number): Point[] | undefined {
    const { kind, bounds, shape } = this.vehicle;
    if (layer) return [];
    if (kind === "rover" && line.length === 1) return undefined;
    const tips = line.length > 1 ? [line[0]!, line.at(-1)!] : line;
    const points = tips.flatMap((tip) => {
      const round = ring(atHeight(tip, z), acrossM * 1.25, 6);
      if (!this.climbs || upM === Infinity) return round;
      const heights = [1.1, -1.1].map((side) =>
        clamp(tip.z + side * upM, this.floorM, bounds.ceilingM - shape.marginM),
      );
      return [...round, ...heights.flatMap((height) => [atHeight(tip, height), atHeight(from, height)])];
    });
    return points.filter((point) => !forbidden(this.vehicle, point));
  }

  /** Leaves out corners that can be cut, and makes one of two that bend the same way, wherever that is quicker. */
  private withFewerCorners(line: Point[], obstacles: readonly Obstacle[], passingM: number): Point[] {
    const timeS = (...points: Point[]) =>
      points.reduce((sum, to, i) => sum + travelS(this.vehicle.limits, points[i - 1] ?? to, to) + CORNER_S, 0);
    for (let i = 1; i < line.length - 1; i++) {
      const [a, b, c, d] = [line[i - 1]!, line[i]!, line[i + 1]!, line[i + 2]];
      if (this.clear(a, c, obstacles)) line.splice(i, 1);
      else {
        if (!d || a.z !== b.z || b.z !== c.z || c.z !== d.z) continue;
        const share = leftOf(c, d, a) / (leftOf(c, d, a) - leftOf(c, d, b));
        if (!(share > 1 && share < Infinity)) continue;
        const corner = between(a, b, share);
        if (timeS(a, corner, d) >= timeS(a, b, c, d) || !this.clear(b, corner, obstacles)) continue;
        if (!this.clear(a, corner, obstacles) || !this.clear(corner, d, obstacles)) continue;
        const inside = between(b, c, 0.5);
        const outside = between(inside, corner, 1 + passingM / groundDistanceM(inside, corner));
        if (passingM > 0 && forbidden(this.vehicle, outside)) continue;
        line.splice(i, 2, corner);
      }
      i = Math.max(0, i - 2);
    }
    return line;
  }
}
