/** Odometry, read straight from its bytes: rclnodejs takes far longer over the covariances, which nobody here wants. */
import { CdrReader } from "@foxglove/cdr";
import type { Observable } from "rxjs";
import { yawOf } from "../geometry/frames.js";
import type { Pose } from "../model/fleet.js";
import { msOf } from "./graph.js";
import { LATEST, readWith, type RosNode } from "./node.js";

export const ODOMETRY_TYPE = "nav_msgs/msg/Odometry";

export interface Odometry extends Pose {
  /** On the publisher's clock. */
  readonly stampMs: number;
}

/** A header, a child frame, a position and an orientation: all of a `TransformStamped`, and how odometry begins. */
export function readStampedPose(reader: CdrReader) {
  const vector = () => ({ x: reader.float64(), y: reader.float64(), z: reader.float64() });
  return {
    stampMs: msOf({ sec: reader.int32(), nanosec: reader.uint32() }),
    parent: reader.string(),
    child: reader.string(),
    position: vector(),
    orientation: { ...vector(), w: reader.float64() },
  };
}

function decode(cdr: Buffer): Odometry {
  const { stampMs, position, orientation } = readStampedPose(new CdrReader(cdr));
  return { stampMs, ...position, yawRad: yawOf(orientation) };
}

export function odometry(node: RosNode, name: string): Observable<Odometry> {
  return node.listen<Buffer>({ name, type: ODOMETRY_TYPE, qos: LATEST, raw: true }).pipe(readWith(decode));
}
