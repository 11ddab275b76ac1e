/** Odometry, read straight from its bytes: rclnodejs takes far longer over the covariances, which nobody here wants. */
import { CdrReader } from "@foxglove/cdr";
import { type Observable, map } from "rxjs";
import type { Pose } from "../language/fleet/model.js";
import { yawOf } from "../language/fleet/frames.js";
import { msOf } from "./graph.js";
import { LATEST, type RosNode } from "./node.js";

export const ODOMETRY_TYPE = "nav_msgs/msg/Odometry";

export interface Odometry extends Pose {
  /** On the publisher's clock. */
  readonly stampMs: number;
}

function decode(cdr: Buffer): Odometry {
  const reader = new CdrReader(cdr);
  const stampMs = msOf({ sec: reader.int32(), nanosec: reader.uint32() });
  // The header's frame and the child's.
  reader.stringArray(2);
  const vector = () => ({ x: reader.float64(), y: reader.float64(), z: reader.float64() });
  return { stampMs, ...vector(), yawRad: yawOf({ ...vector(), w: reader.float64() }) };
}

export function odometry(node: RosNode, name: string): Observable<Odometry> {
  return node.listen<Buffer>({ name, type: ODOMETRY_TYPE, qos: LATEST, raw: true }).pipe(map(decode));
}
