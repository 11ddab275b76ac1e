/** Records where one vehicle is and what it is doing, in messages that RViz and Foxglove show as they are. */
import { quaternionOf } from "../geometry/frames.js";
import type { GuardStatus } from "../guard/guard.js";
import type { Point, Pose, Vehicle } from "../model/fleet.js";
import { SITE_FRAME, type TopicKind } from "./format.js";
import { vehicleFrame } from "./markers.js";
import type { Publish, Recorder } from "./recorder.js";
import type { Stamp } from "./ros/names.js";

export const SAMPLE_MS = 200;
/** A battery is recorded each time that it has changed by this much. */
const BATTERY_STEP = 0.001;
const UNKNOWN_BATTERY = { voltage: NaN, temperature: NaN, current: NaN, charge: NaN, capacity: NaN };

const headerOf = (stamp: Stamp) => ({ stamp, frame_id: SITE_FRAME });

/** From the site's frame to the vehicle's. */
export const transformOf = (vehicle: string, { x, y, z, yawRad }: Pose, stamp: Stamp): object => ({
  header: headerOf(stamp),
  child_frame_id: vehicleFrame(vehicle),
  transform: { translation: { x, y, z }, rotation: quaternionOf(yawRad) },
});

export class VehicleRecorder {
  private readonly publish: Record<Extract<TopicKind, "pose" | "tf" | "battery" | "path" | "progress">, Publish>;
  private battery = Infinity;
  private progress = "";
  private route: readonly Point[] = [];
  private fixMs: number | undefined;

  constructor(
    recorder: Recorder,
    private readonly vehicle: Vehicle,
  ) {
    const topic = (kind: TopicKind) => recorder.topic(kind, vehicle.name);
    this.publish = {
      pose: topic("pose"),
      tf: topic("tf"),
      battery: topic("battery"),
      path: topic("path"),
      progress: topic("progress"),
    };
  }

  /** Records whatever is new in it. */
  status({ pose, battery, duty, goal, airborne, unfit }: GuardStatus, route: readonly Point[] = []): void {
    this.path(route);
    if (pose && pose.atMs !== this.fixMs) this.pose(pose);
    this.fixMs = pose?.atMs;
    if (battery !== undefined && Math.abs(battery - this.battery) >= BATTERY_STEP) {
      this.battery = battery;
      const known = { ...UNKNOWN_BATTERY, design_capacity: NaN, percentage: battery, present: true };
      this.publish.battery((stamp) => ({ header: headerOf(stamp), ...known }));
    }
    const progress = [duty, goal?.id, airborne, unfit].join();
    if (progress === this.progress) return;
    this.progress = progress;
    this.publish.progress((stamp) => ({ ...goal, stamp, duty, airborne, unfit }));
  }

  pose(pose: Pose): void {
    const { x, y, z, yawRad } = pose;
    const [position, orientation] = [{ x, y, z }, quaternionOf(yawRad)];
    this.publish.pose((stamp) => ({ header: headerOf(stamp), pose: { position, orientation } }));
    this.publish.tf((stamp) => ({ transforms: [transformOf(this.vehicle.name, pose, stamp)] }));
  }

  private path(points: readonly Point[]): void {
    if (points === this.route || points.length + this.route.length === 0) return;
    this.route = points;
    const poses = points.map((position) => ({
      header: { frame_id: SITE_FRAME },
      pose: { position, orientation: { w: 1 } },
    }));
    this.publish.path((stamp) => ({ header: headerOf(stamp), poses }));
  }
}
