/** An agent's health on the standard topic, where `rqt_runtime_monitor` and Foxglove look for it. */
import type { Stamp } from "./graph.js";
import { RELIABLE, type Topic } from "./node.js";

export const LEVEL = { ok: 0, warn: 1, error: 2 } as const;

export interface Status {
  readonly level: number;
  readonly name: string;
  readonly message: string;
  /** The agent's name. */
  readonly hardware_id: string;
  readonly values: readonly { readonly key: string; readonly value: string }[];
}

export const DIAGNOSTICS: Topic<{ header: { stamp: Stamp; frame_id: string }; status: readonly Status[] }> = {
  name: "/diagnostics",
  type: "diagnostic_msgs/msg/DiagnosticArray",
  qos: { ...RELIABLE, depth: 100 },
  direct: true,
};
