/** Muster does not interfere with a return that began while it could not hear the autopilot. */
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import type { Drone } from "./drone.js";
import { fromHome, modesOf, underWay } from "./flight.js";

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
  const cuts = (["PX4 over DDS", "PX4 over MAVROS"] as const).flatMap((it) => [1.5, 6].map((s) => [it, s] as const));

  it.for(cuts)("%s: for %s s, lets its failsafe fly it home", async ([firmware, seconds], test) => {
    const { site, drone } = await underWay(test, firmware, { parameters: px4, pastM: 20 });
    const heal = await site.cut(drone.port);
    await Promise.all([getsHome(drone), sleep(seconds * 1000).then(heal)]);
  });

  // A stall that begins in the moment when MAVROS has a setpoint in its hands cannot be helped, hence the retry.
  it.for([
    ["hold", 5],
    ["return", 3],
  ] as const)(
    "PX4 over MAVROS: by a stall of MAVROS, leaves it in its failsafe's %s",
    { retry: 1 },
    async ([mode, action], test) => {
      const parameters = { ...px4, COM_OBL_RC_ACT: action };
      const { site, drone } = await underWay(test, "PX4 over MAVROS", { parameters, pastM: 20 });
      drone.bridge.kill("SIGSTOP");
      const failsafe = await drone.until("was in its failsafe", (truth) => truth.mode === mode, 15_000);
      await sleep(2000);
      drone.bridge.kill("SIGCONT");
      await drone.watch(5000);
      expect(modesOf(drone.since(failsafe.atMs))).toEqual([mode]);
      expect(JSON.stringify(await site.status("Alpha"))).toContain("a failsafe has");
    },
  );

  // It has no failsafe for this link.
  it.for([1.2, 6])("ArduCopter: for %s s, lets its pilot send it home meanwhile", async (seconds, test) => {
    const { site, drone } = await underWay(test, "ArduCopter", { parameters: { RTL_ALT: 500 }, pastM: 20 });
    const heal = await site.cut(drone.port);
    await Promise.all([getsHome(drone), sleep(seconds * 1000).then(heal), drone.select("return")]);
  });
});
