/** The messages of an MCAP file, front to back, so that a file with no index reads like any other. */
import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { crc32 } from "node:zlib";
import { type DecompressHandlers, MCAP_MAGIC, McapStreamReader, type TypedMcapRecord } from "@mcap/core";
import { decompress as unzstd } from "fzstd";
import lz4 from "lz4js";
import { BagError } from "../error.js";
import { type Channel, isLatched, type Reading, type Stored } from "./model.js";

const MAX_RECORD_BYTES = 256 * 1024 * 1024;
const READ_BYTES = 64 * 1024;

export const isMcap = (start: Buffer): boolean => MCAP_MAGIC.every((byte, index) => start[index] === byte);

export function* readMcap(path: string, reading: Reading): Generator<Stored> {
  const schemas = new Map<number, Pick<Channel, "type" | "schema">>();
  /** Null for those that are not wanted. */
  const channels = new Map<number, Channel | null>();
  for (const record of recordsOf(path, reading)) {
    if (record.type === "Schema") {
      const schema = record.encoding === "ros2msg" ? Buffer.from(record.data).toString() : "";
      schemas.set(record.id, { type: record.name, schema });
    } else if (record.type === "Channel" && !channels.has(record.id)) {
      const latched = isLatched(record.metadata.get("offered_qos_profiles") ?? "");
      const channel = { topic: record.topic, type: "", schema: "", latched, ...schemas.get(record.schemaId) };
      channels.set(record.id, record.messageEncoding === "cdr" && reading.wants(channel) ? channel : null);
    } else if (record.type === "Message") {
      const channel = channels.get(record.channelId);
      if (channel) yield { channel, timeUs: Number(record.logTime / 1000n), cdr: record.data };
    }
  }
}

/** Those of the data section. A file that was never closed ends at the first record that cannot be read. */
function* recordsOf(path: string, reading: Reading): Generator<TypedMcapRecord> {
  const descriptor = openSync(path, "r");
  // The library works checksums out in JavaScript, which is several times slower than zlib.
  let checksum = 0;
  const checked = (records: Uint8Array) => {
    if (checksum !== 0 && crc32(records) !== checksum) throw new Error("a chunk fails its checksum");
    return records;
  };
  const decompressHandlers: DecompressHandlers = {
    zstd: (bytes, size) => checked(unzstd(bytes, new Uint8Array(Number(size)))),
    lz4: (bytes, size) => checked(lz4.decompress(bytes, Number(size))),
  };
  const reader = new McapStreamReader({ includeChunks: true, validateCrcs: false, decompressHandlers });
  const buffer = Buffer.alloc(READ_BYTES);
  const read = (at: number) => buffer.subarray(0, readSync(descriptor, buffer, 0, READ_BYTES, at));
  const damaged = (why: string) => new BagError(`${path} is damaged at byte ${recordStart}: ${why}.`);
  let [appended, recordStart, closed] = [0, 0, false];
  try {
    const { size } = fstatSync(descriptor);
    closed = size > 2 * MCAP_MAGIC.length && isMcap(read(size - MCAP_MAGIC.length));
    for (;;) {
      const record = reader.nextRecord();
      if (!record) {
        if (reader.bytesRemaining() > MAX_RECORD_BYTES)
          throw damaged(`a record is over ${MAX_RECORD_BYTES / 2 ** 20} MiB`);
        const bytes = read(appended);
        if (bytes.length === 0) throw new Error("a record runs past the end of the file");
        reader.append(bytes);
        appended += bytes.length;
      } else if (record.type === "Chunk") {
        // The reader has not unpacked it yet.
        if (record.uncompressedSize > MAX_RECORD_BYTES)
          throw damaged(`a chunk is over ${MAX_RECORD_BYTES / 2 ** 20} MiB`);
        if (record.compression && !Object.hasOwn(decompressHandlers, record.compression)) {
          throw damaged("a chunk is compressed with neither zstd nor lz4");
        }
        checksum = record.uncompressedCrc;
        if (!record.compression) checked(record.records);
      } else {
        if (record.type === "DataEnd" || record.type === "Footer") return;
        // A power cut can leave zeros where the last writes should have gone.
        if (record.type === "Unknown" && record.opcode === 0) throw new Error("a record is all zeros");
        recordStart = appended - reader.bytesRemaining();
        yield record;
      }
    }
  } catch (cause) {
    if (cause instanceof BagError) throw cause;
    // An error of the disk has a code, and says nothing about where the file ends.
    if (closed || "code" in (cause as Error)) throw damaged((cause as Error).message);
    reading.note(`${path} was not closed, so its last moments may be missing.`);
  } finally {
    closeSync(descriptor);
  }
}
