import { rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { openSite } from "../operator/site.js";
import { hasMosquitto } from "../radio/mosquitto.js";
import { muster, scratch } from "../support/cli.js";
import { openLab } from "../system/lab.js";
import { bagWith, HOSTILE } from "./bags.js";
import { CHROMIUM, launch, RIVER, SCOUT_LOST, startConsole, survey, WITH_SPARE } from "./support.js";

describe.skipIf(!CHROMIUM)("in Chromium", () => {
  let browser: Browser;
  beforeAll(async () => void (browser = await launch()));
  afterAll(() => browser.close());

  /** A page that fails its test if it throws, breaks its own policy or asks anybody else for anything. */
  async function open(url: string, viewport = { width: 1440, height: 860 }) {
    const page = await browser.newPage({ viewport });
    page.setDefaultTimeout(60_000);
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
    page.on("request", (it) => it.url().startsWith(url.split("#")[0]) || faults.push(it.url()));
    onTestFinished(async () => {
      await page.close();
      expect(faults).toEqual([]);
    });
    await page.goto(url);
    return page;
  }

  async function consoleOf(args: string[]) {
    const server = await startConsole(args);
    onTestFinished(async () => void (await server.stop()));
    return server;
  }

  function reportOf(bag: string) {
    expect(muster(["report", bag, "--out", `${bag}.html`]).status).toBe(0);
    rmSync(bag, { recursive: true });
    return open(pathToFileURL(`${bag}.html`).href);
  }

  const button = (page: Page, name: string | RegExp) => page.getByRole("button", { name, exact: true }).first();
  const panel = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
  const shows = (page: Page, name: string, text: string | RegExp) =>
    panel(page, name).getByText(text).first().waitFor();
  const phase = (page: Page, text: string) => page.getByRole("status").getByText(text).waitFor();
  const row = (page: Page, robot: string) => page.locator(`[data-robot="${robot}"]`);
  const place = (page: Page, robot: string) => button(page, `${robot} on the map`).getAttribute("transform");
  const speed = (page: Page, label: string) => page.getByLabel("Simulation speed").selectOption({ label });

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
    const context = await browser.newContext();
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

  it("shows nothing without the token", async () => {
    const page = await open(`${(await consoleOf(RIVER)).origin}/#guess`);
    await page.getByText("no valid token").waitFor();
    expect(await page.textContent("#page")).not.toContain("Mason");
  });

  it("scrubs a bag, forwards and back", async () => {
    const bag = join(scratch(), "bag");
    muster(["run", ...SCOUT_LOST, "--record", bag]);
    const page = await open((await consoleOf([bag])).url);
    await phase(page, "succeeded");
    expect(await button(page, "Abort").isDisabled()).toBe(true);
    const slider = page.getByRole("slider", { name: "Time" });
    await slider.fill("5");
    await row(page, "Kestrel").getByText("Scouting").waitFor();
    const [events, waiting] = [await panel(page, "Events").textContent(), await place(page, "Swift")];
    expect(events).not.toContain("crashes");
    await slider.fill("7");
    await button(page, "Scouting in the plan, robot lost").waitFor();
    await slider.fill("22");
    await row(page, "Swift").getByText("Scouting").waitFor();
    expect(await place(page, "Swift")).not.toBe(waiting);
    await slider.fill("5");
    await row(page, "Swift").getByText("idle").waitFor();
    expect([await panel(page, "Events").textContent(), await place(page, "Swift")]).toEqual([events, waiting]);

    await panel(page, "Robots").getByRole("button", { name: "Zoom in" }).click();
    await button(page, "Following on Porter, succeeded").waitFor({ state: "detached" });
    await panel(page, "Robots").getByRole("button", { name: "Fit" }).click();
    await button(page, "Following on Porter, succeeded").waitFor();

    const { x, y, width, height } = (await slider.boundingBox())!;
    await page.mouse.click(x + width / 2, y + height / 2);
    await row(page, "Swift").getByText("Scouting").waitFor();
    await page.getByLabel("Playback speed").selectOption({ label: "30×" });
    await button(page, "Play").click();
    await phase(page, "succeeded");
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

  it("has a report that needs nothing but its own file", async () => {
    const bag = join(scratch(), "bag");
    muster(["run", ...SCOUT_LOST, "--record", bag]);
    const page = await reportOf(bag);
    await shows(page, "Repairs", "gives Scouting to Swift");
    expect(await page.title()).toMatch(/^RiverCrossing succeeded at/);
    expect(await panel(page, "Critical path").getByRole("button").allTextContents()).toEqual([
      "Charging",
      "Scouting",
      "Following",
    ]);
    expect(await panel(page, "Messages").getByRole("row").count()).toBe(1 + 6);
    expect(await page.locator("[data-track]").count()).toBe(6);
    await panel(page, "Repairs").getByText("gives up on Kestrel").click();
    await shows(page, "Details", "given-up");
  });

  it("keeps names and texts as text, and shows kinds of event that it does not know", async () => {
    const bag = bagWith(join(scratch(), "bag"), HOSTILE.events);
    for (const page of [await open((await consoleOf([bag])).url), await reportOf(bag)]) {
      await shows(page, "Events", `levitated: how ${HOSTILE.text}`);
      await shows(page, "Robots", HOSTILE.name);
      await panel(page, "Events").getByText("fails at").first().click();
      await shows(page, "Details", HOSTILE.text);
      expect(await page.evaluate("[window.hacked, document.images.length]")).toEqual([undefined, 0]);
    }
  });
});
