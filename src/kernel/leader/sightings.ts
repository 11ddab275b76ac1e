/**
 * The mission's leader keeps what has been seen. Sightings merge here, so that one thing starts one piece of work, and
 * an event stays true and reaches its dependents whoever is lost.
 */
import type { AgentName } from "../../model/mission.js";
import type { Filing, MessageOf } from "../../protocol/messages.js";
import { actionOf, instanceName, isReaction, parentPath, reactionPath } from "../../protocol/paths.js";
import type { LedgerRecord, PlanRecord, Sighting } from "../../protocol/records.js";
import { LEADER_TOPIC, type LeaderTerm } from "../consensus/leader-term.js";
import type { Ledger } from "../consensus/ledger.js";
import { REMEMBERED_MS } from "../consensus/replicated-state.js";
import { CLOCK_MARGIN } from "../context.js";
import { planOf } from "../plan.js";
import { recipeIndexOf } from "../recipe-index.js";
import type { PlanStore } from "./plan-store.js";
import type { SeriesManager } from "./series-manager.js";
import { type Thing, SightingIndex } from "./sighting-index.js";

/** Beyond this, the oldest things that only a merge could need are forgotten. */
const MOST_THINGS = 5000;

/** Equal events that different agents perceive this close together are one occurrence. */
const AT_ONCE_MS = 1000;

export class Sightings {
  private readonly unanswered = new Set<AgentName>();
  private readonly things: SightingIndex;
  /** Each event's first sighting, as far as that is committed. Absent until this term has committed anything. */
  private firsts: Thing[] | undefined;

  constructor(
    private readonly leaderTerm: LeaderTerm,
    private readonly ledger: Ledger,
    private readonly store: PlanStore,
    private readonly series: SeriesManager,
  ) {
    this.things = new SightingIndex(ledger.replica.board.things, leaderTerm.context.mission.sameWithinM);
  }

  handleRaise({ filings }: MessageOf<"raise">, from: AgentName): void {
    for (const filing of filings) this.file(filing, from);
    this.unanswered.add(from);
    this.answer();
  }

  onCommitted(records: readonly LedgerRecord[]): void {
    const { counts = [], things = [] } = this.ledger.committedState?.board ?? {};
    const everything = this.firsts?.length !== counts.length;
    if (everything) this.firsts = things.filter(({ thing }) => thing === 1);
    this.answer();
    this.tell(
      everything
        ? [...(this.ledger.committedState?.plans.values() ?? [])]
        : records.filter((record) => record.kind === "plan"),
    );
  }

  /** `known` is what this agent has seen itself, which the last leader may not have. */
  begin(known: Iterable<Sighting>): void {
    const { ledger } = this;
    for (const sighting of known) {
      if (!ledger.replica.board.counts.some(([event]) => event === sighting.event))
        this.enter(sighting, undefined, false);
    }
  }

  private file({ serial, everyone, fires, ...sighting }: Filing, from: AgentName): void {
    const { ledger, leaderTerm } = this;
    const serials = new Map(ledger.replica.board.serials);
    if (serial <= (serials.get(from) ?? 0)) return;
    const { thing, stale } = this.enter(sighting, from, everyone);
    ledger.put({ ...ledger.replica.board, serials: [...serials.set(from, serial)] });
    for (const [index, during] of fires) {
      const reaction = leaderTerm.context.mission.reactions[index];
      if (!reaction || (reaction.each && stale)) continue;
      const id = reactionPath(
        during,
        reaction.each ? instanceName(sighting.event, thing) : sighting.event,
        reaction.do,
      );
      const record = this.store.blank(id, from, reaction.priority);
      const parent = this.store.open(record.parent);
      if (this.store.get(id) || !parent || parent.ending || (!sighting.payload && this.underWay(record))) continue;
      this.store.put({ ...record, args: sighting.payload ?? {} });
      ledger.announce({ kind: "reacted", action: reaction.do, plan: id, event: sighting.event, during });
    }
  }

  /** With no payload to tell them apart, what is seen while a reaction is dealing with it is the same thing. */
  private underWay({ id, parent = "" }: PlanRecord): boolean {
    const same = (other: string): boolean =>
      isReaction(other) && parentPath(other) === parentPath(id) && actionOf(other) === actionOf(id);
    return this.store.childrenOf(parent).some((other) => !other.end && same(other.id));
  }

