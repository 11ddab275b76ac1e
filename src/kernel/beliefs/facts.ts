/**
 * Beliefs about the world, each true, false or unknown. Who needs a fact and who provides it follow from the recipes.
 * A provider tells a needer unasked when that is worth a message. Otherwise the needer asks, and is kept told until it
 * says that it has no more need.
 */
import type { AgentName, Claim, Mission } from "../../model/mission.js";
import type { MessageOf } from "../../protocol/messages.js";
import type { Belief, PlanRecord } from "../../protocol/records.js";
import type { Views } from "../consensus/views.js";
import { type Context, obtain } from "../context.js";
import { planOf } from "../plan.js";
import { type RecipeIndex, recipeIndexOf } from "../recipe-index.js";
import type { Timer } from "../timers.js";
import type { Link } from "../transport/link.js";
import type { Outbox } from "../transport/outbox.js";

const FACTS = "/facts";
const USUAL_STAKES = 10;
/** A monitor may repeat its value many times a second. */
const REAFFIRM_MS = 1000;
/** An observer waits this long for the other observers' answers, and then goes by its own. */
const SECOND_OPINION_MS = 1000;

/** A teammate that cannot observe a fact is sure to miss a change in it, so its whole stakes weigh against the cost. */
export function worthTelling({ communication, facts }: Mission, fact: string): boolean {
  return communication?.selective === false || (facts?.get(fact)?.stakes ?? USUAL_STAKES) > (communication?.cost ?? 1);
}

interface Interest {
  /** The steps and plans that are waiting on the fact. */
  readonly owners: Set<string>;
  readonly serial: number;
  readonly asked: Set<AgentName>;
  /** Whether a teammate has given its value since it was asked. */
  confirmed: boolean;
  /** Runs while an observer waits for the others to answer. */
  secondOpinion?: Timer;
}

export class Facts {
  private readonly recipeIndex: RecipeIndex;
  /** Each fact's latest belief from each agent, so that one observer's loss does not take another's with it. */
  private readonly beliefs = new Map<string, Map<AgentName, Belief>>();
  /** The value that the trace last gave for each fact. */
  private readonly traced = new Map<string, boolean | undefined>();
  private readonly interests = new Map<string, Interest>();
  /** Who has asked to be kept told of each fact, or to be told no more, and with which serial. */
  private readonly watchers = new Map<string, Map<AgentName, { readonly on: boolean; readonly serial: number }>>();
  private lastSerial = -Infinity;

  constructor(
    private readonly context: Context,
    private readonly link: Link,
    private readonly outbox: Outbox,
    private readonly views: Views,
    private readonly onChanged: (fact: string) => void,
  ) {
    this.recipeIndex = recipeIndexOf(context.mission);
    for (const { fact, belief } of context.recall("belief")) this.remember(fact, belief);
    for (const fact of this.beliefs.keys()) this.traced.set(fact, this.value(fact));
    for (const { fact, agent, on, serial } of context.recall("watch")) this.watchersOf(fact).set(agent, { on, serial });
    context.soon(this.provideAll);
  }

  onPlanChanged(): void {
    if (this.beliefs.size > 0) this.context.soon(this.provideAll);
  }

  onRosterChanged(): void {
    for (const fact of new Set([...this.beliefs.keys(), ...this.interests.keys()])) this.announce(fact);
  }

  observe(fact: string, is: boolean | null): void {
    const { self: by, nowMs: atMs } = this.context;
    const own = this.own(fact);
    if (is === null ? !own || own.is === null : own?.is === is && this.stands(fact, own)) return;
    const stamp = Math.max(atMs, own ? own.stamp + 1e-3 : -Infinity);
    this.revise(fact, { is, atMs, by, stamp, observed: true });
  }

  /** A step's postconditions, which follow for whoever knows that it succeeded. */
  make(claims: readonly Claim[], atMs: number, by: AgentName): void {
    const stamp = by === this.context.self ? atMs : -Number.MAX_VALUE;
    for (const { fact, is } of claims) this.revise(fact, { is, atMs, by, stamp, observed: false });
  }

  /** When this agent came to believe as it does. */
  sinceMs(fact: string): number {
    return this.current(fact)?.atMs ?? -Infinity;
  }

  /**
   * Whether all the claims hold. Until `owner` is released, this agent sees to it that it hears of any change.
   * `plan` is where the need is written, which its providers can see for themselves if they are members.
   */
  judge(claims: readonly Claim[], owner: string, plan?: PlanRecord): boolean | undefined {
    const values = claims.map(({ fact, is }) => {
      const value = this.consult(fact, owner, plan);
      return value === undefined ? undefined : value === is;
    });
    return values.includes(false) ? false : values.includes(undefined) ? undefined : true;
  }

