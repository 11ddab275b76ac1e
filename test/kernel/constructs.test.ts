import { describe, expect, it } from "vitest";
import { worthWaitingMs } from "../../src/kernel/clauses/optional.js";
import { can, direct, run, who } from "./support.js";

const reports = (events) => events("sent").filter(({ purpose }) => purpose === "report");

describe("data", () => {
  const recipes = `
    ACTION Plan GIVES (route: text)
    ACTION Fly(route: text)
    Trip => Goal
    SUBACTIONS: Plan, Fly(route = Plan.route), Log
    SUCCEED_WHEN: Fly * Log
    Log := Plan`;
  const mission = {
    goal: "Goal",
    agents: can({ base: "", planner: "Plan", drone: "Fly", clerk: "Log", spare: "Fly" }),
  };
  const route = "north ".repeat(500);

  it("sends an output only to the step that uses it", () => {
    const { events } = run({ recipes, mission, scenario: { actions: { Plan: { gives: { route } } } } });
    expect(events("started", "Fly")[0].args).toEqual({ route });
    // It is long enough to go in fragments.
    const sent = events("sent").filter(({ agent }) => agent === "planner");
    const bytesTo = (name) =>
      sent.reduce((sum, { to, bytes }) => sum + (to.includes(name) && bytes > 300 ? bytes : 0), 0);
    expect(["base", "drone", "clerk", "spare"].filter((name) => bytesTo(name) > 0)).toEqual(["drone"]);
    expect(Math.round(bytesTo("drone") / route.length)).toBe(1);
    expect(events("sent").filter(({ bytes }) => bytes > route.length)).toEqual([]);
  });

  it("gets it to a spare after both its producer and its user are lost in turn", () => {
    const faults = [
      { at: 3, kill: "planner" },
      { at: 6, kill: "drone" },
    ];
    const { events } = run({
      recipes,
      mission,
      scenario: { actions: { Plan: { gives: { route } }, Fly: { takes: "20s" } }, faults },
    });
    expect(events("started", "Plan")).toHaveLength(1);
    expect(events("started", "Fly")[1]).toMatchObject({ agent: "spare", args: { route } });
  });

  it("leaves out a value that teammates could not read, and says so", () => {
    const { events, verdict } = direct({ recipes, mission }, [
      [0.5, (world) => world.raise("Seen", "drone", { depth: NaN, what: "rock" })],
    ]);
    expect(events("perceived")[0].payload).toEqual({ what: "rock" });
    expect(events("refused")[0].because).toMatch(/^depth in the payload of Seen is no finite number/);
    expect([verdict, events("ended", "Fly")[0].because]).toEqual(["failure", "its argument route has no value"]);
  });
});

describe("a step for each item", () => {
  const each = (scenario: object, more: object = {}) => ({
    recipes:
      "ACTION Visit(n: number)\nTour => Goal\nSUBACTIONS: Visit(n)\nSUCCEED_WHEN: Visit\nSTEP Visit FOR EACH n IN range(12)",
    mission: { goal: "Goal", agents: can({ a: "Visit", b: "Visit", c: "Visit" }), ...more },
    scenario,
  });

  it("moves waiting items away from a robot that falls behind", () => {
    const { events } = run(each({ actions: { Visit: { takes: "1s", by: { c: { takes: "30s" } } } } }));
    expect(who(events("started")).filter((agent) => agent === "c")).toHaveLength(1);
    expect(events("finished")[0].t).toBeLessThan(32);
  });

  it("gives a share to a robot whose hello was lost, and to one that is switched on late", () => {
    const actions = { Visit: { takes: "10s" } };
    for (let seed = 1; seed <= 10; seed++) {
      const { events } = run(each({ actions, radio: { delay: "20ms", loss: 0.3 } }), { seed });
      expect(new Set(who(events("started").slice(0, 3))).size).toBe(3);
    }
    expect(who(run(each({ actions, late: { c: "15s" } })).events("started"))).toContain("c");
  });

  it("remembers items that a sub-team finished long ago, through a repair and a restart", () => {
    const { events, verdict } = run({
      recipes: `
        Tour => Goal
        SUBACTIONS: Deliver
        SUCCEED_WHEN: Deliver
        STEP Deliver FOR EACH n IN range(6)
        Way => Deliver
        SUBACTIONS: Drive, Unload
        SUCCEED_WHEN: Unload
        Courier :: Drive, Unload
        Unload := Drive`,
      mission: { goal: "Goal", agents: can({ base: "", r1: "Drive Unload", r2: "Drive Unload", voter: "" }) },
      scenario: {
        actions: { Drive: { takes: "2min" } },
        faults: [
          { at: "260s", restart: "r1" },
          { at: "300s", kill: "r2" },
        ],
      },
    });
    expect([verdict, events("started", "Unload").length]).toEqual(["success", 6]);
    const steps = events("started")
      .filter(({ agent }) => agent === "r1")
      .map(({ action }) => action);
    expect(steps.join()).toMatch(/^(Drive,Unload,?)+$/);
  });

  it("follows the mission's own allocator", () => {
    const consult = ({ tasks }, answer) => answer({ tours: [[], tasks.map((_, index) => 11 - index), []] });
    const inline = { ...each({}, { allocator: { command: ["mine"] } }) };
    const { events } = run(inline, { consult });
    expect(
      events("started")
        .map(({ agent, step }) => `${agent}${step.split("#")[1]}`)
        .slice(0, 3),
    ).toEqual(["b12", "b11", "b10"]);
  });

  it.each([
    ["leaves out a task", (_, answer) => answer({ tours: [[0], [1], [2]] }), /exactly one worker/],
    ["never answers", () => undefined, /no answer in time/],
  ])("falls back on the built-in one when that %s", (_, consult, because) => {
    const { events, verdict } = run(each({}, { allocator: { command: ["mine"] } }), { consult });
    expect([verdict, events("started").length]).toEqual(["success", 12]);
    expect(events("refused")[0].because).toMatch(because);
  });

  it("sends one rover to a thing that two drones saw, and misses none seen in the search's last instant", () => {
    const seen = (after: string, at: number[]) => ({ event: "Found", after, with: { at } });
    const { events } = run({
      recipes: `
        EVENT Found(at: place) SAME WITHIN 5m
        ACTION Help(at: place)
        Rescue => Goal
        SUBACTIONS: North, South, Help(found.at)
        SUCCEED_WHEN: Help
        STEP Help FOR EACH found IN Found UNTIL North * South`,
      mission: { goal: "Goal", agents: can({ base: "", d1: "North", d2: "South", r1: "Help", r2: "Help" }) },
      scenario: {
        radio: { delay: "20ms", loss: 0.3 },
        actions: {
          North: { takes: "5s", raises: [seen("1s", [0, 0])] },
          South: { takes: "9s", raises: [seen("2s", [3, 0]), seen("9s", [50, 0])] },
        },
      },
    });
    expect(events("started", "Help").map(({ args }) => args.at.x)).toEqual([0, 50]);
  });
});

