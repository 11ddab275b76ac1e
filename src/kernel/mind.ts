/** Builds one life's parts, each on those before it. */
import type { AgentName } from "../model/mission.js";
import type { Message, Profile } from "../protocol/messages.js";
import { labelOf, stepPath } from "../protocol/paths.js";
import type { LedgerRecord } from "../protocol/records.js";
import type { Wait } from "../protocol/trace.js";
import { Abilities } from "./beliefs/abilities.js";
import { Beliefs } from "./beliefs/beliefs.js";
import { Facts } from "./beliefs/facts.js";
import { Consensus, type ConsensusListener, type Leader } from "./consensus/consensus.js";
import type { Roster } from "./consensus/roster.js";
import { Views, type ViewListener } from "./consensus/views.js";
import { Signal, type Context } from "./context.js";
import { serveRequests } from "./direct/clerk.js";
import { LockKeeper } from "./direct/lock-keeper.js";
import { Registry } from "./direct/registry.js";
import { SeriesBook } from "./direct/series-book.js";
import { Bidder } from "./establish/bidder.js";
import { establishMission } from "./establish/mission-plan.js";
import { PlanBook } from "./establish/plan-book.js";
import { Rounds } from "./establish/rounds.js";
import { Agenda } from "./execute/agenda.js";
import { Checkpoints } from "./execute/checkpoints.js";
import { Decisions } from "./execute/decisions.js";
import { explain } from "./execute/explain.js";
import type { Faculties } from "./execute/faculties.js";
import { Gates } from "./execute/gates.js";
import { Goals } from "./execute/goals.js";
import { offerHelp } from "./execute/idleness.js";
import { Intentions } from "./execute/intentions.js";
import { Knowledge } from "./execute/knowledge.js";
import { Leadership } from "./execute/leadership.js";
import { observe } from "./execute/observer.js";
import { Percepts } from "./execute/percepts.js";
import { together } from "./execute/rendezvous.js";
import { Rulings } from "./execute/rulings.js";
import type { Proposal, Standing, Status } from "./io.js";
import type { Ending } from "./journal.js";
import { Leases, type LeaseListener } from "./leases/leases.js";
import { Membership, type LeaderState } from "./membership.js";
import { Orders } from "./orders.js";
import { crewOf, planOf } from "./plan.js";
import type { Advice } from "./repair/adviser.js";
import { Repair } from "./repair/repair.js";
import { testify } from "./repair/testimony.js";
import type { Link, Sender } from "./transport/link.js";
import { Outbox } from "./transport/outbox.js";

export class Mind implements ConsensusListener, ViewListener, LeaseListener {
  readonly views: Views;
  readonly orders: Orders;
  readonly consensus: Consensus;
  readonly leases: Leases;
  /** Set once the mission's verdict is committed. */
  ending: Ending | undefined;
  private readonly outbox: Outbox;
  readonly abilities: Abilities;
  readonly facts: Facts;
  readonly goals: Goals;
  readonly intentions: Intentions;
  readonly agenda: Agenda;
  readonly decisions: Decisions;
  readonly percepts: Percepts;
  readonly checkpoints: Checkpoints;
  readonly rulings: Rulings;
  readonly advice = new Signal<[Advice]>();
  private readonly faculties: Faculties;
  private beginMission: (() => void) | undefined;
  private leaseUntilMs = -Infinity;
  private landed = false;
  private stood: { readonly standing: Standing; readonly roster?: Roster; readonly step?: string } | undefined;

  constructor(
    private readonly context: Context,
    private readonly link: Link,
  ) {
    const views = (this.views = new Views(context, this));
    let election: Consensus["election"] | undefined = undefined;
    const outbox = (this.outbox = new Outbox(context, link, {
      leader: () => election?.leader,
      present: (agent) => views.roster.has(agent),
    }));
    const orders = (this.orders = new Orders(context, link, outbox, views, () => this.onOrdersChanged()));
    this.consensus = new Consensus(context, link, outbox, views, orders.lost, this);
    ({ election } = this.consensus);
    const leases = (this.leases = new Leases(context, link, outbox, views, this.consensus, orders, this));
    const membership = new Membership(views, orders, election, leases);
    const abilities = (this.abilities = new Abilities(context));
    for (const signal of [abilities.changed, abilities.repriced]) signal.listen(() => leases.holder.amend());
    const beliefs = new Beliefs(context);
    const facts = (this.facts = new Facts(context, link, outbox, views));
    const knowledge = new Knowledge(context, link, views);
    const bidder = new Bidder(
      context,
      link,
      views,
      abilities,
      beliefs,
      (plan, step) => knowledge.outcome(plan, step) !== undefined,
    );
    const rounds = new Rounds(context, link, outbox, membership, beliefs, facts);
    const goals = (this.goals = new Goals(context, membership));
    const faculties = (this.faculties = {
      context,
      link,
      outbox,
      membership,
      views,
      abilities,
      beliefs,
      facts,
      rounds,
      knowledge,
      goals,
    });
    observe(faculties);
    const leadership = new Leadership(faculties);
    const intentions = (this.intentions = new Intentions(faculties, leadership));
    const gates = new Gates(faculties, intentions);
    this.agenda = new Agenda(faculties, intentions, gates);
    this.decisions = new Decisions(faculties, intentions, leadership, gates, this.agenda);
    this.percepts = new Percepts(faculties, intentions);
    this.checkpoints = new Checkpoints(faculties, intentions);
    this.rulings = new Rulings(faculties);
    offerHelp(faculties, intentions);
    testify(faculties, bidder);
    orders.changed.listen(this.obey);
    context.soon(this.obey);
  }

