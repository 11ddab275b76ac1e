/** The ways in which a mission's team can get actions done. */
import { offered } from "../../model/abilities.js";
import { append, reachable } from "../../model/graph.js";
import type { AgentSpec, Condition, Step } from "../../model/mission.js";
import { actionIn } from "../../model/names.js";
import type { WrittenRecipe } from "../recipe/compile.js";

export class Repertoire {
  /** The goal, the reactions' actions, and every step that they can lead to. */
  readonly actions: ReadonlySet<string>;
  /** The recipes for those. */
  readonly recipes: readonly WrittenRecipe[];
  private readonly transfers: readonly Step[];
  private readonly recipesByAction = new Map<string, WrittenRecipe[]>();
  /** For an action that has recipes, those in which it is a step. */
  private readonly users = new Map<string, WrittenRecipe[]>();
  private readonly agentsByAction = new Map<string, AgentSpec[]>();

  constructor(
    roots: readonly string[],
    recipes: readonly WrittenRecipe[],
    readonly agents: readonly AgentSpec[],
  ) {
    for (const written of recipes)
      for (const action of written.recipe.achieves) append(this.recipesByAction, action, written);
    for (const agent of agents) for (const action of offered(agent).keys()) append(this.agentsByAction, action, agent);
    this.actions = reachable(roots, (action) => this.stepsFor(action));
    this.recipes = recipes.filter(({ recipe }) => recipe.achieves.some((action) => this.actions.has(action)));
    for (const written of this.recipes) {
      const actions = written.recipe.steps.map(({ name }) => actionIn(name));
      for (const action of actions) if (this.recipesByAction.has(action)) append(this.users, action, written);
    }
    this.transfers = this.recipes.flatMap(({ recipe }) => recipe.steps.filter(({ joins }) => joins));
  }

  /** Whether any step has a recipe of its own. */
  get nests(): boolean {
    return this.users.size > 0;
  }

  /** The agent as if it were also in every group that some step could have it join. */
  transferred(agent: AgentSpec): AgentSpec {
    const joined = this.transfers.flatMap(({ name, joins }) =>
      offered(agent).has(actionIn(name)) ? [joins!.group] : [],
    );
    return joined.length > 0 ? { ...agent, groups: [...(agent.groups ?? []), ...joined] } : agent;
  }

  recipesFor(action: string): readonly WrittenRecipe[] {
    return this.recipesByAction.get(action) ?? [];
  }

  agentsFor(action: string): readonly AgentSpec[] {
    return this.agentsByAction.get(action) ?? [];
  }

  stepsFor(action: string): string[] {
    return this.recipesFor(action).flatMap(({ recipe }) => recipe.steps.map(({ name }) => actionIn(name)));
  }

  /** The least set of actions that holds the `given` ones, and those with a recipe that `works` on that set. */
  closure(
    given: (action: string) => boolean,
    works: (written: WrittenRecipe, found: ReadonlySet<string>) => boolean,
  ): Set<string> {
    const found = new Set([...this.actions].filter(given));
    const due = new Set(this.recipes);
    for (const written of due) {
      due.delete(written);
      // A recipe with an error of its own gets the benefit of the doubt.
      if (written.sound && !works(written, found)) continue;
      for (const action of written.recipe.achieves.filter((achieved) => !found.has(achieved))) {
        found.add(action);
        for (const user of this.users.get(action) ?? []) due.add(user);
      }
    }
    return found;
  }
}

/** Whether a condition of the recipe can hold, when only the steps that are `possible` can succeed. */
export function prospects({ order }: WrittenRecipe, possible: (step: string) => boolean): (of: Condition) => boolean {
  const succeeding = new Set<string>();
  function canHold(condition: Condition): boolean {
    if (condition.kind === "all") return condition.parts.every(canHold);
    if (condition.kind === "any") return condition.parts.filter(canHold).length >= (condition.least ?? 1);
    return condition.kind !== "step" || condition.on !== "success" || succeeding.has(condition.step);
  }
  for (const { name, start } of order) if (possible(name) && (!start || canHold(start))) succeeding.add(name);
  return canHold;
}

export function canSucceed(written: WrittenRecipe, possible: (step: string) => boolean): boolean {
  const { succeedWhen, achievedWhen } = written.recipe;
  return (achievedWhen ? [succeedWhen, achievedWhen] : [succeedWhen]).some(prospects(written, possible));
}
