/** Whole teams at the desk, with a stop or a fault at an awkward moment. Each is judged by true positions. */
import { describe, expect, it } from "vitest";
import { tryInline } from "../support/compile.js";
import { apart, files, rehearse } from "./rehearsal.js";

const hall = { fence: { x: [-10, 120], y: [-10, 30] }, ceiling: "5m" };
const flyer = { kind: "drone", home: [0, 0], does: [{ go_to: [25, 0] }] };
const hauler = { kind: "rover", home: [0, 12], does: [{ go_to: [100, 12] }] };

describe("a vehicle with no step", () => {
  const pair = (extra = {}) => ({ ...hall, vehicles: { Flyer: { ...flyer, idle: "10s", ...extra }, Hauler: hauler } });

  it("holds through a pause, where it would otherwise go home", () => {
    const run = rehearse(files(pair(), { operator: [{ at: "25s", do: "pause" }], limit: "90s" }));
    expect(run.see("Flyer", 24)).toMatchObject({ duty: "idle", x: expect.closeTo(25, 0) });
    expect(run.see("Flyer", 85)).toMatchObject({ duty: "paused", x: expect.closeTo(25, 0), airborne: true });
    run.finish();
  });

  it("answers its agent's crash as lost_link says", () => {
    const fleet = pair({ lost_link: { hold: "1s", then: "land" } });
    const { at } = rehearse(files(fleet, { faults: [{ at: "25s", crash: "Flyer" }] })).finish();
    expect(at("Flyer")).toMatchObject({ x: expect.closeTo(25, 0), z: 0 });
  });
});

describe("a low battery and a pause", () => {
  const scenario = (sagsAt: string, charge: string) => ({
    faults: [{ at: sagsAt, weak_battery: "V", charge }],
    operator: [{ at: "30s", do: "pause" }],
    limit: "120s",
  });

  it("stops a rover that is on its way home", () => {
    const run = rehearse(files({ ...hall, vehicles: { V: hauler } }, scenario("26s", "15%")));
    expect(run.see("V", 29).duty).toBe("returning");
    const stopped = run.see("V", 32);
    expect(stopped.x).toBeGreaterThan(5);
    expect(apart(run.see("V", 100), stopped)).toBeLessThan(0.01);
    run.finish();
  });

  it("brings a paused drone home, which says why", () => {
    const vehicles = { V: { ...flyer, does: [...flyer.does, { hold: "1h" }] } };
    const { at, trace } = rehearse(files({ ...hall, vehicles }, scenario("40s", "22%"))).finish();
    expect(at("V")).toMatchObject({ x: expect.closeTo(0, 0), z: 0 });
    expect(trace.find(({ kind }) => kind === "overruled")).toMatchObject({
      duty: "returning",
      because: expect.stringContaining("battery"),
    });
  });
});

describe("a drone that must come down while a parked teammate is dead", () => {
  const hover = (z: number) => [{ go_to: [0.5, 0, z] }, { hold: "70s" }, "go_home"];
  const below = {
    "a drone": { driver: "crazyswarm2", home: [2, -1], does: hover(0.7) },
    "a rover": { kind: "rover", home: [0.5, 0] },
  };
  const losses = {
    "its agent crashes": { crash: "Upper" },
    "its link is cut": { cut: ["Upper"], for: "50s" },
    "it hears nobody": { deaf: ["Upper"] },
    "its tracking is lost for a moment": { untracked: "Upper", for: "1s" },
    "its battery is flat": { weak_battery: "Upper", charge: "5%" },
  };
  const cases = Object.keys(below).flatMap((what) => Object.keys(losses).map((loss) => [what, loss]));

  it.each(cases)("lands beside %s that is below it when %s", (what, loss) => {
    const vehicles = {
      Upper: { driver: "crazyswarm2", home: [-2, 0], does: hover(1.8) },
      Lower: below[what],
      Parked: { driver: "crazyswarm2", home: [2, 1.5] },
    };
    const faults = [
      { at: "2s", kill: "Parked" },
      { at: "30s", ...losses[loss] },
    ];
    const run = rehearse(files({ fence: { x: [-3, 3], y: [-2, 2] }, ceiling: "2.2m", vehicles }, { faults }));
    expect(run.see("Upper", 29).z).toBeCloseTo(1.8, 1);
    const heights = Array.from({ length: 350 }, (_, i) => run.see("Upper", 30 + i / 10).z);
    expect(Math.min(...heights)).toBe(0);
    expect(run.finish().flight.nearest.ratio).toBeGreaterThan(1);
  });
});

