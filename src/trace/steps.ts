/** The tree of plans and steps: who has each, and how it stands. */
import { ALONE, recipeIndexOf } from "../kernel/recipe-index.js";
import { append } from "../model/graph.js";
import type { AgentName, Mission, Recipe, Step } from "../model/mission.js";
import type { Values } from "../model/value.js";
import { instanceOf, isReaction, isRecurrent, nameOf, parentPath, stepPath } from "../protocol/paths.js";
import type { EventOf, Outcome, TraceEvent } from "../protocol/trace.js";
import { type Attempt, isRunning, type Status } from "./robots.js";

export interface StepState {
  readonly path: string;
  readonly parent: StepState | undefined;
  /** As its recipe has it. The goal, a reaction and a task are in none. */
  written?: Step;
  /** Whether a team performs it, by a plan of its own. */
  joint: boolean;
  status: Status;
  /** The leader first. */
  holders: readonly AgentName[];
  /** What gave it to them, or took it from the last. */
  given?: TraceEvent;
  args?: Values;
  readonly attempts: Attempt[];
  /** Its last performer's start, or its plan's first whistle. */
  start?: TraceEvent;
  /** What settled it, which may be the end of a plan around it. */
  end?: TraceEvent;
  /** Its leader's verdict on a plan that is nobody's step. That counts only once the team has committed it. */
  conclusion?: EventOf<"concluded">;
  startT?: number;
  endT?: number;
}

export interface PlanState {
  /** Absent for a series, and for a plan of one action that needs none. */
  readonly recipe: Recipe | undefined;
  /** The latest. A series has none, nor has the goal while its recipe is only a guess. */
  established?: EventOf<"established">;
  leader?: AgentName;
  /** From when only its clean-up was left. */
  windingUp?: EventOf<"winding-up">;
  /** The first word of its committed end. */
  closed?: TraceEvent;
}

const OPEN = new Set<Status>(["waiting", "running", "suspended", "unable", "lost"]);
export const isOpen = (status: Status): boolean => OPEN.has(status);

export const reassignedPath = ({ plan }: EventOf<"reassigned">, step: string): string => stepPath(plan, nameOf(step));

export function outcomeOf(end: TraceEvent): Outcome | "cancelled" {
  if (end.kind === "unfilled" && end.optional) return "unneeded";
  return "result" in end && end.result !== "unable" ? end.result : "failure";
}

const isPerformed = (end: TraceEvent | undefined): end is EventOf<"ended"> =>
  end?.kind === "ended" && (end.result === "success" || end.result === "failure");

export class Steps {
  readonly all = new Map<string, StepState>();
  readonly plans = new Map<string, PlanState>();
  readonly children = new Map<string, string[]>();

  /** `onSettled` is called when a step comes to an end. */
  constructor(
    private readonly mission: Mission,
    private readonly onSettled: (step: StepState) => void,
  ) {
    // Until the team has chosen, the first recipe for the goal shows what is to come.
    const recipe = [...mission.recipes.values()].find(({ achieves }) => achieves.includes(mission.goal));
    this.plan(mission.goal, recipe, recipe);
    this.of(mission.goal).args = mission.args;
  }

  of(path: string): StepState {
    const known = this.all.get(path);
    if (known) return known;
    const above = parentPath(path);
    const parent = above === undefined ? undefined : this.of(above);
    const written = instanceOf(path) !== undefined && !isReaction(path) ? parent?.written?.series?.item : undefined;
    const joint = !parent || isReaction(path) || written?.series !== undefined;
    const step: StepState = { path, parent, written, joint, status: "waiting", holders: [], attempts: [] };
    this.all.set(path, step);
    if (above !== undefined) append(this.children, above, path);
    return step;
  }

  /** The recipe that the team has chosen, which for a lone action is one that nobody wrote. */
  recipeOf(plan: string): Recipe | undefined {
    const { established } = this.plans.get(plan) ?? {};
    return established && this.recipeIn(established);
  }

