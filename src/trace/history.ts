/** What a trace, read so far, says of each robot, step and plan. */
import { append } from "../model/graph.js";
import type { AgentName, Mission, Recipe } from "../model/mission.js";
import { nameOf, parentPath, stepPath, titleOf } from "../protocol/paths.js";
import type { EventOf, Outcome, TraceEvent } from "../protocol/trace.js";

/** `lost`: its robot died or was given up, and nobody has taken it over yet. */
export type Status = Outcome | "waiting" | "running" | "suspended" | "cancelled" | "unable" | "lost";

export interface Period {
  readonly fromT: number;
  /** Absent while it lasts. */
  toT?: number;
}

/** A stretch of one robot's work on one step. */
export interface Span extends Period {
  readonly step: string;
  readonly action: string;
  status: Status;
}

/** A time during which a robot was dead, frozen, faulty or out of touch. */
export interface Outage extends Period {
  readonly event: TraceEvent;
}

export interface RobotState {
  readonly name: AgentName;
  readonly index: number;
  readonly spans: Span[];
  readonly open: Map<string, Span>;
  readonly outages: Outage[];
  /** The outages that last, by kind. */
  readonly troubles: Map<string, Outage>;
  /** The events that a timeline points at. */
  readonly marks: TraceEvent[];
  givenUp: boolean;
  /** It is not one of the mission's own agents. */
  readonly recruit: boolean;
}

export interface StepState {
  status: Status;
  /** The leader first. */
  holders: readonly AgentName[];
  startT?: number;
  endT?: number;
}

export interface PlanState {
  readonly recipe: Recipe | undefined;
  leader?: AgentName;
  closed?: boolean;
}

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
const OPEN = new Set<Status>(["waiting", "running", "suspended", "unable", "lost"]);
export const isOpen = (status: Status): boolean => OPEN.has(status);

export const reassignedPath = ({ plan }: EventOf<"reassigned">, step: string): string => stepPath(plan, nameOf(step));

export class History {
  readonly events: TraceEvent[] = [];
  readonly robots = new Map<AgentName, RobotState>();
  readonly steps = new Map<string, StepState>();
  readonly plans = new Map<string, PlanState>();
  /** The steps of each plan, and the reactions fired during each plan or step. */
  readonly children = new Map<string, string[]>();
  readonly perceived = new Set<string>();
  /** Events in which an agent only hears what another has already heard. */
  readonly echoes = new Set<TraceEvent>();
  leader: AgentName;
  finish?: EventOf<"finished">;
  /** The last word of an operator to the whole team. */
  lastCommand?: string;
  private readonly sightings = new Set<string>();
  private command?: EventOf<"commanded">;

  constructor(readonly mission: Mission) {
    this.leader = mission.leader;
    for (const name of mission.agents.keys()) this.robot(name);
    this.step(mission.goal);
    // Until the team has chosen, the first recipe for the goal shows what is to come.
    const recipe = [...mission.recipes.values()].find(({ achieves }) => achieves.includes(mission.goal));
    this.plan(mission.goal, recipe);
  }

  note(event: TraceEvent): void {
    this.events.push(event);
    const robot = this.robot(event.agent);
    if (this.isEcho(event)) this.echoes.add(event);
    else if (MARKED.has(event.kind) && event.t > 0) robot.marks.push(event);
    this.noteTeam(event);
    this.noteWork(robot, event);
    this.noteTrouble(robot, event);
  }

  /** Everybody who has a part in a plan or in those within it, the leader first. */
  members(plan: string): AgentName[] {
    const holders = (this.children.get(plan) ?? []).flatMap((step) => this.steps.get(step)!.holders);
    const leader = this.plans.get(plan)?.leader;
    return [...new Set(leader === undefined ? holders : [leader, ...holders])];
  }

