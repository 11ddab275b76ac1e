/** What a run has made of a recipe's conditions and resources. */
import { isFailure, type Leaf, quorumOf } from "../kernel/recipe-graph.js";
import type { AgentName, Condition } from "../model/mission.js";
import { stepPath } from "../protocol/paths.js";
import type { EventOf, TraceEvent } from "../protocol/trace.js";
import type { History } from "./history.js";
import { outcomeOf } from "./steps.js";

/** A leaf of a condition, and what has happened of it. */
export interface Ground {
  readonly leaf: Leaf;
  readonly plan: string;
  readonly cause?: TraceEvent;
  /** Its plan's whistle, where the cause came sooner and counts only from then. */
  readonly since?: TraceEvent;
  /** When it came to be true or false, or will. */
  readonly t: number;
}

export interface Judgement {
  readonly value: boolean | undefined;
  readonly t: number;
  /** The leaves that decide it, the last to do so first, or those that it waits for. */
  readonly grounds: readonly Ground[];
  /** Of a condition with parts that is not decided: those that are not, and how many of them must yet hold. */
  readonly wants?: { readonly parts: readonly Judgement[]; readonly least: number };
}

/** A condition is judged as it stood at a time, and for the agent that had to follow it. */
interface Standpoint {
  readonly t: number;
  readonly agent?: AgentName;
}

/** Allows for rounding. */
const SLACK_S = 1e-6;
/** A clock may run this much fast. */
const DRIFT = 0.01;

/** Tests of values are taken to pass, since only a kernel can make them. */
export function judge(history: History, condition: Condition, plan: string, from: Standpoint): Judgement {
  if (!("parts" in condition)) return judgeLeaf(history, condition, plan, from);
  const parts = condition.parts.map((part) => judge(history, part, plan, from));
  const needed = quorumOf(condition);
  for (const [value, count] of [
    [true, needed],
    [false, parts.length - needed + 1],
  ] as const) {
    const deciding = parts.filter((part) => part.value === value).sort((a, b) => a.t - b.t);
    if (deciding.length < count) continue;
    const grounds = deciding.slice(0, count).flatMap((part) => part.grounds);
    return { value, t: deciding[count - 1]?.t ?? 0, grounds: grounds.sort((a, b) => b.t - a.t) };
  }
  const open = parts.filter(({ value }) => value === undefined);
  const least = needed - parts.filter(({ value }) => value).length;
  return { value: undefined, t: from.t, grounds: open.flatMap((part) => part.grounds), wants: { parts: open, least } };
}

function judgeLeaf(history: History, leaf: Leaf, plan: string, from: Standpoint): Judgement {
  const found = causeOf(history, leaf, plan, from);
  const cause = found && found.t <= from.t + SLACK_S ? found : undefined;
  const whistle = history.steps.get(plan)?.start;
  const isLatched = leaf.kind === "belief" || cause?.kind === "unfilled";
  const since = isLatched && cause && whistle && whistle.t > cause.t ? whistle : undefined;
  const judged = (value: boolean | undefined, t: number) => ({ value, t, grounds: [{ leaf, plan, cause, since, t }] });
  if (!cause) return judged(undefined, from.t);
  if (leaf.kind === "step" && leaf.on !== "stop") {
    const outcome = outcomeOf(cause);
    if (leaf.on === "success" ? outcome !== "success" : outcome === "cancelled" || !isFailure(outcome))
      return judged(false, cause.t);
  }
  const sinceT = (since ?? cause).t;
  const delayS = leaf.delayMs / 1000;
  return judged(sinceT + delayS * (1 - DRIFT) <= from.t + SLACK_S ? true : undefined, sinceT + delayS);
}

function causeOf(history: History, leaf: Leaf, plan: string, { t, agent }: Standpoint): TraceEvent | undefined {
  const whistle = history.steps.get(plan)?.start;
  switch (leaf.kind) {
    case "step": {
      const path = stepPath(plan, leaf.step);
      const { end, status } = history.steps.get(path) ?? {};
      if (end && status !== "cancelled" && end.t <= t + SLACK_S) return end;
      // Its performer's clock may be ahead, or the result may since have been lost with all who knew it.
      if (agent === undefined) return undefined;
      const isOutcome = (event: TraceEvent) =>
        event.kind === "heard" ||
        event.kind === "concluded" ||
        (event.kind === "ended" && event.result !== "unable" && event.result !== "cancelled");
      return history.index.about(path).findLast((event) => event.agent === agent && event.t <= t && isOutcome(event));
    }
    case "event":
      return history.perceived.get(leaf.event);
    case "whistle":
      return whistle;
    case "belief": {
      const all = history.index.all("believed").filter(({ fact }) => fact === leaf.fact);
      const own = all.filter((belief) => belief.agent === agent);
      const beliefs = own.length > 0 ? own : all;
      const beganT = whistle?.t ?? Infinity;
      const then = beliefs.findLast((belief) => belief.t <= Math.min(beganT, t));
      if (then ? then.is === leaf.is : history.mission.facts?.get(leaf.fact)?.initially === leaf.is)
        return then ?? whistle;
      return beliefs.find((belief) => belief.t > beganT && belief.is === leaf.is);
    }
  }
}

/** The grants of a resource that lasted at `t`. A unit is as good as free once its step has ended. */
export function grantsAt({ index }: History, resource: string, t: number): EventOf<"acquired" | "released">[] {
  const lasts = (grant: EventOf<"acquired" | "released">) =>
    !index
      .about(grant.step)
      .some((event) => ["released", "ended"].includes(event.kind) && event.t <= t && index.precedes(grant, event));
  return index.all("acquired").filter((grant) => grant.t <= t && grant.resources.includes(resource) && lasts(grant));
}
