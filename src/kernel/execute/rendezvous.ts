/**
 * Starts a crew together. Each member, in name order, keeps its body free and passes the word on, and the last tells
 * them all to go. Taking bodies in one order is what keeps two crews from waiting for each other.
 */
import type { AgentName } from "../../model/mission.js";
import { stepPath } from "../../protocol/paths.js";
import { isTogether } from "../clauses/series.js";
import { compareNames, type Context } from "../context.js";
import type { Plan } from "../plan.js";
import type { Outbox } from "../transport/outbox.js";
import type { Duty, Passage } from "./intention.js";
import type { Intentions } from "./intentions.js";
import type { Knowledge } from "./knowledge.js";

interface Cast {
  readonly agents: readonly AgentName[];
  readonly place: number;
  /** The word that says that so many members are ready. Words are kept and sent as whistles. */
  word(ready: number): string;
}

export class Rendezvous {
  constructor(
    private readonly context: Context,
    private readonly outbox: Outbox,
    private readonly knowledge: Knowledge,
    private readonly intentions: Intentions,
    /** A crew may have become ready. */
    private readonly onChanged: () => void,
  ) {}

  /** There is news of this plan. A member whose part is over needs no body, and only passes the word on. */
  relay(id: string | undefined): void {
    const { knowledge, context } = this;
    const plan = this.intentions.all.get(id ?? "")?.plan;
    const cast = plan && this.castOf(plan);
    if (!plan || !cast) return;
    if (plan.heldBy(context.self).every(({ name }) => knowledge.outcome(plan, name)) || this.ready(cast))
      this.announce(plan, cast);
    this.onChanged();
  }

  pass({ intention: { plan } }: Duty): Passage {
    if (!isTogether(plan.series)) return "open";
    const cast = this.castOf(plan);
    if (!cast || !this.announce(plan, cast)) return "shut";
    return this.ready(cast, cast.agents.length) ? "open" : "asking";
  }

  /** Whether the step may go on: a crew that has lost a member waits for the next to be ready. */
  intact({ intention: { plan } }: Duty): boolean {
    const cast = this.castOf(plan);
    return !isTogether(plan.series) || (cast !== undefined && this.ready(cast, cast.agents.length));
  }

  /** Whether this agent has given its word to be free for the step. */
  promised({ intention: { plan } }: Duty): boolean {
    const cast = this.castOf(plan);
    return cast !== undefined && this.ready(cast);
  }

  /** Whether so many members are known to be ready: by default, those up to this agent. */
  private ready(cast: Cast, members = cast.place + 1): boolean {
    return this.knowledge.whistles.has(cast.word(members));
  }

  private castOf(plan: Plan): Cast | undefined {
    const { roles } = plan.record;
    if (!isTogether(plan.series) || roles.some(({ state }) => state === "fenced" || state === "vacant"))
      return undefined;
    const agents = roles
      .flatMap(({ state, holder }) => (state === "held" && holder !== undefined ? holder : []))
      .sort(compareNames);
    const place = agents.indexOf(this.context.self);
    const tenure = Math.max(...roles.map((role) => role.tenure));
    return place < 0 ? undefined : { agents, place, word: (ready) => stepPath(plan.id, `~${tenure}~${ready}`) };
  }

  /** False while those before this agent are not ready. */
  private announce(plan: Plan, cast: Cast): boolean {
    const { knowledge, outbox, context } = this;
    const { agents, place } = cast;
    if (place > 0 && !this.ready(cast, place)) return false;
    const word = cast.word(place + 1);
    const to = place + 1 < agents.length ? agents.slice(place + 1, place + 2) : agents.slice(0, place);
    const message = { type: "whistle", plan: word, atMs: context.nowMs } as const;
    outbox.tell(to, { topic: plan.id, slot: "ready", edition: word, message });
    knowledge.whistle(word, { atMs: context.nowMs });
    return true;
  }
}
