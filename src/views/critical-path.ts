/** The chain of steps that set the mission's length: each is the last thing that the next one had to wait for. */
import { Facts } from "../analysis/why-facts.js";
import type { AgentName, Condition } from "../language/model.js";
import { isReaction, parentPath, stepPath } from "../protocol/paths.js";
import type { History } from "./history.js";

export interface Link {
  readonly step: string;
  readonly agent: AgentName;
  readonly startT: number;
  readonly endT: number;
  /** From the end of the link before it, or from the order: delays in the recipe, messages, repairs. */
  readonly waitS: number;
}

/** Agents' clocks differ a little, so a cause may seem to come just after its effect. */
const SLACK_S = 0.05;

export function criticalPath({ mission, steps, plans, children, robots, events, finish }: History): Link[] {
  const starts = new Map<string, Condition | undefined>();
  for (const [path, { recipe }] of plans) {
    for (const { name, start } of recipe?.steps ?? []) starts.set(stepPath(path, name), start);
  }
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

  const seen = new Set<string>();
  const facts = new Facts(mission, events);
  /** The steps that had decided a condition by then. */
  const named = (plan: string, condition: Condition | undefined, byT: number) =>
    (condition ? facts.judge(condition, plan, byT + SLACK_S).grounds : []).flatMap(({ leaf, cause, t }) =>
      leaf.kind === "step" && cause ? [{ step: stepPath(plan, leaf.step), delayMs: (t - cause.t) * 1000 }] : [],
    );
  const last = (causes: readonly { step: string | undefined; delayMs?: number }[], byT: number) => {
    let best: { step?: string; dueT: number } = { dueT: -Infinity };
    for (const { step, delayMs = 0 } of causes) {
      const dueT = (steps.get(step ?? "")?.endT ?? Infinity) + delayMs / 1000;
      if (dueT <= byT + SLACK_S && dueT > best.dueT && !seen.has(step!)) best = { step, dueT };
    }
    return best.step;
  };
  /** What a step waited for, what the plans round it waited for, and what its robot had to finish first. */
  const causesOf = (path: string, byT: number) => {
    const causes: { step: string | undefined; delayMs?: number }[] = [{ step: works.get(path)?.before }];
    for (let step = path, plan; (plan = parentPath(step)) !== undefined; step = plan) {
      causes.push(...named(plan, starts.get(step), byT));
    }
    return causes;
  };
  const endingOf = (plan: string, byT: number) => {
    const reactions = (children.get(plan) ?? []).filter(
      (path) => isReaction(path) && steps.get(path)!.status === "failure",
    );
    const deciding = named(plan, plans.get(plan)?.recipe?.succeedWhen, byT);
    const all = (children.get(plan) ?? []).filter((step) => works.has(step)).map((step) => ({ step }));
    return last([...deciding, ...reactions.map((step) => ({ step }))], byT) ?? last(all, byT);
  };

  const chain: Omit<Link, "waitS">[] = [];
  for (let path = endingOf(mission.goal, finish?.t ?? Number.MAX_VALUE); path !== undefined;) {
    seen.add(path);
    const [{ startT, endT = 0 }, work] = [steps.get(path)!, works.get(path)];
    if (work) chain.push({ step: path, agent: work.agent, startT: work.startT, endT });
    const inner: string | undefined = !work && startT !== undefined ? endingOf(path, endT) : undefined;
    const byT = work?.startT ?? endT;
    path = inner ?? last(causesOf(path, byT), byT);
  }
  return chain
    .reverse()
    .map((link, index) => ({ ...link, waitS: Math.max(0, link.startT - (chain[index - 1]?.endT ?? 0)) }));
}
