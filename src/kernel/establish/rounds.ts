/**
 * A leader's side of establishing a plan: invite, gather bids, propose a recipe and allocation, gather acceptances.
 * A round closes when everybody has answered, and a veto or silence leads to another allocation.
 */
import type { AgentName } from "../../language/model.js";
import type { Bid, Draft } from "../../protocol/messages.js";
import { actionOf } from "../../protocol/paths.js";
import { allocate } from "../allocate/allocate.js";
import { Market, type Offer } from "../allocate/market.js";
import type { Beliefs, Group } from "../beliefs/beliefs.js";
import type { Context } from "../context.js";
import type { Link } from "../link/link.js";
import type { Outbox } from "../link/outbox.js";
import type { Membership } from "../membership/membership.js";
import { ALONE, cookbookOf } from "../shape.js";
import type { Timer } from "../timers.js";

const SILENCE_MS = 3000;

export interface Wish {
  readonly tenure: number;
  /** Who is asked first. The whole team is asked if they leave a step unfilled, or if this is absent. */
  readonly ask?: Group;
  proposed?(draft: Draft): void;
  /** With no draft if nobody knows a recipe. */
  agreed(draft: Draft | undefined): void;
}

interface Round {
  readonly plan: string;
  readonly topic: string;
  readonly wish: Wish;
  readonly offers: Map<AgentName, Offer & Pick<Bid, "busy" | "groups">>;
  readonly timer: Timer;
  everybody: boolean;
  stage: "bidding" | "accepting" | "agreed";
  sinceMs: number;
  awaited: Set<AgentName>;
  /** All who have been offered a role, and so must hear of any other allocation. */
  readonly proposees: Set<AgentName>;
  proposals: number;
  serial: number;
  draft?: Draft;
  vetoed: boolean;
}

export class Rounds {
  private readonly rounds = new Map<string, Round>();
  private serial = 0;

  constructor(
    private readonly context: Context,
    private readonly link: Link,
    private readonly outbox: Outbox,
    private readonly membership: Membership,
    private readonly beliefs: Beliefs,
  ) {
    link.on("bid", ({ plan, bid }, { from }) => {
      const round = this.rounds.get(plan);
      if (round?.stage !== "bidding") return;
      this.take(round, from, bid);
      this.answered(round, from);
    });
    link.on("answer", ({ plan, round: serial, veto }, { from }) => {
      const round = this.rounds.get(plan);
      if (round?.stage !== "accepting" || round.serial !== serial || !round.awaited.has(from)) return;
      if (veto) this.take(round, from, veto);
      round.vetoed ||= veto !== undefined;
      this.answered(round, from);
    });
    membership.views.rosterChanged.listen(() => {
      for (const round of [...this.rounds.values()]) this.regroup(round);
    });
  }

  /** Does nothing if it is already under way with that tenure. */
  begin(plan: string, wish: Wish): void {
    if (this.rounds.get(plan)?.wish.tenure === wish.tenure) return;
    this.drop(plan);
    const timer = this.context.timers.create(() => this.timeOut(round));
    const round: Round = {
      ...{ plan, wish, timer, topic: `establish ${plan}`, offers: new Map(), everybody: wish.ask === undefined },
      ...{
        stage: "bidding",
        sinceMs: 0,
        awaited: new Set(),
        proposees: new Set(),
        proposals: 0,
        serial: 0,
        vetoed: false,
      },
    };
    this.rounds.set(plan, round);
    this.invite(round, wish.ask ? [this.context.self, ...wish.ask] : this.membership.views.roster.members);
  }

  drop(plan: string): void {
    const round = this.rounds.get(plan);
    if (!round) return;
    round.timer.clear();
    this.outbox.withdraw(round.topic);
    this.rounds.delete(plan);
  }

  /** Sends an agreed draft to the mission's leader, until the round is dropped. */
  submit(draft: Draft): void {
    this.outbox.ask({
      topic: `establish ${draft.plan}`,
      slot: "enact",
      message: { type: "enact", draft },
      purpose: "plan",
    });
  }

