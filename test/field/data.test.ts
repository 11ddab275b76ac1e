import { describe, expect, it } from "vitest";
import { fleetOf, goal, rig } from "./rig.js";

const place = (x: number, y: number, z?: number) => ({ kind: "place", x, y, z });
const square = (sideM: number) => ({
  kind: "area",
  corners: [
    [0, 0],
    [sideM, 0],
    [sideM, sideM],
    [0, sideM],
  ].map(([x, y]) => ({ x, y })),
});

/** The rig's recipe has a step only for the first action, so `Act` may take any arguments. */
function acting(script: unknown, args = {}, settings = {}, site = {}) {
  const vehicles = { V: { kind: "drone", home: [-5, 0], ...settings } };
  const fence = { x: [-10, 50], y: [-10, 50] };
  const world = rig(
    fleetOf({ fence, places: { Gate: [3, 4] }, vehicles, actions: { First: [], Act: script }, ...site }),
  );
  world.bodies.V.start({ ...goal("Act"), args });
  return world;
}

describe("a step's arguments", () => {
  it("give places, paths, heights, speeds and times", () => {
    const script = [
      { take_off: "$height" },
      { follow: "$route", speed: "$speed" },
      { go_to: "$end" },
      { hold: "$time" },
    ];
    const route = [place(0, 10, 3), { kind: "place", name: "Gate" }];
    const world = acting(script, { height: 3, route, speed: 1, end: place(8, 0, 2), time: 30 });
    world.run(15);
    expect([world.worst.speedMps, world.at("V").z]).toEqual([expect.closeTo(1, 2), expect.closeTo(3, 1)]);
    const [result] = world.finish();
    expect(result).toMatchObject({ result: "success" });
    expect(result.atMs).toBeGreaterThan(55_000);
    expect(world.at("V")).toMatchObject({ x: expect.closeTo(8, 1), z: expect.closeTo(2, 1) });
  });

  it("send a drone above, and not into, what lies on the ground", () => {
    const world = acting([{ go_to: "$where" }], { where: place(5, 5, 0) });
    world.finish();
    expect(world.at("V").z).toBeCloseTo(1.5, 1);
  });

  it("cannot raise the speed limit", () => {
    const world = acting([{ go_to: [40, 0], speed: "$speed" }], { speed: 30 });
    world.finish();
    expect(world.worst.speedMps).toBeCloseTo(1.5, 2);
  });

  it.each([
    [{ go_to: "$it" }, place(60, 0), "leads to [60, 0], which is outside the fence"],
    [{ go_to: "$it" }, place(0, 0, 500), "above the ceiling"],
    [{ go_to: "$it" }, place(NaN, 0), "is not a position"],
    [{ go_to: "$it" }, { kind: "place", name: "Moon" }, "names Moon"],
    [{ go_to: "$it" }, 7, "is not a place"],
    [{ go_to: "$it" }, undefined, "is missing"],
    [{ follow: "$it" }, [place(0, 0), place(0, 60)], "outside the fence"],
    [{ sweep: "$it", spacing: 5 }, square(70), "outside the fence"],
    [{ sweep: "$it", spacing: 5 }, square(1e9), "more than 10000 lanes"],
    [{ take_off: "$it" }, 500, "above the ceiling"],
    [{ wait: "$it" }, -1, "is not a time"],
    [{ action: "go", type: "a/Go", goal: { to: "$it.pose" } }, place(60, 0), "outside the fence"],
  ])("make %j with %j inability before anything moves", (line, it, because) => {
    const world = acting([{ go_to: "Gate" }, line], { it });
    world.run(5);
    expect(world.results()).toMatchObject([{ result: "unable", because: expect.stringContaining(because), atMs: 0 }]);
    expect(world.field.usage().get("V").distanceM).toBe(0);
  });
});

