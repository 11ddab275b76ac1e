/** Calls to any ROS 2 action, service or topic, with places filled into their messages. */
import type { Call, Place, Slot } from "../../model/fleet.js";
import { listOf, quote } from "../../model/names.js";
import { didYouMean } from "../diagnostics.js";
import { partsOf, type Performer } from "./arguments.js";
import type { WrittenCall } from "./file.js";
import type { Site, Spot } from "./site.js";
import { argumentIn, type Slots } from "./slots.js";
import { needsOne, rosType } from "./values.js";

const FORMS = {
  action: { via: "action", kind: "action", body: "goal", example: "nav2_msgs/action/Spin" },
  service: { via: "service", kind: "srv", body: "request", example: "std_srvs/srv/Trigger" },
  publish: { via: "topic", kind: "msg", body: "message", example: "std_msgs/msg/Bool" },
} as const;

export const CALL_VERBS = Object.keys(FORMS) as (keyof typeof FORMS)[];

/** The action under which a user's function is served. */
export const functionCall = (name: string) => ({
  name: `muster/functions/${name}`,
  type: "muster_interfaces/action/Function",
});

const PARTS = ["x", "y", "z", "yaw", "point", "pose", "lat", "lon"];

export interface CallContext {
  readonly site: Site;
  readonly vehicle: Performer;
  readonly slots: Slots;
}

/** A place that a message names, or the argument that will give one. */
export interface Named {
  readonly place: Place | string;
  readonly spot: Spot;
}

/** `within` is the call's path in its instruction. `named` gains each place that the message names. */
export function compileCall(
  written: WrittenCall,
  spot: Spot,
  { site, vehicle, slots }: CallContext,
  within: Slot["at"],
  named: Named[],
): Call | undefined {
  const [verb, ...others] = CALL_VERBS.filter((key) => written[key] !== undefined);
  if (!verb || others.length > 0) return spot.error("bad-value", needsOne(CALL_VERBS));
  const { via, kind, body, example } = FORMS[verb];
  for (const other of Object.values(FORMS)) {
    if (other.body === body || written[other.body] === undefined) continue;
    spot
      .in(other.body)
      .error("unknown-key", `${quote(other.body)} does not go with ${quote(verb)}.`, `Write ${quote(body)}.`);
  }

  const fill = (value: unknown, path: Slot["at"]): unknown => {
    if (Array.isArray(value)) return value.map((item, index) => fill(item, [...path, index]));
    if (typeof value === "object" && value !== null) {
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, fill(item, [...path, key])]));
    }
    const reference = argumentIn(value);
    if (reference === undefined) return typeof value === "string" && value.startsWith("$$") ? value.slice(1) : value;
    const [here, at] = [spot.in(body, ...path), [...within, "message", ...path]];
    const [, name = reference, part] = /^(.+)\.(\w+)$/.exec(reference) ?? [];
    const { x, y, yawRad } = vehicle.home;
    const place = name === "home" ? { name, x, y, yawRad } : site.places.get(name);
    if (part === undefined) {
      if (place) return here.error("bad-value", `Expected part of the place, such as $${name}.pose.`);
      // A field with no value is still checked by name.
      return slots.add({ arg: name, at, as: "field" }, here);
    }
    const parts = partsOf(place ?? { name, x, y }, site, vehicle);
    if (!parts.has(part)) {
      const advice = PARTS.includes(part)
        ? "That needs the fleet's origin."
        : didYouMean(part, PARTS, `It has ${listOf(PARTS)}.`);
      return here.error("bad-value", `${quote(name)} has no ${quote(part)}.`, advice);
    }
    if (!place) slots.add({ arg: name, at, as: "part", part }, here, site.places.keys());
    const own = place ?? name;
    if (named.at(-1)?.place !== own) named.push({ place: own, spot: here });
    return parts.get(part);
  };
  const message = fill(written[body] ?? {}, []) as Call["message"];
  const type = rosType(kind, written.type ?? "");
  if (!type) return spot.in("type").error("bad-value", `This needs a type, such as ${example}.`);
  return { via, name: written[verb]!, type, message };
}
