/** Compiled recipes and missions: immutable, free of source positions, and the only thing that agents share. */

export type AgentName = string;

/** A dependency expression. A leaf holds once `delayMs` has passed since the thing that it names happened. */
export type Condition =
  | { readonly kind: "all" | "any"; readonly parts: readonly Condition[] }
  | {
      readonly kind: "step";
      readonly step: string;
      readonly on: "success" | "failure" | "stop";
      readonly delayMs: number;
    }
  | { readonly kind: "event"; readonly event: string; readonly delayMs: number }
  | { readonly kind: "whistle"; readonly delayMs: number };

export interface Step {
  /** The action to perform. Unique within its recipe. */
  readonly name: string;
  /** Absent when the step waits only for the whistle. */
  readonly start?: Condition;
  /** How long after its start an autonomous step may carry on out of range. Absent for an ordinary step. */
  readonly autonomousMs?: number;
}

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
  /** What it can really do, each with the cost that it bids (1 unless the mission says otherwise). */
  readonly can: ReadonlyMap<string, number>;
  /** The names of the recipes in its own library, which are those that it may propose. */
  readonly library: ReadonlySet<string>;
  readonly beliefs: CapabilityBeliefs;
}

export interface Reaction {
  readonly when: string;
  readonly during: string;
  readonly do: string;
}

export interface Mission {
  readonly goal: string;
  /** The first agent listed, unless the mission names one. */
  readonly leader: AgentName;
  /** Every recipe of every agent's library, by name, in the order written. */
  readonly recipes: ReadonlyMap<string, Recipe>;
  readonly agents: ReadonlyMap<AgentName, AgentSpec>;
  readonly patienceMs: number;
  readonly reactions: readonly Reaction[];
}