  establish(event: EventOf<"established">): void {
    const { plan: path, recipe, version = Infinity, roles, joint = [] } = event;
    const known = this.plans.get(path);
    const before = known?.established;
    if (version < (before?.version ?? 0)) return;
    const isSwitch = before !== undefined && before.recipe !== recipe;
    if (known && !before && known.recipe?.name !== recipe) this.dropGuess(path);
    const isSame = known && (before ? !isSwitch : known.recipe?.name === recipe);
    const plan = isSame ? known : this.plan(path, this.mission.recipes.get(recipe), this.recipeIn(event));
    const own = this.of(path);
    plan.established = event;
    plan.leader = own.given?.kind === "reassigned" ? own.holders[0] : event.leader;
    const joints = new Set(joint);
    for (const [name, holders] of Object.entries(roles)) {
      const step = this.of(stepPath(path, name));
      // A plan's leader may be behind the mission's, which has said what has moved since.
      if (!isSwitch && (step.given?.kind === "reassigned" || step.start || step.end)) continue;
      if (holders.length > 0) step.joint = joints.has(name);
      if (holders.length > 0 || step.status === "waiting") this.give(step, holders, event);
    }
    if (!isSwitch) return;
    const left = this.within(path).filter((step) => !isReaction(step.path) && !Object.hasOwn(roles, nameOf(step.path)));
    for (const step of left) this.cancel(step, event);
  }

  allot(event: EventOf<"allotted">): void {
    const own = this.of(event.plan);
    (this.plans.get(event.plan) ?? this.plan(event.plan)).leader ??= own.holders[0];
    for (const { step: path, to, bound } of event.instances) {
      const step = this.of(path);
      if (!step.start && !step.end) this.give(step, [to], event);
      if (Object.keys(bound).length > 0) step.args ??= bound;
    }
  }

  /** The team knows of no result for the step, so any that its last holder had is lost with that. */
  give(step: StepState, holders: readonly AgentName[], event: TraceEvent): void {
    const [holder] = holders;
    const plan = this.plans.get(step.path);
    if (plan && !plan.closed) plan.leader = holder;
    [step.holders, step.given] = [holders, event];
    if (plan?.closed) return;
    const attempt = step.attempts.findLast(({ agent, spans }) => agent === holder && spans.length > 0);
    const span = attempt?.spans.at(-1);
    step.end = step.endT = undefined;
    if (isPerformed(attempt?.end)) this.settle(step, attempt.end);
    else if (span && span.toT === undefined) this.update(step, isRunning(span) ? "running" : "suspended");
    else this.update(step, step.start?.kind === "whistle" ? "running" : "waiting");
  }

  whistle(event: EventOf<"whistle">): void {
    const step = this.of(event.plan);
    step.joint = true;
    if (step.start?.kind !== "whistle") step.start = event;
    step.startT ??= event.t;
    step.args = event.args ?? step.args;
    this.update(step, "running");
  }

  /** `event` is the latest of the attempt. */
  work(attempt: Attempt, event: TraceEvent): void {
    const step = this.of(attempt.step);
    if (!step.attempts.includes(attempt)) step.attempts.push(attempt);
    // An agent begins, resumes or rules out a step only under a lease, and so only while the step is its own.
    const isEntitled = event.kind === "ended" ? attempt.spans.length === 0 && !isOwnAffair(event) : isWork(event);
    if (isEntitled || (!step.given && step.holders.length === 0)) step.holders = [event.agent];
    if (step.holders[0] !== event.agent) return;
    if (event.kind === "started") [step.start, step.args, step.joint] = [event, event.args ?? step.args, false];
    if (isWork(event)) {
      [step.status, step.end, step.endT] = ["running", undefined, undefined];
      step.startT ??= event.t;
    } else if (event.kind !== "ended") {
      if (attempt.spans.at(-1)?.toT === undefined) this.update(step, "suspended");
    } else if (event.result === "unable") this.update(step, "unable");
    else if (isOpen(step.status) || (event.result !== "cancelled" && step.end?.kind !== "unfilled"))
      this.settle(step, event);
    else if (step.status === "cancelled") step.end = event;
  }

  conclude(event: EventOf<"concluded">): void {
    const step = this.of(event.step);
    if (step.parent && !isReaction(step.path)) this.settle(step, event);
    else if (isOpen(step.status) && step.conclusion?.result !== event.result) step.conclusion = event;
  }

  /** Hearsay counts where the performer's own word is missing. */
  hear(event: EventOf<"heard">): void {
    const step = this.of(event.step);
    const isOpenToIt = isOpen(step.status) || step.status === "cancelled";
    if (isOpenToIt && (step.holders[0] === event.from || step.given?.kind !== "reassigned")) this.settle(step, event);
  }

  windUp(event: EventOf<"winding-up">): void {
    const plan = this.plans.get(event.plan) ?? this.plan(event.plan);
    if (plan.windingUp || plan.closed) return;
    plan.windingUp = event;
    for (const step of this.within(event.plan)) if (step.status === "waiting") this.update(step, "waiting");
  }

