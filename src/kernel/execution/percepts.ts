/** What this agent does on perceiving an event: tells those who depend on it, and files it with the mission's leader. */
import type { Filing, MessageOf } from "../../protocol/messages.js";
import { actionOf, lineage, reactionPath } from "../../protocol/paths.js";
import type { Sighting } from "../../protocol/records.js";
import type { Election } from "../consensus/election.js";
import type { Views } from "../consensus/views.js";
import type { Context } from "../context.js";
import type { Report } from "../io.js";
import { crewOf } from "../plan.js";
import { recipeIndexOf } from "../recipe-index.js";
import type { Link, Sender } from "../transport/link.js";
import type { Outbox } from "../transport/outbox.js";
import type { Goals } from "./goals.js";
import type { Intentions } from "./intentions.js";
import type { Knowledge } from "./knowledge.js";

const SIGHTINGS = "/sightings";
/** More than this, with no leader to take them, is a sensor gone wild. The oldest are kept. */
const MOST_UNFILED = 1000;

export class Percepts {
  private unfiled: Filing[];
  private serial: number;
  /** The reactions that fire once, and that this agent has already sounded. */
  private readonly fired = new Set<string>();
  /** The latest that has yet to be acknowledged. */
  private flush: [MessageOf<"flush">, Sender] | undefined;

  constructor(
    private readonly context: Context,
    private readonly link: Link,
    private readonly outbox: Outbox,
    private readonly views: Views,
    private readonly election: Election,
    private readonly knowledge: Knowledge,
    private readonly goals: Goals,
    private readonly intentions: Intentions,
  ) {
    const filed = context.recall("filed").at(-1)?.serial ?? 0;
    this.unfiled = context
      .recall("filing")
      .map(({ filing }) => filing)
      .filter(({ serial }) => serial > filed);
    this.serial = this.unfiled.at(-1)?.serial ?? filed;
    this.pursue();
  }

  /** Whether the ledger lacks a sighting of this agent's that a series may be waiting for. */
  get owesSighting(): boolean {
    return this.owedSinceMs < Infinity;
  }

  private get owedSinceMs(): number {
    return this.unfiled.find(({ event }) => recipeIndexOf(this.context.mission).counted.has(event))?.atMs ?? Infinity;
  }

  handleFlush(flush: MessageOf<"flush">, sender: Sender): void {
    this.flush = this.owedSinceMs <= flush.atMs ? [flush, sender] : undefined;
    if (this.flush || flush.id === undefined) return;
    this.link.acknowledge(sender, flush.id);
    // The series is waiting, so this acknowledgement waits for no ride.
    this.link.touch([sender.from]);
  }

  handleFiled({ serial }: MessageOf<"filed">): void {
    if ((this.unfiled[0]?.serial ?? Infinity) > serial) return;
    this.context.write({ kind: "filed", serial });
    this.unfiled = this.unfiled.filter((filing) => filing.serial > serial);
    this.pursue();
    this.intentions.releaseResults();
    if (this.flush) this.handleFlush(...this.flush);
  }

  onForgetting(): void {
    this.fired.clear();
  }

  perceive({ event, payload, occurrence, everyone = false }: Extract<Report, { kind: "percept" }>): void {
    const { context, knowledge, views, election } = this;
    const { events, counted } = recipeIndexOf(context.mission);
    const sighting = { event, atMs: context.nowMs, payload, occurrence };
    context.trace({ kind: "perceived", event, ...(payload && { payload }) });
    const first = (events.has(event) || (everyone && counted.has(event))) && !knowledge.events.has(event);
    if (first) knowledge.event(sighting);
    if (first && !everyone) this.tell(sighting);
    const fires = this.fire(event);
    // What everybody can see is for the leader to file. If each occurrence counts, so do those who may succeed it.
    const news = counted.has(event)
      ? !everyone || views.roster.voters.includes(context.self)
      : first && (!everyone || election.leading);
    if ((!news && fires.length === 0) || this.unfiled.length >= MOST_UNFILED) return;
    const filing = { ...sighting, serial: ++this.serial, everyone, fires };
    context.write({ kind: "filing", filing });
    this.unfiled.push(filing);
    this.pursue();
  }

  /** The quick way. The ledger is the sure one, and also reaches plans that this agent knows nothing of. */
  private tell(sighting: Sighting): void {
    const { context, link, views } = this;
    const dependents = [...this.intentions.all.values()].flatMap(({ plan }) => plan.dependentsOf(sighting.event));
    const to = new Set(context.mission.communication?.selective === false ? views.roster.members : dependents);
    to.delete(context.self);
    link.send([...to], { type: "event", sighting }, "report");
  }

  /** The reactions that the event would fire if it were perceived now, and the instance that each would be during. */
  dueReactions(event: string): Filing["fires"] {
    return this.context.mission.reactions.flatMap(({ when, during, do: action, each }, index) =>
      (when === event ? [...this.workingWithin(during)] : [])
        .filter((instance) => each || !this.fired.has(reactionPath(instance, event, action)))
        .map((instance): [number, string] => [index, instance]),
    );
  }

  private fire(event: string): Filing["fires"] {
    const fires = this.dueReactions(event);
    for (const [index, instance] of fires) {
      const { do: action, each } = this.context.mission.reactions[index]!;
      if (!each) this.fired.add(reactionPath(instance, event, action));
    }
    return fires;
  }

  /** The instances of an action that this agent is performing, or has a role in a running plan of. */
  private workingWithin(action: string): Set<string> {
    const { context, goals } = this;
    const plans = [...this.intentions.all.values()]
      .filter(({ plan, watches }) => watches && !this.intentions.stopped(plan.id))
      .filter(
        ({ plan }) =>
          plan.record.parent === undefined ||
          plan.partsOf(context.self).some((role) => crewOf(role).includes(context.self)),
      );
    const places = [...goals.attempts.keys(), ...plans.map(({ plan }) => plan.id)];
    return new Set(places.flatMap((place) => lineage(place).findLast((path) => actionOf(path) === action) ?? []));
  }

  /** One delivery holds them all, so that they are filed in order. */
  private pursue(): void {
    const { outbox } = this;
    if (this.unfiled.length === 0) return outbox.withdraw(SIGHTINGS);
    outbox.ask({
      topic: SIGHTINGS,
      slot: "",
      edition: this.serial,
      message: { type: "raise", filings: [...this.unfiled] },
    });
  }
}
