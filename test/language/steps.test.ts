import { describe, expect, it } from "vitest";
import { formatDiagnostic } from "../../src/language/diagnostics.js";
import { printScenario } from "../../src/language/scenario/print.js";
import { qualifies } from "../../src/model/abilities.js";
import { compileInline, tryInline } from "../support/compile.js";
import { found } from "./support.js";

const DECLARATIONS = `
ACTION Scan(field: area, height: length = 30m) GIVES (coverage: number, depth: length)
ACTION GoTo(to: place, speed: speed = 36km/h)
EVENT Seen(at: place, what: text) SAME WITHIN 10m
`;
const can = ["Scan", "GoTo", "A", "B", "C"];
const MISSION = {
  goal: "Goal",
  with: { fields: ["North", "South"], base: [1, 2] },
  resources: { Pad: 1, Lane: 2 },
  facts: { Calm: { initially: true } },
  groups: { Drones: ["d1", "d2"], All: ["Drones", "rover"], Ground: ["rover"] },
  agents: {
    d1: { can, has: { thermal: true, payload: "1kg" }, observes: ["Calm"] },
    d2: { can, has: { payload: "2500g" } },
    rover: { can, has: ["thermal"] },
  },
};
/** The lines follow line 3 of the file. */
const inline = (subactions: string, lines = "", mission = {}) => ({
  recipes: `R => Goal(fields: list of area, base: place)\nSUBACTIONS: ${subactions}\nSUCCEED_WHEN: 1h\n${lines}\n${DECLARATIONS}`,
  mission: { ...MISSION, ...mission },
  scenario: {
    events: [{ at: 1, event: "Seen", with: { at: [3, 4], what: "cow" } }],
    facts: [{ at: 2, fact: "Calm", is: false }],
  },
});
const recipeOf = (...args: Parameters<typeof inline>) => compileInline(inline(...args)).mission.recipes.get("R")!;
const lastStep = (...args: Parameters<typeof inline>) => recipeOf(...args).steps.at(-1)!;

function takers(...args: Parameters<typeof inline>) {
  const agents = [...compileInline(inline(...args)).mission.agents.values()];
  return agents.filter((agent) => qualifies(agent, lastStep(...args))).map(({ name }) => name);
}

const literal = (value) => ({ kind: "literal", value });
const parameter = (name) => ({ kind: "parameter", name });
const output = (step, name) => ({ kind: "output", step, name });
const call = (name, ...args) => ({ kind: "call", name, args });
const after = (step, on = "success") => ({ kind: "step", step, on, delayMs: 0 });

describe("values", () => {
  it("are passed by position or by name, in SI units, with defaults filled in", () => {
    const { steps } = recipeOf("Out = GoTo(Gate), Back = GoTo(speed = 2 m/s, to = base)", "Back := Out");
    expect(steps).toEqual([
      { name: "GoTo#Out", args: { to: literal({ kind: "place", name: "Gate" }), speed: literal(10) } },
      { name: "GoTo#Back", start: after("GoTo#Out"), args: { to: parameter("base"), speed: literal(2) } },
    ]);
  });

  it("reach the goal from the mission file", () => {
    const area = (name) => ({ kind: "area", name, corners: [] });
    expect(compileInline(inline("A")).mission).toMatchObject({
      args: { fields: [area("North"), area("South")], base: { kind: "place", x: 1, y: 2 } },
      sameWithinM: new Map([["Seen", 10]]),
    });
  });

  it("make a step wait for where they come from, or only for its end when there is a default", () => {
    expect(lastStep("First = Scan(North), Scan(North, First.depth * 2)").start).toEqual(after("Scan#First"));
    expect(lastStep("First = Scan(North), Scan(North, First.depth ELSE 5m)").start).toEqual(
      after("Scan#First", "stop"),
    );
    expect(lastStep("A, GoTo(Seen.at)", "GoTo := A").start).toEqual({
      kind: "all",
      parts: [after("A"), { kind: "event", event: "Seen", delayMs: 0 }],
    });
  });

  it("are tested in square brackets", () => {
    expect(lastStep("Scan(North), A", "A := Scan[coverage < 90% AND NOT Scan.depth > 0]").start).toEqual({
      ...after("Scan"),
      test: call(
        "&&",
        call("<", output("Scan", "coverage"), literal(0.9)),
        call("!", call(">", output("Scan", "depth"), literal(0))),
      ),
    });
  });

  it("are located by the fleet", () => {
    const fleet = {
      places: { Gate: [5, 6] },
      areas: {
        North: {
          corners: [
            [0, 0],
            [9, 0],
            [0, 9],
          ],
        },
        South: {
          corners: [
            [0, 0],
            [9, 0],
            [0, -9],
          ],
        },
      },
      vehicles: { d1: {}, d2: {}, rover: {} },
    };
    const { mission } = compileInline({ ...inline("GoTo(Gate)"), fleet });
    expect(mission.recipes.get("R")!.steps[0].args!.to).toEqual(literal({ kind: "place", name: "Gate", x: 5, y: 6 }));
    expect(mission.args!.fields[0].corners).toHaveLength(3);
    expect(found(tryInline({ ...inline("GoTo(Gaet)"), fleet }))).toEqual([
      expect.stringMatching(/unknown-place.*Did you mean "Gate"/),
    ]);
  });
});

