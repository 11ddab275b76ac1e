/** What a run of the embedded world is given, and what it gives back. */
import type { Adviser, Body, Clock } from "../agent/ports.js";
import type { Effect, Input, Timing } from "../kernel/io.js";
import type { AgentName, AgentSpec, Mission } from "../language/model.js";
import type { Scenario } from "../language/scenario-model.js";
import type { Incident, TraceEvent, Verdict } from "../protocol/trace.js";

/** A simulated vehicle with its guard. It outlives its agent's process. */
export interface SimulatedBody extends Body {
  /** The vehicle stops dead and forgets its goals. It works again once it is given a lease. */
  kill(): void;
  /** Tells a new life where the vehicle is, and what it already knows. */
  greet?(): void;
  /** Whether a vehicle does the action, and not a script. */
  drives?(action: string): boolean;
}

/** The physical side of the embedded world. */
export interface Field {
  /** `scripted` performs the actions that the scenario scripts or that the fleet does not bind. */
  body(agent: AgentName, scripted: SimulatedBody, note: (incident: Incident) => void): SimulatedBody;
  distanceM(a: AgentName, b: AgentName): number;
  /** Whether anything is under way that could still lead to a report. */
  busy(): boolean;
  /** `unfit` is why the agent's vehicle cannot work now. */
  status?(agent: AgentName): { readonly unfit?: string } | undefined;
}

export interface RunOptions {
  readonly mission: Mission;
  readonly scenario: Scenario;
  readonly seed: number;
  /** Both zero by default. */
  readonly timing?: Timing;
  /** The team then waits for a `start` command. */
  readonly attended?: boolean;
  readonly consult?: Adviser;
  /** Builds the field on the world's true clock, which reads zero at the order. */
  readonly field?: (clock: Clock) => Field | undefined;
  /** Keep the `sent` events whose purpose is `link`. */
  readonly traceLink?: boolean;
  /** Takes each event as it happens, in place of `RunResult.trace`. */
  readonly onEvent?: (event: TraceEvent) => void;
  /** Sees every input to every kernel, with that agent's clock reading. */
  readonly tap?: (agent: AgentName, input: Input, nowMs: number, effects: readonly Effect[]) => void;
}

export interface RunResult {
  /** Absent when the limit passed or the team stalled. Each live agent's last event then says what it waits for. */
  readonly verdict: Verdict | undefined;
  readonly trace: readonly TraceEvent[];
  readonly endMs: number;
}

/** What a user's files make of a run. */
export type Scene = Pick<RunOptions, "mission" | "scenario" | "timing" | "field" | "consult">;

const SHORTEST: Timing = { blackoutMs: 0, stoppingMs: 0 };

/** What every agent of the run is set up with. A team also waits for a `start` if the scenario gives one. */
export const settingsOf = ({ timing = SHORTEST, attended, scenario }: RunOptions) => ({
  timing,
  attended: attended ?? scenario.commands?.some(({ verb }) => verb === "start"),
});

/** Whether a change in a fact is in view of the agent: it is the one that the change is shown to, or else watches for it. */
export const sees = ({ name, observes, loses }: AgentSpec, { fact, by }: { fact: string; by?: AgentName }): boolean =>
  by === undefined ? observes?.has(fact) === true || loses?.has(fact) === true : name === by;
