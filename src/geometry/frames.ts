/** Every conversion between the site's frame and a stack's own: origin, heading, axes and units. */
import type { Frame, Point, Pose } from "../model/fleet.js";
import { turned } from "../model/sweep.js";

export type Quaternion = Point & { readonly w: number };

/** The site's own frame. */
export const SITE: Frame = { origin: { x: 0, y: 0, z: 0, yawRad: 0 }, axes: "enu", metresPerUnit: 1 };

/** The rotation about the vertical by `yawRad`, as ROS orders it. */
export function quaternionOf(yawRad: number): Quaternion {
  return { x: 0, y: 0, z: Math.sin(yawRad / 2), w: Math.cos(yawRad / 2) };
}

/** The rotation about any axis. */
export function turnAbout({ x, y, z }: Point, angleRad: number): Quaternion {
  const scale = Math.sin(angleRad / 2) / (Math.hypot(x, y, z) || 1);
  return { x: x * scale, y: y * scale, z: z * scale, w: Math.cos(angleRad / 2) };
}

export const conjugate = ({ x, y, z, w }: Quaternion): Quaternion => ({ x: -x, y: -y, z: -z, w });
export const product = (a: Quaternion, b: Quaternion): Quaternion => ({
  x: a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
  y: a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
  z: a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
  w: a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z,
});
export const rotated = (point: Point, by: Quaternion): Point => product(product(by, { ...point, w: 0 }), conjugate(by));

/** The same angle, from -π to π. */
export const wrapRad = (angle: number): number => angle - 2 * Math.PI * Math.round(angle / (2 * Math.PI));

export function yawOf({ x, y, z, w }: Quaternion): number {
  return Math.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z);
}

/** East-north-up to north-east-down, which is its own inverse. */
function swapAxes(frame: Frame, pose: Pose): Pose {
  if (frame.axes === "enu") return pose;
  return { x: pose.y, y: pose.x, z: -pose.z, yawRad: wrapRad(Math.PI / 2 - pose.yawRad) };
}

export function toSite(frame: Frame, own: Pose): Pose {
  const { origin, metresPerUnit } = frame;
  const pose = swapAxes(frame, own);
  const { x, y } = turned(pose.x * metresPerUnit, pose.y * metresPerUnit, origin.yawRad);
  const yawRad = wrapRad(origin.yawRad + pose.yawRad);
  return { x: origin.x + x, y: origin.y + y, z: origin.z + pose.z * metresPerUnit, yawRad };
}

export function fromSite(frame: Frame, pose: Pose): Pose {
  const { origin, metresPerUnit } = frame;
  const { x, y } = turned((pose.x - origin.x) / metresPerUnit, (pose.y - origin.y) / metresPerUnit, -origin.yawRad);
  const z = (pose.z - origin.z) / metresPerUnit;
  return swapAxes(frame, { x, y, z, yawRad: wrapRad(pose.yawRad - origin.yawRad) });
}
