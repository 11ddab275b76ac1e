import { expect, it } from "vitest";
import { parse, stringify } from "yaml";
import { compose } from "../../src/briefing/compose.js";
import { keepAsCase } from "../../src/briefing/keep.js";
import { compile } from "../../src/language/compile.js";
import { formatDiagnostic } from "../../src/language/diagnostics.js";
import { runChecked } from "../support/run.js";
import { converse, libraryOf } from "./support.js";

const DISK = {
  "/lab/trips/trip.recipe":
    'IMPORT "../common/moves.recipe"\nGo => Trip(to: place, note: text = "", lit: flag = false)\nSUBACTIONS: Move(to)\nSUCCEED_WHEN: Move\n',
  "/lab/common/moves.recipe": "ACTION Move(to: place)\n",
  "/lab/trips/mission.yaml":
    "goal: Trip\nwith: { to: [1, 2] }\nrecipes: [trip.recipe]\npatience: 1min\nagents: { rover: { can: [Move], has: [lamp] }, base: }\n",
};
const read = (path: string) =>
  DISK[path] ??
  (() => {
    throw new Error("there is no such file");
  })();
const from = "/lab/trips/mission.yaml";

async function composed(cases: object, questions = {}, lines = []) {
  const briefed = await converse({ questions, cases }, lines);
  const { folder, diagnostics } = compose(
    { cases: briefed.standing.cases, answers: briefed.briefing.answers },
    { read, out: "out" },
  );
  const errors = diagnostics.filter(({ severity }) => severity === "error").map(formatDiagnostic);
  return { files: folder && Object.fromEntries(folder), mission: folder && parse(folder.get("mission.yaml")), errors };
}

it("the folder has its own copies of the recipes and of what they import", async () => {
  const { files } = await composed({ One: { from } });
  expect(Object.keys(files).sort()).toEqual(["common/moves.recipe", "mission.yaml", "trips/trip.recipe"]);
  expect(compile({ mission: "mission.yaml", files }).mission.agents.size).toBe(2);
});

it("a needed case adds to the team, and overrules the arguments and settings of the case that needs it", async () => {
  const mission = {
    with: { to: [5, "$Far"], lit: "$Dark" },
    patience: "5s",
    agents: { rover: { can: ["Dig"], has: { payload: "2kg" } } },
  };
  const questions = { Far: { ask: "?", unit: "km" }, Dark: { ask: "?" } };
  expect(
    (await composed({ One: { from, needs: ["more"] }, More: { part: "more", mission } }, questions, ["300 m", "yes"]))
      .mission,
  ).toEqual({
    goal: "Trip",
    with: { to: [5, "0.3km"], lit: true },
    recipes: ["trips/trip.recipe"],
    patience: "5s",
    agents: { rover: { can: ["Move", "Dig"], has: { lamp: true, payload: "2kg" } }, base: null },
  });
});

it("several goals run under one, in the order given, and their text stays text", async () => {
  const note = '"), Move\n[ a ] # b';
  const { files } = await composed({
    Back: { from, needs: ["out"], after: ["out"], mission: { with: { to: [0, 0], note } } },
    Out: { part: "out", from },
  });
  const { mission, scenario } = compile({ mission: "mission.yaml", files });
  const run = runChecked({ mission, scenario });
  expect([run.verdict, mission.args.note]).toEqual(["success", note]);
  expect(run.events("started", "Move").map(({ args }) => [args.to.x, args.to.y])).toEqual([
    [1, 2],
    [0, 0],
  ]);
});

it.each([
  [
    { A: { part: "a", mission: { patience: "1s" } }, B: { part: "b", mission: { patience: "2s" } } },
    /^cases.yaml:\d+:\d+: .*This case and "A" disagree on "patience"/,
  ],
  [
    { A: { part: "a", from: "/lab/gone.yaml" }, B: { part: "b" } },
    /^cases.yaml:\d+:\d+: .*Cannot read "\/lab\/gone.yaml"/,
  ],
  [
    { A: { part: "a", mission: { recipes: ["/gone.recipe"] } }, B: { part: "b" } },
    /^cases.yaml:\d+:\d+: .*Cannot read "\/gone.recipe"/,
  ],
  [
    { A: { part: "a", mission: { leader: "rovr" } }, B: { part: "b" } },
    /^out\/mission.yaml:\d+:\d+: .*Did you mean "rover"/,
  ],
])("cases that make no sound mission give an error and no files: %j", async (parts, error) => {
  expect(await composed({ One: { from, needs: ["a", "b"] }, ...parts })).toEqual({
    errors: [expect.stringMatching(error)],
  });
});

it.each([
  ["wind 5 m/s", { min: "5m/s", max: "8m/s" }],
  ["wind 8.5 m/s", { above: "8m/s" }],
  ["wind 0 m/s", { below: "5m/s" }],
])("a mission kept for %s is right wherever the library treats the wind alike", (line, Wind) => {
  const library = libraryOf(
    stringify({
      format: 1,
      questions: { Wind: { ask: "?", unit: "m/s" } },
      cases: { Calm: { when: { Wind: { below: 5 } } }, Fair: { when: { Wind: { max: 8 } } } },
    }),
  );
  const kept: any = keepAsCase(library, { mission: from, files: DISK }, { name: "Kept", when: [line] });
  expect(parse(kept.folder.get("cases.yaml")).cases).toEqual({ Kept: { when: { Wind }, from: "mission.yaml" } });
});

it("a kept mission has the conditions of all its cases, where they were confirmed and not answered", () => {
  const library = libraryOf({
    questions: { Wind: { ask: "?", unit: "m/s" } },
    cases: { A: { when: { Wind: { below: 8 } }, needs: ["b"] }, B: { part: "b", when: { Wind: { min: 2, max: 12 } } } },
  });
  const files = { ...DISK, [from]: `# briefed case A\r\n# briefed case B\r\n${DISK[from]}` };
  const kept: any = keepAsCase(library, { mission: from, files }, { name: "Kept", when: [] });
  expect([...kept.when.values()]).toEqual([{ min: 2, below: 8 }]);
});

it("a mission is not kept under a condition that is longer than any line of a briefing", () => {
  const library = libraryOf({ questions: { Wind: { ask: "?", unit: "m/s" } }, cases: { A: { when: { Wind: 2 } } } });
  const files = { ...DISK, [from]: `# briefed answer Wind: ${"5 ".repeat(2 ** 20)}\n${DISK[from]}` };
  expect(() => keepAsCase(library, { mission: from, files }, { name: "Kept", when: [] })).toThrow("at most 10000");
});
