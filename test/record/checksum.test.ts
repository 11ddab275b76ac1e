import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { McapRecordBuilder } from "@mcap/core";
import lz4 from "lz4js";
import { describe, expect, it } from "vitest";
import { readMessages } from "../../src/record/storage/bag-reader.js";
import { scratch } from "../support/cli.js";

/** One frame of one block that is stored as it is, for fewer than 256 bytes. */
function zstd(bytes: Uint8Array): Uint8Array {
  const block = (bytes.length << 3) | 1;
  return Uint8Array.of(0x28, 0xb5, 0x2f, 0xfd, 0x20, bytes.length, block & 255, block >> 8, 0, ...bytes);
}
const COMPRESSORS = { "": (bytes) => bytes, lz4: (bytes) => lz4.compress(bytes), zstd };

describe.each(Object.keys(COMPRESSORS))("a chunk with compression %j", (compression) => {
  /** Reads a file of two chunks, each with one message, of which the second has its checksum changed. */
  function read(change: (checksum: number) => number, closed: boolean) {
    const file = new McapRecordBuilder();
    file.writeMagic();
    file.writeHeader({ profile: "ros2", library: "tests" });
    file.writeChannel({ id: 1, schemaId: 0, topic: "/t", messageEncoding: "cdr", metadata: new Map() });
    for (const sequence of [1, 2]) {
      const inner = new McapRecordBuilder();
      inner.writeMessage({ channelId: 1, sequence, logTime: 0n, publishTime: 0n, data: Uint8Array.of(sequence) });
      const { buffer } = inner;
      file.writeChunk({
        ...{ messageStartTime: 0n, messageEndTime: 0n, compression, uncompressedSize: BigInt(buffer.length) },
        uncompressedCrc: sequence === 1 ? crc32(buffer) : change(crc32(buffer)),
        records: COMPRESSORS[compression](buffer),
      });
    }
    if (closed) {
      file.writeDataEnd({ dataSectionCrc: 0 });
      file.writeFooter({ summaryStart: 0n, summaryOffsetStart: 0n, summaryCrc: 0 });
      file.writeMagic();
    }
    const path = join(scratch(), "a.mcap");
    writeFileSync(path, file.buffer);
    return [...readMessages(path, { wants: () => true, note() {} })].map(({ cdr }) => cdr[0]);
  }

  it("is read if its checksum is right, or if it has none", () => {
    expect([read((right) => right, true), read(() => 0, true)]).toEqual([
      [1, 2],
      [1, 2],
    ]);
  });

  it("is damage if its checksum is wrong, and the end of a file that was never closed", () => {
    expect(() => read(() => 1, true)).toThrow(/damaged at byte \d+: a chunk fails its checksum/);
    expect(read(() => 1, false)).toEqual([1]);
  });
});
