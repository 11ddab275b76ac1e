import { type Command, Option } from "commander";
import { MISSION_FILE } from "../../language/mission/file.js";
import { type GuardOptions, loadGuard } from "../../runtime/vehicle/guard-process.js";
import { withFleet } from "../fleet-option.js";
import { withExamples, withRecording } from "../options.js";
import { untilStopped } from "../stopping.js";

export function define(command: Command): void {
  withFleet(command, "the vehicles, and how they perform each action");
  withExamples(withRecording(command), ["muster vehicle mission.yaml --fleet lab.yaml --name Kestrel"])
    .argument("[mission]", "a mission file, or its folder", MISSION_FILE)
    .requiredOption("--name <agent>", "whose vehicle to serve")
    .option("--join <file>", "its agent's advertisement, if that is a recruit")
    .option("--simulated", "drive its model in Gazebo, whatever driver the fleet names")
    .option("--json", "print a JSON object each time that the guard stops a step")
    .addOption(new Option("--deployed <file>").hideHelp())
    .action((mission: string, options: GuardOptions) => untilStopped(loadGuard(mission, options)));
}
