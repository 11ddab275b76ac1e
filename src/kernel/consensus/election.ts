/**
 * Who leads the mission. This is Raft's election, except that a candidate votes for itself last: one that is cut off
 * never raises its term, and so does not unseat a good leader when it comes back.
 */
import type { AgentName } from "../../language/model.js";
import type { MessageOf } from "../../protocol/messages.js";
import { digest } from "../../protocol/packet.js";
import { compareNames, Signal, type Context } from "../context.js";
import type { Link } from "../transport/link.js";
import type { Outbox } from "../transport/outbox.js";
import { randomSource } from "../random.js";
import type { Timer } from "../timers.js";
import type { SuspicionReports } from "../leases/suspicion-reports.js";
import type { Replica } from "./replica.js";
import { hasQuorum } from "./roster.js";
import type { Views } from "./views.js";

/** How long a leader may go without showing that a quorum backs it, when its neighbours cannot both be asked. */
const QUIET_MS = 3000;
/** SuspicionReports are repeated until a live leader notes them, so older ones say nothing. */
const ACCUSATION_LIFE_MS = 1500;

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
  readonly changed = new Signal();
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
    private readonly suspicionReports: SuspicionReports,
    private readonly views: Views,
  ) {
    this.lastLeader = context.mission.leader;
    // The first term needs no election. Whoever restarts has forgotten what it did as leader, so it needs a new one.
    if (!context.restarted) this.leader = this.lastLeader;
    const vote = context.recall("vote").at(-1);
    if (vote) [this.term, this.votedFor] = [vote.term, vote.candidate];
    this.soundMs = context.nowMs;
    this.timer = context.timers.create(() => this.review());
    this.timer.set(context.nowMs);
    suspicionReports.heard.listen(() => this.candidacy ?? this.review());
    link.on("requestVote", (canvass, { from }) => this.vote(canvass, from));
    link.on("vote", (ballot, { from }) => this.count(ballot, from));
    link.on("append", (append, { from, run, sentMs }) => {
      // An agent that has joined no run yet must not take in the ledger of a stale one.
      const stranger = run !== 0 && link.identity.run === 0 && run !== replica.roster.record.run;
      if (stranger && (from !== this.votedFor || append.term !== this.term)) return;
      if (this.follow(append.term, from)) replica.append(append);
      const index = replica.term === this.term ? replica.index : 0;
      link.send([from], { type: "appended", term: this.term, index, echo: sentMs }, "link");
    });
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

  abdicate(): void {
    this.become(undefined);
  }

  private enter(term: number, candidate: AgentName | undefined): void {
    this.term = term;
    this.votedFor = candidate;
    this.context.write({ kind: "vote", term, candidate });
  }

  private become(leader: AgentName | undefined): void {
    this.leader = leader;
    this.candidacy = undefined;
    this.doubtedMs = undefined;
    this.timer.set(this.context.nowMs);
    this.changed.emit();
  }

  private convicted(): boolean {
    const oldestMs = this.context.nowMs - ACCUSATION_LIFE_MS;
    return this.suspicionReports.unanimous(this.lastLeader, this.replica.roster, ({ heardMs }) => heardMs >= oldestMs);
  }

  private leaderless(): boolean {
    return this.leader === undefined || this.context.nowMs >= this.soundMs + this.quietMs || this.convicted();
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
    // Agents that have restarted may disagree on whose turn it is, so after a vote that came to nothing they draw lots.
    const lot =
      this.restMs > this.doubtedMs - this.turnMs ? randomSource(digest([self, this.term, this.highestTerm]))() : 0;
    const standMs = Math.max(this.doubtedMs, this.restMs) + (this.rank(self) + 3 * lot) * this.turnMs;
    if (!this.candidacy && nowMs < standMs) return this.timer.set(standMs);
    this.candidacy ??= { term: Math.max(this.term, this.highestTerm) + 1, votes: new Set([self]), tries: 0 };
    if (!this.wins(this.candidacy)) this.canvass(this.candidacy);
  }

  private canvass(candidacy: Candidacy): void {
    const { term: lastTerm, index: lastIndex, roster } = this.replica;
    const against = this.convicted() ? this.lastLeader : undefined;
    const undecided = roster.voters.filter((voter) => !candidacy.votes.has(voter));
    this.link.send(undecided, { type: "requestVote", term: candidacy.term, lastTerm, lastIndex, against }, "link");
    this.timer.set(this.context.nowMs + this.outbox.retryMs(candidacy.tries++));
  }

  private vote(canvass: MessageOf<"requestVote">, from: AgentName): void {
    if (canvass.term > this.term && this.favours(canvass, from)) {
      this.enter(canvass.term, from);
      this.restMs = this.context.nowMs + 2 * this.turnMs;
      this.become(undefined);
    }
    const granted = canvass.term === this.term && this.votedFor === from;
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

  private count({ term, granted }: MessageOf<"vote">, from: AgentName): void {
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
