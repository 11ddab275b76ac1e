/** One term of this agent's as the mission's leader. Whatever is set up through it ends with it. */
import type { Message, MessageOf } from "../../protocol/messages.js";
import { Signal, type Context } from "../context.js";
import type { Link, Sender } from "../transport/link.js";
import type { Outbox } from "../transport/outbox.js";
import type { Timer } from "../timers.js";

/** The outbox topic of all that is sent as the mission's leader. */
export const LEADER_TOPIC = "";

export class LeaderTerm {
  readonly beganMs: number;
  readonly ending = new Signal();
  private over = false;

  constructor(
    readonly context: Context,
    readonly link: Link,
    readonly outbox: Outbox,
    readonly term: number,
  ) {
    this.beganMs = context.nowMs;
  }

  on<Type extends Message["type"]>(type: Type, handler: (message: MessageOf<Type>, sender: Sender) => void): void {
    this.link.on(type, (message, sender) => this.over || handler(message, sender));
  }

  listen<Args extends unknown[]>(signal: Signal<Args>, listener: (...args: NoInfer<Args>) => void): void {
    this.ending.listen(signal.listen((...args) => this.over || listener(...args)));
  }

  timer(fire: () => void, planned = false): Timer {
    return this.context.timers.create(() => this.over || fire(), planned, this);
  }

  /** Gives a function that has `work` done once before the input at hand is over. */
  chore(work: () => void): () => void {
    const guarded = (): unknown => this.over || work();
    return () => this.context.soon(guarded);
  }

  end(): void {
    this.over = true;
    this.ending.emit();
    this.context.timers.clear(this);
    this.outbox.withdraw(LEADER_TOPIC);
  }
}
