import { describe, expect, it } from "vitest";
import { Narrator } from "../../src/analysis/narration/narrator.js";
import { Router } from "../../src/geometry/route.js";
import { between, forbidden, trespass } from "../../src/geometry/shapes.js";
import { contactReader } from "../../src/ros/contacts.js";
import { floorModels } from "../../src/ros/floor-sdf.js";
import { fleetOf, goal, missionFor, rig } from "../field/rig.js";
import { compileInline } from "../support/compile.js";
import { occupancy, roverOn } from "./files.js";
import { randomFrom } from "./floors.js";
import { box, cylinder, DRONE, fixed, inWorld, ROVER } from "./worlds.js";

const MAST = fixed("mast", "5 0 3 0 0 0", cylinder(0.2, 6));
const HEDGE = fixed("hedge", "5 0 0.5 0 0 0", box("1 8 1"));
const ARCH = fixed("arch", "5 0 3 0 0 0", box("1 8 1"));

/** Does the script, and gives how far it swerved. */
function perform(content: string, vehicle: object, script: unknown[] = [{ go_to: [10, 0] }], settings = {}) {
  const { fleet, problems } = inWorld(content, { vehicles: { V: vehicle }, actions: { Act: script }, ...settings });
  expect(problems).toEqual([]);
  const world = rig(fleet);
  let asideM = 0;
  world.bodies.V.start(goal("Act"));
  world.run(120, () => ((asideM = Math.max(asideM, Math.abs(world.at("V").y))), world.results().length > 0));
  expect([world.results(), world.worst.trespass, world.incidents]).toMatchObject([
    [{ result: "success" }],
    undefined,
    [],
  ]);
  return { ...world, asideM };
}

describe("a world's shapes", () => {
  it.each([
    ["a drone round a mast", MAST, DRONE, 0.8],
    ["a drone round a mast, outdoors", MAST, { ...DRONE, outdoors: true }, 0.8],
    ["a drone over a hedge", HEDGE, DRONE, 0],
    ["a low drone round a hedge", HEDGE, { ...DRONE, cruise: 1.2 }, 4.6],
    ["a drone under an arch", ARCH, DRONE, 0],
    ["a high drone round an arch", ARCH, { ...DRONE, cruise: 2.2 }, 4.6],
    ["a rover round a hedge", HEDGE, ROVER, 4.55],
    ["a rover under an arch", ARCH, ROVER, 0],
  ])("send %s", (_, content, vehicle, asideM) => {
    const flown = perform(content, vehicle).asideM;
    expect(flown).toBeGreaterThanOrEqual(asideM - 0.05);
    expect(flown).toBeLessThan(1.3 * asideM + 0.05);
  });

  it("let a drone into a pen from above, and out again", () => {
    const sides = ["3 0 1 0 0 0", "7 0 1 0 0 0", "5 2 1 0 0 1.5708", "5 -2 1 0 0 1.5708"];
    const pen = sides.map((pose, i) => fixed(`side${i}`, pose, box("0.1 4 2"))).join("");
    const { at } = perform(pen, { ...DRONE, cruise: 3 }, [{ go_to: [5, 0, 1] }, { go_to: [10, 0, 1] }]);
    expect(at("V")).toMatchObject({ x: expect.closeTo(10, 0), z: expect.closeTo(1, 0) });
  });

  it("let a drone go over a tower that reaches into its layer, and come home", () => {
    const tower = fixed("tower", "8 0 2 0 0 0", box("2 2 4"));
    expect(perform(tower, { ...DRONE, outdoors: true }, [{ go_to: [8, 0, 5] }, "go_home"]).at("V").z).toBe(0);
  });

  it.each(["1 8 1", "6 40 1", "16 16 1"])("are not landed on: a drone over a box of %s goes aside", (size) => {
    const { at } = perform(fixed("roof", "12 0 0.5 0 0 0", box(size)), DRONE, [{ go_to: [12, 0] }, "land"]);
    expect(at("V").z).toBe(0);
  });

  it("are not landed on by a drone that has lost its agent", () => {
    const world = perform(HEDGE, DRONE, [{ go_to: [5, 0] }]);
    world.bodies.V.lease(0);
    world.run(40);
    expect([world.at("V").z, world.worst.trespass]).toEqual([0, undefined]);
  });

  it("cut a sweep's lanes short", () => {
    const areas = { Plot: { x: [2, 8], y: [-3, 3] } };
    perform(MAST, DRONE, [{ sweep: "Plot", spacing: 2 }], { areas });
  });

  it("are kept clear of on every route among them", () => {
    const random = randomFrom(3);
    const content = Array.from({ length: 40 }, (_, i) => {
      const pose = `${30 * random()} ${30 * random()} ${4 * random()} 0 0 ${3 * random()}`;
      return fixed(`m${i}`, pose, box(`${0.2 + 4 * random()} ${0.2 + 2 * random()} ${0.2 + 3 * random()}`));
    });
    const { vehicle } = inWorld(content.join(""));
    const router = new Router(vehicle);
    const points = Array.from({ length: 80 }, () => ({ x: 30 * random(), y: 30 * random(), z: 1 + 4 * random() }));
    const free = points.filter((it) => !forbidden(vehicle, it));
    const legs = free.slice(1).flatMap((to, i) => {
      const way = router.require(free[i], to);
      return way.map((end, j) => [way[j - 1] ?? free[i], end]);
    });
    const samples = legs.flatMap(([a, b]) => Array.from({ length: 100 }, (_, i) => between(a, b, i / 99)));
    expect(legs.length).toBeGreaterThan(1.5 * free.length);
    expect(samples.filter((it) => trespass(vehicle, it, 0.59))).toEqual([]);
  });
});

