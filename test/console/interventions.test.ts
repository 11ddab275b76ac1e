/** What an operator does to a simulation: raising events, choosing who does what, and aborting. */
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { scratch } from "../support/cli.js";
import { ROOT } from "../support/compile.js";
import { button, consoleOf, panel, phase, row, shows, useBrowser } from "./browser.js";
import { CHROMIUM, RIVER, WITH_SPARE } from "./support.js";

const RESCUE = join(ROOT, "recipes/search_and_rescue");
const SMALL = { width: 1024, height: 768 };

/** Runs the simulation to its end, and gives its trace. */
async function finish(server) {
  await server.send({ verb: "speed", speed: 100 });
  await server.send({ verb: "start" });
  const trace = [];
  for await (const { run, runModel, events = runModel?.events ?? [] } of server.feed()) {
    trace.push(...events);
    if (run.stage === "over") return trace;
  }
}

const starts = (trace, action: string) => trace.filter((event) => event.kind === "started" && event.action === action);

describe.skipIf(!CHROMIUM)("an operator of a simulation", { timeout: 120_000 }, () => {
  const { open } = useBrowser();

  it("is asked where a person was seen, as often as they like, and each is helped", async () => {
    const server = await consoleOf([RESCUE, "--speed", "0.5", "--start"]);
    await server.send({ verb: "speed", speed: 0 });
    const page = await open(server.url, SMALL);
    const where = page.getByRole("textbox", { name: "Where" });
    await button(page, "PersonSeen").click();
    await where.fill("by the tree");
    await where.press("Enter");
    await page.locator("form").getByRole("alert").getByText("a place's name, or x, y").waitFor();
    expect(await where.getAttribute("aria-invalid")).toBe("true");
    const bottomOf = async (part) => part.boundingBox().then(({ y, height }) => y + height);
    const [fault, details] = [page.locator("form").getByRole("alert"), panel(page, "Details")];
    await expect.poll(async () => (await bottomOf(details)) - (await bottomOf(fault))).toBeGreaterThanOrEqual(0);
    await where.fill("-8, 2");
    await page.reload();
    await button(page, "PersonSeen").click();
    expect(await where.inputValue()).toBe("-8, 2");
    await where.press("Enter");
    await where.waitFor({ state: "detached" });

    await server.send({ verb: "speed", speed: 0.5 });
    await shows(page, "Events", "PersonSeen");
    await server.send({ verb: "speed", speed: 0 });
    await button(page, "PersonSeen").click();
    expect(await where.inputValue()).toBe("");
    await panel(page, "Map").click();
    await expect.poll(() => where.inputValue()).toMatch(/^-?[\d.]+, -?[\d.]+$/);
    await where.fill("12, -2");
    await button(page, "Raise PersonSeen").click();
    await where.waitFor({ state: "detached" });
    const places = starts(await finish(server), "Help").map(({ args }) => [args.where.x, args.where.y]);
    expect(places).toEqual(
      expect.arrayContaining([
        [-8, 2],
        [12, -2],
      ]),
    );
    await phase(page, "succeeded");
  });

  it("is told that a person is seen too late, once the search has ended", async () => {
    const folder = scratch({ "slow.yaml": "actions: { Search: { takes: 5s }, Help: { takes: 1h } }" });
    const server = await consoleOf([RESCUE, "--scenario", join(folder, "slow.yaml"), "--speed", "10"]);
    const see = async (where: string) =>
      (await server.send({ verb: "raise", event: "PersonSeen", with: { where } })).text();
    expect(await see("1, 2")).not.toContain("too late");
    await server.send({ verb: "start" });
    for await (const { run } of server.feed()) if (run.t > 8) break;
    expect(await see("8, 2")).toContain("PersonSeen comes too late to start Help");
  });

  it("is told that a fire is too early for its reaction, and can raise it in time", async () => {
    const folder = scratch({ "slow.yaml": "actions: { LoadingWater: { takes: 1h } }" });
    const server = await consoleOf([...RIVER, "--scenario", join(folder, "slow.yaml"), "--speed", "30"]);
    const page = await open(server.url, SMALL);
    await button(page, "FireSeen").click();
    await page
      .getByText("FireSeen starts DousingFire once during BackupScouting, so it starts no reaction now")
      .waitFor();
    await server.send({ verb: "start" });
    await row(page, "Heron").getByText("LoadingWater").waitFor();
    await button(page, "FireSeen").click();
    await shows(page, "Events", "starts DousingEast");
  });

  it("gives Help to Otter, who then helps everybody, and can have the search shared out again", async () => {
    const server = await consoleOf([RESCUE]);
    const page = await open(server.url, SMALL);
    await button(page, "Show the plan first").click();
    for (const [role, label, value] of [
      ["Help", "Otter", "Otter"],
      ["Search", "Merlin", "Merlin"],
      ["Search", "shared out", ""],
    ]) {
      const choice = page.getByLabel(`Who takes ${role}`);
      await choice.selectOption({ label });
      await expect.poll(() => choice.inputValue(), { timeout: 30_000 }).toBe(value);
    }
    const trace = await finish(server);
    const agents = (action: string) => starts(trace, action).map(({ agent }) => agent);
    expect([agents("Help"), agents("Search").sort()]).toEqual([
      ["Otter", "Otter"],
      ["Kite", "Merlin"],
    ]);
    await phase(page, "succeeded");
  });

  it("is offered only agents that can be given the role", async () => {
    const page = await open((await consoleOf(WITH_SPARE)).url, SMALL);
    await button(page, "Show the plan first").click();
    await phase(page, "proposed");
    const offers = await panel(page, "Details")
      .locator("select:enabled")
      .evaluateAll((lists: HTMLSelectElement[]) => lists.map((list) => [...list.options].map(({ text }) => text)));
    expect(offers).toEqual([["Kestrel", "Swift"]]);
  });

  it.each([
    ["every robot", ["Mason", "Porter", "Kestrel", "Heron", "Osprey"]],
    ["too many for a verdict", ["Mason", "Porter", "Heron", "Osprey"]],
  ])("ends the run by an abort, with %s dead", async (_, dead) => {
    const server = await consoleOf([...RIVER, "--start", "--speed", "10"]);
    for await (const { run } of server.feed()) if (run.t > 6) break;
    for (const agent of dead) await server.send({ verb: "kill", agent });
    const page = await open(server.url, SMALL);
    await row(page, "Osprey").getByText("dead").waitFor();
    await button(page, "Abort").click();
    await phase(page, "aborted");
    await button(page, "Play").waitFor();
    await shows(page, "Details", "has no verdict after the abort");
    expect(await page.locator(".team", { hasText: "RiverCrossing" }).innerText()).toContain("unfinished");
    await button(page, "Again").click();
    await phase(page, "ready");
  });
});
