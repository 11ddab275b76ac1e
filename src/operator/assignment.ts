/** Whether an operator can give a role to an agent, and whether the team has done so. */
import type { Proposal } from "../kernel/io.js";
import { offered } from "../model/abilities.js";
import type { AgentName, Mission } from "../model/mission.js";
import { listOf, quote, similar } from "../model/names.js";
import type { OperatorCommand } from "../model/operator-commands.js";
import { Refused } from "./responder.js";

export function requireRole(roles: readonly Proposal[], role: string): void {
  const names = [...new Set(roles.map((each) => each.role))];
  if (names.includes(role)) return;
  const meant = similar(role, names);
  const advice = meant === undefined ? `It has ${listOf(names.map(quote))}.` : `Did you mean ${quote(meant)}?`;
  throw new Refused(`The plan has no role ${quote(role)}. ${advice}`);
}

/** A step that has a recipe needs no `can`, and only a recruit itself knows what it can do. */
export function requireAble(roles: readonly Proposal[], mission: Mission, role: string, agent: AgentName): void {
  const spec = mission.agents.get(agent);
  if (!spec) return;
  const [can, planned] = [offered(spec), new Set([...mission.recipes.values()].flatMap(({ achieves }) => achieves))];
  const lacking = roles
    .filter((each) => each.role === role)
    .map(({ steps }) => steps.map(({ action }) => action).filter((action) => !can.has(action) && !planned.has(action)));
  if (lacking.every((actions) => actions.length > 0))
    throw new Refused(
      `${agent} cannot take ${role}: its "can" in the mission lacks ${listOf([...new Set(lacking[0])].map(quote))}.`,
    );
}

/** Without `agent`, whether the role is the team's to give out. */
export const isAssigned = (roles: readonly Proposal[], role: string, agent: AgentName | undefined): boolean =>
  roles.some((each) => each.role === role && (each.assigned ? each.agents[0] : undefined) === agent);

/** Puts a role back as it was, after an assignment that the team did not carry out. */
export function undoing(before: readonly Proposal[], role: string): OperatorCommand<"assign"> {
  const { agents, assigned } = before.find((each) => each.role === role)!;
  return { verb: "assign", role, agent: assigned ? agents[0] : undefined };
}

export const passedOver = (role: string, agent: AgentName | undefined): Refused =>
  new Refused(
    agent === undefined
      ? `The team did not confirm that it shares ${role} out.`
      : `The team did not give ${role} to ${agent}, which is not now able to take it.`,
  );
