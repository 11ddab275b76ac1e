/** Promise 12: where a way exists every rover gets through, and one with nothing to do makes way. */
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { describe, expect, it } from "vitest";
import { why } from "../../src/index.js";
import { addressees } from "../../src/motion/beacon.js";
import { files, rehearse } from "../guard/rehearsal.js";
import { hasPublic, PUBLIC } from "../maps/files.js";
import { compileInline } from "../support/compile.js";
import { convoys } from "./convoys.js";
import { errands } from "./errands.js";
import { fleetOf, goal, rig } from "./rig.js";

const ROVER = { kind: "rover", shape: { radius: 0.3, margin: 0.1 }, limits: { speed: 1 } };
const box = (west, east, south, north) => ({ x: [west, east], y: [south, north] });
/** A room, and a dead end 8 m long that is one rover wide. */
const DEAD_END = { fence: box(-7, 8, -4, 4), keep_out: [box(0, 8, 0.6, 4), box(0, 8, -4, -0.6)] };

/** Each rover is `[home, ...steps]`, and each step a script. It starts the first steps. */
function floor(site: object, rovers: Record<string, unknown[]>, options?) {
  const line = (it) => (Array.isArray(it) ? { go_to: it } : it);
  const vehicles = Object.entries(rovers).map(([name, [home, ...steps]]) => {
    const actions = Object.fromEntries(steps.map((script: unknown[], i) => [`Step${i}`, script.map(line)]));
    return [name, { ...ROVER, home, actions }];
  });
  const world = rig(fleetOf({ ...site, vehicles: Object.fromEntries(vehicles) }), options);
  for (const [name, [, first]] of Object.entries(rovers)) if (first) world.bodies[name].start(goal("Step0"));
  return world;
}

function expectSuccess(world: ReturnType<typeof rig>, count: number, withinS: number) {
  const results = world.finish(count, withinS);
  expect(results.map(({ result, because }) => because ?? result)).toEqual(Array(count).fill("success"));
  expect(world.worst.nearest).toBeGreaterThan(1);
  expect(world.worst.trespass).toBeUndefined();
  return results;
}

const near = (x: number, y: number) => ({ x: expect.closeTo(x, 0), y: expect.closeTo(y, 0) });

it.each([false, true])(
  "seeded floors all finish with no contact (faults: %s)",
  (faulty) => {
    for (let seed = 0; seed < 12; seed++) expect(errands(seed, faulty)).toMatchObject({ seed, problems: [] });
  },
  120_000,
);

it.each([
  [3, 0],
  [5, 0],
  [5, 3],
])(
  "convoys of %i, setting out %i s apart, take at most 1.3 times one crossing after the other",
  (size, everyS) => {
    expect(convoys(size, everyS)).toBeLessThan(1.3);
  },
  60_000,
);

describe("making way", () => {
  it("empties a dead end for the rover that needs the end of it", () => {
    const world = floor(DEAD_END, { In: [[1, 0], [[7.4, 0]]], A: [[7.4, 0]], B: [[5, 0]], C: [[3, 0]] });
    expectSuccess(world, 1, 90);
    expect(world.at("In")).toMatchObject(near(7.4, 0));
  });

  it("leaves an idle rover where it is until its spot is needed", () => {
    const world = floor(DEAD_END, { A: [[-3, 0], [[7.4, 0]]], B: [[-3, 2]] });
    expectSuccess(world, 1, 30);
    world.run(60);
    expect([world.at("A"), world.at("B")]).toMatchObject([near(7.4, 0), near(-3, 2)]);
  });

  it("comes back for work that is to be done where it stood", () => {
    const world = floor(
      {},
      {
        A: [[0, 0], [[3, 0]], [{ wait: "2s" }]],
        B: [
          [8, 0],
          [{ wait: "8s" }, [3, 0], [8, 0]],
        ],
      },
    );
    expectSuccess(world, 2, 40);
    expect(Math.hypot(world.at("A").x - 3, world.at("A").y)).toBeGreaterThan(0.7);
    world.bodies.A.start(goal("Step1"));
    expectSuccess(world, 3, 20);
    expect(world.at("A")).toMatchObject(near(3, 0));
  });

  it.each([
    ["paused", (body, standing) => body.stand({ ...standing, paused: true })],
    ["without a lease", (body) => body.lease(0)],
    ["yet to be started", (body, standing) => body.stand({ ...standing, begun: false })],
    ["past the end of its mission", (body) => body.park()],
  ])("does not move a rover that is %s", (_, stop) => {
    const world = floor(
      {},
      {
        A: [
          [0, 0],
          [{ wait: "1s" }, [3, 0]],
        ],
        B: [[3, 0]],
      },
    );
    stop(world.bodies.B, world.standing());
    expect(world.finish(1, 70)).toMatchObject([{ result: "unable", because: "B has been in its way for 60 s" }]);
    expect(world.at("B")).toMatchObject({ x: 3, y: 0 });
  });

  it("queues at a dead end without shutting in the rover that works there, and says who it waits for", () => {
    const visit = (x) => [
      [x, 2],
      [[7.4, 0], { wait: "150s" }, [x, 2]],
    ];
    const world = floor(DEAD_END, { A: visit(-2), B: visit(-4), C: visit(-6) });
    expectSuccess(world, 3, 560);
    expect(world.incidents).toContainEqual(
      expect.objectContaining({ kind: "obstructed", by: "A", step: "Goal/Step0" }),
    );
  });
});

