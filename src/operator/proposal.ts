/** The allocation that a team proposes before its start, with the way that each vehicle would go. */
import { groundDistanceM } from "../geometry/shapes.js";
import type { Proposal } from "../kernel/io.js";
import { recipeIndexOf } from "../kernel/recipe-index.js";
import { BadArgument, withArguments } from "../language/fleet/arguments.js";
import { offered, qualifies } from "../model/abilities.js";
import type { Fleet, Vehicle } from "../model/fleet.js";
import type { AgentName, Mission, Step } from "../model/mission.js";
import type { Values } from "../model/value.js";
import { actionOf, lineage, nameOf, parentPath } from "../protocol/paths.js";

interface Spot {
  readonly x: number;
  readonly y: number;
}

export interface ProposedRole extends Omit<Proposal, "steps"> {
  /** Their paths. */
  readonly steps: readonly string[];
  /** The agents that it can be given to. None for a role that only a sub-team can do, which chooses its own leader. */
  readonly able: readonly AgentName[];
  /** It has a `FOR EACH`, whose instances are shared out unless it is `assigned`. */
  readonly isShareable: boolean;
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
  const abilities = [...mission.agents.values()].map((agent) => [agent, offered(agent)] as const);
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
        if (repeated.has(nameOf(step)))
          doubt ??= role.assigned
            ? `the way of ${action} is not known until it is due`
            : `${action} is given out once it is due`;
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
      const clauses = steps.flatMap(({ step }) => lineage(step).map((path) => writtenAs(path, mission)));
      const eligible = abilities.filter(([agent]) =>
        clauses.every((written) => written.length === 0 || written.some((step) => qualifies(agent, step))),
      );
      const ableFor = (some: typeof steps) =>
        eligible.flatMap(([{ name }, can]) =>
          some.length > 0 && some.every(({ action }) => can.has(action)) ? name : [],
        );
      const alone = ableFor(steps);
      const basic = steps.filter(({ action }) => recipeIndexOf(mission).recipesFor(action).length === 0);
      return {
        ...role,
        steps: steps.map(({ step }) => step),
        able: alone.length > 0 ? alone : ableFor(basic),
        isShareable: steps.some(({ step }) => writtenAs(step, mission).some(({ series }) => series?.kind === "each")),
        route,
        lengthM: route.reduce((sum, to, index) => sum + groundDistanceM(route[index - 1] ?? to, to), 0),
        doubt,
      };
    });
}

/** The step at a path, in each recipe that its plan may follow. */
const writtenAs = (path: string, mission: Mission): Step[] =>
  recipeIndexOf(mission)
    .recipesFor(actionOf(parentPath(path) ?? ""))
    .flatMap(({ steps }) => steps.filter(({ name }) => name === nameOf(path)));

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
