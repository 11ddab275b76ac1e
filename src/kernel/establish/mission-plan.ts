/** The mission's leader establishes the plan for the goal, once anybody has been given the order, and ends it on an abort. */
import type { LeaderTerm } from "../consensus/leader-term.js";
import type { Publisher } from "../consensus/publisher.js";
import type { Orders } from "../orders.js";
import type { PlanBook } from "./plan-book.js";
import { noRecipeFor, type Rounds } from "./rounds.js";

export class MissionPlan {
  readonly beginSoon: () => void;

  constructor(
    private readonly leaderTerm: LeaderTerm,
    private readonly publisher: Publisher,
    private readonly orders: Orders,
    private readonly book: PlanBook,
    private readonly rounds: Rounds,
    private readonly ordered: () => boolean,
    private readonly onAgreed: (plan: string) => void,
  ) {
    this.beginSoon = leaderTerm.chore(() => this.begin());
  }

  end(): void {
    this.rounds.drop(this.leaderTerm.context.mission.goal);
  }

  recordAnyAbort(): void {
    const { book, leaderTerm, orders, publisher } = this;
    const { mission, self, nowMs } = leaderTerm.context;
    if (!orders.aborted) return;
    const end = { outcome: "failure", because: "an operator aborted the mission", atMs: nowMs } as const;
    book.finish(book.get(mission.goal) ?? book.blank(mission.goal, self), end);
    publisher.release(mission.goal);
  }

  private begin(): void {
    const { book, leaderTerm, publisher } = this;
    const { self, mission } = leaderTerm.context;
    const { goal } = mission;
    if (book.get(goal) || !this.ordered()) return;
    this.rounds.begin(goal, {
      tenure: leaderTerm.term,
      args: mission.args,
      // The voters store the draft while the members consider it, so that acceptance and commitment take one round.
      proposed: (draft) => {
        if (book.get(goal)?.end) return;
        publisher.withhold(goal);
        book.enact(draft, self);
      },
      agreed: (draft) => {
        if (!draft)
          book.close(book.get(goal) ?? book.blank(goal, self), { outcome: "failure", because: noRecipeFor(goal) });
        publisher.release(goal);
        this.onAgreed(goal);
      },
    });
  }
}
