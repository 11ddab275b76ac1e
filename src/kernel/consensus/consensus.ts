/**
 * The consensus module: who leads, and which records are committed. It knows nothing of leases or of plans' meaning.
 * docs/protocol.md is its specification.
 */
import type { AgentName } from "../../model/mission.js";
import { restore } from "../../protocol/deltas.js";
import type { MessageOf } from "../../protocol/messages.js";
import { keyOf, type LedgerRecord } from "../../protocol/records.js";
import { type Context, invariant } from "../context.js";
import type { Link, Sender } from "../transport/link.js";
import type { Outbox } from "../transport/outbox.js";
import { Election } from "./election.js";
import { LeaderTerm } from "./leader-term.js";
import { Ledger } from "./ledger.js";
import { Publisher } from "./publisher.js";
import { nextConfigs } from "./quorum.js";
import { Recovery } from "./recovery.js";
import { Replica } from "./replica.js";
import type { Roster } from "./roster.js";
import type { Views } from "./views.js";

export type ConsensusMessage = MessageOf<"requestVote" | "vote" | "append" | "appended" | "view" | "delta" | "unbased">;

/** What this agent has for one term as the leader. */
export interface Leader {
  readonly leaderTerm: LeaderTerm;
  readonly ledger: Ledger;
  readonly publisher: Publisher;
}

/** All that the module asks of the rest of the kernel, and all that it tells it. */
export interface ConsensusListener {
  /** Whether both of the leader's ring neighbours have lately reported it silent. It only hastens an election. */
  isSuspected(leader: AgentName, roster: Roster): boolean;
  /** The term or its leader has changed. Any term of this agent's own has ended. */
  onLeaderChanged(): void;
  onElected(leader: Leader): void;
  onCommitted(records: readonly LedgerRecord[]): void;
  /** A quorum has followed this leader more recently than was known before. */
  onBacked(): void;
  /** These plans ended long ago, and the ledger has let them go. */
  onPlansDropped(ids: readonly string[]): void;
}

export class Consensus {
  readonly election: Election;
  /** Present while this agent leads. */
  leader: Leader | undefined;
  private readonly replica: Replica;

  constructor(
    private readonly context: Context,
    private readonly link: Link,
    private readonly outbox: Outbox,
    private readonly views: Views,
    /** The agents that an operator has declared lost. */
    private readonly lost: ReadonlySet<AgentName>,
    private readonly listener: ConsensusListener,
  ) {
    this.replica = new Replica(context, lost, (ids) => this.onPlansDropped(ids));
    const recovery = new Recovery(context, this.replica, views, lost);
    this.election = new Election(context, link, outbox, this.replica, recovery, lost, {
      isSuspected: (leader, roster) => listener.isSuspected(leader, roster),
      onLeaderChanged: () => this.onLeaderChanged(),
    });
    context.soon(this.becomeLeader);
  }

  receive(message: ConsensusMessage, sender: Sender): void {
    switch (message.type) {
      case "requestVote":
        return this.election.handleRequestVote(message, sender.from);
      case "vote":
        return this.election.handleVote(message, sender.from);
      case "append":
        return this.handleAppend(message, sender);
      case "appended":
        return this.leader?.ledger.handleAppended(message, sender.from);
      case "view":
        return this.views.accept([message.record]);
      case "delta":
        return this.handleDelta(message, sender);
      case "unbased":
        return this.leader?.publisher.feeds.handleUnbased(message, sender.from);
      default:
        return message satisfies never;
    }
  }

  /** A ring neighbour that follows `term` has echoed this reading of this agent's clock. */
  onEcho(from: AgentName, term: number, stamp: number): void {
    if (this.leader?.leaderTerm.term === term) this.leader.ledger.back(from, stamp);
  }

  onCommandsChanged(): void {
    const { context, election } = this;
    if (election.leading && this.lost.has(context.self)) context.soon(() => election.stepDown());
    else if (this.lost.size > 0) election.reviewSoon();
  }

  private handleAppend(append: MessageOf<"append">, { from, run, sentMs }: Sender): void {
    const { election, replica, link } = this;
    // An agent that has joined no run yet must not take in the ledger of a stale one.
    const stranger = run !== 0 && link.identity.run === 0 && run !== replica.roster.record.run;
    if (stranger && (from !== election.votedFor || append.term !== election.term)) return;
    if (election.follow(append.term, from)) replica.append(append);
    invariant(replica.term <= election.term, `an entry of term ${replica.term} is stored in term ${election.term}`);
    const index = replica.term === election.term ? replica.index : 0;
    link.send([from], { type: "appended", term: election.term, index, echo: sentMs }, "link");
  }

  private handleDelta({ id, record }: MessageOf<"delta">, sender: Sender): void {
    const { link, views } = this;
    if (views.lacks(record)) {
      const whole = restore(record, views.copyOf(record));
      if (!whole)
        return link.send([sender.from], { type: "unbased", key: keyOf(record), version: record.version }, "link");
      views.accept([whole]);
    }
    if (id !== undefined) link.acknowledge(sender, id);
  }

  private onLeaderChanged(): void {
    this.leader?.ledger.end();
    this.leader?.leaderTerm.end();
    this.leader = undefined;
    this.context.soon(this.becomeLeader);
    this.listener.onLeaderChanged();
  }

  private readonly becomeLeader = (): void => {
    const { context, election, listener } = this;
    if (!election.leading || this.leader) return;
    invariant(election.term === 1 || election.votedFor === context.self, `it leads term ${election.term} unelected`);
    context.trace({ kind: "elected", term: election.term });
    const leaderTerm = new LeaderTerm(context, this.link, this.outbox, election.term);
    const ledger = new Ledger(leaderTerm, this.replica, election, {
      onCommitted: (records) => this.onCommitted(records),
      onBacked: () => listener.onBacked(),
    });
    this.leader = { leaderTerm, ledger, publisher: new Publisher(leaderTerm, ledger) };
    listener.onElected(this.leader);
  };

  private onCommitted(records: readonly LedgerRecord[]): void {
    this.leader?.publisher.onCommitted(records);
    this.listener.onCommitted(records);
    this.context.soon(this.reconfigure);
  }

  /** Moves the vote to the leader's present neighbours, one committed step at a time. */
  private readonly reconfigure = (): void => {
    const ledger = this.leader?.ledger;
    if (!ledger || ledger.committedState?.roster.version !== ledger.roster.version) return;
    const { roster } = ledger;
    const configs = nextConfigs(roster.record.councils, roster.votersAround(this.context.self));
    if (configs) ledger.put({ ...roster.record, councils: configs });
  };

  private onPlansDropped(ids: readonly string[]): void {
    this.leader?.ledger.onPlansDropped(ids);
    this.leader?.publisher.onPlansDropped(ids);
    this.listener.onPlansDropped(ids);
  }
}
