/**
 * Turns messages into packets and back. What one input says to the same agents leaves in one packet. If the link has no
 * room for that, only the urgent part leaves at once.
 */
import type { AgentName } from "../../model/mission.js";
import type { Message, MessageOf, Pulse } from "../../protocol/messages.js";
import { decodePacket, encodePacket, MAX_PACKET_BYTES, OVERSIZED, type Packet } from "../../protocol/packet.js";
import type { Purpose } from "../../protocol/trace.js";
import { type Context, obtain } from "../context.js";
import type { Timer } from "../timers.js";
import { Bulk } from "./bulk.js";
import { Identity, type Team } from "./identity.js";
import { Quality } from "./quality.js";
import { Reassembly } from "./reassembly.js";
import { isUrgent, subjectOf } from "./urgency.js";

export type Sender = Pick<Packet, "from" | "incarnation" | "run" | "sentMs">;

interface HeartbeatSource {
  heartbeatFor(to: readonly AgentName[]): Pulse | null;
}

interface Outgoing {
  readonly to: readonly AgentName[];
  readonly purpose: Purpose;
  readonly run: number | undefined;
  readonly messages: Message[];
  readonly subjects: string[];
  pulse: Pulse | null;
}

/** How long an acknowledgement waits for another packet to ride on. */
const ACK_DELAY_MS = 10;
/** For the recipient to deal with a message. */
const HANDLING_MS = 15;
/** A longer packet would hold up the verdict that follows it. */
const FINAL_PACKET_BYTES = 8000;
const REFUSAL_GAP_MS = 10_000;
const REFUSALS_KEPT = 256;
const ANSWER_GAP_MS = 20;

/** What an agent that has not yet been welcomed to a run takes from one. None of it can move a vehicle. */
const BEFORE_JOINING: ReadonlySet<Message["type"]> = new Set([
  "fragment",
  "beacon",
  "welcome",
  "hello",
  "suspicions",
  "requestVote",
  "vote",
  "append",
  "appended",
  "invite",
  "propose",
  "orders",
  "over",
] as const);

const HANDLER_ACKNOWLEDGES: ReadonlySet<Message["type"]> = new Set(["delta", "flush"] as const);

export const sameAgents = (a: readonly AgentName[], b: readonly AgentName[]): boolean =>
  a === b || (a.length === b.length && a.every((agent, index) => agent === b[index]));

export class Link {
  readonly identity: Identity;
  readonly quality = new Quality();
  private readonly bulk: Bulk;
  private readonly reassembly = new Reassembly();
  private lastId = 0;
  private outgoing: Outgoing[] = [];
  private readonly loopback: Message[] = [];
  private readonly waiting = new Map<string, { to: readonly AgentName[]; message: Message; purpose: Purpose }>();
  private readonly acks = new Map<AgentName, MessageOf<"ack">>();
  private readonly ackTimer: Timer;
  private readonly refusedMs = new Map<string, number>();
  private readonly answeredMs = new Map<AgentName, number>();

  constructor(private readonly context: Context) {
    this.identity = new Identity(context);
    this.bulk = new Bulk(context, this.quality, {
      nextId: () => this.nextId(),
      answerMs: () => this.answerMs(),
      carry: (to, fragment, purpose) => context.emit({ kind: "send", to, bytes: this.encode(to, [fragment]), purpose }),
    });
    this.ackTimer = context.timers.create(() => {
      for (const agent of this.acks.keys()) this.packetFor([agent], "link");
    });
  }

  /** For a message that is to be acknowledged. */
  nextId(): number {
    return ++this.lastId;
  }

  /** How long an answer may take, if it needs that many round trips. */
  answerMs(roundTrips = 1): number {
    return roundTrips * this.quality.roundTripMs + ACK_DELAY_MS + HANDLING_MS;
  }

  /** Whether a large packet is part of the way across. */
  get transferring(): boolean {
    return this.bulk.advancing;
  }

  /** Whether a message on that subject is waiting for room on the link, or is on its way in fragments. */
  carries(agent: AgentName, subject: string): boolean {
    return this.bulk.carries(agent, subject);
  }

  /** Whether it has acknowledged its fragments in good time. */
  responsive(agent: AgentName): boolean {
    return this.bulk.responsive(agent);
  }

