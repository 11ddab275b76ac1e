/** Order: no step starts before its whistle and its start condition. A sub-plan's whistle is the start of its step. */
import { type History, isReaction, nameOf, type PlanLife } from "./history.js";
import { INSTANT_S, seconds, type Violation } from "./violation.js";

export function* order(history: History): Iterable<Violation> {
  for (const event of history.trace) {
    if (event.kind !== "started" && event.kind !== "whistle") continue;
    const [path, verb, plan] =
      event.kind === "started"
        ? [event.step, "started", history.plansAround(event)[0]]
        : [event.plan, "blew the whistle for", history.plansAround(event)[1]];
    const fault = plan && tooEarly(history, path, plan, event.t);
    if (fault) yield { promise: "order", t: event.t, message: `${event.agent} ${verb} ${path} ${fault}` };
  }
}

function tooEarly(history: History, path: string, plan: PlanLife, t: number): string | undefined {
  const before = (what: string, dueT: number) =>
    dueT > t + INSTANT_S ? `before ${what} (${dueT === Infinity ? "never" : `at ${seconds(dueT)}`})` : undefined;
  const name = nameOf(path);
  if (isReaction(path)) {
    const event = name.slice(0, name.indexOf("!"));
    return before(`anybody perceived ${event}`, history.eventT(event));
  }
  const step = history.stepOf(plan, name);
  if (!step) return `although no recipe established for ${plan.path} has that step`;
  return (
    before(`the whistle for ${plan.path}`, history.whistleT(plan.path)) ??
    (step.start && before("its start condition held", history.holdsT(step.start, plan.path)))
  );
}
