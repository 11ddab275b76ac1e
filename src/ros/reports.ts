/** A body's reports as ROS 2 messages, and back. Arguments, outputs and payloads have no fixed shape, so they go as JSON. */
import * as z from "zod";
import type { Report } from "../kernel/io.js";
import type { Value, Values } from "../language/value.js";
import type { Percept, WhereaboutsMessage } from "./graph.js";

type Of<Kind> = Extract<Report, { kind: Kind }>;

const name = z.string().optional();
const coordinate = z.number().optional();
const value: z.ZodType<Value> = z.union([
  z.number(),
  z.string(),
  z.boolean(),
  z.strictObject({ kind: z.literal("place"), name, x: coordinate, y: coordinate, z: coordinate }),
  z.strictObject({ kind: z.literal("area"), name, corners: z.array(z.object({ x: z.number(), y: z.number() })) }),
  z.array(z.lazy(() => value)),
]);
const values = z.record(z.string(), value);

export const jsonOf = (given: Values | undefined): string => (given ? JSON.stringify(given) : "");

/** Any node may have written the text. */
export function valuesOf(json: string): Values | undefined | "malformed" {
  try {
    return json === "" ? undefined : values.parse(JSON.parse(json));
  } catch {
    return "malformed";
  }
}

export function perceptMessage(report: Of<"percept" | "observation">, serial: number): Percept {
  const blank = { event: "", everyone: false, payload: "", fact: "", state: 0, serial };
  if (report.kind === "observation") return { ...blank, fact: report.fact, state: Number(report.is ?? -1) };
  return { ...blank, event: report.event, everyone: report.everyone ?? false, payload: jsonOf(report.payload) };
}

/** Nothing if the payload is malformed. */
export function perceptReport({ event, everyone, fact, state, ...message }: Percept): Report | undefined {
  if (fact !== "") return { kind: "observation", fact, is: state < 0 ? null : state > 0 };
  const payload = valuesOf(message.payload);
  return payload === "malformed" ? undefined : { kind: "percept", event, everyone, ...(payload && { payload }) };
}

export function whereaboutsMessage({ at, speedMps = NaN, enduranceS = NaN }: Of<"whereabouts">): WhereaboutsMessage {
  return { x: at?.x ?? NaN, y: at?.y ?? NaN, speed: speedMps, endurance: enduranceS };
}

export function whereaboutsReport({ x, y, speed, endurance }: WhereaboutsMessage): Report {
  return {
    kind: "whereabouts",
    ...(Number.isFinite(x + y) && { at: { x, y } }),
    ...(Number.isFinite(speed) && { speedMps: speed }),
    ...(Number.isFinite(endurance) && { enduranceS: endurance }),
  };
}
