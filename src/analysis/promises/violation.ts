/** What the checker reports, and the allowances that it is given. */
import type { Timing } from "../../kernel/io.js";

export type PromiseName =
  | "order"
  | "one performer"
  | "done stays done"
  | "one verdict"
  | "no conflict"
  | "no silent wait"
  | "no orphan"
  | "apart"
  | "stops stop"
  | "the pilot wins"
  | "no surprise start";

export interface Violation {
  readonly promise: PromiseName;
  /** Seconds since the order, as in the trace. */
  readonly t: number;
  readonly message: string;
}

/** The assumptions that a run was made under. */
export interface Allowances {
  /** How much faster than true time the fastest clock runs: 0.005 is half a percent. Zero by default. */
  readonly drift?: number;
  /** Both zero by default. */
  readonly timing?: Timing;
}

/** Trace times are sums of floating-point milliseconds, so two that mean one instant can differ by this much. */
export const INSTANT_S = 1e-6;

export const seconds = (t: number): string => `${Number(t.toFixed(3))} s`;

export const describeViolation = ({ promise, t, message }: Violation): string =>
  `"${promise}" is broken at ${seconds(t)}: ${message}`;
