import type { Command } from "commander";
import { passes } from "../../operator/preflight.js";
import { EXIT, print, printJson } from "../../runtime/output.js";
import { type OperatorOptions, loadMission, operate, withMission, withTeam } from "../operator/session.js";
import { preflightTable } from "../operator/tables.js";

export function define(command: Command): void {
  withMission(
    withTeam(command, ["muster preflight mission.yaml --fleet lab.yaml"], "each check as a JSON object"),
  ).action((path: string, options: OperatorOptions) => {
    const { mission, fleet } = loadMission(path, options);
    return operate(fleet, options, async (control) => {
      const findings = await control.preflight(mission);
      if (options.json) findings.forEach(printJson);
      else print(preflightTable(findings));
      return passes(findings) ? EXIT.success : EXIT.failure;
    });
  });
}
