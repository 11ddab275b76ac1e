/** Missions from the disk. */
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { packagePath } from "../installation.js";
import { compile, type Compiled, type MissionPaths } from "../language/compile.js";
import { MISSION_FILE } from "../language/mission/file.js";
import type { Sources } from "../language/sources.js";
import type { AgentName, Mission } from "../model/mission.js";
import { listOf, quote, similar } from "../model/names.js";
import { DiagnosticsError, InputError } from "./errors.js";
import { printError } from "./output.js";
import { fileIn, readText } from "./read.js";

export { MISSION_FILE };

export interface Loaded extends Compiled {
  readonly mission: Mission;
  /** The text of every file that was read. */
  readonly sources: Sources;
}

/** Every problem is in the result. A folder stands for the `mission.yaml` in it. */
export function compileFiles(paths: MissionPaths, readFile = readText): Compiled & { sources: Sources } {
  const given = { ...paths, mission: fileIn(paths.mission, MISSION_FILE) };
  const files = new Map<string, string>();
  const read = (path: string) => files.set(path, readFile(path)).get(path)!;
  const compiled = compile({ ...given, read });
  return { ...compiled, sources: { ...given, files: Object.fromEntries(files) } };
}

/** A mission that is about to run. Throws a `DiagnosticsError` if it cannot. The result's diagnostics are warnings. */
export function load(paths: MissionPaths): Loaded {
  const compiled = compileFiles({ toRun: true, ...paths });
  if (!compiled.mission) throw new DiagnosticsError(compiled.diagnostics);
  return { ...compiled, mission: compiled.mission };
}

/** A recorded mission with another fleet, whose files are on the disk. */
export function compileWith({ files, ...paths }: Sources, fleet: string): Compiled {
  // The edited fleet is likely to have the very name of the recorded one.
  const onDisk = resolve(fleet);
  const read = (path: string) => (path !== onDisk && Object.hasOwn(files, path) ? files[path]! : readText(path));
  return compile({ ...paths, fleet: onDisk, toRun: false, rehearsal: true, read });
}

/** An agent that is named on the command line. */
export function agentNamed({ agents }: Mission, typed: string): AgentName {
  const name = typed.normalize();
  if (agents.has(name)) return name;
  const meant = similar(name, agents.keys(), 1);
  const advice =
    meant === undefined ? `It has ${listOf([...agents.keys()].map(quote))}.` : `Did you mean ${quote(meant)}?`;
  throw new InputError(`The mission has no agent ${quote(name)}. ${advice}`);
}

/** The mission that was named, or the one in this folder, or else the one that ships. */
export function chooseMission(
  mission: string | undefined,
  fleet: string | undefined,
): { mission: string; fleet?: string } {
  if (mission !== undefined || existsSync(MISSION_FILE)) return { mission: mission ?? MISSION_FILE, fleet };
  printError(`There is no ${MISSION_FILE} here, so this is the river crossing that comes with Muster.\n`);
  const shipped = packagePath("recipes", "river_crossing");
  return { mission: join(shipped, MISSION_FILE), fleet: fleet ?? join(shipped, "fleet.yaml") };
}
