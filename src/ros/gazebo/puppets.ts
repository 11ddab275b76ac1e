/** Steers the models that have no physics of their own: things that move, and vehicles that their stacks simulate. */
import { type Quaternion, wrapRad, yawOf } from "../../geometry/frames.js";
import { thingsAt } from "../../geometry/things.js";
import type { Fleet, Point, Vehicle } from "../../model/fleet.js";
import { turned } from "../../model/sweep.js";
import { topicOf, TYPES } from "../../record/format.js";
import { CMD_VEL, twistOf } from "../drivers/twist.js";
import { LATEST, type RosNode } from "../node.js";
import { odometry } from "../odometry.js";
import { type Handles, handlesOf, handlesOfThing } from "./topics.js";

/** A puppet trails what it follows by this long. */
const LAG_S = 0.2;

type Target = Point & { readonly yawRad?: number };

function steer(node: RosNode, { command, truth }: Handles, targetAt: (stampMs: number) => Target | undefined): void {
  const publisher = node.publisher({ ...CMD_VEL, name: command });
  odometry(node, truth).subscribe((at) => {
    const { x, y, z, yawRad = 0 } = targetAt(at.stampMs) ?? at;
    const own = turned((x - at.x) / LAG_S, (y - at.y) / LAG_S, -at.yawRad);
    const turnRadps = wrapRad(yawRad - at.yawRad) / LAG_S;
    publisher.publish(twistOf({ forwardMps: own.x, leftMps: own.y, upMps: (z - at.z) / LAG_S, turnRadps }));
  });
}

export function moveThings(node: RosNode, fleet: Fleet): void {
  for (const thing of fleet.things.filter(({ moves }) => moves))
    steer(node, handlesOfThing(fleet, thing), (stampMs) => thingsAt([thing], stampMs + 1000 * LAG_S)[0]);
}

/** Shows a vehicle where its guard takes it to be. */
export function shadow(node: RosNode, { team }: Fleet, vehicle: Vehicle): void {
  let target: Target | undefined;
  const topic = { name: topicOf("pose", team, vehicle.name), type: TYPES.pose, qos: LATEST, direct: true };
  node
    .listen<{ pose: { position: Point; orientation: Quaternion } }>(topic)
    .subscribe(({ pose }) => (target = { ...pose.position, yawRad: yawOf(pose.orientation) }));
  steer(node, handlesOf(vehicle), () => target);
}
