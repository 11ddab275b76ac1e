/** Joins the parts that keep a team together, and says whether this agent may act. */
import { Signal, type Context } from "./context.js";
import type { Link } from "./transport/link.js";
import type { Outbox } from "./transport/outbox.js";
import { SuspicionReports } from "./leases/suspicion-reports.js";
import { TeamLeaseHolder } from "./leases/team-lease-holder.js";
import { Election } from "./consensus/election.js";
import { Suspicions } from "./leases/suspicions.js";
import { Ledger } from "./consensus/ledger.js";
import { Orders } from "./orders.js";
import { Publisher } from "./consensus/publisher.js";
import { TeamLeaseGranter } from "./leases/team-lease-granter.js";
import { LeaderTerm } from "./consensus/leader-term.js";
import { Replica } from "./consensus/replica.js";
import { Ring } from "./leases/ring.js";
import { Roll } from "./leases/roll.js";
import { Views } from "./consensus/views.js";

/** What the mission's leader has, for as long as it leads. */
export interface LeaderState {
  readonly leaderTerm: LeaderTerm;
  readonly orders: Orders;
  readonly ledger: Ledger;
  readonly publisher: Publisher;
  readonly roll: Roll;
  readonly leaseGranter: TeamLeaseGranter;
}

export class Membership {
  readonly views: Views;
  readonly orders: Orders;
  readonly election: Election;
  readonly leaseHolder: TeamLeaseHolder;
  readonly ring: Ring;
  leaderState: LeaderState | undefined;
  readonly becameLeader = new Signal<[LeaderState]>();
  private readonly replica: Replica;
  private readonly suspicionReports: SuspicionReports;

  constructor(
    private readonly context: Context,
    private readonly link: Link,
    private readonly outbox: Outbox,
  ) {
    const views = (this.views = new Views(context, link));
    this.orders = new Orders(context, link, outbox, views);
    this.replica = new Replica(context, this.orders.lost);
    this.suspicionReports = new SuspicionReports(context, link);
    const election = (this.election = new Election(context, link, outbox, this.replica, this.suspicionReports, views));
    this.leaseHolder = new TeamLeaseHolder(context, link, outbox, views, election, this.orders);
    const suspicions = new Suspicions(context, link, outbox, views, election);
    this.ring = new Ring(context, link, views, election, this.leaseHolder, suspicions);
    outbox.directory = { leader: () => election.leader, present: (agent) => views.roster.has(agent) };
    const readdress = (): void => outbox.readdress();
    views.rosterChanged.listen(() => context.soon(readdress));
    election.changed.listen(() => {
      this.leaderState?.leaderTerm.end();
      this.leaderState = undefined;
      context.soon(this.becomeLeader);
      context.soon(readdress);
    });
    this.orders.changed.listen(
      () => election.leading && this.orders.lost.has(context.self) && context.soon(() => election.abdicate()),
    );
    context.soon(this.becomeLeader);
  }

  /** Until when this agent may act. It needs both leases, and the team gives it up only when one has surely ended. */
  get leaseUntilMs(): number {
    if (!this.leaseHolder.seated || this.orders.grounded) return -Infinity;
    const { ring } = this;
    return Math.min(
      this.leaseHolder.untilMs,
      this.leaderState?.ledger.soleQuorum ? ring.beatMs + ring.askMs : ring.untilMs,
    );
  }

  get mayAct(): boolean {
    return this.context.nowMs < this.leaseUntilMs;
  }

  /** Why it may not act, in words. */
  hindrance(): string | undefined {
    if (this.mayAct) return undefined;
    const { roster } = this.views;
    const { self, nowMs } = this.context;
    const others = (agents: readonly string[]): string => agents.filter((agent) => agent !== self).join(", ");
    if (this.orders.lost.has(self)) return "a new run, since an operator has declared it lost";
    if (this.orders.aborted) return "a leader to record that the mission was aborted";
    if (nowMs >= this.leaseHolder.untilMs) {
      const { voters } = roster;
      const way = voters.length === 2 ? `; of two, only the leader, ${this.election.lastLeader}, may decide alone` : "";
      return `a leader backed by a majority of the voters (${voters.join(", ")}${way})`;
    }
    if (!this.leaseHolder.seated) return `${this.election.lastLeader} to take it back into the team`;
    return `a heartbeat from one of its ring neighbours (${others(roster.neighbours(self))})`;
  }

  private readonly becomeLeader = (): void => {
    const { context, election, ring } = this;
    if (!election.leading || this.leaderState) return;
    context.trace({ kind: "elected", term: election.term });
    const leaderTerm = new LeaderTerm(context, this.link, this.outbox, election.term);
    const ledger = new Ledger(leaderTerm, this.replica, election, ring);
    const publisher = new Publisher(leaderTerm, ledger);
    const roll = new Roll(leaderTerm, ledger, this.suspicionReports, ring, this.orders, this.views.roster);
    const leaseGranter = new TeamLeaseGranter(leaderTerm, ledger, publisher, roll, ring, election, this.orders.lost);
    this.leaderState = { leaderTerm, orders: this.orders, ledger, publisher, roll, leaseGranter };
    this.becameLeader.emit(this.leaderState);
  };
}
