/** An event of the trace as a ROS 2 message, on a live graph and in a bag alike. */
import type { AgentName } from "../../model/mission.js";
import type { Decision, Incident } from "../../protocol/trace.js";
import type { Stamp } from "./names.js";

export interface DecisionMessage {
  readonly stamp: Stamp;
  readonly agent: AgentName;
  readonly kind: string;
  readonly action: string;
  readonly step: string;
  readonly result: string;
  readonly json: string;
}

export function decisionMessage(stamp: Stamp, agent: AgentName, event: Decision | Incident): DecisionMessage {
  const { action = "", plan = "", step = plan, result = "" } = event as Partial<DecisionMessage & { plan: string }>;
  const json = JSON.stringify({ ...event, t: undefined, agent: undefined });
  return { stamp, agent, kind: event.kind, action, step, result, json };
}
