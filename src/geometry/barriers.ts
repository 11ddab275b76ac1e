/** The edges of a vehicle's fence, keep-out zones, walls and solids, in a spatial index. All of it is seen from above. */
import Flatbush from "flatbush";
import type { Area, Bounds, Point, Walls } from "../model/fleet.js";

export type Flat = Pick<Point, "x" | "y">;

/** Lets a vehicle that is already too near something move along it or away, in spite of rounding. */
export const SLACK = 1e-6;
const MOST_PIECES = 64;

export interface Segment {
  readonly a: Flat;
  readonly b: Flat;
}

export interface Edge extends Segment {
  readonly of: Area | Walls;
  /** Whether it is solid on its right. Otherwise it is a thin wall. */
  readonly solid: boolean;
}

/** Twice the area of the triangle: positive if `p` is to the left of the line from `a` to `b`. */
export const leftOf = (a: Flat, b: Flat, p: Flat): number => (b.x - a.x) * (p.y - a.y) - (b.y - a.y) * (p.x - a.x);

/** How far along from `a` to `b` the point nearest to `p` is, from 0 to 1. */
export function shareAlong(a: Flat, b: Flat, p: Flat): number {
  const x = b.x - a.x;
  const y = b.y - a.y;
  const along = (p.x - a.x) * x + (p.y - a.y) * y;
  return along <= 0 ? 0 : Math.min(1, along / (x * x + y * y));
}

export function footOn({ a, b }: Segment, p: Flat): Flat {
  const share = shareAlong(a, b, p);
  return { x: a.x + (b.x - a.x) * share, y: a.y + (b.y - a.y) * share };
}

function squareGap(a: Flat, b: Flat, p: Flat): number {
  const share = shareAlong(a, b, p);
  const x = a.x + (b.x - a.x) * share - p.x;
  const y = a.y + (b.y - a.y) * share - p.y;
  return x * x + y * y;
}

export const gapM = ({ a, b }: Segment, p: Flat): number => Math.sqrt(squareGap(a, b, p));

export function legGapM({ a, b }: Segment, from: Flat, to: Flat): number {
  if (leftOf(a, b, from) * leftOf(a, b, to) < 0 && leftOf(from, to, a) * leftOf(from, to, b) < 0) return 0;
  return Math.sqrt(
    Math.min(squareGap(a, b, from), squareGap(a, b, to), squareGap(from, to, a), squareGap(from, to, b)),
  );
}

export function contains({ corners }: Area, p: Flat): boolean {
  let inside = false;
  let from = corners.at(-1)!;
  for (const to of corners) {
    if (from.y > p.y !== to.y > p.y && p.x < from.x + ((to.x - from.x) * (p.y - from.y)) / (to.y - from.y)) {
      inside = !inside;
    }
    from = to;
  }
  return inside;
}

/** An index of the boxes round some sets of points. It cannot be empty. */
export function indexOf(sets: readonly (readonly Flat[])[]): Flatbush | undefined {
  if (sets.length === 0) return undefined;
  const index = new Flatbush(sets.length, 8);
  for (const points of sets) {
    const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
    index.add(Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys));
  }
  index.finish();
  return index;
}

const prepared = new WeakMap<Bounds, Barriers>();

export class Barriers {
  /** Closed, each with the open side on its left. That of a thin wall goes along it and back. */
  readonly outlines: Area["corners"][] = [];
  private readonly edges: Edge[] = [];
  private readonly index: Flatbush | undefined;
  /** The keep-out zones, and the solids that bind at every height. */
  private readonly areas: readonly Area[];
  private readonly zones: Flatbush | undefined;
  /** A long leg is looked up in pieces of this length, whose boxes hold few edges. */
  private readonly pieceM: number = Infinity;
  /** A search tries many legs that the same edge is in the way of. */
  private lastInTheWay: Edge | undefined;

  static of(bounds: Bounds): Barriers {
    let barriers = prepared.get(bounds);
    if (!barriers) prepared.set(bounds, (barriers = new Barriers(bounds)));
    return barriers;
  }

  private constructor(private readonly bounds: Bounds) {
    const { fence, keepOut, walls = [], solids = [], body } = bounds;
    this.areas = body ? keepOut : [...keepOut, ...solids];
    if (fence) this.add(fence.corners, fence, true);
    for (const zone of this.areas) this.add(zone.corners.toReversed(), zone, true);
    for (const map of walls) {
      for (const outline of map.outlines) this.add(outline, map, true);
      for (const line of map.lines) this.add(line, map, false);
    }
    const index = (this.index = indexOf(this.edges.map(({ a, b }) => [a, b])));
    this.zones = indexOf(this.areas.map(({ corners }) => corners));
    if (index) this.pieceM = (3 * (index.maxX - index.minX + index.maxY - index.minY)) / Math.sqrt(index.numItems);
  }

