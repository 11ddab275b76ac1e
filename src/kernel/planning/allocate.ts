/** Gives roles to candidates: first so that steps which can run side by side go to different agents, then by cost. */
import type { AgentName } from "../../model/mission.js";
import type { Casting } from "../../protocol/records.js";
import { obtain } from "../context.js";
import type { RecipeGraph, StepInfo } from "../recipe-graph.js";
import type { Candidate } from "./market.js";

/** Trying every exchange of two roles is quadratic, so larger plans keep the first good allocation. */
const MOST_JOBS_EXCHANGED = 200;

export interface Job {
  readonly steps: readonly StepInfo[];
  readonly candidates: readonly Candidate[];
  /** Gets it whenever it can: it may have the work half done. */
  readonly favourite?: AgentName;
}

export interface Commitments {
  /** Unfinished steps of this plan that stay where they are. */
  readonly fixed?: readonly { readonly agent: AgentName; readonly steps: readonly StepInfo[] }[];
  /** An agent's work in other plans that could get in the way. */
  busy(agent: AgentName): number;
  /** If given, each job goes at random, as in the thesis. */
  draw?: (count: number) => number;
}

/** A casting for each job, with no holder where there is no candidate. */
export function allocate(graph: RecipeGraph, jobs: readonly Job[], commitments: Commitments): Casting[] {
  const { draw } = commitments;
  if (draw)
    return jobs.map(({ candidates }) => cast(candidates[draw(Math.max(1, candidates.length))], () => "drawn by lot"));
  const matching = new Matching(graph, commitments);
  const freedom = ({ candidates }: Job): number =>
    candidates.length === 1 ? 0 : candidates[0]?.kind === "alone" ? candidates.length : 1;
  for (const job of jobs.toSorted((a, b) => freedom(a) - freedom(b))) matching.place(job);
  if (jobs.length <= MOST_JOBS_EXCHANGED) matching.exchange(jobs);
  return jobs.map((job) => cast(matching.chosen.get(job), (chosen) => reason(job, chosen)));
}

/** The job with no candidate but the agent that an operator has chosen, if that is one. */
export function pin(job: Job, agent: AgentName | undefined): Job {
  const chosen = agent === undefined ? undefined : job.candidates.find(({ holder }) => holder === agent);
  return chosen ? { ...job, candidates: [{ ...chosen, why: "an operator chose it" }] } : job;
}

export function cast(chosen: Candidate | undefined, why: (chosen: Candidate) => string): Casting {
  if (!chosen) return { team: [], joint: [], why: "nobody can do it" };
  return { holder: chosen.holder, team: [...chosen.team], joint: [...chosen.joint], why: chosen.why ?? why(chosen) };
}

function reason({ steps, candidates, favourite }: Job, chosen: Candidate): string {
  if (chosen.kind === "alone" && steps.every(({ series }) => series?.kind === "crew" || series?.kind === "each"))
    return "looks after it, and its instances are shared out when it is due";
  if (chosen.kind === "group") return "no one agent can; this group is believed capable";
  if (chosen.kind === "elaboration") return "no one agent can; the team elaborates it";
  if (chosen.kind === "succession") return "takes over the lead of its sub-team";
  if (chosen.holder === favourite) return "goes on with it";
  if (candidates.length === 1) return "the only one able";
  if (chosen === candidates[0])
    return `${candidates[1]?.cost === chosen.cost ? "first" : "cheapest"} of ${candidates.length} able`;
  return "able, and lets steps run side by side";
}

class Matching {
  readonly chosen = new Map<Job, Candidate>();
  private readonly held = new Map<AgentName, Job[]>();
  /** A step that comes after all else that the agent holds, while there is one. It spares a long chain every pair. */
  private readonly tips = new Map<AgentName, StepInfo | null>();
  private readonly busy = new Map<AgentName, number>();
  /** Agents from which no chain of moves can free anybody. That stays so until one succeeds. */
  private readonly visited = new Set<AgentName>();

