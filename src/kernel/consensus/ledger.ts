/** The leader's side of the ledger: what it writes in one input is one entry, committed once a quorum has it. */
import type { AgentName } from "../../model/mission.js";
import { deltaOf, isDelta, lengthOf } from "../../protocol/deltas.js";
import type { MessageOf } from "../../protocol/messages.js";
import { keyOf, type LedgerRecord, type PlanRecord } from "../../protocol/records.js";
import type { Decision } from "../../protocol/trace.js";
import { invariant, obtain } from "../context.js";
import type { Effect } from "../io.js";
import type { Timer } from "../timers.js";
import type { Election } from "./election.js";
import type { LeaderTerm } from "./leader-term.js";
import type { Replica } from "./replica.js";
import type { ReplicatedState } from "./replicated-state.js";
import type { Roster } from "./roster.js";

/** Neighbours' heartbeats usually keep the backing fresher than this. When they do not, all voters are asked. */
const STALE_BACKING_MS = 1200;
const POLL_MS = 150;
/** A voter that is further behind than this is sent the whole ledger. */
const ENTRIES_KEPT = 256;
/** An append repeats all that a voter has not confirmed, but only this often in a row, or a burst would be quadratic. */
const MOST_UNANSWERED = 8;
/** Nor are more roles, results and the like than this repeated before the voter has had time to answer. */
const MOST_ITEMS_REPEATED = 100;

interface LogEntry {
  readonly index: number;
  readonly records: Map<string, LedgerRecord>;
  /** What each record was before this entry. Only while it is open. */
  readonly bases: Map<string, LedgerRecord | undefined>;
  /** The records as they are sent and journaled: as deltas, where that saves anything. */
  readonly changes: LedgerRecord[];
  readonly announcements: Effect[];
}

interface LedgerListener {
  onCommitted(records: readonly LedgerRecord[]): void;
  onBacked(): void;
}

export class Ledger {
  /** What no later leader can undo. Absent until this term has committed something. */
  committedState: ReplicatedState | undefined;
  commitIndex = 0;
  /** The latest time at which a quorum is known to have followed this leader. */
  backedMs = -Infinity;
  private readonly inherited: ReplicatedState;
  private open: LogEntry | undefined;
  private log: LogEntry[] = [];
  private readonly matchIndex = new Map<AgentName, number>();
  /** How many appends each voter has been sent since it last answered, or was last given up waiting for. */
  private readonly unanswered = new Map<AgentName, number>();
  /** Voters that were passed over, because an earlier append was still on its way to them. */
  private readonly deferred = new Set<AgentName>();
  private readonly echoes = new Map<AgentName, number>();
  private tries = 0;
  private readonly retryTimer: Timer;
  private readonly pollTimer: Timer;
  private readonly sealSoon: () => void;
  private readonly replicateSoon: () => void;

  constructor(
    private readonly leaderTerm: LeaderTerm,
    /** With everything written so far, committed or not. */
    readonly replica: Replica,
    private readonly election: Election,
    private readonly listener: LedgerListener,
  ) {
    this.inherited = replica.copy();
    this.retryTimer = leaderTerm.timer(() => this.catchUp());
    this.pollTimer = leaderTerm.timer(() => this.poll());
    this.pollTimer.set(leaderTerm.beganMs + STALE_BACKING_MS);
    this.sealSoon = leaderTerm.coalesce(() => this.seal());
    this.replicateSoon = leaderTerm.coalesce(() => this.replicate());
    // Committing an entry of its own term is what commits the inherited ones.
    this.entry();
    if (this.roster.record.run === 0) this.put({ ...this.roster.record, run: leaderTerm.link.identity.newRun() });
  }

  get roster(): Roster {
    return this.replica.roster;
  }

  get plans(): ReadonlyMap<string, PlanRecord> {
    return this.replica.plans;
  }

  /** The version that a record written now will have. */
  get version(): number {
    return this.replica.index + 1;
  }

  get settled(): boolean {
    return !this.open && this.commitIndex === this.replica.index;
  }

  /** Whether this agent is a quorum by itself, so that nobody else could ever give it up. */
  get soleQuorum(): boolean {
    return this.replica.mayCommit((voter) => voter === this.leaderTerm.context.self);
  }

  put<Kind extends LedgerRecord>(record: Kind): Kind {
    const versioned = { ...record, version: this.version };
    const [{ records, bases }, key] = [this.entry(), keyOf(record)];
    if (!bases.has(key)) bases.set(key, this.replica.copyOf(record));
    records.set(key, versioned);
    this.replica.keep(versioned);
    return versioned;
  }

  /** Says so in the trace once what has been written so far is committed. */
  announce(decision: Decision): void {
    this.emitOnCommit({ kind: "trace", decision });
  }

  emitOnCommit(effect: Effect): void {
    this.entry().announcements.push(effect);
  }

  handleAppended({ term, index, echo }: MessageOf<"appended">, from: AgentName): void {
    if (this.election.overtaken(term) || term < this.leaderTerm.term) return;
    this.matchIndex.set(from, Math.max(index, this.matchIndex.get(from) ?? 0));
    this.unanswered.delete(from);
    if (this.deferred.delete(from)) this.replicateSoon();
    this.back(from, echo);
    this.commit();
  }

  onPlansDropped(ids: readonly string[]): void {
    for (const id of ids) this.inherited.plans.delete(id);
  }

  /** The replica already holds what the open entry says, so the journal must too. */
  end(): void {
    this.store();
  }

  private entry(): LogEntry {
    this.sealSoon();
    return (this.open ??= {
      index: this.version,
      records: new Map(),
      bases: new Map(),
      changes: [],
      announcements: [],
    });
  }

