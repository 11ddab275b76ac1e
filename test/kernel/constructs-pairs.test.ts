import { describe, expect, it } from "vitest";
import { can, run, who } from "./support.js";

const lone = (step: string, clauses: string, declarations = "") =>
  `${declarations}\nWay => Goal\nSUBACTIONS: ${step}\nSUCCEED_WHEN: ${step.split("(")[0]}\n${clauses}`;
const times = (events) => events.map(({ t }) => Math.round(t));

describe("a basic action with parameters", () => {
  const recipes = lone("Scan", "", "EVENT Seen(kind: text, depth: number)\nACTION Help(kind: text)");
  const agents = can({ drone: "Scan", rover: "Help" });

  it("is given those of the payload when it is a reaction", () => {
    const { events, verdict } = run({
      recipes,
      mission: { goal: "Goal", agents, reactions: [{ when: "Seen", during: "Goal", do: "Help" }] },
      scenario: {
        actions: { Scan: { takes: 60 } },
        events: [{ at: 5, event: "Seen", by: "drone", with: { kind: "cow", depth: 2 } }],
      },
    });
    expect([verdict, events("started", "Help")[0].args]).toEqual(["success", { kind: "cow" }]);
  });

  it("is given the mission's when it is the goal", () => {
    const { events } = run({ recipes, mission: { goal: "Help", with: { kind: "owl" }, agents } });
    expect(events("started", "Help")[0].args).toEqual({ kind: "owl" });
  });

  it("keeps its deadline when it is a decision and the goal", () => {
    const { events, verdict } = run({
      recipes: `DECISION May WITHIN 10s\n${recipes}`,
      mission: { goal: "May", agents: can({ chief: "May" }) },
      scenario: { actions: { May: { takes: "1h" } } },
    });
    expect([verdict, times(events("finished"))]).toEqual(["failure", [10]]);
  });
});

describe("an instance that is finished during a radio gap", () => {
  it.each(["BY 2 TOGETHER", "FOR EACH i IN range(2) FROM b"])("counts as soon as its robot is back: %s", (clause) => {
    const { events, verdict } = run({
      recipes: lone("Lift", `STEP Lift ${clause}`),
      mission: { goal: "Goal", agents: can({ base: "", a: "Lift", b: "Lift" }) },
      scenario: {
        actions: { Lift: { takes: clause.startsWith("BY") ? 10 : 5 } },
        faults: [{ at: 10, cut: ["b"], for: 2 }],
      },
    });
    expect(events("given-up").map(({ member }) => member)).toEqual(["b"]);
    expect([verdict, events("started").length]).toEqual(["success", 2]);
    expect(events("finished")[0].t).toBeLessThan(13);
  });
});

it.each(["BY 2 TOGETHER", "BY ANY OF 2"])("gives each member of a crew a sub-plan of its own: %s", (clause) => {
  const { events, verdict } = run({
    recipes: lone("Carry", `STEP Carry ${clause}\nByHand => Carry\nSUBACTIONS: Lift\nSUCCEED_WHEN: Lift`),
    mission: { goal: "Goal", agents: can({ a: "Lift", b: "Lift" }) },
  });
  expect([verdict, who(events("started")).sort(), times(events("started"))]).toEqual(["success", ["a", "b"], [0, 0]]);
});

it.each([
  ["between two rounds", 7, [{ n: 3 }]],
  ["during a round", 5.5, []],
])("gives the last round's outputs if it has ended, when a repetition is stopped %s", (_, at, tallied) => {
  const { events } = run({
    recipes: [
      "ACTION Count GIVES (n: number)\nACTION Tally(n: number)",
      "Way => Goal\nSUBACTIONS: Count, Tally(Count.n)\nSUCCEED_WHEN: Tally\nSTEP Count REPEAT UNTIL Enough EVERY 5s",
    ].join("\n"),
    mission: { goal: "Goal", agents: can({ a: "Count", b: "Tally" }) },
    scenario: { actions: { Count: { takes: 1, gives: { n: 3 } } }, events: [{ at, event: "Enough" }] },
  });
  expect(events("started", "Tally").map(({ args }) => args)).toEqual(tallied);
});

