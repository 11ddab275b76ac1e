/**
 * Keeps members' copies of long records up to date by deltas. A member is sent the next version only when it has
 * acknowledged the last, so the leader knows what the delta is to be based on, and a slow link skips versions.
 */
import type { AgentName } from "../../model/mission.js";
import { deltaOf, isDelta, lengthOf } from "../../protocol/deltas.js";
import type { MessageOf } from "../../protocol/messages.js";
import { keyOf, type LedgerRecord } from "../../protocol/records.js";
import { obtain } from "../context.js";
import type { Timer } from "../timers.js";
import { LEADER_TOPIC, type LeaderTerm } from "./leader-term.js";

/** A shorter record is sent whole, with no wait for an acknowledgement. */
const MOST_ITEMS_WHOLE = 12;

export const isLong = (record: LedgerRecord): boolean => lengthOf(record) > MOST_ITEMS_WHOLE;

interface Delivery {
  readonly slot: string;
  readonly copy: LedgerRecord;
  unanswered: number;
}

interface Feed {
  version: number;
  copyFor: (agent: AgentName) => LedgerRecord;
  /** The copy that each member has acknowledged, and the one that is on its way to it. */
  readonly known: Map<AgentName, LedgerRecord>;
  readonly deliveries: Map<AgentName, Delivery>;
}

export class Feeds {
  private readonly feeds = new Map<string, Feed>();
  /** Members that have answered, and lack a later version. */
  private readonly due = new Map<Feed, AgentName[]>();
  private readonly timer: Timer;
  private serial = 0;

  constructor(private readonly leaderTerm: LeaderTerm) {
    this.timer = leaderTerm.timer(() => {
      for (const [feed, agents] of this.due) this.send(feed, agents);
      this.due.clear();
    });
  }

  /** Whether the record goes by deltas. One that has been long always does. */
  takes(record: LedgerRecord): boolean {
    return isLong(record) || this.feeds.has(keyOf(record));
  }

  publish(record: LedgerRecord, to: readonly AgentName[], copyFor: Feed["copyFor"]): void {
    const { version } = record;
    const feed = obtain(this.feeds, keyOf(record), () => ({
      version,
      copyFor,
      known: new Map(),
      deliveries: new Map(),
    }));
    if (version > feed.version) Object.assign(feed, { version, copyFor });
    this.send(feed, to);
  }

  delivered(record: LedgerRecord, agent: AgentName): boolean {
    return (this.feeds.get(keyOf(record))?.known.get(agent)?.version ?? 0) >= record.version;
  }

  /** The member's copy is not the one that it acknowledged, so it is to have the record whole. */
  handleUnbased({ key, version }: MessageOf<"unbased">, from: AgentName): void {
    const feed = this.feeds.get(key);
    const delivery = feed?.deliveries.get(from);
    if (!feed || delivery?.copy.version !== version || !feed.known.delete(from)) return;
    feed.deliveries.delete(from);
    this.leaderTerm.outbox.answered(LEADER_TOPIC, delivery.slot, from);
  }

  drop(key: string): void {
    const feed = this.feeds.get(key);
    if (feed) this.due.delete(feed);
    this.feeds.delete(key);
  }

  private send(feed: Feed, to: readonly AgentName[]): void {
    const groups = new Map<LedgerRecord, Map<LedgerRecord | undefined, AgentName[]>>();
    for (const agent of new Set(to)) {
      const base = feed.known.get(agent);
      if (feed.deliveries.has(agent) || (base?.version ?? 0) >= feed.version) continue;
      const byBase = obtain(groups, feed.copyFor(agent), () => new Map());
      obtain(byBase, base, () => []).push(agent);
    }
    for (const [copy, byBase] of groups) for (const [base, agents] of byBase) this.post(feed, agents, copy, base);
  }

  private post(feed: Feed, to: readonly AgentName[], copy: LedgerRecord, base: LedgerRecord | undefined): void {
    const delivery = { slot: `view ${keyOf(copy)} ${++this.serial}`, copy, unanswered: to.length };
    const record = deltaOf(copy, base);
    for (const agent of to) feed.deliveries.set(agent, delivery);
    this.leaderTerm.outbox.tell(to, {
      topic: LEADER_TOPIC,
      slot: delivery.slot,
      message: { type: isDelta(record) ? "delta" : "view", record },
      onAnswer: (agent) => this.onAnswer(feed, delivery, agent),
    });
  }

  private onAnswer(feed: Feed, delivery: Delivery, agent: AgentName): void {
    const { context, link, outbox } = this.leaderTerm;
    if (feed.deliveries.delete(agent)) feed.known.set(agent, delivery.copy);
    if (--delivery.unanswered === 0) outbox.withdraw(LEADER_TOPIC, delivery.slot);
    if (feed.known.get(agent)?.version !== feed.version) obtain(this.due, feed, () => []).push(agent);
    // Waiting a little for the others lets them share one multicast.
    if (this.due.size > 0) this.timer.by(context.nowMs + (delivery.unanswered > 0 ? link.answerMs() : 0));
  }
}
