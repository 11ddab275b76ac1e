/** Where a machine keeps what outlasts a process. */
import { join } from "node:path";
import { stateRoot } from "../radio/state-root.js";

export function stateFolder(team: string): string {
  return join(stateRoot(process.env), team);
}

export const bagsFolder = (team: string): string => join(stateFolder(team), "bags");
