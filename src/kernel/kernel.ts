/** One agent's teamwork as a deterministic state machine: an input and the time go in, and effects come out. */
import type { TaskList } from "../model/tasks.js";
import { Context, invariant } from "./context.js";
import { Dispatcher } from "./dispatcher.js";
import type { Effect, Input, Proposal, Setup, Standing, Status } from "./io.js";
import { decodeJournal } from "./journal.js";
import { Termination } from "./termination.js";
import { Link } from "./transport/link.js";

interface Incarnation {
  readonly context: Context;
  readonly link: Link;
  readonly termination: Termination;
  /** Absent once the mission is over. */
  dispatcher: Dispatcher | undefined;
}

export class Kernel {
  private incarnation: Incarnation | undefined;
  private wakeMs = Infinity;

  constructor(private readonly setup: Setup) {}

  /** Whether it is waiting out a delay, a deadline, its patience, a commit or a slow link, and so will act with no further news. */
  get expecting(): boolean {
    const { dispatcher, link, context } = this.incarnation ?? {};
    const committing = dispatcher?.leases.mayAct === true && dispatcher.consensus.leader?.ledger.settled === false;
    const thinking = (context?.background.nextMs ?? Infinity) < Infinity;
    return committing || thinking || link?.transferring === true || (context?.timers.planned ?? 0) > 0;
  }

  /** Changes nothing, and so is no input. */
  status(): Status {
    invariant(this.incarnation, "status was asked for before boot");
    const { dispatcher, termination, link } = this.incarnation;
    const { measured, roundTripMs, loss } = link.quality;
    const over = { phase: termination.ending?.result ?? "waiting", absent: [], established: true } as const;
    return { ...(dispatcher?.status() ?? over), roundTripMs: measured ? roundTripMs : undefined, loss };
  }

  /** The same object until it changes. Nothing once the mission is over for this agent. */
  standing(): Standing | undefined {
    return this.incarnation?.dispatcher?.standing();
  }

  /** When the lease ends, while there is no goal. With one, `lease` effects say so. */
  get idleLeaseMs(): number | undefined {
    const dispatcher = this.incarnation?.dispatcher;
    return dispatcher?.executor.goals.attempts.size === 0 ? dispatcher.leases.untilMs : undefined;
  }

  /** The roles of the open plans that this agent has a part in. */
  castings(): Proposal[] {
    return this.incarnation?.dispatcher?.castings() ?? [];
  }

  /** Whether perceiving the event now would fire a reaction. */
  wouldReact(event: string): boolean {
    return (this.incarnation?.dispatcher?.executor.percepts.dueReactions(event).length ?? 0) > 0;
  }

  /** With `id`, only that one. Only the mission's leader knows. */
  tasks(id?: string): TaskList | undefined {
    return this.incarnation?.dispatcher?.tasks(id);
  }

  step(input: Input, nowMs: number): Effect[] {
    if (input.kind === "boot") this.incarnation = this.boot(input, nowMs);
    const { incarnation } = this;
    invariant(incarnation, `${input.kind} came before boot`);
    const { context, link } = incarnation;
    context.nowMs = Math.max(context.nowMs, nowMs);
    // What was due comes first, so that a lease which ran out while the process was frozen is seen to have.
    this.drain(incarnation);
    if (input.kind === "settle") context.settled(input.phase);
    if (input.kind === "wake") context.background.onWake();
    if (input.kind === "packet") this.receive(incarnation, input.bytes);
    else incarnation.dispatcher?.handle(input);
    incarnation.dispatcher?.executor.availability.review();
    this.drain(incarnation);
    incarnation.dispatcher?.updateLease();
    link.flush(incarnation.dispatcher?.leases.ring);
    const atMs = Math.min(context.timers.nextMs(), context.background.nextMs);
    if (input.kind === "wake") this.wakeMs = Infinity;
    if (atMs !== this.wakeMs && atMs < Infinity) context.emit({ kind: "wake", atMs });
    if (atMs < Infinity) this.wakeMs = atMs;
    return context.takeEffects();
  }

  private boot({ journal, seed = 0 }: Extract<Input, { kind: "boot" }>, nowMs: number): Incarnation {
    const context = new Context(this.setup, nowMs, decodeJournal(journal), seed);
    const link = new Link(context);
    const termination = new Termination(context, link);
    const dispatcher = termination.ending ? undefined : new Dispatcher(context, link);
    context.booted();
    return { context, link, termination, dispatcher };
  }

  /** With `leftMs`, the packet has been put together from fragments. */
  private receive(incarnation: Incarnation, bytes: Uint8Array, leftMs?: number): void {
    const { link, termination, dispatcher } = incarnation;
    const packet = link.open(bytes, dispatcher?.views.roster, leftMs);
    if (!packet) return;
    if (!dispatcher) return termination.answer(packet);
    dispatcher.leases.hear(packet);
    for (const message of packet.messages) {
      if (!link.accept(message, packet)) continue;
      if (message.type === "over") termination.handleOver(message, packet.run);
      else if (message.type !== "fragment") dispatcher.receive(message, packet);
      else if (leftMs === undefined) {
        const whole = link.handleFragment(message, packet);
        if (whole) this.receive(incarnation, whole, packet.sentMs);
      }
    }
  }

  /** Does all that is due: messages to itself, then work that was put off, then timers. */
  private drain(incarnation: Incarnation): void {
    const { context, link, termination } = incarnation;
    for (;;) {
      if (termination.finish(incarnation.dispatcher)) {
        incarnation.dispatcher = undefined;
        context.background.clear();
      }
      const own = incarnation.dispatcher && link.nextToSelf();
      if (own) incarnation.dispatcher?.receive(...own);
      else if (!(incarnation.dispatcher && context.runDeferred()) && !context.timers.fireOne(context.nowMs)) return;
    }
  }
}
