/**
 * Heartbeats to two neighbours. Each echoes the other's clock, and the echo grants a lease that is timed from the
 * holder's own sending, so it ends on the holder's clock before it ends on the granter's.
 */
import type { AgentName } from "../../model/mission.js";
import type { Pulse } from "../../protocol/messages.js";
import type { Packet } from "../../protocol/packet.js";
import type { Consensus } from "../consensus/consensus.js";
import type { Views } from "../consensus/views.js";
import { CLOCK_MARGIN, invariant, obtain, type Context } from "../context.js";
import type { Timer } from "../timers.js";
import type { Link } from "../transport/link.js";
import type { Suspicions } from "./suspicions.js";
import type { TeamLeaseHolder } from "./team-lease-holder.js";

const BEAT_MS = 250;
const PROBE_GAP_MS = 20;
/** What is left of a lease, on a clean link, when its renewal is late. */
const SLACK_MS = 160;
const MS_FOR_EACH_LOSS = 2500;
const LONGEST_PROBING_MS = 800;
const LATENESS_MS = 40;

class Peer {
  joinEpoch: number | undefined;
  ring = 0;
  beat: number | undefined;
  incarnation = 0;
  /** Its latest stamp, when that came, and the lease granted from it. */
  stamp: number | undefined;
  heardMs = -Infinity;
  grantedMs = 0;
  askedMs = 0;
  /** The latest of this agent's stamps that it has echoed. */
  echoedMs = -Infinity;
  /** When the link was last seen to work both ways. */
  confirmedMs = -Infinity;
  /** Until when it may be acting on this agent's grants, and this agent on its grants. */
  owedMs = -Infinity;
  heldMs = -Infinity;

  constructor(
    readonly agent: AgentName,
    readonly place: number,
  ) {}
}

export class Ring {
  /** Until when a neighbour's grant lasts. */
  untilMs = -Infinity;
  /** When the last heartbeat was due, whether or not anybody was there to hear it. */
  beatMs = -Infinity;
  private readonly peers = new Map<AgentName, Peer>();
  private place = 0;
  private neighbours: readonly Peer[] = [];
  private names: readonly AgentName[] = [];
  private joinEpoch: number | undefined;
  private admittedMs = -Infinity;
  /** When a neighbour was first heard, and for how long since they have been, while none has echoed. */
  private firstHeardMs: number | undefined;
  private unechoedMs = 0;
  private announced = 0;
  private beat = 0;
  private due = false;
  private readonly probers = new Set<AgentName>();
  private readonly timer: Timer;

  constructor(
    private readonly context: Context,
    private readonly link: Link,
    private readonly views: Views,
    private readonly consensus: Pick<Consensus, "election" | "onEcho">,
    private readonly leaseHolder: Pick<TeamLeaseHolder, "admitted">,
    private readonly suspicions: Suspicions,
  ) {
    this.timer = context.timers.create(() => this.tick());
    // An earlier incarnation may have granted the longest lease just before it ended, and a first one waits for late starters.
    this.rearrange(views.roster.record.leaseMs * CLOCK_MARGIN);
  }

  /** The lease to ask for: long enough for the link as measured, and no longer, since a takeover must wait it out. */
  get askMs(): number {
    // A slow link delivers heartbeats all the while before the first echo. A late or busy neighbour sends none.
    return this.leaseMs(2 * this.unechoedMs);
  }

  /** How long a neighbour may take to echo. Until the link is measured, it may be as slow as this agent is old. */
  private get echoWaitMs(): number {
    return this.leaseMs(2 * (this.context.nowMs - this.context.bootMs));
  }

  private leaseMs(assumedRoundTripMs: number): number {
    const { quality } = this.link;
    const roundTripMs = quality.measured ? quality.roundTripMs : assumedRoundTripMs;
    const marginMs = MS_FOR_EACH_LOSS * Math.min(quality.loss, 0.6) + this.context.timing.blackoutMs;
    return Math.min(Math.ceil(2 * BEAT_MS + SLACK_MS + roundTripMs + marginMs), this.views.roster.record.leaseMs);
  }

  /** Has the next heartbeat leave with this input's packets. */
  beatNow(): void {
    this.due = true;
    if (this.names.length > 0) this.link.touch(this.names);
    else this.beatMs = this.context.nowMs;
  }

  /** The ring has changed, or this agent's place in it. */
  onMembershipChanged(): void {
    this.rearrange(2 * this.askMs);
  }

