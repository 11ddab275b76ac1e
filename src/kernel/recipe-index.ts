/** A mission's recipes, by the questions that the kernel asks of them. */
import { offered } from "../model/abilities.js";
import { append, reachable } from "../model/graph.js";
import type { AgentName, AgentSpec, Mission, Recipe, Requirement, Series, Step } from "../model/mission.js";
import { actionOf } from "../protocol/paths.js";
import type { Origin } from "../protocol/records.js";
import { eventIn, untilOf } from "./clauses/series.js";
import { compareNames, invariant, obtain } from "./context.js";
import { endingsOf, leavesOf, RecipeGraph, termOf } from "./recipe-graph.js";

/** The name of the one-step recipe for a goal or reaction that a single agent can do. */
export const ALONE = "(alone)";

/** The step, and the item of each series within it. */
const layersOf = (step: Step): Step[] => (step.series ? [step, ...layersOf(step.series.item)] : [step]);

export class RecipeIndex {
  /** The events that some condition names, and those that some series has an instance for each sighting of. */
  readonly events = new Set<string>();
  readonly counted = new Set<string>();
  /** A fact to the agents that observe it, and to those that can make it so. */
  readonly observers = new Map<string, AgentName[]>();
  readonly makers = new Map<string, AgentName[]>();
  /** The agents that all know of from the start, in ring order. */
  readonly founders: readonly AgentSpec[];
  readonly requirements = new Map<number, Requirement>();
  /** The actions that have a recipe with clean-up. */
  readonly withCleanup = new Set<string>();
  private readonly graphs = new Map<string, RecipeGraph>();
  private readonly byAction = new Map<string, Recipe[]>();
  private readonly scopes = new Map<string, ReadonlySet<string>>();

  constructor(private readonly mission: Mission) {
    const agents = [...mission.agents.values()].filter(({ recruit }) => !recruit);
    this.founders = agents.toSorted((a, b) => compareNames(a.name, b.name));
    for (const { name, observes = [] } of agents) for (const fact of observes) append(this.observers, fact, name);
    const makers = new Map<string, Set<string>>();
    for (const recipe of mission.recipes.values()) {
      for (const action of recipe.achieves) append(this.byAction, action, recipe);
      if (recipe.steps.some(({ cleanup }) => cleanup))
        for (const action of recipe.achieves) this.withCleanup.add(action);
      const steps = recipe.steps.flatMap(layersOf);
      for (const leaf of [...endingsOf(recipe), ...steps.flatMap((step) => [step.start, untilOf(step)])].flatMap(
        leavesOf,
      )) {
        if (leaf.kind === "event") this.events.add(leaf.event);
      }
      for (const { name, series, makes = [], requires = [] } of steps) {
        for (const requirement of requires) this.requirements.set(termOf(requirement), requirement);
        const event = eventIn(series);
        if (event !== undefined) this.counted.add(event);
        for (const { fact } of makes) obtain(makers, fact, () => new Set()).add(actionOf(name));
      }
    }
    for (const [fact, actions] of makers) {
      // Anybody may lead a joint step, and so be the first to know what it has made so.
      const able = agents.filter((agent) =>
        [...actions].some((action) => offered(agent).has(action) || this.byAction.has(action)),
      );
      this.makers.set(
        fact,
        able.map(({ name }) => name),
      );
    }
  }

  recipesFor(action: string): readonly Recipe[] {
    return this.byAction.get(action) ?? [];
  }

  /** The action, and every action that it can be elaborated into. */
  scope(action: string): ReadonlySet<string> {
    const stepsFor = (each: string): string[] =>
      this.recipesFor(each).flatMap(({ steps }) => steps.map(({ name }) => actionOf(name)));
    return obtain(this.scopes, action, () => reachable([action], stepsFor));
  }

  graph(plan: string, name: string): RecipeGraph {
    const action = actionOf(plan);
    return obtain(this.graphs, name === ALONE ? `${ALONE}${action}` : name, () => {
      const recipe = name === ALONE ? alone(this.mission, action) : this.mission.recipes.get(name);
      invariant(recipe, `no recipe is named ${name}`);
      return new RecipeGraph(recipe);
    });
  }

  /** Whether the series is written after a `BY`, and so is the work of one member of a crew. */
  withinCrew(origin: Origin): boolean {
    return Array.from({ length: origin.depth }).some((_, depth) => this.series({ ...origin, depth }).kind === "crew");
  }

  series({ recipe, step, depth }: Origin): Series {
    const written = this.graph("", recipe).steps.get(step);
    const series = written && layersOf(written)[depth]?.series;
    invariant(series, `${step} in ${recipe} is no series`);
    return series;
  }
}

/** Its one step is given the plan's arguments and, if it is a decision, the deadline that any step for it would have. */
function alone({ parameters, decisions }: Mission, action: string): Recipe {
  const args = parameters?.get(action)?.map((name) => [name, { kind: "parameter", name }] as const);
  return {
    name: ALONE,
    achieves: [action],
    steps: [{ name: action, args: args && Object.fromEntries(args), deadlineMs: decisions?.get(action)?.withinMs }],
    roles: [{ name: action, steps: [action] }],
    succeedWhen: { kind: "step", step: action, on: "success", delayMs: 0 },
  };
}

const recipeIndexes = new WeakMap<Mission, RecipeIndex>();

export const recipeIndexOf = (mission: Mission): RecipeIndex =>
  obtain(recipeIndexes, mission, () => new RecipeIndex(mission));
