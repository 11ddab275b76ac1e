/** Works out from the user's files who this agent is, and what it drives. */
import type { World } from "../../agent/journal/run.js";
import type { Fleet, Vehicle } from "../../language/fleet/model.js";
import type { AgentName, Mission } from "../../language/model.js";
import { listOf, quote, similar } from "../../language/names.js";
import type { Scenario } from "../../language/scenario-model.js";
import type { Sources } from "../../record/sources.js";
import { inGazebo } from "../../ros/gazebo/fleet.js";
import { InputError } from "../errors.js";
import { load } from "../load.js";
import { printProblems } from "../problems.js";

export interface Casting {
  readonly name: string;
  readonly fleet?: string;
  readonly scenario?: string;
  readonly simulated?: boolean;
}

export interface Cast {
  readonly self: AgentName;
  readonly mission: Mission;
  readonly scenario: Scenario;
  readonly fleet: Fleet;
  /** The same for the whole team. */
  readonly world: World;
  /** Whether its actions go to a vehicle's server over ROS 2. If not, the scenario scripts them. */
  readonly drives: boolean;
  readonly sources: Sources;
}

const NO_FLEET: Fleet = {
  team: "team",
  real: false,
  vehicles: new Map(),
  bystanders: [],
  places: new Map(),
  areas: new Map(),
  things: [],
  radio: { kind: "dds" },
  blackoutMs: 0,
  stoppingMs: 0,
};

export function castAgent(missionPath: string, options: Casting): Cast {
  const { simulated = false } = options;
  const loaded = load({ mission: missionPath, scenario: options.scenario, fleet: options.fleet, rehearsal: simulated });
  const { mission, scenario, fleet: written = NO_FLEET } = loaded;
  printProblems(loaded.diagnostics, "stderr");

  const self = options.name.normalize();
  if (!mission.agents.has(self)) {
    const names = [...mission.agents.keys()];
    const meant = similar(self, names);
    const advice = meant === undefined ? `It has ${listOf(names.map(quote))}.` : `Did you mean ${quote(meant)}?`;
    throw new InputError(`The mission has no agent ${quote(self)}. ${advice}`);
  }
  const fleet = simulated ? inGazebo(written) : written;
  if (fleet.real && options.scenario !== undefined) {
    throw new InputError(
      `${options.fleet} has real vehicles, which a scenario's made-up events must not move. Rehearse with \`muster run\`.`,
    );
  }
  const served = (vehicle?: Vehicle) => vehicle !== undefined && (simulated || hasWork(vehicle));
  const world = fleet.real ? "real" : [...fleet.vehicles.values()].some(served) ? "simulation" : "rehearsal";
  // Under a name of its own, a rehearsal cannot give the order to real robots that wait on the same broker or domain.
  const team = world === "rehearsal" ? `${fleet.team}_rehearsal` : fleet.team;
  return {
    self,
    mission,
    scenario,
    fleet: { ...fleet, team },
    world,
    drives: served(fleet.vehicles.get(self)),
    sources: loaded.sources,
  };
}

/** An agent that the fleet does not list gets a station with nothing to do, which needs no server and no ROS. */
function hasWork({ kind, actions, monitors }: Vehicle): boolean {
  return kind !== "station" || actions.size > 0 || monitors.length > 0;
}
