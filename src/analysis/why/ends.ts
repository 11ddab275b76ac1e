/** Why a step or a plan ended as it did. */
import { untilOf } from "../../kernel/clauses/series.js";
import type { Condition } from "../../model/mission.js";
import { listOf } from "../../model/names.js";
import { isReaction, isTask, lineage } from "../../protocol/paths.js";
import type { TraceEvent } from "../../protocol/trace.js";
import { judge } from "../../trace/conditions.js";
import type { History } from "../../trace/history.js";
import { isRunning } from "../../trace/robots.js";
import { outcomeOf, type StepState } from "../../trace/steps.js";
import { lossesOfAble, lossOfHolder } from "./losses.js";
import { type Cause, causesIn, causesOn, type Explanation, lastEndOf, latestFirst, partsOf } from "./starts.js";
import { demand, moment } from "./words.js";

const DECISIONS: ReadonlySet<string> = new Set(["concluded", "winding-up", "closed", "unfilled", "task-ended"]);

/** Whether its time ran out: a deadline, or what an optional step is worth. The trace has that only in words. */
export const isExpiry = (end: TraceEvent): boolean =>
  "because" in end && /^(it missed its deadline|no answer in|waiting for it is expected)/.test(end.because ?? "");

/** The causes are those that decided it: had any been otherwise, it would not have ended so, or not then. */
export function explainEnd(history: History, step: StepState, end: TraceEvent): Explanation {
  return new Ending(history, step, end).explain() ?? { causes: [] };
}

const by = (...events: (TraceEvent | undefined)[]): Explanation | undefined =>
  events.some(Boolean) ? { causes: causesIn(events) } : undefined;

class Ending {
  /** When it was decided, which is before any clean-up. */
  private readonly t: number;

  constructor(
    private readonly history: History,
    private readonly step: StepState,
    private readonly end: TraceEvent,
  ) {
    this.t = Math.min(end.t, history.plans.get(step.path)?.windingUp?.t ?? Infinity);
  }

  explain(): Explanation | undefined {
    const { history, step, end } = this;
    const recipe = history.recipeOf(step.path);
    if (end.kind === "unfilled") return this.unfilled();
    if (end.kind === "ended" && end.result === "unable") return this.inability();
    if (isExpiry(step.joint ? (step.end ?? end) : end)) return this.work();
    switch (outcomeOf(end)) {
      case "cancelled":
        return this.cancellation() ?? this.endedBy(recipe?.irrelevantWhen);
      case "dropped":
        return this.ruledOut();
      case "unneeded":
        return this.endedBy(recipe?.irrelevantWhen) ?? this.ruledOut() ?? this.unwanted();
      case "success":
        return this.success() ?? this.endedBy(recipe?.achievedWhen) ?? this.seriesOver() ?? this.work();
      default:
        return (
          this.abort() ??
          this.failedParts(isReaction) ??
          this.failedParts((_, { written, end }) => written?.critical === true && end?.kind === "unfilled") ??
          this.endedBy(recipe?.irrelevantWhen) ??
          this.endedBy(recipe?.unachievableWhen) ??
          this.failure() ??
          this.work() ??
          (isTask(step.path) && !step.start ? by(lossesOfAble(history, step.path, end)[0]) : undefined)
        );
    }
  }

  /** None, unless the condition had that value by then. */
  private grounds(condition: Condition | undefined, plan: StepState | undefined, value: boolean) {
    const judged = condition && plan && judge(this.history, condition, plan.path, { t: this.t, agent: this.end.agent });
    return judged?.value === value ? judged.grounds : [];
  }

  private needed(what: string, condition: Condition | undefined, plan: StepState | undefined, value: boolean) {
    const grounds = this.grounds(condition, plan, value);
    if (grounds.length === 0) return undefined;
    const isWritten = !this.history.isLone(plan!.path);
    const remark = isWritten ? `Its ${what} needed ${listOf(grounds.map(demand), value ? "and" : "or")}.` : undefined;
    return { remark, causes: causesOn(grounds) };
  }

  private ruledOut(): Explanation | undefined {
    return this.needed("start", this.step.written?.start, this.step.parent, false);
  }

  private success(): Explanation | undefined {
    const { history, step } = this;
    const own = this.needed("success", history.recipeOf(step.path)?.succeedWhen, step, true);
    const achieved = this.endedBy(history.recipeOf(step.path)?.achievedWhen);
    return own && achieved && achieved.causes[0]!.dueT < own.causes[0]!.dueT ? achieved : own;
  }

