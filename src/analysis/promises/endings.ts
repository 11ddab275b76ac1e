/** One verdict, no orphan and no silent wait: the three promises about how plans end. */
import type { AgentName } from "../../model/mission.js";
import { nameOf } from "../../protocol/paths.js";
import type { TraceEvent, Verdict } from "../../protocol/trace.js";
import type { History, PlanInstance } from "./history.js";
import type { Span } from "./spans.js";
import { INSTANT_S, seconds, type Violation } from "./violation.js";

/** A robot that cannot hear of a plan's end stops when its leases run out. This is twice the longest of them. */
const ORPHAN_GRACE_MS = 10_000;

/** Also holds a success to the recipe's success condition: a team that agrees on a falsehood has no verdict. */
export function* oneVerdict(history: History): Iterable<Violation> {
  const first = new Map<PlanInstance, { agent: AgentName; result: Verdict }>();
  for (const event of history.trace) {
    if ((event.kind !== "closed" && event.kind !== "finished") || event.result === "cancelled") continue;
    const { agent, t, result } = event;
    const plan = history.plansAround(event)[0]!;
    const earlier = first.get(plan);
    const learned = `${agent} learned that ${plan.path} ended in ${result}`;
    if (earlier && earlier.result !== result) {
      yield { promise: "one verdict", t, message: `${learned}, but ${earlier.agent} learned ${earlier.result}` };
    }
    if (earlier) continue;
    first.set(plan, { agent, result });
    if (result !== "success" || !plan.recipe) continue;
    const { succeedWhen, achievedWhen } = plan.recipe;
    const parts = achievedWhen ? [succeedWhen, achievedWhen] : [succeedWhen];
    if (history.holdsT({ kind: "any", parts }, plan.path) > t + INSTANT_S) {
      yield { promise: "one verdict", t, message: `${learned}, but its success condition did not hold` };
    }
  }
}

export function* noOrphan(history: History, spans: readonly Span[], blackoutMs: number): Iterable<Violation> {
  const lastT = history.trace.at(-1)?.t ?? 0;
  const graceS = (ORPHAN_GRACE_MS + blackoutMs) / 1000;
  for (const span of spans) {
    const plans = history.plansAround(span.opening);
    const step = history.stepOf(plans[0], nameOf(span.step));
    const deadlineT = step?.autonomousMs ? span.fromT + step.autonomousMs / 1000 : 0;
    const atWork = `${span.agent}'s vehicle was still at ${span.step}`;
    let cleansUp = step?.cleanup;
    for (const plan of plans) {
      const ends = cleansUp ? [plan.end] : [plan.end, plan.windingUp];
      const endT = Math.min(...ends.map(({ firstT }) => firstT));
      const knownT = Math.min(...ends.map((end) => end.learnedT(span.agent)));
      cleansUp ||= plan.step?.cleanup;
      if (span.toT > knownT + INSTANT_S) {
        const message = `${atWork} after ${span.agent} had learned that ${plan.path} was over`;
        yield { promise: "no orphan", t: Math.max(knownT, span.fromT), message };
        break;
      }
      const t = Math.min(span.toT, lastT);
      if (t > Math.max(endT, deadlineT) + graceS) {
        yield { promise: "no orphan", t, message: `${atWork}, ${seconds(t - endT)} after the end of ${plan.path}` };
        break;
      }
    }
  }
}

/** When the trace ends, each agent that is running knows the verdict or has said what it waits for. */
export function* noSilentWait(trace: readonly TraceEvent[]): Iterable<Violation> {
  const silent = new Set<AgentName>();
  const finished = new Set<AgentName>();
  for (const event of trace) {
    switch (event.kind) {
      case "finished":
        finished.add(event.agent);
        break;
      case "killed":
      case "crashed":
      case "paused":
        silent.delete(event.agent);
        break;
      case "waiting":
        if (event.waits.length > 0) silent.delete(event.agent);
        else silent.add(event.agent);
        break;
      case "fault":
      case "healed":
      case "guarded":
      case "overruled":
      case "charger":
      case "obstructed":
      case "unobstructed":
      case "fitness":
      case "photo":
      case "contact":
        break;
      default:
        silent.add(event.agent);
    }
  }
  for (const agent of silent) {
    if (finished.has(agent)) continue;
    const message = `${agent} has no verdict and has not said what it is waiting for`;
    yield { promise: "no silent wait", t: trace.at(-1)!.t, message };
  }
}
