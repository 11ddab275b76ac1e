/** A mission that reaches a robot over the radio. */
import { readFileSync } from "node:fs";
import { compile, type MissionPaths } from "../../language/compile.js";
import { mapValues } from "../../language/scenario/compile.js";
import type { Fleet } from "../../model/fleet.js";
import type { Member } from "../../model/member.js";
import { DiagnosticsError, InputError } from "../errors.js";
import { loadFleet } from "../load-fleet.js";
import { compileFiles, load, type Loaded } from "../load.js";
import { readText } from "../read.js";

/** A mission with its fleet, under the paths that they had on the operator's machine. */
export interface Deployment {
  readonly mission: string;
  readonly fleet: string;
  readonly files: Readonly<Record<string, string>>;
}

export const deploymentOf = ({ sources: { mission, fleet, files } }: Loaded): Deployment => ({
  mission,
  fleet: fleet!,
  files,
});

/** Nothing that it names is read from this machine's disk. The radio stays this machine's own, with its secrets. */
export function loadDeployment(deployment: Deployment, own: Partial<MissionPaths> & { fleet: string }): Loaded {
  const { scenario, rehearsal } = own;
  const files = { ...deployment.files, ...(scenario !== undefined && { [scenario]: readText(scenario) }) };
  const sources = { mission: deployment.mission, fleet: deployment.fleet, scenario, rehearsal, files };
  const compiled = compile({ ...sources, toRun: true, installed: own.installed });
  if (!compiled.mission) throw new DiagnosticsError(compiled.diagnostics);
  const local = loadFleet(own.fleet);
  const members = compiled.fleet!.members && mapValues(compiled.fleet!.members, (member) => ownMember(member, local));
  const fleet = { ...compiled.fleet!, ...(members && { members }), radio: local.radio };
  const allocator = compiled.allocator && ownAllocator(programOf({ ...compiled, sources }), own.mission);
  return { ...compiled, mission: compiled.mission, fleet, sources, allocator };
}

/** A member is run only as this machine's own fleet file has it, with the paths that it has here. */
function ownMember(sent: Member, local: Fleet): Member {
  const own = local.members?.get(sent.name);
  if (own?.written !== sent.written) return { ...sent, foreign: true };
  return {
    ...own,
    signatures: sent.signatures,
    person: own.person && { ...own.person, late: sent.person!.late },
    monitors: own.monitors.map((monitor, index) => ({ ...monitor, carries: sent.monitors[index]!.carries })),
  };
}

/** What came over the radio is never run. It may only ask for the very allocator that the mission on this disk has. */
function ownAllocator(wanted: string | undefined, mission: string | undefined): Loaded["allocator"] {
  const own = mission === undefined ? undefined : compileFiles({ mission });
  if (own?.allocator && programOf(own) === wanted) return own.allocator;
  throw new InputError(
    "its allocator is a program, and a robot runs none that comes over the radio. " +
      "Copy the mission to each host, and name it to `muster agent --host`",
  );
}

const programOf = ({ allocator, sources }: Pick<Loaded, "allocator" | "sources">): string | undefined =>
  allocator && JSON.stringify("module" in allocator ? sources.files[allocator.module] : allocator.command);

export const readDeployment = (path: string): Deployment => JSON.parse(readFileSync(path, "utf8")) as Deployment;

/** The mission of a process: the one that its host has stored in `deployed`, or else the one that its user named. */
export function loadForProcess(paths: MissionPaths, deployed: string | undefined): Loaded {
  if (deployed === undefined || paths.fleet === undefined) return load(paths);
  return loadDeployment(readDeployment(deployed), { ...paths, fleet: paths.fleet });
}
