/** Who must agree, and how the voters are replaced. The rules are Q1 and V1 in docs/protocol.md. */
import type { AgentName } from "../../model/mission.js";
import type { VoterConfig } from "../../protocol/records.js";
import { sameAgents } from "../transport/link.js";

/** A majority of each configuration, or exactly half of it with its tie-breaker. */
export function hasQuorum(configs: readonly VoterConfig[], agrees: (voter: AgentName) => boolean): boolean {
  return configs.every(({ voters, anchor }) => {
    let twice = 0;
    for (const voter of voters) if (agrees(voter)) twice += 2;
    return twice > voters.length || (twice === voters.length && agrees(anchor));
  });
}

/** The next step of joint consensus towards `wanted`, or nothing if those are the voters already. */
export function nextConfigs(committed: readonly VoterConfig[], wanted: VoterConfig): VoterConfig[] | undefined {
  const latest = committed.at(-1)!;
  if (committed.length === 2) return [latest];
  return latest.anchor === wanted.anchor && sameAgents(latest.voters, wanted.voters) ? undefined : [latest, wanted];
}
