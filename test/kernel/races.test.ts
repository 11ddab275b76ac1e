/**
 * Races that generated missions once found, each cut down to the robots and steps that it takes. Where one turns on a
 * moment, the fault is tried at every moment near it, so that a change in the protocol's timing cannot hide it.
 */
import { describe, expect, it } from "vitest";
import { can, direct, run } from "./support.js";

const WORK = "Job => Goal\nSUBACTIONS: Work\nSUCCEED_WHEN: Work";
const momentsMs = (from: number, to: number, step: number) =>
  Array.from({ length: (to - from) / step + 1 }, (_, index) => from + index * step);

describe("the loss of a leader", () => {
  it("is survived when one voter has yet to hear of the run", () => {
    for (const atMs of momentsMs(100, 400, 50)) {
      const { verdict } = run({
        recipes: WORK,
        mission: { goal: "Goal", leader: "a", agents: can({ a: "", b: "Work", c: "" }) },
        scenario: { late: { c: `${atMs + 50}ms` }, faults: [{ at: `${atMs}ms`, pause: "a" }], limit: "2min" },
      });
      expect(verdict, `frozen at ${atMs} ms`).toBe("success");
    }
  });
});

describe("a resignation", () => {
  it("is not answered with the same role, although it comes before the news that the robot is unable", () => {
    for (const blackoutMs of momentsMs(200, 500, 50)) {
      const { verdict, events } = run({
        recipes: WORK,
        mission: { goal: "Goal", patience: 0, agents: can({ boss: "", first: "Work", second: "Work", third: "Work" }) },
        scenario: {
          actions: { Work: { takes: "5s" } },
          radio: { delay: "1ms" },
          faults: [
            { at: "1s", blackout: `${blackoutMs}ms` },
            { at: "1050ms", unable: "second" },
            { at: "1100ms", unable: "first" },
          ],
        },
      });
      const holders = ["first", ...events("reassigned").flatMap(({ to }) => to)];
      expect([verdict, holders], `a blackout of ${blackoutMs} ms`).toEqual(["success", [...new Set(holders)]]);
    }
  });
});

describe("a change of recipe", () => {
  const recipes = `
    Mission => Goal
    SUBACTIONS: Cross
    SUCCEED_WHEN: Cross
    ByAir => Cross
    SUBACTIONS: Fly
    SUCCEED_WHEN: Fly
    ByLand => Cross
    SUBACTIONS: Drive, Wade
    SUCCEED_WHEN: Drive * Wade`;
  const actions = { Fly: { takes: "10s" }, Drive: { takes: "5s" }, Wade: { takes: "5s" } };

  it("is in the trace before the mission's leader starts a step of it, although the plan's leader has yet to hear", () => {
    const { verdict, trace, events } = run({
      // By its part in the old recipe, the wader has heard the whistle and need not wait for the plan's new leader.
      recipes: recipes.replace("SUBACTIONS: Fly", "SUBACTIONS: Fly, Track, Spot"),
      mission: {
        goal: "Goal",
        leader: "wader",
        patience: 0,
        agents: {
          ...can({ drone: "Fly", wader: "Spot Wade" }),
          rover: { can: ["Track", "Drive"], costs: { Drive: 50 } },
        },
      },
      scenario: { actions, faults: [{ at: "2s", kill: "drone" }] },
    });
    expect(events("established", "Cross")[0].recipe).toBe("ByAir");
    expect(events("established", "Cross").at(-1)).toMatchObject({ recipe: "ByLand", leader: "rover" });
    const announced = trace.findIndex((event) => event.kind === "established" && event.recipe === "ByLand");
    const begun = trace.findIndex((event) => event.kind === "started" && event.action === "Wade");
    expect([verdict, announced > 0, announced < begun]).toEqual(["success", true, true]);
  });

  it("stands when a leader that was frozen wakes and speaks of the old recipe", () => {
    const outdated = momentsMs(80, 260, 10).filter((atMs) => {
      const { verdict, events } = run({
        recipes: `${recipes}\n    Wade := Drive`,
        mission: {
          goal: "Goal",
          leader: "boss",
          patience: 0,
          agents: can({ drone: "Fly", boss: "Drive", rover: "Wade" }),
        },
        scenario: { actions, faults: [{ at: `${atMs}ms`, pause: "drone", for: "4s" }] },
      });
      expect(verdict, `frozen at ${atMs} ms`).toBe("success");
      const told = events("established", "Cross").map(({ recipe }) => recipe);
      return told.includes("ByLand") && told.at(-1) === "ByAir";
    });
    expect(outdated).not.toEqual([]);
  });
});

