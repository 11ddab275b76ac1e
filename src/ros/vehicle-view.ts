/** What a vehicle's server shows to ROS 2's own tools: its frame, its description, the site, and its health. */
import { interval, Subscription, timer } from "rxjs";
import { trespass } from "../geometry/shapes.js";
import type { GuardStatus } from "../guard/guard.js";
import type { Fleet, Vehicle } from "../model/fleet.js";
import { topicOf, TYPES } from "../record/format.js";
import { labelledSite } from "../record/markers.js";
import { transformOf } from "../record/vehicle-recorder.js";
import { DESCRIPTION, urdfOf } from "./description.js";
import { diagnosticsPublisher, DIAGNOSTICS_PERIOD_MS, type Health, LEVEL } from "./diagnostics.js";
import { stampOf } from "./graph.js";
import { LATCHED, RELIABLE, type RosNode } from "./node.js";

const TF_PERIOD_MS = 100;

interface Watched {
  readonly guard: { status(): GuardStatus };
  /** On the clock of its poses. */
  nowMs(): number;
  /** What ROS 2 calls the time now. */
  stampMs(): number;
}

function healthOf(vehicle: Vehicle, status: GuardStatus, nowMs: number): Health {
  const { duty, recharging, takenOver, goal, pose, battery } = status;
  // A guard does not look at the pose of a vehicle that is parked.
  const where = pose && trespass(vehicle, pose, 0);
  const unfit = status.unfit ?? (where && `it is ${where}`);
  const because = status.because ?? (pose || vehicle.kind === "station" ? undefined : "it has no pose");
  const isAmiss = because !== undefined || unfit !== undefined || status.aborted;
  return {
    level: (unfit !== undefined && !recharging) || takenOver ? LEVEL.error : isAmiss ? LEVEL.warn : LEVEL.ok,
    message: [duty, unfit ?? because].filter(Boolean).join(": "),
    values: {
      duty,
      action: goal?.action,
      step: goal?.step,
      battery_percent: battery === undefined ? undefined : 100 * battery,
      x_m: pose?.x,
      y_m: pose?.y,
      z_m: pose?.z,
      yaw_rad: pose?.yawRad,
      pose_age_s: pose && (nowMs - pose.atMs) / 1000,
      airborne: status.airborne,
      at_rest: status.atRest,
      paused: status.paused,
      aborted: status.aborted,
      taken_over: takenOver,
    },
  };
}

export function showVehicle(node: RosNode, fleet: Fleet, vehicle: Vehicle, watched: Watched): Subscription {
  const { guard } = watched;
  const showing = new Subscription();
  const report = diagnosticsPublisher(node, `muster: ${vehicle.name}'s vehicle`, vehicle.namespace);
  showing.add(
    timer(0, DIAGNOSTICS_PERIOD_MS).subscribe(() =>
      report(healthOf(vehicle, guard.status(), watched.nowMs()), watched.stampMs()),
    ),
  );
  if (vehicle.kind === "station") return showing;

  node.publisher(DESCRIPTION).publish({ data: urdfOf(vehicle) });
  // Each vehicle has the whole site, since it may be the only one in its ROS domain.
  const markers = { name: topicOf("markers", fleet.team), type: TYPES.markers, qos: LATCHED, direct: true };
  node.publisher(markers).publish({ markers: labelledSite(fleet, vehicle) });
  const tf = node.publisher({ name: topicOf("tf", fleet.team), type: TYPES.tf, qos: RELIABLE, direct: true });
  let lastMs: number | undefined;
  showing.add(
    interval(TF_PERIOD_MS).subscribe(() => {
      const pose = tf.subscribers() > 0 ? guard.status().pose : undefined;
      // tf2 complains of a stamp that it has had.
      if (!pose || pose.atMs === lastMs) return;
      lastMs = pose.atMs;
      const stamp = stampOf(Math.max(0, watched.stampMs() - (watched.nowMs() - pose.atMs)));
      tf.publish({ transforms: [transformOf(vehicle.name, pose, stamp)] });
    }),
  );
  return showing;
}
