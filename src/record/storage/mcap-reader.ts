/**
 * The messages of an MCAP file, front to back and a chunk at a time, so that a file with no index reads like any other.
 * The library's reader would copy and unpack every message, wanted or not.
 */
import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { crc32 } from "node:zlib";
import { MCAP_MAGIC, Opcode } from "@mcap/core";
import { decompress as unzstd } from "fzstd";
import lz4 from "lz4js";
import { BagError } from "../error.js";
import { CHUNK_FIELD_BYTES, HEAD_BYTES, MESSAGE_FIELD_BYTES } from "./mcap-chunk.js";
import { type Channel, isLatched, type Reading, type Stored } from "./model.js";

const MAX_RECORD_BYTES = 256 * 1024 * 1024;
const READ = new Set<number>([Opcode.SCHEMA, Opcode.CHANNEL, Opcode.MESSAGE, Opcode.CHUNK]);

const DECOMPRESSORS = new Map<string, (bytes: Buffer, size: number) => Uint8Array>([
  ["", (bytes) => bytes],
  ["zstd", (bytes, size) => unzstd(bytes, new Uint8Array(size))],
  ["lz4", (bytes, size) => lz4.decompress(bytes, size)],
]);

export const isMcap = (start: Buffer): boolean => MCAP_MAGIC.every((byte, index) => start[index] === byte);

const lengthAt = (bytes: Buffer, at: number) => bytes.readUInt32LE(at) + bytes.readUInt32LE(at + 4) * 2 ** 32;

/** The texts that follow one another from `at`, each after its length. */
function textsAt(bytes: Buffer, at: number, count: number): string[] {
  return Array.from({ length: count }, () => bytes.toString("utf8", at + 4, (at += 4 + bytes.readUInt32LE(at))));
}

export function* readMcap(path: string, reading: Reading): Generator<Stored> {
  const descriptor = openSync(path, "r");
  const contents = new Contents(reading);
  let position = MCAP_MAGIC.length as number;
  const read = (at: number, length: number) => {
    const bytes = Buffer.allocUnsafe(length);
    return bytes.subarray(0, readSync(descriptor, bytes, 0, length, at));
  };
  try {
    const { size } = fstatSync(descriptor);
    const complete = size > 2 * position && isMcap(read(size - position, position));
    for (;;) {
      const head = read(position, HEAD_BYTES);
      const opcode = head[0] as Opcode;
      if (opcode === Opcode.DATA_END || opcode === Opcode.FOOTER) return;
      const length = head.length === HEAD_BYTES ? lengthAt(head, 1) : Infinity;
      // A power cut can leave zeros where the last writes should have gone.
      if (position + HEAD_BYTES + length > size || head[0] === 0) break;
      if (READ.has(opcode)) {
        if (length > MAX_RECORD_BYTES) throw new RangeError(`a record is over ${MAX_RECORD_BYTES / 2 ** 20} MiB`);
        const record = read(position + HEAD_BYTES, length);
        const records = opcode === Opcode.CHUNK ? unpack(record) : Buffer.concat([head, record]);
        if (records) yield* contents.messagesOf(records);
        else if (complete) throw new RangeError("a chunk fails its checksum");
        else break;
      }
      position += HEAD_BYTES + length;
    }
    if (complete) throw new RangeError("a record is not what it claims to be");
    reading.note(`${path} was not closed, so its last moments may be missing.`);
  } catch (cause) {
    throw new BagError(`${path} is damaged at byte ${position}: ${(cause as Error).message}.`, { cause });
  } finally {
    closeSync(descriptor);
  }
}

/** A chunk's records, or nothing if they are not the ones that were written. */
function unpack(chunk: Buffer): Buffer | undefined {
  const [size, checksum, compression] = [lengthAt(chunk, 16), chunk.readUInt32LE(24), textsAt(chunk, 28, 1)[0]!];
  const decompress = DECOMPRESSORS.get(compression);
  if (!decompress) throw new RangeError("a chunk is compressed with neither zstd nor lz4");
  if (size > MAX_RECORD_BYTES) throw new RangeError(`a chunk is over ${MAX_RECORD_BYTES / 2 ** 20} MiB`);
  const records = decompress(chunk.subarray(CHUNK_FIELD_BYTES + compression.length), size);
  const sound = records.length === size && (checksum === 0 || checksum === crc32(records));
  return sound ? Buffer.from(records.buffer, records.byteOffset, size) : undefined;
}

class Contents {
  private readonly schemas = new Map<number, Pick<Channel, "type" | "schema">>();
  /** Null for those that are not wanted. */
  private readonly channels = new Map<number, Channel | null>();

  constructor(private readonly reading: Reading) {}

  messagesOf(records: Buffer): Stored[] {
    const messages: Stored[] = [];
    for (let at = HEAD_BYTES, end; at <= records.length; at = end + HEAD_BYTES) {
      const opcode = records[at - HEAD_BYTES] as Opcode;
      end = at + lengthAt(records, at - 8);
      if (end > records.length) throw new RangeError("a record runs past the end of its chunk");
      if (opcode === Opcode.SCHEMA || opcode === Opcode.CHANNEL) this.declare(opcode, records.subarray(at, end));
      const channel = opcode === Opcode.MESSAGE && this.channels.get(records.readUInt16LE(at));
      if (channel === undefined) throw new RangeError("a message belongs to no topic");
      if (!channel) continue;
      const timeUs = Number(records.readBigUInt64LE(at + 6) / 1000n);
      messages.push({ channel, timeUs, cdr: records.subarray(at + MESSAGE_FIELD_BYTES, end) });
    }
    return messages;
  }

  private declare(opcode: Opcode, record: Buffer): void {
    const id = record.readUInt16LE(0);
    if (opcode === Opcode.SCHEMA) {
      const [type = "", encoding, text = ""] = textsAt(record, 2, 3);
      this.schemas.set(id, { type, schema: encoding === "ros2msg" ? text : "" });
    } else if (!this.channels.has(id)) {
      const [topic = "", encoding] = textsAt(record, 4, 2);
      const latched = isLatched(record.toString("latin1"));
      const channel = { topic, type: "", schema: "", latched, ...this.schemas.get(record.readUInt16LE(2)) };
      this.channels.set(id, encoding === "cdr" && this.reading.wants(channel) ? channel : null);
    }
  }
}
