/** A real guard and its watchdog, with a base that would obey its last command for ever. */
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, onTestFinished } from "vitest";
import { RELIABLE } from "../../src/ros/node.js";
import { has, Lab } from "./drivers/lab.js";
import { patient, STACKS } from "./drivers/stacks.js";
import { roverSite } from "./rover.js";
import { childrenOf, noRos, soon, startMuster } from "./support.js";

function isAlive(pid: number) {
  try {
    return !/^State:\s+Z/m.test(readFileSync(`/proc/${pid}/status`, "utf8"));
  } catch {
    return false;
  }
}

async function driving() {
  const site = await roverSite(14);
  site.node.publisher({ name: "bumper", type: "std_msgs/msg/Bool", qos: RELIABLE });
  site.node.serve({ name: "beep", type: "std_srvs/srv/Trigger" }, () => ({ success: true, message: "" }));
  const operate = async (...args: string[]) => {
    const run = startMuster([...args, "--timeout", "40s"], site.folder);
    return { status: await run.exited, output: run.output };
  };
  const [guard, agent] = [site.startVehicle(), site.startAgent()];
  const started = await operate("start", "--detach");
  expect(started).toMatchObject({ status: 0, output: expect.stringMatching(/watchdog +ok/) });
  await soon(() => expect(site.base.speed).toBeGreaterThan(0.9));
  const [watchdog] = childrenOf(guard.pid);
  onTestFinished(() => void (isAlive(watchdog) && process.kill(watchdog, "SIGKILL")));
  const stopAfter = async (signal: string) => {
    const fromMs = performance.now();
    guard.kill(signal);
    await soon(() => expect(site.base.speed).toBe(0), 5000);
    return Math.round(performance.now() - fromMs);
  };
  const status = async () => JSON.parse(/^{.*/m.exec((await operate("status", "--json")).output)[0]);
  return { ...site, guard, agent, watchdog, operate, status, stopAfter };
}

describe.skipIf(noRos)("a guard's watchdog (needs ROS 2)", () => {
  it("stops the vehicle within 1 s of kill -9, and the next guard awaits a release", async ({ annotate }) => {
    const { base, agent, watchdog, operate, status, stopAfter, startVehicle } = await driving();
    const tookMs = await stopAfter("SIGKILL");
    await annotate(`Stopped after ${tookMs} ms`);
    expect(tookMs).toBeLessThan(1000);
    await soon(() => expect(isAlive(watchdog)).toBe(false));
    expect(base.speed).toBe(0);
    const stoppedAt = base.x;
    startVehicle();
    await soon(async () => expect(JSON.stringify(await status())).toContain("it awaits a release"));
    await sleep(1000);
    expect(base.x).toBe(stoppedAt);
    expect(await operate("release", "Rover")).toMatchObject({ status: 0 });
    expect(await agent.exited).toBe(0);
    expect(base.x).toBeCloseTo(14, 0);
  });

  it("stops the vehicle within 1 s of a freeze, after which the guard goes on", async ({ annotate }) => {
    const { base, guard, agent, stopAfter } = await driving();
    const tookMs = await stopAfter("SIGSTOP");
    await annotate(`Stopped after ${tookMs} ms`);
    expect(tookMs).toBeLessThan(1000);
    guard.kill("SIGCONT");
    expect(await agent.exited).toBe(0);
    expect(base.x).toBeCloseTo(14, 0);
  });

  // On the last stretch, no further leg would set it going again.
  const withDrone = it.skipIf(!has("crazyflie_interfaces"));
  withDrone.for([3.5, 2.2])(
    "lets a drone that it stopped %s m from home go on when its guard wakes",
    async (leftM, test) => {
      const lab = new Lab(test);
      lab.plan({
        fence: { x: [-2, 6], y: [-2, 2] },
        ceiling: 2,
        vehicles: { cf: patient({ driver: "crazyswarm2", home: [0, 0], limits: { speed: "1m/s" } }) },
        actions: { Go: ["take_off", { go_to: [4, 0] }] },
      });
      const { craft } = await lab.standIn("crazyswarm2", "cf", [0, 0, 0]);
      const { server, body, does } = await lab.vehicle("cf");
      await lab.watched();
      await does("Go");
      body.park();
      await soon(() => expect(craft.at[0]).toBeLessThan(leftM));
      server.child.kill("SIGSTOP");
      await sleep(2500);
      server.child.kill("SIGCONT");
      await soon(() => expect(server.output).toContain("its watchdog told the vehicle to stop"));
      await soon(() => expect(craft.at[2]).toBeLessThan(0.1), 20_000);
      expect(Math.abs(craft.at[0])).toBeLessThan(0.15);
    },
  );

  const stoppedAsByAPilot = STACKS.filter(({ title, runs }) => runs && /^(nav2|crazyswarm2|aerostack2)$/.test(title));
  it.for(stoppedAsByAPilot)("is not taken for a pilot by a starved guard of $title", async (stack, test) => {
    const lab = new Lab(test);
    lab.plan({
      fence: { x: [-2, 10], y: [-2, 2] },
      ceiling: 2,
      vehicles: { robot: { ...patient(stack.settings), home: [0, 0] } },
      actions: { Go: [{ go_to: [8, 0] }] },
    });
    const { craft } = await stack.start(lab, "robot");
    const { server, begin } = await lab.vehicle("robot");
    await lab.watched();
    const going = begin("Go");
    await soon(() => expect(craft.at[0]).toBeGreaterThan(1));
    for (const awakeMs of [50, 300, 600, 1500, 0]) {
      server.child.kill("SIGSTOP");
      await sleep(1200);
      server.child.kill("SIGCONT");
      await sleep(awakeMs);
    }
    expect(craft.at[0]).toBeLessThan(6);
    expect(await going.ended()).toMatchObject({ result: "success" });
    expect(craft.at[0]).toBeCloseTo(8, 0);
    expect(server.output).toContain("its watchdog told the vehicle to stop");
    lab.expectNoFaults();
  });

  it("is replaced if it dies, and goes when its guard shuts down", async () => {
    const { base, guard, watchdog, operate } = await driving();
    process.kill(watchdog, "SIGKILL");
    await sleep(500);
    expect(base.speed).toBeGreaterThan(0.9);
    const next = await soon(() => childrenOf(guard.pid).find((pid) => pid !== watchdog) ?? expect.unreachable());
    expect(await operate("abort")).toMatchObject({ status: 0, output: expect.stringContaining("At rest: Rover.") });
    guard.kill("SIGTERM");
    expect(await guard.exited).toBe(0);
    expect(isAlive(next)).toBe(false);
  });

  it("is followed by a guard that knows of a takeover, until `muster release`", async () => {
    const { node, base, guard, operate, status, startVehicle } = await driving();
    const teleop = node.publisher({ name: "cmd_vel", type: "geometry_msgs/msg/Twist", qos: RELIABLE });
    const steer = (x: number) => teleop.publish({ linear: { x, y: 0, z: 0 }, angular: { x: 0, y: 0, z: 0 } });
    const steering = setInterval(steer, 100, -0.01);
    onTestFinished(() => clearInterval(steering));
    await soon(async () => expect(await status()).toMatchObject({ vehicle: "piloted" }));
    guard.kill("SIGKILL");
    clearInterval(steering);
    await sleep(1500);
    expect(base.speed).toBe(-0.01);
    steer(0);

    startVehicle();
    await soon(async () => expect(await status()).toMatchObject({ vehicle: "piloted" }));
    expect(base.speed).toBe(0);
    await soon(async () => expect(await operate("release", "Rover")).toMatchObject({ status: 0 }));
    expect(await status()).not.toHaveProperty("takenOver");
  });
});
