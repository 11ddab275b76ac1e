/**
 * Allocation by negotiation. Each member proposes the role that suits it best, and keeps it if nobody else wants it.
 * Those who want the same one settle the open roles among themselves, and draw others in only while they cannot.
 * A bid holds all that its member would say in any round, so the leader works the rounds out with no more messages.
 */
import { append } from "../../model/graph.js";
import type { AgentName } from "../../model/mission.js";
import type { Casting } from "../../protocol/records.js";
import type { Negotiation } from "../../protocol/trace.js";
import { compareNames } from "../context.js";
import type { RecipeGraph } from "../recipe-graph.js";
import { allocate, cast, type Commitments, type Job } from "./allocate.js";

export function negotiate(
  graph: RecipeGraph,
  jobs: readonly Job[],
  commitments: Commitments,
): [Casting[], Negotiation] {
  const proposals = proposalsFor(jobs);
  const proposers = new Map<Job, AgentName[]>();
  for (const [agent, job] of proposals) append(proposers, job, agent);
  const kept = new Map([...proposals].filter(([, job]) => proposers.get(job)!.length === 1));
  const circles: AgentName[][] = [];
  for (;;) {
    const open = jobs.filter((job) => !proposers.get(job)?.some((agent) => kept.has(agent)));
    const narrowed = open.map((job) => ({
      ...job,
      candidates: job.candidates.filter(({ kind, holder }) => kind !== "alone" || !kept.has(holder)),
    }));
    const fixed = [...kept].map(([agent, { steps }]) => ({ agent, steps }));
    const settled = new Map(
      allocate(graph, narrowed, { ...commitments, fixed }).map((casting, at) => [open[at]!, casting]),
    );
    const circle = [...proposals.keys()].filter((agent) => !kept.has(agent));
    if (circle.length > 0) circles.push(circle);
    const stuck = open.some((job) => job.candidates.length > 0 && isStuck(graph, job, settled));
    const helpers = (stuck ? open : [])
      .flatMap(({ candidates }) => candidates)
      .filter(({ kind, holder }) => kind === "alone" && kept.has(holder));
    for (const { holder } of helpers) kept.delete(holder);
    if (helpers.length > 0) continue;
    const castings = jobs.map((job) => {
      const casting = settled.get(job);
      if (casting?.holder !== undefined && casting.team.length === 0 && job.candidates.length > 1)
        return {
          ...casting,
          why: proposals.get(casting.holder) === job ? "proposed it, and kept it" : "agreed to take it",
        };
      const own = job.candidates.find(({ holder }) => kept.get(holder) === job);
      return casting ?? cast(own, () => "proposed it, unopposed");
    });
    const roles = [...proposals].map(([agent, { steps }]) => [agent, steps[0]!.role] as const);
    return [castings, { proposals: Object.fromEntries(roles), circles }];
  }
}

/** The cheapest for each, among the roles that it can and may take by itself. */
function proposalsFor(jobs: readonly Job[]): Map<AgentName, Job> {
  const bids = jobs.flatMap((job) =>
    job.candidates.filter(({ kind }) => kind === "alone").map((bid) => ({ ...bid, job })),
  );
  const proposals = new Map<AgentName, Job>();
  for (const { holder, job } of bids.sort((a, b) => compareNames(a.holder, b.holder) || a.cost - b.cost))
    if (!proposals.has(holder)) proposals.set(holder, job);
  return proposals;
}

/** Whether it has gone to nobody, or to an agent that has another role at the same time. */
function isStuck(graph: RecipeGraph, job: Job, settled: ReadonlyMap<Job, Casting>): boolean {
  const { holder } = settled.get(job)!;
  const rivals = [...settled].filter(([other, casting]) => other !== job && casting.holder === holder);
  return holder === undefined || rivals.some(([other]) => graph.clash(job.steps, other.steps));
}
