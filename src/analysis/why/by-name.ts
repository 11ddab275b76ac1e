/** The chain of causes behind a step as a person names it, even one of a recipe that no team took up. */
import { InputError } from "../../model/errors.js";
import type { Mission } from "../../model/mission.js";
import { listOf, quote, similar } from "../../model/names.js";
import { actionOf } from "../../protocol/paths.js";
import type { TraceEvent } from "../../protocol/trace.js";
import { type Reason, stepsNamed, why } from "./why.js";

/** Beyond this many steps of one name, the user is asked to choose. */
const MOST_STEPS = 3;

/** `step` is a name or the end of a path. It throws if the mission has no such step. */
export function whyByName(mission: Mission, trace: readonly TraceEvent[], step = mission.goal): Reason[] {
  return reasonsFor(mission, trace, step.normalize());
}

function reasonsFor(mission: Mission, trace: readonly TraceEvent[], name: string, asked = new Set<string>()): Reason[] {
  const paths = stepsNamed(mission, trace, name);
  if (paths.length > MOST_STEPS) throw new InputError(`${quote(name)} may be ${listOf(paths, "or")}. Name one.`);
  if (paths.length > 0) return paths.flatMap((path) => why(mission, trace, path));

  asked.add(name);
  const recipes = [...mission.recipes.values()];
  const recipe = recipes.find(({ steps }) => steps.some((step) => step.name === name || actionOf(step.name) === name));
  const reaction = mission.reactions.find((each) => each.do === name);
  if (reaction) {
    const perceived = trace.some((event) => event.kind === "perceived" && event.event === reaction.when);
    const cause = perceived ? `was not perceived by an agent at work within ${reaction.during}` : "was never perceived";
    return [{ depth: 0, text: `${name} never began. It is the reaction to ${reaction.when}, which ${cause}.` }];
  }
  if (!recipe) {
    const names = [mission.goal, ...recipes.flatMap(({ steps }) => steps.map((step) => step.name))];
    const meant = similar(name, names, 1);
    const advice = meant === undefined ? `It has ${listOf([...new Set(names)])}.` : `Did you mean ${quote(meant)}?`;
    throw new InputError(`The mission has no step ${quote(name)}. ${advice}`);
  }
  const text = `${name} never started. It is a step of the recipe ${recipe.name}, which no team took up.`;
  const above = recipe.achieves.find((action) => !asked.has(action) && stepsNamed(mission, trace, action).length > 0);
  const fired = recipe.achieves.find((action) => mission.reactions.some((each) => each.do === action));
  const next = above ?? fired;
  return [{ depth: 0, text }, ...(next === undefined ? [] : reasonsFor(mission, trace, next, asked))];
}
