/** Conditions evaluated leaf by leaf, as true, false or not yet known. News costs only the leaves that name it. */
import { append } from "../../language/graph.js";
import type { Condition } from "../../language/model.js";
import { formatDuration } from "../../language/units.js";
import type { Outcome } from "../../protocol/trace.js";
import type { Context } from "../context.js";
import { satisfies, subjectOf, type Leaf } from "../shape.js";
import type { Timer } from "../timers.js";

/** When a leaf's subject happened and, for a step, how it ended. */
export type Lookup = (leaf: Leaf) => { readonly atMs: number; readonly outcome?: Outcome } | undefined;

const PAST_TENSE = { success: "succeeded", failure: "failed", dropped: "was dropped", unneeded: "was not needed" };
const AWAITED = { success: "to succeed", failure: "to fail", stop: "to end" };

export class Watch {
  value: boolean | undefined;
  outcome: Outcome | undefined;
  readonly parts: Watch[] = [];
  private undecided: number;

  constructor(
    readonly condition: Condition,
    private readonly above: Watch | (() => void),
  ) {
    this.undecided = "parts" in condition ? condition.parts.length : 0;
  }

  decide(value: boolean): void {
    if (this.value !== undefined) return;
    this.value = value;
    const { above } = this;
    if (typeof above === "function") return above();
    if (value === (above.condition.kind === "any") || --above.undecided === 0) above.decide(value);
  }

  /** The leaves that gave it its value, or that it is still waiting for. */
  causes(): Watch[] {
    if (this.parts.length === 0) return [this];
    return this.parts.filter(({ value }) => value === this.value).flatMap((part) => part.causes());
  }

  /** Whether a failure is among its causes. */
  get failed(): boolean {
    return this.causes().some(({ outcome }) => outcome === "failure" || outcome === "dropped");
  }

  describe(): string[] {
    return this.causes().map(({ condition, value, outcome }) => {
      if ("parts" in condition) return "";
      const subject = condition.kind === "whistle" ? "the whistle" : subjectOf(condition);
      const delay = condition.delayMs > 0 ? `${formatDuration(condition.delayMs)} after ` : "";
      if (value !== undefined)
        return outcome ? `${subject} ${PAST_TENSE[outcome]}` : `it is ${delay || "past "}${subject}`;
      if (condition.kind === "step" && !outcome) return `${subject} ${AWAITED[condition.on]}`;
      return delay || condition.kind === "whistle" ? `${delay}${subject}` : `the event ${subject}`;
    });
  }
}

/** All the conditions that one agent follows in one plan. */
export class Watches {
  private readonly waiting = new Map<string, Watch[]>();
  private readonly timers = new Set<Timer>();

  constructor(
    private readonly context: Context,
    private readonly lookup: Lookup,
  ) {}

  /** `decided` may be called before this returns. */
  add(condition: Condition, decided: Watch | (() => void)): Watch {
    const watch = new Watch(condition, decided);
    if ("parts" in condition) for (const part of condition.parts) watch.parts.push(this.add(part, watch));
    else if (!this.evaluate(watch, condition)) append(this.waiting, subjectOf(condition), watch);
    return watch;
  }

  notice(subject: string): void {
    const watches = this.waiting.get(subject);
    if (!watches) return;
    const pending = watches.filter((watch) => !("parts" in watch.condition) && !this.evaluate(watch, watch.condition));
    if (pending.length === 0) this.waiting.delete(subject);
  }

  dispose(): void {
    for (const timer of this.timers) timer.clear();
  }

  private evaluate(watch: Watch, leaf: Leaf): boolean {
    const happened = this.lookup(leaf);
    if (!happened) return false;
    watch.outcome = happened.outcome;
    const dueMs = happened.atMs + leaf.delayMs;
    if (leaf.kind === "step" && happened.outcome && !satisfies(happened.outcome, leaf.on)) watch.decide(false);
    else if (leaf.delayMs === 0 || this.context.nowMs >= dueMs) watch.decide(true);
    else {
      const timer = this.context.timers.create(() => this.timers.delete(timer) && watch.decide(true), true);
      this.timers.add(timer);
      timer.set(dueMs);
    }
    return true;
  }
}
