/** Shares out the instances of a series: as tours for a `FOR EACH`, and to different agents for a crew. */
import type { AgentName } from "../../../model/mission.js";
import { digest } from "../../../protocol/packet.js";
import { actionOf } from "../../../protocol/paths.js";
import type { Casting, RoleRecord } from "../../../protocol/records.js";
import { isTogether } from "../../clauses/series.js";
import { allocate, cast } from "../../planning/allocate.js";
import { taskOf, travelS } from "../../planning/sites.js";
import type { Task, TourProblem, Tours, Worker } from "../../planning/tour-problem.js";
import { makespanS, planTours } from "../../planning/tours.js";
import { recipeIndexOf } from "../../recipe-index.js";
import type { AllocatorClient } from "./allocator-client.js";
import type { Snapshot } from "./snapshot.js";

/** Moving work costs messages and a pause, so it must promise to finish the series at least this much sooner. */
const WORTHWHILE_GAIN = 0.9;

export interface Placement extends Casting {
  readonly turn?: number;
}

export class InstanceAllocation {
  constructor(
    private readonly snapshot: Snapshot,
    private readonly allocatorClient: AllocatorClient,
  ) {}

  /** One for each vacancy. Undefined while the mission's own allocator is thinking. */
  place(vacancies: readonly RoleRecord[]): Placement[] | undefined {
    const { snapshot } = this;
    const { plan } = snapshot;
    const placed = new Map<RoleRecord, Placement>();
    const loose = vacancies.filter((role) => this.favourite(role) === undefined && !snapshot.ongoing.has(role.name));
    const problem = this.problem(loose);
    const tours = problem && this.allocatorClient.tours(plan, problem);
    if (problem && !tours) return undefined;
    const jobOf = (role: RoleRecord) => snapshot.job(snapshot.unfinished(role), role);
    const sample = loose[0] && jobOf(loose[0]).candidates;
    tours?.forEach((tour, worker) => {
      const candidate = sample?.find(({ holder }) => holder === problem?.workers[worker]?.name);
      for (const [turn, role] of tour.flatMap((task) => loose[task] ?? []).entries()) {
        const joint = candidate?.joint.length ? [role.name] : [];
        placed.set(role, { ...cast(candidate, () => "by its bid for the whole tour"), joint, turn: turn + 1 });
      }
    });
    const rest = vacancies.filter((role) => !placed.has(role));
    if (plan.series?.kind === "crew") this.placeCrew(rest, placed);
    else {
      const jobs = rest.map((role) => ({ ...jobOf(role), favourite: this.favourite(role) }));
      const castings = allocate(plan.graph, jobs, { busy: snapshot.busy, fixed: snapshot.fixed() });
      rest.forEach((role, index) =>
        placed.set(role, {
          ...(castings[index] ?? cast(undefined, String)),
          turn: plan.graph.steps.get(role.name)?.index,
        }),
      );
    }
    return vacancies.flatMap((role) => placed.get(role) ?? []);
  }

  /** The instances that are not yet begun, and would be done much sooner by others. */
  misplaced(): RoleRecord[] {
    const { snapshot } = this;
    const waiting = snapshot.plan.record.roles.filter(
      (role) => role.state === "held" && role.joint.length === 0 && this.waiting(role),
    );
    const problem = this.problem(waiting, new Set(waiting));
    if (!problem) return [];
    const byTurn = [...waiting.entries()].sort(
      ([, a], [, b]) => a.tenure - b.tenure || (a.instance?.turn ?? 0) - (b.instance?.turn ?? 0),
    );
    const now = problem.workers.map(({ name }) =>
      byTurn.filter(([, { holder }]) => holder === name).map(([task]) => task),
    );
    const { allocator = "optimal" } = snapshot.context.mission;
    if (allocator === "random" || allocator === "outside") return [];
    const tours: Tours = planTours(problem, allocator);
    if (makespanS(problem, tours) > WORTHWHILE_GAIN * makespanS(problem, now)) return [];
    return tours.flatMap((tour, worker) =>
      tour.flatMap((task) => waiting[task] ?? []).filter(({ holder }) => holder !== problem.workers[worker]?.name),
    );
  }

  private waiting(role: RoleRecord): boolean {
    return this.snapshot.unfinished(role).length > 0 && this.beganMs(role.holder, role) === undefined;
  }

  private beganMs(agent: AgentName | undefined, { name }: RoleRecord): number | undefined {
    return this.snapshot.replies.get(agent ?? "")?.begun.find(({ step }) => step === name)?.atMs;
  }

