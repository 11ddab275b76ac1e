/** What the console's page can ask of its server: an operator's commands, and what only a simulation allows. */
import * as z from "zod";
import { commandSchema } from "../model/operator-commands.js";

export const MOST_SPEED = 100;

export const commands = z.union([
  commandSchema(["propose", "assign", "start", "pause", "resume", "abort", "lost", "release"], { strict: true }),
  z.strictObject({
    verb: z.literal("submit"),
    id: z.string(),
    action: z.string(),
    /** As they were typed: `due`, `priority`, and an `argumentField` for each argument. */
    texts: z.record(z.string(), z.string()),
  }),
  z.strictObject({ verb: z.literal("cancel"), task: z.string() }),
  z.strictObject({ verb: z.literal("finish") }),
  z.strictObject({ verb: z.literal("again") }),
  z.strictObject({ verb: z.enum(["kill", "restart", "cut", "heal"]), agent: z.string() }),
  z.strictObject({
    verb: z.literal("raise"),
    event: z.string(),
    agent: z.string().optional(),
    with: z.record(z.string(), z.string()).optional(),
  }),
  z.strictObject({ verb: z.literal("speed"), speed: z.number().min(0).max(MOST_SPEED) }),
]);

export type Command = z.infer<typeof commands>;
