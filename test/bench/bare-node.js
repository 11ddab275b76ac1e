/**
 * The least that an rclnodejs node can do with an agent's traffic: PREFIX TOPIC TYPE [NEIGHBOUR...]. It takes the
 * messages on its topic and leaves them unread, and it sends four heartbeats a second to each neighbour's. It is plain
 * JavaScript, since collecting the TypeScript loader's garbage would count against it.
 */
import { Buffer } from "node:buffer";
import { createRequire } from "node:module";
import { setInterval } from "node:timers";

const [prefix, topic, type, ...neighbours] = process.argv.slice(2);
const rcl = createRequire(`${prefix}/lib/muster/`)("rclnodejs");
await rcl.init();
const node = new rcl.Node(`bare_${process.pid}`, "", undefined, { enableRosout: false, startParameterServices: false });
const qos = new rcl.QoS(1, 50, 2, 2);
node.createSubscription(type, topic, { qos, isRaw: true }, () => undefined);
const publishers = neighbours.map((name) => node.createPublisher(type, name, { qos }));
const heartbeat = Buffer.of(0, 1, 0, 0, 0, 0, 0, 0);
if (publishers.length > 0) setInterval(() => publishers.forEach((publisher) => publisher.publish(heartbeat)), 250);
node.spin(500);
process.on("disconnect", () => process.exit()).send("ready");
