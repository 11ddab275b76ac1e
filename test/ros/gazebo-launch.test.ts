/** A lab's own robots and nodes in a launch, and the ways into it and out of it. */
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { marked } from "marked";
import { describe, expect, it } from "vitest";
import { prefixOf } from "../../src/ros/ament.js";
import { scratch } from "../support/cli.js";
import { ROOT } from "../support/compile.js";
import { eventsOf } from "../support/run.js";
import { errand, FLIGHT_MS, launch, noGazebo } from "./launch.js";
import { childrenOf, soon, start } from "./support.js";

const rover = (more = {}) => ({ Robot: { kind: "rover", home: [0, 0], ...more } });

const FAST_DDS = prefixOf("rmw_fastrtps_cpp") ? "rmw_fastrtps_cpp" : "rmw_fastrtps_dynamic_cpp";

const FUNCTION = `
  from muster import Robot
  robot = Robot("/Robot")

  @robot.action
  def beep(step):
      print("beep")

  robot.run()`;

describe.skipIf(noGazebo)("a lab's launch (needs ROS 2 and Gazebo)", { timeout: FLIGHT_MS }, () => {
  it("does the manual's mission with the manual's robot and detector", async ({ skip }) => {
    skip(spawnSync("xacro", ["--help"]).error !== undefined, "xacro is not on the PATH.");
    const blocks = marked.lexer(readFileSync(join(ROOT, "docs/gazebo.md"), "utf8"));
    const files = blocks.flatMap(({ lang, text }: any) =>
      / .*\./.test(lang) ? [[lang.split(" ")[1], Buffer.from(text)]] : [],
    );
    const cwd = scratch(Object.fromEntries(files));
    const run = launch("mission.launch.py", ["mission:=mission.yaml", "fleet:=fleet.yaml"], { cwd });
    expect(await run.exited).toBe(0);
    expect(run.output).not.toMatch(/ERROR|Traceback/);
    expect(eventsOf(run.trace(), "perceived")).toMatchObject([{ event: "FireSeen" }]);
    expect(6 - run.tracks().Cart.at(-1).x).toBeCloseTo(2, 0);
  });

  it("drives a model that the world already holds, on its own topics, and reports what it runs into", async () => {
    const model = /<model[^]*<\/model>/
      .exec(readFileSync(join(ROOT, "sim/models/rover.sdf"), "utf8"))[0]
      .replace('name="rover"', 'name="husky"')
      .replaceAll("/model/$name/", "/base/");
    const world = readFileSync(join(ROOT, "sim/worlds/field.sdf"), "utf8").replace("</world>", `${model}</world>`);
    const bridge = [
      { topic: "cmd_vel", type: "geometry_msgs/msg/Twist", gazebo_topic: "/base/cmd_vel", to: "gazebo" },
      { topic: "odom", type: "nav_msgs/msg/Odometry", gazebo_topic: "/base/wheel_odom" },
    ];
    const Bump = { topic: "contacts", type: "ros_gz_interfaces/msg/Contacts", field: "contacts.length", above: 0 };
    const fleet = {
      world: "world.sdf",
      things: { Crate: { kind: "crate", at: [4.6, 1], solid: [1, 1, 1] } },
      vehicles: rover({ home: [2, 1], model: { in_world: "husky" }, gazebo: { bridge }, monitors: { Bump } }),
      actions: { Work: { do: [{ go_to: [6, 1] }], on: { Bump: { result: "success" } } } },
    };
    const run = errand(fleet, { files: { "world.sdf": Buffer.from(world) } });
    expect(await run.exited).toBe(0);
    const { Robot } = run.tracks();
    expect([Robot[0].x, Robot.at(-1).x]).toEqual([expect.closeTo(2, 1), expect.closeTo(3.82, 1)]);
    expect(eventsOf(run.trace(), "contact")).toMatchObject([{ agent: "Robot", with: "Crate" }]);
  });

  it.for(["rmw_cyclonedds_cpp", FAST_DDS])("prints a line that leads inside, on %s", async (rmw, { skip }) => {
    skip(prefixOf(rmw) === undefined, `${rmw} is not installed.`);
    const fleet = {
      vehicles: rover({ monitors: { Go: { topic: "go", type: "std_msgs/msg/Bool", field: "data", equals: true } } }),
      actions: { Work: [{ wait_for: "Go" }, { function: "beep" }] },
    };
    const run = errand(fleet, { env: { RMW_IMPLEMENTATION: rmw }, files: { "beep.py": FUNCTION } });
    await run.says(/starts Work/);
    // A shell that is set up for something else.
    const env = { ...process.env, ROS_DOMAIN_ID: "7", CYCLONEDDS_URI: "", PYTHONUNBUFFERED: "1" };
    const inside = (command: string) => start("bash", ["-c", `${run.wayIn()}\n${command}`], { cwd: run.cwd, env });
    const shows = (command: string, text: string) =>
      soon(async () => {
        const shell = inside(command);
        await shell.exited;
        expect(shell.output).toContain(text);
      }, 90_000);
    const server = inside("python3 beep.py");
    try {
      await shows("ros2 node list", "/Robot/muster_vehicle");
      await shows("ros2 node list", "/Robot/muster_functions");
    } finally {
      await inside("ros2 daemon stop").exited;
    }
    await shows("gz topic -l", "/model/Robot/ground_truth");
    inside("ros2 topic pub /Robot/go std_msgs/msg/Bool '{data: true}'");
    expect(await run.exited).toBe(0);
    expect(server.output).toContain("beep");
  });

  it("says what it waits for, long before it gives up", async () => {
    const monitors = { Near: { topic: "range", type: "sensor_msgs/msg/Range", field: "range", below: 1 } };
    const vehicles = rover({ monitors, gazebo: { nodes: [{ run: ["sleep", "600"] }] } });
    const run = errand({ vehicles, actions: { Work: [{ wait_for: "Near" }] } });
    await run.says(/Still waiting\.\n( .*\n)* {2}Robot: .*range/);
    expect(run.output).not.toMatch(/did not get ready/);
    run.kill("SIGINT");
    expect(await run.exited).toBe(1);
  });

  it.each([
    ["a vehicle", { monitors: { Gone: { topic: "x", type: "absent_msgs/msg/X", silent: "1s" } } }, /vehicle_Robot/],
    ["a node", { gazebo: { nodes: [{ run: ["false"] }] } }, /false_Robot/],
  ])("ends when %s dies at start-up, with no wait for it", async (_, settings, name) => {
    const run = errand({ vehicles: rover(settings), actions: { Work: [{ wait: "1s" }] } });
    expect(await run.exited).toBe(1);
    expect(/Caught exception.*ended with status/.exec(run.output)?.[0]).toMatch(name);
    expect(run.output).not.toMatch(/did not get ready/);
    await soon(() => expect(run.lingers()).toBe(false));
  });

  it.each([
    ["checks the files", (run) => soon(() => expect(childrenOf(run.pid)).not.toEqual([]))],
    ["waits for the team", (run) => run.says(/Waiting for Gazebo/)],
  ])("exits 1 on a SIGINT that comes while it %s", async (_, moment) => {
    const run = errand({ vehicles: rover(), actions: { Work: [{ wait: "1min" }] } });
    await moment(run);
    run.kill("SIGINT");
    expect(await run.exited).toBe(1);
    await soon(() => expect(run.lingers()).toBe(false));
  });
});
