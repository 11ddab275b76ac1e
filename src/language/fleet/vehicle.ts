/** One vehicle, from its own settings, its type's, the fleet's and the defaults. */
import { FULL } from "../../model/battery.js";
import { type DriverSettings, traitsOf } from "../../model/drivers.js";
import type { Area, Bounds, Camera, Lanes, Place, Pose, Vehicle } from "../../model/fleet.js";
import { listOf, quote } from "../../model/names.js";
import type { Performer } from "./arguments.js";
import { defaultsFor } from "./defaults.js";
import { fenceOf } from "./fences.js";
import type { WrittenVehicle } from "./file.js";
import { gazeboOf } from "./gazebo.js";
import { monitorOf, sensorsOf } from "./monitors.js";
import type { Site, Spot } from "./site.js";
import { solidsFor } from "./solids.js";

/** Settings as written in one spot. Their areas are worked out once, however many vehicles share them. */
export interface Layer {
  readonly written: WrittenVehicle;
  readonly spot: Spot;
  readonly fence?: Area;
  readonly keepOut: readonly Area[];
}

export function layerOf(written: WrittenVehicle, spot: Spot, site: Site): Layer {
  const fence = written.fence === undefined ? undefined : site.solid(written.fence, spot.in("fence"), "fence", true);
  const keepOut = (written.keep_out ?? []).flatMap(
    (area, index) =>
      site.solid(area, spot.in("keep_out", index), `on line ${lineOf(spot.in("keep_out", index))}`) ?? [],
  );
  return { written, spot, fence, keepOut };
}

const lineOf = ({ span }: Spot) => span.source.position(span.start).line;

/** The fleet's, the type's and the vehicle's own. */
export class Layers {
  constructor(readonly all: readonly Layer[]) {}

  get own(): Layer {
    return this.all.at(-1)!;
  }

  giving(key: keyof WrittenVehicle): Layer | undefined {
    return this.all.findLast(({ written }) => written[key] !== undefined);
  }

  get<Key extends keyof WrittenVehicle>(key: Key): WrittenVehicle[Key] {
    return this.giving(key)?.written[key];
  }

  spotOf(key: keyof WrittenVehicle): Spot {
    return this.giving(key)?.spot.in(key) ?? this.own.spot;
  }

  /** Where one key of a group is last given. */
  spotIn(group: "limits" | "battery" | "gazebo", key: string): Spot | undefined {
    return this.all.findLast(({ written }) => key in (written[group] ?? {}))?.spot.in(group, key);
  }

  merged<Key extends "shape" | "limits" | "battery" | "pose" | "frame" | "lost_link" | "gazebo">(key: Key) {
    return Object.assign({}, ...this.all.map(({ written }) => written[key])) as NonNullable<WrittenVehicle[Key]>;
  }

  entries<Key extends "actions" | "monitors">(key: Key) {
    type Value = NonNullable<WrittenVehicle[Key]> extends Map<string, infer Each> ? Each : never;
    const found = new Map<string, { written: Value; spot: Spot }>();
    for (const { written, spot } of this.all) {
      for (const [name, value] of written[key] ?? [])
        found.set(name, { written: value as Value, spot: spot.in(key, name) });
    }
    return found;
  }
}

const METRES_PER = { m: 1, cm: 0.01, mm: 0.001 };
const HIGHEST_M = 120;

function identify(name: string, layers: Layers): { kind: Vehicle["kind"]; driver: DriverSettings } | undefined {
  const [kind, driver] = [layers.get("kind"), layers.get("driver")];
  const implied = driver && traitsOf(driver).kind;
  if (kind && implied && kind !== implied) {
    return layers
      .spotOf("kind")
      .error("wrong-vehicle", `The ${driver.name} driver is for a ${implied}, not a ${kind}.`);
  }
  const stays = !driver && layers.get("home") === undefined && layers.get("start") === undefined;
  const known = kind ?? implied ?? (stays ? "station" : undefined);
  if (!known) return layers.own.spot.error("missing-key", `${quote(name)} needs a "kind": drone or rover.`);
  return { kind: known, driver: driver ?? { name: known === "station" ? "none" : "simulated" } };
}

