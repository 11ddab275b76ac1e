/** The chain of causes behind a step as a person names it, even one of a recipe that no team took up. */
import { InputError } from "../../model/errors.js";
import type { Mission } from "../../model/mission.js";
import { listOf, quote, similar } from "../../model/names.js";
import { actionOf, isTask, labelOf, lineage, nameOf, parentPath, taskIdOf, titleOf } from "../../protocol/paths.js";
import type { TraceEvent } from "../../protocol/trace.js";
import { type History, historyOf } from "../../trace/history.js";
import { type Reason, why } from "./why.js";

/** Beyond this many steps of one name, the user is asked to choose. */
const MOST_STEPS = 3;

/** `step` is a name or the end of a path. It throws if the mission has no such step. */
export function whyByName(mission: Mission, trace: readonly TraceEvent[], step?: string): Reason[] {
  return reasonsFor(historyOf(mission, trace), step);
}

/** A step of a task is `ID/STEP`. */
const shortPathOf = (path: string): string => path.replace(/^[^@]*@([^#]+)#[^/]*/, "$1");

/** The paths that a person may mean by a name, or by the end of a path. */
function stepsNamed({ steps, plans, mission }: History, name: string): string[] {
  const isGuess = (path: string) => parentPath(path) === mission.goal && !plans.get(mission.goal)!.established;
  const known = [...steps.values()].filter(({ path, start, end }) => start ?? end ?? (isTask(path) || !isGuess(path)));
  const paths = known.map(({ path }) => path);
  const exact = paths.filter((path) => path === name || shortPathOf(path) === name);
  const endsSo = (path: string, name: string) =>
    path.endsWith(`/${name}`) || [nameOf(path), labelOf(nameOf(path))].includes(name);
  // A task's only action has the task's own name.
  const isLoneAction = (path: string) =>
    lineage(path)
      .slice(1, 2)
      .some((it) => isTask(it) && nameOf(it) === nameOf(path));
  const ending = paths.filter((path) => endsSo(path, name) && !isLoneAction(path));
  const [, task, step = ""] = /^([^/]+)\/(.+)$/.exec(name) ?? [];
  const inTask = paths.filter((path) => task !== undefined && taskIdOf(path) === task && endsSo(path, step));
  const spaceless = (text: string): string => text.replaceAll(" ", "");
  const titled = paths.filter((path) => spaceless(titleOf(path)) === spaceless(name) && name.includes("#"));
  return (
    [exact, titled, ending, inTask].find((some) => some.length > 0) ?? paths.filter((path) => actionOf(path) === name)
  );
}

export function reasonsFor(history: History, step = history.mission.goal, asked = new Set<string>()): Reason[] {
  const [{ mission }, name] = [history, step.normalize()];
  const paths = stepsNamed(history, name);
  if (paths.length > MOST_STEPS)
    throw new InputError(`${quote(name)} may be ${listOf(paths.map(shortPathOf), "or")}. Name one.`);
  if (paths.length > 0) return paths.flatMap((path) => why(history, path));

  asked.add(name);
  const recipes = [...mission.recipes.values()];
  const recipe = recipes.find(({ steps }) => steps.some((step) => step.name === name || actionOf(step.name) === name));
  const reaction = mission.reactions.find((each) => each.do === name);
  if (reaction) {
    const perceived = history.perceived.has(reaction.when);
    const cause = perceived ? `was not perceived by an agent at work within ${reaction.during}` : "was never perceived";
    return [{ depth: 0, text: `${name} never began. It is the reaction to ${reaction.when}, which ${cause}.` }];
  }
  if (!recipe) {
    const tasks = Array.from(history.tasks.values(), ({ id }) => id);
    const names = [mission.goal, ...tasks, ...recipes.flatMap(({ steps }) => steps.map((step) => step.name))];
    const meant = similar(name, names, 1);
    const advice = meant === undefined ? `It has ${listOf([...new Set(names)])}.` : `Did you mean ${quote(meant)}?`;
    throw new InputError(`The mission has no step${mission.accepts ? " or task" : ""} ${quote(name)}. ${advice}`);
  }
  const text = `${name} never started. It is a step of the recipe ${recipe.name}, which no team took up.`;
  const above = recipe.achieves.find((action) => !asked.has(action) && stepsNamed(history, action).length > 0);
  const fired = recipe.achieves.find((action) => mission.reactions.some((each) => each.do === action));
  const next = above ?? fired;
  return [{ depth: 0, text }, ...(next === undefined ? [] : reasonsFor(history, next, asked))];
}
