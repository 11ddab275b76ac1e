/** `FROM`, `WITH` and `JOINS`: who may have a part in a step, and how a step changes its performer's groups. */
import { reachable } from "../../model/graph.js";
import type { Step } from "../../model/mission.js";
import type { Plan } from "../plan.js";
import type { StepInfo } from "../recipe-graph.js";

/** Whether an agent, this one or one that has made an offer, meets the requirements with these digests. */
export const meetsTerms = (
  agent: { readonly unmet?: readonly number[] },
  terms: readonly number[] | undefined,
): boolean => !terms?.some((term) => agent.unmet?.includes(term));

/** The groups that the performer has after the step, and those that it has left. */
export function transfer(before: readonly string[], { group, leaves }: NonNullable<Step["joins"]>) {
  const left = before.filter((each) => each !== group && leaves.includes(each));
  return { groups: [...new Set([...before.filter((each) => !left.includes(each)), group])], left };
}

/**
 * An earlier step that changes an agent's group may bring the one that `steps` wait for. Gives when each has ended, or
 * Infinity while it is on its way, which it is not if it waits for a vacant role itself.
 */
export function transferEndsMs(plan: Plan, steps: readonly StepInfo[]): number[] {
  const { graph, results } = plan;
  const isStuck = (name: string): boolean =>
    [...reachable([name], (step) => graph.steps.get(step)?.subjects ?? [])].some(
      (step) => plan.roleOf(step)?.state === "vacant",
    );
  return graph.transfers
    .filter((earlier) => steps.some((step) => step.terms && graph.precedes(earlier, step)))
    .map(({ name }) => results.get(name)?.atMs ?? (isStuck(name) ? -Infinity : Infinity));
}
