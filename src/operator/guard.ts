/** What a vehicle's guard does for an operator, whether or not its agent is alive. */
import { forbidden, groundDistanceM } from "../language/fleet/geometry.js";
import type { Vehicle } from "../language/fleet/model.js";
import type { Guard } from "../guard/guard.js";
import type { Driver } from "../vehicles/driver.js";
import type { Check } from "./messages.js";
import { failed, ok, percent, warning } from "./preflight.js";
import { type Duties, Refused } from "./responder.js";

/** Further than this from its home, a vehicle has probably been swapped with another, or has the wrong frame. */
const ASTRAY_M = 0.5;

const ABORTED = "an operator has aborted its run";

export interface Guarding {
  /** Aborts when the guard itself is shutting down. */
  readonly stopped: AbortSignal;
  readonly vehicle: Vehicle;
  readonly body: Guard;
  readonly driver: Driver | undefined;
  readonly edition: string;
  /** On the clock that stamps the driver's poses. */
  readonly nowMs: () => number;
  /** Whether the vehicle's stack offers all that is needed of it. */
  readonly stack: () => Check[];
}

export function guardDuties({ vehicle, body, driver, edition, stopped, nowMs, stack }: Guarding): Duties {
  let [metered, cut] = [false, false];
  // After a fall somebody must look at the vehicle, and restart its guard.
  const held = () => !cut && !stopped.aborted && body.status().parked && body.status().unfit === ABORTED;
  driver?.battery$.subscribe(() => (metered = true));

  function* inspect(): Generator<Check> {
    yield* stack();
    if (!driver) return;
    const { pose, battery = 0 } = body.status();
    const ageMs = pose ? Math.round(nowMs() - pose.atMs) : Infinity;
    if (!pose || ageMs > vehicle.pose.timeoutMs) {
      yield failed("pose", pose ? `the last came ${(ageMs / 1000).toFixed(1)} s ago` : "none has come");
    } else {
      const at = `(${[pose.x, pose.y, pose.z].map((value) => value.toFixed(2)).join(", ")})`;
      const fromHomeM = groundDistanceM(pose, vehicle.home);
      const astray = fromHomeM > Math.max(ASTRAY_M, 2 * vehicle.shape.marginM);
      yield astray
        ? warning("pose", `${at}, which is ${fromHomeM.toFixed(1)} m from its home`)
        : ok("pose", `${at}, ${ageMs} ms old`);
      const where = forbidden(vehicle, pose);
      yield where ? failed("fence", `it is ${where}`) : ok("fence", vehicle.bounds.fence ? "inside" : "none");
    }
    yield metered
      ? (battery > vehicle.battery.reserve ? ok : failed)("battery", percent(battery))
      : warning("battery", `no reading, so it is reckoned at ${percent(battery)} from the time at work`);
  }

  return {
    name: vehicle.name,
    obey(order) {
      if (order.verb === "abort") {
        body.abort(ABORTED);
        return true;
      }
      if (order.verb === "release") {
        if (held()) body.reset();
        return true;
      }
      if (order.verb !== "cut-motors" || (order.agent ?? vehicle.name) !== vehicle.name) return false;
      cut = true;
      if (body.cutMotors() || vehicle.kind !== "drone") return true;
      throw new Refused("its stack cannot cut its motors, so it is landing instead");
    },
    state(inspecting) {
      const { duty, pose, airborne, parked, battery, unfit } = body.status();
      const checks = inspecting ? [...inspect()] : undefined;
      return { part: "guard", edition, duty, pose, airborne, parked, held: held(), battery, unfit, checks };
    },
  };
}
