/** The wire format: one byte of version, four of CRC-32, then a MessagePack array. */
import crc32 from "crc-32";
import { Packr, RESERVE_START_SPACE } from "msgpackr/pack";
import * as z from "zod";
import type { AgentName } from "../model/mission.js";
import { censusOf } from "./census.js";
import { withLongFields, withShortFields } from "./field-codes.js";
import { anyMessage, pulse, type Message, type Pulse } from "./messages.js";
import { count, name, USER_FIELDS } from "./records.js";

export const WIRE_VERSION = 3;
export const MAX_PACKET_BYTES = 8 * 1024 * 1024;
/** A plan of the most steps that a recipe may have, each with its result, takes about a third of each. */
export const MAX_PACKET_VALUES = 1_500_000;
export const MAX_PACKET_COLLECTIONS = 250_000;
/** Of one step's outputs, or one event's payload. */
export const MAX_VALUES_BYTES = 256 * 1024;
const HEAD_BYTES = 5;
/**
 * A longer packet is counted before it is unpacked, and validated before it is parsed, since a failed parse describes
 * every one of its faults.
 */
const LARGE_BYTES = 64 * 1024;
const MALFORMED = "a packet was malformed";

export interface Packet {
  /** Digests of the mission and of its recipes. */
  readonly mission: number;
  readonly recipes: number;
  /** Zero until the sender knows which run this is. */
  readonly run: number;
  readonly from: AgentName;
  readonly incarnation: number;
  /** Null in a multicast. */
  readonly to: AgentName | null;
  readonly sentMs: number;
  readonly pulse: Pulse | null;
  readonly messages: readonly Message[];
}

export const packer = new Packr({ useRecords: false, skipValues: [undefined] });

/** Zod would otherwise generate code for each object schema at its first use. */
const COLD = { jitless: true };

/** Compiling a schema takes as long as some hundreds of parses, so only the busy ones are. */
function warming<Schema extends z.ZodType>(schema: Schema): (large: boolean) => Schema {
  let [uses, compiled]: [number, Schema?] = [0];
  return (large) => compiled ?? (large || ++uses === 200 ? (compiled = z.compile(schema)) : schema);
}

const bodySchema = warming(
  z.tuple([count, count, count, name, count, name.nullable(), z.number(), pulse.nullable(), z.array(z.unknown())]),
);
const messageSchemas = new Map<string, (large: boolean) => z.ZodType<Message>>(
  anyMessage.options.map((schema) => [schema.shape.type.value, warming<z.ZodType<Message>>(schema)]),
);

const checksum = (bytes: Uint8Array): number => crc32.buf(bytes.subarray(HEAD_BYTES), bytes[0]);
// Shifts, because making a DataView takes as long as packing a heartbeat.
const statedChecksum = (bytes: Uint8Array): number =>
  (bytes[1]! << 24) | (bytes[2]! << 16) | (bytes[3]! << 8) | bytes[4]!;

export function encodePacket(packet: Packet, version = WIRE_VERSION): Uint8Array {
  const { mission, recipes, run, from, incarnation, to, sentMs, pulse, messages } = packet;
  const fields = [mission, recipes, run, from, incarnation, to, sentMs, pulse, withShortFields(messages)];
  const bytes = packer.pack(fields, RESERVE_START_SPACE | HEAD_BYTES);
  bytes[0] = version;
  for (let place = HEAD_BYTES - 1, rest = checksum(bytes); place > 0; place--, rest >>= 8) bytes[place] = rest;
  return bytes;
}

export const OVERSIZED = `a packet was larger than the limit of ${MAX_PACKET_BYTES} bytes`;

interface Reading {
  /** For a packet that came in fragments: when the last of them left, on the sender's clock. */
  readonly leftMs?: number;
  /** A recording may hold packets of an earlier version. Each version so far has only added to the one before. */
  readonly oldestVersion?: number;
}

/** Gives the packet with its times on the receiver's clock, or else the reason for refusing it. */
export function decodePacket(bytes: Uint8Array, nowMs: number, reading?: Reading): Packet | string {
  if (bytes.length > MAX_PACKET_BYTES) return OVERSIZED;
  if (bytes.length <= HEAD_BYTES || statedChecksum(bytes) !== checksum(bytes)) return "a packet was damaged";
  const version = bytes[0]!;
  if (version > WIRE_VERSION || version < (reading?.oldestVersion ?? WIRE_VERSION))
    return `a packet has wire version ${version}, and this agent speaks ${WIRE_VERSION}`;
  try {
    const large = bytes.length > LARGE_BYTES;
    const excess = large && excessIn(bytes);
    if (excess) return excess;
    const body: unknown = packer.unpack(bytes, { start: HEAD_BYTES });
    if (!z.validate(bodySchema(large), body)) return MALFORMED;
    // By index, because an array pattern goes through an iterator.
    const { 0: mission, 1: recipes, 2: run, 3: from, 4: incarnation, 5: to, 6: sentMs, 7: pulse, 8: unread } = body;
    const messages: Message[] = [];
    for (const message of withLongFields(unread) as { type: string }[]) {
      const schema = messageSchemas.get(message.type)?.(large);
      if (!schema || (large && !z.validate(schema, message))) return MALFORMED;
      messages.push(schema.parse(message, COLD));
    }
    // The time in flight is unknown and counts as none, so that a delay may end late but never early.
    const byMs = nowMs - (reading?.leftMs ?? sentMs);
    for (const message of messages) if (message.type !== "fragment") shiftTimes(message, byMs);
    return { mission, recipes, run, from, incarnation, to, sentMs, pulse, messages };
  } catch {
    return MALFORMED;
  }
}

function excessIn(bytes: Uint8Array): string | undefined {
  const census = censusOf(bytes, HEAD_BYTES);
  if (!census) return MALFORMED;
  if (census.values > MAX_PACKET_VALUES) return `a packet held more than the limit of ${MAX_PACKET_VALUES} values`;
  if (census.collections <= MAX_PACKET_COLLECTIONS) return undefined;
  return `a packet held more than the limit of ${MAX_PACKET_COLLECTIONS} lists and maps`;
}

function shiftTimes(value: object, byMs: number): void {
  if (Array.isArray(value)) {
    for (const part of value as unknown[]) if (typeof part === "object" && part !== null) shiftTimes(part, byMs);
    return;
  }
  for (const key in value) {
    const part: unknown = value[key as keyof object];
    if (key === "atMs") Object.assign(value, { atMs: (part as number) + byMs });
    else if (typeof part === "object" && part !== null && !USER_FIELDS.has(key)) shiftTimes(part, byMs);
  }
}
