/** A run's events by step, by agent and by kind. It is built when it is first asked, since most readers never ask. */
import { append } from "../model/graph.js";
import type { AgentName } from "../model/mission.js";
import { nameOf, stepPath } from "../protocol/paths.js";
import { pathOf, type TraceEvent } from "../protocol/trace.js";

/** The steps or the plan that an event is about. */
export function pathsOf(event: TraceEvent): readonly string[] {
  if (event.kind === "reassigned") return event.steps.map((step) => stepPath(event.plan, nameOf(step)));
  if (event.kind === "allotted") return event.instances.map(({ step }) => stepPath(event.plan, nameOf(step)));
  const path = pathOf(event);
  return path === undefined ? [] : [path];
}

type Kind = TraceEvent["kind"];

const SETBACKS = new Set<Kind>(["given-up", "joined", "fault", "healed", "charger", "fitness", "announced"]);

export class EventIndex {
  private readonly places = new Map<TraceEvent, number>();
  private readonly byPath = new Map<string, TraceEvent[]>();
  private readonly byAgent = new Map<AgentName, TraceEvent[]>();
  private readonly byKind = new Map<string, TraceEvent[]>();
  private readonly setbacks = new Map<AgentName, TraceEvent[]>();
  private count = 0;

  /** `events` may grow. */
  constructor(private readonly events: readonly TraceEvent[]) {}

  about(path: string): readonly TraceEvent[] {
    return this.caughtUp().byPath.get(path) ?? [];
  }

  /** What it did, and what was decided about it. */
  concerning(agent: AgentName): readonly TraceEvent[] {
    return this.caughtUp().byAgent.get(agent) ?? [];
  }

  /** Those of them that change whether it can work. They are few, however long the run. */
  setbacksOf(agent: AgentName): readonly TraceEvent[] {
    return this.caughtUp().setbacks.get(agent) ?? [];
  }

  all<Of extends Kind>(kind: Of): readonly (TraceEvent & { kind: Of })[] {
    return (this.caughtUp().byKind.get(kind) ?? []) as (TraceEvent & { kind: Of })[];
  }

  first<Of extends Kind>(path: string, kind: Of): (TraceEvent & { kind: Of }) | undefined {
    return this.about(path).find((event): event is TraceEvent & { kind: Of } => event.kind === kind);
  }

  /** Much happens within one instant, so this goes by the order of the trace. */
  precedes(a: TraceEvent, b: TraceEvent): boolean {
    const { places } = this.caughtUp();
    const [first, second] = [places.get(a), places.get(b)];
    return first === undefined || second === undefined ? a !== b && a.t <= b.t : first < second;
  }

  /** The last in one of this index's lists that came before `event`, later than `sinceT`, and passes the test. */
  lastBefore<Each extends TraceEvent>(
    list: readonly Each[],
    event: TraceEvent,
    test: (each: Each) => boolean = () => true,
    sinceT = -Infinity,
  ): Each | undefined {
    let [low, high] = [0, list.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.precedes(list[middle]!, event)) low = middle + 1;
      else high = middle;
    }
    for (let at = low - 1; at >= 0 && list[at]!.t > sinceT; at--) if (test(list[at]!)) return list[at];
    return undefined;
  }

  private caughtUp(): this {
    for (; this.count < this.events.length; this.count++) {
      const event = this.events[this.count]!;
      if (event.kind === "sent") continue;
      this.places.set(event, this.count);
      for (const path of pathsOf(event)) append(this.byPath, path, event);
      const isOfMember = event.kind === "given-up" || event.kind === "joined";
      const agent = isOfMember ? event.member : event.agent;
      append(this.byAgent, agent, event);
      if (SETBACKS.has(event.kind) || (event.kind === "ended" && event.result === "unable"))
        append(this.setbacks, agent, event);
      append(this.byKind, event.kind, event);
    }
    return this;
  }
}
