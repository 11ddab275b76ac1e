/** What a set of agents could do between them, by their own word: who could hold a role, and which recipe is best. */
import { append } from "../../language/graph.js";
import type { AgentName, Mission } from "../../language/model.js";
import { actionOf, isReaction, lineage, parentPath } from "../../protocol/paths.js";
import type { Outcome } from "../../protocol/trace.js";
import type { Group } from "../beliefs/beliefs.js";
import { compareNames } from "../context.js";
import { ALONE, cookbookOf, type Cookbook, type Shape } from "../shape.js";

/** How often an action may be elaborated within itself, as a retry is. */
const MOST_RECURSIONS = 100;

export interface Offer {
  readonly agent: AgentName;
  readonly can: ReadonlyMap<string, number>;
  readonly lacks: readonly string[];
}

export interface Candidate {
  readonly holder: AgentName;
  readonly team: Group;
  readonly joint: readonly string[];
  readonly cost: number;
  /** The agents whose bodies it is sure to need. */
  readonly occupies: Group;
  readonly kind: "alone" | "group" | "elaboration" | "succession";
}

export interface Appraisal {
  readonly shape: Shape;
  readonly feasible: boolean;
  /** How many of its unfinished steps nobody could do. */
  readonly unfilled: number;
  readonly cost: number;
  /** Those who could have a part in it, and those who are the only ones for some part. */
  readonly useful: ReadonlySet<AgentName>;
  readonly essential: ReadonlySet<AgentName>;
}

export interface Circumstances {
  /** Steps whose sub-plans are already established, with their members. */
  readonly ongoing?: ReadonlyMap<string, Group>;
  /** Take a sub-team even where its plan looks hopeless, since somebody may yet turn up for it. */
  readonly hopeful?: boolean;
}

type Known = (step: string) => Outcome | undefined;

export class Market {
  private readonly cookbook: Cookbook;
  private readonly offers: ReadonlyMap<AgentName, Offer>;
  private readonly performers = new Map<string, Offer[]>();
  /** Null while an action is being appraised, which ends recursion. */
  private readonly elaborations = new Map<string, Appraisal | null>();

  constructor(
    mission: Mission,
    offers: Iterable<Offer>,
    private readonly groupsFor: (action: string) => readonly Group[],
  ) {
    this.cookbook = cookbookOf(mission);
    const sorted = [...offers].sort((a, b) => compareNames(a.agent, b.agent));
    this.offers = new Map(sorted.map((offer) => [offer.agent, offer]));
    for (const offer of sorted) for (const action of offer.can.keys()) append(this.performers, action, offer);
  }

  /** The best of the recipes that somebody knows for a plan: feasible, then most complete, then cheapest, then first. */
  choose(plan: string, except: readonly string[] = [], known: Known = () => undefined): Appraisal | undefined {
    const action = actionOf(plan);
    const offers = [...this.offers.values()];
    const names = this.cookbook
      .recipesFor(action)
      .map(({ name }) => name)
      .filter((name) => offers.some(({ lacks }) => !lacks.includes(name)));
    const appraisals = names
      .filter((name) => !except.includes(name))
      .map((name) => this.appraise(this.cookbook.shape(plan, name), known));
    const [best] = appraisals.sort(
      (a, b) => Number(b.feasible) - Number(a.feasible) || a.unfilled - b.unfilled || a.cost - b.cost,
    );
    return best;
  }

  /** As `choose`, where the action is nobody's step and so may also be for one agent alone: a goal or a reaction. */
  chooseFor(plan: string, except: readonly string[] = [], known: Known = () => undefined): Appraisal | undefined {
    const best = this.choose(plan, except, known);
    const topmost = isReaction(plan) || parentPath(plan) === undefined;
    if (!topmost || except.includes(ALONE)) return best;
    if (!this.performers.has(actionOf(plan))) {
      return best ?? (except.length === 0 ? this.appraise(this.cookbook.shape(plan, ALONE), known) : undefined);
    }
    return best?.feasible && !isReaction(plan) ? best : this.appraise(this.cookbook.shape(plan, ALONE), known);
  }