  /** Those that this agent does not now believe. */
  unmet(claims: readonly Claim[]): Claim[] {
    return claims.filter(({ fact, is }) => this.value(fact) !== is);
  }

  /** Whether a teammate has yet to answer a question about one of them. */
  awaits(claims: readonly Claim[]): boolean {
    return claims.some(
      ({ fact }) => this.interests.get(fact)?.confirmed === false && this.outbox.pending(FACTS, `interest ${fact}`),
    );
  }

  release(owner: string): void {
    for (const [fact, { owners, asked }] of this.interests) {
      if (!owners.delete(owner)) continue;
      // A plan whose record has changed is about to ask for the same things again.
      this.context.soon(() => {
        if (owners.size > 0 || this.interests.get(fact)?.owners !== owners) return;
        this.interests.delete(fact);
        this.express(fact, false, this.nextSerial(), [...asked]);
      });
    }
  }

  private value(fact: string): boolean | undefined {
    if (!this.beliefs.has(fact)) return this.context.mission.facts?.get(fact)?.initially;
    return this.current(fact)?.is ?? undefined;
  }

  /** The latest belief that still counts. What a lost robot last saw may have changed since, with nobody to say so. */
  private current(fact: string): Belief | undefined {
    let latest: Belief | undefined;
    for (const belief of this.beliefs.get(fact)?.values() ?? []) {
      if (belief.is === null || (belief.observed && !this.views.roster.has(belief.by))) continue;
      if (!latest || belief.atMs >= latest.atMs) latest = belief;
    }
    return latest;
  }

  /** Whether saying it again would add nothing. Another observer may have said otherwise, unheard by this one. */
  private stands(fact: string, own: Belief): boolean {
    return own === this.current(fact) && (!this.hasOtherObservers(fact) || this.context.nowMs - own.atMs < REAFFIRM_MS);
  }

  private hasOtherObservers(fact: string): boolean {
    return this.recipeIndex.observers.get(fact)?.some((agent) => agent !== this.context.self) ?? false;
  }

  private own(fact: string): Belief | undefined {
    return this.beliefs.get(fact)?.get(this.context.self);
  }

  private consult(fact: string, owner: string, plan: PlanRecord | undefined): boolean | undefined {
    const { self, spec } = this.context;
    const { roster } = this.views;
    const value = this.value(fact);
    // Only a recruit knows what it observes.
    const { recruits = [] } = roster.record;
    const providers = [
      ...new Set([
        ...(this.recipeIndex.observers.get(fact) ?? []),
        ...(this.recipeIndex.makers.get(fact) ?? []),
        ...recruits,
      ]),
    ].filter((agent) => agent !== self);
    const foreseen =
      plan && !plan.partial && (plan.parent === undefined || providers.every((agent) => plan.members.includes(agent)));
    const source = this.current(fact);
    const witnessed = source?.observed === true && source.by === self;
    // Nobody tells an observer unasked, so another may have a later observation.
    const informed = spec.observes?.has(fact)
      ? !source?.observed || (witnessed && !this.hasOtherObservers(fact))
      : foreseen && worthTelling(this.context.mission, fact);
    if (value === undefined ? providers.length === 0 && spec.observes?.has(fact) : informed || providers.length === 0)
      return value;
    const interest = obtain(this.interests, fact, () => ({
      owners: new Set<string>(),
      serial: this.nextSerial(),
      asked: new Set<AgentName>(),
      confirmed: false,
    }));
    interest.owners.add(owner);
    // With a provider lost, whoever it told may be the only one who knows.
    const present = value === undefined && providers.some((agent) => !roster.has(agent)) ? roster.members : providers;
    const fresh = present.filter((agent) => agent !== self && !interest.asked.has(agent));
    for (const agent of fresh) interest.asked.add(agent);
    if (fresh.length > 0) this.context.trace({ kind: "asked", fact, of: fresh });
    this.express(fact, true, interest.serial, fresh);
    if (interest.confirmed || !this.outbox.pending(FACTS, `interest ${fact}`)) return value;
    if (!witnessed) return undefined;
    if (!interest.secondOpinion) {
      interest.secondOpinion = this.context.timers.create(() => this.onChanged(fact));
      interest.secondOpinion.set(this.context.nowMs + SECOND_OPINION_MS);
    }
    return interest.secondOpinion.armed ? undefined : value;
  }

  private nextSerial(): number {
    return (this.lastSerial = Math.max(this.context.nowMs, this.lastSerial + 1e-3));
  }

  private express(fact: string, on: boolean, serial: number, to: readonly AgentName[]): void {
    const message = { type: "interest", fact, on, serial } as const;
    this.outbox.tell(to, {
      topic: FACTS,
      slot: `interest ${fact}`,
      edition: serial,
      message,
      purpose: on ? "report" : "link",
    });
  }

