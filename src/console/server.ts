/** The operator's console, which answers only on loopback. */
import { interval, map, merge } from "rxjs";
import * as z from "zod";
import { consolePage } from "../views/document.js";
import { BEAT_MS, type Command, MOST_SPEED, type Update } from "../views/feed.js";
import { type PageServer, servePage } from "./page-server.js";
import type { Source } from "./source.js";

const commands: z.ZodType<Command> = z.union([
  z.strictObject({ verb: z.enum(["start", "propose", "pause", "resume", "abort", "again"]) }),
  z.strictObject({ verb: z.enum(["lost", "kill", "restart", "cut", "heal"]), agent: z.string() }),
  z.strictObject({ verb: z.literal("raise"), event: z.string(), agent: z.string().optional() }),
  z.strictObject({ verb: z.literal("assign"), role: z.string(), agent: z.string() }),
  z.strictObject({ verb: z.literal("speed"), speed: z.number().min(0).max(MOST_SPEED) }),
]);

/** Port 0 asks for any that is free. */
export function serve(source: Source, port: number): Promise<PageServer> {
  return servePage<Update, Command>(
    {
      page: consolePage(),
      snapshot: () => source.snapshot(),
      updates$: merge(source.updates$, interval(BEAT_MS).pipe(map(() => ({ run: source.run() })))),
      commands,
      command: (command) => source.command(command),
    },
    { host: "127.0.0.1", port },
  );
}
