/**
 * `accepts`. A task is a plan with an outcome of its own, which ends nothing else. The mission has its verdict once an
 * operator has said `finish` and its goal and tasks are all over.
 */
import { reachable } from "../../model/graph.js";
import type { Condition } from "../../model/mission.js";
import { counted, listOf } from "../../model/names.js";
import { digest } from "../../protocol/digest.js";
import { isTask, isWithinTask, labelOf, lineage } from "../../protocol/paths.js";
import type { PlanRecord, Result, Tally } from "../../protocol/records.js";
import type { Conclusion, Plan } from "../plan.js";
import { isFailure, leavesOf } from "../recipe-graph.js";

/** A task that this many robots have been unable to do is taken to be at fault itself, and nobody else is sent. */
export const MOST_UNABLE = 3;

/** Each task has a requirement of its own, which a robot fails once it has been unable to do that task. */
export const taskTerm = (task: string): number => digest(task);

/** That of the task which the plan is a part of. A reaction during a task is none. */
export function taskTermOf({ id, standing }: PlanRecord): number | undefined {
  const task = standing.terms && lineage(id).find(isTask);
  return task !== undefined && standing.terms?.includes(taskTerm(task)) ? taskTerm(task) : undefined;
}

/** `goal` is how the mission's own steps came out. A cancelled task is no failure. */
export function withTasks(goal: Conclusion | undefined, tally: Tally | undefined): Conclusion | undefined {
  if (!goal || !tally) return undefined;
  const { success, failure, cancelled } = tally;
  const tasks = listOf([
    `${counted(success, "task")} succeeded`,
    ...(failure > 0 ? [`${failure} failed`] : []),
    ...(cancelled > 0 ? [`${cancelled} ${cancelled === 1 ? "was" : "were"} cancelled`] : []),
  ]);
  return {
    outcome: failure > 0 ? "failure" : goal.outcome,
    because: goal.because ? `${goal.because}; ${tasks}` : tasks,
  };
}

/**
 * A task has few members, who may all be lost at once, so its results go into the ledger. That of its last step need
 * not, as the task's end follows at once.
 */
export function isDeposited({ id, graph }: Plan, name: string): boolean {
  const step = graph.steps.get(name);
  if (!step || !isWithinTask(id)) return false;
  return !isTask(id) || [...graph.steps.values()].some((other) => other !== step && !graph.precedes(other, step));
}

/**
 * A task's reason is all that its submitter is told. So where its success failed on steps that never began, this names
 * those before them at which it went wrong, as far as their results are known here.
 */
export function firstFailures({ id, graph }: Plan, resultOf: (step: string) => Result | undefined): string | undefined {
  const failedIn = (condition: Condition | undefined): string[] =>
    leavesOf(condition).flatMap((leaf) =>
      leaf.kind === "step" && leaf.on === "success" && isFailure(resultOf(leaf.step)?.outcome) ? leaf.step : [],
    );
  const before = (step: string): string[] =>
    resultOf(step)?.outcome === "dropped" || resultOf(step)?.by === undefined
      ? failedIn(graph.steps.get(step)?.start)
      : [];
  const last = isWithinTask(id) ? failedIn(graph.recipe.succeedWhen) : [];
  if (last.every((step) => before(step).length === 0)) return undefined;
  const first = [...reachable(last, before)].filter((step) => before(step).length === 0);
  return listOf(
    first.map((step) => `${labelOf(step)} ${resultOf(step)?.outcome === "dropped" ? "was dropped" : "failed"}`),
  );
}
