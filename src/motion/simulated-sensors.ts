/** What a simulated sensor reads, the same at the desk and in Gazebo. */
import { distanceM } from "../geometry/shapes.js";
import { RANGE } from "../language/fleet/monitors.js";
import type { Point, Sensor, Thing } from "../model/fleet.js";

/** Metres to the nearest thing that the sensor picks up, or Infinity when none is in range. */
export function rangeTo(sensor: Sensor, from: Point, things: readonly Thing[]): number {
  let nearestM = Infinity;
  for (const thing of things) {
    if (thing.kind === sensor.senses) nearestM = Math.min(nearestM, distanceM(from, thing));
  }
  return nearestM <= sensor.rangeM ? nearestM : Infinity;
}

/** The sensor's message, less any header. */
export function readingOf(sensor: Sensor, from: Point, things: readonly Thing[]): object {
  if (sensor.type === RANGE)
    return { field_of_view: 2 * Math.PI, max_range: sensor.rangeM, range: rangeTo(sensor, from, things) };
  const near = things.filter((thing) => thing.kind === sensor.senses && distanceM(from, thing) <= sensor.rangeM);
  return {
    detections: near.map(({ name, kind, x, y, z }) => {
      const position = { x, y, z };
      return { name, kind, position, range: distanceM(from, position) };
    }),
  };
}
