import type { Command } from "commander";
import { type Finding, NotReady } from "../../operator/preflight.js";
import { Refused } from "../../operator/responder.js";
import { watch } from "../../operator/watch.js";
import { EXIT, print, printError } from "../../runtime/output.js";
import { follow } from "../operator/follow.js";
import { type OperatorOptions, loadMission, operate, tellOutcome, withMission, withTeam } from "../operator/session.js";
import { preflightTable } from "../operator/tables.js";
import { untilStopped } from "../stopping.js";

interface Options extends OperatorOptions {
  readonly detach?: boolean;
}

export function define(command: Command): void {
  withMission(
    withTeam(
      command,
      ["muster start mission.yaml --fleet lab.yaml", "muster start --detach"],
      "the trace, one JSON object a line, or with --detach who confirmed",
    ),
  )
    .option("--detach", "exit once the team has started, instead of following it and aborting on Ctrl-C")
    .action((path: string, options: Options) => untilStopped((stopped) => start(path, options, stopped)));
}

function start(path: string, options: Options, stopped: AbortSignal): Promise<void> {
  const { mission, fleet } = loadMission(path, options);
  const say = options.json ? printError : print;
  const passed = (findings: readonly Finding[]) => {
    say(preflightTable(findings));
    if (stopped.aborted) throw new Refused("Nothing was started.");
  };
  return operate(fleet, options, async (control) => {
    let status;
    try {
      status = tellOutcome(await control.start(mission, passed), { say, json: options.json && options.detach });
    } catch (error) {
      if (!(error instanceof NotReady)) throw error;
      say(preflightTable(error.findings));
      return EXIT.failure;
    }
    // Even a start that nobody confirmed may have been heard, so Ctrl-C must still abort.
    if (options.detach && !stopped.aborted) return status;
    say("Ctrl-C aborts the mission.\n");
    return follow(control, mission, watch(control.caller, control.team), stopped, options.json);
  });
}
