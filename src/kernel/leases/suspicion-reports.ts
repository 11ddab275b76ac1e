/** The latest word from each teammate on which of its ring neighbours it has stopped granting leases to. */
import type { AgentName } from "../../model/mission.js";
import type { MessageOf } from "../../protocol/messages.js";
import type { Roster } from "../consensus/roster.js";

export type Statement = MessageOf<"suspicions"> & { readonly heardMs: number };

export class SuspicionReports {
  readonly statements = new Map<AgentName, Statement>();

  /** Gives false if a later report from that agent has overtaken this one. */
  keep(report: MessageOf<"suspicions">, from: AgentName, heardMs: number): boolean {
    const known = this.statements.get(from);
    if (known && (report.term - known.term || report.serial - known.serial || report.team - known.team) < 0)
      return false;
    this.statements.set(from, { heardMs, ...report });
    return true;
  }

  /**
   * Whether the agent can hold no ring lease, now or later. Both of its neighbours must say so, and it must be known
   * to have let go of any lease from the neighbours that it had before them.
   */
  unanimous(agent: AgentName, roster: Roster, counts: (statement: Statement) => boolean): boolean {
    const seat = roster.seat(agent);
    const since = roster.ringSince(agent);
    const neighbours = roster.neighbours(agent);
    let ring = seat ?? 0;
    for (const neighbour of neighbours) {
      const statement = this.statements.get(neighbour);
      const suspicion = statement?.silent.find((each) => each.agent === agent && each.seat === seat);
      if (!statement || !suspicion || statement.team < since || !counts(statement)) return false;
      ring = Math.max(ring, suspicion.ring);
    }
    return neighbours.length > 0 && ring >= since;
  }
}
