/** Has a live team give out its roles and wait, so that an operator can look them over and change them. */
import type { Proposal } from "../kernel/io.js";
import type { AgentName, Mission } from "../model/mission.js";
import { isAssigned, passedOver, requireAble, requireRole, undoing } from "./assignment.js";
import type { Heard } from "./caller.js";
import type { Control } from "./control.js";
import { describeOutcome, isComplete } from "./outcome.js";
import { NotReady, passes } from "./preflight.js";
import { describeProposal, type ProposedRole } from "./proposal.js";
import { Refused } from "./responder.js";
import { allPresent, from, type Robot, rollCall } from "./roll-call.js";
import { editionOf } from "./team.js";

/** A plan's sub-plans follow it by a few messages, so an allocation counts only once it has stood this long. */
const STEADY_MS = 500;
const NO_PLAN = "The team has no plan now.";

const rolesIn = (answers: readonly Heard[]): Proposal[] =>
  from("agent", answers).flatMap(({ state }) => state.roles ?? []);

export function proposalOf(robots: readonly Robot[], mission: Mission, { team }: Control): ProposedRole[] {
  const poses = new Map(robots.map(({ name, guards }) => [name, guards[0]?.state.pose]));
  return describeProposal(rolesIn(robots.flatMap(({ agents }) => agents)), mission, team.fleet, (name) =>
    poses.get(name),
  );
}

async function settled(control: Control, holds: (roles: readonly Proposal[]) => boolean): Promise<Heard[]> {
  let [last, sinceMs] = ["", 0];
  return control.survey({ inspect: true }, (answers) => {
    const roles = rolesIn(answers);
    const now = JSON.stringify(roles.map(({ plan, role, agents }) => [plan, role, agents].join()).sort());
    if (now !== last) [last, sinceMs] = [now, performance.now()];
    return holds(roles) && performance.now() - sinceMs >= STEADY_MS;
  });
}

/** Moves nothing. Throws `NotReady` unless the preflight check passes, since roles go only to those that are there. */
export async function propose(control: Control, mission: Mission): Promise<ProposedRole[]> {
  const findings = await control.preflight(mission);
  if (!passes(findings)) throw new NotReady(findings);
  const outcome = await control.command({ verb: "propose", edition: editionOf(mission, control.team.fleet) });
  if (!isComplete(outcome)) throw new Refused(describeOutcome(outcome));
  const answers = await settled(control, (roles) => roles.length > 0);
  if (rolesIn(answers).length === 0) throw new Refused("The team has not come to a plan yet.");
  return proposalOf(rollCall(control.team, answers), mission, control);
}

/** The roles of a team that has started. */
export async function currentPlan(control: Control, mission: Mission): Promise<ProposedRole[]> {
  const answers = await settled(control, (roles) => roles.length > 0);
  const edition = editionOf(mission, control.team.fleet);
  if (from("agent", answers).some(({ state }) => !state.recruit && state.edition !== edition))
    throw new Refused("The team is running another mission or fleet than these files have.");
  if (rolesIn(answers).length === 0) throw new Refused(NO_PLAN);
  return proposalOf(rollCall(control.team, answers), mission, control);
}

/** Throws `Refused` unless the agent then has the role. Without `agent`, it leaves the role to the team again. */
export async function assign(
  control: Control,
  mission: Mission,
  role: string,
  agent: AgentName | undefined,
): Promise<ProposedRole[]> {
  const before = await control.survey({ inspect: true }, (answers) => allPresent(rollCall(control.team, answers)));
  const robots = rollCall(control.team, before);
  if (rolesIn(before).length === 0) throw new Refused(NO_PLAN);
  requireRole(rolesIn(before), role);
  if (agent !== undefined) {
    control.requireAmong(
      agent,
      robots.map(({ name }) => name),
    );
    requireAble(rolesIn(before), mission, role, agent);
  }
  const outcome = await control.command({ verb: "assign", role, agent });
  if (outcome.confirmed.length === 0) throw new Refused(describeOutcome(outcome));
  // A role changes hands only once its holder's vehicle could have stopped.
  const { blackoutMs, stoppingMs } = control.team.fleet;
  const untilMs = performance.now() + blackoutMs + stoppingMs + STEADY_MS;
  let answers: Heard[];
  do answers = await settled(control, (roles) => isAssigned(roles, role, agent));
  while (!isAssigned(rolesIn(answers), role, agent) && performance.now() < untilMs);
  if (isAssigned(rolesIn(answers), role, agent)) return proposalOf(rollCall(control.team, answers), mission, control);
  if (rolesIn(answers).length === 0)
    throw new Refused("The team ended or fell silent before the change was confirmed.");
  // Left standing, it could yet take effect after the operator has been told that it did not.
  await control.command(undoing(rolesIn(before), role));
  throw passedOver(role, agent);
}
