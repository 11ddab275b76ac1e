import { describe, expect, it } from "vitest";
import { muster, scratch } from "../support/cli.js";
import { tryInline } from "../support/compile.js";
import { found } from "./support.js";

const RECIPE = `ACTION A(at: place = place(0, 0), height: length = 1m)
EVENT Seen(at: place)
R => Goal(sizes: list of length = [])
SUBACTIONS: A
SUCCEED_WHEN: A`;
const MISSION = "goal: Goal\nagents: { a: { can: [A], has: { payload: 2kg } } }\n";
const FLEET = "vehicles: { a: { kind: drone, home: [0, 0] } }\n";

const IN = {
  fleet: (text: string) => ({ fleet: FLEET + text }),
  place: (text: string) => ({ fleet: `${FLEET}places:\n  Shelf: ${text}` }),
  call: (text: string) => ({
    fleet: `${FLEET}actions: { A: [{ publish: pump, type: std_msgs/msg/Float64MultiArray, message: ${text} }] }`,
  }),
  mission: (text: string) => ({ mission: `${MISSION}with: { sizes: ${text} }` }),
  scenario: (text: string) => ({ scenario: `events: [{ at: 1s, event: Seen, with: { at: ${text} } }]` }),
  step: (text: string) => ({ recipes: RECIPE.replace("SUBACTIONS: A", `SUBACTIONS: A(${text})`) }),
  recipe: (text: string) => ({ recipes: `${RECIPE}\n${text}` }),
};
const errors = (where: string, text: string) =>
  found(tryInline({ recipes: RECIPE, mission: MISSION, ...IN[where](text) })).filter((line) => / error /.test(line));

describe("a decimal comma", () => {
  it("stops `muster check`, which points at it", () => {
    const cwd = scratch({
      r: RECIPE,
      "mission.yaml": `${MISSION}recipes: [r]`,
      "fleet.yaml": `${FLEET}places: { Shelf: [1,5, 2] }`,
    });
    const { status, stdout } = muster(["check", "--fleet", "fleet.yaml"], { cwd });
    expect(status).toBe(2);
    expect(stdout).toMatch(/fleet\.yaml:2:20: error decimal-comma: The comma in "1,5"[^]*Write 1\.5 for one number/);
  });

  it.each([
    ["place", "[1,5, 2]", ["1,5"]],
    ["place", "[2, -1,25]", ["1,25"]],
    ["place", "[0,5, 2,75, 1]", ["0,5", "2,75"]],
    ["place", "[1,5m, 2m]", ["1,5"]],
    ["place", "[1,5m,2m]", ["1,5"]],
    ["place", "[1,05,2]", ["1,05"]],
    ["place", "{ x: 1,5, y: 2 }", ["1,5"]],
    ["place", "{x: 1,5m,y: 2}", ["1,5"]],
    ["fleet", "fence: { x: [-2,5, 2,5], y: [-2, 2] }", ["2,5", "2,5"]],
    ["fleet", "paths: { Round: [&far [1, 2,5], *far] }", ["2,5"]],
    ["fleet", "members: { p: { actions: { B: { command: [plan, --gain=0,5] } } } }", ["0,5"]],
    ["call", "{ data: [0,5, 1] }", ["0,5"]],
    ["call", "{ data: 0,5 }", ["0,5"]],
    ["mission", "[1, 2,5, 4]", ["2,5"]],
    ["scenario", "[3, 4,5]", ["4,5"]],
    ["step", "place(0,5m, 2m)", ["0,5"]],
    ["step", "offset(place(0, 0), 1,5m, 2m)", ["1,5"]],
    ["step", "height = 1,5m", ["1,5"]],
    ["recipe", "STEP A FOR EACH size IN [0,5m, 1m]", ["0,5"]],
    ["recipe", "STEP A WITH payload >= 1,5kg", ["1,5"]],
  ])("is the only error in the %s %s", (where, text, numbers) => {
    expect(errors(where, text)).toEqual(
      numbers.map((number) => expect.stringContaining(`decimal-comma: The comma in "${number}"`)),
    );
  });

  it.each([
    ["place", "[1,5,2,5]"],
    ["place", "\n    - 1,5\n    - 2"],
    ["fleet", "ceiling: 2,5m"],
    ["fleet", "monitors:\n  Low:\n    topic: t\n    type: std_msgs/msg/Float64\n    below: 0,5"],
    ["recipe", "STEP A WITHIN 1,5min"],
    ["step", "place(1,5m,2m)"],
  ])("is named where the %s %j is refused anyway", (where, text) => {
    expect(errors(where, text)).toEqual([expect.stringContaining("with a point, not a comma")]);
  });

  it.each([
    ["place", "[1,5,2]"],
    ["place", "[1, 5, 2]"],
    ["place", "[ 1,5 ]"],
    ["place", "[1,5,]"],
    ["place", "[1.5,2, 3]"],
    ["place", "[1,2.5, 3]"],
    ["place", "[1,-5, 2]"],
    ["place", "[1,2,50cm]"],
    ["place", "[0,5m,2m]"],
    ["place", "[1,5, # east, north\n    2]"],
    ["place", "{x: 1,y: 5}"],
    ["fleet", "paths: { Round: [[0,0], [1,5], [2,2,1]] }"],
    ["fleet", 'members: { p: { actions: { B: { command: [plan, "--at=1,5", r1,2] } } } }'],
    ["call", "{ data: [1,0,0, 0,1,0, 0,0,1] }"],
    ["call", '{ label: "1,5", data: [] }'],
    ["step", "place(0,5m,2m), 2m"],
    ["step", "centre(area(place(0,0), place(0,5m), place(4m,0)))"],
  ])("is not seen in the %s %j", (where, text) => {
    expect(errors(where, text)).toEqual([]);
  });
});
