/**
 * One journey of a rover whose stack chooses its own way, as Nav2 does. The stack is given each whole leg, since a point
 * part of the way along may lie in a wall that only it knows of. The ground ahead is claimed as it goes, and it is held
 * while that is refused.
 */
import { EMPTY, exhaustMap, Observable, Subscription } from "rxjs";
import { every } from "../agent/timers.js";
import { type Obstacle, obstructing } from "../geometry/route.js";
import { between, distanceM } from "../geometry/shapes.js";
import type { Point } from "../model/fleet.js";
import { type Motion, Unable } from "./driver.js";
import { RETRY_MS, type Way } from "./path-reservation.js";

/** It claims this much travel beyond its braking distance, and is held if half of that passes with no new claim. */
const AHEAD_S = 3;

export function superviseRoute(
  { vehicle, clock, driver, traffic, router }: Way,
  to: Point,
  speedMps: number,
  yawRad?: number,
): Motion {
  return new Observable((subscriber) => {
    const aheadM = speedMps * AHEAD_S + speedMps ** 2 / (2 * vehicle.limits.accelerationMps2);
    const error = (cause: unknown) => subscriber.error(cause);
    let route = router.require(traffic.line[0]!, to);
    let aim: Point | undefined;
    let driving = new Subscription();
    let grantedMs = clock.now();

    const steer = (next: Point | undefined) => {
      if (next === aim) return;
      driving.unsubscribe();
      aim = next;
      const complete = () => {
        if (next === to) subscriber.complete();
        else if (next) route = route.filter((point) => point !== next);
      };
      const motion = next ? driver.goTo(next, speedMps, next === to ? yawRad : undefined) : driver.hold();
      subscriber.add((driving = motion.subscribe({ error, complete })));
    };
    const claim = () => {
      traffic.follow();
      const here = traffic.line[0]!;
      const ahead = () => between(here, route[0]!, Math.min(1, aheadM / distanceM(here, route[0]!)));
      const obstacles = traffic.obstacles();
      const blocker = obstructing(obstacles, here, ahead());
      if (blocker && !blocker.moving) route = router.find(here, [to], obstacles) ?? route;
      traffic.intent = { wants: route, blocked: blocker !== undefined };
      return route.length > 0 ? traffic.extend([ahead()]) : EMPTY;
    };
    const next = (obstacle: Obstacle | undefined) => {
      if (!obstacle) grantedMs = clock.now();
      steer(obstacle ? undefined : route[0]);
      if (obstacle && traffic.neighbours.overdue(grantedMs, obstacle))
        error(new Unable(`${obstacle.name} has been in its way for ${Math.floor((clock.now() - grantedMs) / 1000)} s`));
    };
    const ticks$ = every(clock, RETRY_MS);
    subscriber.add(ticks$.subscribe(() => clock.now() - grantedMs > 500 * AHEAD_S && steer(undefined)));
    return ticks$.pipe(exhaustMap(claim)).subscribe({ next, error });
  });
}
