/** PX4 or ArduPilot Copter through MAVROS, which converts to east, north and up, and repeats nothing for us. */
import { combineLatest, EMPTY, filter, map, merge, type Observable, share } from "rxjs";
import { type Quaternion, yawOf } from "../../geometry/frames.js";
import { fromEarthCentred, type LatLon } from "../../geometry/geodesy.js";
import { STILL } from "../../geometry/shapes.js";
import type { Interfaces } from "../../language/fleet/messages.js";
import type { Point } from "../../model/fleet.js";
import type { BatteryReading } from "../../motion/driver.js";
import { need, optional } from "../needs.js";
import { LATEST, type Qos, RELIABLE, type Service, type Topic } from "../node.js";
import { AutopilotDriver } from "./autopilot-driver.js";
import { standBy } from "./autopilot-standby.js";
import { type Autopilot, COMMAND, type FlightState, FORCE_DISARM } from "./autopilot.js";
import { batteryNeeds, batteryReadings, chosenPose, type DriverContext, poseNeeds, type StackOf } from "./context.js";
import { Estimator, SPHERE_M } from "./estimator.js";
import { BEHIND, type Firmware, HEALTH, parameterChecks, parameterNames, readiness } from "./mavros-readiness.js";
import { IGNORE, isRival, type PositionTarget, SETPOINT_QUEUE, SetpointSender } from "./mavros-setpoints.js";
import { ignore, serviceClient } from "./motion.js";
import { failedCheck, type StatusEvent } from "./px4-events.js";
import { stackMs } from "./stack-time.js";
import { poll } from "./watch.js";

const MODES = {
  px4: { guided: "OFFBOARD", landing: "AUTO.LAND", holding: "AUTO.LOITER", manual: "POSCTL" },
  ardupilot: { guided: "GUIDED", landing: "LAND", holding: "BRAKE", manual: "LOITER" },
};
const QUEUED: Qos = { depth: 20, reliable: false };
const ON_GROUND = 1;
/** Of MAVLink's MAV_STATE. The second is also PX4's kill switch. */
const FAILSAFE_STATES = [5, 8];
const MESSAGE = { heartbeat: 0, status: 1, attitude: 30, position: 32, origin: 49, battery: 147, landed: 245 };
/** What is asked for, in hertz. ArduPilot sends little unasked, and PX4's Normal link sends its position at 1 Hz. */
const STREAMS: Record<Firmware, Partial<Record<keyof typeof MESSAGE, number>>> = {
  px4: { position: 30, landed: 5 },
  ardupilot: { position: 20, attitude: 20, heartbeat: 10, landed: 10, status: 2, battery: 1 },
};
const POLL_MS = 200;
/** Slower than this, the autopilot has not been asked for its streams, or has forgotten in a reboot. */
const SLOWEST_POSE_HZ = 10;
const POLLS_A_SECOND = 1000 / POLL_MS;
/** How often the parameters are read and a failing check is asked to explain itself. */
const REVIEW_S = 3;
const COMPLAINT = /^(?:PreArm|Arm|Preflight Fail|Arming denied): (?!Resolve system health)(.*\S)/;
const COMPLAINT_MS = 8000;
/** Setpoints that were held up on the way keep PX4 in Offboard for another second. */
const SETTLE_MS = { px4: 1300, ardupilot: 200 };
const ABOVE_HOME_FRAME = 3;
const CLIMB_SPEED = 2;
/** The usual ways for a program to steer. */
const RIVALS = {
  "setpoint_raw/attitude": "mavros_msgs/msg/AttitudeTarget",
  "setpoint_raw/global": "mavros_msgs/msg/GlobalPositionTarget",
  "setpoint_position/local": "geometry_msgs/msg/PoseStamped",
  "setpoint_velocity/cmd_vel": "geometry_msgs/msg/TwistStamped",
  "setpoint_velocity/cmd_vel_unstamped": "geometry_msgs/msg/Twist",
};

interface State {
  readonly connected: boolean;
  readonly armed: boolean;
  readonly mode: string;
  readonly system_status: number;
}

interface GeoPoint {
  readonly latitude: number;
  readonly longitude: number;
  readonly altitude: number;
}

