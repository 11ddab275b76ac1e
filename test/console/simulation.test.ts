/** The console of a simulation: its commands, and what it shows of them. */
import { join } from "node:path";
import type { Page } from "playwright-core";
import { describe, expect, it, onTestFinished } from "vitest";
import { scratch } from "../support/cli.js";
import { button, consoleOf, lookAt, panel, phase, place, row, shows, speed, useBrowser } from "./browser.js";
import { CHROMIUM, RIVER, survey, WITH_SPARE } from "./support.js";

describe.skipIf(!CHROMIUM)("a simulation, in Chromium", () => {
  const { open, newContext } = useBrowser();

  it("watches a mission, kills a robot and shows the repair", async () => {
    const page = await open((await consoleOf(WITH_SPARE)).url);
    await phase(page, "ready");
    const home = await place(page, "Kestrel");
    await button(page, "Start").click();
    await row(page, "Kestrel").click();
    await row(page, "Kestrel").getByText("Scouting").waitFor();
    await button(page, "Kill").click();
    await row(page, "Kestrel").getByText("dead").waitFor();
    await button(page, "1 in trouble").waitFor();
    await speed(page, "10×");
    await shows(page, "Events", "gives Scouting to Swift: Kestrel was lost");
    await phase(page, "succeeded");
    await button(page, "Scouting on Kestrel, robot lost").waitFor();
    await button(page, "Scouting in the plan, succeeded").click();
    await shows(page, "Details", "Why Swift?");
    await shows(page, "Details", "Kestrel was lost");
    expect(await place(page, "Mason")).not.toBe(home);

    await button(page, "Again").click();
    await phase(page, "ready");
    expect(await place(page, "Kestrel")).toBe(home);
  });

  it("pauses, resumes and aborts, with the buttons in view on a tablet and on a phone", async () => {
    const page = await open((await consoleOf([...RIVER, "--start"])).url, { width: 820, height: 1180 });
    await row(page, "Kestrel").getByText("Scouting").waitFor();
    await button(page, "Pause").click();
    await phase(page, "paused");
    await row(page, "Kestrel").getByText("holds Scouting").waitFor();
    await button(page, "Resume").click();
    await shows(page, "Events", "resumes Scouting");
    for (const size of [
      { width: 820, height: 1180 },
      { width: 390, height: 800 },
    ]) {
      await page.setViewportSize(size);
      await panel(page, "Events").scrollIntoViewIfNeeded();
      for (const name of ["Start", "Pause", "Abort"]) {
        const { x, y, width, height } = (await button(page, name).boundingBox())!;
        expect([x >= 0, y >= 0, x + width <= size.width, y + height <= size.height]).not.toContain(false);
      }
    }
    await button(page, "Abort").click();
    await phase(page, "aborted");
    await speed(page, "30×");
    await button(page, "Play").waitFor();
    await row(page, "Kestrel").click();
    await shows(page, "Details", /0\.0 m up/);
    expect(await panel(page, "Events").textContent()).not.toContain("starts Leading");
  });

  it("aborts from a browser that has more pages open than it has connections", async () => {
    const server = await consoleOf([...RIVER, "--start", "--speed", "0.1"]);
    const context = await newContext();
    onTestFinished(() => context.close());
    let page: Page;
    for (let tab = 0; tab < 6; tab++) {
      await (page = await context.newPage()).goto(server.url);
      await phase(page, "running");
    }
    await button(page, "Abort").click();
    await phase(page, "aborted");
  });

  it("cuts a link and raises an event by a click", async () => {
    const folder = scratch({
      "mission.yaml":
        "{ goal: Go, recipes: [go.recipe], agents: { A: { can: [Leaving] }, B: { can: [] }, C: { can: [] } } }",
      "go.recipe": "AtDawn => Go\nSUBACTIONS: Leaving\nSUCCEED_WHEN: Leaving\nLeaving := Dawn",
    });
    const page = await open((await consoleOf([folder, "--start", "--speed", "30"])).url);
    await row(page, "C").click();
    await button(page, "Cut link").click();
    await shows(page, "Events", "gives up on C");
    await button(page, "Restore link").click();
    await shows(page, "Events", "takes C into the team");
    await button(page, "Leaving in the plan, waiting").click();
    await shows(page, "Details", "the event Dawn");
    await page.keyboard.press("Escape");
    await button(page, "Dawn").click();
    await phase(page, "succeeded");
  });

  it("shows the whole state when opened in mid-mission, and looks stale while the server says nothing", async () => {
    const server = await consoleOf([...RIVER, "--start", "--speed", "10"]);
    for await (const { run } of server.feed()) if (run.t > 17) break;
    await server.send({ verb: "speed", speed: 0 });
    const page = await open(server.url);
    await button(page, "Scouting in the plan, failed").waitFor();
    await button(page, "BuildingBridge on Mason, succeeded").waitFor();
    await shows(page, "Details", "Heron leads Osprey");
    expect((await page.locator("[data-track=Kestrel]").getAttribute("d"))!.split("L").length).toBeGreaterThan(10);

    const looks = () => page.locator(".board").evaluate((board) => getComputedStyle(board).filter);
    server.child.kill("SIGSTOP");
    await page.getByRole("alert").getByText("No news").waitFor();
    expect(await looks()).toContain("grayscale");
    server.child.kill("SIGCONT");
    await page.getByRole("alert").waitFor({ state: "detached" });
    expect(await looks()).toBe("none");
  });

  it("shows nothing without the token", async () => {
    const page = await open(`${(await consoleOf(RIVER)).origin}/#guess`);
    await page.getByText("no valid token").waitFor();
    expect(await page.textContent("#page")).not.toContain("Mason");
  });

  it("finds one robot and its team's plan among many", async () => {
    const folder = scratch(survey(4, 10));
    const server = await consoleOf([folder, "--fleet", join(folder, "fleet.yaml"), "--start"]);
    const page = await open(server.url);
    await button(page, "Field4 in the plan, running").click();
    await button(page, "Strip4_9 in the plan, running").waitFor();
    expect(await row(page, "d039").count()).toBe(0);
    await server.send({ verb: "kill", agent: "d039" });
    await button(page, "1 in trouble").click();
    await row(page, "d039").getByText("dead").waitFor();
  });

  it("takes a double click on Pause as one, and has a way back to now from a past in which the run has ended", async () => {
    const server = await consoleOf([...RIVER, "--start", "--speed", "5"]);
    const page = await open(server.url);
    await row(page, "Kestrel").getByText("Scouting").waitFor();
    await button(page, "Pause").hover();
    for (const clickCount of [1, 2]) {
      await page.mouse.down({ clickCount });
      await page.mouse.up({ clickCount });
      await button(page, "Resume").waitFor();
    }
    await server.send({ verb: "cut", agent: "Porter" });
    await server.send({ verb: "heal", agent: "Porter" });
    await shows(page, "Events", "is back in touch");
    expect(await page.getByRole("status").innerText()).toBe("paused");

    await button(page, "Resume").click();
    await lookAt(page, "past", "1");
    await page.getByText("This is the past. The mission goes on").waitFor();
    await speed(page, "100×");
    await button(page, "Play").waitFor();
    await page.getByText("This is the past. The mission succeeded at").waitFor();
    await lookAt(page, "past-ended");
    await button(page, "Back to now").click();
    await phase(page, "succeeded");
    await shows(page, "Details", "RiverCrossing succeeded");
  });
});
