/** Older releases than test/stacks runs, and an estimator that takes a new origin on demand. */
import { LATCHED, point, SENSOR, type StandIn, turn, vector, type Vector } from "./craft.js";
import { FlightController } from "./flight-controller.js";

const NAV_STATES = { POSCTL: 2, "AUTO.LOITER": 4, OFFBOARD: 14, "AUTO.LAND": 18 };
const SELECTED = { "6,0": "OFFBOARD", "4,3": "AUTO.LOITER", "4,6": "AUTO.LAND" };
const swapped = ([x, y, z]): Vector => [y, x, -z];

/** PX4 on its own topics. Like release 1.15, it does not publish its land detector. It loses every third command. */
export const px4: StandIn = ({ node, craft, options: { system = 1 } }) => {
  const controller = new FlightController(craft);
  const out = (name: string, type: string) =>
    node.publisher({ name: `fmu/out/${name}`, type: `px4_msgs/msg/${type}`, qos: { ...SENSOR, latched: true } });
  const listen = (name: string, type: string, hear: (message) => void) =>
    node.listen({ name: `fmu/in/${name}`, type: `px4_msgs/msg/${type}`, qos: SENSOR }).subscribe(hear);
  const [status, position, battery] = [
    out("vehicle_status_v1", "VehicleStatus"),
    out("vehicle_local_position", "VehicleLocalPosition"),
    out("battery_status", "BatteryStatus"),
  ];
  let [told, sinceOffboard, commands] = ["", 0, 0];
  listen("offboard_control_mode", "OffboardControlMode", (mode) => mode.position && controller.heartbeat());
  listen("trajectory_setpoint", "TrajectorySetpoint", ({ position, velocity, jerk, yaw, yawspeed }) => {
    if (sinceOffboard > 20) craft.fault("a setpoint outside Offboard");
    if (![...jerk, yawspeed].every(Number.isNaN)) craft.fault("zeros in unused fields");
    const place = Number.isNaN(position[0]) ? undefined : { at: swapped(position), yaw: Math.PI / 2 - yaw };
    controller.steer(swapped(velocity), place);
  });
  listen("vehicle_command", "VehicleCommand", ({ command, param1, param2, param3, target_system, from_external }) => {
    if (target_system !== system || !from_external || commands++ % 3 === 1) return;
    if (command === 176) controller.select(SELECTED[`${param2},${param3}`]);
    else controller.arm(!!param1, param2);
  });
  return {
    pilot: (on) => controller.pilot(on),
    moveOrigin: () => controller.moveOrigin(),
    tick(count) {
      controller.tick();
      sinceOffboard = craft.mode === "OFFBOARD" ? 0 : sinceOffboard + 1;
      const { reference, zResets, hasFlown } = controller;
      position.publish({
        ...{ timestamp: BigInt(count + 1), ...point(swapped(controller.local)) },
        ...{ xy_valid: true, z_valid: true, xy_global: true, z_global: true, heading: Math.PI / 2 - craft.yaw },
        ...{ ref_lat: reference.lat, ref_lon: reference.lon, ref_alt: reference.alt },
        ...{ z_reset_counter: zResets.count, delta_z: -zResets.lastUpM },
      });
      const now = [craft.armed, craft.mode, hasFlown].join();
      if (now === told && count % 10) return;
      told = now;
      status.publish({
        ...{ arming_state: craft.armed ? 2 : 1, takeoff_time: BigInt(craft.armed && hasFlown) },
        ...{ nav_state: NAV_STATES[craft.mode], nav_state_user_intention: NAV_STATES[craft.mode] },
        ...{ system_id: system, pre_flight_checks_pass: !craft.refusing },
      });
      battery.publish({ connected: true, remaining: 0.9, voltage_cell_v: Array(14).fill(0) });
    },
  };
};

/** Earth-centred metres, on the WGS84 ellipsoid. */
function earthCentred({ lat, lon, alt }) {
  const [phi, lambda] = [lat, lon].map((degrees) => (degrees * Math.PI) / 180);
  const normalM = 6378137 / Math.sqrt(1 - 0.00669438 * Math.sin(phi) ** 2);
  const fromAxisM = (normalM + alt) * Math.cos(phi);
  const altitude = (normalM * (1 - 0.00669438) + alt) * Math.sin(phi);
  return { latitude: fromAxisM * Math.cos(lambda), longitude: fromAxisM * Math.sin(lambda), altitude };
}

/** PX4 behind MAVROS 2.7, which gives the origin in earth-centred metres. It has no `param` plugin. */
export const mavros: StandIn = ({ node, craft }) => {
  const controller = new FlightController(craft);
  const out = (name: string, type: string, qos) => node.publisher({ name: `mavros/${name}`, type, qos });
  const [state, landed, pose, origin, battery] = [
    out("state", "mavros_msgs/msg/State", LATCHED),
    out("extended_state", "mavros_msgs/msg/ExtendedState", LATCHED),
    out("local_position/pose", "geometry_msgs/msg/PoseStamped", SENSOR),
    out("global_position/gp_origin", "geographic_msgs/msg/GeoPointStamped", LATCHED),
    out("battery", "sensor_msgs/msg/BatteryState", SENSOR),
  ];
  const tellOrigin = () => origin.publish({ position: earthCentred(controller.reference) });
  const tellState = () => state.publish({ connected: true, armed: craft.armed, mode: craft.mode });
  node
    .listen<any>({ name: "mavros/setpoint_raw/local", type: "mavros_msgs/msg/PositionTarget", qos: SENSOR })
    .subscribe(({ coordinate_frame, type_mask, position, velocity, yaw }) => {
      if (coordinate_frame !== 1) craft.fault("another frame");
      controller.heartbeat();
      controller.steer(vector(velocity), type_mask & 1 ? undefined : { at: vector(position), yaw });
    });
  node.serve<any, any>({ name: "mavros/set_mode", type: "mavros_msgs/srv/SetMode" }, ({ custom_mode }) => {
    controller.select(custom_mode);
    return { mode_sent: true };
  });
  const commands = {
    400: ({ param1, param2 }) => controller.arm(!!param1, param2),
    512: ({ param1 }) => (param1 === 49 ? tellOrigin() : tellState()),
  };
  node.serve<any, any>({ name: "mavros/cmd/command_int", type: "mavros_msgs/srv/CommandInt" }, (request) => {
    commands[request.command]?.(request);
    return { success: true };
  });
  return {
    pilot: (on) => controller.pilot(on),
    moveOrigin() {
      controller.moveOrigin();
      tellOrigin();
    },
    tick(count) {
      controller.tick();
      pose.publish({ pose: { position: point(controller.local), orientation: turn(craft.yaw) } });
      if (count % 5 === 0) landed.publish({ landed_state: craft.grounded ? 1 : 2 });
      if (count % 20) return;
      tellState();
      battery.publish({ voltage: 16, percentage: -0.01 });
    },
  };
};
