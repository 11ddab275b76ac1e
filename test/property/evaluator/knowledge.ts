/** What has happened, which with no radio delay everybody who cares knows at once, and what conditions make of it. */
import type { Claim, Condition } from "../../../src/model/mission.js";
import type { Node } from "./tree.js";

const FUNCTIONS = {
  or: (a, b) => a ?? b,
  ">": (a, b) => a > b,
  gathered: (list) => list ?? [],
  list: (...items) => items,
  range: (count) => Array.from({ length: count }, (_, i) => i + 1),
};

export class Knowledge {
  nowMs = 0;
  /** Each event's distinct sightings. */
  readonly sightings = new Map<string, { atMs: number; payload: any; by: unknown[] }[]>();
  readonly facts = new Map<string, { atMs: number; is: boolean | null }[]>();

  believe(fact: string, is: boolean | null) {
    this.facts.set(fact, [...(this.facts.get(fact) ?? []), { atMs: this.nowMs, is }]);
  }

  /** Undefined while any of them is unknown. */
  holds(claims: readonly Claim[] = []): boolean | undefined {
    const values = claims.map(({ fact }) => this.facts.get(fact)?.at(-1)?.is ?? undefined);
    return values.includes(undefined) ? undefined : claims.every(({ is }, i) => values[i] === is);
  }

  /** Gives the number of the thing or occurrence, unless it is one that is known. */
  sight(event: string, payload: any, by: string | undefined, withinM?: number): number | undefined {
    const known = this.sightings.get(event) ?? [];
    const same = (a, b) => (a?.kind === "place" ? Math.hypot(a.x - b.x, a.y - b.y) <= withinM! : a === b);
    const alike = (other) => Object.keys(payload ?? {}).every((key) => same(payload[key], other.payload[key]));
    const atOnce = (other) => !other.by.includes(by) && this.nowMs - other.atMs <= 1000;
    const seen = known.find((other) => alike(other) && (withinM !== undefined || atOnce(other)));
    if (seen) return void seen.by.push(by);
    this.sightings.set(event, [...known, { atMs: this.nowMs, payload, by: [by] }]);
    return known.length + 1;
  }

  value(expression, plan: Node, bound = {}) {
    const { kind, name } = expression;
    if (kind === "literal") return expression.value;
    if (kind === "parameter") return bound[name] ?? plan.args?.[name];
    if (kind === "payload") return this.sightings.get(expression.event)?.[0].payload?.[name];
    if (kind === "output") return plan.children.get(expression.step)!.outputs?.[name];
    return FUNCTIONS[name](...expression.args.map((arg) => this.value(arg, plan, bound)));
  }

  values(expressions: object | undefined, plan: Node, bound = {}) {
    return Object.fromEntries(Object.entries(expressions ?? {}).map(([name, e]) => [name, this.value(e, plan, bound)]));
  }

  truth(condition: Condition, plan: Node): boolean | undefined {
    if ("parts" in condition) {
      const values = condition.parts.map((part) => this.truth(part, plan));
      const least = leastOf(condition);
      if (values.filter((value) => value).length >= least) return true;
      return values.filter((value) => value !== false).length < least ? false : undefined;
    }
    const fromMs = this.sinceMs(condition, plan);
    if (fromMs === undefined) return undefined;
    if (condition.kind === "step" && condition.on !== "stop") {
      const { outcome } = plan.children.get(condition.step)!;
      if ((outcome === "dropped" ? "failure" : outcome) !== condition.on) return false;
    }
    if (condition.test && !this.value(condition.test, plan)) return false;
    return this.nowMs >= fromMs + condition.delayMs || undefined;
  }

  /** Of a false condition: whether a failure is among the causes, and whether it would be false without any. */
  causes(condition: any, plan: Node): { failure: boolean; without: boolean } {
    if (condition.parts) {
      const parts = condition.parts
        .filter((part) => this.truth(part, plan) === false)
        .map((part) => this.causes(part, plan));
      const without = condition.parts.length - parts.filter((cause) => cause.without).length < leastOf(condition);
      return { failure: parts.some((cause) => cause.failure), without };
    }
    const failure = ["failure", "dropped"].includes(plan.children.get(condition.step)?.outcome ?? "");
    return { failure, without: !failure };
  }

  private sinceMs(leaf: any, plan: Node): number | undefined {
    if (leaf.kind === "whistle") return plan.readyMs;
    if (leaf.kind === "event") return this.sightings.get(leaf.event)?.[0].atMs;
    if (leaf.kind === "step") {
      const { outcome, endedMs } = plan.children.get(leaf.step)!;
      return outcome === "cancelled" ? undefined : endedMs;
    }
    const changes = this.facts.get(leaf.fact) ?? [];
    const first = changes.find(({ is }, i) => is === leaf.is && (changes[i + 1]?.atMs ?? Infinity) > plan.readyMs!);
    return first && Math.max(first.atMs, plan.readyMs!);
  }
}

const leastOf = (condition) => (condition.kind === "all" ? condition.parts.length : (condition.least ?? 1));
