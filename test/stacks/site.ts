/** A user at a flying site, who has the files and the `muster` command, and does what the tutorial says. */
import { join } from "node:path";
import { expect, type TestContext, vi } from "vitest";
import { jsonLines } from "../support/cli.js";
import { needPackage } from "./installed.js";
import { type Run, Sandbox } from "./sandbox.js";

export const ORIGIN = { lat: 47.397742, lon: 8.545594, amsl: 488 };

export const within = <Value>(timeout: number, check: () => Value, interval = 200) =>
  vi.waitFor(check, { timeout, interval });

const serviceOf = (host: string) => ["agent", "--fleet", "fleet.yaml", "--host", host];

export class Site extends Sandbox {
  private command: string;

  static async open(test: TestContext): Promise<Site> {
    const command = join(needPackage(test, "muster"), "bin/muster");
    const site = await new Site(test).open();
    site.command = command;
    return site;
  }

  /** A mission for these vehicles, each of which can do every action. Its goal is to do the first. */
  plan(fleet: { vehicles: object; actions: object; [key: string]: unknown }): void {
    const can = Object.keys(fleet.actions);
    const agents = Object.fromEntries(Object.keys(fleet.vehicles).map((name) => [name, { can: [...can] }]));
    this.write("errand.recipe", `Simply => Errand\nSUBACTIONS: ${can[0]}\nSUCCEED_WHEN: ${can[0]}\n`);
    this.write("mission.yaml", { goal: "Errand", recipes: ["errand.recipe"], agents });
    this.write("fleet.yaml", { origin: ORIGIN, ...fleet });
  }

  /** Starts a command in the folder of `mission.yaml` and `fleet.yaml`. */
  muster(...args: string[]): Run {
    return this.start(this.command, args);
  }

  /** Runs a command to its end. */
  async run(...args: string[]): Promise<Run> {
    const run = this.muster(...args);
    await run.exited;
    return run;
  }

  /** Runs a command that must exit 0. */
  async must(...args: string[]): Promise<Run> {
    const run = await this.run(...args);
    expect(run.status, `muster ${args.join(" ")}\n${run.output}`).toBe(0);
    return run;
  }

  /** Starts this machine's service, and sends it the mission. */
  async serve(): Promise<Run> {
    const service = this.muster(...serviceOf("localhost"));
    await this.deploy([service]);
    return service;
  }

  /**
   * Boots a robot's own computer, which has its own disk and processes and runs its host's service. To kill what this
   * gives is to cut its power.
   */
  switchOn(host: string): Run {
    const machine = ["--pid", "--fork", "--kill-child", "--mount-proc"];
    const env = { XDG_STATE_HOME: join(this.folder, host) };
    return this.start("unshare", [...machine, this.command, ...serviceOf(host)], { env });
  }

  async deploy(services: Run[]): Promise<void> {
    for (const service of services) await within(60_000, () => expect(service.output).toContain("no mission yet"));
    await this.must("deploy", "--timeout", "30s");
  }

  /** Runs preflight until it passes. */
  ready(timeoutMs = 90_000): Promise<Run> {
    return within(timeoutMs, () => this.must("preflight"), 2000);
  }

  /** Starts the mission once preflight passes. The command that it gives follows the mission to its end. */
  async begin(timeoutMs = 90_000): Promise<Run> {
    for (const untilMs = Date.now() + timeoutMs; ;) {
      const start = this.muster("start");
      const started = () => start.output.includes("Ctrl-C aborts");
      await within(timeoutMs, () => expect(started() || start.status !== undefined, start.output).toBe(true));
      if (started()) return start;
      if (Date.now() > untilMs) throw new Error(`\`muster start\` still refuses:\n${start.output}`);
    }
  }

  /** One robot's row of `muster status`. */
  async status(robot: string) {
    return jsonLines((await this.run("status", "--json")).stdout).find((row) => row.robot === robot);
  }

  /** Signals a robot's guard (`vehicle`) or its agent. Its host starts a killed one again. */
  signal(part: "vehicle" | "agent", robot: string, signal: NodeJS.Signals = "SIGKILL"): void {
    const pids = this.pids(part, `--name=${robot}`);
    expect(pids, `the ${part} process of ${robot}`).toHaveLength(1);
    process.kill(pids[0], signal);
  }
}
