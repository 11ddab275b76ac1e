import { describe, expect, it } from "vitest";
import { checkPromises } from "../../src/analysis/promises/check.js";
import { apartM, expectOneRoverEach, PEOPLE } from "../missions/rescue.js";
import { shipped } from "../missions/shipped.js";
import { ROOT } from "../support/compile.js";
import { eventsOf } from "../support/run.js";
import { FLIGHT_MS, launch, noGazebo } from "./launch.js";

describe.skipIf(noGazebo)("the search and rescue (needs ROS 2 and Gazebo)", { timeout: FLIGHT_MS }, () => {
  it("drives one rover to each person that the drones find in flight", async () => {
    const files = ["mission", "fleet"].map((name) => `${name}:=${ROOT}/recipes/search_and_rescue/${name}.yaml`);
    const run = launch("mission.launch.py", files);
    expect(await run.exited, run.output).toBe(0);
    expect(run.lingers()).toBe(false);
    expect(run.output).not.toMatch(/ERROR|WARN/);

    const [trace, tracks] = [run.trace(), run.tracks()];
    expectOneRoverEach(trace);
    const { mission, timing } = shipped("search_and_rescue");
    expect(checkPromises(mission, trace, { timing })).toEqual([]);

    for (const person of PEOPLE) {
      const reached = (rover) => tracks[rover].some((pose) => apartM(pose, person) < 0.6);
      expect(["Badger", "Otter"].filter(reached)).toHaveLength(1);
    }
    for (const { by, t } of eventsOf(trace, "sighted"))
      expect(tracks[by].find((pose) => pose.t >= t).z).toBeGreaterThan(1);
    for (const drone of [tracks.Kite, tracks.Merlin]) {
      expect(apartM(drone.at(-1), drone[0])).toBeLessThan(0.5);
      expect(drone.at(-1).z).toBeLessThan(0.05);
    }
  });
});