it("claims afresh for a step that uses another resource under its plan's new recipe", () => {
  const recipes = [
    "First => Goal\nSUBACTIONS: Work, Special\nSUCCEED_WHEN: Work * Special\nSTEP Work USES North",
    "Second => Goal\nSUBACTIONS: Work, Rival\nSUCCEED_WHEN: Work * Rival\nSTEP Work USES South\nSTEP Rival USES South",
  ].join("\n");
  const agents = { ...can({ base: "", a: "Work", b: "Special" }), c: { can: ["Rival"], costs: { Rival: 50 } } };
  const mission = { goal: "Goal", resources: { North: 1, South: 1 }, agents };
  const actions = { Work: { takes: 15 }, Special: { takes: 15 } };
  for (let seed = 0; seed < 20; seed++) {
    const scenario = { actions, radio: { delay: "20ms", loss: seed && 0.3 }, faults: [{ at: 5, kill: "b" }] };
    const { events, verdict } = run({ recipes, mission, scenario }, { seed });
    const south = events("acquired").filter(({ resources }) => resources.includes("South"));
    expect([verdict, new Set(south.map(({ holder }) => holder))]).toEqual(["success", new Set(["a", "c"])]);
  }
});

it("starts a lost crew member's sub-plan on a newcomer while the other's is still running", () => {
  const { events, verdict } = run({
    recipes: lone("Carry", "STEP Carry BY 2 TOGETHER\nByHand => Carry\nSUBACTIONS: Lift\nSUCCEED_WHEN: Lift"),
    mission: { goal: "Goal", agents: can({ base: "", a: "Lift", b: "Lift", c: "Lift" }) },
    scenario: { actions: { Lift: { takes: 20 } }, faults: [{ at: 5, kill: "a" }] },
  });
  expect([verdict, times(events("started"))]).toEqual(["success", [0, 0, 6]]);
});

it("keeps a crew member's instances with that member", () => {
  const { events } = run({
    recipes: lone("Lap(member)", "STEP Lap BY 2 TOGETHER FOR EACH i IN range(3)", "ACTION Lap(lane: number)"),
    mission: { goal: "Goal", agents: can({ a: "Lap", b: "Lap", c: "Lap" }) },
  });
  const robotsIn = (lane: number) => who(events("started").filter(({ args }) => args.lane === lane));
  expect([robotsIn(1), robotsIn(2)]).toEqual([Array(3).fill("a"), Array(3).fill("b")]);
});

