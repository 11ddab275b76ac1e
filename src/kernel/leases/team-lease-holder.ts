/**
 * This agent's standing with the mission's leader. It says hello in each new term and roll call, and the welcome
 * brings it up to date before it may act. After that, the leader's beacons renew its team lease.
 *
 * A beacon gives the lease's end on the leader's clock. One round trip bounds that clock against this one, so a
 * beacon that was held up, or that waited while this process was frozen, gives nothing that it should not.
 */
import type { AgentName } from "../../model/mission.js";
import type { Lease, MessageOf, Profile } from "../../protocol/messages.js";
import type { Election } from "../consensus/election.js";
import { syncPeriodMs, type Roster } from "../consensus/roster.js";
import type { Views } from "../consensus/views.js";
import { CLOCK_MARGIN, type Context } from "../context.js";
import type { Timer } from "../timers.js";
import type { Link, Sender } from "../transport/link.js";
import type { Outbox } from "../transport/outbox.js";

/** With less of the lease left than this, besides the blackout, an agent asks for it and does not wait for a beacon. */
export const LOW_LEASE_MS = 1500;
const URGENT_RETRY_MS = 250;
const FIRST_BEACON_MS = 300;
/** The bound on the leader's clock loosens as the clocks drift. Agents renew it in turn, spread over a period. */
const FIRST_SYNC_MS = 20_000;
/** A voter asks after the leader this long before it would stand against it. */
const BEFORE_STANDING_MS = 1000;

interface HolderListener {
  profile(): Profile;
  /** It has been taken back into the team, and has caught up. */
  onReadmitted(): void;
}

export class TeamLeaseHolder {
  untilMs = -Infinity;
  ordered = false;
  /** Counts changes to `ordered` and the profile. */
  edition = 1;
  private joinEpoch: number;
  private through: number;
  /** The roster that was last looked at, and this agent's join epoch in it. */
  private roster: Roster | undefined;
  private listed: number | undefined;
  /** The term and roll call in which it was welcomed, and a moment on both clocks. */
  private bound: { term: number; round: number; sent: number; received: number } | undefined;
  private latest: { term: number; round: number; team: number; stamp: number } | undefined;

  private told = 0;
  private tries = 0;
  private nextHelloMs: number;
  private readonly timer: Timer;
  private readonly syncTimer: Timer;

  constructor(
    private readonly context: Context,
    private readonly link: Link,
    private readonly outbox: Outbox,
    private readonly views: Views,
    private readonly election: Election,
    private readonly lost: ReadonlySet<AgentName>,
    private readonly listener: HolderListener,
  ) {
    const last = context.recall("seat").at(-1);
    [this.joinEpoch, this.through] = [last?.seat ?? 0, last?.through ?? 0];
    this.nextHelloMs = context.nowMs + (context.restarted ? 0 : FIRST_BEACON_MS);
    this.timer = context.timers.create(() => this.review());
    this.timer.set(context.nowMs);
    this.syncTimer = context.timers.create(() => {
      if (election.leader !== undefined) link.send([election.leader], { type: "sync" }, "link");
      this.syncTimer.set(context.nowMs + syncPeriodMs(context.mission));
    });
  }

  /** Whether it is in the team, and has caught up since it was last admitted. */
  get admitted(): boolean {
    const { self } = this.context;
    const { roster } = this.views;
    // This is asked after every input, and the roster seldom changes.
    if (roster !== this.roster) [this.roster, this.listed] = [roster, roster.joinEpoch(self)];
    return this.listed === this.joinEpoch && (this.lost.size === 0 || !this.lost.has(self));
  }

  /** `ordered` or the profile has changed. */
  amend(): void {
    this.edition++;
    if (this.latest) this.hurry();
  }

  onLeaderChanged(): void {
    [this.latest, this.told] = [undefined, 0];
    this.nextHelloMs = this.context.nowMs + FIRST_BEACON_MS;
    this.timer.set(this.nextHelloMs);
  }

  reviewSoon(): void {
    this.context.soon(this.review);
  }

  private hurry(): void {
    [this.tries, this.nextHelloMs] = [0, this.context.nowMs];
    this.context.soon(this.review);
  }

  handleBeacon({ lease, syncs }: MessageOf<"beacon">, sender: Sender): void {
    const [term, round] = lease;
    const before = this.latest;
    if (!this.hearLeader(lease, sender)) return;
    const sync = syncs?.find(([agent]) => agent === this.context.self);
    if (sync && this.bound?.term === term && sync[1] > this.bound.sent && sync[1] <= this.context.nowMs) {
      [, this.bound.sent, this.bound.received] = sync;
    }
    this.extend(lease);
    if (before?.term !== term || before.round < round || !this.admitted) this.hurry();
    else this.review();
  }

