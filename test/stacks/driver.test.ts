/** The autopilot drivers with no guard above them, so that nothing makes up for what they do. */
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, type TestContext } from "vitest";
import { bareDriver } from "./bare-driver.js";
import { REST_MPS } from "./drone.js";
import { boot, type Firmware, FIRMWARES, PX4S } from "./firmware.js";
import { apart, modesOf, most } from "./flight.js";
import { needPx4 } from "./installed.js";
import { Site, within } from "./site.js";

const HEIGHT_M = 4;
const east = (x: number, y = 0) => ({ x, y, z: HEIGHT_M });

async function parked(test: TestContext, firmware: Firmware, parameters = {}) {
  const site = await Site.open(test);
  const drone = await boot(site, firmware, { parameters });
  const driver = await bareDriver(site, drone);
  await driver.ready();
  return { site, drone, driver };
}

async function aloft(test: TestContext, firmware: Firmware, parameters = {}) {
  const flight = await parked(test, firmware, parameters);
  await flight.driver.call("takeOff", HEIGHT_M);
  return flight;
}

describe.concurrent.for(FIRMWARES)("%s", (firmware) => {
  it("stops at each waypoint, and overshoots it by less than the margin", async (test) => {
    const { drone, driver } = await aloft(test, firmware);
    const overshoots = [];
    for (const [to, beyond] of [
      [east(25), ({ x }) => x - 25],
      [east(25, 8), ({ y }) => y - 8],
      [east(0, 8), ({ x }) => -x],
    ] as const) {
      const fromMs = Date.now();
      await driver.call("goTo", to, 4);
      await drone.watch(2000);
      overshoots.push(most(drone.since(fromMs), beyond));
    }
    const topMps = most(drone.track, ({ speed }) => speed);
    await test.annotate(
      `Overshoots of ${overshoots.map((it) => it.toFixed(2)).join(", ")} m, ${topMps.toFixed(1)} m/s`,
    );
    expect(Math.max(...overshoots)).toBeLessThan(1.5);
    expect(topMps).toBeGreaterThan(3);
    expect(topMps).toBeLessThan(5);
  });

  it("holds in a take-off and in a landing, flies again, and falls when its motors are cut", async (test) => {
    const { drone, driver } = await parked(test, firmware);
    const holds = async () => {
      await driver.call("hold");
      const held = drone.now;
      expect(most(await drone.watch(2000), (truth) => Math.abs(truth.z - held.z))).toBeLessThan(0.75);
      expect(drone.now).toMatchObject({ armed: true, mode: "guided" });
    };
    void driver.call("takeOff", 8);
    await drone.until("was climbing", ({ z }) => z > 2);
    await holds();
    await driver.call("goTo", { x: 0, y: 0, z: 5 }, 4);
    void driver.call("land");
    await drone.until("was landing", ({ mode, climb }) => mode === "land" && climb < -0.3);
    await holds();
    await driver.call("land");
    await drone.landed(1000);

    await driver.call("takeOff", 2);
    const cutMs = Date.now();
    await driver.call("cutMotors");
    const { atMs } = await drone.until("was falling", ({ climb }) => climb < -2, 3000);
    await test.annotate(`Falling at 2 m/s ${atMs - cutMs} ms after the cut`);
    expect(atMs - cutMs).toBeLessThan(1000);
    expect(driver.pilot).toEqual([]);
  });

  it("hears of its pilot within half a second, and then refuses every motion", async (test) => {
    const { drone, driver } = await aloft(test, firmware);
    const going = driver.call("goTo", east(50), 4);
    await drone.until("was under way", ({ x }) => x > 3);
    const taken = await drone.select("land");
    await expect(going).rejects.toThrow(/pilot.*LAND/);
    await test.annotate(`Heard ${Date.now() - taken.atMs} ms after its pilot's own link showed it`);
    expect(Date.now() - taken.atMs).toBeLessThan(500);
    await expect(driver.call("hold")).rejects.toThrow(/pilot/);
    const down = await drone.landed();
    await expect(driver.call("takeOff", HEIGHT_M)).rejects.toThrow(/pilot/);
    await drone.watch(2000);
    expect(drone.since(down.atMs).some(({ armed }) => armed)).toBe(false);
  });

  it("says why it would not arm", async (test) => {
    const { drone, driver } = await parked(test, firmware);
    const [name, value, why] = {
      "PX4 over DDS": ["SIM_GPS_USED", 0, /position estimate/],
      "PX4 over MAVROS": ["COM_ARMABLE", 0, /COM_ARMABLE is 0/],
      ArduCopter: ["ANGLE_MAX", 500, /ANGLE_MAX/],
    }[firmware] as [string, number, RegExp];
    await drone.set(name, value);
    await within(30_000, async () => expect(JSON.stringify(await driver.failures())).toMatch(why), 500);
    await expect(driver.call("takeOff", HEIGHT_M)).rejects.toThrow(why);
    expect(drone.track.some(({ armed }) => armed)).toBe(false);
  });
});