  /** Whether these are the instances of one member of a crew, which are not shared out. */
  private get personal(): boolean {
    const { plan, context } = this.snapshot;
    const { origin } = plan.record.series ?? {};
    return origin !== undefined && recipeIndexOf(context.mission).withinCrew(origin);
  }

  /** One that has it half done or did it out of range, or for a round or an attempt, the one that did the last. */
  private favourite(role: RoleRecord): AgentName | undefined {
    const { series, record } = this.snapshot.plan;
    if (this.personal) return record.leader;
    if (series?.kind === "repeat" || series?.kind === "retry") return role.moved?.from ?? role.team[0] ?? record.leader;
    const from = role.moved?.from;
    const finished = this.snapshot.replies.get(from ?? "")?.findings.some(({ step }) => step === role.name);
    return finished || this.beganMs(from, role) !== undefined ? from : undefined;
  }

  private placeCrew(vacancies: readonly RoleRecord[], placed: Map<RoleRecord, Placement>): void {
    const { snapshot } = this;
    const taken = new Set(
      snapshot.plan.record.roles.flatMap(({ state, holder }) => (state === "vacant" ? [] : (holder ?? []))),
    );
    // Once a member's part is over, a newcomer would be doing by itself what must be done together.
    const closed = isTogether(snapshot.plan.series) && snapshot.known.size > 0;
    for (const role of vacancies) {
      const { candidates } = snapshot.job(snapshot.unfinished(role), role);
      // Each member of the crew leads a sub-plan of its own, so any of a sub-team may be needed as its leader.
      const deputies = candidates.flatMap((each) => each.team.map((holder) => ({ ...each, holder })));
      const free = [...candidates, ...deputies].filter(
        ({ holder }) => !taken.has(holder) && (!closed || holder === this.favourite(role)),
      );
      const chosen =
        free.find(({ holder }) => holder === this.favourite(role)) ??
        free.sort((a, b) => snapshot.busy(a.holder) - snapshot.busy(b.holder))[0];
      if (chosen) taken.add(chosen.holder);
      const turn = snapshot.plan.graph.steps.get(role.name)?.index;
      placed.set(role, { ...cast(chosen, () => "the cheapest free member for the crew"), turn });
    }
  }

  private task(role: RoleRecord): Task {
    const { graph, record } = this.snapshot.plan;
    return taskOf(graph.steps.get(role.name) ?? { name: role.name }, { ...record.args, ...role.instance?.bound });
  }

  /** Undefined unless they are instances of a `FOR EACH` that single agents can do. */
  private problem(roles: readonly RoleRecord[], movable = new Set<RoleRecord>()): TourProblem | undefined {
    const { snapshot } = this;
    const { plan, context } = snapshot;
    const sample = plan.series?.kind === "each" && !this.personal ? roles[0] : undefined;
    const candidates = sample ? snapshot.job(snapshot.unfinished(sample)).candidates : [];
    if (candidates[0]?.kind !== "alone") return undefined;
    const names = new Set(candidates.map(({ holder }) => holder));
    const workers = [...snapshot.market.offers.keys()]
      .filter((name) => names.has(name))
      .map((name) => this.worker(name, movable));
    return {
      workers,
      tasks: roles.map((role) => this.task(role)),
      seed: digest([context.seed, plan.id, plan.record.series?.made]),
    };
  }

  /** As it will be when it has done the instances that it keeps. */
  private worker(name: AgentName, movable: ReadonlySet<RoleRecord>): Worker {
    const { snapshot } = this;
    const { can, whereabouts = {} } = snapshot.market.offers.get(name) ?? {};
    const { speedMps, enduranceS } = whereabouts;
    const taskS = can?.get(actionOf(snapshot.plan.id)) ?? 1;
    let [at, busyS] = [whereabouts.at, snapshot.busy(name) * taskS];
    const kept = snapshot.plan
      .heldBy(name)
      .filter((role) => !movable.has(role) && snapshot.unfinished(role).length > 0);
    for (const role of kept.sort((a, b) => a.tenure - b.tenure || (a.instance?.turn ?? 0) - (b.instance?.turn ?? 0))) {
      const task = this.task(role);
      const spentS = (snapshot.context.nowMs - (this.beganMs(name, role) ?? Infinity)) / 1000;
      // One that is overdue is expected to take half as long again.
      busyS += Math.max(taskS + travelS(at, task, speedMps) - Math.max(0, spentS), spentS / 2);
      at = task.endsAt ?? at;
    }
    return { name, at, speedMps, enduranceS, busyS, taskS };
  }
}
