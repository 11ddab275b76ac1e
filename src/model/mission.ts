/** Compiled recipes and missions: immutable, free of source positions, and the only thing that agents share. */
import type { Type } from "./types.js";
import type { Expression, Values } from "./value.js";

export type AgentName = string;

/**
 * A leaf holds once `delayMs` has passed since the thing that it names happened. With a `test`, which may refer to
 * that one thing's values and to parameters, it is false unless the test is true.
 */
interface Leaf {
  readonly delayMs: number;
  readonly test?: Expression;
}

/** A dependency expression. */
export type Condition =
  /** An `any` needs `least` of its parts, or else one. */
  | { readonly kind: "all" | "any"; readonly parts: readonly Condition[]; readonly least?: number }
  | (Leaf & { readonly kind: "step"; readonly step: string; readonly on: "success" | "failure" | "stop" })
  | (Leaf & { readonly kind: "event"; readonly event: string })
  /** Happens when the fact is first believed to be so, at or after the whistle. It is never false. */
  | (Leaf & Claim & { readonly kind: "belief" })
  | (Leaf & { readonly kind: "whistle" });

/** That a fact, which may change and may be unknown, is true or is false. */
export interface Claim {
  readonly fact: string;
  readonly is: boolean;
}

/**
 * Makes a step a plan of instances of `item`, which has the step's action and no start condition. The step's `args`
 * become that plan's parameters, and are all that `item` can refer to besides what is bound for each instance.
 * `until` and `list` belong to the recipe that the step is in.
 */
export type Series = { readonly item: Step } & (
  | {
      /** Side by side, over the fleet. Succeeds as soon as `least` have, or else when all are over and have. */
      readonly kind: "each";
      /** Bound to each element. For sightings, `variable.field` is bound to each field of the payload. */
      readonly variable: string;
      /** A list, or every sighting of an event, earlier ones too, up to `until`. */
      readonly over: { readonly list: Expression } | { readonly event: string };
      readonly until?: Condition;
      readonly least?: number;
    }
  /** One after another, each no sooner than `everyMs` after the last began. `until` cancels one under way. */
  | { readonly kind: "repeat"; readonly times?: number; readonly until?: Condition; readonly everyMs?: number }
  /** Again after a failure, up to `times` more. */
  | { readonly kind: "retry"; readonly times: number }
  /** By `size` different agents, with `member` bound from 1: all at once and all to succeed, or else any one to. */
  | {
      readonly kind: "crew";
      readonly size: number;
      readonly together: boolean;
      /** Their vehicles go to their places as one. */
      readonly formation?: boolean;
      /** A crew that is together goes on without members that nobody can replace, down to so many. */
      readonly least?: number;
    }
);

/**
 * A series' amounts that only a run will show are among its step's `args`, under these names. Its own `times` is then the
 * most that it could be.
 */
export const AMOUNTS = { times: "number of times", everyMs: "time for EVERY", least: "number for AT LEAST" } as const;
export type Amount = keyof typeof AMOUNTS;

export interface Step {
  /** Unique within its recipe: the action to perform, or `Action#Label` where the step has a name of its own. */
  readonly name: string;
  /** Absent when the step waits only for the whistle. It waits for every step and event that `args` refer to. */
  readonly start?: Condition;
  /** How long after its start an autonomous step may carry on out of range. Absent for an ordinary step. */
  readonly autonomousMs?: number;
  /** The step fails if one of them has no value when it is due. */
  readonly args?: Readonly<Record<string, Expression>>;
  readonly series?: Series;
  /** Once due, it waits until these are known, and is unneeded unless all are so. */
  readonly onlyIf?: readonly Claim[];
  /** Preconditions: it waits until all are believed, at the moment of starting. */
  readonly needs?: readonly Claim[];
  /** Postconditions: believed when it succeeds. */
  readonly makes?: readonly Claim[];
  /** One unit of each of these resources is its own from its start to its end. Never with `autonomousMs`. */
  readonly uses?: readonly string[];
  /** It fails unless it has ended this long after its start condition came to hold. */
  readonly deadlineMs?: number;
  /** The same in seconds, where only a run will show. The sooner of the two holds. */
  readonly deadline?: Expression;
  /** Among an agent's ready steps the highest goes first. Steps within it inherit it. */
  readonly priority?: number;
  /** In a repair it pre-empts any step that is not. If nobody can take it, its plan fails. */
  readonly critical?: boolean;
  /** Makes it optional: it is unneeded once the expected wait for it is more than the time that it is worth. */
  readonly worthMs?: number;
  /** Runs when its plan ends, however that is, if the plan had begun. Only other such steps are in its conditions. */
  readonly cleanup?: boolean;
  /** An agent must meet them all to have a part in it, or in anything within it. */
  readonly requires?: readonly Requirement[];
  /** Whoever has a part in it suspends all work that is less urgent. */
  readonly urgency?: number;
  /** Events that its performer is to perceive, in order, each within so much running time of its start. */
  readonly checkpoints?: readonly { readonly event: string; readonly withinMs: number }[];
  /** Its performer changes groups when it succeeds. */
  readonly joins?: { readonly group: string; readonly leaves: readonly string[] };
}

/** To be one of these agents or in one of these groups, or to have attributes that pass a test. */
export type Requirement = { readonly from: readonly string[] } | { readonly test: Expression };

/** Steps that go to one agent or sub-team. A step outside every written role is a role of its own, named after it. */
export interface Role {
  readonly name: string;
  readonly steps: readonly string[];
}