describe("a step's clauses", () => {
  it("nest in the order written, and each layer passes on what the next one needs", () => {
    const lines =
      "STEP Scan(field, First.depth)\n  FOR EACH field IN fields AT LEAST 1\n  RETRY 2 TIMES\n  WITHIN 5min USES Pad\n  PRIORITY -2 CRITICAL";
    const performed = {
      name: "Scan",
      args: { field: parameter("field"), height: parameter("#2") },
      deadlineMs: 300_000,
      uses: ["Pad"],
    };
    const retried = {
      name: "Scan",
      args: { field: parameter("field"), "#2": parameter("#1") },
      series: { kind: "retry", times: 2, item: performed },
    };
    expect(lastStep("First = Scan(North), Scan", lines)).toEqual({
      name: "Scan",
      start: after("Scan#First"),
      args: { "#1": output("Scan#First", "depth") },
      priority: -2,
      critical: true,
      series: { kind: "each", variable: "field", over: { list: parameter("fields") }, least: 1, item: retried },
    });
  });

  it.each([
    [
      "FOR EACH x IN Seen UNTIL A@STOP",
      { series: { kind: "each", over: { event: "Seen" }, until: after("A", "stop") } },
    ],
    ["repeat 3 times every 5min", { series: { kind: "repeat", times: 3, everyMs: 300_000 } }],
    ["REPEAT UNTIL NOT Calm", { series: { until: { kind: "belief", fact: "Calm", is: false } } }],
    ["BY 2 TOGETHER", { series: { kind: "crew", size: 2, together: true } }],
    ["BY ANY OF 3", { series: { kind: "crew", size: 3, together: false } }],
    [
      "IF Calm NEEDS NOT Calm MAKES Done",
      { onlyIf: [{ fact: "Calm", is: true }], needs: [{ is: false }], makes: [{ fact: "Done" }] },
    ],
    ["OPTIONAL WORTH 30s", { worthMs: 30_000 }],
    ["CLEANUP", { cleanup: true }],
  ])("%s", (clauses, step) => {
    expect(lastStep("A, B", `STEP B ${clauses}`)).toMatchObject(step);
  });

  it.each([
    ["FROM Drones", ["d1", "d2"]],
    ["FROM All WITH thermal", ["d1", "rover"]],
    ["WITH payload >= 2kg, NOT thermal", ["d2"]],
  ])("%s", (clauses, agents) => {
    expect(takers("A, B", `STEP B ${clauses}`)).toEqual(agents);
  });

  it("can come from its role, or from the mission", () => {
    const written = ["A, B", "Pair :: A, B\nROLE Pair WITH thermal CRITICAL", { assign: { Goal: "Drones" } }] as const;
    expect([takers(...written), lastStep(...written).critical]).toEqual([["d1"], true]);
    const { steps } = recipeOf("A, B", "", { sharing: { A: "one-at-a-time", B: { jointly: 2 } } });
    expect(steps).toMatchObject([{ uses: ["A"] }, { series: { kind: "crew", size: 2, together: true } }]);
  });

  it("leave their keywords free as names of steps", () => {
    const names = ["Repeat", "Step", "Not", "If", "Returns", "Import", "Then", "Event"];
    const recipes = `R => Goal\nSUBACTIONS: A,\n${names.join(",\n")}\nSUCCEED_WHEN: Not *\nStep\nSTEP A RETRY 1\nRepeat := If\nReturns := Not\nRole :: Then, Event\nImport := Event`;
    const { mission } = compileInline({ recipes, mission: { goal: "Goal", agents: { r1: { can: ["A", ...names] } } } });
    expect(
      mission.recipes
        .get("R")!
        .steps.filter(({ start }) => start)
        .map(({ name }) => name),
    ).toEqual(["Repeat", "Returns", "Import"]);
  });
});

