/** Fits Gazebo's own sensors to a model. */
import type { XmlElement } from "@rgrove/parse-xml";
import { childrenOf } from "../../language/maps/xml.js";
import type { Battery, Vehicle } from "../../model/fleet.js";
import type { Mount } from "../../model/gazebo.js";
import { vehicleFrame } from "../../record/markers.js";
import { CONTACTS } from "../contacts.js";
import { modelName } from "./names.js";
import { append, system, tags } from "./sdf.js";
import { VISIBILITY } from "./things.js";
import { CAMERA_INFO, gazeboTopic, GNSS, IMAGE, IMU, SCAN } from "./topics.js";

const ALL_VISIBLE = 0xffffffff;
/** What a vehicle stands on. A contact sensor there would publish at every step of the physics. */
const BEARS_WEIGHT = /wheel|t[iy]re|cast[eo]r|foot|feet|leg|skid|track/i;
const CELL = { fullV: 12.6, sagV: 2.1, capacityAh: 5 };

export interface Mounting {
  readonly frame: string;
  readonly at: Mount;
  readonly pitchRad: number;
}

type Carried = "camera" | "lidar" | "imu" | "gnss";

export function mountingsOf({ name, gazebo }: Vehicle): Map<Carried, Mounting> {
  const mountings = new Map<Carried, Mounting>();
  for (const sensor of ["camera", "lidar", "imu", "gnss"] as const) {
    const settings = gazebo?.[sensor];
    if (!settings) continue;
    const { at = [0, 0, 0], pitchRad = 0 } = settings as Partial<Mounting>;
    mountings.set(sensor, { frame: `${vehicleFrame(name)}/${sensor}`, at, pitchRad });
  }
  return mountings;
}

function sensorsOf(vehicle: Vehicle): string[] {
  const { camera, lidar, imu, gnss } = vehicle.gazebo ?? {};
  const mountings = mountingsOf(vehicle);
  const topicOf = ({ name }: { name: string }) => gazeboTopic(modelName(vehicle), name);
  const sensor = (name: Carried, type: string, topic: { name: string }, rateHz: number, own: object = {}) => {
    const { frame, at, pitchRad } = mountings.get(name)!;
    const pose = `<pose relative_to="__model__">${[...at, 0, pitchRad, 0].join(" ")}</pose>`;
    const common = tags({ topic: topicOf(topic), update_rate: rateHz, gz_frame_id: frame });
    return `<sensor name="muster_${name}" type="${type}">${pose}${common}${tags(own)}</sensor>`;
  };
  return [
    camera &&
      sensor("camera", "camera", IMAGE, camera.rateHz, {
        camera: {
          horizontal_fov: camera.fovRad,
          image: { width: camera.width, height: camera.height, format: "R8G8B8", anti_aliasing: 0 },
          clip: { near: 0.1, far: 200 },
          camera_info_topic: topicOf(CAMERA_INFO),
          optical_frame_id: `${mountings.get("camera")!.frame}_optical`,
          visibility_mask: ALL_VISIBLE - VISIBILITY.marker,
        },
      }),
    lidar &&
      sensor("lidar", "gpu_lidar", SCAN, lidar.rateHz, {
        lidar: {
          scan: { horizontal: { samples: lidar.samples, min_angle: -lidar.fovRad / 2, max_angle: lidar.fovRad / 2 } },
          range: { min: 0.08, max: lidar.rangeM },
          visibility_mask: ALL_VISIBLE - VISIBILITY.marker - VISIBILITY.picture,
        },
      }),
    imu && sensor("imu", "imu", IMU, imu.rateHz),
    gnss && sensor("gnss", "navsat", GNSS, gnss.rateHz),
  ].filter((each) => each !== undefined);
}

/** It drains at one rate from the model's first motion on. */
function batteryOf({ charge, lastsMs }: Battery): string {
  const { fullV, sagV, capacityAh } = CELL;
  const settings = {
    battery_name: "main",
    voltage: fullV,
    open_circuit_voltage_constant_coef: fullV,
    open_circuit_voltage_linear_coef: -sagV,
    capacity: capacityAh,
    initial_charge: charge * capacityAh,
    power_load: ((fullV - sagV / 2) * capacityAh * 3_600_000) / lastsMs,
    fix_issue_225: true,
  };
  return system("LinearBatteryPlugin", settings, "gz-sim-linearbatteryplugin-system");
}

function fitContactSensor(link: XmlElement, topic: string): void {
  const collisions = childrenOf(link, "collision")
    .map(({ attributes }) => attributes.name ?? "")
    .filter((name) => !BEARS_WEIGHT.test(`${link.attributes.name} ${name}`));
  const watched = collisions.map((collision) => tags({ collision })).join("");
  if (watched)
    append(
      link,
      `<sensor name="muster_contact" type="contact"><contact>${watched}${tags({ topic })}</contact></sensor>`,
    );
}

/** False if it has no link of its own on which to mount a sensor that the fleet asks for. */
export function fitSensors(model: XmlElement, vehicle: Vehicle): boolean {
  const [links, sensors] = [childrenOf(model, "link"), sensorsOf(vehicle)];
  for (const link of links) fitContactSensor(link, gazeboTopic(modelName(vehicle), CONTACTS.name));
  if (vehicle.gazebo?.battery) append(model, batteryOf(vehicle.battery));
  const body = links.find(({ attributes }) => attributes.name === model.attributes.canonical_link) ?? links[0];
  if (body) append(body, ...sensors);
  return body !== undefined || sensors.length === 0;
}
