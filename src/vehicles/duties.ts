/** What a vehicle does when it is not working on a goal. */
import { concat, defer, EMPTY } from "rxjs";
import type { Clock } from "../agent/ports.js";
import { after } from "../agent/timers.js";
import type { Vehicle } from "../language/fleet/model.js";
import { type Motion, orIfUnable } from "./driver.js";
import type { Navigator } from "./navigator.js";

/** What the vehicle is doing, from the most pressing reason to the least. */
export type Duty = "piloted" | "dropping" | "landing" | "returning" | "paused" | "working" | "cut-off" | "idle";

const orElse = (motion: Motion, fallback: Motion) => motion.pipe(orIfUnable(() => fallback));

/** Never fails. `responding` is called when a vehicle that is cut off stops holding, and sets about getting down. */
export function motionFor(
  duty: Duty,
  navigator: Navigator,
  { clock, vehicle }: { clock: Clock; vehicle: Vehicle },
  responding: () => void,
): Motion {
  // Each way of getting down falls back on a blunter one, and the last is tried until it works.
  const drop: Motion = orElse(
    navigator.drop(),
    defer(() => concat(after(clock, 1000), drop)),
  );
  const stop = orElse(navigator.stop(), drop);
  const land = orElse(concat(navigator.stop(), navigator.land()), drop);
  const goHome = orElse(concat(navigator.stop(), navigator.goHome()), land);
  const whileAirborne = (motion: Motion) => defer(() => (navigator.airborne ? motion : EMPTY));
  const idle = whileAirborne(concat(after(clock, vehicle.idleMs), goHome));
  switch (duty) {
    case "piloted":
      navigator.release(true);
      return EMPTY;
    case "dropping":
      return drop;
    case "landing":
      return land;
    case "returning":
      return vehicle.kind === "drone" ? concat(stop, whileAirborne(goHome)) : goHome;
    case "cut-off": {
      const { holdMs, then } = vehicle.lostLink;
      const response = { land, return: goHome, hold: EMPTY }[then];
      const wait = concat(
        after(clock, holdMs),
        defer(() => {
          if (then !== "hold") responding();
          return response;
        }),
      );
      return concat(stop, vehicle.kind === "drone" ? whileAirborne(wait) : then === "return" ? wait : EMPTY);
    }
    case "idle":
      return concat(stop, idle);
    default:
      return stop;
  }
}
