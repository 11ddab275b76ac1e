/** Recipes may lead back to their own action, as long as that can end. */
import { components, cycleIn, formatWay } from "../../model/graph.js";
import type { Step } from "../../model/mission.js";
import { actionIn, quote } from "../../model/names.js";
import type { Problems } from "../diagnostics.js";
import type { WrittenRecipe } from "../recipe/compile.js";
import { canSucceed, type Repertoire } from "./repertoire.js";

/** Returns the actions that were reported. */
export function checkRecursion(repertoire: Repertoire, problems: Problems): Set<string> {
  if (!repertoire.nests) return new Set();
  const isBasic = (action: string) =>
    repertoire.recipesFor(action).length === 0 || repertoire.agentsFor(action).length > 0;
  const ending = repertoire.closure(isBasic, canEnd);
  const isEndless = (action: string) => !ending.has(action);
  const next = (action: string) => repertoire.stepsFor(action).filter(isEndless);
  const reported = new Set<string>();
  for (const group of components([...repertoire.actions].filter(isEndless), next)) {
    const cycle = cycleIn(group, next);
    if (!cycle) continue;
    const action = cycle[0]!;
    const spans = repertoire.recipesFor(cycle.at(-2)!).flatMap(({ stepSpans }) => [...stepSpans]);
    problems.error(
      spans.find(([step]) => actionIn(step) === action)![1],
      "endless-recursion",
      `${quote(action)} leads back to itself without end: ${formatWay(cycle)}.`,
      "Give it another recipe or an agent that can do it, or start it only when another step has failed.",
    );
    for (const member of group) reported.add(member);
  }
  return reported;
}

/** It neither starts an endless step at once, nor needs one in order to succeed. */
function canEnd(written: WrittenRecipe, ending: ReadonlySet<string>): boolean {
  const isCertain = ({ start, onlyIf, needs, series }: Step) =>
    !onlyIf &&
    !needs &&
    series?.kind !== "each" &&
    (!start || (start.kind === "whistle" && start.delayMs === 0 && !start.test));
  const { steps } = written.recipe;
  if (steps.some((step) => isCertain(step) && !ending.has(actionIn(step.name)))) return false;
  // A list can be empty.
  const listed = new Set(steps.filter(({ series }) => series?.kind === "each").map(({ name }) => name));
  return canSucceed(written, (step) => ending.has(actionIn(step)) || listed.has(step));
}
