/** Finds what `colcon build` installed. */
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { InputError } from "../model/errors.js";

/** ROS 2, or a part of it that is needed, is not there. The message says what to do. */
export class RosUnavailable extends InputError {}

/** The file in which a sourced package registers a resource of this kind, and the prefix under which it is installed. */
export function resourceOf(kind: string, pack: string, prefixes = process.env.AMENT_PREFIX_PATH ?? "") {
  const fileIn = (prefix: string) => join(prefix, "share/ament_index/resource_index", kind, pack);
  const prefix = prefixes.split(delimiter).find((prefix) => prefix && existsSync(fileIn(prefix)));
  return prefix === undefined ? undefined : { prefix, file: fileIn(prefix) };
}

/** Where a package that has been sourced is installed. */
export const prefixOf = (pack: string): string | undefined => resourceOf("packages", pack)?.prefix;

/** The prefix of the ament package `muster`. */
export function installedPrefix(): string {
  if (!process.env.AMENT_PREFIX_PATH || !process.env.ROS_DISTRO) {
    throw new RosUnavailable("This needs ROS 2, which is not sourced. Run: source /opt/ros/DISTRO/setup.bash");
  }
  const prefix = prefixOf("muster");
  if (prefix === undefined) {
    throw new RosUnavailable(
      "The ROS 2 package muster is not sourced. In Muster's ros_ws, run: colcon build && source install/setup.bash",
    );
  }
  return prefix;
}
