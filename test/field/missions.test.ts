import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { compile } from "../../src/language/compile.js";
import { EmbeddedField, fleetOptions } from "../../src/sim/field/field.js";
import { simulate } from "../../src/sim/simulate.js";
import { muster } from "../support/cli.js";
import { compileInline, ROOT } from "../support/compile.js";

/** Runs shipped files, with the fleet's text edited on the way in. */
function run(
  folder: string,
  files: { mission?: string; fleet?: string; scenario?: string },
  edit = (text: string) => text,
  seed = 1,
) {
  const read = (path: string) => {
    const text = readFileSync(join(ROOT, "recipes", folder, path), "utf8");
    return path.endsWith("fleet.yaml") ? edit(text) : text;
  };
  const { mission, scenario, fleet, diagnostics } = compile({
    mission: "mission.yaml",
    fleet: "fleet.yaml",
    ...files,
    read,
    toRun: true,
  });
  expect(diagnostics).toEqual([]);
  const options = fleetOptions(fleet, scenario);
  let field;
  const result = simulate({ mission, scenario, seed, ...options, field: (clock) => (field = options.field(clock)) });
  const told = ["started", "suspended", "resumed", "ended"];
  const steps = result.trace.filter(({ kind }) => told.includes(kind));
  const story = steps.map((event) => `${event.agent} ${event.result ?? event.kind} ${event.action}`);
  return { ...result, story, at: (agent: string) => field.models.get(agent).truth() };
}

const inOrder = (story: string[], lines: string[]) =>
  expect(story.filter((line) => lines.includes(line))).toEqual(lines);

describe("the river crossing", () => {
  const story = [
    "Kestrel started Scouting",
    "Mason success BuildingBridge",
    "Kestrel failure Scouting",
    "Heron success LoadingWater",
    "Heron suspended SweepingNorth",
    "Heron success DousingWest",
    "Osprey success DousingEast",
    "Heron resumed SweepingNorth",
    "Heron success SweepingNorth",
    "Mason started Leading",
    "Porter started Following",
    "Mason success Leading",
    "Porter success Following",
  ];

  it("turns the scout back, puts out the fire, gets the rovers across and brings every drone down", () => {
    const result = run("river_crossing", {});
    expect(result.verdict).toBe("success");
    inOrder(result.story, story);
    inOrder(result.story, [
      "Osprey suspended SweepingSouth",
      "Osprey resumed SweepingSouth",
      "Osprey cancelled SweepingSouth",
    ]);
    for (const rover of ["Mason", "Porter"]) expect(result.at(rover).x).toBeCloseTo(5, 0);
    for (const drone of ["Kestrel", "Heron", "Osprey"])
      expect(result.at(drone)).toMatchObject({ x: expect.closeTo(-9, 0), z: 0 });
  });

  it.each([
    [0.7, 0.7],
    [0.7, 1.3],
    [1.3, 0.7],
    [1.3, 1.3],
  ])("tells the same story with rovers at %f and drones at %f times their speed", (rovers, drones) => {
    const edit = (text: string) =>
      text.replace("speed: 1m/s", `speed: ${rovers}`).replace("speed: 2m/s", `speed: ${2 * drones}`);
    inOrder(run("river_crossing", {}, edit).story, story);
  });

  it("tells the same story on a poor radio", () => {
    for (const seed of [1, 2, 3])
      inOrder(run("river_crossing", { scenario: "poor-radio.scenario.yaml" }, undefined, seed).story, story);
  });

  it("does not react to a fire that is out of the sensors' range", () => {
    const { verdict, trace } = run("river_crossing", {}, (text) => text.replace("at: [4, -5, 0]", "at: [4, 10, 0]"));
    expect(verdict).toBe("success");
    expect(trace.filter(({ kind }) => kind === "reacted" || kind === "suspended")).toEqual([]);
  });

  it("keeps the backup pair on the ground when there is no fog", () => {
    const { story } = run("river_crossing", {}, (text) => text.replace("at: [2, 7, 0]", "at: [2, 70, 0]"));
    expect(story).toContain("Kestrel success Scouting");
    expect(story.filter((line) => /^(Heron|Osprey) started/.test(line))).toEqual([]);
  });

  it("has the spare finish the scouting when the scout's agent dies in flight, and the guard lands the scout", () => {
    const result = run("river_crossing", { mission: "spare.mission.yaml", scenario: "scout-lost.scenario.yaml" });
    expect(result.verdict).toBe("success");
    expect(result.trace.find(({ kind }) => kind === "guarded")).toMatchObject({ agent: "Kestrel", action: "Scouting" });
    inOrder(result.story, [
      "Kestrel started Scouting",
      "Swift started Scouting",
      "Swift success Scouting",
      "Porter success Following",
    ]);
    expect(result.at("Kestrel").z).toBe(0);
  });

  it("hands the scouting to the spare before the scout's battery is flat", () => {
    const weak = (text: string) =>
      text.replace("home: [-9, 7] }", "home: [-9, 7], battery: { lasts: 2min, charge: 38% } }");
    const result = run("river_crossing", { mission: "spare.mission.yaml" }, weak);
    inOrder(result.story, ["Kestrel started Scouting", "Kestrel unable Scouting", "Swift success Scouting"]);
    expect([result.verdict, result.at("Kestrel")]).toMatchObject(["success", { x: expect.closeTo(-9, 0), z: 0 }]);
  });
});

