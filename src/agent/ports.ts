/** What an agent is plugged into. Each world supplies its own. */
import type { Observable } from "rxjs";
import type { TourProblem, Tours } from "../kernel/planning/tour-problem.js";
import type { Goal, Report, Standing } from "../kernel/io.js";
import type { AgentName } from "../model/mission.js";

export interface Clock {
  /** Milliseconds. Never steps while the process lives, and carries on across a restart. */
  now(): number;
  /** Calls back no earlier than `atMs`. Returns a function that calls it off. */
  at(atMs: number, callback: () => void): () => void;
}

/** Carries packets at best once: it may lose, repeat, delay and reorder them. */
export interface Radio {
  /** One transmission, however many are addressed. Never throws and never queues without bound. */
  send(to: readonly AgentName[], bytes: Uint8Array): void;
  /** The packets addressed to this agent. */
  readonly packets$: Observable<Uint8Array>;
  /** Why it can carry nothing, while it knows that it cannot. */
  readonly outage?: string;
  close(): Promise<void>;
}

/** A user's own allocator. Answers once, with tours or with why it has none. */
export type Adviser = (problem: TourProblem, answer: (advice: { tours: Tours } | { because: string }) => void) => void;

export interface Journal {
  /** Every whole entry written so far, in order. */
  read(): readonly Uint8Array[];
  /** Returns once the entries would survive a power cut. One that strikes sooner keeps all of them or none. */
  append(entries: readonly Uint8Array[]): void;
  /** Puts these in the place of all its entries, such that a power cut leaves either the old or the new. */
  replace?(entries: readonly Uint8Array[]): void;
}

/**
 * The vehicle as the agent sees it. At most one goal runs at a time, and any number may be suspended. Calls take
 * effect in the order made: a goal does not begin to move the vehicle until the one before it has let go.
 */
export interface Body {
  /** Answered in time by one `result`, unless the goal is cancelled first. */
  start(goal: Goal): void;
  suspend(goal: Goal): void;
  resume(goal: Goal): void;
  cancel(goal: Goal): void;
  /** Takes back a goal of an earlier incarnation. Answered by `halted`, or by its `result`, which may be `gone`. */
  adopt(goal: Goal): void;
  /** The guard suspends the running goal, and reports it `halted`, unless another lease comes within `forMs`. */
  lease(forMs: number): void;
  /** Brings down, at once, a vehicle that can be in the air. */
  land?(): void;
  /** The mission is over, and the vehicle is to go home. */
  park?(): void;
  /** Only a vehicle that moves needs this. It is then also given leases while it has no goal. */
  stand?(standing: Standing): void;
  /** It remembers its goals across a restart of its agent, so stopping the agent only suspends them. */
  readonly keepsGoals?: boolean;
  readonly reports$: Observable<Report>;
}
