/** One browser for a file of tests, and the parts of a page by the names that its user sees. */
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { launch, startConsole } from "./support.js";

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
  return { open };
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
