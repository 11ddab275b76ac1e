/** States the sharing of a `FOR EACH` as a problem for an allocator. */
import { evaluate } from "../../../model/evaluate.js";
import type { AgentName } from "../../../model/mission.js";
import type { Values } from "../../../model/value.js";
import { digest } from "../../../protocol/digest.js";
import { actionOf } from "../../../protocol/paths.js";
import type { RoleRecord } from "../../../protocol/records.js";
import { deadlineMsOf } from "../../clauses/amounts.js";
import { obtain } from "../../context.js";
import { NO_WAY_M } from "../../planning/ground.js";
import { type Itinerary, itineraryIn, knownArguments, legM, straightM } from "../../planning/sites.js";
import { withTables } from "../../planning/tables.js";
import type { Task, TourProblem, Worker } from "../../planning/tour-problem.js";
import type { Snapshot } from "./snapshot.js";

/** With more instances than this, each is taken to go in straight lines between the places in its arguments. */
const MOST_INSTANCES_DETAILED = 600;

export const byTurn = (a: RoleRecord, b: RoleRecord): number =>
  a.tenure - b.tenure || (a.instance?.turn ?? 0) - (b.instance?.turn ?? 0);

export class TourProblems {
  private readonly detailed: boolean;

  constructor(private readonly snapshot: Snapshot) {
    this.detailed = snapshot.plan.record.roles.length <= MOST_INSTANCES_DETAILED;
  }

  /** The workers keep their other instances. */
  problem(roles: readonly RoleRecord[], names: readonly AgentName[]): TourProblem {
    const { context, plan } = this.snapshot;
    const { travel } = context;
    const [byStyle, byContent] = [new Map<string, Itinerary[]>(), new Map<string, Itinerary[]>()];
    const itinerariesOf = (name: AgentName): Itinerary[] =>
      obtain(byStyle, this.detailed ? travel.styleOf(name, actionOf(plan.id)) : "", () => {
        const itineraries = roles.map((role) => this.itinerary(name, role));
        return this.detailed ? obtain(byContent, JSON.stringify(itineraries), () => itineraries) : itineraries;
      });
    const leastWaitS = (name: AgentName): number =>
      this.detailed ? Math.min(...itinerariesOf(name).map(({ waitS }) => waitS)) : 0;
    const [first, shared] = [names[0]!, new Set(roles)];
    const commonS = leastWaitS(first);
    const tasks = itinerariesOf(first).map((itinerary, index) => this.task(roles[index]!, first, itinerary, commonS));
    const workers = names.map((name) => this.worker(name, shared, leastWaitS(name), tasks));
    const problem = { workers, tasks, seed: digest([context.seed, plan.id, plan.record.series?.made]) };
    return this.detailed ? withTables(problem, travel, itinerariesOf) : problem;
  }

  private itinerary(name: AgentName, role: RoleRecord): Itinerary {
    const { plan, context } = this.snapshot;
    const step = plan.graph.steps.get(role.name) ?? { name: role.name };
    const parameters: Values = { ...plan.record.args, ...role.instance?.bound };
    return this.detailed
      ? context.travel.itinerary(name, step, parameters)
      : itineraryIn(knownArguments(step, parameters));
  }

  /** One that has no route will fail at once, so its length must not count. */
  private pathM(name: AgentName, sites: Itinerary["sites"]): number {
    const routedM = this.detailed ? this.snapshot.context.travel.pathM(name, sites) : Infinity;
    return routedM < NO_WAY_M ? routedM : straightM(sites);
  }

  private task(role: RoleRecord, name: AgentName, { sites, waitS }: Itinerary, commonS: number): Task {
    const dueS = this.dueS(role);
    return {
      name: role.name,
      at: sites[0],
      endsAt: sites.at(-1),
      lengthM: this.pathM(name, sites),
      ...(waitS > commonS && { workS: waitS - commonS }),
      ...(dueS > 0 && dueS < Infinity && { dueS }),
    };
  }

  private dueS({ name, instance }: RoleRecord): number {
    const { plan, context, commands } = this.snapshot;
    const [step, args] = [plan.graph.steps.get(name), { ...plan.record.args, ...instance?.bound }];
    const deadlineMs = step && deadlineMsOf(step, (deadline) => evaluate(deadline, (each) => args[each.name]));
    if (deadlineMs === undefined || !instance) return Infinity;
    return (instance.atMs + deadlineMs + commands.pausedMsSince(instance.atMs) - context.nowMs) / 1000;
  }

  /** As it will be when it has done the instances that it keeps. */
  private worker(name: AgentName, shared: ReadonlySet<RoleRecord>, waitS: number, tasks: readonly Task[]): Worker {
    const { snapshot } = this;
    const { travel, nowMs } = snapshot.context;
    const { can, whereabouts = {} } = snapshot.market.offers.get(name) ?? {};
    const { speedMps } = whereabouts;
    const costS = can?.get(actionOf(snapshot.plan.id)) ?? 1;
    let [at, busyS] = [whereabouts.at, snapshot.busy(name) * costS];
    const kept = snapshot.plan.heldBy(name).filter((role) => !shared.has(role) && snapshot.unfinished(role).length > 0);
    for (const role of kept.sort(byTurn)) {
      const itinerary = this.itinerary(name, role);
      const { sites } = itinerary;
      const lengthM = (at && sites[0] ? this.pathM(name, [at, sites[0]]) : 0) + this.pathM(name, sites);
      const spentS = (nowMs - (snapshot.beganMs(name, role) ?? Infinity)) / 1000;
      // One that is overdue is expected to take half as long again.
      busyS += Math.max(costS + itinerary.waitS + lengthM / (speedMps ?? Infinity) - Math.max(0, spentS), spentS / 2);
      at = sites.at(-1) ?? at;
    }
    const worker = { name, at, speedMps, enduranceS: whereabouts.enduranceS, busyS, taskS: costS + waitS };
    const home = at && travel.homeOf(name);
    if (!home) return worker;
    if (travel.goesHome(name)) return { ...worker, home };
    // One that will stop where it ends must still have the charge to get home, perhaps from the furthest task.
    const furthest = tasks.reduce((far, { endsAt }) => (legM(endsAt, home) > legM(far, home) ? endsAt! : far), home);
    const homeS = this.pathM(name, [furthest, home]) / (speedMps ?? Infinity);
    return { ...worker, enduranceS: worker.enduranceS && Math.max(0, worker.enduranceS - homeS) };
  }
}
