/** A real `muster agent` with a real `muster vehicle`. */
import { describe, expect, it } from "vitest";
import { DIAGNOSTICS, LEVEL } from "../../src/ros/diagnostics.js";
import { START } from "../../src/ros/graph.js";
import { RELIABLE } from "../../src/ros/node.js";
import { teamTrace } from "../../src/ros/trace.js";
import { muster } from "../support/cli.js";
import { roverSite } from "./rover.js";
import { collect, noRos, soon, startMuster } from "./support.js";

const isAgents = ({ hardware_id }) => hardware_id === "Rover";

async function ordered() {
  const site = await roverSite(10);
  // A real fleet starts only once all that it names is there.
  site.node.publisher({ name: "bumper", type: "std_msgs/msg/Bool", qos: RELIABLE });
  site.node.serve({ name: "beep", type: "std_srvs/srv/Trigger" }, () => ({ success: true, message: "" }));
  const trace = collect(teamTrace(site.node, site.team));
  const diagnostics = collect(site.node.listen(DIAGNOSTICS));
  const reports = (level, message) =>
    soon(() =>
      expect(diagnostics.flatMap(({ status }) => status).findLast(isAgents)).toMatchObject({ level, message }),
    );
  const agent = site.startAgent();
  await reports(LEVEL.error, expect.stringMatching(/its vehicle's server/));
  site.startVehicle();
  await reports(LEVEL.ok, "idle");
  expect(site.base.x).toBe(0);
  const answer = await site.node.client(START)({}, AbortSignal.timeout(30_000));
  expect(answer.success, answer.message).toBe(true);
  await soon(() => expect(site.base.speed).toBeGreaterThan(0.2));
  const deeds = () =>
    trace
      .filter(({ kind }) => ["started", "guarded", "resumed", "ended", "finished"].includes(kind))
      .toSorted((a, b) => a.t - b.t)
      .map(({ kind, action, result }) => [kind, action, result].filter(Boolean).join(" "));
  return { ...site, agent, reports, deeds };
}

describe.skipIf(noRos)("an agent's node (needs ROS 2)", () => {
  it("adopts after kill -9 the goal that the guard stopped, and does not start it again", async () => {
    const { agent, base, deeds, startAgent } = await ordered();
    agent.kill("SIGKILL");
    await soon(() => expect([deeds().at(-1), base.speed]).toEqual(["guarded Driving", 0]));
    expect(base.x).toBeLessThan(9);
    expect(await startAgent().exited).toBe(0);
    expect(deeds()).toEqual([
      "started Driving",
      "guarded Driving",
      "resumed Driving",
      "ended Driving success",
      "started Blinking",
      "ended Blinking success",
      "finished success",
    ]);
    expect(base.x).toBeCloseTo(10, 0);
  });

  it("stops its vehicle when deactivated, and finishes the mission when activated again", async () => {
    const { node, agent, base, reports } = await ordered();
    const changeState = node.client({ name: "muster_agent/change_state", type: "lifecycle_msgs/srv/ChangeState" });
    const change = (label) => changeState({ transition: { id: 0, label } }, AbortSignal.timeout(30_000));
    expect(await change("deactivate")).toEqual({ success: true });
    await reports(LEVEL.warn, "inactive");
    await soon(() => expect(base.speed).toBe(0));
    expect(base.x).toBeLessThan(9);
    expect(await change("activate")).toEqual({ success: true });
    expect(await agent.exited).toBe(0);
    expect(base.x).toBeCloseTo(10, 0);
  });

  it.each([
    [
      "vehicle --fleet fleet.yaml --name Rover --ros-args -r nonsense",
      /error: ROS 2 cannot start a node: .*remap rule/,
    ],
    ["control --joy left-pad", /error: option '--joy <topic>'.*A ROS name is/],
  ])("names the cause of muster %s, with no stack trace", async (line, cause) => {
    const run = startMuster(line.split(" "), (await roverSite()).folder);
    expect(await run.exited).toBe(2);
    expect(run.output).toMatch(cause);
    expect(run.output).not.toMatch(/^ +at /m);
  });

  it("cancels its goal on SIGINT, without waiting for the guard", async () => {
    const { agent, base, deeds } = await ordered();
    agent.kill("SIGINT");
    await agent.exited;
    await soon(() => expect(base.speed).toBe(0));
    expect(deeds()).toEqual(["started Driving", "ended Driving cancelled"]);
  });
});

it("says what to source when a vehicle is started without ROS 2", () => {
  const files = ["recipes/river_crossing", "--fleet", "recipes/river_crossing/fleet.yaml"];
  const run = muster(["vehicle", ...files, "--name", "Mason"], { env: {} });
  expect(run).toMatchObject({ status: 2, stderr: expect.stringMatching(/^error: .*not sourced.*setup\.bash\n$/) });
});
