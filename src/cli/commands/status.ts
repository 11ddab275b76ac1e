import type { Command } from "commander";
import { allPresent, hostsIn } from "../../operator/roll-call.js";
import { statusRows } from "../../operator/status.js";
import { loadFleetToReach } from "../../runtime/load-fleet.js";
import { EXIT, print, printableLine, printError, printJson } from "../../runtime/output.js";
import { NOBODY, type OperatorOptions, operate, withTeam } from "../operator/session.js";
import { statusTable } from "../operator/tables.js";

export function define(command: Command): void {
  withTeam(command, ["muster status --fleet lab.yaml"], "each robot as a JSON object").action(
    (options: OperatorOptions) =>
      operate(loadFleetToReach(options.fleet), options, async (control) => {
        const { robots, answers } = await control.status();
        if (options.json) statusRows(robots).forEach(printJson);
        else print(statusTable(statusRows(robots)));
        for (const { agent, because } of hostsIn(answers).flatMap(({ state }) => state.problems)) {
          printError(`${printableLine(`${agent} cannot start: ${because}`)}\n`);
        }
        if (answers.length === 0) printError(NOBODY);
        return allPresent(robots) ? EXIT.success : EXIT.noVerdict;
      }),
  );
}
