import { describe, expect, it } from "vitest";
import { Kernel } from "../../src/kernel/kernel.js";
import { tryInline } from "../support/compile.js";
import { can, compiled, run, who } from "./support.js";

const problems = (inline) => tryInline(inline).diagnostics.map(({ code, message }) => `${code}: ${message}`);
const ONE = "Plain => Goal\nSUBACTIONS: Scan\nSUCCEED_WHEN: Scan";

describe("a more specific capability", () => {
  const recipes = `
    ACTION Scan(height: length) GIVES (count: number)
    ACTION ThermalScan(height: length) IS Scan GIVES (count: number, hottest: number)
    ACTION NightScan IS ThermalScan
    Plain => Goal
    SUBACTIONS: Scan(5m)
    SUCCEED_WHEN: Scan`;
  const starts = (agents, scenario?) =>
    run({ recipes, mission: { goal: "Goal", agents: can(agents) }, scenario }).events("started");

  it("takes a step of the general action, and performs its own with the step's arguments", () => {
    const scenario = { actions: { NightScan: { takes: "7s" } } };
    const { events } = run({ recipes, mission: { goal: "Goal", agents: can({ owl: "NightScan" }) }, scenario });
    expect(events("started")).toMatchObject([{ action: "Scan", as: "NightScan", args: { height: 5 } }]);
    expect(events("ended")[0].t - events("started")[0].t).toBeCloseTo(7);
  });

  it("is done by the fleet's script for the general action, unless it has its own", () => {
    const fleet = { vehicles: { owl: { kind: "drone", home: [0, 0] } }, actions: { Scan: [{ take_off: "$height" }] } };
    const inline = { recipes, mission: { goal: "Goal", agents: can({ owl: "NightScan" }) }, fleet };
    expect([...compiled(inline).fleet!.vehicles.get("owl")!.actions.keys()]).toEqual(["NightScan"]);
  });

  it("gives way to an exact match, and covers for it", () => {
    const agents = { a: "ThermalScan", b: "Scan", c: "" };
    const lost = { actions: { Scan: { takes: "10s" } }, faults: [{ at: "3s", kill: "b" }] };
    expect(who(starts(agents))).toEqual(["b"]);
    expect(who(starts(agents, lost))).toEqual(["b", "a"]);
  });

  it.each([
    ["ACTION Scan(at: place)\nACTION Own(at: area) IS Scan", '"Own" takes "at", an area, and "Scan" takes a place.'],
    ["ACTION Scan GIVES (n: number)\nACTION Own() IS Scan", '"Scan" gives "n", a number, and "Own" does not.'],
    ["ACTION Own IS Scan\nACTION Scan IS Own", '"Scan" would be a kind of itself.'],
    ["DECISION Scan WITHIN 1min\nACTION Own IS Scan", "Nothing can stand in for a decision"],
    ["ACTION Own IS Scna", 'No recipe uses "Scna".'],
  ])("is refused when it does not fit: %s", (lines, message) => {
    const inline = { recipes: `${lines}\n${ONE}`, mission: { goal: "Goal", agents: can({ a: "Own" }) } };
    expect(problems(inline).join("\n")).toContain(message);
  });
});

