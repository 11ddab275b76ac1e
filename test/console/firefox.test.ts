/** The main paths in Firefox. Playwright drives only a Firefox of its own making, so this uses Puppeteer. */
import { type Browser, launch, type Page } from "puppeteer-core";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { record, SCOUT_LOST } from "../record/support.js";
import { consoleOf, reportOn, screenshotPath, textOfPdf } from "./browser.js";
import { FIREFOX, PDFTOTEXT, shipped, WITH_SPARE } from "./support.js";

describe.skipIf(!FIREFOX)("in Firefox", () => {
  let browser: Browser;
  beforeAll(async () => {
    // With no names to be had, Firefox calls none of its maker's services.
    const extraPrefsFirefox = { "network.dns.disabled": true };
    browser = await launch({ browser: "firefox", executablePath: FIREFOX, extraPrefsFirefox, timeout: 120_000 });
  });
  afterAll(() => browser.close());

  async function open(url: string) {
    const page = await browser.newPage();
    page.setDefaultTimeout(60_000);
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(String(error)));
    page.on("dialog", (dialog) => dialog.accept());
    onTestFinished(async () => {
      await page.close();
      expect(faults).toEqual([]);
    });
    await page.setViewport({ width: 1280, height: 800 });
    await page.goto(url);
    return page;
  }

  const press = (page: Page, text: string) => page.locator(`::-p-xpath(//button[.="${text}"])`).click();
  const shows = (page: Page, where: string, text: string) =>
    expect.poll(() => page.$eval(where, (it) => it.textContent), { timeout: 60_000, interval: 200 }).toContain(text);
  const look = async (page: Page, name: string) =>
    screenshotPath(name) && page.screenshot({ path: screenshotPath(`firefox-${name}`) });

  it("a mission is started, paused, repaired and looked back on", async () => {
    const page = await open((await consoleOf(WITH_SPARE)).url);
    await press(page, "Start");
    await shows(page, "[data-robot=Kestrel]", "Scouting");
    await press(page, "Pause");
    await shows(page, "[data-robot=Kestrel]", "holds Scouting");
    await page.click("[data-robot=Kestrel]");
    await press(page, "Kill");
    await press(page, "Resume");
    await page.select("[aria-label='Simulation speed']", "100");
    await shows(page, ".events", "gives Scouting to Swift");
    await shows(page, "[role=status]", "succeeded");
    await page.click("[aria-label=Time]", { offset: { x: 40, y: 8 } });
    await shows(page, ".banner", "This is the past.");
    await look(page, "console");
    await press(page, "Back to now");
    await shows(page, "[role=status]", "succeeded");
  });

  it("a task is given by clicks on the map, and the run is aborted", async () => {
    const page = await open((await consoleOf([...shipped("warehouse"), "--start"])).url);
    await press(page, "New task");
    for (const [name, place] of Object.entries({ From: "B2", To: "Dock2" })) {
      await shows(page, ".map h2", `click to give ${name}`);
      const { x, y } = await page.$eval(`[data-place=${place}]`, (it) => it.getBoundingClientRect().toJSON());
      await page.mouse.click(x, y);
    }
    await look(page, "task");
    await press(page, "Submit");
    await shows(page, "[data-task]", "Deliver [from = B2, to = Dock2]");
    await press(page, "Abort");
    await shows(page, "[role=status]", "aborted");
  });

  it.skipIf(!PDFTOTEXT)("a report is read and printed (needs pdftotext)", async () => {
    const page = await open(reportOn(record(SCOUT_LOST)));
    await page.locator("[aria-label='Scouting in the plan, succeeded']").click();
    await shows(page, ".details", "Why Swift?");
    await look(page, "report");
    const text = textOfPdf(await page.pdf({ format: "A4", path: screenshotPath("firefox-report", "pdf") }));
    for (const words of [
      "Plan of RiverCrossing",
      "Kestrel to Swift",
      "Kestrel starts Charging",
      "Porter completes Following",
    ])
      expect(text).toContain(words);
  });
});
