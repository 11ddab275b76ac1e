import type { Command } from "commander";
import { jsonOut } from "../../radio/json.js";
import { InputError } from "../../runtime/errors.js";
import { deploymentOf } from "../../runtime/operator/deployment.js";
import { type OperatorOptions, loadMission, operate, tellOutcome, withMission, withTeam } from "../operator/session.js";

/** Half of what a radio's packet holds. */
const MOST_MIB = 4;

export function define(command: Command): void {
  withMission(withTeam(command, ["muster deploy mission.yaml --fleet lab.yaml"])).action(
    (path: string, options: OperatorOptions) => {
      const loaded = loadMission(path, options);
      const deployment = deploymentOf(loaded);
      if (jsonOut(deployment).length > MOST_MIB * 2 ** 20) {
        throw new InputError(`The mission's files come to over ${MOST_MIB} MiB. Copy them to each host instead.`);
      }
      return operate(loaded.fleet, options, async (control) =>
        tellOutcome(await control.deploy(loaded.mission, deployment), options),
      );
    },
  );
}