describe("a recipe's other lines", () => {
  it("give stages, k of n, endings and a guard", () => {
    const lines = "STAGES: A, B\n  THEN C\nACHIEVED_WHEN: 2 OF (A, B, Seen)\nIRRELEVANT_WHEN: NOT Calm\nONLY_IF: Calm";
    expect(recipeOf("A, B, C", lines)).toMatchObject({
      steps: [{ name: "A" }, { name: "B" }, { start: { kind: "all", parts: [after("A"), after("B")] } }],
      achievedWhen: { kind: "any", least: 2 },
      irrelevantWhen: { kind: "belief", is: false },
      onlyIf: [{ fact: "Calm", is: true }],
    });
  });

  it("return values, and those of FOR EACH are lists", () => {
    const lines =
      "S => Sub GIVES (scans: number)\nSUBACTIONS: Scan(f)\nSUCCEED_WHEN: Scan\nSTEP Scan FOR EACH f IN [North, South]\nRETURNS: scans = count(Scan.depth)";
    expect(compileInline(inline("Sub", lines)).mission.recipes.get("S")!.returns).toEqual({
      scans: call("count", call("gathered", output("Scan", "depth"))),
    });
  });

  it("import files, each once", () => {
    const files = {
      "lib/a.recipe": 'IMPORT "b.recipe"\nS => Sub\nSUBACTIONS: A\nSUCCEED_WHEN: A',
      "lib/b.recipe": 'IMPORT "a.recipe", search',
    };
    const { mission } = compileInline({ ...inline("Sub", 'IMPORT "lib/a.recipe"'), files });
    expect([...mission.agents.get("d1")!.library]).toEqual(["R", "S", "SearchThenApproach", "SweepCellByCell"]);
  });
});

