/** PX4 by its own DDS topics. It counts north, east and down, and delivers nothing reliably. */
import { combineLatest, filter, map, share, startWith, throttleTime } from "rxjs";
import { fromSite, SITE, toSite } from "../../geometry/frames.js";
import type { Interfaces } from "../../language/fleet/messages.js";
import type { Frame, Point } from "../../model/fleet.js";
import type { Check } from "../../motion/driver.js";
import { need, optional, requireInstalled } from "../needs.js";
import { LATEST, type Qos, type Topic } from "../node.js";
import { AutopilotDriver } from "./autopilot-driver.js";
import { standBy } from "./autopilot-standby.js";
import { type Autopilot, COMMAND, type FlightState, FORCE_DISARM, type Mode } from "./autopilot.js";
import { batteryNeeds, batteryReadings, chosenPose, type DriverContext, poseNeeds, type StackOf } from "./context.js";
import { Estimator, SPHERE_M } from "./estimator.js";
import { failsafeCause, type FailsafeFlags, modeIsUnready, px4Readiness, whyUnready } from "./px4-readiness.js";
import { stackMs } from "./stack-time.js";

interface LocalPosition extends Point {
  readonly timestamp: bigint;
  readonly xy_valid: boolean;
  readonly z_valid: boolean;
  readonly xy_global: boolean;
  readonly heading: number;
  readonly ref_lat: number;
  readonly ref_lon: number;
  readonly delta_z: number;
  readonly z_reset_counter: number;
}

interface Status {
  readonly arming_state: number;
  readonly nav_state: number;
  readonly nav_state_user_intention: number;
  readonly failsafe: boolean;
  readonly takeoff_time: bigint;
  readonly system_id: number;
  readonly pre_flight_checks_pass: boolean;
}

const NED: Frame = { ...SITE, axes: "ned" };
const QUEUED: Qos = { depth: 10, reliable: false };
/** A zero would be obeyed. */
const UNSET = [NaN, NaN, NaN];
const ARMED = 2;
const NAV_STATE = { position: 2, hold: 4, descend: 12, offboard: 14, land: 18 };
const MODES: Record<number, Mode> = {
  [NAV_STATE.offboard]: "guided",
  [NAV_STATE.hold]: "holding",
  [NAV_STATE.land]: "landing",
  [NAV_STATE.descend]: "landing",
};
/** The main mode and the sub-mode. */
const SELECT = { guided: [6, 0], landing: [4, 6], holding: [4, 3], manual: [3, 0] };
const SETTLE_MS = 200;
/** PX4 repeats its failsafe flags sooner than this, and waits longer than this for a setpoint. */
const FLAGS_MS = 800;
const STICKS_MS = 200;

/** From release 1.16, a topic's name carries its message's version. */
function topicsOf(interfaces: Interfaces, user: string) {
  const topic = <Message>(path: string, message: string, qos = LATEST): Topic<Message> => {
    const type = `px4_msgs/msg/${message}`;
    const version = requireInstalled(type, interfaces, user)[0]!.constants.get("MESSAGE_VERSION");
    return { name: `fmu/${path}${version ? `_v${Number(version)}` : ""}`, type, qos, direct: path.startsWith("out") };
  };
  const states = [...requireInstalled("px4_msgs/msg/VehicleStatus", interfaces, user)[0]!.constants];
  return {
    status: topic<Status>("out/vehicle_status", "VehicleStatus", QUEUED),
    position: topic<LocalPosition>("out/vehicle_local_position", "VehicleLocalPosition"),
    flags: topic<FailsafeFlags>("out/failsafe_flags", "FailsafeFlags"),
    landed: topic<{ landed: boolean }>("out/vehicle_land_detected", "VehicleLandDetected"),
    sticks: topic<{ valid: boolean; sticks_moving: boolean }>("out/manual_control_setpoint", "ManualControlSetpoint"),
    battery: topic<{ connected: boolean; remaining: number }>("out/battery_status", "BatteryStatus"),
    heartbeat: topic<{ timestamp: bigint; position: boolean }>("in/offboard_control_mode", "OffboardControlMode"),
    setpoint: topic<object>("in/trajectory_setpoint", "TrajectorySetpoint"),
    command: topic<object>("in/vehicle_command", "VehicleCommand", QUEUED),
    modeName: (state: number) =>
      states.find(([name, value]) => name.startsWith("NAVIGATION_STATE_") && value === state)?.[0].slice(17) ??
      `mode ${state}`,
  };
}

