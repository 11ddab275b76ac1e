import { describe, expect, it } from "vitest";
import { can, run, who } from "./support.js";

const LONG = "Job => Goal\nSUBACTIONS: Work\nSUCCEED_WHEN: Work";
const long = (agents: Record<string, string>, faults: object[], more: object = {}) => ({
  recipes: LONG,
  mission: { goal: "Goal", agents: can(agents), ...more },
  scenario: { actions: { Work: { takes: "60s" } }, faults },
});

describe("repair", () => {
  it("outlives the loss of six of seven robots, one after another, leaders first", () => {
    const names = ["r1", "r2", "r3", "r4", "r5", "r6", "r7"];
    const kills = ["r1", "r2", "r3", "r4", "r5", "r7"].map((kill, index) => ({ at: 3 * (index + 1), kill }));
    const { verdict, events } = run(long(Object.fromEntries(names.map((name) => [name, "Work"])), kills));
    expect(verdict).toBe("success");
    expect(who(events("ended", "Work"))).toEqual(["r6"]);
  });

  it("decides nothing in a team of two that has lost its leader, and says whom it waits for", () => {
    const { verdict, events } = run(long({ a: "", b: "Work" }, [{ at: 5, kill: "a" }]));
    expect(verdict).toBeUndefined();
    expect(events("suspended")[0].because).toBe("cut-off");
    expect(events("waiting")[0].waits[0].for).toMatch(
      /majority of the voters \(a, b; of two, only the leader, a, may decide alone\)/,
    );
  });

  it.each([0, 20, 100])(
    "elects a leader again when any of the team restart in one instant, on a %d ms link",
    (delayMs) => {
      const names = ["a", "b", "c", "d"];
      for (const size of [2, 3, 4]) {
        for (let chosen = 1; chosen < 2 ** size; chosen++) {
          const down = names.filter((_, index) => chosen & (1 << index));
          const faults = down.flatMap((agent) => [
            { at: 1, kill: agent },
            { at: 8, restart: agent },
          ]);
          const agents = Object.fromEntries(names.slice(0, size).map((name) => [name, "Work"]));
          const scenario = {
            actions: { Work: { takes: "3s" } },
            faults,
            radio: { delay: `${delayMs}ms` },
            limit: "20s",
          };
          expect(run({ ...long(agents, []), scenario }).verdict, `${down} of ${size}`).toBe("success");
        }
      }
    },
  );

  it("rides out a gap shorter than the blackout with no hold", () => {
    const faults = [5, 15.1, 25.2, 35.7].map((at) => ({ at, blackout: "2.95s" }));
    const { events, verdict } = run(long({ a: "", b: "Work", c: "Work" }, faults), {
      timing: { blackoutMs: 3000, stoppingMs: 0 },
    });
    expect(verdict).toBe("success");
    expect([...events("suspended"), ...events("given-up"), ...events("elected").slice(1)]).toEqual([]);
  });

  it("waits for the vehicle's stopping time before a takeover", () => {
    const { events } = run(long({ a: "", b: "Work", c: "Work" }, [{ at: 5, crash: "b" }]), {
      timing: { blackoutMs: 0, stoppingMs: 2000 },
    });
    expect(events("started")[1].t - events("guarded")[0].t).toBeGreaterThanOrEqual(2);
  });

  it("resumes a held step, and does not start it again, when its robot is back within patience", () => {
    const { events, verdict } = run(long({ a: "", b: "Work", c: "" }, [{ at: 5, cut: ["b"], for: "10s" }]));
    expect(verdict).toBe("success");
    expect([events("started").length, events("resumed").length]).toEqual([1, 1]);
  });

  const together = (faults: object[]) =>
    run({
      recipes: "Job => Goal\nSUBACTIONS: A = Work, B = Work, C = Work\nSUCCEED_WHEN: A * B * C",
      mission: { goal: "Goal", agents: can({ a: "", b: "", c: "", w1: "Work", w2: "Work", w3: "Work", y: "", z: "" }) },
      scenario: { radio: { delay: "20ms", jitter: "30ms" }, actions: { Work: { takes: "60s" } }, faults },
    });
  const CUT = { at: 50, cut: ["w1", "w2", "w3"], for: "8s" };

  it("gives each of the robots that come back together its own step, and not the first of them all", () => {
    const { events, verdict } = together([CUT]);
    expect([verdict, events("started").length, who(events("resumed")).sort()]).toEqual(["success", 3, CUT.cut]);
  });

  it("gives out the step of one that does not come back with the others, soon after they have", () => {
    const { events, verdict } = together([CUT, { at: 55, kill: "w3" }]);
    const taken = events("reassigned").find(({ because, to }) => because.startsWith("w3 was lost") && to.length > 0);
    expect(verdict).toBe("success");
    expect(taken.t - events("joined")[0].t).toBeCloseTo(1.25, 0);
  });

  it("adopts the goal that a crashed agent left on its vehicle", () => {
    const { events } = run(
      long({ a: "", b: "Work", c: "" }, [
        { at: 5, crash: "b" },
        { at: 9, restart: "b" },
      ]),
    );
    expect([events("started").length, events("resumed").length, events("ended")[0].result]).toEqual([1, 1, "success"]);
  });

  it("fails the step once patience has run out", () => {
    const { events, verdict } = run(long({ a: "", b: "Work", c: "" }, [{ at: 5, kill: "b" }], { patience: "20s" }));
    expect(verdict).toBe("failure");
    expect(events("unfilled")[0].t).toBeCloseTo(25.8, 0);
  });

  it("takes on a robot that is switched on late as a spare", () => {
    const inline = long({ a: "", b: "Work", c: "", d: "Work" }, [{ at: 20, kill: "b" }]);
    const { events } = run({ ...inline, scenario: { ...inline.scenario, late: { d: "10s" } } });
    expect(who(events("started"))).toEqual(["b", "d"]);
  });

  it("changes recipe, keeping what is done, when nobody else can do a step", () => {
    const { events, verdict } = run({
      recipes: `
        ByAir => Goal
        SUBACTIONS: Pack, Fly
        SUCCEED_WHEN: Fly
        Fly := Pack
        ByRoad => Goal
        SUBACTIONS: Pack, Drive, Unload
        SUCCEED_WHEN: Unload
        Drive := Pack
        Unload := Drive`,
      mission: { goal: "Goal", agents: can({ base: "Pack", drone: "Fly", rover: "Drive Unload" }) },
      scenario: { actions: { Fly: { takes: "60s" } }, faults: [{ at: 5, kill: "drone" }] },
    });
    expect(verdict).toBe("success");
    expect(events("established").map(({ recipe }) => recipe)).toEqual(["ByAir", "ByRoad"]);
    expect(events("started").map(({ action }) => action)).toEqual(["Pack", "Fly", "Drive", "Unload"]);
  });

  it("gives a lost robot's step to a sub-team", () => {
    const { events } = run({
      recipes: `${LONG}\nShared => Work\nSUBACTIONS: Push, Pull\nSUCCEED_WHEN: Push * Pull`,
      mission: { goal: "Goal", agents: can({ a: "Push", b: "Pull", strong: "Work" }) },
      scenario: { actions: { Work: { takes: "60s" } }, faults: [{ at: 5, kill: "strong" }] },
    });
    expect(events("established", "Work")[0].roles).toEqual({ Push: ["a"], Pull: ["b"] });
  });

  it("has a robot leave a step that the goal does not need for one that it does", () => {
    const { trace } = run({
      recipes: "Job => Goal\nSUBACTIONS: Work, Film\nSUCCEED_WHEN: Work",
      mission: { goal: "Goal", agents: can({ a: "", b: "Work", c: "Work Film" }) },
      scenario: { actions: { Work: { takes: "60s" }, Film: { takes: "1h" } }, faults: [{ at: 5, kill: "b" }] },
    });
    const story = trace.filter((event) => event.agent === "c" && ["started", "suspended"].includes(event.kind));
    expect(story.map((event: any) => `${event.kind} ${event.action}`)).toEqual([
      "started Film",
      "suspended Film",
      "started Work",
    ]);
  });

  it("does not redo a finished step that only its lost performer depended on", () => {
    const { events } = run({
      recipes: "Job => Goal\nSUBACTIONS: Drop, Work\nSUCCEED_WHEN: Work\nCourier :: Drop, Work\nWork := Drop",
      mission: { goal: "Goal", agents: can({ a: "", b: "Drop Work", c: "Drop Work" }) },
      scenario: { actions: { Work: { takes: "60s" } }, faults: [{ at: 5, kill: "b" }] },
    });
    expect([who(events("started", "Drop")), who(events("started", "Work"))]).toEqual([["b"], ["b", "c"]]);
  });

  it("counts a delay from the event, however late the news comes", () => {
    const { events } = run(
      {
        recipes: "Job => Goal\nSUBACTIONS: A, B\nSUCCEED_WHEN: B\nB := 10s : A",
        mission: { goal: "Goal", agents: can({ a: "A", b: "B", c: "" }) },
        scenario: { faults: [{ at: 1, blackout: "2.5s" }], clocks: { b: { offset: "-1h" } } },
      },
      { timing: { blackoutMs: 3000, stoppingMs: 0 } },
    );
    expect(events("started", "B")[0].t - events("ended", "A")[0].t).toBeCloseTo(10.02, 2);
  });
});

describe("an autonomous step", () => {
  const away = (fault: object) =>
    run({
      ...long({ a: "", b: "Work", c: "Work" }, [{ at: 5, ...fault }]),
      recipes: `${LONG}\nAUTONOMOUS: Work WITHIN 2min`,
    });

  it("carries on out of range, and is reported when its robot is back", () => {
    const { events, verdict } = away({ cut: ["b"], for: "90s" });
    expect(verdict).toBe("success");
    expect([who(events("started")), events("suspended")]).toEqual([["b"], []]);
  });

  it("is reassigned only after its deadline", () => {
    const { events } = away({ kill: "b" });
    expect(events("started")[1].t - events("started")[0].t).toBeGreaterThan(120);
  });

  it("is stopped by the guard when its agent dies", () => {
    expect(away({ crash: "b" }).events("guarded")[0].t).toBeLessThan(10);
  });
});
