/** A step that needs a fact which nobody provides would wait without end. */
import { append } from "../../model/graph.js";
import type { Claim, Mission } from "../../model/mission.js";
import { quote } from "../../model/names.js";
import type { Scenario } from "../../model/scenario.js";
import { didYouMean, type Problems } from "../diagnostics.js";
import type { WrittenRecipe } from "../recipe/compile.js";
import { mustSucceed } from "../recipe/logic.js";
import { nestOf } from "../recipe/series.js";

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
  for (const fact of changes ? monitored : [...observed, ...monitored]) provide(fact, true, false);
  for (const { fact, is, by } of changes ?? [])
    if (is !== null && (by !== undefined || observed.has(fact))) provide(fact, is);
  const given = new Set([...provided].flatMap(([fact, values]) => [...values].map((is) => keyOf({ fact, is }))));
  for (const { fact, is, use } of uses) if (use === "makes") provide(fact.text, is);
  const circular = circularNeeds(recipes, given, ({ fact, is }) => provided.get(fact)?.has(is) === true);

  for (const { fact, is, use } of uses) {
    const { text, span } = fact;
    const values = provided.get(text);
    if (use === "needs" && circular.has(keyOf({ fact: text, is }))) {
      const message = `Every step that makes ${quote(text)} ${is} is itself waiting, for this or for another such fact.`;
      problems.add(
        observed.has(text) ? "warning" : "error",
        span,
        "deadlock",
        message,
        'Give one of the facts "initially" in the mission, or take out a NEEDS.',
      );
    }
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

const keyOf = ({ fact, is }: Claim): string => `${is} ${fact}`;

/** The needs that are met only by steps which can never start. A need that nothing `provides` is reported elsewhere. */
function circularNeeds(
  recipes: readonly WrittenRecipe[],
  given: ReadonlySet<string>,
  provides: (claim: Claim) => boolean,
): Set<string> {
  const waiting = new Map<string, (() => void)[]>();
  const happened = new Set(given);
  const due: string[] = [];
  const needed = new Set<string>();
  for (const { recipe } of recipes.some(({ facts }) => facts.some(({ use }) => use === "makes")) ? recipes : []) {
    for (const step of recipe.steps) {
      const { needs = [], makes = [] } = nestOf(step).at(-1)!;
      const lacking = needs
        .filter(provides)
        .map(keyOf)
        .filter((key) => !given.has(key));
      const awaited = new Set([...lacking, ...mustSucceed(step.start).map((name) => `${recipe.name}/${name}`)]);
      const succeed = () => due.push(`${recipe.name}/${step.name}`, ...makes.map(keyOf));
      for (const key of lacking) needed.add(key);
      for (const key of awaited) append(waiting, key, () => awaited.delete(key) && awaited.size === 0 && succeed());
      if (awaited.size === 0) succeed();
    }
  }
  for (const key of due) {
    if (!happened.has(key)) for (const tell of waiting.get(key) ?? []) tell();
    happened.add(key);
  }
  return new Set([...needed].filter((key) => !happened.has(key)));
}
