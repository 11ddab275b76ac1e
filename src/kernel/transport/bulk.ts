/**
 * Sends the packets that the link has no room for, in fragments and at its pace. To the rest of the kernel, such a
 * packet is only one that was delayed, and it may still be lost.
 */
import type { AgentName } from "../../model/mission.js";
import type { MessageOf } from "../../protocol/messages.js";
import type { Purpose } from "../../protocol/trace.js";
import { obtain, type Context } from "../context.js";
import type { Timer } from "../timers.js";
import { Pace, type Departure } from "./pace.js";
import type { Quality } from "./quality.js";

/** What a fragment's own packet adds to it, roughly. */
const HEAD_BYTES = 90;
const LONGEST_FRAGMENT_BYTES = 60_000;
/** Packets up to this size are never split, and take turns with the fragments of larger ones. */
const SMALL_BYTES = 800;
/** A small packet that has waited this long is dropped. What still matters is repeated by its sender. */
const LONGEST_WAIT_MS = 5000;
/** A recipient that acknowledges nothing for this long, besides the blackout, is given no more of a packet. */
const PATIENCE_MS = 10_000;
/** How many lost fragments are remembered, in case they were only late. */
const OVERDUE_KEPT = 256;

export interface Parcel {
  readonly to: readonly AgentName[];
  readonly bytes: Uint8Array;
  readonly purpose: Purpose;
  /** What its messages are about. */
  readonly subjects: readonly string[];
}

interface Transfer extends Parcel {
  readonly id: number;
  /** When it was queued, and then when its first fragment left. */
  sinceMs: number;
  /** How much has been sent once. */
  offset: number;
  /** How many of its bytes each recipient has yet to acknowledge. */
  readonly owed: Map<AgentName, number>;
  readonly repeats: Set<Fragment>;
}

interface Fragment {
  readonly transfer: Transfer;
  readonly offset: number;
  readonly length: number;
  readonly waiting: Set<AgentName>;
}

interface Flight extends Departure {
  readonly fragment: Fragment;
  answered: boolean;
}

interface Carrier {
  /** The id of a message that is to be acknowledged. */
  nextId(): number;
  /** How long an acknowledgement takes when nothing is queued. */
  answerMs(): number;
  carry(to: readonly AgentName[], fragment: MessageOf<"fragment">, purpose: Purpose): void;
}

export class Bulk {
  private readonly pace: Pace;
  private readonly small = new Set<Transfer>();
  private readonly large = new Set<Transfer>();
  private smallNext = true;
  private readonly flights = new Map<number, Flight>();
  private readonly overdue = new Map<number, Flight>();
  private readonly subjects = new Map<AgentName, Map<string, Transfer>>();
  /** When each agent was sent the first fragment since it last acknowledged one. */
  private readonly askedMs = new Map<AgentName, number>();
  private readonly timer: Timer;

  constructor(
    private readonly context: Context,
    quality: Quality,
    private readonly carrier: Carrier,
  ) {
    this.pace = new Pace(quality, context.mission.agents.size);
    // Every input ends with `pump`, so waking is enough.
    this.timer = context.timers.create(() => undefined);
  }

  get idle(): boolean {
    return this.small.size + this.large.size + this.flights.size === 0;
  }

  /** Whether somebody is part of the way through receiving a large packet. */
  get advancing(): boolean {
    return [...this.large].some(({ owed, bytes }) => [...owed.values()].some((left) => left < bytes.length));
  }

  carries(agent: AgentName, subject: string): boolean {
    return this.subjects.get(agent)?.has(subject) === true;
  }

  responsive(agent: AgentName): boolean {
    return this.silentMs(agent) <= this.carrier.answerMs();
  }

  /** Whether some of a packet on that subject has yet to leave for the first time. */
  holds(agent: AgentName, subject: string): boolean {
    const transfer = this.subjects.get(agent)?.get(subject);
    return transfer !== undefined && transfer.offset < transfer.bytes.length;
  }

  /** Whether a packet of this size may leave now, by itself. If so it is counted as having left. */
  admit(bytes: number): boolean {
    this.pace.advance(this.context.nowMs);
    return this.pace.admit(bytes);
  }

  /** An urgent packet of this size has left. */
  yieldTo(bytes: number): void {
    this.pace.advance(this.context.nowMs);
    this.pace.yieldTo(bytes);
  }

  add(parcel: Parcel): void {
    const { to, bytes, subjects } = parcel;
    const transfer: Transfer = {
      ...parcel,
      id: this.carrier.nextId(),
      sinceMs: this.context.nowMs,
      offset: 0,
      owed: new Map(to.map((agent) => [agent, bytes.length])),
      repeats: new Set(),
    };
    for (const agent of to)
      for (const subject of subjects) obtain(this.subjects, agent, () => new Map()).set(subject, transfer);
    (bytes.length <= SMALL_BYTES ? this.small : this.large).add(transfer);
  }

  handleAck(id: number, from: AgentName): void {
    const flight = this.flights.get(id) ?? this.overdue.get(id);
    if (!flight) return;
    const { transfer, waiting, length } = flight.fragment;
    this.askedMs.delete(from);
    if (!flight.answered) {
      flight.answered = true;
      this.pace.advance(this.context.nowMs);
      this.pace.measure(flight);
      if (this.flights.has(id)) this.pace.land(flight);
    }
    const left = transfer.owed.get(from);
    if (!waiting.delete(from) || left === undefined) return;
    if (waiting.size === 0) this.flights.delete(id);
    if (left > length) transfer.owed.set(from, left - length);
    else this.release(transfer, from);
  }