describe("a recruit", () => {
  const recipes = `
    Plain => Goal
    SUBACTIONS: Drive, Scan
    SUCCEED_WHEN: Drive * Scan
    STEP Scan FROM Drones WITH thermal NEEDS Calm`;
  const mission = {
    goal: "Goal",
    agents: can({ a: "Drive", b: "" }),
    groups: { Drones: ["b"] },
    wanted: { Scanner: { can: ["Scan"], has: ["thermal"], groups: ["Drones"], observes: ["Calm"] } },
  };
  const advert = (name, more = "") => `name: ${name}\ncan: [Heat]\nrecipes: [heat.recipe]\ngroups: [Drones]\n${more}`;
  const joining = (adverts: Record<string, string>, scenario: object = {}) => ({
    recipes,
    mission,
    files: { "heat.recipe": "ACTION Heat IS Scan", ...adverts },
    join: Object.keys(adverts),
    scenario: { facts: [{ at: 0, fact: "Calm", is: true }], ...scenario },
  });
  const owl = { "owl.yaml": advert("owl", "has: [thermal]\nobserves: [Calm]") };

  it("fills the role that the team was waiting for, if it meets its requirements", () => {
    const adverts = { ...owl, "bat.yaml": advert("bat") };
    const { verdict, events } = run(joining(adverts, { late: { bat: "5s", owl: "20s" } }));
    expect(verdict).toBe("success");
    expect(events("joined")).toMatchObject(["bat", "owl"].map((member) => ({ member, recruited: true })));
    expect(events("reassigned").map(({ to }) => to)).toEqual([[], ["owl"]]);
    expect(events("started", "Scan")[0].t).toBeLessThan(21.5);
    expect(who(events("finished")).sort()).toEqual(["a", "b", "bat", "owl"]);
  });

  it("is waited for no longer than the mission's patience", () => {
    const { verdict, events } = run(joining({}));
    expect(verdict).toBe("failure");
    expect(events("reassigned")[0].because).toContain("it takes an agent FROM Drones WITH thermal");
    expect(events("unfilled", "Scan")[0].t).toBeCloseTo(30, 0);
  });

  it("keeps a teammate informed of what only it observes", () => {
    const adverts = { "owl.yaml": advert("owl", "has: [thermal]"), "mast.yaml": "name: mast\nobserves: [Calm]" };
    const facts = [0, 1].map((n) => ({ at: 20 * n, fact: "Calm", is: n === 1 }));
    const { events } = run(joining(adverts, { late: { mast: "10s" }, facts }));
    expect(events("watching")).toMatchObject([{ agent: "mast", for: "owl" }]);
    expect(events("started", "Scan")[0].t).toBeCloseTo(20.02);
  });

  it("is a stranger to teammates whose files do not name it, and the run is the same", () => {
    const inline = joining(owl, { late: { owl: "5s" } });
    const [shared, unaware] = [compiled(inline), compiled({ ...inline, join: [], scenario: {} }).mission];
    const inputs: any[] = [];
    run(inline, { tap: (agent, input, nowMs, effects) => agent === "a" && inputs.push({ input, nowMs, effects }) });
    const kernel = new Kernel({ mission: unaware, self: "a", timing: { blackoutMs: 0, stoppingMs: 0 } });
    expect([...unaware.agents.keys()]).toEqual(["a", "b"]);
    expect([...shared.mission.agents.keys()]).toEqual(["a", "b", "owl"]);
    for (const { input, nowMs, effects } of inputs)
      expect(JSON.stringify(kernel.step(input, nowMs))).toBe(JSON.stringify(effects));
  });

  it("can come to lead the mission, when the founders have been lost in turn", () => {
    const adverts = Object.fromEntries(["x", "y", "z"].map((name) => [`${name}.yaml`, `name: ${name}\ncan: [Scan]`]));
    const { verdict, events } = run({
      recipes: ONE,
      mission: { goal: "Goal", agents: can({ a: "Scan", b: "" }) },
      files: adverts,
      join: Object.keys(adverts),
      scenario: {
        actions: { Scan: { takes: "30s" } },
        faults: [
          { at: "10s", kill: "a" },
          { at: "20s", kill: "b" },
        ],
      },
    });
    expect(verdict).toBe("success");
    expect(["x", "y", "z"]).toContain(events("elected").at(-1).agent);
  });

  it.each([
    [{ "a.yaml": "name: a" }, '"a" is already the name of an agent.'],
    [{ "x.yaml": "name: x\nobserves: [Clam]" }, '"Clam" is not a fact of this mission.'],
    [{ "x.yaml": "name: x\ncan: [Heat]" }, '"x" can take no step of this mission: no recipe uses "Heat".'],
    [{ "x.yaml": advert("x", "has: [termal]") }, '"Scan" takes an agent WITH thermal.'],
    [{ "x.yaml": "name: x\ngroups: [Drone]" }, '"Drone" is not a group.'],
    [{ "x.yaml": "name: x\nrecipes: [own.recipe]" }, "A recruit cannot bring a recipe that the team lacks."],
  ])("is told what is wrong with its advertisement: %j", (adverts, message) => {
    const inline = joining(adverts);
    inline.files["own.recipe"] = "Own => Scan\nSUBACTIONS: Drive\nSUCCEED_WHEN: Drive";
    expect(problems(inline).join("\n")).toContain(message);
  });
});

