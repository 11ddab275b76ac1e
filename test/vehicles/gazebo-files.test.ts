/** What a launch is given, as far as that can be told without Gazebo. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { quaternionOf } from "../../src/geometry/frames.js";
import { blobsIn, returnsOf, sighted } from "../../src/ros/gazebo/vision.js";
import { prepare } from "../../src/runtime/gazebo.js";
import { muster, scratch } from "../support/cli.js";

function prepared(vehicles: object, { files = {}, fleet = {} } = {}) {
  const agents = Object.fromEntries(Object.keys(vehicles).map((name) => [name, { can: ["Work"] }]));
  const cwd = scratch({
    "mission.yaml": JSON.stringify({ goal: "Errand", recipes: ["r"], agents }),
    r: "Simply => Errand\nSUBACTIONS: Work\nSUCCEED_WHEN: Work",
    "fleet.yaml": JSON.stringify({ vehicles, actions: { Work: [{ wait: 1 }] }, ...fleet }),
    ...files,
  });
  const plan = prepare(join(cwd, "mission.yaml"), join(cwd, "fleet.yaml"), join(cwd, "out"));
  const read = (name: string) => readFileSync(join(cwd, "out", name), "utf8");
  const bridged = JSON.parse(read("bridge.yaml")).map((it) => `${it.ros_topic_name} ${it.gz_topic_name}`);
  return { cwd, plan, read, bridged };
}

const rover = (more = {}) => ({ A: { kind: "rover", home: [1, 2], ...more } });

describe("a fleet in Gazebo", () => {
  it("starts no detector and no stack for one whose sensors are computed", () => {
    const { plan, read } = prepared(rover({ sensors: [{ topic: "near", senses: "fire", range: 3 }] }));
    expect(plan).toMatchObject({ detector: false, realStacks: false, processes: [] });
    expect(read("models/A.sdf").match(/<sensor [^>]*>/g)).toEqual(['<sensor name="muster_contact" type="contact">']);
  });

  it("lifts a lab's model by its own pose, and finds the meshes beside it", () => {
    const model = `<sdf version="1.6"><model name="bot"><pose>9 9 0.1 0 0 0</pose><link name="body">
      <visual name="v"><geometry><mesh><uri>body.stl</uri></mesh></geometry></visual>
      <sensor name="s" type="imu"><topic>/$name/imu</topic></sensor></link></model></sdf>`;
    const files = { "bot/model.sdf": model, "bot/body.stl": "" };
    const { cwd, read } = prepared(rover({ model: "bot/model.sdf" }), { files });
    expect(read("world.sdf")).toContain("<name>A</name><pose>1 2 0.1 0 0 0</pose>");
    for (const part of ['version="1.6"', join(cwd, "bot/body.stl"), "/A/imu", "OdometryPublisher"])
      expect(read("models/A.sdf")).toContain(part);
  });

  describe("with a model that names its own topics", () => {
    const drive = (topic: string) => `<plugin filename="d" name="gz::sim::systems::DiffDrive">${topic}</plugin>`;
    const scan = { topic: "scan", type: "sensor_msgs/msg/LaserScan" };
    function wired(plugin: string, laser: string, gazebo: object) {
      const model = `<sdf version="1.9"><model name="bot">${plugin}
        <link name="body"><sensor name="laser" type="gpu_lidar">${laser}</sensor></link></model></sdf>`;
      const { cwd } = prepared(rover(), { files: { "bot.sdf": model } });
      const fleet = { vehicles: rover({ model: "bot.sdf", gazebo }), actions: { Work: [{ wait: 1 }] } };
      writeFileSync(join(cwd, "fleet.yaml"), JSON.stringify(fleet));
      const words = ["gazebo", "prepare", "mission.yaml", "--fleet", "fleet.yaml", "--out", "out"];
      const { stderr } = muster(words, { cwd });
      const written = readFileSync(join(cwd, "out/models/A.sdf"), "utf8");
      return { stderr, topics: [...written.matchAll(/<topic>(.*?)</g)].map(([, topic]) => topic) };
    }

    it("moves them to where the bridge looks", () => {
      expect(wired(drive("<topic>cmd_vel</topic>"), "<topic>/scan</topic>", { bridge: [scan] })).toEqual({
        stderr: "",
        topics: ["/model/A/cmd_vel", "/model/A/scan"],
      });
    });

    it("leaves those that the fleet names, and keeps them off the topics of Muster's sensors", () => {
      const bridge = [{ topic: "cmd_vel", type: "geometry_msgs/msg/Twist", gazebo_topic: "cmd_vel", to: "gazebo" }];
      expect(wired(drive("<topic>cmd_vel</topic>"), "<topic>scan</topic>", { bridge, lidar: true })).toEqual({
        stderr: "",
        topics: ["cmd_vel", "scan", "/model/A/scan"],
      });
    });

    it("warns of each that leads nowhere", () => {
      const { stderr } = wired(drive("<topic>bot/cmd_vel</topic>"), "<topic>lidar</topic>", { bridge: [scan] });
      expect(stderr).toMatch(/A will not move: it is steered on \/model\/A\/cmd_vel, .* listens on \/bot\/cmd_vel/);
      expect(stderr).toMatch(/A will get nothing on scan: .* They publish on \/lidar/);
    });

    it("warns if only Gazebo Classic could drive it", () => {
      const { stderr } = wired('<plugin filename="libgazebo_ros_diff_drive.so" name="d"/>', "", {});
      expect(stderr).toMatch(/A will not move: its model has no plugin/);
    });
  });

  it("gives a vehicle's own values to its nodes, which its type lists", () => {
    const nodes = [{ node: "look.py", parameters: { east: "$x" } }, { run: ["echo", "$name costs $$5"] }];
    const options = { files: { "look.py": "" }, fleet: { types: { t: { gazebo: { nodes } } } } };
    const { cwd, plan, bridged } = prepared(rover({ type: "t", gazebo: { imu: true } }), options);
    expect(plan.processes.map(({ words }) => words.join(" "))).toEqual([
      `python3 ${cwd}/look.py --ros-args -r __ns:=/A -p use_sim_time:=true -p east:=1.000`,
      "echo A costs $5",
    ]);
    expect(bridged).toContain("/A/imu /model/A/imu");
  });

  it("keeps apart vehicles that only their domains keep apart in the lab", () => {
    const one = (domain: number) => ({
      kind: "rover",
      home: [9 * domain, 0],
      fence: { centre: [9 * domain, 0], radius: 3 },
      namespace: "/",
      domain,
    });
    const { bridged } = prepared({ A: one(1), B: one(2) }, { fleet: { radio: { mqtt: "mqtt://127.0.0.1:1" } } });
    expect(bridged).toEqual(expect.arrayContaining(["/A/cmd_vel /model/A/cmd_vel", "/B/cmd_vel /model/B/cmd_vel"]));
  });

  it.each([
    [{ model: "bot.dae" }, /fleet.yaml:1:\d+.*ends in .sdf/],
    [{ model: "absent.sdf" }, /Cannot read the model of A/],
    [{ model: "r.sdf" }, /r.sdf is not XML/],
    [{ model: { in_world: "husky" } }, /holds no model named "husky"/],
    [{ gazebo: { keep_driver: true } }, /no real driver to keep/],
    [{ gazebo: { nodes: [{ run: ["x", "$namespac"] }] } }, /stands for nothing[^]*namespace/],
    [{ gazebo: { nodes: [{ node: "a", launch: "b" }] } }, /exactly one of/],
    [{ gazebo: { nodes: [{ node: "absent.py" }] } }, /Cannot start absent.py for A/],
    [{ gazebo: { nodes: [{ package: "absent", node: "x" }] } }, /absent is not installed/],
    [{ gazebo: { bridge: [{ topic: "x", type: "lab_msgs/msg/X" }] } }, /needs the "gazebo_type"/],
    [{ gazebo: { camera: false }, sensors: [{ topic: "x", senses: "y", range: 1, by: "camera" }] }, /by the camera/],
  ])("refuses %j", (settings, complaint) => {
    expect(() => prepared(rover(settings), { files: { "r.sdf": "<sdf>" } })).toThrow(complaint);
  });
});

describe("the detector", () => {
  const facingNorth = { stampMs: 0, position: { x: 10, y: 20, z: 4 }, orientation: quaternionOf(Math.PI / 2) };
  const near = (x: number, y: number, z: number) => ({
    x: expect.closeTo(x),
    y: expect.closeTo(y),
    z: expect.closeTo(z),
  });

  it("finds each patch of a colour, and tells one that the edge cuts", () => {
    const rows = ["r......", "r...rr.", "r...rr.", "..r.mm.", "......."];
    const colours = { r: [250, 10, 0], m: [255, 0, 255], ".": [150, 180, 140] };
    const data = Uint8Array.from([...rows.join("")].flatMap((pixel) => colours[pixel]));
    expect(blobsIn({ width: 7, height: 5, step: 21, data }, [1, 0, 0])).toEqual([
      { column: 0.5, row: 1.5, whole: false },
      { column: 5, row: 2, whole: true },
    ]);
  });

  it("puts a pixel on the ground, unless it is of the sky", () => {
    const camera = {
      width: 100,
      height: 100,
      fovRad: Math.PI / 2,
      pitchRad: Math.PI / 2,
      rateHz: 1,
      at: [0, 0, 0],
    } as const;
    const topRight = { column: 75, row: 0, whole: true };
    expect(sighted(camera, facingNorth, topRight, 0)).toEqual(near(12, 24, 0));
    expect(sighted({ ...camera, pitchRad: 0 }, facingNorth, topRight, 0)).toBeUndefined();
  });

  it("places a scan's returns from where the lidar is mounted", () => {
    const lidar = { samples: 2, fovRad: Math.PI, rangeM: 8, rateHz: 1, at: [1, 0, 0] } as const;
    const scan = { angle_min: 0, angle_increment: Math.PI / 2, ranges: [Infinity, 2] };
    expect(returnsOf(lidar, facingNorth, scan)).toEqual([near(8, 21, 4)]);
  });
});
