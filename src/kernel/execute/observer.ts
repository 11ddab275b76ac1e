/** What this agent makes of the plans that it sees: what it says of them in the trace, and what it learns from them. */
import { actionOf, stepPath } from "../../protocol/paths.js";
import type { PlanRecord } from "../../protocol/records.js";
import type { Beliefs } from "../beliefs/beliefs.js";
import type { Context } from "../context.js";
import type { Views } from "../membership/views.js";
import { crewOf, planOf, type Plan } from "../plan.js";
import type { Goals } from "./goals.js";
import type { Knowledge } from "./knowledge.js";

export function observe(context: Context, views: Views, knowledge: Knowledge, goals: Goals, beliefs: Beliefs): void {
  const { mission, self } = context;
  const superseded = new Set<string>();

  function establish({ id, record, shape }: Plan): void {
    const { roles, steps, name: recipe } = shape.recipe;
    const crew = (step: string): string[] => {
      const role = record.roles[shape.steps.get(step)?.role ?? -1];
      return !role ? [] : role.joint.includes(step) ? crewOf(role) : crewOf(role).slice(0, 1);
    };
    context.trace({
      ...{ kind: "established", action: actionOf(id), plan: id, recipe, leader: self },
      roles: Object.fromEntries(steps.map(({ name }) => [name, crew(name)])),
      joint: record.roles.flatMap(({ joint }) => joint),
      why: Object.fromEntries(roles.map(({ name }, index) => [name, record.roles[index]?.why ?? ""])),
    });
  }

  function close({ id, end, roles }: PlanRecord): void {
    const result = end?.outcome === "success" || end?.outcome === "failure" ? end.outcome : "cancelled";
    context.trace({ kind: "closed", action: actionOf(id), plan: id, result });
    const group = [...new Set(roles.flatMap(crewOf))];
    if (result === "success" && group.length > 1 && id !== mission.goal) beliefs.reviseGroup(actionOf(id), group, true);
  }

  function noteMoves(plan: Plan, sinceVersion: number): void {
    plan.record.roles.forEach(({ moved, state, holder }, index) => {
      if (moved?.from === undefined) return;
      if (moved.version > sinceVersion) for (const step of moved.unable) beliefs.revise(step, moved.from, false);
      for (const name of plan.shape.stepsOf(index)) {
        const step = stepPath(plan.id, name);
        const [own, committed] = [goals.performed.get(step), plan.results.get(name)];
        const elsewhere = committed ? committed.by !== self : state === "held" && holder !== self;
        if (!own || !elsewhere || superseded.has(step)) continue;
        superseded.add(step);
        context.trace({ kind: "superseded", action: name, step, result: own.result });
      }
    });
  }

  views.planChanged.listen((record, before) => {
    const plan = planOf(mission, record);
    const novel = record.recipe !== before?.recipe || record.leader !== before?.leader;
    if (plan && novel && record.leader === self && !before?.end) establish(plan);
    if (plan) noteMoves(plan, before?.version ?? 0);
    if (record.end && !before?.end) close(record);
  });

  knowledge.learned.listen((id, { step, outcome, by }) => {
    const role = planOf(mission, views.plans.get(id))?.roleOf(step);
    if (outcome === "success" && role?.holder === by && !role.joint.includes(step)) beliefs.revise(step, by, true);
  });
}
