/** One term of this agent's as the mission's leader. Whatever is set up through it ends with it. */
import type { Context } from "../context.js";
import type { Timer } from "../timers.js";
import type { Link } from "../transport/link.js";
import type { Outbox } from "../transport/outbox.js";

/** The outbox topic of all that is sent as the mission's leader. */
export const LEADER_TOPIC = "";

export class LeaderTerm {
  readonly beganMs: number;
  private over = false;

  constructor(
    readonly context: Context,
    readonly link: Link,
    readonly outbox: Outbox,
    readonly term: number,
  ) {
    this.beganMs = context.nowMs;
  }

  timer(fire: () => void, planned = false): Timer {
    return this.context.timers.create(() => this.over || fire(), planned, this);
  }

  /** Gives a function that has `work` done once before the input at hand is over. */
  coalesce(work: () => void): () => void {
    const guarded = (): unknown => this.over || work();
    return () => this.context.soon(guarded);
  }

  end(): void {
    this.over = true;
    this.context.timers.clear(this);
    this.outbox.withdraw(LEADER_TOPIC);
  }
}
