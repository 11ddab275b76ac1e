/** A plan that is looked over before its start, and recruits, with real processes on a keyed broker. */
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { newTeamKey } from "../../src/radio/secrets.js";
import { hasMosquitto } from "../radio/mosquitto.js";
import { jsonLines } from "../support/cli.js";
import { openLab, STEPS, until } from "./lab.js";

const KEY = { KEY: newTeamKey() };

async function open(options = {}) {
  const lab = await openLab({ haul: "200ms", radio: { team_key: { env: "KEY" } }, ...options });
  const operate = async (...args: string[]) => {
    const life = lab.muster(args, { env: KEY });
    return { status: await life.exited, stdout: life.stdout, stderr: life.stderr };
  };
  return { lab, operate };
}

describe.skipIf(!hasMosquitto)("muster plan (needs mosquitto)", { timeout: 120_000 }, () => {
  const waiting = { env: KEY, args: ["--wait", "--linger", "5min"] };

  it("shows the roles and starts nothing, and the start approves them as they were changed", async () => {
    const { lab, operate } = await open();
    lab.startAll(waiting);
    const proposed = jsonLines((await operate("plan", "--json", "--timeout", "60s")).stdout);
    expect(proposed.map(({ role }) => role)).toEqual(STEPS);
    const other = lab.names.find((name) => name !== proposed[2].agents[0]);
    expect((await operate("plan", "--assign", `Haul=${other}`)).stdout).toMatch(new RegExp(`Haul +${other} +Haul`));
    expect(await operate("plan", "--assign", "Hual=r1")).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/mean "Haul"/),
    });
    expect(lab.all({ kind: "started" })).toEqual([]);
    expect((await operate("start", "--detach")).status).toBe(0);
    await lab.conclude();
    expect(lab.all({ kind: "started", action: "Haul" })).toMatchObject([{ agent: other }]);
  });

  it("says when an agent cannot take a role, and a plan that is rejected never starts", async () => {
    const { lab, operate } = await open({ size: 2 });
    lab.write("mission.yaml", {
      goal: "Supply",
      recipes: ["relief.recipe"],
      agents: { r1: { can: STEPS }, r2: { can: [] } },
    });
    lab.startAll(waiting);
    await operate("preflight", "--timeout", "60s");
    expect((await operate("plan", "--assign", "Haul=r2", "--timeout", "3s")).stderr).toMatch(
      /r2 cannot take Haul: its "can"/,
    );
    expect((await operate("plan", "--reject")).status).toBe(0);
    expect((await operate("start", "--timeout", "1s")).status).toBe(1);
    expect(lab.all({ kind: "started" })).toEqual([]);
  });
});

describe.skipIf(!hasMosquitto)("a recruit (needs mosquitto)", { timeout: 120_000 }, () => {
  it("joins in mid-mission with the team key and not without it, and is in the status and the recording", async () => {
    const { lab, operate } = await open({ size: 2 });
    const can = STEPS.filter((step) => step !== "Haul");
    const agents = { r1: { can }, r2: { can } };
    const members = Object.fromEntries(
      ["mule", "stranger"].map((name) => [name, { actions: { Haul: { command: ["true"] } } }]),
    );
    lab.write("mission.yaml", {
      goal: "Supply",
      recipes: ["relief.recipe"],
      patience: "5min",
      agents,
      wanted: { Hauler: { can: ["Haul"] } },
    });
    lab.write("fleet.yaml", {
      simulated: true,
      blackout: "1s",
      radio: { mqtt: lab.broker.url, team_key: { env: "KEY" } },
      members,
    });
    const args = ["--linger", "5min", "--record", "bags"];
    const recruit = (name, env) =>
      lab.start(name, { env, args: [...args, "--join", lab.write(`${name}.yaml`, { name, can: ["Haul"] })] });
    lab.startAll({ env: KEY, args });
    await lab.seen({ kind: "ended", action: "Clear" });

    const stranger = recruit("stranger", { KEY: newTeamKey() });
    await until(() => stranger.stderr.includes("waits to join: no agent of the team answers"));
    recruit("mule", KEY);
    await lab.seen({ kind: "finished", agent: "mule" });
    expect((await operate("status")).stdout).toMatch(/mule +success, recruit +program/);
    await lab.conclude(["r1", "r2", "mule"]);
    expect(lab.all({ kind: "joined" })).toMatchObject([{ member: "mule", recruited: true }]);
    expect(lab.all({ kind: "started", action: "Haul" })).toMatchObject([{ agent: "mule" }]);

    expect((await operate("collect", join(lab.folder, "bags"), "--out", "run")).status).toBe(0);
    expect(await operate("replay", "run")).toMatchObject({ status: 0, stdout: expect.stringMatching(/3 agents/) });
    expect((await operate("why", "run", "Haul")).stdout).toMatch(/mule/);
    expect((await operate("report", "run", "--out", "run.html")).status).toBe(0);
  });
});
