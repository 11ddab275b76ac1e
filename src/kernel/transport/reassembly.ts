/** Puts packets together from their fragments. */
import type { MessageOf } from "../../protocol/messages.js";
import { MAX_PACKET_BYTES, type Packet } from "../../protocol/packet.js";

/** Longer than a sender goes on trying with no answer. */
const KEPT_MS = 60_000;
/** Beyond these, the packets that have gone longest without a fragment are dropped. */
const MOST_BYTES = 4 * MAX_PACKET_BYTES;
const MOST_PACKETS = 1000;

interface Incomplete {
  readonly bytes: Uint8Array;
  readonly offsets: Set<number>;
  missing: number;
  heardMs: number;
}

export class Reassembly {
  /** The least lately heard first. */
  private readonly incomplete = new Map<string, Incomplete>();
  private heldBytes = 0;

  /** Gives the packet once it is complete. Its checksum shows whether the fragments did belong together. */
  add({ of, size, offset, bytes }: MessageOf<"fragment">, packet: Packet, nowMs: number): Uint8Array | undefined {
    if (size > MAX_PACKET_BYTES || offset + bytes.length > size) return undefined;
    if (bytes.length === size) return bytes;
    const key = `${packet.from} ${packet.incarnation} ${of} ${size}`;
    const parts = this.take(key) ?? { bytes: new Uint8Array(size), offsets: new Set(), missing: size, heardMs: 0 };
    if (!parts.offsets.has(offset)) parts.missing -= bytes.length;
    parts.offsets.add(offset);
    parts.bytes.set(bytes, offset);
    parts.heardMs = nowMs;
    if (parts.missing <= 0) return parts.bytes;
    this.incomplete.set(key, parts);
    this.heldBytes += size;
    for (const [oldest, { heardMs }] of this.incomplete) {
      if (heardMs + KEPT_MS > nowMs && this.heldBytes <= MOST_BYTES && this.incomplete.size <= MOST_PACKETS) break;
      this.take(oldest);
    }
    return undefined;
  }

  private take(key: string): Incomplete | undefined {
    const parts = this.incomplete.get(key);
    this.incomplete.delete(key);
    this.heldBytes -= parts?.bytes.length ?? 0;
    return parts;
  }
}
