/** The operator's commands against real agent processes and a real broker. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, onTestFinished } from "vitest";
import { newTeamKey } from "../../src/radio/secrets.js";
import { load } from "../../src/runtime/load.js";
import { openControl } from "../../src/runtime/operator/connect.js";
import { hasMosquitto } from "../radio/mosquitto.js";
import { openLab, until } from "../system/lab.js";

const PATIENT = ["--timeout", "40s"];
const rows = ({ stdout }) =>
  stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

async function keyedLab(options = {}) {
  const lab = await openLab({ blackout: "3s", radio: { team_key: { file: "team.key" } }, ...options });
  lab.write("team.key", newTeamKey());
  const operate = async (...args) => {
    const life = lab.muster(args.includes("--timeout") ? args : [...args, ...PATIENT]);
    const status = await life.exited;
    return { ...life, status };
  };
  const startWaiting = (names = lab.names) =>
    names.map((name) => lab.start(name, { args: ["--wait", "--linger", "5min"] }));
  const editFleet = (change, name = "fleet.yaml") =>
    lab.write(name, change(JSON.parse(readFileSync(join(lab.folder, "fleet.yaml"), "utf8"))));
  return Object.assign(lab, { operate, startWaiting, editFleet });
}

describe.skipIf(!hasMosquitto)("an operator, with mosquitto", { timeout: 180_000 }, () => {
  it("starts a waiting team, pauses it, resumes it and follows it to its verdict", async () => {
    const lab = await keyedLab({ haul: "8s" });
    lab.startWaiting();
    const checked = await lab.operate("preflight");
    expect(checked.stdout).toMatch(
      /r1 +agent +ok +waits to start Supply\n +link +ok +round trip \d+ ms[^]*The team is ready/,
    );
    expect(lab.all({ kind: "started" })).toEqual([]);

    const start = lab.muster(["start", ...PATIENT]);
    const hauler = await lab.hauler();
    expect(await lab.operate("pause")).toMatchObject({ status: 0, stdout: "Confirmed by r1, r2 and r3.\n" });
    await lab.seen({ kind: "suspended", agent: hauler, because: "operator" });
    expect(rows(await lab.operate("status", "--json")).map(({ agent }) => agent)).toEqual([
      "paused",
      "paused",
      "paused",
    ]);
    expect(lab.all({ kind: "resumed" })).toEqual([]);
    expect(await lab.operate("resume")).toMatchObject({ status: 0 });
    expect(await start.exited).toBe(0);
    expect(start.stdout).toMatch(/Haul[^]*succe/);
    await lab.conclude();
  });

  it("aborts on Ctrl-C before it exits", async () => {
    const lab = await keyedLab({ haul: "5min" });
    lab.startWaiting();
    const start = lab.muster(["start", ...PATIENT]);
    await lab.hauler();
    start.child.kill("SIGINT");
    expect(await start.exited).toBe(1);
    expect(start.stderr).toContain("Confirmed by r1, r2 and r3.");
    await lab.seen({ kind: "ended", action: "Haul", result: "cancelled" });
    expect((await lab.operate("start", "--timeout", "3s")).stdout).toMatch(/FAILED +it has just finished/);
  });

  it("aborts a team that has no majority while its mission's and its fleet's files are broken, and names the silent", async () => {
    const lab = await keyedLab({ haul: "5min" });
    lab.startAll();
    const hauler = await lab.hauler();
    const others = lab.names.filter((name) => name !== hauler);
    for (const name of others) await lab.kill(name);
    lab.write("mission.yaml", "goal: [");
    lab.editFleet((fleet) => ({ ...fleet, celing: "2m" }));
    const stdout = `Confirmed by ${hauler}. No answer from ${others.join(" and ")}.\n`;
    expect(await lab.operate("abort", "--timeout", "3s")).toMatchObject({ status: 3, stdout });
    await lab.seen({ kind: "ended", agent: hauler, action: "Haul", result: "cancelled" });
  });

  it("starts nothing while a robot is missing, until it is declared lost", async () => {
    const lab = await keyedLab({ haul: "200ms" });
    lab.startWaiting(["r1", "r2"]);
    await until(async () => (await lab.operate("status", "--timeout", "1s")).stdout.match(/waiting/g)?.length === 2);
    const refused = await lab.operate("start", "--timeout", "2s");
    expect(refused).toMatchObject({ status: 1, stdout: expect.stringMatching(/r3 +agent +FAILED +no answer/) });
    expect(await lab.operate("lost", "r4")).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('no robot "r4"'),
    });
    expect(lab.all({ kind: "commanded" })).toEqual([]);
    expect(await lab.operate("lost", "r3")).toMatchObject({ status: 0, stdout: "Confirmed by r1 and r2.\n" });
    const started = await lab.operate("start", "--detach", "--json");
    expect([started.status, rows(started)]).toEqual([0, [{ confirmed: ["r1", "r2"], refused: [], silent: [] }]]);
    await lab.conclude(["r1", "r2"]);
  });

  it("does not go on with a start that an abort has overtaken", async () => {
    const lab = await keyedLab({ size: 1 });
    lab.startWaiting();
    const { mission, fleet } = load({ mission: lab.folder, fleet: join(lab.folder, "fleet.yaml") });
    const control = await openControl(fleet, { timeout: 40_000 });
    onTestFinished(() => control.close());
    await expect(control.start(mission, async () => void (await control.stop("abort")))).rejects.toThrow(
      "an abort came",
    );
    await lab.seen({ kind: "commanded", verb: "abort" });
    expect(lab.all({ verb: "start" })).toEqual([]);
  });

  it("is not heard with another key", async () => {
    const lab = await keyedLab({ size: 1, haul: "5min" });
    lab.startAll();
    await lab.hauler();
    lab.write("other.key", newTeamKey());
    lab.editFleet((fleet) => ({ ...fleet, radio: { ...fleet.radio, team_key: { file: "other.key" } } }), "other.yaml");
    const aborted = await lab.operate("abort", "--fleet", "other.yaml", "--timeout", "1s");
    expect(aborted).toMatchObject({ status: 3, stdout: "No robot answers.\n", stderr: expect.stringContaining("key") });
    expect(lab.all({ kind: "commanded", verb: "abort" })).toEqual([]);
  });

  it("cuts no motor unless told whose", async () => {
    const lab = await keyedLab();
    expect(await lab.operate("cut-motors")).toMatchObject({ status: 2, stderr: expect.stringContaining("--all") });
  });

  it("leaves no agent behind when a host is killed as its agents start", async () => {
    const lab = await keyedLab({ size: 1 });
    const host = lab.muster(["agent", "mission.yaml", "--fleet", "fleet.yaml", "--host", "localhost"]);
    await until(() => host.stdout.includes("localhost runs r1"));
    host.child.kill("SIGKILL");
    // Its output closes only when the agent that shares it has gone.
    expect(await host.exited).toBeNull();
  });

  it("sends missions to hosts, which run each in turn, restart a dead agent and keep the last", async () => {
    const lab = await keyedLab({ haul: "200ms" });
    lab.editFleet((fleet) => ({
      ...fleet,
      vehicles: { r1: { host: "north" }, r2: { host: "south" }, r3: { host: "south" } },
    }));
    const host = (name) => lab.muster(["agent", "--fleet", "fleet.yaml", "--host", name, "--linger", "3s"]);
    const north = host("north");
    await until(() => north.stdout.includes("no mission yet"));
    expect(await lab.operate("deploy", "--timeout", "1s")).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("no answer from south"),
    });
    const { stdout: unready } = await lab.operate("preflight", "--timeout", "3s");
    expect(unready).toMatch(/r1 +agent +FAILED +no answer, though its host is up.*muster deploy/);
    expect(unready).toMatch(/r2 +agent +FAILED +no answer\n/);
    const south = host("south");
    expect(await lab.operate("deploy")).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/^Confirmed by \w+ and \w+\.\n$/),
    });
    expect(await lab.operate("start")).toMatchObject({ status: 0, stdout: expect.stringContaining("Haul") });

    const briefly = "Briefly => Supply\nSUBACTIONS: Survey\nSUCCEED_WHEN: Survey\n";
    lab.write("relief.recipe", `${briefly}Survey := 1h\n`);
    expect((await lab.operate("start", "--timeout", "2s")).status).toBe(1);
    expect(await lab.operate("deploy")).toMatchObject({ status: 0 });
    expect(await lab.operate("start", "--detach")).toMatchObject({ status: 0 });
    expect(await lab.operate("pause")).toMatchObject({ status: 0 });
    expect(await lab.operate("deploy")).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("work is under way"),
    });

    const [child] = readFileSync(`/proc/${north.child.pid}/task/${north.child.pid}/children`, "utf8").split(" ");
    process.kill(Number(child), "SIGKILL");
    await until(() => north.stdout.includes("r1 rejoins its unfinished run"));
    expect(await lab.operate("abort")).toMatchObject({ status: 0 });

    // The agents of a host that is killed do not outlive it.
    south.child.kill("SIGKILL");
    await south.exited;
    await sleep(500);
    const again = host("south");
    await until(() => again.stdout.includes("south runs r2 and r3"));
    lab.write("relief.recipe", briefly);
    expect(await lab.operate("deploy")).toMatchObject({ status: 0 });
    expect(await lab.operate("start")).toMatchObject({ status: 0, stdout: expect.stringContaining("Briefly") });
    for (const { child } of [north, again]) child.kill("SIGTERM");
    expect(await Promise.all([north.exited, again.exited])).toEqual([0, 0]);
  });
});
