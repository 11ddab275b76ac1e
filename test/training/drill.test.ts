import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { readScript } from "../../src/analysis/coach/moves.js";
import { roleOf } from "../../src/analysis/coach/role.js";
import { roleCard } from "../../src/analysis/coach/words.js";
import { checkPromises } from "../../src/analysis/promises/check.js";
import { formatDiagnostic, Problems } from "../../src/language/diagnostics.js";
import { Source } from "../../src/language/source.js";
import { Drill } from "../../src/sim/drill/drill.js";
import { fleetOptions } from "../../src/sim/field/field.js";
import { shipped } from "../missions/shipped.js";
import { compileInline, ROOT } from "../support/compile.js";
import { eventsOf, runChecked } from "../support/run.js";

const HOLDS = shipped("launch_status", "holds");
const FAULTLESS = {
  Engines: readFileSync(join(ROOT, "recipes/launch_status/engines.moves"), "utf8"),
  Tanks: "7 do TakeReadings \n 12 ask TelemetryGood \n 31 do CheckTanks \n 47 tell TanksReady \n 56 do ReportTanks",
  Propulsion: "4 do PassTheCall \n 62 do Answer \n 66 tell PropulsionGo",
  Director: "1 do CallForStatus \n 65 ask RangeClear \n 92 do GiveGo",
  Ground: "9 tell NOT TelemetryGood \n 31 tell TelemetryGood \n 66 tell NOT RangeClear \n 91 tell RangeClear",
};

function conclude(drill: Drill, mission, heard: string[] = []) {
  drill.runUntil(Infinity);
  const findings = drill.debrief(5000);
  return {
    findings,
    heard,
    ended: (action: string, agent: string) =>
      eventsOf(drill.trace, "ended", action).find((it) => it.agent === agent)?.t,
    verdict: drill.verdict,
    faults: findings.map(({ fault, message }) => `${fault}: ${message}`),
    started: (action: string) => eventsOf(drill.trace, "started", action)[0]?.t,
    // A drill is cut off at the first verdict, or while the team waits for the trainee.
    violations: checkPromises(mission, drill.trace, {}).filter(
      ({ promise }) => !["no silent wait", "no orphan"].includes(promise),
    ),
  };
}

function play(trainee: string, script: string, world: any = HOLDS) {
  const [role, problems, heard] = [roleOf(world.mission, trainee), new Problems(), []];
  const moves = readScript(new Source("moves", script), world.mission, role, problems);
  expect(problems.list().map(formatDiagnostic)).toEqual([]);
  const show = (_, who = "You", text) => heard.push(`${who} ${text}`);
  const drill = new Drill({ world: { ...world, seed: 1 }, role, show });
  for (const move of moves) drill.play(move);
  return conclude(drill, world.mission, heard);
}

