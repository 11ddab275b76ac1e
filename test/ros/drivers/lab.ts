/** A lab for one test: a ROS domain of its own, a fleet file, and real processes that end with the test. */
import { buildSync } from "esbuild";
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { expect, type TestContext } from "vitest";
import { stringify } from "yaml";
import { installedPrefix } from "../../../src/ros/ament.js";
import { installedInterfaces } from "../../../src/ros/definitions.js";
import { STATE, within } from "../../../src/ros/graph.js";
import { RosNode } from "../../../src/ros/node.js";
import { RemoteBody } from "../../../src/ros/remote-body.js";
import { collect, linkIn, noRos, soon } from "../support.js";

/** Whether ROS 2 is sourced with these interface packages. */
export const has = (...packs: string[]) => !noRos && packs.every((pack) => installedInterfaces().typesOf(pack));

/** The path of a package's executable, if it is installed. */
export const program = (pack: string, name: string) =>
  (process.env.AMENT_PREFIX_PATH ?? "")
    .split(delimiter)
    .map((prefix) => join(prefix, "lib", pack, name))
    .find((path) => existsSync(path));

let bundle: string | undefined;
let labs = 0;

export class Lab {
  readonly team = `t${randomBytes(4).toString("hex")}`;
  readonly domain = 60 + ((process.pid + labs++) % 30);
  readonly folder = mkdtempSync(join(tmpdir(), "muster-"));
  private readonly crafts = [];

  constructor(private readonly test: TestContext) {
    test.onTestFinished(() => rmSync(this.folder, { recursive: true, force: true }));
  }

  write(name: string, content: string | object): void {
    writeFileSync(join(this.folder, name), typeof content === "string" ? content : stringify(content));
  }

  read(name: string): string {
    return readFileSync(join(this.folder, name), "utf8");
  }

  /** A mission for these vehicles, each of which can do every action. Its goal is to do the first. */
  plan(fleet: { vehicles: object; actions: object; [key: string]: unknown }): void {
    const can = Object.keys(fleet.actions);
    const agents = Object.fromEntries(Object.keys(fleet.vehicles).map((name) => [name, { can: [...can] }]));
    this.write("errand.recipe", `Simply => Errand\nSUBACTIONS: ${can[0]}\nSUCCEED_WHEN: ${can[0]}\n`);
    this.write("mission.yaml", { goal: "Errand", recipes: ["errand.recipe"], agents });
    this.write("fleet.yaml", { team: this.team, ...fleet });
  }

  start(command: string, args: string[], ipc = false) {
    const env = { ...process.env, ROS_DOMAIN_ID: String(this.domain), XDG_STATE_HOME: this.folder };
    const stdio: any = ["ignore", "pipe", "pipe", ...(ipc ? ["ipc"] : [])];
    const child = spawn(command, args, { cwd: this.folder, env, stdio });
    const run = { child, output: "", stdout: "", exited: once(child, "close").then(([status]) => status) };
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (run.output += text));
    child.stdout.on("data", (text) => (run.stdout += text));
    this.test.onTestFinished(() => void child.kill("SIGKILL"));
    this.tellOnFailure(() => run.output.slice(-1500));
    return run;
  }

  muster(command: string, ...args: string[]) {
    return this.start(join(installedPrefix(), "bin/muster"), [command, "--fleet", "fleet.yaml", ...args]);
  }

  /** `craft` is the truth about its vehicle, kept up to date. */
  async standIn(kind: string, name: string, at: number[], options = {}) {
    const entryPoints = [join(import.meta.dirname, "stand-ins/main.ts")];
    bundle ??= buildSync({ entryPoints, bundle: true, platform: "node", format: "esm", write: false }).outputFiles[0]
      .text;
    const script = `${randomBytes(4).toString("hex")}.mjs`;
    this.write(script, `import { createRequire as from } from "node:module"; const require = from("/");\n${bundle}`);
    const { child } = this.start(
      process.execPath,
      [script, JSON.stringify({ kind, name, domain: this.domain, at, options })],
      true,
    );
    const craft: any = {};
    child.on("message", (truth) => Object.assign(craft, truth));
    this.crafts.push(craft);
    this.tellOnFailure(() => JSON.stringify(craft));
    await soon(() => expect(craft.at).toBeDefined());
    return { craft, child, tell: (what: string, value: unknown = true) => child.send([what, value]) };
  }

  private tellOnFailure(story: () => unknown): void {
    this.test.onTestFailed(({ task }) => void (story() && console.log(task.fullTestName, story())));
  }

  expectNoFaults(): void {
    expect(this.crafts.flatMap(({ faults }) => faults)).toEqual([]);
  }

  async node(namespace = "", name = `test_${randomBytes(4).toString("hex")}`) {
    const node = await RosNode.open({ name, namespace, domain: this.domain });
    this.test.onTestFinished(() => node.close());
    return node;
  }

  /** Starts `muster vehicle`, and stands in for its agent. */
  async vehicle(name: string) {
    const server = this.muster("vehicle", "--name", name);
    const body = new RemoteBody(await this.node(`/${name}`), linkIn(this.folder), 15_000);
    const reports = collect(body.reports$);
    this.tellOnFailure(() => reports.filter(({ kind }) => kind !== "whereabouts"));
    const fit = () => soon(() => expect(body.problem()).toBeUndefined());
    await fit();
    body.lease(600_000);
    let goals = 0;
    const begin = (action: string, args?) => {
      const goal = { id: `${action}-${goals++}`, action, step: `Errand/${action}`, ...(args && { args }) };
      const result = () => reports.find((report) => report.kind === "result" && report.goal === goal.id);
      body.start(goal);
      return {
        goal,
        result,
        ended: () => soon(() => result() ?? expect.unreachable(`${action} has not ended`), 90_000),
      };
    };
    const does = async (action: string, args?) => {
      const report = await begin(action, args).ended();
      expect(report, report.because).toMatchObject({ result: "success" });
      return report;
    };
    return { server, body, reports, begin, does, fit };
  }

  /** Runs `muster release` until the guard agrees. */
  async release(name: string) {
    await soon(async () => {
      const run = this.muster("release", name);
      expect(await run.exited, run.output).toBe(0);
    });
  }

  /** A watchdog starts after its guard. */
  async watched() {
    await soon(async () => {
      const run = this.muster("preflight", "--timeout", "2s");
      await run.exited;
      expect(run.output).toMatch(/watchdog +ok/);
    });
  }

  agent(name: string) {
    return this.muster("agent", "--name", name, "--journal", "journal", "--json", "--linger", "1s");
  }

  /** Waits for the servers of the vehicles in these namespaces. */
  async served(namespaces: string[]) {
    const node = await this.node();
    const states = namespaces.map((namespace) => collect(node.listen(within(namespace, STATE))));
    await soon(() => expect(states.map((seen) => seen.length > 1)).not.toContain(false), 90_000);
  }

  /** Starts the mission as an operator would, once the preflight check passes. */
  async order() {
    const start = this.muster("start", "--detach", "--timeout", "90s");
    expect(await start.exited, start.output).toBe(0);
  }
}

export const distance = (a: number[], b: number[]) => Math.hypot(...b.map((value, axis) => value - a[axis]));

/** Waits until the vehicle has stayed in one spot for a second, and gives that spot. */
export async function atRest(craft): Promise<number[]> {
  for (let tries = 0; tries < 30; tries++) {
    const { at, ticks } = craft;
    await soon(() => expect(craft.ticks).toBeGreaterThan(ticks + 20));
    if (distance(craft.at, at) < 0.05) return craft.at;
  }
  throw new Error("It does not come to rest.");
}
