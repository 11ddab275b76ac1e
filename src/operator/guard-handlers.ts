/** What each of an operator's commands does to a vehicle's guard, at the desk and in the lab. */
import type { Guard } from "../guard/guard.js";
import type { Vehicle } from "../model/fleet.js";
import type { Handlers } from "../model/operator-commands.js";
import { Refused } from "./responder.js";

/** `held` is whether an abort is all that keeps the vehicle from work. */
export function guardHandlers(guard: Guard, vehicle: Vehicle, held: () => boolean): Handlers<"guard"> {
  return {
    pause: () => (guard.pause(), true),
    resume: () => (guard.resume(), true),
    abort: () => (guard.abort("an operator has aborted its run"), true),
    reset() {
      if (held()) guard.reset();
      return true;
    },
    lost({ agent }) {
      if (agent === vehicle.name) guard.abort("an operator has declared it lost");
      return agent === vehicle.name;
    },
    release({ agent }) {
      if (agent !== vehicle.name) return false;
      const refusal = guard.release();
      if (refusal !== undefined) throw new Refused(refusal);
      return true;
    },
    "cut-motors"({ agent = vehicle.name }) {
      if (agent !== vehicle.name) return false;
      if (guard.cutMotors() || vehicle.kind !== "drone") return true;
      throw new Refused("its stack cannot cut its motors, so it is landing instead");
    },
  };
}
