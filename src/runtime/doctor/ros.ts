/** What vehicles, the DDS radio and Gazebo need. Nothing here starts a node or joins a network. */
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { packagePath } from "../../installation.js";
import type { Fleet } from "../../model/fleet.js";
import { counted } from "../../model/names.js";
import { prefixOf, RosUnavailable } from "../../ros/ament.js";
import { installedInterfaces, isOnThisMachine } from "../../ros/definitions.js";
import { needsOf } from "../../ros/drivers/index.js";
import { requireTypes } from "../../ros/needs.js";
import { loadAddon } from "../../ros/rcl.js";
import { forShell } from "../output.js";
import { type Requirement, found, missing } from "./requirement.js";

const DISTROS = "/opt/ros";
const HARMONIC = "8.";
const SOURCES = packagePath("ros_ws", "src");
/** The copy that colcon installed is built again from wherever its workspace has the source. */
const WHERE = SOURCES.includes("/lib/muster/node_modules/") ? "" : ` --base-paths ${forShell(SOURCES)}`;
const BUILD = `colcon build${WHERE} && source install/setup.bash`;

const installedDistros = (): string[] =>
  existsSync(DISTROS) ? readdirSync(DISTROS).filter((name) => existsSync(join(DISTROS, name, "setup.bash"))) : [];

/** Each of these rests on the one before it, so the list ends at the first that is missing. */
export async function examineRos(fleet: Fleet | undefined): Promise<Requirement[]> {
  const requirements: Requirement[] = [];
  for (const examine of [distribution, ownPackage, addon, () => messages(fleet)]) {
    requirements.push(await examine());
    if (!requirements.at(-1)!.ok) break;
  }
  return requirements;
}

function distribution(): Requirement {
  const { ROS_DISTRO, AMENT_PREFIX_PATH } = process.env;
  if (ROS_DISTRO && AMENT_PREFIX_PATH) return found("ROS 2", ROS_DISTRO);
  const [distro] = installedDistros();
  if (distro) return missing("ROS 2", "it is not sourced", `source ${join(DISTROS, distro, "setup.bash")}`);
  const fix = "With the ROS 2 apt source added: sudo apt install ros-humble-ros-base ros-dev-tools (jazzy on 24.04)";
  return missing("ROS 2", `it is not sourced, and there is none in ${DISTROS}`, fix);
}

function ownPackage(): Requirement {
  const prefix = prefixOf("muster");
  if (prefix !== undefined) return found("package muster", prefix);
  return missing("package muster", "it is not built, or not sourced", `In your workspace: ${BUILD}`);
}

function addon(): Requirement {
  try {
    return found("rclnodejs", loadAddon());
  } catch (error) {
    const fix = `In your workspace: rm -r build/muster && ${BUILD}`;
    return missing("rclnodejs", `it does not load: ${(error as Error).message.split("\n")[0]}`, fix);
  }
}

async function messages(fleet: Fleet | undefined): Promise<Requirement> {
  const interfaces = installedInterfaces();
  const own = (interfaces.typesOf("muster_interfaces") ?? []).map((type) => ({ type }));
  const vehicles = [...(fleet?.vehicles.values() ?? [])].filter(isOnThisMachine);
  const fix = `In your workspace, with that package sourced: ${BUILD}`;
  if (own.length === 0) return missing("messages", "muster_interfaces is not sourced", fix);
  try {
    requireTypes(own, interfaces, "Muster");
    for (const vehicle of vehicles) requireTypes(await needsOf(vehicle, interfaces), interfaces, vehicle.name);
  } catch (error) {
    if (!(error instanceof RosUnavailable)) throw error;
    return missing("messages", error.message.split(". ")[0]!, fix);
  }
  return found("messages", `Muster's own${fleet ? `, and those of ${counted(vehicles.length, "vehicle")} here` : ""}`);
}

export function examineGazebo(): Requirement[] {
  const distro = process.env.ROS_DISTRO ?? installedDistros()[0] ?? "humble";
  // Humble's own bridge is built for an older Gazebo.
  const install = (humble: string) =>
    distro === "humble"
      ? `With Gazebo's apt source added: sudo apt install ${humble}`
      : `sudo apt install ros-${distro}-ros-gz`;
  const { stdout } = spawnSync("gz", ["sim", "--versions"], { encoding: "utf8", timeout: 60_000 });
  const [version] = (stdout as string | null)?.match(/^\d+\.\d+\.\d+/m) ?? [];
  const lack = version ? `\`gz sim\` is ${version}, and Harmonic is 8` : "there is no `gz sim`";
  const bridge = prefixOf("ros_gz_bridge");
  return [
    version?.startsWith(HARMONIC) ? found("Gazebo", version) : missing("Gazebo", lack, install("gz-harmonic")),
    bridge === undefined
      ? missing("bridge", "ros_gz_bridge is not installed, or not sourced", install("ros-humble-ros-gzharmonic"))
      : found("bridge", bridge),
  ];
}
