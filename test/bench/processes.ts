/** Real `muster` processes in a folder of their own, and what they cost by Linux's accounts. */
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { entryPath } from "../../src/installation.js";

/** Of all its threads. */
export function processorMs({ pid }: ChildProcess): number {
  const threads = readdirSync(`/proc/${pid}/task`);
  return threads.reduce(
    (sum, id) => sum + parseInt(readFileSync(`/proc/${pid}/task/${id}/schedstat`, "utf8")) / 1e6,
    0,
  );
}

export const megabytes = ({ pid }: ChildProcess): number =>
  Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024;

export class Processes {
  readonly cwd = mkdtempSync(join(tmpdir(), "muster-"));
  private readonly children: ChildProcess[] = [];

  /** A list is written as lines, and anything else as JSON. */
  write(name: string, content): void {
    writeFileSync(join(this.cwd, name), content.join?.("\n") ?? JSON.stringify(content));
  }

  /** Writes mission.yaml: each step follows the one before, on the next agent. Gives the steps. */
  chain(length: number, names: string[]): string[] {
    const steps = Array.from({ length }, (_, i) => `S${i}`);
    const links = steps.slice(1).map((step, i) => `${step} := ${steps[i]}`);
    const agents = names.map((name, at) => [name, { can: steps.filter((_, i) => i % names.length === at) }]);
    this.write("r", ["Chain => Goal", `SUBACTIONS: ${steps}`, `SUCCEED_WHEN: ${steps.at(-1)}`, ...links]);
    this.write("mission.yaml", { goal: "Goal", recipes: ["r"], agents: Object.fromEntries(agents) });
    return steps;
  }

  muster(...words: string[]): ChildProcess {
    const { cwd } = this;
    const env = { ...process.env, XDG_STATE_HOME: cwd };
    return this.keep(
      spawn(process.execPath, [entryPath("cli"), ...words], { cwd, env, stdio: ["ignore", "pipe", "inherit"] }),
    );
  }

  keep(child: ChildProcess): ChildProcess {
    this.children.push(child);
    return child;
  }

  async close(): Promise<void> {
    const overdue = setTimeout(() => this.children.forEach((child) => child.kill("SIGKILL")), 4000);
    await Promise.all(this.children.map((child) => child.kill() && once(child, "exit")));
    clearTimeout(overdue);
    rmSync(this.cwd, { recursive: true });
  }
}