  constructor(
    private readonly graph: RecipeGraph,
    private readonly commitments: Commitments,
  ) {
    for (const { agent, steps } of commitments.fixed ?? []) this.hold(agent, { steps, candidates: [] });
  }

  place(job: Job): void {
    const { candidates, favourite } = job;
    const forced = candidates.length === 1 ? candidates[0] : candidates.find(({ holder }) => holder === favourite);
    if (forced) return this.assign(job, forced);
    let [best, least]: [Candidate | undefined, number] = [undefined, Infinity];
    for (const candidate of candidates) {
      const load = this.load(job, candidate);
      if (load < least) [best, least] = [candidate, load];
      if (least === 0) break;
    }
    if (least > 0 && this.displace(job)) this.visited.clear();
    else if (best) this.assign(job, best);
  }

  /** Swaps two agents' jobs wherever that is cheaper and crowds nobody more. */
  exchange(jobs: readonly Job[]): void {
    const movable = jobs.filter((job) => this.movable(job));
    for (const [index, a] of movable.entries()) {
      for (const b of movable.slice(index + 1)) {
        const [ofA, ofB] = [this.chosen.get(a), this.chosen.get(b)];
        const forA = a.candidates.find(({ holder }) => holder === ofB?.holder);
        const forB = b.candidates.find(({ holder }) => holder === ofA?.holder);
        if (!ofA || !ofB || !forA || !forB || forA.cost + forB.cost >= ofA.cost + ofB.cost) continue;
        this.release(a);
        this.release(b);
        const better = this.load(a, forA) + this.load(b, forB) <= this.load(a, ofA) + this.load(b, ofB);
        this.assign(a, better ? forA : ofA);
        this.assign(b, better ? forB : ofB);
      }
    }
  }

  /** Looks for a chain of moves that frees a candidate, as in bipartite matching. */
  private displace(job: Job): boolean {
    for (const candidate of job.candidates) {
      const agent = candidate.holder;
      if (candidate.kind !== "alone" || this.visited.has(agent) || this.busyOf(agent) > 0) continue;
      this.visited.add(agent);
      const [rival, ...more] = this.jobsOf(agent).filter((other) => this.graph.clash(job.steps, other.steps));
      if (rival && (more.length > 0 || !this.movable(rival) || !this.displace(rival))) continue;
      this.release(job);
      this.assign(job, candidate);
      return true;
    }
    return false;
  }

  private movable(job: Job): boolean {
    const chosen = this.chosen.get(job);
    return job.candidates.length > 1 && chosen?.kind === "alone" && chosen.holder !== job.favourite;
  }

  private load(job: Job, { occupies }: Candidate): number {
    let load = 0;
    for (const agent of occupies) {
      const held = this.jobsOf(agent);
      const tip = this.tips.get(agent);
      const clear =
        (tip && job.steps.every((step) => this.graph.precedes(tip, step))) ||
        !held.findLast((other) => this.graph.clash(job.steps, other.steps));
      load += this.busyOf(agent) + (clear ? 0 : held.length);
    }
    return load;
  }

  private assign(job: Job, candidate: Candidate): void {
    this.chosen.set(job, candidate);
    for (const agent of candidate.occupies) this.hold(agent, job);
  }

  private hold(agent: AgentName, job: Job): void {
    this.jobsOf(agent).push(job);
    for (const step of job.steps) {
      const tip = this.tips.get(agent);
      if (tip === undefined || (tip && this.graph.precedes(tip, step))) this.tips.set(agent, step);
      else if (tip && !this.graph.precedes(step, tip)) this.tips.set(agent, null);
    }
  }

  private release(job: Job): void {
    for (const agent of this.chosen.get(job)?.occupies ?? []) {
      this.held.set(
        agent,
        this.jobsOf(agent).filter((other) => other !== job),
      );
    }
  }

  private jobsOf(agent: AgentName): Job[] {
    return obtain(this.held, agent, () => []);
  }

  private busyOf(agent: AgentName): number {
    return obtain(this.busy, agent, () => this.commitments.busy(agent));
  }
}
