import { describe, expect, it } from "vitest";
import { fleetOf, goal, rig } from "./rig.js";

const near = (x: number, y: number, z: number) => ({
  x: expect.closeTo(x, 0.4),
  y: expect.closeTo(y, 0.4),
  z: expect.closeTo(z, 0.4),
});
const one = (kind: string, script, more = {}, site = {}) =>
  rig(
    fleetOf({
      vehicles: { V: { kind, home: [0, 0], ...more } },
      actions: { Act: script, Other: [{ go_to: [0, -6] }] },
      ...site,
    }),
  );
const [act, other] = [goal("Act"), goal("Other")];

describe("motions", () => {
  it("flies a script in order: take off, go to, hold, go home", () => {
    const world = one("drone", [{ take_off: 2 }, { go_to: [6, 8, 3] }, { hold: "4s" }, "go_home"]);
    world.bodies.V.start(act);
    world.run(3.5);
    expect(world.at("V")).toMatchObject(near(0, 0, 2));
    world.run(11);
    expect(world.at("V")).toMatchObject(near(6, 8, 3));
    expect(world.finish()).toMatchObject([{ result: "success" }]);
    expect(world.at("V")).toMatchObject({ ...near(0, 0, 0), z: 0 });
  });

  it("keeps to the speed limit, and to a slower speed that the script asks for", () => {
    for (const [script, limit] of [
      [[{ go_to: [30, 0] }], 1.5],
      [[{ go_to: [30, 0], speed: 0.5 }], 0.5],
    ] as const) {
      const world = one("drone", script);
      world.bodies.V.start(act);
      world.finish();
      expect(world.worst.speedMps).toBeCloseTo(limit, 2);
    }
  });

  it("turns a rover towards its way, and then to face as the place says", () => {
    const world = one("rover", [{ go_to: { x: -4, y: 0, yaw: "-90deg" } }]);
    world.bodies.V.start(act);
    let strayM = 0;
    world.run(60, () => ((strayM = Math.max(strayM, Math.abs(world.at("V").y))), world.results().length > 0));
    expect(world.at("V")).toMatchObject({ ...near(-4, 0, 0), yawRad: expect.closeTo(-Math.PI / 2, 0.5) });
    expect(strayM).toBeLessThan(0.2);
  });

  it("goes round a keep-out zone and the inner corner of a fence", () => {
    const fence = {
      corners: [
        [-2, -8],
        [12, -8],
        [12, 12],
        [8, 12],
        [8, 2],
        [-2, 2],
      ],
    };
    for (const kind of ["drone", "rover"]) {
      const world = one(kind, [{ go_to: [10, 10] }], {}, { fence, keep_out: [{ x: [3, 5], y: [-4, 3] }] });
      world.bodies.V.start(act);
      expect(world.finish()).toMatchObject([{ result: "success" }]);
      expect(world.worst.trespass).toBeUndefined();
    }
  });

  it("is unable, and does not leave the ground, when keep-out zones leave no way", () => {
    const site = { fence: { x: [-2, 12], y: [-8, 2] }, keep_out: [{ x: [3, 5], y: [-9, 3] }] };
    const world = one("drone", [{ go_to: [10, 0] }], {}, site);
    world.bodies.V.start(act);
    expect(world.finish()).toMatchObject([{ result: "unable", because: expect.stringContaining("no way"), atMs: 0 }]);
  });

  it("stops within the fleet's stopping time when suspended or cancelled", () => {
    for (const kind of ["drone", "rover"]) {
      const fleet = fleetOf({ vehicles: { V: { kind, home: [0, 0] } }, actions: { Act: [{ go_to: [40, 0] }] } });
      const world = rig(fleet);
      world.bodies.V.start(act);
      world.run(10);
      world.bodies.V.cancel(act);
      world.run(fleet.stoppingMs / 1000);
      const { x } = world.at("V");
      world.run(5);
      expect(Math.abs(world.at("V").x - x)).toBeLessThan(0.25);
      expect(world.results()).toEqual([]);
    }
  });

  it("counts only running time in a wait", () => {
    const world = one("rover", [{ wait: "10s" }]);
    world.bodies.V.start(act);
    world.run(4);
    world.bodies.V.suspend(act);
    world.run(20);
    world.bodies.V.resume(act);
    expect(world.finish()).toMatchObject([{ result: "success", atMs: 30_000 }]);
  });

  it("goes back to where it left a path, and does not repeat what it has passed", () => {
    const world = one("drone", [
      {
        follow: [
          [5, 0],
          [5, 20],
        ],
      },
    ]);
    const { V } = world.bodies;
    V.start(act);
    world.run(60, () => world.at("V").y > 10);
    V.suspend(act);
    V.start(other);
    world.finish();
    V.resume(act);
    let joinedAtY = NaN;
    world.run(60, () => world.at("V").x > 4.9 && !!(joinedAtY = world.at("V").y));
    expect(joinedAtY).toBeCloseTo(10, -0.3);
    expect(world.finish(2)[1]).toMatchObject({ goal: "Act", result: "success" });
  });

  it("returns to the spot of a suspended hold", () => {
    const world = one("drone", [{ go_to: [5, 0] }, { hold: "20s" }]);
    const { V } = world.bodies;
    V.start(act);
    world.run(15);
    V.suspend(act);
    V.start(other);
    world.finish();
    V.resume(act);
    world.finish(2);
    expect(world.at("V")).toMatchObject(near(5, 0, 1.5));
  });

  it("sends an idle drone home to land, and then costs nothing", () => {
    const world = one("drone", [{ go_to: [5, 5] }]);
    world.bodies.V.start(act);
    world.finish();
    expect(world.field.busy()).toBe(true);
    world.run(30);
    expect(world.at("V")).toMatchObject({ ...near(0, 0, 0), z: 0 });
    expect(world.field.busy()).toBe(false);
    const { turns } = world.clock;
    world.clock.run(3_600_000);
    expect(world.clock.turns).toBe(turns);
  });
});

