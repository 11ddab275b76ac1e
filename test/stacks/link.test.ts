/** Muster does not interfere with a return that began while it could not hear the autopilot. */
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import type { Drone } from "./drone.js";
import { PX4S } from "./firmware.js";
import { fromHome, modesOf, underWay } from "./flight.js";
import { within } from "./site.js";

async function getsHome(drone: Drone) {
  const { atMs } = await drone.until("was returning", ({ mode }) => mode === "return", 15_000);
  const down = await drone.landed();
  const flown = drone.since(atMs).filter(({ armed, z }) => armed && z > 0.3);
  expect({ modes: modesOf(flown), home: fromHome(down) < 3 }).toEqual({ modes: ["return"], home: true });
  expect(
    (await drone.watch(4000)).some(({ armed }) => armed),
    "armed again",
  ).toBe(false);
}

describe("a link that is cut", () => {
  const px4 = { COM_OBL_RC_ACT: 3, RTL_RETURN_ALT: 5, RTL_DESCEND_ALT: 4 };
  // The link comes back just after the failsafe has begun, or well into the return.
  const cuts = PX4S.flatMap((it) => [1.5, 6].map((s) => [it, s] as const));

  it.for(cuts)("%s: for %s s, lets its failsafe fly it home", async ([firmware, seconds], test) => {
    const { site, drone } = await underWay(test, firmware, { parameters: px4, pastM: 20 });
    const heal = await site.cut(drone.port);
    await Promise.all([getsHome(drone), sleep(seconds * 1000).then(heal)]);
  });

  it.for(PX4S)("%s: leaves it in its failsafe's Hold, and flies on after `muster release`", async (firmware, test) => {
    const { site, drone, start } = await underWay(test, firmware, { toM: 30 });
    const heal = await site.cut(drone.port);
    await drone.until("was in its failsafe", ({ mode }) => mode === "hold", 15_000);
    await heal();
    expect(modesOf(await drone.watch(4000))).toEqual(["hold"]);
    await within(20_000, () => site.must("release", "Alpha"), 1000);
    await drone.until("had flown on", ({ x }) => x > 28, 40_000);
    expect(await start.exited, start.output).toBe(0);
  });

  it("PX4 over MAVROS: by a stall of MAVROS, lets its failsafe fly it home", async (test) => {
    const { site, drone } = await underWay(test, "PX4 over MAVROS", { parameters: px4, pastM: 20 });
    drone.bridge.kill("SIGSTOP");
    await drone.until("was returning", ({ mode }) => mode === "return", 15_000);
    await sleep(2000);
    drone.bridge.kill("SIGCONT");
    // A setpoint that MAVROS had in hand can still put it in Offboard for a second. driver.test.ts counts how often.
    await sleep(2000);
    await getsHome(drone);
    expect(await site.status("Alpha")).toMatchObject({ vehicle: "piloted", airborne: false });
  });

  // It has no failsafe for this link.
  it.for([1.2, 6])("ArduCopter: for %s s, lets its pilot send it home meanwhile", async (seconds, test) => {
    const { site, drone } = await underWay(test, "ArduCopter", { parameters: { RTL_ALT: 500 }, pastM: 20 });
    const heal = await site.cut(drone.port);
    await Promise.all([getsHome(drone), sleep(seconds * 1000).then(heal), drone.select("return")]);
  });
});
