/** What a mission means, worked out in one process with no agents and no messages. It shares no logic with the kernel. */
import type { Mission, Step } from "../../../src/model/mission.js";
import type { Scenario } from "../../../src/model/scenario.js";
import { actionOf } from "../../../src/protocol/paths.js";
import type { Allocation } from "./allocation.js";
import { Knowledge } from "./knowledge.js";
import { nextOfSeries, outputsOfSeries } from "./series.js";
import { Node } from "./tree.js";

/** Every generated time is a multiple of this, so stepping is exact and there is no queue to get wrong. */
const TICK_MS = 250;
const LONGEST_QUIET_MS = 10_000;
const OUTCOMES = ["success", "failure", "dropped", "unneeded"];

export const evaluate = (mission: Mission, scenario: Scenario, allocation: Allocation) =>
  new Evaluation(mission, scenario, allocation).run();

class Evaluation {
  private readonly nodes: Node[] = [];
  private readonly known = new Knowledge();
  private readonly running = new Map<string, Node>();
  private readonly fired = new Set<object>();
  private readonly performances = new Map<string, number>();
  /** Two things raced within one instant, and either may win. */
  private unspecified?: string;
  /** A choice in the allocation that the mission does not allow. */
  private objection?: string;

  constructor(
    private readonly mission: Mission,
    private readonly scenario: Scenario,
    private readonly allocation: Allocation,
  ) {}

  run() {
    const { mission, known, nodes, running } = this;
    for (const [fact, { initially }] of mission.facts ?? [])
      if (initially !== undefined) known.believe(fact, initially);
    const root = this.build(mission.goal, { name: mission.goal }, undefined, []);
    Object.assign(root, { readyMs: 0, args: mission.args });
    for (let busyMs = 0; known.nowMs - busyMs < LONGEST_QUIET_MS; known.nowMs += TICK_MS) {
      this.results();
      do {
        this.decide();
        if (!root.outcome) this.starts();
      } while (!root.outcome && this.finish());
      if (root.outcome) break;
      for (const node of running.values()) node.workedMs += TICK_MS;
      if (running.size > 0 || nodes.some((node) => [node.endedMs, node.readyMs].includes(known.nowMs)))
        busyMs = known.nowMs;
    }
    if (nodes.some(({ step, performer, parent }: any) => step.uses && (!performer || parent.step.series?.together))) {
      const delayed = [...this.allocation.acquiredMs.values()].some(
        (atMs) => atMs % TICK_MS > 0 && atMs % TICK_MS <= 50,
      );
      if (delayed) this.unspecified = "a sub-team's resource passes on once its members have acknowledged the end";
    }
    const tied = ({ step, children, endedMs }: any) =>
      step.series?.kind === "repeat" &&
      step.series.until &&
      [...children.values()].some((round) => round.outputs && round.endedMs === endedMs);
    if (nodes.some(tied)) this.unspecified = "a round that gives its outputs just as the repetition is stopped";
    const { unspecified, objection } = this;
    const verdict = root.outcome === "unneeded" ? "failure" : root.outcome;
    return { verdict, endMs: root.endedMs, steps: nodes.filter((node) => node.performer), unspecified, objection };
  }

  private build(path: string, step: Step, parent: Node | undefined, rank: number[]): Node {
    const node = new Node(path, step, parent, rank);
    this.nodes.push(node);
    parent?.children.set(path.slice(parent.path.length + 1), node);
    const isBasic = this.scenario.actions.has(actionOf(step.name));
    if (step.series || (isBasic && !path.endsWith(`!${step.name}`))) return node;
    const plan = this.allocation.plans.get(path);

    node.recipe = plan && (isBasic ? alone(step) : this.mission.recipes.get(plan.recipe));
    for (const [i, inner] of node.recipe?.steps.entries() ?? []) {
      const child = this.build(`${path}/${inner.name}`, inner, node, [...rank, i]);
      const holder = plan.roles[inner.name]?.[0];

      Object.assign(child, { unfilled: !holder || child.lacksCritical, team: plan.roles[inner.name] ?? [] });
      if (!plan.joint.includes(inner.name)) child.performer = holder;
    }
    return node;
  }

