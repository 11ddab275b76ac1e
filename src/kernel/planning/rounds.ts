/**
 * A leader's side of establishing a plan: invite, gather bids, propose a recipe and allocation, gather acceptances.
 * A round closes when everybody has answered, and a veto or silence leads to another allocation.
 */
import type { AgentName } from "../../model/mission.js";
import { listOf } from "../../model/names.js";
import type { Values } from "../../model/value.js";
import type { Bid, Draft, MessageOf } from "../../protocol/messages.js";
import { digest } from "../../protocol/digest.js";
import { actionOf } from "../../protocol/paths.js";
import type { Beliefs, Group } from "../beliefs/beliefs.js";
import type { Facts } from "../beliefs/facts.js";
import type { Commands } from "../commands.js";
import { MOST_ROLES_MULTICAST } from "../consensus/publisher.js";
import type { Views } from "../consensus/views.js";
import { type Context, obtain } from "../context.js";
import type { Leases } from "../leases/leases.js";
import { randomIndexes } from "../random.js";
import type { RecipeGraph } from "../recipe-graph.js";
import { ALONE, recipeIndexOf } from "../recipe-index.js";
import type { Timer } from "../timers.js";
import type { Link } from "../transport/link.js";
import type { Outbox } from "../transport/outbox.js";
import { allocate, pin } from "./allocate.js";
import { Market, type Offer } from "./market.js";
import { negotiate } from "./negotiate.js";

const SILENCE_MS = 3000;
/** The slot of a delivery to several agents. A delivery to one has that agent's name. */
const ALL = "/all";

const topicOf = (plan: string): string => `establish ${plan}`;

export const noRecipeFor = (plan: string): string => `nobody knows a recipe for ${actionOf(plan)} that applies`;

interface RoundRequest {
  readonly token: number;
  /** Who is asked first. The whole team is asked if they leave a step unfilled, or if this is absent. */
  readonly ask?: Group;
  /** What an agent must meet to have a part at all, and the arguments as far as they are known yet. */
  readonly terms?: readonly number[];
  readonly args?: Values;
  proposed?(draft: Draft): void;
  /** With no draft if nobody knows a recipe that applies. */
  agreed(draft: Draft | undefined): void;
}

class Round {
  readonly topic: string;
  readonly offers = new Map<AgentName, Offer & Pick<Bid, "busy" | "groups">>();
  everybody: boolean;
  stage: "bidding" | "pondering" | "accepting" | "agreed" = "bidding";
  sinceMs = 0;
  awaited = new Set<AgentName>();
  /** All who have been offered a role, and so must hear of any other allocation. */
  readonly proposees = new Set<AgentName>();
  proposals = 0;
  serial = 0;
  draft: Draft | undefined;
  vetoed = false;

  constructor(
    readonly plan: string,
    readonly request: RoundRequest,
    readonly timer: Timer,
  ) {
    this.topic = topicOf(plan);
    this.everybody = request.ask === undefined;
  }
}

export class Rounds {
  private readonly rounds = new Map<string, Round>();
  private serial = 0;

  constructor(
    private readonly context: Context,
    private readonly link: Link,
    private readonly outbox: Outbox,
    private readonly views: Views,
    private readonly commands: Commands,
    private readonly leases: Leases,
    private readonly beliefs: Beliefs,
    private readonly facts: Facts,
  ) {}

  handleBid({ plan, bid }: MessageOf<"bid">, from: AgentName): void {
    const round = this.rounds.get(plan);
    if (round?.stage !== "bidding") return;
    this.take(round, from, bid);
    this.answered(round, from);
  }

  handleAnswer({ plan, round: serial, veto }: MessageOf<"answer">, from: AgentName): void {
    const round = this.rounds.get(plan);
    if (round?.stage !== "accepting" || round.serial !== serial || !round.awaited.has(from)) return;
    if (veto) this.take(round, from, veto);
    round.vetoed ||= veto !== undefined;
    this.answered(round, from);
  }

  onFactChanged(): void {
    for (const round of [...this.rounds.values()]) if (round.stage === "pondering") this.propose(round);
  }

  onRosterChanged(): void {
    for (const round of [...this.rounds.values()]) this.regroup(round);
  }

