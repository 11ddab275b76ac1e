/** Plugs an agent's process into its radio and its vehicle. ROS 2 is loaded only if one of them needs it. */
import type { Body, Clock, Radio } from "../../agent/ports.js";
import { ScriptedBody } from "../../agent/scripted-body.js";
import { type Channel, robotsChannel } from "../../operator/channel.js";
import type { Answer, Call } from "../../operator/messages.js";
import { domainOf } from "../../operator/team.js";
import { openRadio } from "../../radio/open.js";
import type { Connection } from "../../radio/settings.js";
import type { Notice } from "../../radio/station.js";
import type { AgentNode } from "../../ros/agent-node.js";
import type { AgentConfig } from "./config.js";

export interface Ports {
  readonly radio: Radio;
  readonly body: Body;
  readonly operators: Channel<Answer, Call>;
  readonly node: AgentNode | undefined;
  close(): Promise<void>;
}

export async function openPorts(
  config: AgentConfig,
  connection: Connection,
  clock: Clock,
  notice: Notice,
  /** In place of the scenario's scripts, for an agent with no vehicle. */
  own?: Body,
): Promise<Ports> {
  const { self, fleet, drives } = config;
  // To every radio, its own too, a recruit is a guest: it is named in full, and addressed by name.
  const members = [...config.mission.agents.values()].flatMap(({ name, recruit }) => (recruit ? [] : name));
  const dds = !connection.broker;
  let node: AgentNode | undefined;
  if (dds || drives) {
    const { openAgentNode } = await import("../../ros/agent-node.js");
    const domain = fleet.vehicles.get(self)?.rosDomain ?? (dds ? domainOf(fleet) : undefined);
    node = await openAgentNode({
      self,
      members,
      dds,
      key: connection.key,
      domain,
      notice,
      fleet: drives ? fleet : { ...fleet, vehicles: new Map() },
    });
  }
  try {
    const radio = await openRadio(connection, { team: fleet.team, self, members }, notice, () => node!.radio!);
    // Trouble with the broker is told once, by the team's radio.
    const tuning = { team: fleet.team, connection, notice: () => undefined };
    const operators = await robotsChannel({ ...tuning, dds: (station) => node!.radioFor(station) });
    return {
      radio,
      operators,
      body: node?.body ?? own ?? new ScriptedBody(clock, config.scenario.actions),
      node,
      async close() {
        await operators.close();
        await node?.close();
        if (!dds) await radio.close();
      },
    };
  } catch (error) {
    await node?.close();
    throw error;
  }
}
