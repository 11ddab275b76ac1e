/** Puts a step's arguments into its script. */
import type { AreaValue, PlaceValue, Value, Values } from "../value.js";
import { fromSite, quaternionOf } from "./frames.js";
import { toLatLon } from "./geodesy.js";
import { forbidden, pointAt } from "./geometry.js";
import type { Binding, Fleet, Instruction, Place, Script, Slot, Vehicle } from "./model.js";
import { MOST_LANES, sweep } from "./sweep.js";

export type Performer = Omit<Vehicle, "actions">;
type Named = Pick<Fleet, "origin" | "places" | "areas">;

/** An argument that is missing, of the wrong type or out of bounds. */
export class BadArgument extends Error {}

const isPlace = (value: Value): value is PlaceValue =>
  typeof value === "object" && "kind" in value && value.kind === "place";
const isArea = (value: Value): value is AreaValue =>
  typeof value === "object" && "kind" in value && value.kind === "area";
const isList = (value: Value): value is readonly Value[] => Array.isArray(value);

export function isTooLow(vehicle: Performer, place: Pick<Place, "z">): boolean {
  return vehicle.kind === "drone" && place.z !== undefined && place.z < vehicle.home.z + vehicle.shape.marginM;
}

/** In the vehicle's own frame, since that is what its stack expects. */
export function partsOf(place: Place, { origin }: Pick<Named, "origin">, vehicle: Performer): Map<string, unknown> {
  // A rover drives at ground level, but its arm or camera may be aimed at a height.
  const { x, y, z = pointAt(vehicle, place).z } = place;
  const { yawRad, ...point } = fromSite(vehicle.frame, { x, y, z, yawRad: place.yawRad ?? 0 });
  const pose = { position: point, orientation: quaternionOf(yawRad) };
  const earth = origin && toLatLon(origin, place);
  return new Map(
    Object.entries({ ...point, yaw: yawRad, point, pose, ...(earth && { lat: earth.latDeg, lon: earth.lonDeg }) }),
  );
}

/** What a slot needs, in words, unless the value is that. */
function misfit({ as }: Slot, value: Value): string | undefined {
  const isAmount = typeof value === "number" && Number.isFinite(value);
  const isPlain = (item: Value): boolean => (isList(item) ? item.every(isPlain) : typeof item !== "object");
  const [fits, needed] = {
    place: [isPlace(value), "a place"],
    part: [isPlace(value), "a place"],
    path: [isList(value) && value.every(isPlace), "a list of places"],
    sweep: [isArea(value), "an area"],
    height: [isAmount, "a height"],
    speed: [isAmount && value > 0, "a speed above zero"],
    time: [isAmount && value >= 0, "a time"],
    field: [isPlain(value), "a number, text or a list of them"],
  }[as] as [boolean, string];
  return fits ? undefined : needed;
}

function resolve(slot: Slot, value: Value | undefined, site: Named, vehicle: Performer): unknown {
  const refuse = (because: string): never => {
    throw new BadArgument(`its argument "${slot.arg}" ${because}`);
  };
  if (value === undefined) return refuse("is missing");
  const needed = misfit(slot, value);
  if (needed) return refuse(`is not ${needed}`);
  const located = ({ name, x, y, z }: PlaceValue): Place => {
    const known = site.places.get(name ?? "");
    if (x === undefined || y === undefined) return known ?? refuse(`names ${name}, which the fleet does not have`);
    if (!Number.isFinite(x + y + (z ?? 0))) return refuse("is not a position");
    const yawRad = known?.x === x && known.y === y ? known.yawRad : undefined;
    // What was seen on the ground is visited from above.
    return {
      name: name ?? `[${+x.toFixed(2)}, ${+y.toFixed(2)}]`,
      x,
      y,
      z: isTooLow(vehicle, { z }) ? undefined : z,
      yawRad,
    };
  };
  const allowed = (place: Place): Place => {
    const because = forbidden(vehicle, pointAt(vehicle, place));
    return because ? refuse(`leads to ${place.name}, which is ${because}`) : place;
  };
  switch (slot.as) {
    case "place":
      return allowed(located(value as PlaceValue));
    case "part":
      return partsOf(located(value as PlaceValue), site, vehicle).get(slot.part!);
    case "path":
      return (value as PlaceValue[]).map((item) => allowed(located(item)));
    case "sweep": {
      const { name = "the area", corners } = value as AreaValue;
      const area = corners.length >= 3 ? { name, corners } : site.areas.get(name);
      if (!area) return refuse(`names ${name}, which the fleet does not have`);
      return (sweep(area, slot.spacingM!) ?? refuse(`needs more than ${MOST_LANES} lanes`)).map(allowed);
    }
    case "height":
      if (isTooLow(vehicle, { z: value as number })) return refuse("is on or under the ground");
      return allowed({ name: "a height", x: vehicle.home.x, y: vehicle.home.y, z: value as number }).z;
    case "time":
      return (value as number) * 1000;
    default:
      return value;
  }
}

/** A copy with one thing replaced. */
function put(holder: unknown, [key, ...rest]: Slot["at"], value: unknown): unknown {
  if (key === undefined) return value;
  if (Array.isArray(holder)) return holder.with(key as number, put(holder[key as number], rest, value));
  return { ...(holder as object), [key]: put((holder as Record<string, unknown>)[key], rest, value) };
}

/** Throws a `BadArgument` for any line of the script, so that a step that cannot be done does not begin. */
export function withArguments(binding: Binding, args: Values, site: Named, vehicle: Performer): Binding {
  const fill = ({ instructions, result }: Script): Script => ({
    result,
    instructions: instructions.map((instruction) =>
      (instruction.slots ?? []).reduce(
        (filled, slot) => {
          const value = Object.hasOwn(args, slot.arg) ? args[slot.arg] : undefined;
          return put(filled, slot.at, resolve(slot, value, site, vehicle)) as Instruction;
        },
        instruction.kind === "call" && instruction.isFunction
          ? { ...instruction, message: { args: JSON.stringify(args) } }
          : instruction,
      ),
    ),
  });
  return { ...fill(binding), on: new Map([...binding.on].map(([event, script]) => [event, fill(script)])) };
}
