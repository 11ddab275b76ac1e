/** The ROS 2 node of one agent: its radio, its vehicle's action client, its lifecycle and its diagnostics. */
import { EMPTY, type Observable, merge, timer } from "rxjs";
import type { Body, Radio } from "../agent/ports.js";
import type { Fleet } from "../model/fleet.js";
import type { AgentName } from "../model/mission.js";
import type { Verb } from "../model/operator-commands.js";
import type { Decision, StepRef, Verdict } from "../protocol/trace.js";
import type { Notice, Station } from "../radio/station.js";
import type { Outlet } from "../record/recorder.js";
import { DIAGNOSTICS_PERIOD_MS, diagnosticsPublisher, LEVEL } from "./diagnostics.js";
import { echoOn } from "./echo.js";
import { teamNamespace, token, trigger } from "./graph.js";
import { guardLink } from "./guard-link.js";
import { RosNode } from "./node.js";
import { type Handler, ifOpen, offer, offerTasks, type ReachTasks } from "./operator-services.js";
import { offerParameters } from "./parameters.js";
import { DdsRadio } from "./radio.js";
import { RemoteBody } from "./remote-body.js";
import { agentSettings } from "./settings.js";
import { tracePublisher } from "./trace.js";

/** Three of the vehicle's states missed. The fleet's blackout is added, since the two may be a radio apart. */
const SILENCE_MS = 1500;

export interface AgentNodeOptions {
  readonly self: AgentName;
  readonly members: readonly AgentName[];
  readonly fleet: Fleet;
  /** Whether the team talks over DDS. */
  readonly dds: boolean;
  readonly key: Uint8Array | undefined;
  readonly notice: Notice;
  /** By default, its vehicle's. */
  readonly domain?: number;
}

export interface AgentNode {
  /** Publishes what the agent records. */
  readonly echo: Outlet;
  readonly radio: Radio | undefined;
  /** Absent when the fleet gives the agent no vehicle. */
  readonly body: Body | undefined;
  /** Another radio on the same node. */
  radioFor(station: Station): Radio;
  /** Offers the service `muster/VERB`. */
  offer(verb: Verb, act: Handler): void;
  offerTasks(reach: ReachTasks): void;
  /** Why its vehicle cannot be given work. */
  problem(): string | undefined;
  /** Resolves when its vehicle has landed or stopped, or does not answer. */
  bringDown(): Promise<void>;
  /** Whether the lifecycle lets the agent run. Completes when it is shut down. */
  readonly active$: Observable<boolean>;
  /** `atMs` is the wall time of the input that led to it. */
  trace(decision: Decision, atMs: number): void;
  close(): Promise<void>;
}

export async function openAgentNode(options: AgentNodeOptions): Promise<AgentNode> {
  const { self, members, fleet, dds, key, domain, notice } = options;
  const { team } = fleet;
  const vehicle = fleet.vehicles.get(self);
  const namespace = agentNamespace(fleet, self);
  const node = await RosNode.open({
    name: "muster_agent",
    namespace,
    domain: domain ?? vehicle?.rosDomain,
    lifecycle: true,
  });
  const radio = dds ? new DdsRadio(node, { self, members, team }) : undefined;
  const body = vehicle && new RemoteBody(node, guardLink(team, key), SILENCE_MS + fleet.blackoutMs);
  const publishTrace = tracePublisher(node, team, self);
  offerParameters(node, agentSettings(fleet, self, members), notice);

  let running: StepRef | undefined;
  let verdict: Verdict | undefined;
  const ended = { success: 0, failure: 0, unable: 0 };
  const health = () => {
    const problem = body?.problem();
    const [doing, missing] = [running?.action ?? "idle", radio?.missing() ?? []];
    if (problem !== undefined) return { level: LEVEL.error, message: problem };
    if (!node.active$.value) return { level: LEVEL.warn, message: "inactive" };
    if (missing.length > 0) return { level: LEVEL.warn, message: `${doing}, out of touch with ${missing.join(", ")}` };
    return { level: LEVEL.ok, message: doing };
  };
  const diagnostics = diagnosticsPublisher(node, `muster: ${self}`, self);
  const changed$: Observable<void> = body?.changed$ ?? EMPTY;
  const reporting = merge(timer(0, DIAGNOSTICS_PERIOD_MS), changed$).subscribe(() => {
    const values = {
      active: node.active$.value,
      action: running?.action,
      step: running?.step,
      steps_succeeded: ended.success,
      steps_failed: ended.failure,
      steps_unable: ended.unable,
      teammates_missing: radio?.missing().length,
      verdict,
    };
    diagnostics({ ...health(), values });
  });

  return {
    echo: echoOn(node),
    radio,
    body,
    radioFor: (station) => new DdsRadio(node, station),
    offer: (verb, act) => offer(node, trigger(`muster/${verb}`), ifOpen(fleet, verb, act)),
    offerTasks: (reach) => offerTasks(node, "muster/", fleet, reach),
    problem: () => body?.problem(),
    bringDown: async () => body?.landed(),
    active$: node.active$,
    trace(decision, atMs) {
      publishTrace(decision, atMs);
      if (decision.kind === "started" || decision.kind === "resumed") running = decision;
      if ((decision.kind === "suspended" || decision.kind === "ended") && decision.step === running?.step)
        running = undefined;
      if (decision.kind === "ended" && decision.result in ended) ended[decision.result as keyof typeof ended]++;
      if (decision.kind === "finished") verdict = decision.result;
    },
    async close() {
      reporting.unsubscribe();
      await Promise.all([radio?.close(), body?.close()]);
      await node.close();
    },
  };
}

export function agentNamespace(fleet: Fleet, agent: AgentName): string {
  return fleet.vehicles.get(agent)?.namespace ?? `${teamNamespace(fleet.team)}/${token(agent)}`;
}
