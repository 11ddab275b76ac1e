/** Holds a mission against the world that it will run in: its scenario and its fleet. */
import type { Fleet } from "../../model/fleet.js";
import type { Mission } from "../../model/mission.js";
import { quote } from "../../model/names.js";
import type { Scenario } from "../../model/scenario.js";
import { didYouMean, type Problems } from "../diagnostics.js";
import { fleetEvents, monitoredFacts } from "../fleet/index.js";
import type { WrittenMission } from "../mission/compile.js";
import { mapValues, scenarioEvents } from "../scenario/compile.js";
import { checkEvents } from "./events.js";
import { checkFacts } from "./facts.js";

export interface World {
  readonly scenario?: Scenario;
  readonly fleet?: Fleet;
  /** The events and facts of a program's own monitors. */
  readonly raised?: readonly string[];
}

/** `world` is absent when the mission is checked on its own. */
export function checkWorld(written: WrittenMission, world: World | undefined, problems: Problems): void {
  const monitors = [...(world?.fleet?.vehicles.values() ?? [])].flatMap((vehicle) => vehicle.monitors);
  const monitored = new Set(
    [...(world?.fleet?.vehicles.keys() ?? [])].flatMap((agent) => monitoredFacts(world?.fleet, agent)),
  );
  const sensed = monitors.filter(({ fact }) => !fact);
  const raised = new Set([
    ...(world?.raised ?? []),
    ...(world?.scenario ? scenarioEvents(world.scenario) : []),
    ...(world?.fleet ? fleetEvents(world.fleet) : []),
  ]);
  checkEvents(written, world && raised, monitored, problems);
  if (written.mission)
    checkFacts(
      written.mission,
      written.recipes,
      {
        changes: world && (world.scenario?.facts ?? []),
        monitored: new Set([
          ...monitored,
          ...written.promised,
          ...(world?.raised ?? []).filter((name) => written.mission!.facts?.has(name)),
        ]),
      },
      problems,
    );

  for (const [event, { takes, span }] of written.signatures.events) {
    for (const name of takes.keys()) {
      const lacking = sensed.find(
        (monitor) => monitor.event === event && !Object.hasOwn(monitor.payload?.fields ?? {}, name),
      );
      if (!lacking) continue;
      const advice = didYouMean(
        name,
        Object.keys(lacking.payload?.fields ?? {}),
        'Add it to the "payload" of the monitor.',
      );
      problems.error(
        span,
        "unknown-value",
        `${quote(event)} carries ${quote(name)}, which the fleet's monitor does not give.`,
        advice,
      );
    }
  }
}

/** An agent also observes the facts that its vehicle's monitors keep up to date. */
export function withMonitors(mission: Mission, fleet: Fleet | undefined): Mission {
  const agents = mapValues(mission.agents, (agent) => {
    const facts = monitoredFacts(fleet, agent.name);
    return facts.length === 0 ? agent : { ...agent, observes: new Set([...(agent.observes ?? []), ...facts]) };
  });
  return { ...mission, agents };
}
