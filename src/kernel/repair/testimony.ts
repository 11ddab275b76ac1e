/** A member's side of a repair. Having seen the fence, it says all that it knows of the steps behind it. */
import type { Context } from "../context.js";
import type { Bidder } from "../establish/bidder.js";
import type { Goals } from "../execute/goals.js";
import type { Knowledge } from "../execute/knowledge.js";
import type { Link } from "../link/link.js";
import type { Views } from "../membership/views.js";
import { stepPath } from "../../protocol/paths.js";
import { planOf } from "../plan.js";

export function testify(
  context: Context,
  link: Link,
  views: Views,
  knowledge: Knowledge,
  goals: Goals,
  bidder: Bidder,
): void {
  const { self: by, mission } = context;
  link.on("inquiry", ({ plan: id, version }, { from }) => {
    const plan = planOf(mission, views.plans.get(id));
    // A goal left by an earlier life may be moving the vehicle, or may have finished.
    if (!plan || plan.record.version < version || goals.adopting) return;
    // Its own outcomes in other roles tell the leader who is free.
    const facts = knowledge
      .uncommitted(plan)
      .filter((fact) => fact.by === by || plan.roleOf(fact.step)?.state === "fenced");
    plan.record.roles.forEach(({ state, holder, tenure }, role) => {
      for (const step of state === "fenced" && holder === by ? plan.shape.stepsOf(role) : []) {
        const own = goals.performed.get(stepPath(id, step));
        if (own && !knowledge.outcome(plan, step))
          facts.push({ step, outcome: own.result, atMs: own.atMs, tenure, by });
      }
    });
    link.send([from], { type: "testimony", plan: id, version, facts, busy: bidder.busy(id) }, "plan");
  });
}
