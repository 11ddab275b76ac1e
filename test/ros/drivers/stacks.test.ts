/** What is particular to one stack or another. */
import { setTimeout as sleep } from "node:timers/promises";
import { lastValueFrom } from "rxjs";
import { describe, expect, it } from "vitest";
import { realClock } from "../../../src/agent/clock.js";
import { installedInterfaces } from "../../../src/ros/definitions.js";
import { stackOf } from "../../../src/ros/drivers/index.js";
import { RELIABLE } from "../../../src/ros/node.js";
import { compileFolder } from "../../support/compile.js";
import { soon } from "../support.js";
import { atRest, distance, has, Lab } from "./lab.js";
import { ORIGIN, OUTDOORS, patient, STACKS } from "./stacks.js";
import { onEarth } from "./stand-ins/flight-controller.js";

const site = { origin: ORIGIN, fence: { x: [-60, 60], y: [-60, 60] }, ceiling: 20 };

async function setUp(test, title: string, actions: object, more = {}, at = [0, 0, 0]) {
  const { settings, start } = STACKS.find((stack) => stack.title === title);
  const lab = new Lab(test);
  lab.plan({ ...site, vehicles: { robot: { ...patient(settings), home: [0, 0], idle: "10min", ...more } }, actions });
  const stack = await start(lab, "robot", at);
  return { lab, ...stack, ...(await lab.vehicle("robot")) };
}

const runs = (title: string) => STACKS.find((stack) => stack.title === title).runs;

describe.concurrent("an autopilot (needs ROS 2, px4_msgs and mavros_msgs)", () => {
  it.skipIf(!has("px4_msgs"))("brings two PX4s that were switched on 30 m apart to the same place", async (test) => {
    const lab = new Lab(test);
    const px4 = (system, home) => ({
      ...patient(OUTDOORS),
      cruise: undefined,
      limits: { speed: 5, climb: 3, acceleration: 4 },
      driver: { name: "px4", system },
      home,
      idle: "10min",
    });
    const mast = [4, 25];
    lab.plan({
      ...site,
      ceiling: 30,
      places: { Mast: onEarth(mast) },
      vehicles: { alpha: px4(1, [-15, 0]), bravo: px4(2, [15, 0]) },
      actions: { Meeting: [{ go_to: "Mast" }] },
    });
    // Neither stands quite where the fleet file expects it.
    const crafts = await Promise.all(
      [["alpha", 1, [-14, 2, 0]] as const, ["bravo", 2, [16, 2, 0]] as const].map(async ([name, system, at]) => {
        const { craft } = await lab.standIn("px4", name, [...at], { system });
        await (await lab.vehicle(name)).does("Meeting");
        return craft;
      }),
    );
    const [alpha, bravo] = await Promise.all(crafts.map(atRest));
    expect(distance(alpha, mast)).toBeLessThan(0.1);
    expect(distance(bravo, mast)).toBeLessThan(0.1);
    expect(Math.abs(alpha[2] - bravo[2])).toBeGreaterThan(3);
    lab.expectNoFaults();
  });

  for (const title of ["px4", "mavros, on px4"]) {
    it.skipIf(!runs(title))(
      `${title} stays put, and still finds home, when its estimator takes a new origin`,
      async (test) => {
        const { lab, craft, tell, does } = await setUp(test, title, {
          Going: [{ go_to: [4, 2] }],
          Homing: ["go_home"],
        });
        await does("Going");
        const before = await atRest(craft);
        tell("moveOrigin");
        await sleep(2000);
        expect(distance(await atRest(craft), before)).toBeLessThan(0.2);
        await does("Homing");
        expect(distance(craft.at, [0, 0, 0])).toBeLessThan(0.5);
        expect(craft.armed).toBe(false);
        lab.expectNoFaults();
      },
    );
  }
});