describe("the launch status drill", () => {
  it.each(Object.entries(FAULTLESS))("gives a faultless %s a clean debrief", (trainee, script) => {
    expect(play(trainee, script)).toMatchObject({ verdict: "success", faults: [], violations: [] });
  });

  // Each row makes one change to a faultless script.
  it.each([
    ["Propulsion", /62(.*)66/s, "72$176", "late: You began Answer 11.8 s after you could have."],
    ["Director", /92.*/, "", /^late: You never did GiveGo, though the team waited \d+.* s for it.$/],
    ["Propulsion", "66 tell", "75 tell", "late: You told Director that PropulsionGo 10 s late."],
    ["Ground", "66 tell", "80 tell", /^late: You told Director that NOT RangeClear 15.\d s late.$/],
    ["Propulsion", "4 do", "2 do", "out-of-order: You began PassTheCall without waiting for CallForStatus."],
    ["Tanks", "56 do", "48 do", "out-of-order: You began ReportTanks without waiting for CheckEngines."],
    ["Tanks", "56 do", "52 do", "out-of-order: You began ReportTanks while Engines had Report."],
    ["Director", "92 do", "70 do", "out-of-order: You began GiveGo before you knew that RangeClear."],
    ["Director", "65 ask RangeClear", "", "out-of-order: You began GiveGo without asking whether RangeClear."],
    ["Tanks", "47 tell", "40 tell", "out-of-order: You said TanksReady before you knew it."],
    ["Director", "65", "9 do CallForStatus\n65", /^out-of-order: You began CallForStatus again/],
    ["Tanks", "47 tell TanksReady", "", "not-passed-on: You knew that TanksReady, and did not tell Propulsion."],
    ["Ground", "91 tell RangeClear", "", "not-passed-on: You knew that RangeClear, and did not tell Director."],
    ["Propulsion", "62", "55 ask TanksReady\n62", /^needless-question: .* but Tanks had told you at 0:45.04.$/],
    ["Propulsion", "62", "20 ask TanksReady\n62", /^needless-question: .* but Tanks tells you that unasked.$/],
    ["Director", "92", "70 ask RangeClear\n92", /^needless-question: .* but Ground had told you at 1:05.04.$/],
    ["Director", "65", "9 ask TelemetryGood\n65", /^needless-question: .* but no step of yours needs it.$/],
    ["Ground", "31", "20 ask RangeClear\n31", /^needless-question: .* but you are the one who knows.$/],
  ])("finds the one fault of %s when %s becomes %j", (trainee, from, to, fault) => {
    const { faults, violations } = play(trainee, FAULTLESS[trainee].replace(from, to));
    expect([faults, violations]).toEqual([[typeof fault === "string" ? fault : expect.stringMatching(fault)], []]);
  });

  it("leaves the team waiting for a fact that is kept back, until it is told", () => {
    const silent = play("Tanks", FAULTLESS.Tanks.replace("47 tell TanksReady", ""));
    expect([silent.verdict, silent.started("Answer")]).toEqual([undefined, undefined]);
    expect(silent.heard).toContain("Propulsion asks you whether TanksReady");
    const tardy = play("Tanks", `${FAULTLESS.Tanks.replace("47 tell TanksReady", "")}\n 80 tell TanksReady`);
    expect([tardy.verdict, tardy.started("Answer")]).toEqual(["success", 80.02]);
  });

  it("lets teammates act on what they were wrongly left to believe", () => {
    const { started, faults } = play("Ground", "60 tell NOT RangeClear \n 91 tell RangeClear");
    expect(started("CheckEngines")).toBeLessThan(12);
    expect(faults).toContain("not-passed-on: You knew that NOT TelemetryGood, and did not tell Engines and Tanks.");
  });

  it("shows the director nothing of the range until they ask", () => {
    const about = (script: string) => play("Director", script).heard.filter((line) => line.includes("RangeClear"));
    expect(about("1 do CallForStatus")).toEqual([]);
    expect(about(FAULTLESS.Director)).toEqual([
      "You ask whether RangeClear",
      "Ground tells you that NOT RangeClear",
      "Ground tells you that RangeClear",
    ]);
  });

  it("blames a go that follows a failed check, and not its absence", () => {
    const noGo = shipped("launch_status", "no-go");
    expect(play("Director", "1 do CallForStatus", noGo)).toMatchObject({ verdict: "failure", faults: [] });
    expect(play("Director", "1 do CallForStatus \n 5 ask RangeClear \n 9 do GiveGo", noGo).findings).toMatchObject([
      { fault: "out-of-order", subject: "GiveGo" },
    ]);
  });
});

