/** Each agent's work and troubles, as its own events and the team's word on it tell them. */
import { obtain } from "../model/graph.js";
import type { AgentName, Mission } from "../model/mission.js";
import { titleOf } from "../protocol/paths.js";
import type { EventOf, Outcome, TraceEvent, Wait } from "../protocol/trace.js";

/** `lost`: its robot died or was given up, and nobody has taken it over yet. */
export type Status = Outcome | "waiting" | "running" | "suspended" | "cancelled" | "unable" | "lost";

export interface Period {
  readonly fromT: number;
  /** Absent while it lasts. */
  toT?: number;
}

/** A stretch of one robot's work on one step, or of its holding that step suspended. */
export interface Span extends Period {
  readonly step: string;
  readonly action: string;
  readonly began: TraceEvent;
  /** Once the attempt has ended, a stretch of work has its result. */
  status: Status;
}

/** One agent's try at a basic step. One that ended without starting has no spans. */
export interface Attempt {
  readonly step: string;
  readonly action: string;
  readonly agent: AgentName;
  /** Absent too if the recording begins after it. */
  readonly start?: EventOf<"started" | "resumed">;
  /** An `ended`, or the `killed` that took the work with it. */
  end?: TraceEvent;
  readonly spans: Span[];
  /** For how long the vehicle had it suspended, up to `suspendedT` if it still has. */
  suspendedS: number;
  suspendedT?: number;
}

/** A time during which a robot was dead, frozen, faulty or out of touch. */
export interface Outage extends Period {
  readonly event: TraceEvent;
}

export interface RobotState {
  readonly name: AgentName;
  readonly index: number;
  /** It is not one of the mission's own agents. */
  readonly recruit: boolean;
  spans: Span[];
  /** The spans that last, by step. */
  readonly open: Map<string, Span>;
  /** Those that its vehicle still has, by step. They outlast a crash of its agent. */
  readonly attempts: Map<string, Attempt>;
  outages: Outage[];
  /** The outages that last, by kind. */
  readonly troubles: Map<string, Outage>;
  /** The events that a timeline points at. */
  marks: TraceEvent[];
  givenUp: boolean;
  /** The last time that it was given up, or said that there is work which it cannot do, and what had brought that about. */
  loss?: { readonly event: TraceEvent; readonly cause: TraceEvent };
  /** Whether it knows the verdict. */
  informed: boolean;
  /** What it last said that it waits for. */
  waits: readonly Wait[];
}

/** The troubles that make a robot fall silent, and those that make it unable, the likeliest first. */
const SILENCING = ["killed", "crashed", "paused", "cut", "mute", "deaf", "blackout"];
export const DISABLING = [
  "unable",
  "pilot",
  "failsafe",
  "dead_guard",
  "silent_stack",
  "untracked",
  "pose_error",
  "killed",
];
/** A trouble that is over may take this long to show. */
const AFTERMATH_S = 5;
const KEPT_OUTAGES = 20;

export const isDown = ({ troubles }: RobotState): boolean => troubles.has("killed") || troubles.has("crashed");

export const isRunning = ({ began }: Span): boolean => began.kind === "started" || began.kind === "resumed";

/** The step that its vehicle is working on. */
export const runningSpanOf = ({ open }: RobotState): Span | undefined => [...open.values()].find(isRunning);

const kindOf = (event: TraceEvent): string => (event.kind === "fault" ? event.fault : event.kind);

function troubleOf({ outages }: RobotState, kinds: readonly string[], t: number): TraceEvent | undefined {
  const recent = outages.filter(({ fromT, toT = t }) => fromT <= t && t - toT <= AFTERMATH_S);
  const likeliest = (among: readonly Outage[]) =>
    kinds.flatMap((kind) => among.findLast(({ event }) => kindOf(event) === kind) ?? [])[0];
  return (likeliest(recent.filter(({ toT = Infinity }) => toT > t)) ?? likeliest(recent))?.event;
}

/** What had silenced a robot when it was given up. Only a simulation records that. */
export const silencerOf = (robot: RobotState, t: number): TraceEvent | undefined => troubleOf(robot, SILENCING, t);

export const disablerOf = (robot: RobotState, t: number): TraceEvent | undefined => troubleOf(robot, DISABLING, t);

export class Robots {
  readonly all = new Map<AgentName, RobotState>();

  constructor(private readonly mission: Mission) {
    for (const name of mission.agents.keys()) this.of(name);
  }

  of(name: AgentName): RobotState {
    return obtain(this.all, name, () => ({
      name,
      index: this.all.size,
      recruit: (this.mission.agents.get(name) ?? { recruit: true }).recruit ?? false,
      ...{ spans: [], outages: [], marks: [], waits: [], open: new Map(), attempts: new Map(), troubles: new Map() },
      givenUp: false,
      informed: false,
    }));
  }

