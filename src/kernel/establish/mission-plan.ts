/** The mission's leader establishes the plan for the goal, once anybody has been given the order. */
import type { Office } from "../membership/membership.js";
import type { PlanBook } from "./plan-book.js";
import { noRecipeFor, type Rounds } from "./rounds.js";

/** Gives a function to call when this agent itself gets the order. */
export function establishMission(office: Office, book: PlanBook, rounds: Rounds, ordered: () => boolean): () => void {
  const { reign, publisher, reception } = office;
  const { goal } = reign.context.mission;
  const { self } = reign.context;
  const begin = reign.chore(() => {
    if (book.get(goal) || !(ordered() || reception.ordered)) return;
    rounds.begin(goal, {
      tenure: reign.term,
      args: reign.context.mission.args,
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
  reign.listen(reception.profiled, begin);
  reign.ending.listen(() => rounds.drop(goal));
  begin();
  return begin;
}
