/**
 * One subscription, whose messages may be taken in batches while they come fast. rclnodejs hands over one message at a
 * time through a thread of its own, and those wake-ups cost several times what reading the message does.
 */
import { Observable } from "rxjs";
import type { RclNode, RclSubscription } from "./rcl.js";

/** The longest that a message waits for its batch. */
export const BATCH_MS = 20;
/** A topic's rate is judged over this long. */
const WINDOW_MS = 500;
/** Smaller batches would save little. This is 75 Hz. */
const SMALLEST_BATCH = 1.5;

interface Owner {
  readonly closed: AbortSignal;
  alter<Entity>(change: (node: RclNode) => Entity): Entity;
  drop(subscription: RclSubscription): void;
}

type Create = (node: RclNode, hear: (message: unknown) => void) => RclSubscription;

/** Batches are used only while they would hold no more than `largestBatch`, so that DDS's queue never overflows. */
export function messagesOf(owner: Owner, create: Create, largestBatch: number): Observable<unknown> {
  return new Observable((subscriber) => {
    let [heard, sinceMs] = [0, performance.now()];
    let batches: NodeJS.Timeout | undefined;
    const subscription = owner.alter((node) => create(node, hear));

    function hear(message: unknown): void {
      heard++;
      if (largestBatch > 0 && !batches) judgeRate();
      subscriber.next(message);
    }

    function judgeRate(): void {
      const elapsedMs = performance.now() - sinceMs;
      if (elapsedMs < WINDOW_MS) return;
      const batch = (heard * BATCH_MS) / elapsedMs;
      [heard, sinceMs] = [0, sinceMs + elapsedMs];
      if (batch >= SMALLEST_BATCH && batch <= largestBatch) owner.alter(beginBatches);
    }

    function beginBatches(node: RclNode): void {
      node._subscriptions.splice(node._subscriptions.indexOf(subscription), 1);
      node.syncHandles();
      // A node reads only what it lists, and what the real one lists wakes its thread.
      const reader = Object.create(node, { _subscriptions: { value: [subscription] } }) as RclNode;
      batches = setInterval(() => {
        if (owner.closed.aborted) return clearInterval(batches);
        heard = 0;
        for (let tries = 0; heard === tries && heard <= largestBatch; tries++) reader.execute([subscription.handle]);
        if (!subscriber.closed && (heard === 0 || heard > largestBatch)) owner.alter(endBatches);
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
      owner.drop(subscription);
    };
  });
}