  private results() {
    const { scenario, known } = this;
    for (const { event, atMs, payload, by } of scenario.events)
      if (atMs === known.nowMs) this.perceive(event, payload, by);
    for (const { fact, atMs, is } of scenario.facts ?? []) if (atMs === known.nowMs) known.believe(fact, is);
    for (const node of this.running.values()) {
      const script = scenario.actions.get(actionOf(node.step.name))!;
      for (const { event, afterMs, payload } of script.raises)
        if (afterMs === node.workedMs) this.perceive(event, payload, node.performer, node);
    }
    this.finish();
  }

  /** Ends the steps that have had their time, which may be none at all. Says whether there were any. */
  private finish(): boolean {
    const scriptOf = ({ step }: Node) => this.scenario.actions.get(actionOf(step.name))!;
    const done = [...this.running.values()].filter((node) => node.underWay && node.workedMs >= scriptOf(node).takesMs);
    for (const node of done) {
      node.outputs = scriptOf(node).outputs;
      this.end(node, node.result!);
    }
    return done.length > 0;
  }

  private perceive(event: string, payload: any, by?: string, during?: Node) {
    const thing = this.known.sight(event, payload, by, this.mission.sameWithinM?.get(event));
    for (const reaction of this.mission.reactions) {
      const host = during?.lineage.find(({ step, parent }) => step.name === reaction.during && !parent?.step.series);
      if (!host || reaction.when !== event || (reaction.each ? !thing : this.fired.has(reaction))) continue;
      this.fired.add(reaction);
      if (host.lineage.some(({ step }) => step.series)) this.unspecified = "a reaction during a repeated step";
      // One that is fired during a basic step outlives it, and ends with the plan.
      const path = `${host.path}/${event}${reaction.each ? `#${thing}` : ""}!${reaction.do}`;
      const args = Object.keys(payload ?? {}).map((name) => [name, { kind: "parameter", name }]);
      const plan = this.build(
        path,
        { name: reaction.do, args: Object.fromEntries(args) },
        host.performer ? host.parent : host,
        [-1, this.nodes.length],
      );
      Object.assign(plan, { host, readyMs: this.known.nowMs, args: payload });
      const level = 1 + (reaction.priority ?? 0);
      for (const node of this.nodes) if (node.lineage.includes(plan)) node.level = level;
    }
  }

  private end(node: Node, outcome: string) {
    const { known } = this;
    if (outcome === "success" && node.recipe) node.outputs = known.values(node.recipe.returns, node);
    if (outcome === "success" && node.step.series) node.outputs = outputsOfSeries(node);
    node.end(outcome, known.nowMs);
  }

  /** Decisions come in rounds, each made from what was known at its beginning. */
  private decide(passedOver: Node[] = []) {
    const { nodes, known } = this;
    for (let round = 0; ; round++) {
      for (const node of nodes.filter((node) => node.outcome === "success" && !node.told)) {
        node.told = true;
        for (const { fact, is } of node.step.makes ?? []) known.believe(fact, is);
      }
      const made = nodes
        .filter((node) => !node.outcome && !node.winding)
        .map((node) => [node, this.weigh(node)] as const);
      const due = made.filter(([, decision]) => decision?.length);
      if (due.length === 0) break;
      for (const [node, decision] of due.reverse()) {
        if (node.outcome || node.winding) continue;
        if (typeof decision !== "string") for (const bound of decision!) this.instantiate(node, bound);
        else if (decision === "ready") node.readyMs = known.nowMs;
        else this.end(node, decision);
        if (
          node.step.start &&
          !node.unfilled &&
          node.dueMs === undefined &&
          (decision === "unneeded" || (decision === "dropped" && round > 0))
        )
          passedOver.push(node);
      }
    }
    for (const node of passedOver) {
      const { failure, without } = known.causes(node.step.start!, node.parent!);
      if (failure && without) this.unspecified = "dropped or unneeded";
    }

    for (const { dueMs, windingMs, winding, children } of nodes) {
      const cleansUp = [...children.values()].some(({ step }) => step.cleanup);
      if (cleansUp && winding === "cancelled" && dueMs === windingMs) this.unspecified = "a whistle at a cancellation";
    }

    const overdue = ({ dueMs, step }: Node) => known.nowMs === dueMs! + step.deadlineMs!;
    const doomed = nodes.flatMap((node) => {
      if (node.host && node.endedMs === known.nowMs && node.outcome === "failure") return [node.host];
      return overdue(node) ? [node] : [];
    });
    for (const node of doomed) {
      if (node.windingMs === known.nowMs && node.winding !== "failure") this.unspecified = "a result at its doom";
      if (node.winding) continue;
      node.end("failure", known.nowMs);
      this.decide(passedOver);
    }
  }

