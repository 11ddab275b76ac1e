/** The command lines of a lab's own nodes and launch files. */
import { existsSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import type { Vehicle } from "../../model/fleet.js";
import type { OwnProcess } from "../../model/gazebo.js";
import { prefixOf, RosUnavailable } from "../ament.js";
import { token } from "../graph.js";
import type { Workshop } from "./models.js";

export interface Started {
  readonly name: string;
  readonly words: readonly string[];
  /** That which it gets if the launch is killed. `ros2 launch` ends its own processes only on SIGINT. */
  readonly signal: "INT" | "TERM";
}

function wordsOf(process: OwnProcess, vehicle: Vehicle, shop: Workshop): string[] {
  const expand = shop.expand(vehicle);
  if (process.kind === "run") return process.words.map(expand);
  const { kind, name, package: pack, settings } = process;
  const refuse = (cause: string) => new RosUnavailable(`Cannot start ${name} for ${vehicle.name}: ${cause}.`);
  const prefix = pack && prefixOf(pack);
  if (pack && !prefix) throw refuse(`the package ${pack} is not installed, or not sourced`);
  const assignments = (values: object) => Object.entries(values).map(([key, value]) => expand(`${key}:=${value}`));
  if (kind === "launch" && pack) return ["ros2", "launch", pack, name, ...assignments(settings)];
  const path = prefix ? join(prefix, "lib", pack, name) : resolve(shop.folder, name);
  if (!existsSync(path)) throw refuse(`there is no ${path}`);
  if (kind === "launch") return ["ros2", "launch", path, ...assignments(settings)];
  const parameters = assignments({ use_sim_time: !vehicle.gazebo!.ownPhysics, ...settings });
  const ros = ["--ros-args", "-r", `__ns:=${vehicle.namespace}`, ...parameters.flatMap((each) => ["-p", each])];
  return [...(!pack && path.endsWith(".py") ? ["python3"] : []), path, ...ros];
}

export function processesOf(vehicle: Vehicle, shop: Workshop): Started[] {
  return (vehicle.gazebo?.processes ?? []).map((process) => ({
    name: `${basename(process.kind === "run" ? process.words[0]! : process.name).split(".")[0]}_${token(vehicle.name)}`,
    words: wordsOf(process, vehicle, shop),
    signal: process.kind === "launch" ? "INT" : "TERM",
  }));
}
