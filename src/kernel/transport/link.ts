/** Turns messages into packets and back. What one input says to the same agents leaves in one packet. */
import type { AgentName } from "../../model/mission.js";
import type { Message, MessageOf, Pulse } from "../../protocol/messages.js";
import { decodePacket, encodePacket, type Packet } from "../../protocol/packet.js";
import type { Purpose } from "../../protocol/trace.js";
import { obtain, type Context } from "../context.js";
import type { Timer } from "../timers.js";
import { Identity, type Team } from "./identity.js";
import { Quality } from "./quality.js";

export type Sender = Pick<Packet, "from" | "incarnation" | "run" | "sentMs">;
type Handler<Type extends Message["type"]> = (message: MessageOf<Type>, sender: Sender) => void;

interface Heart {
  heartbeatFor(to: readonly AgentName[]): Pulse | null;
}

interface Outgoing {
  readonly to: readonly AgentName[];
  readonly purpose: Purpose;
  readonly run: number | undefined;
  readonly messages: Message[];
  pulse: Pulse | null;
}

/** How long an acknowledgement waits for another packet to ride on. */
export const ACK_DELAY_MS = 10;
const REFUSAL_GAP_MS = 10_000;
const REFUSALS_KEPT = 256;
const ANSWER_GAP_MS = 20;

/** What an agent that has not yet been welcomed to a run takes from one. None of it can move a vehicle. */
const BEFORE_JOINING: ReadonlySet<Message["type"]> = new Set([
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

export const sameAgents = (a: readonly AgentName[], b: readonly AgentName[]): boolean =>
  a === b || (a.length === b.length && a.every((agent, index) => agent === b[index]));

export class Link {
  readonly identity: Identity;
  readonly quality = new Quality();
  private readonly handlers = new Map<string, (message: never, sender: Sender) => void>();
  private outgoing: Outgoing[] = [];
  private readonly loopback: Message[] = [];
  private readonly acks = new Map<AgentName, MessageOf<"ack">>();
  private readonly ackTimer: Timer;
  private readonly refusedMs = new Map<string, number>();
  private readonly answeredMs = new Map<AgentName, number>();

  constructor(private readonly context: Context) {
    this.identity = new Identity(context);
    this.ackTimer = context.timers.create(() => {
      for (const agent of this.acks.keys()) this.packetFor([agent], "link");
    });
  }

  on<Type extends Message["type"]>(type: Type, handler: Handler<Type>): void {
    this.handlers.set(type, handler);
  }

  /** Once, unreliably. A message to this agent itself is handled within the same input, and never leaves. */
  send(to: readonly AgentName[], message: Message, purpose: Purpose): void {
    const { self } = this.context;
    const others = to.includes(self) ? to.filter((agent) => agent !== self) : to;
    if (others !== to) this.loopback.push(message);
    if (others.length > 0) this.packetFor(others, purpose).messages.push(message);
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

  /** Gives the packet if it is from a teammate in this run. */
  open(bytes: Uint8Array, team: Team | undefined): Packet | undefined {
    const packet = decodePacket(bytes, this.context.nowMs);
    if (typeof packet === "string") return void this.refuse(undefined, packet);
    if (packet.from === this.context.self || (packet.to ?? this.context.self) !== this.context.self) return undefined;
    const objection = this.identity.objection(packet, team);
    if (objection === undefined) return packet;
    this.turnAway(packet, objection);
    return undefined;
  }

  /** Whether a message of an opened packet is to be handled. If so, and it asks for that, it is acknowledged. */
  accept(message: Message, packet: Packet): boolean {
    if (packet.run !== this.identity.run && packet.run !== 0 && !BEFORE_JOINING.has(message.type)) return false;
    if ("id" in message && message.id !== undefined) this.acknowledge(packet, message.id);
    return true;
  }

  /** The next message that this agent has sent to itself. */
  nextToSelf(): [Message, Sender] | undefined {
    const message = this.loopback.length > 0 && this.loopback.shift();
    if (!message) return undefined;
    const { incarnation, run } = this.identity;
    return [message, { from: this.context.self, incarnation, run, sentMs: this.context.nowMs }];
  }

  /** Sends what this input has said. `heart` offers each packet the heartbeat that could ride on it. */
  flush(heart: Heart | undefined): void {
    if (this.outgoing.length === 0) return;
    const { digests, incarnation } = this.identity;
    // The widest first, so that a heartbeat rides on it and needs no packet of its own.
    const widest =
      this.outgoing.length > 1 ? this.outgoing.toSorted((a, b) => b.to.length - a.to.length) : this.outgoing;
    for (const outgoing of widest) outgoing.pulse = heart?.heartbeatFor(outgoing.to) ?? null;
    for (const outgoing of this.outgoing) {
      const { to, purpose, run, pulse, messages } = outgoing;
      if (this.acks.size > 0 && run === undefined) this.boardAcks(outgoing);
      if (!pulse && messages.length === 0) continue;
      const bytes = encodePacket({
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
      this.context.emit({ kind: "send", to, bytes, purpose });
    }
    this.outgoing = [];
  }

  handle(message: Message, sender: Sender): void {
    this.handlers.get(message.type)?.(message as never, sender);
  }

  private packetFor(to: readonly AgentName[], purpose: Purpose, run?: number): Outgoing {
    let outgoing = this.outgoing.find(
      (each) => each.purpose === purpose && each.run === run && sameAgents(each.to, to),
    );
    if (!outgoing) this.outgoing.push((outgoing = { to, purpose, run, messages: [], pulse: null }));
    return outgoing;
  }

  private acknowledge({ from, incarnation }: Sender, id: number): void {
    if (this.acks.get(from)?.incarnation !== incarnation) this.acks.delete(from);
    obtain(this.acks, from, () => ({ type: "ack" as const, to: from, incarnation, ids: [] })).ids.push(id);
    this.ackTimer.by(this.context.nowMs + ACK_DELAY_MS);
  }

  private boardAcks({ to, messages }: Outgoing): void {
    // On a wide multicast they would cost everybody the work of reading them.
    if (to.length > 4) return;
    for (const agent of to) {
      const ack = this.acks.get(agent);
      if (ack) messages.push(ack);
      this.acks.delete(agent);
    }
  }

  private turnAway(packet: Packet, objection: string): void {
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
