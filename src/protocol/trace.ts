/**
 * The trace: one typed account of every decision, read by people, tests and the promise checker.
 *
 * Plans and steps are instances, named by path. The mission's plan is its goal, `Goal/Step` is a step of it and also
 * the sub-plan that performs that step, and `Goal/Step/Event!Action` is the plan of a reaction fired during it.
 * A step with a name of its own is `Action#Label`. A repeated step is a plan of instances, `Goal/Step/Step#1` and so
 * on, and a reaction that fires for each sighting is `Event#1!Action`. The first task, if its id is `a`, is
 * `Goal/@a#1!Action`.
 */
import type { AgentName, TrackRecord } from "../model/mission.js";
import type { Fault } from "../model/scenario.js";
import type { TaskResult } from "../model/tasks.js";
import type { Values } from "../model/value.js";
import type { KernelVerb } from "../model/operator-commands.js";

export type Verdict = "success" | "failure";
/** What a step counts as in conditions. */
export type Outcome = Verdict | "dropped" | "unneeded";
export type Purpose = "plan" | "report" | "link";

export interface StepRef {
  readonly action: string;
  readonly step: string;
}

export interface PlanRef {
  readonly action: string;
  readonly plan: string;
}

/** A new leader says `again` what the last may have committed without saying so. */
export interface TaskRef extends PlanRef {
  readonly task: string;
  readonly again?: true;
}

/** One thing that an agent is waiting for. */
export interface Wait {
  /** The step or plan that cannot go on. Absent when it is the whole agent. */
  readonly step?: string;
  readonly for: string;
}

/** How members came to their roles. */
export interface Negotiation {
  /** The role that each proposed at first. */
  readonly proposals: Readonly<Record<AgentName, string>>;
  /** Who took part in each round of settling the conflicts. None if there were none. */
  readonly circles: readonly (readonly AgentName[])[];
}

/** What an agent says of itself. */
export type Decision =
  | (PlanRef & {
      readonly kind: "established";
      readonly recipe: string;
      /** Of the plan's record. An agent that was frozen or cut off may speak of one that has since been replaced. */
      readonly version?: number;
      readonly leader: AgentName;
      /** Step to its performer or sub-team, the sub-team's leader first. Empty when nobody has it. */
      readonly roles: Readonly<Record<string, readonly AgentName[]>>;
      /** The steps that a sub-team performs, by a plan of their own. */
      readonly joint: readonly string[];
      /** Role to the reason for its holder. */
      readonly why: Readonly<Record<string, string>>;
    })
  | (PlanRef & Negotiation & { readonly kind: "negotiated" })
  /** The role stays where it is, since the agent that an operator chose for it cannot or may not take it now. */
  | (PlanRef & { readonly kind: "unassigned"; readonly role: string; readonly member: AgentName })
  | (PlanRef & { readonly kind: "vetoed"; readonly because: string })
  | (PlanRef & { readonly kind: "whistle"; readonly args?: Values })
  /** The mission's leader has given out instances of a repeated step, which takes the place of `established`. */
  | (PlanRef & {
      readonly kind: "allotted";
      readonly instances: readonly { readonly step: string; readonly to: AgentName; readonly bound: Values }[];
      readonly because: string;
    })
  /** This agent learns that the plan's ordinary steps are over, and that only clean-up is left before it closes. */
  | (PlanRef & { readonly kind: "winding-up"; readonly result: Outcome | "cancelled" })
  /** Said by the mission's leader, once committed. */
  | (StepRef & {
      readonly kind: "acquired" | "released";
      readonly resources: readonly string[];
      readonly holder: AgentName;
    })
  /** Likewise. A sighting that is `merged` is of a thing already known, and starts nothing. */
  | {
      readonly kind: "sighted";
      readonly event: string;
      readonly thing: number;
      readonly merged: boolean;
      readonly by: AgentName;
      readonly payload?: Values;
    }
  /** This agent's belief has changed: by its own observation or step, or on the word of `from`. */
  | { readonly kind: "believed"; readonly fact: string; readonly is: boolean | null; readonly from?: AgentName }
  | { readonly kind: "asked"; readonly fact: string; readonly of: readonly AgentName[] }
  /** This agent will keep a teammate told of a fact that the teammate cannot observe. */
  | { readonly kind: "watching"; readonly fact: string; readonly for: AgentName }
  /** `as` is the more specific action by which this agent performs the step. `coveredM` of its paths were done before. */
  | (StepRef & {
      readonly kind: "started" | "resumed";
      readonly args?: Values;
      readonly as?: string;
      readonly coveredM?: number;
    })
  /** This agent sets off, to be there when `of` must give up the step for its battery. */
  | (StepRef & { readonly kind: "relieving"; readonly of: AgentName })
  /** This agent has passed a checkpoint or, as the plan's leader, has heard that `from` has. */
  | (StepRef & { readonly kind: "progressed"; readonly checkpoint: string; readonly from?: AgentName })
  /** This agent has lost or regained these actions, by a fact that it observes. */
  | { readonly kind: "announced"; readonly actions: readonly string[]; readonly able: boolean; readonly fact: string }
  | { readonly kind: "transferred"; readonly group: string; readonly left: readonly string[] }
  /** This agent has broken off a step, and bids higher from now on. */
  | (TrackRecord & { readonly kind: "rated" })
  | (StepRef & {
      readonly kind: "suspended";
      readonly because: "cut-off" | "reaction" | "repair" | "guard" | "operator" | "urgency";
    })
  | (StepRef & {
      readonly kind: "ended";
      readonly result: Outcome | "cancelled" | "unable";
      readonly because?: string;
      readonly outputs?: Values;
    })
  /** The holder of a joint step, or the mission's leader for the goal, settles its outcome. */
  | (StepRef & { readonly kind: "concluded"; readonly result: Outcome; readonly because: string })
  /** This agent has a teammate's report of an outcome. It is `unchecked`, and unused, while the agent lacks the plan. */
  | (StepRef & {
      readonly kind: "heard";
      readonly result: Outcome;
      readonly from: AgentName;
      readonly unchecked?: boolean;
    })
  /** An outcome of this agent's turned up after its step had moved on. It decides nothing. */
  | (StepRef & { readonly kind: "superseded"; readonly result: Outcome })
  /** This agent learns a plan's committed end. */
  | (PlanRef & { readonly kind: "closed"; readonly result: Verdict | "cancelled" })
  | { readonly kind: "finished"; readonly result: Verdict; readonly because: string }
  /** This agent has heard an operator's command. `member` is declared lost, or is to have `role`. */
  | { readonly kind: "commanded"; readonly verb: KernelVerb; readonly member?: AgentName; readonly role?: string }
  /** The next four are said by the mission's leader, once committed. The two times are seconds from the acceptance. */
  | (TaskRef & {
      readonly kind: "accepted";
      readonly args?: Values;
      readonly priority?: number;
      readonly notBeforeS?: number;
      readonly dueS?: number;
    })
  | (TaskRef & {
      readonly kind: "task-ended";
      readonly result: TaskResult;
      readonly because: string;
      readonly lateS?: number;
    })
  | { readonly kind: "declined"; readonly verb: "submit" | "cancel"; readonly task: string; readonly because: string }
  /** The team takes no more tasks. */
  | { readonly kind: "finishing"; readonly again?: true }
  | { readonly kind: "perceived"; readonly event: string; readonly payload?: Values }
  | (PlanRef & { readonly kind: "reacted"; readonly event: string; readonly during: string })
  | { readonly kind: "learned" | "unlearned"; readonly action: string; readonly who: readonly AgentName[] }
  /** This agent now leads the mission. */
  | { readonly kind: "elected"; readonly term: number }
  /** The next four are said by the mission's leader, once committed. */
  | { readonly kind: "given-up"; readonly member: AgentName; readonly because: string }
  | { readonly kind: "joined"; readonly member: AgentName; readonly recruited?: boolean }
  | (PlanRef & {
      readonly kind: "reassigned";
      readonly role: string;
      readonly steps: readonly string[];
      /** The holder first. Empty while the team waits for somebody to turn up. */
      readonly to: readonly AgentName[];
      readonly because: string;
    })
  /** Nobody can do this step, so it counts as a failure, or as unneeded if it is `optional`. */
  | (StepRef & { readonly kind: "unfilled"; readonly because: string; readonly optional?: boolean })
  | { readonly kind: "refused"; readonly from?: AgentName; readonly because: string }
  /** The answer to an `explain` input. */
  | { readonly kind: "waiting"; readonly waits: readonly Wait[] }
  | { readonly kind: "sent"; readonly to: readonly AgentName[]; readonly bytes: number; readonly purpose: Purpose };

