/** One performer and no conflict: the two promises that forbid work to overlap. */
import { isReaction, lineage, nameOf } from "../../protocol/paths.js";
import type { History } from "./history.js";
import type { Span } from "./spans.js";
import { INSTANT_S, type Violation } from "./violation.js";

/** Of the spans given under each key, the one that ends last. */
class Latest {
  private readonly spans = new Map<string, Span>();

  constructor(private readonly restT: (span: Span) => number) {}

  add(key: string, span: Span): void {
    const latest = this.spans.get(key);
    if (!latest || this.restT(span) >= this.restT(latest)) this.spans.set(key, span);
  }

  during(key: string, t: number): Span | undefined {
    const latest = this.spans.get(key);
    return latest && this.restT(latest) > t + INSTANT_S ? latest : undefined;
  }
}

const restingAfter = (stoppingMs: number) => (span: Span) => span.toT + (span.braked ? stoppingMs / 1000 : 0);

/** A step that one robot performs whole also clashes with the parts of it that a sub-team performs. */
export function* onePerformer(spans: readonly Span[], stoppingMs: number): Iterable<Violation> {
  const restT = restingAfter(stoppingMs);
  const whole = new Latest(restT);
  const parts = new Latest(restT);
  for (const span of spans) {
    const rivals = [whole.during(span.step, span.fromT), parts.during(span.step, span.fromT)];
    for (const plan of lineage(span.step).slice(1)) {
      if (isReaction(plan)) break;
      rivals.push(whole.during(plan, span.fromT));
      parts.add(plan, span);
    }
    whole.add(span.step, span);
    const rival = rivals.find((other) => other && other.agent !== span.agent);
    if (!rival) continue;
    const message = `${span.agent} took up ${span.step} while ${rival.agent}'s vehicle was still at ${rival.step}`;
    yield { promise: "one performer", t: span.fromT, message };
  }
}

export function* noConflict(spans: readonly Span[]): Iterable<Violation> {
  const bodies = new Latest((span) => span.toT);
  for (const span of spans) {
    const other = bodies.during(span.agent, span.fromT);
    bodies.add(span.agent, span);
    if (!other) continue;
    const message = `${span.agent} took up ${span.step} while its one body was still at ${other.step}`;
    yield { promise: "no conflict", t: span.fromT, message };
  }
}

/** A unit is taken by the step that `uses` it, however many robots work within that step. */
export function* sharedResources(history: History, spans: readonly Span[], stoppingMs: number): Iterable<Violation> {
  const restT = restingAfter(stoppingMs);
  const users = new Map<string, Map<string, Span>>();
  for (const span of spans) {
    for (const [user, resource] of usesIn(history, span)) {
      const active = users.get(resource) ?? new Map<string, Span>();
      users.set(resource, active);
      for (const [step, last] of active) if (restT(last) <= span.fromT + INSTANT_S) active.delete(step);
      const last = active.get(user);
      if (!last && active.size >= (history.mission.resources?.get(resource) ?? 1)) {
        const others = [...active.values()].map(({ agent, step }) => `${agent} at ${step}`).join(", ");
        const message = `${span.agent} took up ${span.step} while all of ${resource} was in use, by ${others}`;
        yield { promise: "no conflict", t: span.fromT, message };
      } else if (!last || restT(span) > restT(last)) active.set(user, span);
    }
  }
}

function* usesIn(history: History, { opening, step }: Span): Iterable<[user: string, resource: string]> {
  const plans = history.plansAround(opening);
  for (const resource of history.stepOf(plans[0], nameOf(step))?.uses ?? []) yield [step, resource];
  for (const plan of plans) {
    if (isReaction(plan.path)) return;
    for (const resource of plan.step?.uses ?? []) yield [plan.path, resource];
  }
}
