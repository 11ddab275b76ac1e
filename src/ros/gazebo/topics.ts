/** What passes between Gazebo and ROS 2. */
import type { Fleet, Thing, Vehicle } from "../../model/fleet.js";
import { type BridgedTopic, GAZEBO_TYPES } from "../../model/gazebo.js";
import { CONTACTS } from "../contacts.js";
import { CMD_VEL, ODOM } from "../drivers/twist.js";
import { teamNamespace, within } from "../graph.js";
import { modelName, thingName } from "./names.js";

export const IMAGE = { name: "camera/image_raw", type: "sensor_msgs/msg/Image" };
export const CAMERA_INFO = { name: "camera/camera_info", type: "sensor_msgs/msg/CameraInfo" };
export const SCAN = { name: "scan", type: "sensor_msgs/msg/LaserScan" };
export const IMU = { name: "imu", type: "sensor_msgs/msg/Imu" };
export const GNSS = { name: "gnss", type: "sensor_msgs/msg/NavSatFix" };
export const BATTERY = { name: "battery_state", type: "sensor_msgs/msg/BatteryState" };
/** Gazebo's battery chooses its own topic. */
const BATTERY_IN_GAZEBO = "battery/main/state";

/** The full names of the ROS 2 topics on which a model takes velocities and tells its true pose. */
export interface Handles {
  readonly command: string;
  readonly truth: string;
}

/** Gazebo spells a space as "_". */
export const gazeboTopic = (model: string, name: string): string => `/model/${model.replaceAll(" ", "_")}/${name}`;
export const TRUTH_IN_GAZEBO = "ground_truth";

const fullName = ({ namespace }: Vehicle, name: string) => within(namespace, { name }).name;
const bridges = (vehicle: Vehicle, name: string) =>
  vehicle.gazebo?.bridge.some(({ topic }) => fullName(vehicle, topic) === fullName(vehicle, name));

/** They have the usual names, unless the vehicle's own stack or model has a use for those. */
export function handlesOf(vehicle: Vehicle): Handles {
  const follows = vehicle.gazebo?.ownPhysics;
  const name = (usual: string, taken?: boolean) => fullName(vehicle, taken ? `gazebo/${usual}` : usual);
  return { command: name(CMD_VEL.name, follows), truth: name(ODOM.name, follows || bridges(vehicle, ODOM.name)) };
}

export function handlesOfThing({ team }: Fleet, thing: Thing): Handles {
  const namespace = `${teamNamespace(team)}/${thingName(thing)}`;
  return { command: within(namespace, CMD_VEL).name, truth: within(namespace, ODOM).name };
}

function bridged(topic: string, type: string, gazeboTopic: string, more: Partial<BridgedTopic> = {}): BridgedTopic {
  return { topic, type, gazeboTopic, gazeboType: GAZEBO_TYPES[type]!, to: "ros", recorded: false, ...more };
}

export const CLOCK = bridged("/clock", "rosgraph_msgs/msg/Clock", "/clock");

export const handleTopics = (model: string, { command, truth }: Handles): BridgedTopic[] => [
  bridged(command, CMD_VEL.type, gazeboTopic(model, CMD_VEL.name), { to: "gazebo" }),
  bridged(truth, ODOM.type, gazeboTopic(model, TRUTH_IN_GAZEBO)),
];

/** Under their full names. One that the fleet file lists takes the place of Muster's of that name. */
export function topicsOf(vehicle: Vehicle): BridgedTopic[] {
  const { camera, lidar, imu, gnss, battery, bridge = [] } = vehicle.gazebo ?? {};
  const model = modelName(vehicle);
  const sensor = ({ name, type }: typeof IMAGE, recorded = true, inGazebo = name) =>
    bridged(name, type, gazeboTopic(model, inGazebo), { recorded });
  const ours = [
    ...handleTopics(model, handlesOf(vehicle)),
    sensor(CONTACTS, false),
    ...(camera ? [sensor(IMAGE), sensor(CAMERA_INFO)] : []),
    ...(lidar ? [sensor(SCAN)] : []),
    ...(imu ? [sensor(IMU)] : []),
    ...(gnss ? [sensor(GNSS)] : []),
    ...(battery ? [sensor(BATTERY, true, BATTERY_IN_GAZEBO)] : []),
  ];
  const all = [...(vehicle.kind === "station" ? [] : ours.filter(({ topic }) => !bridges(vehicle, topic))), ...bridge];
  return all.map((each) => ({ ...each, topic: fullName(vehicle, each.topic) }));
}
