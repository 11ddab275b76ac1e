/** One browser for a file of tests, and the parts of a page by the names that its user sees. */
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Browser, BrowserContextOptions, Locator, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { muster } from "../support/cli.js";
import { launch, PDFTOTEXT, startConsole } from "./support.js";

export function useBrowser() {
  let browser: Browser;
  beforeAll(async () => void (browser = await launch()), 60_000);
  afterAll(() => browser.close());

  /** A page that fails its test if it throws, breaks its own policy or asks anybody else for anything. */
  async function open(url: string, viewport = { width: 1440, height: 860 }, device: BrowserContextOptions = {}) {
    const page = await browser.newPage({ viewport, ...device });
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
  const openReport = (bag: string, viewport?: { width: number; height: number }) =>
    open(reportOn(bag), viewport).then(async (page) => (await panel(page, "Robots").waitFor(), page));
  return { open, openReport, newContext: () => browser.newContext() };
}

/** The address of a bag's report. The bag is then gone. */
export function reportOn(bag: string): string {
  expect(muster(["report", bag, "--out", `${bag}.html`]).status).toBe(0);
  rmSync(bag, { recursive: true });
  return pathToFileURL(`${bag}.html`).href;
}

export const textOfPdf = (pdf: Uint8Array): string =>
  execFileSync(PDFTOTEXT, ["-layout", "-", "-"], { input: pdf, encoding: "utf8" });

/** Set SCREENSHOTS to a folder, to get pictures of what the tests see. */
export const screenshotPath = (name: string, kind = "png") =>
  process.env.SCREENSHOTS && join(process.env.SCREENSHOTS, `${name}.${kind}`);

/** Waits until the page has been drawn, at the moment `t` if one is given. */
export async function lookAt(page: Page, name?: string, t?: string) {
  if (t !== undefined) await page.getByRole("slider", { name: "Time" }).fill(t);
  await page.evaluate(async () => {
    for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
  });
  if (name && screenshotPath(name)) await page.screenshot({ path: screenshotPath(name), fullPage: true });
}

export async function middleOf(shape: Locator) {
  const { x, y, width, height } = await shape.boundingBox();
  return { x: x + width / 2, y: y + height / 2 };
}

export async function consoleOf(args: string[], env = process.env) {
  const server = await startConsole(args, env);
  onTestFinished(async () => void (await server.stop()));
  return server;
}

export const button = (page: Page, name: string | RegExp) => page.getByRole("button", { name, exact: true }).first();
export const panel = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
export const shows = (page: Page, name: string, text: string | RegExp) =>
  panel(page, name).getByText(text).first().waitFor();
export const phase = (page: Page, text: string) => page.getByRole("status").getByText(text).waitFor();
export const row = (page: Page, robot: string) => page.locator(`[data-robot="${robot}"]`);
export const place = (page: Page, robot: string) => button(page, `${robot} on the map`).getAttribute("transform");
export const speed = (page: Page, label: string) => page.getByLabel("Simulation speed").selectOption({ label });
