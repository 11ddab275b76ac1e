/** A simulated team that has given out its roles and waits for its start. Its time passes only while roles change. */
import type { Proposal } from "../kernel/io.js";
import type { Fleet } from "../model/fleet.js";
import type { AgentName } from "../model/mission.js";
import { isAssigned, passedOver, requireAble, requireRole, undoing } from "../operator/assignment.js";
import { describeProposal, ownRoles, type ProposedRole } from "../operator/proposal.js";
import type { World } from "../sim/simulate.js";

/** How long the team is given to hand out its roles, and how long they must then have stood. */
const PROPOSING_MS = 20_000;
const STEADY_MS = 500;

export class PendingProposal {
  proposal: readonly ProposedRole[] = [];

  constructor(
    private readonly world: World,
    private readonly fleet: Fleet | undefined,
    private readonly skip: (forMs: number) => void,
  ) {
    this.settle((roles) => roles.length > 0, PROPOSING_MS);
  }

  assign(role: string, agent: AgentName | undefined): void {
    const [{ world }, before] = [this, this.roles()];
    requireRole(before, role);
    if (agent !== undefined) requireAble(before, world.options.mission, role, agent);
    world.command({ verb: "assign", role, agent });
    // A role changes hands only once its holder's vehicle could have stopped.
    const { blackoutMs = 0, stoppingMs = 0 } = world.options.timing ?? {};
    if (this.settle((roles) => isAssigned(roles, role, agent), 4 * STEADY_MS + blackoutMs + stoppingMs)) return;
    world.command(undoing(before, role));
    throw passedOver(role, agent);
  }

  private roles(): Proposal[] {
    const { world } = this;
    return [...world.options.mission.agents.keys()].flatMap((agent) =>
      ownRoles(agent, world.status(agent)?.leader, world.castings(agent)),
    );
  }

  private settle(holds: (roles: readonly Proposal[]) => boolean, forMs: number): boolean {
    const { scenario, mission } = this.world.options;
    const steadyMs = Math.max(STEADY_MS, 6 * (scenario.radio.delayMs + scenario.radio.jitterMs));
    let [roles, before] = [this.roles(), ""];
    for (let left = forMs / STEADY_MS; left > 0 && !(holds(roles) && JSON.stringify(roles) === before); left--) {
      before = JSON.stringify(roles);
      this.skip(steadyMs);
      roles = this.roles();
    }
    this.proposal = describeProposal(roles, mission, this.fleet);
    return holds(roles);
  }
}
