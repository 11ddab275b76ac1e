/** PX4 or ArduPilot Copter through MAVROS, which converts to east, north and up, and repeats nothing for us. */
import { setTimeout as sleep } from "node:timers/promises";
import { combineLatest, map, startWith } from "rxjs";
import type { Point } from "../../language/fleet/model.js";
import { Unable } from "../../vehicles/driver.js";
import { type Quaternion, yawOf } from "../../language/fleet/frames.js";
import { need } from "../needs.js";
import { LATCHED, LATEST, type Qos, type Topic } from "../node.js";
import { type Autopilot, AutopilotDriver, FORCE_DISARM, type FlightState, heard, type Mode } from "./autopilot.js";
import { batteryNeeds, batteryReadings, chosenPose, type DriverContext, poseNeeds, type StackOf } from "./context.js";
import { Estimator, SPHERE_M } from "./estimator.js";
import { ignore, serviceClient } from "./motion.js";

type Firmware = keyof typeof MODES;

const MODES = {
  px4: { guided: "OFFBOARD", landing: "AUTO.LAND", holding: "AUTO.LOITER" },
  ardupilot: { guided: "GUIDED", landing: "LAND", holding: "BRAKE" },
};
const ON_GROUND = 1;
const COMMAND = { takeOff: 22, arm: 400, setInterval: 511, requestMessage: 512 };
const GLOBAL_ORIGIN = 49;
/** ArduPilot sends little unasked. By MAVLink id, in hertz: position, attitude, landed state and two for the battery. */
const STREAMS = [
  [32, 20],
  [30, 20],
  [245, 4],
  [1, 1],
  [147, 1],
] as const;
const ASK_MS = 1000;
/** Position, velocity and yaw in the local frame, with no acceleration and no turn rate. */
const TARGET = { coordinate_frame: 1, type_mask: 64 | 128 | 256 | 2048 };

function namesOf(prefix: string) {
  const named = (name: string, type: string) => ({ name: prefix ? `${prefix}/${name}` : name, type });
  const topic = <Message>(name: string, type: string, qos: Qos): Topic<Message> => ({ ...named(name, type), qos });
  type Pose = { pose: { position: Point; orientation: Quaternion } };
  type Origin = { position: { latitude: number; longitude: number; altitude: number } };
  return {
    state: topic<{ connected: boolean; armed: boolean; mode: string }>("state", "mavros_msgs/msg/State", LATCHED),
    landed: topic<{ landed_state: number }>("extended_state", "mavros_msgs/msg/ExtendedState", LATCHED),
    pose: topic<Pose>("local_position/pose", "geometry_msgs/msg/PoseStamped", LATEST),
    // Only recent releases latch it, and it is asked for anyway.
    origin: topic<Origin>("global_position/gp_origin", "geographic_msgs/msg/GeoPointStamped", LATEST),
    target: topic<object>("setpoint_raw/local", "mavros_msgs/msg/PositionTarget", LATEST),
    setMode: named("set_mode", "mavros_msgs/srv/SetMode"),
    command: named("cmd/command", "mavros_msgs/srv/CommandLong"),
    battery: named("battery", "").name,
  };
}

function connect(context: DriverContext, names: ReturnType<typeof namesOf>, firmware: Firmware): Autopilot {
  const { node, vehicle, clock } = context;
  const modes = MODES[firmware];
  const estimator = new Estimator(vehicle, context.origin, SPHERE_M[firmware]);
  const targets = node.publisher(names.target);
  const setMode = serviceClient(context, names.setMode);
  const send = serviceClient<{ success: boolean }>(context, names.command);
  const command = async (id: number, params: object, what: string, signal: AbortSignal) => {
    const { success } = await send({ command: id, ...params }, signal);
    if (!success) throw new Unable(`its autopilot refused to ${what}`);
  };

  let state: FlightState | undefined;
  const landed$ = node.listen(names.landed).pipe(startWith(undefined));
  const state$ = combineLatest([heard(node.listen(names.state)), landed$]).pipe(
    map(([status, detector]) => {
      if (!status?.connected) return (state = undefined);
      const { armed, mode: modeName } = status;
      const mode = (Object.keys(modes) as Mode[]).find((it) => Reflect.get(modes, it) === modeName) ?? "other";
      return (state = { mode, modeName, armed, inAir: armed && detector?.landed_state !== ON_GROUND });
    }),
  );

  let originAltitudeM: number | undefined;
  let posedAtMs = -Infinity;
  node.listen(names.origin).subscribe(({ position: { latitude, longitude, altitude } }) => {
    estimator.refer({ latDeg: latitude, lonDeg: longitude });
    estimator.jumped((originAltitudeM ?? altitude) - altitude);
    originAltitudeM = altitude;
  });
  node.listen({ ...names.pose, direct: true }).subscribe(({ pose: { position, orientation } }) => {
    const local = { ...position, yawRad: yawOf(orientation), atMs: (posedAtMs = clock.now()) };
    if (state && Number.isFinite(local.x + local.y + local.z + local.yawRad)) estimator.read(local, !state.armed);
  });

  // An autopilot tells its origin when that changes, in one message that may be lost, and forgets our wishes on a reboot.
  const keepAsking = async () => {
    for (let streaming = false; ; await sleep(ASK_MS, undefined, { signal: node.closed })) {
      streaming &&= !!state && clock.now() - posedAtMs < ASK_MS;
      if (!state) continue;
      const ask = (id: number, params: object) => command(id, params, "", node.closed).catch(ignore);
      if (vehicle.outdoors) await ask(COMMAND.requestMessage, { param1: GLOBAL_ORIGIN });
      if (firmware !== "ardupilot" || streaming) continue;
      for (const [id, hertz] of STREAMS) await ask(COMMAND.setInterval, { param1: id, param2: 1e6 / hertz });
      streaming = true;
    }
  };
  keepAsking().catch(ignore);

  return {
    estimator,
    state$,
    battery$: batteryReadings(context, names.battery),
    steer: ({ yawRad, ...position }, velocity) => targets.publish({ ...TARGET, position, velocity, yaw: yawRad }),
    // Its answer only means that the request has left.
    select: async (mode, signal) => void (await setMode({ custom_mode: modes[mode] }, signal)),
    arm: (on, signal) => command(COMMAND.arm, { param1: Number(on) }, on ? "arm" : "disarm", signal),
    kill: (signal) => command(COMMAND.arm, { param1: 0, param2: FORCE_DISARM }, "disarm", signal),
    lift:
      firmware === "ardupilot"
        ? (byM, signal) => command(COMMAND.takeOff, { param7: byM }, "take off", signal)
        : undefined,
  };
}

export const mavros: StackOf<"mavros"> = (vehicle, { autopilot, prefix }) => {
  const names = namesOf(prefix);
  const chosen = chosenPose(vehicle);
  return {
    needs: [
      ...[names.state, names.landed, names.pose].map(need.subscribes),
      { ...need.subscribes(names.origin), optional: !vehicle.outdoors },
      need.publishes(names.target),
      ...[names.setMode, names.command].map(need.service),
      ...(chosen ? poseNeeds(chosen) : []),
      ...batteryNeeds(vehicle, names.battery),
    ],
    open: (context) => new AutopilotDriver(context, connect(context, names, autopilot)),
  };
};
