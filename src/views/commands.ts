/** What the console's page can ask of its server. */
import * as z from "zod";

export const MOST_SPEED = 100;

export const commands = z.union([
  z.strictObject({ verb: z.enum(["start", "propose", "pause", "resume", "abort", "again"]) }),
  z.strictObject({ verb: z.enum(["lost", "release", "kill", "restart", "cut", "heal"]), agent: z.string() }),
  z.strictObject({ verb: z.literal("raise"), event: z.string(), agent: z.string().optional() }),
  z.strictObject({ verb: z.literal("assign"), role: z.string(), agent: z.string() }),
  z.strictObject({ verb: z.literal("speed"), speed: z.number().min(0).max(MOST_SPEED) }),
]);

export type Command = z.infer<typeof commands>;
