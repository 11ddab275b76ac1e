/** A vehicle's `model` and `gazebo`, with their defaults. */
import type { Sensor, Vehicle } from "../../model/fleet.js";
import {
  type BridgedTopic,
  GAZEBO_TYPES,
  type GazeboCamera,
  type GazeboLidar,
  type GazeboVehicle,
  type OwnProcess,
  VARIABLE,
  VARIABLES,
} from "../../model/gazebo.js";
import { listOf, quote } from "../../model/names.js";
import { didYouMean } from "../diagnostics.js";
import type { WrittenVehicle } from "./file.js";
import type { Spot } from "./site.js";

type Written = NonNullable<WrittenVehicle["gazebo"]>;
type Kind = Vehicle["kind"];

export interface GazeboSettings {
  readonly model: WrittenVehicle["model"];
  readonly gazebo: Written;
  /** Where `model`, or a key of `gazebo`, is given. */
  spotOf(key: "model" | keyof Written): Spot;
}

const DEGREE = Math.PI / 180;
const MODEL_FILE = /\.(sdf|urdf|xacro)$/;

/** Small and slow by default, since without a GPU every pixel costs processor time. */
function cameraOf(written: Exclude<Written["camera"], boolean> = {}, kind: Kind): GazeboCamera {
  const down = kind === "drone";
  const [width, height] = written.pixels ?? (down ? [96, 96] : [128, 96]);
  return {
    width,
    height,
    fovRad: written.fov ?? (down ? 130 : 90) * DEGREE,
    pitchRad: written.pitch ?? (down ? 90 : 15) * DEGREE,
    rateHz: written.rate ?? 4,
    at: written.at ?? (down ? [0.12, 0, 0.02] : [0.29, 0, 0.5]),
  };
}

function lidarOf(written: Exclude<Written["lidar"], boolean> = {}, kind: Kind): GazeboLidar {
  const { samples = 90, fov: fovRad = Math.PI, range: rangeM = 8, rate: rateHz = 5 } = written;
  // On its nose a rover's lidar is low enough to see other rovers, but cannot look behind.
  const onTop = kind === "drone" || fovRad > Math.PI + DEGREE;
  return { samples, fovRad, rangeM, rateHz, at: written.at ?? (onTop ? [0, 0, 0.3] : [0.29, 0, 0.18]) };
}

function bridgeOf(written: Written["bridge"] = [], spot: Spot): BridgedTopic[] {
  return written.flatMap(({ topic, type, gazebo_topic, gazebo_type = GAZEBO_TYPES[type], to, record }, index) => {
    if (gazebo_type === undefined)
      return spot.in(index).error("missing-key", `This needs the "gazebo_type" that goes with ${type}.`) ?? [];
    const gazeboTopic = gazebo_topic ?? (topic.startsWith("/") ? topic : `/model/$name/${topic}`);
    return { topic, type, gazeboTopic, gazeboType: gazebo_type, to, recorded: record && to === "ros" };
  });
}

function processOf(written: NonNullable<Written["nodes"]>[number]): OwnProcess {
  const { run, node, launch, parameters, args } = written;
  if (run) return { kind: "run", words: run.map(String) };
  const settings = parameters ?? args ?? {};
  return { kind: node ? "node" : "launch", name: (node ?? launch)!, package: written.package, settings };
}

function modelOf(written: WrittenVehicle["model"], spot: Spot): GazeboVehicle["model"] {
  if (written === undefined) return undefined;
  if (typeof written !== "string" && "in_world" in written) return { inWorld: written.in_world };
  const { file, args = {} } = typeof written === "string" ? { file: written } : written;
  if (!MODEL_FILE.test(file)) spot.error("bad-value", "A model's file ends in .sdf, .urdf or .xacro.");
  return { file, args };
}

function checkVariables(written: unknown, spot: Spot): void {
  if (typeof written === "object" && written !== null) {
    for (const [key, part] of Object.entries(written))
      checkVariables(part, spot.in(Array.isArray(written) ? Number(key) : key));
  }
  for (const [, name] of typeof written === "string" ? written.matchAll(VARIABLE) : []) {
    if (name === "$" || VARIABLES.some((known) => known === name)) continue;
    const advice = didYouMean(
      name!,
      VARIABLES,
      `There are ${listOf(VARIABLES, "and", Infinity)}. $$ is a dollar sign.`,
    );
    spot.error("bad-value", `${quote(`$${name}`)} stands for nothing.`, advice);
  }
}

/** Nothing for a vehicle that is Muster's plain model. */
export function gazeboOf(
  { model, gazebo, spotOf }: GazeboSettings,
  { kind, driver }: Pick<Vehicle, "kind" | "driver">,
  sensors: readonly Sensor[],
): GazeboVehicle | undefined {
  const carried = <Key extends "camera" | "lidar" | "imu" | "gnss">(key: Key) => {
    const written = gazebo[key] ?? sensors.some(({ by }) => by === key);
    if (written === false && sensors.some(({ by }) => by === key))
      spotOf(key).error("bad-value", `One of its sensors goes by the ${key}.`);
    return written === false ? undefined : ((written === true ? {} : written) as Exclude<Written[Key], boolean>);
  };
  const [camera, lidar, imu, gnss] = [carried("camera"), carried("lidar"), carried("imu"), carried("gnss")];
  if (model === undefined && Object.keys(gazebo).length === 0 && !camera && !lidar) return undefined;

  const { battery, own_physics: ownPhysics = false, keep_driver: keepsDriver = ownPhysics } = gazebo;
  if (kind === "station" && (model !== undefined || camera || lidar || imu || gnss || battery))
    spotOf("model").error("wrong-vehicle", "A station has no model in Gazebo, and none of its sensors.");
  if (ownPhysics && !keepsDriver) spotOf("own_physics").error("bad-value", "Only a stack that is kept has physics.");
  if (keepsDriver && ["simulated", "none"].includes(driver.name)) {
    const spot = spotOf(gazebo.keep_driver ? "keep_driver" : "own_physics");
    spot.error("bad-value", "This vehicle has no real driver to keep.", 'Name its "driver".');
  }
  for (const [key, written] of [["model", model] as const, ["bridge", gazebo.bridge], ["nodes", gazebo.nodes]] as const)
    checkVariables(written, spotOf(key));
  const { tf = keepsDriver && !ownPhysics && driver.name === "nav2" ? "map" : "none" } = gazebo;
  return {
    model: modelOf(model, spotOf("model")),
    camera: camera && cameraOf(camera, kind),
    lidar: lidar && lidarOf(lidar, kind),
    imu: imu && { rateHz: imu.rate ?? 50 },
    gnss: gnss && { rateHz: gnss.rate ?? 5 },
    battery,
    bridge: bridgeOf(gazebo.bridge, spotOf("bridge")),
    processes: gazebo.nodes?.map(processOf) ?? [],
    keepsDriver,
    ownPhysics,
    tfRoot: tf === "none" ? undefined : tf,
  };
}
