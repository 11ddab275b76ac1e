/** What a recipe's conditions rule out, whoever performs it: cycles, and conditions that contradict themselves. */
import { components, cycleIn, formatWay } from "../../model/graph.js";
import type { Condition, Recipe, Step } from "../../model/mission.js";
import { quote } from "../../model/names.js";
import type { Problems } from "../diagnostics.js";
import type { Span } from "../source.js";

type StepLeaf = Extract<Condition, { kind: "step" }>;

export function stepLeaves(condition: Condition | undefined, found: StepLeaf[] = []): StepLeaf[] {
  if (condition?.kind === "step") found.push(condition);
  else if (condition && "parts" in condition) for (const part of condition.parts) stepLeaves(part, found);
  return found;
}

function awaitedBy({ start, series }: Step): StepLeaf[] {
  return stepLeaves(series && "until" in series ? series.until : undefined, stepLeaves(start));
}

/** Each step after those that it waits for. Steps that wait for each other are reported. */
export function orderSteps(steps: readonly Step[], starts: ReadonlyMap<string, Span>, problems: Problems): Step[] {
  const byName = new Map(steps.map((step) => [step.name, step]));
  const awaited = (step: Step) => awaitedBy(step).map((leaf) => byName.get(leaf.step)!);
  const groups = components(steps, awaited);
  for (const group of groups) {
    const cycle = cycleIn(group, awaited)?.map(({ name }) => name);
    if (!cycle) continue;
    const message = `${quote(cycle[0]!)} waits for itself: ${formatWay(cycle)}.`;
    problems.error(starts.get(cycle[0]!)!, "cycle", message, "Remove one of these waits.");
  }
  return groups.flat();
}

/** The steps that must have succeeded, and those that must have failed, for a condition to hold: a bit for each. */
interface Needs {
  readonly succeeded: bigint;
  readonly failed: bigint;
}
const NOTHING: Needs = { succeeded: 0n, failed: 0n };

interface Checked {
  readonly recipe: Recipe;
  readonly order: readonly Step[];
  readonly startSpans: ReadonlyMap<string, Span>;
  readonly succeedSpan: Span;
}

/**
 * Finds the conditions that need one step both to succeed and to fail, directly or through the steps before it.
 * Deciding every such case is satisfiability, so this follows only what all branches of a "+" need: it never refuses
 * a recipe that can work. A step that waits for a reported one is not reported again.
 */
export function checkLogic({ recipe, order, startSpans, succeedSpan }: Checked, problems: Problems): void {
  const leaves = [recipe.succeedWhen, ...order.map(({ start }) => start)].flatMap((condition) => stepLeaves(condition));
  const contested = [...new Set(leaves.filter(({ on }) => on === "failure").map(({ step }) => step))];
  if (contested.length === 0) return;
  const indexOf = new Map(contested.map((step, index) => [step, index]));
  const bit = (step: string) => (indexOf.has(step) ? 1n << BigInt(indexOf.get(step)!) : 0n);
  const ofSuccess = new Map<string, Needs>();
  const clash = ({ succeeded, failed }: Needs) => succeeded & failed;

  function needsOf(condition: Condition): Needs {
    if (condition.kind === "step" && condition.on === "success") return ofSuccess.get(condition.step) ?? NOTHING;
    if (condition.kind === "step" && condition.on === "failure") return { succeeded: 0n, failed: bit(condition.step) };
    if (!("parts" in condition)) return NOTHING;
    let sum: Needs | undefined;
    for (const part of condition.parts) {
      const needs = needsOf(part);
      if (!sum || (condition.kind === "any" && clash(sum))) sum = needs;
      else if (condition.kind === "all") {
        sum = { succeeded: sum.succeeded | needs.succeeded, failed: sum.failed | needs.failed };
      } else if (!clash(needs)) sum = { succeeded: sum.succeeded & needs.succeeded, failed: sum.failed & needs.failed };
    }
    return sum!;
  }

  function check(condition: Condition, span: Span, code: string, verdict: string): Needs {
    const needs = needsOf(condition);
    if (!clash(needs)) return needs;
    const step = contested[clash(needs).toString(2).length - 1]!;
    const message = `${verdict}: it needs ${quote(step)} both to succeed and to fail.`;
    problems.error(span, code, message, 'For alternatives, write "+" in place of "*".');
    return NOTHING;
  }

  for (const { name, start } of order) {
    const needs = start
      ? check(start, startSpans.get(name)!, "never-starts", `${quote(name)} can never start`)
      : NOTHING;
    ofSuccess.set(name, indexOf.has(name) ? { ...needs, succeeded: needs.succeeded | bit(name) } : needs);
  }
  if (recipe.achievedWhen) return;
  check(recipe.succeedWhen, succeedSpan, "never-succeeds", `Recipe ${quote(recipe.name)} can never succeed`);
}

/** Clean-up runs once the other steps are over, so neither kind can wait for the other. */
export function checkCleanup({ recipe, startSpans, succeedSpan }: Checked, problems: Problems): void {
  const cleanups = new Set(recipe.steps.filter(({ cleanup }) => cleanup).map(({ name }) => name));
  if (cleanups.size === 0) return;
  for (const step of recipe.steps) {
    const other = awaitedBy(step).find((leaf) => cleanups.has(leaf.step) !== cleanups.has(step.name))?.step;
    if (other === undefined) continue;
    const message = `${quote(step.name)} cannot wait for ${quote(other)}, since only one of them is clean-up.`;
    problems.error(
      startSpans.get(step.name)!,
      "never-starts",
      message,
      "Clean-up starts when the plan ends, and can use only its parameters.",
    );
  }
  const endings = [recipe.succeedWhen, recipe.achievedWhen, recipe.unachievableWhen, recipe.irrelevantWhen];
  const decisive = endings.flatMap((condition) => stepLeaves(condition)).find(({ step }) => cleanups.has(step));
  if (!decisive) return;
  const message = `How ${quote(recipe.name)} ends cannot depend on ${quote(decisive.step)}, which is clean-up and runs afterwards.`;
  problems.error(succeedSpan, "never-succeeds", message);
}

/** The steps without whose success the condition cannot hold. */
export function mustSucceed(condition: Condition | undefined): string[] {
  if (condition?.kind === "all") return condition.parts.flatMap(mustSucceed);
  return condition?.kind === "step" && condition.on === "success" ? [condition.step] : [];
}
