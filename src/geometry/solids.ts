/** A world's shapes as a drone meets them: it may pass over one, or under it. To a rover they are keep-out zones. */
import type Flatbush from "flatbush";
import type { Bounds, Point, Shape, Solid } from "../model/fleet.js";
import { contains, type Flat, indexOf, legGapM, SLACK } from "./barriers.js";

/** Each has a roadmap, and a drone that follows a slope meets a new one at every height. */
const MOST_SLICES = 32;

/** How near a leg comes to the solid, seen from above. */
export function footprintGapM(solid: Solid, from: Flat, to: Flat): number {
  if (contains(solid, from)) return 0;
  const { corners } = solid;
  return corners.reduce((least, b, i) => Math.min(least, legGapM({ a: corners.at(i - 1)!, b }, from, to)), Infinity);
}

const along = (a: Flat, b: Flat, share: number): Flat => ({
  x: a.x + (b.x - a.x) * share,
  y: a.y + (b.y - a.y) * share,
});

const prepared = new WeakMap<Bounds, Solids>();

export class Solids {
  private readonly index: Flatbush;
  private readonly slices = new Map<string, Bounds>();

  /** Nothing for a rover, or if there are none. */
  static of(bounds: Bounds): Solids | undefined {
    const { solids, body } = bounds;
    if (!solids || !body) return undefined;
    if (!prepared.has(bounds)) prepared.set(bounds, new Solids(bounds, solids, body));
    return prepared.get(bounds);
  }

  private constructor(
    private readonly bounds: Bounds,
    private readonly all: readonly Solid[],
    private readonly body: Shape,
  ) {
    this.index = indexOf(all.map(({ corners }) => corners))!;
  }

  /** The first that `p` is in, or within `roomM` of. */
  at(p: Point, roomM: number): Solid | undefined {
    return this.round(p, p, roomM).find((solid) => this.gapM(solid, p, p, roomM) < Math.max(roomM, SLACK));
  }

  /** The first that the leg comes within `roomM` of. One that starts too near something may go along it or away. */
  inTheWay(from: Point, to: Point, roomM: number): Solid | undefined {
    return this.round(from, to, roomM).find((solid) => {
      const leastM = this.gapM(solid, from, to, roomM);
      if (leastM >= roomM - SLACK) return false;
      const startM = this.gapM(solid, from, from, roomM);
      if (startM > SLACK && leastM >= startM - SLACK) return false;
      // Or else it is just over the solid, or just under it.
      const leaves = from.z >= solid.topM ? to.z >= from.z : from.z < solid.bottomM && to.z <= from.z;
      return !(startM < roomM && leaves);
    });
  }

  /** Those that bar level flight at `z`. */
  across(z: number): Solid[] {
    return this.all.filter((solid) => {
      const [low, high] = this.barredM(solid, Infinity);
      return low <= z && z <= high;
    });
  }

  /** The bounds of level flight at `z`, which are flat. Heights that have the same solids share them. */
  slice(z: number): Bounds {
    const { slices, all, bounds } = this;
    const solids = this.across(z);
    const barring = new Set(solids);
    const key = all.map((solid) => Number(barring.has(solid))).join("");
    const slice = slices.get(key) ?? { ...bounds, solids, body: undefined };
    slices.delete(key);
    slices.set(key, slice);
    if (slices.size > MOST_SLICES) slices.delete(slices.keys().next().value!);
    return slice;
  }

  private round(a: Flat, b: Flat, roomM: number): Solid[] {
    const [west, south] = [Math.min(a.x, b.x) - roomM, Math.min(a.y, b.y) - roomM];
    const found = this.index.search(west, south, Math.max(a.x, b.x) + roomM, Math.max(a.y, b.y) + roomM);
    return found.sort((one, other) => one - other).map((i) => this.all[i]!);
  }

  /**
   * The heights at which the drone is level with the solid. Its position is at its feet, and what it keeps clear beyond
   * its radius, up to its margin, it keeps above and below too.
   */
  private barredM({ bottomM, topM }: Solid, roomM: number): [low: number, high: number] {
    const { radiusM, heightM, marginM } = this.body;
    const spareM = Math.min(marginM, Math.max(0, roomM - radiusM));
    return [bottomM - heightM - spareM + SLACK, topM + spareM - SLACK];
  }

  /** Seen from above, for the part of the leg that is level with the solid. */
  private gapM(solid: Solid, from: Point, to: Point, roomM: number): number {
    const [low, high] = this.barredM(solid, roomM);
    if (Math.max(from.z, to.z) < low || Math.min(from.z, to.z) > high) return Infinity;
    if (from.z === to.z) return footprintGapM(solid, from, to);
    const at = (z: number) => along(from, to, Math.min(1, Math.max(0, (z - from.z) / (to.z - from.z))));
    return footprintGapM(solid, at(low), at(high));
  }
}

/** Those that the vehicle cannot pass at height `z`. */
export const solidsAcross = (bounds: Bounds, z: number): readonly Solid[] =>
  Solids.of(bounds)?.across(z) ?? bounds.solids ?? [];

/** A solid that the vehicle's own body touches at `p`. */
export function touched({ bounds, shape }: { bounds: Bounds; shape: Shape }, p: Point): Solid | undefined {
  const solids = Solids.of(bounds);
  if (solids) return solids.at(p, shape.radiusM);
  return bounds.solids?.find((solid) => footprintGapM(solid, p, p) < shape.radiusM);
}
