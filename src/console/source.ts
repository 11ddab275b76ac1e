/** Where a console's picture comes from, and where its commands go. */
import { NEVER, type Observable } from "rxjs";
import { Refused } from "../operator/responder.js";
import type { RunModel } from "../trace/run-model.js";
import type { Command } from "../views/commands.js";
import { type Run, runOfBag, type Update } from "../views/feed.js";

export interface Source {
  /** All that has happened so far. Later updates go on from there. */
  snapshot(): Update;
  run(): Run;
  readonly updates$: Observable<Update>;
  /** Gives words for the operator, or none. Throws a `Refused` if it was not carried out. */
  command(command: Command): string | Promise<string>;
  close(): void | Promise<void>;
}

export function recordedSource(runModel: RunModel): Source {
  const run = runOfBag(runModel);
  return {
    snapshot: () => ({ run, runModel }),
    run: () => run,
    updates$: NEVER,
    command() {
      throw new Refused("A recording takes no commands.");
    },
    close() {},
  };
}
