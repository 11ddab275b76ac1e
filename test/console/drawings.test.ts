/** The plan, the map and the list of robots, measured as the browser has drawn them. */
import { join } from "node:path";
import type { Page } from "playwright-core";
import { describe, expect, it } from "vitest";
import { record } from "../record/support.js";
import { scratch } from "../support/cli.js";
import { button, consoleOf, lookAt, middleOf, panel, row, useBrowser } from "./browser.js";
import { CHROMIUM, RIVER, shipped } from "./support.js";

const SMALL = { width: 1024, height: 768 };
const range = (count: number) => Array.from({ length: count }, (_, index) => index + 1);

/** Each pair of names on the map of which one is on the other. */
const collisions = (page: Page) =>
  page.locator("[data-labels] text").evaluateAll((labels) =>
    labels.flatMap((one, index) =>
      labels.slice(0, index).flatMap((other) => {
        const [a, b] = [one, other].map((label) => label.getBoundingClientRect());
        const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
        const down = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
        return across > 0 && down > 1 ? [`${one.textContent} on ${other.textContent}`] : [];
      }),
    ),
  );

const cutNames = (page: Page) =>
  page
    .locator("[data-robot] .name b")
    .evaluateAll((names) => names.filter((it) => it.scrollWidth > it.clientWidth).map((it) => it.textContent));

/** The boxes that an arrow passes through, other than one that holds the whole of it. */
const crossedBoxes = (page: Page) =>
  panel(page, "Plan").evaluate((plan) => {
    const boxes = [...plan.querySelectorAll("g[role=button] > rect:first-of-type")];
    return [...plan.querySelectorAll<SVGPathElement>("[data-arrow]")].flatMap((arrow) => {
      const points = Array.from({ length: 201 }, (_, index) =>
        arrow.getPointAtLength((arrow.getTotalLength() * index) / 200).matrixTransform(arrow.getScreenCTM()),
      );
      return boxes.flatMap((box) => {
        const { left, right, top, bottom } = box.getBoundingClientRect();
        const inside = points.filter(({ x, y }) => x > left + 1 && x < right - 1 && y > top + 1 && y < bottom - 1);
        return inside.length > 0 && inside.length < points.length ? [box.parentElement.ariaLabel] : [];
      });
    });
  });

