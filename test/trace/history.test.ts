import { describe, expect, it } from "vitest";
import { criticalPath } from "../../src/analysis/critical-path.js";
import { conclude } from "../../src/analysis/narration/conclusion.js";
import { why } from "../../src/analysis/why/why.js";
import { Narrator, why as libraryWhy, worldOf } from "../../src/index.js";
import { titleOf } from "../../src/protocol/paths.js";
import { simulate } from "../../src/sim/simulate.js";
import { runModelOf } from "../../src/trace/from-bag.js";
import { History, historyOf } from "../../src/trace/history.js";
import { headcount, kindOf, siteOf, unpackMission } from "../../src/trace/run-model.js";
import { Tracks } from "../../src/trace/tracks.js";
import { doingOf, isNews, teamInWords, wordsFor } from "../../src/views/wording.js";
import { record } from "../record/support.js";
import { scratch } from "../support/cli.js";
import { compileFolder, compileInline } from "../support/compile.js";

function ran(loaded, more = {}) {
  const scenario = { ...loaded.scenario, ...more };
  const { trace } = simulate({ ...worldOf({ ...loaded, scenario }), seed: 1 });
  const at = (untilT: number) =>
    historyOf(
      loaded.mission,
      trace.filter(({ t }) => t <= untilT),
    );
  const ask = (step: string, untilT = Infinity) =>
    libraryWhy(loaded.mission, at(untilT).events, step)
      .map(({ text }) => text)
      .join("\n");
  return { trace, at, ask, whole: at(Infinity) };
}

const once =
  <Value>(make: () => Value, made?: Value) =>
  () =>
    (made ??= make());
const kill = (agent: string, atMs: number) => ({ faults: [{ kind: "kill", agent, atMs }] });
const river = once(() => ran(compileFolder("recipes/river_crossing")));
const survey = once(() => ran(compileFolder("recipes/field_survey"), kill("Harrier", 10_000)));
const evacuation = (scenario: string) => ran(compileFolder("recipes/evacuation", { scenario }));
const lookoutsLost = once(() => evacuation("lookouts-lost"));
const inOrder = (...parts: string[]) => new RegExp(parts.join("[^]*"));

describe("a team", { timeout: 60_000 }, () => {
  it("has everybody who is at work within its plan, and nobody who is dead", () => {
    const members = (t: number) => survey().at(t).members("SurveySites").toSorted();
    const everybody = [...survey().whole.robots.keys()].sort();
    expect(members(8)).toEqual(everybody);
    expect(members(30)).toEqual(everybody.filter((name) => name !== "Harrier"));
  });

  it("has no leader from its leader's death until another takes over", () => {
    const words = (t: number) => teamInWords(lookoutsLost().at(t), "Evacuate/Extract");
    expect([419, 420.5, 430].map(words)).toEqual([
      "Hawk3 leads Mule1, Mule2 and Mule3",
      "Mule1, Mule2 and Mule3, with no leader",
      "Hawk4 leads Mule1, Mule2 and Mule3",
    ]);
  });

  it("is spoken of in the past once it is over, since it then has those who died in it", () => {
    expect(teamInWords(survey().whole, "SurveySites")).toMatch(/^Kite led .*Harrier/);
  });

  it("counts people and programs apart from robots", () => {
    const { mission, fleet } = compileFolder("recipes/mixed_team");
    const members = [...fleet!.members!.values()];
    const people = members.filter(({ person }) => person).length;
    const counted = { people, programs: members.length - people, robots: mission.agents.size - members.length };
    expect(Object.values(counted)).not.toContain(0);
    expect(headcount(siteOf(fleet), mission.agents.keys())).toEqual(counted);
  });
});