  /** Does nothing if it is already under way with that fencing token. */
  begin(plan: string, request: RoundRequest): void {
    if (this.rounds.get(plan)?.request.token === request.token) return;
    this.drop(plan);
    const timer = this.context.timers.create(() => this.timeOut(round));
    const round: Round = new Round(plan, request, timer);
    this.rounds.set(plan, round);
    this.invite(round, request.ask ? [this.context.self, ...request.ask] : this.views.roster.members);
  }

  drop(plan: string): void {
    const round = this.rounds.get(plan);
    if (!round) return;
    round.timer.clear();
    this.context.background.cancel(round);
    this.outbox.withdraw(round.topic);
    this.facts.release(round.topic);
    this.rounds.delete(plan);
  }

  /** Sends an agreed draft to the mission's leader, until the round is dropped. */
  submit(draft: Draft): void {
    this.outbox.ask({ topic: topicOf(draft.plan), slot: "enact", message: { type: "enact", draft } });
  }

  /** In words, while it is for teammates. */
  waitingFor(plan: string): string | undefined {
    const round = this.rounds.get(plan);
    if (this.context.background.has(round)) return undefined;
    const { stage, awaited } = round ?? {};
    if (stage !== "pondering") return awaited?.size ? `an answer from ${listOf([...awaited])}` : undefined;
    const claims = recipeIndexOf(this.context.mission)
      .recipesFor(actionOf(plan))
      .flatMap(({ onlyIf = [] }) => onlyIf);
    return `word of ${listOf([...new Set(claims.map(({ fact }) => fact))])}, to choose a recipe by`;
  }

  private invite(round: Round, agents: Group): void {
    const { roster } = this.views;
    const to = [...new Set(agents)].filter((agent) => roster.has(agent) && !round.offers.has(agent));
    this.open(round, "bidding", to);
    const message = { type: "invite", plan: round.plan } as const;
    this.outbox.tell(to, { topic: round.topic, slot: ALL, edition: round.serial, message });
    if (to.length === 0) this.close(round);
  }

  private open(round: Round, stage: Round["stage"], awaited: Group): void {
    Object.assign(round, {
      stage,
      awaited: new Set(awaited),
      sinceMs: this.context.nowMs,
      serial: ++this.serial,
      vetoed: false,
    });
    round.timer.set(this.context.nowMs + SILENCE_MS);
  }

  private take(round: Round, agent: AgentName, { can, ...bid }: Bid): void {
    const offer = { agent, ...bid, can: new Map(can) };
    round.offers.set(agent, offer);
    this.beliefs.applyAdvertisement(agent, offer.can, recipeIndexOf(this.context.mission).scope(actionOf(round.plan)));
  }

  private answered(round: Round, from: AgentName): void {
    this.outbox.answered(round.topic, ALL, from);
    this.outbox.withdraw(round.topic, from);
    if (round.awaited.delete(from) && round.awaited.size === 0) this.close(round);
  }

  private regroup(round: Round): void {
    const { roster } = this.views;
    if (round.stage === "agreed" || round.stage === "pondering") return;
    for (const agent of round.offers.keys()) if (!roster.has(agent)) this.exclude(round, agent);
    for (const agent of round.awaited) if (!roster.has(agent)) round.awaited.delete(agent);
    const newcomers =
      round.everybody && roster.members.some((agent) => !round.offers.has(agent) && !round.awaited.has(agent));
    if (round.stage === "bidding" && newcomers) this.invite(round, roster.members);
    else if (round.awaited.size === 0) this.close(round);
  }

  private exclude(round: Round, agent: AgentName): void {
    round.offers.delete(agent);
    if (round.proposees.delete(agent)) round.vetoed = true;
  }

  private timeOut(round: Round): void {
    const { nowMs, timing } = this.context;
    const dueMs = round.sinceMs + SILENCE_MS + timing.blackoutMs + 2 * this.link.quality.roundTripMs;
    // An agent that is cut off itself cannot tell who is silent.
    if (!this.leases.mayAct) round.sinceMs = nowMs;
    if (nowMs < dueMs || !this.leases.mayAct) return round.timer.set(Math.max(dueMs, nowMs + 100));
    for (const agent of round.awaited) this.exclude(round, agent);
    this.close(round);
  }

