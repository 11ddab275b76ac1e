import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseXml } from "@rgrove/parse-xml";
import { parse } from "csv-parse/sync";
import { describe, expect, it, vi } from "vitest";
import { loadExperiment } from "../../src/runtime/experiment/load.js";
import { settingOf } from "../../src/sim/experiment/design.js";
import { meanOf, shareOf } from "../../src/sim/experiment/statistics.js";
import { jsonLines, MUSTER, muster, scratch } from "../support/cli.js";
import { ROOT } from "../support/compile.js";

const FILES = {
  "main.recipe":
    "ACTION Dig(n: number)\nHoles => Work\nSUBACTIONS: Dig(n)\nSUCCEED_WHEN: Dig\nSTEP Dig FOR EACH n IN range(6)",
  "mission.yaml": "goal: Work\nrecipes: [main.recipe]\nagents: { a: &any { can: [Dig] }, b: *any, c: *any }",
  "scenario.yaml": "actions: { Dig: { takes: 10s, varies: { shape: lognormal, spread: 3s } } }",
};
const design = (cwd, more) =>
  writeFileSync(join(cwd, "experiment.yaml"), JSON.stringify({ scenario: "scenario.yaml", seeds: 3, ...more }));
function lab(more = {}, files = {}) {
  const cwd = scratch({ ...FILES, ...files });
  design(cwd, more);
  return cwd;
}
const textOf = (cwd, name = "results/runs.csv") => readFileSync(join(cwd, name), "utf8");
const table = (cwd, name?) => parse(textOf(cwd, name), { bom: true, columns: true, cast: true }) as any[];
const run = (cwd, ...args) => muster(["experiment", ...args], { cwd });

