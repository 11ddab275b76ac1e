/** The transforms that a robot's own drivers would publish. */
import type { Quaternion } from "../../geometry/frames.js";
import type { Fleet, Point, Vehicle } from "../../model/fleet.js";
import { vehicleFrame } from "../../record/markers.js";
import { stampOf, within } from "../graph.js";
import { LATCHED, RELIABLE, type RosNode } from "../node.js";
import { modelled } from "./fleet.js";
import { baseFrame } from "./models.js";
import { mountingsOf } from "./sensors.js";
import { handlesOf } from "./topics.js";
import { truthOn } from "./truth.js";

const TF = { name: "tf", type: "tf2_msgs/msg/TFMessage", qos: RELIABLE, direct: true };
const TF_STATIC = { ...TF, name: "tf_static", qos: LATCHED };
const NOWHERE: Point = { x: 0, y: 0, z: 0 };
/** An image's axes are right, down and ahead. */
const OPTICAL: Quaternion = { x: -0.5, y: 0.5, z: -0.5, w: 0.5 };

function link(parent: string, child: string, translation = NOWHERE, rotation = { ...NOWHERE, w: 1 }, stampMs = 0) {
  const header = { stamp: stampOf(stampMs), frame_id: parent };
  return { header, child_frame_id: child, transform: { translation, rotation } };
}

function sensorLinks(vehicle: Vehicle, body: string): object[] {
  return [...mountingsOf(vehicle)].flatMap(([sensor, { frame, at, pitchRad }]) => {
    const rotation = { x: 0, y: Math.sin(pitchRad / 2), z: 0, w: Math.cos(pitchRad / 2) };
    const mounted = link(body, frame, { x: at[0], y: at[1], z: at[2] }, rotation);
    return sensor === "camera" ? [mounted, link(frame, `${frame}_optical`, NOWHERE, OPTICAL)] : mounted;
  });
}

/** Its odometry has no drift, so `odom` is the site's frame. */
function publishOwnTree(node: RosNode, vehicle: Vehicle): void {
  const { driver, namespace, gazebo } = vehicle;
  const base = baseFrame(driver);
  const located = gazebo!.tfRoot === "map" ? [link("frame" in driver ? driver.frame : "map", "odom")] : [];
  node.publisher(within(namespace, TF_STATIC)).publish({ transforms: [...located, ...sensorLinks(vehicle, base)] });
  const moving = node.publisher(within(namespace, TF));
  truthOn(node, handlesOf(vehicle).truth).subscribe(({ position, orientation, stampMs }) =>
    moving.publish({ transforms: [link("odom", base, position, orientation, stampMs)] }),
  );
}

export function publishFrames(node: RosNode, fleet: Fleet): void {
  const vehicles = modelled(fleet);
  for (const vehicle of vehicles) if (vehicle.gazebo?.tfRoot) publishOwnTree(node, vehicle);
  // A frame has one parent, and a vehicle with no namespace has its own tree on these very topics.
  const shared = vehicles.filter(({ gazebo, namespace }) => !gazebo?.tfRoot || namespace !== "/");
  const transforms = shared.flatMap((vehicle) => sensorLinks(vehicle, vehicleFrame(vehicle.name)));
  if (transforms.length > 0) node.publisher(within("/", TF_STATIC)).publish({ transforms });
}
