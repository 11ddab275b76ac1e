/** PX4 by its own DDS topics. It counts north, east and down, and delivers nothing reliably. */
import { combineLatest, filter, map, startWith } from "rxjs";
import type { Interfaces } from "../../language/fleet/messages.js";
import type { Frame, Point } from "../../language/fleet/model.js";
import { Unable } from "../../vehicles/driver.js";
import { fromSite, SITE, toSite } from "../../language/fleet/frames.js";
import { need, requireInstalled } from "../needs.js";
import { LATEST, type Qos, type Topic } from "../node.js";
import { type Autopilot, AutopilotDriver, type FlightState, FORCE_DISARM, heard, type Mode } from "./autopilot.js";
import { batteryNeeds, batteryReadings, chosenPose, type DriverContext, poseNeeds, type StackOf } from "./context.js";
import { Estimator, SPHERE_M } from "./estimator.js";
import { inTime } from "./motion.js";

interface LocalPosition extends Point {
  readonly xy_valid: boolean;
  readonly z_valid: boolean;
  readonly xy_global: boolean;
  readonly heading: number;
  readonly ref_lat: number;
  readonly ref_lon: number;
  readonly delta_z: number;
  readonly z_reset_counter: number;
}

const NED: Frame = { ...SITE, axes: "ned" };
const QUEUED: Qos = { depth: 10, reliable: false };
/** A zero would be obeyed. */
const UNSET = [NaN, NaN, NaN];
const ARMED = 2;
const COMMAND = { setMode: 176, arm: 400 };
/** Denied, unsupported and failed. */
const REFUSALS = [2, 3, 4];
const ACK_MS = 500;
/** Each mode's `nav_state`, and the main mode and sub-mode that select it. */
const MODES = {
  guided: { state: 14, select: [6, 0] },
  landing: { state: 18, select: [4, 6] },
  holding: { state: 4, select: [4, 3] },
} as const;
/** What a landing becomes when the position is lost. */
const DESCEND = 12;

/** From release 1.16, a topic's name carries its message's version. */
function topicsOf(interfaces: Interfaces, user: string) {
  const topic = <Message>(path: string, message: string, qos = LATEST): Topic<Message> => {
    const type = `px4_msgs/msg/${message}`;
    const version = requireInstalled(type, interfaces, user)[0]!.constants.get("MESSAGE_VERSION");
    return { name: `fmu/${path}${version ? `_v${Number(version)}` : ""}`, type, qos };
  };
  const states = [...requireInstalled("px4_msgs/msg/VehicleStatus", interfaces, user)[0]!.constants];
  return {
    status: topic<{ arming_state: number; nav_state: number }>("out/vehicle_status", "VehicleStatus"),
    position: topic<LocalPosition>("out/vehicle_local_position", "VehicleLocalPosition"),
    landed: topic<{ landed: boolean }>("out/vehicle_land_detected", "VehicleLandDetected"),
    ack: topic<{ command: number; result: number }>("out/vehicle_command_ack", "VehicleCommandAck", QUEUED),
    battery: topic<{ connected: boolean; remaining: number }>("out/battery_status", "BatteryStatus"),
    heartbeat: topic<object>("in/offboard_control_mode", "OffboardControlMode"),
    setpoint: topic<object>("in/trajectory_setpoint", "TrajectorySetpoint"),
    command: topic<object>("in/vehicle_command", "VehicleCommand", QUEUED),
    modeName: (state: number) =>
      states.find(([name, value]) => name.startsWith("NAVIGATION_STATE_") && value === state)?.[0].slice(17) ??
      `mode ${state}`,
  };
}

function modeOf(navState: number): Mode {
  if (navState === DESCEND) return "landing";
  return (Object.keys(MODES) as (keyof typeof MODES)[]).find((mode) => MODES[mode].state === navState) ?? "other";
}