describe("muster experiment", { timeout: 180_000 }, () => {
  it("crosses its factors, and gives every combination the same draws for a seed", () => {
    const radios = { near: {}, far: { delay: "100ms" } };
    const cwd = lab({ allocators: ["optimal", "random"], team: { sizes: [1, 3] }, radios });
    const cells = jsonLines(run(cwd, "--json").stdout);
    const rows = table(cwd);
    expect(new Set(rows.map(({ allocator, team, radio, seed }) => [allocator, team, radio, seed].join())).size).toBe(
      24,
    );
    const lengths = (allocator, team, radio) =>
      rows
        .filter((row) => [row.allocator, row.team, row.radio].join() === [allocator, team, radio].join())
        .map((row) => row.length_s);
    expect(new Set(lengths("optimal", 1, "near")).size).toBe(3);
    expect(lengths("random", 1, "near")).toEqual(lengths("optimal", 1, "near"));
    lengths("optimal", 3, "near").forEach((seconds, seed) => {
      expect(seconds).toBeLessThan(lengths("optimal", 1, "near")[seed] / 2);
      expect(seconds).toBeLessThan(lengths("optimal", 3, "far")[seed]);
    });
    const cell = cells.find(({ allocator, team, radio }) => allocator === "random" && team === 3 && radio === "near");
    const longerS = lengths("random", 3, "near").map((seconds, seed) => seconds - lengths("optimal", 3, "near")[seed]);
    expect(cell).toMatchObject({ runs: 3, longer_s: meanOf(longerS) });
    expect(table(cwd, "results/summary.csv")).toHaveLength(8);
    expect(textOf(cwd, "results/plot.svg")).not.toContain("NaN");
    expect(parseXml(textOf(cwd, "results/plot.svg")).text).toContain("radio: far");
  });

  it("measures the run that muster run shows, with its bytes and repairs", () => {
    const cwd = lab({ seeds: 1 }, { "scenario.yaml": `${FILES["scenario.yaml"]}\nfaults: [{ at: 3s, kill: c }]` });
    run(cwd);
    const trace = jsonLines(muster(["run", "--scenario", "scenario.yaml", "--json", "--trace-link"], { cwd }).stdout);
    const end = trace.findIndex(({ kind }) => kind === "finished");
    expect(table(cwd)).toMatchObject([
      {
        length_s: expect.closeTo(trace[end].t, 2),
        bytes: trace.slice(0, end).reduce((sum, { bytes = 0 }) => sum + bytes, 0),
        repairs: expect.toSatisfy((repairs) => repairs >= 2),
        distance_m: "",
      },
    ]);
  });

  it("loses nothing and repeats nothing when it is killed, and lets no second one into its folder", async () => {
    const cwd = lab({ seeds: 120 });
    const child = spawn(process.execPath, [MUSTER, "experiment"], { cwd, stdio: "ignore" });
    const count = () => (existsSync(join(cwd, "results/runs.csv")) ? textOf(cwd).split("\n").length - 2 : 0);
    try {
      await vi.waitUntil(() => count() >= 5, { timeout: 100_000, interval: 5 });
      child.kill("SIGSTOP");
      expect(run(cwd)).toMatchObject({ status: 2, stderr: expect.stringContaining("another experiment") });
    } finally {
      child.kill("SIGKILL");
    }
    await once(child, "close");
    const seen = count();
    for (const name of ["runs.csv", "runs.journal"]) appendFileSync(join(cwd, "results", name), "torn");
    const earlier = Number(/120 runs \((\d+) done earlier/.exec(run(cwd).stdout)![1]);
    expect([seen, seen + 1]).toContain(earlier);
    run(cwd, "--out", "whole");
    expect(textOf(cwd)).toBe(textOf(cwd, "whole/runs.csv"));
  });

  it("adds seeds and levels to what it has, and refuses to mix in another design", () => {
    const mine = "export default ({ workers, tasks }) => workers.map((_, i) => (i ? [] : [...tasks.keys()]));";
    const cwd = lab({ seeds: 1, allocators: [{ module: "=mine.mjs" }] }, { "=mine.mjs": mine });
    run(cwd);
    const grown = { seeds: 2, allocators: [{ module: "=mine.mjs" }, "greedy"] };
    design(cwd, grown);
    expect(run(cwd).stdout).toContain("4 runs (1 done earlier)");
    expect(table(cwd)[0]).toMatchObject({ allocator: "'=mine.mjs", length_s: expect.toSatisfy((s) => s > 40) });
    const before = textOf(cwd);
    for (const name of ["=mine.mjs", "scenario.yaml", "main.recipe"]) {
      const text = textOf(cwd, name);
      writeFileSync(join(cwd, name), `${text}\n`);
      expect(run(cwd)).toMatchObject({ status: 2, stderr: expect.stringContaining("would not make") });
      writeFileSync(join(cwd, name), text);
    }
    design(cwd, { ...grown, radios: { default: { loss: 0.1 } } });
    expect([run(cwd).status, textOf(cwd)]).toEqual([2, before]);
    expect(run(cwd, "--fresh").stdout).toContain("4 runs, of which 4 succeeded");
  });

  it("stops rather than record the built-in allocator under another's name", () => {
    const cwd = lab({ allocators: [{ module: "mine.mjs" }] }, { "mine.mjs": "export default () => [[0]];" });
    expect(run(cwd)).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/"mine.mjs" failed.*exactly one worker/),
    });
    expect(table(cwd)).toEqual([]);
  });

  it("leaves a table of the user's alone", () => {
    const cwd = lab({}, { "results/runs.csv": "mine" });
    expect([run(cwd).status, textOf(cwd)]).toEqual([2, "mine"]);
  });

  it.each([
    [{ team: { sizes: [4] } }, /experiment.yaml:1:\d+.*A team of 4 cannot be taken from 3 agents/],
    [{ team: { sizes: [1, 1], of: ["z"] } }, /given twice[^]*"z" is not an agent/],
    [{ allocators: ["optimall"] }, /Expected optimal/],
    [{ allocators: [{ module: "gone.ts" }] }, /Cannot read "gone.ts"/],
    [{ targets: { counts: [2], within: "Farm", parameter: "sites" } }, /not an area[^]*not a list of places/],
    [{ seeds: 1e6, team: { sizes: [1, 2] } }, /at most 1000000/],
  ])("refuses %j", (more, message) => {
    expect(() => loadExperiment(join(lab(more), "experiment.yaml"))).toThrow(message);
  });

  it("runs the example that ships, with distance and energy", () => {
    const cwd = scratch();
    cpSync(join(ROOT, "recipes/field_survey"), cwd, { recursive: true });
    const text = textOf(cwd, "experiment.yaml");
    writeFileSync(
      join(cwd, "experiment.yaml"),
      text.replace(/seeds: \d+/, "seeds: 1").replace(/sizes: \[.*]/, "sizes: [3]"),
    );
    expect(run(cwd).stdout).toContain("8 runs, of which 8 succeeded");
    for (const row of table(cwd)) {
      expect(row.distance_m).toSatisfy((metres) => metres > 100 && metres < 3 * 4 * row.length_s);
      expect(row.energy_wh).toBeCloseTo(75 * row.energy_charges, 2);
    }
  });

  it("scatters the same targets for a seed, as places or as things to find", () => {
    const { loaded, design } = loadExperiment(join(ROOT, "recipes/field_survey/experiment.yaml"));
    const at = { allocator: "optimal", team: 2, radio: "good", targets: 5, seed: 1 };
    const sites = (more) => settingOf(loaded, design, { ...at, ...more }).mission.args.sites as any[];
    expect(sites({ team: 4, targets: 9 }).slice(0, 5)).toEqual(sites({}));
    expect(sites({ seed: 2 })).not.toEqual(sites({}));
    expect(sites({ targets: 200 }).every(({ x, y }) => Math.abs(x) <= 60 && y >= 15 && y <= 100)).toBe(true);

    const [mission, fleet] = ["mission", "fleet"].map((name) => join(ROOT, `recipes/search_and_rescue/${name}.yaml`));
    const targets = { counts: [1, 4], within: "Meadow", thing: "person" };
    const cwd = lab({ mission, fleet, scenario: undefined, seeds: 2, targets });
    const [few, many] = jsonLines(run(cwd, "--json").stdout);
    expect(many.distance_m.mean).toBeGreaterThan(few.distance_m.mean);
  });
});

describe("confidence intervals", () => {
  it.each([
    [2, 12.706],
    [3, 4.303],
    [10, 2.262],
    [31, 2.042],
    [1001, 1.962],
  ])("of %i values use the tabulated t of %f", (count, t) => {
    // One 1 among zeros has a standard error of 1 / count.
    const { mean, high } = meanOf(Array(count).fill(0).with(0, 1));
    expect((high - mean) * count).toBeCloseTo(t, 3);
  });

  it("leave room for failure after ten successes", () => {
    expect(shareOf(10, 10)).toEqual({ mean: 1, low: expect.closeTo(0.7225, 4), high: expect.closeTo(1) });
  });
});
