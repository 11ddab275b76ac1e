/** Follows a failure back, through dropped steps and sub-plans, to the steps and the mishaps at which it began. */
import { pathOf, type TraceEvent } from "../../protocol/trace.js";
import type { History } from "../../trace/history.js";
import type { StepState } from "../../trace/steps.js";
import { explain } from "./causes.js";
import { explainEnd, isExpiry } from "./ends.js";

export interface Origin {
  /** The step at which the failure began. */
  readonly step: StepState;
  /** What had to be otherwise: that step's own end, or the fault, the fact, the event or the abort behind it. */
  readonly cause: TraceEvent;
  /** The steps that fell in turn, up to the plan that was asked about and without it. */
  readonly ledTo: readonly StepState[];
}

/** The earliest first. */
export function originsOf(history: History, plan = history.mission.goal): Origin[] {
  const whole = history.steps.get(plan);
  const effects = new Map<StepState, StepState | undefined>(whole?.end ? [[whole, undefined]] : []);
  const origins: Omit<Origin, "ledTo">[] = [];
  for (const step of effects.keys()) {
    const end = step.end!;
    const causes = explainEnd(history, step, end).causes.map(({ event }) => rootOf(history, event));
    const others = causes.flatMap((cause) => stepEndedBy(history, cause) ?? []).filter((other) => other !== step);
    for (const other of others) if (!effects.has(other)) effects.set(other, step);
    if (others.length > 0) continue;
    const delay = isExpiry(end) ? history.repairOf(step.path)?.cause : undefined;
    const outside = causes.find(({ kind }) => !["started", "resumed", "whistle"].includes(kind));
    origins.push({ step, cause: delay ?? outside ?? end });
  }
  const ledTo = (step: StepState) => {
    const fallen: StepState[] = [];
    for (let next = effects.get(step); next && next !== whole; next = effects.get(next)) fallen.push(next);
    return fallen;
  };
  return origins.sort((a, b) => a.step.end!.t - b.step.end!.t).map((it) => ({ ...it, ledTo: ledTo(it.step) }));
}

function stepEndedBy({ steps }: History, event: TraceEvent): StepState | undefined {
  const step = steps.get(pathOf(event) ?? "");
  return step?.end === event ? step : undefined;
}

/** Back through those who only passed it on, or only saw its effect. */
function rootOf(history: History, event: TraceEvent): TraceEvent {
  const seen = new Set([event]);
  for (const each of seen) {
    const isSign =
      ["believed", "given-up", "announced", "fitness"].includes(each.kind) ||
      ("result" in each && each.result === "unable");
    const cause = isSign ? explain(history, each).causes[0]?.event : undefined;
    if (cause && !["started", "resumed"].includes(cause.kind)) seen.add(cause);
  }
  return [...seen].at(-1)!;
}
