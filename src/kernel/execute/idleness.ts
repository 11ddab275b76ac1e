/** An agent that has done all its instances of a `FOR EACH` says so, since it might take some from one that is behind. */
import { FEW_INSTANCES } from "../direct/series-book.js";
import type { Faculties } from "./faculties.js";
import type { Intentions } from "./intentions.js";

export function offerHelp({ context, link, membership }: Faculties, intentions: Intentions): void {
  intentions.discharged.listen(({ intention }) => {
    const { plan, duties } = intention;
    const { leader } = membership.election;
    if (
      plan.series?.kind !== "each" ||
      duties.size > 0 ||
      intentions.all.get(plan.id) !== intention ||
      leader === undefined
    )
      return;
    // If this is lost, the work is only done later.
    const others = plan.record.partial || plan.record.roles.length > plan.heldBy(context.self).length + 1;
    // Things may be waiting to join a long series.
    const long = !plan.record.series?.sealed && plan.record.roles.length > FEW_INSTANCES;
    if (others || long) link.send([leader], { type: "idle", plan: plan.id }, "plan");
  });
}
