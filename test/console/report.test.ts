import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { criticalPath } from "../../src/analysis/critical-path.js";
import { runModelOf } from "../../src/trace/from-bag.js";
import { historyOf } from "../../src/trace/history.js";
import { unpackMission } from "../../src/trace/run-model.js";
import { Tracks } from "../../src/trace/tracks.js";
import { type Box, layOut } from "../../src/views/plan-layout.js";
import { timelineSvg, tracksSvg } from "../../src/views/svg.js";
import { record, RIVER } from "../record/support.js";
import { muster, scratch } from "../support/cli.js";
import { ROOT } from "../support/compile.js";
import { bagWith, HOSTILE } from "./bags.js";

function recorded(args: string[]) {
  const bag = record(args);
  const { mission, events } = runModelOf(bag);
  return { bag, history: historyOf(unpackMission(mission), events) };
}

function mission(recipe: string, agents: string, scenario: string): string[] {
  const folder = scratch({
    "mission.yaml": `{ goal: Job, recipes: [job.recipe], agents: { ${agents} } }`,
    "job.recipe": `Plain => Job\n${recipe}`,
    "scenario.yaml": `actions: { ${scenario} }`,
  });
  return [folder, "--scenario", join(folder, "scenario.yaml")];
}

describe("muster report", () => {
  it("gives the verdict and its cause even to a reader with no JavaScript", () => {
    const { bag } = recorded(
      mission("SUBACTIONS: A, B\nSUCCEED_WHEN: B\nB := A", "R: { can: [A, B] }", "A: { result: failure }"),
    );
    const cwd = scratch();
    expect(muster(["report", bag], { cwd }).status).toBe(0);
    expect(readFileSync(join(cwd, "bag.html"), "utf8")).toMatch(
      /<noscript><p>Job failed.*A failed on R.*so B could not start/,
    );
  });

  it("replaces an earlier report and nothing else", () => {
    const { bag } = recorded(RIVER);
    const cwd = scratch({ "notes.html": "mine" });
    for (let time = 0; time < 2; time++) expect(muster(["report", bag, "--out", "a.html"], { cwd }).status).toBe(0);
    for (const [out, cause] of [
      ["notes.html", "is not an earlier report"],
      [".", "it is a folder"],
      ["no/such.html", "no such file or directory"],
    ]) {
      expect(muster(["report", bag, "--out", out], { cwd })).toMatchObject({
        status: 2,
        stderr: expect.stringContaining(cause),
      });
    }
    expect(muster(["report", "notes.html"], { cwd })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("not a bag"),
    });
    expect(readdirSync(cwd)).toEqual(["a.html", "notes.html"]);
    expect(readFileSync(join(cwd, "notes.html"), "utf8")).toBe("mine");
  });

  it("holds nothing of the fleet's radio", () => {
    const lab = (kind: string) => join(ROOT, `recipes/lab/whole-lab.${kind}.yaml`);
    const { bag } = recorded([lab("mission"), "--fleet", lab("fleet")]);
    muster(["report", bag, "--out", `${bag}.html`]);
    const page = readFileSync(`${bag}.html`, "utf8");
    expect(page).toContain("CageCentre");
    expect(page).not.toMatch(/base\.local|MUSTER_TEAM_KEY|ca\.pem/);
  });

  it("is named at the end of `muster run --report`, with the command that opens the console", () => {
    const [cwd, TMPDIR] = [scratch(), scratch()];
    const { status, stdout } = muster(["run", "--report"], { cwd, env: { ...process.env, TMPDIR } });
    const [, report, bag] = /The report is (.*)\n.*muster(?:\.js)? console (.*)\n$/.exec(stdout)!;
    expect([status, existsSync(report), existsSync(join(bag, "metadata.yaml"))]).toEqual([0, true, true]);
    expect(readdirSync(cwd)).toEqual([]);
  });
});

describe("the critical path", () => {
  const pathOf = (args: string[]) =>
    criticalPath(recorded(args).history).map(({ step, waitS }) => `${step.split("/").at(-1)} ${Math.round(waitS)}`);
  const agents = "R: { can: [A] }, S: { can: [B] }, T: { can: [C] }";
  const takes = "A: { takes: 2s }, B: { takes: 5s }, C: { takes: 9s }";

  it.each([
    ["the slower of two that are both needed", "C := A * B", ["B 0", "C 0"]],
    ["the quicker of two when either will do", "C := A + B", ["A 0", "C 0"]],
    ["the quicker, if a delay makes it the later", "C := 4s:A * B", ["A 0", "C 4"]],
  ])("takes %s", (_, condition, expected) => {
    expect(pathOf(mission(`SUBACTIONS: A, B, C\nSUCCEED_WHEN: C\n${condition}`, agents, takes))).toEqual(expected);
  });

  it("follows a robot that was busy", () => {
    expect(pathOf(mission("SUBACTIONS: A, B\nSUCCEED_WHEN: A * B", "R: { can: [A, B] }", "A: { takes: 2s }"))).toEqual([
      "A 0",
      "B 0",
    ]);
  });

  it("goes through the attempts at a step, and on into the clean-up", () => {
    const recipe = "SUBACTIONS: A, B, C\nSUCCEED_WHEN: A * B\nSTEP A RETRY 2 TIMES\nSTEP C CLEANUP";
    const scenario = "A: { takes: 3s, first: [failure] }, B: { takes: 5s }";
    expect(pathOf(mission(recipe, agents, scenario))).toEqual(["A#1 0", "A#2 0", "C 0"]);
  });
});

describe("the drawings", () => {
  it.each([true, false])("put each step after those that it needs, and no two on each other (down: %s)", (down) => {
    const { boxes, arrows } = layOut(recorded(RIVER).history, "RiverCrossing", down);
    const boxOf = (step: string) => boxes.find(({ path }) => path === step);
    const before = (a: Box, b: Box, axis: boolean) => (axis ? a.y + a.height < b.y : a.x + a.width < b.x);
    expect(arrows.length).toBe(8);
    for (const { from, to } of arrows) expect(before(boxOf(from), boxOf(to), down)).toBe(true);
    for (const a of boxes) {
      const apart = (b: Box) => [true, false].some((axis) => before(a, b, axis) || before(b, a, axis));
      expect(boxes.filter((b) => !apart(b))).toEqual([a]);
    }
  });

  it("keep names as text in an SVG file", () => {
    const runModel = runModelOf(bagWith(join(scratch(), "bag"), HOSTILE.events));
    const [timeline, tracks] = [timelineSvg(runModel), tracksSvg(runModel)];
    expect(timeline).toContain("&lt;script>");
    expect(timeline + tracks).not.toMatch(/<script|<img|NaN|undefined/);
    expect(tracks.match(/data-track/g)).toHaveLength(5);
  });

  it("keep the shape of a long flight in a bounded number of samples", () => {
    const tracks = new Tracks(100);
    const truth = (t: number) => ({ x: Math.abs((t % 1000) - 500), y: t / 100 });
    for (let t = 0; t <= 36_000; t += 0.25) tracks.add({ t, agent: "a", ...truth(t) });
    const errorsM = Array.from({ length: 3600 }, (_, index) =>
      Math.abs(tracks.at("a", index * 10)!.x! - truth(index * 10).x),
    );
    expect(tracks.of("a").length).toBeLessThanOrEqual(600);
    expect(Math.max(...errorsM)).toBeLessThan(15);
  });
});
