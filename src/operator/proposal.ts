/** The allocation that a team proposes before its start, with the way that each vehicle would go. */
import { groundDistanceM } from "../geometry/shapes.js";
import type { Proposal } from "../kernel/io.js";
import { BadArgument, withArguments } from "../language/fleet/arguments.js";
import { offered } from "../model/abilities.js";
import type { Fleet, Vehicle } from "../model/fleet.js";
import type { AgentName, Mission } from "../model/mission.js";
import type { Values } from "../model/value.js";
import { nameOf } from "../protocol/paths.js";

interface Spot {
  readonly x: number;
  readonly y: number;
}

export interface ProposedRole extends Omit<Proposal, "steps"> {
  /** Their paths. */
  readonly steps: readonly string[];
  /** The agents that can do all its steps. */
  readonly able: readonly AgentName[];
  /** Where its vehicle will be, then each waypoint. In flight it also goes round obstacles. Empty if it stays put. */
  readonly route: readonly (Spot & { readonly name?: string })[];
  readonly lengthM: number;
  /** Why the route is not the whole of it. */
  readonly doubt?: string;
}

/** Each role once: from its holder, or from the mission's leader while it has none. */
export const ownRoles = (self: AgentName, leader: AgentName | undefined, known: readonly Proposal[]): Proposal[] =>
  known.filter(({ agents }) => (agents[0] ?? leader) === self);

/** `placeOf` gives where a vehicle stands now, if that is known. */
export function describeProposal(
  roles: readonly Proposal[],
  mission: Mission,
  fleet: Fleet | undefined,
  placeOf: (agent: AgentName) => Spot | undefined = () => undefined,
): ProposedRole[] {
  const abilities = [...mission.agents.values()].map((agent) => [agent.name, offered(agent)] as const);
  const plans = new Set(roles.map(({ plan }) => plan));
  const steps = [...mission.recipes.values()].flatMap((recipe) => recipe.steps);
  const order = new Map(steps.map(({ name }, index) => [name, index]));
  const repeated = new Set(steps.filter(({ series }) => series).map(({ name }) => name));
  const rankOf = ({ steps: [first] }: Proposal) => order.get(nameOf(first?.step ?? "")) ?? 0;
  const reached = new Map<AgentName, Spot>();
  return roles
    .toSorted((a, b) => (a.plan === b.plan ? rankOf(a) - rankOf(b) : a.plan < b.plan ? -1 : 1))
    .map(({ steps, ...role }) => {
      const [holder = ""] = role.agents;
      const vehicle = fleet?.vehicles.get(holder);
      const route: (Spot & { name?: string })[] = [];
      let doubt: string | undefined;
      for (const { step, action, args = {} } of steps.filter(({ step }) => !plans.has(step))) {
        if (repeated.has(nameOf(step))) doubt ??= `${action} is given out once it is due`;
        else if (vehicle) {
          const way = wayOf(vehicle, mission.agents.get(holder)?.performs?.get(action) ?? action, args, fleet!);
          if (typeof way === "string") doubt ??= way;
          else route.push(...way);
        }
      }
      if (vehicle && route.length > 0) {
        const { x, y } = reached.get(holder) ?? placeOf(holder) ?? vehicle.start;
        reached.set(holder, route.at(-1)!);
        route.unshift({ x, y });
      }
      return {
        ...role,
        steps: steps.map(({ step }) => step),
        able: abilities.flatMap(([name, can]) => (steps.every(({ action }) => can.has(action)) ? name : [])),
        route,
        lengthM: route.reduce((sum, to, index) => sum + groundDistanceM(route[index - 1] ?? to, to), 0),
        doubt,
      };
    });
}

/** Or why it cannot be told. */
function wayOf(vehicle: Vehicle, action: string, args: Values, fleet: Fleet): ProposedRole["route"] | string {
  const binding = vehicle.actions.get(action);
  const slots = binding?.instructions.flatMap((line) => line.slots ?? []) ?? [];
  const unknown = slots.find(({ arg }) => !Object.hasOwn(args, arg));
  if (unknown) return `the ${unknown.arg} of ${action} is not known until it is due`;
  try {
    return (binding ? withArguments(binding, args, fleet, vehicle).instructions : [])
      .flatMap((line) => {
        if (line.kind === "go-home") return [{ ...vehicle.home, name: "home" }];
        return line.kind === "follow" ? line.path : line.kind === "call" && line.movesTo ? [line.movesTo] : [];
      })
      .map(({ x, y, name }) => ({ x, y, name }));
  } catch (error) {
    if (error instanceof BadArgument) return `${vehicle.name} will refuse ${action}: ${error.message}`;
    throw error;
  }
}
