/** Everything that goes into the kernel and comes out of it. All of it is plain data, so a run can be replayed. */
import type { Fleet } from "../model/fleet.js";
import type { AgentName, Mission } from "../model/mission.js";
import type { TaskReply, TaskRequest } from "../model/tasks.js";
import type { Values } from "../model/value.js";
import type { KernelVerb, SentCommand } from "../model/operator-commands.js";
import type { Covered } from "../protocol/records.js";
import type { Decision, Purpose, Verdict } from "../protocol/trace.js";
import type { Site, TourProblem, Tours } from "./planning/tour-problem.js";

export interface Timing {
  /** The longest radio gap that causes no hold and no takeover. Zero asks for the shortest possible. */
  readonly blackoutMs: number;
  /** How long the slowest vehicle needs to stop. A takeover waits this long after the lease. */
  readonly stoppingMs: number;
}

export interface Setup {
  readonly mission: Mission;
  readonly self: AgentName;
  readonly timing: Timing;
  /** For the routes and bindings by which work is priced. Without it, travel is in straight lines between arguments. */
  readonly fleet?: Fleet;
  /** The order then only establishes the plan. Nothing starts until an operator's `start`. */
  readonly attended?: boolean;
}

/** How one agent sees the mission now. */
export interface Status {
  readonly phase: "waiting" | "running" | "paused" | "aborted" | Verdict;
  readonly leader?: AgentName;
  /** The agents that the team has given up. */
  readonly absent: readonly AgentName[];
  /** The team admits no recruit, since a learned rule has answered for a person. */
  readonly closed?: boolean;
  /** Whether the mission's plan is established. */
  readonly established: boolean;
  /** The path of the step that its vehicle is working on. */
  readonly running?: string;
  /** Why it may not act, while it has no lease. */
  readonly hindrance?: string;
  readonly roundTripMs?: number;
  readonly loss: number;
}

/** What a vehicle's guard needs to know of its agent, besides its goals and its lease. */
export interface Standing {
  readonly paused: boolean;
  /** Whether the mission has been started. Until then nothing may move. */
  readonly begun?: boolean;
  /** While it has no goal, it is to wait there, to relieve a teammate. */
  readonly post?: Site;
  /** The agents that the team has given up. Known only while this agent is on the side that may decide. */
  readonly absent?: readonly AgentName[];
  /** Changes when the team takes this agent back. */
  readonly admission?: number;
  /** Whether the running step carries on out of range, and whether it is done together with others. */
  readonly autonomous: boolean;
  readonly together: boolean;
  /** The running step, if it has a number, and its crew if that is together: in the order of their numbers. */
  readonly instance?: string;
  readonly crew?: { readonly id: string; readonly members: readonly AgentName[]; readonly formation: boolean };
}

/** A role as the team has given it out. */
export interface Proposal {
  readonly plan: string;
  /** As an operator names it in an `assign`. */
  readonly role: string;
  /** With their arguments, as far as those are known yet. */
  readonly steps: readonly Omit<Goal, "id">[];
  /** The holder, then the rest of its sub-team. Empty while it is changing hands, or waits for somebody. */
  readonly agents: readonly AgentName[];
  readonly why: string;
  /** An operator has chosen its holder. */
  readonly assigned?: boolean;
}

/** One attempt by this agent at a basic action. */
export interface Goal {
  /** Unique within the run for this agent, and the same after a restart. */
  readonly id: string;
  readonly action: string;
  /** The step's path. */
  readonly step: string;
  readonly args?: Values;
  /** Said when a decision starts: the team has admitted an agent that the mission does not list. */
  readonly recruited?: boolean;
  /** Said when a role begins: the seconds of charge that all of it would take, with the way to a charger afterwards. */
  readonly needsS?: number;
  /** Said to a person: how long until the step's deadline, which may have begun with an earlier holder. */
  readonly leftMs?: number;
  /** How far earlier attempts got, by any vehicle. */
  readonly covered?: Covered;
}

export interface Whereabouts {
  readonly at?: Site;
  readonly speedMps?: number;
  /** Seconds of work left in the battery, above the reserve. */
  readonly enduranceS?: number;
}

