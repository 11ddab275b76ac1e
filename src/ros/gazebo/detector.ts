/** Publishes the sensors that go `by` a camera or a lidar, from its images or scans and the vehicle's pose. */
import { once } from "node:events";
import { atHeight, distanceM, groundDistanceM, trespass } from "../../geometry/shapes.js";
import type { Fleet, Point, Sensor, Vehicle } from "../../model/fleet.js";
import { msOf, type Stamp, teamNamespace, within } from "../graph.js";
import { LATEST, RosNode } from "../node.js";
import { sensorPublisher } from "./equipment.js";
import { modelled } from "./fleet.js";
import { coloursOf, MIDDLE_M } from "./things.js";
import { handlesOf, IMAGE, SCAN } from "./topics.js";
import { type Truth, truthOn } from "./truth.js";
import { blobsIn, type Image, returnsOf, type Scan, sighted } from "./vision.js";

/** Two seconds of them, since a picture comes later than the pose at which it was taken. */
const POSES_KEPT = 40;
/** A return this near a wall, a zone or a teammate's body is taken for that, and one this low for the floor. */
const EXPLAINED_M = 0.2;
const FLOOR_M = 0.05;

export const isDetected = ({ by }: Sensor): boolean => by === "camera" || by === "lidar";

class Detector {
  private readonly tracks = new Map<Vehicle, Truth[]>();

  constructor(
    private readonly node: RosNode,
    private readonly fleet: Fleet,
  ) {
    const vehicles = modelled(fleet);
    const scans = vehicles.some(({ sensors }) => sensors.some(({ by }) => by === "lidar"));
    for (const vehicle of vehicles) {
      if (scans || vehicle.sensors.some(isDetected)) this.follow(vehicle);
      for (const sensor of vehicle.sensors) {
        if (sensor.by === "camera") this.look(vehicle, sensor);
        if (sensor.by === "lidar") this.scan(vehicle, sensor);
      }
    }
  }

  private follow(vehicle: Vehicle): void {
    const track: Truth[] = [];
    this.tracks.set(vehicle, track);
    truthOn(this.node, handlesOf(vehicle).truth).subscribe((pose) => track.push(pose) > POSES_KEPT && track.shift());
  }

  private poseAt(vehicle: Vehicle, stampMs: number): Truth | undefined {
    const offMs = (pose: Truth) => Math.abs(pose.stampMs - stampMs);
    return this.tracks.get(vehicle)!.toSorted((a, b) => offMs(a) - offMs(b))[0];
  }

  private read<Message>(
    vehicle: Vehicle,
    sensor: Sensor,
    topic: typeof IMAGE,
    find: (it: Message, at: Truth) => Point[],
  ) {
    const publish = sensorPublisher(this.node, vehicle, sensor);
    const { senses: kind } = sensor;
    this.node
      .listen<Message & { header: { stamp: Stamp } }>(
        within(vehicle.namespace, { ...topic, qos: LATEST, direct: true }),
      )
      .subscribe((message) => {
        const stampMs = msOf(message.header.stamp);
        const pose = this.poseAt(vehicle, stampMs);
        if (!pose) return;
        const found = find(message, pose).map((at) => ({ name: kind, kind, ...at }));
        publish({ ...pose.position, stampMs }, found);
      });
  }

  /** Things are taken to lie on level ground, as high as the vehicle's home. */
  private look(vehicle: Vehicle, sensor: Sensor): void {
    const { gazebo, home } = vehicle;
    const colour = coloursOf(this.fleet).get(sensor.senses)!;
    this.read<Image>(vehicle, sensor, IMAGE, (image, pose) =>
      blobsIn(image, colour).flatMap((blob) => {
        const at = blob.whole && sighted(gazebo!.camera!, pose, blob, home.z + MIDDLE_M);
        return at ? atHeight(at, home.z) : [];
      }),
    );
  }

  /** Gives the nearest point of whatever the vehicle could not have known of. */
  private scan(vehicle: Vehicle, sensor: Sensor): void {
    this.read<Scan>(vehicle, sensor, SCAN, (scan, pose) => {
      const bodies = [...this.tracks.keys()].map((each) => [each.shape, this.poseAt(each, pose.stampMs)] as const);
      const isNew = (at: Point) =>
        at.z > vehicle.home.z + FLOOR_M &&
        !bodies.some(([{ radiusM }, it]) => it && groundDistanceM(it.position, at) < radiusM + EXPLAINED_M) &&
        trespass(vehicle, at, EXPLAINED_M) === undefined;
      const returns = returnsOf(vehicle.gazebo!.lidar!, pose, scan);
      const nearest = returns.sort((a, b) => distanceM(a, pose.position) - distanceM(b, pose.position)).find(isNew);
      return nearest ? [nearest] : [];
    });
  }
}

export async function runDetector(fleet: Fleet, stopped: AbortSignal): Promise<void> {
  const node = await RosNode.open({ name: "detector", namespace: teamNamespace(fleet.team) });
  try {
    new Detector(node, fleet);
    if (!stopped.aborted) await once(stopped, "abort");
  } finally {
    await node.close();
  }
}
