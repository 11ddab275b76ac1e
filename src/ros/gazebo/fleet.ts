import { SITE } from "../../geometry/frames.js";
import type { Fleet, Vehicle } from "../../model/fleet.js";

function simulated(vehicle: Vehicle): Vehicle {
  const here = { ...vehicle, host: undefined, rosDomain: undefined };
  if (vehicle.kind === "station") return { ...here, driver: { name: "none" } };
  return {
    ...here,
    driver: { name: "simulated" },
    frame: SITE,
    pose: { timeoutMs: vehicle.pose.timeoutMs },
    battery: { ...vehicle.battery, topic: undefined },
  };
}

/** The same fleet with our models in place of its vehicles, and with nothing left that leads to a lab's network. */
export function inGazebo(fleet: Fleet): Fleet {
  const vehicles = new Map([...fleet.vehicles].map(([name, vehicle]) => [name, simulated(vehicle)]));
  return { ...fleet, real: false, openServices: true, radio: { kind: "dds" }, vehicles };
}

/** The vehicles that have a model in the world. */
export const modelled = (fleet: Fleet): Vehicle[] => [...fleet.vehicles.values()].filter((v) => v.kind !== "station");
