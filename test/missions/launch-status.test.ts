import { describe, expect, it } from "vitest";
import { runChecked } from "../support/run.js";
import { communicating, shipped } from "./shipped.js";

const poll = (scenario: string, communication = {}) =>
  runChecked(communicating(shipped("launch_status", scenario), communication));
const times = (events) => events.map(({ t }) => t);
const about = (run, kind, fact: string) => run.events(kind).filter((event) => event.fact === fact);
const told = (run, agent: string, fact: string) => about(run, "believed", fact).filter((each) => each.agent === agent);

describe("the launch status check", () => {
  const run = poll("holds");

  it("goes through its stages in order, and gives the go", () => {
    expect(run.verdict).toBe("success");
    const stages = [
      ["CallForStatus"],
      ["PassTheCall"],
      ["TakeReadings"],
      ["CheckEngines", "CheckTanks"],
      ["Report"],
      ["Answer"],
      ["GiveGo"],
    ];
    const spans = stages.map((actions) =>
      ["started", "ended"].flatMap((kind: any) => actions.flatMap((action) => times(run.events(kind, action)))),
    );
    expect(spans.map(({ length }) => length)).toEqual([2, 2, 4, 4, 4, 2, 2]);
    spans.slice(1).forEach((span, i) => expect(Math.min(...span)).toBeGreaterThanOrEqual(Math.max(...spans[i])));
  });

  it("has both specialists take their readings within one link delay", () => {
    const [first, second] = run.events("started", "TakeReadings");
    expect([first.agent, second.agent].sort()).toEqual(["Engines", "Tanks"]);
    expect(Math.round((second.t - first.t) * 1000)).toBeLessThanOrEqual(20);
  });

  it("holds the checks until the telemetry is back", () => {
    for (const check of ["CheckEngines", "CheckTanks"]) expect(run.events("started", check)[0].t).toBeCloseTo(30, 0);
  });

  it("lets one specialist report at a time, though both are ready at once", () => {
    const [[, second], [first]] = [run.events("started", "Report"), run.events("ended", "Report")];
    expect(second.agent).not.toBe(first.agent);
    expect(second.t).toBeGreaterThan(first.t);
    expect(second.t - first.t).toBeLessThan(1);
  });

  it("tells the propulsion officer of each postcondition, unasked", () => {
    expect(told(run, "Propulsion", "EnginesReady")).toMatchObject([{ is: true, from: "Engines" }]);
    expect(told(run, "Propulsion", "TanksReady")).toMatchObject([{ is: true, from: "Tanks" }]);
    expect(run.events("asked").filter(({ agent }) => agent === "Propulsion")).toEqual([]);
  });

  it("leaves the director to ask about the range when it matters, and to wait until it is clear", () => {
    const [asked, ...again] = about(run, "asked", "RangeClear");
    expect([asked.agent, asked.of, again]).toEqual(["Director", ["Ground"], []]);
    expect(told(run, "Director", "RangeClear").map(({ is, t }) => [is, t > asked.t])).toEqual([
      [false, true],
      [true, true],
    ]);
    expect(run.events("started", "GiveGo")[0].t).toBeCloseTo(90, 0);
  });

  it("tells the director of every boat when messages are cheap", () => {
    const cheap = poll("holds", { cost: 0.1 });
    expect(times(told(cheap, "Director", "RangeClear")).map(Math.floor)).toEqual([10, 25, 50, 90]);
    expect(about(cheap, "asked", "RangeClear")).toEqual([]);
  });

  it("gives no go when a check fails", () => {
    const noGo = poll("no-go");
    expect(noGo.verdict).toBe("failure");
    expect(about(noGo, "believed", "TanksReady")).toEqual([]);
    expect(noGo.events("started", "GiveGo")).toEqual([]);
  });
});
