import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { checkPromises } from "../../src/analysis/promises/check.js";
import { openBag } from "../../src/record/bag.js";
import { hasMosquitto } from "../radio/mosquitto.js";
import { jsonLines, muster } from "../support/cli.js";
import { openLab, until } from "../system/lab.js";
import { expectRefusal, mcapOf, messagesIn } from "./support.js";

const hasStrace = spawnSync("strace", ["true"]).status === 0;
const canMount = spawnSync("unshare", ["-rm", "mount", "-t", "tmpfs", "none", "/mnt"]).status === 0;
const KEY = "c0ffee42".repeat(8);
const RECORDING = ["--linger", "5min", "--record", "bags"];

describe.skipIf(!hasMosquitto)("recording under muster agent (needs mosquitto)", { timeout: 240_000 }, () => {
  it("joins and replays a team in which one agent was killed and came back, and holds no secret", async () => {
    const radio = { username: "lab", password: { env: "BROKER" }, team_key: { env: "KEY" } };
    const lab = await openLab({ haul: "4s", radio, broker: { login: ["lab", "swordfish"] } });
    const options = { args: RECORDING, env: { BROKER: "swordfish", KEY } };
    lab.startAll(options);
    const hauler = await lab.hauler();
    await sleep(2000);
    await lab.kill(hauler);
    lab.start(hauler, options);
    await lab.conclude();

    const cwd = lab.folder;
    expect(muster(["collect", "bags", "--out", "flight"], { cwd }).stdout).toMatch(
      new RegExp(`Joined 4 recordings[^]*share one clock[^]*${hauler}'s agent was cut off`),
    );
    expect(muster(["replay", "flight"], { cwd }).status).toBe(0);
    const bag = openBag(join(cwd, "flight"));
    expect(bag.events()).toContainEqual(expect.objectContaining({ agent: hauler, kind: "started", action: "Haul" }));
    expect(checkPromises(bag.mission, bag.events()).filter(({ promise }) => /order|verdict/i.test(promise))).toEqual(
      [],
    );
    const bytes = readFileSync(mcapOf(bag.path));
    for (const secret of ["swordfish", KEY, Buffer.from(KEY, "hex")]) expect(bytes.includes(secret)).toBe(false);
  });

  it("has written each event by the time that a second of heartbeats has followed it", async () => {
    const lab = await openLab({ haul: "1h" });
    lab.startAll({ args: [...RECORDING, "--trace-link"] });
    const hauler = await lab.hauler();
    const { time } = await lab.seen({ kind: "started", action: "Haul" });
    // By the agent's own progress, since a busy machine may hold it up for longer than a second.
    await until(() => lab.all({ agent: hauler, kind: "sent" }).filter((sent) => sent.time > time + 1).length > 1);
    await lab.kill(hauler);
    const [part] = readdirSync(join(lab.folder, "bags")).filter((name) => name.includes(`_${hauler}_`));
    expect(messagesIn(join(lab.folder, "bags", part)).at(-1).timeUs / 1e6).toBeGreaterThanOrEqual(time);
  });

  it.skipIf(!hasStrace)("syncs its bag to the disk as it goes, and not only at the end (needs strace)", async () => {
    const lab = await openLab({ size: 1, haul: "3s" });
    const prefix = ["strace", "-f", "-y", "-e", "trace=fdatasync", "-o", "calls"];
    const life = lab.start("r1", { args: ["--linger", "0s", "--record", "bags"], prefix });
    expect(await life.exited, life.stderr).toBe(0);
    expect(
      readFileSync(join(lab.folder, "calls"), "utf8").match(/fdatasync\(\d+<[^>]*\.mcap>/g).length,
    ).toBeGreaterThan(3);
  });

  it.skipIf(!canMount)("fails preflight until the disk has room for the recording (needs unshare)", async () => {
    const lab = await openLab({ size: 1 });
    const script = `mkdir disk && mount -t tmpfs -o size=200m none disk && fallocate -l 100m disk/old && exec "$@"`;
    const prefix = ["unshare", "-rm", "sh", "-c", script, "sh"];
    const agent = lab.start("r1", { args: ["--wait", "--record", "disk"], prefix });
    const preflight = () => lab.muster(["preflight", "--timeout", "2s"]);
    const full = await until(async () => {
      const life = preflight();
      await life.exited;
      return life.stdout.includes("recording") && life;
    });
    expect(await full.exited).not.toBe(0);
    expect(full.stdout).toMatch(/recording +FAILED +105 MB free, and 60 min need \d+ MB: free \d+ MB in disk/);

    rmSync(`/proc/${agent.child.pid}/cwd/disk/old`);
    await until(async () => (await preflight().exited) === 0);
  });

  it("records by default in a team with real vehicles, and not in a rehearsal or when told not to", async () => {
    const lab = await openLab({ size: 2 });
    const bags = (team) => join(lab.folder, ".local/state/muster", team, "bags");
    const rehearsal = lab.start("r1");
    await lab.seen({ agent: "r1" });
    rehearsal.child.kill();
    await rehearsal.exited;
    expect(existsSync(bags("team_rehearsal"))).toBe(false);

    lab.write("mission.yaml", { goal: "Go", recipes: ["r"], agents: { r1: { can: [] }, r2: { can: ["A"] } } });
    lab.write("r", "Way => Go\nSUBACTIONS: A\nSUCCEED_WHEN: A");
    const rover = { kind: "rover", driver: "cmd_vel", home: [0, 0], actions: { A: [{ wait: "1s" }] } };
    lab.write("real.yaml", {
      radio: { mqtt: lab.broker.url },
      fence: { x: [-5, 5], y: [-5, 5] },
      vehicles: { r2: rover },
    });
    for (const [args, count] of [
      [["--no-record"], 0],
      [[], 1],
    ]) {
      const life = lab.muster(["agent", "--name", "r1", "--fleet", "real.yaml", "--fresh", ...args]);
      await until(() => life.stdout !== "" || life.stderr !== "");
      life.child.kill();
      expect(await life.exited, life.stderr).toBe(3);
      expect(existsSync(bags("team")) ? readdirSync(bags("team")) : []).toHaveLength(count);
    }
  });

  it.each([1, 2])("keeps apart three missions that were deployed in turn to a team of %i", async (size) => {
    const lab = await openLab({ size, radio: { team_key: { file: "team.key" } } });
    lab.write("team.key", KEY);
    const host = lab.muster("agent --fleet fleet.yaml --host localhost --linger 0s --record bags".split(" "));
    const operate = (command) => lab.muster([command, "--timeout", "40s"]).exited;
    const steps = ["Survey", "Clear", "Haul"];
    try {
      for (const step of steps) {
        lab.write("relief.recipe", `Only => Supply\nSUBACTIONS: ${step}\nSUCCEED_WHEN: ${step}\n`);
        await until(async () => (await operate("deploy")) === 0);
        expect(await operate("start")).toBe(0);
      }
      // The team is now waiting for a fourth start.
      expect(await operate("preflight")).toBe(0);
      await sleep(1500);
    } finally {
      host.child.kill("SIGTERM");
      await host.exited;
    }

    const cwd = lab.folder;
    const runs = jsonLines(muster(["collect", "bags", "--list", "--json"], { cwd }).stdout);
    expect(runs.at(-1)).toMatchObject({ started: false });
    const flown = runs.filter(({ started }) => started).map(({ run }) => run);
    expect(flown).toHaveLength(3);
    const stepsIn = (bag, ...choice) => {
      expect(muster(["collect", "bags", "--out", bag, ...choice], { cwd }).status).toBe(0);
      const events = openBag(join(cwd, bag)).events();
      return events.flatMap((event) => (event.kind === "started" ? event.action : []));
    };
    expect(flown.map((run) => stepsIn(run, "--run", run))).toEqual(steps.map((step) => [step]));
    expect(stepsIn("latest")).toEqual(["Haul"]);
    expect(muster(["replay", "latest"], { cwd }).status).toBe(0);
  });

  it("finishes its mission when the recording cannot be written, and refuses a folder that cannot be", async () => {
    const lab = await openLab({ haul: "6s" });
    // Room for the journal, and for only a few seconds of the bag.
    const prefix = ["sh", "-c", 'trap "" XFSZ; ulimit -f 32; exec "$@"', "sh"];
    const lives = lab.startAll({ args: RECORDING, prefix });
    await lab.conclude();
    expect(lives[0].stderr).toMatch(/warning: The recording in .* has stopped/);
    expect(muster(["collect", "bags", "--out", "flight"], { cwd: lab.folder }).status).toBe(0);

    const life = lab.muster([...lab.command("r1"), "--record", "mission.yaml"]);
    expectRefusal({ status: await life.exited, stderr: life.stderr }, /Cannot record in mission\.yaml/);
  });
});
