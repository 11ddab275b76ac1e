import { type Command, Option } from "commander";
import { MISSION_FILE } from "../../language/mission/file.js";
import { type ConfigOptions, configureAgent } from "../../runtime/agent/config.js";
import type { LogOptions } from "../../runtime/agent/logger.js";
import { type ProcessOptions, runProcess } from "../../runtime/agent/process.js";
import { InputError } from "../../runtime/errors.js";
import { requireFleet, unreadFleet } from "../../runtime/load-fleet.js";
import { EXIT, printError } from "../../runtime/output.js";
import { duration, withExamples, withRecording, withWorld } from "../options.js";
import { untilStopped } from "../stopping.js";

interface Options extends ConfigOptions, LogOptions, ProcessOptions {
  readonly host?: string;
}

export function define(command: Command): void {
  withExamples(withRecording(withWorld(command)), [
    "muster agent mission.yaml --fleet lab.yaml --name Kestrel",
    "muster agent --fleet lab.yaml --host mocap",
    "muster agent mission.yaml --fleet lab.yaml --join borrowed.yaml",
    "muster agent mission.yaml --fleet broker-only.yaml --scenario storm.scenario.yaml --name Kestrel --json",
  ])
    .argument("[mission]", "a mission file, or its folder (default: mission.yaml, or with --host the last deployed)")
    .option("--name <agent>", "which of the mission's agents this is")
    .addOption(
      new Option("--host <name>", "run all this host's agents and guards as a service").conflicts([
        "name",
        "simulated",
        "terminal",
        "join",
      ]),
    )
    .addOption(new Option("--deployed <file>").hideHelp())
    .option("--terminal", "for a person: show tasks and take answers here, instead of on a page")
    .option("--wait", "do not begin the mission until told to; real vehicles always wait")
    .option("--fresh", "abandon an unfinished run, instead of rejoining it")
    .addOption(
      new Option("--rejoin", "carry on with a real run that was stopped, or left over 10 minutes ago").conflicts(
        "fresh",
      ),
    )
    .option("--journal <folder>", "where the journal is kept (default: ~/.local/state/muster/TEAM)")
    .option("--linger <duration>", "how long to stay after the verdict (default: 2s plus the blackout)", duration)
    .option("--simulated", "drive the vehicle's model in Gazebo and talk over DDS, whatever the fleet says")
    .option("--json", "print the trace, one JSON object a line")
    .option("--trace-link", "with --json, keep heartbeats, acknowledgements and repeats in the trace")
    .addOption(new Option("--quiet", "print only warnings and errors").conflicts("json"))
    .action((mission: string | undefined, options: Options) =>
      untilStopped((stopped) => dispatch(mission, options, stopped)),
    );
}

async function dispatch(mission: string | undefined, options: Options, stopped: AbortSignal): Promise<void> {
  const { name, host } = options;
  if (name !== undefined || options.join) return run(mission ?? MISSION_FILE, options, stopped);
  if (host === undefined)
    throw new InputError("Give --name for one agent, --join for a recruit, or --host for all of a machine's.");
  const fleet = options.fleet ?? requireFleet(mission ?? MISSION_FILE);
  const { serveHost } = await import("../../runtime/host/service.js");
  return serveHost(mission, { ...options, host, fleet }, stopped);
}

async function run(missionPath: string, options: Options, stopped: AbortSignal): Promise<void> {
  const config = configureAgent(missionPath, options);
  const unread = unreadFleet(config.sources);
  if (unread) printError(`This agent has no fleet. ${unread.advice}\n`);
  const verdict = await runProcess(config, options, stopped);
  process.exitCode = verdict ? EXIT[verdict] : EXIT.noVerdict;
}
