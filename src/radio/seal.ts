/**
 * The envelope that a team key puts round each packet.
 *
 *     version and kind u8, life (6 bytes), stamp (6), length of the sender's name u8, the name, payload, tag (10)
 *
 * The tag is a truncated HMAC-SHA-256 of all before it. Each guess at one costs a forger a packet, so 80 bits is ample.
 */
import { type KeyObject, createHmac, createSecretKey, timingSafeEqual } from "node:crypto";
import type { AgentName } from "../language/model.js";

const KINDS = ["data", "challenge", "proof"] as const;
const VERSION_1 = 0xb0;
const NAME_AT = 14;
const TAG_BYTES = 10;
export const LIFE_BYTES = 6;
export const MAX_NAME_BYTES = 255;

export interface Envelope {
  readonly kind: (typeof KINDS)[number];
  readonly from: AgentName;
  /** Drawn at random each time the sender starts. */
  readonly life: number;
  /** Microseconds into that life. No two of its packets have the same. */
  readonly stampUs: number;
  readonly payload: Uint8Array;
}

export class Seal {
  private readonly key: KeyObject;

  /** Teams that were given the same key still cannot speak for each other. */
  constructor(teamKey: Uint8Array, team: string) {
    this.key = createSecretKey(createHmac("sha256", teamKey).update(`muster team ${team}`).digest());
  }

  close({ kind, from, life, stampUs, payload }: Envelope): Buffer {
    const payloadAt = NAME_AT + Buffer.byteLength(from);
    const tagAt = payloadAt + payload.length;
    const packet = Buffer.allocUnsafe(tagAt + TAG_BYTES);
    packet.writeUInt8(VERSION_1 + KINDS.indexOf(kind), 0);
    packet.writeUIntLE(life, 1, LIFE_BYTES);
    packet.writeUIntLE(stampUs, 7, 6);
    packet.writeUInt8(payloadAt - NAME_AT, 13);
    packet.write(from, NAME_AT);
    packet.set(payload, payloadAt);
    packet.set(this.tag(packet.subarray(0, tagAt)), tagAt);
    return packet;
  }

  /** Absent unless a holder of the key made exactly these bytes. */
  open(bytes: Uint8Array): Envelope | undefined {
    if (bytes.length < NAME_AT + TAG_BYTES) return undefined;
    const signed = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length - TAG_BYTES);
    const kind = KINDS[signed.readUInt8(0) - VERSION_1];
    if (!kind || !timingSafeEqual(this.tag(signed), bytes.subarray(signed.length))) return undefined;
    const payloadAt = NAME_AT + signed.readUInt8(13);
    return {
      kind,
      from: signed.toString("utf8", NAME_AT, payloadAt),
      life: signed.readUIntLE(1, LIFE_BYTES),
      stampUs: signed.readUIntLE(7, 6),
      payload: signed.subarray(payloadAt),
    };
  }

  private tag(signed: Uint8Array): Buffer {
    return createHmac("sha256", this.key).update(signed).digest().subarray(0, TAG_BYTES);
  }
}
