/** Real guards on a real broker, with vehicles that a test can make misbehave, for the `muster` command to operate. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { NEVER, Subject, defer, ignoreElements, interval, takeWhile } from "rxjs";
import { type TestContext, vi } from "vitest";
import { realClock } from "../../src/agent/clock.js";
import { Guard } from "../../src/guard/guard.js";
import { robotsChannel } from "../../src/operator/channel.js";
import { guardEndpoint } from "../../src/operator/guard.js";
import { Responder } from "../../src/operator/responder.js";
import { editionOf } from "../../src/operator/team.js";
import { newTeamKey } from "../../src/radio/secrets.js";
import { resolveRadio } from "../../src/radio/settings.js";
import { load } from "../../src/runtime/load.js";
import { GuardMemory } from "../../src/runtime/vehicle/guard-memory.js";
import { startBroker } from "../radio/mosquitto.js";
import { jsonLines, MUSTER } from "../support/cli.js";

const STEP_MS = 50;
export const eventually = (check: () => unknown) => vi.waitUntil(check, { timeout: 30_000, interval: 20 });

/** Goes straight to wherever it was last sent. */
class Craft {
  at;
  target;
  speedMps = 1;
  descentMps = 2;
  /** It keeps going whatever it is told. */
  runaway = false;
  tracked = true;
  checks = [];
  steering: string | undefined;
  readonly pilot$ = new Subject();
  readonly silence$ = new Subject();
  readonly battery$ = new Subject();
  private fix;

  constructor(home, clock, test: TestContext) {
    [this.at, this.target, this.fix] = [home, home, { ...home, atMs: clock.now() }];
    const moving = setInterval(() => {
      if (this.runaway) this.target = { ...this.at, y: this.at.y + 1 };
      const speedMps = this.target.z < this.at.z ? this.descentMps : this.speedMps;
      const share = Math.min(1, (speedMps * STEP_MS) / 1000 / (this.toGoM() || 1));
      const [x, y, z] = ["x", "y", "z"].map((axis) => this.at[axis] + share * (this.target[axis] - this.at[axis]));
      this.at = { x, y, z, yawRad: 0 };
      if (this.tracked) this.fix = { ...this.at, atMs: clock.now() };
    }, STEP_MS);
    test.onTestFinished(() => clearInterval(moving));
  }

  takeOff = (z) => this.motion(() => ({ ...this.at, z }));
  goTo = (to) => this.motion(() => to);
  hold = () => this.motion(() => this.at);
  land = () => this.motion(() => ({ ...this.at, z: 0 }));
  cutMotors = () => void (this.at = this.target = { ...this.at, z: 0 });
  release() {}
  takeBack = () => this.steering;
  pose = () => this.fix;
  airborne = () => this.at.z > 0.01;
  inspect = () => this.checks;

  private toGoM = () => Math.hypot(...["x", "y", "z"].map((axis) => this.target[axis] - this.at[axis]));

  private motion(target) {
    return defer(() => {
      if (!this.runaway) this.target = target();
      const underWay = takeWhile(() => this.toGoM() > 0.001);
      return interval(STEP_MS).pipe(underWay, ignoreElements());
    });
  }
}

/** One vehicle, `v`. It has no agent unless the test gives it one. */
export async function openSite(test: TestContext, kind: "drone" | "rover") {
  const [broker, folder] = [await startBroker(), mkdtempSync(join(tmpdir(), "muster-"))];
  test.onTestFinished(() => (rmSync(folder, { recursive: true }), broker.remove()));
  const files = {
    "team.key": newTeamKey(),
    "go.recipe": "R => Goal\nSUBACTIONS: Go\nSUCCEED_WHEN: Go\n",
    "mission.yaml": JSON.stringify({ goal: "Goal", recipes: ["go.recipe"], agents: { v: { can: ["Go"] } } }),
    "fleet.yaml": JSON.stringify({
      radio: { mqtt: broker.url, team_key: { file: "team.key" } },
      fence: { x: [-5, 5], y: [-5, 90] },
      ceiling: "4m",
      vehicles: {
        v: { kind, driver: kind === "drone" ? "crazyswarm2" : "cmd_vel", home: [0, 0], pose: { timeout: "2s" } },
      },
      actions: { Go: kind === "drone" ? ["take_off", { go_to: [0, 80] }] : [{ go_to: [0, 80] }] },
    }),
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text, { mode: 0o600 });
  const { mission, fleet } = load({ mission: folder, fleet: join(folder, "fleet.yaml") });
  const [vehicle, clock, edition] = [fleet.vehicles.get("v"), realClock(), editionOf(mission, fleet)];
  const craft = new Craft(vehicle.home, clock, test);
  const driver: any = craft;

  async function respond(endpoint) {
    const channel = await robotsChannel({ team: fleet.team, connection: resolveRadio(fleet.radio, {}) } as any);
    new Responder(channel, endpoint);
    test.onTestFinished(() => channel.close());
    return channel;
  }

  const site = {
    craft,
    folder,
    guard: undefined as Guard,
    killGuard: undefined as () => Promise<void>,
    async startGuard() {
      const memory = new GuardMemory(join(folder, "v.guard.json"));
      const beacons = { send() {}, beacons$: NEVER };
      const guard = (site.guard = new Guard({ fleet, vehicle, clock, driver, memory, beacons }));
      test.onTestFinished(() => guard.close());
      const [stopped, checks] = [new AbortController().signal, () => memory.inspect()];
      const channel = await respond(
        guardEndpoint({ vehicle, guard, driver, stopped, edition, nowMs: clock.now, checks }),
      );
      site.killGuard = () => (guard.close(), channel.close());
    },
    /** An agent that confirms everything. Gives the verbs that it has heard. */
    async agent(name = "v", checks = () => []) {
      const heard = [];
      const handlers = new Proxy({}, { get: (_, verb) => () => verb !== "release" && heard.push(verb) > 0 });
      const team = { members: [...new Set(["v", name])], absent: [], lost: [], leader: name, loss: 0 };
      const state = () => ({
        part: "agent",
        world: "real",
        edition,
        goal: "Goal",
        phase: "waiting",
        ...team,
        checks: checks(),
      });
      await respond({ part: "agent", name, handlers, state });
      return heard;
    },
    async setOff() {
      site.guard.lease(600_000);
      site.guard.start({ id: String(clock.now()), action: "Go", step: "Goal/Go" });
      const fromY = craft.at.y;
      await eventually(() => craft.at.y > fromY + 0.5);
    },
    /** `at` is where the vehicle truly was as the command exited. */
    async muster(...args: string[]) {
      const child = spawn(process.execPath, [MUSTER, ...args], { cwd: folder });
      test.onTestFinished(() => void child.kill("SIGKILL"));
      const output = { stdout: "", stderr: "" };
      for (const stream of ["stdout", "stderr"]) child[stream].on("data", (text) => (output[stream] += text));
      const [status] = await once(child, "close");
      return { status, ...output, at: craft.at };
    },
    async failedChecks() {
      const { stdout } = await site.muster("preflight", "--json", "--timeout", "3s");
      const failed = jsonLines(stdout).filter(({ verdict }) => verdict === "failed");
      return Object.fromEntries(failed.map(({ what, detail }) => [what, detail]));
    },
  };
  await site.startGuard();
  return site;
}