  /** What becomes of it now: it is ready, it ends, or it gains instances. */
  private weigh(node: Node): string | object[] | undefined {
    const { known } = this;
    const { parent, step, recipe } = node;
    if (node.underWay) {
      if (step.series) return nextOfSeries(node, known);
      if (node.performer) return undefined;
      return recipe ? this.judge(node, recipe) : "failure";
    }
    if (!node.hasTurn) return undefined;
    if (node.unfilled) return step.worthMs === undefined ? "failure" : "unneeded";
    const due = step.start ? known.truth(step.start, parent!) : true;
    if (due === false) return known.causes(step.start!, parent!).failure ? "dropped" : "unneeded";
    if (!due) return undefined;
    node.dueMs ??= known.nowMs;
    if (step.series?.kind === "repeat" && step.series.until && known.truth(step.series.until, parent!))
      return "success";
    node.allowed ??= known.holds(step.onlyIf);
    if (!node.allowed) return node.allowed === false ? "unneeded" : undefined;
    node.args = known.values(step.args, parent!, node.bound);
    if (Object.values(node.args).includes(undefined)) return "failure";
    if (node.performer) return "ready";
    const guarded = [...this.mission.recipes.values()].find(
      ({ achieves, onlyIf }) => onlyIf && achieves.includes(step.name),
    );
    if (guarded && !step.series) {
      node.guardHeld ??= known.holds(guarded.onlyIf);
      if (node.guardHeld === undefined) this.unspecified = "a recipe's guard is unknown";
      else if (recipe && node.guardHeld !== (recipe === guarded))
        this.objection ??= `${node.path} has recipe ${recipe?.name}`;
    }
    return this.mayBegin(node) ? "ready" : undefined;
  }

  private judge(plan: Node, recipe): string | undefined {
    const { known } = this;
    const verdict = known.truth(recipe.succeedWhen, plan);
    const endings = { success: recipe.achievedWhen, failure: recipe.unachievableWhen, unneeded: recipe.irrelevantWhen };
    const steps = [...plan.children.values()];
    const lacking = plan.lacksCritical;
    const ending = lacking
      ? "failure"
      : Object.keys(endings).find((key) => endings[key] && known.truth(endings[key], plan));
    if (!ending) return verdict === undefined ? undefined : verdict ? "success" : "failure";
    if (
      verdict !== undefined ||
      (!lacking &&
        steps.some(
          (step) => step.endedMs === known.nowMs || (!step.winding && OUTCOMES.includes(this.weigh(step) as string)),
        ))
    ) {
      this.unspecified = "two endings of one plan";
    }
    return ending;
  }

  private instantiate(series: Node, bound: object) {
    const { item } = series.step.series!;
    const path = `${series.path}/${actionOf(series.path)}#${series.children.size + 1}`;
    const node = this.build(path, item, series, [...series.rank, series.children.size]);
    Object.assign(node, { bound, level: series.level });
    for (const inner of this.nodes) if (inner.lineage.includes(node)) inner.level = series.level;
    // If the team never gave it out, it is expected of nobody, and so is found to be missing.
    if (!item.series && this.scenario.actions.has(item.name)) node.performer = "nobody";
  }

  /** Who wins a resource is the team's choice, but none may lie idle while it is wanted. */
  private mayBegin(node: Node): boolean {
    const { step } = node;
    const { known, allocation } = this;
    if (!known.holds(step.needs)) return false;
    // A crew that works together takes its members' units at once.
    const has = ({ path, parent }: any) =>
      allocation.acquiredMs.get(parent?.step.series?.together ? parent.path : path)! <= known.nowMs;
    return (
      has(node) ||
      (step.uses ?? []).every((resource) => {
        const holders = this.nodes.filter((other) => other.step.uses?.includes(resource) && has(other));
        // A joint step is weighed in rounds, when a unit that is about to pass to another may seem to be free.
        const held = holders.filter((other) => !other.outcome || (!other.performer && other.endedMs === known.nowMs));
        return held.length < this.mission.resources!.get(resource)!;
      })
    );
  }

