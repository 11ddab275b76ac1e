/** What must hold of the vehicles together before any of them moves, and the layers that keep drones apart outdoors. */
import {
  atHeight,
  contains,
  forbidden,
  groundDistanceM,
  leftToSensors,
  plannedSeparation,
  separation,
  shareGround,
} from "../../geometry/shapes.js";
import { Solids } from "../../geometry/solids.js";
import { quote } from "../../model/names.js";
import type { Performer } from "./arguments.js";
import type { Layers } from "./vehicle.js";

export interface Entry {
  vehicle: Performer;
  readonly layers: Layers;
}

const layerGapM = (a: Performer, b: Performer) => plannedSeparation(a.shape, b.shape).upM;
const rounded = (metres: number) => Math.ceil(metres * 100 - 1e-6) / 100;

/**
 * A drone with a `cruise` of its own keeps it. Each of the rest takes the lowest free layer, in the file's order. The
 * `surveys` are drones as they are at a height that they share, which is nobody's layer.
 */
export function assignLayers(entries: readonly Entry[], surveys: readonly Performer[]): void {
  const drones = entries.filter(({ vehicle }) => vehicle.kind === "drone" && vehicle.outdoors);
  const isFixed = ({ layers }: Entry) => layers.own.written.cruise !== undefined;
  /** From the lowest up. */
  const placed: Performer[] = [];
  for (const entry of [...drones.filter(isFixed), ...drones.filter((drone) => !isFixed(drone))]) {
    let { cruiseM } = entry.vehicle;
    const taken = isFixed(entry) ? placed : [...placed, ...surveys].sort((a, b) => a.cruiseM - b.cruiseM);
    for (const other of taken) {
      const gapM = layerGapM(entry.vehicle, other);
      if (Math.abs(cruiseM - other.cruiseM) >= gapM - 1e-9 || !shareGround(entry.vehicle, other)) continue;
      if (!isFixed(entry)) cruiseM = rounded(other.cruiseM + gapM * 1.02);
      else {
        const message = `Outdoors, the layers of ${quote(entry.vehicle.name)} and ${quote(other.name)} must be ${rounded(gapM)} m apart.`;
        entry.layers.spotOf("cruise").error("too-close", message, 'Leave out "cruise" to have layers chosen.');
        break;
      }
    }
    entry.vehicle = { ...entry.vehicle, cruiseM };
    placed.splice(placed.findLastIndex((other) => other.cruiseM <= cruiseM) + 1, 0, entry.vehicle);
  }
}

/** On a floor that is `enclosed` by a map, a real vehicle needs no fence. */
export function checkBounds({ vehicle, layers }: Entry, real: boolean, enclosed: boolean): void {
  const { name, kind, home, cruiseM, shape, outdoors } = vehicle;
  if (kind === "station") return;
  if (real && !layers.giving("fence") && !vehicle.bounds.fence && !enclosed) {
    const advice = "Add one for the fleet, such as fence: { x: [-2, 2], y: [-2, 2] }.";
    layers.own.spot.error("no-fence", `${quote(name)} is a real vehicle, and does not start without a fence.`, advice);
  }
  if (real && kind === "drone" && !outdoors && !layers.giving("ceiling")) {
    layers.own.spot.error(
      "no-ceiling",
      `${quote(name)} flies indoors, and does not start without a ceiling.`,
      "Add one, such as ceiling: 2m.",
    );
  }
  for (const key of ["home", "start"] as const) {
    const because = layers.giving(key) && forbidden(vehicle, vehicle[key]);
    if (!because) continue;
    const under = vehicle.bounds.solids?.find((solid) => contains(solid, vehicle[key]));
    const advice =
      under && `To stand on ${quote(under.name)}, write [${vehicle[key].x}, ${vehicle[key].y}, ${under.topM}].`;
    return layers.spotOf(key).error("out-of-bounds", `The ${key} of ${quote(name)} is ${because}.`, advice);
  }
  if (kind !== "drone") return;
  const roof = Solids.of(vehicle.bounds)?.inTheWay(home, atHeight(home, cruiseM), shape.radiusM);
  const because =
    cruiseM < home.z + shape.marginM
      ? "on or under the ground"
      : (forbidden(vehicle, atHeight(home, cruiseM)) ??
        (roof && `with the world's ${roof.name} between there and home`));
  const advice = outdoors ? 'Set its "cruise". Outdoors each drone needs a layer of its own.' : 'Set its "cruise".';
  if (because)
    layers.spotOf("cruise").error("out-of-bounds", `${quote(name)} would cruise at ${cruiseM} m, ${because}.`, advice);
}

export function checkPairs(entries: readonly Entry[]): void {
  const namespaces = new Map<string, string>();
  const movers: Performer[] = [];
  for (const { vehicle, layers } of entries) {
    const address = `${vehicle.rosDomain} ${vehicle.namespace}`;
    const holder = namespaces.get(address);
    if (holder)
      layers.spotOf("namespace").error("duplicate", `${quote(holder)} has the namespace ${vehicle.namespace} too.`);
    namespaces.set(address, vehicle.name);
    if (vehicle.kind === "station") continue;
    for (const other of movers) if (clashes(vehicle, other, layers)) break;
    movers.push(vehicle);
  }
}

function clashes(vehicle: Performer, other: Performer, layers: Layers): boolean {
  const [names, bothAvoid] = [() => `${quote(vehicle.name)} and ${quote(other.name)}`, leftToSensors(vehicle, other)];
  const { acrossM } = (bothAvoid ? separation : plannedSeparation)(vehicle.shape, other.shape);
  for (const key of ["home", "start"] as const) {
    if (groundDistanceM(vehicle[key], other[key]) >= acrossM - 1e-9) continue;
    const message = `The ${key}s of ${names()} must be at least ${rounded(acrossM)} m apart.`;
    layers
      .spotOf(layers.giving(key) ? key : "start")
      .error("too-close", message, 'Move one, or give them a smaller "shape".');
    return true;
  }
  const layered = vehicle.kind === "drone" && vehicle.outdoors && other.outdoors;
  const mustTalk = vehicle.kind === other.kind && !vehicle.ownAvoidance && !other.ownAvoidance && !layered;
  if (!mustTalk || vehicle.rosDomain === other.rosDomain || !shareGround(vehicle, other)) return false;
  const message = `${names()} share their ground but not a ROS domain, so they could not keep apart.`;
  layers.spotOf("domain").error("too-close", message, "Give them one domain, or fences that do not overlap.");
  return true;
}
