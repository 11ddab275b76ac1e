/** Finds what `colcon build` installed. */
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { InputError } from "../language/input-error.js";

/** ROS 2, or a part of it that is needed, is not there. The message says what to do. */
export class RosUnavailable extends InputError {}

/** The prefix of the ament package `muster`. */
export function installedPrefix(): string {
  const prefixes = process.env.AMENT_PREFIX_PATH;
  if (!prefixes || !process.env.ROS_DISTRO) {
    throw new RosUnavailable("This needs ROS 2, which is not sourced. Run: source /opt/ros/DISTRO/setup.bash");
  }
  const marker = "share/ament_index/resource_index/packages/muster";
  const prefix = prefixes.split(delimiter).find((candidate) => existsSync(join(candidate, marker)));
  if (prefix === undefined) {
    throw new RosUnavailable(
      "The ROS 2 package muster is not sourced. In Muster's ros_ws, run: colcon build && source install/setup.bash",
    );
  }
  return prefix;
}
