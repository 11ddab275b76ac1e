/** With default settings, a drone that is sent as near the fence as `muster check` allows stays inside it. */
import { describe, expect, it } from "vitest";
import { SHARE } from "../support/seeds.js";
import type { Truth } from "./drone.js";
import { boot, FIRMWARES } from "./firmware.js";
import { most, prepare } from "./flight.js";
import { Site, within } from "./site.js";

/** The airframe's default radius, and half the width of the smallest fence. */
const [OUTDOORS, INDOORS] = [
  { outdoors: true, radiusM: 1, halfM: 10 },
  { outdoors: false, radiusM: 0.35, halfM: 3, ceiling: "4m" },
];
const FLIGHTS = Math.floor(10 * SHARE);

const turned = ([x, y]: number[], rad: number) => [
  x * Math.cos(rad) - y * Math.sin(rad),
  x * Math.sin(rad) + y * Math.cos(rad),
];

describe.for([
  ...FIRMWARES.map((firmware) => ({ title: firmware, firmware, ...OUTDOORS })),
  { title: "ArduCopter indoors", firmware: "ArduCopter" as const, ...INDOORS },
])("$title", ({ title: _, firmware, radiusM, halfM: smallestM, ...settings }) => {
  it(`stays inside the fence in ${FLIGHTS} flights along it`, { timeout: FLIGHTS * 200_000 }, async (test) => {
    const site = await Site.open(test);
    // ArduCopter's default battery lasts five of these flights. PX4's is full again after each landing.
    const drone = await boot(site, firmware, {
      parameters: firmware === "ArduCopter" ? { BATT_CAPACITY: 20_000 } : {},
    });
    /** A square fence of another size, at another angle, for each flight. */
    const plan = (flight: number, keptM: number) => {
      const [halfM, rad] = [smallestM * (1 + flight / 40), flight * 0.65];
      const at = (reachM: number, ...corners: number[][]) =>
        corners.map(([x, y]) => turned([x * reachM, y * reachM], rad));
      // Straight at one side, along it into a corner, and along the whole of the next. The last flight lands there.
      const route = at(halfM - keptM - 0.01, [1, 0], [1, 1], [-1, 1]);
      site.plan({
        ...settings,
        fence: { corners: at(halfM, [1, 1], [-1, 1], [-1, -1], [1, -1]) },
        vehicles: { Alpha: drone.entry },
        actions: { Patrol: [{ follow: route }, flight === FLIGHTS ? "land" : "go_home"] },
      });
      return ({ x, y }: Truth) => halfM - Math.max(...turned([x, y], -rad).map(Math.abs));
    };
    plan(1, 0);
    const { output } = await site.run("check", "mission.yaml", "--fleet", "fleet.yaml");
    const keptM = Number(/within ([\d.]+) m of the fence/.exec(output)[1]);

    const gapsM: number[] = [];
    for (let flight = 1; flight <= FLIGHTS; flight++) {
      const toFence = plan(flight, keptM);
      await (flight === 1 ? site.serve() : within(30_000, () => site.must("deploy"), 1000));
      const start = await site.begin();
      const beganMs = Date.now();
      const status = await start.exited;
      const nearestM = Math.min(...drone.since(beganMs).map(toFence));
      gapsM.push(nearestM - radiusM);
      expect(status, `The gaps so far: ${gapsM.join(", ")}\n${start.output}`).toBe(0);
      expect(nearestM, "how near the fence it flew").toBeLessThan(2 * keptM);
    }
    const [least, margin, ...each] = [Math.min(...gapsM), keptM - radiusM, ...gapsM].map((gapM) => gapM.toFixed(2));
    await test.annotate(`Nearest approach ${least} m, of a margin of ${margin} m. Each flight: ${each.join(", ")}`);
    expect(Math.min(...gapsM), "the least gap between airframe and fence").toBeGreaterThan(0);
  });
});

const CLIMB_MPS = 0.5;

describe.for(FIRMWARES)("%s", (firmware) => {
  it("takes off no faster than its limit", async (test) => {
    const px4 = firmware !== "ArduCopter";
    // At its default of 1200 Hz, ArduPilot's simulator holds the airframe to the ground and then lets it go with a jerk.
    const parameters = px4 ? {} : { SIM_RATE_HZ: 400 };
    const { site, drone } = await prepare(test, firmware, { parameters, vehicle: { limits: { climb: CLIMB_MPS } } });
    await site.begin();
    await drone.until("had set out", ({ x }) => x > 3);
    const climbMps = most(drone.track, ({ climb }) => climb);
    await test.annotate(`It climbed at up to ${climbMps.toFixed(2)} m/s, under a limit of ${CLIMB_MPS}`);
    // The sensors of PX4's simulator are so noisy that it rises and sinks by nearly this much in a hover.
    expect(climbMps).toBeLessThan(CLIMB_MPS + (px4 ? 0.3 : 0.05));
  });
});
