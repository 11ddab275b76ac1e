/** A person's page in Chromium, as on a phone: beside a simulation, and in a live team. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { describe, expect, it } from "vitest";
import { button, consoleOf, useBrowser } from "../console/browser.js";
import { CHROMIUM } from "../console/support.js";
import { hasMosquitto } from "../radio/mosquitto.js";
import { scratch } from "../support/cli.js";
import { openLab, until } from "../system/lab.js";
import { phoneAt } from "./support.js";

const AIM = `ACTION Aim GIVES (heading: angle, delay: duration, latitude: number)
R => Goal
SUBACTIONS: Aim
SUCCEED_WHEN: Aim`;

const linkIn = async (path: string) => (await until(() => existsSync(path)), readFileSync(path, "utf8").trim());
const says = (page: Page, text: string | RegExp) => page.getByText(text).first().waitFor();

async function secondsLeft(page: Page) {
  const [minutes, seconds] = (await page.locator("time").textContent()).match(/\d+/g).map(Number);
  return minutes * 60 + seconds;
}

/** Two taps that the browser does not count as one double click, as on an iPhone. */
async function tapTwice(page: Page, name: string) {
  await button(page, name).tap({ trial: true });
  await button(page, name).evaluate(async (target: HTMLElement) => {
    target.click();
    await new Promise((resolve) => setTimeout(resolve, 150));
    target.click();
  });
}

