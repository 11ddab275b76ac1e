/** An operator works a shift from the console. */
import { join } from "node:path";
import type { Page } from "playwright-core";
import { describe, expect, it } from "vitest";
import { hasMosquitto } from "../radio/mosquitto.js";
import { scratch } from "../support/cli.js";
import { openLab } from "../system/lab.js";
import { button, consoleOf, lookAt, middleOf, panel, phase, row, shows, speed, useBrowser } from "./browser.js";
import { CHROMIUM, shipped } from "./support.js";

const field = (page: Page, name: string) => panel(page, "Tasks").getByLabel(name, { exact: true });
const task = (page: Page, text: string) => page.locator("[data-task]", { hasText: text });
const placeOf = (page: Page, name: string) => middleOf(page.locator(`[data-place=${name}]`));

async function point(page: Page, at: string | { x: number; y: number }) {
  await shows(page, "Map", "click to give");
  const { x, y } = typeof at === "string" ? await placeOf(page, at) : at;
  await page.mouse.click(x + 2, y);
  await lookAt(page);
}

describe.skipIf(!CHROMIUM)("a shift, in Chromium", () => {
  const { open } = useBrowser();

  it("takes tasks by clicks on the map, queues them by their deadlines, cancels one and finishes", async () => {
    const folder = scratch({
      "s.yaml": JSON.stringify({
        operator: [1, 2, 3, 4, 5].map((at) => ({
          at: 0,
          submit: "Deliver",
          with: { from: "C1", to: "Dock2" },
          id: `old${at}`,
        })),
      }),
    });
    const server = await consoleOf([...shipped("warehouse"), "--scenario", join(folder, "s.yaml"), "--start"]);
    const page = await open(server.url);
    page.on("dialog", (dialog) => dialog.accept());
    await page.locator("[data-walls]").waitFor();
    await page.locator("[data-way]").first().waitFor({ state: "attached" });

    await button(page, "New task").click();
    await panel(page, "Tasks").getByLabel("Goal").selectOption("CountStock");
    for (const name of ["A2", "B2"]) await point(page, name);
    expect(await field(page, "Aisles").inputValue()).toBe("A2, B2");
    await button(page, "Submit").click();
    await task(page, "aisles = [A2, B2]").getByText("queued").waitFor();

    await button(page, "New task").click();
    const [a, b] = [await placeOf(page, "A1"), await placeOf(page, "B1")];
    await point(page, { x: a.x + 20, y: (a.y + b.y) / 2 });
    await field(page, "Due in").fill("soon");
    await button(page, "Submit").click();
    await shows(page, "Tasks", "This is missing.");
    await shows(page, "Tasks", "This must be a duration");
    await point(page, "Dock1");
    await field(page, "Due in").fill("20s");
    await page.keyboard.press("Enter");
    await shows(page, "Tasks", /No robot can do this: .*"from".* wall/);
    expect(await page.locator("[data-mark]").count()).toBe(2);
    await point(page, "A1");
    await lookAt(page, "task-form");
    await button(page, "Submit").click();
    const urgent = task(page, "from = A1, to = Dock1");
    await urgent.getByText(/due in 0:[12]\d/).waitFor();
    expect(await page.locator("[data-task]", { hasText: "queued" }).first().innerText()).toContain("to = Dock1");
    await lookAt(page, "queue");

    await task(page, "CountStock").getByRole("button", { name: "Cancel" }).dblclick();
    await task(page, "CountStock").getByText("cancelled").waitFor();
    for (const id of ["old2", "old3", "old4", "old5"]) await server.send({ verb: "cancel", task: id });
    await button(page, "Finish").click();
    await button(page, "New task").waitFor({ state: "detached" });
    await speed(page, "100×");
    await urgent.getByText(/ended \d:\d\d late/).waitFor();
    await shows(page, "Details", "2 tasks succeeded and 5 were cancelled");
    await button(page, "Plan").click();
    await button(page, "task old1 (Deliver) in the plan, succeeded").waitFor();
  });

  it("says that a task has lost its robot, and keeps a half-filled form over a reload", async () => {
    const order = (id: number) => ({ at: 0, submit: "Deliver", with: { from: "C1", to: "Dock2" }, id: `order${id}` });
    const scenario = { operator: [1, 2, 3, 4].map(order), faults: [{ at: 1, kill: "Cart2" }] };
    const folder = scratch({ "s.yaml": JSON.stringify(scenario) });
    const server = await consoleOf([...shipped("warehouse"), "--scenario", join(folder, "s.yaml"), "--start"]);
    for await (const { run } of server.feed()) if (run.t > 2) break;
    await server.send({ verb: "speed", speed: 0 });
    const page = await open(server.url);
    await shows(page, "Tasks", "3 running, 1 without a robot, 0 queued");
    expect(await task(page, "robot lost").innerText()).toMatch(/order\d · waits for a robot\n/);

    await button(page, "New task").click();
    await panel(page, "Tasks").getByLabel("Goal").selectOption("CountStock");
    await point(page, "A2");
    await page.reload();
    expect(await field(page, "Aisles").inputValue()).toBe("A2");
    await button(page, "Close").click();
    await field(page, "Aisles").waitFor({ state: "detached" });
    await page.reload();
    expect(await button(page, "New task").isEnabled()).toBe(true);
  });

  it("says who has been taken over, and puts it back to work once it is released", async () => {
    const folder = scratch({ "s.yaml": "faults: [{ at: 1s, pilot: Cart1, for: 1s }]" });
    const args = [...shipped("warehouse"), "--scenario", join(folder, "s.yaml"), "--start", "--speed", "5"];
    const page = await open((await consoleOf(args)).url);
    page.on("dialog", (dialog) => dialog.accept());
    await shows(page, "Events", "is let go by its pilot");
    await row(page, "Cart1").click();
    await shows(page, "Details", "A pilot or a failsafe has it.");
    await lookAt(page, "takeover");
    await button(page, "Release Cart1").click();
    await shows(page, "Details", "It is fit, and has nothing to do.");
    expect(await page.getByText("Muster does not command").count()).toBe(0);
  });

  it.skipIf(!hasMosquitto)("hands a task to a live team, and cancels it (needs mosquitto)", async () => {
    const lab = await openLab({ size: 1, blackout: "3s" });
    lab.write("main.recipe", 'ACTION Deliver(to: place, due: text = "none")');
    lab.write("mission.yaml", { accepts: ["Deliver"], recipes: ["main.recipe"], agents: { r1: { can: ["Deliver"] } } });
    lab.write("scenario.yaml", { actions: { Deliver: { takes: "1h" } } });
    lab.startAll();
    const page = await open((await consoleOf([lab.folder, "--fleet", join(lab.folder, "fleet.yaml"), "--live"])).url);
    await phase(page, "running");
    await button(page, "New task").click();
    await field(page, "To").fill("[4, 2]");
    await field(page, "Due").fill("today");
    await field(page, "Due in").fill("10min");
    await field(page, "Priority").fill("3");
    await button(page, "Submit").dblclick();
    await task(page, "running")
      .getByText(/r1 · priority 3 · due in (9:\d\d|10:00)/)
      .waitFor();
    expect((await lab.seen({ kind: "started" })).args).toMatchObject({ to: { x: 4, y: 2 }, due: "today" });
    await button(page, /^Cancel task/).click();
    await task(page, "cancelled").waitFor();
    expect([lab.all({ kind: "accepted" }).length, (await lab.seen({ kind: "ended" })).result]).toEqual([
      1,
      "cancelled",
    ]);
  });
});