  private starts() {
    const { nodes, known, running } = this;
    for (const { atMs, path, to, place } of this.allocation.allotments) {
      const node = nodes.find((node) => node.path === path && node.performer && node.startedMs === undefined);
      if (!node || atMs !== known.nowMs || node.outcome) continue;
      Object.assign(node, {
        performer: to,
        rank: [...node.parent!.rank, place],
        readyMs: node.readyMs === undefined ? undefined : atMs,
      });
    }
    for (const agent of [...this.mission.agents.keys(), "nobody"]) {
      const mine = nodes.filter((node) => node.performer === agent);
      const cast = nodes.filter((node) => node.performer === agent || node.team.includes(agent));
      const engaged = cast.filter(
        (node) => !node.parent!.outcome && node.lineage.some((plan) => plan.host && !plan.outcome),
      );
      const hosted = nodes.filter(({ host, outcome }) => !outcome && host?.performer === agent && !host.outcome);
      const level = Math.max(0, ...[...engaged, ...hosted].map((node) => node.level));
      const free = mine.filter((node) => node.underWay && node.level >= level);
      const begun = free.filter((node) => node.startedMs !== undefined);
      const queue = begun.length > 0 ? begun : free.filter((node) => this.mayBegin(node));
      const next = queue.find((node) => queue.every((other) => other === node || this.earlier(node, other) < 0));
      if (!next && queue.length > 0) this.unspecified = "instances and other steps that each come before another";
      if (next) running.set(agent, next);
      else running.delete(agent);
      if (!next || next.startedMs !== undefined) continue;
      next.startedMs = known.nowMs;
      this.checkMembers(next);
      const action = actionOf(next.step.name);
      const [script, count] = [this.scenario.actions.get(action)!, this.performances.get(action) ?? 0];
      this.performances.set(action, count + 1);
      next.result = script.first?.[count] ?? script.result;
      if (
        script.first &&
        nodes.some((other) => other !== next && other.step.name === action && other.underWay && other.performer)
      ) {
        this.unspecified = "which performance is the first";
      }
    }
    for (const crew of nodes.filter((node: any) => node.underWay && node.step.series?.together)) {
      const atWork = [...crew.children.values()].map(
        (member) => member.outcome || running.get(member.performer!) === member,
      );
      // Members give their word one after another, and one with other work at hand may have begun it by then.
      const members = [...crew.children.values()].filter(({ startedMs }) => startedMs === known.nowMs);
      const tempted = nodes.some(
        (node) =>
          node.underWay && node.parent !== crew && members.some(({ performer }) => performer === node.performer),
      );
      if (tempted || !atWork.every(Boolean)) this.unspecified = "a crew with a member that has other work";
    }
  }

  /** No agent does the work of two members of a crew, however often that work is repeated. */
  private checkMembers(begun: Node) {
    for (let member = begun; member.parent?.step.series; member = member.parent) {
      const crew = member.parent;
      if (crew.step.series!.kind !== "crew") continue;
      const others = this.nodes.filter(({ lineage }) => lineage.includes(crew) && !lineage.includes(member));
      if (others.some(({ performer, startedMs }) => startedMs !== undefined && performer === begun.performer))
        this.objection ??= `${begun.performer} does the work of two members of ${crew.path}`;
    }
  }

  private earlier(a: Node, b: Node) {
    const depth = a.rank.findIndex((place, i) => place !== b.rank[i]);
    const byRank = a.rank[depth]! - b.rank[depth]!;
    // One instance of a series is seen through before the next is begun.
    const instances = a.parent !== b.parent && a.lineage.find((plan) => b.lineage.includes(plan))!.step.series;
    // Which of those that are themselves repeated comes first is part of sharing them out.
    const turnOf = ({ path }: Node) => this.allocation.turns.get(path) ?? 1e9;
    const byTurn = instances && instances.item.series ? turnOf(a) - turnOf(b) : 0;
    return b.priority - a.priority || byTurn || (instances ? byRank : a.readyMs! - b.readyMs!) || byRank;
  }
}

/** The plan of a reaction that is a basic action. */
function alone(step: Step): any {
  return { steps: [step], succeedWhen: { kind: "step", step: step.name, on: "success", delayMs: 0 } };
}