describe("a crew", () => {
  const crew = (faults: object[] = []) =>
    run({
      recipes: "Move => Goal\nSUBACTIONS: Chore, Lift\nSUCCEED_WHEN: Chore * Lift\nLift := 1s\nSTEP Lift BY 3 TOGETHER",
      mission: { goal: "Goal", agents: can({ a: "Lift", b: "Lift Chore", c: "Lift", d: faults.length ? "Lift" : "" }) },
      scenario: { actions: { Chore: { takes: "4s" }, Lift: { takes: "20s" } }, faults },
    });

  it("starts within one link delay, once its last member is free", () => {
    const starts = crew()
      .events("started", "Lift")
      .map(({ t }) => t);
    expect(starts).toHaveLength(3);
    expect(Math.min(...starts)).toBeGreaterThan(4);
    expect(Math.max(...starts) - Math.min(...starts)).toBeLessThan(0.020001);
  });

  it("waits as a whole while a member is replaced", () => {
    const { events, verdict } = crew([{ at: 10, kill: "c" }]);
    const again = [...events("resumed", "Lift"), events("started", "Lift").at(-1)].map(({ t }) => t);
    expect([verdict, again.length]).toEqual(["success", 3]);
    expect(Math.max(...again) - Math.min(...again)).toBeLessThan(0.020001);
  });
});

describe("a lost robot", () => {
  const work = (clauses: string, script: object) =>
    run({
      recipes: `Job => Goal\nSUBACTIONS: Work\nSUCCEED_WHEN: Work\nSTEP Work ${clauses}`,
      mission: {
        goal: "Goal",
        leader: "base",
        patience: "5s",
        agents: can({ a: "Work", b: "Work", base: "", c: "Work" }),
      },
      scenario: { actions: { Work: { takes: "60s", ...script } }, faults: [{ at: 50, kill: "a" }] },
    });

  it("leaves its successor only what is left of an attempt's deadline", () => {
    const [first] = work("RETRY 1 TIMES WITHIN 70s", {}).events("ended");
    expect([first.result, Math.round(first.t)]).toEqual(["failure", 70]);
  });

  it("is not replaced in a crew whose other members have finished", () => {
    const { events, verdict } = work("BY 2 TOGETHER", { by: { b: { takes: "5s" } } });
    expect([verdict, who(events("started")).sort()]).toEqual(["failure", ["a", "b"]]);
  });
});

describe("a reaction during a basic step", () => {
  it.each(["success", "failure"])("holds that step until others have ended it in %s", (result) => {
    const { events, verdict } = run({
      recipes: "Job => Goal\nSUBACTIONS: Scan\nSUCCEED_WHEN: Scan",
      mission: {
        goal: "Goal",
        agents: can({ a: "Scan", b: "Douse" }),
        reactions: [{ when: "Fire", during: "Scan", do: "Douse" }],
      },
      scenario: {
        actions: { Scan: { takes: "5s", raises: [{ event: "Fire", after: "2s" }] }, Douse: { takes: "20s", result } },
      },
    });
    expect([verdict, who(events("suspended")), events("ended", "Scan")[0].result]).toEqual([result, ["a"], result]);
  });
});

