/** An operator's end of the channel: repeats a call until it has the answers that it wants. */
import { randomUUID } from "node:crypto";
import { Subject } from "rxjs";
import type { OperatorCommand } from "../model/operator-commands.js";
import { Stamps } from "../radio/freshness.js";
import type { Channel } from "./channel.js";
import type { Answer, Call } from "./messages.js";

export interface Heard extends Answer {
  readonly roundTripMs: number;
  /** On this process's steady clock. */
  readonly atMs: number;
}

export interface Question extends Pick<Call, "have" | "inspect" | "tasks"> {
  /** Without an `id`, it is a new one. */
  readonly command?: OperatorCommand & Partial<Pick<NonNullable<Call["order"]>, "id" | "edition" | "only">>;
  /** Asks again even those whose receipts have come, to see what they then do. */
  readonly following?: boolean;
}

export interface Patience {
  readonly everyMs: number;
  readonly forMs: number;
  /** Whether these answers, the latest of each responder, are all that is wanted. */
  readonly enough: (answers: readonly Heard[]) => boolean;
  /** Leaves time for an answer that nobody expects, such as that of a second copy of an agent. */
  readonly atLeastMs?: number;
}

export class Caller {
  readonly heard$ = new Subject<Heard>();
  private readonly stamps = new Stamps(performance.now());
  private readonly tickets = new Map<string, Heard>();
  private readonly closed$ = new Subject<void>();

  constructor(private readonly channel: Channel<Call, Answer>) {
    channel.messages$.subscribe({ next: (answer) => this.hear(answer), complete: () => this.heard$.complete() });
  }

  /** Why no call can get through, if that is known. */
  get outage(): string | undefined {
    return this.channel.outage;
  }

  /** Returns the call's serial. */
  call(question: Pick<Call, "have" | "inspect" | "tasks" | "order" | "receipted">): number {
    const nowMs = performance.now();
    for (const [responder, { serial }] of this.tickets) {
      if (!this.stamps.isRecent(serial, nowMs)) this.tickets.delete(responder);
    }
    const tickets = Object.fromEntries([...this.tickets].map(([responder, { ticket }]) => [responder, ticket]));
    const serial = this.stamps.next(nowMs);
    this.channel.send({ caller: this.stamps.id, serial, sentMs: Date.now(), tickets, ...question });
    return serial;
  }

  /** The first call leaves before this returns. */
  ask(
    { command, following, ...question }: Question,
    { everyMs, forMs, enough, atLeastMs = 0 }: Patience,
  ): Promise<Heard[]> {
    const full = { ...question, order: command && { ...command, id: command.id ?? randomUUID() } };
    const serials = new Set<number>();
    const answers = new Map<string, Heard>();
    const beganMs = performance.now();
    return new Promise((resolve) => {
      const end = () => {
        clearInterval(repeats);
        clearTimeout(deadline);
        clearImmediate(judging);
        listening.unsubscribe();
        resolve([...answers.values()]);
      };
      const satisfied = () => performance.now() - beganMs >= atLeastMs && enough([...answers.values()]);
      let [latest, isBehind] = [0, false];
      let judging: NodeJS.Immediate | undefined;
      const judge = () => ((judging = undefined), satisfied() && end());
      const again = () => {
        const receipted =
          command && !following
            ? [...answers].flatMap(([id, { receipt }]) => (receipt ? id : [])).join(" ")
            : undefined;
        // While answers to earlier questions are still coming, another would only lengthen the queue. No command waits.
        if (command || question.tasks || !isBehind) serials.add((latest = this.call({ ...full, receipted })));
        isBehind = false;
      };
      const repeats = setInterval(() => (satisfied() ? end() : again()), everyMs);
      const deadline = forMs === Infinity ? undefined : setTimeout(end, forMs);
      const hear = (heard: Heard) => {
        // The leader has given its ticket, and now takes the request.
        if (question.tasks && heard.serial === latest && !answers.has(heard.responder)) again();
        else if (serials.has(heard.serial)) isBehind = heard.serial < latest;
        const known = answers.get(heard.responder);
        if (serials.has(heard.serial) && heard.serial > (known?.serial ?? 0) && !known?.tasks) {
          answers.set(heard.responder, heard);
          // Judging takes as long as the team is large, so it is done once for all the answers that came together.
          judging ??= setImmediate(judge);
        }
      };
      const listening = this.heard$.subscribe(hear);
      listening.add(this.closed$.subscribe(end));
      again();
    });
  }

  close(): Promise<void> {
    this.closed$.next();
    return this.channel.close();
  }

  private hear(answer: Answer): void {
    const atMs = performance.now();
    if (answer.caller !== this.stamps.id || !this.stamps.isRecent(answer.serial, atMs)) return;
    const heard = { ...answer, roundTripMs: atMs - this.stamps.timeMsOf(answer.serial) - (answer.heldMs ?? 0), atMs };
    if (answer.serial > (this.tickets.get(answer.responder)?.serial ?? 0)) this.tickets.set(answer.responder, heard);
    this.heard$.next(heard);
  }
}
