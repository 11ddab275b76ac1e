import { serveAction } from "../../../../src/ros/actions.js";
import { RELIABLE, type StandIn } from "./craft.js";

/** Somebody else's servers, for bindings. All that they are sent goes into `craft.heard`. */
export const winch: StandIn = ({ node, craft }) => {
  const heard: string[] = (craft["heard"] = []);
  const note = (name: string, message = {}) =>
    heard.push(`${name} ${JSON.stringify(message, (_, value) => (typeof value === "bigint" ? `${value}n` : value))}`);
  let spinning;
  // A spin takes a second for each radian, and fails if it is negative.
  serveAction<any, any, any>(
    node,
    { name: "spin", type: "nav2_msgs/action/Spin" },
    {
      accepts: () => !craft.refusing,
      begin(goal, served) {
        note("spin", goal);
        spinning = { served, left: goal.target_yaw * 20 };
        return () => {
          note("cancel");
          spinning = undefined;
          return {};
        };
      },
    },
  );
  node.serve<any, any>({ name: "add", type: "example_interfaces/srv/AddTwoInts" }, (request) => {
    note("add", request);
    return { sum: request.a + request.b };
  });
  for (const [name, type] of [
    ["lamp", "std_msgs/msg/Bool"],
    ["target", "geometry_msgs/msg/PoseStamped"],
    ["alert", "as2_msgs/msg/AlertEvent"],
  ]) {
    node.listen({ name, type, qos: RELIABLE }).subscribe((message) => note(name, message));
  }
  return {
    tick() {
      if (!spinning || spinning.left-- > 0) return;
      spinning.served.end(spinning.left < -2 ? "aborted" : "succeeded", { total_elapsed_time: { sec: 7, nanosec: 0 } });
      spinning = undefined;
    },
  };
};
