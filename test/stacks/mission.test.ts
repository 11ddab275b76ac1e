import { describe, expect, it } from "vitest";
import { boot, FIRMWARES } from "./firmware.js";
import { Site } from "./site.js";

describe.for(FIRMWARES)("%s", (firmware) => {
  it("flies an ordinary mission, and lands at home", async (test) => {
    const site = await Site.open(test);
    const drone = await boot(site, firmware, { home: [5, -3] });
    site.plan({
      fence: { x: [-30, 30], y: [-30, 30] },
      vehicles: { Alpha: drone.entry },
      actions: { Visit: [{ go_to: [15, 6] }, { hold: "2s" }, "go_home"] },
    });
    await site.serve();
    const start = await site.begin();
    expect(await start.exited, start.output).toBe(0);

    expect(Math.min(...drone.track.map(({ x, y, z }) => Math.hypot(x - 15, y - 6, z - 10)))).toBeLessThan(1.5);
    const { x, y } = await drone.landed(2000);
    // Its radius and its margin, which is the ground that is kept clear for it.
    expect(Math.hypot(x - 5, y + 3)).toBeLessThan(2.5);
  });
});
