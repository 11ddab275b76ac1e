/** The lengths of routes, for all the vehicles of one size within the same bounds. */
import { Router } from "../../geometry/route.js";
import { berthM, forbidden, pointAt } from "../../geometry/shapes.js";
import type { Area, Bounds, Vehicle } from "../../model/fleet.js";
import { distanceM } from "./sites.js";
import type { Site } from "./tour-problem.js";

/** The length of a route that does not exist. It is finite, so that sums of lengths can still be compared. */
export const NO_WAY_M = 1e6;
const MOST_REMEMBERED = 50_000;

const isConvex = ({ corners }: Area): boolean =>
  corners.every((at, index) => {
    const [before, next] = [corners.at(index - 1)!, corners[(index + 1) % corners.length]!];
    return (at.x - before.x) * (next.y - at.y) >= (at.y - before.y) * (next.x - at.x);
  });

const isOpen = ({ fence, keepOut, walls, solids, lanes }: Bounds): boolean =>
  keepOut.length === 0 && !walls?.length && !solids && !lanes && (!fence || isConvex(fence));

export const legKey = (from: Site, to: Site): string => `${from.x},${from.y} ${to.x},${to.y}`;

export class Ground {
  private readonly router: Router;
  /** The router's own cache is shared within a process, and so must not decide when this agent waits. */
  private readonly lengthsM = new Map<string, number>();
  /** Summed over the routes that it has found. They begin equal, so that a few short ones count for little. */
  private routedM = 10;
  private straightM = 10;

  constructor(private readonly vehicle: Vehicle) {
    this.router = new Router(vehicle);
  }

  suits({ kind, bounds, shape, cruiseM }: Vehicle): boolean {
    const { vehicle } = this;
    if (bounds.body && cruiseM !== vehicle.cruiseM) return false;
    return kind === vehicle.kind && bounds === vehicle.bounds && berthM(shape) === berthM(vehicle.shape);
  }

  known(key: string): number | undefined {
    return this.lengthsM.get(key);
  }

  /** The straight line, lengthened as the routes found so far were. */
  estimateM(from: Site, to: Site): number {
    return (distanceM(from, to) * this.routedM) / this.straightM;
  }

  measure(from: Site, to: Site): number {
    const { vehicle, lengthsM } = this;
    const [a, b] = [pointAt(vehicle, from), pointAt(vehicle, to)];
    const foundM = this.router.lengthM(a, b);
    if (foundM < Infinity) {
      this.routedM += foundM;
      this.straightM += distanceM(from, to);
    }
    // A vehicle that has strayed too near a wall will get clear of it.
    const lengthM = foundM < Infinity ? foundM : forbidden(vehicle, a) ? this.estimateM(from, to) : NO_WAY_M;
    if (lengthsM.size >= MOST_REMEMBERED)
      for (const key of [...lengthsM.keys()].slice(0, MOST_REMEMBERED / 2)) lengthsM.delete(key);
    lengthsM.set(legKey(from, to), lengthM);
    return lengthM;
  }
}

/** Those that have nothing to go round are left out. */
export function groundsOf(vehicles: Iterable<Vehicle>): Map<string, Ground> {
  const grounds = new Map<string, Ground>();
  const distinct: Ground[] = [];
  for (const vehicle of vehicles) {
    if (vehicle.kind === "station" || isOpen(vehicle.bounds)) continue;
    let ground = distinct.find((other) => other.suits(vehicle));
    if (!ground) distinct.push((ground = new Ground(vehicle)));
    grounds.set(vehicle.name, ground);
  }
  return grounds;
}
