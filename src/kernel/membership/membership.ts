/** Joins the parts that keep a team together, and says whether this agent may act. */
import { Signal, type Context } from "../context.js";
import type { Link } from "../link/link.js";
import type { Outbox } from "../link/outbox.js";
import { Accusations } from "./accusations.js";
import { Attendance } from "./attendance.js";
import { Election } from "./election.js";
import { Lapses } from "./lapses.js";
import { Ledger } from "./ledger.js";
import { Orders } from "./orders.js";
import { Publisher } from "./publisher.js";
import { Reception } from "./reception.js";
import { Reign } from "./reign.js";
import { Replica } from "./replica.js";
import { Ring } from "./ring.js";
import { Roll } from "./roll.js";
import { Views } from "./views.js";

/** What the mission's leader has, for as long as it leads. */
export interface Office {
  readonly reign: Reign;
  readonly orders: Orders;
  readonly ledger: Ledger;
  readonly publisher: Publisher;
  readonly roll: Roll;
  readonly reception: Reception;
}

export class Membership {
  readonly views: Views;
  readonly orders: Orders;
  readonly election: Election;
  readonly attendance: Attendance;
  readonly ring: Ring;
  office: Office | undefined;
  readonly tookOffice = new Signal<[Office]>();
  private readonly replica: Replica;
  private readonly accusations: Accusations;

  constructor(
    private readonly context: Context,
    private readonly link: Link,
    private readonly outbox: Outbox,
  ) {
    const views = (this.views = new Views(context, link));
    this.orders = new Orders(context, link, outbox, views);
    this.replica = new Replica(context, this.orders.lost);
    this.accusations = new Accusations(context, link);
    const election = (this.election = new Election(context, link, outbox, this.replica, this.accusations, views));
    this.attendance = new Attendance(context, link, outbox, views, election, this.orders);
    const lapses = new Lapses(context, link, outbox, views, election);
    this.ring = new Ring(context, link, views, election, this.attendance, lapses);
    outbox.directory = { leader: () => election.leader, present: (agent) => views.roster.has(agent) };
    const readdress = (): void => outbox.readdress();
    views.rosterChanged.listen(() => context.soon(readdress));
    election.changed.listen(() => {
      this.office?.reign.end();
      this.office = undefined;
      context.soon(this.takeOffice);
      context.soon(readdress);
    });
    this.orders.changed.listen(
      () => election.leading && this.orders.lost.has(context.self) && context.soon(() => election.abdicate()),
    );
    context.soon(this.takeOffice);
  }

  /** Until when this agent may act. It needs both leases, and the team gives it up only when one has surely ended. */
  get leaseUntilMs(): number {
    if (!this.attendance.seated || this.orders.grounded) return -Infinity;
    const { ring } = this;
    return Math.min(this.attendance.untilMs, this.office?.ledger.sovereign ? ring.beatMs + ring.askMs : ring.untilMs);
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
    if (nowMs >= this.attendance.untilMs) {
      const { voters } = roster;
      const way = voters.length === 2 ? `; of two, only the leader, ${this.election.lastLeader}, may decide alone` : "";
      return `a leader backed by a majority of the voters (${voters.join(", ")}${way})`;
    }
    if (!this.attendance.seated) return `${this.election.lastLeader} to take it back into the team`;
    return `a heartbeat from one of its ring neighbours (${others(roster.neighbours(self))})`;
  }

  private readonly takeOffice = (): void => {
    const { context, election, ring } = this;
    if (!election.leading || this.office) return;
    context.trace({ kind: "elected", term: election.term });
    const reign = new Reign(context, this.link, this.outbox, election.term);
    const ledger = new Ledger(reign, this.replica, election, ring);
    const publisher = new Publisher(reign, ledger);
    const roll = new Roll(reign, ledger, this.accusations, ring, this.orders, this.views.roster);
    const reception = new Reception(reign, ledger, publisher, roll, ring, election, this.orders.lost);
    this.office = { reign, orders: this.orders, ledger, publisher, roll, reception };
    this.tookOffice.emit(this.office);
  };
}
