import { describe, expect, it } from "vitest";
import { runChecked } from "../support/run.js";
import { communicating, deliveries, outcomes, shipped } from "./shipped.js";

const evacuate = (scenario: string, communication = {}) =>
  runChecked(communicating(shipped("evacuation", scenario), communication));
const agents = (events) => events.map(({ agent }) => agent).sort();
const fetched = (run) => run.events("ended", "Fetch").filter(({ result }) => result === "success");
const hearsay = (run, fact: string) => run.events("believed").filter((event) => event.fact === fact && event.from);
const TOWN = { x: 9000, y: 4000 };

describe("the evacuation", () => {
  it("flies the planned route under escort, and lands only once the lookout says that the town is quiet", () => {
    const run = evacuate("ordinary");
    expect(run.verdict).toBe("success");
    expect(agents(run.events("started", "Fly"))).toEqual(["Mule1", "Mule2", "Mule3"]);
    expect(agents(run.events("started", "Escort"))).toEqual(["Hawk1", "Hawk2"]);
    for (const { args } of run.events("started", "Fly"))
      expect(args).toMatchObject({ height: 50, route: [{ x: 3000 }, { x: 7000 }, TOWN] });

    const watched = run.events("watching").filter(({ agent, fact }) => agent === "Hawk3" && fact === "TownQuiet");
    expect(watched.map((event) => event.for).sort()).toEqual(["Mule1", "Mule2", "Mule3"]);
    expect(run.events("ended", "Scout")[0].t).toBeLessThan(360);
    for (const { t } of run.events("started", "Fetch")) expect(t).toBeCloseTo(420, 0);
    expect(agents(fetched(run))).toEqual(["Mule1", "Mule2", "Mule3"]);
  });

  it("flies high under the radar's eye, and sends the spare for a lost transport's party", () => {
    const run = evacuate("transport-lost");
    expect(run.verdict).toBe("success");
    expect(run.events("started", "Fly").map(({ args }) => args.height)).toEqual([900, 900, 900]);
    expect(run.events("started", "Scout")[0].t).toBeGreaterThan(300);
    const partyOf = (name) => run.events("started", "Fetch").find(({ agent }) => agent === name).args.party;
    expect(partyOf("Mule4")).toEqual(partyOf("Mule2"));
    expect(agents(fetched(run))).toEqual(["Mule1", "Mule3", "Mule4"]);
  });

  it("gives up on a slow planner after the minute that a route is worth, and flies straight", () => {
    const run = evacuate("slow-planner");
    expect(run.verdict).toBe("success");
    const [[started], [ended]] = [run.events("started", "PlanRoute"), run.events("ended", "PlanRoute")];
    expect(ended.result).toBe("unneeded");
    expect(ended.t - started.t).toBeCloseTo(60, 0);
    expect(run.events("started", "Fly").map(({ args }) => args.route)).toMatchObject([[TOWN], [TOWN], [TOWN]]);
  });

  it("does not ask a planner whose recorded answers are all slow", () => {
    const world = shipped("evacuation", "slow-planner");
    const responsesMs = new Map([["PlanRoute", [300_000, 600_000]]]);
    const run = runChecked({ ...world, mission: { ...world.mission, responsesMs } });
    expect(run.verdict).toBe("success");
    expect(run.events("started", "PlanRoute")).toEqual([]);
    expect(run.events("started", "Fly")[0].t).toBeLessThan(35);
  });

  it("stops everybody and recalls them when one agent learns of a storm", () => {
    const run = evacuate("storm");
    expect(run.verdict).toBe("failure");
    const flights = [...run.events("ended", "Fly"), ...run.events("ended", "Escort")];
    expect(flights.map(({ result, t }) => [result, Math.floor(t)])).toEqual(Array(5).fill(["cancelled", 180]));
    expect(run.events("started", "Fetch")).toEqual([]);
    expect(run.events("ended", "Recall")).toMatchObject([{ agent: "Commander", result: "success" }]);
  });

  it("replaces a lost lookout by the other escort with a thermal camera, and fails when both are lost", () => {
    const lost = evacuate("lookouts-lost");
    expect([...new Set(agents(lost.events("started", "Circle")))]).toEqual(["Hawk3", "Hawk4"]);
    expect(lost.verdict).toBe("failure");
    expect(fetched(lost)).toEqual([]);
    expect(lost.events("ended", "Fetch").map(({ result }) => result)).toEqual(Array(3).fill("cancelled"));
  });

  it("has succeeded as soon as the lookout finds the town empty", () => {
    const world = shipped("evacuation", "ordinary");
    const facts = [{ atMs: 320_000, fact: "TownEmpty", is: true, by: "Hawk3" }];
    const run = runChecked({ ...world, scenario: { ...world.scenario, facts } });
    expect(run.verdict).toBe("success");
    expect(run.events("started", "Fetch")).toEqual([]);
  });
});

describe("selective communication in the evacuation", () => {
  it.each(["ordinary", "transport-lost", "slow-planner"])(
    "delivers at most a tenth of the reports, with the same outcomes: %s",
    (scenario) => {
      const [selective, open] = [evacuate(scenario), evacuate(scenario, { selective: false })];
      expect(selective.verdict).toBe(open.verdict);
      expect(outcomes(selective.trace)).toEqual(outcomes(open.trace));
      expect(deliveries(selective.trace, "report")).toBeLessThanOrEqual(deliveries(open.trace, "report") / 10);
    },
  );

  it("no longer volunteers news of the radar once a message costs more than its stakes", () => {
    const [cheap, dear] = [evacuate("ordinary"), evacuate("ordinary", { cost: 30 })];
    const asked = (run) => agents(run.events("asked").filter(({ fact }) => fact === "RadarOn"));
    expect(hearsay(cheap, "RadarOn").map(({ t }) => Math.floor(t))).toEqual([120, 180, 480, 660]);
    expect(asked(cheap)).not.toContain("Hawk3");
    expect(hearsay(dear, "RadarOn")).toEqual([]);
    expect(asked(dear)).toContain("Hawk3");
    expect(deliveries(dear.trace, "report")).toBeLessThan(deliveries(cheap.trace, "report"));
    expect(outcomes(dear.trace)).toEqual(outcomes(cheap.trace));
  });

  it("still stops for a storm however dear a message is", () => {
    const run = evacuate("storm", { cost: 1000 });
    expect(run.verdict).toBe("failure");
    expect(run.events("started", "Recall")[0].t).toBeLessThan(181);
  });
});
