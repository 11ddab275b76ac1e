/** A vehicle's model: Muster's own, or a lab's from an SDF, URDF or xacro file. */
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { type XmlElement, XmlText } from "@rgrove/parse-xml";
import { packagePath } from "../../installation.js";
import { childrenOf } from "../../language/maps/xml.js";
import type { Vehicle } from "../../model/fleet.js";
import { SITE_FRAME } from "../../record/format.js";
import { RosUnavailable } from "../ament.js";
import { CMD_VEL } from "../drivers/twist.js";
import type { Expand } from "./fleet.js";
import { modelName } from "./names.js";
import { append, descendantsOf, parseSdf, remove, system, tags } from "./sdf.js";
import { fitSensors } from "./sensors.js";
import { gazeboTopic, TRUTH_IN_GAZEBO } from "./topics.js";
import { wire } from "./wiring.js";

export interface Workshop {
  /** That of the fleet file. */
  readonly folder: string;
  expand(vehicle: Vehicle): Expand;
  /** Writes a file among the launch's own, and gives its path. */
  save(name: string, text: string): string;
  warn(text: string): void;
}

export function readSource(path: string, what: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    throw new RosUnavailable(`Cannot read ${what}: ${(error as Error).message}`);
  }
}

function convert(path: string, program: string, ...args: string[]): string {
  const { error, status, stdout, stderr } = spawnSync(program, args, { encoding: "utf8", maxBuffer: Infinity });
  if (error) throw new RosUnavailable(`${path} needs the program \`${program}\`, which cannot be run.`);
  if (status !== 0) throw new RosUnavailable(`\`${program}\` cannot read ${path}:\n${stderr.trim() || stdout.trim()}`);
  return stdout;
}

/** Gives the root of its file, and the `<model>` in that. */
export function loadModel(vehicle: Vehicle, shop: Workshop): [root: XmlElement, model: XmlElement] {
  const written = vehicle.gazebo?.model;
  const { file, args } =
    written && "file" in written ? written : { file: packagePath("sim", "models", `${vehicle.kind}.sdf`), args: {} };
  const [path, expand] = [resolve(shop.folder, file), shop.expand(vehicle)];
  let text = readSource(path, `the model of ${vehicle.name}`);
  const words = Object.entries(args).map(([name, value]) => `${name}:=${expand(String(value))}`);
  text = path.endsWith(".xacro") ? convert(path, "xacro", path, ...words) : expand(text);
  let root = parseSdf(text, path);
  if (root.name === "robot")
    root = parseSdf(convert(path, "gz", "sdf", "-p", shop.save(`models/${modelName(vehicle)}.urdf`, text)), path);
  const [model] = childrenOf(root, "model");
  if (!model) throw new RosUnavailable(`${path} has no <model>, and is no URDF <robot>.`);
  // The model is written anew elsewhere, and must still find the meshes beside it.
  for (const element of descendantsOf(model).filter(({ name }) => /^uri$|_map$/.test(name))) {
    const beside = resolve(dirname(path), element.text.trim());
    if (existsSync(beside)) element.children = [new XmlText(beside)];
  }
  return [root, model];
}

export const truthSystem = (model: string, frame = SITE_FRAME, base = `${model}/base_link`): string =>
  system("OdometryPublisher", {
    dimensions: 3,
    odom_topic: gazeboTopic(model, TRUTH_IN_GAZEBO),
    odom_covariance_topic: gazeboTopic(model, `${TRUTH_IN_GAZEBO}/covariance`),
    tf_topic: gazeboTopic(model, `${TRUTH_IN_GAZEBO}/pose`),
    odom_publish_frequency: 20,
    odom_frame: frame,
    robot_base_frame: base,
  });

/** Takes away its weight, its body and its motors, so that it goes wherever it is told. */
export function makePuppet(model: XmlElement, name: string): void {
  remove(model, "plugin");
  for (const link of childrenOf(model, "link")) {
    for (const part of ["collision", "gravity"]) remove(link, part);
    append(link, tags({ gravity: false }));
  }
  append(model, system("VelocityControl", { topic: gazeboTopic(name, CMD_VEL.name) }));
}

/** Puts a `<model>` or an `<include>` at the vehicle's start. The height that it already has lifts it off the ground. */
export function place(model: XmlElement, { start }: Vehicle, onGround: boolean): string {
  const liftM = Number(childrenOf(model, "pose")[0]?.text.trim().split(/\s+/)[2] ?? 0);
  remove(model, "pose");
  return tags({ pose: [start.x, start.y, liftM + (onGround ? start.z : 0), 0, 0, start.yawRad] });
}

export function equip(model: XmlElement, vehicle: Vehicle, shop: Workshop): void {
  const [name, { driver, gazebo }] = [modelName(vehicle), vehicle];
  if (gazebo?.ownPhysics && model.name === "include")
    throw new RosUnavailable(`An <include> cannot follow ${vehicle.name}'s own physics. Name its file as "model".`);
  for (const fault of wire(model, vehicle, shop.expand(vehicle))) shop.warn(fault);
  if (gazebo?.ownPhysics) makePuppet(model, name);
  if (!fitSensors(model, vehicle))
    throw new RosUnavailable(
      `${vehicle.name}'s model has no <link> of its own for a sensor. Name its file as "model".`,
    );
  append(model, gazebo?.tfRoot ? truthSystem(name, "odom", baseFrame(driver)) : truthSystem(name));
}

export const baseFrame = (driver: Vehicle["driver"]): string => ("base" in driver ? driver.base : "base_link");
