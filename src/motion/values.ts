/** Fields of ROS messages as the values that steps take and give. */
import { foundAt, isList } from "../agent/monitors.js";
import { toSite } from "../geometry/frames.js";
import type { Frame } from "../model/fleet.js";
import type { Value } from "../model/value.js";

/** The fields by which poses, transforms, stamps and covariances wrap a point. */
const WRAPPERS = ["pose", "position", "point", "transform", "translation"];

function convert(field: unknown, frame: Frame | undefined): Value | undefined {
  if (typeof field === "bigint") return Number(field);
  if (typeof field === "number" || typeof field === "string" || typeof field === "boolean") return field;
  if (isList(field)) return Array.from(field, (item) => convert(item, frame)).filter((item) => item !== undefined);
  if (typeof field !== "object" || field === null || !frame) return undefined;
  const wrapper = WRAPPERS.find((key) => key in field);
  if (wrapper) return convert(Reflect.get(field, wrapper), frame);
  const { x = NaN, y = NaN, z = 0 } = field as { x?: number; y?: number; z?: number };
  if (!Number.isFinite(x + y + z)) return undefined;
  const at = toSite(frame, { x, y, z, yawRad: 0 });
  return { kind: "place", x: at.x, y: at.y, z: at.z };
}

/** A number, text, truth value or list. A point or pose, which is in `frame`, becomes a place. Other messages are nothing. */
export function valueOf(message: unknown, path: readonly string[], frame: Frame | undefined): Value | undefined {
  return convert(foundAt(message, path), frame);
}