  private close(round: Round): void {
    this.outbox.withdraw(round.topic);
    // Each veto tells of work taken on elsewhere, so they run out. The bound is for agents that keep changing.
    const insist = round.proposals > round.offers.size + 2;
    if (round.stage === "accepting" && (!round.vetoed || insist)) this.agree(round, round.draft);
    else this.propose(round);
  }

  private agree(round: Round, draft: Draft | undefined): void {
    round.stage = "agreed";
    round.awaited.clear();
    this.facts.release(round.topic);
    round.timer.clear();
    round.request.agreed(draft);
  }

  /** The recipes whose guards are false. Undefined while one is unknown. */
  private barred({ plan, topic }: Round): string[] | undefined {
    const recipes = recipeIndexOf(this.context.mission).recipesFor(actionOf(plan));
    const verdicts = recipes.map(({ onlyIf = [] }) => this.facts.judge(onlyIf, topic));
    return verdicts.includes(undefined)
      ? undefined
      : recipes.filter((_, index) => !verdicts[index]).map(({ name }) => name);
  }

  /** Waits for a fact, or for routes. */
  private ponder(round: Round): void {
    round.stage = "pondering";
    round.timer.clear();
  }

  private propose(round: Round): void {
    const { plan, offers, request } = round;
    const barred = this.barred(round);
    if (!barred) return this.ponder(round);
    const suggested = [...offers.values()].flatMap(({ groups }) => groups);
    const groupsFor = (action: string): Group[] => [
      ...this.beliefs.groupsFor(action),
      ...suggested.filter(([each]) => each === action).map(([, group]) => group),
    ];
    const market = new Market(this.context, offers.values(), groupsFor, request.terms);
    const best = market.chooseFor(plan, barred);
    if (!round.everybody && (!best || best.unfilled > 0)) {
      if (request.ask && !best?.feasible) this.beliefs.reviseGroup(actionOf(plan), request.ask, false);
      round.everybody = true;
      return this.invite(round, this.views.roster.members);
    }
    if (!best) return this.agree(round, undefined);
    const { graph } = best;
    const { mission, seed, travel } = this.context;
    const circumstances = { hopeful: graph.recipe.name !== ALONE, args: request.args };
    const price = () =>
      [...graph.roles].map(([role, steps]) =>
        pin({ steps, candidates: market.candidates(plan, steps, circumstances) }, this.commands.assignee(role)),
      );
    const jobs = travel.measured(price, () => round.stage === "pondering" && this.propose(round), round);
    if (!jobs) return this.ponder(round);
    const draw = mission.allocator === "random" ? randomIndexes(digest([seed, plan])) : undefined;
    const commitments = { busy: (agent: AgentName) => offers.get(agent)?.busy ?? 0, draw };
    const [roles, negotiation] =
      mission.allocator === "negotiated" ? negotiate(graph, jobs, commitments) : [allocate(graph, jobs, commitments)];
    if (negotiation && jobs.length > 1)
      this.context.trace({ kind: "negotiated", action: actionOf(plan), plan, ...negotiation });
    this.offer(round, graph, (round.draft = { plan, recipe: graph.recipe.name, roles, tenure: request.token }));
  }

  private offer(round: Round, graph: RecipeGraph, draft: Draft): void {
    const steps = new Map([...round.proposees].map((agent): [AgentName, string[]] => [agent, []]));
    graph.recipe.roles.forEach((role, index) => {
      const { holder, joint = [] } = draft.roles[index] ?? {};
      if (holder !== undefined)
        obtain(steps, holder, () => []).push(...role.steps.filter((step) => !joint.includes(step)));
    });
    const to = [...steps.keys()];
    for (const agent of to) round.proposees.add(agent);
    this.open(round, "accepting", to);
    round.proposals++;
    round.request.proposed?.(draft);
    const post = (agents: readonly AgentName[], slot: string): void => {
      const shares = agents.map((agent): [AgentName, number, string[]] => [
        agent,
        round.offers.get(agent)?.busy ?? 0,
        steps.get(agent) ?? [],
      ]);
      const message = { type: "propose", plan: round.plan, round: round.serial, shares } as const;
      this.outbox.tell(agents, { topic: round.topic, slot, edition: round.serial, message });
    };
    if (to.length === 0) this.close(round);
    else if (to.length * draft.roles.length <= MOST_ROLES_MULTICAST) post(to, ALL);
    else for (const agent of to) post([agent], agent);
  }
}