describe.skipIf(!CHROMIUM)("a person's page (needs Chromium)", { timeout: 180_000 }, () => {
  const { open } = useBrowser();
  const phone = (link: string) => open(link, { width: 375, height: 667 }, { isMobile: true, hasTouch: true });

  async function simulate(recipe: string, agents: object, people = ["ann"]) {
    const folder = scratch({
      "goal.recipe": recipe,
      "mission.yaml": JSON.stringify({ goal: "Goal", recipes: ["goal.recipe"], agents }),
      "fleet.yaml": JSON.stringify({ team: "t", members: Object.fromEntries(people.map((name) => [name, "person"])) }),
    });
    const args = [folder, "--fleet", join(folder, "fleet.yaml"), "--members"];
    const operator = await consoleOf(args, { ...process.env, XDG_STATE_HOME: folder });
    return { operator, linkOf: (name: string) => linkIn(join(folder, "muster/t", `${name}.link`)) };
  }

  it("takes each tap once, and shows each fault at its field and each value whole", async () => {
    const { operator, linkOf } = await simulate(AIM, { ann: { can: ["Aim"] } });
    const page = await phone(await linkOf("ann"));
    await operator.send({ verb: "start" });
    await button(page, "Accept").tap();
    await tapTwice(page, "2 min");
    await expect.poll(() => secondsLeft(page), { timeout: 30_000 }).toBeGreaterThan(15 * 60);

    const fields = ["Heading", "Delay", "Latitude"].map((label) => page.getByLabel(label));
    const [heading, delay, latitude] = fields;
    for (const [index, text] of ["90", "-5min", "47.376887"].entries()) await fields[index].fill(text);
    await latitude.press("Enter");
    await says(page, "needs a unit");
    const faultAt = (field) =>
      field.evaluate((input) => document.getElementById(input.getAttribute("aria-describedby"))?.textContent);
    expect(await Promise.all(fields.map(faultAt))).toEqual([
      "This needs a unit: 90° or 90rad.",
      "This cannot be negative.",
      undefined,
    ]);
    await heading.and(page.locator(":focus")).waitFor();
    expect(await secondsLeft(page)).toBeLessThanOrEqual(17 * 60);

    await page.reload();
    expect(await latitude.inputValue()).toBe("47.376887");
    await heading.fill("90°");
    await delay.fill("5min");
    await tapTwice(page, "Done");
    await says(page, "done, with heading = 90°; delay = 5min; latitude = 47.376887");
    await says(page, "The mission has succeeded.");
    expect(await page.getByRole("alert").count()).toBe(0);
  });

  it("says that a run was aborted, follows the next, and always has a way back from away", async () => {
    const { operator, linkOf } = await simulate(AIM, { ann: { can: ["Aim"] } });
    const page = await phone(await linkOf("ann"));
    await operator.send({ verb: "start" });
    await button(page, "Accept").waitFor();
    await button(page, "I am stepping away").tap();
    await says(page, "You said that you are away.");
    await operator.send({ verb: "abort" });
    for await (const { run } of operator.feed()) if (run.stage === "over") break;
    await says(page, "The mission was aborted.");
    await button(page, "I am available again").waitFor();

    await operator.send({ verb: "again" });
    await says(page, "Nothing to do for now.");
    expect(await page.getByLabel("Earlier").count()).toBe(0);
    await button(page, "I am available again").tap();
    await button(page, "I am stepping away").waitFor();
    await operator.send({ verb: "start" });
    await button(page, "Accept").waitFor();
  });

  it("shows what is left of the team's deadline for a decision that is handed on", async () => {
    const recipe = "DECISION MayGo WITHIN 2min\nR => Goal\nSUBACTIONS: MayGo\nSUCCEED_WHEN: MayGo";
    const agents = { ann: { can: ["MayGo"] }, bob: { can: ["MayGo"], costs: { MayGo: 9 } } };
    const { operator, linkOf } = await simulate(recipe, agents, ["ann", "bob"]);
    const [ann, page] = [phoneAt(await linkOf("ann")), await phone(await linkOf("bob"))];
    await operator.send({ verb: "start" });
    for await (const { run } of operator.feed()) if (run.t > 4) break;
    await ann.send({ verb: "decline", task: (await ann.tasks()).task.id });
    await says(page, "May go?");
    expect(await secondsLeft(page)).toSatisfy((left) => left > 90 && left <= 116);
  });

  it.skipIf(!hasMosquitto)("outlasts its proxy's restarts, and names a broker that is down", async () => {
    const lab = await openLab();
    const agents = { hub: { can: [] }, ann: { can: ["Aim"] }, bob: { can: ["Aim"], costs: { Aim: 9 } } };
    lab.write("aim.recipe", AIM);
    lab.write("scenario.yaml", {});
    lab.write("mission.yaml", { goal: "Goal", recipes: ["aim.recipe"], agents, patience: "2min" });
    const members = { ann: "person", bob: "person" };
    lab.write("fleet.yaml", { simulated: true, blackout: "3s", radio: { mqtt: lab.broker.url }, members });
    const start = (name: string) => lab.start(name, { args: ["--journal", "state", "--linger", "5min"] });
    Object.keys(agents).forEach(start);
    const page = await phone(await linkIn(join(lab.folder, "state/ann.link")));
    await button(page, "Accept").tap();
    await page.getByLabel("Heading").fill("90°");
    await button(page, "5 min").tap();
    await expect.poll(() => secondsLeft(page), { timeout: 30_000 }).toBeGreaterThan(19 * 60);

    for (const signal of ["SIGKILL", "SIGTERM"]) {
      const before = await secondsLeft(page);
      lab.latest("ann").child.kill(signal);
      await lab.latest("ann").exited;
      if (signal === "SIGKILL") await lab.seen({ kind: "given-up", member: "ann" });
      const resumptions = () => lab.all({ kind: "resumed", agent: "ann" }).length;
      const earlier = resumptions();
      start("ann");
      await until(() => resumptions() > earlier);
      if (signal === "SIGTERM") await page.reload();
      await button(page, "Done").tap({ trial: true });
      expect(await secondsLeft(page)).toSatisfy((left) => left <= before + 1 && left > before - 60);
      expect(await page.getByLabel("Heading").inputValue()).toBe("90°");
    }
    expect(lab.all({ kind: "started" })).toMatchObject([{ agent: "ann" }]);

    await lab.broker.kill();
    await says(page, `cannot use the broker at 127.0.0.1:${lab.broker.port}`);
    await lab.broker.start();
    await page.getByRole("alert").waitFor({ state: "detached" });

    await button(page, "I am stepping away").tap();
    await lab.seen({ kind: "started", agent: "bob" });
    await lab.kill("ann");
    const { child } = start("ann");
    await new Promise((resolve) => child.stderr.on("data", (text) => /secret link/.test(text) && resolve(undefined)));
    await page.reload();
    await says(page, "You said that you are away.");
  });
});
