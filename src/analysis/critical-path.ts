/** The chain of steps that set the mission's length: each is the last thing that the next one had to wait for. */
import type { AgentName, Condition, Step } from "../model/mission.js";
import { isReaction, parentPath, stepPath } from "../protocol/paths.js";
import type { History } from "../trace/history.js";
import { Evidence } from "./why/evidence.js";

export interface Link {
  readonly step: string;
  readonly agent: AgentName;
  readonly startT: number;
  readonly endT: number;
  /** From the end of the link before it, or from the order: delays in the recipe, messages, repairs. */
  readonly waitS: number;
}

interface Cause {
  readonly step: string | undefined;
  readonly delayS?: number;
}

/** Agents' clocks differ a little, so a cause may seem to come just after its effect. */
const SLACK_S = 0.05;

export function criticalPath(history: History): Link[] {
  const { mission, steps, plans, children, events, finish } = history;
  const written = new Map<string, Step>();
  for (const [path, { recipe }] of plans) {
    for (const step of recipe?.steps ?? []) written.set(stepPath(path, step.name), step);
  }
  const [evidence, works, seen] = [new Evidence(mission, events), worksIn(history), new Set<string>()];

  /** The steps that had decided a condition by then. */
  const deciding = (plan: string, condition: Condition | undefined, byT: number): Cause[] =>
    (condition ? evidence.judge(condition, plan, byT + SLACK_S).grounds : []).flatMap(({ leaf, cause, t }) =>
      leaf.kind === "step" && cause ? [{ step: stepPath(plan, leaf.step), delayS: t - cause.t }] : [],
    );
  const last = (causes: readonly Cause[], byT: number) => {
    let best: { step?: string; dueT: number } = { dueT: -Infinity };
    for (const { step, delayS = 0 } of causes) {
      const dueT = (steps.get(step ?? "")?.endT ?? Infinity) + delayS;
      if (dueT <= byT + SLACK_S && dueT > best.dueT && !seen.has(step!)) best = { step, dueT };
    }
    return best.step;
  };
  /** What a step waited for, what the plans round it waited for, and what its robot had to finish first. */
  const beginningOf = (path: string, byT: number) => {
    const causes: Cause[][] = [[{ step: works.get(path)?.before }]];
    for (let step = path, plan; (plan = parentPath(step)) !== undefined; step = plan) {
      const { start, cleanup } = written.get(step) ?? {};
      causes.push(deciding(plan, start, byT));
      if (cleanup) causes.push(deciding(plan, plans.get(plan)?.recipe?.succeedWhen, byT));
      // Instances that go one after another are numbered so.
      const kind = written.get(plan)?.series?.kind;
      if (kind === "repeat" || kind === "retry") causes.push([{ step: step.replace(/\d+$/, (n) => String(+n - 1)) }]);
    }
    return last(causes.flat(), byT);
  };
  const endingOf = (plan: string, byT: number) => {
    const { recipe } = plans.get(plan) ?? {};
    const { series } = written.get(plan) ?? {};
    const begun = (children.get(plan) ?? []).filter((step) => steps.get(step)!.startT !== undefined);
    const counts = (step: string) =>
      isReaction(step) ? steps.get(step)!.status === "failure" : !recipe || written.get(step)?.cleanup;
    const causes = [
      ...deciding(plan, recipe?.succeedWhen, byT),
      ...deciding(parentPath(plan)!, series && "until" in series ? series.until : undefined, byT),
      ...begun.filter(counts).map((step) => ({ step })),
    ];
    return (
      last(causes, byT) ??
      last(
        begun.map((step) => ({ step })),
        byT,
      )
    );
  };

  const chain: Omit<Link, "waitS">[] = [];
  for (let path = endingOf(mission.goal, finish?.t ?? Number.MAX_VALUE); path !== undefined;) {
    seen.add(path);
    const [{ startT, endT = 0 }, work] = [steps.get(path)!, works.get(path)];
    if (work) chain.push({ step: path, agent: work.agent, startT: work.startT, endT });
    const inner: string | undefined = !work && startT !== undefined ? endingOf(path, endT) : undefined;
    path = inner ?? beginningOf(path, work?.startT ?? endT);
  }
  return chain
    .reverse()
    .map((link, index) => ({ ...link, waitS: Math.max(0, link.startT - (chain[index - 1]?.endT ?? 0)) }));
}

/** For each basic step: its last performer, when that one began it, and what it had been working on before. */
function worksIn({ robots, steps }: History) {
  const works = new Map<string, { agent: AgentName; startT: number; before?: string }>();
  for (const { name, spans } of robots.values()) {
    let before: string | undefined;
    for (const { step, fromT, status } of spans) {
      if (status === "suspended") continue;
      if (works.get(step)?.agent !== name && steps.get(step)?.holders.includes(name)) {
        works.set(step, { agent: name, startT: fromT, before });
      }
      before = step;
    }
  }
  return works;
}
