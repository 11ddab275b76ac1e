/** One process of a host's service, started again whenever it ends. */
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { entryPath } from "../../installation.js";
import { EXIT, printError } from "../output.js";

const RESTART_MS = 500;
/** What a person must put right is tried again only now and then. */
const RETRY_MS = 10_000;
/** Longer than any landing. A process that is still there is frozen, and commands nothing anyway. */
const LONGEST_STOP_MS = 180_000;
const LINES_KEPT = 10;

export class Supervised {
  /** Why it cannot start, while it cannot. */
  problem: string | undefined;
  private readonly stopping = new AbortController();
  private readonly ended: Promise<void>;
  private child: ChildProcess | undefined;

  /** `atFirst` are options for its first start only. */
  constructor(
    readonly agent: string,
    private readonly args: readonly string[],
    atFirst: readonly string[] = [],
  ) {
    this.ended = this.keepRunning(atFirst);
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    this.child?.kill("SIGTERM");
    this.child?.kill("SIGCONT");
    const overdue = setTimeout(() => this.child?.kill("SIGKILL"), LONGEST_STOP_MS);
    await this.ended;
    clearTimeout(overdue);
  }

  private async keepRunning(atFirst: readonly string[]): Promise<void> {
    const { signal } = this.stopping;
    for (let extra = atFirst; !signal.aborted;) {
      const refused = await this.run(extra);
      if (!refused) extra = [];
      await sleep(refused ? RETRY_MS : RESTART_MS, undefined, { signal }).catch(() => undefined);
    }
  }

  /** Whether it refused to start. */
  private async run(extra: readonly string[]): Promise<boolean> {
    // In a group of its own, it hears Ctrl-C only from its host. The channel tells it if that host dies.
    const child = (this.child = spawn(process.execPath, [entryPath("cli"), ...this.args, ...extra], {
      detached: true,
      stdio: ["ignore", "inherit", "pipe", "ipc"],
    }));
    const said: string[] = [];
    createInterface(child.stderr!).on("line", (line) => {
      if (said.push(line) > LINES_KEPT) said.shift();
      if (!this.problem?.includes(line)) printError(`${line}\n`);
    });
    const [status, signal] = (await once(child, "close")) as [number | null, string | null];
    const refused = status === EXIT.wrongInput;
    this.problem = refused ? said.join("\n") : undefined;
    if (signal && !this.stopping.signal.aborted) {
      printError(`${this.agent}: its ${this.args[0]} process was ended by ${signal}, and is being started again\n`);
    }
    return refused;
  }
}
