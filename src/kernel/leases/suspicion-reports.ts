/** The latest word from each teammate on which of its ring neighbours it has stopped granting leases to. */
import type { AgentName } from "../../language/model.js";
import type { MessageOf } from "../../protocol/messages.js";
import { Signal, type Context } from "../context.js";
import type { Link } from "../transport/link.js";
import type { Roster } from "../consensus/roster.js";

export type Statement = MessageOf<"suspicions"> & { readonly heardMs: number };

export class SuspicionReports {
  readonly statements = new Map<AgentName, Statement>();
  readonly heard = new Signal<[from: AgentName]>();

  constructor(context: Context, link: Link) {
    link.on("suspicions", (message, { from }) => {
      const known = this.statements.get(from);
      if (known && (message.term - known.term || message.serial - known.serial || message.team - known.team) < 0)
        return;
      this.statements.set(from, { heardMs: context.nowMs, ...message });
      this.heard.emit(from);
    });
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
      const lapse = statement?.silent.find((each) => each.agent === agent && each.seat === seat);
      if (!statement || !lapse || statement.team < since || !counts(statement)) return false;
      ring = Math.max(ring, lapse.ring);
    }
    return neighbours.length > 0 && ring >= since;
  }
}
