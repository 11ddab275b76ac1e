/** The routes of a mesh radio: the fewest hops from one sender to each of its recipients. */
import type { AgentName } from "../model/mission.js";

/** A radio on the way, and those that it passes the packet on to. */
export interface Hop {
  readonly agent: AgentName;
  readonly next: Hop[];
}

/** A tree with the sender at its root, found breadth first. It leaves out a recipient that has no route. */
export function routesFrom(
  from: AgentName,
  to: readonly AgentName[],
  relays: () => readonly AgentName[],
  linked: (a: AgentName, b: AgentName) => boolean,
): Hop {
  const [wanted, unreached] = [new Set(to), new Set(to)];
  const root: Hop = { agent: from, next: [] };
  const senders = [root];
  let unused: Set<AgentName> | undefined;
  for (const { agent: sender, next } of senders) {
    for (const agent of unreached) if (linked(sender, agent) && unreached.delete(agent)) next.push({ agent, next: [] });
    if (unreached.size === 0) break;
    unused ??= new Set(relays().filter((agent) => agent !== from));
    for (const agent of unused) if (!wanted.has(agent) && linked(sender, agent)) next.push({ agent, next: [] });
    for (const hop of next) if (unused.delete(hop.agent)) senders.push(hop);
  }
  const prune = ({ agent, next }: Hop): Hop => ({
    agent,
    next: next.map(prune).filter((hop) => wanted.has(hop.agent) || hop.next.length > 0),
  });
  return prune(root);
}