  /** Cheapest first. Single agents if there are any, else believed groups, else the team by elaboration. */
  candidates(plan: string, steps: readonly string[], { ongoing, hopeful }: Circumstances = {}): Candidate[] {
    const underWay = steps.filter((step) => ongoing?.has(step));
    const singles = underWay.length > 0 ? [] : this.ableToDo(steps);
    if (singles.length > 0) return byCost(singles.map((offer) => this.alone(offer, steps)));
    const ancestors = plan === "" ? [] : lineage(plan).map(actionOf);
    const elaborable = (step: string): boolean => {
      const recursions = ancestors.filter((action) => action === step).length;
      const appraisal = recursions < MOST_RECURSIONS ? this.elaboration(step) : null;
      return appraisal !== null && (appraisal.feasible || (hopeful === true && recursions === 0));
    };
    const basic = steps.filter((step) => !underWay.includes(step) && !elaborable(step));
    if (basic.length === steps.length) return [];
    const holders = basic.length > 0 ? this.ableToDo(basic) : [...this.offers.values()];
    const complex = steps.filter((step) => !basic.includes(step));
    const teams = underWay.length > 0 ? [this.successors(underWay, ongoing)] : this.teamsFor(complex);
    const candidates = teams.flatMap(({ team, sure, cost, kind }) => {
      // A sub-team is led by one of its own, unless the role's basic steps call for somebody else.
      const insiders = [sure, team].map((agents) => holders.filter(({ agent }) => agents.includes(agent)));
      const leaders = basic.length > 0 ? holders : (insiders.find(({ length }) => length > 0) ?? holders).slice(0, 1);
      return leaders.map((offer): Candidate => {
        const joint = complex.filter((step) => underWay.includes(step) || !offer.can.has(step));
        const own = this.alone(
          offer,
          steps.filter((step) => !joint.includes(step)),
        );
        const occupies = joint.length < steps.length ? [...new Set([offer.agent, ...sure])] : sure;
        return { holder: offer.agent, team, joint, cost: own.cost + cost, occupies, kind };
      });
    });
    return byCost(candidates);
  }

  private ableToDo(steps: readonly string[]): Offer[] {
    return (this.performers.get(steps[0] ?? "") ?? []).filter(({ can }) => steps.every((step) => can.has(step)));
  }

  private alone({ agent, can }: Offer, steps: readonly string[]): Candidate {
    const cost = steps.reduce((sum, step) => sum + (can.get(step) ?? 0), 0);
    return { holder: agent, team: [], joint: [], cost, occupies: [agent], kind: "alone" };
  }

  private successors(steps: readonly string[], ongoing: Circumstances["ongoing"]): Team {
    const team = [...new Set(steps.flatMap((step) => ongoing?.get(step) ?? []))].filter((agent) =>
      this.offers.has(agent),
    );
    return { team, sure: [], cost: 0, kind: "succession" };
  }

  private teamsFor(steps: readonly string[]): Team[] {
    const appraisals = steps.flatMap((step) => this.elaboration(step) ?? []);
    const cost = appraisals.reduce((sum, appraisal) => sum + appraisal.cost, 0);
    const covers = (group: Group, step: string): boolean =>
      this.groupsFor(step).some((other) => other.every((agent) => group.includes(agent)));
    const groups = steps
      .flatMap((step) => this.groupsFor(step))
      .filter((group) => group.every((agent) => this.offers.has(agent)) && steps.every((step) => covers(group, step)));
    if (groups.length > 0) return groups.map((team) => ({ team, sure: team, cost, kind: "group" }));
    const union = (key: "useful" | "essential"): Group =>
      [...new Set(appraisals.flatMap((each) => [...each[key]]))].sort(compareNames);
    return [{ team: union("useful"), sure: union("essential"), cost, kind: "elaboration" }];
  }

  private elaboration(action: string): Appraisal | null {
    if (!this.elaborations.has(action)) {
      this.elaborations.set(action, null);
      this.elaborations.set(action, this.choose(action) ?? null);
    }
    return this.elaborations.get(action) ?? null;
  }

  private appraise(shape: Shape, known: Known): Appraisal {
    const [useful, essential, unfilled] = [new Set<AgentName>(), new Set<AgentName>(), new Set<string>()];
    let cost = 0;
    for (const role of shape.recipe.roles) {
      const steps = role.steps.filter((step) => !known(step));
      if (steps.length === 0) continue;
      const candidates = this.candidates("", steps);
      const [best] = candidates;
      if (!best) for (const step of steps) unfilled.add(step);
      cost += best?.cost ?? 0;
      for (const { holder, team } of candidates) for (const agent of [holder, ...team]) useful.add(agent);
      if (candidates.length === 1) for (const agent of best?.occupies ?? []) essential.add(agent);
    }
    const feasible = shape.canSucceed((step) => known(step) ?? (unfilled.has(step) ? "failure" : undefined));
    return { shape, feasible, unfilled: unfilled.size, cost, useful, essential };
  }
}

interface Team extends Pick<Candidate, "team" | "cost" | "kind"> {
  readonly sure: Group;
}

/** The sort is stable and offers are in name order, so every agent breaks ties the same way. */
const byCost = (candidates: Candidate[]): Candidate[] => candidates.sort((a, b) => a.cost - b.cost);
