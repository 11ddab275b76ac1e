/** All that a step had to wait for before it could begin or go on. */
import { isTogether } from "../../kernel/clauses/series.js";
import { recipeIndexOf } from "../../kernel/recipe-index.js";
import { reachable } from "../../model/graph.js";
import type { AgentName } from "../../model/mission.js";
import { listOf } from "../../model/names.js";
import { actionOf, isReaction, isTask, lineage, titleOf } from "../../protocol/paths.js";
import type { TraceEvent } from "../../protocol/trace.js";
import { type Ground, judge } from "../../trace/conditions.js";
import type { History } from "../../trace/history.js";
import type { StepState } from "../../trace/steps.js";
import { formatTime } from "../narration/phrases.js";
import { fullTitleOf, moment } from "./words.js";

export interface Cause {
  readonly event: TraceEvent;
  /** When it let its effect go ahead. A recipe's delay makes that later than the event. */
  readonly dueT: number;
  /** Says how, if it is the cause that is followed. */
  readonly remark?: string;
}

export interface Explanation {
  /** What the recipe has to do with it. */
  readonly remark?: string;
  /** The one that explains most comes first. */
  readonly causes: readonly Cause[];
  /** What an end had to come after, though it says nothing of how the step came out. */
  readonly after?: readonly Cause[];
}

export const RECOVERIES: ReadonlySet<string> = new Set(["restarted", "switched-on", "unpaused", "healed", "joined"]);

export const causesIn = (events: readonly (TraceEvent | false | undefined)[]): Cause[] =>
  events.flatMap((event) => (event ? { event, dueT: event.t } : []));

/** Of those at one instant, the earlier in the list stays first. */
export const latestFirst = (causes: readonly Cause[]): Cause[] => causes.toSorted((a, b) => b.dueT - a.dueT);

export const causesOn = (grounds: readonly Ground[]): Cause[] =>
  grounds.flatMap(({ cause, since, t }) => {
    if (!cause) return [];
    return since ? [...causesIn([cause]), { event: since, dueT: t }] : { event: cause, dueT: t };
  });

/** What made a step due: its plan's beginning, and its own condition. */
export function explainDue(history: History, step: StepState, at: TraceEvent, agent = at.agent): Explanation {
  const { index, plans } = history;
  const { path, parent, written } = step;
  const judged = parent && written?.start && judge(history, written.start, parent.path, { t: at.t, agent });
  const grounds = judged?.value ? judged.grounds : [];
  const kind = parent ? "allotted" : "established";
  return {
    remark: grounds.length > 0 && at.kind !== "resumed" ? `It was due ${listOf(grounds.map(moment))}.` : undefined,
    causes: latestFirst([
      ...causesOn(grounds).map((cause) => newsOf(history, cause, at, agent) ?? cause),
      ...causesIn([
        written?.cleanup && plans.get(parent!.path)?.windingUp,
        written?.cleanup && lastCleanupWithin(history, parent!, at),
        parent?.start,
        index.lastBefore(index.about(path), at, (event) => event.kind === kind),
      ]),
    ]),
  };
}

/** `at` is the step's start, or anything else that could come only once it was free to start. `agent` is the one that waited. */
export function explainStart(history: History, step: StepState, at: TraceEvent, agent = at.agent): Explanation {
  const { index, mission } = history;
  const { path, parent, written } = step;
  if (isTask(path)) return { causes: admissionOf(history, step, at) };
  if (isReaction(path)) return { causes: causesIn([index.first(path, "reacted")]) };
  const { remark, causes: due } = explainDue(history, step, at, agent);
  const sinceT = due[0]?.dueT ?? 0;
  const guards = step.joint
    ? recipeIndexOf(mission)
        .recipesFor(actionOf(path))
        .flatMap(({ onlyIf = [] }) => onlyIf)
    : [];
  const claims = [...(written?.needs ?? []), ...(written?.onlyIf ?? [])];
  const isAwaited = (event: TraceEvent) =>
    event.kind === "believed" &&
    (claims.some(({ fact, is }) => fact === event.fact && is === event.is) ||
      guards.some(({ fact }) => fact === event.fact));
  const last = (kind: string) => index.lastBefore(index.about(path), at, (event) => event.kind === kind);
  const own = (test: (event: TraceEvent) => boolean) => index.lastBefore(index.concerning(agent), at, test, sinceT);
  const able = latestFirst([
    ...due,
    ...causesIn([
      own(isAwaited),
      own((event) => event.kind === "commanded" && event.verb === (parent ? "resume" : "start")),
      last("reassigned"),
      own(({ kind }) => RECOVERIES.has(kind)),
    ]),
    ...(at.kind === "started" || at.kind === "resumed" ? crewOf(history, step, agent) : []).flatMap(
      (member) => freeing(history, member, at, sinceT) ?? [],
    ),
  ]);
  // A resource is always granted last, and has held the step up only if another had it meanwhile.
  const grant = last("acquired");
  const isContended = grant && (releaseBefore(history, grant)?.t ?? -Infinity) > (able[0]?.dueT ?? 0);
  return { remark, causes: isContended ? [...causesIn([grant]), ...able] : able };
}