  /** Sends as much as there is room for. */
  pump(): void {
    const { nowMs } = this.context;
    this.pace.advance(nowMs);
    this.expire();
    let waitMs = 0;
    while (waitMs === 0) waitMs = this.sendNext();
    const [oldest] = this.flights.values();
    this.timer.set(Math.min(nowMs + waitMs, oldest ? this.pace.dueMs(oldest, this.carrier.answerMs()) : Infinity));
  }

  /** Drops all that is left. */
  clear(): void {
    for (const collection of [this.small, this.large, this.flights, this.overdue, this.subjects]) collection.clear();
    this.timer.clear();
  }

  private expire(): void {
    for (const [id, flight] of this.flights) {
      if (this.context.nowMs < this.pace.dueMs(flight, this.carrier.answerMs())) break;
      const { fragment } = flight;
      const { transfer } = fragment;
      this.flights.delete(id);
      this.overdue.set(id, flight);
      if (!flight.answered) this.pace.land(flight);
      // A packet that went in one piece is lost like any other, and its sender may have something newer to say.
      if (fragment.length === transfer.bytes.length) this.drop(transfer);
      else transfer.repeats.add(fragment);
    }
    for (const id of this.overdue.keys()) if (this.overdue.size <= OVERDUE_KEPT || !this.overdue.delete(id)) break;
  }

  /** Gives zero if it sent a fragment, and otherwise how long to wait. */
  private sendNext(): number {
    const lanes = this.smallNext ? [this.small, this.large] : [this.large, this.small];
    let spare: Transfer | undefined;
    for (const lane of lanes) {
      for (const transfer of lane) {
        const to = this.nextRecipients(transfer);
        if (to.length === 0) continue;
        if (to.some((agent) => this.responsive(agent))) return this.send(transfer, to, 1);
        spare ??= transfer;
      }
    }
    // Those who may be dead must leave room for what the rest will need.
    return spare ? this.send(spare, this.nextRecipients(spare), 1 / 2) : Infinity;
  }

  private silentMs(agent: AgentName): number {
    return this.context.nowMs - (this.askedMs.get(agent) ?? Infinity);
  }

  /** Those who are to have its next fragment. Repeats come last, since a dead recipient needs them all. */
  private nextRecipients(transfer: Transfer): AgentName[] {
    const { owed, repeats, offset, bytes } = transfer;
    const [ageMs, patienceMs] = [this.context.nowMs - transfer.sinceMs, PATIENCE_MS + this.context.timing.blackoutMs];
    if (offset === 0 && bytes.length <= SMALL_BYTES && ageMs > LONGEST_WAIT_MS) this.drop(transfer);
    if (offset > 0 && ageMs > patienceMs)
      for (const agent of owed.keys()) if (this.silentMs(agent) > patienceMs) this.release(transfer, agent);
    if (offset < bytes.length) return [...owed.keys()];
    for (const fragment of repeats) {
      const to = [...fragment.waiting].filter((agent) => owed.has(agent));
      if (to.length > 0) return to;
      repeats.delete(fragment);
    }
    return [];
  }

  private send(transfer: Transfer, to: readonly AgentName[], share: number): number {
    const { pace, carrier } = this;
    const { bytes, repeats } = transfer;
    const [repeat] = transfer.offset < bytes.length ? [] : repeats;
    const fragment = repeat ?? {
      transfer,
      offset: transfer.offset,
      length: this.cut(transfer, share),
      waiting: new Set(to),
    };
    const { offset, length } = fragment;
    const waitMs = pace.waitMs(length + HEAD_BYTES, share);
    if (waitMs > 0) return waitMs;
    if (transfer.offset === 0) transfer.sinceMs = this.context.nowMs;
    if (!repeats.delete(fragment)) transfer.offset += length;
    for (const agent of to) obtain(this.askedMs, agent, () => this.context.nowMs);
    this.smallNext = bytes.length > SMALL_BYTES;
    const id = carrier.nextId();
    this.flights.set(id, { ...pace.depart(length + HEAD_BYTES), fragment, answered: false });
    const part = bytes.subarray(offset, offset + length);
    const message = { type: "fragment", id, of: transfer.id, size: bytes.length, offset, bytes: part } as const;
    carrier.carry(to, message, repeat ? "link" : transfer.purpose);
    return 0;
  }

  /** The length of its next fragment. */
  private cut({ bytes, offset }: Transfer, share: number): number {
    const left = bytes.length - offset;
    const whole = bytes.length <= SMALL_BYTES || this.pace.fits(left + HEAD_BYTES, share);
    return Math.min(left, LONGEST_FRAGMENT_BYTES, whole ? left : this.pace.fragmentBytes - HEAD_BYTES);
  }

  private drop(transfer: Transfer): void {
    for (const agent of transfer.owed.keys()) this.release(transfer, agent);
  }

  /** The agent has all of it, or is to have no more. */
  private release(transfer: Transfer, agent: AgentName): void {
    transfer.owed.delete(agent);
    const subjects = this.subjects.get(agent);
    for (const subject of transfer.subjects) if (subjects?.get(subject) === transfer) subjects.delete(subject);
    if (transfer.owed.size > 0) return;
    this.small.delete(transfer);
    this.large.delete(transfer);
  }
}
