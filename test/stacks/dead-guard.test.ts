/** `kill -9` of a guard whose drone is at full speed. Its host starts it again. */
import { describe, expect, it } from "vitest";
import { REST_MPS } from "./drone.js";
import { FIRMWARES } from "./firmware.js";
import { apart, underWay } from "./flight.js";
import { type Site, within } from "./site.js";

/** The default limit, at which a drone brakes. */
const BRAKING_MPS2 = 2;

const restarted = (site: Site) =>
  within(30_000, async () => expect((await site.status("Alpha")).pose, "the new guard's pose").toBeDefined(), 1000);

describe.for(FIRMWARES)("%s", (firmware) => {
  it("is braking within 1 s of its guard's death, fails preflight in the air, and lands on `muster abort`", async (test) => {
    const { site, drone } = await underWay(test, firmware, { toM: 100, pastM: 20 });
    const killed = drone.now;
    site.signal("vehicle", "Alpha");
    const [braking, stopped] = await Promise.all([
      drone.until("was braking", ({ speed }) => speed < killed.speed - 0.5, 10_000),
      drone.until("had stopped", ({ speed }) => speed < REST_MPS, 15_000),
    ]);
    const [lateMs, furtherM] = [braking.atMs - killed.atMs, apart(killed, stopped)];
    await test.annotate(
      `From ${killed.speed.toFixed(1)} m/s: 0.5 m/s slower after ${lateMs} ms, at rest after ${stopped.atMs - killed.atMs} ms and ${furtherM.toFixed(1)} m`,
    );

    await restarted(site);
    const preflight = await site.run("preflight");
    const abort = await site.run("abort");
    const confirmed = drone.now;
    await drone.landed(20_000);
    expect(preflight.status, preflight.output).toBe(1);
    expect(abort.status, abort.output).toBe(0);
    expect(confirmed.z, "its height when `muster abort` exited 0").toBeLessThan(0.3);
    expect(lateMs, "the time until it braked").toBeLessThan(1000);
    expect(furtherM, "how far it flew on").toBeLessThan(killed.speed + killed.speed ** 2 / (2 * BRAKING_MPS2));
  });

  it("finishes its mission after its guard's restart", async (test) => {
    const { site, drone, start } = await underWay(test, firmware, { toM: 35 });
    site.signal("vehicle", "Alpha");
    await drone.until("had stopped", ({ speed }) => speed < REST_MPS);
    await restarted(site);
    if ((await site.status("Alpha")).vehicle === "piloted") {
      await test.annotate("It had to be handed back");
      await drone.select("guided");
    }
    await drone.until("had flown on", ({ x }) => x > 33, 40_000);
    expect(await start.exited, start.output).toBe(0);
  });
});
