/** The composition root: builds one incarnation's parts, and takes each input, message and change to them. */
import type { AgentName } from "../model/mission.js";
import type { TaskList } from "../model/tasks.js";
import type { Message, Profile } from "../protocol/messages.js";
import { instanceOf, labelOf, stepPath } from "../protocol/paths.js";
import type { LedgerRecord, PlanRecord } from "../protocol/records.js";
import { Abilities, type AbilitiesListener } from "./beliefs/abilities.js";
import { Beliefs } from "./beliefs/beliefs.js";
import { Facts } from "./beliefs/facts.js";
import { isTogether } from "./clauses/series.js";
import { Commands } from "./commands.js";
import { Consensus, type ConsensusListener, type Leader } from "./consensus/consensus.js";
import type { Roster } from "./consensus/roster.js";
import { type ViewListener, Views } from "./consensus/views.js";
import { type Context, invariant } from "./context.js";
import { Executor } from "./execution/executor.js";
import { crewStanding } from "./execution/rendezvous.js";
import type { Input, Proposal, Standing, Status } from "./io.js";
import type { Ending, Forgotten } from "./journal.js";
import { Coordinator } from "./leader/coordinator.js";
import { type LeaseListener, Leases } from "./leases/leases.js";
import { crewOf, planOf } from "./plan.js";
import { Rounds } from "./planning/rounds.js";
import { sanitizeValues, sanitizeWhereabouts } from "./sanitize.js";
import type { Link, Sender } from "./transport/link.js";
import { Outbox } from "./transport/outbox.js";

