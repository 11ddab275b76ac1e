/** Points, lines and polygons, and the two rules made of them: where a vehicle may be, and how near to another. */
import type { Area, Point, Shape, Vehicle } from "../model/fleet.js";
import { Barriers, contains, type Flat } from "./barriers.js";
import { Solids } from "./solids.js";

export { contains };

/** A velocity or an acceleration of nothing. */
export const STILL: Point = { x: 0, y: 0, z: 0 };

export const clamp = (value: number, low: number, high: number): number => Math.min(high, Math.max(low, value));

// Math.hypot is several times slower, and these run in every control step.
export const norm = (x: number, y: number, z = 0): number => Math.sqrt(x * x + y * y + z * z);
export const groundDistanceM = (a: Flat, b: Flat): number => norm(a.x - b.x, a.y - b.y);
export const distanceM = (a: Point, b: Point): number => norm(a.x - b.x, a.y - b.y, a.z - b.z);
export const atHeight = ({ x, y }: Flat, z: number): Point => ({ x, y, z });

export function between(a: Point, b: Point, share: number): Point {
  return { x: a.x + (b.x - a.x) * share, y: a.y + (b.y - a.y) * share, z: a.z + (b.z - a.z) * share };
}

export function lengthM(line: readonly Point[]): number {
  let total = 0;
  for (let i = 1; i < line.length; i++) total += distanceM(line[i - 1]!, line[i]!);
  return total;
}

export function ring(centre: Point, radiusM: number, count: number): Point[] {
  return Array.from({ length: count }, (_, i) => {
    const angle = (2 * Math.PI * i) / count;
    return { x: centre.x + radiusM * Math.cos(angle), y: centre.y + radiusM * Math.sin(angle), z: centre.z };
  });
}

/** The point from `a` to `b` that is nearest to `p`. */
export function nearestOn(a: Point, b: Point, p: Point): Point {
  const [x, y, z] = [b.x - a.x, b.y - a.y, b.z - a.z];
  const square = x * x + y * y + z * z;
  if (square === 0) return a;
  return between(a, b, clamp(((p.x - a.x) * x + (p.y - a.y) * y + (p.z - a.z) * z) / square, 0, 1));
}

/** The same line without the points at which it goes straight on. */
export function straightened(line: readonly Point[]): Point[] {
  const kept: Point[] = [];
  for (const point of line) {
    const [before, last] = [kept.at(-2), kept.at(-1)!];
    if (before && distanceM(nearestOn(before, point, last), last) < 1e-6) kept.pop();
    kept.push(point);
  }
  return kept;
}

/** The least distance between segments `ab` and `cd`, after heights are multiplied by `zScale`. */
export function segmentGapM(a: Point, b: Point, c: Point, d: Point, zScale: number): number {
  const ux = b.x - a.x,
    uy = b.y - a.y,
    uz = (b.z - a.z) * zScale;
  const vx = d.x - c.x,
    vy = d.y - c.y,
    vz = (d.z - c.z) * zScale;
  const wx = a.x - c.x,
    wy = a.y - c.y,
    wz = (a.z - c.z) * zScale;
  const uu = ux * ux + uy * uy + uz * uz;
  const vv = vx * vx + vy * vy + vz * vz;
  const uv = ux * vx + uy * vy + uz * vz;
  const uw = ux * wx + uy * wy + uz * wz;
  const vw = vx * wx + vy * wy + vz * wz;
  const skew = uu * vv - uv * uv;
  const first = skew > 1e-12 ? clamp((uv * vw - vv * uw) / skew, 0, 1) : 0;
  const t = vv > 0 ? clamp((uv * first + vw) / vv, 0, 1) : 0;
  const s = uu > 0 ? clamp((uv * t - uw) / uu, 0, 1) : 0;
  return norm(wx + ux * s - vx * t, wy + uy * s - vy * t, wz + uz * s - vz * t);
}

/** How near the segment `ab` comes to the area's outline, seen from above. */
function outlineGapM({ corners }: Area, a: Point, b: Point): number {
  let least = Infinity;
  let from = atHeight(corners.at(-1)!, 0);
  for (const corner of corners) {
    const to = atHeight(corner, 0);
    least = Math.min(least, segmentGapM(a, b, from, to, 0));
    from = to;
  }
  return least;
}

