/** Steps that were done late, or out of order. */
import { leavesOf } from "../../kernel/recipe-graph.js";
import type { Step } from "../../model/mission.js";
import { listOf } from "../../model/names.js";
import { labelOf, lineage, nameOf } from "../../protocol/paths.js";
import type { TraceEvent } from "../../protocol/trace.js";
import { literalText, conditionText, flattened } from "../graphs/words.js";
import { History } from "../promises/history.js";
import { INSTANT_S } from "../promises/violation.js";
import { type Deed, type Exercise, type Finding, knownAt, lastOn } from "./conduct.js";
import { factsNeededBy, writtenName } from "./role.js";
import { span } from "./words.js";

type Period = readonly [fromT: number, toT: number];

/** The plan's call for one of the trainee's steps. */
interface Call {
  readonly event: TraceEvent;
  readonly path: string;
  /** When it was called for and not suspended. */
  readonly open: [fromT: number, toT: number][];
}

function callsOf({ trace, role, endT }: Exercise): Call[] {
  const calls = new Map<string, Call>();
  for (const event of trace) {
    if (event.agent !== role.trainee || !("step" in event) || event.step === undefined) continue;
    const { kind, step: path, t } = event;
    if (kind === "started" && !calls.has(path)) calls.set(path, { event, path, open: [] });
    const open = calls.get(path)?.open;
    const last = open?.at(-1);
    if (kind === "started" || kind === "resumed") open?.push([t, endT]);
    else if (last && (kind === "suspended" || kind === "ended")) last[1] = Math.min(last[1], t);
  }
  return [...calls.values()];
}

const overlapS = (a: Period, b: Period): number => Math.max(0, Math.min(a[1], b[1]) - Math.max(a[0], b[0]));

export function* lateSteps(exercise: Exercise): Iterable<Finding> {
  const { conduct, endT, graceS } = exercise;
  const deeds = new Map(conduct.deeds.map((deed) => [deed.path, deed]));
  const spells = conduct.deeds.flatMap((deed) => deed.spells);
  for (const { event, path, open } of callsOf(exercise)) {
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
    yield { t: event.t, fault: "late", subject, message };
  }
}

export function* earlySteps(exercise: Exercise): Iterable<Finding> {
  const { mission, trace, role, conduct, graceS } = exercise;
  const history = new History(mission, trace, 0);
  const calls = callsOf(exercise);
  const byPath = new Map(calls.map((call) => [call.path, call]));
  for (const deed of conduct.deeds) {
    const { t } = deed;
    const call = byPath.get(deed.path ?? "");
    const written = call && history.plansAround(call.event).find(({ recipe }) => recipe);
    const step = flattened(history.stepOf(written, deed.step) ?? role.steps.get(deed.step)!);
    const earlyS = (call?.event.t ?? Infinity) - t;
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
function unmetCondition(history: History, { event, path }: Call, t: number): string | undefined {
  const paths = lineage(path);
  for (const [depth, plan] of history.plansAround(event).entries()) {
    const { start } = history.stepOf(plan, nameOf(paths[depth]!)) ?? {};
    if (!start || history.holdsT(start, plan.path) <= t + INSTANT_S) continue;
    const unmet = leavesOf(start).filter((leaf) => history.holdsT(leaf, plan.path) > t + INSTANT_S);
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

function takenResource({ mission, role, trace }: Exercise, { uses = [] }: Step, t: number): string | undefined {
  for (const resource of uses) {
    const holders = new Map<string, string>();
    for (const event of trace) {
      if (event.t > t) break;
      if (event.kind === "acquired" && event.resources.includes(resource)) holders.set(event.step, event.holder);
      // The unit is handed back a few messages after its step ends, and nobody can be expected to wait for those.
      else if (event.kind === "released" || event.kind === "ended") holders.delete(event.step);
    }
    const others = [...holders.values()].filter((holder) => holder !== role.trainee);
    if (others.length >= (mission.resources?.get(resource) ?? 1)) return `while ${listOf(others)} had ${resource}`;
  }
  return undefined;
}

function uncalled({ conduct }: Exercise, deed: Deed): string {
  const again = conduct.deeds.some(({ step, t }) => step === deed.step && t < deed.t);
  return again ? "again, though the plan did not call for that" : "though the plan never called for it";
}
