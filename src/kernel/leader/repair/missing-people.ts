/**
 * A person does not stop work when their proxy does, as a vehicle stops with its lease. So before their task goes to
 * somebody else, the team waits for its patience in case the proxy comes back.
 */
import type { AgentName } from "../../../model/mission.js";
import type { Profile } from "../../../protocol/messages.js";
import type { RoleRecord } from "../../../protocol/records.js";
import type { Commands } from "../../commands.js";
import type { Ledger } from "../../consensus/ledger.js";
import { type Context, deleteWhere, obtain } from "../../context.js";
import type { Plan } from "../../plan.js";

export class MissingPeople {
  /** When this leader first missed each. */
  private readonly sinceMs = new Map<AgentName, number>();

  constructor(
    private readonly context: Context,
    private readonly ledger: Ledger,
    private readonly commands: Commands,
    private readonly profiles: ReadonlyMap<AgentName, Profile>,
  ) {}

  get any(): boolean {
    return this.sinceMs.size > 0;
  }

  onMembersChanged(): void {
    deleteWhere(this.sinceMs, (agent) => this.ledger.roster.has(agent));
  }

  /** For a role whose holder has been given up. A question is no work in hand, and its deadline is running. */
  awaitedUntilMs(plan: Plan, { name, holder = "", joint }: RoleRecord): number {
    const { context, ledger, commands, profiles } = this;
    if (!context.isPerson(holder) || commands.lost.has(holder) || joint.length > 0) return -Infinity;
    const tasks = plan.graph
      .stepsOf(name)
      .filter((step) => plan.owes(step) && !context.mission.decisions?.has(step.action));
    // A role that nobody else can take has its patience once it is vacant.
    const hasStandIn = ledger.roster.members.some((agent) =>
      profiles.get(agent)?.can.some(([action]) => tasks.some((step) => step.action === action)),
    );
    return hasStandIn ? obtain(this.sinceMs, holder, () => context.nowMs) + context.mission.patienceMs : -Infinity;
  }
}