/** The room that a vehicle keeps between its centre and a wall, a fence or a keep-out zone. */
export const berthM = (shape: Shape): number => shape.radiusM + shape.marginM;

const titleOf = (zone: Area) => `${"topM" in zone ? "the world's" : "the keep-out zone"} ${zone.name}`;

/** Why the vehicle may not be at `p` with `roomM` to spare, or nothing if it may. */
export function trespass({ bounds }: Pick<Vehicle, "bounds">, p: Point, roomM: number): string | undefined {
  if (p.z > bounds.ceilingM) return `above the ceiling of ${bounds.ceilingM} m`;
  const { fence, keepOut, walls, solids } = bounds;
  if (fence && !contains(fence, p)) return "outside the fence";
  if (keepOut.length === 0 && !walls && !solids && (!fence || roomM <= 0)) return undefined;
  const barriers = Barriers.of(bounds);
  const zone = barriers.zonesRound(p).find((it) => contains(it, p)) ?? Solids.of(bounds)?.at(p, 0);
  if (zone) return `inside ${titleOf(zone)}`;
  if (barriers.isInWall(p)) return "in a wall, or off the mapped floor";
  const near = roomM > 0 ? (barriers.nearest(p, roomM)?.of ?? Solids.of(bounds)?.at(p, roomM)) : undefined;
  if (!near) return undefined;
  const what = !("corners" in near) ? "a wall" : near === fence ? "the fence" : titleOf(near);
  return `within ${+roomM.toFixed(2)} m of ${what}`;
}

/** Why the vehicle may not be sent to `p`, or nothing if it may. */
export function forbidden(vehicle: Pick<Vehicle, "bounds" | "shape">, p: Point): string | undefined {
  const { bounds, shape } = vehicle;
  const underCeiling = p.z <= bounds.ceilingM && p.z + shape.marginM > bounds.ceilingM + 1e-9;
  return underCeiling ? `within ${shape.marginM} m of the ceiling` : trespass(vehicle, p, berthM(shape));
}

/** The half-axes of an upright ellipsoid round one vehicle's centre that the other's centre must stay out of. */
export interface Spacing {
  readonly acrossM: number;
  readonly upM: number;
}

/** The set separation of two vehicles. It is taller than wide when either has a downwash. */
export function separation(a: Shape, b: Shape): Spacing {
  return { acrossM: a.radiusM + b.radiusM, upM: (a.heightM + b.heightM) / 2 + Math.max(a.downwashM, b.downwashM) };
}

/** How far apart their planned lines must be, given that each may stray from its own. */
export function plannedSeparation(a: Shape, b: Shape): Spacing {
  const { acrossM, upM } = separation(a, b);
  return { acrossM: acrossM + a.marginM + b.marginM, upM: upM + a.marginM + b.marginM };
}

/** How far segment `ab` stays from a line, as a multiple of the spacing: below 1 is too near. */
export function clearance(a: Point, b: Point, line: readonly Point[], { acrossM, upM }: Spacing): number {
  let least = Infinity;
  for (let i = Math.min(1, line.length - 1); i < line.length; i++) {
    least = Math.min(least, segmentGapM(a, b, line[Math.max(0, i - 1)]!, line[i]!, acrossM / upM));
  }
  return least / acrossM;
}

/** Two stacks that find their own way keep apart by their own sensors, unless Muster knows the floor that they share. */
export const leftToSensors = (a: Pick<Vehicle, "bounds" | "ownAvoidance">, b: typeof a): boolean =>
  a.ownAvoidance && b.ownAvoidance && !(a.bounds.walls && b.bounds.walls);

/** Whether the two can ever be in the same place. */
export function shareGround(a: Pick<Vehicle, "bounds">, b: Pick<Vehicle, "bounds">): boolean {
  const [one, other] = [a.bounds.fence, b.bounds.fence];
  if (!one || !other || one === other) return true;
  if (contains(one, other.corners[0]!) || contains(other, one.corners[0]!)) return true;
  return one.corners.some((to, i) => outlineGapM(other, atHeight(one.corners.at(i - 1)!, 0), atHeight(to, 0)) < 1e-6);
}

/** Where the vehicle is when it is at the place. */
export function pointAt(vehicle: Pick<Vehicle, "kind" | "home" | "cruiseM">, place: Flat & { z?: number }): Point {
  return atHeight(place, vehicle.kind === "drone" ? (place.z ?? vehicle.cruiseM) : vehicle.home.z);
}
