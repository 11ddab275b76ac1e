/** Publishes what a process records, so that a bag from `ros2 bag record` can be replayed too. */
import { TYPES } from "../record/format.js";
import type { Outlet } from "../record/recorder.js";
import type { RosNode } from "./node.js";

/** These are published whether or not anything is recorded. */
const UNPUBLISHED: readonly string[] = [TYPES.trace, TYPES.tf, TYPES.markers];

export function echoOn(node: RosNode): Outlet {
  const senders = new Map<string, (cdr: Uint8Array) => void>();
  return {
    open({ topic: name, type, latched }) {
      if (UNPUBLISHED.includes(type)) return;
      const topic = { name, type, qos: { depth: 10, reliable: true, latched } };
      // Only goals are recorded in the middle of a hand-off, and putting off the rest would cost more than it saves.
      if (type === TYPES.goals) {
        const publish = node.deferredPublisher(topic);
        senders.set(name, (cdr) => publish(() => cdr));
      } else {
        const publisher = node.publisher(topic);
        senders.set(name, (cdr) => publisher.publish(cdr));
      }
    },
    add: ({ topic }, _, cdr) => senders.get(topic)?.(cdr),
    flush: () => undefined,
  };
}
