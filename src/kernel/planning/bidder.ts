/** A member's side of establishing a plan: it commits with a bid, then accepts or vetoes the allocation. */
import type { AgentName } from "../../model/mission.js";
import type { Bid, MessageOf } from "../../protocol/messages.js";
import { actionOf, stepPath } from "../../protocol/paths.js";
import type { PlanRecord } from "../../protocol/records.js";
import type { Abilities } from "../beliefs/abilities.js";
import type { Beliefs } from "../beliefs/beliefs.js";
import type { Views } from "../consensus/views.js";
import type { Context } from "../context.js";
import { overlap, workload, type Plan } from "../plan.js";
import { recipeIndexOf } from "../recipe-index.js";
import type { Link } from "../transport/link.js";

/** Steps accepted in a plan that is never confirmed stop counting as work after this long. */
const RESERVATION_MS = 5000;

export class Bidder {
  private readonly reservations = new Map<string, { readonly steps: readonly string[]; readonly untilMs: number }>();

  constructor(
    private readonly context: Context,
    private readonly link: Link,
    private readonly views: Views,
    private readonly abilities: Abilities,
    private readonly beliefs: Beliefs,
    private readonly finished: (plan: Plan, step: string) => boolean,
  ) {}

  handleInvite({ plan }: MessageOf<"invite">, from: AgentName): void {
    this.link.send([from], { type: "bid", plan, bid: this.bid(plan, from) }, "plan");
  }

  handlePropose(proposal: MessageOf<"propose">, from: AgentName): void {
    const { plan } = proposal;
    const because = this.consider(proposal);
    if (because !== undefined) this.context.trace({ kind: "vetoed", action: actionOf(plan), plan, because });
    const veto = because === undefined ? undefined : this.bid(plan, from);
    this.link.send([from], { type: "answer", plan, round: proposal.round, veto }, "plan");
  }

  onPlanChanged({ id, recipe }: PlanRecord): void {
    if (recipe !== undefined) this.reservations.delete(id);
  }

  /** Its work that could get in the way of a plan. */
  busy(plan: string): number {
    const { mission, self, nowMs } = this.context;
    let busy = workload(mission, this.views.plans, self, plan, this.finished);
    for (const [other, { steps, untilMs }] of this.reservations) {
      if (nowMs > untilMs) this.reservations.delete(other);
      else if (other !== plan)
        busy += steps.filter((step) => overlap(mission, this.views.plans, stepPath(other, step), plan)).length;
    }
    return busy;
  }

  private bid(plan: string, leader: AgentName): Bid {
    const scope = recipeIndexOf(this.context.mission).scope(actionOf(plan));
    return {
      ...this.abilities.profile(scope),
      whereabouts: this.abilities.whereabouts,
      busy: this.busy(plan),
      groups: this.beliefs.suggestions(leader, scope),
    };
  }

  /** Gives the reason for a veto, if it has one. */
  private consider({ plan, shares }: MessageOf<"propose">): string | undefined {
    const { self, nowMs } = this.context;
    const [, assumed = 0, steps = []] = shares.find(([agent]) => agent === self) ?? [];
    const repeated = this.reservations.get(plan)?.steps.join() === steps.join();
    this.reservations.delete(plan);
    if (steps.length === 0 || this.views.plans.get(plan)?.recipe !== undefined) return undefined;
    const obstacle = steps
      .map((step) => this.abilities.obstacle(actionOf(step)))
      .find((because) => because !== undefined);
    if (obstacle !== undefined) return obstacle;
    if (!repeated && this.busy(plan) > assumed) return "it has since taken on work that conflicts";
    this.reservations.set(plan, { steps, untilMs: nowMs + RESERVATION_MS });
    return undefined;
  }
}
