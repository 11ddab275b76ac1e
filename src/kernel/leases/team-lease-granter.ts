/** The leader's side of the team lease: it sends the beacons, welcomes those who say hello, and keeps their profiles. */
import type { AgentName } from "../../model/mission.js";
import type { Lease, MessageOf, Profile } from "../../protocol/messages.js";
import type { Election } from "../consensus/election.js";
import type { LeaderTerm } from "../consensus/leader-term.js";
import type { Ledger } from "../consensus/ledger.js";
import type { Publisher } from "../consensus/publisher.js";
import type { Timer } from "../timers.js";
import type { Sender } from "../transport/link.js";
import type { FailureDetector } from "./failure-detector.js";
import type { Ring } from "./ring.js";
import { LOW_LEASE_MS } from "./team-lease-holder.js";

const BEACON_MS = 1000;
/** A hello that quotes nothing newer than this may be from an agent that cannot hear. */
const PROOF_TTL_MS = 1500;
const FIRST_HELLO_MS = 500;

interface PendingHello {
  readonly hello: MessageOf<"hello">;
  readonly sender: Sender;
  readonly receivedMs: number;
}

export class TeamLeaseGranter {
  /** What each agent has said of itself in this term. */
  readonly profiles = new Map<AgentName, Profile & { readonly incarnation: number; readonly edition: number }>();
  /** Whether any of them has been given the order. */
  ordered = false;
  private readonly pendingHellos = new Map<AgentName, PendingHello>();
  private readonly syncs = new Map<AgentName, [AgentName, number, number]>();
  private readonly welcomedMs = new Map<AgentName, number>();
  private advertisedMs = -Infinity;
  private advertisedLeaseMs = Infinity;
  private others: readonly AgentName[] = [];
  private readonly timer: Timer;
  readonly beaconSoon: () => void;

  constructor(
    private readonly leaderTerm: LeaderTerm,
    private readonly ledger: Ledger,
    private readonly publisher: Publisher,
    private readonly detector: FailureDetector,
    private readonly ring: Pick<Ring, "beatNow">,
    private readonly election: Election,
    private readonly lost: ReadonlySet<AgentName>,
    private readonly onProfileChanged: () => void,
  ) {
    this.timer = leaderTerm.timer(() => this.beacon());
    this.beaconSoon = leaderTerm.coalesce(() => this.beacon());
  }

  handleSync({ from, sentMs }: Sender): void {
    this.syncs.set(from, [from, sentMs, this.leaderTerm.context.nowMs]);
  }

  onCommitted(): void {
    for (const pending of [...this.pendingHellos.values()]) this.welcome(pending);
    if ((this.ledger.committedState?.roster.record.leaseMs ?? 0) > this.advertisedLeaseMs) this.beaconSoon();
  }

  /** Members whose leases are running low should not have to wait for the next beacon. */
  onBacked(): void {
    const { nowMs, timing } = this.leaderTerm.context;
    const { roster, backedMs } = this.ledger;
    const lowMs = nowMs - roster.record.leaseMs + LOW_LEASE_MS + timing.blackoutMs;
    if (this.advertisedMs > -Infinity && this.advertisedMs < lowMs && backedMs > lowMs + BEACON_MS) this.beaconSoon();
  }

  /** A resignation may outrun the profile that explains it, and the role must not go straight back. */
  discount(agent: AgentName, actions: readonly string[], incarnation: number, edition: number): void {
    const known = this.profiles.get(agent);
    if (!known || (incarnation - known.incarnation || edition - known.edition) <= 0) return;
    this.profiles.set(agent, { ...known, can: known.can.filter(([action]) => !actions.includes(action)) });
  }

  private lease(): Lease {
    const { committedState, backedMs, roster } = this.ledger;
    const { version, leaseMs } = (committedState?.roster ?? roster).record;
    const { term, beganMs, context } = this.leaderTerm;
    const backed = backedMs > -Infinity ? backedMs : null;
    if (committedState) return [term, this.detector.round, version, backed, leaseMs];
    // The first commit may take long on a slow link. A lease of no length keeps the voters from standing meanwhile.
    const slow = context.nowMs >= beganMs + BEACON_MS;
    return [term, this.detector.round, 0, slow ? backed : null, slow ? 0 : leaseMs];
  }