export function releaseBefore({ index }: History, grant: TraceEvent): TraceEvent | undefined {
  const wanted = "resources" in grant ? grant.resources : [];
  return index.lastBefore(index.all("released"), grant, ({ resources }) => resources.some((it) => wanted.includes(it)));
}

/** The last of these steps' ends to have come before `at`. Being cancelled takes no time. */
export function lastEndOf({ index }: History, steps: readonly StepState[], at: TraceEvent): TraceEvent | undefined {
  const ends = steps.flatMap(({ end, status }) =>
    end && status !== "cancelled" && index.precedes(end, at) ? end : [],
  );
  return ends.reduce<TraceEvent | undefined>((a, b) => (!a || index.precedes(a, b) ? b : a), undefined);
}

export const partsOf = ({ children, steps }: History, { path }: StepState): StepState[] =>
  (children.get(path) ?? []).map((part) => steps.get(part)!);

/** The plans within a plan clean up before it does. */
export function lastCleanupWithin(history: History, plan: StepState, at: TraceEvent): TraceEvent | undefined {
  const within = [...reachable([plan], (step) => partsOf(history, step))];
  return lastEndOf(
    history,
    within.filter(({ written }) => written?.cleanup),
    at,
  );
}

/** Those who start together wait for each other. */
function crewOf(history: History, { parent }: StepState, agent: AgentName): AgentName[] {
  if (!isTogether(parent?.written?.series)) return [agent];
  return [...new Set([agent, ...partsOf(history, parent).flatMap(({ holders }) => holders[0] ?? [])])];
}

/** What last left an agent's body free: the end of a step, or of a plan that comes before all its other work. */
function freeing({ index, steps }: History, agent: AgentName, at: TraceEvent, sinceT: number): Cause | undefined {
  const frees = (event: TraceEvent) =>
    event.kind === "closed"
      ? (isReaction(event.plan) && !isTask(event.plan)) || steps.get(event.plan)?.written?.urgency !== undefined
      : event.kind === "ended" &&
        steps.get(event.step)?.attempts.some(({ end, spans }) => end === event && spans.length > 0) === true;
  const event = index.lastBefore(index.concerning(agent), at, frees, sinceT);
  const path = event && ("step" in event ? event.step : "plan" in event ? event.plan : undefined);
  if (!event || path === undefined || ("step" in at && at.step === path)) return undefined;
  return { event, dueT: event.t, remark: `${agent} was busy with ${fullTitleOf(path)}.` };
}

/** A task's acceptance, and the robots that it may then have had to wait for. */
function admissionOf(history: History, { path }: StepState, at: TraceEvent): Cause[] {
  const { index, tasks, plans } = history;
  const [accepted, task] = [index.first(path, "accepted"), tasks.get(path)];
  if (!accepted || !task) return [];
  const dueT = task.notBeforeT ?? task.acceptedT;
  const staff = new Set([at.agent, ...Object.values(plans.get(path)?.established?.roles ?? {}).flat()]);
  const freed = latestFirst([...staff].flatMap((agent) => freeing(history, agent, at, dueT) ?? []));
  const busy = freed[0] && freed[0].dueT > dueT ? freed[0].event : undefined;
  const work = busy?.kind === "ended" ? titleOf(lineage(busy.step).find(isTask) ?? busy.step) : undefined;
  const remark = work
    ? `It waited for a free robot, and ${busy!.agent} was busy with ${work}.`
    : task.notBeforeT === undefined
      ? undefined
      : `It was not to begin before ${formatTime(dueT)}.`;
  return [{ event: accepted, dueT, remark }, ...freed];
}

/** The report of a step's outcome, if it came later than the delay ran out. */
function newsOf({ index }: History, { event, dueT }: Cause, at: TraceEvent, agent: AgentName): Cause | undefined {
  if (event.kind !== "ended" && event.kind !== "concluded") return undefined;
  const heard = index.lastBefore(
    index.concerning(agent),
    at,
    (it) => it.kind === "heard" && it.step === event.step,
    dueT,
  );
  return heard && heard.t > dueT ? { event: heard, dueT: heard.t } : undefined;
}
