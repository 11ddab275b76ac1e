/** The fleet file, for the commands that need no mission. */
import { Problems } from "../language/diagnostics.js";
import { Files } from "../language/files.js";
import { compileFleet, fleetToReach } from "../language/fleet/index.js";
import type { Fleet } from "../model/fleet.js";
import { DiagnosticsError } from "./errors.js";
import { printError } from "./output.js";
import { printProblems } from "./problems.js";
import { readChecked, readText } from "./read.js";

/** A fleet with no mission, so that a team can be stopped whatever state its mission's files are in. */
export function loadFleet(path: string): Fleet {
  return readChecked(path, (source, problems, files) => compileFleet(source, { rehearsal: true }, files, problems));
}

/** For a stop, which no fault in the file may hold up unless it hides the team's name or its radio. */
export function loadFleetToReach(path: string): Fleet {
  try {
    return loadFleet(path);
  } catch (error) {
    if (!(error instanceof DiagnosticsError)) throw error;
    const files = new Files(readText, new Problems());
    const source = files.open(path);
    const fleet = source && fleetToReach(source, files);
    if (!fleet) throw error;
    printProblems(
      error.diagnostics.map((problem) => ({ ...problem, severity: "warning" })),
      "stderr",
    );
    printError("The fleet file has faults, so only its team's name, its radio and its vehicles' names are used.\n");
    return fleet;
  }
}