  private isEcho(event: TraceEvent): boolean {
    if (event.kind === "perceived") {
      const known = this.sightings.size;
      return this.sightings.add(JSON.stringify([event.event, event.payload])).size === known;
    }
    if (event.kind === "unlearned") return !event.who.includes(event.agent);
    if (event.kind === "progressed") return event.from !== undefined;
    if (event.kind === "finished") return this.finish !== undefined;
    if (event.kind !== "commanded") return false;
    const before = this.command;
    this.command = event;
    return before?.verb === event.verb && before.member === event.member && before.role === event.role;
  }

  private noteTeam(event: TraceEvent): void {
    switch (event.kind) {
      case "established":
        this.plan(event.plan, this.mission.recipes.get(event.recipe)).leader = event.leader;
        for (const [name, holders] of Object.entries(event.roles)) {
          const step = this.step(stepPath(event.plan, name));
          if (isOpen(step.status)) step.holders = holders;
        }
        return;
      case "reassigned":
        for (const name of event.steps) {
          const path = reassignedPath(event, name);
          const step = this.step(path);
          const holder = this.robots.get(step.holders[0] ?? "");
          if (holder?.givenUp) this.lose(holder, event.t, [path]);
          step.holders = event.to;
          if (step.status === "lost" || step.status === "unable") step.status = "waiting";
        }
        return;
      case "allotted":
        this.plan(event.plan, undefined);
        for (const { step, to } of event.instances) this.step(step).holders = [to];
        return;
      case "whistle":
        return this.begin(event.plan, event.t);
      case "reacted":
      case "accepted":
        return void this.step(event.plan);
      case "task-ended":
        return this.settle(event.plan, event.result, event.t);
      case "closed":
        return this.close(event);
      case "elected":
        this.leader = event.agent;
        if (this.plans.get(this.mission.goal)!.leader) this.plans.get(this.mission.goal)!.leader = event.agent;
        return;
      case "perceived":
        return void this.perceived.add(event.event);
      case "commanded":
        if (event.member === undefined && this.lastCommand !== "abort") this.lastCommand = event.verb;
        return;
      case "finished":
        this.finish ??= event;
    }
  }

  private noteWork(robot: RobotState, event: TraceEvent): void {
    switch (event.kind) {
      case "started":
      case "resumed":
      case "suspended": {
        const { step, t } = event;
        const status = event.kind === "suspended" ? "suspended" : "running";
        this.endSpan(robot, step, t);
        const action = titleOf(step) + ("as" in event && event.as ? ` as ${event.as}` : "");
        robot.open.set(step, { step, action, status, fromT: t });
        robot.spans.push(robot.open.get(step)!);
        const state = this.step(step);
        if (event.kind === "started") Object.assign(state, { holders: [robot.name], status, endT: undefined });
        else if (state.holders.includes(robot.name) && isOpen(state.status)) state.status = status;
        state.startT ??= t;
        return;
      }
      case "ended": {
        this.endSpan(robot, event.step, event.t, event.result);
        if (event.result === "unable") robot.marks.push(event);
        const { holders } = this.step(event.step);
        // A robot that comes back cancels a step which another is now performing.
        if (holders.length === 0 || holders.includes(robot.name)) this.settle(event.step, event.result, event.t);
        return;
      }
      case "concluded":
      case "heard":
        return this.settle(event.step, event.result, event.t);
      case "unfilled":
        return this.settle(event.step, event.optional ? "unneeded" : "failure", event.t);
    }
  }

  private noteTrouble(robot: RobotState, event: TraceEvent): void {
    const begin = (kind: string) => {
      if (robot.troubles.has(kind)) return;
      robot.troubles.set(kind, { event, fromT: event.t });
      robot.outages.push(robot.troubles.get(kind)!);
    };
    const end = (...kinds: string[]) => {
      for (const kind of kinds) {
        if (robot.troubles.has(kind)) robot.troubles.get(kind)!.toT = event.t;
        robot.troubles.delete(kind);
      }
    };
    switch (event.kind) {
      case "killed":
      case "crashed":
        end("paused", "crashed");
        this.lose(robot, event.t);
        return begin(event.kind);
      case "paused":
        return begin(event.kind);
      case "fault":
        return begin(event.fault);
      case "healed":
        return end(event.fault);
      case "restarted":
      case "unpaused":
        return end("killed", "crashed", "paused");
      case "given-up":
      case "joined": {
        const member = this.robot(event.member);
        member.givenUp = event.kind === "given-up";
        member.marks.push(event);
        // An autonomous step carries on out of range, so silence alone does not end it.
        const isLeashed = (step: string) => !this.isAutonomous(step);
        if (member.givenUp) this.lose(member, event.t, [...member.open.keys()].filter(isLeashed));
      }
    }
  }

