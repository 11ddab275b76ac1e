import type { Command } from "commander";
import type { Compiled } from "../../language/compile.js";
import { formatDiagnostic } from "../../language/diagnostics.js";
import { callsOf } from "../../language/fleet/index.js";
import { MISSION_FILE } from "../../language/mission/file.js";
import type { Fleet } from "../../model/fleet.js";
import { counted } from "../../model/names.js";
import { howToCopy } from "../../radio/own-key.js";
import { namedFleet } from "../../runtime/load-fleet.js";
import { compileFiles, type WorldOptions } from "../../runtime/load.js";
import { EXIT, paintFor, print, printable, printError, printJson, printLines } from "../../runtime/output.js";
import { printProblems } from "../../runtime/problems.js";
import { readText } from "../../runtime/read.js";
import { repeatOnChange } from "../../runtime/watch.js";
import { withExamples, withWorld } from "../options.js";

interface Options extends WorldOptions {
  readonly json?: boolean;
  readonly watch?: boolean;
}

const UNCHECKED = "ROS 2 is not sourced, so the types and fields of the fleet's calls and monitors were not checked.\n";

const namesRosTypes = ({ real, vehicles }: Fleet): boolean =>
  [...vehicles.values()].some((it) => callsOf(it).length > 0 || (real && (it.monitors.length > 0 || it.pose.topic)));

export function define(command: Command): void {
  withExamples(withWorld(command), [
    "muster check mission.yaml --scenario storm.scenario.yaml",
    "muster check --fleet fleet.yaml --watch",
  ])
    .argument("[mission]", "a mission file, or its folder", MISSION_FILE)
    .option("--json", "print each problem as a line of JSON")
    .option("--watch", "check again whenever one of the files is saved")
    .action(async (mission: string, { scenario, fleet, join, json, watch }: Options) => {
      const hasTypes = process.env.AMENT_PREFIX_PATH && (fleet ?? namedFleet(mission));
      const ros = hasTypes ? await import("../../ros/definitions.js") : undefined;
      const installed = ros?.installedFor(ros.isOnThisMachine);
      const check = (read = readText) => {
        const compiled = compileFiles({ mission, scenario, fleet, join, installed }, read);
        process.exitCode = compiled.mission ? EXIT.success : EXIT.wrongInput;
        if (json) (watch ? [{ diagnostics: compiled.diagnostics }] : compiled.diagnostics).forEach(printJson);
        else if (watch)
          printLines(["Checking...", ...compiled.diagnostics.map(formatDiagnostic).map(printable), summary(compiled)]);
        else {
          printProblems(compiled.diagnostics, "stdout");
          print(`${summary(compiled)}\n`);
        }
        if (!ros && !watch && compiled.fleet && namesRosTypes(compiled.fleet)) printError(UNCHECKED);
        const key = compiled.fleet?.radio.teamKey;
        if (!watch && key && "hosts" in key && key.hosts.length > 0)
          printError(
            `${howToCopy(key.hosts, process.env)}\nThe first command that calls the team, such as \`muster status\`, makes it.\n`,
          );
      };
      if (watch) await repeatOnChange(check);
      else check();
    });
}

function summary({ mission, diagnostics }: Compiled): string {
  const paint = paintFor("stdout");
  const tally = (severity: string) => {
    const found = diagnostics.filter((diagnostic) => diagnostic.severity === severity);
    if (found.at(-1)?.code === "too-many-problems") return `more than ${counted(found.length - 1, severity)}`;
    return counted(found.length, severity);
  };
  if (!mission) return paint("red", `Found ${tally("error")} and ${tally("warning")}.`);
  const contents = `${counted(mission.agents.size, "agent")}, ${counted(mission.recipes.size, "recipe")}`;
  return `${paint("green", `${mission.goal} has no errors`)}: ${contents}, ${tally("warning")}.`;
}