const poseOf = ({ x, y, z = 0, yawRad = 0 }: Omit<Place, "name">): Pose => ({ x, y, z, yawRad });

/** ROS allows only plain letters, digits and "_". */
const namespaceOf = (name: string) =>
  name
    .normalize("NFD")
    .replace(/\p{M}/gu, "")
    .replace(/\W/gu, (sign) => (sign === "-" ? "_" : `u${sign.codePointAt(0)!.toString(16)}`));

export function compileVehicle(name: string, layers: Layers, site: Site): Performer | undefined {
  const identity = identify(name, layers);
  if (!identity) return undefined;
  const { kind, driver } = identity;
  const located = (key: "home" | "start") => {
    const written = layers.get(key);
    return written === undefined ? undefined : site.place(written, layers.spotOf(key));
  };
  const [homePlace, startPlace] = [located("home"), located("start")];
  const somewhere = homePlace ?? startPlace ?? (kind === "station" ? { x: 0, y: 0 } : undefined);
  if (!somewhere) {
    if (layers.giving("home") || layers.giving("start")) return undefined;
    return layers.own.spot.error("missing-key", `${quote(name)} needs a "home", such as [0, 0].`);
  }
  const [home, start] = [poseOf(somewhere), poseOf(startPlace ?? somewhere)];
  const { autopilot = false, ownAvoidance = false, tfTopic = "/tf" } = traitsOf(driver);
  const outdoors = layers.get("outdoors") ?? autopilot;
  const usual = defaultsFor(kind, driver, outdoors);
  const [shape, limits, battery] = [layers.merged("shape"), layers.merged("limits"), layers.merged("battery")];
  const [pose, frame, lostLink] = [layers.merged("pose"), layers.merged("frame"), layers.merged("lost_link")];
  const tf = layers.all.findLast(({ written }) => written.pose?.tf ?? written.pose?.topic)?.written.pose?.tf;
  if (lostLink.then === "land" && kind !== "drone") {
    layers.spotOf("lost_link").error("wrong-vehicle", `${quote(name)} is a ${kind}, and cannot land.`);
  }
  if (outdoors && autopilot && !site.origin) {
    const advice = 'Add origin: { lat, lon }, or "outdoors: false" if it flies by motion capture.';
    layers.spotOf("driver").error("no-origin", "An autopilot outdoors needs the fleet's origin.", advice);
  }
  const frameOrigin =
    frame.origin === "start" ? start : frame.origin && site.place(frame.origin, layers.spotOf("frame").in("origin"));
  const sensors = sensorsOf(layers.get("sensors"));
  const body = {
    radiusM: shape.radius ?? usual.shape.radiusM,
    heightM: shape.height ?? usual.shape.heightM,
    downwashM: shape.downwash ?? usual.shape.downwashM,
    marginM: shape.margin ?? usual.shape.marginM,
  };
  const spotOf = (key: string) => layers.spotIn("gazebo", key) ?? layers.spotOf("model");
  const gazebo = gazeboOf({ model: layers.get("model"), gazebo: layers.merged("gazebo"), spotOf }, identity, sensors);
  return {
    name,
    kind,
    driver,
    namespace: `/${(layers.get("namespace") ?? namespaceOf(name)).replace(/^\//, "")}`,
    host: layers.get("host"),
    arms: layers.get("arms"),
    rosDomain: layers.get("domain"),
    start,
    home,
    outdoors,
    cruiseM: kind === "drone" ? (layers.get("cruise") ?? home.z + usual.cruiseM) : home.z,
    shape: body,
    limits: {
      speedMps: limits.speed ?? usual.limits.speedMps,
      climbMps: limits.climb ?? usual.limits.climbMps,
      accelerationMps2: limits.acceleration ?? usual.limits.accelerationMps2,
      turnRadps: limits.turn ?? usual.limits.turnRadps,
    },
    bounds: boundsOf({ name, kind, home, start, shape: body }, layers, site),
    ...(layers.giving("camera") && { camera: cameraOf(layers.get("camera")!) }),
    ownAvoidance,
    battery: {
      lastsMs: battery.lasts ?? usual.battery.lastsMs,
      reserve: battery.reserve ?? 0.2,
      volts: battery.volts ?? usual.battery.volts,
      topic: battery.topic,
      charge: battery.charge ?? 1,
      enough: battery.enough ?? FULL,
      rechargeMs: battery.recharge,
      chargers: [],
      dock: battery.dock,
      undock: battery.undock,
      standbyMs: battery.standby,
      capacityWh: battery.capacity,
    },
    pose: {
      topic:
        pose.topic && !tf
          ? { name: pose.topic, type: pose.type ?? "geometry_msgs/msg/PoseStamped", field: pose.field ?? [] }
          : undefined,
      tf: tf && { ...tf, topic: tf.topic ?? tfTopic },
      timeoutMs: pose.timeout ?? usual.poseTimeoutMs,
    },
    frame: {
      origin: poseOf(frameOrigin || { x: 0, y: 0 }),
      axes: frame.axes ?? "enu",
      metresPerUnit: METRES_PER[frame.unit ?? "m"],
    },
    lostLink: {
      holdMs: lostLink.hold ?? (outdoors ? 10_000 : 5000),
      then: lostLink.then ?? (kind !== "drone" ? "hold" : outdoors ? "return" : "land"),
    },
    idleMs: layers.get("idle") ?? 10_000,
    monitors: [...layers.entries("monitors")].flatMap(
      ([event, { written, spot }]) => monitorOf(event, written, spot, sensors) ?? [],
    ),
    sensors,
    recorded: layers.get("record") ?? [],
    ...(gazebo && { gazebo }),
  };
}