/** Its vehicle has stood for `forS` with another in its way, or moves on after standing for `forS` in all. */
type Obstruction = { readonly forS: number } & (
  { readonly kind: "obstructed"; readonly by: AgentName } | { readonly kind: "unobstructed" }
);

/** A simulated vehicle has run into another, a thing or one of the world's shapes, here. */
export interface Contact {
  readonly kind: "contact";
  readonly with: string;
  readonly x: number;
  readonly y: number;
  readonly z: number;
}

/** What the world does to an agent. */
export type Incident =
  | { readonly kind: "killed" | "crashed" | "restarted" | "switched-on" | "paused" | "unpaused" }
  | {
      readonly kind: "fault" | "healed";
      readonly fault: Exclude<Fault["kind"], "kill" | "crash" | "restart" | "pause">;
    }
  /** The guard stopped the vehicle in this step, because the agent's lease ran out. */
  | (StepRef & { readonly kind: "guarded" })
  /** A rover has docked at a shared charger, has given it up to another, or has found that it cannot charge there. */
  | {
      readonly kind: "charger";
      readonly charger: string;
      readonly is: "docked" | "left" | "failed";
      readonly because?: string;
    }
  | (Obstruction | (StepRef & Obstruction))
  | Contact
  /** The vehicle can take no work, or with no `because` can once more. The end of its mission does not count. */
  | { readonly kind: "fitness"; readonly because?: string }
  /** A camera has taken a photo, for which it was fired with its vehicle here. */
  | { readonly kind: "photo"; readonly x: number; readonly y: number; readonly z: number; readonly yawRad: number }
  /** The guard moves a drone that an operator has paused, because it cannot stay up. */
  | { readonly kind: "overruled"; readonly duty: string; readonly because: string };

/** `t` is in seconds since the order was given. */
export type TraceEvent = { readonly t: number; readonly agent: AgentName } & (Decision | Incident);

export type EventOf<Kind> = Extract<TraceEvent, { kind: Kind }>;

/** The step or plan that an event is about, if any. */
export const pathOf = (event: TraceEvent): string | undefined =>
  "step" in event ? event.step : "plan" in event ? event.plan : undefined;

/** The `because` of the verdict that an abort brings. */
export const ABORTED = "an operator aborted the mission";
