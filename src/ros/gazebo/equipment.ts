/** What models lack in Gazebo itself: sensors that are computed, and firmware that times out. */
import { CdrReader } from "@foxglove/cdr";
import type { Observable } from "rxjs";
import { thingsAt } from "../../geometry/things.js";
import type { Point, Sensor, Thing, Vehicle } from "../../model/fleet.js";
import { readingOf } from "../../motion/simulated-sensors.js";
import { vehicleFrame } from "../../record/markers.js";
import { CMD_VEL, STANDSTILL, twistOf } from "../drivers/twist.js";
import { stampOf, within } from "../graph.js";
import { LATEST, RELIABLE, type RosNode } from "../node.js";
import type { Odometry } from "../odometry.js";

const SENSOR_PERIOD_MS = 100;
/** How long a command stands before the vehicle stops, and then before a drone sinks to the ground. */
const STOP_MS = 500;
const SINK_MS = 5000;
const SINK_MPS = 0.5;

/** Gives the function that publishes what the sensor reads of some things, from a pose. */
export function sensorPublisher(node: RosNode, vehicle: Vehicle, sensor: Sensor) {
  const publisher = node.publisher(within(vehicle.namespace, { name: sensor.topic, type: sensor.type, qos: RELIABLE }));
  return (from: Point & { readonly stampMs: number }, things: readonly Thing[]): void => {
    // A type with no header ignores it.
    const header = { stamp: stampOf(from.stampMs), frame_id: vehicleFrame(vehicle.name) };
    publisher.publish({ header, ...readingOf(sensor, from, things) });
  };
}

/** Publishes each computed sensor's reading for the vehicle's true pose. */
export function computeSensors(
  node: RosNode,
  vehicle: Vehicle,
  poses$: Observable<Odometry>,
  things: readonly Thing[],
) {
  for (const sensor of vehicle.sensors.filter(({ by }) => by === undefined)) {
    const publish = sensorPublisher(node, vehicle, sensor);
    let dueMs = 0;
    poses$.subscribe((pose) => {
      if (pose.stampMs < dueMs) return;
      dueMs = pose.stampMs + SENSOR_PERIOD_MS;
      publish(pose, thingsAt(things, pose.stampMs));
    });
  }
}

/** Gazebo's controllers obey their last command for ever, so a vehicle whose process died would never stop. */
export function fitFailsafe(node: RosNode, vehicle: Vehicle, poses$: Observable<Odometry>): void {
  const topic = within(vehicle.namespace, CMD_VEL);
  const publisher = node.publisher(topic);
  const command = (upMps: number) => publisher.publish(twistOf({ ...STANDSTILL, upMps }));
  let last: { cdr: Buffer; atMs?: number } | undefined;
  // Its own commands come back here too, and each starts the wait for the next stage.
  node
    .listen<Buffer>({ name: topic.name, type: topic.type, qos: LATEST, raw: true })
    .subscribe((cdr) => (last = { cdr }));
  poses$.subscribe(({ stampMs }) => {
    if (!last) return;
    last.atMs ??= stampMs;
    if (stampMs - last.atMs < STOP_MS) return;
    const [x, y, up = 0, , , turn] = new CdrReader(last.cdr).float64Array(6);
    if (x !== 0 || y !== 0 || turn !== 0 || up > 0) command(0);
    else if (vehicle.kind === "drone" && up === 0) {
      if (stampMs - last.atMs < SINK_MS) return;
      command(-SINK_MPS);
    }
    last = undefined;
  });
}
