/** A simulator's time, for a vehicle that moves in it. */
import { setTimeout as sleep } from "node:timers/promises";
import { CdrReader } from "@foxglove/cdr";
import { type Observable, debounceTime, distinctUntilChanged, first, map, startWith } from "rxjs";
import type { Clock } from "../agent/ports.js";
import type { Vehicle } from "../model/fleet.js";
import { ODOM } from "./drivers/twist.js";
import { msOf } from "./graph.js";
import { LATEST, readWith, type RosNode } from "./node.js";
import { odometry } from "./odometry.js";

/** With no news of the time for this long, the simulator has been paused or shut down. */
const STOPPED_MS = 2000;
/** A step back of more than this means that the simulator was reset. */
const RESET_MS = 1000;

export class SimulatedClock implements Clock {
  /** The simulator's own time, for stamps. Unlike `now()`, it goes back when the simulator is reset. */
  stampMs = 0;
  private readonly timers = new Set<{ atMs: number; callback(): void }>();
  private aheadMs = 0;

  /**
   * A model in Gazebo goes by its odometry. Its controller then runs once for each pose, whatever the real-time factor,
   * and no process pays for `/clock` at the rate of the physics.
   */
  static ofModel(node: RosNode, { pose: { topic } }: Vehicle): SimulatedClock {
    const poses$ = odometry(node, topic?.type === ODOM.type ? topic.name : ODOM.name);
    return new SimulatedClock(poses$.pipe(map(({ stampMs }) => stampMs)));
  }

  /** For `use_sim_time`. */
  static ofTopic(node: RosNode): SimulatedClock {
    const read = (cdr: Buffer) => {
      const reader = new CdrReader(cdr);
      return msOf({ sec: reader.int32(), nanosec: reader.uint32() });
    };
    const topic = { name: "/clock", type: "rosgraph_msgs/msg/Clock", qos: LATEST, raw: true };
    return new SimulatedClock(node.listen<Buffer>(topic).pipe(readWith(read)));
  }

  private constructor(private readonly stamps$: Observable<number>) {
    stamps$.subscribe((stampMs) => {
      const isReset = stampMs < this.stampMs - RESET_MS;
      if (isReset) this.aheadMs += this.stampMs - stampMs;
      if (isReset || stampMs > this.stampMs) this.stampMs = stampMs;
      // After the driver has taken in the same pose.
      queueMicrotask(() => this.fire());
    });
  }

  now(): number {
    return this.stampMs + this.aheadMs;
  }

  at(atMs: number, callback: () => void): () => void {
    const timer = { atMs, callback };
    this.timers.add(timer);
    return () => this.timers.delete(timer);
  }

  /** Resolves once the time is known, or when the wait is called off. */
  async started(signal: AbortSignal): Promise<void> {
    while (this.now() === 0 && !signal.aborted) await sleep(100);
  }

  /** Emits when simulated time stands still, so that nothing waits for a landing that cannot happen. */
  stopped(): Observable<unknown> {
    const changes$ = this.stamps$.pipe(distinctUntilChanged());
    return changes$.pipe(startWith(undefined), debounceTime(STOPPED_MS), first());
  }

  private fire(): void {
    const due = [...this.timers].filter(({ atMs }) => atMs <= this.now()).sort((a, b) => a.atMs - b.atMs);
    for (const timer of due) if (this.timers.delete(timer)) timer.callback();
  }
}
