/** The positions in a call's message, whether given in numbers, by places or by arguments. */
import { toSite } from "../../geometry/frames.js";
import type { Place, Position, Vehicle } from "../../model/fleet.js";
import { argumentIn } from "./slots.js";

/** Fields that have an x and a y, and are no position. */
const VECTOR = /orientation|rotation|linear|angular|vel|twist|accel|force|torque|size|scale|direction|axis/i;

type Sender = Pick<Vehicle, "kind" | "driver" | "frame">;
type Fields = Readonly<Record<string, unknown>>;

const isAmount = (written: unknown) => typeof written === "number" || argumentIn(written) !== undefined;

/** The name in `$name.part`. */
function ownerOf(written: unknown, ...parts: string[]): string | undefined {
  const [, name, part = ""] = /^(.+)\.(\w+)$/.exec(argumentIn(written) ?? "") ?? [];
  return parts.includes(part) ? name : undefined;
}

/** In a message as it is written. */
export function positionsIn(
  value: unknown,
  vehicle: Sender,
  path: Position["path"] = [],
  outerFrame?: unknown,
): Position[] {
  const fields = (typeof value === "object" && value !== null ? value : {}) as Fields;
  const frame = (fields.header as Fields | undefined)?.frame_id ?? fields.frame_id ?? outerFrame;
  const { driver } = vehicle;
  const ownFrame = "frame" in driver ? driver.frame : driver.name === "simulated" ? "map" : undefined;
  // A place's parts come in the stack's frame, which a message need not name, but must not contradict.
  const suitsPlaces = !frame || ownFrame === undefined || frame === ownFrame;
  if (ownerOf(value, "pose", "point")) return [{ path, is: suitsPlaces ? "place" : "unknown" }];

  const latitude = fields.latitude ?? fields.lat;
  if (isAmount(latitude)) {
    const owner = ownerOf(latitude, "lat");
    const isWhole = owner !== undefined && Object.values(fields).some((item) => ownerOf(item, "lon") === owner);
    // Nothing says what an altitude is measured from.
    const hasAltitude = vehicle.kind === "drone" && isAmount(fields.altitude ?? fields.alt);
    return [{ path, is: isWhole && !hasAltitude ? "place" : "unknown" }];
  }
  const { x, y, z } = fields;
  if ((!isAmount(x) && !isAmount(y)) || "w" in fields) {
    return Object.entries(fields).flatMap(([key, item]) =>
      VECTOR.test(key) ? [] : positionsIn(item, vehicle, [...path, key], frame),
    );
  }
  const given = [x, y, z].filter((each) => each !== undefined);
  const isOfPlaces = ownerOf(x, "x") !== undefined && ownerOf(y, "y") !== undefined;
  const isKnown = isOfPlaces ? suitsPlaces : frame !== undefined && frame === ownFrame;
  if (!isKnown || !given.every(isAmount)) return [{ path, is: "unknown" }];
  return [{ path, is: given.every((each) => typeof each === "number") ? "numbers" : "mixed" }];
}

/** Where the coordinates at `path` lead, once they are filled in. Nothing, unless they are numbers. */
export function placeAt(holder: unknown, { path, is }: Position, vehicle: Sender): Place | undefined {
  const fields = path.reduce((outer, key) => (outer as Fields)[key], holder) as Partial<Record<string, number>>;
  // ROS takes a field that is left out to be zero. With a place's x and y, the message may have no height at all.
  const { x = 0, y = 0, z = is === "numbers" ? 0 : undefined } = fields;
  if (![x, y, z ?? 0].every(Number.isFinite)) return undefined;
  const at = toSite(vehicle.frame, { x, y, z: z ?? 0, yawRad: 0 });
  return { name: `[${+x.toFixed(2)}, ${+y.toFixed(2)}]`, x: at.x, y: at.y, z: z === undefined ? z : at.z };
}