function cameraOf({ trigger, fov, sensor, focal_length }: NonNullable<WrittenVehicle["camera"]>): Camera {
  const [across, along] = fov?.map((rad) => 2 * Math.tan(rad / 2)) ?? sensor?.map((m) => m / focal_length!) ?? [];
  return { trigger, footprint: across && along ? { across, along } : undefined };
}

function boundsOf(vehicle: Parameters<typeof solidsFor>[0], layers: Layers, site: Site): Bounds {
  const { kind, home, shape } = vehicle;
  const solids = solidsFor(vehicle, site.shapes);
  const lanes = kind === "rover" ? lanesOf(layers, site) : undefined;
  return site.shared({
    fence: fenceOf(layers.giving("fence")?.fence, kind, home, site),
    ceilingM: kind === "drone" ? (layers.get("ceiling") ?? HIGHEST_M) : Infinity,
    keepOut: [...new Set([...site.exclusions, ...layers.all.flatMap(({ keepOut }) => keepOut)])],
    ...(site.walls.length > 0 && { walls: site.walls }),
    ...(solids.length > 0 && { solids, ...(kind === "drone" && { body: shape }) }),
    ...(lanes && { lanes }),
  });
}

function lanesOf(layers: Layers, site: Site): Lanes | undefined {
  const [graph, graphs] = [layers.get("lanes"), [...site.graphs.keys()].sort((a, b) => a - b)];
  if (graph === "none") return undefined;
  const lanes = site.lanesOf(graph ?? graphs[0] ?? 0);
  if (lanes || graph === undefined || site.incomplete) return lanes;
  const advice = graphs.length > 0 ? `They have ${listOf(graphs.map(String))}.` : "They have no lanes at all.";
  return layers.spotOf("lanes").error("unknown-graph", `The maps have no graph ${graph}.`, advice);
}
