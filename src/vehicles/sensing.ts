/** What a simulated sensor reads, the same at the desk and in Gazebo. */
import { distanceM } from "../language/fleet/geometry.js";
import type { Point, Sensor, Thing } from "../language/fleet/model.js";

/** Metres to the nearest thing that the sensor picks up, or Infinity when none is in range. */
export function rangeTo(sensor: Sensor, from: Point, things: readonly Thing[]): number {
  let nearestM = Infinity;
  for (const thing of things) {
    if (thing.kind === sensor.senses) nearestM = Math.min(nearestM, distanceM(from, thing));
  }
  return nearestM <= sensor.rangeM ? nearestM : Infinity;
}
