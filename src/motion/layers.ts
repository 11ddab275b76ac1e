/**
 * Outdoors a drone has air of its own: its layer, the column above its home, and the way straight back to its layer.
 * Whoever cannot hear it keeps out of all that, so it may fly there without hearing them.
 */
import { groundDistanceM } from "../geometry/shapes.js";
import type { Point, Vehicle } from "../model/fleet.js";

const EXACT_M = 1e-6;

export const hasLayer = ({ kind, outdoors }: Vehicle): boolean => kind === "drone" && outdoors;

export const inLayer = ({ cruiseM, shape }: Vehicle, at: Point): boolean => Math.abs(at.z - cruiseM) <= shape.marginM;

export const inHomeColumn = ({ home, cruiseM, shape }: Vehicle, at: Point): boolean =>
  groundDistanceM(at, home) <= shape.marginM / 2 + EXACT_M && at.z <= cruiseM + shape.marginM;

/** Whether the way from `from` through the points lies wholly in the vehicle's own air. */
export function inOwnAir(vehicle: Vehicle, from: Point, points: readonly Point[]): boolean {
  const offM = ({ z }: Point) => Math.abs(z - vehicle.cruiseM);
  const own = (a: Point, b: Point) => {
    const nearer = offM(b) <= offM(a) + EXACT_M;
    if (nearer && inLayer(vehicle, a)) return true;
    const crosses = (a.z - vehicle.cruiseM) * (b.z - vehicle.cruiseM) < -EXACT_M;
    return groundDistanceM(a, b) < EXACT_M && ((nearer && !crosses) || inHomeColumn(vehicle, b));
  };
  return hasLayer(vehicle) && points.every((to, i) => own(points[i - 1] ?? from, to));
}
