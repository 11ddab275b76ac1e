/** A drone's way to the ground. It is claimed ahead of need, so that a drone that hears nobody can still land safely. */
import { type Obstacle, obstructingLine, type Router } from "../geometry/route.js";
import { atHeight, groundDistanceM } from "../geometry/shapes.js";
import type { Point } from "../model/fleet.js";

/** Straight down if that is clear, or else by the nearest spot that is. It keeps off the ways in `wanted` if it can. */
export function findRefuge(
  router: Router,
  from: Point,
  obstacles: readonly Obstacle[],
  wanted: readonly (readonly Obstacle[])[],
): Point[] | undefined {
  const down = (point: Point) => atHeight(point, router.vehicle.home.z);
  let aside: Point[][] | undefined;
  // Over a wide roof there is nowhere else to come down.
  const anywhere =
    router.isOverSolid(from) &&
    router.spotsRound(from).every((it) => router.isOverSolid(it) || !router.allows(from, [it]));
  for (const shunned of [...wanted, []]) {
    const clear = (way: Point[]) =>
      (anywhere || !router.isOverSolid(way.at(-2) ?? from)) &&
      !obstructingLine(obstacles, from, way) &&
      !obstructingLine(shunned, way.at(-2) ?? from, way.slice(-1));
    if (clear([down(from)])) return [down(from)];
    aside ??= from.z < router.floorM ? [] : router.spotsRound(from).map((spot) => [spot, down(spot)]);
    const way = aside.find((it) => clear(it) && router.allows(from, it.slice(0, 1)));
    if (way) return way;
  }
  return undefined;
}

export const isStraightDown = (from: Point, way: readonly Point[]): boolean =>
  way.length > 0 && way.every((it) => groundDistanceM(it, from) < 1e-6);
