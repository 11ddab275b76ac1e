/** What every driver is built from. Its subscriptions last as long as the node. */
import { EMPTY, type Observable, filter, map } from "rxjs";
import { valuesAt } from "../../agent/monitors.js";
import type { Clock } from "../../agent/ports.js";
import { type Quaternion, toSite, yawOf } from "../../geometry/frames.js";
import { type Interfaces, POSE_WRAPPERS } from "../../language/fleet/messages.js";
import type { Frame, Origin, Point, Pose, PoseSource, Vehicle } from "../../model/fleet.js";
import type { BatteryReading, Driver, Fix } from "../../motion/driver.js";
import { need, type Need, optional } from "../needs.js";
import { LATEST, readWith, type RosNode } from "../node.js";
import { ODOMETRY_TYPE, odometry } from "../odometry.js";
import type { WatchdogStops } from "../watchdog-stops.js";
import { linksIn, type Stamped, TfTree, tfTopics } from "./tf.js";

export interface DriverContext {
  /** In the vehicle's namespace. */
  readonly node: RosNode;
  readonly vehicle: Vehicle;
  /** The time in which the vehicle moves, which may be a simulator's. */
  readonly clock: Clock;
  /** Where the site lies on the Earth. */
  readonly origin?: Origin;
  /** Absent where no watchdog stands behind this process. */
  readonly watchdog?: WatchdogStops;
}

/** A stack as one vehicle uses it. Listing its needs touches no ROS graph. */
export interface Stack {
  readonly needs: readonly Need[];
  open(context: DriverContext): Driver;
  /**
   * For the watchdog, in another process than the guard's. It commands nothing until the function that it gives is
   * called, which stops a vehicle that is still following a dead guard's commands, and leaves a pilot's alone.
   */
  standBy?(context: DriverContext): Stop;
  /** Whether that stop must go on until the next guard commands the vehicle, and ends by itself then. */
  readonly standsByUntilRelieved?: boolean;
}

export type StackOf<Name extends Vehicle["driver"]["name"]> = (
  vehicle: Vehicle,
  settings: Extract<Vehicle["driver"], { name: Name }>,
  interfaces: Interfaces,
) => Stack;

export type Source = Omit<PoseSource, "timeoutMs">;

export const poseTopic = (name: string, type = "geometry_msgs/msg/PoseStamped"): Source => ({
  topic: { name, type, field: [] },
});

/** The frame of a stack whose axes and units are fixed. Those in the fleet file are then for its other topics. */
export const stackFrame = ({ frame }: Vehicle): Frame => ({ ...frame, axes: "enu", metresPerUnit: 1 });

/** The pose that the fleet file names, if it names one. */
export const chosenPose = ({ pose }: Vehicle): Source | undefined => ((pose.topic ?? pose.tf) ? pose : undefined);

type PoseMessage =
  | { position: Point; orientation: Quaternion }
  | { translation: Point; rotation: Quaternion }
  | { x: number; y: number; theta: number };

function poseOf(message: object): Pose {
  const wrapper = POSE_WRAPPERS.find((name) => name in message);
  if (wrapper) return poseOf(Reflect.get(message, wrapper) as object);
  const pose = message as PoseMessage;
  if ("position" in pose) return { ...pose.position, yawRad: yawOf(pose.orientation) };
  if ("translation" in pose) return { ...pose.translation, yawRad: yawOf(pose.rotation) };
  return { x: pose.x, y: pose.y, z: 0, yawRad: pose.theta };
}

/** The latest pose from the source, in the source's own frame. */
function follow({ node, clock }: DriverContext, { topic, tf }: Source): () => Stamped | undefined {
  if (tf) {
    const tree = new TfTree();
    const { moving, fixed } = tfTopics(tf.topic);
    node
      .listen(moving)
      .pipe(readWith(linksIn))
      .subscribe((links) => tree.add(links, clock.now()));
    node
      .listen(fixed)
      .pipe(readWith(linksIn))
      .subscribe((links) => tree.add(links, Infinity));
    return () => tree.locate(tf.parent, tf.child);
  }
  const { name, type, field } = topic!;
  const poses$: Observable<Pose> =
    type === ODOMETRY_TYPE
      ? odometry(node, name)
      : node.listen({ name, type, qos: LATEST, direct: true }).pipe(
          map((message) => valuesAt(message, field)[0] as object | undefined),
          filter(Boolean),
          map(poseOf),
        );
  let fix: Fix | undefined;
  poses$
    // Motion capture reports a body that it has lost as NaN.
    .pipe(filter(({ x, y, z, yawRad }) => Number.isFinite(x + y + z + yawRad)))
    .subscribe((pose) => (fix = { ...pose, atMs: clock.now() }));
  return () => fix;
}

/** Follows the pose that the fleet file names, or else the stack's `own`. Gives the latest, in the site's frame. */
export function trackPose(context: DriverContext, own: Source, ownFrame: Frame): () => Stamped | undefined {
  const chosen = chosenPose(context.vehicle);
  const latest = follow(context, chosen ?? own);
  const frame = chosen ? context.vehicle.frame : ownFrame;
  return () => {
    const fix = latest();
    return fix && { ...fix, ...toSite(frame, fix) };
  };
}

export function poseNeeds({ topic, tf }: Source): Need[] {
  if (!tf) return [need.subscribes({ ...topic!, qos: LATEST })];
  const { moving, fixed } = tfTopics(tf.topic);
  return [need.subscribes(moving), optional(need.subscribes(fixed))];
}

const batteryTopic = (name: string) => ({ name, type: "sensor_msgs/msg/BatteryState", qos: LATEST });

/** Without the stack's `own` topic, the charge is reckoned from the time at work. */
export function batteryNeeds({ battery }: Vehicle, own?: Need | string): Need[] {
  if (battery.topic !== undefined) return [need.subscribes(batteryTopic(battery.topic))];
  return own === undefined ? [] : [optional(typeof own === "string" ? need.subscribes(batteryTopic(own)) : own)];
}

/** Readings from the `BatteryState` topic that the fleet file names, or else the stack's `own` topic or readings. */
export function batteryReadings(
  { node, vehicle }: DriverContext,
  own: string | Observable<BatteryReading> = EMPTY,
): Observable<BatteryReading> {
  const source = vehicle.battery.topic ?? own;
  if (typeof source !== "string") return source;
  let inPercent = false;
  return node.listen<{ percentage: number; voltage: number }>(batteryTopic(source)).pipe(
    map(({ percentage, voltage }) => {
      // The field is a fraction, but TurtleBot 3 and Gazebo count to 100. MAVROS gives "unknown" as negative.
      inPercent ||= percentage > 1.5;
      return percentage >= 0 ? { fraction: percentage / (inPercent ? 100 : 1) } : { volts: voltage };
    }),
  );
}

export interface Stop {
  (): Promise<void>;
  /** Resolves once it could reach the vehicle, where it must find that first. */
  readonly ready?: Promise<void>;
}
