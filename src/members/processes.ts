/** Ends all that a command has started, even what has left its process group or been orphaned. */
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { COMMAND_STOPPING_MS } from "../model/member.js";

const GRACE_MS = COMMAND_STOPPING_MS / 2;
const LOOK_EVERY_MS = 20;
/** A process that outlives this many kills is stuck in the kernel, and runs no more. */
const MOST_KILLS = 50;

export interface Family {
  /** The command's, which leads a session of its own. Absent if it may not have started. */
  readonly pid?: number;
  /** The name of a variable that only its environment has. */
  readonly mark: string;
}

/** The same in every process of this machine, as `performance.now` is not. */
export const monotonicMs = (): number => Number(process.hrtime.bigint()) / 1e6;

function unlessGone<Result>(act: () => Result): Result | undefined {
  try {
    return act();
  } catch {
    // It has just ended, or is somebody else's.
    return undefined;
  }
}

/** Those in its session or with its mark, those found before, and all their descendants. */
function living({ pid: leader, mark }: Family, known: ReadonlySet<number>): Set<number> {
  const found = new Set<number>();
  const children = new Map<number, number[]>();
  for (const pid of (unlessGone(() => readdirSync("/proc")) ?? []).map(Number).filter(Boolean)) {
    const read = (file: string) => unlessGone(() => readFileSync(`/proc/${pid}/${file}`, "latin1")) ?? "";
    const stat = read("stat");
    const [state, parent, , session] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    if (!state || state === "Z") continue;
    children.set(Number(parent), [...(children.get(Number(parent)) ?? []), pid]);
    if (Number(session) === leader || known.has(pid) || read("environ").includes(mark)) found.add(pid);
  }
  for (const pid of found) for (const child of children.get(pid) ?? []) found.add(child);
  return found;
}

/** Asks them to stop, and kills those that have not within the grace. */
export async function endFamily(family: Family): Promise<void> {
  let pids = living(family, new Set());
  const signal = (name: NodeJS.Signals) => {
    // A second SIGTERM would break into a process's clean-up, so the group is only for systems with no /proc.
    const targets = process.platform === "linux" ? pids : family.pid ? [-family.pid] : [];
    for (const pid of targets) unlessGone(() => process.kill(pid, name));
  };
  signal("SIGTERM");
  const killMs = performance.now() + GRACE_MS;
  for (let kills = 0; pids.size > 0 && kills < MOST_KILLS;) {
    await sleep(LOOK_EVERY_MS);
    pids = living(family, pids);
    if (performance.now() < killMs) continue;
    signal("SIGKILL");
    kills++;
  }
  signal("SIGKILL");
}
