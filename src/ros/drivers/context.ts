/** What every driver is built from. Its subscriptions last as long as the node. */
import { EMPTY, type Observable, filter, map } from "rxjs";
import type { Clock } from "../../agent/ports.js";
import type { Point, Pose, Vehicle } from "../../language/fleet/model.js";
import type { BatteryReading, Fix } from "../../vehicles/driver.js";
import { toSite, yawOf } from "../../vehicles/frames.js";
import { RosUnavailable } from "../ament.js";
import { LATEST, type RosNode } from "../node.js";
import { ODOMETRY_TYPE, odometry } from "../odometry.js";

export interface DriverContext {
  /** In the vehicle's namespace. */
  readonly node: RosNode;
  readonly vehicle: Vehicle;
  /** The time in which the vehicle moves, which may be a simulator's. */
  readonly clock: Clock;
}

/** A pose, bare or wrapped in any number of stamps and covariances. */
type PoseMessage = { pose: PoseMessage } | { position: Point; orientation: Point & { w: number } };

function poseOf(message: PoseMessage): Pose {
  return "pose" in message ? poseOf(message.pose) : { ...message.position, yawRad: yawOf(message.orientation) };
}

/** Follows the pose that the fleet file names, or else the stack's `own`. Gives the latest, in the site's frame. */
export function trackPose(context: DriverContext, own: { name: string; type: string }): () => Fix | undefined {
  const { node, vehicle, clock } = context;
  if (vehicle.pose.tf) throw new RosUnavailable(`${vehicle.name} takes its pose from TF. Name a topic in its place.`);
  const { name, type } = vehicle.pose.topic ?? own;
  const poses$: Observable<Pose> =
    type === ODOMETRY_TYPE
      ? odometry(node, name)
      : node.listen<PoseMessage>({ name, type, qos: LATEST }).pipe(map(poseOf));
  let fix: Fix | undefined;
  poses$
    // Motion capture reports a body that it has lost as NaN.
    .pipe(filter(({ x, y, z, yawRad }) => Number.isFinite(x + y + z + yawRad)))
    .subscribe((pose) => (fix = { ...toSite(vehicle.frame, pose), atMs: clock.now() }));
  return () => fix;
}

/** Readings from the `BatteryState` topic that the fleet file names, or else the stack's `own`. */
export function batteryReadings({ node, vehicle }: DriverContext, own?: string): Observable<BatteryReading> {
  const name = vehicle.battery.topic ?? own;
  if (name === undefined) return EMPTY;
  return node
    .listen<{ percentage: number; voltage: number }>({ name, type: "sensor_msgs/msg/BatteryState", qos: LATEST })
    .pipe(map(({ percentage, voltage }) => (Number.isNaN(percentage) ? { volts: voltage } : { fraction: percentage })));
}
