/** Roles that nobody can fill. They count as failures, which is an error only if the goal is then out of reach. */
import type { Problems, Severity } from "../diagnostics.js";
import { reachable } from "../graph.js";
import type { Condition, Role } from "../model.js";
import { listOf, quote, similar } from "../names.js";
import type { WrittenRecipe } from "../recipe/compile.js";
import { place, type Word } from "../source.js";
import { prospects, type Repertoire } from "./repertoire.js";

interface Staffing {
  readonly goal: string;
  readonly repertoire: Repertoire;
  /** Actions already reported as endless, which should not be blamed twice. */
  readonly excused: ReadonlySet<string>;
  /** Actions that agents claim and no recipe uses: perhaps misspelt. */
  readonly strays: ReadonlyMap<string, Word>;
}

export function checkStaffing({ goal, repertoire, excused, strays }: Staffing, problems: Problems): void {
  /** A step with a recipe can go to a sub-team. One agent must be able to do all the others. */
  const basicSteps = ({ steps }: Role) => steps.filter((step) => repertoire.recipesFor(step).length === 0);
  const hasHolder = (steps: string[]) =>
    steps.length === 0 || repertoire.agentsFor(steps[0]!).some(({ can }) => steps.every((step) => can.has(step)));
  const unfilled = new Map<WrittenRecipe, Map<string, Role>>();
  for (const written of repertoire.recipes) {
    const roles = written.recipe.roles.filter((role) => !hasHolder(basicSteps(role)));
    unfilled.set(written, new Map(roles.flatMap((role) => role.steps.map((step) => [step, role]))));
  }

  const prospectsOf = (written: WrittenRecipe, achievable: ReadonlySet<string>) =>
    prospects(written, (step) => achievable.has(step) && !unfilled.get(written)!.has(step));
  const achievable = repertoire.closure(
    (action) => repertoire.agentsFor(action).length > 0 || excused.has(action),
    (written, found) => prospectsOf(written, found)(written.recipe.succeedWhen),
  );

  const fatal = new Set<Role>();
  const recipesToBlame = (action: string) => (achievable.has(action) ? [] : repertoire.recipesFor(action));
  reachable(recipesToBlame(goal), (written) => {
    const steps = [...obstacles(written, prospectsOf(written, achievable))];
    for (const role of steps.map((step) => unfilled.get(written)!.get(step))) if (role) fatal.add(role);
    return steps.flatMap(recipesToBlame);
  });

  function report(written: WrittenRecipe, role: Role, severity: Severity): void {
    const steps = basicSteps(role);
    const orphans = steps.filter((step) => repertoire.agentsFor(step).length === 0);
    const effect = severity === "error" ? "The mission cannot succeed without it." : "It will count as a failure.";
    const cause =
      orphans.length > 0
        ? `No agent can do ${listOf(orphans.map(quote), "or")}, and no recipe achieves it.`
        : `Nobody can fill role ${quote(role.name)}: no one agent can do ${listOf(steps.map(quote))}.`;
    const span = orphans.length > 0 ? written.stepSpans.get(orphans[0]!)! : written.roleSpans.get(role.name)!;
    problems.add(severity, span, "unfilled-role", `${cause} ${effect}`, () => {
      if (orphans.length === 0) return 'Split the role, or add to the "can" of one agent.';
      const stray = similar(orphans[0]!, strays.keys(), 1);
      if (stray === undefined) return 'Add it to the "can" of an agent, or write a recipe for it.';
      return `Did you mean ${quote(stray)}, as at ${place(strays.get(stray)!.span)}?`;
    });
  }
  for (const [written, roles] of unfilled) {
    for (const role of new Set(roles.values())) report(written, role, fatal.has(role) ? "error" : "warning");
  }
}

/** The steps whose success the recipe needs and cannot have. */
function obstacles({ recipe }: WrittenRecipe, canHold: (condition: Condition) => boolean): Set<string> {
  const starts = new Map(recipe.steps.map(({ name, start }) => [name, start]));
  function blockers(condition: Condition | undefined): string[] {
    if (!condition || canHold(condition)) return [];
    if (condition.kind === "step") return [condition.step];
    return "parts" in condition ? condition.parts.flatMap(blockers) : [];
  }
  return reachable(blockers(recipe.succeedWhen), (step) => blockers(starts.get(step)));
}