  /** Gives the attempt that the event is a part of. */
  noteWork(event: EventOf<"started" | "resumed" | "suspended" | "guarded" | "ended">): Attempt {
    const robot = this.of(event.agent);
    const { step, action, agent, t } = event;
    const start = event.kind === "started" ? event : undefined;
    const attempt = (!start && robot.attempts.get(step)) || { step, action, agent, start, spans: [], suspendedS: 0 };
    if (event.kind === "ended") {
      if (event.result === "unable") robot.loss = { event, cause: disablerOf(robot, t) ?? event };
      this.end(robot, attempt, event, event.result);
      return attempt;
    }
    robot.attempts.set(step, attempt);
    const runs = event.kind === "started" || event.kind === "resumed";
    attempt.suspendedS += t - (attempt.suspendedT ?? t);
    attempt.suspendedT = runs ? undefined : t;
    const span = robot.open.get(step);
    // A guard and its agent may both tell of one stop, and a guard may stop a vehicle whose agent is gone.
    if (!runs && (span ? !isRunning(span) : event.kind === "guarded")) return attempt;
    this.endSpan(robot, step, t);
    const title = titleOf(step) + ("as" in event && event.as ? ` as ${event.as}` : "");
    const next: Span = { step, action: title, began: event, status: runs ? "running" : "suspended", fromT: t };
    robot.open.set(step, next);
    robot.spans.push(next);
    attempt.spans.push(next);
    return attempt;
  }

  /** Gives the steps at which the event has cost the team a robot. */
  noteTrouble(event: TraceEvent, isAutonomous: (step: string) => boolean): string[] {
    const robot = this.of(event.agent);
    switch (event.kind) {
      case "killed":
      case "crashed": {
        this.heal(robot, event.t, "paused", "crashed");
        this.afflict(robot, event);
        const steps = this.lose(robot, event.t, [...robot.open.keys()]);
        if (event.kind === "killed")
          for (const attempt of robot.attempts.values()) this.end(robot, attempt, event, "lost");
        return steps;
      }
      case "given-up": {
        const member = this.of(event.member);
        member.givenUp = true;
        member.loss = { event, cause: silencerOf(member, event.t) ?? event };
        // An autonomous step carries on out of range, so silence alone does not end it.
        const leashed = [...member.open.values()].filter((span) => !(isRunning(span) && isAutonomous(span.step)));
        return this.lose(
          member,
          event.t,
          leashed.map(({ step }) => step),
        );
      }
      case "joined":
        this.of(event.member).givenUp = false;
        break;
      case "paused":
      case "fault":
        this.afflict(robot, event);
        if (DISABLING.includes(kindOf(event))) robot.loss = { event, cause: event };
        break;
      case "fitness":
        if (event.because !== undefined) robot.loss = { event, cause: disablerOf(robot, event.t) ?? event };
        break;
      case "announced":
        if (!event.able) robot.loss = { event, cause: event };
        break;
      case "healed":
        this.heal(robot, event.t, event.fault);
        break;
      case "restarted":
      case "unpaused":
        this.heal(robot, event.t, "killed", "crashed", "paused");
        break;
      case "finished":
        // It is back in touch, and there is no team left to take it in.
        [robot.informed, robot.givenUp] = [true, false];
        break;
      case "waiting":
        robot.waits = event.waits;
    }
    return [];
  }

  /** Ends its work on these steps as far as the team goes, though its vehicle may keep them. */
  lose(robot: RobotState, t: number, steps: string[]): string[] {
    for (const step of steps) {
      this.endSpan(robot, step, t);
      for (const span of robot.attempts.get(step)?.spans ?? []) if (isRunning(span)) span.status = "lost";
    }
    return steps;
  }

  /** Keeps only what lasts, and what a loss is traced to. */
  forget(): void {
    for (const robot of this.all.values()) {
      [robot.spans, robot.marks] = [[...robot.open.values()], []];
      robot.outages = robot.outages.filter(({ toT }, at, all) => toT === undefined || all.length - at <= KEPT_OUTAGES);
    }
  }

  private end(robot: RobotState, attempt: Attempt, end: TraceEvent, result: Status): void {
    this.endSpan(robot, attempt.step, end.t);
    robot.attempts.delete(attempt.step);
    attempt.suspendedS += end.t - (attempt.suspendedT ?? end.t);
    [attempt.end, attempt.suspendedT] = [end, undefined];
    const performed = result === "success" || result === "failure";
    for (const span of attempt.spans)
      if (span.status === "running" || (performed && isRunning(span))) span.status = result;
  }

  private endSpan({ open }: RobotState, step: string, t: number): void {
    if (open.has(step)) open.get(step)!.toT = t;
    open.delete(step);
  }

  private afflict({ troubles, outages }: RobotState, event: TraceEvent): void {
    if (troubles.has(kindOf(event))) return;
    const outage = { event, fromT: event.t };
    troubles.set(kindOf(event), outage);
    outages.push(outage);
  }

  private heal({ troubles }: RobotState, t: number, ...kinds: string[]): void {
    for (const kind of kinds) {
      if (troubles.has(kind)) troubles.get(kind)!.toT = t;
      troubles.delete(kind);
    }
  }
}
