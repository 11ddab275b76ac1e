import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { found } from "../language/support.js";
import { muster, scratch } from "../support/cli.js";
import { tryInline } from "../support/compile.js";

const recipes = `
  ACTION Plan(to: place, note: text) GIVES (far: length)
  DECISION MayGo WITHIN 1min
  R => Goal
  SUBACTIONS: Plan(place(1m, 2m), "n"), MayGo
  SUCCEED_WHEN: Plan * MayGo`;
const mission = { goal: "Goal", agents: { planner: { can: ["Plan"] }, pilot: { can: ["MayGo"] } } };
const problems = (plan: string, pilot = "person", more = "") =>
  found(
    tryInline({
      recipes,
      mission,
      fleet: `members:\n  planner:\n    actions:\n      ${plan}\n  pilot: ${pilot}\n${more}`,
    }),
  );
const PLAN = "Plan: { command: [plan, $to.x, $note] }";

it("takes a sound fleet", () => expect(problems(PLAN)).toEqual([]));

it.each([
  ["Plan: { command: [plan, $too] }", /4:31 error unknown-value: "Plan" takes no "too". Did you mean "to"/],
  ["Plan: { command: [plan, $note.x] }", /"note" has no part "x"/],
  ["Plan: { command: [$note] }", /cannot choose the program/],
  ["Plan: { command: plan --to $to }", /There is no shell/],
  ["Plan: { command: [plan], outputs: { fat: a } }", /"Plan" gives no "fat". Did you mean "far"/],
  ["Plan: { command: [plan], headers: { A: b } }", /"headers" does not go with "command"/],
  ["Plann: { command: [plan] }", /"Plann" is not an action of "planner". Did you mean "Plan"/],
  ["Other: { command: [plan] }", /Nothing says how "planner" does "Plan"/],
  ['Plan: { get: "http://$note/x" }', /cannot choose the host/],
  ['Plan: { get: "http://me:pw@maps.example/x" }', /Keep credentials out/],
  ['Plan: { get: "http://maps.example/x", token: { env: T } }', /unencrypted/],
  ['Plan: { get: "https://maps.example/x", headers: { Authorization: abc } }', /Keep secrets out/],
  ['Plan: { post: "https://maps.example/x", send: { a: [$nope] } }', /4:59 .*takes no "nope"/],
  ["Plan: { publish: a, reply: b }", /needs a broker/],
  ["Plan: { publish: a, broker: { mqtt: mqtt://localhost } }", /needs the topic of the "reply"/],
])("reports %s", (plan, problem) => expect(problems(plan)).toEqual([expect.stringMatching(problem)]));

it.each([
  ["{ person: { listen: 192.168.1.5:8443 } }", /needs "tls"/],
  ["{ person: { listen: 0.0.0.0:8443, tls: { cert: c, key: k } } }", /Give the "url"/],
  ["{ person: { listen: 8080, url: http://base.local } }", /https/],
  ["{ person: { acept: 1min } }", /Did you mean "accept"/],
  ["persn", /Did you mean "person"/],
  ["{ actions: { MayGo: { command: [echo] } } }", /only a person can approve "MayGo"/],
])("reports a person written as %s", (pilot, problem) =>
  expect(problems(PLAN, pilot)).toEqual([expect.stringMatching(problem)]),
);

it("lets nothing but a person approve where a real drone flies", () => {
  const fleet = {
    fence: { x: [-2, 2], y: [-2, 2] },
    ceiling: 2,
    vehicles: { pilot: { driver: "crazyswarm2", home: [0, 0], actions: { MayGo: [{ wait: 1 }] } } },
    members: { planner: { actions: { Plan: { command: ["plan"] } } } },
  };
  expect(found(tryInline({ recipes, mission, fleet }))).toEqual([expect.stringMatching(/only a person can approve/)]);
});

it("calls no member in a rehearsal", () => {
  const folder = scratch({
    "main.recipe": recipes,
    "mission.yaml": JSON.stringify({ ...mission, recipes: ["main.recipe"] }),
    "fleet.yaml": "members: { planner: { actions: { Plan: { command: [touch, called] } } }, pilot: person }",
  });
  expect(muster(["run", "--fleet", "fleet.yaml"], { cwd: folder }).status).toBe(0);
  expect(existsSync(join(folder, "called"))).toBe(false);
});
