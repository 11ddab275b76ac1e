/** `muster pause` and `muster abort` exit 0 only once the drone is truly at rest. */
import { describe, expect, it } from "vitest";
import { REST_MPS } from "./drone.js";
import { FIRMWARES } from "./firmware.js";
import { apart, most, underWay } from "./flight.js";
import { openTerminal } from "./terminal.js";

describe.for(FIRMWARES)("%s", (firmware) => {
  it("is at rest when `muster pause` exits 0, and on the ground when `muster abort` does", async (test) => {
    const { site, drone, start } = await underWay(test, firmware, { toM: 100 });
    const askedMs = Date.now();
    await site.must("pause");
    const paused = drone.now;
    expect(paused.speed, "its speed when `muster pause` exited 0").toBeLessThan(REST_MPS);
    const driftM = most(await drone.watch(3000), (truth) => apart(truth, paused));
    await test.annotate(
      `Paused in ${paused.atMs - askedMs} ms, at ${paused.speed.toFixed(2)} m/s, and then moved ${driftM.toFixed(2)} m`,
    );
    expect(driftM).toBeLessThan(1.5);

    await site.must("resume");
    await drone.until("was under way again", ({ speed }) => speed > 2);
    await site.must("abort");
    expect(drone.now.z, "its height when `muster abort` exited 0").toBeLessThan(0.3);
    expect(drone.now.speed).toBeLessThan(0.1);
    await drone.landed(10_000);
    expect(await start.exited, start.output).toBe(1);
  });

  it("confirms no stop while its autopilot is out of reach", async (test) => {
    const { site, drone } = await underWay(test, firmware, { toM: 100 });
    await site.cut(drone.port);
    for (const stop of ["pause", "abort"]) {
      const { status, output } = await site.run(stop);
      expect(status, output).not.toBe(0);
      expect(output).toContain("Alpha");
    }
  });

  it("disarms after a pause at touchdown, and stays down when resumed", async (test) => {
    const { site, drone, start } = await underWay(test, firmware, { toM: 8, pastM: 6 });
    // The autopilot takes a second or two to notice the ground. A service is quick enough to come first.
    const pause = (await openTerminal(site)).client("/Alpha/muster/pause", "std_srvs/srv/Trigger");
    await drone.until("had touched down", ({ z }) => z < 0.1);
    pause({});
    const { atMs } = await drone.landed(15_000);
    expect(start.output).toMatch(/pause/i);
    await site.run("resume");
    expect(await start.exited, start.output).toBe(0);
    await drone.watch(3000);
    expect(
      drone.since(atMs).some(({ armed }) => armed),
      "armed again",
    ).toBe(false);
  });
});