describe("a vacant role", () => {
  const vacant = (statements: string, agents: Record<string, string>) =>
    run({
      recipes: `Job => Goal\nSUBACTIONS: Move, Clear\nSUCCEED_WHEN: Clear\nSTEP Move JOINS Bravo\nSTEP Clear FROM Bravo\n${statements}`,
      mission: { goal: "Goal", groups: { Bravo: ["boss"] }, agents: can({ boss: "", spare: "", ...agents }) },
      scenario: { faults: [{ at: 0, unable: "sweeper" }], limit: "10min" },
    });

  it("does not wait for a change of group that is one of its own steps", () => {
    const { verdict, events } = vacant("Sweeper :: Move, Clear\nClear := Move", { sweeper: "Move Clear" });
    expect([verdict, events("unfilled").map(({ action }) => action)]).toEqual(["failure", ["Move", "Clear"]]);
  });

  it("does not wait for a change of group that waits for it in turn", () => {
    const { verdict, events } = run({
      recipes: `
        Job => Goal
        SUBACTIONS: Look, Move, Clear
        SUCCEED_WHEN: Clear
        Sweeper :: Look, Clear
        STEP Move JOINS Bravo
        STEP Clear FROM Bravo
        Move := Look
        Clear := Move`,
      mission: {
        goal: "Goal",
        groups: { Bravo: ["sweeper"] },
        agents: can({ boss: "", mover: "Move", sweeper: "Look Clear" }),
      },
      scenario: { actions: { Look: { takes: "10s" } }, faults: [{ at: "2s", kill: "sweeper" }], limit: "10min" },
    });
    expect([verdict, events("unfilled").map(({ action }) => action)]).toEqual(["failure", ["Look", "Clear"]]);
  });

  it("fails its mission although patience runs out just as the world looks for a stall", () => {
    // On this radio it first looks after about 50 s of quiet, and a commit takes 0.4 s.
    for (const patienceMs of momentsMs(46_000, 55_000, 300)) {
      const { verdict } = run({
        recipes: WORK,
        mission: { goal: "Goal", patience: `${patienceMs}ms`, agents: can({ boss: "", spare: "", worker: "Work" }) },
        scenario: {
          actions: { Work: { takes: "10s" } },
          radio: { delay: "200ms" },
          faults: [{ at: "2s", unable: "worker" }],
        },
      });
      expect(verdict, `a patience of ${patienceMs} ms`).toBe("failure");
    }
  });
});

describe("a repeated step that a new leader takes from its holder and gives back", () => {
  it("goes on, although its next round was asked for under the old fencing token", () => {
    for (const atMs of momentsMs(2500, 3000, 100)) {
      const { verdict } = direct(
        {
          recipes: `${WORK}\nSTEP Work REPEAT 2 TIMES`,
          mission: { goal: "Goal", leader: "c", agents: can({ a: "", b: "Work", c: "", d: "" }) },
          scenario: { actions: { Work: { takes: "3s" } }, faults: [{ at: `${atMs}ms`, kill: "c" }], limit: "1min" },
        },
        [[1, (world) => world.command({ verb: "assign", role: "Work", agent: "d" })]],
      );
      expect(verdict, `the leader is lost at ${atMs} ms`).toBe("success");
    }
  });
});
