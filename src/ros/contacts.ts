/** What a vehicle runs into in Gazebo, from its model's contact sensor. */
import { distinctUntilChanged, EMPTY, interval, map, mergeMap, type Observable, of, switchMap } from "rxjs";
import type { GuardStatus } from "../guard/guard.js";
import { shapeName } from "../language/maps/sdf/names.js";
import type { Fleet, Point, Vehicle } from "../model/fleet.js";
import type { Contact } from "../protocol/trace.js";
import { installed, schemaOf } from "../record/ros/definitions.js";
import { modelName, thingName } from "./gazebo/names.js";
import { msOf, type Stamp } from "./graph.js";
import type { RosNode, Topic } from "./node.js";

interface Contacts {
  readonly header: { readonly stamp: Stamp };
  readonly contacts: readonly {
    /** The first is the sensor's own. Each is named `model::link::collision`. */
    readonly collision2: { readonly name: string };
    readonly positions: readonly Point[];
    /** Not every physics engine gives these. */
    readonly normals: readonly Point[];
  }[];
}

/** A message comes at each step of the physics for as long as the two touch, and a glancing blow may be only one. */
export const CONTACTS: Topic<Contacts> = {
  name: "contacts",
  type: "ros_gz_interfaces/msg/Contacts",
  qos: { depth: 10, reliable: false },
  direct: true,
};

/** In simulated time. Bounces and scrapes with less between them are one contact. */
const APART_MS = 2000;
const LOOK_MS = 200;
const FEET_M = 0.05;
/** Level ground may be this much higher than its home, whatever its pose says. */
const GROUND_M = 0.5;
/** The upward part of the normal of a slope of 45°. */
const LEVEL = 0.7;

/** Gives the contacts that each message begins. Standing on something is not one, unless that is another vehicle. */
export function contactReader(fleet: Fleet, vehicle: Vehicle) {
  const names = new Map([
    ...fleet.things.map((thing) => [thingName(thing), thing.name] as const),
    ...[...fleet.vehicles.values()].map((each) => [modelName(each), each.name] as const),
  ]);
  const lastMs = new Map<string, number>();
  return ({ header, contacts }: Contacts, feetM = vehicle.home.z): Contact[] =>
    contacts.flatMap(({ collision2, positions, normals }) => {
      const parts = collision2.name.split("::");
      const other = names.get(parts[0]!) ?? (shapeName(parts) || "something");
      const isUnderfoot = ({ z }: Point, normal?: Point) =>
        normal
          ? Math.abs(normal.z) > LEVEL && z <= Math.max(feetM + FEET_M, vehicle.home.z + GROUND_M)
          : z <= feetM + FEET_M;
      const at = positions.find((point, i) => fleet.vehicles.has(other) || !isUnderfoot(point, normals[i]));
      if (!at || other === vehicle.name) return [];
      const [nowMs, beforeMs = -Infinity] = [msOf(header.stamp), lastMs.get(other)];
      lastMs.set(other, nowMs);
      if (Math.abs(nowMs - beforeMs) < APART_MS) return [];
      return { kind: "contact", with: other, x: +at.x.toFixed(2), y: +at.y.toFixed(2), z: +at.z.toFixed(2) };
    });
}

/** A drone on the ground touches it hundreds of times a second, and whatever runs into it there will say so. */
export function contactsOf(
  node: RosNode,
  fleet: Fleet,
  vehicle: Vehicle,
  guard: { status(): GuardStatus },
): Observable<Contact> {
  if (vehicle.kind === "station" || schemaOf(CONTACTS.type, installed) === undefined) return EMPTY;
  const read = contactReader(fleet, vehicle);
  const underWay$ = vehicle.kind === "rover" ? of(true) : interval(LOOK_MS).pipe(map(() => !guard.status().parked));
  return underWay$.pipe(
    distinctUntilChanged(),
    switchMap((underWay) => (underWay ? node.listen(CONTACTS) : EMPTY)),
    mergeMap((message) => read(message, guard.status().pose?.z)),
  );
}
