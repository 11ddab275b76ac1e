/** Matching an agent to a step: by what it can do, and by the groups and attributes that the step asks for. */
import { evaluate } from "./evaluate.js";
import type { AgentSpec, Requirement } from "./mission.js";

/** What it can do, with each cost, and the more general actions that those can stand in for. */
export function offered({ can, performs }: Pick<AgentSpec, "can" | "performs">): ReadonlyMap<string, number> {
  if (!performs) return can;
  return new Map([...can, ...[...performs].map(([general, own]) => [general, can.get(own)! + SPECIALIST_S] as const)]);
}

/** Breaks a tie for the exact match, which leaves the specialist free for what only it can do. */
const SPECIALIST_S = 0.001;

export function meets(
  { name, groups = [], has = {} }: Pick<AgentSpec, "name" | "groups" | "has">,
  term: Requirement,
): boolean {
  if ("from" in term) return term.from.includes(name) || groups.some((group) => term.from.includes(group));
  return evaluate(term.test, ({ name }) => (Object.hasOwn(has, name) ? has[name] : undefined)) === true;
}

export const qualifies = (agent: AgentSpec, { requires = [] }: { requires?: readonly Requirement[] }): boolean =>
  requires.every((term) => meets(agent, term));
