/** The operator's console, which answers only on loopback. */
import { interval, map, merge } from "rxjs";
import { type Command, commands } from "../views/commands.js";
import { consolePage } from "../views/document.js";
import { BEAT_MS, type Update } from "../views/feed.js";
import { type PageServer, servePage } from "./page-server.js";
import type { Source } from "./source.js";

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
