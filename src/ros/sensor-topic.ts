/** How a vehicle's process listens to a topic that it monitors or records. The two share one subscription. */
import type { Monitor, Vehicle } from "../model/fleet.js";
import { within } from "./graph.js";
import type { Topic } from "./node.js";
import { BATCH_MS } from "./subscription.js";

/** Matches every publisher, and rides out a busy moment. */
const QOS = { depth: 50, reliable: false };

/** Whether it measures a time so short that a message's wait for its batch could change what it finds. */
function timesClosely({ when, fact }: Monitor): boolean {
  const timesMs = [when.kind === "silent" ? when.forMs : when.holdMs, fact?.staleMs ?? 0];
  return timesMs.some((ms) => ms > 0 && ms < 10 * BATCH_MS);
}

/** One that is only recorded is never batched, so that its times in the bag are exact. */
export function sensorTopic<Message>({ namespace, monitors }: Vehicle, topic: string, type: string): Topic<Message> {
  const full = (name: string) => within(namespace, { name }).name;
  const watching = monitors.filter((monitor) => full(monitor.topic) === full(topic));
  return { name: full(topic), type, qos: QOS, batched: watching.length > 0 && !watching.some(timesClosely) };
}
