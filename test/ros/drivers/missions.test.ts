/** The shipped lab mission, unchanged, with real agents on one fleet after another. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { jsonLines } from "../../support/cli.js";
import { ROOT } from "../../support/compile.js";
import { distance, has, Lab } from "./lab.js";
import { patient } from "./stacks.js";

const shipped = (name: string) => readFileSync(join(ROOT, "recipes/lab", name), "utf8");
const crazyflies = parse(shipped("crazyflies.fleet.yaml"));
const turtlebots = parse(shipped("turtlebots.fleet.yaml"));
const mixed = { ...crazyflies, ...turtlebots, vehicles: { ...crazyflies.vehicles, Bravo: turtlebots.vehicles.Bravo } };

const deeds = (trace) =>
  trace
    .filter(({ kind }) => kind === "ended")
    .map(({ action, result }) => `${action} ${result}`)
    .toSorted();

describe.skipIf(!has("crazyflie_interfaces", "nav2_msgs")).concurrent("the lab's mission (needs ROS 2)", () => {
  it.for([
    ["two Crazyflies", crazyflies],
    ["two Nav2 rovers", turtlebots],
    ["a Crazyflie and a Nav2 rover", mixed],
  ])("is rehearsed and then done by %s", { timeout: 240_000 }, async ([, fleet], test) => {
    const lab = new Lab(test);
    for (const name of ["mission.yaml", "inspection.recipe"]) lab.write(name, shipped(name));
    const vehicles = Object.entries<any>(fleet.vehicles);
    lab.write("fleet.yaml", {
      ...fleet,
      team: lab.team,
      vehicles: Object.fromEntries(vehicles.map(([name, own]) => [name, patient(own)])),
    });
    const rehearsal = lab.muster("run", "--json");
    expect(await rehearsal.exited).toBe(0);

    const crafts = await Promise.all(
      vehicles.map(async ([name, { driver = "nav2", namespace, home }]) => {
        const { craft, child } = await lab.standIn(driver, namespace, [...home, 0]);
        const reached = { eastM: 0 };
        child.on("message", () => (reached.eastM = Math.max(reached.eastM, Math.abs(craft.at[0]))));
        lab.muster("vehicle", "--name", name);
        return { craft, home, reached };
      }),
    );
    const namespaces = vehicles.map(([, { namespace }]) => `/${namespace}`);
    await lab.served(namespaces);
    const agents = ["Alpha", "Bravo", "Base"].map((name) => lab.agent(name));
    await lab.order();
    expect(await Promise.all(agents.map(({ exited }) => exited))).toEqual([0, 0, 0]);

    const done = ["InspectingEast", "InspectingWest", "ReturningEast", "ReturningWest"].map((it) => `${it} success`);
    expect(deeds(jsonLines(rehearsal.stdout))).toEqual(done);
    expect(deeds(agents.flatMap(({ stdout }) => jsonLines(stdout)))).toEqual(done);
    for (const { craft, home, reached } of crafts) {
      expect(reached.eastM).toBeGreaterThan(1.5);
      expect(distance(craft.at, [...home, 0])).toBeLessThan(0.3);
    }
    lab.expectNoFaults();
  });
});
