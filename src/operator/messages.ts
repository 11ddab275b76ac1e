/**
 * What passes between an operator and the robots. The operator calls everyone, and each process on a robot answers.
 * Nothing is said unless somebody is calling.
 */
import * as z from "zod";
import { values } from "../agent/json-values.js";
import { commandSchema, PARTS, VERBS } from "../model/operator-commands.js";
import type { TraceEvent } from "../protocol/trace.js";
import type { DiskCheck } from "./disks.js";
import { taskAnswer, taskCall } from "./task-messages.js";

const text = z.string();
const id = z.string().max(64);
/** A number for each responder. Each reads only its own, by `entryFor`: checking all would cost it the team's size. */
const table = z.custom<Readonly<Record<string, unknown>>>((value) => typeof value === "object" && value !== null);

export function entryFor(responder: string, entries: z.infer<typeof table> | undefined): number | undefined {
  const entry = entries?.[responder];
  return typeof entry === "number" ? entry : undefined;
}

/** With `only`, the other processes answer and do not obey. */
const command = z.intersection(
  z.object({ id, edition: text.optional(), only: z.enum(PARTS).optional() }),
  commandSchema(VERBS),
);

export const call = z.object({
  /** Drawn at random by each operator's process. */
  caller: id,
  /** The caller's stamp. By echoing it, an answer proves that it is no recording. */
  serial: z.number(),
  /** The caller's time of day. */
  sentMs: z.number(),
  /** The latest ticket of each responder, which proves to it that this call is no recording. */
  tickets: table,
  /** How many of each responder's events the caller has. Absent if it wants none. */
  have: table.optional(),
  /** Asks for the preflight checks. */
  inspect: z.boolean().optional(),
  /** A command. The key is fixed, so that a stop reaches robots of any version. */
  order: command.optional(),
  tasks: taskCall.optional(),
  /** The responders whose receipts for the command have come, and which need not answer again. Parted by spaces. */
  receipted: text.optional(),
});

const check: z.ZodType<DiskCheck> = z.object({
  what: text,
  verdict: z.enum(["ok", "warning", "failed"]),
  detail: text,
  disk: z.object({ id, roomBytes: z.number(), bytes: z.number() }).optional(),
});

const role = z.object({
  plan: text,
  role: text,
  steps: z.array(z.object({ step: text, action: text, args: values.optional() })).readonly(),
  agents: z.array(text).readonly(),
  why: text,
  assigned: z.boolean().optional(),
});

const agent = z.object({
  part: z.literal("agent"),
  world: z.enum(["real", "simulation", "rehearsal"]),
  /** It has joined by an advertisement, so its files differ from the team's. */
  recruit: z.object({ guarded: z.boolean() }).optional(),
  /** The team admits no recruit, since a learned rule has answered for a person. */
  closed: z.boolean().optional(),
  /** Before the start, those that it has been given. */
  roles: z.array(role).optional(),
  edition: text,
  goal: text,
  members: z.array(text),
  phase: z.enum(["inactive", "waiting", "running", "paused", "aborted", "success", "failure"]),
  leader: text.optional(),
  /** Those that the team has given up, and those that an operator has declared lost. */
  absent: z.array(text),
  lost: z.array(text),
  running: text.optional(),
  hindrance: text.optional(),
  /** Of a proxy: whether it stands for a person or a program, and why they may not answer. */
  duty: text.optional(),
  doubt: text.optional(),
  /** Why it cannot give its vehicle work. */
  problem: text.optional(),
  /** Of its link to its teammates. */
  roundTripMs: z.number().optional(),
  loss: z.number(),
  checks: z.array(check).optional(),
});

const guard = z.object({
  part: z.literal("guard"),
  edition: text,
  duty: text,
  /** Why it has that duty. */
  because: text.optional(),
  /** Absent when it is stale. */
  pose: z.object({ x: z.number(), y: z.number(), z: z.number(), yawRad: z.number() }).optional(),
  /** The first corners of the way that it means to go. */
  route: z.array(z.object({ x: z.number(), y: z.number() })).optional(),
  airborne: z.boolean(),
  /** Seen from its own pose. `parked` is at rest on the ground. */
  atRest: z.boolean(),
  parked: z.boolean(),
  paused: z.boolean(),
  aborted: z.boolean(),
  /** Who has it, if Muster does not. */
  takenOver: text.optional(),
  /** It is on the ground after an abort, and a `reset` would let it work again. */
  held: z.boolean(),
  battery: z.number().optional(),
  unfit: text.optional(),
  checks: z.array(check).optional(),
});

const host = z.object({
  part: z.literal("host"),
  /** Why each of its processes that cannot start cannot. */
  problems: z.array(z.object({ agent: text, because: text })),
});

export const answer = z.object({
  caller: id,
  serial: z.number(),
  /** Drawn at random by each responding process. */
  responder: id,
  ticket: z.number(),
  /** Present in a further answer with news: how long after the call it was sent. */
  heldMs: z.number().optional(),
  name: text,
  state: z.discriminatedUnion("part", [agent, guard, host]),
  /** Present once the call's command has been carried out or refused. */
  receipt: z.object({ id, refusal: text.optional() }).optional(),
  tasks: taskAnswer.optional(),
  /** `from` is the number of events before these. Each `t` counts back from the answer, and so is negative. */
  story: z
    .object({
      from: z.number(),
      events: z.array(z.looseObject({ t: z.number(), agent: text, kind: text }) as z.ZodType as z.ZodType<TraceEvent>),
    })
    .optional(),
});

export type Call = z.infer<typeof call>;
export type Answer = z.infer<typeof answer>;
export type AgentState = z.infer<typeof agent>;
export type GuardState = z.infer<typeof guard>;
export type HostState = z.infer<typeof host>;
export type State = Answer["state"];