  /** The leader has noted that this neighbour is no longer suspected. */
  grantAgain(agent: AgentName): void {
    this.extendGrace(this.peers.get(agent), this.askMs);
  }

  private rearrange(graceMs: number): void {
    const { roster } = this.views;
    const { self, nowMs } = this.context;
    const joinEpoch = this.leaseHolder.admitted ? roster.joinEpoch(self) : undefined;
    this.place = roster.place(self);
    if (joinEpoch !== this.joinEpoch) {
      [this.joinEpoch, this.admittedMs, this.untilMs, this.neighbours] = [joinEpoch, nowMs, -Infinity, []];
      for (const peer of this.peers.values()) peer.heldMs = -Infinity;
    }
    const before = this.neighbours;
    this.names = joinEpoch === undefined ? [] : roster.neighbours(self);
    this.neighbours = this.names.map((agent) => obtain(this.peers, agent, () => new Peer(agent, roster.place(agent))));
    for (const peer of this.neighbours) {
      if (before.includes(peer) && peer.joinEpoch === roster.joinEpoch(peer.agent)) continue;
      [peer.joinEpoch, peer.stamp, peer.beat] = [roster.joinEpoch(peer.agent), undefined, undefined];
      this.extendGrace(peer, graceMs);
      this.beatNow();
    }
    this.arm();
  }

  private extendGrace(peer: Peer | undefined, forMs: number): void {
    if (!peer) return;
    peer.confirmedMs = this.context.nowMs;
    peer.owedMs = Math.max(peer.owedMs, this.context.nowMs + forMs);
  }

  handleHeartbeat({ from, sentMs, incarnation }: Packet, heartbeat: Pulse): void {
    // By index, because an array pattern goes through an iterator.
    const { 0: beat, 1: joinEpoch, 2: ring, 3: term, 4: askMs, 5: probe, 6: echoes } = heartbeat;
    const peer = this.neighbours.find(({ agent }) => agent === from);
    if (!peer || peer.joinEpoch !== joinEpoch) return;
    const { nowMs } = this.context;
    if (!this.link.quality.measured) this.unechoedMs = nowMs - (this.firstHeardMs ??= nowMs);
    if (incarnation !== peer.incarnation)
      [peer.incarnation, peer.stamp, peer.beat] = [incarnation, undefined, undefined];
    if (peer.beat !== undefined && beat > peer.beat) this.link.quality.sampleBeat(beat - peer.beat - 1);
    peer.beat = Math.max(beat, peer.beat ?? 0);
    peer.ring = Math.max(ring, peer.ring);
    for (const { 0: place, 1: stamp, 2: heldMs, 3: grantMs } of echoes) {
      if (place !== this.place || stamp < this.admittedMs || stamp > nowMs) continue;
      if (stamp > peer.echoedMs) this.link.quality.sampleRoundTrip(Math.max(0, nowMs - stamp - heldMs));
      peer.echoedMs = Math.max(peer.echoedMs, stamp);
      peer.confirmedMs = Math.max(peer.confirmedMs, stamp);
      peer.heldMs = Math.max(peer.heldMs, stamp + grantMs);
      if (grantMs > 0) this.untilMs = Math.max(this.untilMs, peer.heldMs);
      this.consensus.onEcho(from, term, stamp);
    }
    if (peer.stamp === undefined || sentMs >= peer.stamp) this.grant(peer, joinEpoch, sentMs, askMs);
    if (probe) {
      this.probers.add(from);
      this.link.touch([from]);
    }
    this.arm();
  }

  private grant(peer: Peer, joinEpoch: number, stamp: number, askMs: number): void {
    const { nowMs } = this.context;
    peer.stamp = stamp;
    peer.heardMs = nowMs;
    peer.grantedMs = 0;
    // One that cannot hear its grants will never act, so it is better given up.
    if (nowMs - peer.confirmedMs > Math.max(askMs, this.echoWaitMs)) return;
    const status = this.suspicions.status(peer.agent);
    if (status === "silent") this.suspicions.mark({ agent: peer.agent, seat: joinEpoch, ring: peer.ring, back: true });
    const first = peer.askedMs === 0 && !this.context.restarted;
    peer.askedMs = Math.min(askMs, this.views.roster.record.leaseMs);
    // The wait for a late starter was no promise, so it ends when the neighbour is first heard.
    peer.owedMs = Math.max(first ? -Infinity : peer.owedMs, nowMs + peer.askedMs * CLOCK_MARGIN);
    if (status === undefined) peer.grantedMs = peer.askedMs;
  }

