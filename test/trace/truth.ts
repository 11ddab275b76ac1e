/** Holds the model of a run against the simulator's own state, which no trace has a part in. */
import { planOf } from "../../src/kernel/plan.js";
import { ALONE } from "../../src/kernel/recipe-index.js";
import { isReaction, lineage, stepPath } from "../../src/protocol/paths.js";
import { World } from "../../src/sim/simulate.js";
import { RandomSource } from "../../src/sim/stress/random.js";
import { History, isOpen } from "../../src/trace/history.js";
import { runningSpanOf } from "../../src/trace/robots.js";
import type { Case } from "../property/trial.js";

export type Tally = (what: string) => void;

/** Looks at random moments, a few times a second. Gives the first thing that the model has wrong. */
export function firstUntruth(made: Case, tally: Tally): string | undefined {
  const history = new History(made.mission);
  const world = new World({ ...made, onEvent: (event) => history.note(event) });
  const dice = new RandomSource(made.seed);
  let momentMs = dice.int(0, 400);
  while (world.advance()) {
    if (world.schedule.nextMs <= momentMs) continue;
    const [untruth] = [...ofBodies(world, history, tally), ...new Ledger(world, history, tally).untruths()];
    if (untruth) return `at ${world.schedule.nowMs} ms, ${untruth}`;
    const isQuiet = world.schedule.nowMs / 1000 - history.t > 2;
    momentMs = world.schedule.nowMs + dice.int(1, isQuiet ? 20_000 : 600);
  }
}

const robotsOf = (world): any[] => [...world.robots.values()];
const dispatcherOf = (robot) => robot?.host?.kernel.incarnation.dispatcher;

function* ofBodies(world: World, history: History, tally: Tally) {
  for (const robot of robotsOf(world)) {
    const { name, host, awake, scripted } = robot;
    // A vehicle goes on for a moment after its agent's crash, and may finish while its agent is frozen.
    const step = !host
      ? undefined
      : awake || scripted.results.size > 0
        ? host.kernel.status().running
        : scripted.running?.goal.step;
    const shown = runningSpanOf(history.robots.get(name)!)?.step;
    if (shown !== step && (awake || !host || shown)) yield `${name} runs ${step}, and is shown running ${shown}`;
    const { status, holders } = history.steps.get(step) ?? {};
    if (awake && step && (status !== "running" || holders![0] !== name))
      yield `${step} runs on ${name}, not ${status} on ${holders}`;
    if (step) tally("running steps");
  }
  for (const { path, status, joint, holders } of history.steps.values())
    if (status === "running" && !joint && runningSpanOf(history.robots.get(holders[0]!)!)?.step !== path)
      yield `${path} is shown running on ${holders}`;
}

/** What the team has committed, and what each step's holder knows besides. */
class Ledger {
  private readonly state;

  constructor(
    private readonly world,
    private readonly history: History,
    private readonly tally: Tally,
  ) {
    const consensuses = robotsOf(world).flatMap((robot) => dispatcherOf(robot)?.consensus ?? []);
    const term = Math.max(...consensuses.map(({ election }) => election.term));
    this.state = consensuses.find(({ election, leader }) => leader && election.term === term)?.leader.ledger
      .committedState;
  }

  *untruths() {
    const { state, history, tally } = this;
    for (const record of history.finish ? [] : (state?.plans.values() ?? [])) {
      const { id } = record;
      if (!this.lasts(id) || !this.isTold(id)) continue;
      const steps = this.stepsOf(record);
      for (const { path, role, outcome, isKnownOpen } of steps) {
        const { status, holders } = history.steps.get(path) ?? { status: "unknown", holders: [] };
        if (outcome && status !== outcome) yield `${path} has ended as ${outcome}, and is shown ${status}`;
        if (isKnownOpen && !isOpen(status as any)) yield `${path} has not ended, and is shown ${status}`;
        if (!outcome && role.state === "held" && holders[0] !== role.holder)
          yield `${path} is ${role.holder}'s, not ${holders}'s`;
        if (outcome || isKnownOpen) tally(outcome ? "ended steps" : "open steps");
        if (role.moved?.from) tally("moved steps");
      }
      const lost = history.members(id).find((name) => !this.isThere(name));
      if (lost) yield `${id} is shown with ${lost}, which is lost`;
      const members = this.membersOf(record);
      if (!members) continue;
      tally("teams");
      const [real, shown] = [members, history.members(id)].map((names) => [...new Set(names)].sort().join());
      if (real !== shown) yield `${id} has ${real}, and is shown with ${shown}`;
    }
  }

  /** A plan is in the trace once its leader has heard that it is committed, and a series once it has instances. */
  private isTold(id: string): boolean {
    const { series } = this.state.plans.get(id);
    const plan = this.history.plans.get(id);
    return (series ? plan : plan?.established) !== undefined;
  }

  /** Whether neither it nor a plan around it is known by anybody to be over. */
  private lasts(id: string): boolean {
    const isOver = (path) => {
      const { end, ending } = this.state.plans.get(path) ?? {};
      return (
        end ||
        ending ||
        robotsOf(this.world).some((robot) => dispatcherOf(robot)?.executor.intentions.all.get(path)?.conclusion)
      );
    };
    return !lineage(id).some((path) => isOver(path) || (this.state.plans.has(path) && this.stepAt(path)?.outcome));
  }

  private stepAt(path: string) {
    const parent = this.state.plans.get(lineage(path)[1]);
    return isReaction(path) || !parent ? undefined : this.stepsOf(parent).find((step) => step.path === path);
  }

  private stepsOf(record) {
    const plan: any = planOf(this.history.mission, record);
    return [...(plan?.graph.steps.keys() ?? [])].flatMap((name) => {
      const [path, role] = [stepPath(record.id, name), plan.roleOf(name)];
      // An instance is told of once it is given out.
      if (role.instance && role.state === "vacant" && !role.moved?.from) return [];
      const robot = role.state === "held" ? this.world.robots.get(role.holder) : undefined;
      const { knowledge, goals } = dispatcherOf(robot)?.executor ?? {};
      const end = this.state.plans.get(path)?.end?.outcome;
      const outcome =
        plan.results.get(name)?.outcome ??
        knowledge?.outcome(plan, name)?.outcome ??
        goals?.performed.get(path)?.result;
      return { path, role, outcome, isKnownOpen: !outcome && !end && knowledge !== undefined };
    });
  }

  /** Nothing while that is not settled: a step is changing hands, or a plan's members have yet to hear of it or of its end. */
  private membersOf(record): string[] | undefined {
    const { state } = this;
    if (!this.isTold(record.id) || !this.lasts(record.id)) return undefined;
    const names = record.recipe === ALONE ? [] : [record.leader];
    for (const { path, role, outcome, isKnownOpen } of this.stepsOf(record)) {
      if (outcome) continue;
      if (!isKnownOpen) return undefined;
      if (!state.plans.has(path)) names.push(role.holder);
    }
    for (const inner of state.plans.values()) {
      if (inner.parent !== record.id || (inner.end && this.history.plans.get(inner.id)?.closed)) continue;
      const members = this.membersOf(inner);
      if (!members) return undefined;
      names.push(...members);
    }
    return names.filter((name) => this.isThere(name));
  }

  private isThere(name: string): boolean {
    const { host, scripted } = this.world.robots.get(name);
    return host !== undefined && (this.state.roster.has(name) || scripted.busy);
  }
}