describe("a lost robot's steps", { timeout: 60_000 }, () => {
  it("leave the repeated step around them running", () => {
    for (const t of [9, 11, 30]) expect(survey().at(t).steps.get("SurveySites/Photograph")!.status).toBe("running");
  });

  it("are repaired once each, from the loss until the work goes on", () => {
    const rows = lookoutsLost().whole.repairs.map(({ step, from, to, outcome, cause, fromT, toT }) => [
      titleOf(step),
      from,
      to,
      outcome,
      cause.kind,
      fromT,
      Math.round(toT! - fromT),
    ]);
    expect(rows).toEqual([
      ["Circle #2", "Hawk3", "Hawk4", "handed-over", "killed", 420, 1],
      ["Circle #3", "Hawk4", undefined, "unfilled", "killed", 540, 31],
    ]);
  });

  it("are no handover when the robot comes back in time, nor when it was only slow", () => {
    const { whole } = ran(
      compileInline({
        mission: { goal: "Dig", agents: { a: { can: [] }, b: { can: ["Dig"] }, c: { can: [] } } },
        scenario: {
          actions: { Dig: { takes: 10 } },
          faults: [
            { at: 2, crash: "b" },
            { at: 5, restart: "b" },
          ],
        },
      }),
    );
    expect(whole.repairs).toMatchObject([{ step: "Dig/Dig", outcome: "resumed", fromT: 2 }]);
    expect(new Set(survey().whole.repairs.map(({ from }) => from))).toEqual(new Set(["Harrier"]));
  });
});

describe("the critical path", { timeout: 60_000 }, () => {
  const titles = (history: History) => criticalPath(history).map(({ step }) => titleOf(step));

  it("goes through a reaction that held a step up", () => {
    expect(titles(river().whole)).toEqual([
      "Charging",
      "Scouting",
      "LoadingWater",
      "SweepingNorth",
      "DousingEast",
      "SweepingNorth",
      "Following",
    ]);
  });

  it("goes through a loss, and names it as the reason for the wait", () => {
    const { whole } = ran(compileFolder("recipes/starter"), kill("drone1", 500));
    const path = criticalPath(whole);
    expect(path[0]).toMatchObject({ agent: "drone1", status: "lost", endT: 0.5, cutShort: true });
    expect(path.find(({ waitedFor }) => waitedFor)?.waitedFor).toMatchObject({ kind: "killed", agent: "drone1" });
    expect(path.at(-1)!.endT).toBeCloseTo(whole.finish!.t, 0);
  });

  it("reaches from the order to the clean-up when nobody was left for a step", () => {
    const path = titles(lookoutsLost().whole);
    expect([path[0], ...path.slice(-2)]).toEqual(["GiveOrders", "Circle #3", "Recall"]);
  });
});

describe("the cause of a failure", { timeout: 60_000 }, () => {
  it("is the step whose robot was killed, and not the leader that found the plan to have failed", () => {
    expect(conclude(lookoutsLost().whole)[1]).toMatch(
      /^ {2}Circle #3 was left with nobody to do it at 9:3[01].\d\d \(Hawk4 was killed at 9:00.00, .*so Extract failed\.$/,
    );
    expect(lookoutsLost().ask("Evacuate")).toMatch(
      inOrder("fails at Extract", "Circle #3 as failed", "Hawk4 is killed"),
    );
  });

  it("is the agent that observed a fact, and not one that was told of it", () => {
    expect(conclude(evacuation("storm").whole).slice(1)).toEqual(["  Intel observed NOT Flyable at 3:00.00."]);
  });
});

describe("why", { timeout: 60_000 }, () => {
  it("explains the step that a robot is working on, and not the one that it has suspended", () => {
    const history = river().at(29);
    const reasons = why(history, history.stepOf("Osprey")!).map(({ text }) => text);
    expect(reasons.join("\n")).toMatch(
      inOrder("^DousingEast was started by Osprey", "calls for DousingFire", "perceives FireSeen"),
    );
  });

  it("says that either of two will do", () => {
    expect(river().ask("Following", 7)).toMatch(
      /It waits for either Scouting to succeed, and then 2s; or BackupScouting to succeed/,
    );
  });
});

