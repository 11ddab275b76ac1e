/** How a vehicle's process listens to a topic that it monitors or records. The two share one subscription. */
import type { Vehicle } from "../model/fleet.js";
import { within } from "./graph.js";
import type { Topic } from "./node.js";

/** Matches every publisher, and rides out a busy moment. */
const QOS = { depth: 50, reliable: false };

export const sensorTopic = <Message>({ namespace }: Vehicle, name: string, type: string): Topic<Message> =>
  within(namespace, { name, type, qos: QOS });
