import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, type TestContext } from "vitest";
import { ROOT } from "../support/compile.js";
import { bootCrazyflies } from "./crazyswarm2.js";
import { Site, within } from "./site.js";
import { gap, moving, type Sample, timeToStop } from "./track.js";

const FAR = [4, 0];
const down = (at: Sample) => at.z < 0.06 && !moving(at);

async function setUp(test: TestContext) {
  const site = await Site.open(test);
  const { server, terminal, drones } = await bootCrazyflies(site, { cf1: [0, 0] });
  site.plan({
    fence: { x: [-2, 6], y: [-2, 2] },
    ceiling: 2,
    vehicles: { Alpha: { driver: "crazyswarm2", namespace: "cf1", home: [0, 0] } },
    actions: { Visit: [{ go_to: FAR }, "land"] },
  });
  const [drone] = drones;
  const underWay = async () => {
    const start = await site.begin();
    await drone.until("was under way", ({ x }) => x > 1);
    return start;
  };
  const commands = () => server.output.match(/\[cf1\] (takeoff|go_to|land)\(/g).length;
  const piloted = () => within(60_000, async () => expect((await site.status("Alpha")).vehicle).toBe("piloted"), 500);
  /** Motion capture, which sees the drone `offM()` to the north of where the drone takes itself to be. */
  const capture = (offM: () => number) => {
    const tf = terminal.publisher("/tf", "tf2_msgs/msg/TFMessage");
    const frames = { header: { frame_id: "mocap" }, child_frame_id: "cf1_mocap" };
    return repeat(test, () => {
      const { x, y, z } = drone.now;
      tf({ transforms: [{ ...frames, transform: { translation: { x, y: y + offM(), z } } }] });
    });
  };
  await site.serve();
  return { site, server, terminal, drone, underWay, commands, piloted, capture };
}

/** Gives what ends it. */
function repeat(test: TestContext, send: () => void): () => void {
  const timer = setInterval(send, 50);
  test.onTestFinished(() => clearInterval(timer));
  return () => clearInterval(timer);
}

describe.concurrent("Crazyswarm2", () => {
  it("flies the shipped lab mission with two drones", async (test) => {
    const site = await Site.open(test);
    const homes = { cf1: [-1, 0], cf2: [1, 0] };
    const { drones } = await bootCrazyflies(site, homes);
    cpSync(join(ROOT, "recipes/lab"), site.folder, { recursive: true });
    const shipped = readFileSync(join(site.folder, "crazyflies.fleet.yaml"), "utf8");
    site.write("fleet.yaml", shipped.replaceAll("home:", "frame: { origin: start }, home:"));
    await site.serve();
    const start = await site.begin();
    expect(await start.exited, start.output).toBe(0);
    for (const [index, home] of Object.values(homes).entries()) {
      const { track, now } = drones[index];
      expect(Math.max(...track.map(({ x }) => Math.abs(x)))).toBeCloseTo(1.8, 1);
      expect(Math.max(...track.map(({ speed }) => speed))).toBeLessThan(0.55);
      expect([gap(now, home) < 0.1, down(now)]).toEqual([true, true]);
    }
  });

  it("hovers when `pause` exits, flies on after `resume`, and is down when `abort` exits", async (test) => {
    const { site, drone, underWay } = await setUp(test);
    await underWay();
    await site.must("pause");
    expect((await drone.watch(2000)).filter((at) => moving(at) || at.z < 0.9)).toEqual([]);
    await site.must("resume");
    await drone.until("flew on", ({ speed }) => speed > 0.1, 20_000);
    await site.must("abort");
    expect(drone.now.z).toBeLessThan(0.15);
  });

  it("stays down after the gamepad's Land button", async (test) => {
    const { terminal, drone, underWay, commands, piloted } = await setUp(test);
    const land = terminal.client("/all/land", "crazyflie_interfaces/srv/Land");
    await underWay();
    land({ height: 0, duration: { sec: 3, nanosec: 5e8 } });
    await drone.until("was coming down", ({ z }) => z < 0.95, 10_000);
    const sent = commands();
    await drone.until("had landed", down, 10_000);
    expect((await drone.watch(20_000)).filter((at) => !down(at))).toEqual([]);
    expect(commands()).toBe(sent);
    await piloted();
  });

  it.for([
    ["cmd_hover", "Hover"],
    ["cmd_position", "Position"],
    ["cmd_velocity_world", "VelocityWorld"],
  ])(
    "leaves the drone to a stream on %s, and to the silence after it, until it is released",
    async ([topic, type], test) => {
      const { site, terminal, drone, underWay, commands, piloted } = await setUp(test);
      const publish = terminal.publisher(`/cf1/${topic}`, `crazyflie_interfaces/msg/${type}`);
      await underWay();
      const letGo = repeat(test, () => publish({}));
      await sleep(500);
      const sent = commands();
      await piloted();
      const refused = await site.run("release", "Alpha");
      expect([refused.status, refused.output]).toEqual([1, expect.stringContaining("still sending it setpoints")]);
      letGo();
      // The simulator ignores these setpoints, and flies out the leg that it had.
      await drone.until("hovered", (at) => !moving(at));
      await sleep(5000);
      await piloted();
      expect(commands()).toBe(sent);
      await site.must("release", "Alpha");
      await site.must("abort");
      expect(drone.now.z).toBeLessThan(0.15);
    },
  );

  it("is braking within 1 s of its guard's death, and the next guard finishes the mission", async (test) => {
    const { site, drone, underWay } = await setUp(test);
    const start = await underWay();
    const kill = () => site.signal("vehicle", "Alpha");
    const cruisingMps = drone.now.speed;
    expect(await timeToStop(test, drone, kill, ({ speed }) => speed < cruisingMps / 2)).toBeLessThan(1000);
    expect(await start.exited, start.output).toBe(0);
    expect([gap(drone.now, FAR) < 0.1, down(drone.now)]).toEqual([true, true]);
  });

  it("is told to stop within 1 s of its guard's freeze, and flies on when that wakes", async (test) => {
    const { site, server, drone, underWay } = await setUp(test);
    const start = await underWay();
    const freeze = () => site.signal("vehicle", "Alpha", "SIGSTOP");
    const [cruisingMps, heard] = [drone.now.speed, server.output.length];
    await Promise.all([
      timeToStop(test, drone, freeze, ({ speed }) => speed < cruisingMps / 2),
      timeToStop(test, drone, freeze),
      within(1000, () => expect(server.output.slice(heard)).toContain("relative=1"), 20),
    ]);
    expect(drone.now.x).toBeLessThan(2.2);
    site.signal("vehicle", "Alpha", "SIGCONT");
    expect(await start.exited, start.output).toBe(0);
    expect(server.output.match(/takeoff\(/g)).toHaveLength(1);
    expect([gap(drone.now, FAR) < 0.1, down(drone.now)]).toEqual([true, true]);
  });

  it("takes off only once when its guard freezes as it does so", async (test) => {
    const { site, server, drone } = await setUp(test);
    const start = await site.begin();
    await within(30_000, () => expect(server.output).toContain("[cf1] takeoff("), 20);
    site.signal("vehicle", "Alpha", "SIGSTOP");
    await drone.until("was in the air", ({ z }) => z > 0.3);
    site.signal("vehicle", "Alpha", "SIGCONT");
    expect(await start.exited, start.output).toBe(0);
    expect(server.output.match(/takeoff\(/g)).toHaveLength(1);
    expect([gap(drone.now, FAR) < 0.1, down(drone.now)]).toEqual([true, true]);
  });

  it("fails preflight, and lands in flight, when its estimate parts from motion capture", async (test) => {
    const { site, drone, underWay, capture } = await setUp(test);
    let offM = 0.2;
    capture(() => offM);
    const refused = async () =>
      expect((await site.run("preflight")).output).toContain("0.20 m from motion capture. Check");
    await within(30_000, refused, 1000);
    offM = 0;
    await underWay();
    offM = 0.5;
    const landed = await drone.until("had landed", down, 15_000);
    expect(landed.x).toBeLessThan(2);
  });

  it("lands when motion capture loses it, although its estimate keeps coming", async (test) => {
    const { drone, underWay, capture } = await setUp(test);
    const blind = capture(() => 0);
    await underWay();
    blind();
    const landed = await drone.until("had landed", down, 15_000);
    expect(landed.x).toBeLessThan(2);
  });
});
