/** Puts a step's arguments into its script. */
import { fromSite, quaternionOf } from "../../geometry/frames.js";
import { toLatLon } from "../../geometry/geodesy.js";
import { berthM, forbidden, pointAt, trespass } from "../../geometry/shapes.js";
import { solidsAcross } from "../../geometry/solids.js";
import type {
  Binding,
  CallInstruction,
  Fleet,
  Instruction,
  Place,
  Script,
  Slot,
  Sweep,
  Vehicle,
  Waypoint,
} from "../../model/fleet.js";
import { photographed, photographedLanes, takesPhotos } from "../../model/photos.js";
import { MOST_LANES, narrowest, sweep } from "../../model/sweep.js";
import type { AreaValue, PlaceValue, Value, Values } from "../../model/value.js";
import { placeAt } from "./positions.js";

export type Performer = Omit<Vehicle, "actions">;
type Named = Pick<Fleet, "origin" | "places" | "paths" | "areas">;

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

/** Why the vehicle may not be sent there, or nothing if it may. */
export function whyNot(vehicle: Performer, place: Place): string | undefined {
  const point = pointAt(vehicle, place);
  return isTooLow(vehicle, point) ? "on or under the ground" : forbidden(vehicle, point);
}

/** What a flight plan asks that the vehicle cannot do, other than its places. */
export function whyNotFly(vehicle: Performer, path: readonly Waypoint[]) {
  const { camera, limits, home } = vehicle;
  const leaveOut = (word: string) => `give the map as { file: ..., leave_out: [${word}] }.`;
  const shot = camera?.trigger === undefined && path.find(takesPhotos);
  if (shot) {
    const because = `${shot.items?.photo} takes photos, and it has no camera to fire`;
    return { because, advice: `Add camera: { trigger: ACTION } to it, or ${leaveOut("photos")}` };
  }
  const fast = path.find(({ speedMps, items }) => items?.speed && speedMps! > limits.speedMps);
  if (fast) {
    const because = `${fast.items!.speed} asks for ${fast.speedMps} m/s, and it is limited to ${limits.speedMps} m/s`;
    return { because, advice: `Raise "speed" under its "limits", or ${leaveOut("DO_CHANGE_SPEED")}` };
  }
  if (vehicle.kind !== "drone" && path.some(({ takeOffM, then }) => takeOffM !== undefined || then === "land"))
    return { because: "it takes off or lands", advice: `For a ${vehicle.kind}, ${leaveOut("NAV_TAKEOFF, NAV_LAND")}` };
  const [climb] = path.flatMap(
    ({ takeOffM: z }) => (z !== undefined && whyNot(vehicle, { ...home, name: "", z })) || [],
  );
  return climb === undefined ? undefined : { because: `its NAV_TAKEOFF ends ${climb}` };
}

