/** The mission's leader establishes the goal's plan once anybody has been given the order, and ends it on an abort. */
import { ABORTED } from "../../protocol/trace.js";
import type { Commands } from "../commands.js";
import type { LeaderTerm } from "../consensus/leader-term.js";
import type { Publisher } from "../consensus/publisher.js";
import { noRecipeFor, type Rounds } from "../planning/rounds.js";
import type { PlanStore } from "./plan-store.js";

export class MissionPlan {
  readonly beginSoon: () => void;

  constructor(
    private readonly leaderTerm: LeaderTerm,
    private readonly publisher: Publisher,
    private readonly commands: Commands,
    private readonly store: PlanStore,
    private readonly rounds: Rounds,
    private readonly ordered: () => boolean,
    private readonly onAgreed: (plan: string) => void,
  ) {
    this.beginSoon = leaderTerm.coalesce(() => this.begin());
  }

  end(): void {
    this.rounds.drop(this.leaderTerm.context.mission.goal);
  }

  recordAnyAbort(): void {
    const { store, leaderTerm, commands, publisher } = this;
    const { mission, self, nowMs } = leaderTerm.context;
    if (!commands.aborted) return;
    const end = { outcome: "failure", because: ABORTED, atMs: nowMs } as const;
    store.finish(store.get(mission.goal) ?? store.blank(mission.goal, self), end);
    publisher.release(mission.goal);
  }

  private begin(): void {
    const { store, leaderTerm, publisher } = this;
    const { self, mission } = leaderTerm.context;
    const { goal } = mission;
    if (store.get(goal) || !this.ordered()) return;
    this.rounds.begin(goal, {
      token: leaderTerm.term,
      args: mission.args,
      // The voters store the draft while the members consider it, so that acceptance and commitment take one round.
      proposed: (draft) => {
        if (store.get(goal)?.end) return;
        publisher.withhold(goal);
        store.enact(draft, self);
      },
      agreed: (draft) => {
        if (!draft)
          store.close(store.get(goal) ?? store.blank(goal, self), { outcome: "failure", because: noRecipeFor(goal) });
        publisher.release(goal);
        this.onAgreed(goal);
      },
    });
  }
}