describe("a task", { timeout: 60_000 }, () => {
  const recipes =
    "Carrying => Deliver\nSUBACTIONS: Pick, Drop\ncarrier :: Pick, Drop\nDrop := Pick\nSUCCEED_WHEN: Drop";
  const operator = [...["a", "b"].map((id) => ({ at: 1, submit: "Deliver", id, due: "3s" })), { at: 2, do: "finish" }];
  const shift = (actions = {}) =>
    ran(
      compileInline({
        recipes,
        mission: { accepts: ["Deliver"], patience: "1s", agents: { cart: { can: ["Pick", "Drop"] } } },
        scenario: { actions, operator },
      }),
    );

  it("is in the queue with its deadline, then runs, and may end late", () => {
    const { at } = shift();
    const rows = (t: number) =>
      [...at(t).tasks.values()].map(({ id, status, dueT, lateS }) => [id, status, dueT, lateS]);
    expect(rows(2)).toEqual([
      ["a", "running", 4, undefined],
      ["b", "queued", 4, undefined],
    ]);
    expect(rows(9)).toEqual([
      ["a", "success", 4, undefined],
      ["b", "success", 4, 1],
    ]);
  });

  it("has its steps told apart from those of another", () => {
    const { ask } = shift();
    expect(ask("b/Drop")).toMatch(
      inOrder("^Drop of task b was started", "completes Pick of task b", "busy with task a"),
    );
    expect(ask("b/Drop")).not.toMatch(/(starts|completes) (Pick|Drop)(?! of task b)/);
    expect(ask("Pick").match(/^Pick of task ./gm)).toEqual(["Pick of task a", "Pick of task b"]);
  });

  it.each(["failure", "unable"])("names the step at which it went wrong, on a result of %s", (result) => {
    const { whole, ask } = shift({ Pick: { first: [result] } });
    expect([...whole.tasks.values()][0]).toMatchObject({ status: "failure", because: "Pick failed" });
    expect(conclude(whole)[1]).toMatch(/^ {2}Pick of task a (failed on cart|was left with nobody)/);
    expect(ask("a")).toMatch(inOrder("Why did it end so", "cart (fails at|is unable to do) Pick of task a"));
  });

  it("of one action says why it changed hands, and who worked on it", () => {
    const { ask, whole } = ran(
      compileInline({
        mission: { accepts: ["Dig"], agents: { desk: { can: [] }, x: { can: ["Dig"] }, y: { can: ["Dig"] } } },
        scenario: {
          actions: { Dig: { takes: 9 } },
          faults: [{ at: 3, kill: "x" }],
          operator: [
            { at: 1, submit: "Dig", id: "a" },
            { at: 2, do: "finish" },
          ],
        },
      }),
    );
    expect(ask("a")).toMatch(inOrder("Who has it", "gives task a \\(Dig\\) to y", "gives up on x", "x is killed"));
    expect(teamInWords(whole, [...whole.tasks.keys()][0])).toBe("x and y");
    expect(() => ask("b")).toThrow('no step or task "b"');
  });

  describe("whose robot dies while the others are busy", () => {
    const able = { can: ["Go", "Pick", "Drop"] };
    const loaded = once(() =>
      compileInline({
        recipes,
        mission: { accepts: ["Go", "Deliver"], agents: { a: able, b: able, c: able, d: { can: [] }, e: { can: [] } } },
        scenario: {
          actions: { Go: { takes: 30 }, Pick: { takes: 20 } },
          faults: [
            { at: 10, kill: "b" },
            { at: 12, kill: "c" },
          ],
          operator: [
            { at: 1, submit: "Go", id: "one" },
            { at: 2, submit: "Go", id: "two" },
            { at: 3, submit: "Deliver", id: "three" },
            { at: 4, submit: "Go", id: "four", not_before: "100s" },
            { at: 5, submit: "Go", id: "five" },
            { at: 6, do: "finish" },
            { at: 40, do: "pause" },
            { at: 45, do: "resume" },
          ],
        },
      }),
    );
    const run = once(() => ran(loaded()));

    it("is not said to run until another has it, nor during a pause", () => {
      const standings = (t: number) => {
        const history = run().at(t);
        return [...history.tasks.keys()].slice(0, 3).map((plan) => history.standingOf(plan));
      };
      expect([9, 20, 35, 43, 70].map(standings)).toEqual([
        ["running", "running", "running"],
        ["running", "lost", "lost"],
        ["success", "running", "lost"],
        ["success", "suspended", "lost"],
        ["success", "success", "running"],
      ]);
    });

    it("says what it waits for", () => {
      const waits = (id: string) => run().ask(id, 20).split("What is it waiting for?\n")[1];
      expect(waits("two")).toMatch(/^Nobody is there to do task two \(Go\).\nb is killed/);
      expect(waits("three")).toMatch(inOrder("Nobody is there to do Pick of task three", "c is killed"));
      expect(waits("four")).toMatch(/^It waits in the backlog until 1:44.00, and from then on for a free robot/);
      expect(waits("five")).toMatch(/^It waits in the backlog for a free robot/);
      expect(run().ask("three", 20)).toMatch(inOrder("Who has it", "d leads task three", "c leads task three"));
    });

    it("is not given to the dead robot again, or to nobody, by those who inherit its record", () => {
      const { whole, trace } = run();
      const news = whole.events.filter((event) => isNews(event, whole)).map((event) => wordsFor(event).text);
      const narrator = new Narrator(loaded().mission);
      const told = trace.flatMap((event) => narrator.tell(event)).join("\n");
      expect(news.filter((text) => text.startsWith("gives task two")).map((text) => text.split(":")[0])).toEqual([
        "gives task two (Go) to b",
        "gives task two (Go) to a",
      ]);
      expect(told).not.toMatch(/to nobody|now leads task two/);
      expect(told).toMatch(/d +now leads task three/);
    });
  });

  const withBlockedCharger = (charge: string) =>
    ran(
      compileInline({
        mission: {
          accepts: ["Deliver"],
          patience: "5s",
          agents: { cart: { can: ["Deliver"] }, desk: { can: [] }, wreck: { can: [] } },
        },
        fleet: {
          places: { Plug: [6, 0] },
          chargers: ["Plug"],
          vehicles: {
            cart: { kind: "rover", home: [0, 0], battery: { lasts: "1h", recharge: "1min", charge } },
            wreck: { kind: "rover", home: [6, 0] },
          },
          actions: { Deliver: [{ go_to: [0, 5] }] },
        },
        scenario: {
          faults: [{ at: 0.5, kill: "wreck" }],
          operator: [
            { at: 1, submit: "Deliver", id: "a" },
            { at: 2, do: "finish" },
          ],
        },
      }),
    );

  it("says that its robot's charger is blocked, while it waits and once it has failed", () => {
    const { ask, whole } = withBlockedCharger("17%");
    expect(ask("a", 30)).toMatch(
      inOrder("waits in the backlog", "cart is unfit to work: its battery", "cart has waited 10 s for wreck"),
    );
    expect(ask("a")).toMatch(
      inOrder("Why did it never start", "cart cannot charge at Plug: wreck has been in its way"),
    );
    expect(conclude(whole)[1]).toMatch(/Task a \(Deliver\) failed .*cart could not charge at Plug: wreck/);
  });

  it("says that its robot's battery is too flat to reach a charger", () => {
    expect(conclude(withBlockedCharger("10%").whole)[1]).toMatch(/cart became unfit .*: its battery is down to 10%/);
  });
});

