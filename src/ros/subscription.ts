/**
 * One subscription, whose messages may be taken in batches while they come fast. rclnodejs hands over one message at a
 * time through a thread of its own, and those wake-ups cost several times what reading the message does.
 */
import { Observable } from "rxjs";
import type { RclNode, RclSubscription } from "./rcl.js";

/** The longest that a message waits for its batch. */
export const BATCH_MS = 20;
/** A topic is fast once so many messages have come in so little time, which is 80 Hz. */
const FAST = { messages: 8, withinMs: 100 };

interface Owner {
  readonly closed: AbortSignal;
  alter<Entity>(change: (node: RclNode) => Entity): Entity;
}

type Create = (node: RclNode, hear: (message: unknown) => void) => RclSubscription;

/** With a `batchSize` of 1, every message comes at once. The size also keeps a flood from holding the process. */
export function messagesOf(owner: Owner, create: Create, batchSize: number): Observable<unknown> {
  return new Observable((subscriber) => {
    let [heard, sinceMs] = [0, performance.now()];
    let batches: NodeJS.Timeout | undefined;
    const subscription = owner.alter((node) => create(node, hear));

    function hear(message: unknown): void {
      if (++heard % FAST.messages === 0 && batchSize > 1 && !batches) {
        if (performance.now() - sinceMs < FAST.withinMs) owner.alter(beginBatches);
        sinceMs = performance.now();
      }
      subscriber.next(message);
    }

    function beginBatches(node: RclNode): void {
      node._subscriptions.splice(node._subscriptions.indexOf(subscription), 1);
      node.syncHandles();
      // A node reads only what it lists, and what the real one lists wakes its thread.
      const reader = Object.create(node, { _subscriptions: { value: [subscription] } }) as RclNode;
      batches = setInterval(() => {
        if (owner.closed.aborted) return clearInterval(batches);
        const before = heard;
        for (let taken = 0; taken < batchSize && heard === before + taken; taken++)
          reader.execute([subscription.handle]);
        if (heard === before) owner.alter(endBatches);
      }, BATCH_MS);
    }

    function endBatches(node: RclNode): void {
      clearInterval(batches);
      [batches, heard, sinceMs] = [undefined, 0, performance.now()];
      node._subscriptions.push(subscription);
      node.syncHandles();
    }

    return () => {
      clearInterval(batches);
      if (!owner.closed.aborted) owner.alter((node) => node.destroySubscription(subscription));
    };
  });
}
