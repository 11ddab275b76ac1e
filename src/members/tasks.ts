/** What passes between a person and their proxy, on a phone or at a terminal. */
import * as z from "zod";
import type { Prompt } from "./prompts.js";

export interface Task {
  /** Drawn at random for each task, so that an answer cannot be taken for a later one's. */
  readonly id: string;
  /** Counts the tasks of this run. */
  readonly number: number;
  readonly action: string;
  readonly args: readonly (readonly [name: string, value: string])[];
  /** A decision is a `question`. Any other action is `offered`, and then `accepted`. */
  readonly stage: "question" | "offered" | "accepted";
  /** The team has it on hold, and takes no answer meanwhile. */
  readonly held: boolean;
  readonly leftMs: number;
  /** A question's answers, and what silence will mean. */
  readonly options?: readonly string[];
  readonly silence?: string;
  /** What the person has tended to answer, and whether they may leave such cases to their proxy. */
  readonly suggests?: string;
  readonly learnable?: boolean;
  /** What `done` must say. */
  readonly gives: readonly Prompt[];
}

export type RunEnd = "success" | "failure" | "aborted" | "undecided";

export interface Tasks {
  readonly name: string;
  readonly goal: string;
  readonly task?: Task;
  /** Why the team gives them no work, or none of some kind, until they say that they are back. */
  readonly away?: string;
  /** What became of their latest tasks, newest first. */
  readonly past: readonly { readonly action: string; readonly outcome: string }[];
  /** How the mission ended. */
  readonly verdict?: RunEnd;
  /** Why their proxy cannot reach the team. */
  readonly outage?: string;
}

const task = z.string();
const reason = z.string().max(200).optional();
const DAY_MS = 86_400_000;

export const reply = z.discriminatedUnion("verb", [
  z.strictObject({ verb: z.enum(["away", "back"]) }),
  z.strictObject({ verb: z.literal("accept"), task }),
  z.strictObject({ verb: z.enum(["decline", "failed"]), task, reason }),
  z.strictObject({ verb: z.literal("done"), task, outputs: z.record(z.string(), z.string()).optional() }),
  z.strictObject({ verb: z.literal("late"), task, byMs: z.number().positive().max(DAY_MS) }),
  z.strictObject({ verb: z.literal("choose"), task, choice: z.string(), alone: z.boolean().optional() }),
]);

export type Reply = z.infer<typeof reply>;
