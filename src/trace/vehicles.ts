/** What a robot is doing, from its agent's events and its guard's last sample together. */
import type { Duty } from "../guard/table.js";
import { type RobotState, runningSpanOf } from "./robots.js";
import type { Kind, Sample } from "./run-model.js";

export interface Activity {
  /** `holding` is with its step suspended. A bag from a later version may hold a duty that is not listed. */
  readonly state: Duty | (typeof TROUBLES)[keyof typeof TROUBLES] | "given-up" | "landed" | "stopped" | "holding";
  /** The title of the step that it works on or holds. */
  readonly step?: string;
  /** Why its vehicle is unfit. */
  readonly because?: string;
}

const TROUBLES = {
  killed: "dead",
  crashed: "crashed",
  paused: "frozen",
  unable: "faulty",
  dead_guard: "unguarded",
} as const;
/** With these duties a guard leaves it to the agent what the vehicle does. */
const OBEDIENT: ReadonlySet<string> = new Set(["", "working", "idle", "paused"]);

/** `landing` and `dropping` last as long as their causes do, and are a rover's too. Empty where there is no guard. */
export function dutyOf(sample: Sample | undefined, kind: Kind): string {
  const { duty = "", airborne } = sample ?? {};
  if (airborne || (duty !== "landing" && duty !== "dropping")) return duty;
  return kind === "drone" ? "landed" : "stopped";
}

export function activityOf(robot: RobotState, sample: Sample | undefined, kind: Kind): Activity {
  const because = sample?.unfit || undefined;
  const trouble = Object.entries(TROUBLES).find(([name]) => robot.troubles.has(name));
  if (trouble) return { state: trouble[1], because };
  const duty = dutyOf(sample, kind);
  const running = runningSpanOf(robot);
  if (robot.givenUp && !running) return { state: "given-up", because };
  // A sample may be older than the event, and an agent works only under a lease.
  if (running && (OBEDIENT.has(duty) || duty === "cut-off")) return { state: "working", step: running.action, because };
  if (!OBEDIENT.has(duty)) return { state: duty as Duty, because };
  const held = [...robot.attempts.values()].at(-1)?.spans.at(-1);
  // A lease that runs out is in the trace a moment before it is in a sample.
  const { began } = held ?? {};
  const hasLapsed = began?.kind === "guarded" || (began?.kind === "suspended" && began.because === "cut-off");
  if (duty === "working" && hasLapsed) return { state: "cut-off", because };
  return held
    ? { state: "holding", step: held.action, because }
    : { state: duty === "paused" ? duty : "idle", because };
}