  awaited(plan: string): AgentName[] {
    return [...(this.rounds.get(plan)?.awaited ?? [])];
  }

  private invite(round: Round, agents: Group): void {
    const { roster } = this.membership.views;
    const to = [...new Set(agents)].filter((agent) => roster.has(agent) && !round.offers.has(agent));
    this.open(round, "bidding", to);
    const message = { type: "invite", plan: round.plan } as const;
    this.outbox.tell(to, { topic: round.topic, slot: "ask", edition: round.serial, message, purpose: "plan" });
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

  private take(round: Round, agent: AgentName, { can, lacks, busy, groups }: Bid): void {
    const offer = { agent, can: new Map(can), lacks, busy, groups };
    round.offers.set(agent, offer);
    this.beliefs.takeWord(agent, offer.can, cookbookOf(this.context.mission).scope(actionOf(round.plan)));
  }

  private answered(round: Round, from: AgentName): void {
    this.outbox.answered(round.topic, "ask", from);
    if (round.awaited.delete(from) && round.awaited.size === 0) this.close(round);
  }

  private regroup(round: Round): void {
    const { roster } = this.membership.views;
    if (round.stage === "agreed") return;
    for (const agent of round.offers.keys()) if (!roster.has(agent)) this.exclude(round, agent);
    for (const agent of round.awaited) if (!roster.has(agent)) round.awaited.delete(agent);
    if (round.stage === "bidding" && round.everybody) this.invite(round, roster.members);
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
    if (!this.membership.mayAct) round.sinceMs = nowMs;
    if (nowMs < dueMs || !this.membership.mayAct) return round.timer.set(Math.max(dueMs, nowMs + 100));
    for (const agent of round.awaited) this.exclude(round, agent);
    this.close(round);
  }

  private close(round: Round): void {
    this.outbox.withdraw(round.topic, "ask");
    // Each veto tells of work taken on elsewhere, so they run out. The bound is for agents that keep changing.
    const insist = round.proposals > round.offers.size + 2;
    if (round.stage === "accepting" && (!round.vetoed || insist)) this.agree(round, round.draft);
    else this.propose(round);
  }

  private agree(round: Round, draft: Draft | undefined): void {
    round.stage = "agreed";
    round.awaited.clear();
    round.timer.clear();
    round.wish.agreed(draft);
  }

  private propose(round: Round): void {
    const { plan, offers, wish } = round;
    const suggested = [...offers.values()].flatMap(({ groups }) => groups);
    const groupsFor = (action: string): Group[] => [
      ...this.beliefs.groupsFor(action),
      ...suggested.filter(([each]) => each === action).map(([, group]) => group),
    ];
    const market = new Market(this.context.mission, offers.values(), groupsFor);
    const best = market.chooseFor(plan);
    if (!round.everybody && (!best || best.unfilled > 0)) {
      if (wish.ask && !best?.feasible) this.beliefs.reviseGroup(actionOf(plan), wish.ask, false);
      round.everybody = true;
      return this.invite(round, this.membership.views.roster.members);
    }
    if (!best) return this.agree(round, undefined);
    const { shape } = best;
    const hopeful = shape.recipe.name !== ALONE;
    const jobs = shape.recipe.roles.map(({ steps }) => ({
      steps,
      candidates: market.candidates(plan, steps, { hopeful }),
    }));
    const roles = allocate(shape, jobs, { busy: (agent) => offers.get(agent)?.busy ?? 0 });
    const draft = (round.draft = { plan, recipe: shape.recipe.name, roles, tenure: wish.tenure });
    for (const { holder } of roles) if (holder !== undefined) round.proposees.add(holder);
    const to = [...round.proposees];
    this.open(round, "accepting", to);
    round.proposals++;
    wish.proposed?.(draft);
    const busy = to.map((agent): [AgentName, number] => [agent, offers.get(agent)?.busy ?? 0]);
    const message = { type: "propose", round: round.serial, draft, busy } as const;
    this.outbox.tell(to, { topic: round.topic, slot: "ask", edition: round.serial, message, purpose: "plan" });
    if (to.length === 0) this.close(round);
  }
}
