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
  ['Plan: { get: "https://maps.example/x?a=1&apikey=abc" }', /Keep secrets out.*query: . apikey/],
  ['Plan: { get: "https://maps.example/x", query: { key: abc } }', /Keep secrets out/],
  ['Plan: { get: "http://maps.example/x", query: { key: { env: K } } }', /unencrypted/],
  ['Plan: { post: "https://maps.example/x", send: { a: [{ password: 1234 }] } }', /Keep secrets out/],
  ["Plan: { command: [plan, --api-key=abc] }", /Keep secrets out/],
  ["Plan: { command: [plan, --token, abc] }", /Keep secrets out/],
  ['Plan: { command: [curl, -H, "Authorization: Bearer abc"] }', /Keep secrets out/],
  ['Plan: { command: [curl, "https://maps.example/x?key=abc"] }', /Keep secrets out/],
  ["Plan: { command: [plan], env: { MAPS_TOKEN: abc } }", /Keep secrets out/],
  ["Plan: { command: [python3 ok.py] }", /Put a comma/],
  ["Plan: { command: [python3, ok.py --to $to] }", /Put a comma/],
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

it.each([
  'Plan: { command: ["./my tools/plan", --key=2, --token-file, t, --token, $note] }',
  'Plan: { command: [sh, -c, "plan --token $$T"], env: { T: { env: MAPS } } }',
  'Plan: { post: "https://maps.example/x?token=$note", send: { key: door, max_tokens: 5 } }',
])("finds no secret and no missing comma in %s", (plan) => expect(problems(plan)).toEqual([]));

it("tells how to list an agent that a real fleet leaves out", () =>
  expect(found(tryInline({ recipes, mission, fleet: { members: { pilot: "person" } } }))).toEqual([
    expect.stringContaining("members: { planner: person }"),
  ]));

it("warns before a rehearsal of an output that is used and that no scenario gives", () => {
  const cwd = scratch({
    "main.recipe": `ACTION Read GIVES (wind: speed, rain: flag)\nACTION Fly(wind: speed)\nR => Goal\nSUBACTIONS: Read, Fly(Read.wind)\nSUCCEED_WHEN: Fly`,
    "mission.yaml": "{ goal: Goal, recipes: [main.recipe], agents: { a: { can: [Read, Fly] } } }",
    "calm.yaml": "actions: { Read: { gives: { wind: 1, rain: false } } }",
  });
  expect(muster(["run"], { cwd }).stderr).toMatch(/^warning: The output "wind" of "Read" is used.*--scenario.\n$/);
  expect(muster(["run", "--scenario", "calm.yaml"], { cwd })).toMatchObject({ status: 0, stderr: "" });
  expect(muster(["run", "calm.yaml"], { cwd }).stderr).toContain("This is a scenario, not a mission.");
});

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
