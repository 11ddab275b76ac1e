/** Agents follow plans within plans by recursion, so there is a limit to how deep recipes nest. */
import { components } from "../../model/graph.js";
import { LIMITS } from "../../model/limits.js";
import { actionIn, quote } from "../../model/names.js";
import type { Problems } from "../diagnostics.js";
import type { Repertoire } from "./repertoire.js";

/** Actions that lead back to each other count once each. */
export function checkDepth(repertoire: Repertoire, problems: Problems): void {
  if (!repertoire.nests) return;
  const isJoint = (action: string) => repertoire.recipesFor(action).length > 0;
  const next = (action: string) => repertoire.stepsFor(action).filter(isJoint);
  const above = new Map<string, number>();
  for (const group of components([...repertoire.actions].filter(isJoint), next).reverse()) {
    const depth = group.reduce((most, action) => Math.max(most, above.get(action) ?? 0), 0) + group.length;
    if (depth > LIMITS.recipeDepth) {
      const spans = repertoire.recipes.flatMap(({ stepSpans }) => [...stepSpans]);
      const inside = new Set(group);
      const [step, span] = spans.find(([name]) => inside.has(actionIn(name)))!;
      return problems.error(
        span,
        "limit",
        `Recipes nest at most ${LIMITS.recipeDepth} deep, and that of ${quote(actionIn(step))} is deeper.`,
      );
    }
    for (const step of group.flatMap(next)) above.set(step, Math.max(above.get(step) ?? 0, depth));
  }
}
