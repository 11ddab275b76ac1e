/**
 * The lease module: until when this agent may act, and, in the leader, when another surely may not.
 * docs/protocol.md is its specification.
 */
import type { AgentName } from "../../model/mission.js";
import type { MessageOf, Profile } from "../../protocol/messages.js";
import type { Packet } from "../../protocol/packet.js";
import type { Commands } from "../commands.js";
import type { Consensus, Leader } from "../consensus/consensus.js";
import type { Roster } from "../consensus/roster.js";
import type { Views } from "../consensus/views.js";
import type { Context } from "../context.js";
import type { Link, Sender } from "../transport/link.js";
import type { Outbox } from "../transport/outbox.js";
import { FailureDetector } from "./failure-detector.js";
import { Ring } from "./ring.js";
import { SuspicionReports } from "./suspicion-reports.js";
import { Suspicions } from "./suspicions.js";
import { TeamLeaseGranter } from "./team-lease-granter.js";
import { TeamLeaseHolder } from "./team-lease-holder.js";

/** Suspicions are repeated until a live leader notes them, so older ones say nothing. */
const SUSPICION_TTL_MS = 1500;

export type LeaseMessage = MessageOf<"beacon" | "hello" | "welcome" | "sync" | "suspicions" | "noted">;

/** The module's parts for one term as the leader. */
export interface LeaderLeases {
  readonly detector: FailureDetector;
  readonly leaseGranter: TeamLeaseGranter;
}

/** All that the module asks of the parts above it, and all that it tells them. */
export interface LeaseListener {
  /** What this agent tells the leader that it can do. */
  profile(): Profile;
  /** In the leader: the members have changed, in the ledger if not yet for good. */
  onMembersChanged(): void;
  /** In the leader: a member has said what it can do. */
  onProfileChanged(): void;
}

export class Leases {
  readonly holder: TeamLeaseHolder;
  readonly ring: Ring;
  private readonly suspicions: Suspicions;
  private readonly reports = new SuspicionReports();
  private leader: LeaderLeases | undefined;

  constructor(
    private readonly context: Context,
    link: Link,
    outbox: Outbox,
    private readonly views: Views,
    private readonly consensus: Consensus,
    private readonly commands: Pick<Commands, "lost" | "aborted" | "grounded">,
    private readonly listener: LeaseListener,
  ) {
    const { election } = consensus;
    this.holder = new TeamLeaseHolder(context, link, outbox, views, election, commands.lost, {
      profile: () => listener.profile(),
      onReadmitted: () => this.ring.onMembershipChanged(),
    });
    this.suspicions = new Suspicions(context, link, outbox, views, election);
    this.ring = new Ring(context, link, views, consensus, this.holder, this.suspicions);
  }

  /** Until when this agent may act. It needs both leases, and the team gives it up only when one has surely ended. */
  get untilMs(): number {
    if (!this.holder.admitted || this.commands.grounded) return -Infinity;
    const ringMs = this.consensus.leader?.ledger.soleQuorum ? this.selfGrantedUntilMs : this.ring.untilMs;
    return Math.min(this.holder.untilMs, ringMs);
  }

  /** A ring lease that needs no neighbour. It still ends soon after this agent's process does. */
  get selfGrantedUntilMs(): number {
    return this.ring.beatMs + this.ring.askMs;
  }

  get mayAct(): boolean {
    return this.context.nowMs < this.untilMs;
  }

  /** What it needs before it may act, in words. */
  hindrance(): string | undefined {
    if (this.mayAct) return undefined;
    const { roster } = this.views;
    const { self, nowMs } = this.context;
    const { lastLeader } = this.consensus.election;
    if (this.commands.lost.has(self)) return "a new run, since an operator has declared it lost";
    if (this.commands.aborted) return "a leader to record that the mission was aborted";
    if (nowMs >= this.holder.untilMs) {
      const awaited = this.consensus.election.awaited();
      if (awaited?.length === 0) return "the leases of the lost robots to end";
      if (awaited) return `every robot to vote for a new leader or be declared lost (${awaited.join(", ")})`;
      const { voters } = roster;
      const way = voters.length === 2 ? `; of two, only the leader, ${lastLeader}, may decide alone` : "";
      return `a leader backed by a majority of the voters (${voters.join(", ")}${way})`;
    }
    if (!this.holder.admitted) return `${lastLeader} to take it back into the team`;
    const neighbours = roster.neighbours(self).filter((agent) => agent !== self);
    return `a heartbeat from one of its ring neighbours (${neighbours.join(", ")})`;
  }

  /** Before the packet's messages. */
  hear(packet: Packet): void {
    if (packet.pulse) this.ring.handleHeartbeat(packet, packet.pulse);
    this.leader?.detector.onPacket();
  }

  receive(message: LeaseMessage, sender: Sender): void {
    switch (message.type) {
      case "beacon":
        return this.holder.handleBeacon(message, sender);
      case "welcome":
        return this.holder.handleWelcome(message, sender);
      case "hello":
        return this.leader?.leaseGranter.handleHello(message, sender);
      case "sync":
        return this.leader?.leaseGranter.handleSync(sender);
      case "suspicions":
        if (!this.reports.keep(message, sender.from, this.context.nowMs)) return;
        this.consensus.election.onSuspicion();
        return this.leader?.detector.onSuspicion(sender.from);
      case "noted":
        for (const agent of this.suspicions.handleNoted(message)) this.ring.grantAgain(agent);
        return;
      default:
        return message satisfies never;
    }
  }

  isSuspected(agent: AgentName, roster: Roster): boolean {
    const oldestMs = this.context.nowMs - SUSPICION_TTL_MS;
    return this.reports.unanimous(agent, roster, ({ heardMs }) => heardMs >= oldestMs);
  }

  /** Begins to grant team leases, and to give up those whose leases have ended. */
  lead({ leaderTerm, ledger, publisher }: Leader): LeaderLeases {
    const { ring, listener } = this;
    const { lost } = this.commands;
    const detector = new FailureDetector(leaderTerm, ledger, this.reports, ring, lost, {
      onRollCalled: () => this.leader?.leaseGranter.beaconSoon(),
      onMembersChanged: () => listener.onMembersChanged(),
    });
    const { election } = this.consensus;
    const leaseGranter = new TeamLeaseGranter(leaderTerm, ledger, publisher, detector, ring, election, lost, () =>
      listener.onProfileChanged(),
    );
    this.leader = { detector, leaseGranter };
    detector.begin(this.views.roster);
    return this.leader;
  }

  onLeaderChanged(): void {
    this.leader = undefined;
    this.holder.onLeaderChanged();
    this.suspicions.restate();
  }

  onCommitted(): void {
    this.leader?.detector.judgeSoon();
    this.leader?.leaseGranter.onCommitted();
  }

  onBacked(): void {
    this.leader?.leaseGranter.onBacked();
  }

  onRosterChanged(): void {
    this.holder.reviewSoon();
    this.suspicions.onRosterChanged();
    this.ring.onMembershipChanged();
  }

  onCommandsChanged(): void {
    // A robot that is declared lost falls silent, so that the team gives it up as it would any other.
    if (this.commands.lost.has(this.context.self)) this.ring.onMembershipChanged();
  }
}