function namesOf(prefix: string, interfaces: Interfaces) {
  const named = (name: string, type: string) => ({ name: prefix ? `${prefix}/${name}` : name, type });
  const topic = <Message>(name: string, type: string, qos: Qos = LATEST): Topic<Message> => ({
    ...named(name, type),
    qos,
  });
  type Pose = { pose: { position: Point; orientation: Quaternion } };
  type Values = { values: { type: number; integer_value: bigint; double_value: number }[] };
  const ifInstalled = <Message>(name: string, type: string, qos?: Qos) =>
    interfaces.typesOf("mavros_msgs")?.includes(type) ? topic<Message>(name, type, qos) : undefined;
  return {
    // Both are latched, but what was said before we listened may be of any age.
    state: topic<State>("state", "mavros_msgs/msg/State", RELIABLE),
    landed: topic<{ landed_state: number }>("extended_state", "mavros_msgs/msg/ExtendedState"),
    pose: topic<Pose>("local_position/pose", "geometry_msgs/msg/PoseStamped"),
    origin: topic<{ position: GeoPoint }>("global_position/gp_origin", "geographic_msgs/msg/GeoPointStamped"),
    health: ifInstalled<{ sensors_health: number }>("sys_status", "mavros_msgs/msg/SysStatus"),
    event: ifInstalled<StatusEvent>("status_event", "mavros_msgs/msg/StatusEvent", QUEUED),
    text: topic<{ text: string }>("statustext/recv", "mavros_msgs/msg/StatusText", QUEUED),
    battery: topic<{ location: string; percentage: number; voltage: number }>(
      "battery",
      "sensor_msgs/msg/BatteryState",
      QUEUED,
    ),
    target: topic<PositionTarget>("setpoint_raw/local", "mavros_msgs/msg/PositionTarget", SETPOINT_QUEUE),
    ping: named("setpoint_raw/get_parameters", "rcl_interfaces/srv/GetParameters"),
    rivals: Object.entries(RIVALS).map(([name, type]) => ({ ...topic(name, type), raw: true })),
    setMode: named("set_mode", "mavros_msgs/srv/SetMode"),
    // MAVROS serves one command at a time, and `cmd/command` waits up to 5 s for each to be acknowledged. This does not.
    command: named("cmd/command_int", "mavros_msgs/srv/CommandInt"),
    parameters: named("param/get_parameters", "rcl_interfaces/srv/GetParameters") as Service<object, Values>,
  };
}
type Names = ReturnType<typeof namesOf>;

function states({ node }: DriverContext, names: Names, firmware: Firmware, heartbeats$: Observable<State>) {
  const modes = MODES[firmware];
  // ArduPilot also reports a failsafe that it is set to fly on through.
  let tolerated = false;
  const timed$ = heartbeats$.pipe(map((heartbeat) => ({ ...heartbeat, atMs: stackMs() })));
  return combineLatest([timed$, node.listen({ ...names.landed, direct: true })]).pipe(
    map(([{ atMs, armed, mode: modeName, system_status }, { landed_state }]): FlightState => {
      const mode = (["guided", "landing", "holding"] as const).find((it) => modes[it] === modeName) ?? "other";
      const critical = armed && FAILSAFE_STATES.includes(system_status);
      const px4 = firmware === "px4";
      tolerated = !px4 && critical && (tolerated || mode === "guided");
      // PX4 does not say here which failsafe it is, nor which mode it would go back to.
      const failsafe =
        critical && !tolerated ? { endedBySetpoints: px4, mayEscalate: px4 && mode === "holding" } : undefined;
      const leftToSticks = px4 ? modeName === modes.manual && critical : ["LOITER", "POSHOLD"].includes(modeName);
      return {
        ...{ atMs, mode, modeName, armed, failsafe },
        inAir: armed && landed_state !== ON_GROUND,
        intendsGuided: mode === "guided" || (px4 && critical),
        hovers: mode === "guided" || mode === "holding" || leftToSticks,
      };
    }),
    share(),
  );
}

/** Up to release 2.7, the three fields hold earth-centred metres. */
function originOf({ latitude: x, longitude: y, altitude: z }: GeoPoint): LatLon & { altitudeM: number } {
  return Math.hypot(x, y, z) < 1e6 ? { latDeg: x, lonDeg: y, altitudeM: z } : fromEarthCentred({ x, y, z });
}

