/** What the pages say of the shipped missions, held against what happened in them. */
import { join } from "node:path";
import type { Page } from "playwright-core";
import { describe, expect, it } from "vitest";
import { record } from "../record/support.js";
import { scratch } from "../support/cli.js";
import { button, lookAt, panel, row, shows, useBrowser } from "./browser.js";
import { CHROMIUM, RIVER, shipped } from "./support.js";

const under = (scenario: string) => ["--scenario", join(scratch({ "s.yaml": scenario }), "s.yaml")];
const teams = (page: Page) => panel(page, "Details").locator(".team").allInnerTexts();
const doing = (page: Page, robot: string) => row(page, robot).locator(".doing").innerText();
const figure = (page: Page, name: string) => page.locator(`.summary dt:text-is("${name}") + dd`).innerText();
const rowsOf = async (page: Page, name: string) =>
  (await panel(page, name).getByRole("row").allInnerTexts()).slice(1).map((text) => text.split(/\s*\t/));

describe.skipIf(!CHROMIUM)("a report, in Chromium", () => {
  const { openReport } = useBrowser();

  it("lists everybody at work and nobody dead, keeps a series running, and times each repair once", async () => {
    const page = await openReport(
      record([...shipped("field_survey"), ...under("faults: [{ at: 10s, kill: Harrier }]")]),
    );
    await lookAt(page, "four-flying", "8");
    for (const name of ["Kite", "Merlin", "Osprey", "Harrier"]) expect((await teams(page))[0]).toContain(name);
    await lookAt(page, "harrier-dead", "30");
    expect((await teams(page)).join()).not.toContain("Harrier");
    expect(await button(page, "Photograph in the plan, running").count()).toBe(1);

    const repairs = await rowsOf(page, "Repairs");
    expect(repairs.length).toBeGreaterThan(0);
    expect(new Set(repairs.map(([step]) => step)).size).toBe(repairs.length);
    for (const [, ...rest] of repairs)
      expect(rest).toEqual([
        expect.stringMatching(/^Harrier to [KMO]/),
        "0:10.00",
        expect.stringMatching(/^\d+\.\d\d s$/),
      ]);
    expect(await figure(page, "Handovers")).toBe(String(repairs.length));
    const pathS = (await rowsOf(page, "Critical path")).flatMap((cells) => cells.slice(2).map(parseFloat));
    const [minutes, seconds] = (await figure(page, "Duration")).split(":").map(Number);
    expect(pathS.reduce((sum, each) => sum + each)).toBeCloseTo(60 * minutes + seconds, 0);
  });

  it("puts a reaction that has held the mission up on the critical path", async () => {
    const page = await openReport(record([...RIVER, ...under("actions: { DousingEast: { takes: 42s } }")]));
    expect((await rowsOf(page, "Critical path")).map(([step]) => step.split("\n")[0])).toContain("DousingEast");
  });

  it.each([
    ["lookouts-lost", /Circle #3.*Hawk4/s, "Mule1"],
    ["storm", /Intel/, "Commander"],
  ])("names the cause of the evacuation's failure in %s", async (scenario, cause, innocent) => {
    const page = await openReport(record(shipped("evacuation", scenario)));
    const verdict = (await page.locator(".summary p").allInnerTexts()).join("\n");
    expect(verdict).toMatch(cause);
    expect(verdict).not.toContain(innocent);
  });

  it("explains what a robot is doing now, words an or as either, and shows a drone's way home", async () => {
    const page = await openReport(record(RIVER));
    await lookAt(page, "osprey", "29");
    await row(page, "Osprey").click();
    await expect.poll(() => panel(page, "Details").locator(".reasons > p").first().innerText()).toMatch(/^DousingEast/);
    await row(page, "Porter").click();
    await lookAt(page, "porter", "7");
    await shows(page, "Details", /either .*Scouting.* or .*BackupScouting/);
    await row(page, "Kestrel").click();
    await lookAt(page, "home", "22.5");
    expect(await doing(page, "Kestrel")).toBe("returning");
    await shows(page, "Details", "It is on its way home");
  });

  it("shows a robot at its step once a cut has healed, and vehicles at rest after an abort", async () => {
    const scenario = "faults: [{ at: 3s, cut: [Kestrel], for: 4s }]\noperator: [{ at: 12s, do: abort }]";
    const page = await openReport(record([...RIVER, ...under(scenario)]));
    await expect.poll(() => doing(page, "Kestrel")).toMatch(/^landed/);
    expect(await doing(page, "Mason")).toMatch(/^stopped/);
    await lookAt(page, "healed", "11");
    expect(await doing(page, "Kestrel")).toBe("Scouting");
  });

  it("counts people and programs apart from robots", async () => {
    const page = await openReport(record(shipped("mixed_team", "desk")));
    expect(await Promise.all(["Robots", "People", "Programs"].map((name) => figure(page, name)))).toEqual([
      "2",
      "2",
      "3",
    ]);
    await shows(page, "Robots", "0 of 2 working, beside 2 people and 3 programs");
    await lookAt(page, "mixed");
  });
});
