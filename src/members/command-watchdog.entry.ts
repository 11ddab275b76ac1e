/**
 * A command's guard, in a process of its own. It runs the command, and ends it with all that it started when the proxy
 * says so, dies, or lets the lease run out.
 */
import { spawn } from "node:child_process";
import { LONGEST_TIMER_MS } from "../agent/clock.js";
import type { FromWatchdog, ToWatchdog } from "./command.js";
import { endFamily, type Family, monotonicMs } from "./processes.js";

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: "there is no such program, or no such interpreter as its #! line names",
  EACCES: "it is not executable. Use chmod +x, or name its interpreter first",
};

let family: Family | undefined;
let ending = false;
let lapse: NodeJS.Timeout | undefined;

const tell = (report: FromWatchdog) => new Promise((resolve) => process.send!(report, resolve));

async function end(report?: FromWatchdog): Promise<void> {
  if (ending) return;
  ending = true;
  if (family) await endFamily(family);
  if (report) await tell(report);
  process.exit();
}

process.on("message", ({ run, leaseUntilMs }: ToWatchdog) => {
  if (leaseUntilMs !== undefined) {
    const leftMs = leaseUntilMs - monotonicMs();
    const lapsed = () => void end({ trouble: "was stopped, as its proxy's lease ran out" });
    clearTimeout(lapse);
    lapse = setTimeout(lapsed, Math.min(leftMs, LONGEST_TIMER_MS));
  }
  if (!run || ending) return;
  const { argv, folder, env, mark } = run;
  const child = spawn(argv[0]!, argv.slice(1), {
    cwd: folder,
    env: { ...env, [mark]: "1" },
    stdio: "inherit",
    detached: true,
  });
  family = { pid: child.pid, mark };
  void tell({ pid: child.pid });
  child.on(
    "error",
    ({ code = "" }: NodeJS.ErrnoException) => void end({ trouble: `cannot be started: ${CAUSES[code] ?? code}` }),
  );
  child.on("exit", (status, signal) => void end(status === null ? { trouble: `was ended by ${signal}` } : { status }));
});
for (const event of ["disconnect", "SIGTERM", "SIGINT", "SIGHUP"]) process.on(event, () => void end());