  /**
   * Once, unreliably. A message to this agent itself is handled within the same input, and never leaves. One that is not
   * urgent waits while another on its `subject` has yet to leave, and only the latest does. A repeat, whose purpose
   * is "link", is dropped until that one has arrived.
   */
  send(to: readonly AgentName[], message: Message, purpose: Purpose, subject = subjectOf(message)): void {
    const { self } = this.context;
    let others = to.includes(self) ? to.filter((agent) => agent !== self) : to;
    if (others !== to) this.loopback.push(message);
    const queues = subject !== undefined && !isUrgent(message);
    if (queues && purpose === "link") others = others.filter((agent) => !this.carries(agent, subject));
    else if (queues) {
      const held = others.filter((agent) => this.bulk.holds(agent, subject));
      if (held.length > 0) this.waiting.set(subject, { to: held, message, purpose });
      else this.waiting.delete(subject);
      others = others.filter((agent) => !held.includes(agent));
    }
    if (others.length === 0) return;
    const { messages, subjects } = this.packetFor(others, purpose);
    messages.push(message);
    if (queues) subjects.push(subject);
  }

  /** Sends a packet at the end of this input, if only to carry a heartbeat. */
  touch(to: readonly AgentName[]): void {
    this.packetFor(to, "link");
  }

  /** Tells a straggler how its run ended. */
  answerOver(packet: Packet, run: number, ending: Omit<MessageOf<"over">, "type">): void {
    // Neither needs an answer, and two agents that have both finished must fall silent.
    if (!packet.pulse && packet.messages.every(({ type }) => type === "ack")) return;
    if (packet.messages.some(({ type }) => type === "over")) return;
    if (this.context.nowMs < (this.answeredMs.get(packet.from) ?? -Infinity) + ANSWER_GAP_MS) return;
    this.answeredMs.set(packet.from, this.context.nowMs);
    this.packetFor([packet.from], "link", run).messages.push({
      type: "over",
      ...ending,
      incarnation: packet.incarnation,
    });
  }

  /** Gives the packet if it is from a teammate in this run. `leftMs` is when its last fragment left, if it had any. */
  open(bytes: Uint8Array, team: Team | undefined, leftMs?: number): Packet | undefined {
    const packet = decodePacket(bytes, this.context.nowMs, { leftMs });
    if (typeof packet === "string") return void this.refuse(undefined, packet);
    if (packet.from === this.context.self || (packet.to ?? this.context.self) !== this.context.self) return undefined;
    const objection = this.identity.objection(packet, team);
    if (objection === undefined) return packet;
    this.reject(packet, objection);
    return undefined;
  }

  /** Whether a message of an opened packet is to be handled. If so it is acknowledged, unless its handler must. */
  accept(message: Message, packet: Packet): boolean {
    if (packet.run !== this.identity.run && packet.run !== 0 && !BEFORE_JOINING.has(message.type)) return false;
    if ("id" in message && message.id !== undefined && !HANDLER_ACKNOWLEDGES.has(message.type))
      this.acknowledge(packet, message.id);
    return true;
  }

  /** Gives the bytes of the packet that this completes. */
  handleFragment(fragment: MessageOf<"fragment">, packet: Packet): Uint8Array | undefined {
    // The sender is waiting for room, so this acknowledgement waits for no ride.
    this.touch([packet.from]);
    if (fragment.size > MAX_PACKET_BYTES) this.refuse(packet.from, OVERSIZED);
    return this.reassembly.add(fragment, packet, this.context.nowMs);
  }

  handleAck(id: number, from: AgentName): void {
    this.bulk.handleAck(id, from);
  }

  /** The next message that this agent has sent to itself. */
  nextToSelf(): [Message, Sender] | undefined {
    const message = this.loopback.length > 0 && this.loopback.shift();
    if (!message) return undefined;
    const { incarnation, run } = this.identity;
    return [message, { from: this.context.self, incarnation, run, sentMs: this.context.nowMs }];
  }

  /** Sends what this input has said. `heartbeats` offers each packet the heartbeat that could ride on it. */
  flush(heartbeats: HeartbeatSource | undefined): void {
    for (const [subject, { to, message, purpose }] of this.waiting)
      if (!to.some((agent) => this.bulk.holds(agent, subject))) this.send(to, message, purpose, subject);
    if (this.outgoing.length > 0) {
      // The widest first, so that a heartbeat rides on it and needs no packet of its own.
      const widest =
        this.outgoing.length > 1 ? this.outgoing.toSorted((a, b) => b.to.length - a.to.length) : this.outgoing;
      for (const outgoing of widest) outgoing.pulse = heartbeats?.heartbeatFor(outgoing.to) ?? null;
      for (const outgoing of this.outgoing) this.dispatch(outgoing, !heartbeats);
      this.outgoing = [];
    }
    if (!this.bulk.idle) this.bulk.pump();
    // An agent whose mission is over falls silent.
    if (!heartbeats) this.bulk.clear();
  }