  handleInterest({ fact, on, serial }: MessageOf<"interest">, agent: AgentName): void {
    const { context } = this;
    const fresh = serial > (this.watchersOf(fact).get(agent)?.serial ?? -Infinity);
    if (fresh) {
      context.write({ kind: "watch", fact, agent, on, serial });
      this.watchersOf(fact).set(agent, { on, serial });
      if (on && context.spec.observes?.has(fact)) context.trace({ kind: "watching", fact, for: agent });
    }
    const belief = on ? (this.current(fact) ?? this.own(fact)) : undefined;
    this.link.send([agent], { type: "belief", fact, belief, answers: serial }, belief && fresh ? "report" : "link");
    // The answer may be lost while a later change is not, or the other way round.
    if (on && fresh) this.provide(fact, [agent], "link");
  }

  handleBelief({ fact, belief, answers }: MessageOf<"belief">, from: AgentName): void {
    const interest = this.interests.get(fact);
    if (answers !== undefined && (!interest || interest.serial === answers))
      this.outbox.answered(FACTS, `interest ${fact}`, from);
    if (interest && interest.serial === answers && belief?.observed && belief.by === from && belief.is !== null)
      interest.confirmed = true;
    if (!(belief && this.revise(fact, belief, from)) && interest) this.onChanged(fact);
  }

  private revise(fact: string, belief: Belief, from?: AgentName): boolean {
    const others = [...(this.beliefs.get(fact)?.values() ?? [])].filter(({ by }) => by !== belief.by);
    const known = this.beliefs.get(fact)?.get(belief.by);
    const stamped = known && Math.min(known.stamp, belief.stamp) > -Number.MAX_VALUE;
    if (known && (stamped ? belief.stamp <= known.stamp : belief.atMs < known.atMs)) return false;
    if (!belief.observed && others.some(({ is, atMs }) => is !== null && atMs > belief.atMs)) return false;
    if (!this.traced.has(fact)) this.traced.set(fact, this.value(fact));
    // An observer goes on watching, but what a step made so is over for good once there is a later belief.
    for (const other of belief.is === null ? [] : others)
      if (!other.observed && other.is !== null && other.atMs <= belief.atMs) this.keep(fact, { ...other, is: null });
    this.keep(fact, belief);
    this.announce(fact, from);
    this.provide(fact);
    return true;
  }

  private keep(fact: string, belief: Belief): void {
    this.context.write({ kind: "belief", fact, belief });
    this.remember(fact, belief);
  }

  private remember(fact: string, belief: Belief): void {
    const sources = obtain(this.beliefs, fact, () => new Map());
    // Of two at one instant the later to come counts, so the order of the map matters.
    sources.delete(belief.by);
    sources.set(belief.by, belief);
  }

  private announce(fact: string, from?: AgentName): void {
    const is = this.value(fact);
    if (this.traced.has(fact) && this.traced.get(fact) !== is) {
      this.traced.set(fact, is);
      this.context.trace({ kind: "believed", fact, is: is ?? null, from });
    }
    this.onChanged(fact);
  }

  private readonly provideAll = (): void => [...this.beliefs.keys()].forEach((fact) => this.provide(fact));

  private provide(fact: string, to?: readonly AgentName[], purpose: "report" | "link" = "report"): void {
    const belief = this.own(fact);
    if (!belief || (belief.is === null && !belief.observed)) return;
    const message = { type: "belief", fact, belief } as const;
    this.outbox.tell(to ?? this.needers(fact, belief), {
      topic: FACTS,
      slot: `belief ${fact}`,
      edition: belief.stamp,
      message,
      purpose,
    });
  }

  private needers(fact: string, { observed }: Belief): AgentName[] {
    const { mission, self } = this.context;
    if (mission.communication?.selective === false) return this.views.roster.everyone.filter((agent) => agent !== self);
    const plans = worthTelling(mission, fact) ? [...this.views.plans.values()].filter(({ end }) => !end) : [];
    const foreseen = plans.flatMap((record) => planOf(mission, record)?.dependentsOf(fact) ?? []);
    const blind = foreseen.filter((agent) => !observed || !this.recipeIndex.observers.get(fact)?.includes(agent));
    const asking = [...this.watchersOf(fact)].filter(([, { on }]) => on).map(([agent]) => agent);
    return [...new Set([...blind, ...asking])].filter((agent) => agent !== self);
  }

  private watchersOf(fact: string): Map<AgentName, { readonly on: boolean; readonly serial: number }> {
    return obtain(this.watchers, fact, () => new Map());
  }
}
