/** Once a pilot or a failsafe has the drone, Muster commands nothing, and only a person puts it back to work. */
import { describe, expect, it } from "vitest";
import type { Drone } from "./drone.js";
import { FIRMWARES } from "./firmware.js";
import { fromHome, modesOf, underWay } from "./flight.js";

async function staysDown(drone: Drone) {
  const down = await drone.landed();
  const armed = (await drone.watch(8000)).find(({ armed }) => armed);
  expect(armed && `it was armed again after ${armed.atMs - down.atMs} ms`).toBeUndefined();
}

describe.for(FIRMWARES)("%s", (firmware) => {
  it("stays down after its pilot lands it, until `muster release`", async (test) => {
    const { site, drone, start } = await underWay(test, firmware, { toM: 30 });
    await drone.select("land");
    await staysDown(drone);

    await site.must("release", "Alpha");
    await drone.until("had flown on", ({ x }) => x > 28);
    expect(await start.exited, start.output).toBe(0);
    expect(fromHome(await drone.landed(2000))).toBeLessThan(2.5);
  });

  it("stays down after a failsafe lands it", async (test) => {
    // ArduCopter stops short of a geofence of its own, so it loses its transmitter for a moment instead.
    const px4 = firmware !== "ArduCopter";
    const parameters = px4 ? { GF_MAX_HOR_DIST: 15, GF_ACTION: 5 } : { FS_THR_ENABLE: 3 };
    const { site, drone } = await underWay(test, firmware, { parameters, pastM: 8 });
    if (!px4) await drone.set("SIM_RC_FAIL", 1);
    await drone.until("was landing", ({ mode }) => mode === "land");
    if (!px4) await drone.set("SIM_RC_FAIL", 0);
    await staysDown(drone);
    expect(await site.status("Alpha")).toMatchObject({ vehicle: "piloted", airborne: false });
  });

  it("is left to its pilot through a pause, and flies on when handed back in the air", async (test) => {
    const { site, drone, start } = await underWay(test, firmware, { toM: 35 });
    const taken = await drone.select("position");
    expect((await site.run("pause")).output).toMatch(/pilot[^.]*Alpha|Alpha[^.]*pilot/);
    await site.must("resume");
    drone.sticks({ forward: 0.5 });
    await drone.watch(1500);
    expect((await site.run("release", "Alpha")).status, "a release while the pilot steers").toBe(1);
    drone.sticks();
    await drone.until("had stopped", ({ speed }) => speed < 0.3);
    expect(modesOf(drone.since(taken.atMs))).toEqual(["position"]);

    await drone.select("guided");
    await drone.until("had flown on", ({ x }) => x > 33);
    expect(await start.exited, start.output).toBe(0);
  });

  it("is shown by `muster status` as it is now, in its pilot's hands", async (test) => {
    const { site, drone } = await underWay(test, firmware);
    await drone.select("hold");
    await drone.watch(1500);
    test.expect.soft((await site.status("Alpha")).trouble).toMatch(/LOITER|HOLD|BRAKE/i);
    await drone.select("land");
    await drone.watch(1500);
    test.expect.soft((await site.status("Alpha")).trouble).toMatch(/LAND/i);
    const down = await drone.landed();
    await drone.watch(1500);
    const { pose, airborne } = await site.status("Alpha");
    test.expect.soft(airborne).toBe(false);
    expect(Math.hypot(pose.x - down.x, pose.y - down.y, pose.z - down.z)).toBeLessThan(1.5);
  });
});