describe.concurrent("a drone's stack (needs ROS 2 and that stack's packages)", () => {
  for (const title of ["crazyswarm2", "aerostack2", "mavros, on px4", "px4"]) {
    it.skipIf(!runs(title))(`${title} survives suspension in take-off and landing, and flies again`, async (test) => {
      const actions = { Rising: [{ take_off: 2.5 }], Landing: ["land"] };
      const { lab, craft, body, begin, does } = await setUp(test, title, actions);
      for (const [action, reached] of [["Rising", (z) => z > 0.5] as const, ["Landing", (z) => z < 2.2] as const]) {
        const attempt = begin(action);
        await soon(() => expect(reached(craft.at[2])).toBe(true));
        body.suspend(attempt.goal);
        await atRest(craft);
        body.resume(attempt.goal);
        expect(await attempt.ended()).toMatchObject({ result: "success" });
        expect(Math.abs(craft.at[2] - (action === "Rising" ? 2.5 : 0))).toBeLessThan(0.45);
      }
      await soon(() => expect(craft.armed).toBe(false));
      await does("Rising");
      lab.expectNoFaults();
    });

    it.skipIf(!runs(title))(`${title} cuts the motors in the air`, async (test) => {
      const { lab, craft, driver } = await bareDriver(test, title);
      await new Promise((complete, error) => driver.takeOff(1.5).subscribe({ complete: () => complete(0), error }));
      driver.cutMotors();
      driver.release();
      await soon(() => expect([craft.armed, craft.at[2]]).toEqual([false, 0]));
      expect(craft.mode).not.toMatch(/LAND/);
      lab.expectNoFaults();
    });
  }

  it.skipIf(!runs("crazyswarm2")).for([
    ["hold", 0],
    ["land", 0],
    ["goTo", 1],
  ] as const)("sends no go_to for %s to a Crazyflie that ignored its take-off", async ([next, heightM], test) => {
    const { lab, craft, driver } = await bareDriver(test, "crazyswarm2");
    const rising = driver.takeOff(1).subscribe();
    // Its motors are still starting.
    await soon(() => expect(driver.airborne()).toBe(true));
    rising.unsubscribe();
    await lastValueFrom(driver[next]({ x: 0, y: 0, z: 1 }, 0.5), { defaultValue: undefined });
    expect((await atRest(craft))[2]).toBeCloseTo(heightM, 1);
    expect(craft.armed).toBe(heightM > 0);
    lab.expectNoFaults();
  });

  it.skipIf(!runs("crazyswarm2"))("does not take a Crazyflie's leg straight down for a landing", async (test) => {
    const { lab, craft, driver } = await bareDriver(test, "crazyswarm2");
    await lastValueFrom(driver.takeOff(2), { defaultValue: undefined });
    const leg = driver.goTo({ x: 0, y: 0, z: 1 }, 0.5).subscribe();
    await soon(() => expect(craft.at[2]).toBeLessThan(1.7));
    leg.unsubscribe();
    // It then knows of no plan, as after a watchdog's stop or a restart.
    driver.release("nobody");
    await lastValueFrom(driver.hold(), { defaultValue: undefined });
    expect((await atRest(craft))[2]).toBeGreaterThan(0.8);
    lab.expectNoFaults();
  });

  it.skipIf(!runs("crazyswarm2"))("takes a Crazyflie up again when its server comes back", async (test) => {
    const actions = { Going: [{ go_to: [6, 0] }], Landing: ["land"] };
    const { lab, craft, child, begin, does, fit } = await setUp(test, "crazyswarm2", actions);
    const going = begin("Going");
    await soon(() => expect(craft.at[0]).toBeGreaterThan(0.5));
    child.kill("SIGKILL");
    expect(await going.ended()).toMatchObject({ result: "unable" });
    const again = await lab.standIn("crazyswarm2", "robot", craft.at);
    await fit();
    await does("Landing");
    await soon(() => expect([again.craft.armed, again.craft.at[2]]).toEqual([false, 0]));
  });
});

describe.skipIf(!runs("aerostack2")).concurrent("Aerostack2 (needs ROS 2 and as2_msgs)", () => {
  const actions = { Going: [{ go_to: [8, 0] }], Rising: [{ take_off: 1 }] };

  it("stops a take-off that would never end", async (test) => {
    const { craft, tell, begin } = await setUp(test, "aerostack2", actions);
    tell("overshoot");
    expect(await begin("Rising").ended()).toMatchObject({ result: "unable" });
    expect((await atRest(craft))[2]).toBeLessThan(1.8);
    expect(craft.faults).toEqual(["cancelled a take-off"]);
  });

  it("stays down after a pilot's landing, which leaves it FLYING, and flies again once released", async (test) => {
    const { lab, craft, tell, begin, does, fit } = await setUp(test, "aerostack2", actions);
    const going = begin("Going");
    await soon(() => expect(craft.at[0]).toBeGreaterThan(0.5));
    tell("pilotLands");
    expect(await going.ended()).toMatchObject({ result: "unable", because: expect.stringMatching(/pilot/) });
    await soon(() => expect(craft.armed).toBe(false));
    expect(await begin("Rising").ended()).toMatchObject({ result: "unable" });
    expect([(await atRest(craft))[2], craft.armed]).toEqual([0, false]);
    await lab.release("robot");
    await fit();
    await does("Rising");
    expect(craft.at[2]).toBeCloseTo(1, 0);
    lab.expectNoFaults();
  });
});

