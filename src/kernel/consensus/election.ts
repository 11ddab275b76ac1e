/**
 * Who leads the mission. This is Raft's election, except that a candidate votes for itself last: one that is cut off
 * never raises its term, and so does not unseat a good leader when it comes back.
 */
import type { AgentName } from "../../language/model.js";
import type { MessageOf } from "../../protocol/messages.js";
import { digest } from "../../protocol/packet.js";
import { compareNames, invariant, type Context } from "../context.js";
import type { Link } from "../transport/link.js";
import type { Outbox } from "../transport/outbox.js";
import { randomSource } from "../random.js";
import type { Timer } from "../timers.js";
import type { Replica } from "./replica.js";
import { hasQuorum } from "./quorum.js";
import type { Roster } from "./roster.js";
import type { Views } from "./views.js";

/** How long a leader may go without showing that a quorum backs it, when its neighbours cannot both be asked. */
const QUIET_MS = 3000;

interface ElectionListener {
  isSuspected(leader: AgentName, roster: Roster): boolean;
  onLeaderChanged(): void;
}

interface Candidacy {
  readonly term: number;
  readonly votes: Set<AgentName>;
  tries: number;
}

export class Election {
  term = 1;
  /** Absent until the leader of this term has been heard. */
  leader: AgentName | undefined;
  votedFor: AgentName | undefined;
  lastLeader: AgentName;
  /** When the leader was last known to be backed by a quorum. */
  soundMs: number;
  private candidacy: Candidacy | undefined;
  private highestTerm = 1;
  /** When the leader was first found wanting, if it still is. */
  private doubtedMs: number | undefined;
  /** A vote that was just given, or lost, has until then to bear fruit. */
  private restMs = -Infinity;
  private readonly timer: Timer;

  constructor(
    private readonly context: Context,
    private readonly link: Link,
    private readonly outbox: Outbox,
    private readonly replica: Replica,
    private readonly views: Views,
    private readonly listener: ElectionListener,
  ) {
    this.lastLeader = context.mission.leader;
    // The first term needs no election. Whoever restarts has forgotten what it did as leader, so it needs a new one.
    if (!context.restarted) this.leader = this.lastLeader;
    const vote = context.recall("vote").at(-1);
    if (vote) [this.term, this.votedFor] = [vote.term, vote.candidate];
    this.soundMs = context.nowMs;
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
    this.soundMs = this.context.nowMs;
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

  private enter(term: number, candidate: AgentName | undefined): void {
    invariant(term > this.term, `term ${term} follows term ${this.term}, so a vote could be given twice`);
    this.term = term;
    this.votedFor = candidate;
    this.context.write({ kind: "vote", term, candidate });
  }

  private become(leader: AgentName | undefined): void {
    this.leader = leader;
    this.candidacy = undefined;
    this.doubtedMs = undefined;
    this.timer.set(this.context.nowMs);
    this.listener.onLeaderChanged();
  }

  private leaderSuspected(): boolean {
    return this.listener.isSuspected(this.lastLeader, this.replica.roster);
  }

  private leaderless(): boolean {
    return this.leader === undefined || this.context.nowMs >= this.soundMs + this.quietMs || this.leaderSuspected();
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

  private review(): void {
    const { nowMs, self } = this.context;
    if (this.leading) return;
    if (!this.replica.councils.some(({ voters }) => voters.includes(self))) return this.timer.set(nowMs + this.quietMs);
    if (!this.leaderless()) {
      this.candidacy = this.doubtedMs = undefined;
      return this.timer.set(this.soundMs + this.quietMs);
    }
    this.doubtedMs ??= nowMs;
    // Agents that have restarted may disagree on whose turn it is, so after a vote that came to nothing they wait at random.
    const chance =
      this.restMs > this.doubtedMs - this.turnMs ? randomSource(digest([self, this.term, this.highestTerm]))() : 0;
    const standMs = Math.max(this.doubtedMs, this.restMs) + (this.rank(self) + 3 * chance) * this.turnMs;
    if (!this.candidacy && nowMs < standMs) return this.timer.set(standMs);
    this.candidacy ??= { term: Math.max(this.term, this.highestTerm) + 1, votes: new Set([self]), tries: 0 };
    if (!this.wins(this.candidacy)) this.requestVotes(this.candidacy);
  }

  private requestVotes(candidacy: Candidacy): void {
    const { term: lastTerm, index: lastIndex, roster } = this.replica;
    const against = this.leaderSuspected() ? this.lastLeader : undefined;
    const undecided = roster.voters.filter((voter) => !candidacy.votes.has(voter));
    this.link.send(undecided, { type: "requestVote", term: candidacy.term, lastTerm, lastIndex, against }, "link");
    this.timer.set(this.context.nowMs + this.outbox.retryMs(candidacy.tries++));
  }

  handleRequestVote(request: MessageOf<"requestVote">, from: AgentName): void {
    if (request.term > this.term && this.favours(request, from)) {
      this.enter(request.term, from);
      this.restMs = this.context.nowMs + 2 * this.turnMs;
      this.become(undefined);
    }
    const granted = request.term === this.term && this.votedFor === from;
    this.link.send([from], { type: "vote", term: this.term, granted }, "link");
  }

  private favours({ lastTerm, lastIndex, against }: MessageOf<"requestVote">, from: AgentName): boolean {
    const { replica } = this;
    if (this.leading || !replica.coveredBy(lastTerm, lastIndex)) return false;
    const equal = lastTerm === replica.term && lastIndex === replica.index;
    const { self } = this.context;
    const ahead = (this.rank(self) - this.rank(from) || compareNames(self, from)) < 0;
    if (this.candidacy && equal && this.candidacy.tries <= 3 && ahead) return false;
    if (this.leader === undefined) return from === this.votedFor || this.context.nowMs >= this.restMs;
    return from === this.leader || against === this.leader || this.leaderless();
  }

  handleVote({ term, granted }: MessageOf<"vote">, from: AgentName): void {
    const { candidacy } = this;
    if (!candidacy || term < candidacy.term) return;
    if (granted && term === candidacy.term) {
      candidacy.votes.add(from);
      this.wins(candidacy);
      return;
    }
    this.highestTerm = Math.max(this.highestTerm, term);
    this.candidacy = undefined;
    this.restMs = this.context.nowMs + this.turnMs;
    this.review();
  }

  private wins({ term, votes }: Candidacy): boolean {
    const { replica } = this;
    if (!hasQuorum(replica.councils, (voter) => votes.has(voter))) return false;
    const { self } = this.context;

    if (!hasQuorum(replica.roster.record.councils, (voter) => votes.has(voter)))
      replica.forceReconfiguration(term, this.views.all());
    this.enter(term, self);
    this.lastLeader = self;
    this.become(self);
    return true;
  }
}