/** The lanes as this vehicle flies them. Nothing if there would be too many. */
export function lanesFor(how: Sweep, vehicle: Performer): { path: readonly Waypoint[]; sweep: Sweep } | undefined {
  const { area, heightM: z, photos, angleRad = narrowest(area.corners) } = how;
  const { kind, bounds, shape, camera, home } = vehicle;
  const isDrone = kind === "drone";
  const mayOverrun = ({ x, y }: Pick<Place, "x" | "y">) =>
    !forbidden({ bounds: { ...bounds, keepOut: [], solids: undefined }, shape }, { x, y, z: home.z });
  const keepOut = [...bounds.keepOut, ...solidsAcross(bounds, z ?? vehicle.cruiseM)];
  const room = { keepOut, berthM: berthM(shape), ...(isDrone && { mayOverrun }) };
  // A photo is wider than it is long, so the drone keeps its nose along the lanes.
  const yawRad = isDrone && camera?.footprint ? angleRad : undefined;
  const ends = sweep({ ...how, angleRad }, room)?.map((end) => ({ ...end, z, yawRad }));
  return ends && { path: photographedLanes(ends, photos), sweep: how };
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
    case "path": {
      const places = value as PlaceValue[];
      // A value has only the positions of a flight plan, by which the rest of it is found.
      const isSame = ({ x, y, z }: Place, i: number) => x === places[i]!.x && y === places[i]!.y && z === places[i]!.z;
      const plan = [...site.paths.values()].find(
        (it) => it[0]?.items && it.length === places.length && it.every(isSame),
      );
      const fault = plan && whyNotFly(vehicle, plan);
      if (fault) return refuse(`is a plan that it cannot fly: ${fault.because}`);
      return photographed((plan ?? places.map(located)).map(allowed), slot.photos);
    }
    case "sweep": {
      const { name = "the area", corners, holes, share } = value as AreaValue;
      const area = corners.length >= 3 ? { name, corners, holes } : site.areas.get(name);
      if (!area) return refuse(`names ${name}, which the fleet does not have`);
      const { sharedHeightM, heightM = share && sharedHeightM, ...how } = slot.sweep!;
      const lanes = lanesFor({ ...how, area, share, heightM }, vehicle);
      lanes?.path.forEach(allowed);
      return lanes ?? refuse(`needs more than ${MOST_LANES} lanes`);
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

/** Holds against the bounds whatever a call sends that comes from the step's arguments. */
function checkAims(call: CallInstruction & Instruction, args: Values, site: Named, vehicle: Performer): void {
  if (!call.aims) return;
  const visit = (arg: string, value: Value): void => {
    if (isList(value)) return value.forEach((item) => visit(arg, item));
    // A place with nothing but a name tells nobody where to go.
    if (isPlace(value) && (value.x !== undefined || site.places.has(value.name ?? "")))
      resolve({ arg, at: [], as: "place" }, value, site, vehicle);
    if (isArea(value)) checkArea(arg, value, vehicle);
  };
  const sent = call.isFunction ? Object.keys(args) : (call.slots ?? []).map(({ arg }) => arg);
  for (const arg of new Set(sent)) visit(arg, args[arg]!);
  for (const aim of call.aims) {
    const place = placeAt(call, aim, vehicle);
    if (!place) throw new BadArgument(`its arguments give ${call.name} a position that is not in numbers`);
    const because = whyNot(vehicle, place);
    if (because) throw new BadArgument(`its arguments lead to ${place.name}, which is ${because}`);
  }
}

/** An area may reach right up to the fence, so each corner is tried a little way towards its middle. */
function checkArea(arg: string, { name = "an area", corners }: AreaValue, vehicle: Performer): void {
  const middle = (axis: "x" | "y") => corners.reduce((sum, corner) => sum + corner[axis], 0) / corners.length;
  const [x, y, share] = [middle("x"), middle("y"), 1e-6];
  for (const corner of corners) {
    const within = { x: corner.x + (x - corner.x) * share, y: corner.y + (y - corner.y) * share };
    const because = trespass(vehicle, pointAt(vehicle, within), 0);
    if (because) throw new BadArgument(`its argument "${arg}" leads to ${name}, a corner of which is ${because}`);
  }
}

/** Throws a `BadArgument` for any line of the script, so that a step that cannot be done does not begin. */
export function withArguments(binding: Binding, args: Values, site: Named, vehicle: Performer): Binding {
  const fillLine = (instruction: Instruction): Instruction => {
    const line = (instruction.slots ?? []).reduce((filled, slot) => {
      const value = Object.hasOwn(args, slot.arg) ? args[slot.arg] : undefined;
      const part = resolve(slot, value, site, vehicle);
      return (slot.as === "sweep" ? { ...filled, ...(part as object) } : put(filled, slot.at, part)) as Instruction;
    }, instruction);
    if (line.kind !== "call") return line;
    checkAims(line, args, site, vehicle);
    return line.isFunction ? { ...line, message: { args: JSON.stringify(args) } } : line;
  };
  const fill = ({ instructions, result }: Script): Script => ({ result, instructions: instructions.map(fillLine) });
  return { ...fill(binding), on: new Map([...binding.on].map(([event, script]) => [event, fill(script)])) };
}
