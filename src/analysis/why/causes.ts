/** For each event of a run, those that brought it about. `why`, the cause of a failure and the critical path follow them. */
import { eventIn, periodMsOf } from "../../kernel/clauses/series.js";
import { instanceOf, isReaction } from "../../protocol/paths.js";
import { type EventOf, pathOf, type TraceEvent } from "../../protocol/trace.js";
import { pathsOf } from "../../trace/event-index.js";
import type { History } from "../../trace/history.js";
import { disablerOf, silencerOf } from "../../trace/robots.js";
import type { StepState } from "../../trace/steps.js";
import { INSTANT_S } from "../promises/violation.js";
import { explainEnd, isExpiry } from "./ends.js";
import { lossOfHolder } from "./losses.js";
import {
  type Cause,
  causesIn,
  type Explanation,
  explainDue,
  explainStart,
  lastCleanupWithin,
  latestFirst,
  releaseBefore,
} from "./starts.js";

export const MISHAPS: ReadonlySet<string> = new Set(["killed", "crashed", "paused", "fault"]);

export function explain(history: History, event: TraceEvent): Explanation {
  const step = history.steps.get(event.kind === "finished" ? history.mission.goal : (pathOf(event) ?? ""));
  switch (step && event.kind) {
    case "started":
    case "resumed":
    case "whistle":
      return explainStart(history, step!, event);
    case "ended":
    case "concluded":
    case "closed":
    case "winding-up":
    case "unfilled":
    case "task-ended":
    case "finished":
      return { ...explainEnd(history, step!, event), after: preconditionsOfEnd(history, step!, event) };
    case "allotted":
      return { causes: explainAllotment(history, step!, event) };
    default:
      return { causes: causesIn([soleCauseOf(history, event)]) };
  }
}

function preconditionsOfEnd(history: History, step: StepState, end: TraceEvent): Cause[] {
  const { index, plans } = history;
  const { windingUp, closed } = plans.get(step.path) ?? {};
  const isBegun = step.start !== undefined && index.precedes(step.start, end);
  // A deadline is a delay like any other.
  if (isExpiry(step.end ?? end) && !(windingUp && index.precedes(windingUp, end)))
    return explainDue(history, step, end)
      .causes.slice(0, 1)
      .map(({ event }) => ({ event, dueT: end.t }));
  const earlier = [
    step.conclusion,
    windingUp,
    closed,
    windingUp && lastCleanupWithin(history, step, end),
    ...(step.parent ? [] : [index.lastBefore(index.all("task-ended"), end), index.all("finishing")[0]]),
    isBegun && step.start,
  ];
  const due = isBegun ? [] : (isReaction(step.path) ? explainStart : explainDue)(history, step, end).causes;
  return [...causesIn(earlier), ...due].filter(({ event }) => index.precedes(event, end));
}

function explainAllotment(history: History, plan: StepState, event: TraceEvent): Cause[] {
  const { index, steps } = history;
  const series = plan.written?.series;
  const [path = ""] = pathsOf(event);
  const isInTurn = series?.kind === "repeat" || series?.kind === "retry";
  const before = isInTurn ? steps.get(path.replace(/\d+$/, String(instanceOf(path)! - 1))) : undefined;
  if (series && before?.end) {
    const made = index.first(before.path, "allotted");
    const period = made ? [{ event: made, dueT: made.t + periodMsOf(series) / 1000 }] : [];
    return latestFirst([...causesIn([before.end]), ...period]);
  }
  const sighted = index.lastBefore(index.all("sighted"), event, (it) => it.event === eventIn(series) && !it.merged);
  return latestFirst([...causesIn([sighted]), ...explainStart(history, plan, event, plan.holders[0]).causes]);
}

function soleCauseOf(history: History, event: TraceEvent): TraceEvent | undefined {
  const { index } = history;
  const last = (list: readonly TraceEvent[], test: (each: TraceEvent) => boolean) =>
    index.lastBefore(list, event, test);
  switch (event.kind) {
    case "heard": {
      const isOutcome = ({ kind, agent }: TraceEvent) =>
        agent === event.from && (kind === "ended" || kind === "concluded");
      return last(index.about(event.step), isOutcome) ?? index.about(event.step).find(isOutcome);
    }
    case "reassigned":
      return lossOfHolder(history, pathsOf(event)[0] ?? "", event) ?? openingFor(history, event);
    case "transferred":
      return last(index.concerning(event.agent), ({ kind }) => kind === "ended");
    case "given-up":
      return silencerOf(history.robots.get(event.member)!, event.t);
    case "fitness":
      return disablerOf(history.robots.get(event.agent)!, event.t);
    case "announced":
      return last(index.concerning(event.agent), (it) => it.kind === "believed" && it.fact === event.fact);
    case "reacted":
    case "sighted": {
      const isIts = (it: TraceEvent) =>
        it.kind === "perceived" && it.event === event.event && (event.kind === "reacted" || it.agent === event.by);
      return last(index.all("perceived"), isIts);
    }
    case "believed":
      return sourceOf(history, event);
    case "acquired":
      return releaseBefore(history, event);
    case "released":
      return last(index.about(event.step), ({ kind }) => ["ended", "concluded", "closed", "suspended"].includes(kind));
    default:
      return undefined;
  }
}

/** The teammate's belief that it has taken over, or the step that made the fact so. Nothing, for an observation. */
function sourceOf({ index, steps, mission }: History, belief: EventOf<"believed">): TraceEvent | undefined {
  const { fact, is, from, agent, t } = belief;
  const isSame = (it: TraceEvent) => it.kind === "believed" && it.fact === fact && it.is === is;
  const told =
    from === undefined || from === agent ? undefined : index.lastBefore(index.concerning(from), belief, isSame);
  if (told) return told;
  const makes = (end: TraceEvent & { step: string; result: string }) =>
    end.result === "success" &&
    !isReaction(end.step) &&
    steps.get(end.step)?.written?.makes?.some((claim) => claim.fact === fact && claim.is === is) === true;
  const sinceT = from === undefined && mission.agents.get(agent)?.observes?.has(fact) ? t - INSTANT_S : -Infinity;
  const makers = (["ended", "concluded"] as const).map((kind) =>
    index.lastBefore(index.all(kind), belief, makes, sinceT),
  );
  return latestFirst(causesIn(makers))[0]?.event;
}

/** What let a role go to its new holder when nobody had been lost: an operator's choice, or a change in that agent. */
function openingFor({ index }: History, event: EventOf<"reassigned">): TraceEvent | undefined {
  const [holder] = event.to;
  if (holder === undefined) return undefined;
  const opens = (each: TraceEvent) =>
    each.kind === "joined" || each.kind === "transferred" || (each.kind === "announced" && each.able);
  return (
    index.lastBefore(index.concerning(holder), event, opens) ??
    index.lastBefore(index.all("commanded"), event, ({ verb }) => verb === "assign")
  );
}