it("takes a rover round a drone that has fallen across its way outdoors", () => {
  const vehicles = {
    Flyer: { driver: "px4", home: [-25, 0], does: [{ go_to: [0, 0] }, { hold: "1h" }] },
    Hauler: { kind: "rover", home: [0, -14], does: [{ go_to: [0, 20] }] },
  };
  const site = { origin: { lat: 47, lon: 8 }, outdoors: true, fence: { x: [-80, 80], y: [-80, 80] }, vehicles };
  const { at, flight } = rehearse(files(site, { faults: [{ at: "18s", kill: "Flyer" }] })).finish();
  expect(at("Flyer")).toMatchObject({ x: expect.closeTo(0, 0), z: 0 });
  expect(at("Hauler").y).toBeCloseTo(20, 0);
  expect(flight.nearest.metres).toBeGreaterThan(1.35);
});

it("blames nobody for where a drone falls, though it is switched on again at once", () => {
  const vehicles = {
    Flyer: { ...flyer, does: [{ go_to: [6, 0, 3] }, { hold: "30s" }] },
    Below: { kind: "rover", home: [6, 0] },
  };
  const faults = [
    { at: "20.01s", kill: "Flyer" },
    { at: "20.05s", restart: "Flyer" },
  ];
  const run = rehearse(files({ ...hall, vehicles }, { faults, limit: "25s" }));
  expect(apart(run.see("Flyer", 20.1), run.see("Below", 20.1))).toBeLessThan(0.2);
  run.finish();
});

it("lets at most one of two rovers move on while they cannot hear each other's claims", () => {
  const rover = (from: number) => ({ kind: "rover", home: [from, 0], does: [{ go_to: [40 - from, 0] }] });
  const scenario = { faults: [{ at: "5s", lost_claims: ["East"], for: "45s" }] };
  const run = rehearse(files({ ...hall, vehicles: { West: rover(0), East: rover(40) } }, scenario));
  const before = ["West", "East"].map((name) => run.see(name, 12));
  const moved = ["West", "East"].filter((name, i) => apart(run.see(name, 49), before[i]) > 0.1);
  expect(moved.length).toBeLessThan(2);
  expect(run.finish().verdict).toBe("success");
});

describe("a vehicle that somebody else has stopped", () => {
  const long = { ...flyer, does: [{ go_to: [60, 0] }, "land"] };
  const alone = (scenario) => rehearse(files({ ...hall, vehicles: { V: long } }, scenario));

  it.each([
    ["a pilot's landing", { pilot: "V" }],
    ["a failsafe's landing", { failsafe: "V" }],
    ["a failsafe's return", { failsafe: "V", does: "return" }],
  ])("stays down after %s, and through a restart of its guard, until it is released", (_, fault) => {
    const faults = [
      { at: "15s", ...fault },
      { at: "50s", dead_guard: "V", for: "3s" },
    ];
    const run = alone({ faults, operator: [{ at: "80s", release: "V" }] });
    for (const t of [45, 79]) expect(run.see("V", t)).toMatchObject({ z: 0, duty: "piloted" });
    expect(run.finish().verdict).toBe("success");
  });

  it("goes back to work when a pilot hands it back in the air", () => {
    const run = alone({ faults: [{ at: "15s", pilot: "V", by: [0, 5], for: "15s" }] });
    expect(run.see("V", 29)).toMatchObject({ y: expect.closeTo(5, 0), duty: "piloted" });
    expect(run.finish().verdict).toBe("success");
  });

  it("is left to its failsafe after its stack has been silent", () => {
    const run = alone({ faults: [{ at: "15s", silent_stack: "V", for: "3s" }], limit: "60s" });
    const held = run.see("V", 20);
    expect(run.see("V", 55)).toMatchObject({ duty: "piloted", z: expect.closeTo(held.z, 1) });
    run.finish();
  });
});

