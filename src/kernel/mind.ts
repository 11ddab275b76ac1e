/** Builds one life's parts, each on those before it. */
import type { Wait } from "../protocol/trace.js";
import { Abilities } from "./beliefs/abilities.js";
import { Beliefs } from "./beliefs/beliefs.js";
import type { Context } from "./context.js";
import { Bidder } from "./establish/bidder.js";
import { establishMission } from "./establish/mission-plan.js";
import { PlanBook } from "./establish/plan-book.js";
import { Rounds } from "./establish/rounds.js";
import { serveRequests } from "./execute/clerk.js";
import { explain } from "./execute/explain.js";
import { Goals } from "./execute/goals.js";
import { Intentions } from "./execute/intentions.js";
import { Knowledge } from "./execute/knowledge.js";
import { Leadership } from "./execute/leadership.js";
import { observe } from "./execute/observer.js";
import { Percepts } from "./execute/percepts.js";
import { Reporter } from "./execute/reporter.js";
import type { Status } from "./io.js";
import type { Link } from "./link/link.js";
import { Outbox } from "./link/outbox.js";
import { Membership } from "./membership/membership.js";
import { Repair } from "./repair/repair.js";
import { testify } from "./repair/testimony.js";

export class Mind {
  readonly membership: Membership;
  readonly abilities: Abilities;
  readonly goals: Goals;
  readonly intentions: Intentions;
  readonly percepts: Percepts;
  private readonly rounds: Rounds;
  private beginMission: (() => void) | undefined;
  private leaseUntilMs = -Infinity;
  private landed = false;

  constructor(
    private readonly context: Context,
    link: Link,
  ) {
    const outbox = new Outbox(context, link);
    const membership = (this.membership = new Membership(context, link, outbox));
    const { views, attendance, orders } = membership;
    const abilities = (this.abilities = new Abilities(context));
    attendance.profile = () => abilities.profile();
    abilities.changed.listen(() => attendance.amend());
    const beliefs = new Beliefs(context);
    const knowledge = new Knowledge(context, link, views);
    const bidder = new Bidder(
      context,
      link,
      views,
      abilities,
      beliefs,
      (plan, step) => knowledge.outcome(plan, step) !== undefined,
    );
    const rounds = (this.rounds = new Rounds(context, link, outbox, membership, beliefs));
    const goals = (this.goals = new Goals(context, membership));
    observe(context, views, knowledge, goals, beliefs);
    const reporter = new Reporter(context, link, outbox, views);
    const leadership = new Leadership(context, outbox, views, beliefs, knowledge, rounds, orders);
    this.intentions = new Intentions(context, outbox, membership, abilities, knowledge, goals, reporter, leadership);
    this.percepts = new Percepts(context, link, outbox, membership, knowledge, goals, this.intentions);
    testify(context, link, views, knowledge, goals, bidder);
    orders.changed.listen(this.obey);
    context.soon(this.obey);
    membership.tookOffice.listen((office) => {
      const book = new PlanBook(office);
      this.beginMission = establishMission(office, book, rounds, () => attendance.ordered);
      serveRequests(office, book);
      new Repair(office, book, beliefs, views);
    });
  }

  order(): void {
    const { attendance } = this.membership;
    if (attendance.ordered) return;
    attendance.ordered = true;
    attendance.amend();
    this.beginMission?.();
  }

  waits(): Wait[] {
    return explain(this.context, this.membership, this.rounds, this.goals, this.intentions);
  }

  status(): Omit<Status, "roundTripMs" | "loss"> {
    const { orders, election, views } = this.membership;
    const established = views.plans.has(this.context.mission.goal);
    return {
      phase: orders.aborted
        ? "aborted"
        : orders.paused
          ? "paused"
          : orders.started && established
            ? "running"
            : "waiting",
      leader: election.leader,
      absent: views.roster.record.absent.map(({ agent }) => agent),
      established,
      running: this.goals.running?.goal.step,
      hindrance: this.membership.hindrance(),
    };
  }

  private readonly obey = (): void => {
    const { orders } = this.membership;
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
    const { leaseUntilMs } = this.membership;
    if (nowMs < leaseUntilMs && nowMs >= this.leaseUntilMs) {
      if (this.intentions.undecided) this.context.settle("decide");
      this.context.settle("start");
    }
    this.leaseUntilMs = leaseUntilMs;
    this.goals.renew();
  }
}