  /** Every message, whether from a teammate or from this agent itself, reaches its handler from here. */
  receive(message: Message, sender: Sender): void {
    switch (message.type) {
      case "ack":
        return this.outbox.handleAck(message, sender.from);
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
      default:
        return this.link.handle(message, sender);
    }
  }

  isSuspected(leader: AgentName, roster: Roster): boolean {
    return this.leases.isSuspected(leader, roster);
  }

  profile(): Profile {
    return this.abilities.profile();
  }

  onLeaderChanged(): void {
    this.leases.onLeaderChanged();
    this.context.soon(this.readdress);
  }

  onElected(leader: Leader): void {
    this.direct({ ...leader, ...this.leases.lead(leader), orders: this.orders });
  }

  onCommitted(): void {
    this.leases.onCommitted();
  }

  onBacked(): void {
    this.leases.onBacked();
  }

  onPlansDropped(): void {}

  onMembersChanged(): void {}

  onProfileChanged(): void {}

  onViewChanged(record: LedgerRecord): void {
    if (record.kind === "team") {
      this.orders.onRosterChanged();
      this.leases.onRosterChanged();
      this.context.soon(this.readdress);
    }
    if (record.kind === "plan" && record.id === this.context.mission.goal && record.end) {
      const { outcome, because } = record.end;
      this.ending ??= { result: outcome === "success" ? "success" : "failure", because };
    }
  }

  private onOrdersChanged(): void {
    this.leases.onOrdersChanged();
    this.consensus.onOrdersChanged();
  }

  private readonly readdress = (): void => this.outbox.readdress();

  order(): void {
    const leaseHolder = this.leases.holder;
    if (leaseHolder.ordered) return;
    leaseHolder.ordered = true;
    leaseHolder.amend();
    this.beginMission?.();
  }

  waits(): Wait[] {
    return explain(this.faculties, this.intentions);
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
      running: this.goals.running?.goal.step,
      hindrance: this.leases.hindrance(),
    };
  }

  standing(): Standing | undefined {
    const { orders, views } = this;
    const { mayAct } = this.leases;
    if (orders.grounded) return undefined;
    const { stood, goals } = this;
    const [roster, step] = [mayAct ? views.roster : undefined, goals.running?.goal.step];
    if (stood?.standing.paused === orders.paused && stood.roster === roster && stood.step === step)
      return stood.standing;
    const plan = step === undefined ? undefined : this.intentions.dutyAt(step)?.intention.plan;
    const standing = {
      paused: orders.paused,
      absent: roster?.record.absent.map(({ agent }) => agent),
      admission: roster?.seat(this.context.self),
      autonomous: (goals.running?.autonomousUntilMs ?? -Infinity) > -Infinity,
      together: plan !== undefined && together(plan),
    };
    this.stood = { standing, roster, step };
    return standing;
  }

  castings(): Proposal[] {
    const { mission } = this.context;
    const { knowledge, views } = this.faculties;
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

  /** Takes on the duties of the mission's leader. */
  private direct(leaderState: LeaderState): void {
    const { rounds, knowledge } = this.faculties;
    const book = new PlanBook(leaderState);
    this.beginMission = establishMission(leaderState, book, rounds, () => this.leases.holder.ordered);
    serveRequests(leaderState, book);
    const series: SeriesBook = new SeriesBook(leaderState, book, (claim) => locks.file(claim));
    const locks = new LockKeeper(leaderState, book, this.views, (step) => series.formCrew(step));
    new Registry(leaderState, book, series, knowledge.events.values());
    new Repair(leaderState, book, this.faculties, this.advice, series);
  }

  private readonly obey = (): void => {
    const { orders } = this;
    const { goals, context } = this;
    if (orders.grounded && !this.landed) {
      this.landed = true;
      for (const step of [...goals.attempts.keys()]) goals.abort(step, "cancelled", "an operator stopped it");
      context.emit({ kind: "land" });
    }
    if (orders.paused) goals.suspend("operator");
    else if (goals.attempts.size > 0 || this.intentions.all.size > 0) context.settle("start");
  };

  /** After each input, since any of them may have changed the lease. */
  tendLease(): void {
    const { nowMs } = this.context;
    const leaseUntilMs = this.leases.untilMs;
    if (nowMs < leaseUntilMs && nowMs >= this.leaseUntilMs) {
      if (this.intentions.undecided) this.context.settle("decide");
      this.context.settle("start");
    }
    this.leaseUntilMs = leaseUntilMs;
    this.goals.renew();
  }
}