  private add(corners: Area["corners"], of: Edge["of"], solid: boolean): void {
    this.outlines.push(solid ? corners : [...corners, ...corners.slice(1, -1).reverse()]);
    for (let i = solid ? 0 : 1; i < corners.length; i++)
      this.edges.push({ a: corners.at(i - 1)!, b: corners[i]!, of, solid });
  }

  /** The areas that `p` might be in, in the order of the file. */
  zonesRound({ x, y }: Flat): Area[] {
    const found = this.zones?.search(x, y, x, y) ?? [];
    return found.sort((a, b) => a - b).map((i) => this.areas[i]!);
  }

  /** The edges that come within `withinM` of `p`. */
  near(p: Flat, withinM: number): Edge[] {
    const found: Edge[] = [];
    for (const i of this.index?.search(p.x - withinM, p.y - withinM, p.x + withinM, p.y + withinM) ?? [])
      if (gapM(this.edges[i]!, p) < withinM) found.push(this.edges[i]!);
    return found;
  }

  nearest(p: Flat, withinM: number): Edge | undefined {
    let best: Edge | undefined;
    for (const edge of this.near(p, withinM)) if (!best || gapM(edge, p) < gapM(best, p)) best = edge;
    return best;
  }

  /** Whether `p` is deeper in the solid part of a map than the map can be wrong by. */
  isInWall(p: Flat): boolean {
    const { index, edges } = this;
    for (const map of this.bounds.walls ?? []) {
      if (!index || map.outlines.length === 0) continue;
      const west = p.x - index.minX < index.maxX - p.x;
      let onFloor = false;
      for (const i of index.search(west ? -Infinity : p.x, p.y, west ? p.x : Infinity, p.y)) {
        const { a, b, of, solid } = edges[i]!;
        if (of !== map || !solid || a.y > p.y === b.y > p.y) continue;
        if (a.x + ((b.x - a.x) * (p.y - a.y)) / (b.y - a.y) < p.x === west) onFloor = !onFloor;
      }
      if (!onFloor && !this.near(p, map.toleranceM).some(({ of }) => of === map)) return true;
    }
    return false;
  }

  /** Whether the leg keeps `roomM` from every edge. One that starts too near something may go along it or away. */
  clear(from: Flat, to: Flat, roomM: number): boolean {
    const { index, edges, lastInTheWay } = this;
    if (!index) return true;
    if (lastInTheWay && this.isInTheWay(lastInTheWay, from, to, roomM)) return false;
    const dx = to.x - from.x;
    const dy = to.y - from.y;
    const lengthM = Math.sqrt(dx * dx + dy * dy);
    const aside = roomM * lengthM;
    const pieces = Math.min(MOST_PIECES, Math.floor(lengthM / this.pieceM) + 1);
    const halfX = Math.abs(dx) / (2 * pieces) + roomM;
    const halfY = Math.abs(dy) / (2 * pieces) + roomM;
    for (let piece = 0.5; piece < pieces; piece++) {
      const x = from.x + (dx * piece) / pieces;
      const y = from.y + (dy * piece) / pieces;
      for (const i of index.search(x - halfX, y - halfY, x + halfX, y + halfY)) {
        const edge = edges[i]!;
        const one = leftOf(from, to, edge.a);
        const other = leftOf(from, to, edge.b);
        if ((one > aside && other > aside) || (one < -aside && other < -aside)) continue;
        if (!this.isInTheWay(edge, from, to, roomM)) continue;
        this.lastInTheWay = edge;
        return false;
      }
    }
    return true;
  }

  private isInTheWay(edge: Edge, from: Flat, to: Flat, roomM: number): boolean {
    const leastM = legGapM(edge, from, to);
    if (leastM >= roomM - SLACK) return false;
    const { a, b, of, solid } = edge;
    const startM = gapM(edge, from);
    if ("toleranceM" in of) {
      // One outline can be a whole building, and being near it here is no reason to be near it at a distant door.
      if (startM > 2 * roomM) return true;
      if (solid && startM <= of.toleranceM && leftOf(a, b, to) > Math.max(0, leftOf(a, b, from))) return false;
    }
    if (leastM <= SLACK) return true;
    return leastM < startM - SLACK && !this.near(from, leastM + SLACK).some((other) => other.of === of);
  }
}