  private beacon(): void {
    const { context, link } = this.leaderTerm;
    this.ledger.back(context.self, context.nowMs);
    const beacon = {
      type: "beacon",
      lease: this.lease(),
      syncs: this.syncs.size > 0 ? [...this.syncs.values()] : undefined,
    } as const;
    const [, , , backedMs, leaseMs] = beacon.lease;
    [this.advertisedMs, this.advertisedLeaseMs] = [backedMs ?? -Infinity, leaseMs];
    this.syncs.clear();
    const { everyone } = this.ledger.roster;
    if (this.others.length + 1 !== everyone.length) this.others = everyone.filter((agent) => agent !== context.self);
    link.send(this.others, beacon, "link");
    link.send([context.self], beacon, "link");
    this.ring.beatNow();
    this.timer.set(context.nowMs + BEACON_MS);
  }

  handleHello(hello: MessageOf<"hello">, sender: Sender): void {
    if (this.election.overtaken(hello.term)) return;
    const { context, link, term } = this.leaderTerm;
    const { from, incarnation } = sender;
    const proofMs = Math.max(
      context.nowMs - PROOF_TTL_MS - 2 * link.quality.roundTripMs,
      this.ledger.roster.has(from) ? -Infinity : this.detector.lastLossMs,
    );
    // One that was declared lost must get no lease, since it does not count as having answered a roll call.
    if (this.lost.has(from)) return;
    if (sender.run === 0 && this.mayBeCopy(from)) return;
    if (hello.term < term || hello.heard === null || hello.heard < proofMs) {
      return link.send([from], { type: "beacon", lease: this.lease() }, "link");
    }
    this.detector.answer(from);
    const known = this.profiles.get(from);
    if (hello.profile && (!known || (incarnation - known.incarnation || hello.edition - known.edition) > 0)) {
      this.profiles.set(from, { incarnation, ...hello.profile, edition: hello.edition });
      this.ordered ||= hello.ordered;
      this.onProfileChanged();
    }
    const pending = { hello, sender, receivedMs: context.nowMs };
    this.pendingHellos.set(from, pending);
    this.welcome(pending);
  }

  /** A new leader does not know who has joined the run, so a member that has gets the time to speak first. */
  private mayBeCopy(agent: AgentName): boolean {
    const { context, link, term, beganMs } = this.leaderTerm;
    const early = context.nowMs < beganMs + FIRST_HELLO_MS + 2 * link.quality.roundTripMs;
    return term > 1 && early && agent !== context.self && this.ledger.roster.has(agent);
  }

  /** Waits until its sender's join epoch is committed. */
  private welcome({ hello, sender: { from, incarnation, sentMs }, receivedMs }: PendingHello): void {
    const joinEpoch = this.ledger.roster.joinEpoch(from);
    if (joinEpoch !== undefined && joinEpoch !== this.ledger.committedState?.roster.joinEpoch(from)) return;
    this.pendingHellos.delete(from);
    if (joinEpoch === undefined || this.lost.has(from)) return;
    // Whoever is given a lease in a roll call has answered it, even if its hello came before the call.
    this.detector.answer(from);
    const profile = this.profiles.get(from);
    const edition = profile?.incarnation === incarnation ? profile.edition : 0;
    const echo = { incarnation, sent: sentMs, received: receivedMs, edition };
    const news = this.publisher.catchUp(from, hello);
    const { context, link } = this.leaderTerm;
    // The last welcome may only be queuing behind the other members', and this one must not lengthen that queue.
    const again = context.nowMs < (this.welcomedMs.get(from) ?? -Infinity) + BEACON_MS || undefined;
    this.welcomedMs.set(from, context.nowMs);
    link.send([from], { type: "welcome", lease: this.lease(), hello: echo, seat: joinEpoch, again, ...news }, "link");
  }
}
