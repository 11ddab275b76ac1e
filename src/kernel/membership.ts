/** What the parts that plan and execute use of consensus, leases and operators' orders. */
import type { Leader } from "./consensus/consensus.js";
import type { Election } from "./consensus/election.js";
import type { Views } from "./consensus/views.js";
import type { LeaderLeases, Leases } from "./leases/leases.js";
import type { Orders } from "./orders.js";

/** What the mission's leader has, for as long as it leads. */
export interface LeaderState extends Leader, LeaderLeases {
  readonly orders: Orders;
}

export class Membership {
  constructor(
    readonly views: Views,
    readonly orders: Orders,
    readonly election: Election,
    readonly leases: Leases,
  ) {}

  get leaseHolder(): Leases["holder"] {
    return this.leases.holder;
  }

  get mayAct(): boolean {
    return this.leases.mayAct;
  }

  hindrance(): string | undefined {
    return this.leases.hindrance();
  }
}
