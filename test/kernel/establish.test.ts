import { describe, expect, it } from "vitest";
import { decodeJournal } from "../../src/kernel/journal.js";
import { can, run } from "./support.js";

const PAIR = `
  Both => Goal
  SUBACTIONS: A, B
  SUCCEED_WHEN: A * B`;

describe("establishing a plan", () => {
  it.each([20, 300, 1000])("takes five legs on a %d ms link", (delayMs) => {
    const { events } = run({
      recipes: PAIR,
      mission: { goal: "Goal", agents: can({ boss: "", a: "A", b: "B", c: "", d: "", e: "" }) },
      scenario: { radio: { delay: `${delayMs}ms` } },
    });
    expect(events("started").map(({ t }) => Math.round((t * 1000) / delayMs))).toEqual([5, 5]);
    expect(events("suspended")).toEqual([]);
  });

  it("finds the matching that lets every step run side by side", () => {
    const { events } = run({
      recipes: "All => Goal\nSUBACTIONS: A, B, C\nSUCCEED_WHEN: A * B * C",
      mission: { goal: "Goal", agents: can({ r1: "A B C", r2: "A", r3: "B C" }) },
    });
    expect(events("established")[0].roles.A).toEqual(["r2"]);
    expect(new Set(events("started").map(({ agent }) => agent)).size).toBe(3);
  });

  it("takes the cheapest of the allocations that do", () => {
    const agents = { r1: { can: ["A", "B"] }, r2: { can: ["A", "B"], costs: { A: 2, B: 10 } } };
    const { events } = run({ recipes: PAIR, mission: { goal: "Goal", agents } });
    expect(events("established")[0].roles).toEqual({ A: ["r2"], B: ["r1"] });
  });

  it("uses a recipe that only one member knows, when it is the cheapest", () => {
    const { events } = run({
      recipes: PAIR,
      files: { "short.recipe": "Short => Goal\nSUBACTIONS: A\nSUCCEED_WHEN: A" },
      mission: { goal: "Goal", agents: { a: { can: ["A"] }, b: { can: ["B"], recipes: ["short.recipe"] } } },
    });
    expect(events("established")[0]).toMatchObject({ recipe: "Short", roles: { A: ["a"] } });
  });

  it("asks a believed group first, then everybody, and learns from what they say", () => {
    const { events, verdict } = run({
      recipes: `Top => Goal\nSUBACTIONS: Lift\nSUCCEED_WHEN: Lift\n\n${PAIR.replace("Goal", "Lift")}`,
      files: { "believed.txt": "3\na A\nb B\nc\n1\nLift a:b" },
      mission: { goal: "Goal", capabilities: "believed.txt", agents: can({ a: "A", b: "", c: "B" }) },
    });
    expect(verdict).toBe("success");
    expect(events("established", "Goal")[0].roles.Lift).toEqual(["a", "b"]);
    expect(events("established", "Lift")[0].roles).toEqual({ A: ["a"], B: ["c"] });
    expect(events("unlearned").map(({ action, who }) => `${action} ${who}`)).toEqual(["B b", "Lift a,b"]);
    expect(events("learned").map(({ action, who }) => `${action} ${who}`)).toEqual(expect.arrayContaining(["B c"]));
  });

  it("has a busy agent refuse, so that sub-teams which form at once do not share it", () => {
    const { events } = run({
      recipes: `
        Top => Goal
        SUBACTIONS: Left, Right
        SUCCEED_WHEN: Left * Right
        L => Left
        SUBACTIONS: A
        SUCCEED_WHEN: A
        R => Right
        SUBACTIONS: B
        SUCCEED_WHEN: B`,
      mission: { goal: "Goal", agents: can({ r1: "A B", r2: "A B" }) },
    });
    expect(events("vetoed")).toHaveLength(1);
    expect(new Set(events("started").map(({ agent }) => agent)).size).toBe(2);
  });

  it("goes on without a member that never answers", () => {
    const { events, verdict } = run({
      recipes: PAIR,
      mission: { goal: "Goal", agents: can({ a: "A B", b: "A B", c: "A B" }) },
      scenario: { faults: [{ at: 0, kill: "b" }] },
    });
    expect(verdict).toBe("success");
    expect(events("established")[0].roles).toEqual({ A: ["a"], B: ["c"] });
  });

  it("sends each member of a large team only its own part of the plan", () => {
    const steps = Array.from({ length: 600 }, (_, index) => `S${index}`);
    const agents = Array.from({ length: 60 }, (_, agent) => [
      `r${agent}`,
      { can: steps.filter((_, index) => (index + 1) % 60 === agent || index % 60 === agent) },
    ]);
    const starts = steps.slice(60).map((step, index) => `${step} := S${index - (index % 60) + ((index * 7) % 60)}`);
    const { verdict, events } = run({
      recipes: `Wide => Goal\nSUBACTIONS: ${steps}\nSUCCEED_WHEN: ${steps.join(" * ")}\n${starts.join("\n")}`,
      mission: { goal: "Goal", agents: Object.fromEntries(agents) },
      scenario: { faults: [{ at: "2.5s", kill: "r30" }] },
    });
    expect(verdict).toBe("success");
    expect(Math.max(...events("sent").map(({ bytes }) => bytes))).toBeLessThan(10_000);
  });

  it("sends a large plan whole only to those who hold its roles, and still covers for the loss of one", () => {
    const [outer, inner] = ["S", "T"].map((letter) => Array.from({ length: 60 }, (_, index) => `${letter}${index}`));
    const share = (steps, letter) =>
      [0, 1, 2, 3, 4, 5].map((i) => [`${letter}${i}`, { can: steps.filter((_, index) => index % 3 === i % 3) }]);
    const recipe = (action, steps) =>
      `By${action} => ${action}\nSUBACTIONS: ${steps}\nSUCCEED_WHEN: ${steps.join(" * ")}`;
    const told = new Set();
    const tap = (agent, _input, _nowMs, effects) => {
      for (const { record } of decodeJournal(effects.flatMap(({ entry }) => (entry ? [entry] : []))) as any[])
        if (record?.id === "Goal" && !record.partial && record.roles.length > 60) told.add(agent);
    };
    const { verdict } = run(
      {
        recipes: [recipe("Goal", [...outer, "Inner"]), recipe("Inner", inner)].join("\n\n"),
        mission: { goal: "Goal", agents: Object.fromEntries([...share(outer, "a"), ...share(inner, "b")]) },
        scenario: {
          faults: [
            { at: "2.5s", kill: "a4" },
            { at: "6s", kill: "b1" },
          ],
        },
      },
      { tap },
    );
    expect(verdict).toBe("success");
    expect(told).toContain("a3");
    expect(told).not.toContain("b3");
  });
});
