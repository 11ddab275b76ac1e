/**
 * Who leads the mission. This is Raft's election, except that a candidate votes for itself last: one that is cut off
 * never raises its term, and so does not depose a good leader when it comes back. The rules are E1 to E5 in
 * docs/protocol.md.
 */
import type { AgentName } from "../../model/mission.js";
import type { MessageOf } from "../../protocol/messages.js";
import { digest } from "../../protocol/digest.js";
import type { LedgerRecord } from "../../protocol/records.js";
import { compareNames, invariant, type Context } from "../context.js";
import { randomSource } from "../random.js";
import type { Timer } from "../timers.js";
import type { Link } from "../transport/link.js";
import type { Outbox } from "../transport/outbox.js";
import { hasQuorum } from "./quorum.js";
import type { Recovery, VoteRecords } from "./recovery.js";
import type { Replica } from "./replica.js";
import type { Roster } from "./roster.js";

/** How long a leader may go without showing that a quorum backs it, when its neighbours cannot both be asked. */
const QUIET_MS = 3000;

interface ElectionListener {
  isSuspected(leader: AgentName, roster: Roster): boolean;
  onLeaderChanged(): void;
}

interface Candidacy {
  readonly term: number;
  readonly votes: Set<AgentName>;
  /** Present in a forced election: the records that each vote has brought. */
  readonly told: Map<AgentName, readonly LedgerRecord[]> | undefined;
  /** In a forced election that has all its votes, when the leases of earlier terms will have ended. */
  clearMs: number | undefined;
  tries: number;
}

export class Election {
  term = 1;
  /** Absent until the leader of this term has been heard. */
  leader: AgentName | undefined;
  votedFor: AgentName | undefined;
  lastLeader: AgentName;
  /** When the leader was last known to be backed by a quorum. */
  backedMs: number;
  private candidacy: Candidacy | undefined;
  private highestTerm = 1;
  /** When the leader was first found wanting, if it still is. */
  private suspectedMs: number | undefined;
  /** A vote that was just given, or lost, has until then to bear fruit. */
  private backoffMs = -Infinity;
  /** A forced election may wait long for its last vote, so nobody stands against a candidate that is still asking. */
  private deferMs = -Infinity;
  private readonly timer: Timer;

  constructor(
    private readonly context: Context,
    private readonly link: Link,
    private readonly outbox: Outbox,
    private readonly replica: Replica,
    private readonly recovery: Recovery,
    private readonly lost: ReadonlySet<AgentName>,
    private readonly listener: ElectionListener,
  ) {
    this.lastLeader = context.mission.leader;
    // The first term needs no election. Whoever restarts has forgotten what it did as leader, so it needs a new one.
    if (!context.restarted) this.leader = this.lastLeader;
    const vote = context.recall("vote").at(-1);
    if (vote) [this.term, this.votedFor] = [vote.term, vote.candidate];
    this.backedMs = context.nowMs;
    this.timer = context.timers.create(() => this.review());
    this.timer.set(context.nowMs);
  }

  get leading(): boolean {
    return this.leader === this.context.self;
  }

  get quietMs(): number {
    return QUIET_MS + this.context.timing.blackoutMs + 2 * this.link.quality.roundTripMs;
  }

  /** Takes `leader` as the leader of `term`, unless that term is over. */
  follow(term: number, leader: AgentName): boolean {
    if (term < this.term) return false;
    if (term === this.term && leader === this.leader) return true;
    if (term > this.term) this.enter(term, undefined);
    this.lastLeader = leader;
    this.backedMs = this.context.nowMs;
    this.become(leader);
    return true;
  }

  /** Somebody has moved on to `term`, so a leader of an earlier one can commit nothing more with them. */
  overtaken(term: number): boolean {
    if (term <= this.term) return false;
    this.enter(term, undefined);
    this.become(undefined);
    return true;
  }

  stepDown(): void {
    this.become(undefined);
  }

  /** An agent has reported a neighbour silent, which may be the leader. */
  onSuspicion(): void {
    if (!this.candidacy) this.review();
  }

