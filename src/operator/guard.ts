/** What a vehicle's guard does for an operator, whether or not its agent is alive. */
import { forbidden, groundDistanceM, trespass } from "../geometry/shapes.js";
import type { Guard } from "../guard/guard.js";
import type { Vehicle } from "../model/fleet.js";
import type { Check, Driver } from "../motion/driver.js";
import { guardHandlers } from "./guard-handlers.js";
import { failed, ok, percent, warning } from "./preflight.js";
import type { Endpoint } from "./responder.js";

/** Further than this from its home, a vehicle has probably been swapped with another, or has the wrong frame. */
const ASTRAY_M = 0.5;
/** A route goes out with every answer, so it is kept short. */
const MOST_CORNERS = 16;
const toCentimetre = (metres: number) => Math.round(metres * 100) / 100;

export interface Guarding {
  /** Aborts when the guard itself is shutting down. */
  readonly stopped: AbortSignal;
  readonly vehicle: Vehicle;
  readonly guard: Guard;
  readonly driver: Driver | undefined;
  readonly edition: string;
  /** On the clock that stamps the driver's poses. */
  readonly nowMs: () => number;
  /** Of what the guard's process needs around it, such as the topics of the vehicle's stack. */
  readonly checks: () => Check[];
}

export function guardEndpoint({
  vehicle,
  guard,
  driver,
  edition,
  stopped,
  nowMs,
  checks,
}: Guarding): Endpoint<"guard"> {
  let metered = false;
  let silence: string | false = false;
  driver?.battery$.subscribe(() => (metered = true));
  driver?.silence$?.subscribe((words) => (silence = words));
  const held = () => {
    const { aborted, airborne, takenOver } = guard.status();
    return aborted && !airborne && takenOver === undefined && !stopped.aborted;
  };

  function* inspect(): Generator<Check> {
    yield* checks();
    if (!driver) return;
    if (silence) yield failed("stack", `${silence}: start it, or mend the link to it`);
    // What a silent stack last said of itself may no longer be true.
    else yield* driver.inspect?.() ?? [];
    const { pose, battery = 0 } = guard.status();
    if (!pose) {
      const last = driver.pose();
      yield failed("pose", last ? `the last came ${((nowMs() - last.atMs) / 1000).toFixed(1)} s ago` : "none has come");
    } else {
      const at = `(${[pose.x, pose.y, pose.z].map((value) => value.toFixed(2)).join(", ")})`;
      const fromHomeM = groundDistanceM(pose, vehicle.home);
      const astray = fromHomeM > Math.max(ASTRAY_M, 2 * vehicle.shape.marginM);
      yield astray
        ? warning("pose", `${at}, which is ${fromHomeM.toFixed(1)} m from its home`)
        : ok("pose", `${at}, ${Math.round(nowMs() - pose.atMs)} ms old`);
      // A robot may well stand nearer to a wall than Muster would send it.
      const unwalled = { ...vehicle, bounds: { ...vehicle.bounds, walls: undefined, solids: undefined } };
      const where = forbidden(unwalled, pose) ?? trespass(vehicle, pose, 0);
      yield where
        ? failed("fence", `it is ${where}`)
        : ok("fence", (vehicle.bounds.fence ?? vehicle.bounds.walls) ? "inside" : "none");
    }
    yield metered
      ? (battery > vehicle.battery.reserve ? ok : failed)("battery", percent(battery))
      : warning("battery", `no reading, so it is reckoned at ${percent(battery)} from the time at work`);
  }

  return {
    part: "guard",
    name: vehicle.name,
    handlers: guardHandlers(guard, vehicle, held),
    state(inspecting) {
      const { duty, because, pose, airborne, atRest, parked, paused, aborted, takenOver, battery, unfit } =
        guard.status();
      return {
        part: "guard",
        ...{ edition, duty, because, pose, airborne, atRest, parked, paused, takenOver, battery, unfit },
        aborted,
        route: guard
          .route()
          ?.slice(0, MOST_CORNERS)
          .map(({ x, y }) => ({ x: toCentimetre(x), y: toCentimetre(y) })),
        held: held(),
        checks: inspecting ? [...inspect()] : undefined,
      };
    },
  };
}