describe("the ground", () => {
  const solidsOf = (content: string, V: object) => {
    const { problems, extents } = inWorld(content, { vehicles: { V } });
    return [...problems, ...Object.keys(extents)];
  };
  const pad = (heightM: number) => fixed("pad", `0 0 ${heightM / 2} 0 0 0`, cylinder(1, heightM));

  it.each([DRONE, ROVER])("of a $kind includes its pad, and a high one if its home says so", (vehicle) => {
    expect(solidsOf(pad(0.2), vehicle)).toEqual([]);
    expect(solidsOf(pad(1), { ...vehicle, home: [0, 0, 1] })).toEqual([]);
    expect(inWorld(pad(1), { vehicles: { V: vehicle } }).diagnostics).toMatchObject([
      { message: `The home of "V" is inside the world's pad.`, suggestion: 'To stand on "pad", write [0, 0, 1].' },
    ]);
  });

  it("of a rover includes a bridge with ramps, but not its rail or a kerb", () => {
    const bridge = [
      fixed("up", "4 0 0.2 0 -0.1244 0", box("4.03 3 0.1")),
      fixed("deck", "8 0 0.45 0 0 0", box("4 3 0.1")),
      fixed("down", "12 0 0.2 0 0.1244 0", box("4.03 3 0.1")),
      fixed("rail", "8 1.4 0.9 0 0 0", box("4 0.1 0.8")),
      fixed("kerb", "8 5 0.05 0 0 0", box("4 0.2 0.1")),
    ].join("");
    expect(solidsOf(bridge, ROVER)).toEqual(["rail", "kerb"]);
  });
});