describe("a track record", () => {
  it("from earlier missions makes the reliable agent the cheaper", () => {
    const rows = ["a,Scan,0,1,unable", "a,Scan,0,1,success", "b,Scan,0,1,failure"];
    const inline = (responses?) => ({
      recipes: ONE,
      mission: {
        goal: "Goal",
        agents: { a: { can: ["Scan"] }, b: { can: ["Scan"], costs: { Scan: 1.2 } } },
        responses,
      },
      files: { "steps.csv": ["agent,action,start_s,end_s,result", ...rows].join("\n") },
    });
    expect(who(run(inline()).events("started"))).toEqual(["a"]);
    expect(who(run(inline("steps.csv")).events("started"))).toEqual(["b"]);
  });

  it("counts a step that was broken off in this mission, across a restart too", () => {
    const { events } = run({
      recipes:
        "Plain => Goal\nSUBACTIONS: Dig, Scan\nSUCCEED_WHEN: Scan\nSTEP Scan FOR EACH x IN Seen UNTIL 40s\nEVENT Seen(n: number)",
      mission: { goal: "Goal", leader: "c", agents: can({ a: "Dig Scan", b: "Scan", c: "" }) },
      scenario: {
        actions: { Dig: { result: "unable" } },
        faults: [{ at: "35s", restart: "a" }],
        events: [{ at: "38s", event: "Seen", with: { n: 1 } }],
      },
    });
    expect(events("rated")).toMatchObject([{ agent: "a", kept: 0, missed: 1 }]);
    expect(who(events("started", "Scan"))).toEqual(["b"]);
  });
});

describe("negotiation", () => {
  const recipes = "Sweep => Goal\nSUBACTIONS: A, B, C\nSUCCEED_WHEN: A * B * C";
  function negotiated(costs: Record<string, Record<string, number>>) {
    const agents = Object.entries(costs).map(([name, own]) => [name, { can: Object.keys(own), costs: own }]);
    const { events } = run({
      recipes,
      mission: { goal: "Goal", allocator: "negotiated", agents: Object.fromEntries(agents) },
    });
    return { ...events("negotiated")[0], roles: Object.values(events("established")[0].roles).flat() };
  }

  it("leaves proposals that do not conflict as they are", () => {
    expect(negotiated({ x: { A: 2, B: 1 }, y: { A: 1, B: 2 }, z: { C: 9 } })).toMatchObject({
      proposals: { x: "B", y: "A", z: "C" },
      circles: [],
      roles: ["y", "x", "z"],
    });
  });

  it("is only between those in conflict, even where moving a third would be cheaper", () => {
    expect(negotiated({ x: { A: 1, B: 50, C: 2 }, y: { A: 1, B: 60 }, z: { C: 1, B: 2 } })).toMatchObject({
      circles: [["x", "y"]],
      roles: ["y", "x", "z"],
    });
  });

  it("widens the circle when they cannot settle it", () => {
    expect(negotiated({ x: { A: 1, C: 2 }, y: { A: 1 }, z: { C: 1, B: 2 } })).toMatchObject({
      circles: [
        ["x", "y"],
        ["x", "y", "z"],
      ],
      roles: ["y", "z", "x"],
    });
  });
});

describe("checkpoints", () => {
  const inline = (slow: object, more: object = {}) => ({
    recipes: `${ONE}\nSTEP Scan CHECKPOINTS Bridge WITHIN 10s, Ridge WITHIN 20s`,
    mission: { goal: "Goal", leader: "c", agents: can({ a: "Scan", b: "Scan", c: "" }) },
    scenario: { actions: { Scan: { takes: "30s", raises: passes(10, 15), by: { a: slow } } }, ...more },
  });
  const passes = (...after) => after.map((seconds, index) => ({ event: ["Bridge", "Ridge"][index], after: seconds }));

  it("are reported to the plan's leader", () => {
    const { events } = run(inline({}));
    expect(events("progressed").map(({ agent, checkpoint }) => `${agent} ${checkpoint}`)).toEqual([
      "a Bridge",
      "c Bridge",
      "a Ridge",
      "c Ridge",
    ]);
    expect(events("reassigned")).toEqual([]);
  });

  it("start a repair when one is missed", () => {
    const { events, verdict } = run(inline({ raises: passes(5, 25) }));
    expect(events("ended")[0]).toMatchObject({ result: "unable", because: "it did not pass Ridge within 20s" });
    expect(who(events("started"))).toEqual(["a", "b"]);
    expect(events("started")[1].t).toBeLessThan(20.5);
    expect(verdict).toBe("success");
  });

  it.each([
    ["a pause", { operator: [2, 60].map((at) => ({ at, do: at === 2 ? "pause" : "resume" })) }],
    ["a restart", { faults: [{ at: "17s", restart: "a" }] }],
  ])("are not missed because of %s", (_, more) => {
    expect(run(inline({ takes: "60s" }, more)).events("ended")).toMatchObject([{ agent: "a", result: "success" }]);
  });
});

