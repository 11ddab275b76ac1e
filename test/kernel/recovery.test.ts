/** A team that has lost its voters, and an operator who says so. */
import { describe, expect, it } from "vitest";
import { RandomSource } from "../../src/sim/stress/random.js";
import { can, direct, who } from "./support.js";

/** `a` leads, so its voters are `g`, `h`, `a`, `b` and `c`. */
const VOTERS = ["a", "b", "c", "g", "h"];

const team = (faults: object[], radio = {}) => ({
  recipes: "Three => Goal\nSUBACTIONS: A, B, C\nSUCCEED_WHEN: B * C\nB := A",
  mission: { goal: "Goal", agents: can({ a: "", b: "C", c: "", d: "A", e: "B", f: "C", g: "", h: "" }) },
  scenario: {
    actions: { A: { takes: "2s" }, B: { takes: "20s" }, C: { takes: "20s" } },
    radio: { delay: "20ms", ...radio },
    faults,
  },
});
const kill = (agents: string[], at = 5) => agents.map((agent) => ({ at, kill: agent }));
const declare = (agents: string[], at: number, gap = 1): [number, any][] =>
  agents.map((agent, index) => [at + index * gap, (world) => world.command({ verb: "lost", agent })]);

describe("a team whose voters are declared lost", () => {
  it("elects a member when all five are dead, and redoes only what they were doing", () => {
    const { events, verdict, violations } = direct(team(kill(VOTERS)), declare(VOTERS, 20));
    expect([verdict, violations, who(events("elected"))]).toEqual(["success", [], ["a", "d"]]);
    expect(["A", "B", "C"].map((action) => who(events("started", action)))).toEqual([["d"], ["e"], ["b", "f"]]);
  });

  it("names the robots that have yet to vote or be declared lost", () => {
    const { events, verdict } = direct(team(kill([...VOTERS, "e"])), declare(VOTERS, 20));
    expect([verdict, who(events("elected"))]).toEqual([undefined, ["a"]]);
    expect(JSON.stringify(events("waiting")[0].waits)).toContain("vote for a new leader or be declared lost (e)");
  });

  it("elects one leader only, after a split among the survivors has healed", () => {
    const faults = [...kill(VOTERS), { at: 10, cut: ["d"], for: "40s" }];
    const { events, verdict, violations } = direct(team(faults), declare(VOTERS, 20));
    expect([verdict, violations, events("elected").length]).toEqual(["success", [], 2]);
    expect(events("elected")[1].t).toBeGreaterThan(50);
  });

  it("need not be told of a robot that it had given up before", () => {
    const faults = [...kill(["f"], 3), ...kill(["a", "c", "g", "h"], 8)];
    const { verdict, violations } = direct(team(faults), declare(["a", "c", "g", "h"], 20));
    expect([verdict, violations]).toEqual(["success", []]);
  });

  it("keeps every promise and reaches a verdict, whoever dies when, on a bad radio and with restarts", () => {
    for (let seed = 1; seed <= 60; seed++) {
      const dice = new RandomSource(seed);
      const names = [..."abcdefgh"];
      const survivor = dice.pick(names);
      const dead = names.filter((name) => name !== survivor && dice.chance(0.7));
      const faults: object[] = dead.map((agent) => ({ at: `${dice.int(2000, 4000)}ms`, kill: agent }));
      for (const agent of names.filter((name) => !dead.includes(name))) {
        const at = `${dice.int(2000, 25_000)}ms`;
        const restarts = dice.chance(0.3);
        if (restarts) faults.push({ at, restart: agent });
        else if (dice.chance(0.3)) faults.push({ at, cut: [agent], for: "3s" });
      }
      const radio = { jitter: "15ms", loss: dice.pick([0, 0.2]) };
      const orders = [8, 30].flatMap((at) => declare(dead, at, dice.pick([0, 2])));
      const { verdict, violations } = direct(team(faults, radio), orders, { seed });
      expect({ seed, decided: verdict !== undefined, violations }).toEqual({ seed, decided: true, violations: [] });
    }
  });
});