describe("a drill", () => {
  const inline = (recipes: string, scenario = {}) =>
    compileInline({
      recipes,
      scenario,
      mission: { goal: "Goal", agents: { pilot: { can: ["A", "B"] }, bot: { can: ["C"] }, base: { can: [] } } },
    });

  it("shows a teammate the fact that costs it an ability, as a run does", () => {
    const world = compileInline({
      recipes: "R => Goal\nSUBACTIONS: Load, Fly\nSUCCEED_WHEN: Fly\nFly := Load",
      mission: {
        goal: "Goal",
        agents: { a: { can: ["Load"] }, b: { can: ["Fly"], loses: { Fog: ["Fly"] } }, c: { can: ["Fly"] } },
      },
      scenario: { facts: [{ at: 2, fact: "Fog", is: true }] },
    });
    const { verdict, ended } = play("a", "5 do Load", world);
    expect([verdict, ended("Fly", "b")]).toEqual(["success", undefined]);
  });

  it("lets steps that are due together be done in either order", () => {
    const slow = { actions: { A: { takes: 20 }, B: { takes: 20 } } };
    const world = inline("R => Goal\nSUBACTIONS: A, B\nSUCCEED_WHEN: A * B", slow);
    for (const script of ["0 do A \n 1 do B", "0 do B \n 22 do A"])
      expect(play("pilot", script, world)).toMatchObject({ verdict: "success", faults: [] });
  });

  it("holds a trainee to a delay, and to the pace of a repeated step", () => {
    const world = inline("R => Goal\nSUBACTIONS: A, B\nSUCCEED_WHEN: B\nSTEP A REPEAT 2 TIMES EVERY 30s\nB := 10s : A");
    expect(play("pilot", "0 do A \n 31 do A \n 43 do B", world).faults).toEqual([]);
    expect(play("pilot", "0 do A \n 10 do A \n 35 do B", world).faults).toEqual([
      "out-of-order: You began A 20 s before the plan called for it.",
      "out-of-order: You began B without waiting for A 10s later.",
    ]);
  });

  it("passes the trainee's answer to a decision on to the team", () => {
    const world = inline(`
      DECISION A OPTIONS go, stay WITHIN 1min ELSE stay
      R => Goal
      SUBACTIONS: A, C
      SUCCEED_WHEN: C
      C := A[choice == "go"]`);
    expect(play("pilot", "2 do A go", world).verdict).toBe("success");
    expect(play("pilot", "2 do A stay", world).verdict).toBe("failure");
  });

  it("shows a question with its arguments before it is answered", () => {
    const { heard } = play("speaker", "5 do IfLate delay", shipped("delayed_meeting", "late"));
    expect(heard.find((line) => line.startsWith("You"))).toBe(
      'You are asked IfLate [late = 900, attendees = 3, role = "speaker"]',
    );
  });

  it("names on the role card the event behind an urgent mission or a reaction", () => {
    const { mission } = compileInline({
      recipes:
        "R => Goal\nSUBACTIONS: A\nSUCCEED_WHEN: A\nLook => Rescue(n: number = 1)\nSUBACTIONS: A(n)\nSUCCEED_WHEN: A\nACTION A(n: number = 0)",
      mission: {
        goal: "Goal",
        also: [{ goal: "Rescue", when: "Splash", urgency: 1 }],
        reactions: [{ when: "Smoke", during: "Goal", do: "B" }],
        agents: { pilot: { can: ["A", "B"] } },
      },
    });
    expect(roleCard(roleOf(mission, "pilot")).slice(1)).toEqual([
      "  do B  at Smoke during Goal",
      expect.stringMatching(/^ {2}do A {2}when Goal begins/),
      `  do A  when Rescue begins (at each Splash), with its plan's "n"`,
    ]);
  });

  it.each(["Commander", "Intel", "Mule1", "Hawk3"])(
    "finds no fault with an evacuation's %s who follows the hints",
    (trainee) => {
      const world = shipped("evacuation", "storm");
      const role = roleOf(world.mission, trainee);
      const [known, owing] = [new Map(), new Set([...role.owed].filter(([, it]) => it.unasked).map(([fact]) => fact))];
      const show = (t: number, _, text: string) => {
        const atMs = t * 1000 + 300;
        const [, label] = /^are due to do (\S*)/.exec(text) ?? [];
        const step = label && [...role.steps.keys()].find((name) => name.split("#").at(-1) === label);
        if (step) drill.play({ verb: "do", step, atMs });
        const [, verb, not, fact] = /^(see that|know that|asks you whether) (NOT )?(.*)/.exec(text) ?? [];
        if (verb === "asks you whether") owing.add(fact);
        else if (verb) known.set(fact, !not);
        const is = known.get(fact) ?? world.mission.facts?.get(fact)?.initially;
        if (owing.has(fact) && is !== undefined) drill.play({ verb: "tell", fact, is, atMs });
      };
      const drill = new Drill({ world: { ...world, seed: 1 }, role, hints: true, show });
      for (const [fact, { unasked }] of role.wanted) if (!unasked) drill.play({ verb: "ask", fact, atMs: 0 });
      const { verdict, faults } = conclude(drill, world.mission);
      expect([verdict, faults]).toEqual(["failure", []]);
    },
  );
});

