/**
 * Simulated time, read off a vehicle's odometry. Its controller then runs once for each pose, whatever the real-time
 * factor, and no process pays for `/clock` at the rate of the physics.
 */
import { setTimeout as sleep } from "node:timers/promises";
import { type Observable, debounceTime, first, startWith } from "rxjs";
import type { Clock } from "../../agent/ports.js";
import { ODOM } from "../drivers/twist.js";
import type { RosNode } from "../node.js";
import { odometry } from "../odometry.js";

/** With no pose for this long, Gazebo has been paused or shut down. */
const STOPPED_MS = 2000;

export class GazeboClock implements Clock {
  private readonly timers = new Set<{ atMs: number; callback(): void }>();
  private readonly poses$;
  private nowMs = 0;

  constructor(node: RosNode) {
    this.poses$ = odometry(node, ODOM.name);
    this.poses$.subscribe(({ stampMs }) => {
      this.nowMs = Math.max(this.nowMs, stampMs);
      // After the driver has taken in the same pose.
      queueMicrotask(() => this.fire());
    });
  }

  now(): number {
    return this.nowMs;
  }

  at(atMs: number, callback: () => void): () => void {
    const timer = { atMs, callback };
    this.timers.add(timer);
    return () => this.timers.delete(timer);
  }

  /** Resolves at the first pose, or when the wait is called off. */
  async started(signal: AbortSignal): Promise<void> {
    while (this.nowMs === 0 && !signal.aborted) await sleep(100);
  }

  /** Emits when simulated time stands still, so that nothing waits for a landing that cannot happen. */
  stopped(): Observable<unknown> {
    return this.poses$.pipe(startWith(undefined), debounceTime(STOPPED_MS), first());
  }

  private fire(): void {
    const due = [...this.timers].filter(({ atMs }) => atMs <= this.nowMs).sort((a, b) => a.atMs - b.atMs);
    for (const timer of due) if (this.timers.delete(timer)) timer.callback();
  }
}
