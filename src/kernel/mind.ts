/** Builds one life's parts, each on those before it, and takes each message and change to those that it concerns. */
import type { AgentName } from "../model/mission.js";
import type { Message, Profile } from "../protocol/messages.js";
import { labelOf, stepPath } from "../protocol/paths.js";
import type { LedgerRecord, PlanRecord } from "../protocol/records.js";
import { Abilities, type AbilitiesListener } from "./beliefs/abilities.js";
import { Beliefs } from "./beliefs/beliefs.js";
import { Facts } from "./beliefs/facts.js";
import { isTogether } from "./clauses/series.js";
import { Consensus, type ConsensusListener, type Leader } from "./consensus/consensus.js";
import type { Roster } from "./consensus/roster.js";
import { type ViewListener, Views } from "./consensus/views.js";
import { type Context, invariant } from "./context.js";
import { Director } from "./direct/director.js";
import { Rounds } from "./establish/rounds.js";
import { Executor } from "./execute/executor.js";
import type { Input, Proposal, Standing, Status } from "./io.js";
import type { Ending, Forgotten } from "./journal.js";
import { type LeaseListener, Leases } from "./leases/leases.js";
import { Orders } from "./orders.js";
import { crewOf, planOf } from "./plan.js";
import { screenValues, screenWhereabouts } from "./screen.js";
import type { Link, Sender } from "./transport/link.js";
import { Outbox } from "./transport/outbox.js";

export class Mind implements ConsensusListener, ViewListener, LeaseListener, AbilitiesListener {
  readonly views: Views;
  private readonly orders: Orders;
  readonly consensus: Consensus;
  readonly leases: Leases;
  /** Set once the mission's verdict is committed. */
  ending: Ending | undefined;
  private readonly outbox: Outbox;
  private readonly abilities: Abilities;
  private readonly facts: Facts;
  readonly executor: Executor;
  /** Present while this agent leads. */
  private director: Director | undefined;
  private readonly beliefs: Beliefs;
  private readonly rounds: Rounds;
  private leaseUntilMs = -Infinity;
  private landed = false;
  private stood: { readonly standing: Standing; readonly roster?: Roster; readonly step?: string } | undefined;

  constructor(
    private readonly context: Context,
    link: Link,
  ) {
    const views = (this.views = new Views(context, this));
    let election: Consensus["election"] | undefined = undefined;
    const outbox = (this.outbox = new Outbox(
      context,
      link,
      {
        leader: () => election?.leader,
        present: (agent) => views.roster.has(agent),
      },
      () => this.director?.locks.onDelivery(),
    ));
    const orders = (this.orders = new Orders(context, link, outbox, views, () => this.onOrdersChanged()));
    this.consensus = new Consensus(context, link, outbox, views, orders.lost, this);
    ({ election } = this.consensus);
    const leases = (this.leases = new Leases(context, link, outbox, views, this.consensus, orders, this));
    const abilities = (this.abilities = new Abilities(context, this));
    const beliefs = (this.beliefs = new Beliefs(context));
    const facts = (this.facts = new Facts(context, link, outbox, views, (fact) => this.onFactChanged(fact)));
    const rounds = (this.rounds = new Rounds(context, link, outbox, views, orders, leases, beliefs, facts));
    this.executor = new Executor(
      context,
      link,
      outbox,
      views,
      orders,
      election,
      leases,
      abilities,
      beliefs,
      facts,
      rounds,
    );
    context.soon(this.obey);
  }

  /** Every input but a packet reaches its handler from here. */
  handle(input: Exclude<Input, { kind: "packet" }>): void {
    const { context, executor } = this;
    switch (input.kind) {
      case "boot":
      case "wake":
        // The kernel has done whatever was due.
        return;
      case "order":
        return this.order();
      case "command":
        if (input.command.verb === "start") this.order();
        return this.orders.command(input.command);
      case "settle":
        if (input.phase === "decide") return executor.decisions.decide();
        // Whatever is still to be decided asks for a start of its own afterwards.
        return executor.intentions.undecided && this.leases.mayAct ? context.settle("start") : executor.agenda.choose();
      case "result": {
        const result = { ...input, outputs: screenValues(context, input.outputs, `the outputs of ${input.goal}`) };
        return input.closesTeam ? executor.rulings.hold(result) : executor.goals.hear(result);
      }
      case "halted":
        return executor.goals.hear(input);
      case "percept":
        executor.checkpoints.perceive(input.event);
        return executor.percepts.perceive({
          ...input,
          payload: screenValues(context, input.payload, `the payload of ${input.event}`),
        });
      case "observation":
        this.abilities.observe(input.fact, input.is);
        return this.facts.observe(input.fact, input.is);
      case "whereabouts":
        return void (this.abilities.whereabouts = screenWhereabouts(input));
      case "advice":
        return this.director?.repair.adviser.hear(input);
      case "fitness":
        return this.abilities.setFitness(input.fit, input.because);
      case "explain":
        return context.trace({ kind: "waiting", waits: executor.waits() });
      default:
        return input satisfies never;
    }
  }

