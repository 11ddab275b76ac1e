/**
 * The leader's decisions on who is in the team. A robot is given up only when it can hold no lease: at once when both
 * of its neighbours say so, and otherwise when a roll call has outlasted the team lease without its answer.
 */
import type { AgentName } from "../../model/mission.js";
import type { LeaderTerm } from "../consensus/leader-term.js";
import type { Ledger } from "../consensus/ledger.js";
import { type Roster, teamLeaseMs } from "../consensus/roster.js";
import { CLOCK_MARGIN, invariant } from "../context.js";
import type { Timer } from "../timers.js";
import type { Ring } from "./ring.js";
import type { SuspicionReports } from "./suspicion-reports.js";

/** How long the second neighbour has to agree with the first, before the roll is called. */
const SECOND_OPINION_MS = 400;

/** One that is lost again this soon after being admitted waits twice as long each time, so that patience can run out. */
const FLAPPING_MS = 5000;
const FIRST_BAR_MS = 250;
const LONGEST_BAR_MS = 32_000;

/** An agent that is cut off calls about once a second. */
const RETURNING_MS = 1250;

interface DetectorListener {
  onRollCalled(): void;
  onMembersChanged(): void;
}

export class FailureDetector {
  /** Beacons renew only the leases of those who have answered in this round. Each term begins with one. */
  round = 0;
  lastLossMs = -Infinity;
  /** Until then, others may be coming back through the link that has just brought one member back. */
  returningMs = -Infinity;
  private unanswered = new Set<AgentName>();
  private readonly admissions = new Map<AgentName, { readonly atMs: number; readonly barMs: number }>();
  private calledMs = 0;
  private heardMs: number;
  /** After a spell of hearing nobody, the leader lets the links come back before it trusts any suspicion. */
  private calmMs = -Infinity;
  private readonly unnoted = new Set<AgentName>();
  private readonly closeTimer: Timer;
  private readonly callTimer: Timer;
  private readonly calmTimer: Timer;
  readonly judgeSoon: () => void;

  constructor(
    private readonly leaderTerm: LeaderTerm,
    private readonly ledger: Ledger,
    private readonly suspicionReports: SuspicionReports,
    private readonly ring: Pick<Ring, "askMs">,
    private readonly lost: ReadonlySet<AgentName>,
    private readonly listener: DetectorListener,
  ) {
    const { context } = leaderTerm;
    this.heardMs = context.nowMs;
    this.closeTimer = leaderTerm.timer(() => this.close());
    this.callTimer = leaderTerm.timer(() => this.unanswered.size === 0 && this.suspects().length > 0 && this.call());
    this.calmTimer = leaderTerm.timer(() => this.judge());
    this.judgeSoon = leaderTerm.coalesce(() => this.judge());
  }

  /** `known` is the team as this agent last knew it as a member. */
  begin(known: Roster): void {
    this.announceUnheard(known);
    this.call();
    this.judgeSoon();
  }

  onPacket(): void {
    const { nowMs } = this.leaderTerm.context;
    if (nowMs - this.heardMs > this.ring.askMs) this.calmMs = nowMs + this.ring.askMs;
    this.heardMs = nowMs;
  }

  onSuspicion(from: AgentName): void {
    this.unnoted.add(from);
    this.judgeSoon();
  }

  answer(agent: AgentName): void {
    if (this.lost.has(agent) || this.ledger.roster.shutsOut(agent)) return;
    if (this.unanswered.delete(agent) && this.unanswered.size === 0) this.judgeSoon();
    const { nowMs } = this.leaderTerm.context;
    const { atMs = -Infinity, barMs = 0 } = this.admissions.get(agent) ?? {};
    if (this.ledger.roster.has(agent) || nowMs < atMs + barMs) return;
    this.admissions.set(agent, { atMs: nowMs, barMs });
    if (this.ledger.roster.knows(agent) && nowMs > this.returningMs) this.returningMs = nowMs + RETURNING_MS;
    this.announceJoining(agent, this.ledger.roster);
    this.ledger.put(this.ledger.roster.with(agent, this.ledger.version));
    this.listener.onMembersChanged();
  }

  /** The last leader may have committed changes and been lost before it could say so. */
  private announceUnheard(known: Roster): void {
    const { roster } = this.ledger;
    if (roster.version <= known.version) return;
    for (const member of roster.everyone) {
      if (roster.joinEpoch(member) === known.joinEpoch(member)) continue;
      const because = roster.record.absent.find(({ agent }) => agent === member)?.because ?? "it went silent";
      if (known.has(member)) this.ledger.announce({ kind: "given-up", member, because });
      if (roster.has(member)) this.announceJoining(member, known);
    }
  }

