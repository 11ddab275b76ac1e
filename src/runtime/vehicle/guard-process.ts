/** One guard's process, from its files to its vehicle's server: for `muster vehicle`. */
import { join } from "node:path";
import { lock } from "../../agent/journal/file.js";
import { listOf, quote } from "../../model/names.js";
import { editionOf } from "../../operator/team.js";
import { resolveRadio } from "../../radio/settings.js";
import { installedFor } from "../../ros/definitions.js";
import { serveVehicle } from "../../ros/vehicle-node.js";
import { type RecordOptions, recordingOf } from "../bags/live.js";
import { InputError } from "../errors.js";
import { teamIn } from "../operator/connect.js";
import { loadForProcess } from "../operator/deployment.js";
import { printJson, warn } from "../output.js";
import { stateFolder } from "../state.js";
import { GuardMemory } from "../vehicle/guard-memory.js";

export interface GuardOptions extends RecordOptions {
  readonly fleet: string;
  readonly name: string;
  readonly simulated?: boolean;
  readonly deployed?: string;
  readonly join?: string;
  readonly json?: boolean;
}

/** Gives the function that serves the vehicle until it is stopped. */
export function loadGuard(mission: string, options: GuardOptions): (stopped: AbortSignal) => Promise<void> {
  const { name, simulated, deployed } = options;
  const installed = installedFor((vehicle) => vehicle.name === name);
  const adverts = options.join === undefined ? undefined : [options.join];
  const paths = { mission, fleet: options.fleet, join: adverts, rehearsal: simulated, installed };
  const loaded = loadForProcess(paths, deployed);
  const { fleet } = teamIn(loaded.fleet!, simulated);
  const vehicle = fleet.vehicles.get(name);
  if (!vehicle) {
    const known = listOf([...fleet.vehicles.keys()].map(quote));
    throw new InputError(`${options.fleet} has no vehicle ${quote(name)}. It has ${known}.`);
  }
  const manifest = {
    team: fleet.team,
    world: fleet.real ? "real" : "simulation",
    sources: loaded.sources,
    compiled: { mission: loaded.mission, fleet },
  } as const;
  const record = recordingOf(options, manifest, { of: "vehicle", name: vehicle.name });
  return (stopped) => {
    const kept = (suffix: string) => join(stateFolder(fleet.team), `${vehicle.name}.guard.${suffix}`);
    // Two guards would fight over one vehicle.
    if (fleet.real) lock(kept("lock"), `${vehicle.name}'s guard is already running`);
    const connection = resolveRadio(fleet.radio, process.env);
    const line = {
      connection,
      edition: editionOf(loaded.mission, fleet),
      notice: warn,
      onIncident: options.json ? printJson : undefined,
      memory: fleet.real ? new GuardMemory(kept("json")) : undefined,
      watchdogConfig: fleet.real ? { guardFile: kept("pid"), hosted: deployed !== undefined } : undefined,
    };
    return serveVehicle(fleet, vehicle, stopped, line, record);
  };
}
