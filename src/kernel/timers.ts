/** The kernel's alarms. They fire only when an input brings the time. */
import FlatQueue from "flatqueue";

const SWEEP_SLACK = 32;

export class Timer {
  atMs = Infinity;
  /** The earliest place that it has in the queue. Putting an alarm off leaves that place, which makes it cheap. */
  queuedMs = Infinity;

  constructor(
    private readonly timers: Timers,
    readonly fire: () => void,
    /** Whether it ends a wait that the mission asked for, and not one of the protocol's own. */
    private readonly planned: boolean,
    readonly owner: object | undefined,
  ) {}

  get armed(): boolean {
    return this.atMs !== Infinity;
  }

  set(atMs: number): void {
    if (this.planned) this.timers.planned += Number(atMs !== Infinity) - Number(this.armed);
    this.atMs = atMs;
    if (atMs < this.queuedMs) this.timers.enqueue(this);
  }

  /** Brings it forward, if need be. */
  by(atMs: number): void {
    if (atMs < this.atMs) this.set(atMs);
  }

  clear(): void {
    this.set(Infinity);
  }
}

export class Timers {
  /** How many planned timers are armed. */
  planned = 0;
  private queue = new FlatQueue<Timer>();
  private sweepAt = SWEEP_SLACK;

  create(fire: () => void, planned = false, owner?: object): Timer {
    return new Timer(this, fire, planned, owner);
  }

  enqueue(timer: Timer): void {
    if (this.queue.length >= this.sweepAt) this.sweep();
    timer.queuedMs = timer.atMs;
    this.queue.push(timer, timer.atMs);
  }

  /** Calls off every alarm, or only an owner's. */
  clear(owner?: object): void {
    for (const timer of this.queue.ids.slice(0, this.queue.length)) if (!owner || timer.owner === owner) timer.clear();
  }

  nextMs(): number {
    for (let timer = this.queue.peek(); timer; timer = this.queue.peek()) {
      const placeMs = this.queue.peekValue();
      if (placeMs === timer.atMs && placeMs === timer.queuedMs) return placeMs;
      this.queue.pop();
      if (placeMs !== timer.queuedMs) continue;
      timer.queuedMs = Infinity;
      if (timer.armed) this.enqueue(timer);
    }
    return Infinity;
  }

  /** Fires the earliest alarm if it is due. */
  fireOne(nowMs: number): boolean {
    const timer = this.nextMs() <= nowMs ? this.queue.pop() : undefined;
    if (!timer) return false;
    timer.queuedMs = Infinity;
    timer.clear();
    timer.fire();
    return true;
  }

  /** An alarm that is called off keeps its place, and all that it would have acted on, until its time or until this. */
  private sweep(): void {
    const timers = new Set(this.queue.ids.slice(0, this.queue.length));
    this.queue = new FlatQueue();
    for (const timer of timers) {
      timer.queuedMs = timer.atMs;
      if (timer.armed) this.queue.push(timer, timer.atMs);
    }
    this.sweepAt = 2 * this.queue.length + SWEEP_SLACK;
  }
}
