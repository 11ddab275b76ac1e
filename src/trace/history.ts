/**
 * The model of a run: what a trace, read so far, says of each robot, step, team, repair and task. It is folded once, an
 * event at a time, and the pages, the narration, `why`, the export and the coach all read it.
 */
import { ALONE } from "../kernel/recipe-index.js";
import type { AgentName, Mission, Recipe } from "../model/mission.js";
import { isReaction, isTask, stepPath } from "../protocol/paths.js";
import type { EventOf, TraceEvent } from "../protocol/trace.js";
import { EventIndex } from "./event-index.js";
import { type Repair, Repairs } from "./repairs.js";
import { type Attempt, isDown, Robots, type RobotState, runningSpanOf, type Status } from "./robots.js";
import { isOpen, type PlanState, reassignedPath, Steps, type StepState } from "./steps.js";
import { taskOf, type TaskState } from "./tasks.js";

export type { Period, RobotState, Status } from "./robots.js";
export { isOpen, reassignedPath } from "./steps.js";

const MARKED = new Set([
  "perceived",
  "elected",
  "reassigned",
  "vetoed",
  "unfilled",
  "guarded",
  "overruled",
  "contact",
  "charger",
  "relieving",
  "obstructed",
  "unobstructed",
  "reacted",
  "declined",
  "finishing",
  "commanded",
  "progressed",
  "announced",
  "transferred",
  "unassigned",
]);

/** A forgetful model keeps so many events of each kind, and what ended this recently. */
const KEPT = { events: 500, endedS: 60 };

interface Options {
  /** For a run that may never end. It keeps what lasts, and what may yet explain a failure. */
  readonly forgetful?: boolean;
}

export class History {
  events: TraceEvent[] = [];
  index = new EventIndex(this.events);
  readonly robots: ReadonlyMap<AgentName, RobotState>;
  readonly steps: ReadonlyMap<string, StepState>;
  readonly plans: ReadonlyMap<string, PlanState>;
  /** The steps of each plan, and the reactions fired during each plan or step. */
  readonly children: ReadonlyMap<string, readonly string[]>;
  /** By the paths of their plans, in the order of their acceptance. */
  readonly tasks = new Map<string, TaskState>();
  /** The first perception of each event. */
  readonly perceived = new Map<string, EventOf<"perceived">>();
  readonly contacts: EventOf<"contact">[] = [];
  /** Events that are no news: what another agent has said already, and faults that come when all is over. */
  readonly echoes = new WeakSet<TraceEvent>();
  leader: AgentName;
  finish?: EventOf<"finished">;
  /** Whether the team takes no more tasks. */
  finishing = false;
  /** The last word of an operator to the whole team. */
  lastCommand?: string;
  /** Of the last event. */
  t = 0;
  private readonly agents: Robots;
  private readonly tree: Steps;
  private readonly mending = new Repairs();
  private readonly payloads = new Map<string, string | undefined>();
  private command?: EventOf<"commanded">;
  private term = 0;
  private forgetsAt = 2 * KEPT.events;

  constructor(
    readonly mission: Mission,
    private readonly options: Options = {},
  ) {
    this.leader = mission.leader;
    this.agents = new Robots(mission);
    this.tree = new Steps(mission, (step) => this.mending.settle(step));
    this.robots = this.agents.all;
    ({ all: this.steps, plans: this.plans, children: this.children } = this.tree);
  }

  /** One for each time that a basic step lost its robot, in the order in which that came to light. */
  get repairs(): readonly Repair[] {
    return this.mending.all;
  }

  note(event: TraceEvent): void {
    this.t = Math.max(this.t, event.t);
    if (event.kind === "sent") return void (this.options.forgetful || this.events.push(event));
    this.events.push(event);
    if (this.isEcho(event)) this.echoes.add(event);
    else this.mark(event);
    this.noteTeam(event);
    this.noteSteps(event);
    this.noteTrouble(event);
    if (this.options.forgetful && this.events.length >= this.forgetsAt) this.forget();
  }

  /** The last repair of the step. */
  repairOf(step: string): Repair | undefined {
    return this.mending.of(step);
  }

