/** What flying by PX4 and by ArduPilot have in common, whatever carries the messages. */
import type { Observable } from "rxjs";
import type { BatteryReading, Check } from "../../motion/driver.js";
import type { Estimator, Target } from "./estimator.js";

/** `guided` obeys our setpoints, and `holding` hovers. `other` is any mode that Muster never selects. */
export type Mode = "guided" | "landing" | "holding" | "other";

export interface FlightState {
  /** When the mode was heard, by `stackMs()`. */
  readonly atMs: number;
  readonly mode: Mode;
  /** The mode, in the autopilot's words. */
  readonly modeName: string;
  readonly armed: boolean;
  readonly inAir: boolean;
  /** Set while a failsafe chooses the mode. */
  readonly failsafe?: Failsafe;
  /** Whether it is guided, or would go back to that with nobody asking once its failsafe cleared. */
  readonly intendsGuided: boolean;
  /** Whether the mode keeps it in one place for as long as nobody steers. */
  readonly hovers: boolean;
}

export interface Failsafe {
  /** In words, where the autopilot tells it. */
  readonly cause?: string;
  /** Whether setpoints would end it, or might. */
  readonly endedBySetpoints: boolean;
  /** Whether it may be hovering only for a few seconds, before it returns or lands. */
  readonly mayEscalate: boolean;
}

/** A command is sent at once or not at all, and may be lost or refused: only the state shows its effect. */
export interface Autopilot {
  readonly estimator: Estimator;
  readonly state$: Observable<FlightState>;
  /** Emits at least five times a second while the link is up, with or without a position. */
  readonly heard$: Observable<unknown>;
  /** After a gap, how long what was held up on the way can go on misleading either side. */
  readonly settleMs: number;
  /** Emits when another process sends it setpoints. */
  readonly rivals$: Observable<unknown>;
  /** Emits when the pilot moves the sticks, where the autopilot itself may ignore that. */
  readonly sticks$?: Observable<unknown>;
  readonly battery$: Observable<BatteryReading>;
  /** What to look at when it is not heard. */
  readonly linkAdvice: string;
  /** Begins to ask for the messages and settings that it does not send unasked. */
  requestStatus?(): void;
  /** Asks for its state now. */
  poll?(): void;
  steer(target: Target): void;
  /** A setpoint of zero velocity, which needs no pose and never lifts it off the ground. */
  halt(): void;
  /** `manual` gives it to the sticks. */
  select(mode: Exclude<Mode, "other"> | "manual"): void;
  arm(on: boolean): void;
  /** Disarms even in flight. */
  kill(): void;
  /**
   * For ArduPilot, which takes off by a command, needs no stream of setpoints to stay guided, and is sent only the
   * position of a target.
   */
  lift?(byM: number, climbMps: number): void;
  /** Why it would not arm, as far as it has said. */
  refusal(): string | undefined;
  inspect(state: FlightState): Check[];
}

/** MAVLink's commands, which PX4 also takes over DDS. */
export const COMMAND = {
  takeOff: 22,
  setMode: 176,
  changeSpeed: 178,
  arm: 400,
  runPrearmChecks: 401,
  setInterval: 511,
  requestMessage: 512,
};
/** The number that makes the command to disarm work in flight. */
export const FORCE_DISARM = 21196;
export const STREAM_MS = 50;
