/** Any vehicle that takes a velocity in its own frame and publishes odometry, as our Gazebo models do. */
import { setTimeout as sleep } from "node:timers/promises";
import { delay, filter, firstValueFrom, merge } from "rxjs";
import { groundDistanceM } from "../../geometry/shapes.js";
import type { Vehicle } from "../../model/fleet.js";
import type { Check, Driver, Fix } from "../../motion/driver.js";
import { type Velocity, velocityDriver } from "../../motion/velocity-driver.js";
import { need } from "../needs.js";
import {
  batteryNeeds,
  batteryReadings,
  chosenPose,
  type DriverContext,
  poseNeeds,
  poseTopic,
  type StackOf,
  type Stop,
  trackPose,
} from "./context.js";
import { byMuster, CMD_VEL, moves, ODOM, STANDSTILL, TWIST, TWIST_STAMPED, twistOf, TwistTopic } from "./twist.js";
import { SilenceTimer, Takeover } from "./watch.js";

const POSE = poseTopic(ODOM.name, ODOM.type);
/** Whoever has sent no velocity for this long has let go. */
const STEERING_MS = 1000;
/** A new guard listens for a pilot this long before it stops the base. */
const LISTEN_MS = 300;
/** Odometry that reads less than this has not moved since it was switched on. */
const ZERO_M = 0.02;
const STOP = { repeats: 4, everyMs: 50 };

export const stack: StackOf<"cmd_vel"> = (vehicle, { topic, stamped }) => {
  const commands = need.publishes({ ...CMD_VEL, name: topic, type: stamped ? TWIST_STAMPED : TWIST });
  return {
    needs: [
      stamped === undefined ? { ...commands, orType: TWIST_STAMPED } : commands,
      ...poseNeeds(chosenPose(vehicle) ?? POSE),
      ...batteryNeeds(vehicle),
    ],
    open: (context) => open(context, new TwistTopic(context, topic, stamped)),
    standBy: (context) => standBy(new TwistTopic(context, topic, stamped)),
  };
};

/** Stops the base, unless a person has commanded it since Muster last did. */
function standBy(base: TwistTopic): Stop {
  const ready = firstValueFrom(base.found$);
  let ours = true;
  base.heard$.subscribe((twist) => (ours = byMuster(twist) || (ours && !moves(twist))));
  const stop = async () => {
    await ready;
    for (let sent = 0; sent < STOP.repeats && ours; sent++) {
      base.send(STANDSTILL);
      await sleep(STOP.everyMs);
    }
  };
  return Object.assign(stop, { ready });
}

/** Wheel odometry counts from wherever the robot was switched on, and the fence would be wrong by that much. */
function inspectOdometry(vehicle: Vehicle, fix: Fix | undefined): Check[] {
  const { frame, start, shape } = vehicle;
  if (!fix || chosenPose(vehicle) || groundDistanceM(fix, frame.origin) > ZERO_M) return [];
  const offM = groundDistanceM(fix, start);
  const advice = "If it counts from where the robot was switched on, add `frame: { origin: start }`";
  const detail = `it reads zero, which is ${offM.toFixed(1)} m from the robot's start. ${advice}`;
  return offM > shape.marginM ? [{ what: "odometry", verdict: "failed", detail }] : [];
}

function open(context: DriverContext, base: TwistTopic): Driver {
  const { node, vehicle, clock } = context;
  const takeover = new Takeover();
  let last: Velocity | undefined;
  let driven = false;

  const others$ = base.heard$.pipe(filter((twist) => !byMuster(twist)));
  const steering$ = merge(others$, base.joystick$).pipe(filter(moves));
  const steered = new SilenceTimer(node, steering$);
  steering$.subscribe(() => takeover.commanded("somebody else is sending it velocities"));
  others$.subscribe((twist) => {
    if (last && moves(twistOf(last)) && !moves(twist)) takeover.commanded("somebody else has told it to stop");
  });
  // A base with no timeout of its own may still be obeying a process that was killed.
  base.found$.pipe(delay(LISTEN_MS)).subscribe(() => last ?? (takeover.taken || base.send(STANDSTILL)));

  const driver = velocityDriver(vehicle, clock, {
    pose: trackPose(context, POSE, vehicle.frame),
    battery$: batteryReadings(context),
    pilot$: takeover.pilot$,
    command(velocity) {
      takeover.resume();
      driven ||= moves(twistOf(velocity));
      base.send((last = velocity));
    },
  });
  const release = driver.release.bind(driver);
  return Object.assign(driver, {
    release(to: "call" | "nobody") {
      release(to);
      if (to === "call") takeover.lend();
    },
    inspect: () => inspectOdometry(vehicle, driven ? undefined : driver.pose()),
    takeBack: () => takeover.takeBack(steered.ms < STEERING_MS && "somebody is still sending it velocities"),
  });
}
