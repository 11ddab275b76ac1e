/** The shipped mission, with its real planner, a real HTTP service and its people in Chromium, as on a phone. */
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { checkPromises } from "../../src/analysis/promises/check.js";
import { worldOf } from "../../src/runtime/world.js";
import { CHROMIUM, launch, startConsole } from "../console/support.js";
import { has } from "../radio/mosquitto.js";
import { scratch } from "../support/cli.js";
import { compileFolder, ROOT } from "../support/compile.js";
import { eventsOf, runChecked } from "../support/run.js";
import { httpService, phoneAt, processesIn } from "./support.js";

const SHIPPED = "recipes/mixed_team";
const until = (check) => vi.waitUntil(check, { timeout: 60_000, interval: 20 });

it("is rehearsed at the desk", () => {
  const loaded = compileFolder(SHIPPED, { scenario: "desk", fleet: "fleet.yaml" });
  expect([loaded.diagnostics, runChecked(worldOf(loaded)).verdict]).toEqual([[], "success"]);
});

describe.skipIf(!CHROMIUM || !has("python3"))("a mixed team (needs Chromium and Python)", { timeout: 150_000 }, () => {
  let browser;
  beforeAll(async () => (browser = await launch()), 60_000);
  afterAll(() => browser.close());

  async function open(edit = (fleet: string) => fleet) {
    const folder = scratch();
    cpSync(join(ROOT, SHIPPED), folder, { recursive: true });
    const weather = await httpService((request, response) =>
      response.end(readFileSync(join(folder, "weather", request.url))),
    );
    const fleet = join(folder, "fleet.yaml");
    writeFileSync(fleet, edit(readFileSync(fleet, "utf8").replaceAll("http://127.0.0.1:8087", weather)));
    const operator = await startConsole([folder, "--fleet", fleet, "--members"], {
      ...process.env,
      XDG_STATE_HOME: folder,
    });
    onTestFinished(operator.stop);
    const linkOf = (name: string) => readFileSync(join(folder, "muster/solar", `${name}.link`), "utf8").trim();
    async function phoneOf(name: string) {
      const page = await browser.newPage({ viewport: { width: 375, height: 667 }, isMobile: true, hasTouch: true });
      onTestFinished(() => page.close());
      await page.goto(linkOf(name));
      return page;
    }
    async function finish() {
      const trace = [];
      for await (const { runModel, events = runModel?.events ?? [] } of operator.feed()) {
        trace.push(...events);
        if (eventsOf(trace, "finished").length === 7) break;
      }
      expect(eventsOf(trace, "finished")[0].result).toBe("success");
      expect(checkPromises(compileFolder(SHIPPED, { fleet: "fleet.yaml" }).mission, trace)).toEqual([]);
      return (action: string) => eventsOf(trace, "ended", action);
    }
    return { folder, operator, linkOf, phoneOf, finish };
  }

  async function prepare(page) {
    await page.getByRole("button", { name: "Accept" }).tap();
    await page.getByLabel("Lowest charge").fill("94%");
    await page.getByRole("button", { name: "Done" }).tap();
    await page.getByRole("heading", { name: "May launch?" }).waitFor();
  }

  it("finishes one mission together, in which nobody can answer for the pilot", async () => {
    const { operator, linkOf, phoneOf, finish } = await open();
    const page = await phoneOf("pilot");
    await operator.send({ verb: "start" });
    await prepare(page);
    expect(await page.getByLabel("Task").textContent()).toMatch(/Wind3.4 m\/sLowest charge0.94/);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);

    const [pilot, student] = [phoneAt(linkOf("pilot")), phoneAt(linkOf("student"))];
    const yes = { verb: "choose", task: (await pilot.tasks()).task.id, choice: "yes" };
    const attempts = [
      phoneAt(`${pilot.origin}/#${student.token}`).send(yes),
      phoneAt(`${pilot.origin}/${new URL(operator.url).hash}`).send(yes),
      student.send(yes),
      operator.send(yes),
    ];
    expect((await Promise.all(attempts)).map(({ status }) => status)).toEqual([401, 401, 409, 400]);

    await page.getByRole("button", { name: "Yes" }).tap();
    const ended = await finish();
    expect(ended("MayLaunch")).toMatchObject([{ agent: "pilot", because: "pilot answered yes" }]);
    expect(ended("PlanRoutes")).toMatchObject([{ agent: "planner", result: "success" }]);
    expect(
      ended("Fly")
        .map(({ agent, result }) => `${agent} ${result}`)
        .sort(),
    ).toEqual(["Kestrel success", "Merlin success"]);
    expect((await pilot.send(yes)).status).toBe(409);
    await page.getByText("The mission has succeeded.").waitFor();
  });

  it("is repaired when the script is killed and the pilot never answers", async () => {
    const { folder, operator, phoneOf, finish } = await open((fleet) =>
      fleet.replace("accept: 1min", "accept: 2s").replace("--seconds=2", "--seconds=25"),
    );
    const page = await phoneOf("student");
    await operator.send({ verb: "start" });
    process.kill(await until(() => processesIn(folder, "route_planner.py")[0]), "SIGKILL");
    await prepare(page);
    await page.getByRole("button", { name: "Yes" }).tap();
    const ended = await finish();
    expect(ended("PlanRoutes")).toMatchObject([
      { agent: "planner", result: "unable" },
      { agent: "spare_planner", result: "success" },
    ]);
    expect(ended("FitBatteries")).toMatchObject([
      { agent: "pilot", result: "unable", because: "pilot did not answer within 2s" },
      { agent: "student", result: "success", outputs: { lowestCharge: 0.94 } },
    ]);
  });
});