  /** The recipe that the team has chosen, which for a lone action is one that nobody wrote. */
  recipeOf(plan: string): Recipe | undefined {
    return this.tree.recipeOf(plan);
  }

  /** Every attempt at a basic step. */
  attempts(): Attempt[] {
    return [...this.steps.values()].flatMap(({ attempts }) => attempts);
  }

  /** The plans that have a team: those that last, and then those that are over. */
  teams(): string[] {
    const led = [...this.plans].filter(([, { established, leader }]) => established ?? leader).map(([path]) => path);
    return [...led.filter((path) => !this.isOver(path)), ...led.filter((path) => this.isOver(path))];
  }

  /** Whether it is a plan of one action, which needs no recipe. */
  isLone(plan: string): boolean {
    return this.plans.get(plan)?.established?.recipe === ALONE;
  }

  /** Nobody for a lone action, whose plan's leader only keeps its record, nor while the leader of a plan that lasts is lost. */
  leaderOf(plan: string): AgentName | undefined {
    if (this.isLone(plan)) return undefined;
    const { leader } = this.plans.get(plan) ?? {};
    return leader !== undefined && (this.isOver(plan) || this.isPresent(leader)) ? leader : undefined;
  }

  /**
   * The leader first. While a plan lasts, all who have an unfinished step anywhere within it and are not lost. Afterwards,
   * all who worked within it.
   */
  members(plan: string): AgentName[] {
    const isOver = this.isOver(plan);
    const members = new Set([this.leaderOf(plan)]);
    const within = [...(this.children.get(plan) ?? [])];
    for (const path of within) {
      const { status, holders, attempts } = this.steps.get(path)!;
      if (isOver) for (const { agent, spans } of attempts) members.add(spans.length > 0 ? agent : undefined);
      else if (!isOpen(status)) continue;
      // The others of a joint step are only asked to help, until its own plan says who does.
      else members.add(this.plans.has(path) ? this.leaderOf(path) : holders[0]);
      for (const inner of this.children.get(path) ?? []) within.push(inner);
    }
    return [...members].filter((name): name is AgentName => name !== undefined && (isOver || this.isPresent(name)));
  }

  /** The step that says most of what an agent is doing: the one that it runs, or holds, or has next, or did last. */
  stepOf(agent: AgentName): string | undefined {
    const robot = this.robots.get(agent);
    if (!robot) return undefined;
    const isNext = ({ holders, joint, status }: StepState) => holders[0] === agent && !joint && isOpen(status);
    const span = runningSpanOf(robot) ?? [...robot.open.values()].at(-1);
    return span?.step ?? [...this.steps.values()].find(isNext)?.path ?? robot.spans.at(-1)?.step;
  }

  isOver(plan: string): boolean {
    return !isOpen(this.steps.get(plan)?.status ?? "waiting");
  }

  /** The unfinished basic steps within a plan whose robots are lost or unable, and that nobody else has been given. */
  stranded(plan: string): StepState[] {
    return this.basicSteps(plan).filter(
      ({ status, holders: [holder] }) =>
        isOpen(status) &&
        (status === "lost" || status === "unable" || (holder !== undefined && !this.isPresent(holder))),
    );
  }

  /** A step's status. But a task that has begun, and at which nobody works, stands as the steps that hold it up do. */
  standingOf(path: string): Status {
    const { status = "waiting" } = this.steps.get(path) ?? {};
    if (status !== "running" || !isTask(path)) return status;
    const statuses = new Set(this.basicSteps(path).map((step) => step.status));
    if (statuses.has("running")) return status;
    if (this.stranded(path).length > 0) return statuses.has("unable") ? "unable" : "lost";
    return statuses.has("suspended") ? "suspended" : status;
  }

  /** For an event that is not yet noted. A new leader declares again the plans that it inherits, with their old holders. */
  isInherited({ plan, recipe, roles }: EventOf<"established">): boolean {
    const { established: before, closed } = this.plans.get(plan) ?? {};
    if (closed || before?.recipe !== recipe) return false;
    return Object.entries(roles).some(
      ([step, [holder]]) =>
        before.roles[step]?.[0] === holder ||
        (recipe === ALONE && [undefined, this.steps.get(stepPath(plan, step))?.holders[0]].includes(holder)),
    );
  }