describe("a search", () => {
  const spots = [
    [1, 1],
    [29, 2],
    [15, 15],
    [15.5, 15],
    [2, 28],
    [28, 29],
  ];
  const things = Object.fromEntries([...spots, [45, 45]].map((at, i) => [`P${i}`, { kind: "person", at }]));
  const camera = (monitor = {}) => ({
    sensors: [{ topic: "camera", senses: "person", range: 5, reports: "positions" }],
    monitors: { Found: { topic: "camera", ...monitor } },
  });
  const search = (monitor?: object) => {
    const world = acting([{ sweep: "$field", spacing: 5 }, "go_home"], { field: square(30) }, camera(monitor), {
      things,
    });
    expect(world.finish()).toMatchObject([{ result: "success" }]);
    return {
      ...world,
      finds: () => world.reports.filter(({ kind }) => kind === "percept").map(({ payload }) => payload),
    };
  };

  it("sweeps an area, and reports each thing in it once, with where it is", () => {
    const finds = search()
      .finds()
      .toSorted((a, b) => a.name.localeCompare(b.name));
    expect(finds).toEqual(spots.map(([x, y], i) => ({ name: `P${i}`, where: place(x, y, 0) })));
  });

  it("takes things that nothing but their places tell apart for one when they are near", () => {
    expect(search({ payload: { where: "position", distance: "range" } }).finds()).toHaveLength(5);
  });

  it("tells an agent that has restarted what was found", () => {
    const world = search();
    const finds = world.finds();
    world.bodies.V.greet();
    expect(world.finds()).toEqual([...finds, ...finds]);
  });
});

it("keeps a fact up to date, and does not lose it while parked", () => {
  const settings = {
    kind: "rover",
    sensors: [{ topic: "smoke", senses: "smoke", range: 9 }],
    monitors: { Smoky: { topic: "smoke", below: 3, fact: true } },
  };
  const world = acting([{ go_to: [15, 0] }], {}, settings, { things: { Plume: { kind: "smoke", at: [5, 0] } } });
  world.bodies.V.greet();
  world.run(120);
  const observed = world.reports.filter(({ kind }) => kind === "observation");
  expect(observed).toMatchObject([false, true, false].map((is) => ({ fact: "Smoky", is })));
});

describe("whereabouts and usage", () => {
  it("are told about once a second on the move, before the result, and not while parked", () => {
    const world = acting([{ go_to: [25, 0] }], {}, { kind: "rover", battery: { lasts: "1h", capacity: "90Wh" } });
    const [{ atMs }] = world.finish();
    world.run(60);
    expect(world.whereabouts.length / (atMs / 1000)).toBeCloseTo(1, 0.5);
    const last = {
      at: { x: expect.closeTo(25, 0.5), y: 0 },
      speedMps: 0.5,
      enduranceS: expect.closeTo(2820, -1),
      atMs,
    };
    expect(world.whereabouts.at(-1)).toMatchObject(last);
    expect(world.field.usage().get("V")).toMatchObject({
      distanceM: expect.closeTo(30, 0.5),
      energyWh: expect.closeTo(1.5, 1),
    });
  });

  it("count the part of a charge that was taken on before leaving", () => {
    const battery = { lasts: "10min", charge: "50%", recharge: "10min" };
    const world = acting([{ wait: "3min" }, { go_to: "Gate" }], {}, { battery });
    world.finish();
    expect(world.field.status("V").battery).toBeCloseTo(0.79, 1.5);
  });

  it("lets one drone work, go home and recharge for a day", () => {
    const world = acting([{ go_to: [30, 0] }, { hold: "24h" }], {}, { battery: { lasts: "15min", recharge: "45min" } });
    world.bodies.V.reports$.subscribe((report) => report.fit && world.bodies.V.start(goal("Act")));
    world.clock.run(24 * 3_600_000);
    expect(world.results().length).toBeGreaterThan(28);
    expect(world.field.models.get("V").fell).toBe(false);
  }, 60_000);
});
