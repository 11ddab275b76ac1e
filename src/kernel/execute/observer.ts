/** What this agent makes of the plans that it sees: what it says of them in the trace, and what it learns from them. */
import { actionOf, nameOf, parentPath, stepPath } from "../../protocol/paths.js";
import type { PlanRecord, Result } from "../../protocol/records.js";
import { deleteWhere } from "../context.js";
import { crewOf, planOf, type Plan } from "../plan.js";
import type { Faculties } from "./faculties.js";

export function observe({ context, views, knowledge, goals, beliefs, facts, abilities }: Faculties): void {
  const { mission, self } = context;
  const superseded = new Set<string>();

  function close({ id, end, roles, partial, series }: PlanRecord): void {
    const result = end?.outcome === "success" || end?.outcome === "failure" ? end.outcome : "cancelled";
    context.trace({ kind: "closed", action: actionOf(id), plan: id, result });
    if (result !== "success" || partial || series || id === mission.goal) return;
    const group = [...new Set(roles.flatMap(crewOf))];
    if (group.length > 1) beliefs.reviseGroup(actionOf(id), group, true);
  }

  function noteMoves(plan: Plan, sinceVersion: number): void {
    for (const { name: role, moved, state, holder } of plan.record.roles) {
      if (moved?.from === undefined) continue;
      if (moved.version > sinceVersion) for (const action of moved.unable) beliefs.revise(action, moved.from, false);
      for (const { name, action } of plan.shape.stepsOf(role)) {
        const step = stepPath(plan.id, name);
        const [own, committed] = [goals.performed.get(step), plan.results.get(name)];
        const elsewhere = committed ? committed.by !== self : state === "held" && holder !== self;
        if (!own || !elsewhere || superseded.has(step)) continue;
        superseded.add(step);
        context.trace({ kind: "superseded", action, step, result: own.result });
      }
    }
  }

  function infer(plan: Plan | undefined, { step, outcome, by, atMs }: Result): void {
    const [info, role] = [plan?.shape.steps.get(step), plan?.roleOf(step)];
    if (outcome !== "success" || !info || by === undefined) return;
    if (role?.holder === by && !role.joint.includes(step)) beliefs.revise(info.action, by, true);
    if (info.makes && (!mission.agents.get(by)?.trainee || role?.joint.includes(step)))
      facts.make(info.makes, atMs, by);
  }

  views.planChanged.listen((record, before) => {
    const { id, recipe, leader, ending, end, results } = record;
    const plan = planOf(mission, record);
    // A change of recipe is for the mission's leader to announce, since it is agreed there.
    const novel = before?.recipe === undefined || leader !== before.leader;
    if (plan && recipe !== undefined && novel && leader === self && !before?.end) context.trace(plan.establishment());
    if (plan) noteMoves(plan, before?.version ?? 0);
    const known = new Set(before?.results.map(({ step }) => step));
    for (const result of results)
      if (plan?.shape.steps.get(result.step)?.makes && !known.has(result.step) && result.by !== self)
        infer(plan, result);
    if (ending && !before?.ending)
      context.trace({ kind: "winding-up", action: actionOf(id), plan: id, result: ending.outcome });
    if (end && !before?.end) close(record);
  });
  goals.returned.listen((step, result) => {
    const joins = planOf(mission, views.plans.get(parentPath(step) ?? ""))?.shape.steps.get(nameOf(step))?.joins;
    // Once its result has been recorded, so that it does not take the step for one that it may no longer do.
    if (joins && result === "success") context.soon(() => abilities.join(joins));
  });
  views.forgetting.listen((gone) => deleteWhere(superseded, gone.step));
  knowledge.learned.listen((id, finding) => infer(planOf(mission, views.plans.get(id)), finding));
}
