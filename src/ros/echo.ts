/** Publishes what a process records, so that a bag from `ros2 bag record` can be replayed too. */
import { TYPES } from "../record/format.js";
import type { Outlet } from "../record/recorder.js";
import type { RosNode } from "./node.js";

/** The trace is published already, and the others would crowd the frames and views of the vehicle's own stack. */
const UNPUBLISHED: readonly string[] = [TYPES.trace, TYPES.tf, TYPES.markers];

export function echoOn(node: RosNode): Outlet {
  const publishers = new Map<string, (compose: () => Uint8Array) => void>();
  return {
    open({ topic, type, latched }) {
      if (UNPUBLISHED.includes(type)) return;
      publishers.set(
        topic,
        node.unhurriedPublisher({ name: topic, type, qos: { depth: 10, reliable: true, latched } }),
      );
    },
    add: ({ topic }, _, cdr) => publishers.get(topic)?.(() => cdr),
    flush: () => undefined,
  };
}
