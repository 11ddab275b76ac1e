/** The team's trace as one topic, for consoles, recorders and the launch. */
import type { Observable } from "rxjs";
import type { AgentName } from "../model/mission.js";
import type { Decision, Incident, TraceEvent } from "../protocol/trace.js";
import { type DecisionMessage, decisionMessage } from "../record/ros/decision.js";
import { msOf, stampOf, teamNamespace } from "./graph.js";
import { readWith, type RosNode, type Topic } from "./node.js";

export const wallMs = (): number => performance.timeOrigin + performance.now();

/** Latched, so that a listener who comes late hears the story so far. */
const topic = (team: string): Topic<DecisionMessage> => ({
  name: `${teamNamespace(team)}/trace`,
  type: "muster_interfaces/msg/Decision",
  qos: { depth: 1000, reliable: true, latched: true },
  direct: true,
});

export function tracePublisher(node: RosNode, team: string, agent: AgentName) {
  const publish = node.deferredPublisher(topic(team));
  return (event: Decision | Incident, atMs = wallMs()): void =>
    publish(() => decisionMessage(stampOf(atMs), agent, event));
}

/** Every agent's events as they come in, with `t` in seconds of wall time since 1970. */
export function teamTrace(node: RosNode, team: string): Observable<TraceEvent> {
  return node
    .listen(topic(team))
    .pipe(readWith(({ stamp, agent, json }) => ({ ...(JSON.parse(json) as Decision), t: msOf(stamp) / 1000, agent })));
}
