/** What every process of a team must work out alike from the user's files. */
import { createHash } from "node:crypto";
import type { World } from "../agent/journal/run.js";
import type { Fleet, Vehicle } from "../model/fleet.js";
import type { AgentName, Mission } from "../model/mission.js";

export interface Team {
  /** Under the name by which the team goes on the radio. */
  readonly fleet: Fleet;
  readonly world: World;
  /** The agents whose actions go to a vehicle's server. The others' are scripted. */
  readonly guarded: ReadonlySet<AgentName>;
}

/** In Gazebo, `everyVehicle` has a server. */
export function teamOf(fleet: Fleet, everyVehicle = false): Team {
  const served = [...fleet.vehicles.values()].filter((vehicle) => everyVehicle || hasWork(vehicle));
  const world = fleet.real ? "real" : served.length > 0 || fleet.members ? "simulation" : "rehearsal";
  // Under a name of its own, a rehearsal cannot give the order to real robots that wait on the same broker or domain.
  const team = world === "rehearsal" ? `${fleet.team}_rehearsal` : fleet.team;
  return { fleet: { ...fleet, team }, world, guarded: new Set(served.map(({ name }) => name)) };
}

/** An agent that the fleet does not list gets a station with nothing to do, which needs no server and no ROS. */
function hasWork({ kind, actions, monitors }: Vehicle): boolean {
  return kind !== "station" || actions.size > 0 || monitors.length > 0;
}

/** The machine that runs an agent. Those that the fleet places nowhere share one. */
export const hostOf = (fleet: Fleet, agent: AgentName): string => fleet.vehicles.get(agent)?.host ?? "localhost";

/** The domain in which a team that has no broker meets. */
export const domainOf = ({ vehicles }: Fleet): number | undefined =>
  [...vehicles.values()].find(({ rosDomain }) => rosDomain !== undefined)?.rosDomain;

/** The same wherever the files mean the same, whatever their paths, comments and line endings. */
export function editionOf(mission: Mission, fleet: Fleet): string {
  const members = fleet.members && [...fleet.members.values()].map(({ name, written }) => [name, written]);
  const portable = [mission, { ...fleet, members, radio: undefined, gazeboWorld: undefined, gazeboModels: undefined }];
  const json = JSON.stringify(portable, (_, value: unknown) => {
    if (value instanceof Map || value instanceof Set) return [...(value as Iterable<unknown>)];
    // Processors may differ in the last digit of a sine.
    return typeof value === "number" ? value.toFixed(6) : typeof value === "bigint" ? String(value) : value;
  });
  return createHash("sha256").update(json).digest("hex").slice(0, 12);
}
