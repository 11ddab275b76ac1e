/** Finds a way that stays inside the fence, out of keep-out zones and clear of other vehicles. */
import FlatQueue from "flatqueue";
import type { Area, Limits, Point, Vehicle } from "../model/fleet.js";
import { Unable } from "../model/errors.js";
import { atHeight, berthM, clamp, clearance, forbidden, groundDistanceM, outlineGapM, type Spacing } from "./shapes.js";

/** A line on which another vehicle may be, and the room to leave round it. */
export interface Obstacle extends Spacing {
  readonly name: string;
  readonly line: readonly Point[];
  /** Its vehicle is under way, and will soon be gone. */
  readonly moving?: boolean;
  /** Nobody granted it, so it may lie across a claim. */
  readonly unasked?: boolean;
  /** Its vehicle is silent, and is here only if it has fallen. */
  readonly presumed?: boolean;
  /** It is the whole layer of a silent drone. */
  readonly layer?: boolean;
}

/** What slowing for a corner and setting off again costs. */
export const CORNER_S = 1.5;
/** Lets a vehicle that is already too near something move along it or away, in spite of rounding. */
const SLACK = 1e-6;

export function travelS({ speedMps, climbMps }: Limits, a: Point, b: Point): number {
  return Math.max(groundDistanceM(a, b) / speedMps, Math.abs(a.z - b.z) / climbMps);
}

/**
 * The first obstacle that going from `a` to `b` would bring too near, and nearer than it is at `a`. A vehicle that finds
 * itself on the claim of one under way may only leave it.
 */
export function obstructing(obstacles: readonly Obstacle[], a: Point, b: Point): Obstacle | undefined {
  return obstacles.find((obstacle) => {
    const least = clearance(a, b, obstacle.line, obstacle);
    if (least >= 1) return false;
    const at = (point: Point) => clearance(point, point, obstacle.line, obstacle);
    return least < at(a) - SLACK || at(b) < (obstacle.moving ? 1 : SLACK);
  });
}

export function obstructingLine(
  obstacles: readonly Obstacle[],
  from: Point,
  points: readonly Point[],
): Obstacle | undefined {
  for (const [i, to] of points.entries()) {
    const obstacle = obstructing(obstacles, points[i - 1] ?? from, to);
    if (obstacle) return obstacle;
  }
  return undefined;
}

export const covering = (obstacles: readonly Obstacle[], a: Point, b = a): Obstacle | undefined =>
  obstacles.find((obstacle) => clearance(a, b, obstacle.line, obstacle) < 1);

export function ring(centre: Point, radiusM: number, count: number): Point[] {
  return Array.from({ length: count }, (_, i) => {
    const angle = (2 * Math.PI * i) / count;
    return { x: centre.x + radiusM * Math.cos(angle), y: centre.y + radiusM * Math.sin(angle), z: centre.z };
  });
}

/** Points just off each corner that juts into the way. `side` is 1 to pass outside the area and -1 inside. */
function turningPoints({ corners }: Area, side: 1 | -1, roomM: number): Point[] {
  return corners.flatMap((corner, i) => {
    const [before, next] = [corners.at(i - 1)!, corners[(i + 1) % corners.length]!];
    const inRad = Math.atan2(corner.y - before.y, corner.x - before.x);
    const outRad = Math.atan2(next.y - corner.y, next.x - corner.x);
    const bendRad = Math.atan2(Math.sin(outRad - inRad), Math.cos(outRad - inRad));
    if (bendRad * side <= 0) return [];
    // One point would stand far off a sharp corner, so that gets two.
    const pieces = Math.abs(bendRad) > 1.7 ? 2 : 1;
    const offM = roomM / Math.cos(bendRad / (2 * pieces));
    return Array.from({ length: pieces }, (_, piece) => {
      const angle = inRad - (side * Math.PI) / 2 + (bendRad * (piece + 0.5)) / pieces;
      return { x: corner.x + offM * Math.cos(angle), y: corner.y + offM * Math.sin(angle), z: 0 };
    });
  });
}

export class Router {
  /** The lowest that a drone flies other than straight up or down. */
  readonly floorM: number;
  /** Outdoors a drone keeps to its layer, because the others count on that when the radio is down. */
  readonly climbs: boolean;
  /** Far enough to step aside for a vehicle of its own size. */
  private readonly stepM: number;
  private readonly outlines: readonly Area[];
  private readonly corners: readonly Point[];

