/** What would stop a drone from flying is found on the ground, and named. */
import { describe, expect, it } from "vitest";
import { FIRMWARES } from "./firmware.js";
import { prepare } from "./flight.js";
import { type Site, within } from "./site.js";

/** Waits until a row of the table fails for this reason. */
function refuses(site: Site, reason: RegExp) {
  const check = async () => {
    const { status, output } = await site.run("preflight");
    expect(output).toMatch(new RegExp(`FAILED.*(${reason.source})`));
    expect(status).toBe(1);
  };
  return within(40_000, check, 3000);
}

describe("preflight", () => {
  it.for(FIRMWARES)("%s: fails while the autopilot would not arm, and so does the start", async (firmware, test) => {
    const { site, drone } = await prepare(test, firmware);
    await site.ready();
    const [name, bad, good, reason] =
      firmware === "ArduCopter" ? ["ANGLE_MAX", 500, 3000, /ANGLE_MAX/] : ["COM_ARMABLE", 0, 1, /would not arm/];
    await drone.set(name, bad);
    await drone.until("would not arm", () => !drone.fit);
    await refuses(site, reason);
    expect((await site.run("start")).status).toBe(1);

    await drone.set(name, good);
    await site.ready();
    expect(drone.track.some(({ armed }) => armed)).toBe(false);
  });

  it("PX4 over DDS: fails with the wrong `system`, and names the right one", async (test) => {
    const { site } = await prepare(test, "PX4 over DDS", { vehicle: { driver: { name: "px4", system: 2 } } });
    await refuses(site, /system.*\b1\b|\b1\b.*system/);
  });

  it.for([
    ["PX4 over MAVROS", "COM_OBL_RC_ACT"],
    ["ArduCopter", "BATT_FS_LOW_ACT"],
  ] as const)("%s: fails with %s at 0, and names it", async ([firmware, name], test) => {
    const { site } = await prepare(test, firmware, { parameters: { [name]: 0 } });
    await refuses(site, new RegExp(`${name} is 0`));
  });
});