function locate(context: DriverContext, names: Names, firmware: Firmware, armed: () => boolean | undefined) {
  const { node, vehicle, clock } = context;
  const estimator = new Estimator(vehicle, context.origin, SPHERE_M[firmware]);
  let originAltitudeM: number | undefined;
  node.listen(names.origin).subscribe(({ position }) => {
    const { altitudeM, ...where } = originOf(position);
    estimator.refer(where);
    estimator.jumped((originAltitudeM ?? altitudeM) - altitudeM);
    originAltitudeM = altitudeM;
  });
  const poses$ = node.listen({ ...names.pose, direct: true });
  poses$.subscribe(({ pose: { position, orientation } }) => {
    const local = { ...position, yawRad: yawOf(orientation), atMs: clock.now() };
    if (armed() !== undefined && Number.isFinite(local.x + local.y + local.z + local.yawRad))
      estimator.read(local, !armed());
  });
  return { estimator, poses$ };
}

/** All of an autopilot's batteries share the topic. The one that it numbers first is the one that it flies on. */
function firstBattery({ node }: DriverContext, names: Names): Observable<BatteryReading> {
  let first = Infinity;
  return node.listen(names.battery).pipe(
    filter(({ location }) => {
      const id = Number(/^id(\d+)$/.exec(location)?.[1] ?? 0);
      return id === (first = Math.min(first, id));
    }),
    map(({ percentage, voltage }) => (percentage >= 0 ? { fraction: percentage } : { volts: voltage })),
  );
}