describe("check", () => {
  it("refuses a place in a shape, and a drone that would take off into one", () => {
    const actions = { Act: [{ go_to: [5.5, 0] }] };
    expect(inWorld(MAST, { vehicles: { V: DRONE }, actions }).problems).toEqual([
      expect.stringMatching(/^error: .*within 0.6 m of the world's mast/),
    ]);
    expect(inWorld(ARCH, { vehicles: { V: { ...DRONE, home: [5, 0], cruise: 5 } } }).problems).toEqual([
      `error: "V" would cruise at 5 m, with the world's arch between there and home.`,
    ]);
  });

  it("warns of a place that the shapes shut off", () => {
    const settings = { vehicles: { V: ROVER }, fence: { x: [-2, 12], y: [-4.8, 4.8] }, places: { Far: [10, 0] } };
    expect(inWorld(HEDGE, settings).problems).toEqual([
      expect.stringMatching(/cannot reach "Far": the way is 0.8 m wide/),
    ]);
  });
});

describe("a contact", () => {
  it("at the desk is an event, once, and the guard finds the vehicle out of bounds", () => {
    const wall = fixed("wall", "0 6 3 0 0 0", box("20 8 6"));
    const world = rig(
      inWorld(wall, { vehicles: { V: DRONE }, actions: { Act: [{ go_to: [1, 0] }, { hold: "1h" }] } }).fleet,
    );
    world.bodies.V.start(goal("Act"));
    world.run(5);
    const calm = world.field.inflict({ kind: "wind", drift: { x: 0, y: 4, z: 0 } });
    world.run(1.5);
    calm();
    world.run(10);
    expect(world.incidents).toMatchObject([{ kind: "contact", with: "wall" }, { kind: "fitness" }]);
    expect(world.results()).toMatchObject([{ result: "unable", because: "it is inside the world's wall" }]);
  });

  it("in Gazebo is not standing on something, and is one however long it lasts", () => {
    const fleet = fleetOf({ vehicles: { V: DRONE, Zoë: { ...ROVER, home: [5, 5] } } });
    const read = contactReader(fleet, fleet.vehicles.get("V"));
    const heard = (sec: number, name: string, z: number, up: number, feetM: number) => {
      const touch = { collision2: { name }, positions: [{ x: 1, y: 2, z }], normals: [{ x: 0, y: 0, z: up }] };
      return read({ header: { stamp: { sec, nanosec: 0 } }, contacts: [touch] }, feetM).map((it) => it.with);
    };
    expect(heard(0, "terrain::terrain::ground", 0, 1, -0.2)).toEqual([]);
    expect([1, 2, 3, 6].map((sec) => heard(sec, "mast::link::collision", 1.5, 0, 1.5))).toEqual([
      ["mast"],
      [],
      [],
      ["mast"],
    ]);
    expect(heard(7, "hall::link::ceiling", 2.12, 1, 2)).toEqual(["hall::ceiling"]);
    expect(heard(8, "ZoXebX::base_link::hull", 0.2, 1, 0.2)).toEqual(["Zoë"]);
  });

  it("is in the timeline and under the verdict", () => {
    const narrator = new Narrator(compileInline(missionFor({ vehicles: { V: DRONE } })).mission);
    const [line] = narrator.tell({ t: 3, agent: "V", kind: "contact", with: "mast", x: 4.8, y: 0, z: 1.5 });
    narrator.tell({ t: 9, agent: "V", kind: "finished", result: "success", because: "Goal succeeded" });
    expect(line).toMatch(/V +runs into mast at \(4.8, 0, 1.5\)$/);
    expect(narrator.conclude()).toEqual([
      "Goal succeeded at 0:09.00.",
      "  V ran into mast at (4.8, 0, 1.5), at 0:03.00.",
    ]);
  });
});

describe("a world made from a floor", () => {
  const pillar = (x, y) => (x >= 100 && x < 120 && y >= 20 && y < 40 ? 0 : 254);

  it("has the map's walls on their solid side, and the keep-out zones that bind everybody", () => {
    const keep_out = [{ x: [2, 3], y: [2, 3] }];
    const { vehicle, extents, problems } = inWorld(
      floorModels(roverOn(occupancy(160, 80, pillar), { keep_out }).fleet),
    );
    expect([problems, Object.keys(extents)]).toEqual([[], ["walls", "keep_out_1"]]);
    const isSolid = ([x, y]) => trespass(vehicle, { x, y, z: 1 }, 0) !== undefined;
    expect(
      [
        [5.02, 1.5],
        [5.5, 1.98],
        [-0.02, 2],
        [2.02, 2.5],
      ].map(isSolid),
    ).toEqual([true, true, true, true]);
    expect(
      [
        [4.98, 1.5],
        [5.5, 2.02],
        [0.02, 2],
        [1.98, 2.5],
      ].map(isSolid),
    ).toEqual([false, false, false, false]);
  });

  it("only paints a zone that some vehicle may enter, and adds nothing to a fleet's own world", () => {
    const vehicles = { V: DRONE, R: { ...ROVER, home: [5, 5], keep_out: [{ x: [2, 3], y: [2, 3] }] } };
    const models = floorModels(fleetOf({ vehicles }));
    expect([models.includes("<visual"), models.includes("<collision")]).toEqual([true, false]);
    expect(floorModels(inWorld("", { vehicles }).fleet)).toBe("");
  });
});
