import { once } from "node:events";
import { existsSync, rmSync, statSync } from "node:fs";
import { basename, extname, join, resolve } from "node:path";
import { type Command, Option } from "commander";
import { realClock } from "../../agent/clock.js";
import { EmbeddedSource } from "../../console/embedded.js";
import { RealMembers } from "../../console/real-members.js";
import { serve } from "../../console/server.js";
import { recordedSource, type Source } from "../../console/source.js";
import { MISSION_FILE } from "../../language/mission/file.js";
import { METADATA_FILE } from "../../record/storage/bag-writer.js";
import type { Proxy } from "../../runtime/agent/member.js";
import { recordRun } from "../../runtime/bags/simulated.js";
import { cannot, InputError } from "../../runtime/errors.js";
import { requireFleet } from "../../runtime/load-fleet.js";
import { chooseMission, load, type Loaded } from "../../runtime/load.js";
import { printableLine, print, printError, printJson, warn } from "../../runtime/output.js";
import { printProblems } from "../../runtime/problems.js";
import { stateFolder } from "../../runtime/state.js";
import { worldOf } from "../../runtime/world.js";
import type { RunOptions } from "../../sim/run.js";
import { storyOf } from "../../trace/from-bag.js";
import { MOST_SPEED } from "../../views/commands.js";
import { speedFactor, wholeNumber, withExamples, withWorld, type WorldOptions } from "../options.js";
import { untilStopped } from "../stopping.js";

interface Options extends WorldOptions {
  readonly seed?: number;
  readonly speed?: number;
  readonly start?: boolean;
  readonly record?: string;
  readonly members?: boolean;
  readonly live?: boolean;
  readonly simulated?: boolean;
  readonly port: number;
  readonly json?: boolean;
}

const SIMULATION_ONLY = ["scenario", "seed", "speed", "start", "record", "members", "join"] as const;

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
    .action((path: string | undefined, options: Options) => untilStopped((stopped) => show(path, options, stopped)));
}

async function show(path: string | undefined, options: Options, stopped: AbortSignal): Promise<void> {
  const proxies = new Map<string, Proxy>();
  let source: Source | undefined;
  try {
    if (path !== undefined && isBag(path)) source = recorded(path, options);
    else source = await (options.live ? live(path, options) : embedded(path, options, proxies));
    const server = await serve(source, options.port).catch((error: NodeJS.ErrnoException) => {
      throw error.syscall === "listen" ? cannot(`listen on port ${options.port}`, error) : error;
    });
    printError("Open this address in a browser. Ctrl-C closes the console.\n");
    if (options.json) printJson({ url: server.url });
    else print(`${server.url}\n`);
    if (options.start) await source.command({ verb: "start" });
    if (!stopped.aborted) await once(stopped, "abort");
    server.close();
  } finally {
    await source?.close();
    await Promise.all([...proxies.values()].map(async (proxy) => proxy.close()));
  }
}

function isBag(path: string): boolean {
  const isFolder = existsSync(path) && statSync(path).isDirectory();
  if (isFolder) return existsSync(join(path, METADATA_FILE)) || !existsSync(join(path, MISSION_FILE));
  return basename(path) === METADATA_FILE || [".mcap", ".db3"].includes(extname(path));
}

function recorded(path: string, options: Options): Source {
  const idle = ([...SIMULATION_ONLY, "fleet", "live"] as const).find((name) => options[name] !== undefined);
  if (idle) throw new InputError(`${path} is a bag, which is shown as it was recorded, so --${idle} does not apply.`);
  return recordedSource(storyOf(path));
}

async function openProxies({ mission, fleet }: Loaded, proxies: Map<string, Proxy>): Promise<RealMembers> {
  if (!fleet?.members?.size) throw new InputError('--members needs a --fleet with "members" that are in the mission.');
  const { openProxy } = await import("../../runtime/agent/member.js");
  for (const [name, member] of fleet.members) {
    const notice = (text: string) => warn(`${name}: ${printableLine(text)}`);
    const proxying = { member, mission, fleet, clock: realClock(), notice };
    proxies.set(name, await openProxy(proxying, { folder: stateFolder(fleet.team) }));
  }
  return new RealMembers(proxies);
}

async function embedded(path: string | undefined, given: Options, proxies: Map<string, Proxy>): Promise<Source> {
  const { scenario, fleet, seed = 1, speed = 1, record, members } = given;
  // An event that no file raises can be raised by a click.
  const loaded = load({
    scenario,
    join: given.join,
    rehearsal: true,
    toRun: false,
    fleet,
    mission: chooseMission(path),
  });
  printProblems(loaded.diagnostics, "stderr");
  let runs = 0;
  const recordNext = (run: RunOptions, replaces: boolean) => {
    if (!replaces) runs++;
    const folder = runs > 1 ? `${resolve(record!)}-${runs}` : record!;
    // The console has made this bag itself, and nothing has happened in it.
    if (replaces) rmSync(folder, { recursive: true });
    return recordRun(folder, loaded, run);
  };
  const options = { ...worldOf(loaded), seed };
  return new EmbeddedSource({
    options,
    fleet: loaded.fleet,
    speed,
    members: members ? await openProxies(loaded, proxies) : undefined,
    record: record === undefined ? undefined : recordNext,
  });
}

async function live(path = MISSION_FILE, options: Options): Promise<Source> {
  const paths = { mission: path, fleet: options.fleet ?? requireFleet(path) };
  const { mission, fleet, diagnostics } = load({ ...paths, toRun: false, rehearsal: true });
  printProblems(diagnostics, "stderr");
  const [{ openControl }, { LiveSource }] = await Promise.all([
    import("../../runtime/operator/connect.js"),
    import("../../console/live.js"),
  ]);
  return new LiveSource(await openControl(fleet!, options), mission, fleet!);
}