function connect(context: DriverContext, names: Names, firmware: Firmware): Autopilot {
  const { node, vehicle } = context;
  // A request that waited for MAVROS to appear would be acted on late.
  const sender = (service: Service<object, unknown>) => {
    const client = serviceClient(context, service);
    return (request: object) => void (client.available() && client(request).catch(ignore));
  };
  const [setMode, send] = [sender(names.setMode), sender(names.command)];
  const command = (id: number, params: object = {}) => send({ command: id, ...params });

  let heartbeat: State | undefined;
  const heartbeats$ = node.listen({ ...names.state, direct: true }).pipe(filter(({ connected }) => connected));
  let heartbeatAtMs = -Infinity;
  heartbeats$.subscribe((latest) => ([heartbeat, heartbeatAtMs] = [latest, stackMs()]));
  const { estimator, poses$ } = locate(context, names, firmware, () => heartbeat?.armed);
  const askState = () => command(COMMAND.requestMessage, { param1: MESSAGE.heartbeat });
  const setpoints = new SetpointSender(context, names, firmware);

  let health: number | undefined;
  let values: Map<string, number> | undefined;
  const complaints = new Map<string, number>();
  const complaint = () => {
    const recent = [...complaints].filter(([, atMs]) => stackMs() - atMs < COMPLAINT_MS);
    return recent.map(([text]) => text).join("; ") || undefined;
  };

  const requestStatus = () => {
    if (names.health) node.listen({ ...names.health, direct: true }).subscribe((it) => (health = it.sensors_health));
    const texts$ = node.listen(names.text).pipe(map(({ text }) => COMPLAINT.exec(text)?.[1]));
    merge(texts$, names.event ? node.listen(names.event).pipe(map(failedCheck)) : EMPTY)
      .pipe(filter(Boolean))
      .subscribe((said) => complaints.set(said, stackMs()));
    const getParameters = serviceClient(context, names.parameters);
    const readParameters = async () => {
      if (!getParameters.available()) return;
      const before = values;
      values ??= new Map();
      const asked = parameterNames(firmware);
      const answer = await getParameters({ names: asked });
      const numbers = answer.values.map(
        (it) => [undefined, undefined, Number(it.integer_value), it.double_value][it.type],
      );
      values = new Map(asked.flatMap((name, i) => (numbers[i] === undefined ? [] : [[name, numbers[i]] as const])));
      // It tells all of its plugins of each parameter that it downloads, and there are about a thousand.
      if (before && before.size < values.size) setpoints.expectBacklog();
    };
    let [polls, poses, streaming] = [0, 0, false];
    poses$.subscribe(() => poses++);
    poll(node, POLL_MS, () => {
      if (stackMs() - heartbeatAtMs > 10 * POLL_MS) return void (streaming = false);
      // PX4 will not send its heartbeat, which holds its mode, faster than once a second.
      if (firmware === "px4") askState();
      if (polls++ % POLLS_A_SECOND) return;
      if (!streaming || poses < SLOWEST_POSE_HZ) {
        for (const [name, hertz] of Object.entries(STREAMS[firmware]))
          command(COMMAND.setInterval, { param1: MESSAGE[name as keyof typeof MESSAGE], param2: 1e6 / hertz });
      }
      [streaming, poses] = [true, 0];
      // An autopilot tells its origin when that changes, in one message that may be lost.
      if (vehicle.outdoors) command(COMMAND.requestMessage, { param1: MESSAGE.origin });
      if (polls % (REVIEW_S * POLLS_A_SECOND) !== 1) return;
      readParameters().catch(ignore);
      if (!heartbeat!.armed && !((health ?? 0) & HEALTH.prearm)) command(COMMAND.runPrearmChecks);
    });
  };

  const lift = (byM: number, climbMps: number) => {
    command(COMMAND.changeSpeed, { param1: CLIMB_SPEED, param2: climbMps, param3: -1 });
    command(COMMAND.takeOff, { frame: ABOVE_HOME_FRAME, z: byM });
  };
  return {
    estimator,
    state$: states(context, names, firmware, heartbeats$),
    heard$: merge(poses$, heartbeats$),
    settleMs: SETTLE_MS[firmware],
    rivals$: merge(node.listen(names.target).pipe(filter(isRival)), ...names.rivals.map((topic) => node.listen(topic))),
    battery$: batteryReadings(context, firstBattery(context, names)),
    linkAdvice: "Check that MAVROS runs, its fcu_url and tgt_system, and the driver's prefix.",
    requestStatus,
    poll: askState,
    steer({ pose: { yawRad: yaw, ...position }, velocity, acceleration }) {
      // ArduPilot would keep a velocity for GUID_TIMEOUT after the last setpoint. It stops at a position.
      if (firmware === "ardupilot") setpoints.send(IGNORE.velocity | IGNORE.acceleration, { position, yaw });
      else setpoints.send(0, { position, velocity, acceleration_or_force: acceleration, yaw });
    },
    halt: () => setpoints.send(IGNORE.position | IGNORE.acceleration | IGNORE.yaw, { velocity: STILL }),
    select: (mode) => setMode({ custom_mode: MODES[firmware][mode] }),
    arm: (on) => command(COMMAND.arm, { param1: Number(on) }),
    kill: () => command(COMMAND.arm, { param1: 0, param2: FORCE_DISARM }),
    lift: firmware === "ardupilot" ? lift : undefined,
    refusal: complaint,
    inspect: (state) => [
      readiness(firmware, state, { health, why: complaint(), outdoors: vehicle.outdoors }),
      ...parameterChecks(firmware, values, !!((health ?? 0) & HEALTH.transmitter)),
      ...(setpoints.behind ? [BEHIND] : []),
    ],
  };
}

export const stack: StackOf<"mavros"> = (vehicle, { autopilot, prefix }, interfaces) => {
  const names = namesOf(prefix, interfaces);
  const chosen = chosenPose(vehicle);
  return {
    needs: [
      ...[names.state, names.landed, names.pose].map(need.subscribes),
      { ...need.subscribes(names.origin), optional: !vehicle.outdoors },
      ...[names.text, names.health, names.event].flatMap((topic) => (topic ? optional(need.subscribes(topic)) : [])),
      need.publishes(names.target),
      ...[names.setMode, names.command].map(need.service),
      optional(need.service(names.parameters)),
      ...(chosen ? poseNeeds(chosen) : []),
      ...batteryNeeds(vehicle, names.battery.name),
    ],
    open: (context) => new AutopilotDriver(context, connect(context, names, autopilot)),
    standBy: (context) => standBy(context, connect(context, names, autopilot)),
    standsByUntilRelieved: true,
  };
};
