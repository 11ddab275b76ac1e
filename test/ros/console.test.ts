/** The console over DDS, with an agent and a guard as a lab runs them, and a stand-in for the stack. */
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { button, lookAt, middleOf, panel, phase, row, shows, useBrowser } from "../console/browser.js";
import { CHROMIUM } from "../console/support.js";
import { muster } from "../support/cli.js";
import { distance, has, Lab } from "./drivers/lab.js";
import { patient } from "./drivers/stacks.js";
import { soon } from "./support.js";

describe.skipIf(!has("crazyflie_interfaces") || !CHROMIUM)("the console over DDS (needs ROS 2, Chromium)", () => {
  const { open, openReport } = useBrowser();

  it("checks, starts, sends a drone to a click on the map, and aborts", { timeout: 600_000 }, async (test) => {
    const lab = new Lab(test);
    lab.write("main.recipe", "ACTION Visit(site: place)");
    lab.write("mission.yaml", { accepts: ["Visit"], recipes: ["main.recipe"], agents: { cf: { can: ["Visit"] } } });
    lab.write("fleet.yaml", {
      team: lab.team,
      fence: { x: [-4, 4], y: [-4, 4] },
      ceiling: 2,
      blackout: "10min",
      places: { Bench: [3, 2] },
      vehicles: { cf: patient({ driver: "crazyswarm2", home: [-3, -2] }) },
      actions: { Visit: ["take_off", { go_to: "$site", speed: 0.5 }, { hold: "1h" }] },
    });
    const server = lab.muster("console", "--live");
    const processes = [
      lab.muster("vehicle", "--name", "cf", "--record", "bags"),
      lab.muster("agent", "--name", "cf", "--journal", "state", "--record", "bags"),
    ];
    await soon(() => expect(server.stdout).toContain("\n"), 90_000);
    const page = await open(server.stdout.trim());
    page.on("dialog", (dialog) => dialog.accept());
    await shows(page, "Preflight check", "cf, pose: none has come");
    const { craft } = await lab.standIn("crazyswarm2", "cf", [-3, -2, 0]);
    await shows(page, "Preflight check", "passes");
    await button(page, "Start").click();
    await phase(page, "running");

    await button(page, "New task").click();
    await shows(page, "Map", "click to give Site");
    const { x, y } = await middleOf(page.locator("[data-place=Bench]"));
    await page.mouse.click(x, y);
    await lookAt(page);
    await button(page, "Submit").click();
    await row(page, "cf").click();
    await shows(page, "Details", "It is free to move, and at its step.");
    await soon(() => expect(craft.at[0]).toBeGreaterThan(-2), 90_000);
    await page.locator("[data-way=cf]").waitFor();
    await lookAt(page, "dds");
    await soon(() => expect(distance(craft.at, [3, 2])).toBeLessThan(0.2), 90_000);
    await button(page, "Abort").click();
    await page.getByRole("alert").getByText("At rest: cf.").waitFor();
    expect(craft.at[2]).toBeLessThan(0.1);
    await row(page, "cf").getByText("landed").waitFor();

    for (const { child, exited } of processes) await (child.kill("SIGTERM"), exited);
    expect(muster(["collect", "bags", "--out", "flight"], { cwd: lab.folder }).status).toBe(0);
    const report = await openReport(join(lab.folder, "flight"));
    await shows(report, "Tasks", "site = Bench");
    const started = await panel(report, "Events")
      .getByRole("button", { name: /starts task/ })
      .locator("time")
      .innerText();
    const [minutes, seconds] = started.split(":").map(Number);
    await lookAt(report, "dds-report", String(60 * minutes + Math.round(seconds) + 8));
    expect(await report.locator("[data-way=cf]").count()).toBe(1);
    lab.expectNoFaults();
  });
});
