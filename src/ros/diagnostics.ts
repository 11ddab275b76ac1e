/** The health of agents and vehicles on the standard topic, where `rqt_runtime_monitor` and Foxglove look for it. */
import { type Stamp, stampOf } from "./graph.js";
import { RELIABLE, type RosNode, type Topic } from "./node.js";

export const LEVEL = { ok: 0, warn: 1, error: 2 } as const;

export interface Status {
  readonly level: number;
  readonly name: string;
  readonly message: string;
  /** An agent's name, or a vehicle's namespace. */
  readonly hardware_id: string;
  readonly values: readonly { readonly key: string; readonly value: string }[];
}

export const DIAGNOSTICS: Topic<{ header: { stamp: Stamp; frame_id: string }; status: readonly Status[] }> = {
  name: "/diagnostics",
  type: "diagnostic_msgs/msg/DiagnosticArray",
  qos: { ...RELIABLE, depth: 100 },
  direct: true,
};

export const DIAGNOSTICS_PERIOD_MS = 1000;

export interface Health extends Pick<Status, "level" | "message"> {
  /** Those that are not known are left out. */
  readonly values: Readonly<Record<string, string | number | boolean | undefined>>;
}

export function diagnosticsPublisher(node: RosNode, name: string, hardware_id: string) {
  const publisher = node.publisher(DIAGNOSTICS);
  return ({ level, message, values }: Health, stampMs = Date.now()): void => {
    const pairs = Object.entries(values).flatMap(([key, value]) =>
      value === undefined ? [] : { key, value: String(typeof value === "number" ? +value.toFixed(2) : value) },
    );
    const status = [{ level, name, message, hardware_id, values: pairs }];
    publisher.publish({ header: { stamp: stampOf(stampMs), frame_id: "" }, status });
  };
}
