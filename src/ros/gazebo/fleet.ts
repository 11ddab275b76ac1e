import { SITE } from "../../geometry/frames.js";
import { toLatLon } from "../../geometry/geodesy.js";
import type { Fleet, Origin, Vehicle } from "../../model/fleet.js";
import { VARIABLE, type Variables } from "../../model/gazebo.js";
import { ODOM } from "../drivers/twist.js";
import { token, within } from "../graph.js";
import { modelName } from "./names.js";
import { BATTERY, handlesOf, topicsOf } from "./topics.js";

/** For a fleet that has none. */
const NULL_ISLAND: Origin = { latDeg: 0, lonDeg: 0, altitudeM: {} };

function simulated(vehicle: Vehicle): Vehicle {
  const { gazebo, kind, namespace, pose } = vehicle;
  const sensed = topicsOf(vehicle).flatMap(({ topic, recorded }) => (recorded ? topic : []));
  const here = { ...vehicle, host: undefined, rosDomain: undefined, recorded: [...vehicle.recorded, ...sensed] };
  if (kind === "station") return { ...here, driver: { name: "none" } };
  const stacks = gazebo?.keepsDriver ? vehicle.battery.topic : undefined;
  const battery = { ...vehicle.battery, topic: gazebo?.battery ? BATTERY.name : stacks };
  if (gazebo?.keepsDriver) return { ...here, battery };
  const { truth } = handlesOf(vehicle);
  const topic = truth === within(namespace, ODOM).name ? undefined : { name: truth, type: ODOM.type, field: [] };
  return { ...here, driver: { name: "simulated" }, frame: SITE, pose: { topic, timeoutMs: pose.timeoutMs }, battery };
}

/** The same fleet with models in place of its vehicles, and with nothing left that leads to a lab's network. */
export function inGazebo(fleet: Fleet): Fleet {
  const all = [...fleet.vehicles.values()];
  // In the lab, their domains or their networks keep them apart.
  const apart = (vehicle: Vehicle) =>
    all.some((other) => other !== vehicle && other.namespace === vehicle.namespace)
      ? { ...vehicle, namespace: `/${token(vehicle.name)}` }
      : vehicle;
  const vehicles = new Map(all.map((vehicle) => [vehicle.name, simulated(apart(vehicle))]));
  return { ...fleet, real: false, openServices: true, radio: { kind: "dds" }, vehicles };
}

/** The vehicles that have a model in the world. */
export const modelled = (fleet: Fleet): Vehicle[] => [...fleet.vehicles.values()].filter((v) => v.kind !== "station");

export function originOf({ origin = NULL_ISLAND }: Fleet): Origin & { amslM: number } {
  return { ...origin, amslM: origin.altitudeM.amsl ?? origin.altitudeM.ellipsoid ?? 0 };
}

export type Expand = (text: string) => string;

/** Fills in `$name` and the other variables, and leaves any other word as it is. */
export function expanderFor(fleet: Fleet, vehicle: Vehicle, logs: string): Expand {
  const { x, y, z, yawRad } = vehicle.start;
  const origin = originOf(fleet);
  const { latDeg, lonDeg } = toLatLon(origin, vehicle.start);
  const variables: Variables = {
    name: modelName(vehicle),
    namespace: vehicle.namespace,
    index: String([...fleet.vehicles.keys()].indexOf(vehicle.name)),
    // With a point, since ROS 2 tells 1.0 from 1.
    ...{ x: x.toFixed(3), y: y.toFixed(3), z: z.toFixed(3), yaw: yawRad.toFixed(4) },
    ...{ lat: latDeg.toFixed(8), lon: lonDeg.toFixed(8), amsl: (origin.amslM + z).toFixed(3) },
    logs,
  };
  const known = new Map([...Object.entries(variables), ["$", "$"]]);
  return (text) => text.replace(VARIABLE, (written, name: string) => known.get(name) ?? written);
}