  /** An operator has declared a robot lost, which may be what an election was waiting for. */
  reviewSoon(): void {
    this.timer.set(this.context.nowMs);
  }

  /** While only a forced election can give the team a leader, those whose votes this agent has not had. */
  awaited(): AgentName[] | undefined {
    const { self } = this.context;
    if (this.leading || !this.leaderless() || this.recovery.cause === undefined) return undefined;
    const { votes = new Set([self]), told } = this.candidacy ?? {};
    return this.recovery.electorate(told).filter((agent) => !votes.has(agent));
  }

  private enter(term: number, candidate: AgentName | undefined): void {
    invariant(term > this.term, `term ${term} follows term ${this.term}, so a vote could be given twice`);
    this.term = term;
    this.votedFor = candidate;
    this.context.write({ kind: "vote", term, candidate });
  }

  private become(leader: AgentName | undefined): void {
    this.leader = leader;
    this.candidacy = undefined;
    this.suspectedMs = undefined;
    this.timer.set(this.context.nowMs);
    this.listener.onLeaderChanged();
  }

  private leaderSuspected(): boolean {
    return this.listener.isSuspected(this.lastLeader, this.replica.roster);
  }

  private leaderless(): boolean {
    return this.leader === undefined || this.context.nowMs >= this.backedMs + this.quietMs || this.leaderSuspected();
  }

  /** Voters stand in turn, going round the ring from the last leader. If that has stood down, it goes first too. */
  private rank(agent: AgentName): number {
    const { roster } = this.replica;
    const size = roster.everyone.length;
    const distance = (voter: AgentName): number => (roster.place(voter) - roster.place(this.lastLeader) + size) % size;
    return roster.voters.filter((voter) => voter !== this.lastLeader && distance(voter) < distance(agent)).length;
  }

  private get turnMs(): number {
    return 2 * this.link.quality.roundTripMs + 60;
  }

  /** Those that do not vote come after the voters, and stand only in a forced election. */
  private turnsToWait(): number {
    const { self } = this.context;
    const { voters } = this.replica.roster;
    return voters.includes(self) ? this.rank(self) : voters.length + this.recovery.electorate().indexOf(self);
  }

  private review(): void {
    const { nowMs, self } = this.context;
    if (this.leading) return;
    const forced = this.recovery.cause !== undefined;
    const eligible = !this.lost.has(self) && (forced || this.replica.roster.voters.includes(self));
    if (!eligible || !this.leaderless()) {
      this.candidacy = this.suspectedMs = undefined;
      return this.timer.set((eligible ? this.backedMs : nowMs) + this.quietMs);
    }
    this.suspectedMs ??= nowMs;
    // Agents that have restarted may disagree on whose turn it is, so after a vote that came to nothing they wait at random.
    const chance =
      this.backoffMs > this.suspectedMs - this.turnMs ? randomSource(digest([self, this.term, this.highestTerm]))() : 0;
    const fromMs = Math.max(this.suspectedMs, this.backoffMs, this.deferMs);
    const standMs = fromMs + (this.turnsToWait() + 3 * chance) * this.turnMs;
    if (!this.candidacy && nowMs < standMs) return this.timer.set(standMs);
    if (!this.candidacy || forced !== (this.candidacy.told !== undefined)) {
      const term = Math.max(this.term, this.highestTerm) + 1;
      this.candidacy = {
        term,
        votes: new Set([self]),
        told: forced ? new Map() : undefined,
        clearMs: undefined,
        tries: 0,
      };
    }
    if (!this.wins(this.candidacy)) this.requestVotes(this.candidacy);
  }

  private requestVotes(candidacy: Candidacy): void {
    const { term, votes, told } = candidacy;
    const { term: lastTerm, index: lastIndex, roster } = this.replica;
    const against = this.leaderSuspected() ? this.lastLeader : undefined;
    const request = { type: "requestVote", term, lastTerm, lastIndex, against } as const;
    const undecided = (told ? this.recovery.asked(told) : roster.voters).filter((agent) => !votes.has(agent));
    if (told) {
      const forced = this.recovery.cause;
      this.link.send(undecided, { ...request, forced, has: this.recovery.versions() }, "link");
      this.link.send([...told.keys()], { ...request, forced }, "link");
    } else this.link.send(undecided, request, "link");
    const retryMs = this.context.nowMs + this.outbox.retryMs(candidacy.tries++);
    this.timer.set(Math.min(retryMs, candidacy.clearMs ?? Infinity));
  }

