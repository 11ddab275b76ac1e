/** With default settings, a drone that is sent as near the fence as `muster check` allows stays inside it. */
import { describe, expect, it } from "vitest";
import { boot, FIRMWARES } from "./firmware.js";
import { most, prepare } from "./flight.js";
import { Site } from "./site.js";

/** The airframe's default radius, and half the width of the smallest fence. */
const [OUTDOORS, INDOORS] = [
  { outdoors: true, radiusM: 1, halfM: 10 },
  { outdoors: false, radiusM: 0.35, halfM: 3, ceiling: "4m" },
];
const FLIGHTS = Array.from({ length: 10 }, (_, index) => index + 1);

const turned = ([x, y]: number[], rad: number) => [
  x * Math.cos(rad) - y * Math.sin(rad),
  x * Math.sin(rad) + y * Math.cos(rad),
];

describe.concurrent.for([
  ...FIRMWARES.map((firmware) => ({ title: firmware, firmware, ...OUTDOORS })),
  { title: "ArduCopter indoors", firmware: "ArduCopter" as const, ...INDOORS },
])("$title", ({ title: _, firmware, radiusM, halfM: smallestM, ...settings }) => {
  // Each flight has a square fence of another size, at another angle.
  it.for(FLIGHTS)("stays inside the fence on flight %i", async (flight, test) => {
    const [halfM, rad] = [smallestM * (1 + flight / 20), flight * 0.65];
    const site = await Site.open(test);
    const drone = await boot(site, firmware);
    const at = (x: number, y: number, reachM: number) => turned([x * reachM, y * reachM], rad);
    const plan = (reachM: number) =>
      site.plan({
        ...settings,
        fence: { corners: [at(1, 1, halfM), at(-1, 1, halfM), at(-1, -1, halfM), at(1, -1, halfM)] },
        vehicles: { Alpha: drone.entry },
        // Straight at one side, along it into a corner, along the whole of the next, and down in its far corner.
        actions: { Patrol: [{ follow: [at(1, 0, reachM), at(1, 1, reachM), at(-1, 1, reachM)] }, "land"] },
      });
    plan(halfM - 0.01);
    const { output } = await site.run("check", "mission.yaml", "--fleet", "fleet.yaml");
    const keptM = Number(/within ([\d.]+) m of the fence/.exec(output)[1]);
    plan(halfM - keptM - 0.01);

    await site.serve();
    const start = await site.begin();
    const status = await start.exited;
    const furthestM = most(drone.track, ({ x, y }) => Math.max(...turned([x, y], -rad).map(Math.abs)));
    const clearM = halfM - furthestM - radiusM;
    await test.annotate(`Nearest approach ${clearM.toFixed(2)} m, of a margin of ${(keptM - radiusM).toFixed(2)} m`);
    expect(clearM, "the gap between airframe and fence").toBeGreaterThan(0);
    expect(status, start.output).toBe(0);
    expect(furthestM, "how far out it flew").toBeGreaterThan(halfM - 2 * keptM);
  });
});

describe.concurrent.for(FIRMWARES)("%s", (firmware) => {
  it("takes off no faster than its limit", async (test) => {
    const { site, drone } = await prepare(test, firmware, { vehicle: { limits: { climb: 0.5 } } });
    await site.begin();
    await drone.until("had set out", ({ x }) => x > 3);
    const climbMps = most(drone.track, ({ climb }) => climb);
    await test.annotate(`It climbed at up to ${climbMps.toFixed(2)} m/s, under a limit of 0.5`);
    // An autopilot that goes by a barometer knows its rate of climb no better.
    expect(climbMps).toBeLessThan(0.5 + 0.4);
  });
});
