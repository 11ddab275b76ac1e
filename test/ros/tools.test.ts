/** What ROS 2's own tools see of the nodes. */
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, onTestFinished } from "vitest";
import { parse } from "yaml";
import { DESCRIPTION } from "../../src/ros/description.js";
import { DIAGNOSTICS, LEVEL } from "../../src/ros/diagnostics.js";
import { msOf, stampOf } from "../../src/ros/graph.js";
import { LATCHED, LATEST, RELIABLE } from "../../src/ros/node.js";
import { RemoteBody } from "../../src/ros/remote-body.js";
import { roverSite } from "./rover.js";
import { collect, linkIn, noRos, soon, start } from "./support.js";

const TF = { name: "/tf", type: "tf2_msgs/msg/TFMessage", qos: RELIABLE };
const SIM_TIME = ["--ros-args", "-p", "use_sim_time:=true"];

async function ros2(...args: string[]) {
  const run = start("ros2", [...args, "--no-daemon", "--spin-time", "2"]);
  await run.exited;
  return run.output.trim();
}

const ask = (site, service: string, type: string, request: object): Promise<any> =>
  site.node.client({ name: service, type: `rcl_interfaces/srv/${type}` })(request, AbortSignal.timeout(40_000));

function statuses({ node }) {
  const arrays = collect(node.listen(DIAGNOSTICS));
  return (id: string) => {
    const { values, ...status } = arrays.flatMap(({ status }) => status).findLast((it) => it.hardware_id === id);
    return { ...status, ...Object.fromEntries(values.map(({ key, value }) => [key, value])) };
  };
}

describe.skipIf(noRos)("ROS 2's own tools (need ROS 2)", () => {
  it("read the settings as parameters, and can set none", async () => {
    const site = await roverSite();
    const server = site.startVehicle(...SIM_TIME, "-p", "limits.speed:=5.0");
    site.startAgent();
    const { values } = await ask(site, "muster_agent/get_parameters", "GetParameters", { names: ["members", "x"] });
    expect(values).toMatchObject([{ type: 9, string_array_value: ["Rover"] }, { type: 0 }]);
    const nameless = { parameters: [{ name: "", value: { type: 1 } }] };
    const { results } = await ask(site, "muster_vehicle/set_parameters", "SetParameters", nameless);
    expect(results).toMatchObject([{ successful: false }]);
    const query = { prefixes: ["battery"], depth: 0n };
    const { result } = await ask(site, "muster_vehicle/list_parameters", "ListParameters", query);
    expect(result).toEqual({ names: ["battery.lasts", "battery.reserve"], prefixes: ["battery"] });

    const node = `${site.namespace}/muster_vehicle`;
    expect(await ros2("param", "set", node, "limits.speed", "3.0")).toMatch(/failed: .*read-only/);
    expect(await ros2("param", "describe", node, "limits.speed")).toMatch(
      /double[^]*metres a second[^]*Read only: true/,
    );
    expect(parse(await ros2("param", "dump", node))[node].ros__parameters).toMatchObject({
      team: site.team,
      driver: "cmd_vel",
      home: [0, 0, 0, 0],
      limits: { speed: 1 },
      monitors: ["Bumped"],
      use_sim_time: false,
    });
    expect(server.output).toMatch(/use_sim_time is ignored[^]*limits.speed is ignored/);
  });

  it("see the vehicle's frame, its description, the site and its health", async () => {
    const site = await roverSite();
    const [transforms, status] = [collect(site.node.listen(TF)), statuses(site)];
    site.base.x = 2;
    site.startVehicle();
    site.startAgent();
    const ours = () => transforms.flatMap((it) => it.transforms).findLast((it) => it.child_frame_id === "muster/Rover");
    await soon(() =>
      expect(ours()).toMatchObject({ header: { frame_id: "map" }, transform: { translation: { x: 2 } } }),
    );
    expect(Math.abs(msOf(ours().header.stamp) - Date.now())).toBeLessThan(5000);

    const descriptions = collect(site.node.listen(DESCRIPTION));
    const markers = { name: `/muster/${site.team}/markers`, type: "visualization_msgs/msg/MarkerArray", qos: LATCHED };
    const sites = collect(site.node.listen(markers));
    await soon(() => expect([descriptions.length, sites.length]).toEqual([1, 1]));
    expect(descriptions[0].data).toContain('<link name="muster/Rover">');
    expect(sites[0].markers).toMatchObject([{ ns: "map" }, { header: { frame_id: "muster/Rover" }, text: "Rover" }]);

    await soon(() =>
      expect(status(site.namespace)).toMatchObject({ level: LEVEL.ok, x_m: "2", battery_percent: "100" }),
    );
    await soon(() => expect(status("Rover")).toMatchObject({ active: "true", steps_succeeded: "0" }));
    site.base.x = 20;
    await soon(() =>
      expect(status(site.namespace)).toMatchObject({
        level: LEVEL.error,
        message: expect.stringMatching(/outside the fence/),
      }),
    );
  });

  it("run a real driver on /clock, through a pause and a reset", async () => {
    const site = await roverSite(5, "simulated: true");
    const transforms = collect(site.node.listen(TF));
    const clock = site.node.publisher({ name: "/clock", type: "rosgraph_msgs/msg/Clock", qos: LATEST });
    const simulator = { nowMs: 1000, pace: 1 };
    const ticking = setInterval(() => clock.publish({ clock: stampOf((simulator.nowMs += 20 * simulator.pace)) }), 20);
    onTestFinished(() => clearInterval(ticking));
    const server = site.startVehicle(...SIM_TIME);
    const body = new RemoteBody(site.node, linkIn(site.folder), 30_000);
    onTestFinished(() => body.close());
    const reports = collect(body.reports$);
    const results = () =>
      reports.filter(({ kind }) => kind === "result").map(({ goal, result }) => `${goal} ${result}`);
    const begin = (action) => body.start({ id: action, action, step: `Errand/${action}` });
    await soon(() => expect(body.problem()).toBeUndefined());
    body.lease(300_000);
    begin("Driving");
    await soon(() => expect(results()).toEqual(["Driving success"]));
    expect(Math.abs(msOf(transforms.at(-1).transforms[0].header.stamp) - simulator.nowMs)).toBeLessThan(5000);

    // A wait of 60 s takes none of a pause, half before a reset and half after it.
    simulator.pace = 0;
    begin("Resting");
    await sleep(1500);
    const runFor = async (ms: number) => {
      const untilMs = simulator.nowMs + ms;
      simulator.pace = 20;
      await soon(() => expect(simulator.nowMs).toBeGreaterThan(untilMs));
      simulator.pace = 0;
      await sleep(500);
    };
    await runFor(30_000);
    simulator.nowMs = 0;
    await sleep(500);
    await runFor(20_000);
    expect(results()).toHaveLength(1);
    await runFor(12_000);
    await soon(() => expect(results()).toEqual(["Driving success", "Resting success"]));
    server.kill("SIGTERM");
    expect([await server.exited, server.output]).toEqual([0, ""]);
  });
});
