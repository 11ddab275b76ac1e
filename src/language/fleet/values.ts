/** The kinds of value that a fleet file is made of. */
import * as z from "zod";
import { listOf, quote, similar } from "../../model/names.js";
import { quantity } from "../fields.js";

const METRES = { "": 1, m: 1, cm: 0.01, mm: 0.001, km: 1000, ft: 0.3048 };
const DISTANCE = "a distance, such as 2.5, 2.5m or 30cm";
const DEGREE = Math.PI / 180;

export const coordinate = quantity({
  expected: DISTANCE,
  units: METRES,
  min: -1e6,
  max: 1e6,
  bounds: "A site is within 1000 km of its origin.",
});
export const length = quantity({
  expected: DISTANCE,
  units: METRES,
  min: 0,
  max: 1e6,
  bounds: "A length is between 0 and 1000 km.",
});
export const size = quantity({
  expected: DISTANCE,
  units: METRES,
  min: 0.001,
  max: 1e6,
  bounds: "A size is between 1 mm and 1000 km.",
});
export const speed = quantity({
  expected: "a speed, such as 1.5 or 1.5m/s",
  units: { "": 1, "m/s": 1, "km/h": 1 / 3.6 },
  min: 0.01,
  max: 100,
  bounds: "A speed is between 0.01 and 100 m/s.",
});
export const acceleration = quantity({
  expected: "an acceleration, such as 1.5 or 1.5m/s2",
  units: { "": 1, "m/s2": 1, "m/s^2": 1 },
  min: 0.01,
  max: 100,
  bounds: "An acceleration is between 0.01 and 100 m/s2.",
});
export const angle = quantity({
  expected: "an angle, such as 90deg or 1.57rad",
  units: { "": 1, rad: 1, deg: DEGREE, "°": DEGREE },
  min: -6.2832,
  max: 6.2832,
  bounds: "A bare angle is in radians, and at most a full turn. For degrees write 90deg.",
});
export const turnRate = quantity({
  expected: "a turn rate, such as 90deg/s or 1.5rad/s",
  units: { "": 1, "rad/s": 1, "deg/s": DEGREE },
  min: 0.01,
  max: 20,
  bounds: "A bare turn rate is in radians a second, from 0.01 to 20.",
});
export const fraction = quantity({
  expected: "a fraction, such as 0.2 or 20%",
  units: { "": 1, "%": 0.01 },
  min: 0,
  max: 1,
  bounds: "A fraction is between 0 and 1, or 0% and 100%.",
});
export const volts = quantity({ expected: "a voltage, such as 3.7V", units: { "": 1, V: 1, mV: 0.001 }, min: 0 });
export const energy = quantity({ expected: "an energy, such as 80Wh", units: { "": 1, Wh: 1, kWh: 1000 }, min: 0 });
export const latitude = z.number().min(-90).max(90);
export const longitude = z.number().min(-180).max(180);

/** `pkg/Name` is short for `pkg/kind/Name`. */
export function rosType(kind: "msg" | "srv" | "action", written: string): string | undefined {
  const [, pack, middle = kind, type] = /^([a-z]\w*)\/(?:(\w+)\/)?([A-Z]\w*)$/.exec(written) ?? [];
  return pack && middle === kind ? `${pack}/${kind}/${type}` : undefined;
}

export const messageType = z
  .string()
  .refine((written) => rosType("msg", written), "Expected a message type, such as sensor_msgs/msg/Range.")
  .transform((written) => rosType("msg", written)!);

export const fieldPath = z
  .string()
  .regex(/^\w+(\.(\w+|\*)|\[(\d+|\*)\])*$/, "Expected a field, such as range, pose.position.z or ranges[*].")
  .transform((written) => written.split(/[.[\]]+/).filter(Boolean));

/** A refinement that passes when `holds` does, and is tried only on a value that is otherwise right. */
export function rule<Value extends object>(
  fault: (value: Value, given: (key: keyof Value) => boolean) => string | false,
) {
  return (context: z.core.ParsePayload<Value>): void => {
    const { value, issues } = context;
    const message = issues.length === 0 && fault(value, (key) => value[key] !== undefined);
    if (message) issues.push({ code: "custom", message, input: value });
  };
}

export const needsOne = (keys: readonly string[]): string =>
  `This needs exactly one of ${listOf(keys, "or", Infinity)}.`;

/** One of some words, where keys and values may stand instead. A plain enum there would lose its "did you mean". */
export function word<const Words extends readonly string[]>(words: Words) {
  return z
    .string()
    .meta({ enum: [...words] })
    .transform((written, context) => {
      if (words.includes(written)) return written as Words[number];
      const meant = similar(written, words, 1);
      const advice = meant === undefined ? "" : ` Did you mean ${quote(meant)}?`;
      const message = `Expected ${listOf(words, "or", Infinity)}, not ${quote(written)}.${advice}`;
      context.issues.push({ code: "custom", message, input: written });
      return z.NEVER;
    });
}