describe.skipIf(!CHROMIUM)("the drawings, in Chromium", () => {
  const { open, openReport } = useBrowser();

  it("show in red where a folded plan of 150 steps failed", async () => {
    const steps = range(150).map((index) => `Leg${index}`);
    const folder = scratch({
      "mission.yaml": `{ goal: Trip, recipes: [r], agents: { A: { can: [Pack, ${steps}] }, B: { can: [] } } }`,
      r: [
        "Plain => Trip\nSUBACTIONS: Pack, Legs\nSUCCEED_WHEN: Legs\nLegs := Pack",
        `InTurn => Legs\nSUBACTIONS: ${steps}\nSUCCEED_WHEN: Leg150`,
        ...steps.slice(1).map((step, index) => `${step} := ${steps[index]}`),
      ].join("\n"),
      "s.yaml": "actions: { Leg94: { result: failure } }",
    });
    const page = await openReport(record([folder, "--scenario", join(folder, "s.yaml")]));
    const folded = button(page, "Legs in the plan, failed");
    await folded.waitFor();
    const cells = await folded.locator("[data-cell]").evaluateAll((all) => all.map((it) => it.dataset.cell));
    expect(cells.slice(0, 25)).toEqual([...new Array(24).fill("green"), "red"]);
    expect(cells.slice(25)).not.toContain("green");
    await lookAt(page, "folded");
    await folded.click();
    await button(page, "Leg94 in the plan, failed").click();
  });

  it("run no arrow behind a box", async () => {
    const page = await openReport(record(shipped("evacuation", "ordinary")));
    await button(page, "Recall in the plan, succeeded").waitFor();
    for (const size of [{ width: 1440, height: 860 }, SMALL, { width: 800, height: 1100 }]) {
      await page.setViewportSize(size);
      await lookAt(page, `evacuation-${size.width}`);
      expect(await page.locator("[data-arrow]").count()).toBeGreaterThanOrEqual(4);
      expect(await crossedBoxes(page)).toEqual([]);
    }
  });

  it("cut no name, and put no label on another, at 1024 by 768", async () => {
    const order = { at: 1, submit: "Deliver", with: { from: "A1", to: "Dock1" } };
    const scenario = scratch({ "s.yaml": JSON.stringify({ operator: [order, order, order], limit: "30s" }) });
    const runs = { search_and_rescue: [], warehouse: ["--scenario", join(scenario, "s.yaml")] };
    for (const [name, more] of Object.entries(runs)) {
      const page = await openReport(record([...shipped(name), ...more]), SMALL);
      for (const t of ["0", "10", "25"]) {
        await lookAt(page, `${name}-${t}`, t);
        expect(await page.locator("[data-labels] text").count()).toBeGreaterThan(4);
        expect([await collisions(page), await cutNames(page)]).toEqual([[], []]);
      }
    }

    const names = range(16).map((index) => `SurveyDrone${String(index).padStart(2, "0")}`);
    const each = (what: (index: number) => object) => Object.fromEntries(names.map((it, at) => [it, what(at)]));
    const folder = scratch({
      "mission.yaml": JSON.stringify({ goal: "Go", recipes: ["r"], agents: each(() => ({ can: ["Hop"] })) }),
      r: "Plain => Go\nSUBACTIONS: Hop\nSUCCEED_WHEN: Hop",
      "fleet.yaml": JSON.stringify({
        vehicles: each((at) => ({ kind: "drone", home: [4 * (at % 4), 4 * (at >> 2)] })),
        actions: { Hop: ["take_off"] },
      }),
    });
    const page = await open((await consoleOf([folder, "--fleet", join(folder, "fleet.yaml")])).url, SMALL);
    await row(page, "SurveyDrone01").waitFor();
    await lookAt(page, "sixteen");
    expect([await collisions(page), await cutNames(page)]).toEqual([[], []]);
  });

  it("mark a step's places on the map, whether they are its arguments or its action's", async () => {
    const river = await open((await consoleOf(RIVER)).url);
    await button(river, "Scouting in the plan, waiting").click();
    const [mark, lookout] = [river.locator("[data-mark]"), river.locator("[data-place=Lookout]")];
    expect(await mark.getAttribute("transform")).toBe(await lookout.getAttribute("transform"));

    const survey = await openReport(record(shipped("field_survey")));
    await button(survey, "Photograph in the plan, succeeded").click();
    await expect.poll(() => survey.locator("[data-mark]").count()).toBe(6);
    await lookAt(survey, "places");
    await button(survey, "Photograph #3 in the plan, succeeded").click();
    await expect.poll(() => survey.locator("[data-mark]").count()).toBe(1);
    const site = await middleOf(survey.locator("[data-mark]"));
    const nearestPx = await survey.locator("[data-track]").evaluateAll(
      (tracks: SVGPathElement[], { x, y }) =>
        Math.min(
          ...tracks.flatMap((track) =>
            Array.from({ length: Math.ceil(track.getTotalLength()) }, (_, along) => {
              const at = track.getPointAtLength(along).matrixTransform(track.getScreenCTM());
              return Math.hypot(at.x - x, at.y - y);
            }),
          ),
        ),
      site,
    );
    expect(nearestPx).toBeLessThan(3);
  });

  it("shade the ground that has been swept, as it is swept and as it was", async () => {
    const server = await consoleOf([...shipped("search_and_rescue"), "--speed", "20"]);
    const page = await open(server.url);
    const sweptPx = () =>
      page
        .locator("[data-swept]")
        .evaluateAll((paths: SVGPathElement[]) => paths.reduce((sum, path) => sum + path.getTotalLength(), 0));
    await button(page, "Start").click();
    await expect.poll(sweptPx, { timeout: 60_000 }).toBeGreaterThan(300);
    await server.send({ verb: "speed", speed: 0 });
    await lookAt(page, "swept");
    await lookAt(page, "unswept", "1");
    expect(await sweptPx()).toBe(0);
  });
});
