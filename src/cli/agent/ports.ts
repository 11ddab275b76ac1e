/** Plugs an agent's process into its radio and its vehicle. ROS 2 is loaded only if one of them needs it. */
import type { Body, Clock, Radio } from "../../agent/ports.js";
import { ScriptedBody } from "../../agent/scripted-body.js";
import { openRadio } from "../../radio/open.js";
import type { Connection } from "../../radio/settings.js";
import type { Notice } from "../../radio/station.js";
import type { AgentNode } from "../../ros/agent-node.js";
import type { Cast } from "./cast.js";

export interface Ports {
  readonly radio: Radio;
  readonly body: Body;
  readonly node: AgentNode | undefined;
  close(): Promise<void>;
}

export async function openPorts(cast: Cast, connection: Connection, clock: Clock, notice: Notice): Promise<Ports> {
  const { self, fleet, drives } = cast;
  const members = [...cast.mission.agents.keys()];
  const dds = !connection.broker;
  let node: AgentNode | undefined;
  if (dds || drives) {
    const { openAgentNode } = await import("../../ros/agent-node.js");
    node = await openAgentNode({ self, members, dds, fleet: drives ? fleet : { ...fleet, vehicles: new Map() } });
  }
  try {
    const radio = await openRadio(connection, { team: fleet.team, self, members }, notice, () => node!.radio!);
    return {
      radio,
      body: node?.body ?? new ScriptedBody(clock, cast.scenario.actions),
      node,
      async close() {
        await node?.close();
        if (!dds) await radio.close();
      },
    };
  } catch (error) {
    await node?.close();
    throw error;
  }
}
