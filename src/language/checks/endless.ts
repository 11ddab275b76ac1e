/** A step may repeat for as long as its plan lasts, but then the mission cannot be waiting for it to succeed. */
import type { Step } from "../../model/mission.js";
import { actionIn, quote } from "../../model/names.js";
import type { Problems } from "../diagnostics.js";
import { nestOf } from "../recipe/series.js";
import { canSucceed, type Repertoire } from "./repertoire.js";

function isEndless(step: Step): boolean {
  for (const { series } of nestOf(step)) {
    if (series?.kind === "repeat" && series.until) return false;
    if (series?.kind === "repeat" && series.times === undefined) return true;
    if (series?.kind === "each" && "event" in series.over && !series.until && series.least === undefined) return true;
  }
  return false;
}

/** Only a warning, since an operator may mean to end such a mission by hand. */
export function checkEndless(goal: string, repertoire: Repertoire, problems: Problems): void {
  const endless = new Map(
    repertoire.recipes.map((written) => [
      written,
      new Set(written.recipe.steps.filter(isEndless).map(({ name }) => name)),
    ]),
  );
  if ([...endless.values()].every(({ size }) => size === 0)) return;
  const ending = repertoire.closure(
    (action) => repertoire.recipesFor(action).length === 0 || repertoire.agentsFor(action).length > 0,
    (written, found) => canSucceed(written, (step) => found.has(actionIn(step)) && !endless.get(written)!.has(step)),
  );
  if (ending.has(goal)) return;
  for (const [written, steps] of endless) {
    for (const step of written.recipe.achieves.some((action) => !ending.has(action)) ? steps : []) {
      const message = `${quote(step)} goes on without end, so ${quote(goal)} can never succeed.`;
      problems.warning(
        written.startSpans.get(step)!,
        "never-ends",
        message,
        "Add UNTIL to it, or ACHIEVED_WHEN to the recipe.",
      );
    }
  }
}
