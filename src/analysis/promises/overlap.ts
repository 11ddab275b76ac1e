/** One performer and no conflict: the two promises that forbid work to overlap. */
import { isReaction, lineage } from "../../protocol/paths.js";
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

/** A step that one robot performs whole also clashes with the parts of it that a sub-team performs. */
export function* onePerformer(spans: readonly Span[], stoppingMs: number): Iterable<Violation> {
  const restT = (span: Span) => span.toT + (span.braked ? stoppingMs / 1000 : 0);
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
