/**
 * What a mission means, worked out in one process with no agents and no messages. It shares no code with the kernel,
 * and takes from a run only which recipe each plan has and who holds each step.
 */
import type { Condition, Mission, Step } from "../../src/language/model.js";
import type { Scenario } from "../../src/language/scenario-model.js";

export type Allocation = Map<
  string,
  { recipe: string; roles: Record<string, readonly string[]>; joint: readonly string[] }
>;

/** A step, the plan that performs it, or both. */
interface Node {
  path: string;
  step: Step;
  parent?: Node;
  /** Its place in SUBACTIONS, at each level. */
  rank: number[];
  unfilled: boolean;
  performer?: string;
  children?: Map<string, Node>;
  succeedWhen?: Condition;
  isReaction?: boolean;
  /** When its start condition came to hold. For a plan, its whistle. */
  readyMs?: number;
  startedMs?: number;
  workedMs: number;
  outcome?: string;
  endedMs?: number;
}

export function evaluate(mission: Mission, scenario: Scenario, allocation: Allocation) {
  const nodes: Node[] = [];
  const happened = new Map<string, number>();
  const running = new Map<string, Node>();
  const fired = new Set<object>();
  let nowMs = 0;
  /** Two things raced within one instant, and either may win. */
  let unspecified = false;

  function build(path: string, step: Step, parent: Node | undefined, rank: number[], performer?: string): Node {
    const plan = performer ? undefined : allocation.get(path);
    const node: Node = { path, step, parent, rank, performer, unfilled: !performer && !plan, workedMs: 0 };
    nodes.push(node);
    if (!plan) return node;
    const recipe = mission.recipes.get(plan.recipe)!;
    node.succeedWhen = recipe.succeedWhen;
    node.children = new Map();
    for (const [i, child] of recipe.steps.entries()) {
      const holder = plan.joint.includes(child.name) ? undefined : plan.roles[child.name]?.[0];
      node.children.set(child.name, build(`${path}/${child.name}`, child, node, [...rank, i], holder));
    }
    return node;
  }

  const sinceMs = (leaf: Condition, plan: Node) =>
    leaf.kind === "step"
      ? plan.children!.get(leaf.step)!.endedMs
      : leaf.kind === "event"
        ? happened.get(leaf.event)
        : plan.readyMs;

  function truth(condition: Condition, plan: Node): boolean | undefined {
    if ("parts" in condition) {
      const values = condition.parts.map((part) => truth(part, plan));
      const decisive = condition.kind === "any";
      return values.includes(decisive) ? decisive : values.includes(undefined) ? undefined : !decisive;
    }
    const fromMs = sinceMs(condition, plan);
    if (fromMs === undefined) return undefined;
    if (condition.kind === "step" && condition.on !== "stop") {
      const { outcome } = plan.children!.get(condition.step)!;
      if ((outcome === "dropped" ? "failure" : outcome) !== condition.on) return false;
    }
    return nowMs >= fromMs + condition.delayMs || undefined;
  }

  /** Of a false condition: whether a failure is among the causes, and whether it would be false without any. */
  function causes(condition: Condition, plan: Node): { failure: boolean; without: boolean } {
    if ("parts" in condition) {
      const parts = condition.parts.filter((part) => truth(part, plan) === false).map((part) => causes(part, plan));
      const without = condition.kind === "all" ? parts.some((c) => c.without) : parts.every((c) => c.without);
      return { failure: parts.some((c) => c.failure), without };
    }
    const failure = ["failure", "dropped"].includes(plan.children!.get((condition as any).step)!.outcome!);
    return { failure, without: !failure };
  }

  const inside = (node: Node, plan: Node) => node.path.startsWith(`${plan.path}/`);
  const live = () => nodes.filter((node) => !node.outcome);
  const underWay = (node: Node | undefined) => node && node.readyMs !== undefined && !node.outcome;

  function end(node: Node, outcome: string) {
    if (node.outcome) return;
    Object.assign(node, { outcome, endedMs: nowMs });
    // A reaction that was fired during a basic step outlives it, and ends with the plan.
    if (node.performer) return;
    for (const other of live()) if (inside(other, node)) Object.assign(other, { outcome: "cancelled", endedMs: nowMs });
  }

  function perceive(event: string, during: Node) {
    if (!happened.has(event)) happened.set(event, nowMs);
    for (const reaction of mission.reactions) {
      let host: Node | undefined = during;
      while (host && host.step.name !== reaction.during) host = host.parent;
      if (!host || reaction.when !== event || fired.has(reaction)) continue;
      fired.add(reaction);
      const plan = build(`${host.path}/${event}!${reaction.do}`, { name: reaction.do }, host, [-1]);
      Object.assign(plan, { isReaction: true, readyMs: nowMs });
    }
  }

  function results() {
    for (const { event, atMs } of scenario.events) if (atMs === nowMs) happened.set(event, nowMs);
    for (const node of running.values()) {
      const script = scenario.actions.get(node.step.name)!;
      for (const { event, afterMs } of script.raises) if (afterMs === node.workedMs) perceive(event, node);
      if (node.workedMs === script.takesMs) end(node, script.result);
    }
  }

  /** One round: every decision that follows from what was known at its beginning. */
  function decisions(): [Node, string][] {
    const made: [Node, string][] = [];
    for (const node of live()) {
      const { parent, step } = node;
      if (node.readyMs === undefined && underWay(parent)) {
        const due = step.start ? truth(step.start, parent!) : true;
        if (node.unfilled) made.push([node, "failure"]);
        else if (due) made.push([node, "ready"]);
        else if (due === false) made.push([node, causes(step.start!, parent!).failure ? "dropped" : "unneeded"]);
      } else if (underWay(node) && !node.performer) {
        const verdict = node.unfilled ? false : truth(node.succeedWhen!, node);
        if (verdict !== undefined) made.push([node, verdict ? "success" : "failure"]);
      }
    }
    return made;
  }

  function decide() {
    const passedOver: Node[] = [];
    for (let round = 0, made = decisions(); made.length > 0; round++, made = decisions()) {
      for (const [node, decision] of made.reverse()) {
        if (decision === "ready") node.readyMs = nowMs;
        else end(node, decision);
        if (decision === "unneeded" || (decision === "dropped" && round > 0)) passedOver.push(node);
      }
    }
    for (const node of passedOver) {
      const { failure, without } = causes(node.step.start!, node.parent!);
      if (failure && without) unspecified = true;
    }
    for (const node of nodes) {
      if (!node.isReaction || node.endedMs !== nowMs || node.outcome !== "failure") continue;
      if (node.parent!.outcome === "success") unspecified = true;
      if (node.parent!.outcome) continue;
      end(node.parent!, "failure");
      decide();
    }
  }

  function earlier(a: Node, b: Node) {
    const level = a.rank.findIndex((place, i) => place !== b.rank[i]);
    return a.readyMs! - b.readyMs! || a.rank[level]! - b.rank[level]!;
  }

  function starts() {
    for (const agent of mission.agents.keys()) {
      const mine = nodes.filter((node) => node.performer === agent);
      const reaction = nodes.find(
        (plan) => plan.isReaction && underWay(plan) && mine.some((node) => inside(node, plan)),
      );
      const free = mine.filter((node) => underWay(node) && (!reaction || inside(node, reaction))).sort(earlier);
      const next = free.find((node) => node.startedMs !== undefined) ?? free[0];
      if (next) running.set(agent, next);
      else running.delete(agent);
      if (next) next.startedMs ??= nowMs;
    }
  }

  const root = build(mission.goal, { name: mission.goal }, undefined, []);
  root.readyMs = 0;
  // Every generated time is a multiple of this, so stepping is exact and there is no queue to get wrong.
  const TICK_MS = 250;
  const LONGEST_QUIET_MS = 10_000;
  for (let busyMs = 0; nowMs - busyMs < LONGEST_QUIET_MS; nowMs += TICK_MS) {
    results();
    decide();
    if (root.outcome) break;
    starts();
    for (const node of running.values()) node.workedMs += TICK_MS;
    if (running.size > 0 || nodes.some((node) => node.endedMs === nowMs || node.readyMs === nowMs)) busyMs = nowMs;
  }
  return { verdict: root.outcome, endMs: root.endedMs, steps: nodes.filter((node) => node.performer), unspecified };
}