  /** Once the mission is `over` there is no heartbeat to make way for, and no later chance to send. */
  private dispatch(outgoing: Outgoing, over: boolean): void {
    const { context, bulk } = this;
    const { to, purpose, run, pulse, messages, subjects } = outgoing;
    if (this.acks.size > 0 && run === undefined) this.piggybackAcks(outgoing);
    if (!pulse && messages.length === 0) return;
    const bytes = this.encode(to, messages, pulse, run);
    const last = over && bytes.length <= FINAL_PACKET_BYTES;
    const allUrgent = last || messages.every(isUrgent);
    if (allUrgent && messages.length > 0) bulk.yieldTo(bytes.length);
    if (allUrgent || bulk.admit(bytes.length)) return context.emit({ kind: "send", to, bytes, purpose });
    const urgent = messages.filter(isUrgent);
    if (!pulse && urgent.length === 0) return bulk.add({ to, bytes, purpose, subjects });
    context.emit({ kind: "send", to, bytes: this.encode(to, urgent, pulse), purpose: "link" });
    const rest = messages.filter((message) => !isUrgent(message));
    bulk.add({ to, bytes: this.encode(to, rest), purpose, subjects });
  }

  private encode(to: readonly AgentName[], messages: Message[], pulse: Pulse | null = null, run?: number): Uint8Array {
    const { digests, incarnation } = this.identity;
    return encodePacket({
      mission: digests.mission,
      recipes: digests.recipes,
      run: run ?? this.identity.run,
      from: this.context.self,
      incarnation,
      to: to.length === 1 ? (to[0] ?? null) : null,
      sentMs: this.context.nowMs,
      pulse,
      messages,
    });
  }

  private packetFor(to: readonly AgentName[], purpose: Purpose, run?: number): Outgoing {
    let outgoing = this.outgoing.find(
      (each) => each.purpose === purpose && each.run === run && sameAgents(each.to, to),
    );
    if (!outgoing) this.outgoing.push((outgoing = { to, purpose, run, messages: [], subjects: [], pulse: null }));
    return outgoing;
  }

  acknowledge({ from, incarnation }: Sender, id: number): void {
    if (this.acks.get(from)?.incarnation !== incarnation) this.acks.delete(from);
    obtain(this.acks, from, () => ({ type: "ack" as const, to: from, incarnation, ids: [] })).ids.push(id);
    this.ackTimer.by(this.context.nowMs + ACK_DELAY_MS);
  }

  private piggybackAcks({ to, messages }: Outgoing): void {
    // On a wide multicast they would cost everybody the work of reading them.
    if (to.length > 4) return;
    for (const agent of to) {
      const ack = this.acks.get(agent);
      if (ack) messages.push(ack);
      this.acks.delete(agent);
    }
  }

  private reject(packet: Packet, objection: string): void {
    const { identity } = this;
    const fresh = this.refuse(packet.from, objection);
    if (packet.mission !== identity.digests.mission) return;
    const ending = identity.past.get(packet.run);
    if (ending) return this.answerOver(packet, packet.run, ending);
    if (packet.recipes === identity.digests.recipes) return;
    // Exchanging a digest of each recipe lets both ends name the one that differs.
    const manifest = packet.messages.find((message) => message.type === "manifest");
    if (manifest) this.refuse(packet.from, identity.differences(manifest.recipes));
    if (manifest ? manifest.reply : fresh) {
      this.send([packet.from], { type: "manifest", recipes: identity.digests.each, reply: !manifest }, "link");
    }
  }

  /** Says why in the trace, but not so often that noise on the radio floods it. */
  private refuse(from: AgentName | undefined, because: string): boolean {
    const key = `${from}:${because}`;
    const { nowMs } = this.context;
    if (nowMs < (this.refusedMs.get(key) ?? -Infinity) + REFUSAL_GAP_MS) return false;
    if (this.refusedMs.size >= REFUSALS_KEPT) this.refusedMs.clear();
    this.refusedMs.set(key, nowMs);
    this.context.trace({ kind: "refused", from, because });
    return true;
  }
}
