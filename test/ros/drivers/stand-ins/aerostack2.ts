import { serveAction } from "../../../../src/ros/actions.js";
import {
  capped,
  minus,
  point,
  RELIABLE,
  SENSOR,
  size,
  type StandIn,
  times,
  turn,
  vector,
  type Vector,
} from "./craft.js";

const [EMERGENCY, DISARMED, LANDED, TAKING_OFF, FLYING, LANDING] = [-1, 0, 1, 2, 3, 4];
/** The state before and after each event, from ARM to LANDED. */
const TRANSITIONS = [
  [DISARMED, LANDED],
  [LANDED, DISARMED],
  [LANDED, TAKING_OFF],
  [TAKING_OFF, FLYING],
  [FLYING, LANDING],
  [LANDING, LANDED],
];

/** The platform's state machine and three behaviours, with the position plugins. It refuses by not arming. */
export const aerostack2: StandIn = ({ node, craft }) => {
  let state = DISARMED;
  let offboard = false;
  let reference = { to: craft.at, speedMps: 1 };
  const hover = () => (reference = { to: craft.at, speedMps: 1 });
  /** Ticks until the behaviours have heard of the platform's state and of a pose again. */
  let deafFor = 0;
  const running = new Map();

  /** As the speed plugin's does when it is not seen near its height. */
  let overshoots = false;
  let pilotLands = false;
  const happen = (event: number) => state === TRANSITIONS[event][0] && ((state = TRANSITIONS[event][1]), true);
  node.serve<any, any>(
    { name: "platform/state_machine_event", type: "as2_msgs/srv/SetPlatformStateMachineEvent" },
    ({ event }) => ({ success: happen(event.event) }),
  );

  const setBool = (name: string, change: (on: boolean) => boolean) =>
    node.serve<any, any>({ name, type: "std_srvs/srv/SetBool" }, ({ data }) => ({
      success: change(data),
      message: "",
    }));
  setBool("set_arming_state", (on) => {
    if (on === craft.armed || craft.refusing) return false;
    if (!craft.grounded) craft.fault("disarmed in the air");
    craft.armed = on;
    happen(on ? 0 : 1);
    return true;
  });
  setBool("set_offboard_mode", (on) => {
    if (craft.piloted) craft.fault("fought the pilot");
    if (on === offboard) return false;
    offboard = on;
    return true;
  });
  node
    .listen<any>({ name: "alert_event", type: "as2_msgs/msg/AlertEvent", qos: RELIABLE })
    .subscribe(({ alert }) => alert === -1 && ([craft.armed, state] = [false, EMERGENCY]));

  const behaviour = (name: string, type: string, accepts, begin, cancelled) =>
    serveAction<any, any, any>(
      node,
      { name, type: `as2_msgs/action/${type}` },
      {
        accepts,
        begin(goal, served) {
          if ([...running.keys()].some((other) => other !== name)) craft.fault("two behaviours at once");
          running.get(name)?.served.end("aborted", {});
          running.set(name, { served, done: begin(goal) });
          // Whichever goal is cancelled, the one that is running stops.
          return () => {
            running.delete(name);
            deafFor = 2;
            hover();
            cancelled();
            return {};
          };
        },
      },
    );
  const emergency = (what: string) => () => {
    craft.fault(`cancelled ${what}`);
    state = EMERGENCY;
  };
  behaviour(
    "TakeoffBehavior",
    "Takeoff",
    () => state === LANDED && offboard,
    ({ takeoff_height, takeoff_speed }) => {
      state = TAKING_OFF;
      reference = { to: [craft.at[0], craft.at[1], craft.at[2] + takeoff_height], speedMps: takeoff_speed || 0.5 };
      if (overshoots) reference.to[2] = 100;
      return () => !overshoots && Math.abs(craft.at[2] - takeoff_height) < 0.2 && ([state, deafFor] = [FLYING, 6]);
    },
    emergency("a take-off"),
  );
  behaviour(
    "GoToBehavior",
    "GoToWaypoint",
    ({ target_pose, yaw }) => state === FLYING && !deafFor && target_pose.header.frame_id === "earth" && yaw.mode <= 2,
    ({ target_pose, max_speed, yaw }) => {
      reference = { to: vector(target_pose.point), speedMps: max_speed || 0.5 };
      if (yaw.mode === 2) craft.yaw = yaw.angle;
      return () => size(minus(reference.to, craft.at)) < 0.2 && (deafFor = 2);
    },
    () => undefined,
  );
  behaviour(
    "LandBehavior",
    "Land",
    () => state === FLYING,
    ({ land_speed }) => {
      state = LANDING;
      reference = { to: [craft.at[0], craft.at[1], -10], speedMps: Math.abs(land_speed) || 0.5 };
      return () => craft.grounded && ([state, craft.armed] = [DISARMED, false]);
    },
    emergency("a landing"),
  );

  const pose = node.publisher({ name: "self_localization/pose", type: "geometry_msgs/msg/PoseStamped", qos: SENSOR });
  const info = node.publisher({ name: "platform/info", type: "as2_msgs/msg/PlatformInfo", qos: RELIABLE });
  return {
    pilot(on: boolean) {
      [craft.piloted, offboard] = [on, !on];
      hover();
    },
    overshoot: () => (overshoots = true),
    pilotLands: () => ([pilotLands, offboard] = [true, false]),
    tick(count) {
      if (pilotLands && craft.grounded) pilotLands = craft.armed = false;
      deafFor = Math.max(0, deafFor - 1);
      const obeys = offboard && state >= TAKING_OFF;
      craft.fly(
        obeys
          ? capped(times(minus(reference.to, craft.at), 2), reference.speedMps)
          : ([0, 0, pilotLands ? -1 : 0] as Vector),
      );
      pose.publish({ pose: { position: point(craft.at), orientation: turn(craft.yaw) } });
      if (count % 2) return;
      info.publish({ connected: true, armed: craft.armed, offboard, status: { state } });
      for (const [name, { served, done }] of running) {
        if (done() && running.delete(name)) served.end("succeeded", {});
        else served.feedback({});
      }
    },
  };
};
