import { describe, expect, it } from "vitest";
import { compile } from "../../src/language/compile.js";
import { compileInline, dedent, tryInline } from "../support/compile.js";
import { found } from "./support.js";

const recipes = "R => Goal\nSUBACTIONS: Scout, Move\nSUCCEED_WHEN: Move\nMove := Scout";
const CAPABILITIES = "2\nr1 Scout\nr2 Move Scout\n1\nGoal r1:r2";
const AGENTS = "agents:\n  r1: { can: [Scout, Move] }";

describe("a mission", () => {
  it("is led by its first agent and waits 30 s, unless it says otherwise", () => {
    const agents = { r2: { can: ["Scout"] }, r1: { can: ["Move"], costs: { Move: 2.5 } } };
    const { mission } = compileInline({ recipes, mission: { goal: "Goal", agents } });
    expect(mission).toMatchObject({ leader: "r2", patienceMs: 30_000, reactions: [] });
    expect([...mission.agents.values()].map(({ can }) => [...can])).toEqual([[["Scout", 1]], [["Move", 2.5]]]);
  });

  it("needs no recipe for a goal that an agent can do", () => {
    expect(compileInline({ mission: `goal: Scout\n${AGENTS}` }).diagnostics).toEqual([]);
  });

  it("finds files relative to itself", () => {
    const files = { "a/b/m.yaml": `goal: Goal\nrecipes: [../r.recipe]\n${AGENTS}`, "a/r.recipe": recipes };
    expect([...compile({ files, mission: "a/b/m.yaml" }).mission!.recipes.keys()]).toEqual(["R"]);
  });

  it("lets teammates believe the capability file while an agent knows better", () => {
    const agents = { r2: { can: ["Move"] }, r3: { can: ["Scout"] } };
    const files = { "cap.txt": CAPABILITIES };
    const { mission } = compileInline({ recipes, files, mission: { goal: "Goal", capabilities: "cap.txt", agents } });
    expect([...mission.agents.get("r2")!.can.keys()]).toEqual(["Move"]);
    expect(mission.agents.get("r1")!.beliefs.agents.get("Scout")).toEqual(["r2", "r3", "r1"]);
    expect(new Set([...mission.agents.values()].map(({ beliefs }) => beliefs)).size).toBe(1);
    expect(new Set([...mission.agents.values()].map(({ library }) => library)).size).toBe(1);
  });

  it("gives an agent recipes and beliefs of its own", () => {
    const files = {
      "cap.txt": CAPABILITIES,
      "own.txt": "1\nr2 Scout",
      "own.recipe": `${recipes}\nQuick => Goal\nSUBACTIONS: Move\nSUCCEED_WHEN: Move`,
    };
    const agents = { r1: { recipes: ["own.recipe"], capabilities: "own.txt" } };
    const { mission } = compileInline({ recipes, files, mission: { goal: "Goal", capabilities: "cap.txt", agents } });
    const [r1, r2] = mission.agents.values();
    expect([[...r1.library], [...r2.library]]).toEqual([["R", "Quick"], ["R"]]);
    expect([r1.beliefs.agents.get("Move"), r2.beliefs.agents.get("Move")]).toEqual([undefined, ["r2"]]);
  });

  const clean = dedent(`
    goal: Goal
    agents:
      r1:
        can: [Scout, Move]
      r2: { can: [Scout] }
    reactions:
      - when: Seen
        during: Goal
        do: Scout
  `);
  it.each([
    ["CRLF and a byte-order mark", `\uFEFF${clean.replaceAll("\n", "\r\n")}`],
    ["tabs for indentation", clean.replaceAll("  ", "\t")],
    ["no-break spaces", clean.replaceAll(" ", "\u00A0")],
    ["an empty key", `${clean}leader:`],
    ["anchors and merges", clean.replace("r1:", "r1: &one").replace("r2: {", "r2: { <<: *one,")],
  ])("reads the same with %s", (_, mission) => {
    expect(compileInline({ recipes, mission }).mission).toEqual(compileInline({ recipes, mission: clean }).mission);
  });

  it("points into a file with tabs at the column as written", () => {
    const mission = "goal: Goal\nagents:\n\tr1:\n\t\tcna: [Scout, Move]";
    expect(found(tryInline({ recipes, mission }))).toEqual([
      expect.stringContaining("mission.yaml:4:3 error unknown-key"),
    ]);
  });
});