describe("a recorded vehicle", { timeout: 120_000 }, () => {
  function doings(scenario: object) {
    const cwd = scratch({
      "mission.yaml":
        "{ goal: Goal, recipes: [r], fleet: fleet.yaml, agents: { rover: { can: [Drive] }, drone: { can: [Fly] }, desk: { can: [] } } }",
      r: "Way => Goal\nSUBACTIONS: Drive, Fly\nSUCCEED_WHEN: Drive * Fly",
      "fleet.yaml": JSON.stringify({
        fence: { x: [-5, 30], y: [-5, 10] },
        ceiling: "4m",
        blackout: "2s",
        vehicles: { rover: { kind: "rover", home: [0, 0] }, drone: { kind: "drone", home: [0, 4], idle: "1s" } },
        actions: { Drive: [{ go_to: [15, 0] }], Fly: [{ go_to: [4, 4] }] },
      }),
      "s.yaml": JSON.stringify(scenario),
    });
    const { mission, events, samples, site, endT } = runModelOf(record(["--scenario", "s.yaml"], cwd));
    const [history, tracks] = [new History(unpackMission(mission)), new Tracks(3, samples)];
    const seen = { rover: [] as string[], drone: [] as string[] };
    for (let t = 0.4; t < endT + 0.5; t += 0.5) {
      for (const event of events.slice(history.events.length)) if (event.t <= t) history.note(event);
      for (const [name, texts] of Object.entries(seen)) {
        const { text } = doingOf(history.robots.get(name)!, tracks.at(name, t), kindOf(site, name));
        if (text !== texts.at(-1)) texts.push(text);
      }
    }
    return seen;
  }

  it("is returning while it flies home, and back at its step once a cut has healed", () => {
    const { drone, rover } = doings({ faults: [{ at: 3, cut: ["rover"], for: 3 }] });
    expect(drone).toEqual(["Fly", "idle", "returning", "idle"]);
    expect(rover.join()).toMatch(/^Drive,(cut-off,)?given up,(holds Drive,)?Drive,idle$/);
  });

  it("is idle again when a cut heals only after the verdict", () => {
    expect(doings({ faults: [{ at: 12, cut: ["drone"], for: 20 }] }).drone.slice(-2)).toEqual(["given up", "idle"]);
  });

  it("has landed or stopped after an abort", () => {
    const { drone, rover } = doings({ operator: [{ at: 3, do: "abort" }] });
    expect(drone.map((text) => text.split(":")[0])).toEqual(["Fly", "landing", "landed"]);
    expect(rover.map((text) => text.split(":")[0])).toEqual(["Drive", "stopped"]);
  });
});

