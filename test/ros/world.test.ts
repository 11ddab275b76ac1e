/** One world for the router and for Gazebo. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { cylinder, fixed } from "../maps/worlds.js";
import { muster, scratch } from "../support/cli.js";
import { ROOT } from "../support/compile.js";
import { eventsOf } from "../support/run.js";
import { FLIGHT_MS, launch, noGazebo } from "./launch.js";

const masts = fixed("mast", "3 0 3 0 0 0", cylinder(0.2, 6)) + fixed("pole", "6 3 3 0 0 0", cylinder(0.2, 6));

describe.skipIf(noGazebo)("a world's shapes (need Gazebo)", { timeout: FLIGHT_MS }, () => {
  it("are flown round, and one that is left out is run into and reported", async () => {
    const cwd = scratch({
      "yard.sdf": readFileSync(join(ROOT, "sim/worlds/field.sdf"), "utf8").replace("</world>", `${masts}</world>`),
      "mission.yaml": "{ goal: Hop, recipes: [hop.recipe], agents: { Kestrel: { can: [Passing, Bumping] } } }",
      "hop.recipe": `
        PassAndBump => Hop
        SUBACTIONS: Passing, Bumping
        SUCCEED_WHEN: Bumping
        Bumping := Passing`,
      "fleet.yaml": `
        world: { file: yard.sdf, leave_out: [pole] }
        blackout: 5s
        vehicles:
          Kestrel: { kind: drone, home: [0, 0], idle: 1s }
        actions:
          Passing: [{ go_to: [6, 0] }]
          Bumping: [{ go_to: [6, 2.68], speed: 0.5m/s }, { hold: 1s }, { go_to: [6, 1] }, land]`,
    });
    const run = launch("mission.launch.py", ["mission:=mission.yaml", "fleet:=fleet.yaml", "record:=bag"], { cwd });
    expect(await run.exited).toBe(0);

    const track = run.tracks().Kestrel;
    expect(Math.min(...track.map(({ x, y }) => Math.hypot(x - 3, y)))).toBeGreaterThan(0.2 + 0.35);
    expect(eventsOf(run.trace(), "contact")).toMatchObject([
      { agent: "Kestrel", with: "pole", x: expect.closeTo(6, 0), y: expect.closeTo(2.8, 0), z: expect.closeTo(1.5, 0) },
    ]);
    expect(run.output).toMatch(/Kestrel +runs into pole[^]*Hop succeeded.*\n.*Kestrel ran into pole/);
    expect(muster(["report", "bag", "--out", "report.html"], { cwd }).status).toBe(0);
    expect(muster(["export", "bag", "--out", ".", "--format", "csv"], { cwd }).status).toBe(0);
    expect(readFileSync(join(cwd, "events.csv"), "utf8")).toMatch(/Kestrel,contact.*pole/);
  });
});
