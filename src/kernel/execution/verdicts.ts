/** How a plan's leader knows that the plan has an outcome: by its recipe's conditions, or by the rules of its series. */
import { append } from "../../model/graph.js";
import type { Condition, Series } from "../../model/mission.js";
import { listOf } from "../../model/names.js";
import type { Value } from "../../model/value.js";
import { actionOf, instanceOf, nameOf, parentPath } from "../../protocol/paths.js";
import type { Result } from "../../protocol/records.js";
import { goesOn, isTogether, leastOf, periodMsOf } from "../clauses/series.js";
import { firstFailures, withTasks } from "../clauses/tasks.js";
import type { Views } from "../consensus/views.js";
import type { Context } from "../context.js";
import type { Conclusion } from "../plan.js";
import { isFailure } from "../recipe-graph.js";
import type { Outbox } from "../transport/outbox.js";
import type { Intention } from "./intention.js";
import type { Knowledge } from "./knowledge.js";
import type { Watches } from "./watch.js";

type Judge = () => Conclusion | undefined;

export class Verdicts {
  constructor(
    private readonly context: Context,
    private readonly outbox: Outbox,
    private readonly views: Views,
    private readonly knowledge: Knowledge,
  ) {}

  /** `markDirty` is called whenever the answer may have changed. */
  judgeOf(intention: Intention, watches: Watches, markDirty: () => void): Judge {
    const { series, record } = intention.plan;
    if (series) return this.judgeSeries(intention, series, watches, markDirty);
    const judge = this.judgeRecipe(intention, watches, markDirty);
    return this.context.mission.accepts && record.parent === undefined ? () => withTasks(judge(), record.tasks) : judge;
  }

  private judgeRecipe(intention: Intention, watches: Watches, markDirty: () => void): Judge {
    const { recipe } = intention.plan.graph;
    const { succeedWhen, achievedWhen, unachievableWhen, irrelevantWhen, returns, persistent } = recipe;
    const success = (intention.success = watches.add(succeedWhen, markDirty));
    const [achieved, unachievable, irrelevant] = [achievedWhen, unachievableWhen, irrelevantWhen].map(
      (each) => each && watches.add(each, markDirty),
    );
    return () => {
      const won = [success, achieved].find((watch) => watch?.value);
      if (won)
        return {
          outcome: "success",
          because: listOf(won.describe()),
          outputs: this.knowledge.values(intention.plan, returns),
        };
      if (irrelevant?.value)
        return { outcome: "unneeded", because: `it became irrelevant: ${listOf(irrelevant.describe())}` };
      if (unachievable?.value)
        return {
          outcome: "failure",
          because: `${persistent ? "" : "it became unachievable: "}${listOf([...new Set(unachievable.describe())])}`,
        };
      if (success.value !== false || persistent) return undefined;
      const first = firstFailures(intention.plan, (step) => this.knowledge.outcome(intention.plan, step));
      return { outcome: "failure", because: first ?? listOf(success.describe()) };
    };
  }

  private judgeSeries(intention: Intention, series: Series, watches: Watches, markDirty: () => void): Judge {
    const { plan } = intention;
    const { roles, series: progress } = plan.record;
    const action = actionOf(plan.id);
    const over = (intention.success = watches.add(plan.graph.recipe.succeedWhen, markDirty));
    const results = (): Result[] => roles.flatMap(({ name }) => this.knowledge.outcome(plan, name) ?? []);
    const successes = roles.map(({ name }): Condition => ({ kind: "step", step: name, on: "success", delayMs: 0 }));

    if (series.kind === "each" || series.kind === "crew") {
      const least = leastOf(series);
      const { made = 0, succeeded = 0, failed = 0 } = progress ?? {};
      const enough =
        least === undefined
          ? undefined
          : watches.add({ kind: "any", least: least - succeeded, parts: successes }, markDirty);
      markDirty();
      return () => {
        const settled = progress?.sealed && (over.value || enough?.value === false);
        // A crew that may lose members is not over while the rest are still at work.
        const early = enough?.value && !(isTogether(series) && series.least !== undefined);
        if (!early && !settled) return undefined;
        const done = results().filter(({ outcome }) => outcome === "success");
        const success = enough
          ? enough.value === true
          : failed === 0 && !results().some(({ outcome }) => isFailure(outcome));
        const because =
          made === 0
            ? "there was no call for it"
            : `${succeeded + done.length} of its ${made} instances of ${action} succeeded`;
        if (!success) return { outcome: "failure", because };
        return {
          outcome: "success",
          because,
          outputs:
            series.kind === "crew" && !series.together
              ? done[0]?.outputs
              : gather([...(plan.record.gathered ?? []), ...done]),
        };
      };
    }

    const made = progress?.made ?? 0;
    const nextMs = (roles.at(-1)?.instance?.atMs ?? 0) + periodMsOf(series);
    if (nextMs > this.context.nowMs) watches.at(nextMs, markDirty);
    return () => {
      const last = over.value ? results().at(-1) : undefined;
      if (!last) return undefined;
      const failed = isFailure(last.outcome);
      if (!goesOn(series, made, last, failed)) {
        const because = `${series.kind === "retry" ? "attempt" : "round"} ${made} of ${action} ${failed ? "failed" : "was the last"}`;
        return {
          outcome: failed ? "failure" : series.kind === "retry" ? last.outcome : "success",
          because,
          outputs: last.outputs,
        };
      }
      if (this.context.nowMs >= nextMs) this.extend(plan.id, made, false);
      return undefined;
    };
  }

  /** Asks for one more instance, or says that there are to be no more. */
  extend(plan: string, made: number, seal: boolean): void {
    const token = this.views.plan(parentPath(plan))?.roleOf(nameOf(plan))?.tenure ?? 0;
    const message = { type: "extend", plan, tenure: token, made, seal } as const;
    this.outbox.ask({ topic: plan, slot: "extend", edition: `${made} ${token} ${seal}`, message });
  }
}

/** Each output as a list, in the order of the instances. */
function gather(results: readonly Pick<Result, "step" | "outputs">[]): Record<string, Value[]> | undefined {
  const lists = new Map<string, Value[]>();
  for (const { outputs = {} } of results.toSorted((a, b) => (instanceOf(a.step) ?? 0) - (instanceOf(b.step) ?? 0)))
    for (const [name, value] of Object.entries(outputs)) append(lists, name, value);
  return lists.size > 0 ? Object.fromEntries(lists) : undefined;
}