  private tick(): void {
    const { nowMs } = this.context;
    // Silence while this agent was frozen says nothing about the others.
    const frozen = nowMs > this.beatMs + 2 * BEAT_MS;
    for (const peer of this.neighbours) {
      if (frozen) this.extendGrace(peer, this.askMs);
      if (nowMs < peer.owedMs || peer.joinEpoch === undefined || this.suspicions.status(peer.agent) === "silent")
        continue;
      this.suspicions.mark({ agent: peer.agent, seat: peer.joinEpoch, ring: peer.ring, back: false });
    }
    if (nowMs >= this.nextBeatMs()) this.beatNow();
    this.arm();
  }

  private arm(): void {
    let atMs = this.due && this.names.length > 0 ? this.context.nowMs + BEAT_MS : this.nextBeatMs();
    for (const peer of this.neighbours) {
      if (peer.owedMs < atMs && this.suspicions.status(peer.agent) !== "silent") atMs = peer.owedMs;
    }
    this.timer.set(atMs);
  }

  private nextBeatMs(): number {
    const { quality } = this.link;
    const gapMs = quality.measured ? quality.roundTripMs / 2 : (this.beatMs - this.context.bootMs) / 2;
    return Math.min(this.beatMs + BEAT_MS, Math.max(this.probeFromMs(), this.beatMs + Math.max(PROBE_GAP_MS, gapMs)));
  }

  /** When a lease, held or owed, is so near its end that waiting for the next heartbeat would risk it. */
  private probeFromMs(): number {
    if (this.neighbours.length === 0) return Infinity;
    const lastingMs = Math.max(this.untilMs, this.admittedMs);
    const marginMs = this.askMs - 2 * BEAT_MS - this.link.quality.roundTripMs - LATENESS_MS;
    let fromMs =
      this.context.nowMs > lastingMs + 2 * BEAT_MS ? Infinity : lastingMs - Math.min(marginMs, LONGEST_PROBING_MS);
    for (const peer of this.neighbours) {
      const peerMs =
        peer.owedMs - Math.min(Math.max(peer.askedMs - BEAT_MS - 2 * LATENESS_MS, SLACK_MS), LONGEST_PROBING_MS);
      if (peerMs < fromMs && this.suspicions.status(peer.agent) !== "silent") fromMs = peerMs;
    }
    return fromMs;
  }

  /** The heartbeat that is to ride on a packet to these agents, if one is due. */
  heartbeatFor(to: readonly AgentName[]): Pulse | null {
    const { nowMs } = this.context;
    const wanted = this.due || nowMs >= this.beatMs + BEAT_MS / 2;
    if (wanted && this.names.length > 0 && (to === this.names || this.names.every((agent) => to.includes(agent)))) {
      const probe = nowMs >= this.untilMs || nowMs >= this.probeFromMs();
      this.due = false;
      this.beatMs = nowMs;
      this.beat++;
      if (this.probers.size > 0) this.probers.clear();
      this.arm();
      return this.heartbeat(probe);
    }
    // An answer is never itself a probe, or two agents could answer each other for ever.
    return to.length === 1 && to[0] !== undefined && this.probers.delete(to[0]) ? this.heartbeat(false) : null;
  }

  private heartbeat(probe: boolean): Pulse {
    const { nowMs } = this.context;
    const { version } = this.views.roster;
    const relied = (peer: Peer): boolean => peer.heldMs > nowMs && !this.neighbours.includes(peer);
    if (this.announced < version && ![...this.peers.values()].some(relied)) this.announced = version;
    const echoes: Pulse[6] = [];
    for (const { agent, place, stamp, heardMs, grantedMs, owedMs } of this.neighbours) {
      if (grantedMs > 0) invariant(owedMs >= heardMs + grantedMs, `a grant to ${agent} outlasts the wait for its end`);
      if (stamp !== undefined) echoes.push([place, stamp, Math.floor(nowMs - heardMs), grantedMs]);
    }
    const { election } = this.consensus;
    const term = election.leader === undefined ? 0 : election.term;
    return [this.beat, this.joinEpoch ?? 0, this.announced, term, this.askMs, probe, echoes];
  }
}
