/**
 * The mission's leader keeps what has been seen. Sightings merge here, so that one thing starts one piece of work, and
 * an event stays true and reaches its dependents whoever is lost.
 */
import type { AgentName } from "../../language/model.js";
import type { Value } from "../../language/value.js";
import type { Filing } from "../../protocol/messages.js";
import { actionOf, instanceName, isReaction, parentPath, reactionPath } from "../../protocol/paths.js";
import type { PlanRecord, Sighting } from "../../protocol/records.js";
import { distanceM, sitesIn, valueIn } from "../allocate/sites.js";
import { recipeIndexOf } from "../recipe-index.js";
import type { PlanBook } from "../establish/plan-book.js";
import type { LeaderState } from "../membership.js";
import { LEADER_TOPIC } from "../consensus/leader-term.js";
import { planOf } from "../plan.js";
import type { SeriesBook } from "./series-book.js";

/** Beyond this, the oldest things that only a merge could need are forgotten. */
const MOST_THINGS = 5000;

/** Numbers are measurements, which differ from one look to the next, and do not tell two things apart. */
function sameThing({ payload: a = {} }: Sighting, { payload: b = {} }: Sighting, withinM: number | undefined): boolean {
  const alike = (ours: Value, theirs: Value | undefined): boolean => {
    const [here, there] = [sitesIn(ours)[0], sitesIn(theirs)[0]];
    if (withinM !== undefined && here && there) return distanceM(here, there) <= withinM;
    return (withinM !== undefined && typeof ours === "number") || JSON.stringify(ours) === JSON.stringify(theirs);
  };
  return Object.keys(a).length > 0 && Object.entries(a).every(([field, value]) => alike(value, valueIn(b, field)));
}

export class Registry {
  private readonly unanswered = new Set<AgentName>();

  /** `known` is what this agent has seen itself, which the last leader may not have. */
  constructor(
    private readonly leaderState: LeaderState,
    private readonly book: PlanBook,
    private readonly series: SeriesBook,
    known: Iterable<Sighting>,
  ) {
    const { leaderTerm, ledger } = leaderState;
    leaderTerm.on("raise", ({ filings }, { from }) => {
      for (const filing of filings) this.file(filing, from);
      this.unanswered.add(from);
      this.answer();
    });
    let fresh = true;
    leaderTerm.listen(ledger.committed, (records) => {
      const everything = fresh || records.some(({ kind }) => kind === "board");
      fresh = false;
      this.answer();
      this.tell(
        everything
          ? [...(ledger.committedState?.plans.values() ?? [])]
          : records.filter((record) => record.kind === "plan"),
      );
    });
    for (const sighting of known) {
      if (!ledger.replica.board.counts.some(([event]) => event === sighting.event))
        this.enter(sighting, leaderTerm.context.self, true);
    }
  }

  private file({ serial, everyone, fires, ...sighting }: Filing, from: AgentName): void {
    const { ledger, leaderTerm } = this.leaderState;
    const serials = new Map(ledger.replica.board.serials);
    if (serial <= (serials.get(from) ?? 0)) return;
    const { thing, merged } = this.enter(sighting, from, !everyone || from === leaderTerm.context.self);
    ledger.put({ ...ledger.replica.board, serials: [...serials.set(from, serial)] });
    for (const [index, during] of fires) {
      const reaction = leaderTerm.context.mission.reactions[index];
      if (!reaction || (reaction.each && merged && !everyone)) continue;
      const id = reactionPath(
        during,
        reaction.each ? instanceName(sighting.event, thing) : sighting.event,
        reaction.do,
      );
      const record = this.book.blank(id, from, reaction.priority);
      const parent = this.book.open(record.parent);
      if (this.book.get(id) || !parent || parent.ending || (!sighting.payload && this.underWay(record))) continue;
      this.book.put({ ...record, args: sighting.payload ?? {} });
      ledger.announce({ kind: "reacted", action: reaction.do, plan: id, event: sighting.event, during });
    }
  }

  /** With no payload to tell them apart, what is seen while a reaction is dealing with it is the same thing. */
  private underWay({ id, parent = "" }: PlanRecord): boolean {
    const same = (other: string): boolean =>
      isReaction(other) && parentPath(other) === parentPath(id) && actionOf(other) === actionOf(id);
    return this.book.childrenOf(parent).some((other) => !other.end && same(other.id));
  }

  /** A sighting that is not `distinct` is a second-hand one of the latest thing. */
  private enter(sighting: Sighting, by: AgentName, distinct: boolean): { thing: number; merged: boolean } {
    const { ledger, leaderTerm } = this.leaderState;
    const { mission } = leaderTerm.context;
    const { board } = ledger.replica;
    const { event, payload } = sighting;
    const counts = new Map(board.counts);
    const count = counts.get(event) ?? 0;
    const counted = recipeIndexOf(mission).counted.has(event);
    const recurrent = counted || mission.reactions.some(({ when, each }) => each && when === event);
    const twin = board.things.find(
      (thing) => thing.event === event && sameThing(sighting, thing, mission.sameWithinM?.get(event)),
    );
    const merged = count > 0 && (twin !== undefined || !distinct || !recurrent);
    const thing = twin?.thing ?? (merged ? count : count + 1);
    if (recurrent && distinct) ledger.announce({ kind: "sighted", event, thing, merged, by, payload });
    if (merged) return { thing, merged };
    const things = count === 0 || counted || payload ? [...board.things, { ...sighting, thing }] : board.things;
    const oldest = things.length > MOST_THINGS ? things.findIndex((each) => each.thing > 1) : -1;
    ledger.put({
      ...board,
      things: oldest < 0 ? things : things.toSpliced(oldest, 1),
      counts: [...counts.set(event, thing)],
    });
    if (counted) this.series.sight(sighting);
    return { thing, merged };
  }

  private answer(): void {
    const { ledger, leaderTerm } = this.leaderState;
    const { board } = ledger.replica;
    if (this.unanswered.size === 0 || board.version > ledger.commitIndex) return;
    const serials = new Map(board.serials);
    for (const agent of this.unanswered)
      leaderTerm.link.send([agent], { type: "filed", serial: serials.get(agent) ?? 0 }, "link");
    this.unanswered.clear();
  }

  private tell(records: readonly PlanRecord[]): void {
    const { ledger, leaderTerm } = this.leaderState;
    for (const { thing, ...sighting } of ledger.committedState?.board.things ?? []) {
      if (thing !== 1) continue;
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
