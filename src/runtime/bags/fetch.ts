/** Copies a robot's bags over SSH into a cache, and each only once. The robot needs nothing but a shell and `tar`. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { causeOf } from "../errors.js";
import { forShell, printable, warn } from "../output.js";

const REMOTE = /^((?:\w[\w.-]*@)?\w[\w.-]+):(.+)$/;
/** A line of `wc -c`, for a file that is named as Muster names them. */
const LISTED = /^ *(\d+) (\w[\w.-]*\/\w[\w.-]*\.mcap)$/gm;

export const isRemote = (source: string): boolean => REMOTE.test(source) && !existsSync(source);

/** Gives the folder of the copies. A robot that cannot be reached costs only a warning, since it may be the lost one. */
export async function fetchBags(source: string): Promise<string> {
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
