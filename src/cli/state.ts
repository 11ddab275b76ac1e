/** Where a machine keeps what outlasts a process. */
import { homedir } from "node:os";
import { join } from "node:path";

export function stateFolder(team: string): string {
  return join(process.env.XDG_STATE_HOME || join(homedir(), ".local", "state"), "muster", team);
}

export const bagsFolder = (team: string): string => join(stateFolder(team), "bags");
