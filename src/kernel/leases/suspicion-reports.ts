/** The latest report from each teammate on which of its ring neighbours it has stopped granting leases to. */
import type { AgentName } from "../../model/mission.js";
import type { MessageOf } from "../../protocol/messages.js";
import type { Roster } from "../consensus/roster.js";

export type SuspicionReport = MessageOf<"suspicions"> & { readonly heardMs: number };

export class SuspicionReports {
  readonly byReporter = new Map<AgentName, SuspicionReport>();

  /** Gives false if a later report from that agent has overtaken this one. */
  keep(report: MessageOf<"suspicions">, from: AgentName, heardMs: number): boolean {
    const known = this.byReporter.get(from);
    if (known && (report.term - known.term || report.serial - known.serial || report.team - known.team) < 0)
      return false;
    this.byReporter.set(from, { heardMs, ...report });
    return true;
  }

  /**
   * Whether the agent can hold no ring lease, now or later. Both of its neighbours must say so, and it must be known
   * to have let go of any lease from the neighbours that it had before them.
   */
  unanimous(agent: AgentName, roster: Roster, counts: (latest: SuspicionReport) => boolean): boolean {
    const joinEpoch = roster.joinEpoch(agent);
    const since = roster.ringSince(agent);
    const neighbours = roster.neighbours(agent);
    let ring = joinEpoch ?? 0;
    for (const neighbour of neighbours) {
      const latest = this.byReporter.get(neighbour);
      const suspicion = latest?.silent.find((each) => each.agent === agent && each.seat === joinEpoch);
      if (!latest || !suspicion || latest.team < since || !counts(latest)) return false;
      ring = Math.max(ring, suspicion.ring);
    }
    return neighbours.length > 0 && ring >= since;
  }
}
