/** What the operator's commands say and do about vehicles that are slow to stop, run away, or are a pilot's. */
import { mkdirSync, rmdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, it } from "vitest";
import { hasMosquitto } from "../radio/mosquitto.js";
import { eventually, openSite } from "./site.js";

const PILOT = "a pilot has switched it to Position";
const suite = describe.skipIf(!hasMosquitto).concurrent;

suite("a stop, with mosquitto", () => {
  it("holds a drone with no agent in the air on a pause, until it is resumed", async (test) => {
    const { craft, muster, setOff } = await openSite(test, "drone");
    await setOff();
    const paused = await muster("pause");
    test.expect(paused).toMatchObject({ status: 0, stdout: "At rest: v.\n" });
    await sleep(500);
    test.expect([craft.at, craft.airborne()]).toEqual([paused.at, true]);
    // Nothing would go on for long without its agent.
    test.expect(await muster("resume", "--timeout", "3s")).toMatchObject({ status: 3, stdout: "No answer from v.\n" });
    await eventually(() => craft.at.y > paused.at.y + 0.5);
  });

  it("waits out a landing that takes longer than any braking", async (test) => {
    const { craft, muster, setOff } = await openSite(test, "drone");
    await setOff();
    craft.descentMps = craft.at.z / 20;
    const aborted = await muster("abort", "--json");
    test.expect(aborted).toMatchObject({ status: 0, at: { z: 0 } });
    test.expect(aborted.stderr).toContain("Waiting for v: it is landing");
    test.expect(JSON.parse(aborted.stdout)).toMatchObject({ confirmed: ["v"], atRest: ["v"], moving: [] });
    test.expect(JSON.parse((await muster("status", "--json", "--timeout", "3s")).stdout).vehicle).toBe("stopped");
  });

  it.for(["pause", "abort"])("fails a %s for a rover that drives on, whatever its agent says", async (verb, test) => {
    const { craft, muster, setOff, agent } = await openSite(test, "rover");
    const heard = await agent();
    await setOff();
    craft.runaway = true;
    const { status, stdout } = await muster(verb);
    test.expect([status, heard]).toEqual([1, [verb]]);
    test.expect(stdout).toMatch(/^v is NOT at rest: it is still moving/);
  });

  it("fails an abort for a drone that hovers and does not come down", async (test) => {
    const { craft, muster, setOff } = await openSite(test, "drone");
    await setOff();
    craft.descentMps = 0;
    const { status, stdout } = await muster("abort");
    test.expect([status, stdout]).toEqual([1, test.expect.stringMatching(/^v is NOT at rest: it is landing/)]);
  });

  it("does not take a rover that cannot be seen to be at rest", async (test) => {
    const { craft, muster, setOff, guard } = await openSite(test, "rover");
    await setOff();
    craft.tracked = false;
    await eventually(() => !guard.status().pose);
    const [aborted, status] = [await muster("abort"), await muster("status", "--json", "--timeout", "3s")];
    test.expect(aborted).toMatchObject({ status: 1, stdout: test.expect.stringContaining("position is not known") });
    test.expect(JSON.parse(status.stdout)).toMatchObject({ robot: "v", atRest: false });
    test.expect(JSON.parse(status.stdout)).not.toHaveProperty("pose");
  });

  it("takes no agent's word for a vehicle whose guard is dead", async (test) => {
    const site = await openSite(test, "rover");
    const heard = await site.agent();
    await site.setOff();
    await site.killGuard();
    const stderr = test.expect.stringContaining("Stop it by other means");
    test.expect(await site.muster("abort")).toMatchObject({ status: 3, stdout: "No answer from v.\n", stderr });
    test.expect(await site.muster("resume")).toMatchObject({ status: 3 });
    test.expect(heard).toEqual(["abort", "resume"]);
  });

  it("reaches a guard that restarts meanwhile, and not the agent of the next run", async (test) => {
    const site = await openSite(test, "rover");
    const first = await site.agent();
    await site.setOff();
    await site.killGuard();
    const aborting = site.muster("abort", "--timeout", "30s");
    await eventually(() => first.length > 0);
    await sleep(1000);
    const next = await site.agent();
    await site.startGuard();
    test.expect(await aborting).toMatchObject({ status: 0, stdout: "At rest: v.\n" });
    test.expect([site.guard.status().aborted, next]).toEqual([true, []]);
  });

  it.for(["pause", "abort"])("gets a %s to an agent that is found later than its guard", async (verb, test) => {
    const { muster, setOff, guard, agent } = await openSite(test, "rover");
    await setOff();
    const stopping = muster(verb);
    await eventually(() => guard.status().paused || guard.status().aborted);
    await sleep(1000);
    const heard = await agent();
    test.expect(await stopping).toMatchObject({ status: 0, stdout: "At rest: v.\n" });
    test.expect(heard).toEqual([verb]);
  });

  it("names a drone that a pilot has, and leaves it to them", async (test) => {
    const { craft, muster, setOff } = await openSite(test, "drone");
    await setOff();
    craft.pilot$.next(PILOT);
    const stdout = `v is NOT under Muster's command: ${PILOT}, and it is in the air.\n`;
    const stderr = test.expect.stringContaining("a pilot must, or `muster release`");
    test.expect(await muster("abort")).toMatchObject({ status: 0, stdout, stderr });
    test.expect(craft.airborne()).toBe(true);
  });

  it("says why a paused drone goes home, and waits until it is there", async (test) => {
    const { craft, muster, setOff, guard } = await openSite(test, "drone");
    await setOff();
    guard.pause();
    [craft.speedMps, craft.descentMps] = [0.2, 0.2];
    craft.battery$.next({ fraction: 0.2 });
    await eventually(() => guard.status().duty === "returning");
    const paused = await muster("pause");
    test.expect(paused).toMatchObject({ status: 0, at: { y: 0, z: 0 } });
    test.expect(paused.stderr).toMatch(/Waiting for v: it is going home \(its battery is down to/);
  });

  it("is not given the gamepad's button with which Crazyswarm2 drops every drone", async (test) => {
    const { muster } = await openSite(test, "drone");
    const stderr = test.expect.stringMatching(/button 1 of \/joy to cut all motors.*button 2 aborts/);
    test.expect(await muster("control", "--abort-button", "1")).toMatchObject({ status: 2, stderr });
  });

  it("lands a drone before the team is told that it is lost", async (test) => {
    const { craft, muster, setOff, agent } = await openSite(test, "drone");
    const heard = await agent("mate");
    await setOff();
    craft.descentMps = 0.4;
    const declaring = muster("lost", "v");
    await eventually(() => heard.length > 0);
    test.expect([heard, craft.at.z]).toEqual([["lost"], 0]);
    test.expect(await declaring).toMatchObject({ status: 0, stdout: "Confirmed by mate.\n" });
  });

  it("does not declare a rover lost while it is seen to drive on", async (test) => {
    const { craft, muster, setOff, agent } = await openSite(test, "rover");
    const heard = await agent("mate");
    await setOff();
    craft.runaway = true;
    const { status, stderr } = await muster("lost", "v");
    test.expect([status, stderr, heard]).toEqual([1, test.expect.stringContaining("it has not stopped"), []]);
  });
});

suite("preflight, with mosquitto", () => {
  it("fails after a takeover, through a restart of the guard, until `muster release`", async (test) => {
    const site = await openSite(test, "rover");
    await site.agent();
    test.expect(await site.failedChecks()).toEqual({});
    site.craft.pilot$.next(PILOT);
    await site.killGuard();
    await site.startGuard();
    test.expect(await site.failedChecks()).toEqual({ guard: test.expect.stringMatching(/pilot.*`muster release v`/) });
    test.expect(await site.muster("start", "--timeout", "3s")).toMatchObject({ status: 1 });

    site.craft.steering = "somebody is still steering it";
    const stdout = "v refused: somebody is still steering it.\n";
    test.expect(await site.muster("release", "v")).toMatchObject({ status: 1, stdout });
    site.craft.steering = undefined;
    test.expect((await site.muster("release", "w")).stderr).toContain('no robot "w"');
    test.expect(await site.muster("release", "v")).toMatchObject({ status: 0, stdout: "Confirmed by v.\n" });
    test.expect(await site.failedChecks()).toEqual({});
  });

  it("lets a start lift an abort, and only a release lift a motor cut", async (test) => {
    const { muster, agent, guard } = await openSite(test, "drone");
    await agent();
    await muster("cut-motors", "v");
    test.expect((await muster("start", "--detach")).stdout).toMatch(/FAILED +its motors were cut.*muster release v/);
    await muster("release", "v");
    test.expect(guard.status().aborted).toBe(true);
    test.expect(await muster("start", "--detach")).toMatchObject({ status: 0 });
    test.expect(guard.status().unfit).toBeUndefined();
  });

  it("fails for a vehicle that is paused, or in the air, and names the way out", async (test) => {
    const { muster, agent, failedChecks, setOff } = await openSite(test, "drone");
    await agent();
    await muster("pause");
    test.expect(await failedChecks()).toEqual({ rest: test.expect.stringMatching(/paused.*`muster resume`/) });
    await muster("resume");
    await setOff();
    test.expect(await failedChecks()).toEqual({ rest: test.expect.stringMatching(/in the air.*`muster abort`/) });
    await muster("abort");
    test.expect(await failedChecks()).toEqual({});
  });

  it("shows the stack's own checks, and fails when the stack is silent", async (test) => {
    const { craft, agent, failedChecks } = await openSite(test, "drone");
    await agent();
    craft.checks = [{ what: "failsafe", verdict: "failed", detail: "set COM_OBL_RC_ACT to Return" }];
    test.expect(await failedChecks()).toEqual({ failsafe: "set COM_OBL_RC_ACT to Return" });
    craft.silence$.next("its autopilot is silent");
    const failed = await failedChecks();
    test.expect(failed.stack).toMatch(/^its autopilot is silent: start it/);
    test.expect(failed).not.toHaveProperty("failsafe");
  });

  it("fails while a guard cannot write down a stop", async (test) => {
    const { muster, agent, failedChecks, folder } = await openSite(test, "rover");
    await agent();
    mkdirSync(join(folder, "v.guard.json.new"));
    test.expect(await muster("abort")).toMatchObject({ status: 0 });
    test.expect(await failedChecks()).toEqual({ memory: test.expect.stringContaining("cannot write") });
    rmdirSync(join(folder, "v.guard.json.new"));
    test.expect(await failedChecks()).toEqual({});
  });

  it("takes a guard's damaged memory for a takeover", async (test) => {
    const site = await openSite(test, "rover");
    await site.agent();
    await site.killGuard();
    writeFileSync(join(site.folder, "v.guard.json"), '{"sta');
    await site.startGuard();
    test.expect(await site.failedChecks()).toEqual({ guard: test.expect.stringContaining("`muster release v`") });
  });
});
