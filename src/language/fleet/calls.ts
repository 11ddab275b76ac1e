/** Calls to any ROS 2 action, service or topic, with places filled into their messages. */
import { didYouMean } from "../diagnostics.js";
import { quote } from "../names.js";
import type { WrittenCall } from "./file.js";
import { fromSite, quaternionOf } from "./frames.js";
import { toLatLon } from "./geodesy.js";
import { pointAt } from "./geometry.js";
import type { Call, Place, Vehicle } from "./model.js";
import type { Site, Spot } from "./site.js";
import { needsOne, rosType } from "./values.js";

const FORMS = {
  action: { via: "action", kind: "action", body: "goal", example: "nav2_msgs/action/Spin" },
  service: { via: "service", kind: "srv", body: "request", example: "std_srvs/srv/Trigger" },
  publish: { via: "topic", kind: "msg", body: "message", example: "std_msgs/msg/Bool" },
} as const;

export const CALL_VERBS = Object.keys(FORMS) as (keyof typeof FORMS)[];

export type Performer = Omit<Vehicle, "actions">;

/** `named` gains each place that the message names. */
export function compileCall(
  written: WrittenCall,
  spot: Spot,
  site: Site,
  vehicle: Performer,
  named: Place[] = [],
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

  const fill = (value: unknown, at: Spot): unknown => {
    if (Array.isArray(value)) return value.map((item, index) => fill(item, at.in(index)));
    if (typeof value === "object" && value !== null) {
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, fill(item, at.in(key))]));
    }
    if (typeof value !== "string" || !value.startsWith("$")) return value;
    if (value.startsWith("$$")) return value.slice(1);
    const [, name, part] = /^\$(.+)\.(\w+)$/.exec(value) ?? [];
    if (!name || !part)
      return at.error("bad-value", "Expected part of a place, such as $Dock.pose.", "For a dollar sign write $$.");
    const { x, y, yawRad } = vehicle.home;
    const place = name === "home" ? { name, x, y, yawRad } : site.place(name, at);
    if (!place) return undefined;
    named.push(place);
    const parts = partsOf(place, site, vehicle);
    if (parts.has(part)) return parts.get(part);
    const advice = didYouMean(part, parts.keys(), `It has ${[...parts.keys()].join(", ")}.`);
    return at.error("bad-value", `${quote(name)} has no ${quote(part)}.`, advice);
  };
  const message = fill(written[body] ?? {}, spot.in(body)) as Call["message"];
  const type = rosType(kind, written.type ?? "");
  if (!type) return spot.in("type").error("bad-value", `This needs a type, such as ${example}.`);
  return { via, name: written[verb]!, type, message };
}

/** In the vehicle's own frame, since that is what its stack expects. */
function partsOf(place: Place, { origin }: Site, vehicle: Performer): Map<string, unknown> {
  const { yawRad, ...point } = fromSite(vehicle.frame, { ...pointAt(vehicle, place), yawRad: place.yawRad ?? 0 });
  const pose = { position: point, orientation: quaternionOf(yawRad) };
  const earth = origin && toLatLon(origin, place);
  return new Map(
    Object.entries({ ...point, yaw: yawRad, point, pose, ...(earth && { lat: earth.latDeg, lon: earth.lonDeg }) }),
  );
}
