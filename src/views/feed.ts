/** What passes between the console's server and its page. */
import type { AgentName } from "../model/mission.js";
import type { Finding } from "../operator/preflight.js";
import type { ProposedRole } from "../operator/proposal.js";
import type { TraceEvent } from "../protocol/trace.js";
import type { Sample, RunModel, Stint } from "../trace/run-model.js";

export interface Run {
  readonly source: "embedded" | "live" | "bag";
  /** `ready` until somebody gives the start, `over` once nothing more will happen. */
  readonly stage: "ready" | "underway" | "over";
  readonly t: number;
  /** Seconds of the mission's time in one second: as asked for, and as reached. */
  readonly speed: number;
  readonly reachedSpeed: number;
  /** Real programs or people take part, so it runs as fast as life. */
  readonly hasRealMembers?: boolean;
  /** For how long each robot that has gone quiet has been so. Negative for one that was never heard. */
  readonly silentS?: Readonly<Record<AgentName, number>>;
  /** The roles that the team has given out, while it waits for its start. */
  readonly proposal?: readonly ProposedRole[];
  /** An operator has aborted the simulation, whether or not any agent was left to hear it. */
  readonly aborted?: boolean;
  /** The robots of a live team that an operator has declared lost. */
  readonly lost?: readonly AgentName[];
  /** The live team waits for its next run, and the events are still those of the last. */
  readonly showsLastRun?: boolean;
  /** Why the console cannot reach the team, as a sentence. */
  readonly outage?: string;
  /** The warnings and failures of the latest preflight check, while a live team waits for its start. */
  readonly preflight?: readonly Finding[];
  /** Something that makes the picture doubtful. */
  readonly warning?: string;
}

/** One line of the feed. The first has the whole run so far, and so has any that begins a new run. */
export interface Update {
  readonly run: Run;
  readonly runModel?: RunModel;
  readonly events?: readonly TraceEvent[];
  readonly samples?: readonly Sample[];
  /** Each is new, or takes the place of the one with its index. */
  readonly stints?: readonly Stint[];
  /** In place of the run model's. */
  readonly notes?: readonly string[];
}

export const runOfBag = ({ endT }: RunModel): Run => ({
  source: "bag",
  stage: "over",
  t: endT,
  speed: 0,
  reachedSpeed: 0,
});

/** The feed has a line at least this often, so a page can tell a quiet team from a dead server. */
export const BEAT_MS = 250;
export const PERSON_BEAT_MS = 1000;

/** The field of the task form for one of a task's arguments, which may itself be called `due`. */
export const argumentField = (name: string): string => `with.${name}`;
