import { type Command, Option } from "commander";
import { MISSION_FILE } from "../../language/mission/file.js";
import { type ConsoleOptions, serveConsole, SIMULATION_ONLY } from "../../runtime/console.js";
import { print, printError, printJson } from "../../runtime/output.js";
import { MOST_SPEED } from "../../views/commands.js";
import { speedFactor, wholeNumber, withExamples, withWorld } from "../options.js";
import { untilStopped } from "../stopping.js";

export function define(command: Command): void {
  withExamples(withWorld(command), [
    "muster console",
    "muster console mission.yaml --fleet fleet.yaml --speed 5",
    "muster console mission.yaml --fleet lab.fleet.yaml --live",
    "muster console mission.yaml --fleet fleet.yaml --members",
    "muster console flight",
  ])
    .argument("[mission-or-bag]", `a mission or a bag (default: ${MISSION_FILE}, or else the river crossing)`)
    .addOption(new Option("--live", "watch and command the fleet's real team").conflicts([...SIMULATION_ONLY]))
    .addOption(
      new Option("--simulated", "likewise for a team in Gazebo")
        .implies({ live: true })
        .conflicts([...SIMULATION_ONLY]),
    )
    .option("--seed <number>", "the same seed gives the same simulation (default: 1)", wholeNumber(0))
    .option("--speed <factor>", "how many times faster than life to simulate (default: 1)", speedFactor(MOST_SPEED))
    .addOption(
      new Option(
        "--members",
        "call the fleet's programs and people for real, and simulate only its vehicles",
      ).conflicts("speed"),
    )
    .option("--start", "start the simulation without waiting for the button")
    .option("--record <folder>", "write the simulation as a bag in this new folder")
    .option("--port <number>", "the port on 127.0.0.1, or 0 for any that is free", wholeNumber(0, 65_535), 0)
    .option("--json", "print the address as JSON")
    .action((path: string | undefined, options: ConsoleOptions & { json?: boolean }) => {
      const announce = (url: string) => {
        printError("Open this address in a browser. Ctrl-C closes the console.\n");
        if (options.json) printJson({ url });
        else print(`${url}\n`);
      };
      return untilStopped((stopped) => serveConsole(path, options, stopped, announce));
    });
}
