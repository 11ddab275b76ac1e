/** A rover that the mission does not list joins over DDS, with a real guard. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { RELIABLE } from "../../src/ros/node.js";
import { teamTrace } from "../../src/ros/trace.js";
import { roverSite } from "./rover.js";
import { collect, noRos, soon, startMuster } from "./support.js";

describe.skipIf(noRos)("a recruit (needs ROS 2)", () => {
  it("waits for its own preflight check, then joins a running team and drives", async () => {
    const { folder, node, team, base, startVehicle } = await roverSite(2);
    node.publisher({ name: "bumper", type: "std_msgs/msg/Bool", qos: RELIABLE });
    const write = (name: string, text: string) => writeFileSync(join(folder, name), text);
    const can = "can: [Driving, Blinking]";
    write(
      "mission.yaml",
      `{ goal: Errand, recipes: [errand.recipe], patience: 5min, agents: { base: { can: [] } }, wanted: { Any: { ${can} } } }`,
    );
    write("fleet.yaml", `${readFileSync(join(folder, "fleet.yaml"), "utf8")}\nstopping: 2s`);
    write("rover.yaml", `{ name: Rover, ${can} }`);
    const trace = collect(teamTrace(node, team));
    const agent = (...more: string[]) =>
      startMuster(["agent", "--fleet", "fleet.yaml", "--journal", "journal", ...more], folder);
    const founder = agent("--name", "base");
    expect(await startMuster(["start", "--detach", "--timeout", "30s"], folder).exited).toBe(0);
    const recruit = agent("--join", "rover.yaml");
    await soon(() => expect(recruit.output).toMatch(/waits to join: its guard fails the preflight check/));
    startVehicle("--join", "rover.yaml");
    expect(await Promise.all([founder.exited, recruit.exited])).toEqual([0, 0]);
    expect(trace.filter(({ kind }) => kind === "joined")).toMatchObject([{ member: "Rover", recruited: true }]);
    expect(base.x).toBeGreaterThan(1.5);
  });
});
