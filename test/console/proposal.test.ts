/** A plan is looked over before its start. */
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { hasMosquitto } from "../radio/mosquitto.js";
import { muster, scratch } from "../support/cli.js";
import { openLab } from "../system/lab.js";
import { button, consoleOf, panel, phase, row, useBrowser } from "./browser.js";
import { CHROMIUM, RIVER, WITH_SPARE } from "./support.js";

describe.skipIf(!CHROMIUM)("a proposal, in Chromium", () => {
  const { open } = useBrowser();

  it("shows the proposed roles and routes, and flies them as they were changed and approved", async () => {
    const bag = join(scratch(), "bag");
    const server = await consoleOf([...WITH_SPARE, "--record", bag]);
    const page = await open(server.url);
    const route = (robot: string) => page.locator(`[data-route="${robot}"]`).first();
    await button(page, "Show the plan first").click();
    await phase(page, "proposed");
    await route("Kestrel").waitFor({ state: "attached" });
    await page.getByLabel("Who takes Scout", { exact: true }).selectOption("Swift");
    await route("Swift").waitFor({ state: "attached" });
    expect(await page.getByLabel("Who takes Scout", { exact: true }).inputValue()).toBe("Swift");
    expect(
      await panel(page, "Events")
        .getByText(/starts Scouting/)
        .count(),
    ).toBe(0);
    await button(page, "Approve").click();
    await row(page, "Swift").getByText("Scouting").waitFor();
    await server.stop();
    expect(muster(["replay", bag]).status).toBe(0);
  });

  it("starts nothing of a plan that is rejected", async () => {
    const page = await open((await consoleOf(RIVER)).url);
    await button(page, "Show the plan first").click();
    await button(page, "Reject").click();
    await button(page, "Again").waitFor();
    await phase(page, "aborted");
    expect(
      await panel(page, "Events")
        .getByText(/starts [A-Z]/)
        .count(),
    ).toBe(0);
  });

  it.skipIf(!hasMosquitto)("has a live team propose, and changes a role (needs mosquitto)", async () => {
    const lab = await openLab({ haul: "200ms" });
    lab.startAll({ args: ["--wait", "--linger", "5min"] });
    const page = await open((await consoleOf([lab.folder, "--fleet", join(lab.folder, "fleet.yaml"), "--live"])).url);
    page.on("dialog", (dialog) => dialog.accept());
    await lab.seen({ kind: "elected" });
    await button(page, "Show the plan first").click();
    const hauler = page.getByLabel("Who takes Haul");
    const before = await hauler.inputValue();
    const other = lab.names.find((name) => name !== before);
    await hauler.selectOption(other);
    await expect.poll(() => hauler.inputValue(), { timeout: 30_000 }).toBe(other);
    await button(page, "Approve").click();
    expect(await lab.hauler()).toBe(other);
    await lab.conclude();
  });
});
