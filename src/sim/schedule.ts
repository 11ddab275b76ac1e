/** Simulated time: a queue of things to do, with no waiting between them. */
import FlatQueue from "flatqueue";
import type { Clock } from "../agent/ports.js";
import type { Phase } from "../kernel/io.js";

type Task = { run: (() => void) | undefined; readonly serial: number };

export class Schedule implements Clock {
  nowMs = 0;
  private readonly later = new FlatQueue<Task>();
  /** The tasks of the instant that is being run, in the order in which they were set. */
  private instant: Task[] | undefined;
  private serial = 0;
  private readonly deferred: Record<Phase, (() => void)[]> = { decide: [], start: [] };

  now(): number {
    return this.nowMs;
  }

  at(atMs: number, callback: () => void): () => void {
    const task = this.add(atMs, callback);
    return () => (task.run = undefined);
  }

  add(atMs: number, run: () => void): Task {
    const task = { run, serial: this.serial++ };
    if (this.instant && atMs <= this.nowMs) this.instant.push(task);
    else if (atMs < Infinity) this.later.push(task, Math.max(atMs, this.nowMs));
    return task;
  }

  /** Runs it once nothing else is left in this instant. Every `decide` comes before any `start`. */
  defer(phase: Phase, settle: () => void): void {
    this.deferred[phase].push(settle);
    // An input from outside may have come between instants.
    if (!this.instant) this.add(this.nowMs, () => undefined);
  }

  get nextMs(): number {
    return this.later.peekValue() ?? Infinity;
  }

  /** Runs the whole of the next instant. */
  advance(): void {
    const nowMs = this.nextMs;
    const first = this.later.pop();
    if (!first) return;
    const tasks = (this.instant = [first]);
    while (this.nextMs === nowMs) tasks.push(this.later.pop()!);
    if (tasks.length > 1) tasks.sort((a, b) => a.serial - b.serial);
    this.nowMs = nowMs;
    const { decide, start } = this.deferred;
    for (let done = 0; ;) {
      while (done < tasks.length) tasks[done++]?.run?.();
      const phase = decide.length > 0 ? decide : start;
      if (phase.length === 0) break;
      for (const settle of phase.splice(0)) settle();
    }
    this.instant = undefined;
  }
}
