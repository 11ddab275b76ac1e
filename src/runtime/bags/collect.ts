/** Finds the recordings of a team's processes, on this machine and on its robots. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { BagError } from "../../record/error.js";
import { type Part, partAt } from "../../record/parts.js";
import { bagsIn } from "../../record/storage/bag-reader.js";
import { causeOf } from "../errors.js";
import { load } from "../load.js";
import { forShell, printable, warn } from "../output.js";
import { bagsFolder } from "../state.js";

const REMOTE = /^((?:\w[\w.-]*@)?\w[\w.-]+):(.+)$/;
/** A line of `wc -c`, for a file that is named as Muster names them. */
const LISTED = /^ *(\d+) (\w[\w.-]*\/\w[\w.-]*\.mcap)$/gm;

const isRemote = (source: string): boolean => REMOTE.test(source) && !existsSync(source);

/**
 * Copies a robot's bags over SSH into a cache, each only once, and gives its folder. The robot needs nothing but a shell
 * and `tar`. One that cannot be reached costs only a warning, since it may be the lost one.
 */
async function fetchBags(source: string): Promise<string> {
  const [, host = "", folder = ""] = REMOTE.exec(source)!;
  const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "muster", encodeURIComponent(source));
  const remote = (command: string) => {
    const script = `cd -- ${forShell(folder.replace(/^~\//, ""))} && ${command}`;
    const patience = ["-o", "ConnectTimeout=10", "-o", "ServerAliveInterval=5", "-o", "BatchMode=yes"];
    return spawn("ssh", [...patience, "--", host, script], { stdio: ["ignore", "pipe", "pipe"] });
  };
  mkdirSync(cache, { recursive: true });
  try {
    const listing = remote("wc -c -- */*.mcap");
    const [listed] = await Promise.all([text(listing.stdout), succeeded(listing)]);
    const stale = [...listed.matchAll(LISTED)]
      .filter(([, size, path]) => statSync(join(cache, path!), { throwIfNoEntry: false })?.size !== Number(size))
      .map(([, , path]) => dirname(path!));
    if (stale.length === 0) return cache;
    // A bag that is still being written changes as it is read, for which `tar` exits with 1.
    const packing = remote(`{ tar cf - ${stale.join(" ")} || test $? = 1; }`);
    const unpacking = spawn("tar", ["xf", "-", "-C", cache], { stdio: [packing.stdout, "ignore", "pipe"] });
    packing.stdout.destroy();
    await Promise.all([succeeded(packing), succeeded(unpacking)]);
  } catch (error) {
    warn(printable(`Cannot fetch ${source}: ${causeOf(error)}`));
  }
  return cache;
}

async function succeeded(child: ReturnType<typeof spawn>): Promise<void> {
  const [complaint, [status]] = await Promise.all([text(child.stderr!), once(child, "exit") as Promise<[number]>]);
  if (status !== 0) throw new Error(complaint.trim().split("\n").at(-1) || `${child.spawnfile} ended with ${status}`);
}

export function sourcesOf(mission: string, fleetPath: string): string[] {
  const { team, vehicles } = load({ mission, fleet: fleetPath, rehearsal: true }).fleet!;
  const hosts = new Set([...vehicles.values()].flatMap(({ host }) => host ?? []));
  const here = existsSync(bagsFolder(team)) ? [bagsFolder(team)] : [];
  return [...here, ...[...hosts].map((host) => `${host}:.local/state/muster/${team}/bags`)];
}

/** One bad recording must not cost the others. The same one may have been found twice. */
export async function partsIn(sources: readonly string[]): Promise<Part[]> {
  const folders = await Promise.all(sources.map(async (source) => (isRemote(source) ? fetchBags(source) : source)));
  const parts = new Map<string, Part>();
  for (const path of folders.flatMap(bagsIn)) {
    try {
      const part = partAt(path);
      parts.set([part.machine, part.of, part.name, part.manifest.stampUs].join(), part);
    } catch (error) {
      if (!(error instanceof BagError)) throw error;
      warn(printable(`${error.message} It is left out.`));
    }
  }
  return [...parts.values()];
}