  /** `event` has the plan's committed end. */
  close(path: string, event: TraceEvent): void {
    const [step, plan] = [this.of(path), this.plans.get(path)];
    const { conclusion } = step;
    const outcome = outcomeOf(event);
    // A task's end says more than its plan's.
    if (plan?.closed && event.kind !== "task-ended") return;
    if (event.kind === "task-ended" || isOpen(step.status) || (outcome !== "cancelled" && outcome !== step.status)) {
      const agrees = conclusion?.result === outcome || (conclusion?.result === "unneeded" && outcome === "cancelled");
      this.settle(step, agrees && event.kind !== "task-ended" ? conclusion! : event, event.t);
    }
    if (!plan && !step.start) return;
    (plan ?? this.plan(path)).closed ??= event;
    for (const inner of this.within(path)) this.cancel(inner, event);
  }

  /** For a step that has not ended. Nothing but work in hand goes on within a plan that is over. */
  update(step: StepState, status: Status): void {
    if (step.end) return;
    step.status = status;
    const end = status === "running" && !step.joint ? undefined : this.endAround(step);
    if (end) this.cancel(step, end);
  }

  settle(step: StepState, end: TraceEvent, t = end.t, status: Status = outcomeOf(end)): void {
    [step.status, step.end] = [status, end];
    step.endT ??= t;
    this.onSettled(step);
  }

  /** Drops those of a mission's endless rounds, instances and tasks that ended by then, and cannot explain a failure. */
  forget(byT: number): void {
    const isSpent = ({ path, status, endT = Infinity }: StepState) =>
      endT <= byT && (status === "success" || status === "cancelled") && instanceOf(path) !== undefined;
    for (const step of this.all.values()) {
      if (!isRecurrent(step.path) || !(isSpent(step) || !this.all.has(step.parent!.path))) continue;
      for (const table of [this.all, this.plans, this.children]) table.delete(step.path);
    }
    for (const [path, within] of this.children)
      this.children.set(
        path,
        within.filter((each) => this.all.has(each)),
      );
  }

  private within(path: string): StepState[] {
    return (this.children.get(path) ?? []).map((child) => this.all.get(child)!);
  }

  private endAround({ parent, written, start }: StepState): TraceEvent | undefined {
    const windingUp = parent && written && !written.cleanup && !start && this.plans.get(parent.path)?.windingUp;
    if (windingUp) return windingUp;
    for (let around = parent; around; around = around.parent) {
      const closed = this.plans.get(around.path)?.closed;
      if (closed) return closed;
    }
    return undefined;
  }

  /** A robot works on until it hears, and then says so itself. */
  private cancel(step: StepState, cause: TraceEvent): void {
    const steps = [step];
    for (const each of steps) {
      // The end of a reaction may reach the trace after that of the plan which it has ended.
      if (isOpen(each.status) && each.conclusion) this.settle(each, each.conclusion, cause.t);
      else if (isOpen(each.status) && (each.joint || each.status !== "running"))
        this.settle(each, cause, Math.max(cause.t, each.attempts.at(-1)?.spans.at(-1)?.fromT ?? 0), "cancelled");
      const plan = this.plans.get(each.path);
      if (plan?.closed) continue;
      if (plan && !plan.windingUp) plan.closed = cause;
      for (const inner of this.within(each.path)) steps.push(inner);
    }
  }

  private recipeIn({ plan, recipe }: EventOf<"established">): Recipe | undefined {
    return recipe === ALONE ? recipeIndexOf(this.mission).graph(plan, ALONE).recipe : this.mission.recipes.get(recipe);
  }

  private dropGuess(goal: string): void {
    const guessed = this.within(goal).filter(({ written, given, start, end }) => written && !given && !start && !end);
    for (const { path } of guessed) this.all.delete(path);
    this.children.set(
      goal,
      (this.children.get(goal) ?? []).filter((path) => this.all.has(path)),
    );
  }

  private plan(path: string, recipe?: Recipe, chosen?: Recipe): PlanState {
    const plan = { ...this.plans.get(path), recipe };
    this.of(path).joint = true;
    this.plans.set(path, plan);
    for (const written of chosen?.steps ?? []) {
      const step = this.of(stepPath(path, written.name));
      step.written = written;
      step.joint ||= written.series !== undefined;
    }
    return plan;
  }
}

const isWork = ({ kind }: TraceEvent): boolean => kind === "started" || kind === "resumed";

/** An agent says these of work that it once had, whoever has the step now. */
const isOwnAffair = ({ result }: EventOf<"ended">): boolean => result === "cancelled" || result === "unable";
