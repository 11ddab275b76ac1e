/** Order: no step starts before its whistle and its start condition. A sub-plan's whistle is the start of its step. */
import { actionOf, isReaction } from "../../protocol/paths.js";
import type { History, PlanLife } from "./history.js";
import { INSTANT_S, seconds, type Violation } from "./violation.js";

export function* order(history: History): Iterable<Violation> {
  for (const event of history.trace) {
    if (event.kind !== "started" && event.kind !== "whistle") continue;
    const [path, verb, plan] =
      event.kind === "whistle"
        ? [event.plan, "blew the whistle for", history.plansAround(event)[1]]
        : [event.step, "started", history.plansAround(event)[0]];
    const fault = plan && tooEarly(history, path, plan, event.t);
    if (fault) yield { promise: "order", t: event.t, message: `${event.agent} ${verb} ${path} ${fault}` };
  }
}

function tooEarly(history: History, path: string, plan: PlanLife, t: number): string | undefined {
  const before = (what: string, dueT: number) =>
    dueT > t + INSTANT_S ? `before ${what} (${dueT === Infinity ? "never" : `at ${seconds(dueT)}`})` : undefined;
  if (isReaction(path)) {
    const event = path.slice(plan.path.length + 1, path.lastIndexOf("!"));
    return before(`anybody perceived ${event}`, history.eventT(event));
  }
  const step = history.stepOf(plan, actionOf(path));
  if (!step) return `although no recipe established for ${plan.path} has that step`;
  return (
    before(`the whistle for ${plan.path}`, history.whistleT(plan.path)) ??
    (step.start && before("its start condition held", history.holdsT(step.start, plan.path)))
  );
}