function connect(context: DriverContext, topics: ReturnType<typeof topicsOf>, system: number): Autopilot {
  const { node, vehicle, clock } = context;
  const estimator = new Estimator(vehicle, context.origin, SPHERE_M.px4);
  const [heartbeats, setpoints, commands] = [topics.heartbeat, topics.setpoint, topics.command].map((topic) =>
    node.publisher(topic),
  );
  const status$ = heard(node.listen(topics.status));
  const landed$ = node.listen(topics.landed).pipe(startWith(undefined));
  let state: FlightState | undefined;
  const state$ = combineLatest([status$, landed$]).pipe(
    map(([status, detector]) => {
      if (!status) return (state = undefined);
      const armed = status.arming_state === ARMED;
      const [mode, modeName] = [modeOf(status.nav_state), topics.modeName(status.nav_state)];
      return (state = { mode, modeName, armed, inAir: armed && !detector?.landed });
    }),
  );

  let resets: number | undefined;
  node.listen({ ...topics.position, direct: true }).subscribe((local) => {
    if (local.z_reset_counter !== (resets ?? local.z_reset_counter)) estimator.jumped(-local.delta_z);
    resets = local.z_reset_counter;
    estimator.refer(local.xy_global ? { latDeg: local.ref_lat, lonDeg: local.ref_lon } : undefined);
    const { x, y, z, heading } = local;
    if (!local.xy_valid || !local.z_valid || !Number.isFinite(x + y + z + heading) || !state) return;
    estimator.read({ ...toSite(NED, { x, y, z, yawRad: heading }), atMs: clock.now() }, !state.armed);
  });

  const results = new Map<number, number>();
  node.listen(topics.ack).subscribe(({ command, result }) => results.set(command, result));
  // A timestamp of zero stands for the time of arrival, so the two clocks need not agree.
  const command = async (id: number, [param1, param2 = 0, param3 = 0]: number[], what: string, signal: AbortSignal) => {
    results.delete(id);
    const address = { target_system: system, target_component: 1, source_system: system, source_component: 191 };
    commands!.publish({ command: id, param1, param2, param3, ...address, from_external: true });
    await inTime(ACK_MS, () => results.has(id), signal);
    if (REFUSALS.includes(results.get(id) ?? 0)) throw new Unable(`PX4 refused to ${what}`);
  };

  const charge$ = node.listen(topics.battery).pipe(
    filter(({ connected, remaining }) => connected && remaining >= 0),
    map(({ remaining }) => ({ fraction: remaining })),
  );
  return {
    estimator,
    state$,
    battery$: batteryReadings(context, charge$),
    steer(pose, velocity) {
      heartbeats!.publish({ position: true });
      // In any other mode PX4 would mix our setpoints with its own.
      if (state?.mode !== "guided") return;
      const [at, speed] = [fromSite(NED, pose), fromSite(NED, { ...velocity, yawRad: 0 })];
      const [position, pace] = [at, speed].map(({ x, y, z }) => [x, y, z]);
      setpoints!.publish({ position, velocity: pace, acceleration: UNSET, jerk: UNSET, yaw: at.yawRad, yawspeed: NaN });
    },
    select: (mode, signal) => command(COMMAND.setMode, [1, ...MODES[mode].select], "change mode", signal),
    arm: (on, signal) => command(COMMAND.arm, [Number(on)], on ? "arm" : "disarm", signal),
    kill: (signal) => command(COMMAND.arm, [0, FORCE_DISARM], "disarm", signal),
  };
}

export const px4: StackOf<"px4"> = (vehicle, { system }, interfaces) => {
  const topics = topicsOf(interfaces, vehicle.name);
  const chosen = chosenPose(vehicle);
  return {
    needs: [
      ...[topics.status, topics.position, topics.landed, topics.ack].map(need.subscribes),
      ...[topics.heartbeat, topics.setpoint, topics.command].map(need.publishes),
      ...(chosen ? poseNeeds(chosen) : []),
      ...batteryNeeds(vehicle, need.subscribes(topics.battery)),
    ],
    open: (context) => new AutopilotDriver(context, connect(context, topics, system)),
  };
};
