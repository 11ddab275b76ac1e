import type { Command } from "commander";
import { listOf, quote } from "../../language/names.js";
import { installedFor } from "../../ros/definitions.js";
import { inGazebo } from "../../ros/gazebo/fleet.js";
import { serveVehicle } from "../../ros/vehicle-node.js";
import { InputError } from "../errors.js";
import { withExamples } from "../habits.js";
import { type Recording, recordingOf, withRecording } from "../live-recording.js";
import { load, MISSION_FILE } from "../load.js";
import { untilStopped } from "../ros.js";

interface Options extends Recording {
  readonly fleet: string;
  readonly name: string;
  readonly simulated?: boolean;
}

export function define(command: Command): void {
  withExamples(withRecording(command), ["muster vehicle mission.yaml --fleet lab.yaml --name Kestrel"])
    .argument("[mission]", "a mission file, or its folder", MISSION_FILE)
    .requiredOption("--fleet <file>", "the vehicles, and how they perform each action")
    .requiredOption("--name <agent>", "whose vehicle to serve")
    .option("--simulated", "drive its model in Gazebo, whatever driver the fleet names")
    .action(async (mission: string, options: Options) => {
      const installed = installedFor(({ name }) => name === options.name);
      const loaded = load({ mission, fleet: options.fleet, rehearsal: options.simulated, installed });
      const fleet = options.simulated ? inGazebo(loaded.fleet!) : loaded.fleet!;
      const vehicle = fleet.vehicles.get(options.name);
      if (!vehicle) {
        const known = listOf([...fleet.vehicles.keys()].map(quote));
        throw new InputError(`${options.fleet} has no vehicle ${quote(options.name)}. It has ${known}.`);
      }
      const manifest = {
        team: fleet.team,
        world: fleet.real ? "real" : "simulation",
        sources: loaded.sources,
      } as const;
      const record = recordingOf(options, manifest, { of: "vehicle", name: vehicle.name });
      await untilStopped((stopped) => serveVehicle(fleet, vehicle, stopped, record));
    });
}
