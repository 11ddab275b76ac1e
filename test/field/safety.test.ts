import { describe, expect, it } from "vitest";
import { fleetOf, goal, rig } from "./rig.js";

const act = goal("Act");
const fence = { x: [-5, 60], y: [-5, 5] };

function underWay(settings = {}, script: unknown = [{ go_to: [50, 0] }, { hold: "1h" }]) {
  const world = rig(
    fleetOf({ fence, vehicles: { V: { kind: "drone", home: [0, 0], ...settings } }, actions: { Act: script } }),
  );
  world.bodies.V.start(act);
  world.run(12);
  return { ...world, body: world.bodies.V, model: world.field.models.get("V") };
}

describe("the guard", () => {
  it("holds when the lease lapses, and indoors then lands on the spot", () => {
    const world = underWay();
    world.body.lease(500);
    world.run(3);
    expect(world.reports).toEqual([{ kind: "halted", goal: "Act", agent: "V", atMs: 12_500 }]);
    expect(world.incidents).toEqual([{ kind: "guarded", action: "Act", step: "Goal/Act" }]);
    const held = world.at("V");
    expect(held.z).toBeCloseTo(1.5, 1);
    world.run(15);
    expect(world.at("V")).toMatchObject({ x: expect.closeTo(held.x, 0.5), z: 0 });
  });

  it("responds in the same way when the agent suspended the goal before the lease ran out", () => {
    const world = underWay();
    world.body.lease(500);
    world.body.suspend(act);
    world.run(12);
    expect([world.reports, world.at("V").z, world.at("V").x > 10]).toEqual([[], 0, true]);
  });

  it("stays where it is for as long as its goal is suspended and its lease is renewed", () => {
    const world = underWay();
    world.body.lease(0);
    world.run(3);
    const { x } = world.at("V");
    world.body.lease(1e6);
    world.run(120);
    expect(world.at("V")).toMatchObject({ x: expect.closeTo(x, 1), z: expect.closeTo(1.5, 1) });
  });

  it("lands on the spot when told to, outdoors too", () => {
    const world = underWay({ outdoors: true });
    world.body.land();
    world.run(6);
    expect([world.at("V").z, world.at("V").x > 10]).toEqual([0, true]);
  });

  it("returns home outdoors", () => {
    const world = underWay({ outdoors: true });
    world.body.lease(0);
    world.run(45);
    expect(world.at("V")).toMatchObject({ x: expect.closeTo(0, 0.5), z: 0 });
  });

  it("stays halted when a lease comes back, until the goal is resumed, from the ground if need be", () => {
    const world = underWay({}, [{ go_to: [50, 0] }]);
    world.body.lease(0);
    world.run(20);
    const { x } = world.at("V");
    world.body.lease(1e6);
    world.run(5);
    expect(world.at("V").x).toBe(x);
    world.body.resume(act);
    expect(world.finish()).toMatchObject([{ result: "success" }]);
  });

  it("does not start a goal without a lease", () => {
    const world = rig(
      fleetOf({ vehicles: { V: { kind: "rover", home: [0, 0] } }, actions: { Act: [{ go_to: [5, 0] }] } }),
    );
    world.bodies.V.lease(0);
    world.bodies.V.start(act);
    world.run(5);
    expect([world.reports.map(({ kind }) => kind), world.at("V").x]).toEqual([["halted"], 0]);
  });

  it("answers an adoption with the goal halted, its result, or that it is gone", () => {
    const world = underWay({}, [{ go_to: [20, 0] }]);
    world.body.adopt(act);
    world.body.resume(act);
    world.finish();
    world.body.adopt(act);
    world.body.adopt({ ...act, id: "Another" });
    expect(world.reports.map((report) => report.result ?? report.kind)).toEqual([
      "halted",
      "success",
      "success",
      "gone",
    ]);
  });

  it("forgets its goals when killed, and works again once leased", () => {
    const world = underWay({}, [{ go_to: [20, 0] }]);
    world.body.kill();
    const dead = world.at("V");
    world.run(5);
    expect(world.at("V")).toMatchObject({ x: dead.x, z: 0 });
    world.body.lease(1e6);
    world.body.adopt(act);
    world.body.start(act);
    expect(world.finish(2).map(({ result }) => result)).toEqual(["gone", "success"]);
  });
});

