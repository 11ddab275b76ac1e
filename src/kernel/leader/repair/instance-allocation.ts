/** Shares out the instances of a series: as tours for a `FOR EACH`, and to different agents for a crew. */
import type { AgentName } from "../../../model/mission.js";
import type { Casting, RoleRecord } from "../../../protocol/records.js";
import { runWhole } from "../../background.js";
import { isTogether } from "../../clauses/series.js";
import { allocate, cast } from "../../planning/allocate.js";
import type { TourProblem } from "../../planning/tour-problem.js";
import { makespanS, toursBy } from "../../planning/tours.js";
import { recipeIndexOf } from "../../recipe-index.js";
import type { AllocatorClient } from "./allocator-client.js";
import type { Snapshot } from "./snapshot.js";
import { byTurn, TourProblems } from "./tour-problems.js";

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

  /** The result of `work`, which changes nothing. Undefined until the routes that it needs have been found. */
  measured<Result>(work: () => Result): Result | undefined {
    return this.allocatorClient.measured(this.snapshot.plan.id, work);
  }

  /** One for each vacancy. Undefined while the allocator is thinking. */
  place(vacancies: readonly RoleRecord[]): Placement[] | undefined {
    const { snapshot } = this;
    const { plan } = snapshot;
    const placed = new Map<RoleRecord, Placement>();
    const loose = vacancies.filter((role) => this.favourite(role) === undefined && !snapshot.ongoing.has(role.name));
    const names = this.workers(loose);
    const subject = [...loose.map(({ name }) => name), ...(names ?? [])].join();
    // A repair must not keep robots waiting, and while instances keep coming the best tours are soon out of date.
    const hurry = plan.record.series?.sealed === false || loose.some(({ moved }) => moved?.from !== undefined);
    const tours = names && this.allocatorClient.tours(plan.id, subject, hurry, () => this.problem(loose, names));
    if (names && !tours) return undefined;
    const jobOf = (role: RoleRecord) => snapshot.job(snapshot.unfinished(role), role);
    const sample = loose[0] && jobOf(loose[0]).candidates;
    tours?.forEach((tour, worker) => {
      const candidate = sample?.find(({ holder }) => holder === names?.[worker]);
      for (const [turn, role] of tour.flatMap((task) => loose[task] ?? []).entries()) {
        const joint = candidate?.joint.length ? [role.name] : [];
        placed.set(role, { ...cast(candidate, () => "by its bid for the whole tour"), joint, turn: turn + 1 });
      }
    });
    const rest = vacancies.filter((role) => !placed.has(role));
    if (!tours && snapshot.context.travel.routed && !this.measured(() => rest.map(jobOf))) return undefined;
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

  /** The instances that are not yet begun, and would be done much sooner by others. Undefined while routes are found. */
  misplaced(): RoleRecord[] | undefined {
    const { snapshot } = this;
    const { allocator = "optimal" } = snapshot.context.mission;
    const waiting = snapshot.plan.record.roles.filter(
      (role) => role.state === "held" && role.joint.length === 0 && this.waiting(role),
    );
    const names = this.workers(waiting);
    if (!names || allocator === "random" || allocator === "outside") return [];
    const problem = this.measured(() => this.problem(waiting, names));
    if (!problem) return undefined;
    const inTurn = [...waiting.entries()].sort(([, a], [, b]) => byTurn(a, b));
    const now = names.map((name) => inTurn.filter(([, { holder }]) => holder === name).map(([task]) => task));
    const tours = runWhole(toursBy(allocator, problem, true));
    if (makespanS(problem, tours) > WORTHWHILE_GAIN * makespanS(problem, now)) return [];
    return tours.flatMap((tour, worker) =>
      tour.flatMap((task) => waiting[task] ?? []).filter(({ holder }) => holder !== names[worker]),
    );
  }

  private problem(roles: readonly RoleRecord[], names: readonly AgentName[]): TourProblem {
    return new TourProblems(this.snapshot).problem(roles, names);
  }

  private waiting(role: RoleRecord): boolean {
    return this.snapshot.unfinished(role).length > 0 && this.snapshot.beganMs(role.holder, role) === undefined;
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
    if (role.moved?.to !== undefined) return role.moved.to;
    if (series?.kind === "repeat" || series?.kind === "retry") return role.moved?.from ?? role.team[0] ?? record.leader;
    const from = role.moved?.from;
    const finished = this.snapshot.replies.get(from ?? "")?.findings.some(({ step }) => step === role.name);
    return finished || this.snapshot.beganMs(from, role) !== undefined ? from : undefined;
  }

  private placeCrew(vacancies: readonly RoleRecord[], placed: Map<RoleRecord, Placement>): void {
    const { snapshot } = this;
    const taken = new Set(
      snapshot.plan.record.roles.flatMap(({ state, holder }) => (state === "vacant" ? [] : (holder ?? []))),
    );
    // Once a member's part is over, a newcomer would be doing by itself what must be done together.
    const { series, results } = snapshot.plan;
    const leftOut = (step: string) => results.has(step) && results.get(step)!.by === undefined;
    const closed = isTogether(series) && [...snapshot.known.keys()].some((step) => !series.least || !leftOut(step));
    for (const role of vacancies) {
      const { candidates } = snapshot.job(snapshot.unfinished(role), role);
      // Each member of the crew leads a sub-plan of its own, so any of a sub-team may be needed as its leader.
      const deputies = candidates.flatMap((each) => each.team.map((holder) => ({ ...each, holder })));
      const free = [...candidates, ...deputies].filter(
        ({ holder }) => !taken.has(holder) && (!closed || holder === this.favourite(role)),
      );
      const chosen =
        free.find(({ holder }) => holder === this.favourite(role)) ??
        free.find(({ holder }) => holder === snapshot.seriesAssignee()) ??
        free.sort((a, b) => snapshot.busy(a.holder) - snapshot.busy(b.holder))[0];
      if (chosen) taken.add(chosen.holder);
      const turn = snapshot.plan.graph.steps.get(role.name)?.index;
      placed.set(role, { ...cast(chosen, () => "the cheapest free member for the crew"), turn });
    }
  }

  /** Those who could take them. Undefined unless they are instances of a `FOR EACH` that single agents can do. */
  private workers(roles: readonly RoleRecord[]): AgentName[] | undefined {
    const { snapshot } = this;
    const sample = snapshot.plan.series?.kind === "each" && !this.personal ? roles[0] : undefined;
    const candidates = sample ? snapshot.job(snapshot.unfinished(sample)).candidates : [];
    if (candidates[0]?.kind !== "alone") return undefined;
    const names = new Set(candidates.map(({ holder }) => holder));
    return [...snapshot.market.offers.keys()].filter((name) => names.has(name));
  }
}
