import { homedir } from "node:os";
import { join } from "node:path";

/** Where a user's machine keeps what outlasts a process. Each team has a folder in it. */
export const stateRoot = (env: Readonly<Record<string, string | undefined>>): string =>
  join(env.XDG_STATE_HOME || join(env.HOME || homedir(), ".local", "state"), "muster");