  private isAutonomous(path: string): boolean {
    const { recipe } = this.plans.get(parentPath(path) ?? "") ?? {};
    return recipe?.steps.find(({ name }) => name === nameOf(path))?.autonomousMs !== undefined;
  }

  private lose(robot: RobotState, t: number, steps = [...robot.open.keys()]): void {
    for (const path of steps) {
      this.endSpan(robot, path, t, "lost");
      const step = this.step(path);
      if (step.holders.includes(robot.name) && isOpen(step.status)) step.status = "lost";
    }
  }

  private endSpan(robot: RobotState, step: string, t: number, status?: Status): void {
    const span = robot.open.get(step);
    if (!span) return;
    robot.open.delete(step);
    span.toT = t;
    // Stretches before a suspension take the colour of the step's end too.
    for (let index = robot.spans.length - 1; status && index >= 0; index--) {
      const earlier = robot.spans[index]!;
      if (earlier.fromT < (this.steps.get(step)?.startT ?? t)) break;
      if (earlier.step === step && earlier.status === "running") earlier.status = status;
    }
  }

  private begin(path: string, t: number): void {
    const step = this.step(path);
    step.startT ??= t;
    if (isOpen(step.status)) step.status = "running";
  }

  /** A plan that is cancelled may yet be concluded, with more to say. */
  private settle(path: string, status: Status, t: number): void {
    const step = this.step(path);
    if (!isOpen(step.status) && step.status !== "cancelled") return;
    step.status = status;
    if (status !== "unable") step.endT ??= t;
  }

  private close({ plan, result, t }: EventOf<"closed">): void {
    const state = this.plans.get(plan);
    if (!state || state.closed) return;
    state.closed = true;
    // A sub-plan is also cancelled when its step moves to another team, so only its holder can settle that.
    if (result !== "cancelled") this.settle(plan, result, t);
    const within = [...(this.children.get(plan) ?? [])];
    for (const path of within) {
      if (isOpen(this.step(path).status)) this.settle(path, "cancelled", t);
      within.push(...(this.children.get(path) ?? []));
    }
  }

  private plan(path: string, recipe: Recipe | undefined): PlanState {
    const known = this.plans.get(path);
    if (known && known.recipe === recipe && !known.closed) return known;
    for (const child of this.children.get(path) ?? []) {
      if (known?.recipe !== recipe || this.steps.get(child)!.status === "cancelled") this.steps.delete(child);
    }
    const kept = (this.children.get(path) ?? []).filter((child) => this.steps.has(child));
    this.children.set(path, kept);
    this.step(path);
    for (const { name } of recipe?.steps ?? []) this.step(stepPath(path, name));
    this.plans.set(path, { recipe });
    return this.plans.get(path)!;
  }

  private step(path: string): StepState {
    if (!this.steps.has(path)) {
      this.steps.set(path, { status: "waiting", holders: [] });
      const parent = parentPath(path);
      if (parent !== undefined) {
        this.step(parent);
        append(this.children, parent, path);
      }
    }
    return this.steps.get(path)!;
  }

  private robot(name: AgentName): RobotState {
    if (!this.robots.has(name)) {
      const lists = { spans: [], outages: [], marks: [], open: new Map(), troubles: new Map() };
      const { recruit = false } = this.mission.agents.get(name) ?? { recruit: true };
      this.robots.set(name, { name, index: this.robots.size, givenUp: false, recruit, ...lists });
    }
    return this.robots.get(name)!;
  }
}

export function historyOf(mission: Mission, events: readonly TraceEvent[]): History {
  const history = new History(mission);
  for (const event of events) history.note(event);
  return history;
}