it("announces a change of capability, which moves the role and later brings work back", () => {
  const { events } = run({
    recipes: "Plain => Goal\nSUBACTIONS: Scan\nSUCCEED_WHEN: Scan",
    mission: {
      goal: "Goal",
      leader: "c",
      agents: { a: { can: ["Scan"], loses: { Dark: ["Scan"] } }, ...can({ b: "Scan", c: "" }) },
    },
    scenario: {
      actions: { Scan: { takes: "20s" } },
      facts: [5, 10].map((at) => ({ at, fact: "Dark", is: at === 5 })),
      faults: [{ at: "15s", kill: "b" }],
    },
  });
  expect(events("announced")).toMatchObject([false, true].map((able) => ({ agent: "a", actions: ["Scan"], able })));
  expect(who(events("started"))).toEqual(["a", "b", "a"]);
});

describe("an operator's assignment", () => {
  const inline = (operator) => ({
    recipes: "Sweep => Goal\nSUBACTIONS: North = Scan, South = Scan\nSUCCEED_WHEN: North * South",
    mission: {
      goal: "Goal",
      agents: { ...can({ a: "Scan", b: "Scan" }), c: { can: ["Scan"], loses: { Dark: ["Scan"] } }, d: { can: [] } },
    },
    scenario: { operator, actions: { Scan: { takes: "20s" } }, facts: [{ at: 0, fact: "Dark", is: true }] },
  });
  const casting = (...operator) =>
    Object.fromEntries(
      run(inline([...operator, { at: 10, do: "start" }]))
        .events("ended")
        .filter(({ result }) => result === "success")
        .map(({ step, agent, t }) => [step.split("#")[1], t >= 30 && agent]),
    );

  it.each([0, 5, 10, 15])(
    "given at %d s moves the role, before or after the start at 10 s, and the others make room",
    (at) => {
      expect(casting()).toEqual({ North: "a", South: "b" });
      expect(casting({ at, assign: { North: "b" } })).toEqual({ North: "b", South: "a" });
    },
  );

  it("replaces an earlier one, and is passed over if the agent cannot take the role", () => {
    expect(casting({ at: 2, assign: { North: "b" } }, { at: 4, assign: { North: "a" } }).North).toBe("a");
    expect(casting({ at: 2, assign: { North: "c" } })).toEqual({ North: "a", South: "b" });
    expect(run(inline([{ at: 2, assign: { North: "c" } }])).events("unassigned")).toMatchObject([
      { role: "North", member: "c" },
    ]);
    expect(problems(inline([{ at: 2, assign: { North: "d" } }]))).toEqual(['bad-value: "d" cannot do "North".']);
  });

  it.each([
    ["FOR EACH n IN [1, 2, 3]", 0, ["c", "c", "c"]],
    ["FOR EACH n IN [1, 2, 3]", 15, ["c", "c", "c"]],
    ["REPEAT 2 TIMES", 15, ["c", "c"]],
    ["BY 2 TOGETHER", 0, ["a", "c"]],
  ])("holds for the instances of a step with %s, given at %d s", (clause, at, performers) => {
    const operator = [
      { at, assign: { Scan: "c" } },
      { at: 10, do: "start" },
    ];
    const { events } = run({
      recipes: `${ONE}\nSTEP Scan ${clause}`,
      mission: { goal: "Goal", agents: { ...can({ a: "Scan", b: "Scan" }), c: { can: ["Scan"], costs: { Scan: 9 } } } },
      scenario: { operator, actions: { Scan: { takes: "20s" } } },
    });
    const done = events("ended").filter(({ result }) => result === "success");
    expect(done.map(({ agent }) => agent).sort()).toEqual(performers);
  });

  it("starts nothing if the plan is rejected", () => {
    const { verdict, events } = run(
      inline([
        { at: 5, do: "abort" },
        { at: 10, do: "start" },
      ]),
    );
    expect([verdict, events("started")]).toEqual(["failure", []]);
  });
});

