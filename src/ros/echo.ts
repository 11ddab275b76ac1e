/** Publishes what a process records, so that a bag from `ros2 bag record` can be replayed too. */
import { TYPES } from "../record/format.js";
import type { Outlet } from "../record/recorder.js";
import type { Publisher, RosNode } from "./node.js";

/** The trace is published already, and the others would crowd the frames and views of the vehicle's own stack. */
const UNPUBLISHED: readonly string[] = [TYPES.trace, TYPES.tf, TYPES.markers];

export function echoOn(node: RosNode): Outlet {
  const publishers = new Map<string, Publisher<Uint8Array>>();
  return {
    open({ topic, type, latched }) {
      if (UNPUBLISHED.includes(type)) return;
      publishers.set(topic, node.publisher({ name: topic, type, qos: { depth: 10, reliable: true, latched } }));
    },
    add: ({ topic }, _, cdr) => publishers.get(topic)?.publish(cdr),
    flush: () => undefined,
  };
}