  private basicSteps(plan: string): StepState[] {
    return (this.children.get(plan) ?? []).flatMap((path) => {
      const step = this.steps.get(path)!;
      return step.joint ? this.basicSteps(path) : [step];
    });
  }

  private isPresent(agent: AgentName): boolean {
    const robot = this.agents.of(agent);
    return !isDown(robot) && (!robot.givenUp || runningSpanOf(robot) !== undefined);
  }

  private isEcho(event: TraceEvent): boolean {
    switch (event.kind) {
      case "perceived": {
        const payload = JSON.stringify(event.payload);
        const isKnown = this.payloads.has(event.event) && this.payloads.get(event.event) === payload;
        this.payloads.set(event.event, payload);
        return isKnown;
      }
      case "commanded": {
        const before = this.command;
        this.command = event;
        return before?.verb === event.verb && before.member === event.member && before.role === event.role;
      }
      case "established": {
        // Who leads the goal's plan is told by the election, and nobody leads a lone action.
        const isSameLeader = this.plans.get(event.plan)?.established?.leader === event.leader;
        return (isSameLeader || event.plan === this.mission.goal || event.recipe === ALONE) && this.isInherited(event);
      }
      case "unlearned":
        return !event.who.includes(event.agent);
      case "progressed":
        return event.from !== undefined;
      case "finished":
        return this.finish !== undefined;
      case "finishing":
        return this.finishing;
      case "accepted":
        return this.tasks.has(event.plan);
      case "task-ended":
        return event.again === true && (this.tasks.get(event.plan) ?? { endT: 0 }).endT !== undefined;
      case "winding-up":
        return this.plans.get(event.plan)?.windingUp !== undefined;
      case "concluded":
        return isReaction(event.step) && this.steps.get(event.step)?.conclusion?.result === event.result;
      case "restarted":
      case "unpaused":
        return this.agents.of(event.agent).informed && this.isOverForAll();
      case "killed":
      case "crashed":
      case "paused":
      case "fault":
      case "healed":
        return this.isOverForAll();
      default:
        return false;
    }
  }

  private isOverForAll(): boolean {
    const isDone = (robot: RobotState) => robot.informed || isDown(robot) || robot.troubles.has("paused");
    return this.finish !== undefined && [...this.robots.values()].every(isDone);
  }

  private mark(event: TraceEvent): void {
    const robot = this.agents.of(event.kind === "given-up" || event.kind === "joined" ? event.member : event.agent);
    const isLoss = ["given-up", "joined"].includes(event.kind) || (event.kind === "ended" && event.result === "unable");
    if (isLoss || (MARKED.has(event.kind) && event.t > 0)) robot.marks.push(event);
  }

  private noteTeam(event: TraceEvent): void {
    switch (event.kind) {
      case "elected": {
        if (event.term < this.term) return;
        [this.leader, this.term] = [event.agent, event.term];
        const goal = this.plans.get(this.mission.goal)!;
        goal.leader &&= event.agent;
        return;
      }
      case "perceived":
        if (!this.perceived.has(event.event)) this.perceived.set(event.event, event);
        return;
      case "contact":
        return void this.contacts.push(event);
      case "commanded":
        if (event.member === undefined && this.lastCommand !== "abort") this.lastCommand = event.verb;
        return;
      case "accepted":
        if (!this.tasks.has(event.plan)) this.tasks.set(event.plan, taskOf(event));
        this.tree.of(event.plan).args ??= event.args;
        return;
      case "established":
      case "whistle":
        if (this.tasks.get(event.plan)?.status === "queued") this.tasks.get(event.plan)!.status = "running";
        return;
      case "task-ended": {
        const { result: status, t: endT, lateS, because } = event;
        if (this.echoes.has(event)) return;
        if (this.tasks.has(event.plan)) Object.assign(this.tasks.get(event.plan)!, { status, endT, lateS, because });
        return this.tree.close(event.plan, event);
      }
      case "finishing":
        this.finishing = true;
        return;
      case "finished":
        if (this.finish) return;
        this.finish = event;
        // An abort drops the tasks in hand.
        for (const task of this.tasks.values())
          if (task.endT === undefined)
            Object.assign(task, { status: "cancelled", endT: event.t, because: event.because });
        return this.tree.close(this.mission.goal, event);
    }
  }