describe.skipIf(!has("geometry_msgs")).concurrent("cmd_vel (needs ROS 2)", () => {
  const actions = { Going: [{ go_to: [6, 0] }] };

  it("still stops a stamped base whose clock is stepped while it drives", async (test) => {
    const { craft, tell, begin } = await setUp(test, "cmd_vel, on a rover", actions);
    const going = begin("Going");
    await soon(() => expect(craft.at[0]).toBeGreaterThan(1));
    tell("stepClock", 3_600_000);
    expect(await going.ended()).toMatchObject({ result: "success" });
    expect(distance(await atRest(craft), [6, 0])).toBeLessThan(0.3);
  });

  it("gives way to a joystick on another input of its multiplexer", async (test) => {
    const { lab, craft, begin } = await setUp(test, "cmd_vel, on a rover", actions);
    const type = "geometry_msgs/msg/TwistStamped";
    const mux = await lab.node("/robot", "twist_mux");
    for (const name of ["cmd_vel", "joy_vel"]) mux.listen({ name, type, qos: RELIABLE }).subscribe();
    const joystick = (await lab.node("/robot")).publisher({ name: "joy_vel", type, qos: RELIABLE });
    const going = begin("Going");
    await soon(() => expect(craft.at[0]).toBeGreaterThan(0.5));
    await soon(() => {
      joystick.publish({ twist: { linear: { x: -0.2 } } });
      expect(going.result()).toMatchObject({ result: "unable", because: "somebody else is sending it velocities" });
    });
  });
});

describe.skipIf(!runs("nav2")).concurrent("Nav2 (needs ROS 2 and nav2_msgs)", () => {
  it("is unable when the navigator gives up", async (test) => {
    const { craft, tell, begin } = await setUp(test, "nav2", { Going: [{ go_to: [12, 0] }] });
    const going = begin("Going");
    await soon(() => expect(craft.at[0]).toBeGreaterThan(0.5));
    tell("giveUp");
    expect(await going.ended()).toMatchObject({ result: "unable", because: "Nav2 could not get there" });
  });

  it("is unable when Nav2 keeps the goal and the rover stands still", { timeout: 240_000 }, async (test) => {
    const { craft, tell, begin } = await setUp(test, "nav2", { Going: [{ go_to: [12, 0] }] });
    const going = begin("Going");
    await soon(() => expect(craft.at[0]).toBeGreaterThan(0.5));
    tell("wedge");
    expect(await going.ended()).toMatchObject({ result: "unable", because: "it has been stuck for 60 s" });
  });

  it("reads a battery that counts to 100, in a map whose origin is not the site's", async (test) => {
    const frame = { origin: { x: 10, y: 5, yaw: "90deg" } };
    const { craft, tell, body, does } = await setUp(
      test,
      "nav2",
      { Going: [{ go_to: [9, 7] }] },
      { frame, home: [10, 5] },
    );
    await does("Going");
    expect(distance(craft.at, [2, 1])).toBeLessThan(0.3);
    tell("percent", 5);
    await soon(() => expect(body.problem()).toMatch(/battery is down to 5%/));
  });
});

describe.skipIf(!has("geometry_msgs")).concurrent("a pose from any topic (needs ROS 2)", () => {
  const [translation, rotation] = [
    { x: 1000, y: 2000, z: 0 },
    { x: 0, y: 0, z: 1, w: 0 },
  ];
  it.for([
    ["geometry_msgs/TransformStamped", undefined, { transform: { translation, rotation } }],
    ["geometry_msgs/Pose2D", undefined, { x: 1000, y: 2000, theta: Math.PI }],
    ["geometry_msgs/PoseArray", "poses[1]", { poses: [{}, { position: translation, orientation: rotation }] }],
  ] as const)("reads %s, in millimetres", async ([type, field, message], test) => {
    const more = { pose: { topic: "/mocap", type, field }, frame: { unit: "mm" } };
    const { node, driver } = await bareDriver(test, "cmd_vel, on a rover", more);
    const mocap = node.publisher({ name: "/mocap", type: type.replace("/", "/msg/"), qos: RELIABLE });
    await soon(() => {
      mocap.publish(message);
      expect(driver.pose()).toMatchObject({ x: 1, y: 2, z: 0 });
    });
    expect(Math.abs(driver.pose().yawRad)).toBeCloseTo(Math.PI);
  });
});

/** The driver alone, in this process. */
async function bareDriver(test, title: string, more = {}) {
  const { settings, start } = STACKS.find((stack) => stack.title === title);
  const lab = new Lab(test);
  lab.plan({ ...site, vehicles: { robot: { ...patient(settings), home: [0, 0], ...more } }, actions: { Idling: [] } });
  const { craft } = await start(lab, "robot");
  const { origin, vehicles } = compileFolder(lab.folder, { fleet: "fleet.yaml" }).fleet;
  const [node, vehicle] = [await lab.node("/robot"), vehicles.get("robot")];
  const driver = (await stackOf(vehicle, installedInterfaces())).open({ node, vehicle, origin, clock: realClock() });
  if (!vehicle.pose.topic) await soon(() => expect(driver.pose()).toBeDefined());
  return { lab, craft, node, driver };
}
