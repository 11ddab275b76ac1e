/** One agent's teamwork as a deterministic state machine: an input and the time go in, and effects come out. */
import { Context, invariant } from "./context.js";
import { Farewell } from "./farewell.js";
import type { Effect, Input, Proposal, Setup, Standing, Status } from "./io.js";
import { decodeJournal } from "./journal.js";
import { Link } from "./transport/link.js";
import { Mind } from "./mind.js";

interface Life {
  readonly context: Context;
  readonly link: Link;
  readonly farewell: Farewell;
  /** Absent once the mission is over. */
  mind: Mind | undefined;
}

export class Kernel {
  private life: Life | undefined;
  private wakeMs = Infinity;

  constructor(private readonly setup: Setup) {}

  /** Whether it is waiting out a delay, a deadline, its patience, a commit or a slow link, and so will act with no further news. */
  get expecting(): boolean {
    const { mind, link, context } = this.life ?? {};
    const committing = mind?.leases.mayAct === true && mind.consensus.leader?.ledger.settled === false;
    return committing || link?.transferring === true || (context?.timers.planned ?? 0) > 0;
  }

  /** Changes nothing, and so is no input. */
  status(): Status {
    invariant(this.life, "status was asked for before boot");
    const { mind, farewell, link } = this.life;
    const { measured, roundTripMs, loss } = link.quality;
    const over = { phase: farewell.ending?.result ?? "waiting", absent: [], established: true } as const;
    return { ...(mind?.status() ?? over), roundTripMs: measured ? roundTripMs : undefined, loss };
  }

  /** The same object until it changes. Nothing once the mission is over for this agent. */
  standing(): Standing | undefined {
    return this.life?.mind?.standing();
  }

  /** When the lease ends, while there is no goal. With one, `lease` effects say so. */
  get idleLeaseMs(): number | undefined {
    const mind = this.life?.mind;
    return mind?.executor.goals.attempts.size === 0 ? mind.leases.untilMs : undefined;
  }

  /** The roles of the open plans that this agent has a part in. */
  castings(): Proposal[] {
    return this.life?.mind?.castings() ?? [];
  }

  step(input: Input, nowMs: number): Effect[] {
    if (input.kind === "boot") this.life = this.boot(input, nowMs);
    const { life } = this;
    invariant(life, `${input.kind} came before boot`);
    const { context, link } = life;
    context.nowMs = Math.max(context.nowMs, nowMs);
    // What was due comes first, so that a lease which ran out while the process was frozen is seen to have.
    this.drain(life);
    if (input.kind === "settle") context.settled(input.phase);
    if (input.kind === "packet") this.receive(life, input.bytes);
    else life.mind?.handle(input);
    this.drain(life);
    life.mind?.tendLease();
    link.flush(life.mind?.leases.ring);
    const atMs = context.timers.nextMs();
    if (input.kind === "wake") this.wakeMs = Infinity;
    if (atMs !== this.wakeMs && atMs < Infinity) context.emit({ kind: "wake", atMs });
    if (atMs < Infinity) this.wakeMs = atMs;
    return context.takeEffects();
  }

  private boot({ journal, seed = 0 }: Extract<Input, { kind: "boot" }>, nowMs: number): Life {
    const context = new Context(this.setup, nowMs, decodeJournal(journal), seed);
    const link = new Link(context);
    const farewell = new Farewell(context, link);
    const mind = farewell.ending ? undefined : new Mind(context, link);
    context.booted();
    return { context, link, farewell, mind };
  }

  /** With `leftMs`, the packet has been put together from fragments. */
  private receive(life: Life, bytes: Uint8Array, leftMs?: number): void {
    const { link, farewell, mind } = life;
    const packet = link.open(bytes, mind?.views.roster, leftMs);
    if (!packet) return;
    if (!mind) return farewell.answer(packet);
    mind.leases.hear(packet);
    for (const message of packet.messages) {
      if (!link.accept(message, packet)) continue;
      if (message.type === "over") farewell.handleOver(message, packet.run);
      else if (message.type !== "fragment") mind.receive(message, packet);
      else if (leftMs === undefined) {
        const whole = link.handleFragment(message, packet);
        if (whole) this.receive(life, whole, packet.sentMs);
      }
    }
  }

  /** Does all that is due: messages to itself, then work that was put off, then timers. */
  private drain(life: Life): void {
    const { context, link, farewell } = life;
    for (;;) {
      if (farewell.take(life.mind)) life.mind = undefined;
      const own = life.mind && link.nextToSelf();
      if (own) life.mind?.receive(...own);
      else if (!(life.mind && context.doOneChore()) && !context.timers.fireOne(context.nowMs)) return;
    }
  }
}