describe.concurrent.for(PX4S)("%s", (firmware) => {
  it("waits in Hold for a bound call, and counts a failsafe's Hold meanwhile as a takeover", async (test) => {
    const { drone, driver } = await aloft(test, firmware);
    await driver.call("release", "call");
    await drone.until("was in Hold", ({ mode }) => mode === "hold", 3000);
    await driver.call("goTo", east(8), 4);
    await driver.call("release", "call");
    await drone.until("was in Hold", ({ mode }) => mode === "hold", 3000);
    await drone.watch(2000);
    expect(driver.pilot).toEqual([]);

    await drone.set("GF_MAX_HOR_DIST", 3);
    await within(10_000, () => expect(driver.pilot[0]).toMatch(/^a failsafe/));
    await expect(driver.call("goTo", east(0), 4)).rejects.toThrow(/failsafe/);
    expect(modesOf(await drone.watch(2000))).not.toContain("guided");
  });

  it("flies under motion capture, and hovers through a bound call although it refuses Hold", async (test) => {
    const site = await Site.open(test);
    const drone = await boot(site, firmware, { mocap: true });
    const driver = await bareDriver(site, drone, { outdoors: false });
    await driver.ready();
    await driver.call("takeOff", 1.5);
    await driver.call("goTo", { x: 4, y: 0, z: 1.5 }, 1.5);
    await driver.call("release", "call");
    const hover = await drone.watch(4000);
    const overshootM = most(drone.track, ({ x }) => x - 4);
    await test.annotate(`An overshoot of ${overshootM.toFixed(2)} m`);
    expect([modesOf(hover), driver.pilot]).toEqual([["guided"], []]);
    expect(overshootM, "against the default margin").toBeLessThan(0.8);
    await driver.call("land");
    await drone.landed(1000);
  });

  it("is kept hovering by its watchdog until a new driver takes it up", async (test) => {
    const { site, drone, driver } = await aloft(test, firmware);
    const watchdog = await bareDriver(site, drone, {}, "standBy");
    void driver.call("goTo", east(100), 4);
    const killed = await drone.until("was under way", ({ x }) => x > 15);
    driver.kill("SIGKILL");
    const relieved = watchdog.call("stop");
    const stopped = await drone.until("had stopped", ({ speed }) => speed < REST_MPS, 4000);
    expect(most(await drone.watch(5000), (truth) => apart(truth, stopped))).toBeLessThan(2);
    const next = await bareDriver(site, drone);
    await next.call("hold");
    const heldMs = Date.now();
    await relieved;
    expect(Date.now() - heldMs).toBeLessThan(1000);
    await drone.watch(2000);
    expect([modesOf(drone.since(killed.atMs)), next.pilot]).toEqual([["guided"], []]);
  });
});

