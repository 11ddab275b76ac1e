/** Positions that a call's message spells out in numbers. */
import type { Path } from "../yaml-document.js";
import type { Performer } from "./arguments.js";
import { toSite } from "./frames.js";
import type { Place } from "./model.js";

/** Fields that have an x and a y, and are no position. */
const VECTOR = /orientation|rotation|linear|angular|vel|twist|accel|force|torque|size|scale|direction|axis/i;

export interface Position {
  readonly path: Path;
  /** Absent unless the message says that it is in the frame that the vehicle's stack works in. */
  readonly place?: Place;
}

type Fields = Readonly<Record<string, unknown>>;

export function positionsIn(value: unknown, vehicle: Performer, path: Path = [], outerFrame?: unknown): Position[] {
  if (typeof value !== "object" || value === null) return [];
  const fields = value as Fields;
  const frame = (fields.header as Fields | undefined)?.frame_id ?? fields.frame_id ?? outerFrame;
  if (typeof (fields.latitude ?? fields.lat) === "number") return [{ path }];
  if ((typeof fields.x !== "number" && typeof fields.y !== "number") || "w" in fields) {
    return Object.entries(fields).flatMap(([key, item]) =>
      VECTOR.test(key) ? [] : positionsIn(item, vehicle, [...path, key], frame),
    );
  }
  const { driver } = vehicle;
  const ownFrame = "frame" in driver ? driver.frame : driver.name === "simulated" ? "map" : undefined;
  // ROS takes a field that is left out to be zero.
  const { x = 0, y = 0, z = 0 } = fields;
  const isKnown = frame !== undefined && frame === ownFrame;
  if (!isKnown || typeof x !== "number" || typeof y !== "number" || typeof z !== "number") return [{ path }];
  const at = toSite(vehicle.frame, { x, y, z, yawRad: 0 });
  return [{ path, place: { name: `[${x}, ${y}]`, x: at.x, y: at.y, z: at.z } }];
}
