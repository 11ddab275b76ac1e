/**
 * What operators have commanded. A command takes effect at once and with no leader, and an agent passes it on to
 * its teammates. The ledger then keeps it for those that were away.
 */
import type { AgentName } from "../model/mission.js";
import type { MessageOf } from "../protocol/messages.js";
import { digest } from "../protocol/digest.js";
import { labelOf } from "../protocol/paths.js";
import type { Order } from "../protocol/records.js";
import type { Views } from "./consensus/views.js";
import type { Context } from "./context.js";
import { randomIndexes } from "./random.js";
import type { Timer } from "./timers.js";
import type { Link } from "./transport/link.js";
import type { Outbox } from "./transport/outbox.js";

const ORDERS = "/orders";
const FIRST_RELAY_GAP_MS = 50;
const LAST_RELAY_GAP_MS = 1000;
/** Everybody relays, so each telling all the others would cost a large team its size squared. */
const RELAY_FAN = 8;
/** From this gap on, an agent that hears nobody else relaying may have only one link, and tells all the others. */
const LONELY_RELAY_GAP_MS = 400;

/** Undefined if `known` already says all that `order` does. A resume lifts every pause that any receiver knew of. */
export function mergeOrder(known: Order | undefined, order: Order): Order | undefined {
  const lifts = [...new Set([...(known?.lifts ?? []), ...order.lifts])];
  return known?.lifts.length === lifts.length ? undefined : { ...order, lifts };
}

export class Commands {
  /** The robots that an operator has declared lost. They never act or vote again in this run. */
  readonly lost = new Set<AgentName>();
  started: boolean;
  aborted = false;
  /** When the team was last told to go, or to go on. */
  releasedMs: number;
  private pauses: string[] = [];
  /** Those that no later one has replaced. */
  assignments: readonly Order[] = [];
  private readonly orders = new Map<string, Order>();
  private relayGapMs = FIRST_RELAY_GAP_MS;
  private readonly relayTimer: Timer;
  /** Whether a teammate has relayed since this agent last did. */
  private echoed = false;

  constructor(
    private readonly context: Context,
    private readonly link: Link,
    private readonly outbox: Outbox,
    private readonly views: Views,
    private readonly onChanged: () => void,
  ) {
    this.started = !context.attended;
    this.releasedMs = context.attended ? context.nowMs : -Infinity;
    this.relayTimer = context.timers.create(() => this.relay());
    for (const { order } of context.recall("order")) this.keep(order);
    this.publish();
  }

  get paused(): boolean {
    return this.pauses.length > 0;
  }

  /** Whether this agent has been told to stop for good. */
  get grounded(): boolean {
    return this.aborted || this.lost.has(this.context.self);
  }

  /** A command that is repeated counts once, so that a late copy of a resume cannot lift a newer pause. */
  command({ id, verb, agent, role }: Omit<Order, "lifts" | "atMs">): void {
    const replaced = this.assignments.filter((order) => order.role === role).map((order) => order.id);
    const order = { id, verb, agent, role, lifts: verb === "resume" ? this.pauses : replaced };
    const timed = verb === "pause" || verb === "resume";
    if (!this.orders.has(id)) this.take([timed ? { ...order, atMs: this.context.nowMs } : order]);
  }

  /** How much of the time since `fromMs` the team has spent paused. */
  pausedMsSince(fromMs: number): number {
    const { nowMs } = this.context;
    const all = [...this.orders.values()];
    const pauses = all.flatMap(({ id, verb, atMs }) => (verb === "pause" && atMs !== undefined ? { id, atMs } : []));
    let [totalMs, countedToMs] = [0, fromMs];
    for (const { id, atMs } of pauses.sort((a, b) => a.atMs - b.atMs)) {
      const resumedMs = all.flatMap((order) => (order.lifts.includes(id) ? (order.atMs ?? atMs) : []));
      const endMs = Math.min(nowMs, ...resumedMs);
      totalMs += Math.max(0, endMs - Math.max(atMs, countedToMs));
      countedToMs = Math.max(countedToMs, endMs);
    }
    return totalMs;
  }

  handleOrders({ orders }: MessageOf<"orders">): void {
    this.echoed = true;
    this.take(orders);
  }

  onRosterChanged(): void {
    this.take(this.views.roster.record.orders);
    if (this.orders.size > 0) this.submit();
  }

  /** The agent that an operator wants in every role of this name. */
  assignee(role: string): AgentName | undefined {
    return this.assignments.findLast((order) => order.role === labelOf(role))?.agent;
  }

  private take(orders: readonly Order[]): void {
    const { context } = this;
    const news = orders.flatMap((order) => mergeOrder(this.orders.get(order.id), order) ?? []);
    for (const order of news) {
      const { id, verb, agent: member, role } = order;
      context.write({ kind: "order", order });
      if (!this.orders.has(id)) context.trace({ kind: "commanded", verb, member, ...(role !== undefined && { role }) });
      if (verb === "start" || verb === "resume") this.releasedMs = context.nowMs;
      this.keep(order);
    }
    if (news.length === 0) return;
    this.onChanged();
    this.publish();
  }

  private keep(order: Order): void {
    this.orders.set(order.id, order);
    this.started ||= order.verb === "start";
    this.aborted ||= order.verb === "abort";
    if (order.verb === "lost" && order.agent !== undefined) this.lost.add(order.agent);
    const all = [...this.orders.values()];
    const lifted = new Set(all.flatMap(({ lifts }) => lifts));
    this.pauses = all.filter(({ id, verb }) => verb === "pause" && !lifted.has(id)).map(({ id }) => id);
    this.assignments = all.filter(({ id, verb }) => verb === "assign" && !lifted.has(id));
  }

  private uncommitted(): Order[] {
    const committed = new Map(this.views.roster.record.orders.map((order) => [order.id, order]));
    return [...this.orders.values()].filter((order) => mergeOrder(committed.get(order.id), order));
  }

  private publish(): void {
    this.submit();
    this.relayGapMs = FIRST_RELAY_GAP_MS;
    this.relay();
  }

  private submit(): void {
    const orders = this.uncommitted();
    if (orders.length === 0) return this.outbox.withdraw(ORDERS);
    const message = { type: "file", orders } as const;
    this.outbox.ask({ topic: ORDERS, slot: "", edition: JSON.stringify(orders), message });
  }

  /** Until the ledger has them. Whoever then misses that record has no lease to act on. */
  private relay(): void {
    const orders = this.uncommitted().filter(({ verb }) => verb !== "start");
    if (orders.length === 0) return;
    const purpose = this.relayGapMs === FIRST_RELAY_GAP_MS ? "plan" : "link";
    this.link.send(this.relayTargets(), { type: "orders", orders }, purpose);
    this.echoed = false;
    this.relayTimer.set(this.context.nowMs + this.relayGapMs);
    this.relayGapMs = Math.min(2 * this.relayGapMs, LAST_RELAY_GAP_MS);
  }

  private relayTargets(): AgentName[] {
    const { self, nowMs } = this.context;
    const others = this.views.roster.everyone.filter((agent) => agent !== self);
    if (others.length <= RELAY_FAN || (!this.echoed && this.relayGapMs >= LONELY_RELAY_GAP_MS)) return others;
    const draw = randomIndexes(digest([self, nowMs]));
    return Array.from({ length: RELAY_FAN }, () => others.splice(draw(others.length), 1)[0]!);
  }
}
