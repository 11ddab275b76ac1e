import { join } from "node:path";
import { type Command, Option } from "commander";
import { lock } from "../../agent/journal/file.js";
import { MISSION_FILE } from "../../language/mission/file.js";
import { listOf, quote } from "../../model/names.js";
import { editionOf } from "../../operator/team.js";
import { resolveRadio } from "../../radio/settings.js";
import { installedFor } from "../../ros/definitions.js";
import { serveVehicle } from "../../ros/vehicle-node.js";
import { type RecordOptions, recordingOf } from "../../runtime/bags/live.js";
import { InputError } from "../../runtime/errors.js";
import { teamIn } from "../../runtime/operator/connect.js";
import { loadForProcess } from "../../runtime/operator/deployment.js";
import { printJson, warn } from "../../runtime/output.js";
import { stateFolder } from "../../runtime/state.js";
import { GuardMemory } from "../../runtime/vehicle/guard-memory.js";
import { withExamples, withRecording } from "../options.js";
import { withFleet } from "../fleet-option.js";
import { untilStopped } from "../stopping.js";

interface Options extends RecordOptions {
  readonly fleet: string;
  readonly name: string;
  readonly simulated?: boolean;
  readonly deployed?: string;
  readonly join?: string;
  readonly json?: boolean;
}

export function define(command: Command): void {
  withFleet(command, "the vehicles, and how they perform each action");
  withExamples(withRecording(command), ["muster vehicle mission.yaml --fleet lab.yaml --name Kestrel"])
    .argument("[mission]", "a mission file, or its folder", MISSION_FILE)
    .requiredOption("--name <agent>", "whose vehicle to serve")
    .option("--join <file>", "its agent's advertisement, if that is a recruit")
    .option("--simulated", "drive its model in Gazebo, whatever driver the fleet names")
    .option("--json", "print a JSON object each time that the guard stops a step")
    .addOption(new Option("--deployed <file>").hideHelp())
    .action(async (mission: string, options: Options) => {
      const installed = installedFor(({ name }) => name === options.name);
      const loaded = loadForProcess(
        {
          mission,
          fleet: options.fleet,
          join: options.join === undefined ? undefined : [options.join],
          rehearsal: options.simulated,
          installed,
        },
        options.deployed,
      );
      const { fleet } = teamIn(loaded.fleet!, options.simulated);
      const vehicle = fleet.vehicles.get(options.name);
      if (!vehicle) {
        const known = listOf([...fleet.vehicles.keys()].map(quote));
        throw new InputError(`${options.fleet} has no vehicle ${quote(options.name)}. It has ${known}.`);
      }
      const manifest = {
        team: fleet.team,
        world: fleet.real ? "real" : "simulation",
        sources: loaded.sources,
        compiled: { mission: loaded.mission, fleet },
      } as const;
      const record = recordingOf(options, manifest, { of: "vehicle", name: vehicle.name });
      await untilStopped((stopped) => {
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
          watchdogConfig: fleet.real ? { guardFile: kept("pid"), hosted: options.deployed !== undefined } : undefined,
        };
        return serveVehicle(fleet, vehicle, stopped, line, record);
      });
    });
}
