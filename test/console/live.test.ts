/** The console of a live team, with real agents or real guards on a real broker. */
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { openSite } from "../operator/site.js";
import { hasMosquitto } from "../radio/mosquitto.js";
import { openLab } from "../system/lab.js";
import { button, consoleOf, lookAt, phase, row, shows, useBrowser } from "./browser.js";
import { CHROMIUM } from "./support.js";

describe.skipIf(!CHROMIUM)("a live team, in Chromium", () => {
  const { open } = useBrowser();

  it.skipIf(!hasMosquitto)("releases a vehicle that a pilot has left (needs mosquitto)", async (test) => {
    const { folder, craft, guard, agent } = await openSite(test, "rover");
    await agent();
    craft.pilot$.next("a pilot has taken over");
    const page = await open((await consoleOf([folder, "--fleet", join(folder, "fleet.yaml"), "--live"])).url);
    page.on("dialog", (dialog) => void dialog.accept());
    await row(page, "v").click();
    const release = button(page, "Release");
    await release.click();
    await page.getByText("Confirmed by v.").waitFor();
    await release.waitFor({ state: "detached" });
    expect(guard.status().takenOver).toBeUndefined();
  });

  it.skipIf(!hasMosquitto)("starts a live team, sees it cover for a dead agent, and aborts it", async () => {
    const lab = await openLab({ haul: "5min", blackout: "3s" });
    const files = [join(lab.folder, "mission.yaml"), "--fleet", join(lab.folder, "fleet.yaml"), "--live"];
    const first = await consoleOf(files);
    let page = await open(first.url);
    await page.getByRole("alert").getByText("No robot answers").waitFor();
    lab.startAll({ args: ["--wait", "--linger", "5min"] });
    for (const name of lab.names) await row(page, name).getByText(/\d ms/).waitFor();
    await phase(page, "ready");
    expect(lab.all({ kind: "started" })).toEqual([]);
    page.on("dialog", (dialog) => dialog.accept());
    await button(page, "Start").click();
    await page.getByRole("alert").getByText("Confirmed by r1, r2 and r3").waitFor();
    const hauler = await lab.hauler();
    await row(page, hauler).getByText("Haul").waitFor();

    // The team does not notice that a console goes, and the next one learns what it has missed.
    await first.stop();
    page = await open((await consoleOf(files)).url);
    await button(page, "Survey in the plan, succeeded").waitFor();
    await phase(page, "running");
    await lab.kill(hauler);
    await row(page, hauler)
      .getByText(/silent \d+ s/)
      .waitFor();
    expect(await row(page, hauler).getAttribute("class")).toContain("stale");
    await shows(page, "Events", `${hauler} was lost`);
    await button(page, "Haul in the plan, running").waitFor();
    await button(page, "Abort").click();
    await lab.seen({ kind: "ended", action: "Haul", result: "cancelled" });
    await phase(page, "aborted");
    await page.getByRole("alert").getByText(`No answer from ${hauler}`).waitFor();
  });

  it.skipIf(!hasMosquitto)(
    "warns before the start, and shows a guard's route and state (needs mosquitto)",
    async (test) => {
      const { folder, craft, agent, setOff } = await openSite(test, "drone");
      await agent();
      const page = await open((await consoleOf([folder, "--fleet", join(folder, "fleet.yaml"), "--live"])).url);
      await shows(page, "Preflight check", "passes with 1 warning");
      await shows(page, "Preflight check", "v, battery: no reading");
      let question = "";
      page.on("dialog", (dialog) => ((question = dialog.message()), dialog.dismiss()));
      await button(page, "Start").click();
      expect(question).toContain("Warning: v, battery: no reading");
      craft.checks = [{ what: "compass", verdict: "failed", detail: "it is not calibrated" }];
      await shows(page, "Preflight check", "Failed: v, compass: it is not calibrated");
      await lookAt(page, "preflight");

      await setOff();
      await row(page, "v").click();
      await shows(page, "Details", "It is free to move, and at its step.");
      await page.locator("[data-way=v]").waitFor({ state: "attached" });
      await lookAt(page, "live-route");
      await button(page, "Abort").click();
      await page.getByRole("alert").getByText("At rest: v.").waitFor();
      expect(craft.airborne()).toBe(false);
      await shows(page, "Details", "It has landed, and stays down.");
      expect(await page.locator("[data-way=v]").count()).toBe(0);
    },
  );
});