  private store(): void {
    if (!this.open) return;
    const { index, records, bases, changes } = this.open;
    for (const [key, record] of records) changes.push(deltaOf(record, bases.get(key)));
    bases.clear();
    this.replica.write(this.leaderTerm.term, index, false, [...records.values()], changes);
    this.log.push(this.open);
    this.open = undefined;
  }

  private seal(): void {
    const { self, nowMs } = this.leaderTerm.context;
    this.store();
    this.matchIndex.set(self, this.replica.index);
    this.tries = 0;
    this.back(self, nowMs);
    // Another entry often follows within this input, and one append then carries both.
    this.replicateSoon();
    this.commit();
  }

  private catchUp(evenIfCurrent = false): void {
    this.unanswered.clear();
    this.replicate(evenIfCurrent);
  }

  private replicate(evenIfCurrent = false): void {
    const { context, link, outbox, term } = this.leaderTerm;
    if (this.open) return;
    const { index } = this.replica;
    const oldest = this.log[0]?.index ?? index + 1;
    const byBase = new Map<number, AgentName[]>();
    const busy: AgentName[] = [];
    const { voters } = this.roster;
    // A long append waits for those who are about to answer the last, so that all can share one multicast.
    const gathering = voters.some((voter) => link.carries(voter, "append") && link.responsive(voter));
    for (const voter of voters) {
      const stored = this.matchIndex.get(voter) ?? 0;
      if (voter === context.self || (stored === index && !evenIfCurrent)) continue;
      if (link.carries(voter, "append") || (gathering && this.itemsAfter(stored) > MOST_ITEMS_REPEATED)) {
        this.deferred.add(voter);
        busy.push(voter);
        continue;
      }
      const unanswered = this.unanswered.get(voter) ?? 0;
      this.unanswered.set(voter, unanswered + 1);
      const burst = unanswered >= MOST_UNANSWERED || (unanswered > 0 && this.itemsAfter(stored) > MOST_ITEMS_REPEATED);
      const base = burst ? index - 1 : stored;
      obtain(byBase, base + 1 < oldest ? 0 : base, () => []).push(voter);
    }
    for (const [base, to] of byBase) {
      const records = base === 0 ? this.replica.all() : changesOf(this.log.filter((entry) => entry.index > base));
      link.send(to, { type: "append", term, base, index, records }, "link");
    }
    // An append that adds nothing is urgent, so a slow link does not cost the leader its backing.
    if (evenIfCurrent) return link.send(busy, { type: "append", term, base: index, index, records: [] }, "link");
    this.retryTimer.set(byBase.size + busy.length > 0 ? context.nowMs + outbox.retryMs(this.tries++) : Infinity);
  }

  private itemsAfter(index: number): number {
    const changes = this.log.flatMap((entry) => (entry.index > index ? entry.changes : []));
    return changes.reduce((items, change) => items + lengthOf(change), 0);
  }

  private commit(): void {
    const index = this.reach(this.matchIndex);

    const entries = this.log.filter((entry) => entry.index > this.commitIndex && entry.index <= index);
    if (entries.length === 0) return;
    invariant(this.election.leading && this.election.term === this.leaderTerm.term, "a past leader commits");
    const committedState = (this.committedState ??= this.inherited);
    const records = latestOf(entries);
    this.commitIndex = index;
    for (const record of records) committedState.keep(record);
    this.leaderTerm.link.identity.join(committedState.roster.record.run);
    const needed = Math.max(
      Math.min(...this.roster.voters.map((voter) => this.matchIndex.get(voter) ?? 0)),
      index - ENTRIES_KEPT,
    );
    this.log = this.log.filter((entry) => entry.index > Math.min(needed, index));
    for (const effect of entries.flatMap((entry) => entry.announcements)) this.leaderTerm.context.emit(effect);
    this.listener.onCommitted(records);
  }

  /** The greatest value that a quorum of the voters has reached. */
  private reach(values: ReadonlyMap<AgentName, number>): number {
    let best = -Infinity;
    for (const value of values.values())
      if (value > best && this.replica.mayCommit((voter) => (values.get(voter) ?? -Infinity) >= value)) best = value;
    return best;
  }

  back(voter: AgentName, stamp: number): void {
    const { self, nowMs } = this.leaderTerm.context;
    if (stamp > nowMs) return;
    this.echoes.set(voter, Math.max(stamp, this.echoes.get(voter) ?? -Infinity)).set(self, nowMs);
    const backedMs = this.reach(this.echoes);
    if (backedMs <= this.backedMs) return;
    this.backedMs = backedMs;
    this.pollTimer.set(
      Math.max(backedMs + STALE_BACKING_MS + this.leaderTerm.link.quality.roundTripMs, nowMs + POLL_MS),
    );
    this.listener.onBacked();
  }

  private poll(): void {
    const { self, nowMs } = this.leaderTerm.context;
    if (this.soleQuorum) return this.back(self, nowMs);
    if (nowMs > Math.max(this.backedMs, this.leaderTerm.beganMs) + this.roster.record.leaseMs)
      return this.election.stepDown();
    this.catchUp(true);
    this.pollTimer.set(nowMs + POLL_MS);
  }
}

/** In order for each record, from its last version that is whole. */
function changesOf(entries: readonly LogEntry[]): LedgerRecord[] {
  const chains = new Map<string, LedgerRecord[]>();
  for (const change of entries.flatMap(({ changes }) => changes)) {
    if (isDelta(change)) obtain(chains, keyOf(change), () => []).push(change);
    else chains.set(keyOf(change), [change]);
  }
  return [...chains.values()].flat();
}

const latestOf = (entries: readonly LogEntry[]): LedgerRecord[] => [
  ...new Map(entries.flatMap((entry) => [...entry.records])).values(),
];