  /** Tasks end nothing else, so the goal's own steps may have failed besides. */
  private failure(): Explanation | undefined {
    const { history, step } = this;
    if (step.written?.series) return this.failedParts((path) => !isReaction(path));
    const own = this.needed("success", history.recipeOf(step.path)?.succeedWhen, step, false);
    const tasks = this.failedParts(isTask, true);
    return own && tasks ? { ...own, causes: [...own.causes, ...tasks.causes] } : (own ?? tasks);
  }

  private endedBy(condition: Condition | undefined): Explanation | undefined {
    const grounds = this.step.start ? this.grounds(condition, this.step, true) : [];
    return grounds[0] && { remark: `Its recipe ends it ${moment(grounds[0])}.`, causes: causesOn(grounds) };
  }

  private failedParts(test: (path: string, part: StepState) => boolean, tasks = false): Explanation | undefined {
    const ends = partsOf(this.history, this.step).flatMap((part) => {
      const { path } = part;
      const hasFailed = (part.status === "failure" || part.status === "dropped") && part.end!.t <= this.t;
      return hasFailed && isTask(path) === tasks && test(path, part) ? part.end! : [];
    });
    return ends.length > 0 ? { causes: latestFirst(causesIn(ends)) } : undefined;
  }

  private seriesOver(): Explanation | undefined {
    const { history, step, end } = this;
    if (!step.written?.series) return undefined;
    const until = [true, false].flatMap((value) => this.grounds(untilOf(step.written!), step.parent, value));
    const last = lastEndOf(
      history,
      partsOf(history, step).filter(({ path }) => !isReaction(path)),
      end,
    );
    return { causes: latestFirst([...causesOn(until), ...causesIn([last])]) };
  }

  private abort(): Explanation | undefined {
    const { history, step, end } = this;
    if (end.kind === "ended" && end.result !== "cancelled") return undefined;
    const aborts = history.index.all("commanded").filter(({ verb }) => verb === "abort");
    return by(aborts.find(({ t }) => t >= (step.startT ?? 0) && t <= end.t));
  }

  /** The first word of the end of the nearest plan around it that had one. */
  private cancellation(): Explanation | undefined {
    const { history, step, end } = this;
    const { index } = history;
    for (const path of lineage(step.path)) {
      const decides = (event: TraceEvent) =>
        DECISIONS.has(event.kind) && event.t <= end.t && (path !== step.path || outcomeOf(event) !== "cancelled");
      const decision = index.about(path).find(decides);
      if (decision) return by(decision);
    }
    const moved = index.lastBefore(index.about(step.path), end, ({ kind }) => kind === "reassigned");
    return this.abort() ?? by(moved);
  }

  private unwanted(): Explanation | undefined {
    const { history, step, end } = this;
    const contrary = (event: TraceEvent) =>
      event.kind === "believed" &&
      !!step.written?.onlyIf?.some(({ fact, is }) => fact === event.fact && is !== event.is);
    return by(history.index.lastBefore(history.index.concerning(end.agent), end, contrary));
  }

  /** The steps of a role are given up together, and it is the first of them that nobody could do. */
  private unfilled(): Explanation | undefined {
    const { history, step, end } = this;
    const before = step.start ? undefined : this.ruledOut();
    if (before?.causes.every(({ event }) => event.kind === "unfilled" && event.t === end.t)) return before;
    const within = this.failedParts((path, part) => part.end?.kind === "unfilled" && !isReaction(path));
    return within ?? by(lossOfHolder(history, step.path, end) ?? lossesOfAble(history, step.path, end)[0]);
  }

  private inability(): Explanation {
    const { history, step, end } = this;
    const repair = history.repairs.findLast(
      (it) => it.step === step.path && it.from === end.agent && it.cause.t <= end.t,
    );
    const mishap = repair?.cause === end || repair?.cause.kind === "ended" ? undefined : repair?.cause;
    return { causes: [...causesIn([mishap]), ...(this.work()?.causes ?? [])] };
  }

  /** The last stretch of the vehicle's work on it. */
  private work(): Explanation | undefined {
    const { step, end } = this;
    const span = step.attempts.find((attempt) => attempt.end === end)?.spans.findLast(isRunning);
    const cause: Cause | undefined = span && { event: span.began, dueT: end.t };
    return cause && { causes: [cause] };
  }
}