describe("events in a script", () => {
  const sensing = {
    sensors: [{ topic: "smoke", senses: "smoke", range: 5 }],
    monitors: { Smoke: { topic: "smoke", below: 3 } },
  };
  const smokeAt = (at: number[]) => ({ things: { Plume: { kind: "smoke", at } } });
  const scouting = { do: [{ go_to: [20, 0] }], on: { Smoke: { do: ["go_home"], result: "failure" } } };

  it("turns back and fails on the event", () => {
    const world = one("drone", scouting, sensing, smokeAt([10, 0, 1.5]));
    world.bodies.V.start(act);
    expect(world.finish()).toMatchObject([{ result: "failure", because: "it perceived Smoke" }]);
    expect(world.reports[0]).toMatchObject({ kind: "percept", event: "Smoke" });
    expect(world.at("V")).toMatchObject(near(0, 0, 0));
  });

  it("carries on when the thing is out of range", () => {
    const world = one("drone", scouting, sensing, smokeAt([10, 4, 1.5]));
    world.bodies.V.start(act);
    world.finish();
    expect(world.reports).toMatchObject([{ kind: "result", result: "success" }]);
  });

  it("does not set out when the event already holds, and says so again", () => {
    const world = one("drone", scouting, sensing, smokeAt([1, 0, 0]));
    world.bodies.V.start(act);
    expect(world.reports).toEqual(expect.arrayContaining([expect.objectContaining({ result: "failure", atMs: 0 })]));
    expect(world.reports).toEqual(expect.arrayContaining([expect.objectContaining({ event: "Smoke" })]));
    world.run(5);
    expect(world.at("V").z).toBe(0);
  });

  it("does not count a parked vehicle that waits for an event as busy", () => {
    const world = one("rover", [{ wait_for: "Smoke" }], sensing);
    world.bodies.V.start(act);
    world.run(5);
    expect([world.results(), world.field.busy()]).toEqual([[], false]);
  });
});