describe("claims", () => {
  const lanes = (count: number) =>
    Object.fromEntries(Array.from({ length: count }, (_, i) => [`R${i}`, [[0, 5 * i], [[60, 5 * i]]]]));

  it("go to no more rovers in a large team than in a small one", () => {
    const heardEach = (count: number) => {
      const world = floor({}, lanes(count));
      let heard = 0;
      world.run(2);
      world.field.sent$.subscribe((beacon) => (heard += addressees(beacon, Object.keys(world.bodies)).length));
      world.run(50);
      return heard / count;
    };
    expect(heardEach(24)).toBe(heardEach(6));
  });

  it("tell where a dead rover stopped, though nobody was near it", () => {
    const crossing = [
      [40, -5],
      [{ wait: "25s" }, [40, 2], [20, -3], [20, 2]],
    ];
    const world = floor({}, { ...lanes(8), X: crossing });
    world.run(20);
    world.bodies.R0.kill();
    world.finish(8, 80);
    expectSuccess(world, 8, 0);
  });

  it("stop a rover that is cut off, which goes on once it is heard again", () => {
    let cut = false;
    const world = floor({}, lanes(6), {
      beaconDelayMs: (from, to) => (cut && [from, to].includes("R0") ? undefined : 20),
    });
    world.run(10);
    cut = true;
    world.run(20);
    expect(world.at("R0").x).toBeLessThan(14);
    cut = false;
    expectSuccess(world, 6, 70);
  });
});

it.each([0, 1, 2, 3])(
  "keeps a Nav2 rover that swerves off its claim after %d s from the rover that passes it",
  (afterS) => {
    const { kind, ...body } = ROVER;
    const drive = (x: number, y: number) => ({ ...body, home: [x, y], actions: { Go: [{ go_to: [x, -y] }] } });
    const vehicles = { Nav: { ...drive(0, -5), driver: "nav2" }, Other: { ...drive(1.2, 5), kind } };
    const world = rig(fleetOf({ fence: box(-4, 4, -7, 7), vehicles }));
    for (const name in vehicles) world.bodies[name].start(goal("Go"));
    world.run(2.5 + afterS);
    // As if round something that no map has: it bears east for as long as it is driven.
    for (let tick = 0; tick < 60; tick++) {
      const { y } = world.at("Nav");
      world.run(0.05);
      world.field.models.get("Nav").at.x += 0.6 * Math.abs(world.at("Nav").y - y);
    }
    expectSuccess(world, 2, 120);
  },
);

it("has a drone that hovers over a rover's only way keep its refuge off that", () => {
  const vehicles = {
    Cart: { ...ROVER, home: [-4, 0], actions: { Go: [{ wait: 12 }, { go_to: [6, 0] }] } },
    Fly: { kind: "drone", home: [-2, 2], actions: { Go: [{ take_off: 1 }, { go_to: [-0.4, 0, 2.5] }, { wait: 200 }] } },
  };
  const world = rig(fleetOf({ ...DEAD_END, ceiling: 3, vehicles }));
  for (const name in vehicles) world.bodies[name].start(goal("Go"));
  expectSuccess(world, 1, 100);
});

it("tells of a long wait in the timeline and in why, with who was in the way", () => {
  const visit = (x) => ({ ...ROVER, home: [x, 2], does: [{ go_to: [7.4, 0] }, { wait: "30s" }, { go_to: [x, 2] }] });
  const inline = files({ ...DEAD_END, vehicles: { First: visit(-2), Second: visit(-4) } }, {});
  const { trace, verdict } = rehearse(inline).finish();
  const reasons = why(compileInline(inline).mission, trace, "Goal/DoSecond").map(({ text }) => text);
  expect(verdict).toBe("success");
  expect(reasons.join("\n")).toMatch(
    /Second has waited 10 s for First, which is in its way[^]*stops waiting after \d\d s/,
  );
});

it.skipIf(!hasPublic)(
  "picks from narrow aisles three times as fast with four rovers as with one",
  () => {
    const read = (name: string) => readFileSync(resolve(PUBLIC, "../cases/faults/aisles", name), "utf8");
    const timeS = (...names: string[]) => {
      const [{ recipes: _, ...mission }, fleet] = ["mission.yaml", "fleet.yaml"].map((name) => JSON.parse(read(name)));
      const only = (all) =>
        Object.fromEntries(Object.entries(all).filter(([name]) => ["Base", ...names].includes(name)));
      const { trace, verdict } = rehearse({
        recipes: read("main.recipe"),
        mission: { ...mission, agents: only(mission.agents) },
        fleet: { ...fleet, vehicles: only(fleet.vehicles) },
      }).finish();
      expect(verdict).toBe("success");
      return trace.find(({ kind }) => kind === "finished").t;
    };
    expect(timeS("R0") / timeS("R0", "R1", "R2", "R3")).toBeGreaterThan(3);
  },
  120_000,
);

it("counts no battery for a wait behind a dead rover, and gives that up after 60 s", () => {
  const world = floor(DEAD_END, {
    A: [
      [-3, 0],
      [{ wait: "1s" }, [7.4, 0]],
    ],
    B: [[3, 0]],
  });
  world.run(0.5);
  world.bodies.B.kill();
  expect(world.finish(1, 70)).toMatchObject([{ result: "unable", because: "B has been in its way for 60 s" }]);
  expect(world.field.status("A").battery).toBeGreaterThan(1 - 20 / (4 * 3600));
});

it.each([5331, 5539, 5783, 5843, 6437, 7276, 7278, 7289, 7323, 7398, 9354])(
  "finishes floor %i, on which a fault leaves rovers hemmed in, unwitnessed or planning in step",
  (seed) => expect(errands(seed, true).problems).toEqual([]),
  60_000,
);
