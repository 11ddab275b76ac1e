/** Steps that were done late, or out of order. */
import { leavesOf } from "../../kernel/recipe-graph.js";
import type { Condition, Step } from "../../model/mission.js";
import { listOf } from "../../model/names.js";
import { instanceOf, labelOf } from "../../protocol/paths.js";
import { grantsAt, judge } from "../../trace/conditions.js";
import type { History } from "../../trace/history.js";
import { isRunning } from "../../trace/robots.js";
import type { StepState } from "../../trace/steps.js";
import { literalText, conditionText, flattened } from "../graphs/words.js";
import { INSTANT_S } from "../promises/violation.js";
import { type Deed, type Exercise, type Finding, knownAt, lastOn } from "./conduct.js";
import { factsNeededBy, writtenName } from "./role.js";
import { span } from "./words.js";

type Period = readonly [fromT: number, toT: number];

/** The plan's call for one of the trainee's steps. */
interface Call {
  readonly t: number;
  readonly step: StepState;
  /** When it was called for and not suspended. */
  readonly open: readonly Period[];
}

function callsOf({ history, role, endT }: Exercise): Call[] {
  const calls = [...history.steps.values()].flatMap((step) => {
    const spans = step.attempts.flatMap(({ agent, spans }) => (agent === role.trainee ? spans.filter(isRunning) : []));
    return spans[0]
      ? { t: spans[0].fromT, step, open: spans.map(({ fromT, toT = endT }): Period => [fromT, toT]) }
      : [];
  });
  return calls.sort((a, b) => a.t - b.t);
}

/** The step in its recipe, or the repeated step of which it is an instance. */
const writtenOf = ({ path, parent, written }: StepState): Step | undefined =>
  parent && instanceOf(path) !== undefined ? writtenOf(parent) : written;

const overlapS = (a: Period, b: Period): number => Math.max(0, Math.min(a[1], b[1]) - Math.max(a[0], b[0]));

export function* lateSteps(exercise: Exercise): Iterable<Finding> {
  const { conduct, endT, graceS } = exercise;
  const deeds = new Map(conduct.deeds.map((deed) => [deed.path, deed]));
  const spells = conduct.deeds.flatMap((deed) => deed.spells);
  for (const { t, step, open } of callsOf(exercise)) {
    const { path } = step;
    const deed = deeds.get(path);
    const waits = open.map(([fromT, toT]): Period => [fromT, Math.min(toT, deed?.t ?? endT)]);
    // Nobody is late for one step while busy with another.
    const busyS = (wait: Period) => spells.reduce((s, { fromT, toT = endT }) => s + overlapS(wait, [fromT, toT]), 0);
    const idleS = waits.reduce((sum, wait) => sum + overlapS(wait, wait) - busyS(wait), 0);
    if (idleS <= graceS) continue;
    const subject = labelOf(writtenName(path));
    const message = deed
      ? `You began ${subject} ${span(idleS)} after you could have.`
      : `You never did ${subject}, though the team waited ${span(idleS)} for it.`;
    yield { t, fault: "late", subject, message };
  }
}

export function* earlySteps(exercise: Exercise): Iterable<Finding> {
  const { history, role, conduct, graceS } = exercise;
  const calls = callsOf(exercise);
  const byPath = new Map(calls.map((call) => [call.step.path, call]));
  for (const deed of conduct.deeds) {
    const { t } = deed;
    const call = byPath.get(deed.path ?? "");
    const step = flattened((call && writtenOf(call.step)) ?? role.steps.get(deed.step)!);
    const earlyS = (call?.t ?? Infinity) - t;
    // Steps that are due together may be done in any order, though an agent takes them one at a time.
    const hadChoice = () => calls.some(({ open }) => open.some(([fromT, toT]) => fromT <= t + graceS && t < toT));
    const how =
      (call && earlyS > 0 && unmetCondition(history, call, t)) ||
      unmetNeed(exercise, step, t) ||
      (earlyS > 0 && takenResource(exercise, step, t)) ||
      (!call && uncalled(exercise, deed)) ||
      (earlyS > graceS && !hadChoice() && `${span(earlyS)} before the plan called for it`);
    const subject = labelOf(deed.step);
    if (how) yield { t, fault: "out-of-order", subject, message: `You began ${subject} ${how}.` };
  }
}

/** Of the step itself, or else of the nearest plan around it that had not begun. */
function unmetCondition(history: History, call: Call, t: number): string | undefined {
  for (let { step } = call; step.parent; step = step.parent) {
    const [start, plan] = [step.written?.start, step.parent.path];
    const isMet = (condition: Condition) => {
      const judged = judge(history, condition, plan, { t: Infinity });
      return judged.value === true && judged.t <= t + INSTANT_S;
    };
    if (!start || isMet(start)) continue;
    const unmet = leavesOf(start).filter((leaf) => !isMet(leaf));
    const names = [...new Set(unmet.map((leaf) => conditionText(leaf)))];
    return `without waiting for ${listOf(names, start.kind === "any" ? "or" : "and")}`;
  }
  return undefined;
}

function unmetNeed(exercise: Exercise, step: Step, t: number): string | undefined {
  const { role, conduct } = exercise;
  const asked = (fact: string) => conduct.questions.some((question) => question.fact === fact && question.t <= t);
  const unchecked = factsNeededBy(step).filter(
    (fact) => role.wanted.get(fact)?.unasked === false && !asked(fact) && !lastOn(conduct.news, fact, t),
  );
  if (unchecked.length > 0) return `without asking whether ${listOf(unchecked)}`;
  const unmet = [...(step.onlyIf ?? []), ...(step.needs ?? [])].filter(
    ({ fact, is }) => knownAt(exercise, fact, t) !== is,
  );
  return unmet.length > 0 ? `before you knew that ${listOf(unmet.map(literalText))}` : undefined;
}

function takenResource({ history, role }: Exercise, { uses = [] }: Step, t: number): string | undefined {
  const { mission } = history;
  for (const resource of uses) {
    const others = grantsAt(history, resource, t).flatMap(({ holder }) => (holder === role.trainee ? [] : holder));
    if (others.length >= (mission.resources?.get(resource) ?? 1)) return `while ${listOf(others)} had ${resource}`;
  }
  return undefined;
}

function uncalled({ conduct }: Exercise, deed: Deed): string {
  const again = conduct.deeds.some(({ step, t }) => step === deed.step && t < deed.t);
  return again ? "again, though the plan did not call for that" : "though the plan never called for it";
}
