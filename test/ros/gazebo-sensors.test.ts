/** Missions that perceive through Gazebo's own sensors. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { decode } from "../../src/record/storage/bag-reader.js";
import { apartM } from "../missions/rescue.js";
import { messagesIn } from "../record/support.js";
import { scratch } from "../support/cli.js";
import { ROOT } from "../support/compile.js";
import { eventsOf } from "../support/run.js";
import { errand, FLIGHT_MS, launch, noGazebo } from "./launch.js";

const textOf = (path: string) => readFileSync(join(ROOT, path), "utf8");

describe.skipIf(noGazebo)("Gazebo's sensors (needs ROS 2 and Gazebo)", { timeout: FLIGHT_MS }, () => {
  it("has no reaction in the river crossing when a wall hides the fire", async () => {
    // With no collision it is in nobody's way, so the routes stay and only the pictures change.
    const wall = `<model name="wall"><static>true</static><link name="wall"><visual name="wall">
      <pose>4 -4.45 3 0 0 0</pose><geometry><box><size>12 0.05 6</size></box></geometry></visual></link></model>`;
    const cwd = scratch({
      "world.sdf": Buffer.from(textOf("sim/worlds/river_crossing.sdf").replace("</world>", `${wall}</world>`)),
      "fleet.yaml": JSON.stringify({ ...parse(textOf("recipes/river_crossing/fleet.yaml")), world: "world.sdf" }),
    });
    const run = launch("river_crossing.launch.py", ["fleet:=fleet.yaml"], { cwd });
    expect(await run.exited).toBe(0);
    const trace = run.trace();
    expect(eventsOf(trace, "perceived").map(({ event }) => event)).toEqual(["FogAhead"]);
    expect(eventsOf(trace, "reacted")).toEqual([]);
    // The monitor's threshold is 5 m.
    expect(Math.min(...run.tracks().Heron.map(({ x, y, z }) => Math.hypot(x - 4, y + 5, z)))).toBeLessThan(3.5);
  });

  it("stops a rover by its lidar at an obstacle that no map lists, and sends the other", async () => {
    const fleet = parse(textOf("recipes/search_and_rescue/fleet.yaml"));
    const { Log } = parse(/^Log: .*/m.exec(textOf("docs/gazebo.md"))[0]);
    const cwd = scratch({ "fleet.yaml": JSON.stringify({ ...fleet, things: { ...fleet.things, Log } }) });
    const mission = `mission:=${ROOT}/recipes/search_and_rescue/mission.yaml`;
    const run = launch("mission.launch.py", [mission, "fleet:=fleet.yaml"], { cwd });
    expect(await run.exited).toBe(0);
    const [trace, { Badger, Otter }] = [run.trace(), run.tracks()];
    expect(eventsOf(trace, "perceived").filter(({ event }) => event === "Blocked")).toMatchObject([
      { agent: "Badger" },
    ]);
    expect(eventsOf(trace, "contact")).toEqual([]);
    const gapM = Math.min(...Badger.map((at) => apartM(at, { x: Log.at[0], y: Log.at[1] })));
    expect(gapM).toBeGreaterThan(0.7);
    expect(gapM).toBeLessThan(2);
    expect(Math.min(...Otter.map((at) => apartM(at, { x: 0, y: 4 })))).toBeLessThan(0.6);
  });

  it("records each sensor under its standard type, true to where the rover and a moving thing are", async () => {
    const run = errand({
      origin: { lat: 47, lon: 8, amsl: 500 },
      things: {
        Crate: { kind: "crate", at: [0, 6], solid: [1, 1, 1] },
        Goat: { kind: "goat", at: [-0.8, 4.6], along: [[0.8, 4.6]], speed: 0.5 },
      },
      vehicles: {
        Robot: {
          kind: "rover",
          home: { x: 0, y: 0, yaw: "90deg" },
          battery: { lasts: "10min", charge: "80%" },
          gazebo: { lidar: true, imu: true, gnss: true, battery: true },
          sensors: [{ topic: "goats", senses: "goat", range: 8, reports: "positions", by: "camera" }],
          record: ["goats"],
        },
      },
      actions: { Work: [{ go_to: [0, 2] }, { wait: "3s" }] },
    });
    expect(await run.exited).toBe(0);
    const [end, messages] = [run.tracks().Robot.at(-1), messagesIn(run.bag())];
    const last = (topic: string, type: string) => {
      const message = messages.findLast(({ channel }) => channel.topic === `/recorded/Robot/${topic}`);
      expect(message?.channel.type, topic).toBe(type);
      return decode<any>(message);
    };
    const sensed = (topic: string, type: string) => last(topic, `sensor_msgs/msg/${type}`);
    const scan = sensed("scan", "LaserScan");
    expect(scan.header.frame_id).toBe("muster/Robot/lidar");
    expect(Math.min(...scan.ranges)).toBeCloseTo(5.5 - 0.29 - end.y, 1);
    expect(sensed("imu", "Imu").linear_acceleration.z).toBeCloseTo(9.8, 0);
    expect((sensed("gnss", "NavSatFix").latitude - 47) * 111_180).toBeCloseTo(end.y, 1);
    const { percentage } = sensed("battery_state", "BatteryState");
    expect(percentage).toBeLessThan(79.5);
    expect(percentage).toBeGreaterThan(75);
    expect(sensed("camera/camera_info", "CameraInfo")).toMatchObject({ width: 128, height: 96 });
    const [goat] = last("goats", "muster_interfaces/msg/Detections").detections;
    expect(apartM(goat.position, { x: 0.8, y: 4.6 })).toBeLessThan(0.6);
  });
});
