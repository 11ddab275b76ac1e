/** What this agent does on perceiving an event: tells those who depend on it, and fires the reactions that it should. */
import { actionOf, lineage, parentPath, reactionPath } from "../../protocol/paths.js";
import type { Context } from "../context.js";
import type { Link } from "../link/link.js";
import type { Outbox } from "../link/outbox.js";
import type { Membership } from "../membership/membership.js";
import { crewOf } from "../plan.js";
import { cookbookOf } from "../shape.js";
import type { Goals } from "./goals.js";
import type { Intentions } from "./intentions.js";
import type { Knowledge } from "./knowledge.js";

const EVENTS = "/events";
const ALARMS = "/alarms";
/** Where somebody else should be putting an event in the ledger, this long is left for that. */
const SECOND_HAND_MS = 2000;

export class Percepts {
  private readonly alarms = new Set<string>();

  constructor(
    private readonly context: Context,
    private readonly link: Link,
    private readonly outbox: Outbox,
    private readonly membership: Membership,
    private readonly knowledge: Knowledge,
    private readonly goals: Goals,
    private readonly intentions: Intentions,
  ) {
    const { views } = membership;
    for (const { plan } of context.recall("alarm")) this.alarms.add(plan);
    this.pursueAlarms();
    views.planChanged.listen(() => this.alarms.size > 0 && this.pursueAlarms());
    const secondHand = context.timers.create(() => this.raise(knowledge.events.keys()));
    secondHand.set(context.nowMs + SECOND_HAND_MS);
    knowledge.happened.listen(() => secondHand.by(context.nowMs + SECOND_HAND_MS));
    views.rosterChanged.listen(() => views.roster.record.events.forEach(({ event }) => outbox.withdraw(EVENTS, event)));
  }

  perceive(event: string, everyone: boolean): void {
    const { context, knowledge } = this;
    context.trace({ kind: "perceived", event });
    if (cookbookOf(context.mission).events.has(event) && !knowledge.events.has(event)) {
      knowledge.event(event, context.nowMs);
      if (!everyone) this.tell(event);
      if (!everyone || this.membership.election.leading) this.raise([event]);
    }
    for (const { during, do: action } of context.mission.reactions.filter(({ when }) => when === event)) {
      for (const instance of this.workingWithin(during)) this.sound(reactionPath(instance, event, action));
    }
  }

  /** The quick way. The ledger is the sure one, and also reaches plans that this agent knows nothing of. */
  private tell(event: string): void {
    const to = new Set([...this.intentions.all.values()].flatMap(({ plan }) => plan.dependentsOf(event)));
    to.delete(this.context.self);
    this.link.send([...to], { type: "event", event, atMs: this.context.nowMs }, "report");
  }

  private raise(events: Iterable<string>): void {
    const committed = new Set(this.membership.views.roster.record.events.map(({ event }) => event));
    for (const event of events) {
      const atMs = this.knowledge.events.get(event);
      if (atMs === undefined || committed.has(event)) continue;
      this.outbox.ask({ topic: EVENTS, slot: event, message: { type: "raise", event, atMs }, purpose: "plan" });
    }
  }

  /** The instances of an action that this agent is performing, or has a role in a running plan of. */
  private workingWithin(action: string): Set<string> {
    const { self } = this.context;
    const plans = [...this.intentions.all.values()]
      .filter(({ plan, watches }) => watches && !this.intentions.stopped(plan.id))
      .filter(
        ({ plan: { record } }) =>
          record.parent === undefined || record.roles.some((role) => crewOf(role).includes(self)),
      );
    const places = [...this.goals.attempts.keys(), ...plans.map(({ plan }) => plan.id)];
    const instances = places.flatMap((place) => lineage(place).findLast((path) => actionOf(path) === action) ?? []);
    return new Set(instances);
  }

  private sound(plan: string): void {
    if (this.alarms.has(plan) || this.membership.views.plans.has(plan)) return;
    this.context.write({ kind: "alarm", plan });
    this.alarms.add(plan);
    this.pursueAlarms();
  }

  private pursueAlarms(): void {
    const { plans } = this.membership.views;
    for (const plan of this.alarms) {
      if (plans.has(plan) || lineage(parentPath(plan) ?? "").some((path) => plans.get(path)?.end)) {
        this.alarms.delete(plan);
        this.outbox.withdraw(ALARMS, plan);
      } else this.outbox.ask({ topic: ALARMS, slot: plan, message: { type: "alarm", plan }, purpose: "plan" });
    }
  }
}