  /** Every message, whether from a teammate or from this agent itself, reaches its handler from here. */
  receive(message: Message, sender: Sender): void {
    const { executor, director } = this;
    const { from } = sender;
    switch (message.type) {
      case "ack":
        return this.outbox.handleAck(message, from);
      case "requestVote":
      case "vote":
      case "append":
      case "appended":
      case "view":
      case "delta":
      case "unbased":
        return this.consensus.receive(message, sender);
      case "beacon":
      case "welcome":
      case "hello":
      case "sync":
      case "suspicions":
      case "noted":
        return this.leases.receive(message, sender);
      case "orders":
        return this.orders.handleOrders(message);
      case "interest":
        return this.facts.handleInterest(message, from);
      case "belief":
        return this.facts.handleBelief(message, from);
      case "bid":
        return this.rounds.handleBid(message, from);
      case "answer":
        return this.rounds.handleAnswer(message, from);
      case "invite":
        return executor.bidder.handleInvite(message, from);
      case "propose":
        return executor.bidder.handlePropose(message, from);
      case "whistle":
        return executor.knowledge.whistle(message.plan, { atMs: message.atMs, args: message.args });
      case "report":
        return executor.knowledge.handleReport(message, from);
      case "event":
        return executor.knowledge.event(message.sighting);
      case "progress":
        return executor.checkpoints.handleProgress(message, from);
      case "filed":
        return executor.percepts.handleFiled(message);
      case "inquiry":
        return executor.responder.handleInquiry(message, from);
      case "file":
        return director?.clerk.handleFile(message);
      case "close":
        return director?.clerk.handleClose();
      case "enact":
        return director?.clerk.handleEnact(message, from);
      case "conclude":
        return director?.clerk.handleConclude(message, from);
      case "deposit":
        return director?.clerk.handleDeposit(message, from);
      case "launch":
        return director?.clerk.handleLaunch(message, from);
      case "open":
        return director?.series.handleOpen(message, from);
      case "extend":
        return director?.series.handleExtend(message, from);
      case "claim":
        return director?.locks.handleClaim(message, from);
      case "release":
        return director?.locks.handleRelease(message, from);
      case "raise":
        return director?.registry.handleRaise(message, from);
      case "resign":
        return director?.repair.handleResign(message, sender);
      case "idle":
        return director?.repair.rebalance(message.plan);
      case "testimony":
        return director?.repair.inquiries.handleTestimony(message, from);
      case "fragment":
      case "manifest":
      case "over":
        // The link and the kernel have dealt with these.
        return;
      default:
        return message satisfies never;
    }
  }

  isSuspected(leader: AgentName, roster: Roster): boolean {
    return this.leases.isSuspected(leader, roster);
  }

  profile(): Profile {
    return this.abilities.profile();
  }

  onLeaderChanged(): void {
    this.director?.missionPlan.end();
    this.director = undefined;
    this.leases.onLeaderChanged();
    this.context.soon(this.readdress);
  }

  onElected(leader: Leader): void {
    const { beliefs, facts, views, rounds, leases, orders } = this;
    invariant(!this.director, "two terms as the leader overlap");
    const leaderState = { ...leader, ...leases.lead(leader), orders };
    const ordered = (): boolean => leases.holder.ordered || leaderState.leaseGranter.ordered;
    this.director = new Director(leaderState, views, beliefs, facts, rounds, ordered);
    this.director.begin(this.executor.knowledge.events.values());
  }

  onCommitted(records: readonly LedgerRecord[]): void {
    this.leases.onCommitted();
    this.director?.onCommitted(records);
  }

  onBacked(): void {
    this.leases.onBacked();
  }

  onPlansDropped(ids: readonly string[]): void {
    this.director?.onPlansDropped(ids);
  }

  onMembersChanged(): void {
    this.director?.onMembersChanged();
  }

  onProfileChanged(): void {
    this.director?.onProfileChanged();
  }

  onAbilitiesChanged(): void {
    this.leases.holder.amend();
    this.executor.intentions.reviewAll();
  }

  onRepriced(): void {
    this.leases.holder.amend();
  }

  onViewChanged(record: LedgerRecord, before: PlanRecord | undefined): void {
    if (record.kind === "team") this.onRosterChanged();
    else if (record.kind === "plan") this.onPlanChanged(record, before);
    else this.executor.onLocksChanged();
  }

