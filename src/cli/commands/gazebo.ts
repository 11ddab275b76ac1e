/** The parts of a launch that need Muster's own files read. Users run the launch files, which run these. */
import type { Command } from "commander";
import { detect, direct, type Outputs, prepare } from "../../runtime/gazebo.js";
import { EXIT, printJson } from "../../runtime/output.js";
import { withFleet } from "../fleet-option.js";
import { withExamples } from "../options.js";
import { untilStopped } from "../stopping.js";

export function define(command: Command): void {
  const launch = "ros2 launch muster mission.launch.py mission:=mission.yaml fleet:=fleet.yaml";
  withExamples(command, [launch]);
  const part = (name: string, description: string, options: string) =>
    withExamples(withFleet(command.command(name), "the vehicles to spawn"), [
      `muster gazebo ${name} mission.yaml --fleet fleet.yaml ${options}`,
      launch,
    ])
      .description(description)
      .argument("<mission>", "a mission file, or its folder");
  part("prepare", "Write the world and the bridge's settings, and print as JSON what to start", "--out world")
    .requiredOption("--out <folder>", "where to write them")
    .option("--json", "the same, since it always prints JSON")
    .action((mission: string, { fleet, out }: { fleet: string; out: string }) =>
      printJson(prepare(mission, fleet, out)),
    );
  part("detect", "Find things in the vehicles' images and scans, and publish what their sensors read", "--json")
    .option("--json", "the same, since it prints nothing")
    .action((mission: string, { fleet }: { fleet: string }) =>
      untilStopped((stopped) => detect(mission, fleet, stopped)),
    );
  part("direct", "Compute sensors, give the order, and tell the story until the vehicles are parked", "--json")
    .option("--trace <file>", "write the team's trace here, as JSON lines")
    .option("--poses <file>", "write the poses from Gazebo here, as CSV")
    .option("--ready <file>", "make this file as the order is given")
    .option("--json", "print the trace, one JSON object a line")
    .action((mission: string, { fleet, ...outputs }: { fleet: string } & Outputs) =>
      untilStopped(async (stopped) => {
        process.exitCode = EXIT[(await direct(mission, fleet, outputs, stopped)) ?? "noVerdict"];
      }),
    );
}