describe("the battery", () => {
  it("hands the role over first, and gets home with its reserve", () => {
    const world = underWay({ battery: { lasts: "5min" } });
    world.run(600, () => !world.field.busy());
    expect(world.reports).toMatchObject([
      { kind: "fitness", fit: false, because: expect.stringContaining("battery") },
      { kind: "result", result: "unable" },
    ]);
    expect(world.at("V")).toMatchObject({ x: expect.closeTo(0, 0.5), z: 0 });
    expect(world.field.status("V").battery).toBeGreaterThan(0.2);
    expect(world.field.status("V").battery).toBeLessThan(0.35);
  });

  it("is fit again once charged", () => {
    const world = underWay({ battery: { lasts: "5min", recharge: "10min" } });
    world.run(1200, () => !world.field.busy());
    expect(world.reports.at(-1)).toMatchObject({ kind: "fitness", fit: true });
  });

  it("refuses to take off on a low battery", () => {
    const world = underWay({ battery: { charge: "15%" } });
    expect(world.results()).toMatchObject([{ result: "unable", because: "its battery is down to 15%" }]);
    expect(world.at("V").z).toBe(0);
  });

  it("brings down even a drone that is told to hold for ever on a lost link", () => {
    const world = underWay({ battery: { lasts: "3min" }, lost_link: { then: "hold" } });
    world.body.lease(0);
    world.run(300);
    expect([world.model.fell, world.at("V").z]).toEqual([false, 0]);
  });
});

describe("tracking, the fence and the pilot", () => {
  it("lands a drone that has lost its pose, and is fit again once the pose is back", () => {
    const world = underWay();
    const { x } = world.at("V");
    world.model.track(false);
    world.run(15);
    expect(world.results()).toMatchObject([{ result: "unable", because: "its pose has stopped coming" }]);
    expect(world.at("V").z).toBe(0);
    expect(world.at("V").x - x).toBeLessThan(2.5);
    world.model.track(true);
    world.run(1);
    expect(world.reports.at(-1)).toMatchObject({ kind: "fitness", fit: true });
  });

  it("stops a rover that has lost its pose", () => {
    const world = underWay({ kind: "rover" });
    world.model.track(false);
    world.run(3);
    const { x } = world.at("V");
    world.run(10);
    expect([world.at("V").x, world.results()[0].result]).toEqual([x, "unable"]);
  });

  it("does not let a vehicle that is driven blind run on past its target", () => {
    const world = underWay({ kind: "rover", pose: { timeout: "20s" } }, [{ go_to: [8, 0] }]);
    world.model.track(false);
    world.run(30);
    expect(world.at("V").x).toBeLessThan(8.2);
  });

  it("never fights a pilot", () => {
    const world = underWay();
    world.field.inflict({ kind: "pilot", agent: "V", offset: { x: 0, y: 20, z: 0 }, forMs: 60_000 });
    expect(world.results()).toMatchObject([{ result: "unable", because: "a pilot has taken over" }]);
    world.body.start(act);
    world.run(30);
    expect(world.at("V")).toMatchObject({ y: expect.closeTo(20, 0), z: expect.closeTo(1.5, 1) });
  });

  it("lands a drone that is handed back outside the fence, and keeps it down", () => {
    const world = underWay();
    const handBack = world.field.inflict({ kind: "pilot", agent: "V", offset: { x: 0, y: 9, z: 0 }, forMs: 10_000 });
    world.run(10);
    expect(world.at("V").z).toBeGreaterThan(1);
    handBack();
    world.run(10);
    world.body.start(act);
    world.run(5);
    expect(world.at("V").z).toBe(0);
    expect(world.results().at(-1)).toMatchObject({ result: "unable", because: "it is outside the fence" });
  });
});
