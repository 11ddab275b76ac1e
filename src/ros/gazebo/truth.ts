/** A model's true pose, with its tilt. */
import { CdrReader } from "@foxglove/cdr";
import type { Observable } from "rxjs";
import type { Quaternion } from "../../geometry/frames.js";
import type { Point } from "../../model/fleet.js";
import { LATEST, readWith, type RosNode } from "../node.js";
import { ODOMETRY_TYPE, readStampedPose } from "../odometry.js";

export interface Truth {
  readonly stampMs: number;
  readonly position: Point;
  readonly orientation: Quaternion;
}

export function truthOn(node: RosNode, name: string): Observable<Truth> {
  const messages$ = node.listen<Buffer>({ name, type: ODOMETRY_TYPE, qos: LATEST, raw: true });
  return messages$.pipe(readWith((cdr) => readStampedPose(new CdrReader(cdr))));
}
