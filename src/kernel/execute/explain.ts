/** Says what this agent is waiting for, in the user's own names. */
import { listOf } from "../../language/names.js";
import { actionOf, stepPath } from "../../protocol/paths.js";
import type { Wait } from "../../protocol/trace.js";
import type { Context } from "../context.js";
import type { Rounds } from "../establish/rounds.js";
import type { Membership } from "../membership/membership.js";
import type { Goals } from "./goals.js";
import type { Duty, Intention } from "./intention.js";
import type { Intentions } from "./intentions.js";

export function explain(
  context: Context,
  membership: Membership,
  rounds: Rounds,
  goals: Goals,
  intentions: Intentions,
): Wait[] {
  const { views, election, attendance, orders } = membership;
  const { goal } = context.mission;

  function forming(plan: string): string {
    const awaited = rounds.awaited(plan);
    return awaited.length > 0
      ? `an answer from ${listOf(awaited)}`
      : `${election.lastLeader} to confirm the plan for ${actionOf(plan)}`;
  }

  function ofDuty({ path, start, joint, intention: { watches, plan } }: Duty): string {
    if (!watches) return `the whistle for ${actionOf(plan.id)} from ${plan.record.leader}`;
    if (start && start.value === undefined) return listOf(start.describe());
    if (joint) return views.plans.has(path) ? "its sub-team to finish" : forming(path);
    if (goals.running?.goal.step === path) return "its vehicle to finish";
    return goals.running ? `its vehicle to finish ${goals.running.goal.action}` : "leave to use its vehicle";
  }

  function ofPlan({ plan, duties, success }: Intention): Wait[] {
    const waits: Wait[] = [...duties.values()].map((duty) => ({ step: duty.path, for: ofDuty(duty) }));
    if (success && success.value === undefined) waits.push({ step: plan.id, for: listOf(success.describe()) });
    if (plan.record.leader !== context.self) return waits;
    plan.record.roles.forEach(({ state, holder }, role) => {
      const away = state === "held" && holder !== undefined && !views.roster.has(holder);
      if (state !== "vacant" && state !== "fenced" && !away) return;
      for (const step of plan.shape.stepsOf(role).filter((name) => !plan.results.has(name))) {
        waits.push({
          step: stepPath(plan.id, step),
          for: away ? `${holder} to come back in range` : `an agent that can do ${step}`,
        });
      }
    });
    return waits;
  }

  const hindrance = membership.hindrance();
  const waits: Wait[] = hindrance === undefined ? [] : [{ for: hindrance }];
  if (!orders.started || orders.paused)
    waits.push({ for: `an operator to ${orders.started ? "resume" : "start"} the mission` });
  if (!views.plans.has(goal))
    waits.push({ step: goal, for: attendance.ordered ? forming(goal) : "the order to start" });
  waits.push(...[...intentions.all.values()].flatMap(ofPlan));
  return waits.length > 0 ? waits : [{ for: `the verdict from ${election.lastLeader}` }];
}
