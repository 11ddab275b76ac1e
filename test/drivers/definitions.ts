/** Interface packages as ament installs them, for the tests that need no ROS 2. */
import { installedInterfaces } from "../../src/ros/definitions.js";
import { scratch } from "../support/cli.js";

/** Takes each definition's text under its type. */
export function install(definitions: Record<string, string>) {
  const files: Record<string, string> = {};
  for (const [type, text] of Object.entries(definitions)) {
    const [pack, kind, name] = type.split("/");
    const index = `share/ament_index/resource_index/rosidl_interfaces/${pack}`;
    files[index] = `${files[index] ?? ""}${kind}/${name}.idl\n${kind}/${name}.${kind}\n`;
    files[`share/${type}.${kind}`] = text;
  }
  const prefix = scratch(files);
  return { prefix, interfaces: installedInterfaces(prefix) };
}
