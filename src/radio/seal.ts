/**
 * The envelope that a team key puts round each packet.
 *
 *     version, form and kind u8, incarnation (6 bytes), stamp (6), sender, payload, tag (8)
 *
 * A member of the mission is named by two bytes of a hash, which unlike a place in a list means the same to agents
 * whose missions differ. Anyone else is named in full, after a length u8. The tag is a truncated HMAC-SHA-256 of the
 * sender's name and all before it. Each guess at one costs a forger a packet, so 64 bits is ample.
 */
import { type KeyObject, createHmac, createSecretKey, timingSafeEqual } from "node:crypto";
import crc32 from "crc-32";
import type { AgentName } from "../model/mission.js";
import type { Station } from "./station.js";

const KINDS = ["data", "challenge", "proof"] as const;
const VERSION_1 = 0xb0;
const NAMED_IN_FULL = 0x08;
const SENDER_AT = 13;
const TAG_BYTES = 8;
export const INCARNATION_BYTES = 6;
export const MAX_NAME_BYTES = 255;

export interface Envelope {
  readonly kind: (typeof KINDS)[number];
  readonly from: AgentName;
  /** Drawn at random each time the sender starts. In hexadecimal. */
  readonly incarnation: string;
  /** Microseconds into that incarnation. No two of its packets have the same. */
  readonly stampUs: number;
  readonly payload: Uint8Array;
}

const hashOf = (name: AgentName): number => crc32.str(name) & 0xffff;

export class Seal {
  private readonly key: KeyObject;
  /** Undefined where two members have the same hash. */
  private readonly members = new Map<number, AgentName | undefined>();

  /** Teams that were given the same key still cannot speak for each other. */
  constructor(teamKey: Uint8Array, { team, members }: Omit<Station, "self">) {
    this.key = createSecretKey(createHmac("sha256", teamKey).update(`muster team ${team}`).digest());
    for (const name of members) this.members.set(hashOf(name), this.members.has(hashOf(name)) ? undefined : name);
  }

  close({ kind, from, incarnation, stampUs, payload }: Envelope): Buffer {
    const hash = hashOf(from);
    const inFull = this.members.get(hash) !== from;
    const payloadAt = SENDER_AT + (inFull ? 1 + Buffer.byteLength(from) : 2);
    const tagAt = payloadAt + payload.length;
    const packet = Buffer.allocUnsafe(tagAt + TAG_BYTES);
    packet.writeUInt8(VERSION_1 + (inFull ? NAMED_IN_FULL : 0) + KINDS.indexOf(kind), 0);
    packet.fill(incarnation, 1, 1 + INCARNATION_BYTES, "hex");
    packet.writeUIntLE(stampUs, 7, 6);
    if (inFull) packet.write(from, packet.writeUInt8(payloadAt - SENDER_AT - 1, SENDER_AT));
    else packet.writeUInt16LE(hash, SENDER_AT);
    packet.set(payload, payloadAt);
    packet.set(this.tag(from, packet.subarray(0, tagAt)), tagAt);
    return packet;
  }

  /** Absent unless a holder of the key made exactly these bytes. */
  open(bytes: Uint8Array): Envelope | undefined {
    if (bytes.length < SENDER_AT + 2 + TAG_BYTES) return undefined;
    const signed = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length - TAG_BYTES);
    const first = signed.readUInt8(0);
    const kind = KINDS[(first & ~NAMED_IN_FULL) - VERSION_1];
    const inFull = (first & NAMED_IN_FULL) !== 0;
    const payloadAt = SENDER_AT + (inFull ? 1 + signed.readUInt8(SENDER_AT) : 2);
    const from = inFull
      ? signed.toString("utf8", SENDER_AT + 1, payloadAt)
      : this.members.get(signed.readUInt16LE(SENDER_AT));
    if (!kind || !from || !timingSafeEqual(this.tag(from, signed), bytes.subarray(signed.length))) return undefined;
    const [incarnation, stampUs] = [signed.toString("hex", 1, 1 + INCARNATION_BYTES), signed.readUIntLE(7, 6)];
    return { kind, from, incarnation, stampUs, payload: signed.subarray(payloadAt) };
  }

  private tag(from: AgentName, signed: Uint8Array): Buffer {
    return createHmac("sha256", this.key).update(JSON.stringify(from)).update(signed).digest().subarray(0, TAG_BYTES);
  }
}
