/** Simulated time: a queue of things to do, with no waiting between them. */
import FlatQueue from "flatqueue";
import type { Clock } from "../agent/ports.js";
import type { Phase } from "../kernel/io.js";

type Task = { run: (() => void) | undefined };

export class Schedule implements Clock {
  nowMs = 0;
  private readonly times = new FlatQueue<Task[]>();
  /** The tasks of one instant keep the order in which they were set. */
  private readonly instants = new Map<number, Task[]>();
  private readonly deferred: Record<Phase, (() => void)[]> = { decide: [], start: [] };

  now(): number {
    return this.nowMs;
  }

  at(atMs: number, callback: () => void): () => void {
    const task = this.add(atMs, callback);
    return () => (task.run = undefined);
  }

  add(atMs: number, run: () => void): Task {
    const task = { run };
    const dueMs = Math.max(atMs, this.nowMs);
    const tasks = this.instants.get(dueMs);
    if (tasks) tasks.push(task);
    else if (dueMs < Infinity) {
      const instant = [task];
      this.instants.set(dueMs, instant);
      this.times.push(instant, dueMs);
    }
    return task;
  }

  /** Runs it once nothing else is left in this instant. Every `decide` comes before any `start`. */
  defer(phase: Phase, settle: () => void): void {
    this.deferred[phase].push(settle);
    // An input from outside may have come between instants.
    if (!this.instants.has(this.nowMs)) this.add(this.nowMs, () => undefined);
  }

  get nextMs(): number {
    return this.times.peekValue() ?? Infinity;
  }

  /** Runs the whole of the next instant. */
  advance(): void {
    const nowMs = this.nextMs;
    const tasks = this.times.pop();
    if (!tasks) return;
    this.nowMs = nowMs;
    const { decide, start } = this.deferred;
    for (let done = 0; ;) {
      while (done < tasks.length) tasks[done++]?.run?.();
      const phase = decide.length > 0 ? decide : start;
      if (phase.length === 0) break;
      for (const settle of phase.splice(0)) settle();
    }
    this.instants.delete(nowMs);
  }
}
