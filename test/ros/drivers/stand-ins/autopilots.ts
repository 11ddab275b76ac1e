import { LATCHED, point, SENSOR, type StandIn, turn, vector, type Vector } from "./craft.js";
import { FlightController } from "./flight-controller.js";

const NAV_STATES = { POSCTL: 2, "AUTO.LOITER": 4, OFFBOARD: 14, "AUTO.LAND": 18 };
const SELECTED = { "6,0": "OFFBOARD", "4,3": "AUTO.LOITER", "4,6": "AUTO.LAND" };
const swapped = ([x, y, z]): Vector => [y, x, -z];

/** PX4 1.16 on its own topics: best-effort, north-east-down, and deaf to the first copy of every other command. */
export const px4: StandIn = ({ node, craft, options: { system = 1 } }) => {
  const controller = new FlightController(craft, "px4");
  const out = (name: string, type: string) =>
    node.publisher({ name: `fmu/out/${name}`, type: `px4_msgs/msg/${type}`, qos: { ...SENSOR, latched: true } });
  const listen = (name: string, type: string, hear: (message) => void) =>
    node.listen({ name: `fmu/in/${name}`, type: `px4_msgs/msg/${type}`, qos: SENSOR }).subscribe(hear);
  const [status, position, landed, acks, battery] = [
    out("vehicle_status_v1", "VehicleStatus"),
    out("vehicle_local_position", "VehicleLocalPosition"),
    out("vehicle_land_detected", "VehicleLandDetected"),
    out("vehicle_command_ack", "VehicleCommandAck"),
    out("battery_status", "BatteryStatus"),
  ];
  let [told, sinceOffboard, commands] = ["", 0, 0];
  listen("offboard_control_mode", "OffboardControlMode", (mode) => mode.position && controller.heartbeat());
  listen("trajectory_setpoint", "TrajectorySetpoint", ({ position, velocity, acceleration, jerk, yaw, yawspeed }) => {
    if (sinceOffboard > 20) craft.fault("a setpoint outside Offboard");
    if (![...acceleration, ...jerk, yawspeed].every(Number.isNaN)) craft.fault("zeros in unused fields");
    controller.steer(swapped(position), swapped(velocity), Math.PI / 2 - yaw);
  });
  listen("vehicle_command", "VehicleCommand", ({ command, param1, param2, param3, target_system, from_external }) => {
    if (target_system !== system || !from_external || commands++ % 3 === 1) return;
    const done =
      command === 176 ? controller.select(SELECTED[`${param2},${param3}`]) : controller.arm(!!param1, param2);
    acks.publish({ command, result: done ? 0 : command === 176 ? 1 : 2 });
  });
  return {
    pilot: (on) => controller.pilot(on),
    moveOrigin: () => controller.moveOrigin(),
    tick(count) {
      controller.tick();
      sinceOffboard = craft.mode === "OFFBOARD" ? 0 : sinceOffboard + 1;
      const { reference, zResets } = controller;
      position.publish({
        ...point(swapped(controller.local)),
        ...{ xy_valid: true, z_valid: true, xy_global: true, z_global: true, heading: Math.PI / 2 - craft.yaw },
        ...{ ref_lat: reference.lat, ref_lon: reference.lon, ref_alt: reference.alt },
        ...{ z_reset_counter: zResets.count, delta_z: -zResets.lastUpM },
      });
      const now = [craft.armed, craft.mode, controller.landed].join();
      if (now === told && count % 10) return;
      told = now;
      status.publish({ arming_state: craft.armed ? 2 : 1, nav_state: NAV_STATES[craft.mode] });
      landed.publish({ landed: controller.landed });
      battery.publish({ connected: true, remaining: 0.9, voltage_cell_v: Array(14).fill(0) });
    },
  };
};

/** Its state comes once a second, its origin only when asked for or changed, and ArduPilot's pose only once asked for. */
export const mavros: StandIn = ({ node, craft, options: { autopilot } }) => {
  const controller = new FlightController(craft, autopilot);
  const out = (name: string, type: string, qos) => node.publisher({ name: `mavros/${name}`, type, qos });
  const [state, landed, pose, origin, battery] = [
    out("state", "mavros_msgs/msg/State", LATCHED),
    out("extended_state", "mavros_msgs/msg/ExtendedState", LATCHED),
    out("local_position/pose", "geometry_msgs/msg/PoseStamped", SENSOR),
    out("global_position/gp_origin", "geographic_msgs/msg/GeoPointStamped", LATCHED),
    out("battery", "sensor_msgs/msg/BatteryState", SENSOR),
  ];
  const tellOrigin = () => {
    const { lat, lon, alt } = controller.reference;
    origin.publish({ position: { latitude: lat, longitude: lon, altitude: alt + 47.3 } });
  };
  const streams = new Set(autopilot === "px4" ? [32, 245] : []);
  node
    .listen<any>({ name: "mavros/setpoint_raw/local", type: "mavros_msgs/msg/PositionTarget", qos: SENSOR })
    .subscribe(({ coordinate_frame, type_mask, position, velocity, yaw }) => {
      if (coordinate_frame !== 1 || type_mask !== 0b1001_1100_0000) craft.fault("another frame or mask");
      controller.heartbeat();
      controller.steer(vector(position), vector(velocity), yaw);
    });
  node.serve<any, any>({ name: "mavros/set_mode", type: "mavros_msgs/srv/SetMode" }, ({ custom_mode }) => {
    controller.select(custom_mode);
    return { mode_sent: true };
  });
  const commands = {
    22: ({ param7 }) => autopilot === "ardupilot" && controller.takeOff(param7),
    400: ({ param1, param2 }) => controller.arm(!!param1, param2),
    511: ({ param1 }) => !!streams.add(param1),
    512: ({ param1 }) => param1 === 49 && !void tellOrigin(),
  };
  node.serve<any, any>({ name: "mavros/cmd/command", type: "mavros_msgs/srv/CommandLong" }, (request) => {
    const success = commands[request.command](request);
    return { success, result: success ? 0 : 4 };
  });
  return {
    pilot: (on) => controller.pilot(on),
    moveOrigin() {
      controller.moveOrigin();
      tellOrigin();
    },
    tick(count) {
      controller.tick();
      if (streams.has(32)) pose.publish({ pose: { position: point(controller.local), orientation: turn(craft.yaw) } });
      if (streams.has(245) && count % 5 === 0) landed.publish({ landed_state: controller.landed ? 1 : 2 });
      if (count % 20) return;
      state.publish({ connected: true, armed: craft.armed, mode: craft.mode });
      battery.publish({ voltage: 16, percentage: -0.01 });
    },
  };
};
