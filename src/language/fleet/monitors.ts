/** A vehicle's simulated sensors and its monitors. */
import type { Monitor, Sensor } from "../../model/fleet.js";
import { quote } from "../../model/names.js";
import { didYouMean } from "../diagnostics.js";
import type { WrittenMonitor, WrittenVehicle } from "./file.js";
import { TESTS } from "./shared-keys.js";
import type { Spot } from "./site.js";

export const RANGE = "sensor_msgs/msg/Range";
export const DETECTIONS = "muster_interfaces/msg/Detections";

const STALE_MS = 3000;
const SAME_WITHIN_M = 1;
const DETECTION_FIELDS = ["name", "kind", "range", "position", "position.x", "position.y", "position.z"];

export function sensorsOf(written: WrittenVehicle["sensors"] = []): Sensor[] {
  return written.map(({ topic, senses, range, reports, by }) => ({
    topic,
    senses,
    rangeM: range,
    type: reports === "positions" ? DETECTIONS : RANGE,
    ...(by && { by }),
  }));
}

/** What a monitor of a simulated sensor need not say. */
function defaultsFor({ type }: Sensor, written: WrittenMonitor): Partial<WrittenMonitor> {
  if (written.silent !== undefined) return { type };
  if (type === RANGE) return { type, field: ["range"] };
  const payload = new Map([
    ["where", ["position"]],
    ["name", ["name"]],
  ]);
  return {
    type,
    each: ["detections"],
    field: TESTS.some((test) => written[test] !== undefined) ? ["range"] : undefined,
    frame: "site",
    payload: written.fact ? undefined : payload,
  };
}

function fitsSensor({ type, each, field, payload }: WrittenMonitor, sensor: Sensor): boolean {
  const fields = [...(field ? [field] : []), ...(payload?.values() ?? [])].map((path) => path.join("."));
  const known = sensor.type === RANGE ? ["range"] : DETECTION_FIELDS;
  const list = sensor.type === RANGE ? undefined : "detections";
  return (
    type === sensor.type && (each === undefined || each.join() === list) && fields.every((it) => known.includes(it))
  );
}

export function monitorOf(
  event: string,
  own: WrittenMonitor,
  spot: Spot,
  sensors: readonly Sensor[],
): Monitor | undefined {
  const sensor = sensors.find(({ topic }) => topic === own.topic);
  const written = { ...(sensor && defaultsFor(sensor, own)), ...own };
  const { topic, type, field, each, above, below, equals, differs, silent } = written;
  if (sensor && !fitsSensor(written, sensor)) {
    const has = sensor.type === RANGE ? 'the field "range"' : '"detections", each with name, kind, position and range';
    return spot.error("bad-value", `This simulated sensor publishes ${sensor.type}, with ${has}.`);
  }
  if (!type) {
    const advice = didYouMean(
      topic,
      sensors.map((it) => it.topic),
      `Give one, such as ${RANGE}.`,
    );
    return spot.in("topic").error("missing-key", `The type of ${quote(topic)} is not known.`, advice);
  }
  const common = { event, topic, type, fact: written.fact ? { staleMs: written.stale ?? STALE_MS } : undefined };
  if (silent !== undefined) return { ...common, when: { kind: "silent", forMs: silent } };
  const compares = TESTS.some((test) => written[test] !== undefined);
  if (!compares && !each) return spot.error("missing-key", "This needs above, below, equals, differs, each or silent.");
  if (compares && !field) return spot.error("missing-key", 'This needs the "field" to compare.');
  if (each && !written.fact && (!written.payload || written.for !== undefined || written.hysteresis !== undefined)) {
    return spot.error(
      "bad-value",
      'An event for each thing needs a "payload" that tells them apart, and takes no "for" or "hysteresis".',
    );
  }
  const [holdMs, hysteresis] = [written.for ?? 0, written.hysteresis ?? 0];
  return {
    ...common,
    each,
    payload: written.payload && {
      fields: Object.fromEntries(written.payload),
      frame: written.frame ?? "own",
      sameWithinM: written.same_within ?? SAME_WITHIN_M,
    },
    when: { kind: "compares", field: field ?? [], above, below, equals, differs, holdMs, hysteresis },
  };
}