describe("a fact with several observers", () => {
  const flight = (facts, faults = [], observes = []) =>
    run({
      recipes: `Way => Goal\nSUBACTIONS: Prepare, Fly\nSUCCEED_WHEN: Fly\nFly := Prepare\nSTEP Fly NEEDS Calm WITHIN 1min`,
      mission: {
        goal: "Goal",
        agents: {
          drone: { can: ["Prepare", "Fly"], observes },
          mast1: { can: [], observes: ["Calm"] },
          mast2: { can: [], observes: ["Calm"] },
        },
      },
      scenario: {
        actions: { Prepare: { takes: 20 } },
        facts: facts.map(([at, by, is]) => ({ at, fact: "Calm", is, by })),
        faults,
      },
    });
  const both = [
    [1, "mast1", true],
    [2, "mast2", true],
  ];

  it.each(["mast1", "mast2"])("is still believed when %s is lost", (mast) => {
    expect(times(flight(both, [{ at: 5, kill: mast }]).events("started", "Fly"))).toEqual([20]);
  });

  it("is still believed when the later one can no longer tell", () => {
    expect(times(flight([...both, [5, "mast2", "unknown"]]).events("started", "Fly"))).toEqual([20]);
  });

  it("follows the latest word, and the other observer's once the latest is lost", () => {
    const facts = [both[0], [2, "mast2", false]];
    expect(times(flight(facts, [{ at: 30, kill: "mast2" }]).events("started", "Fly"))).toEqual([31]);
  });

  it.each([
    [3, 20],
    [25, 25],
  ])("counts an observer's word at %d s though it only repeats itself, after another's denial", (at, start) => {
    const facts = [both[0], [2, "mast2", false], [at, "mast1", true]];
    expect(times(flight(facts).events("started", "Fly"))).toEqual([start]);
  });

  it("reaches a performer that has itself seen otherwise", () => {
    const facts = [
      [1, "drone", false],
      [25, "mast1", true],
    ];
    expect(times(flight(facts, [], ["Calm"]).events("started", "Fly"))).toEqual([25]);
  });

  it("holds back a performer whose own word is older than another's denial", () => {
    const facts = [
      [1, "drone", true],
      [2, "mast1", false],
      [25, "mast1", true],
    ];
    expect(times(flight(facts, [], ["Calm"]).events("started", "Fly"))).toEqual([25]);
  });

  it("lets a performer go by its own word while another observer is silent", () => {
    const { events } = flight([[1, "drone", true]], [{ at: 19.9, kill: "mast2" }], ["Calm"]);
    expect(times(events("started", "Fly"))[0]).toBeLessThanOrEqual(21);
  });

  it("does not go back to what a step made so before an observer said otherwise", () => {
    const { verdict } = run({
      recipes: `Way => Goal\nSUBACTIONS: Prepare, Fly\nSUCCEED_WHEN: Fly\nFly := 20s : Prepare\nSTEP Fly NEEDS Calm WITHIN 1min\nSTEP Prepare MAKES Calm`,
      mission: {
        goal: "Goal",
        agents: { drone: { can: ["Prepare", "Fly"] }, mast: { can: [], observes: ["Calm"] }, spare: { can: [] } },
      },
      scenario: { facts: [{ at: 5, fact: "Calm", is: false }], faults: [{ at: 10, kill: "mast" }] },
    });
    expect(verdict).toBe("failure");
  });
});

describe("a repeated step that takes no time", () => {
  const instant = (clause: string, result: string) =>
    run({
      recipes: lone("Guard", `STEP Guard ${clause}`),
      mission: { goal: "Goal", agents: can({ rover: "Guard" }) },
      scenario: { actions: { Guard: { takes: 0, result } }, events: [{ at: 29.9, event: "Relieved" }] },
    });

  it("goes round four times a second, and ends at its event", () => {
    const { events, verdict } = instant("REPEAT UNTIL Relieved", "success");
    expect([verdict, events("finished")[0].t, events("started").length]).toEqual(["success", 29.9, 120]);
  });

  it("is retried at the same pace", () => {
    const { events } = instant("RETRY 2 TIMES", "failure");
    expect(events("started").map(({ t }) => t)).toEqual([0, 0.25, 0.5]);
  });
});

describe("crews that share a resource", () => {
  const carry = (units: number, agents, clauses = "", faults = []) =>
    run({
      recipes: lone("Carry", `STEP Carry FOR EACH i IN range(2) BY 2 TOGETHER USES Lane ${clauses}`),
      mission: { goal: "Goal", resources: { Lane: units }, agents: can({ base: "", ...agents }) },
      scenario: { actions: { Carry: { takes: 10 } }, faults },
    });
  const four = { a: "Carry", b: "Carry", c: "Carry", d: "Carry" };

  it.each([2, 3])("take turns with %d units", (units) => {
    for (const agents of [{ a: "Carry", b: "Carry" }, four]) {
      const { events, verdict } = carry(units, agents);
      expect([verdict, events("started").map(({ t }) => Math.floor(t / 10))]).toEqual(["success", [0, 0, 1, 1]]);
    }
  });

  it("count the wait for their units towards their deadline", () => {
    const { events, verdict } = carry(2, four, "WITHIN 15s");
    expect([verdict, times(events("finished"))[0]]).toEqual(["failure", 15]);
  });

  it.each(["base", "a", "b"])("keep their units when %s is lost", (agent) => {
    expect(carry(2, four, "", [{ at: 5, kill: agent }]).verdict).toBe("success");
  });
});

