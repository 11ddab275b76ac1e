import type { Command } from "commander";
import { hostname } from "node:os";
import type { Compiled } from "../../language/compile.js";
import { counted } from "../../language/names.js";
import { EXIT, withExamples, withWorld } from "../habits.js";
import { compileFiles, MISSION_FILE } from "../load.js";
import { paintFor, print, printJson } from "../output.js";
import { printProblems } from "../problems.js";

interface Options {
  readonly scenario?: string;
  readonly fleet?: string;
  readonly json?: boolean;
}

export function define(command: Command): void {
  withExamples(withWorld(command), ["muster check mission.yaml --scenario storm.scenario.yaml"])
    .argument("[mission]", "a mission file, or its folder", MISSION_FILE)
    .option("--json", "print each problem as a line of JSON")
    .action(async (mission: string, { scenario, fleet, json }: Options) => {
      const ros = fleet && process.env.AMENT_PREFIX_PATH ? await import("../../ros/definitions.js") : undefined;
      const installed = ros?.installedFor(({ host = hostname() }) => host === hostname());
      const compiled = compileFiles({ mission, scenario, fleet, installed });
      process.exitCode = compiled.mission ? EXIT.success : EXIT.wrongInput;
      if (json) return compiled.diagnostics.forEach(printJson);
      printProblems(compiled.diagnostics, "stdout");
      print(`${summary(compiled)}\n`);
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
