/** Builds the parts with which a member carries out plans, and takes each change to those that it concerns. */
import type { AgentName } from "../../model/mission.js";
import { parentPath, stepPath } from "../../protocol/paths.js";
import type { Covered, Finding, PlanRecord } from "../../protocol/records.js";
import type { Verdict, Wait } from "../../protocol/trace.js";
import type { Abilities } from "../beliefs/abilities.js";
import type { Beliefs } from "../beliefs/beliefs.js";
import type { Facts } from "../beliefs/facts.js";
import type { Commands } from "../commands.js";
import type { Election } from "../consensus/election.js";
import type { Views } from "../consensus/views.js";
import type { Context } from "../context.js";
import type { Forgotten } from "../journal.js";
import type { Leases } from "../leases/leases.js";
import type { Plan } from "../plan.js";
import { Bidder } from "../planning/bidder.js";
import type { Rounds } from "../planning/rounds.js";
import type { Link } from "../transport/link.js";
import type { Outbox } from "../transport/outbox.js";
import { AvailabilityReporter } from "./availability-reporter.js";
import { Briefer } from "./briefing.js";
import { Checkpoints } from "./checkpoints.js";
import { Evaluator } from "./evaluator.js";
import { explain } from "./explain.js";
import { Gates } from "./gates.js";
import { Goals, type GoalsListener } from "./goals.js";
import { InquiryResponder } from "./inquiry-responder.js";
import type { Duty, Intention } from "./intention.js";
import { Intentions, type IntentionsListener } from "./intentions.js";
import { Knowledge, type KnowledgeListener } from "./knowledge.js";
import { LockClient } from "./lock-client.js";
import { Percepts } from "./percepts.js";
import { PlanLeader } from "./plan-leader.js";
import { PlanMonitor } from "./plan-monitor.js";
import { Relief } from "./relief.js";
import { Rendezvous } from "./rendezvous.js";
import { Reporter } from "./reporter.js";
import { RuleAnswers } from "./rule-answers.js";
import { Scheduler } from "./scheduler.js";
import { Verdicts } from "./verdicts.js";

export class Executor implements GoalsListener, IntentionsListener, KnowledgeListener {
  readonly knowledge: Knowledge;
  readonly goals: Goals;
  readonly intentions: Intentions;
  readonly scheduler: Scheduler;
  readonly evaluator: Evaluator;
  readonly percepts: Percepts;
  readonly checkpoints: Checkpoints;
  readonly ruleAnswers: RuleAnswers;
  private readonly reporter: Reporter;
  readonly responder: InquiryResponder;
  readonly bidder: Bidder;
  readonly relief: Relief;
  readonly availability: AvailabilityReporter;
  private readonly monitor: PlanMonitor;
  private readonly planLeader: PlanLeader;
  private readonly gates: Gates;