function stateOf(status: Status, landed: boolean | undefined, flags: FailsafeFlags | undefined) {
  const armed = status.arming_state === ARMED;
  const mode = MODES[status.nav_state] ?? "other";
  const intendsGuided = status.nav_state_user_intention === NAV_STATE.offboard;
  const failsafe = {
    cause: flags && failsafeCause(intendsGuided ? flags : { ...flags, offboard_control_signal_lost: false }),
    // Under any other failsafe the stream must go on, or PX4 would add its offboard-loss action to that.
    endedBySetpoints: intendsGuided && (flags?.offboard_control_signal_lost ?? true) === true,
    mayEscalate: mode === "holding",
  };
  return {
    mode,
    armed,
    // Before release 1.16 PX4 does not publish its land detector.
    inAir: armed && (landed === undefined ? status.takeoff_time > 0 : !landed),
    failsafe: armed && status.failsafe ? failsafe : undefined,
    intendsGuided,
    hovers: mode === "holding" || mode === "guided" || (status.nav_state === NAV_STATE.position && intendsGuided),
  };
}

function connect(context: DriverContext, topics: ReturnType<typeof topicsOf>, system: number): Autopilot {
  const { node, vehicle, clock } = context;
  const estimator = new Estimator(vehicle, context.origin, SPHERE_M.px4);
  const heartbeats = node.publisher(topics.heartbeat);
  const [setpoints, commands] = [node.publisher(topics.setpoint), node.publisher(topics.command)];

  let status: Status | undefined;
  let flags: FailsafeFlags | undefined;
  let flagsAtMs = -Infinity;
  node.listen(topics.flags).subscribe((latest) => ([flags, flagsAtMs] = [latest, stackMs()]));
  const status$ = node.listen(topics.status).pipe(map((latest) => ({ latest, atMs: stackMs() })));
  const state$ = combineLatest([status$, node.listen(topics.landed).pipe(startWith(undefined))]).pipe(
    map(([{ latest, atMs }, detector]): FlightState => {
      status = latest;
      // After a gap its status can come first, and flags from before the gap would say that it still has our setpoints.
      const recent = atMs - flagsAtMs < FLAGS_MS ? flags : undefined;
      return { atMs, modeName: topics.modeName(latest.nav_state), ...stateOf(latest, detector?.landed, recent) };
    }),
    share(),
  );

  let resets: number | undefined;
  let timestamp = 0n;
  const position$ = node.listen(topics.position);
  position$.subscribe((local) => {
    ({ timestamp } = local);
    if (local.z_reset_counter !== (resets ?? local.z_reset_counter)) estimator.jumped(-local.delta_z);
    resets = local.z_reset_counter;
    estimator.refer(local.xy_global ? { latDeg: local.ref_lat, lonDeg: local.ref_lon } : undefined);
    const { x, y, z, heading } = local;
    if (!local.xy_valid || !local.z_valid || !Number.isFinite(x + y + z + heading) || !status) return;
    const fix = { ...toSite(NED, { x, y, z, yawRad: heading }), atMs: clock.now() };
    estimator.read(fix, status.arming_state !== ARMED);
  });

  let stamps: bigint[] = [];
  const send = (position: number[], velocity: number[], acceleration: number[], yaw: number) => {
    // It carries PX4's own latest time, so one that is held up on the way cannot end a failsafe when it arrives.
    heartbeats.publish({ timestamp, position: true });
    stamps = [...stamps.slice(-20), timestamp];
    // In any other mode PX4 would mix our setpoints with its own.
    if (status?.nav_state !== NAV_STATE.offboard) return;
    setpoints.publish({ position, velocity, acceleration, jerk: UNSET, yaw, yawspeed: NaN });
  };
  const ned = (point: Point) => {
    const { x, y, z } = fromSite(NED, { ...point, yawRad: 0 });
    return [x, y, z];
  };
  // A timestamp of zero stands for the time of arrival, so the two clocks need not agree.
  const command = (id: number, [param1, param2 = 0, param3 = 0]: number[]) => {
    const address = { target_system: system, target_component: 1, source_system: system, source_component: 191 };
    commands.publish({ command: id, param1, param2, param3, ...address, from_external: true });
  };
  const misaddressed = () =>
    status && status.system_id !== system
      ? `its MAV_SYS_ID is ${status.system_id}, and the fleet file has system: ${system}. Set the driver's system to ${status.system_id}`
      : undefined;

  const charge$ = node.listen(topics.battery).pipe(
    filter(({ connected, remaining }) => connected && remaining >= 0),
    map(({ remaining }) => ({ fraction: remaining })),
  );
  return {
    estimator,
    state$,
    heard$: position$,
    settleMs: SETTLE_MS,
    rivals$: node.listen(topics.heartbeat).pipe(filter((heartbeat) => !stamps.includes(heartbeat.timestamp))),
    sticks$: node.listen(topics.sticks).pipe(
      filter(({ valid, sticks_moving }) => valid && sticks_moving),
      throttleTime(STICKS_MS),
    ),
    battery$: batteryReadings(context, charge$),
    linkAdvice: "Check the Micro XRCE-DDS Agent, the namespace, and that px4_msgs matches the firmware.",
    steer: ({ pose, velocity, acceleration }) =>
      send(ned(pose), ned(velocity), ned(acceleration), fromSite(NED, pose).yawRad),
    halt: () => send(UNSET, [0, 0, 0], UNSET, NaN),
    select: (mode) => command(COMMAND.setMode, [1, ...SELECT[mode]]),
    arm: (on) => command(COMMAND.arm, [Number(on)]),
    kill: () => command(COMMAND.arm, [0, FORCE_DISARM]),
    refusal: () => misaddressed() ?? (status?.pre_flight_checks_pass ? undefined : whyUnready(flags ?? {})),
    inspect({ armed, modeName }): Check[] {
      const wrong = misaddressed();
      const onlyThisMode = modeIsUnready(flags ?? {}, status!.nav_state, vehicle.outdoors);
      const unread =
        "PX4 does not send these over DDS. Check that COM_OBL_RC_ACT is Hold, Return or Land, " +
        "that COM_LOW_BAT_ACT is Return or Land, and that COM_OF_LOSS_T is 1 or more";
      return [
        wrong
          ? { what: "autopilot", verdict: "failed", detail: wrong }
          : px4Readiness(armed || status!.pre_flight_checks_pass, onlyThisMode, modeName, whyUnready(flags ?? {})),
        { what: "failsafe settings", verdict: "warning", detail: unread },
      ];
    },
  };
}

export const stack: StackOf<"px4"> = (vehicle, { system }, interfaces) => {
  const topics = topicsOf(interfaces, vehicle.name);
  const chosen = chosenPose(vehicle);
  return {
    needs: [
      ...[topics.status, topics.position].map(need.subscribes),
      ...[topics.flags, topics.landed, topics.sticks].map(need.subscribes).map(optional),
      ...[topics.heartbeat, topics.setpoint, topics.command].map(need.publishes),
      ...(chosen ? poseNeeds(chosen) : []),
      ...batteryNeeds(vehicle, need.subscribes(topics.battery)),
    ],
    open: (context) => new AutopilotDriver(context, connect(context, topics, system)),
    standBy: (context) => standBy(context, connect(context, topics, system)),
    standsByUntilRelieved: true,
  };
};