describe("a long run", { timeout: 120_000 }, () => {
  const rounds = (times: number, first: string[] = []) => {
    const loaded = compileInline({
      recipes: `Way => Goal\nSUBACTIONS: Round\nSUCCEED_WHEN: Round\nSTEP Round REPEAT ${times} TIMES\nLap => Round\nSUBACTIONS: A, B\nB := A\nSUCCEED_WHEN: B`,
      mission: { goal: "Goal", agents: { a: { can: ["A", "B"] } } },
      scenario: { actions: { A: { first } } },
    });
    return { mission: loaded.mission, trace: simulate({ ...loaded, seed: 1 }).trace };
  };

  it("is narrated in bounded memory, and its failure is still explained", () => {
    const { mission, trace } = rounds(900, [...Array(799).fill("success"), "failure"]);
    const [narrator, history] = [new Narrator(mission), new History(mission, { forgetful: true })];
    let most = 0;
    for (const event of trace) {
      narrator.note(event);
      history.note(event);
      most = Math.max(most, history.steps.size);
    }
    expect(most).toBeLessThan(historyOf(mission, trace).steps.size / 2);
    expect(narrator.conclude()).toEqual(conclude(historyOf(mission, trace)));
    expect(narrator.conclude()[1]).toMatch(/A failed on a .* so Round #800 failed/);
  });
});
