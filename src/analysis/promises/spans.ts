/** The stretches of time in which the trace shows a vehicle at work. */
import type { AgentName } from "../../model/mission.js";
import type { TraceEvent } from "../../protocol/trace.js";
import { INSTANT_S } from "./violation.js";

export interface Span {
  readonly agent: AgentName;
  readonly step: string;
  /** The `started` or `resumed` that opens it. */
  readonly opening: TraceEvent;
  readonly fromT: number;
  /** Infinite if the vehicle is still at work when the trace ends. */
  toT: number;
  /** It was stopped for want of a lease, so the vehicle may take its stopping time to come to rest. */
  braked: boolean;
}

/**
 * While its agent is crashed or paused a vehicle works on, and may finish with nobody to say so. Such a span is taken
 * to end when the agent went away, unless the guard's stop or the agent's carrying on shows that it lasted longer.
 */
interface Open {
  readonly span: Span;
  unattended?: { readonly fromT: number; untilT: number };
}

const lastSeenT = ({ unattended }: Open, t: number): number =>
  unattended && t <= unattended.untilT + INSTANT_S ? unattended.fromT : t;

/** In the order of their starts. */
export function spansOf(trace: readonly TraceEvent[]): Span[] {
  const spans: Span[] = [];
  const working = new Map<AgentName, Map<string, Open>>();
  for (const event of trace) {
    const { agent, t } = event;
    let open = working.get(agent);
    if (!open) working.set(agent, (open = new Map<string, Open>()));
    switch (event.kind) {
      case "started":
      case "resumed": {
        close(open, event.step, t, false);
        const span = { agent, step: event.step, opening: event, fromT: t, toT: Infinity, braked: false };
        spans.push(span);
        open.set(event.step, { span });
        break;
      }
      case "guarded":
        delete open.get(event.step)?.unattended;
        close(open, event.step, t, true);
        break;
      case "suspended":
      case "ended":
        close(open, event.step, t, event.kind === "suspended" && event.because === "cut-off");
        break;
      case "killed":
        for (const step of open.keys()) close(open, step, t, false);
        break;
      case "crashed":
      case "paused":
        for (const work of open.values()) work.unattended = { fromT: lastSeenT(work, t), untilT: Infinity };
        break;
      case "unpaused":
        for (const { unattended } of open.values()) if (unattended) unattended.untilT = t;
        break;
    }
  }
  for (const open of working.values()) for (const step of open.keys()) close(open, step, Infinity, false);
  return spans;
}

function close(open: Map<string, Open>, step: string, t: number, braked: boolean): void {
  const work = open.get(step);
  if (!work) return;
  open.delete(step);
  work.span.toT = lastSeenT(work, t);
  work.span.braked = braked;
}
