/**
 * Central rivals for a shift of deliveries. Each gives the oldest task to the nearest free rover, knows everything at
 * once, and has rovers that keep perfect time and take no room between tasks.
 */
import type { Router } from "../../src/geometry/route.js";
import { atHeight, groundDistanceM, plannedSeparation } from "../../src/geometry/shapes.js";
import type { Fleet, Point, Pose } from "../../src/model/fleet.js";
import { LayBys } from "../../src/motion/schedule/lay-bys.js";
import { Participant } from "../../src/motion/schedule/participant.js";
import { Planner } from "../../src/motion/schedule/planner.js";
import { driveS, headingRad, turnS } from "../../src/motion/schedule/sipp.js";
import { type Delivery, HANDLING_S } from "./shift.js";

/** The driving time of a rover that has the floor to itself, and how it stands at the end. */
export function alone(router: Router, start: Pose, stops: readonly Point[]): { seconds: number; end: Pose } {
  const { limits } = router.vehicle;
  let [seconds, end] = [0, start];
  for (const stop of stops) {
    for (const to of groundDistanceM(end, stop) > router.vehicle.shape.marginM ? router.require(end, stop) : []) {
      const yawRad = headingRad(end, to);
      seconds += turnS(limits, end.yawRad, yawRad) + driveS(limits, groundDistanceM(end, to));
      end = { ...to, yawRad };
    }
  }
  return { seconds, end };
}

type Trip = (name: string, start: Pose, startS: number, delivery: Delivery) => { endS: number; end: Pose };

/** When the last delivery ends. */
function dispatch(fleet: Fleet, router: Router, deliveries: readonly Delivery[], trip: Trip): number {
  const rovers = [...fleet.vehicles.values()].map(({ name, start }) => ({ name, end: start, endS: 0 }));
  let nowS = 0;
  for (const delivery of deliveries) {
    nowS = Math.max(nowS, delivery.atS, Math.min(...rovers.map(({ endS }) => endS)));
    const free = rovers.filter(({ endS }) => endS <= nowS);
    const [rover] = free.sort((a, b) => router.lengthM(a.end, delivery.from) - router.lengthM(b.end, delivery.from));
    Object.assign(rover, trip(rover.name, rover.end, nowS, delivery));
  }
  return Math.max(...rovers.map(({ endS }) => endS));
}

/** Rovers that pass through each other. No planner with this dispatcher can do better. */
export const withNoTraffic = (fleet: Fleet, router: Router, deliveries: readonly Delivery[]): number =>
  dispatch(fleet, router, deliveries, (_, start, startS, { from, to }) => {
    const { seconds, end } = alone(router, start, [from, to]);
    return { endS: startS + seconds + 2 * HANDLING_S, end };
  });

/** Prioritised planning over safe intervals, by the same search that each rover uses. */
export function centrally(fleet: Fleet, router: Router, deliveries: readonly Delivery[]): number {
  const { shape, limits } = router.vehicle;
  const spacing = plannedSeparation(shape, shape);
  const layBys = new LayBys(router, spacing.acrossM, []);
  const booked = new Map<string, Participant>();
  return dispatch(fleet, router, deliveries, (name, start, startS, { from, to }) => {
    booked.delete(name);
    const around = { router, layBys, others: [...booked.values()], obstacles: [] };
    const stops = [from, to].map((it) => ({ to: it, dwellS: HANDLING_S, speedMps: limits.speedMps }));
    for (let nowS = startS; ; nowS += 0.5) {
      const planner = new Planner(around, {
        from: atHeight(start, 0),
        yawRad: start.yawRad,
        nowS,
        atS: nowS,
        readyS: nowS,
      });
      const solution = planner.through(stops, [], false);
      if (solution?.stops.length !== 2) continue;
      const waypoints = solution.waypoints.slice(0, solution.stops.at(-1) + 1);
      const endS = waypoints.at(-1).arriveS + HANDLING_S;
      booked.set(name, new Participant(name, { id: 0, waypoints, untilS: endS }, nowS, spacing, 0));
      return { endS, end: { ...to, yawRad: headingRad(waypoints.at(-2) ?? from, waypoints.at(-1)) } };
    }
  });
}
