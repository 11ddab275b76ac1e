import { describe, expect, it } from "vitest";
import { why } from "../../src/analysis/why/why.js";
import { why as libraryWhy } from "../../src/index.js";
import { simulate } from "../../src/sim/simulate.js";
import { historyOf } from "../../src/trace/history.js";
import { constructFaults, faults } from "../property/faults.js";
import { muster, scratch } from "../support/cli.js";
import { compileInline } from "../support/compile.js";
import { runChecked } from "../support/run.js";
import { expectRefusal, record, RIVER, SCOUT_LOST } from "./support.js";

const inOrder = (...parts: string[]) => new RegExp(parts.join("[^]*"));

function ask(step: string, recipes: string, agents: object, scenario: object = {}, untilS = Infinity) {
  const compiled = compileInline({ recipes, mission: { goal: "Goal", patience: "2s", agents }, scenario });
  const trace = runChecked(compiled).trace.filter(({ t }) => t <= untilS);
  return why(historyOf(compiled.mission, trace), `Goal/${step}`)
    .map(({ text }) => text)
    .join("\n");
}

describe("muster why", { timeout: 120_000 }, () => {
  it("names an operator's abort as the cause of the mission's failure", () => {
    const { mission } = compileInline({ mission: { goal: "Goal", agents: { a: { can: ["Goal"] } } } });
    const goal = { agent: "a", action: "Goal", plan: "Goal" };
    const trace = [
      { ...goal, t: 0, kind: "whistle" },
      { agent: "a", t: 9, kind: "commanded", verb: "abort" },
      { ...goal, t: 9.1, kind: "closed", result: "failure" },
    ];
    const texts = libraryWhy(mission, trace, "Goal").map(({ text }) => text);
    expect(texts.join("\n")).toMatch(inOrder("Why did it end so", "a hears from an operator: abort"));
  });

  it("says why this robot, back to the loss of the one before", () => {
    expect(muster(["why", record(SCOUT_LOST), "Scouting"]).stdout).toMatch(
      inOrder(
        "Why Swift\\?",
        "gives Scouting to Swift",
        "gives up on Kestrel",
        "Kestrel crashes",
        "to Kestrel: cheapest",
      ),
    );
  });

  it("says why then, through a delay, a sub-plan and a failure", () => {
    expect(muster(["why", record(RIVER), "Following"]).stdout).toMatch(
      inOrder(
        "Porter starts Following",
        "2s after BackupScouting succeeded",
        "completes Sweeping",
        "fails at Scouting",
      ),
    );
  });

  it("says why never, of a backup's step and of a reaction's", () => {
    const bag = record(SCOUT_LOST);
    expect(muster(["why", bag, "SweepingNorth"]).stdout).toMatch(
      inOrder("never started", "no need of BackupScouting", "needed Scouting to fail", "Swift completes Scouting"),
    );
    expect(muster(["why", bag, "DousingWest"]).stdout).toMatch(/FireSeen, which was never perceived/);
    expectRefusal(muster(["why", bag, "Scoutng"]), /no step "Scoutng". Did you mean "Scouting"\?/);
  });

  it("explains the verdict when no step is named", () => {
    const cwd = scratch({
      "mission.yaml": "goal: Goal\nrecipes: [r]\nagents: { a: { can: [Dig, Fill] } }",
      r: "Way => Goal\nSUBACTIONS: Dig, Fill\nSUCCEED_WHEN: Fill\nFill := Dig",
      "s.yaml": "actions: { Dig: { result: failure } }",
    });
    expect(muster(["why", record(["--scenario", "s.yaml"], cwd)]).stdout).toMatch(
      inOrder("Goal .* failed", "needed Fill to succeed", "a drops Fill", "needed Dig to succeed", "a fails at Dig"),
    );
  });
});

describe("the library's why", () => {
  const recipes = "Way => Goal\nSUBACTIONS: Fetch\nSUCCEED_WHEN: Fetch";
  const { mission } = compileInline({ recipes, mission: { goal: "Goal", agents: { a: { can: ["Fetch"] } } } });
  const fetch = { action: "Fetch", step: "Goal/Fetch" };
  const done = [
    { ...fetch, agent: "b", t: 5, kind: "started" },
    { ...fetch, agent: "b", t: 11, kind: "ended", result: "success" },
  ];
  const summary = (trace, step = "Fetch") => libraryWhy(mission, trace, step)[0].text;

  it("takes a step's name, and refuses one that the mission lacks", () => {
    expect(summary(done)).toBe("Fetch was started by b at 0:05.00, and succeeded at 0:11.00.");
    expect(() => summary(done, "Fecth")).toThrow('Did you mean "Fetch"?');
  });

  it("keeps a success when the robot that had the step before comes back and gives it up", () => {
    const late = { ...fetch, agent: "a", t: 80, kind: "ended", result: "unable" };
    expect(summary([{ ...fetch, agent: "a", t: 1, kind: "started" }, ...done, late])).toBe(summary(done));
  });

  it("does not say that a step never started when only its performer's recording is missing", () => {
    expect(summary([{ ...fetch, agent: "a", t: 11, kind: "heard", from: "b", result: "success" }])).toBe(
      "Fetch succeeded at 0:11.00. Its performer's recording is missing.",
    );
  });
});

