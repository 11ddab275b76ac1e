/** An experiment's factors, and the world of each of its runs. */
import { contains } from "../../geometry/shapes.js";
import { mapValues } from "../../language/scenario/compile.js";
import type { Area, Fleet } from "../../model/fleet.js";
import type { AgentName, CapabilityBeliefs, Mission } from "../../model/mission.js";
import type { RadioModel, Scenario } from "../../model/scenario.js";
import { RandomSource } from "../stress/random.js";

export interface Setting {
  readonly mission: Mission;
  readonly scenario: Scenario;
  readonly fleet?: Fleet;
}

export interface Design {
  readonly seeds: number;
  /** By name. The rest are compared with the first. */
  readonly allocators: readonly string[];
  readonly team: { readonly sizes: readonly number[]; readonly of: readonly AgentName[] };
  readonly radios: ReadonlyMap<string, RadioModel>;
  readonly targets?: {
    readonly counts: readonly number[];
    readonly area: Area;
    readonly parameter?: string;
    readonly thing?: string;
  };
}

export interface Run {
  readonly allocator: string;
  readonly team: number;
  readonly radio: string;
  readonly targets?: number;
  readonly seed: number;
}

/** Seed by seed, so that an experiment that is cut short is still balanced. */
export function* runsOf({ seeds, allocators, team, radios, targets }: Design): Generator<Run> {
  for (let seed = 1; seed <= seeds; seed++)
    for (const count of targets?.counts ?? [undefined])
      for (const radio of radios.keys())
        for (const size of team.sizes)
          for (const allocator of allocators) yield { allocator, team: size, radio, targets: count, seed };
}

/** All but the allocator, which may be a program. */
export function settingOf(base: Setting, design: Design, run: Run): Setting {
  const absent = new Set(design.team.of.slice(run.team));
  const { parameter, thing, area } = design.targets ?? {};
  const places = area ? scatter(area, run.targets!, run.seed) : [];
  const mission = without(base.mission, absent);
  const args = parameter && { ...mission.args, [parameter]: places.map((at) => ({ kind: "place" as const, ...at })) };
  const fleet = base.fleet && {
    ...base.fleet,
    vehicles: new Map([...base.fleet.vehicles].filter(([name]) => !absent.has(name))),
    things: [
      ...base.fleet.things.filter(({ kind }) => kind !== thing),
      ...(thing ? places.map((at, index) => ({ ...at, z: 0, kind: thing, name: `${thing}${index + 1}` })) : []),
    ],
  };
  return {
    mission: args ? { ...mission, args } : mission,
    scenario: { ...base.scenario, radio: design.radios.get(run.radio)! },
    fleet,
  };
}

/** Uniform over the area. They depend only on the seed, and a larger count adds to those of a smaller one. */
function scatter(area: Area, count: number, seed: number): { x: number; y: number }[] {
  const random = new RandomSource(seed);
  const draw = (axis: "x" | "y") => {
    const values = area.corners.map((corner) => corner[axis]);
    return random.int(Math.floor(1000 * Math.min(...values)), Math.ceil(1000 * Math.max(...values))) / 1000;
  };
  const places = [];
  while (places.length < count) {
    const at = { x: draw("x"), y: draw("y") };
    if (contains(area, at)) places.push(at);
  }
  return places;
}

function without(mission: Mission, absent: ReadonlySet<AgentName>): Mission {
  const present = (name: AgentName) => !absent.has(name);
  const kept = [...mission.agents.values()].filter(({ name }) => present(name));
  const revise = ({ agents, groups }: CapabilityBeliefs): CapabilityBeliefs => ({
    agents: mapValues(agents, (names) => names.filter(present)),
    groups: mapValues(groups, (each) => each.filter((group) => group.every(present))),
  });
  const revised = new Map([...new Set(kept.map(({ beliefs }) => beliefs))].map((old) => [old, revise(old)]));
  return {
    ...mission,
    leader: present(mission.leader) ? mission.leader : kept[0]!.name,
    agents: new Map(kept.map((agent) => [agent.name, { ...agent, beliefs: revised.get(agent.beliefs)! }])),
  };
}
