/** A team of real `muster agent` processes, and the merged trace of what they did and what was done to them. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, onTestFailed, onTestFinished, vi } from "vitest";
import { checkPromises } from "../../src/analysis/promises/check.js";
import { load } from "../../src/runtime/load.js";
import { startBroker } from "../radio/mosquitto.js";
import { MUSTER, scratch } from "../support/cli.js";

export const STEPS = ["Survey", "Clear", "Haul", "Report"];

const RECIPE = `Relief => Supply
SUBACTIONS: ${STEPS.join(", ")}
SUCCEED_WHEN: Report
Clear := Survey
Haul := Survey
Report := Clear * Haul
`;

const nowS = () => (performance.timeOrigin + performance.now()) / 1000;
export const until = (check) => vi.waitUntil(check, { timeout: 60_000, interval: 10 });

/** `haul` is how long the step takes that faults strike in. `radio` holds more of the fleet file's radio settings. */
export async function openLab({ size = 3, haul = "2s", blackout = "1s", broker: brokerOptions, radio = {} } = {}) {
  const folder = scratch();
  const broker = await startBroker(brokerOptions);
  onTestFinished(() => broker.remove());
  const names = Array.from({ length: size }, (_, index) => `r${index + 1}`);
  const write = (name, content) => {
    writeFileSync(join(folder, name), typeof content === "string" ? content : JSON.stringify(content));
    return join(folder, name);
  };
  const agents = Object.fromEntries(names.map((name) => [name, { can: STEPS }]));
  const actions = Object.fromEntries(STEPS.map((step) => [step, { takes: step === "Haul" ? haul : "200ms" }]));
  write("relief.recipe", RECIPE);
  write("scenario.yaml", { actions });
  write("fleet.yaml", {
    blackout,
    radio: { mqtt: broker.url, ...(broker.ca && { tls: { ca: broker.ca } }), ...radio },
  });
  const { mission } = load({ mission: write("mission.yaml", { goal: "Supply", recipes: ["relief.recipe"], agents }) });

  const events = [];
  const lives = [];
  const latest = (name) => lives.findLast((life) => life.name === name);
  const note = (agent, kind, more = {}) => events.push({ time: nowS(), agent, kind, ...more });
  onTestFailed(() => console.error(lab.account()));
  onTestFinished(() => Promise.all(lives.map((life) => (life.child.kill("SIGKILL"), life.exited))));

  /** Any `muster` command, in the lab's folder. */
  function muster(args, { env, prefix = [], stdin = "ignore" } = {}) {
    const [program, ...rest] = [...prefix, process.execPath, MUSTER, ...args];
    const child = spawn(program, rest, {
      cwd: folder,
      env: { PATH: process.env.PATH, HOME: folder, ...env },
      stdio: [stdin, "pipe", "pipe"],
    });
    const life = { child, stdout: "", stderr: "", exited: once(child, "close").then(([status]) => status) };
    child.stdout.on("data", (chunk) => (life.stdout += chunk));
    child.stderr.on("data", (chunk) => (life.stderr += chunk));
    lives.push(life);
    return life;
  }

  const lab = {
    folder,
    broker,
    names,
    events,
    write,
    muster,
    latest,
    note,

    command: (name) => [
      "agent",
      "mission.yaml",
      "--name",
      name,
      "--fleet",
      "fleet.yaml",
      "--scenario",
      "scenario.yaml",
    ],

    /** By default it stays until `conclude`, so that no test depends on how soon a straggler returns. */
    start(name, { args = ["--linger", "5min"], ...options } = {}) {
      if (latest(name)) note(name, "restarted");
      const life = Object.assign(muster([...lab.command(name), "--json", ...args], options), { name });
      createInterface(life.child.stdout).on("line", (line) => events.push(JSON.parse(line)));
      return life;
    },

    startAll: (options) => names.map((name) => lab.start(name, options)),

    /** A scripted vehicle lives in its agent's process, so it dies with it. */
    async kill(name) {
      latest(name).child.kill("SIGKILL");
      await latest(name).exited;
      note(name, "killed");
    },

    all: (pattern) => events.filter((event) => Object.entries(pattern).every(([key, value]) => event[key] === value)),

    /** The first event like this, once there is one. */
    seen: (pattern) => until(() => lab.all(pattern)[0]),

    /** Who has just begun the long step. */
    hauler: async () => (await lab.seen({ kind: "started", action: "Haul" })).agent,

    trace() {
      const sorted = events.toSorted((a, b) => a.time - b.time);
      return sorted.map((event) => ({ ...event, t: event.time - sorted[0].time }));
    },

    /** Each of these agents learns of success and exits 0, and no promise was broken on the way. */
    async conclude(survivors = names, shutOut = []) {
      for (const agent of survivors) {
        expect(await lab.seen({ kind: "finished", agent })).toMatchObject({ result: "success" });
      }
      // One that was shut out says what it waits for as it stops.
      for (const name of shutOut) await (latest(name).child.kill("SIGTERM"), latest(name).exited);
      for (const name of survivors) latest(name).child.kill("SIGTERM");
      expect(await Promise.all(survivors.map((name) => latest(name).exited))).toEqual(survivors.map(() => 0));
      expect(checkPromises(mission, lab.trace())).toEqual([]);
      for (const action of STEPS) expect(lab.all({ kind: "ended", action, result: "success" })).not.toEqual([]);
    },

    account: () =>
      [
        ...lab
          .trace()
          .flatMap(({ t, time: _, ...rest }) =>
            rest.kind === "sent" ? [] : `${t.toFixed(3)} ${JSON.stringify(rest)}`,
          ),
        ...lives.map(({ name, stderr }) => `${name ?? "muster"}: ${stderr.slice(-2000)}`),
      ].join("\n"),
  };
  return lab;
}