  constructor(readonly vehicle: Vehicle) {
    const { bounds, shape, home, cruiseM } = vehicle;
    const roomM = berthM(shape) * 1.02;
    this.stepM = 2.2 * berthM(shape);
    this.floorM = Math.min(cruiseM, home.z + shape.heightM + 2 * shape.marginM);
    this.climbs = vehicle.kind === "drone" && !vehicle.outdoors;
    this.outlines = bounds.fence ? [bounds.fence, ...bounds.keepOut] : bounds.keepOut;
    this.corners = this.outlines
      .flatMap((area) => turningPoints(area, area === bounds.fence ? -1 : 1, roomM))
      .filter((corner) => !forbidden(vehicle, atHeight(corner, home.z)));
  }

  /** Whether it may go from `from` through the points, with no other vehicle about. */
  allows(from: Point, points: readonly Point[]): boolean {
    return points.every(
      (to, i) =>
        (to.z >= this.floorM || i === points.length - 1) &&
        !forbidden(this.vehicle, to) &&
        this.open(points[i - 1] ?? from, to, []),
    );
  }

  /** The quickest way found from `from` to any of `ends`, without `from`. The ends must be places where it may be. */
  find(from: Point, ends: readonly Point[], obstacles: readonly Obstacle[] = []): Point[] | undefined {
    const only = ends.length === 1 ? ends[0] : undefined;
    if (only && this.open(from, only, obstacles)) return [only];
    if (ends.length === 0) return undefined;
    const points = [from, ...ends, ...this.waypoints(from, only ?? from, obstacles)];
    const cameFrom = new Map<number, number>();
    // A* that tests a leg only when it is about to be used: most never are.
    const legs = new FlatQueue<{ from: number; to: number; costS: number }>();
    legs.push({ from: 0, to: 0, costS: 0 }, 0);
    for (let leg = legs.pop(); leg; leg = legs.pop()) {
      const reached = points[leg.to]!;
      if (cameFrom.has(leg.to) || (leg.to > 0 && !this.open(points[leg.from]!, reached, obstacles))) continue;
      cameFrom.set(leg.to, leg.from);
      if (leg.to > 0 && leg.to <= ends.length) {
        const way = [];
        for (let at = leg.to; at > 0; at = cameFrom.get(at)!) way.push(points[at]!);
        return way.reverse();
      }
      for (const [to, point] of points.entries()) {
        if (cameFrom.has(to)) continue;
        const costS = leg.costS + travelS(this.vehicle.limits, reached, point) + CORNER_S;
        const restS = only && point !== only ? travelS(this.vehicle.limits, point, only) + CORNER_S : 0;
        legs.push({ from: leg.to, to, costS }, costS + restS);
      }
    }
    return undefined;
  }

  /** The way with no other vehicle about. */
  require(from: Point, to: Point): Point[] {
    const way = this.find(from, [to]);
    if (!way) throw new Unable("the fence and the keep-out zones leave no way there");
    return way;
  }

  /** Points round `centre` at its height, nearest first. Some may be out of bounds. */
  spotsRound(centre: Point): Point[] {
    return [1, 2, 3].flatMap((steps) => ring(centre, steps * this.stepM, 8));
  }

  /** Places to stand at the height of `centre`: round it, and then round the corners of the bounds. */
  spotsNear(centre: Point): Point[] {
    const corners = this.corners
      .toSorted((a, b) => groundDistanceM(a, centre) - groundDistanceM(b, centre))
      .slice(0, 8)
      .flatMap((corner) => ring(atHeight(corner, centre.z), 1.5 * this.stepM, 8));
    return [...this.spotsRound(centre), ...corners].filter((spot) => !forbidden(this.vehicle, spot));
  }

  private open(a: Point, b: Point, obstacles: readonly Obstacle[]): boolean {
    if (obstructing(obstacles, a, b)) return false;
    const roomM = berthM(this.vehicle.shape);
    return this.outlines.every((area) => {
      const gapM = outlineGapM(area, a, b);
      return gapM >= roomM - SLACK || (gapM > SLACK && gapM >= outlineGapM(area, a, a) - SLACK);
    });
  }

  private waypoints(from: Point, to: Point, obstacles: readonly Obstacle[]): Point[] {
    const { bounds, shape } = this.vehicle;
    const round = obstacles.flatMap(({ line, acrossM, upM, layer }) => {
      if (layer) return [];
      const tips = line.length > 1 ? [line[0]!, line.at(-1)!] : line;
      return tips.flatMap((tip) => {
        const beside = ring(atHeight(tip, to.z), acrossM * 1.25, 6);
        if (!this.climbs || upM === Infinity) return beside;
        const heights = [1.1, -1.1].map((side) =>
          clamp(tip.z + side * upM, this.floorM, bounds.ceilingM - shape.marginM),
        );
        return [...beside, ...heights.flatMap((z) => [atHeight(tip, z), atHeight(from, z)])];
      });
    });
    return [
      ...this.corners.map((corner) => atHeight(corner, to.z)),
      ...round.filter((point) => !forbidden(this.vehicle, point)),
    ].filter((point) => !covering(obstacles, point));
  }
}
