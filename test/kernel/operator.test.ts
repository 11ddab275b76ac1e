import { describe, expect, it } from "vitest";
import { can, direct, who } from "./support.js";

const team = (faults: object[] = [], agents = { a: "", b: "A", c: "B", d: "" } as Record<string, string>) => ({
  recipes: "Both => Goal\nSUBACTIONS: A, B\nSUCCEED_WHEN: A * B",
  mission: { goal: "Goal", agents: can(agents) },
  scenario: { actions: { A: { takes: "20s" }, B: { takes: "20s" } }, faults },
});
const times = (events: { t: number }[]) => events.map(({ t }) => Number(t.toFixed(3)));

describe("an operator", () => {
  it("starts an attended mission in one leg, and nothing moves before", () => {
    const { events, violations } = direct(team(), [[10, (world) => world.command({ verb: "start" })]], {
      attended: true,
    });
    expect(events("established")[0].t).toBeLessThan(1);
    expect([times(events("started")), violations]).toEqual([[10.02, 10.02], []]);
  });

  it("pauses and resumes the whole team through any one robot", () => {
    const { events, verdict } = direct(team(), [
      [5, (world) => world.command({ verb: "pause" }, ["d"])],
      [15, (world) => world.command({ verb: "resume" }, ["b"])],
    ]);
    expect([times(events("suspended")), times(events("resumed")), verdict]).toEqual([
      [5.04, 5.04],
      [15.02, 15.04],
      "success",
    ]);
  });

  it("keeps a robot paused that was restarted, or away, meanwhile", () => {
    const faults = [
      { at: 4, cut: ["b"], for: "4s" },
      { at: 7, restart: "c" },
    ];
    const { events } = direct(team(faults), [[5, (world) => world.command({ verb: "pause" }, ["a"])]]);
    expect([events("started").length, events("resumed")]).toEqual([2, []]);
    expect(events("waiting")[0].waits[0].for).toBe("an operator to resume the mission");
  });

  it("stops robots that have no leader, and the verdict follows when a side may decide", () => {
    const autonomous = { ...team([{ at: 2, cut: ["b", "c"], for: "10s" }]) };
    autonomous.recipes += "\nAUTONOMOUS: A WITHIN 1min, B WITHIN 1min";
    const { events, verdict } = direct(autonomous, [[9, (world) => world.command({ verb: "abort" }, ["b"])]]);
    expect(events("ended").map(({ t, result }) => [Number(t.toFixed(3)), result])).toEqual([
      [9.02, "cancelled"],
      [9.04, "cancelled"],
    ]);
    expect([verdict, events("finished")[0].because]).toEqual(["failure", "an operator aborted the mission"]);
  });

  const crowd = (size: number) => ({
    ...Object.fromEntries(Array.from({ length: size - 3 }, (_, i) => [`idle${i}`, ""])),
    ...{ a: "", b: "A", c: "B" },
  });

  it("pauses a large team with traffic in proportion to its size", () => {
    const deliveries = (size: number) => {
      const { events } = direct(team([], crowd(size)), [
        [5, (world) => world.command({ verb: "pause" })],
        [6, (world) => world.command({ verb: "abort" })],
      ]);
      expect(times(events("suspended"))).toEqual([5.02, 5.02]);
      const sent = events("sent").filter(({ t }) => t >= 5 && t < 6);
      return sent.reduce((sum, { to }) => sum + to.length, 0);
    };
    expect(deliveries(100) / deliveries(25)).toBeLessThan(5);
  });

  it.each([
    ["has only one teammate in reach", [], 9.4],
    ["is among thirty that have no leader", Array.from({ length: 28 }, (_, i) => `idle${i}`), 9.3],
  ])("stops a large team's robot that %s, through that side's only hearer", (_, others, byS) => {
    const autonomous = team([{ at: 2, cut: ["b", "c", ...others], for: "10s" }], crowd(70));
    autonomous.mission = { ...autonomous.mission, leader: "a" } as typeof autonomous.mission;
    autonomous.recipes += "\nAUTONOMOUS: A WITHIN 1min, B WITHIN 1min";
    const { events } = direct(autonomous, [[9, (world) => world.command({ verb: "abort" }, ["b"])]]);
    expect(events("ended", "B")[0]).toMatchObject({ agent: "c", result: "cancelled" });
    expect(events("ended", "B")[0].t).toBeLessThan(byS);
  });

  it("lets the survivor of two decide by declaring its leader lost", () => {
    const pair = team([{ at: 5, kill: "a" }], { a: "A", b: "A B" });
    const { events, verdict } = direct(pair, [[20, (world) => world.command({ verb: "lost", agent: "a" })]]);
    expect([verdict, who(events("ended"))]).toEqual(["success", ["b", "b"]]);
  });

  it("can declare a leader lost that is still running", () => {
    const { events, verdict } = direct(team(), [[5, (world) => world.command({ verb: "lost", agent: "a" })]]);
    expect([verdict, who(events("elected")), events("given-up")[0].member]).toEqual(["success", ["a", "b"], "a"]);
  });

  it("keeps a robot that was declared lost from ever acting again", () => {
    const { events, verdict } = direct(team([], { a: "", b: "A", c: "B", d: "A" }), [
      [5, (world) => world.command({ verb: "lost", agent: "b" })],
    ]);
    expect([verdict, who(events("started", "A")), events("ended", "A")[0].result]).toEqual([
      "success",
      ["b", "d"],
      "cancelled",
    ]);
  });
});