describe("why", () => {
  const THREE = "Way => Goal\nSUBACTIONS: A, B, C\nSUCCEED_WHEN: A * B * C";

  it("blames a busy vehicle when the condition held sooner", () => {
    const answer = ask(
      "C",
      `${THREE}\nC := A`,
      { x: { can: ["A"] }, y: { can: ["B", "C"] } },
      { actions: { B: { takes: 9 } } },
    );
    expect(answer).toMatch(inOrder("y starts C", "y was busy with B", "y completes B"));
    expect(answer).not.toMatch(/completes A/);
  });

  it("follows the last of all, and the first of any", () => {
    const agents = { x: { can: ["A"] }, y: { can: ["B"] }, z: { can: ["C"] } };
    const scenario = { actions: { A: { takes: 2 }, B: { takes: 5 } } };
    expect(ask("C", `${THREE}\nC := A * B`, agents, scenario).match(/completes ./g)).toEqual(["completes B"]);
    expect(ask("C", `${THREE}\nC := A + B`, agents, scenario).match(/completes ./g)).toEqual(["completes A"]);
  });

  it("says what a step still waits for, part of the way through", () => {
    const scenario = { events: [{ at: 30, event: "Dawn" }] };
    const answer = ask("C", `${THREE}\nC := A * Dawn`, { x: { can: ["A", "B", "C"] } }, scenario, 10);
    expect(answer).toMatch(inOrder("C has not started", "waits for the event Dawn"));
    expect(answer).not.toMatch(/waits for A/);
  });

  it("traces a crew's failure to the member that was lost, and knows the step by its label", () => {
    const recipes = "R => Goal\nSUBACTIONS: Haul = Lift\nSUCCEED_WHEN: Haul\nSTEP Haul BY 2 TOGETHER";
    const agents = { a: { can: [] }, b: { can: ["Lift"] }, c: { can: ["Lift"] } };
    const scenario = { actions: { Lift: { takes: "9s" } }, faults: [{ at: "2s", kill: "c" }] };
    expect(ask("Lift#Haul", recipes, agents, scenario)).toMatch(inOrder("as failed", "gives up on c", "c is killed"));
    const compiled = compileInline({ recipes, mission: { goal: "Goal", agents } });
    expect(libraryWhy(compiled.mission, runChecked(compiled).trace, "Haul")[0].step).toBe("Goal/Lift#Haul");
  });

  it("traces a step that nobody could do to the robot that was lost", () => {
    const agents = { x: { can: ["A"] }, y: { can: ["B"] }, z: { can: ["C"] } };
    const scenario = { actions: { A: { takes: 60 } }, faults: [{ at: 1, kill: "z" }] };
    expect(ask("C", `${THREE}\nC := A`, agents, scenario)).toMatch(
      inOrder("never started", "counts C as failed", "gives up on z", "z is killed"),
    );
  });

  it.each([faults, constructFaults])(
    "answers for every step of generated runs of $name, and never with a later cause",
    (suite) => {
      let links = 0;
      for (let seed = 1; seed <= 60; seed++) {
        const made = suite.make(seed);
        const whole = simulate(made).trace.filter(({ kind }) => kind !== "sent");
        for (const trace of [whole, whole.slice(0, whole.length / 2)]) {
          const history = historyOf(made.mission, trace);
          for (const path of [...history.steps.keys()].slice(0, 30)) {
            const reasons = why(history, path);
            const told = `seed ${seed}, ${path}:\n${reasons.map(({ t, text }) => `${t} ${text}`).join("\n")}`;
            expect(reasons.map(({ text }) => text).join(), told).not.toMatch(/undefined|NaN|\[object/);
            let [question, laterT] = ["", Infinity];
            for (const { depth, text, t } of reasons) {
              if (depth === 0) [question, laterT] = [text, Infinity];
              if (t === undefined || !question.startsWith("Why did it")) continue;
              expect(t, told).toBeLessThanOrEqual(laterT + 0.01);
              [laterT, links] = [t, links + 1];
            }
          }
        }
      }
      expect(links).toBeGreaterThan(1000);
    },
    300_000,
  );
});