describe("a resource", () => {
  it("goes to the next robot only after one that was cut off has held", () => {
    const { events, verdict } = run({
      recipes: "Share => Goal\nSUBACTIONS: A, B\nSUCCEED_WHEN: A * B\nB := 1s\nSTEP A USES Pad\nSTEP B USES Pad",
      mission: { goal: "Goal", resources: { Pad: 1 }, agents: can({ base: "", r1: "A", r2: "B" }) },
      scenario: { actions: { A: { takes: "10s" }, B: { takes: "10s" } }, faults: [{ at: 3, cut: ["r1"], for: "4s" }] },
    });
    expect(verdict).toBe("success");
    expect(events("started", "B")[0].t).toBeGreaterThan(events("suspended", "A")[0].t);
    expect(events("resumed", "A")[0].t).toBeGreaterThan(events("ended", "B")[0].t);
  });
});

describe("a fact", () => {
  const gusts = Array.from({ length: 20 }, (_, index) => ({ at: index + 1, fact: "Calm", is: index % 2 === 0 }));
  const flight = (communication: object) =>
    run({
      recipes: "Trip => Goal\nSUBACTIONS: Fly\nSUCCEED_WHEN: Fly\nFly := 20.5s\nSTEP Fly NEEDS Calm",
      mission: {
        goal: "Goal",
        communication,
        agents: { ...can({ base: "", drone: "Fly", other: "" }), mast: { can: [], observes: ["Calm"] } },
      },
      scenario: { facts: [...gusts, { at: 25, fact: "Calm", is: true }] },
    });

  it("is told, unasked, only to who needs it", () => {
    const { events } = flight({ cost: 1 });
    expect(
      new Set(
        reports(events)
          .filter(({ agent }) => agent === "mast")
          .map(({ to }) => `${to}`),
      ),
    ).toEqual(new Set(["drone"]));
    expect([events("asked"), events("started")[0].t]).toEqual([[], 25.02]);
  });

  it("is told, unasked, by an observer that has no role in a large plan", () => {
    const chores = Array.from({ length: 60 }, (_, index) => `S${index}`);
    const idle = can({ c: "", d: "", x: "", y: "" });
    const { verdict, events } = run({
      recipes: `R => Goal\nSUBACTIONS: Fly, ${chores}\nSUCCEED_WHEN: Fly\nSTEP Fly NEEDS Calm`,
      mission: {
        goal: "Goal",
        facts: { Calm: { initially: false } },
        agents: { ...can({ base: chores.join(" "), drone: "Fly" }), ...idle, mast: { can: [], observes: ["Calm"] } },
      },
      scenario: { facts: [{ at: 5, fact: "Calm", is: true }] },
    });
    expect([verdict, events("asked"), events("started", "Fly")[0].t]).toEqual(["success", [], 5.02]);
  });

  it("is asked for when needed instead, once a message costs more than it is worth, with the same outcome", () => {
    const { events } = flight({ cost: 100 });
    expect([events("asked").length, events("watching").length, events("started")[0].t]).toEqual([1, 1, 25.02]);
    expect(reports(events).length).toBeLessThan(reports(flight({ cost: 1 }).events).length / 4);
  });
});

describe("an optional step", () => {
  it.each([
    ["is skipped if it usually takes longer than it is worth", [20, 30], 0],
    ["is waited for as long as it is worth, with no record", [], 10],
    ["is given up once only the slow cases are left", [1, 1, 1, 1, 1, 1, 1, 40], 1],
    ["is given up once it is slower than ever and past its worth", [4, 5, 12], 12],
  ])("%s", (_, responses, waited) => {
    expect(worthWaitingMs(responses, 10)).toBe(waited);
  });
});

describe("clean-up", () => {
  it("runs innermost first when the mission fails, on a spare if need be, and before the verdict", () => {
    const { trace, verdict } = run({
      recipes: `
        Top => Goal
        SUBACTIONS: Spray, Guard, Report
        SUCCEED_WHEN: Spray * Guard
        STEP Report CLEANUP
        Wet => Spray
        SUBACTIONS: Pump, Flush
        SUCCEED_WHEN: Pump
        STEP Flush CLEANUP`,
      mission: { goal: "Goal", agents: can({ base: "Guard Report", r1: "Pump Flush", r2: "Flush" }) },
      scenario: {
        actions: { Guard: { takes: "3s", result: "failure" }, Pump: { takes: "1h" }, Flush: { takes: "5s" } },
        faults: [{ at: 5, kill: "r1" }],
      },
    });
    const story = trace.filter(({ kind, t }) => t > 3 && ["started", "finished"].includes(kind));
    expect(story.slice(0, 4).map((event: any) => `${event.agent} ${event.action ?? event.kind}`)).toEqual([
      "r1 Flush",
      "r2 Flush",
      "base Report",
      "base finished",
    ]);
    expect(verdict).toBe("failure");
  });
});