describe("a slip is reported once", () => {
  const sub = (step: string, uses: string) =>
    `S${step} => ${step}\nSUBACTIONS: C\nSUCCEED_WHEN: C\nSTEP C USES ${uses}\n`;
  it.each([
    ["Scan(North, 5s)", "", "2:25 error wrong-unit", "must be a length, not a duration"],
    ["Scan(North, 30)", "", "2:25 error wrong-unit", "needs a unit"],
    ["Scan(North, 3yd)", "", "2:25 error wrong-unit", "no known unit"],
    ["Scan(North, 2m + 1s)", "", "2:30 error wrong-unit", "a length"],
    ["Scan(North, 2m * 2m)", "", "2:28 error wrong-unit", "m^2"],
    ["Scan(base)", "", "2:18 error wrong-type", "must be an area, not a place"],
    ["Scan", "", "2:13 error wrong-arguments", '"field"'],
    ["Scan(North, hieght = 2m)", "", "2:25 error unknown-value", 'Did you mean "height"?'],
    ["Scan(North, height: 2m)", "", "2:31 error syntax", "height = 30m"],
    ["A(3)", "", "2:15 error wrong-arguments", "ACTION A("],
    ["GoTo(bsae)", "", "2:18 warning unknown-place", 'Did you mean "base"?'],
    ["GoTo(centr(North))", "", "2:18 error unknown-value", 'Did you mean "centre"?'],
    ["Scan(North), A", "A := Scan[covrage > 1]", "4:11 error unknown-value", 'Did you mean "coverage"?'],
    ["Scan(North), A", "A := Scan[depth]", "4:11 error wrong-type", "a flag"],
    ["Scan(North), A", "A := Scan.depth < 2m", "4:10 error syntax", "square brackets"],
    ["Scan(North, Scan.depth)", "", "2:13 error cycle", "Scan -> Scan"],
    ["GoTo(x.were)", "STEP GoTo FOR EACH x IN Seen", "2:20 error unknown-value", 'It carries "at" and "what"'],
    ["A", "STEP A FOR EACH x IN feilds", "4:22 error unknown-value", 'Did you mean "fields"?'],
    ["A", "STEP A FOR EACH x IN base", "4:22 error wrong-type", "a list"],
    ["A", "STEP A FOR EACH base IN fields", "4:17 error duplicate", "already stands"],
    ["A", "STEP A UNTIL Seen", "4:8 error syntax", "after FOR EACH or REPEAT"],
    ["A", "STEP A\n  WITHN 5s\n  CRITICAL", "5:3 error syntax", 'Did you mean "WITHIN"?'],
    ["A", "STEP A RETRY 1.5", "4:14 error bad-value", "whole number"],
    ["A", "WITHIN 5s", "4:1 error syntax", "STEP MyStep"],
    ["A, B", "STEP A REPEAT UNTIL B\nB := A", "4:6 error cycle", "A -> B -> A"],
    ["A, B", "STEP B CLEANUP\nB := A", "5:1 error never-starts", "clean-up"],
    ["A, B", "B := 3 OF (A, Seen)", "4:6 error bad-value", "from 1 to 2"],
    ["A", "STEP A USES Pda", "4:13 error unknown-resource", 'Did you mean "Pad"?'],
    ["A", "STEP A USES Pad\nAUTONOMOUS: A WITHIN 1h", "4:6 error bad-value", "autonomous"],
    ["A", "STEP A NEEDS Clam", "4:14 error unprovided-fact", 'Did you mean "Calm"?'],
    ["A, B", "STEP A MAKES Open\nSTEP B NEEDS NOT Open", "5:18 error unprovided-fact", '"Open" false'],
    ["A", "STEP A FROM Dornes", "4:13 error unknown-group", 'Did you mean "Drones"?'],
    ["A", "STEP A WITH termal", "4:13 error unknown-value", 'Did you mean "thermal"?'],
    ["A", "STEP A FROM Drones FROM Ground", "4:6 error ambiguous-responsibility", "no agent in common"],
    ["A", "STEP A BY 3 TOGETHER FROM Drones", "2:13 warning unfilled-role", "takes 3 agents, and 2"],
    ["A", "STEP A WITH payload > 5kg CRITICAL", "2:13 error unfilled-role", "none of those allowed"],
    ["A", "STEP A BY 3 TOGETHER USES Lane", "4:8 error deadlock", "only 2"],
    ["X", `STEP X USES Pad\n${sub("X", "Pad")}`, "6:13 error deadlock", '"X" holds "Pad"'],
    [
      "X, Y",
      `STEP X USES Pad\nSTEP Y USES Lane\n${sub("X", "Lane")}${sub("Y", "Pad")}`,
      "7:13 warning deadlock",
      '"Y" holds "Lane"',
    ],
    ["A", "ACTION Scan(field: place)", "6:8 error signature-conflict", "main.recipe:4"],
    ["A", "ACTION Z(at: plcae)", "4:14 error wrong-type", 'Did you mean "place"?'],
    ["A", "IMPORT survy", "4:8 error unreadable", 'Did you mean "survey"?'],
    ["A", "S => Sub GIVES (n: number)\nSUBACTIONS: A\nSUCCEED_WHEN: A", "4:1 error wrong-arguments", "RETURNS"],
  ])("%# %s %j", (subactions, lines, where, words) => {
    const problems = found(tryInline(inline(subactions, lines)));
    expect(problems).toEqual([expect.stringContaining(`${where}: `)]);
    expect(problems[0]).toContain(words);
  });

  it("for a goal that waits for a step that never ends", () => {
    const recipes = "R => Goal\nSUBACTIONS: A\nSUCCEED_WHEN: A\nSTEP A REPEAT EVERY 5s";
    const mission = { goal: "Goal", agents: { r1: { can: ["A"] } } };
    expect(found(tryInline({ recipes, mission }))).toEqual([expect.stringContaining("4:6 warning never-ends")]);
    expect(found(tryInline({ recipes: `${recipes}\nACHIEVED_WHEN: 1h`, mission }))).toEqual([]);
  });

  it("for a formula past the limit", () => {
    const sum = Array(50_000).fill("1m").join(" + ");
    expect(found(tryInline(inline(`Scan(North, ${sum})`)))).toEqual([expect.stringContaining("error limit")]);
  });

  it("but not when two holders of resources come one after the other", () => {
    const lines = `STEP X USES Pad\nSTEP Y USES Lane\nY := X\n${sub("X", "Lane")}${sub("Y", "Pad")}`;
    expect(found(tryInline(inline("X, Y", lines)))).toEqual([]);
  });

  it.each([
    [{ with: { fields: [] } }, "wrong-arguments", '"base"'],
    [{ with: { fields: [], base: [1] } }, "wrong-type", "[x, y]"],
    [
      {
        with: {
          fields: [
            [
              [0, 0],
              [1, 1],
              [2, 2],
            ],
          ],
          base: "Home",
        },
      },
      "wrong-type",
      "three or more corners",
    ],
    [{ with: { fields: [], bsae: "Home" } }, "unknown-value", 'Did you mean "base"?'],
    [{ assign: { Z: "Drones" } }, "unknown-action", '"Z"'],
    [{ sharing: { A: { jointly: 3 } } }, "ambiguous-responsibility", "BY 3 TOGETHER"],
    [
      { reactions: [{ when: "Seen", during: "A", do: "GoTo" }], resources: { Pad: 2 } },
      "wrong-arguments",
      '"Seen" does not carry',
    ],
    [{ reactions: [{ when: "Seen", during: "Goal", do: "X" }] }, "deadlock", "in the reaction to Seen"],
    [{ allocator: "best" }, "bad-value", "optimal, auction"],
    [{ allocator: { module: "mine.ts" } }, "unreadable", "mine.ts"],
  ])("in the mission: %j", (mission, code, words) => {
    const [problem] = found(tryInline(inline("A", `STEP A BY ANY OF 2 USES Pad\n${sub("X", "Pad")}`, mission)));
    expect(problem).toContain(`error ${code}: `);
    expect(problem).toContain(words);
  });
});

