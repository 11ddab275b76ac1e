/**
 * The time by which a driver judges its stack: silences, stalls and the pace of setpoints. Like `use_sim_time`, which
 * changes it, it holds for the whole process.
 */
import type { Clock } from "../../agent/ports.js";

let source: Pick<Clock, "now"> | undefined;

export const stackMs = (): number => (source ?? performance).now();

/** Must come before a driver is opened. */
export function runStackOn(clock: Pick<Clock, "now">): void {
  source = clock;
}