  private announceJoining(member: AgentName, before: Roster): void {
    this.ledger.announce({ kind: "joined", member, ...(!before.knows(member) && { recruited: true }) });
  }

  private call(): void {
    this.round++;
    this.calledMs = this.leaderTerm.context.nowMs;
    this.unanswered = new Set(this.ledger.roster.members);
    this.closeTimer.set(this.calledMs + this.ledger.roster.record.leaseMs * CLOCK_MARGIN);
    this.listener.onRollCalled();
  }

  private close(): void {
    const { nowMs, self } = this.leaderTerm.context;
    const { ledger } = this;
    this.unanswered.delete(self);
    if (this.unanswered.size === 0) return;
    const dueMs = Math.max(this.calledMs + ledger.roster.record.leaseMs * CLOCK_MARGIN, this.calmMs + this.ring.askMs);
    if (nowMs < dueMs) return this.closeTimer.set(dueMs);
    const isolated = !ledger.soleQuorum && nowMs - this.heardMs > this.ring.askMs;
    if (isolated || !ledger.settled) return this.closeTimer.set(nowMs + SECOND_OPINION_MS);
    for (const agent of [...this.unanswered])
      this.giveUp(agent, "it did not answer a roll call before its lease ran out");
  }

  private suspects(): AgentName[] {
    const { roster } = this.ledger;
    return [...this.suspicionReports.byReporter]
      .filter(([from, { term }]) => term === this.leaderTerm.term && roster.has(from))
      .flatMap(([from, { silent }]) => silent.filter(({ agent }) => roster.neighbours(from).includes(agent)))
      .filter(({ agent, seat }) => agent !== this.leaderTerm.context.self && roster.joinEpoch(agent) === seat)
      .map(({ agent }) => agent);
  }

  private judge(): void {
    const { context, link, term } = this.leaderTerm;
    const { ledger } = this;
    if (context.nowMs < this.calmMs) this.calmTimer.set(this.calmMs);
    else {
      for (const agent of this.suspects()) {
        if (!this.suspicionReports.unanimous(agent, ledger.roster, (latest) => latest.term === term)) continue;
        this.giveUp(agent, "its ring neighbours heard nothing from it for a whole lease");
      }
    }
    if (this.suspects().length > 0) this.callTimer.by(context.nowMs + SECOND_OPINION_MS + 2 * link.quality.roundTripMs);
    if (!ledger.committedState || ledger.committedState.roster.version !== ledger.roster.version) return;
    // Only now can a neighbour safely grant again: whatever was decided on its report has been committed.
    for (const from of this.unnoted) {
      const latest = this.suspicionReports.byReporter.get(from);
      if (latest?.term !== term) continue;
      link.send([from], { type: "noted", term, serial: latest.serial, team: ledger.roster.version }, "link");
    }
    this.unnoted.clear();
    this.lengthenLease();
  }

  private giveUp(agent: AgentName, evidence: string): void {
    const { ledger } = this;
    invariant(agent !== this.leaderTerm.context.self, "the leader gives itself up");
    const because = this.lost.has(agent) ? "an operator declared it lost" : evidence;
    this.unanswered.delete(agent);
    if (!ledger.roster.has(agent)) return;
    const { nowMs, timing } = this.leaderTerm.context;
    const { atMs = -Infinity, barMs = 0 } = this.admissions.get(agent) ?? {};
    const flapping = nowMs - atMs < FLAPPING_MS + 2 * timing.blackoutMs;
    this.admissions.set(agent, {
      atMs: nowMs,
      barMs: flapping ? Math.min(2 * barMs || FIRST_BAR_MS, LONGEST_BAR_MS) : 0,
    });
    this.lastLossMs = nowMs;
    ledger.put(ledger.roster.without(agent, because, ledger.version));
    ledger.announce({ kind: "given-up", member: agent, because });
    this.listener.onMembersChanged();
  }

  /** The team lease grows on a slow link, and never shrinks, so that a new leader knows how long old ones can last. */
  private lengthenLease(): void {
    const { context, link } = this.leaderTerm;
    const { record } = this.ledger.roster;
    if (!link.quality.measured) return;
    const leaseMs = teamLeaseMs(context.mission, context.timing, link.quality.roundTripMs);
    if (leaseMs > record.leaseMs) this.ledger.put({ ...record, leaseMs });
  }
}