  /** Gives the thing's number, and whether the time to react to it is past. With no `by`, its perceiver is not known. */
  private enter(sighting: Sighting, by: AgentName | undefined, everyone: boolean): { thing: number; stale: boolean } {
    const { ledger, leaderTerm } = this;
    const { mission, self, nowMs } = leaderTerm.context;
    const { board } = ledger.replica;
    const { event, payload } = sighting;
    const counts = new Map(board.counts);
    const count = counts.get(event) ?? 0;
    const counted = recipeIndexOf(mission).counted.has(event);
    const recurrent = counted || mission.reactions.some(({ when, each }) => each && when === event);
    if (count > 0 && !recurrent) return { thing: count, stale: false };
    const withinM = payload && mission.sameWithinM?.get(event);
    const twin = this.twinOf(sighting, withinM, everyone ? undefined : by);
    const thing = twin?.thing ?? count + 1;
    if (recurrent && !(twin && everyone && by !== self))
      ledger.announce({ kind: "sighted", event, thing, merged: twin !== undefined, by: by ?? self, payload });
    const perceivers = withinM === undefined && by !== undefined && !everyone ? [by] : undefined;
    if (twin) {
      const seen = perceivers && { ...twin, by: [...new Set([...(twin.by ?? []), ...perceivers])] };
      if (seen) {
        this.things.set(seen);
        ledger.put({ ...board, things: board.things.with(board.things.lastIndexOf(twin), seen) });
      }
      // The first to file an occurrence may not be one whose work it interrupts. A reaction that is remembered fires once.
      return { thing, stale: (withinM !== undefined && !everyone) || nowMs - twin.atMs >= REMEMBERED_MS };
    }
    const found = { ...sighting, thing, by: perceivers };
    const things = board.things.concat(found);
    const oldest = things.length > MOST_THINGS ? things.findIndex((each) => each.thing > 1) : -1;
    this.things.set(found);
    for (const forgotten of oldest < 0 ? [] : things.splice(oldest, 1)) this.things.delete(forgotten);
    ledger.put({ ...board, things, counts: [...counts.set(event, thing)] });
    this.series.sight(found);
    return { thing, stale: false };
  }

  /** The thing that this is another sighting of: by its source's number, by `SAME WITHIN`, or as another agent's. */
  private twinOf(sighting: Sighting, withinM: number | undefined, by: AgentName | undefined): Thing | undefined {
    const { leaderTerm } = this;
    const numbered = this.things.numbered(sighting);
    if (numbered) return numbered;
    if (withinM !== undefined) return this.things.near(sighting, withinM);
    if (by === undefined) return undefined;
    const driftMs = (leaderTerm.context.nowMs - sighting.atMs) * (CLOCK_MARGIN - 1);
    const windowMs = AT_ONCE_MS + leaderTerm.link.quality.roundTripMs + driftMs;
    return this.things.simultaneous(sighting, windowMs, (thing) => !thing.by?.includes(by));
  }

  private answer(): void {
    const { ledger, leaderTerm } = this;
    const { board } = ledger.replica;
    if (this.unanswered.size === 0 || board.version > ledger.commitIndex) return;
    const serials = new Map(board.serials);
    for (const agent of this.unanswered)
      leaderTerm.link.send([agent], { type: "filed", serial: serials.get(agent) ?? 0 }, "link");
    this.unanswered.clear();
  }

  private tell(records: readonly PlanRecord[]): void {
    const { leaderTerm } = this;
    for (const { event, atMs, payload, occurrence } of this.firsts ?? []) {
      const sighting = { event, atMs, payload, occurrence };
      const to = records.flatMap((record) =>
        record.end ? [] : (planOf(leaderTerm.context.mission, record)?.dependentsOf(sighting.event) ?? []),
      );
      if (to.length === 0) continue;
      leaderTerm.outbox.tell([...new Set(to)], {
        topic: LEADER_TOPIC,
        slot: `event ${sighting.event}`,
        message: { type: "event", sighting },
        purpose: "link",
      });
    }
  }
}