  constructor(
    private readonly context: Context,
    link: Link,
    outbox: Outbox,
    private readonly views: Views,
    private readonly commands: Commands,
    private readonly election: Election,
    private readonly leases: Leases,
    abilities: Abilities,
    private readonly beliefs: Beliefs,
    private readonly facts: Facts,
    private readonly rounds: Rounds,
  ) {
    const knowledge = (this.knowledge = new Knowledge(context, views, this));
    const goals = (this.goals = new Goals(context, views, commands, leases, this));
    const reporter = (this.reporter = new Reporter(context, link, outbox, views, election));
    const verdicts = new Verdicts(context, outbox, views, knowledge);
    const finished = (plan: Plan, step: string): boolean => knowledge.outcome(plan, step) !== undefined;
    this.bidder = new Bidder(context, link, views, abilities, beliefs, finished);
    this.responder = new InquiryResponder(
      context,
      link,
      views,
      abilities,
      knowledge,
      goals,
      this.bidder,
      beliefs.coverage,
    );
    this.monitor = new PlanMonitor(context, views, abilities, beliefs, facts, goals);
    this.planLeader = new PlanLeader(context, outbox, views, commands, beliefs, rounds, knowledge, verdicts, (step) =>
      this.evaluator.onNoRecipe(step),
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
      this.planLeader,
      this,
    ));
    const locks = new LockClient(context, outbox, views, goals, intentions);
    const rendezvous = new Rendezvous(context, outbox, knowledge, intentions, () => this.onGatesChanged());
    this.gates = new Gates(context, outbox, views, facts, goals, locks, rendezvous);
    this.relief = new Relief(context, link, views, abilities, goals, (step) => intentions.dutyAt(step));
    const briefer = new Briefer(context, commands, abilities, knowledge, goals, this.relief);
    this.scheduler = new Scheduler(context, views, commands, leases, goals, intentions, this.gates, briefer);
    this.evaluator = new Evaluator(
      context,
      views,
      commands,
      leases,
      facts,
      knowledge,
      goals,
      verdicts,
      intentions,
      this.planLeader,
      this.gates,
      this.scheduler,
    );
    this.percepts = new Percepts(context, link, outbox, views, election, knowledge, goals, intentions);
    this.checkpoints = new Checkpoints(context, link, views, goals, intentions);
    this.availability = new AvailabilityReporter(context, outbox, election, leases, abilities, goals, intentions);
    this.ruleAnswers = new RuleAnswers(context, outbox, views, goals);
  }

  /** `leading` is what it waits for as the mission's leader. */
  waits(leading: readonly Wait[] = []): Wait[] {
    const { context, views, commands, election, leases, facts, rounds, goals, intentions } = this;
    return explain(context, views, commands, election, leases, facts, rounds, goals, intentions, leading);
  }

  onPlanChanged(record: PlanRecord, before: PlanRecord | undefined): void {
    this.bidder.onPlanChanged(record);
    this.monitor.onPlanChanged(record, before);
    this.intentions.onPlanChanged(record);
  }

  onRosterChanged(): void {
    this.planLeader.onRosterChanged();
    this.ruleAnswers.onRosterChanged();
  }

  onLocksChanged(): void {
    this.gates.locks.reconcile();
    this.onGatesChanged();
  }

  onCommandsChanged(): void {
    this.planLeader.onCommandsChanged();
    this.evaluator.onCommandsChanged();
  }

  onFactChanged(fact: string): void {
    this.onGatesChanged();
    this.evaluator.notice(fact);
  }

  onForgetting(gone: Forgotten): void {
    this.knowledge.onForgetting(gone);
    this.goals.onForgetting(gone);
    this.monitor.onForgetting(gone);
    this.planLeader.onForgetting(gone);
    this.intentions.onForgetting(gone);
    this.gates.onForgetting(gone);
    this.scheduler.onForgetting();
    this.evaluator.onForgetting();
    this.percepts.onForgetting();
  }

  onLearned(plan: string, finding: Finding): void {
    this.beliefs.coverage.forget(stepPath(plan, finding.step));
    this.monitor.onLearned(plan, finding);
    this.gates.rendezvous.relay(plan);
    this.evaluator.onLearned(plan, finding.step);
  }

  onWhistled(plan: string): void {
    this.gates.rendezvous.relay(parentPath(plan));
    this.evaluator.onWhistled(plan);
  }

  onHappened(event: string): void {
    this.evaluator.notice(event);
  }

  onGoalReturned(step: string, result: Verdict | "unable" | "gone", because: string): void {
    if (result === "success") this.monitor.onSucceeded(step);
    this.intentions.onGoalReturned(step, result, because);
    this.gates.locks.reconcileSoon();
  }

  onCovered(goal: string, covered: Covered): void {
    const step = this.goals.stepOf(goal);
    if (step === undefined) return;
    this.beliefs.coverage.learn(step, covered);
    const plan = this.views.plan(parentPath(step) ?? "");
    if (plan) this.reporter.reportCovered(plan, step, covered);
  }

  onGoalSwitched(): void {
    this.checkpoints.watch();
    this.relief.onGoalSwitched();
  }

  onRebuilt(id: string, intention: Intention | undefined): void {
    if (this.views.plans.get(id)?.end) this.beliefs.coverage.forgetWithin(id);
    this.gates.locks.reconcileSoon();
    this.gates.rendezvous.relay(id);
    this.scheduler.onRebuilt(id, intention);
    this.evaluator.onRebuilt(id, intention);
    this.availability.onRebuilt(id);
  }

  onDutyEnded(duty: Duty): void {
    this.gates.locks.reconcileSoon();
    this.facts.release(duty.path);
    this.scheduler.onDutyEnded(duty);
    this.evaluator.onDutyEnded(duty);
    const { plan, duties } = duty.intention;
    if (duties.size === 0 && this.intentions.all.get(plan.id) === duty.intention) this.reporter.reportIdle(plan);
  }

  successor(actions: readonly string[]): AgentName | undefined {
    return this.relief.successor(actions);
  }

  holdsResults(): boolean {
    return this.percepts.owesSighting;
  }

  private onGatesChanged(): void {
    this.scheduler.onGatesChanged();
    this.evaluator.onGatesChanged();
  }
}
