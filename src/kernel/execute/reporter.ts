/** Tells a step's outcome straight to those who depend on it. */
import type { AgentName } from "../../language/model.js";
import type { Fact } from "../../protocol/records.js";
import type { Context } from "../context.js";
import type { Link } from "../link/link.js";
import type { Outbox } from "../link/outbox.js";
import type { Views } from "../membership/views.js";
import { planOf, type Plan } from "../plan.js";

/** A dependent that cannot be reached for this long may still be in reach of the leader. */
const DETOUR_MS = 2000;

export class Reporter {
  constructor(
    private readonly context: Context,
    private readonly link: Link,
    private readonly outbox: Outbox,
    private readonly views: Views,
  ) {}

  report(plan: Plan, fact: Fact): void {
    const { context, outbox } = this;
    const to = plan.dependentsOf(fact.step).filter((agent) => agent !== context.self);
    const slot = `report ${fact.step}`;
    const post = {
      topic: plan.id,
      slot,
      edition: fact.tenure,
      message: { type: "report", plan: plan.id, fact },
    } as const;
    // The team waits for an autonomous step until the ledger says that it is over.
    if (plan.record.launches.some(({ step }) => step === fact.step)) this.deposit(plan.id, fact);
    if (to.length === 0) {
      // Work that only its performer knows of would be done again if the performer were lost.
      if (fact.outcome === "success" || fact.outcome === "failure")
        outbox.tell(this.witness(plan), { ...post, purpose: "link" });
      return;
    }
    outbox.tell(to, { ...post, purpose: "report" });
    if (outbox.awaited(plan.id, slot).length === 0) return;
    const detour = context.timers.create(() => {
      const current = planOf(context.mission, this.views.plans.get(plan.id));
      if (current === plan && outbox.awaited(plan.id, slot).length > 0) this.deposit(plan.id, fact);
    });
    detour.set(context.nowMs + DETOUR_MS + 2 * this.link.quality.roundTripMs);
  }

  private deposit(plan: string, fact: Fact): void {
    const message = { type: "deposit", plan, fact } as const;
    this.outbox.ask({ topic: plan, slot: `deposit ${fact.step}`, edition: fact.tenure, message, purpose: "link" });
  }

  /** One other member of the plan, which a repair will ask. */
  private witness({ record }: Plan): AgentName[] {
    const { roster } = this.views;
    const { self } = this.context;
    const members = record.parent === undefined ? roster.neighbours(self) : record.members;
    return members.filter((agent) => agent !== self && roster.has(agent)).slice(0, 1);
  }
}