  onForgetting(gone: Forgotten): void {
    this.executor.onForgetting(gone);
  }

  private onRosterChanged(): void {
    this.orders.onRosterChanged();
    this.leases.onRosterChanged();
    this.context.soon(this.readdress);
    this.facts.onRosterChanged();
    this.rounds.onRosterChanged();
    this.executor.onRosterChanged();
    this.director?.onRosterChanged();
  }

  private onPlanChanged(record: PlanRecord, before: PlanRecord | undefined): void {
    if (record.id === this.context.mission.goal && record.end) {
      const { outcome, because } = record.end;
      this.ending ??= { result: outcome === "success" ? "success" : "failure", because };
    }
    this.facts.onPlanChanged();
    this.executor.onPlanChanged(record, before);
  }

  private onOrdersChanged(): void {
    this.leases.onOrdersChanged();
    this.consensus.onOrdersChanged();
    this.executor.onOrdersChanged();
    this.obey();
    this.director?.onOrdersChanged();
  }

  private onFactChanged(fact: string): void {
    this.rounds.onFactChanged();
    this.executor.onFactChanged(fact);
  }

  private readonly readdress = (): void => this.outbox.readdress();

  private order(): void {
    const leaseHolder = this.leases.holder;
    if (leaseHolder.ordered) return;
    leaseHolder.ordered = true;
    leaseHolder.amend();
    this.director?.missionPlan.beginSoon();
  }

  status(): Omit<Status, "roundTripMs" | "loss"> {
    const { orders, views } = this;
    const established = views.plans.has(this.context.mission.goal);
    return {
      phase: orders.aborted
        ? "aborted"
        : orders.paused
          ? "paused"
          : orders.started && established
            ? "running"
            : "waiting",
      leader: this.consensus.election.leader,
      absent: views.roster.record.absent.map(({ agent }) => agent),
      ...(views.roster.record.closed && { closed: true }),
      established,
      running: this.executor.goals.running?.goal.step,
      hindrance: this.leases.hindrance(),
    };
  }

  standing(): Standing | undefined {
    const { orders, views } = this;
    const { mayAct } = this.leases;
    if (orders.grounded) return undefined;
    const { stood } = this;
    const { goals } = this.executor;
    const [roster, step] = [mayAct ? views.roster : undefined, goals.running?.goal.step];
    if (stood?.standing.paused === orders.paused && stood.roster === roster && stood.step === step)
      return stood.standing;
    const plan = step === undefined ? undefined : this.executor.intentions.dutyAt(step)?.intention.plan;
    const standing = {
      paused: orders.paused,
      absent: roster?.record.absent.map(({ agent }) => agent),
      admission: roster?.seat(this.context.self),
      autonomous: (goals.running?.autonomousUntilMs ?? -Infinity) > -Infinity,
      together: isTogether(plan?.series),
    };
    this.stood = { standing, roster, step };
    return standing;
  }

  castings(): Proposal[] {
    const { mission } = this.context;
    const { views } = this;
    const { knowledge } = this.executor;
    return [...views.plans.values()].flatMap((record) => {
      const plan = record.end ? undefined : planOf(mission, record);
      return (plan?.record.roles ?? []).map((role) => {
        const steps = plan!.shape.stepsOf(role.name).map(({ name, action, args }) => ({
          step: stepPath(record.id, name),
          action,
          args: knowledge.values(plan!, args, role.instance?.bound),
        }));
        return {
          plan: record.id,
          role: labelOf(role.name),
          steps,
          agents: role.state === "fenced" ? [] : crewOf(role),
          why: role.why,
        };
      });
    });
  }

  private readonly obey = (): void => {
    const { orders, context } = this;
    const { goals } = this.executor;
    if (orders.grounded && !this.landed) {
      this.landed = true;
      for (const step of [...goals.attempts.keys()]) goals.abort(step, "cancelled", "an operator stopped it");
      context.emit({ kind: "land" });
    }
    if (orders.paused) goals.suspend("operator");
    else if (goals.attempts.size > 0 || this.executor.intentions.all.size > 0) context.settle("start");
  };

  /** After each input, since any of them may have changed the lease. */
  tendLease(): void {
    const { nowMs } = this.context;
    const leaseUntilMs = this.leases.untilMs;
    if (nowMs < leaseUntilMs && nowMs >= this.leaseUntilMs) {
      if (this.executor.intentions.undecided) this.context.settle("decide");
      this.context.settle("start");
    }
    this.leaseUntilMs = leaseUntilMs;
    this.executor.goals.renew();
  }
}