it("a scenario's values, variations and facts print back so that they read the same", () => {
  const raises = [{ event: "Seen", with: { at: "Gate", what: "12" } }];
  const own = { d1: { result: "success", takes: 3 } };
  const Scan = {
    result: "failure",
    varies: { shape: "normal", spread: 2 },
    first: ["unable"],
    gives: { depth: "25cm" },
    raises,
    by: own,
  };
  const given = inline("Scan(North)");
  const { scenario } = compileInline({ ...given, scenario: { ...given.scenario, actions: { Scan } } });
  expect(scenario.actions.get("Scan")!.by!.get("d1")).toMatchObject({
    takesMs: 3000,
    result: "success",
    outputs: { depth: 0.25 },
  });
  expect(compileInline({ ...given, scenario: printScenario(scenario) }).scenario).toEqual(scenario);
});

describe("response times", () => {
  const csv =
    "step,action,agent,start_s,end_s,suspended_s,result\r\nG/A,A,d1,1,13.5,2,success\r\nG/A,A,d1,1,2,0,cancelled\r\nG/B,B,d1,,4,0,dropped\r\n";
  it.each([
    ["as exported", csv],
    ["below a title, and Excel's line that names the separator", `sep=,\r\nTuesday; all flights\r\n\r\n${csv}`],
    [
      "as a spreadsheet with decimal commas saves them",
      `\uFEFF${csv.replaceAll(",", ";").replace(".", ",")};;;;;;\r\n`,
    ],
  ])("are read %s", (_, text) => {
    const { mission } = compileInline({ ...inline("A", "", { responses: "steps.csv" }), files: { "steps.csv": text } });
    expect(mission.responsesMs).toEqual(new Map([["A", [10_500]]]));
  });

  const problemsIn = (...lines: string[]) =>
    tryInline({
      recipes: "R => Goal\nSUBACTIONS: Survey\nSUCCEED_WHEN: Survey",
      mission: { goal: "Goal", agents: { scout: { can: ["Survey"] } }, responses: "steps.csv" },
      files: { "steps.csv": lines.join("\n") },
    }).diagnostics.map((problem) => formatDiagnostic(problem).replace(/^.*steps.csv:/, ""));
  const HEADER = "agent,action,start_s,end_s,result";

  it("name a misspelt action or agent once, at its cell", () => {
    expect(problemsIn(HEADER, "scout,Survey,0,1,", "scuot,Survye,0,1,success", "scuot,Survye,1,2,failure")).toEqual([
      '3:1: warning unknown-agent: "scuot" is not an agent of this mission, so its track record is not used. Did you mean "scout"?',
      '3:7: warning unknown-action: "Survye" is not an action of this mission, so its times are not used. Did you mean "Survey"?',
    ]);
  });

  it.each([
    [HEADER, "sucess", '2:18: error bad-value: "sucess" is not a result. Did you mean "success"?'],
    [HEADER, "ok", expect.stringContaining('"ok" is not a result. Use "success", "failure", ')],
    ["agent,action,start_s,end_s,reslut", "unable", expect.stringMatching(/^1:28: error .* Did you mean "result"/)],
    ["agent,action,start_s,end_s,Suspended", "1", expect.stringContaining('Did you mean "suspended_s"?')],
    ["agent,action,strat_s,end_s,notes", "windy", expect.stringContaining('Did you mean "start_s"?')],
    ["agent,task,start_s,end_s,notes", "windy", expect.stringContaining('columns "action", "start_s" and "end_s".')],
  ])("refuse a misspelt column or result: %s with %s", (header, last, problem) => {
    expect(problemsIn(header, `scout,Survey,0,1,${last}`)).toEqual([problem]);
  });
});
