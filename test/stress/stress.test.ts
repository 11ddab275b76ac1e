import { execSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { jsonLines, MUSTER, muster, scratch } from "../support/cli.js";

/** By default only the crane can lift. */
const site = (third = "[Clear]", extra = {}) =>
  scratch({
    "my site/mission.yaml": `
      goal: Build
      recipes: [build.recipe]
      patience: 20s
      agents: { a: { can: [Clear] }, b: { can: [Clear] }, c: { can: ${third} }, crane: { can: [Lift] } }`,
    "my site/build.recipe": "Plain => Build\nSUBACTIONS: Clear, Lift\nSUCCEED_WHEN: Lift\nLift := Clear",
    ...extra,
  });
const stress = (cwd: string, ...words: string[]) => muster(["stress", "my site", ...words], { cwd });

describe("muster stress", { timeout: 120_000 }, () => {
  it("finds the robot that nobody can replace, and each failure's command replays it", () => {
    const cwd = site();
    const { status, stdout, stderr } = stress(cwd, "--runs", "120", "--json");
    expect([status, stderr]).toEqual([0, ""]);
    const [report] = jsonLines(stdout);
    expect(report.singlePointsOfFailure).toMatchObject([{ agent: "crane", cause: "nobody was left for Lift" }]);
    expect(report.results.success).toBeGreaterThan(60);
    expect(report.failures.reduce((sum, { runs }) => sum + runs, report.results.success)).toBe(120);
    expect(report.duration.min).toBeGreaterThanOrEqual(2);

    const lifting = report.failures.find(({ cause }) => cause === "nobody was left for Lift");
    const { faults = [], late = {}, clocks } = parse(readFileSync(join(cwd, lifting.file), "utf8"));
    expect([faults.length + Object.keys(late).length, clocks]).toEqual([1, undefined]);
    for (const { replay, result } of report.failures) {
      const typed = `${replay.replace("muster", `"${process.execPath}" "${MUSTER}"`)} >/dev/null 2>&1; echo $?`;
      expect(Number(execSync(typed, { cwd }))).toBe(result === "failure" ? 1 : 3);
    }
  });

  it("strikes a fleet's vehicles too, and reports the nearest approach", () => {
    const fleet = `
      fence: { x: [-5, 15], y: [-5, 15] }
      vehicles:
        a: { kind: drone, home: [0, 0] }
        b: { kind: drone, home: [0, 3] }
        c: { kind: rover, home: [0, 6] }
        crane: { kind: drone, home: [0, 9] }
      actions: { Clear: [{ go_to: [6, 6] }], Lift: [{ go_to: [8, 0] }] }`;
    const cwd = site("[Clear]", { "fleet.yaml": fleet });
    const { status, stdout } = stress(cwd, "--fleet", "fleet.yaml", "--runs", "80", "--json");
    const [{ results, nearestApproach, failures }] = jsonLines(stdout);
    expect([status, results.broken ?? 0]).toEqual([0, 0]);
    expect(nearestApproach.ratio).toBeGreaterThan(1);
    const scenarios = failures.map(({ file }) => readFileSync(join(cwd, file), "utf8")).join();
    expect(scenarios).toMatch(/pilot|failsafe|dead_guard|silent_stack|weak_battery|untracked/);
  });

  it("says in words that a team with spares has no single point of failure", () => {
    const { stdout } = stress(site("[Clear, Lift]"), "--runs", "10");
    expect(stdout).toMatch(/^Build succeeded in \d+ of 10 runs/);
    expect(stdout).toContain("None: the team did without each robot in turn.");
  });

  it("gives the same report for the same seed, and keeps a scenario file that was edited", () => {
    const cwd = site();
    const run = () => jsonLines(stress(cwd, "--runs", "40", "--json").stdout)[0];
    const first = run();
    expect(run()).toEqual(first);
    const edited = join(cwd, first.failures[0].file);
    writeFileSync(edited, "# mine");
    expect(run().failures[0].file).not.toBe(first.failures[0].file);
    expect(readFileSync(edited, "utf8")).toBe("# mine");
  });

  it("blames no robot when the mission fails without any fault", () => {
    const cwd = site("[Clear]", { "s.yaml": "actions: { Clear: { result: failure } }" });
    const { stdout } = stress(cwd, "--runs", "5", "--scenario", "s.yaml");
    expect(stdout).toContain("It does not succeed even with no added faults");
    expect(stdout).not.toContain("Single points");
  });

  it.each([
    [["--runs", "0"], "Expected a whole number"],
    [["--scenario", "absent.yaml"], "absent.yaml"],
    [["--out", "my site/build.recipe/below"], "Cannot write to"],
  ])("refuses %j before it runs anything", (words, message) => {
    const cwd = site();
    const { status, stderr } = stress(cwd, ...words);
    expect([status, existsSync(join(cwd, "stress-failures"))]).toEqual([2, false]);
    expect(stderr).toContain(message);
  });
});