describe("the lab", () => {
  it.each(["crazyflies", "turtlebots", "px4"])("runs one unchanged mission on its %s", (fleet) => {
    const { verdict, story } = run("lab", { fleet: `${fleet}.fleet.yaml` });
    expect(verdict).toBe("success");
    expect(new Set(story.map((line) => line.split(" ")[0]))).toEqual(new Set(["Alpha", "Bravo"]));
  });

  it("rehearses the whole mixed fleet from the command line", async () => {
    const files = ["recipes/lab/whole-lab.mission.yaml", "--fleet", "recipes/lab/whole-lab.fleet.yaml"];
    expect(await muster(["run", ...files], { cwd: ROOT })).toMatchObject({
      stdout: expect.stringContaining("OpenDay succeeded"),
      stderr: "",
    });
  });
});

it("has two drones outdoors finish an autonomous search with no radio of any kind for 60 s", () => {
  const search = (x: number[]) => [{ sweep: { x, y: [20, 60] }, spacing: 10 }];
  const { mission, scenario, fleet } = compileInline({
    recipes: `
      Search => Goal
      SUBACTIONS: East, West
      SUCCEED_WHEN: East * West
      AUTONOMOUS: East WITHIN 10min, West WITHIN 10min`,
    mission: { goal: "Goal", agents: { Alpha: { can: ["East"] }, Bravo: { can: ["West"] }, Base: { can: [] } } },
    scenario: { faults: [{ at: "5s", blackout: "60s" }], radio: { delay: "20ms" } },
    fleet: {
      origin: { lat: 45, lon: 7 },
      fence: { x: [-90, 90], y: [-20, 90] },
      vehicles: { Alpha: { driver: "px4", home: [-15, 0] }, Bravo: { driver: "px4", home: [15, 0] } },
      actions: { East: search([5, 70]), West: search([-70, -5]) },
    },
  });
  const field = (clock) => new EmbeddedField(fleet, clock, { beaconDelayMs: () => undefined });
  const { verdict, trace } = simulate({ mission, scenario, seed: 1, ...fleetOptions(fleet, scenario), field });
  expect(verdict).toBe("success");
  expect(trace.filter(({ kind }) => kind === "suspended" || kind === "guarded")).toEqual([]);
  expect(trace.find(({ kind }) => kind === "ended").t).toBeGreaterThan(65);
});

describe("search and rescue", () => {
  const things = {
    Ada: { kind: "person", at: [8, 6] },
    Bo: { kind: "person", at: [22, 15] },
    Far: { kind: "person", at: [60, 60] },
  };
  const files = (help: unknown) => ({
    recipes: `
      ACTION Scan(field: area)
      ACTION Help(at: place)
      EVENT Found(where: place) SAME WITHIN 2m
      SearchAndHelp => Rescue(field: area)
      SUBACTIONS: Scan(field), Help(person.where)
      SUCCEED_WHEN: Scan * Help
      STEP Help FOR EACH person IN Found UNTIL Scan @ STOP`,
    mission: {
      goal: "Rescue",
      with: { field: "Wood" },
      agents: { Eye: { can: ["Scan"] }, R1: { can: ["Help"] }, R2: { can: ["Help"] } },
    },
    fleet: {
      areas: { Wood: { x: [0, 30], y: [0, 20] } },
      things,
      vehicles: {
        Eye: {
          kind: "drone",
          home: [-3, 0],
          sensors: [{ topic: "camera", senses: "person", range: 5, reports: "positions" }],
          monitors: { Found: { topic: "camera" } },
        },
        R1: { kind: "rover", home: [-3, 4] },
        R2: { kind: "rover", home: [33, 18] },
      },
      actions: { Scan: [{ sweep: "$field", spacing: 5 }], Help: [help, { wait: "2min" }] },
    },
  });

  it("sends the nearer rover to each person that the drone finds", () => {
    const { mission, scenario, fleet } = compileInline(files({ go_to: "$at" }));
    let field;
    const options = { ...fleetOptions(fleet, scenario), field: (clock) => (field = new EmbeddedField(fleet, clock)) };
    expect(simulate({ mission, scenario, seed: 1, ...options }).verdict).toBe("success");
    expect(field.models.get("R1").truth()).toMatchObject({ x: expect.closeTo(8, 0), y: expect.closeTo(6, 0) });
    expect(field.models.get("R2").truth()).toMatchObject({ x: expect.closeTo(22, 0), y: expect.closeTo(15, 0) });
  });

  it.each([
    [{ go_to: "$where" }, 'has no argument "where"'],
    [{ hold: "$at" }, 'needs a duration, and "at" is a place'],
  ])("refuses the script %j beforehand", (line, message) => {
    expect(() => compileInline(files(line))).toThrow(message);
  });
});
