/** Runs the console on a bag, a simulation or a live team. */
import { once } from "node:events";
import { existsSync, rmSync, statSync } from "node:fs";
import { basename, extname, join, resolve } from "node:path";
import { realClock } from "../agent/clock.js";
import { EmbeddedSource } from "../console/embedded.js";
import { RealMembers } from "../console/real-members.js";
import { serve } from "../console/server.js";
import { recordedSource, type Source } from "../console/source.js";
import { MISSION_FILE } from "../language/mission/file.js";
import { METADATA_FILE } from "../record/storage/bag-writer.js";
import type { RunOptions } from "../sim/run.js";
import { runModelOf } from "../trace/from-bag.js";
import type { Proxy } from "./agent/member.js";
import { recordRun } from "./bags/simulated.js";
import { cannot, InputError } from "./errors.js";
import { requireFleet } from "./load-fleet.js";
import { chooseMission, type Loaded, loadRehearsal, type WorldOptions } from "./load.js";
import { printableLine, warn } from "./output.js";
import { stateFolder } from "./state.js";
import { worldOf } from "./world.js";

export interface ConsoleOptions extends WorldOptions {
  readonly seed?: number;
  readonly speed?: number;
  readonly start?: boolean;
  readonly record?: string;
  readonly members?: boolean;
  readonly live?: boolean;
  readonly simulated?: boolean;
  readonly port: number;
}

export const SIMULATION_ONLY = ["scenario", "seed", "speed", "start", "record", "members", "join"] as const;

/** Serves until it is stopped. `onOpen` is given the page's address. */
export async function serveConsole(
  path: string | undefined,
  options: ConsoleOptions,
  stopped: AbortSignal,
  onOpen: (url: string) => void,
): Promise<void> {
  const proxies = new Map<string, Proxy>();
  let source: Source | undefined;
  try {
    if (path !== undefined && isBag(path)) source = recorded(path, options);
    else source = await (options.live ? live(path, options) : embedded(path, options, proxies));
    const server = await serve(source, options.port).catch((error: NodeJS.ErrnoException) => {
      throw error.syscall === "listen" ? cannot(`listen on port ${options.port}`, error) : error;
    });
    onOpen(server.url);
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

function recorded(path: string, options: ConsoleOptions): Source {
  const idle = ([...SIMULATION_ONLY, "fleet", "live"] as const).find((name) => options[name] !== undefined);
  if (idle) throw new InputError(`${path} is a bag, which is shown as it was recorded, so --${idle} does not apply.`);
  return recordedSource(runModelOf(path));
}

async function openProxies({ mission, fleet }: Loaded, proxies: Map<string, Proxy>): Promise<RealMembers> {
  if (!fleet?.members?.size) throw new InputError('--members needs a --fleet with "members" that are in the mission.');
  const { openProxy } = await import("./agent/member.js");
  for (const [name, member] of fleet.members) {
    const notice = (text: string) => warn(`${name}: ${printableLine(text)}`);
    const context = { member, mission, fleet, clock: realClock(), notice };
    proxies.set(name, await openProxy(context, stateFolder(fleet.team)));
  }
  return new RealMembers(proxies);
}

async function embedded(path: string | undefined, given: ConsoleOptions, proxies: Map<string, Proxy>): Promise<Source> {
  const { seed = 1, speed = 1, record, members } = given;
  // An event that no file raises can be raised by a click.
  const loaded = loadRehearsal(chooseMission(path), given, false);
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

async function live(path = MISSION_FILE, options: ConsoleOptions): Promise<Source> {
  const { mission, fleet } = loadRehearsal(path, { fleet: options.fleet ?? requireFleet(path) }, false);
  const [{ openControl }, { LiveSource }] = await Promise.all([
    import("./operator/connect.js"),
    import("../console/live.js"),
  ]);
  return new LiveSource(await openControl(fleet!, options), mission, fleet!);
}
