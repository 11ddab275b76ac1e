/** The mission's leader establishes the plan for the goal, once anybody has been given the order. */
import type { LeaderTerm } from "../consensus/leader-term.js";
import type { Publisher } from "../consensus/publisher.js";
import type { PlanBook } from "./plan-book.js";
import { noRecipeFor, type Rounds } from "./rounds.js";

export class MissionPlan {
  readonly beginSoon: () => void;

  constructor(
    private readonly leaderTerm: LeaderTerm,
    private readonly publisher: Publisher,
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
