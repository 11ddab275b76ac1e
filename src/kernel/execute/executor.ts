/** Builds the parts with which a member carries out plans, and takes each change to those that it concerns. */
import { parentPath } from "../../protocol/paths.js";
import type { Finding, PlanRecord } from "../../protocol/records.js";
import type { Verdict, Wait } from "../../protocol/trace.js";
import type { Abilities } from "../beliefs/abilities.js";
import type { Beliefs } from "../beliefs/beliefs.js";
import type { Facts } from "../beliefs/facts.js";
import type { Election } from "../consensus/election.js";
import type { Views } from "../consensus/views.js";
import type { Context } from "../context.js";
import { Bidder } from "../establish/bidder.js";
import type { Rounds } from "../establish/rounds.js";
import type { Forgotten } from "../journal.js";
import type { Leases } from "../leases/leases.js";
import type { Orders } from "../orders.js";
import type { Plan } from "../plan.js";
import { InquiryResponder } from "../repair/testimony.js";
import type { Link } from "../transport/link.js";
import type { Outbox } from "../transport/outbox.js";
import { Agenda } from "./agenda.js";
import { Checkpoints } from "./checkpoints.js";
import { Claims } from "./claims.js";
import { Decisions } from "./decisions.js";
import { explain } from "./explain.js";
import { Gates } from "./gates.js";
import { Goals, type GoalsListener } from "./goals.js";
import type { Duty, Intention } from "./intention.js";
import { Intentions, type IntentionsListener } from "./intentions.js";
import { Knowledge, type KnowledgeListener } from "./knowledge.js";
import { Leadership } from "./leadership.js";
import { Observer } from "./observer.js";
import { Percepts } from "./percepts.js";
import { Rendezvous } from "./rendezvous.js";
import { Reporter } from "./reporter.js";
import { Rulings } from "./rulings.js";
import { Verdicts } from "./verdict.js";

export class Executor implements GoalsListener, IntentionsListener, KnowledgeListener {
  readonly knowledge: Knowledge;
  readonly goals: Goals;
  readonly intentions: Intentions;
  readonly agenda: Agenda;
  readonly decisions: Decisions;
  readonly percepts: Percepts;
  readonly checkpoints: Checkpoints;
  readonly rulings: Rulings;
  private readonly reporter: Reporter;
  readonly responder: InquiryResponder;
  readonly bidder: Bidder;
  private readonly observer: Observer;
  private readonly leadership: Leadership;
  private readonly gates: Gates;

  constructor(
    private readonly context: Context,
    link: Link,
    outbox: Outbox,
    private readonly views: Views,
    private readonly orders: Orders,
    private readonly election: Election,
    private readonly leases: Leases,
    abilities: Abilities,
    beliefs: Beliefs,
    private readonly facts: Facts,
    private readonly rounds: Rounds,
  ) {
    const knowledge = (this.knowledge = new Knowledge(context, views, this));
    const goals = (this.goals = new Goals(context, views, orders, leases, this));
    const reporter = (this.reporter = new Reporter(context, link, outbox, views, election));
    const verdicts = new Verdicts(context, outbox, views, knowledge);
    const finished = (plan: Plan, step: string): boolean => knowledge.outcome(plan, step) !== undefined;
    this.bidder = new Bidder(context, link, views, abilities, beliefs, finished);
    this.responder = new InquiryResponder(context, link, views, abilities, knowledge, goals, this.bidder);
    this.observer = new Observer(context, views, abilities, beliefs, facts, goals);
    this.leadership = new Leadership(context, outbox, views, orders, beliefs, rounds, knowledge, verdicts, (step) =>
      this.decisions.onHopeless(step),
    );
    const intentions = (this.intentions = new Intentions(
      context,
      outbox,
      views,
      leases,
      abilities,
      facts,
      knowledge,
      goals,
      reporter,
      this.leadership,
      this,
    ));
    const claims = new Claims(context, outbox, views, goals, intentions);
    const rendezvous = new Rendezvous(context, outbox, knowledge, intentions, () => this.onGatesChanged());
    this.gates = new Gates(context, outbox, views, facts, goals, claims, rendezvous);
    this.agenda = new Agenda(context, views, orders, leases, goals, intentions, this.gates);
    this.decisions = new Decisions(
      context,
      views,
      orders,
      leases,
      facts,
      knowledge,
      goals,
      verdicts,
      intentions,
      this.leadership,
      this.gates,
      this.agenda,
    );
    this.percepts = new Percepts(context, link, outbox, views, election, knowledge, goals, intentions);
    this.checkpoints = new Checkpoints(context, link, views, goals, intentions);
    this.rulings = new Rulings(context, outbox, views, goals);
  }

  waits(): Wait[] {
    const { context, views, orders, election, leases, facts, rounds, goals, intentions } = this;
    return explain(context, views, orders, election, leases, facts, rounds, goals, intentions);
  }

  onPlanChanged(record: PlanRecord, before: PlanRecord | undefined): void {
    this.bidder.onPlanChanged(record);
    this.observer.onPlanChanged(record, before);
    this.intentions.onPlanChanged(record);
  }

  onRosterChanged(): void {
    this.leadership.onRosterChanged();
    this.rulings.onRosterChanged();
  }

  onLocksChanged(): void {
    this.gates.claims.tend();
    this.onGatesChanged();
  }

  onOrdersChanged(): void {
    this.leadership.onOrdersChanged();
    this.decisions.onOrdersChanged();
  }

  onFactChanged(fact: string): void {
    this.onGatesChanged();
    this.decisions.notice(fact);
  }

  onForgetting(gone: Forgotten): void {
    this.knowledge.onForgetting(gone);
    this.goals.onForgetting(gone);
    this.observer.onForgetting(gone);
    this.leadership.onForgetting(gone);
    this.intentions.onForgetting(gone);
    this.gates.onForgetting(gone);
    this.agenda.onForgetting();
    this.decisions.onForgetting();
    this.percepts.onForgetting();
  }

  onLearned(plan: string, finding: Finding): void {
    this.observer.onLearned(plan, finding);
    this.gates.rendezvous.relay(plan);
    this.decisions.onLearned(plan, finding.step);
  }

  onWhistled(plan: string): void {
    this.gates.rendezvous.relay(parentPath(plan));
    this.decisions.onWhistled(plan);
  }

  onHappened(event: string): void {
    this.decisions.notice(event);
  }

  onGoalReturned(step: string, result: Verdict | "unable" | "gone", because: string): void {
    if (result === "success") this.observer.onSucceeded(step);
    this.intentions.onGoalReturned(step, result, because);
    this.gates.claims.tendSoon();
  }

  onGoalSwitched(): void {
    this.checkpoints.watch();
  }

  onRebuilt(id: string, intention: Intention | undefined): void {
    this.gates.claims.tendSoon();
    this.gates.rendezvous.relay(id);
    this.agenda.onRebuilt(id, intention);
    this.decisions.onRebuilt(id, intention);
  }

  onDischarged(duty: Duty): void {
    this.gates.claims.tendSoon();
    this.facts.release(duty.path);
    this.agenda.onDischarged(duty);
    this.decisions.onDischarged(duty);
    const { plan, duties } = duty.intention;
    if (duties.size === 0 && this.intentions.all.get(plan.id) === duty.intention) this.reporter.reportIdle(plan);
  }

  holdsResults(): boolean {
    return this.percepts.owesSighting;
  }

  private onGatesChanged(): void {
    this.agenda.onGatesChanged();
    this.decisions.onGatesChanged();
  }
}
