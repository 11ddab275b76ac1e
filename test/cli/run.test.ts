import { spawnSync } from "node:child_process";
import { describe, expect, it } from "vitest";
import { jsonLines, MUSTER, muster, scratch } from "../support/cli.js";

const FILES = {
  "mission.yaml": `
    goal: Deliver
    recipes: [main.recipe]
    patience: 5s
    agents:
      crane: { can: [Lift, Lower] }
      truck: { can: [Drive] }
      base: { can: [] }
  `,
  "main.recipe": `
    ByRoad => Deliver
    SUBACTIONS: Load, Drive
    SUCCEED_WHEN: Drive
    Drive := Load * GateOpen

    ByCrane => Load
    SUBACTIONS: Lift, Lower
    SUCCEED_WHEN: Lower
    Hoist :: Lift, Lower
    Lower := Lift
  `,
};
const OPEN = "events: [{ at: 10s, event: GateOpen }]\n";
const folder = (scenario: string) => scratch({ ...FILES, "s.yaml": scenario });
const run = (scenario: string, ...args: string[]) =>
  muster(["run", "--scenario", "s.yaml", ...args], { cwd: folder(scenario) });

describe("muster run", () => {
  it("tells who took which role and why, the timeline and the verdict, without colour in a pipe", () => {
    const { status, stdout, stderr } = run(OPEN);
    expect([status, stderr]).toEqual([0, ""]);
    expect(stdout).toMatch(/Hoist \(Lift and Lower\): crane - \w/);
    expect(stdout).toMatch(/0:10\.00 {2}truck {2}starts Drive\n.*0:11\.00 {2}truck {2}completes Drive/s);
    expect(stdout).toContain("Deliver succeeded at 0:11.0");
    expect(stdout).not.toContain("\u001B");
  });

  it("follows a failure back to its step and agent, and exits 1", () => {
    const { status, stdout } = run(`${OPEN}actions: { Lift: { takes: 3s, result: failure } }`);
    expect(status).toBe(1);
    expect(stdout).toMatch(
      /Lift failed on crane at 0:03.00.*, so Lower could not start, so Load failed, so Drive could not start\./,
    );
  });

  it("follows a failure back through a reaction", () => {
    const cwd = scratch({
      "mission.yaml": `
        goal: Drive
        agents: { truck: { can: [Drive, Repair] } }
        reactions: [{ when: Puncture, during: Drive, do: Repair }]
      `,
      "s.yaml":
        "actions: { Drive: { takes: 9s, raises: [{ event: Puncture, after: 2s }] }, Repair: { result: failure } }",
    });
    const { status, stdout } = muster(["run", "--scenario", "s.yaml"], { cwd });
    expect([status, stdout]).toEqual([1, expect.stringMatching(/Drive failed at.*Repair failed on truck at 0:03.0/s)]);
  });

  it("says why a team that has lost its majority cannot go on", () => {
    const { status, stdout } = run(`${OPEN}faults: [{ at: 5s, kill: crane }, { at: 5s, kill: base }]`);
    expect([status, stdout]).toEqual([3, expect.stringMatching(/cannot go on.*truck is waiting for [^\n]*majority/s)]);
  });

  it("names a lost robot that nobody could replace", () => {
    const { status, stdout } = run(`${OPEN}faults: [{ at: 5s, kill: truck }]`);
    expect(status).toBe(1);
    expect(stdout).toMatch(/Deliver failed.*Drive was left with nobody to do it.*truck was killed at 0:05.00/s);
  });

  it("says who waits for what when the limit passes, and exits 3", () => {
    const { status, stdout } = run(`${OPEN}limit: 8s`);
    expect(status).toBe(3);
    expect(stdout).toMatch(/no verdict within the limit of 8s.*truck is waiting for [^\n]*GateOpen/s);
  });

  it("runs nothing, and exits 2, when the mission waits for an event that nothing raises", () => {
    const stderr = expect.stringContaining("main.recipe:4:17: error unknown-event");
    expect(muster(["run", "--json"], { cwd: folder("") })).toEqual({ status: 2, stdout: "", stderr });
  });

  it("gives the same trace for the same seed, in time order", () => {
    const lossy = `${OPEN}radio: { delay: 20ms, jitter: 10ms, loss: 0.2 }`;
    const [first, again, other] = ["7", "7", "8"].map((seed) => run(lossy, "--json", "--seed", seed).stdout);
    expect(again).toBe(first);
    expect(other).not.toBe(first);
    const times = jsonLines(first).map(({ t }) => t);
    expect(times).toEqual(times.toSorted((a, b) => a - b));
  });

  it("traces the link only when asked", () => {
    const hasLink = (...args: string[]) =>
      jsonLines(run(OPEN, "--json", ...args).stdout).some(({ purpose }) => purpose === "link");
    expect([hasLink(), hasLink("--trace-link")]).toEqual([false, true]);
  });

  it("ends quietly when its reader goes away", () => {
    const script = '"$0" "$1" run --scenario s.yaml --json --trace-link | head -n 1';
    const cwd = folder(`${OPEN}actions: { Drive: { takes: 20h } }`);
    const { status, stdout, stderr } = spawnSync("bash", ["-o", "pipefail", "-c", script, process.execPath, MUSTER], {
      cwd,
    });
    expect([status, jsonLines(String(stdout)).length, String(stderr)]).toEqual([0, 1, ""]);
  });

  it("runs the river crossing where there is no mission", () => {
    expect(muster(["run"], { cwd: scratch() })).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("succeeded"),
    });
  });

  it("runs what init wrote, and its spare drone takes over", () => {
    const cwd = scratch();
    muster(["init"], { cwd });
    const { status, stdout } = muster(["run", "--scenario", "drone-lost.scenario.yaml"], { cwd });
    expect([status, stdout]).toEqual([0, expect.stringMatching(/drone1 +is killed.*drone2 +completes Survey/s)]);
  });
});