export interface Recipe {
  readonly name: string;
  readonly achieves: readonly string[];
  /** In the order of `SUBACTIONS`. The start conditions have no cycle. */
  readonly steps: readonly Step[];
  /** Every step is in exactly one. Ordered by their first steps. */
  readonly roles: readonly Role[];
  readonly succeedWhen: Condition;
  /** Each ends the plan as soon as it holds: in success, in failure, or as unneeded. Being false ends nothing. */
  readonly achievedWhen?: Condition;
  readonly unachievableWhen?: Condition;
  readonly irrelevantWhen?: Condition;
  /** It goes on even when `succeedWhen` is false. */
  readonly persistent?: boolean;
  /** It is chosen only if these are so when its step is due, and then before any recipe without them. */
  readonly onlyIf?: readonly Claim[];
  /** The plan's outputs. They refer only to parameters and to steps in `succeedWhen`. */
  readonly returns?: Readonly<Record<string, Expression>>;
}

/** What an agent starts out believing. Agents with the same beliefs share one object. */
export interface CapabilityBeliefs {
  /** Action to the agents believed able to do it alone. */
  readonly agents: ReadonlyMap<string, readonly AgentName[]>;
  /** Action to the groups believed able to do it together. */
  readonly groups: ReadonlyMap<string, readonly (readonly AgentName[])[]>;
}

export interface AgentSpec {
  readonly name: AgentName;
  /** What it can really do, each with the cost that it bids: seconds of work, and 1 unless the mission says otherwise. */
  readonly can: ReadonlyMap<string, number>;
  /** The names of the recipes in its own library, which are those that it may propose. */
  readonly library: ReadonlySet<string>;
  readonly beliefs: CapabilityBeliefs;
  /** The facts that it can observe for itself. */
  readonly observes?: ReadonlySet<string>;
  /** A person in a drill. What their steps make so is believed only once they say it, which counts as an observation. */
  readonly trainee?: boolean;
  /** An action that is not in `can`, to the more specific one in it that it performs instead. */
  readonly performs?: ReadonlyMap<string, string>;
  /** A fact, to the actions that it cannot do while it observes that fact to be true. */
  readonly loses?: ReadonlyMap<string, readonly string[]>;
  readonly has?: Values;
  /** Those that list it at the start. */
  readonly groups?: readonly string[];
  /** From earlier missions. */
  readonly trackRecord?: TrackRecord;
  /** The rest of the team does not know of it until it asks to join. No other agent's kernel may read its entry. */
  readonly recruit?: boolean;
}

/** How many steps an agent has seen through, and how many it has broken off. */
export interface TrackRecord {
  readonly kept: number;
  readonly missed: number;
}

/** The event's payload is the arguments of `do`. */
export interface Reaction {
  readonly when: string;
  readonly during: string;
  readonly do: string;
  /** Fires again for each new sighting. */
  readonly each?: boolean;
  /** A higher one suspends a lower one. */
  readonly priority?: number;
}

/** A basic action that is a question. Without `options` it is an approval: yes is success, and no or silence failure. */
export interface DecisionSpec {
  readonly takes: ReadonlyMap<string, Type>;
  /** It succeeds with one of these as its output `choice`. */
  readonly options?: readonly string[];
  /** The choice when there is no answer in time. Without one, silence is failure. */
  readonly fallback?: string;
  readonly withinMs: number;
}

/** `outside` is the user's own, which the host runs. */
export type Allocator = "optimal" | "auction" | "greedy" | "random" | "negotiated" | "outside";

export interface Communication {
  /** When false, everybody is told everything. */
  readonly selective: boolean;
  /** Of one message, in the units of a fact's `stakes`. */
  readonly cost: number;
}

/** The named values that an action takes or gives, with their defaults. */
export type Fields = ReadonlyMap<string, { readonly type: Type; readonly fallback?: Expression }>;

export interface Mission {
  readonly goal: string;
  /** The actions that may be submitted as tasks, and what each takes. The run then lasts until an operator's `finish`. */
  readonly accepts?: ReadonlyMap<string, Fields>;
  /** The first agent listed, unless the mission names one. */
  readonly leader: AgentName;
  /** Every recipe of every agent's library, by name, in the order written. */
  readonly recipes: ReadonlyMap<string, Recipe>;
  readonly agents: ReadonlyMap<AgentName, AgentSpec>;
  readonly patienceMs: number;
  readonly reactions: readonly Reaction[];
  /** The actions for which the team waits for a recruit, if no member can do them. Absent if it wants no recruit. */
  readonly wanted?: ReadonlySet<string>;
  /** The goal's arguments. */
  readonly args?: Values;
  /** The names of the parameters of the goal, each reaction's action and each task's, for those that have any. */
  readonly parameters?: ReadonlyMap<string, readonly string[]>;
  /** How many units there are of each. */
  readonly resources?: ReadonlyMap<string, number>;
  /** `stakes` is the cost of a teammate's not knowing it (10 unless given). `initially` is believed by everybody. */
  readonly facts?: ReadonlyMap<string, { readonly stakes?: number; readonly initially?: boolean }>;
  /** What each event carries, for those that carry anything. */
  readonly payloads?: ReadonlyMap<string, ReadonlyMap<string, Type>>;
  /** Two sightings are of one thing if their places are this near and their texts and flags are the same. */
  readonly sameWithinM?: ReadonlyMap<string, number>;
  /** By action. */
  readonly decisions?: ReadonlyMap<string, DecisionSpec>;
  /** `optimal` unless given. */
  readonly allocator?: Allocator;
  /** Selective at a cost of 1 unless given. */
  readonly communication?: Communication;
  /** How long each action has taken before, for weighing optional steps. */
  readonly responsesMs?: ReadonlyMap<string, readonly number[]>;
}
