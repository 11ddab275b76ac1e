/** Conditions evaluated leaf by leaf, as true, false or not yet known. News costs only the leaves that name it. */
import { append } from "../../model/graph.js";
import type { Condition } from "../../model/mission.js";
import { formatDuration } from "../../model/units.js";
import { labelOf } from "../../protocol/paths.js";
import type { Outcome } from "../../protocol/trace.js";
import type { Context } from "../context.js";
import { isFailure, quorumOf, satisfies, subjectOf, type Leaf } from "../recipe-graph.js";
import type { Timer } from "../timers.js";

/** When a leaf's subject happened, how it ended if it is a step, and whether its values fail the leaf's test. */
export type Lookup = (
  leaf: Leaf,
) => { readonly atMs: number; readonly outcome?: Outcome; readonly failsTest?: boolean } | undefined;

const PAST_TENSE = { success: "succeeded", failure: "failed", dropped: "was dropped", unneeded: "was not needed" };
const AWAITED = { success: "to succeed", failure: "to fail", stop: "to end" };

export class Watch {
  value: boolean | undefined;
  happened: ReturnType<Lookup>;
  readonly parts: Watch[] = [];
  /** How many more parts must come out true to make it true, and how many false to make it false. */
  private toHold = 0;
  private toFail = 0;

  constructor(
    readonly condition: Condition,
    private readonly above: Watch | (() => void),
  ) {
    if (!("parts" in condition)) return;
    this.toHold = quorumOf(condition);
    this.toFail = condition.parts.length - this.toHold + 1;
    if (this.toHold <= 0 || this.toFail <= 0) this.decide(this.toHold <= 0);
  }

  decide(value: boolean): void {
    if (this.value !== undefined) return;
    this.value = value;
    const { above } = this;
    if (typeof above === "function") return above();
    if ((value ? --above.toHold : --above.toFail) === 0) above.decide(value);
  }

  /** When it came to hold. */
  get sinceMs(): number {
    const { condition, happened } = this;
    if (!("parts" in condition)) return (happened?.atMs ?? Infinity) + condition.delayMs;
    const times = this.parts.filter(({ value }) => value).map(({ sinceMs }) => sinceMs);
    return times.sort((a, b) => a - b)[quorumOf(condition) - 1] ?? -Infinity;
  }

  /** The leaves that gave it its value, or that it is still waiting for. */
  causes(): Watch[] {
    if (!("parts" in this.condition)) return [this];
    return this.parts.filter(({ value }) => value === this.value).flatMap((part) => part.causes());
  }

  /** Whether a failure is among its causes. */
  get failed(): boolean {
    return this.causes().some(({ happened }) => !happened?.failsTest && isFailure(happened?.outcome));
  }

  describe(): string[] {
    return this.causes().map(({ condition, value, happened }) => {
      if ("parts" in condition) return "";
      const name = condition.kind === "whistle" ? "the whistle" : labelOf(subjectOf(condition));
      const subject = condition.kind === "belief" && !condition.is ? `not ${name}` : name;
      const delay = condition.delayMs > 0 ? `${formatDuration(condition.delayMs)} after ` : "";
      if (happened?.failsTest)
        return condition.kind === "whistle"
          ? "a test of the arguments was false"
          : `a test of what ${subject} gave was false`;
      if (value !== undefined && happened?.outcome) return `${subject} ${PAST_TENSE[happened.outcome]}`;
      if (value !== undefined)
        return delay
          ? `it is ${delay}${subject}`
          : `${subject} ${condition.kind === "belief" ? "was believed" : "came"}`;
      if (condition.kind === "step" && !happened) return `${subject} ${AWAITED[condition.on]}`;
      return delay || condition.kind === "whistle"
        ? `${delay}${subject}`
        : `the ${condition.kind === "belief" ? "fact" : "event"} ${subject}`;
    });
  }
}

/** All the conditions and alarms that one agent follows in one plan. */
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
    const watches = this.waiting.get(subject) ?? [];
    this.waiting.delete(subject);
    for (const watch of watches) {
      if (!("parts" in watch.condition) && !this.evaluate(watch, watch.condition)) append(this.waiting, subject, watch);
    }
  }

  /** Gives a function that calls the alarm off. */
  at(atMs: number, fire: () => void): () => void {
    const timer = this.context.timers.create(() => this.timers.delete(timer) && fire(), true);
    this.timers.add(timer);
    timer.set(atMs);
    return () => this.timers.delete(timer) && timer.clear();
  }

  dispose(): void {
    for (const timer of this.timers) timer.clear();
  }

  private evaluate(watch: Watch, leaf: Leaf): boolean {
    const happened = this.lookup(leaf);
    if (!happened) return false;
    const { atMs, outcome, failsTest } = happened;
    const ruledOut = leaf.kind === "step" && outcome !== undefined && !satisfies(outcome, leaf.on);
    watch.happened = ruledOut ? { atMs, outcome } : happened;
    if (ruledOut || failsTest) watch.decide(false);
    else if (leaf.delayMs === 0 || this.context.nowMs >= atMs + leaf.delayMs) watch.decide(true);
    else this.at(atMs + leaf.delayMs, () => watch.decide(true));
    return true;
  }
}
