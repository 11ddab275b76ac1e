/** Works out from the user's files who this agent is, and what it drives. */
import type { World } from "../../agent/journal/run.js";
import type { Fleet } from "../../language/fleet/model.js";
import type { OutsideAllocator } from "../../language/mission.js";
import type { AgentName, Mission } from "../../language/model.js";
import { listOf, quote, similar } from "../../language/names.js";
import type { Scenario } from "../../language/scenario-model.js";
import type { Sources } from "../../record/sources.js";
import { InputError } from "../errors.js";
import { teamIn } from "../operator/connect.js";
import { loadForProcess } from "../operator/files.js";
import { printProblems } from "../problems.js";

export interface Casting {
  readonly name: string;
  readonly fleet?: string;
  readonly scenario?: string;
  readonly simulated?: boolean;
  /** The file in which its host keeps the mission. */
  readonly deployed?: string;
  /** Events that its program's own monitors raise. */
  readonly raised?: readonly string[];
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
  readonly allocator?: OutsideAllocator;
}

const NO_FLEET: Fleet = {
  team: "team",
  real: false,
  vehicles: new Map(),
  bystanders: [],
  places: new Map(),
  paths: new Map(),
  areas: new Map(),
  things: [],
  radio: { kind: "dds" },
  blackoutMs: 0,
  stoppingMs: 0,
};

export function castAgent(missionPath: string, options: Casting): Cast {
  const { simulated = false } = options;
  const paths = {
    mission: missionPath,
    scenario: options.scenario,
    fleet: options.fleet,
    rehearsal: simulated,
    raised: options.raised,
  };
  const loaded = loadForProcess(paths, options.deployed);
  const { mission, scenario, fleet: written = NO_FLEET } = loaded;
  printProblems(loaded.diagnostics, "stderr");

  const self = options.name.normalize();
  if (!mission.agents.has(self)) {
    const names = [...mission.agents.keys()];
    const meant = similar(self, names);
    const advice = meant === undefined ? `It has ${listOf(names.map(quote))}.` : `Did you mean ${quote(meant)}?`;
    throw new InputError(`The mission has no agent ${quote(self)}. ${advice}`);
  }
  const { fleet, world, guarded } = teamIn(written, simulated);
  if (fleet.real && options.scenario !== undefined) {
    throw new InputError(
      `${options.fleet} has real vehicles, which a scenario's made-up events must not move. Rehearse with \`muster run\`.`,
    );
  }
  return {
    self,
    mission,
    scenario,
    fleet,
    world,
    drives: guarded.has(self),
    sources: loaded.sources,
    allocator: loaded.allocator,
  };
}