describe("a drill with a fleet", () => {
  function show(scenario = {}, more = {}) {
    const can = ["Rise", "Figure"];
    const { mission, fleet, ...rest } = compileInline({
      recipes: `
        ACTION Rise(to: place)
        ACTION Figure(to: place)
        R => Show
        SUBACTIONS: Rise(item(ring(Stage, 2m, 2), member)), Figure(item(ring(Stage, 4m, 2), member))
        SUCCEED_WHEN: Figure
        Figure := Rise
        STEP Rise BY 2 TOGETHER
        STEP Figure BY 2 TOGETHER`,
      mission: { goal: "Show", agents: { base: { can: [] }, red: { can: [...can, "Dodge"] }, blue: { can } }, ...more },
      scenario,
      fleet: {
        places: { Stage: [0, 0] },
        vehicles: { red: { kind: "drone", home: [3, 0] }, blue: { kind: "drone", home: [-3, 0] } },
        actions: { Rise: ["take_off", { go_to: "$to" }], Figure: [{ go_to: "$to" }], Dodge: [{ hold: "2s" }] },
      },
    });
    return { mission, scenario: rest.scenario, ...fleetOptions(fleet, rest.scenario) };
  }

  it("flies the trainee's vehicle, and starts the crew with it, so each takes as long as in a run", () => {
    const { verdict, faults, heard, ended } = play("red", "3 do Rise \n 9 do Figure", show());
    expect([verdict, faults]).toEqual(["success", []]);
    const run = runChecked({ ...show(), seed: 1 }).events("ended", "Rise");
    for (const agent of ["red", "blue"])
      expect(ended("Rise", agent) - 3).toBeCloseTo(run.find((event) => event.agent === agent).t, 0);
    expect(heard.filter((line) => /^(You|blue)/.test(line)).slice(0, 3)).toEqual([
      "blue is ready for Rise #2, and waits for you",
      "You begin Rise [to = (2, 0)]",
      "blue starts Rise #2 [to = (-2, 0)]",
    ]);
  });

  it("leaves a crew waiting for a trainee who never begins", () => {
    const { verdict, ended, faults } = play("red", "", show());
    expect([verdict, ended("Rise", "blue"), faults]).toEqual([
      undefined,
      undefined,
      [expect.stringMatching(/never did Rise/)],
    ]);
  });

  it("blames an early step, and flies it once it is due", () => {
    expect(play("red", "0 do Figure \n 1 do Rise", show())).toMatchObject({
      verdict: "success",
      faults: ["out-of-order: You began Figure without waiting for Rise."],
    });
  });

  it("holds the trainee's vehicle for a reaction, and goes on afterwards", () => {
    const world = show(
      { events: [{ at: 2, event: "Bird" }] },
      { reactions: [{ when: "Bird", during: "Show", do: "Dodge" }] },
    );
    const { verdict, faults, ended } = play("red", "0 do Rise \n 3 do Dodge \n 9 do Figure", world);
    expect([verdict, faults]).toEqual(["success", []]);
    expect(ended("Rise", "red")).toBeGreaterThan(ended("Dodge", "red"));
  });
});