export class Dispatcher implements ConsensusListener, ViewListener, LeaseListener, AbilitiesListener {
  readonly views: Views;
  private readonly commands: Commands;
  readonly consensus: Consensus;
  readonly leases: Leases;
  /** Set once the mission's verdict is committed. */
  ending: Ending | undefined;
  private readonly outbox: Outbox;
  private readonly abilities: Abilities;
  private readonly facts: Facts;
  readonly executor: Executor;
  /** Present while this agent leads. */
  private coordinator: Coordinator | undefined;
  private readonly beliefs: Beliefs;
  private readonly rounds: Rounds;
  private leaseUntilMs = -Infinity;
  private landed = false;
  private cachedStanding: { readonly standing: Standing; readonly roster?: Roster; readonly step?: string } | undefined;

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
      () => this.coordinator?.locks.onDelivery(),
    ));
    const commands = (this.commands = new Commands(context, link, outbox, views, () => this.onCommandsChanged()));
    this.consensus = new Consensus(context, link, outbox, views, commands.lost, this);
    ({ election } = this.consensus);
    const leases = (this.leases = new Leases(context, link, outbox, views, this.consensus, commands, this));
    const abilities = (this.abilities = new Abilities(context, this));
    const beliefs = (this.beliefs = new Beliefs(context));
    const facts = (this.facts = new Facts(context, link, outbox, views, (fact) => this.onFactChanged(fact)));
    const rounds = (this.rounds = new Rounds(context, link, outbox, views, commands, leases, beliefs, facts));
    this.executor = new Executor(
      context,
      link,
      outbox,
      views,
      commands,
      election,
      leases,
      abilities,
      beliefs,
      facts,
      rounds,
    );
    context.soon(this.applyCommands);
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
        return this.commands.command(input.command);
      case "request":
        return this.coordinator?.tasks?.intake.handleRequest(input);
      case "settle":
        if (input.phase === "decide") return executor.evaluator.decide();
        // Whatever is still to be decided asks for a start of its own afterwards.
        return executor.intentions.undecided && this.leases.mayAct
          ? context.settle("start")
          : executor.scheduler.choose();
      case "result": {
        const result = { ...input, outputs: sanitizeValues(context, input.outputs, `the outputs of ${input.goal}`) };
        return input.closesTeam ? executor.ruleAnswers.hold(result) : executor.goals.hear(result);
      }
      case "halted":
        return executor.goals.hear(input);
      case "covered":
        return executor.onCovered(input.goal, input.covered);
      case "percept":
        executor.checkpoints.perceive(input.event);
        return executor.percepts.perceive({
          ...input,
          payload: sanitizeValues(context, input.payload, `the payload of ${input.event}`),
        });
      case "observation":
        this.abilities.observe(input.fact, input.is);
        return this.facts.observe(input.fact, input.is);
      case "whereabouts":
        this.abilities.whereabouts = sanitizeWhereabouts(input);
        return executor.relief.review();
      case "advice":
        return this.coordinator?.repair.allocatorClient.hear(input);
      case "fitness":
        return this.abilities.setHealth(input.fit, input.because, input.recharging);
      case "explain":
        return context.trace({ kind: "waiting", waits: executor.waits(this.coordinator?.tasks?.waits()) });
      default:
        return input satisfies never;
    }
  }

  /** Every message, whether from a teammate or from this agent itself, reaches its handler from here. */
  receive(message: Message, sender: Sender): void {
    const { executor, coordinator } = this;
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
        return this.commands.handleOrders(message);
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
      case "covered":
        return this.beliefs.coverage.learn(message.step, message.covered);
      case "relief":
        return executor.relief.handleCall(message, from);
      case "spare":
        return executor.relief.handleOffer(message, from);
      case "filed":
        return executor.percepts.handleFiled(message);
      case "flush":
        return executor.percepts.handleFlush(message, sender);
      case "inquiry":
        return executor.responder.handleInquiry(message, from);
      case "file":
        return coordinator?.requests.handleFile(message);
      case "close":
        return coordinator?.requests.handleClose();
      case "enact":
        return coordinator?.requests.handleEnact(message, from);
      case "conclude":
        return coordinator?.requests.handleConclude(message, from);
      case "deposit":
        return coordinator?.requests.handleDeposit(message, from);
      case "launch":
        return coordinator?.requests.handleLaunch(message, from);
      case "open":
        return coordinator?.series.handleOpen(message, from);
      case "extend":
        return coordinator?.series.handleExtend(message, from);
      case "claim":
        return coordinator?.locks.handleClaim(message, from);
      case "release":
        return coordinator?.locks.handleRelease(message, from);
      case "raise":
        return coordinator?.sightings.handleRaise(message, from);
      case "resign":
        return coordinator?.repair.handleResign(message, sender);
      case "idle":
        return coordinator?.repair.rebalance(message.plan);
      case "available":
        return coordinator?.handleAvailable(message, sender);
      case "testimony":
        return coordinator?.repair.inquiries.handleReply(message, from);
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
    this.coordinator?.missionPlan.end();
    this.coordinator = undefined;
    this.leases.onLeaderChanged();
    this.context.soon(this.readdress);
  }

  onElected(leader: Leader): void {
    const { beliefs, facts, views, rounds, leases, commands } = this;
    invariant(!this.coordinator, "two terms as the leader overlap");
    const granting = leases.lead(leader);
    const ordered = (): boolean => leases.holder.ordered || granting.leaseGranter.ordered;
    this.coordinator = new Coordinator(leader, granting, commands, views, beliefs, facts, rounds, ordered);
    this.coordinator.begin(this.executor.knowledge.events.values());
    this.executor.availability.onElected();
  }

  onCommitted(records: readonly LedgerRecord[]): void {
    this.leases.onCommitted();
    this.coordinator?.onCommitted(records);
  }

  onBacked(): void {
    this.leases.onBacked();
  }

  onPlansDropped(ids: readonly string[]): void {
    this.coordinator?.onPlansDropped(ids);
  }

  onMembersChanged(): void {
    this.coordinator?.onMembersChanged();
  }

  onProfileChanged(): void {
    this.coordinator?.onProfileChanged();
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
    this.commands.onRosterChanged();
    this.leases.onRosterChanged();
    this.context.soon(this.readdress);
    this.facts.onRosterChanged();
    this.rounds.onRosterChanged();
    this.executor.onRosterChanged();
    this.coordinator?.onRosterChanged();
  }

  private onPlanChanged(record: PlanRecord, before: PlanRecord | undefined): void {
    if (record.id === this.context.mission.goal && record.end) {
      const { outcome, because } = record.end;
      this.ending ??= { result: outcome === "success" ? "success" : "failure", because };
    }
    this.facts.onPlanChanged();
    this.executor.onPlanChanged(record, before);
  }

  private onCommandsChanged(): void {
    this.leases.onCommandsChanged();
    this.consensus.onCommandsChanged();
    this.executor.onCommandsChanged();
    this.applyCommands();
    this.coordinator?.onCommandsChanged();
  }

  private onFactChanged(fact: string): void {
    this.rounds.onFactChanged();
    this.executor.onFactChanged(fact);
    this.coordinator?.tasks?.reconsider();
  }

  private readonly readdress = (): void => this.outbox.readdress();

  private order(): void {
    const leaseHolder = this.leases.holder;
    if (leaseHolder.ordered) return;
    leaseHolder.ordered = true;
    leaseHolder.amend();
    this.coordinator?.missionPlan.beginSoon();
  }

  status(): Omit<Status, "roundTripMs" | "loss"> {
    const { commands, views } = this;
    const established = views.plans.has(this.context.mission.goal);
    return {
      phase: commands.aborted
        ? "aborted"
        : commands.paused
          ? "paused"
          : commands.started && established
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
    const { commands, views } = this;
    const { mayAct } = this.leases;
    if (commands.grounded) return undefined;
    const { cachedStanding } = this;
    const { goals } = this.executor;
    const [roster, step] = [mayAct ? views.roster : undefined, goals.running?.goal.step];
    const planNow = () => (step === undefined ? undefined : this.executor.intentions.dutyAt(step)?.intention.plan);
    const { post } = this.executor.relief;
    const begun = commands.started && views.plans.has(this.context.mission.goal);
    if (
      cachedStanding?.standing.paused === commands.paused &&
      cachedStanding.standing.begun === begun &&
      cachedStanding.standing.post === post &&
      cachedStanding.roster === roster &&
      cachedStanding.step === step &&
      (!cachedStanding.standing.crew || cachedStanding.standing.crew.id === crewStanding(planNow())?.id)
    )
      return cachedStanding.standing;
    const plan = planNow();
    const standing = {
      paused: commands.paused,
      begun,
      post,
      absent: roster?.record.absent.map(({ agent }) => agent),
      admission: roster?.joinEpoch(this.context.self),
      autonomous: (goals.running?.autonomousUntilMs ?? -Infinity) > -Infinity,
      together: isTogether(plan?.series),
      instance: instanceOf(step ?? "") === undefined ? undefined : step,
      crew: crewStanding(plan),
    };
    this.cachedStanding = { standing, roster, step };
    return standing;
  }

  tasks(id?: string): TaskList | undefined {
    return this.coordinator?.tasks?.list(id);
  }

  castings(): Proposal[] {
    const { mission } = this.context;
    const { views } = this;
    const { knowledge } = this.executor;
    return [...views.plans.values()].flatMap((record) => {
      const plan = record.end ? undefined : planOf(mission, record);
      return (plan?.record.roles ?? []).map((role) => {
        const steps = plan!.graph.stepsOf(role.name).map(({ name, action, args }) => ({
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
          ...(role.holder !== undefined && this.commands.assignee(role.name) === role.holder && { assigned: true }),
        };
      });
    });
  }

  private readonly applyCommands = (): void => {
    const { commands, context } = this;
    const { goals } = this.executor;
    if (commands.grounded && !this.landed) {
      this.landed = true;
      for (const step of [...goals.attempts.keys()]) goals.abort(step, "cancelled", "an operator stopped it");
      context.emit({ kind: "land" });
    }
    if (commands.paused) goals.suspend("operator");
    else if (goals.attempts.size > 0 || this.executor.intentions.all.size > 0) context.settle("start");
  };

  /** After each input, since any of them may have changed the lease. */
  updateLease(): void {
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
