import { minus, plus, RELIABLE, size, type StandIn, TICK_S, times, transform, vector, type Vector } from "./craft.js";

/** The firmware's curve for one axis, from its boundary conditions: moving at the start, at rest at the end. */
function curve(p: number, v: number, a: number, goal: number, T: number) {
  const [gap, pace, push] = [goal - p - v * T - (a * T * T) / 2, -(v + a * T) * T, -a * T * T];
  const high = [
    35 * gap - 15 * pace + 2.5 * push,
    -84 * gap + 39 * pace - 7 * push,
    70 * gap - 34 * pace + 6.5 * push,
    -20 * gap + 10 * pace - 2 * push,
  ];
  const terms = [p, v * T, (a * T * T) / 2, 0, ...high];
  const at = (t: number) => terms.reduce((sum, term, power) => sum + term * (t / T) ** power, 0);
  const h = 1e-3;
  return (t: number) => [at(t), (at(t + h) - at(t - h)) / (2 * h), (at(t + h) - 2 * at(t) + at(t - h)) / h ** 2];
}

/** The server with a brushless Crazyflie, which has to be armed. It refuses by reporting that it has tumbled. */
export const crazyswarm2: StandIn = ({ node, craft, name }) => {
  let state = craft.grounded ? "idle" : "flying";
  let [armedFor, locked] = craft.grounded ? [-1, false] : [99, false];
  let acceleration: Vector = [0, 0, 0];
  let plan;
  const begin = (next: string, goal: Vector, { sec, nanosec }, moving: boolean) => {
    const T = sec + nanosec / 1e9;
    if (!moving && size(craft.velocity) > 0.5) craft.fault(`told to start ${next} while under way`);
    const [v, a] = moving ? [craft.velocity, acceleration] : [times(goal, 0), times(goal, 0)];
    plan = { t: 0, T, axes: goal.map((to, axis) => curve(craft.at[axis], v[axis], a[axis], to, T)) };
    state = next;
  };
  const serve = (service: string, type: string, act: (request) => unknown) =>
    node.serve({ name: service, type }, (request) => {
      if (!locked && !craft.refusing) act(request);
      return {};
    });
  const above = (height: number): Vector => [craft.at[0], craft.at[1], height];
  const srv = "crazyflie_interfaces/srv";
  serve("arm", `${srv}/Arm`, ({ arm }) => (armedFor = arm ? Math.max(armedFor, 0) : -1));
  serve("takeoff", `${srv}/Takeoff`, ({ height, duration }) => {
    if (state === "idle" && armedFor > 0.5) begin("flying", above(height), duration, false);
  });
  serve("land", `${srv}/Land`, ({ height, duration }) => {
    if (craft.piloted) craft.fault("fought the pilot");
    if (state !== "landing") begin("landing", above(height), duration, false);
  });
  serve("go_to", `${srv}/GoTo`, ({ relative, goal, yaw, duration }) => {
    if (craft.piloted) craft.fault("fought the pilot");
    if (state === "idle") craft.fault("go_to before takeoff");
    if (Math.abs(yaw) > 2 * Math.PI) craft.fault("a yaw in degrees");
    craft.yaw = relative ? craft.yaw + yaw : yaw;
    begin("flying", relative ? plus(craft.at, vector(goal)) : vector(goal), duration, true);
  });
  serve("emergency", "std_srvs/srv/Empty", () => (locked = true));

  const tf = node.publisher({ name: "/tf", type: "tf2_msgs/msg/TFMessage", qos: RELIABLE });
  const status = node.publisher({ name: "status", type: "crazyflie_interfaces/msg/Status", qos: RELIABLE });
  const teleop = node.publisher({ name: "cmd_vel_legacy", type: "geometry_msgs/msg/Twist", qos: RELIABLE });
  let sticks = 0;
  return {
    // The flag that finds fault comes a little later, since a command may already be on its way.
    pilot: (on: boolean) => ([sticks, craft.piloted] = [Number(on), false]),
    tick(count) {
      if (armedFor >= 0) armedFor += TICK_S;
      craft.armed = !locked && armedFor >= 0 && state !== "idle";
      if (sticks) {
        teleop.publish({});
        [craft.piloted, plan, acceleration] = [sticks++ > 20, undefined, [0, 0, 0]];
      }
      if (craft.armed && plan) {
        plan.t = Math.min(plan.T, plan.t + TICK_S);
        const [at, , push] = [0, 1, 2].map((order) => plan.axes.map((axis) => axis(plan.t)[order]));
        craft.move(times(minus(at, craft.at), 1 / TICK_S), TICK_S);
        [craft.velocity, acceleration] = [plan.axes.map((axis) => axis(plan.t)[1]), push];
        if (size(acceleration) > 5) craft.fault("a duration so short that it would tumble");
        if (plan.t === plan.T && state === "landing") state = "idle";
      } else craft.fly([0, 0, 0]);
      if (count % 2 === 0) {
        const stamp = { sec: 1 + Math.floor(count / 20), nanosec: (count % 20) * 5e7 };
        tf.publish({
          transforms: [{ ...transform("world", name, craft.at, craft.yaw), header: { frame_id: "world", stamp } }],
        });
      }
      const supervisor_info = craft.refusing ? 32 : locked ? 64 : armedFor < 0 ? 1 : 2 | 8 | (craft.armed ? 16 : 0);
      if (count % 10 === 0) status.publish({ supervisor_info, battery_voltage: 4.05 });
    },
  };
};
