/**
 * One of two bare rclnodejs action clients joined by a topic: NAMESPACE TEAMMATE FILE. Like an agent, it flushes a
 * record to a journal before it tells of a result and before it sends a goal.
 */
import { JournalFile } from "../../src/agent/journal/file.js";
import { PERFORM } from "../../src/ros/graph.js";
import { loadRcl } from "../../src/ros/rcl.js";

const [namespace, teammate, path] = process.argv.slice(2);
const rcl: any = loadRcl();
await rcl.init();
const node = new rcl.Node("bare", namespace, undefined, { enableRosout: false, startParameterServices: false });
const client = new rcl.ActionClient(node, PERFORM.type, PERFORM.name);
const turns = node.createPublisher("std_msgs/msg/Empty", `${teammate}/turn`);
const file = new JournalFile(path);
const append = file.appender(file.replace([], 0).end, Date);
const flush = () => append([Buffer.alloc(100)]);

async function work() {
  flush();
  await (await client.sendGoal({ id: "goal", action: "Step", step: "Goal/Step" })).getResult();
  flush();
  turns.publish({});
}

node.createSubscription("std_msgs/msg/Empty", "turn", work);
node.spin(500);
process.on("message", work).on("disconnect", () => process.exit());
const looking = setInterval(() => {
  if (!client.isActionServerAvailable() || turns.subscriptionCount === 0) return;
  clearInterval(looking);
  process.send("ready");
}, 50);
