/** Turns a fleet into what Gazebo and its bridge are started with. */
import { readFileSync } from "node:fs";
import { packagePath } from "../../installation.js";
import type { Fleet, Thing, Vehicle } from "../../model/fleet.js";
import { RosUnavailable } from "../ament.js";
import { CMD_VEL, ODOM } from "../drivers/twist.js";
import { token, within } from "../graph.js";
import { modelled } from "./fleet.js";

/** The bridge's settings, which it reads as YAML and so also as JSON. */
export function bridgeFor(fleet: Fleet): object[] {
  const topics = (vehicle: Vehicle) =>
    [
      { ...CMD_VEL, gzType: "gz.msgs.Twist", direction: "ROS_TO_GZ" },
      { ...ODOM, gzType: "gz.msgs.Odometry", direction: "GZ_TO_ROS" },
    ].map((topic) => ({
      ros_topic_name: within(vehicle.namespace, topic).name,
      gz_topic_name: `/${token(vehicle.name)}/${topic.name}`,
      ros_type_name: topic.type,
      gz_type_name: topic.gzType,
      direction: topic.direction,
    }));
  const clock = {
    topic_name: "/clock",
    ros_type_name: "rosgraph_msgs/msg/Clock",
    gz_type_name: "gz.msgs.Clock",
    direction: "GZ_TO_ROS",
    // None of our nodes listens to it.
    lazy: true,
  };
  return [clock, ...modelled(fleet).flatMap(topics)];
}

/** The fleet's world with its vehicles and things added. */
export function worldFor(fleet: Fleet): string {
  const model = (kind: string, name: string, at: Thing | Vehicle["start"]) =>
    readFileSync(packagePath("sim", "models", `${kind}.sdf`), "utf8")
      .replaceAll("{name}", token(name))
      .replace("{pose}", [at.x, at.y, at.z, 0, 0, "yawRad" in at ? at.yawRad : 0].join(" "));
  const models = [
    ...modelled(fleet).map(({ kind, name, start }) => model(kind, name, start)),
    ...fleet.things.map((thing) => model("thing", `thing_${thing.name}`, thing)),
  ];
  const path = fleet.gazeboWorld ?? packagePath("sim", "worlds", "field.sdf");
  const world = readWorld(path);
  const end = world.lastIndexOf("</world>");
  if (end < 0) throw new RosUnavailable(`${path} is not a Gazebo world: it has no <world> element.`);
  return world.slice(0, end) + models.join("\n") + world.slice(end);
}

function readWorld(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    throw new RosUnavailable(`Cannot read the fleet's world: ${(error as Error).message}`);
  }
}
