/** The mission's leader establishes the plan for the goal, once anybody has been given the order. */
import type { LeaderState } from "../membership.js";
import type { PlanBook } from "./plan-book.js";
import { noRecipeFor, type Rounds } from "./rounds.js";

/** Gives a function to call when this agent itself gets the order. */
export function establishMission(
  leaderState: LeaderState,
  book: PlanBook,
  rounds: Rounds,
  ordered: () => boolean,
): () => void {
  const { leaderTerm, publisher, leaseGranter } = leaderState;
  const { goal } = leaderTerm.context.mission;
  const { self } = leaderTerm.context;
  const begin = leaderTerm.chore(() => {
    if (book.get(goal) || !(ordered() || leaseGranter.ordered)) return;
    rounds.begin(goal, {
      tenure: leaderTerm.term,
      args: leaderTerm.context.mission.args,
      // The voters store the draft while the members consider it, so that acceptance and commitment take one round.
      proposed(draft) {
        if (book.get(goal)?.end) return;
        publisher.withhold(goal);
        book.enact(draft, self);
      },
      agreed(draft) {
        if (!draft)
          book.close(book.get(goal) ?? book.blank(goal, self), { outcome: "failure", because: noRecipeFor(goal) });
        publisher.release(goal);
        book.written.emit(goal);
      },
    });
  });
  leaderTerm.listen(leaseGranter.profiled, begin);
  leaderTerm.ending.listen(() => rounds.drop(goal));
  begin();
  return begin;
}