/** What the body and its sensors tell the kernel. */
export type Report =
  /** `gone` answers an `adopt` of a goal that the vehicle no longer has. */
  | {
      readonly kind: "result";
      readonly goal: string;
      readonly result: Verdict | "unable" | "gone";
      readonly because?: string;
      readonly outputs?: Values;
      /** A learned rule gave this answer and work may follow, so it counts only once the team is closed to recruits. */
      readonly closesTeam?: boolean;
    }
  | { readonly kind: "covered"; readonly goal: string; readonly covered: Covered }
  /** The vehicle has this goal suspended: the guard stopped it, or it was adopted. */
  | { readonly kind: "halted"; readonly goal: string }
  /**
   * `everyone` says that all teammates perceive it too, so that nobody needs telling. A source that may give one
   * occurrence twice, as to a restarted agent, numbers it.
   */
  | {
      readonly kind: "percept";
      readonly event: string;
      readonly everyone?: boolean;
      readonly occurrence?: number;
      readonly payload?: Values;
    }
  /** A fact as this agent now observes it. Null when it can no longer tell. */
  | { readonly kind: "observation"; readonly fact: string; readonly is: boolean | null }
  /** For its bids. Once a second while the vehicle moves is enough. */
  | (Whereabouts & { readonly kind: "whereabouts" })
  /** The vehicle can do nothing (a fault, a low battery, a pilot), or can once more do all that it could. */
  | {
      readonly kind: "fitness";
      readonly fit: boolean;
      readonly because?: string;
      /** It will be fit again once its battery is charged, which needs nobody's help. */
      readonly recharging?: boolean;
    };

export type Input =
  /** Always first. `journal` holds every entry that earlier incarnations wrote, in order. `seed` is for random choices. */
  | { readonly kind: "boot"; readonly journal: readonly Uint8Array[]; readonly seed?: number }
  /** Begin the mission. Any agent may be given it, any number of times. */
  | { readonly kind: "order" }
  | { readonly kind: "command"; readonly command: SentCommand<KernelVerb> }
  /** Only the mission's leader gives a `reply`, and not if it loses the lead first. So the operator repeats it. */
  | { readonly kind: "request"; readonly id: string; readonly request: TaskRequest }
  | { readonly kind: "packet"; readonly bytes: Uint8Array }
  /** The answer to a `consult`, or the reason why there is none. */
  | { readonly kind: "advice"; readonly id: number; readonly tours?: Tours; readonly because?: string }
  | { readonly kind: "wake" }
  | { readonly kind: "settle"; readonly phase: Phase }
  /** Say in the trace what this agent is waiting for. */
  | { readonly kind: "explain" }
  | Report;

/** Within one instant, drops and verdicts are decided before anything starts. */
export type Phase = "decide" | "start";

/** Effects are carried out in order. A `write` comes first in its batch, and must be durable before the rest. */
export type Effect =
  | { readonly kind: "write"; readonly entry: Uint8Array }
  | { readonly kind: "send"; readonly to: readonly AgentName[]; readonly bytes: Uint8Array; readonly purpose: Purpose }
  /** The vehicle may work until this time on the agent's clock. Precedes every `start` and `resume` that it covers. */
  | { readonly kind: "lease"; readonly untilMs: number }
  | { readonly kind: "start" | "suspend" | "resume" | "cancel" | "adopt"; readonly goal: Goal }
  /** An operator has stopped this agent for good. Its goals have been cancelled, and a drone must come down. */
  | { readonly kind: "land" }
  /** Ask the mission's own allocator. If no good `advice` comes in time, the built-in one decides. */
  | { readonly kind: "consult"; readonly id: number; readonly problem: TourProblem }
  | { readonly kind: "reply"; readonly id: string; readonly reply: TaskReply }
  /** Replaces any earlier request to be woken. */
  | { readonly kind: "wake"; readonly atMs: number }
  /** Feed `settle` back once the inputs already at hand are in. */
  | { readonly kind: "settle"; readonly phase: Phase }
  | { readonly kind: "trace"; readonly decision: Decision };
