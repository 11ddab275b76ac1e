/** Any vehicle that takes a velocity in its own frame and publishes odometry, as our Gazebo models do. */
import type { Vehicle } from "../../language/fleet/model.js";
import type { Driver } from "../../vehicles/driver.js";
import { type Velocity, velocityDriver } from "../../vehicles/velocity-driver.js";
import { stampOf } from "../graph.js";
import { need } from "../needs.js";
import { type Topic, discovered } from "../node.js";
import { ODOMETRY_TYPE } from "../odometry.js";
import {
  batteryNeeds,
  batteryReadings,
  chosenPose,
  type DriverContext,
  poseNeeds,
  poseTopic,
  type Stack,
  trackPose,
} from "./context.js";

/** Reliable, since bases subscribe so, and because the last command is the one that stops the vehicle. */
export const CMD_VEL: Topic<object> = {
  name: "cmd_vel",
  type: "geometry_msgs/msg/Twist",
  qos: { depth: 1, reliable: true },
};
export const ODOM = { name: "odom", type: ODOMETRY_TYPE };

export const STANDSTILL: Velocity = { forwardMps: 0, leftMps: 0, upMps: 0, turnRadps: 0 };
export const twistOf = ({ forwardMps, leftMps, upMps, turnRadps }: Velocity) => ({
  linear: { x: forwardMps, y: leftMps, z: upMps },
  angular: { x: 0, y: 0, z: turnRadps },
});

const POSE = poseTopic(ODOM.name, ODOM.type);

export function cmdVel(vehicle: Vehicle, { topic = CMD_VEL.name, stamped = false } = {}): Stack {
  const commands = { ...CMD_VEL, name: topic, type: CMD_VEL.type + (stamped ? "Stamped" : "") };
  return {
    needs: [need.publishes(commands), ...poseNeeds(chosenPose(vehicle) ?? POSE), ...batteryNeeds(vehicle)],
    open: (context) => open(context, commands, stamped),
  };
}

function open(context: DriverContext, commands: Topic<object>, stamped: boolean): Driver {
  const { node, vehicle, clock } = context;
  const publisher = node.publisher(commands);
  let commanded = false;
  const command = (velocity: Velocity) => {
    commanded = true;
    const twist = twistOf(velocity);
    publisher.publish(stamped ? { header: { stamp: stampOf(clock.now()), frame_id: "base_link" }, twist } : twist);
  };
  // A base with no timeout of its own may still be obeying a process that was killed.
  discovered(() => publisher.subscribers() > 0, node.closed, 200).then(
    () => commanded || command(STANDSTILL),
    () => undefined,
  );
  return velocityDriver(vehicle, clock, {
    pose: trackPose(context, POSE, vehicle.frame),
    battery$: batteryReadings(context),
    command,
  });
}