describe("a slip in a mission is reported once, at its place", () => {
  it.each([
    [`goal: Gaol\n${AGENTS}`, "1:7 error unknown-action", 'Did you mean "Goal"?'],
    [`goal: R\n${AGENTS}`, "1:7 error unknown-action", 'its action, "Goal"'],
    [AGENTS, "1:1 error missing-key", '"goal"'],
    [`goal: a/b\n${AGENTS}`, "1:7 error bad-name", "not a name"],
    ["goal: Goal", "1:1 error no-agents", "no agents"],
    ["goal: Goal\nagents: [r1]", "2:9 error bad-value", "not a list"],
    ["goal: Goal\nagents:\n  r!: { can: [] }", "3:3 error bad-name", '"r!"'],
    ["goal: Goal\nagents:\n  r1: { can: Scout }", "3:14 error bad-value", "a list"],
    ["goal: Goal\nagents:\n  r1: { cna: [Scout, Move] }", "3:9 error unknown-key", 'Did you mean "can"?'],
    ["goal: Goal\nagents:\n  r1: { can: [Scout, Move], costs: { move: 2 } }", "3:38 error unknown-action", '"Move"?'],
    [`goal: Goal\n${AGENTS}\n  r1: { can: [Scout, Move] }`, "4:3 error duplicate", "twice"],
    [`goal: Goal\n${AGENTS}\nleader: R1`, "4:9 error unknown-agent", 'Did you mean "r1"?'],
    [`goal: Goal\n${AGENTS}\npatience: 5 days`, "4:11 error bad-value", "not a duration"],
    [`goal: Goal\n${AGENTS}\nrecipes: [gone.recipe]`, "4:11 error unreadable", "no such file"],
    [`goal: Goal\n${AGENTS}\n\tr2: {}`, "4:1 error yaml-syntax", "spaces"],
    [`goal: Goal\n${AGENTS}\nleader: *nobody`, "4:9 error yaml-syntax", "anchor"],
    [`goal: Goal\n${AGENTS}\n  r2: { can: [Scuot] }`, "4:15 warning unknown-action", 'Did you mean "Scout"?'],
    [`goal: Goal\n${AGENTS}\n  r2:`, "4:3 warning idle-agent", "can: []"],
  ])("%j", (mission, where, words) => {
    const problems = found(tryInline({ recipes, mission }));
    expect(problems).toEqual([expect.stringContaining(`mission.yaml:${where}: `)]);
    expect(problems[0]).toContain(words);
  });

  it.each([
    ["{ when: Seen, during: Scuot, do: Move }", "5:27 error unknown-action"],
    ["{ when: Seen, during: Scout, do: Mvoe }", "5:38 error unknown-action"],
    ["{ when: Seen, during: Scout }", "5:5 error missing-key"],
  ])("reaction %s", (reaction, where) => {
    const mission = `goal: Goal\n${AGENTS}\nreactions:\n  - ${reaction}`;
    const scenario = "events: [{ at: 1, event: Seen }]";
    expect(found(tryInline({ recipes, mission, scenario }))).toEqual([expect.stringContaining(where)]);
  });

  it.each([
    ["", "1:1 error syntax"],
    ["r1 Scout Move", "1:1 error syntax"],
    ["2\nr1 Scout Move", "1:1 error wrong-count"],
    ["2\nr1 Scout Move\nr1 Move", "3:1 error duplicate"],
    ["1\nr1 Scout Move\n1\nGoal r1:r9", "4:9 error unknown-agent"],
    ["1\nr1 Scout Move\n1\nGoal", "4:1 error syntax"],
    ["1\nr1 Scout Mo/ve", "2:10 error bad-name"],
  ])("capability file %j", (text, where) => {
    const mission = { goal: "Goal", capabilities: "cap.txt" };
    expect(found(tryInline({ recipes, mission, files: { "cap.txt": text } }))).toEqual([
      expect.stringContaining(`cap.txt:${where}`),
    ]);
  });
});

describe("an unknown key hides no other problem", () => {
  const places = (mission: string, scenario?: string) =>
    found(tryInline({ recipes, mission, scenario })).map((line) => line.split(": ")[0]);

  it.each(["patince: 3s", "colour: red"])("%s", (line) => {
    expect(places(`goal: Goal\n${AGENTS}\nleader: r9\n${line}`, "faults: [{ at: 5s, kill: r8, why: x }]")).toEqual([
      "mission.yaml:4:9 error unknown-agent",
      "mission.yaml:5:1 error unknown-key",
      "scenario.yaml:1:26 error unknown-agent",
      "scenario.yaml:1:30 error unknown-key",
    ]);
  });

  it("not even one in its own value", () => {
    expect(places(`goal: Goal\n${AGENTS}`, "fualts: [{ at: 5s, kil: r8 }]")).toEqual([
      "scenario.yaml:1:1 error unknown-key",
      "scenario.yaml:1:20 error unknown-key",
      "scenario.yaml:1:25 error unknown-agent",
    ]);
  });
});
