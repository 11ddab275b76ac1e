import { join } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import { openRun, unusable } from "../../agent/journal/run.js";
import { SetupError } from "../../agent/setup-error.js";
import { JournalError } from "../../kernel/journal.js";
import { DURATION_MS, readAmount } from "../../language/units.js";
import { resolveRadio } from "../../radio/settings.js";
import { type Casting, castAgent } from "../agent/cast.js";
import { openPorts } from "../agent/ports.js";
import { serve } from "../agent/serve.js";
import { Teller, type Telling } from "../agent/teller.js";
import { InputError } from "../errors.js";
import { EXIT, withExamples, withWorld } from "../habits.js";
import { type Recording, stateFolder, withRecording } from "../live-recording.js";
import { MISSION_FILE } from "../load.js";
import { untilStopped } from "../ros.js";

interface Options extends Casting, Telling, Recording {
  readonly journal?: string;
  readonly fresh?: boolean;
  readonly rejoin?: boolean;
  readonly wait?: boolean;
  readonly linger?: number;
}

export function define(command: Command): void {
  withExamples(withRecording(withWorld(command)), [
    "muster agent mission.yaml --fleet lab.yaml --name Kestrel",
    "muster agent mission.yaml --fleet broker-only.yaml --scenario storm.scenario.yaml --name Kestrel --json",
  ])
    .argument("[mission]", "a mission file, or its folder", MISSION_FILE)
    .requiredOption("--name <agent>", "which of the mission's agents this is")
    .option("--wait", "do not begin the mission until told to; real vehicles always wait")
    .option("--fresh", "abandon an unfinished run, instead of rejoining it")
    .addOption(new Option("--rejoin", "carry on with a real run that was left over 10 minutes ago").conflicts("fresh"))
    .option("--journal <folder>", "where the journal is kept (default: ~/.local/state/muster/TEAM)")
    .option("--linger <duration>", "how long to stay after the verdict (default: 2s plus the blackout)", duration)
    .option("--simulated", "drive the vehicle's model in Gazebo and talk over DDS, whatever the fleet says")
    .option("--json", "print the trace, one JSON object a line")
    .option("--trace-link", "with --json, keep heartbeats, acknowledgements and repeats in the trace")
    .addOption(new Option("--quiet", "print only warnings and errors").conflicts("json"))
    .action((mission: string, options: Options) => untilStopped((stopped) => run(mission, options, stopped)));
}

function duration(text: string): number {
  const ms = readAmount(text, DURATION_MS);
  if (typeof ms !== "number") throw new InvalidArgumentError(ms.fault);
  return ms;
}

async function run(missionPath: string, options: Options, stopped: AbortSignal): Promise<void> {
  // Under DEBUG=*, the MQTT library would log the password. It reads this as it loads, which is later.
  if (process.env.DEBUG) process.env.DEBUG += ",-mqtt*";
  const cast = castAgent(missionPath, options);
  const { fleet, self, world } = cast;
  const path = join(options.journal ?? stateFolder(fleet.team), `${self}.journal`);
  const closers: { close(): void | Promise<void> }[] = [];
  try {
    const connection = resolveRadio(fleet.radio, process.env);
    const run = openRun({ path, world, fresh: options.fresh, rejoin: options.rejoin });
    closers.push(run);
    const teller = new Teller(cast, run, options);
    const ports = await openPorts(cast, connection, run.clock, (text) => teller.warn(text));
    closers.push(ports);
    const waits = options.wait === true || world === "real";
    teller.begin(path, waits);
    await serve({ cast, run, ports, teller, waits, lingerMs: options.linger, record: options.record, stopped });
    teller.end();
    process.exitCode = teller.verdict ? EXIT[teller.verdict] : EXIT.noVerdict;
  } catch (error) {
    const cause = error instanceof JournalError ? unusable(path, error.message) : error;
    throw cause instanceof SetupError ? new InputError(cause.message) : cause;
  } finally {
    for (const closer of closers.reverse()) await closer.close();
  }
}
