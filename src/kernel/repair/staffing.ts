/** Finds new holders for a plan's vacant roles: a spare, a sub-team, another recipe or, once patience ends, nobody. */
import type { AgentName } from "../../language/model.js";
import { actionOf, isReaction, stepPath } from "../../protocol/paths.js";
import type { Casting, PlanRecord, RoleRecord } from "../../protocol/records.js";
import type { Outcome } from "../../protocol/trace.js";
import { allocate, type Job } from "../allocate/allocate.js";
import { Market, type Appraisal } from "../allocate/market.js";
import type { Beliefs, Group } from "../beliefs/beliefs.js";
import type { PlanBook } from "../establish/plan-book.js";
import type { Office } from "../membership/membership.js";
import { crewOf, planOf, workload, type Plan } from "../plan.js";
import { cookbookOf } from "../shape.js";
import type { Testimony } from "./inquiry.js";

/** One look at one plan. */
export class Staffing {
  private readonly market: Market;
  private readonly known = new Map<string, Outcome>();
  private readonly ongoing = new Map<string, Group>();
  /** Whether every member has said what it can do. Nothing is given up for lost before then. */
  private readonly informed: boolean;

  constructor(
    private readonly office: Office,
    private readonly book: PlanBook,
    beliefs: Beliefs,
    private readonly plan: Plan,
    private readonly testimonies: ReadonlyMap<AgentName, Testimony>,
  ) {
    const { members } = office.ledger.roster;
    const offers = members.flatMap((agent) => {
      const profile = office.reception.profiles.get(agent);
      return profile ? [{ agent, can: new Map(profile.can), lacks: profile.lacks }] : [];
    });
    this.informed = offers.length === members.length;
    this.market = new Market(office.reign.context.mission, offers, (action) => beliefs.groupsFor(action));
    for (const { step, outcome, tenure } of [...testimonies.values()].flatMap(({ facts }) => facts)) {
      if (tenure === plan.roleOf(step)?.tenure) this.known.set(step, outcome);
    }
    for (const { step, outcome } of plan.record.results) this.known.set(step, outcome);
    for (const { id, end, members: team } of book.childrenOf(plan.id))
      if (!end && !isReaction(id)) this.ongoing.set(actionOf(id), team);
  }

  /** Writes what can be done now, and gives the time at which patience next runs out. */
  fill(): number {
    const { record, shape } = this.plan;
    if (record.abandoned.includes(shape.recipe.name)) return this.switchRecipe();
    const vacancies = record.roles.flatMap((role, index) =>
      role.state === "vacant" ? [{ role, index, steps: this.unfinished(index) }] : [],
    );
    const fixed = record.roles.flatMap(({ state, holder: agent, joint }, index) =>
      state === "held" && agent !== undefined
        ? [{ agent, steps: this.unfinished(index).filter((step) => !joint.includes(step)) }]
        : [],
    );
    const jobs = vacancies.map(({ role, steps }) => ({ ...this.job(steps), favourite: role.moved?.from }));
    const castings = allocate(shape, jobs, { fixed, busy: (agent) => this.busy(agent) });
    const unfilled = new Set(vacancies.flatMap(({ steps }, job) => (castings[job]?.holder === undefined ? steps : [])));
    const lost =
      unfilled.size > 0 &&
      !shape.canSucceed((step) => this.known.get(step) ?? (unfilled.has(step) ? "failure" : undefined));
    if (lost && this.informed && this.alternative([...record.abandoned, shape.recipe.name])) {
      this.book.put({ ...record, abandoned: [...record.abandoned, shape.recipe.name] });
      return Infinity;
    }
    const next = { ...record, roles: [...record.roles], results: [...record.results] };
    let wakeMs = Infinity;
    vacancies.forEach(({ role, index, steps }, job) => {
      const casting = castings[job];
      if (casting?.holder !== undefined) next.roles[index] = this.appoint(role, index, steps, casting);
      else wakeMs = Math.min(wakeMs, this.wait(next, role, index, steps));
    });
    if (next.roles.some((role, index) => role !== record.roles[index])) this.book.put(next);
    return wakeMs;
  }

  private unfinished(role: number): string[] {
    return this.plan.shape.stepsOf(role).filter((step) => !this.known.has(step));
  }

  private job(steps: readonly string[]): Job {
    return { steps, candidates: this.market.candidates(this.plan.id, steps, { ongoing: this.ongoing }) };
  }

  private busy(agent: AgentName): number {
    const { reign, ledger } = this.office;
    const told = this.testimonies.get(agent)?.busy;
    return (
      told ?? workload(reign.context.mission, ledger.plans, agent, this.plan.id, (plan, step) => plan.results.has(step))
    );
  }

