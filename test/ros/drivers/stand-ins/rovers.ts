import { serveAction } from "../../../../src/ros/actions.js";
import { msOf, stampOf } from "../../../../src/ros/graph.js";
import {
  capped,
  LATCHED,
  minus,
  plus,
  point,
  RELIABLE,
  size,
  type StandIn,
  TICK_S,
  transform,
  turn,
  vector,
  type Vector,
  wrap,
} from "./craft.js";

const TF = "tf2_msgs/msg/TFMessage";

/**
 * A base that obeys its last command for ever. It refuses by withholding its odometry. A stamped one, as Jazzy's
 * `diff_drive_controller`, drops a command that is half a second old by its own clock, unless its stamp is zero.
 */
export const cmdVel: StandIn = ({ node, craft, options: { stamped, flies } }) => {
  let twist = { linear: point([0, 0, 0]), angular: point([0, 0, 0]) };
  let aheadMs = 0;
  const nowMs = () => Date.now() + aheadMs;
  const type = `geometry_msgs/msg/Twist${stamped ? "Stamped" : ""}`;
  node.listen<any>({ name: "cmd_vel", type, qos: RELIABLE }).subscribe((it) => {
    if (!stamped) twist = it;
    else if (msOf(it.header.stamp) === 0 || nowMs() - msOf(it.header.stamp) < 500) twist = it.twist;
  });
  const odom = node.publisher({ name: "odom", type: "nav_msgs/msg/Odometry", qos: RELIABLE });
  return {
    stepClock: (byMs: number) => (aheadMs += byMs),
    tick() {
      const [{ x, y, z }, cos, sin] = [twist.linear, Math.cos(craft.yaw), Math.sin(craft.yaw)];
      craft.yaw += twist.angular.z * TICK_S;
      craft.move([x * cos - y * sin, x * sin + y * cos, z], flies ? 0.3 : 0.1);
      craft.armed = !craft.grounded;
      if (!craft.refusing)
        odom.publish({
          header: { stamp: stampOf(nowMs()) },
          pose: { pose: { position: point(craft.at), orientation: turn(craft.yaw) } },
        });
    },
  };
};

/** The navigator: a new goal aborts the old one, success comes 0.25 m short, and its pose is a chain of three links. */
export const nav2: StandIn = ({ node, craft }) => {
  const odomAt: Vector = [0.7, -0.4, 0];
  const odomYaw = 1;
  const tf = node.publisher({ name: "tf", type: TF, qos: RELIABLE });
  node
    .publisher({ name: "tf_static", type: TF, qos: LATCHED })
    .publish({ transforms: [transform("base_footprint", "base_link", [0, 0, 0.01], 0)] });
  const battery = node.publisher({ name: "battery_state", type: "sensor_msgs/msg/BatteryState", qos: RELIABLE });
  let speedMps = 3;
  node
    .listen<any>({ name: "speed_limit", type: "nav2_msgs/msg/SpeedLimit", qos: RELIABLE })
    .subscribe(({ percentage, speed_limit }) => (speedMps = percentage ? (3 * speed_limit) / 100 : speed_limit));
  let goal;
  let wedged = false;
  serveAction<any, any, any>(
    node,
    { name: "navigate_to_pose", type: "nav2_msgs/action/NavigateToPose" },
    {
      accepts: () => !craft.refusing,
      begin({ pose: { header, pose } }, served) {
        if (header.frame_id !== "map") craft.fault(`a goal in the frame "${header.frame_id}"`);
        goal?.served.end("aborted", {});
        const own = { to: vector(pose.position), yaw: 2 * Math.atan2(pose.orientation.z, pose.orientation.w), served };
        goal = own;
        return () => {
          if (goal === own) goal = undefined;
          return {};
        };
      },
    },
  );
  const end = (ending) => {
    goal.served.end(ending, {});
    goal = undefined;
  };
  return {
    wedge: () => (wedged = true),
    giveUp: () => end("aborted"),
    tick(count) {
      const left = goal ? minus(goal.to, craft.at) : undefined;
      craft.move(left && !wedged && size(left) > 0.24 ? capped(plus(left, left, 3), speedMps) : [0, 0, 0], 0.1);
      if (left) {
        craft.yaw += wrap(goal.yaw - craft.yaw) / 5;
        goal.served.feedback({ distance_remaining: size(left) });
        if (size(left) <= 0.24 && Math.abs(wrap(goal.yaw - craft.yaw)) < 0.25) end("succeeded");
      }
      tf.publish({ transforms: [transform("odom", "base_footprint", ...craft.within(odomAt, odomYaw))] });
      if (count % 4 === 0) tf.publish({ transforms: [transform("map", "odom", odomAt, odomYaw)] });
      // As a TurtleBot 3 counts.
      if (count % 20 === 0) battery.publish({ voltage: 12, percentage: craft["percent"] ?? 90 });
    },
  };
};

/** Not a stand-in: it watches a stack's own simulator, and gives Nav2's the pose and the map that it waits for. */
export const onlooker: StandIn = ({ node, craft, options: { topic, child } }) => {
  node.serve({ name: "/map_server/map", type: "nav_msgs/srv/GetMap" }, () => ({}));
  const placing = node.publisher({
    name: "initialpose",
    type: "geometry_msgs/msg/PoseWithCovarianceStamped",
    qos: RELIABLE,
  });
  let last;
  node.listen<any>({ name: topic, type: TF, qos: RELIABLE }).subscribe(({ transforms }) => {
    for (const { header, child_frame_id, transform } of transforms) {
      if (["map", "world"].includes(header.frame_id)) craft.mode = "running";
      if (child_frame_id !== child) continue;
      const [at, s] = [vector(transform.translation), header.stamp.sec + header.stamp.nanosec / 1e9];
      craft.at = at;
      craft.armed = at[2] > 0.05;
      if (last && s - last.s < 0.3) continue;
      if (last) craft.velocity = plus([0, 0, 0], minus(at, last.at), 1 / (s - last.s));
      craft.topMps = Math.max(craft.topMps, Math.hypot(craft.velocity[0], craft.velocity[1]));
      last = { at, s };
    }
  });
  return { tick: (count) => count % 10 === 0 && !craft.mode && placing.publish({}) };
};
