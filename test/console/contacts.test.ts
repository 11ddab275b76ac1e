import { describe, expect, it } from "vitest";
import { box, fixed, sdf } from "../maps/worlds.js";
import { record } from "../record/support.js";
import { scratch } from "../support/cli.js";
import { useBrowser } from "./browser.js";
import { CHROMIUM } from "./support.js";

describe.skipIf(!CHROMIUM)("a report of a run in a world, in Chromium", { timeout: 120_000 }, () => {
  const { openReport } = useBrowser();

  it("draws the world's shapes, and lists a contact under the verdict", async () => {
    const cwd = scratch({
      "yard.sdf": sdf(`<world name="yard">${fixed("mast", "1 2 3 0 0 0", box("2 0.4 6"))}</world>`),
      "mission.yaml": "{ goal: Hop, recipes: [hop.recipe], fleet: fleet.yaml, agents: { V: { can: [Hovering] } } }",
      "hop.recipe": "Hover => Hop\nSUBACTIONS: Hovering\nSUCCEED_WHEN: Hovering",
      "fleet.yaml": `
        world: yard.sdf
        vehicles: { V: { kind: drone, home: [0, 0] } }
        actions: { Hovering: [{ go_to: [1, 0] }, { hold: 10s }] }`,
      "gust.yaml": "faults: [{ at: 6s, wind: 3, towards: 90deg, for: 700ms }]",
    });
    const page = await openReport(record(["mission.yaml", "--scenario", "gust.yaml"], cwd));
    expect(await page.locator(".summary").textContent()).toMatch(/V ran into mast at \(/);
    expect(await page.locator("[data-solid]").first().textContent()).toBe("mast, up to 6 m");
  });
});