describe("an event declared without SAME WITHIN", () => {
  const orders = (events, faults = []) =>
    run({
      recipes: lone(
        "Deliver(order.item)",
        "STEP Deliver FOR EACH order IN Ordered UNTIL 5min",
        "EVENT Ordered(item: text)\nACTION Deliver(item: text)",
      ),
      mission: { goal: "Goal", agents: can({ desk: "", rover: "Deliver", till: "" }) },
      scenario: { events: events.map(([at, by]) => ({ at, event: "Ordered", by, with: { item: "tea" } })), faults },
    }).events("started", "Deliver");

  it.each([
    ["one agent, minutes apart", 2, [10, "desk"], [250, "desk"]],
    ["one agent, moments apart", 2, [10, "desk"], [10.1, "desk"]],
    ["two agents, seconds apart", 2, [10, "desk"], [13, "till"]],
    ["everybody, twice", 2, [10], [10.1]],
    ["two agents at once", 1, [10, "desk"], [10.3, "till"]],
    ["two agents at once, twice", 2, [10, "desk"], [10.1, "desk"], [10.2, "till"], [10.3, "till"]],
  ])("counts equal payloads seen by %s as %d", (_, count, ...events) => {
    expect(orders(events)).toHaveLength(count);
  });

  it("is not counted again by an agent that restarts, nor missed while there is no leader", () => {
    const faults = [
      { at: 19.9, crash: "desk" },
      { at: 100, restart: "desk" },
    ];
    expect(times(orders([[10], [20]], faults)).length).toBe(2);
  });

  it("fires a reaction for each occurrence", () => {
    const { events } = run({
      recipes: lone("Wait", "", "EVENT Ordered(item: text)\nACTION Deliver(item: text)"),
      mission: {
        goal: "Goal",
        agents: can({ desk: "Wait", rover: "Deliver", till: "" }),
        reactions: [{ when: "Ordered", during: "Goal", do: "Deliver", each: true }],
      },
      scenario: {
        actions: { Wait: { takes: "5min" } },
        events: [10, 250].map((at) => ({ at, event: "Ordered", with: { item: "tea" } })),
        faults: [{ at: 200, restart: "till" }],
      },
    });
    expect(times(events("started", "Deliver"))).toEqual([10, 250]);
  });
});

describe("an operator's pause", () => {
  const paused = (recipes: string, takes, faults = []) =>
    run({
      recipes,
      mission: { goal: "Goal", agents: can({ base: "", a: "Work", b: "Work" }) },
      scenario: {
        actions: { Work: { takes } },
        operator: [
          { at: 5, do: "pause" },
          { at: 105, do: "resume" },
        ],
        faults,
      },
    });
  const LIMITS = {
    deadline: lone("Work", "STEP Work WITHIN 20s"),
    decision: lone("Work", "", "DECISION Work WITHIN 20s"),
    "deadline of an instance": lone("Work", "STEP Work FOR EACH i IN range(1) WITHIN 20s"),
    "wait for an optional step": lone("Work", "STEP Work OPTIONAL WORTH 20s"),
  };

  it.each(Object.entries(LIMITS))("does not use up a %s", (_, recipes) => {
    expect(paused(recipes, 15).events("ended")).toMatchObject([{ result: "success" }]);
    expect(times(paused(recipes, "1h").events("ended"))).toEqual([120]);
  });

  it("does not count for a robot that was switched off throughout, and then takes over", () => {
    const faults = [
      { at: 2, crash: "b" },
      { at: 107, restart: "b" },
      { at: 110, kill: "a" },
    ];
    const ended = paused(LIMITS.deadline, "1h", faults).events("ended");
    expect([who(ended), times(ended)]).toEqual([["b"], [120]]);
  });
});

it("starts no clean-up after an abort", () => {
  const { events, verdict } = run({
    recipes: "Way => Goal\nSUBACTIONS: Work, Stow\nSUCCEED_WHEN: Work\nSTEP Stow CLEANUP",
    mission: { goal: "Goal", agents: can({ a: "Work Stow", b: "Stow" }) },
    scenario: { actions: { Work: { takes: 60 } }, operator: [{ at: 5, do: "abort" }] },
  });
  expect([verdict, events("started", "Stow")]).toEqual(["failure", []]);
});