  private noteSteps(event: TraceEvent): void {
    const { tree, mending } = this;
    switch (event.kind) {
      case "established":
        return tree.establish(event);
      case "allotted":
        return tree.allot(event);
      case "reassigned":
        for (const name of event.steps) {
          const step = tree.of(reassignedPath(event, name));
          this.vacate(step, event);
          if (event.to.length > 0) mending.hand(step.path, event.to[0]!, event.t);
          tree.give(step, event.to, event);
        }
        return;
      case "unfilled": {
        const step = tree.of(event.step);
        if (step.end?.kind === "unfilled") return;
        this.vacate(step, event);
        step.holders = [];
        return tree.settle(step, event);
      }
      case "reacted":
        return void tree.of(event.plan);
      case "whistle":
        return tree.whistle(event);
      case "started":
      case "resumed":
        mending.hand(event.step, event.agent, event.t, true);
        return tree.work(this.agents.noteWork(event), event);
      case "suspended":
      case "guarded":
        return tree.work(this.agents.noteWork(event), event);
      case "ended": {
        tree.work(this.agents.noteWork(event), event);
        const step = tree.of(event.step);
        if (event.result === "unable" && step.holders[0] === event.agent)
          mending.open(step, event.agent, this.agents.of(event.agent).loss!.cause);
        return;
      }
      case "concluded":
        return tree.conclude(event);
      case "heard":
        return tree.hear(event);
      case "winding-up":
        return tree.windUp(event);
      case "closed":
        return tree.close(event.plan, event);
    }
  }

  /** The team takes a step from its holder. That is a repair if the holder was lost or unable, and not merely slow. */
  private vacate(step: StepState, { t }: TraceEvent): void {
    const [holder] = step.holders;
    if (holder === undefined || this.plans.get(step.path)?.closed) return;
    const robot = this.agents.of(holder);
    const { loss } = robot;
    if (robot.givenUp) this.agents.lose(robot, t, [step.path]);
    step.end = step.endT = undefined;
    if (loss && (robot.givenUp || robot.troubles.size > 0 || loss.event.t >= (step.given?.t ?? 0)))
      this.mending.open(step, holder, loss.cause);
  }

  private noteTrouble(event: TraceEvent): void {
    const isAutonomous = (path: string) => this.steps.get(path)?.written?.autonomousMs !== undefined;
    for (const path of this.agents.noteTrouble(event, isAutonomous)) {
      const [step, robot] = [
        this.tree.of(path),
        this.agents.of(event.kind === "given-up" ? event.member : event.agent),
      ];
      if (step.holders[0] !== robot.name) continue;
      this.tree.update(step, "lost");
      this.mending.open(step, robot.name, event.kind === "given-up" ? robot.loss!.cause : event);
    }
  }

  /** Each time that it has doubled, so that the work for an event stays the same. */
  private forget(): void {
    const counts = new Map<string, number>();
    const isRecent = ({ kind }: TraceEvent) => counts.set(kind, (counts.get(kind) ?? 0) + 1).get(kind)! <= KEPT.events;
    this.events = this.events.toReversed().filter(isRecent).reverse();
    this.index = new EventIndex(this.events);
    this.tree.forget(this.t - KEPT.endedS);
    this.agents.forget();
    this.mending.forget((step) => this.steps.has(step));
    for (const plan of this.tasks.keys()) if (!this.steps.has(plan)) this.tasks.delete(plan);
    this.forgetsAt = 2 * Math.max(this.events.length, this.steps.size, KEPT.events);
  }
}

export function historyOf(mission: Mission, events: Iterable<TraceEvent>): History {
  const history = new History(mission);
  for (const event of events) history.note(event);
  return history;
}
