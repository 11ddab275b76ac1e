import { describe, expect, it } from "vitest";
import { muster, scratch } from "../support/cli.js";
import { tryInline } from "../support/compile.js";
import { found } from "./support.js";

const HEAD = `ACTION Hover(at: place, time: duration = 5s, then: place = place(0, 0))
ACTION Look GIVES (at: place, time: duration)
R => Hold(spots: list of place)`;
const CREW = "SUBACTIONS: Hover(item(spots, member)); SUCCEED_WHEN: Hover; STEP Hover BY 3 TOGETHER";
const HOVER = "[{ go_to: $at }, { hold: $time }]";
const STACKED = "[[0, 1, 0.6], [1, 1, 1], [0, 1, 1]]";
const NAMES = ["cf1", "cf2", "cf3", "cf4"];

function files({ steps = CREW, spots = STACKED, script = HOVER, more = "", own = (_: number) => "" }) {
  const vehicles = NAMES.map(
    (name, index) => `${name}: { driver: crazyswarm2, home: [${index - 1}, -1]${own(index)} }`,
  );
  return {
    recipes: `${HEAD}\n${steps.replaceAll("; ", "\n")}`,
    mission: `goal: Hold\nwith: { spots: ${spots} }\nrecipes: [main.recipe]\n${more}
agents: { ${NAMES.map((name) => `${name}: { can: [Hover, Look] }`).join(", ")} }`,
    fleet: `fence: { x: [-3, 3], y: [-2, 2] }\nceiling: 3.5m\nplaces: { Shelf: [1, 1] }
vehicles: { ${vehicles.join(", ")} }\nactions: { Hover: ${script}, Look: [{ function: look }] }`,
  };
}
const errors = (setting: object) => found(tryInline(files(setting))).filter((line) => / error /.test(line));

describe("a TOGETHER step", () => {
  it("is refused by `muster check` if one member would hover in another's downwash", () => {
    const { recipes, mission, fleet } = files({});
    const cwd = scratch({ "main.recipe": recipes, "mission.yaml": mission, "fleet.yaml": fleet });
    const { status, stdout } = muster(["check", "--fleet", "fleet.yaml"], { cwd });
    expect(status).toBe(2);
    expect(stdout).toContain(
      'main.recipe:4:13: error too-close: Members 1 and 3 of "Hover" cannot be at [0, 1, 0.6] and [0, 1, 1] together.',
    );
    expect(stdout).toContain("0.44 m apart side by side, or 0.8 m one above the other");
  });

  const within = `Inner => Shape(spots: list of place); ${CREW}`;
  it.each([
    ["side by side", { spots: "[[0, 1], [0.43, 1], [2, 1]]" }],
    ["at the fleet's own place", { spots: "[]", steps: CREW.replace("item(spots, member)", "Shelf") }],
    ["at the place in their script", { script: "[{ go_to: Shelf }, { wait: 5s }, go_home]" }],
    ["where their scripts end", { script: "[{ follow: [Shelf, $at] }]" }],
    ["where a call takes them", { script: "[{ function: hover, moves_to: $at }, { hold: 1s }]" }],
    ["by a formula", { steps: CREW.replace("item(spots, member)", "offset(Shelf, member * 20cm, 0m)") }],
    ["in a plan within the plan", { steps: `SUBACTIONS: Shape(spots); SUCCEED_WHEN: Shape; ${within}` }],
    ["in each round", { steps: `${CREW.replace("BY", "REPEAT 2 TIMES BY")} RETRY 2 TIMES` }],
    [
      "for one item of a list",
      {
        steps: `${CREW.replace("item(spots, member)", "place(member * gap, 1m)").replace("BY", "FOR EACH gap IN [0.8m, 0.1m, 0.2m] BY")}`,
      },
    ],
    [
      "for a time that only the run will show",
      { steps: CREW.replace("Hover(item(spots, member))", "Look, Hover(item(spots, member), Look.time)") },
    ],
    [
      "by the mission's `sharing`",
      { steps: "SUBACTIONS: Hover(Shelf); SUCCEED_WHEN: Hover", more: "sharing: { Hover: { jointly: 2 } }" },
    ],
  ])("is refused if its members are too near %s", (_, setting) => {
    expect(errors(setting)).toEqual([expect.stringMatching(/too-close: Members 1 and \d of "Hover"/)]);
  });

  it.each([
    ["there is just enough room", { spots: "[[0, 1, 0.6], [0, 1, 1.4], [0.44, 1, 0.6]]" }],
    ["they only pass through one place", { script: "[{ go_to: Shelf }, go_home]" }],
    ["any one of them will do", { steps: CREW.replace("BY 3 TOGETHER", "BY ANY OF 3") }],
    ["each cruises at its own height", { spots: "[Shelf, Shelf, Shelf]", own: (i) => `, cruise: ${0.5 + 0.85 * i}` }],
    [
      "they change places",
      {
        spots: "[[0, 1], [1, 1], [2, 1]]",
        steps: CREW.replace("member))", "member), then = item(spots, 4 - member))"),
        script: "[{ go_to: $at }, { hold: 1s }, { go_to: $then }, { hold: 1s }]",
      },
    ],
    [
      "only the run will show where",
      { steps: CREW.replace("Hover(item(spots, member))", "Look, Hover(Look.at ELSE Shelf)") },
    ],
    [
      "these arguments never lead to it",
      {
        steps:
          "SUBACTIONS: Look, Hover(Shelf); SUCCEED_WHEN: Look; Hover := Look[count(spots) > 5]; STEP Hover BY 2 TOGETHER",
      },
    ],
  ])("is accepted if %s", (_, setting) => {
    expect(errors(setting)).toEqual([]);
  });
});
