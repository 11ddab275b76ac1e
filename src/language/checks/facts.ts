/** A step that needs a fact which nobody provides would wait without end. */
import { didYouMean, type Problems } from "../diagnostics.js";
import type { Mission } from "../model.js";
import { quote } from "../names.js";
import type { WrittenRecipe } from "../recipe/compile.js";
import type { Scenario } from "../scenario-model.js";

export interface Supply {
  /** Absent when the mission is checked on its own, and any observer is trusted to see either value. */
  readonly changes?: NonNullable<Scenario["facts"]>;
  /** The facts that the fleet's monitors keep up to date. */
  readonly monitored: ReadonlySet<string>;
}

export function checkFacts(
  mission: Mission,
  recipes: readonly WrittenRecipe[],
  { changes, monitored }: Supply,
  problems: Problems,
): void {
  const uses = recipes.flatMap(({ facts }) => facts);
  const observed = new Set([...mission.agents.values()].flatMap(({ observes }) => [...(observes ?? [])]));
  const provided = new Map<string, Set<boolean>>();
  const provide = (fact: string, ...values: boolean[]) =>
    provided.set(fact, new Set([...(provided.get(fact) ?? []), ...values]));
  for (const [fact, { initially }] of mission.facts ?? []) if (initially !== undefined) provide(fact, initially);
  for (const { fact, is, use } of uses) if (use === "makes") provide(fact.text, is);
  for (const fact of changes ? monitored : observed) provide(fact, true, false);
  for (const { fact, is, by } of changes ?? [])
    if (is !== null && (by !== undefined || observed.has(fact))) provide(fact, is);

  for (const { fact, is, use } of uses) {
    const { text, span } = fact;
    const values = provided.get(text);
    if (values?.has(is) || use === "makes") continue;
    if (values) {
      // A guard that is false is an answer, and a condition that never holds may be one that the user hopes never will.
      if (use !== "needs") continue;
      const advice = `Add "MAKES ${is ? "" : "NOT "}${text}" to a step, or have an agent observe it.`;
      problems.add(
        observed.has(text) ? "warning" : "error",
        span,
        "unprovided-fact",
        `Nothing ever makes ${quote(text)} ${is}.`,
        advice,
      );
    } else if (observed.has(text)) {
      const advice = 'Give it "initially" in the mission, "facts" in the scenario or a monitor in the fleet.';
      problems.add(
        use === "awaits" ? "warning" : "error",
        span,
        "unprovided-fact",
        `${quote(text)} is observed, but nothing gives it a value.`,
        advice,
      );
    } else {
      const advice = didYouMean(
        text,
        [...provided.keys(), ...observed],
        'Add it to the "observes" of an agent, or to the MAKES of a step.',
      );
      problems.error(span, "unprovided-fact", `Nobody provides ${quote(text)}.`, advice);
    }
  }
}