  handleRequestVote(request: MessageOf<"requestVote">, from: AgentName): void {
    if (request.forced !== undefined) {
      this.recovery.hear(request.forced);
      // The voters have been replaced since, and can elect a leader as usual.
      if (this.recovery.cause === undefined) return;
      if (!this.candidacy?.told) this.reviewSoon();
    }
    if (request.term > this.term && this.wouldGrant(request, from)) {
      this.enter(request.term, from);
      this.backoffMs = this.context.nowMs + 2 * this.turnMs;
      this.become(undefined);
    }
    if (request.forced === undefined && !this.replica.coveredBy(request.lastTerm, request.lastIndex))
      this.outbid(request.term);
    const granted = request.term === this.term && this.votedFor === from;
    if (granted && request.forced !== undefined) this.deferMs = this.context.nowMs + this.quietMs;
    const told = granted && request.has ? this.recovery.newerThan(request.has) : undefined;
    this.link.send([from], { type: "vote", term: this.term, granted, told }, "link");
  }

  /** Rivals with older copies may use up each term on each other, so this agent's next request is for a later one. */
  private outbid(term: number): void {
    this.highestTerm = Math.max(this.highestTerm, term);
    if (this.candidacy && !this.candidacy.told && this.candidacy.term <= term) this.candidacy = undefined;
  }

  private wouldGrant({ lastTerm, lastIndex, against }: MessageOf<"requestVote">, from: AgentName): boolean {
    const { replica } = this;
    if (this.leading || !replica.coveredBy(lastTerm, lastIndex)) return false;
    const equal = lastTerm === replica.term && lastIndex === replica.index;
    const { self } = this.context;
    const ahead = (this.rank(self) - this.rank(from) || compareNames(self, from)) < 0;
    if (this.candidacy && equal && this.candidacy.tries <= 3 && ahead) return false;
    if (this.leader === undefined) return from === this.votedFor || this.context.nowMs >= this.backoffMs;
    return from === this.leader || against === this.leader || this.leaderless();
  }

  handleVote({ term, granted, told }: MessageOf<"vote">, from: AgentName): void {
    const { candidacy } = this;
    if (!candidacy || term < candidacy.term) return;
    if (granted && term === candidacy.term) {
      if (candidacy.votes.has(from) || (candidacy.told && !told)) return;
      candidacy.votes.add(from);
      if (told) candidacy.told?.set(from, told);
      this.wins(candidacy);
      return;
    }
    this.highestTerm = Math.max(this.highestTerm, term);
    if (candidacy.told && !this.recovery.electorate(candidacy.told).includes(from)) return;
    this.candidacy = undefined;
    this.backoffMs = this.context.nowMs + this.turnMs;
    this.review();
  }

  /** Whether a forced election has had every vote for as long as a lease can last. */
  private unopposed(candidacy: Candidacy, told: VoteRecords): boolean {
    const { nowMs } = this.context;
    const unanimous = this.recovery.electorate(told).every((agent) => candidacy.votes.has(agent));
    candidacy.clearMs = unanimous ? (candidacy.clearMs ?? nowMs + this.recovery.waitMs(told)) : undefined;
    return nowMs >= (candidacy.clearMs ?? Infinity);
  }

  private wins(candidacy: Candidacy): boolean {
    const { term, votes, told } = candidacy;
    const { self } = this.context;
    const won = told
      ? this.unopposed(candidacy, told)
      : hasQuorum(this.replica.roster.record.councils, (voter) => votes.has(voter) && !this.lost.has(voter));
    if (!won) return false;
    this.enter(term, self);
    if (told) this.recovery.rebuild(term, told);
    this.lastLeader = self;
    this.become(self);
    return true;
  }
}