describe("a change of group", () => {
  const recipes = (start) => `
    Borrow => Goal
    SUBACTIONS: Give = Agree, Take = Agree, Move, Clear
    SUCCEED_WHEN: Move * Clear
    STEP Give FROM lender
    STEP Take FROM borrower
    STEP Move FROM Alpha JOINS Bravo
    STEP Clear FROM Bravo
    Move := ${start}
    Clear := Move`;
  const mission = {
    goal: "Goal",
    groups: { Alpha: ["lender", "sweeper"], Bravo: ["borrower"] },
    agents: {
      lender: { can: ["Agree"], leads: ["Alpha"] },
      borrower: { can: ["Agree"], leads: ["Bravo"] },
      ...can({ sweeper: "Move Clear" }),
    },
  };
  const borrowing = (scenario) => run({ recipes: recipes("Give * Take"), mission, scenario });

  it("lets the agent take its new group's work, however long the leaders took", () => {
    const { verdict, events } = borrowing({
      actions: { Agree: { takes: "2min" }, Clear: { takes: "10s" } },
      faults: [{ at: "125s", restart: "sweeper" }],
    });
    expect(events("transferred")).toMatchObject([{ agent: "sweeper", group: "Bravo", left: ["Alpha"] }]);
    expect([verdict, who(events("started", "Clear"))]).toEqual(["success", ["sweeper"]]);
  });

  it("does not happen if one leader says no", () => {
    const { verdict, events } = borrowing({ actions: { Agree: { by: { lender: { result: "failure" } } } } });
    expect([verdict, events("transferred"), events("started", "Clear")]).toEqual(["failure", [], []]);
  });

  it.each(["Take", "Give + Take", "Give @ STOP * Take"])("is an error if it waits only for %s", (start) => {
    expect(problems({ recipes: recipes(start), mission })).toContain(
      'no-consent: "Move" changes who is in "Alpha" without the consent of its leader, "lender".',
    );
  });
});

describe("missions that share a team", () => {
  const recipes = `
    EVENT Alarm(at: place)
    ACTION Spray(at: place, litres: number)
    Rounds => Survey
    SUBACTIONS: North = Scan, South = Scan
    SUCCEED_WHEN: North * South
    Fight => Rescue(at: place)
    SUBACTIONS: Spray(at, 5)
    SUCCEED_WHEN: Spray`;
  const sharing = (also, actions = {}) =>
    run({
      recipes,
      mission: { goal: "Survey", also, agents: can({ a: "Scan", b: "Scan Spray" }) },
      scenario: {
        actions: { Scan: { takes: "60s" }, Spray: { takes: "10s" }, ...actions },
        events: [10, 30].map((at) => ({ at, event: "Alarm", with: { at: [at, 0] } })),
      },
    });

  it.each([{ goal: "Rescue" }, { goal: "Spray", with: { litres: 5 } }])(
    "let the more urgent pre-empt: %j",
    (errand) => {
      const { verdict, events } = sharing([{ ...errand, when: "Alarm", urgency: 1 }]);
      expect(events("started", "Spray").map(({ t, args }) => [Math.floor(t), args.at.x, args.litres])).toEqual([
        [10, 10, 5],
        [30, 30, 5],
      ]);
      expect(events("suspended")).toMatchObject([1, 2].map(() => ({ agent: "b", because: "urgency" })));
      expect([verdict, who(events("resumed"))]).toEqual(["success", ["b", "b"]]);
    },
  );

  it("can be rehearsed on a day with no alarm", () => {
    const mission = { goal: "Survey", also: [{ goal: "Rescue", when: "Alarm" }], agents: can({ a: "Scan Spray" }) };
    expect(run({ recipes, mission }).verdict).toBe("success");
  });

  it("let one that is no more urgent wait its turn", () => {
    const { events } = sharing([{ goal: "Rescue", when: "Alarm" }]);
    expect(events("suspended")).toEqual([]);
    expect(events("started", "Spray")[0].t).toBeGreaterThan(60);
  });

  it("are refused if the more urgent could wait for what the one that it suspends holds", () => {
    const both = recipes.replace("SUCCEED_WHEN: North * South", "$&\nSTEP North USES Pad") + "\nSTEP Spray USES Pad";
    const also = [{ goal: "Rescue", with: { at: [1, 1] }, urgency: 1 }];
    const mission = { goal: "Survey", also, resources: { Pad: 1 }, agents: can({ a: "Scan Spray" }) };
    expect(problems({ recipes: both, mission })).toEqual([
      expect.stringMatching(/^deadlock.*in the more urgent Rescue/),
    ]);
  });

  it("each end by themselves, and the whole fails if one did", () => {
    const { verdict, events } = sharing([{ goal: "Rescue", with: { at: [1, 1] }, urgency: 1 }], {
      Spray: { result: "failure" },
    });
    expect(events("ended", "Scan").map(({ result }) => result)).toEqual(["success", "success"]);
    expect(verdict).toBe("failure");
  });
});
