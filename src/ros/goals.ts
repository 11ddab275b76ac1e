/** Goals on other people's action servers, which may refuse, freeze, die or restart, and are never left running. */
import { setTimeout as sleep } from "node:timers/promises";
import { Unable } from "../motion/driver.js";
import { type ActionClient, actionClient, type Ending, type SentGoal } from "./actions.js";
import { discovered, type RosNode } from "./node.js";
import { timeLimit } from "./time-limit.js";

/** How long the other side has to appear, and to answer. */
export const ANSWER_MS = 5000;
const WATCH_MS = 250;

export class GoalRefused extends Unable {}

export interface Ended<Result> {
  readonly ending: Ending;
  readonly result: Result;
}

/** Turns a wait that ran out into inability. */
export function unanswered(name: string): (error: Error) => never {
  return (error) => {
    throw /Abort|Timeout/.test(error.name) ? new Unable(`${name} does not answer`) : error;
  };
}

export class Goals<Result> {
  private readonly client: ActionClient<unknown, Result, unknown>;
  private readonly withdrawals = new Set<Promise<unknown>>();

  /** `silenceMs` is for a server that sends feedback all the while: a longer gap means that it is dead. */
  constructor(
    private readonly node: RosNode,
    private readonly action: { readonly name: string; readonly type: string },
    private readonly silenceMs = Infinity,
  ) {
    this.client = actionClient(node, action);
  }

  /** Sees the goal to its end, or fails with `Unable`. It is cancelled if it is `abandoned` or given up first. */
  async execute(goal: unknown, abandoned: AbortSignal): Promise<Ended<Result>> {
    const { name } = this.action;
    // Some servers stop whatever is running when any goal is cancelled.
    await this.withdrawn();
    const soon = timeLimit(ANSWER_MS, abandoned, this.node.closed);
    await discovered(() => this.client.available(), soon).catch(unanswered(name));
    abandoned.throwIfAborted();

    let heardMs = performance.now();
    // No deadline here: a server that wakes up and accepts the goal late must still be told to cancel it.
    const sending = this.client.send(goal, () => (heardMs = performance.now()), this.node.closed);
    const over = new AbortController();
    const withdraw = () => {
      over.abort();
      const cancelling = sending.then((sent) => sent?.cancel(this.node.closed)).catch(() => undefined);
      const withdrawal = Promise.race([cancelling, sleep(ANSWER_MS, undefined, { ref: false })]);
      this.withdrawals.add(withdrawal);
      void withdrawal.then(() => this.withdrawals.delete(withdrawal));
    };
    abandoned.addEventListener("abort", withdraw, { signal: over.signal });
    const signal = AbortSignal.any([over.signal, this.node.closed]);
    try {
      const late = sleep(ANSWER_MS, undefined, { signal }).then(() =>
        Promise.reject(new Unable(`${name} does not answer`)),
      );
      const sent = await Promise.race([sending, late]);
      if (!sent) throw new GoalRefused(`${name} refused the goal`);
      heardMs = performance.now();
      const dead = () => !this.client.available() || performance.now() - heardMs > this.silenceMs;
      const end = await Promise.race([sent.ended, discovered(dead, signal, WATCH_MS), forgotten(sent, signal)]);
      if (!end?.ending) throw new Unable(`the server of ${name} is gone`);
      return { ending: end.ending, result: end.result };
    } catch (error) {
      if (!over.signal.aborted) withdraw();
      throw error;
    } finally {
      over.abort();
    }
  }

  /** Resolves when the server has answered every cancellation so far, or has had its time to. */
  async withdrawn(): Promise<void> {
    await Promise.all(this.withdrawals);
  }
}

/** A restarted server never answers the old request for a result, but says at once that it does not know the goal. */
async function forgotten<Result>(sent: SentGoal<Result>, signal: AbortSignal): SentGoal<Result>["ended"] {
  const asked: SentGoal<Result>["ended"][] = [];
  // A live server keeps each request until the goal ends, so they come ever more rarely.
  for (let waitMs = 2000; ; waitMs = Math.min(waitMs * 1.25, 60_000)) {
    const end = await Promise.race([...asked, sleep(waitMs, undefined, { signal })]);
    if (end) return end;
    asked.push(sent.askAgain());
  }
}
