/** The console of a live team that is not all there: an agent, the broker, or the next run. */
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { hasMosquitto } from "../radio/mosquitto.js";
import { openLab } from "../system/lab.js";
import { button, consoleOf, panel, phase, row, shows, useBrowser } from "./browser.js";
import { CHROMIUM } from "./support.js";

const WAITING = { args: ["--wait", "--linger", "5min"] };

describe.skipIf(!CHROMIUM || !hasMosquitto)(
  "a live console (needs Chromium and mosquitto)",
  { timeout: 180_000 },
  () => {
    const { open } = useBrowser();

    async function watch({ folder }) {
      const server = await consoleOf([folder, "--fleet", join(folder, "fleet.yaml"), "--live"]);
      const page = await open(server.url, { width: 1024, height: 768 });
      page.on("dialog", (dialog) => void dialog.accept());
      return page;
    }

    it("starts without an agent that the team has given up, once it is declared lost", async () => {
      const lab = await openLab({ haul: "200ms" });
      for (const name of ["r1", "r2"]) lab.start(name, WAITING);
      const page = await watch(lab);
      await shows(page, "Events", "gives up on r3");
      await shows(page, "Preflight check", "Failed: r3, agent: no answer");
      await button(page, "Declare r3 lost").waitFor();
      await row(page, "r3").click();
      const declare = panel(page, "Details").getByRole("button", { name: "Declare lost" });
      await declare.click();
      await declare.waitFor({ state: "detached" });
      await button(page, "Start").click();
      await phase(page, "succeeded");
    });

    it("names the broker while it is down, and waits between runs", async () => {
      const lab = await openLab({ size: 1, haul: "200ms" });
      lab.start("r1", WAITING);
      const page = await watch(lab);
      await row(page, "r1").getByText(/\d ms/).waitFor();
      await lab.broker.kill();
      const outage = `cannot use the broker at 127.0.0.1:${lab.broker.port}`;
      await page.getByRole("alert").getByText(outage).waitFor();
      await button(page, "Start").click();
      await page.getByText(new RegExp(`${outage}.*Nothing was sent`)).waitFor();
      expect(await page.textContent("#page")).not.toMatch(/No robot answers|silent|preflight/);
      await lab.broker.start();
      await row(page, "r1").getByText(/\d ms/).waitFor();
      await button(page, "Start").click();
      await phase(page, "succeeded");

      await lab.kill("r1");
      lab.start("r1", WAITING);
      await phase(page, "waiting");
      await page.getByText("What you see is the last one").waitFor();
      await button(page, "Show the plan first").click();
      await phase(page, "proposed");
      expect(await page.textContent("#page")).not.toMatch(/succeeded|the last one/);
      await button(page, "Approve").click();
      await phase(page, "succeeded");
    });
  },
);
