/** Bags in the console, and reports on the screen and on paper. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { hasMosquitto } from "../radio/mosquitto.js";
import { record, SCOUT_LOST } from "../record/support.js";
import { muster, scratch } from "../support/cli.js";
import { openLab } from "../system/lab.js";
import { bagWith, HOSTILE } from "./bags.js";
import {
  button,
  consoleOf,
  lookAt,
  panel,
  phase,
  place,
  row,
  screenshotPath,
  shows,
  textOfPdf,
  useBrowser,
} from "./browser.js";
import { CHROMIUM, PDFTOTEXT, shipped } from "./support.js";

describe.skipIf(!CHROMIUM)("a recording, in Chromium", () => {
  const { open, openReport } = useBrowser();

  it("scrubs a bag, forwards and back", async () => {
    const bag = record(SCOUT_LOST);
    const page = await open((await consoleOf([bag])).url);
    await phase(page, "succeeded");
    expect(await page.getByRole("button", { name: /^(Start|Pause|Abort)$/ }).count()).toBe(0);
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

  it("has a report that needs nothing but its own file", async () => {
    const bag = record(SCOUT_LOST);
    const page = await openReport(bag);
    await shows(page, "Repairs", "gives Scouting to Swift");
    expect(await page.title()).toMatch(/^RiverCrossing succeeded at/);
    expect(await panel(page, "Critical path").getByRole("button").allTextContents()).toEqual([
      "Charging",
      "Scouting",
      "Scouting",
      "Following",
    ]);
    await shows(page, "Critical path", "Scouting robot lost");
    expect(await panel(page, "Messages").getByRole("row").count()).toBe(1 + 6);
    expect(await page.locator("[data-track]").count()).toBe(6);
    await panel(page, "Repairs").getByText("gives up on Kestrel").click();
    await shows(page, "Details", "given-up");
    await lookAt(page, "report", "12.5");
    expect(await page.getByLabel("Clock").innerText()).toMatch(/^0:12\.5 of 0:\d\d\.\d$/);
  });

  it("keeps names and texts as text, and shows kinds of event that it does not know", async () => {
    const bag = bagWith(join(scratch(), "bag"), HOSTILE.events);
    for (const page of [await open((await consoleOf([bag])).url), await openReport(bag)]) {
      await shows(page, "Events", `levitated: how ${HOSTILE.text}`);
      await shows(page, "Robots", HOSTILE.name);
      await panel(page, "Events").getByText("fails at").first().click();
      await shows(page, "Details", HOSTILE.text);
      expect(await page.evaluate("[window.hacked, document.images.length]")).toEqual([undefined, 0]);
    }
  });

  // The river crossing as `ros2 launch` recorded it in Gazebo, with only the topics that a page reads.
  it("shows a flight in Gazebo", async () => {
    const mcap = gunzipSync(readFileSync(join(import.meta.dirname, "gazebo-river.mcap.gz")));
    const bag = join(scratch({ "flight.mcap": mcap }), "flight.mcap");
    for (const page of [await open((await consoleOf([bag])).url), await openReport(bag)]) {
      await shows(page, "Details", "RiverCrossing succeeded at 1:20.85");
      await row(page, "Porter").click();
      await shows(page, "Details", /(4\.9|5\.[01]) m east, -(0\.9|1\.[01]) m north/);
      await row(page, "Osprey").click();
      await lookAt(page, "gazebo", "50");
      expect(await row(page, "Osprey").innerText()).toContain("DousingEast");
      await button(page, "Scouting in the plan, failed").waitFor();
      expect((await page.locator("[data-track=Heron]").getAttribute("d")).split("L").length).toBeGreaterThan(10);
    }
  });

  it.skipIf(!hasMosquitto)(
    "shows the joined recordings of a live team that lost a robot (needs mosquitto)",
    async () => {
      const lab = await openLab({ haul: "5s" });
      lab.startAll({ args: ["--linger", "5min", "--record", "bags"] });
      const lost = await lab.hauler();
      // A recorder flushes once a second, and until then its part does not say which run it is of.
      await sleep(2000);
      await lab.kill(lost);
      await lab.conclude(lab.names.filter((name) => name !== lost));
      expect(muster(["collect", "bags", "--out", "flight"], { cwd: lab.folder }).status).toBe(0);
      const { agent: heir } = lab.all({ kind: "started", action: "Haul" }).at(-1);
      const bag = join(lab.folder, "flight");
      for (const page of [await open((await consoleOf([bag])).url), await openReport(bag)]) {
        await page.getByText(`${lost}'s agent was cut off`).waitFor();
        await button(page, `Haul on ${heir}, succeeded`).click();
        await shows(page, "Details", `${lost} was lost`);
        await lookAt(page, "collected");
        if (page.url().startsWith("file:")) await shows(page, "Repairs", "counts from when the team gave it up");
      }
    },
  );

  it.skipIf(!PDFTOTEXT)("prints every step and every row, with no line on another (needs pdftotext)", async () => {
    const steps = Array.from({ length: 140 }, (_, index) => `Leg${index + 1}`);
    const folder = scratch({
      "mission.yaml": `{ goal: Trip, recipes: [r], agents: { A: { can: [${steps}] }, B: { can: [] } } }`,
      r: [
        `InTurn => Trip\nSUBACTIONS: ${steps}\nSUCCEED_WHEN: Leg140`,
        ...steps.slice(1).map((step, index) => `${step} := ${steps[index]}`),
      ].join("\n"),
    });
    const page = await openReport(record([folder]));
    await button(page, "Leg1 in the plan, succeeded").waitFor();
    const text = textOfPdf(await page.pdf({ format: "A4", path: screenshotPath("long", "pdf") }));
    const [, plan, path, events] = text.split(/Plan of Trip|Critical path|^ *Events$/m);
    expect(plan.match(/Leg\d+/g)).toEqual(steps);
    expect([...path.matchAll(/^\s*(Leg\d+) +A +0\.00 s +1\.00 s$/gm)].map(([, step]) => step)).toEqual(steps);
    expect([...events.matchAll(/^\s*[\d:.]+ +A completes (Leg\d+)$/gm)].map(([, step]) => step)).toEqual(steps);
    expect(await page.locator(".printout").count()).toBe(0);

    const shift = await openReport(record(shipped("warehouse", "rover-lost")));
    await shift.emulateMedia({ colorScheme: "dark" });
    await lookAt(shift, "dark");
    const paper = textOfPdf(await shift.pdf({ format: "A4", path: screenshotPath("shift", "pdf") }));
    for (const words of ["Dock2", "north is up", "Timeline", "Cart5", "Faults and repairs"])
      expect(paper).toContain(words);
  });
});