  handleWelcome(welcome: MessageOf<"welcome">, sender: Sender): void {
    const { hello, lease, seat, through } = welcome;
    const [term, round] = lease;
    const { identity } = this.link;
    if (hello.incarnation !== identity.incarnation || hello.sent < this.context.bootMs) return;
    if (!this.hearLeader(lease, sender)) return;
    identity.join(sender.run);
    const readmitted = seat > this.joinEpoch;
    if (readmitted || through > this.through) {
      [this.joinEpoch, this.through] = [Math.max(seat, this.joinEpoch), Math.max(through, this.through)];
      this.context.write({ kind: "seat", seat: this.joinEpoch, through: this.through });
    }
    const { bound } = this;
    if (!bound || (term - bound.term || round - bound.round || hello.sent - bound.sent) > 0) {
      this.bound = { term, round, sent: hello.sent, received: hello.received };
      const { roster } = this.views;
      const turn = roster.place(this.context.self) / roster.everyone.length;
      this.syncTimer.set(
        this.context.nowMs + FIRST_SYNC_MS + turn * (syncPeriodMs(this.context.mission) - FIRST_SYNC_MS),
      );
    }
    this.told = Math.max(this.told, hello.edition);
    this.extend(lease);
    this.views.accept([...welcome.records, ...this.views.outlived(welcome.kept, through)]);
    if (readmitted) this.listener.onReadmitted();
    this.review();
  }

  private hearLeader([term, round, team, backed]: Lease, { from, sentMs }: Sender): boolean {
    const { election } = this;
    if (!election.follow(term, from)) return false;
    if (!this.latest || sentMs >= this.latest.stamp) this.latest = { term, round, team, stamp: sentMs };
    if (backed !== null) election.backedMs = Math.max(election.backedMs, this.context.nowMs - (sentMs - backed));
    return true;
  }

  private extend([term, round, , backed, leaseMs]: Lease): void {
    const { bound } = this;
    if (backed === null || bound?.term !== term || bound.round !== round) return;
    this.untilMs = Math.max(this.untilMs, bound.sent + (backed + leaseMs - bound.received) / CLOCK_MARGIN);
  }

  /** When it will next need to say hello, if it hears nothing. */
  private needMs(): number {
    const { bound, latest, election } = this;
    const { roster } = this.views;
    const current = bound && latest && bound.term === latest.term && bound.round >= latest.round;
    if (!current || !this.admitted || latest.team > roster.version || this.told < this.edition) return -Infinity;
    const lowMs = this.untilMs - LOW_LEASE_MS - this.context.timing.blackoutMs;
    if (election.leading || !roster.voters.includes(this.context.self)) return lowMs;
    return Math.min(lowMs, election.backedMs + election.quietMs - BEFORE_STANDING_MS);
  }

  private readonly review = (): void => {
    const { nowMs } = this.context;
    const needMs = this.needMs();
    if (needMs > nowMs) this.tries = 0;
    const atMs = Math.max(needMs, this.nextHelloMs);
    if (atMs > nowMs) return this.timer.set(atMs);
    const { edition, through, ordered } = this;
    const profile = this.told < edition ? this.listener.profile() : undefined;
    const heard = this.latest?.stamp ?? null;
    this.link.send(
      this.addressees(),
      {
        type: "hello",
        term: this.election.term,
        heard,
        through,
        has: this.views.longSince(through),
        ordered,
        edition,
        profile,
      },
      "link",
    );
    const retryMs = this.outbox.retryMs(this.tries++);
    this.nextHelloMs = nowMs + (nowMs < this.untilMs ? Math.min(retryMs, URGENT_RETRY_MS) : retryMs);
    this.timer.set(this.nextHelloMs);
  };

  /** With no leader in earshot it tries the voters and, in turn, the rest: any of them may know the verdict. */
  private addressees(): AgentName[] {
    const { leader, lastLeader, backedMs, quietMs } = this.election;
    if (leader !== undefined && this.context.nowMs < backedMs + quietMs) return [leader];
    const { voters, everyone } = this.views.roster;
    return [...new Set([lastLeader, ...voters, everyone[this.tries % everyone.length] ?? lastLeader])];
  }
}