  private appoint(role: RoleRecord, index: number, steps: readonly string[], casting: Casting): RoleRecord {
    this.announce(index, steps, crewOf(casting), `${role.moved?.because ?? ""}; ${casting.holder}: ${casting.why}`);
    this.handOver(casting);
    return { ...this.book.role(casting), moved: role.moved };
  }

  /** The holder of a joint step leads its sub-plan. */
  private handOver({ holder, joint }: Casting): void {
    for (const step of joint) {
      const child = this.book.open(stepPath(this.plan.id, step));
      if (child && holder !== undefined && child.leader !== holder) this.book.put({ ...child, leader: holder });
    }
  }

  private wait(next: PlanRecord, role: RoleRecord, index: number, steps: readonly string[]): number {
    const { reign, ledger, orders } = this.office;
    const { nowMs, mission } = reign.context;
    const because = role.moved?.because ?? "";
    // Patience does not run while an operator holds the team, perhaps to put this very thing right.
    const sinceMs =
      orders.started && !orders.paused ? Math.max(role.moved?.atMs ?? nowMs, orders.releasedMs) : Infinity;
    const untilMs = this.hopeful(role, steps) ? sinceMs + mission.patienceMs : nowMs;
    if (nowMs < untilMs || !this.informed) {
      if (role.why !== WAITING && nowMs < untilMs) {
        this.announce(index, steps, [], because);
        next.roles[index] = { ...role, why: WAITING };
      }
      return nowMs < untilMs ? untilMs : Infinity;
    }
    next.roles[index] = { ...role, state: "done" };
    for (const step of steps) {
      const path = stepPath(next.id, step);
      next.results.push({ step, outcome: "failure", atMs: nowMs });
      ledger.announce({
        kind: "unfilled",
        action: step,
        step: path,
        because: role.moved?.from ? `${because}, and nobody else can do it` : "nobody can do it",
      });
      const child = this.book.open(path);
      if (child) this.book.close(child, "cancelled", `nobody can take on ${step}`);
    }
    return Infinity;
  }

  /** Whether anybody could yet turn up: its last holder, or an agent that is not now all that the mission says it is. */
  private hopeful(role: RoleRecord, steps: readonly string[]): boolean {
    const { reign, ledger, reception } = this.office;
    const { mission } = reign.context;
    if (role.moved?.from !== undefined) return true;
    const scopes = steps.map((step) => cookbookOf(mission).scope(step));
    return [...mission.agents.values()].some(({ name, can }) => {
      const offered = new Map(ledger.roster.has(name) ? reception.profiles.get(name)?.can : []);
      return [...can.keys()].some((action) => !offered.has(action) && scopes.some((scope) => scope.has(action)));
    });
  }

  private announce(index: number, steps: readonly string[], to: readonly AgentName[], because: string): void {
    const { id, shape } = this.plan;
    const role = shape.recipe.roles[index]?.name ?? "";
    this.office.ledger.announce({ kind: "reassigned", action: actionOf(id), plan: id, role, steps, to, because });
  }

  /** What was performed stands under any recipe. What the old recipe's conditions ruled out does not. */
  private performed(step: string): Outcome | undefined {
    const outcome = this.known.get(step);
    return outcome === "success" || outcome === "failure" ? outcome : undefined;
  }

  private alternative(except: readonly string[]): Appraisal | undefined {
    const best = this.market.chooseFor(this.plan.id, except, (step) => this.performed(step));
    return best?.feasible ? best : undefined;
  }

  /** Once every role has been stood down, and so every result collected. */
  private switchRecipe(): number {
    const { record, id } = this.plan;
    if (!this.informed || record.roles.some(({ state }) => state === "held")) return Infinity;
    const shape = this.alternative(record.abandoned)?.shape;
    if (!shape) {
      this.book.put({ ...record, abandoned: record.abandoned.slice(0, -1) });
      return Infinity;
    }
    const jobs = shape.recipe.roles.map(({ steps }) => this.job(steps.filter((step) => !this.performed(step))));
    const castings = allocate(shape, jobs, { busy: (agent) => this.busy(agent) });
    const roles = castings.map((casting, index): RoleRecord => {
      this.handOver(casting);
      const role = this.book.role(casting);
      return jobs[index]?.steps.length === 0 ? { ...role, state: "done", why: "already done" } : role;
    });
    const results = record.results.filter(({ step }) => this.performed(step));
    const next = planOf(
      this.office.reign.context.mission,
      this.book.put({ ...record, recipe: shape.recipe.name, roles, results, launches: [] }),
    );
    for (const step of this.ongoing.keys()) {
      const child = this.book.open(stepPath(id, step));
      if (child && !next?.roleOf(step)) this.book.close(child, "cancelled", `${actionOf(id)} has changed recipe`);
    }
    return Infinity;
  }
}

const WAITING = "waiting for somebody to turn up";