describe.concurrent("one stack's own ways", () => {
  it("PX4 over DDS: gives way to the sticks under the default COM_RC_OVERRIDE", async (test) => {
    const { drone, driver } = await aloft(test, "PX4 over DDS", { COM_RC_OVERRIDE: 1 });
    drone.sticks();
    expect(modesOf(await drone.watch(2000))).toEqual(["guided"]);
    drone.sticks({ forward: 0.8 });
    await drone.until("obeyed its sticks", ({ mode }) => mode === "position", 2000);
    await within(1000, () => expect(driver.pilot[0]).toMatch(/pilot/));
  });

  it("PX4 over MAVROS: fails its checks with a transmitter and the default COM_RC_OVERRIDE", async (test) => {
    const { drone, driver } = await parked(test, "PX4 over MAVROS", { COM_RC_OVERRIDE: 1 });
    drone.sticks();
    await within(10_000, async () => expect(JSON.stringify(await driver.failures())).toMatch(/OVERRIDE.*to 3/), 500);
  });

  it("PX4 over MAVROS: asks for its position where the link sends it once a second", async (test) => {
    const { site, driver } = await parked(test, "PX4 over MAVROS");
    const words = "--instance 0 stream -u 14580 -s LOCAL_POSITION_NED -r 1".split(" ");
    expect(await site.start(join(needPx4(test), "bin/px4-mavlink"), words).exited).toBe(0);
    await sleep(3000);
    const times = new Set();
    for (const untilMs = Date.now() + 2000; Date.now() < untilMs; await sleep(20))
      times.add((await driver.call("pose")).atMs);
    expect(times.size).toBeGreaterThan(20);
  });

  it("PX4 over MAVROS: is seldom drawn out of its failsafe by setpoints that waited in a stalled MAVROS", async (test) => {
    const { drone, driver } = await aloft(test, "PX4 over MAVROS");
    const stalls = 12;
    let drawn = 0;
    for (let stall = 0; stall < stalls; stall++) {
      drone.bridge.kill("SIGSTOP");
      await drone.until("was in its failsafe", ({ mode }) => mode === "hold", 15_000);
      await sleep(1000);
      drone.bridge.kill("SIGCONT");
      if (modesOf(await drone.watch(3000)).includes("guided")) drawn++;
      expect([modesOf(await drone.watch(1000)), driver.pilot.at(-1)]).toEqual([
        ["hold"],
        expect.stringMatching(/^a failsafe/),
      ]);
      await within(30_000, async () => expect(await driver.call("takeBack")).toBeUndefined());
      await driver.call("hold");
    }
    await test.annotate(`It went back to Offboard for a moment after ${drawn} of ${stalls} stalls`);
    expect(drawn).toBeLessThan(stalls / 2);
  });

  it("ArduCopter: stops by itself when neither guard nor watchdog is left", async (test) => {
    const { drone, driver } = await aloft(test, "ArduCopter");
    void driver.call("goTo", east(100), 4);
    const killed = await drone.until("was under way", ({ x }) => x > 20);
    driver.kill("SIGKILL");
    const furtherM = most(await drone.watch(8000), (truth) => apart(truth, killed));
    await test.annotate(`From ${killed.speed.toFixed(1)} m/s it flew ${furtherM.toFixed(1)} m further`);
    // A velocity that it kept for GUID_TIMEOUT would carry it 12 m before it began to brake.
    expect(furtherM).toBeLessThan(9);
  });

  it("ArduCopter: goes by the first of two batteries", async (test) => {
    const second = { BATT2_MONITOR: 4, BATT2_VOLT_PIN: 13, BATT2_CURR_PIN: 12, BATT2_CAPACITY: 100 };
    const { drone, driver } = await aloft(test, "ArduCopter", second);
    await drone.watch(5000);
    expect(Math.min(...driver.battery.map(({ fraction }) => fraction))).toBeGreaterThan(0.9);
    expect(driver.battery.at(-1).fraction).toBeLessThan(1);
  });
});
