/** What a driver keeps watch on: who has the vehicle, and whether its stack still speaks. */
import { BehaviorSubject, distinctUntilChanged, filter, type Observable, skipWhile } from "rxjs";
import { Unable } from "../../motion/driver.js";
import type { RosNode } from "../node.js";
import { stackMs } from "./stack-time.js";

const TICK_MS = 50;
/** The commands of a call that has been stopped can still be on their way for this long. */
const CALL_LAG_MS = 500;

/** Runs `work` every so often, until the node closes. */
export function poll({ closed }: RosNode, everyMs: number, work: () => unknown): void {
  const timer = setInterval(() => (closed.aborted ? clearInterval(timer) : work()), everyMs).unref();
}

/** The time since something was last heard. It is counted in ticks, so a stall of this process is not a silence. */
export class SilenceTimer {
  /** Infinite until it is first heard. */
  ms = Infinity;

  constructor(node: RosNode, heard$?: Observable<unknown>) {
    poll(node, TICK_MS, () => (this.ms += TICK_MS));
    heard$?.subscribe(() => this.reset());
  }

  reset(): void {
    this.ms = 0;
  }

  /** Whether it was heard once, and has not been for this long. */
  lost(limitMs: number): boolean {
    return this.ms > limitMs && this.ms < Infinity;
  }
}

/** A driver's `silence$`, from a function that says what is silent now. */
export function silences(node: RosNode, silent: () => string | false): Observable<string | false> {
  const words$ = new BehaviorSubject<string | false>(false);
  poll(node, TICK_MS, () => words$.next(silent()));
  return words$.pipe(
    distinctUntilChanged(),
    skipWhile((words) => words === false),
  );
}

/** A driver's `pilot$`. A takeover stands until it is handed or taken back. */
export class Takeover {
  private readonly state$ = new BehaviorSubject<string | false | undefined>(undefined);
  readonly pilot$ = this.state$.pipe(
    distinctUntilChanged(),
    filter((words) => words !== undefined),
  );
  private lentUntilMs = 0;

  /** What happened, for as long as somebody else has the vehicle. */
  get words(): string | undefined {
    return this.state$.value || undefined;
  }

  get taken(): boolean {
    return !!this.words;
  }

  /** Whether a call of the fleet file's is moving the vehicle, whose commands look like anybody else's. */
  get lent(): boolean {
    return stackMs() < this.lentUntilMs;
  }

  lend(): void {
    this.lentUntilMs = Infinity;
  }

  /** Every motion begins with this. */
  resume(): void {
    this.lentUntilMs = Math.min(this.lentUntilMs, stackMs() + CALL_LAG_MS);
  }

  /** Runs a motion's work, with a signal that also aborts at a takeover. The motion then fails with its words. */
  async unlessTaken(replaced: AbortSignal, work: (signal: AbortSignal) => Promise<unknown>): Promise<void> {
    this.resume();
    const taken = new AbortController();
    const watching = this.pilot$.subscribe((words) => words && taken.abort(new Unable(words)));
    try {
      taken.signal.throwIfAborted();
      await work(AbortSignal.any([replaced, taken.signal]));
    } catch (error) {
      throw taken.signal.aborted ? taken.signal.reason : error;
    } finally {
      watching.unsubscribe();
    }
  }

  report(words: string): void {
    this.state$.next(words);
  }

  /** For a command that Muster did not send. What follows from a takeover does not reword it. */
  commanded(words: string): void {
    if (!this.lent && !this.taken) this.report(words);
  }

  handBack(): void {
    if (this.taken) this.state$.next(false);
  }

  /** Ends the takeover unless there is a `refusal`, which it gives back. */
  takeBack(refusal: string | false): string | undefined {
    if (refusal) return refusal;
    this.state$.next(undefined);
    return undefined;
  }
}