describe("a guard that dies and is started again", () => {
  const alone = (kind: string, scenario) =>
    rehearse(files({ ...hall, vehicles: { V: { kind, home: [0, 0], does: [{ go_to: [40, 0] }] } } }, scenario));
  const death = { at: "12s", dead_guard: "V", for: "4s" };

  it("lets a drone go on by itself, since its autopilot shows who flies it", () => {
    const run = alone("drone", { faults: [death] });
    expect(run.see("V", 17).unfit).toBeUndefined();
    expect(run.finish().verdict).toBe("success");
  });

  it("keeps a rover where it is until it is released, since somebody may have stopped it meanwhile", () => {
    const faults = [death, { at: "13s", pilot: "V", by: [0, 1], for: "1s" }];
    const run = alone("rover", { faults, operator: [{ at: "40s", release: "V" }] });
    const left = run.see("V", 17);
    expect(left.unfit).toMatch(/^its guard has restarted, .* so it awaits a release$/);
    expect(apart(run.see("V", 39), left)).toBe(0);
    expect(run.finish().verdict).toBe("success");
  });
});

it("stops a rover whose guard dies, and has a spare take its step", () => {
  const vehicles = {
    First: hauler,
    Spare: { kind: "rover", home: [-5, 20] },
    Third: { kind: "rover", home: [-5, 25] },
  };
  const faults = [{ at: "20s", dead_guard: "First" }];
  const run = rehearse(files({ ...hall, vehicles }, { faults }, { Spare: "First" }));
  const stopped = run.see("First", 21);
  const { at, verdict } = run.finish();
  expect([verdict, stopped.x > 5, apart(at("First"), stopped) < 0.01]).toEqual(["success", true, true]);
});

it("fails a TOGETHER step whose places, known only at run time, are too near each other", () => {
  const drones = ["A", "B"];
  const { verdict, trace } = rehearse({
    recipes: `
      ACTION Survey GIVES (spots: list of place)
      ACTION Hover(at: place)

      R => Goal
      SUBACTIONS: Survey, Hover(item(Survey.spots, member))
      SUCCEED_WHEN: Hover
      Hover := Survey
      STEP Hover BY 2 TOGETHER`,
    mission: { goal: "Goal", agents: { Base: { can: [] }, A: { can: ["Survey", "Hover"] }, B: { can: ["Hover"] } } },
    fleet: {
      fence: { x: [-3, 3], y: [-2, 2] },
      ceiling: "2.5m",
      vehicles: Object.fromEntries(drones.map((name, i) => [name, { driver: "crazyswarm2", home: [i, -1] }])),
      actions: { Survey: [{ hold: "1s" }], Hover: [{ go_to: "$at" }, { hold: "30s" }] },
    },
    scenario: {
      actions: {
        Survey: {
          gives: {
            spots: [
              [0, 1, 0.7],
              [0, 1, 1.1],
            ],
          },
        },
      },
    },
  }).finish();
  expect(verdict).toBe("failure");
  expect(trace.find(({ result }) => result === "failure").because).toMatch(/too near to that of [AB]/);
});

it.each([
  [{ pilot: "Base" }, '"Base" has no drone or rover'],
  [{ pilot: "V", does: "land" }, '"does" does not go with "pilot"'],
  [{ failsafe: "V", for: "3s" }, '"for" does not go with "failsafe"'],
  [{ pose_error: "V" }, "Say how wrong the pose is"],
])("refuses the fault %j", (fault, message) => {
  const { diagnostics } = tryInline(files({ ...hall, vehicles: { V: flyer } }, { faults: [{ at: "1s", ...fault }] }));
  expect(diagnostics.map((it) => it.message)).toEqual([expect.stringContaining(message)]);
});

describe("a steady wind", () => {
  const field = { outdoors: true, origin: { lat: 47, lon: 8 }, fence: { x: [-40, 40], y: [-40, 40] } };
  const drone = { driver: "px4", home: [0, 0], does: [{ go_to: [25, 0] }, "go_home"] };
  const fly = (operator = []) => {
    const faults = [{ at: "1s", wind: 0.45, towards: "90deg" }];
    return rehearse(files({ ...field, vehicles: { Flyer: drone } }, { faults, operator, limit: "120s" })).finish();
  };

  it("does not keep a drone from finishing its step", () => {
    expect(fly().verdict).toBe("success");
  });

  it("does not keep it up after an abort", () => {
    expect(fly([{ at: "14s", do: "abort" }]).at("Flyer").z).toBe(0);
  });
});
