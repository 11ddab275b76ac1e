/**
 * An indexed MCAP file, a chunk at a time, from the library's builders. Its `McapWriter` will not do: that is
 * asynchronous where a simulation never yields, and it cannot be told to end a chunk so that a crash spares it.
 */
import { crc32 } from "node:zlib";
import { McapChunkBuilder, McapRecordBuilder, type McapTypes, Opcode } from "@mcap/core";
import type { Channel } from "./model.js";

const FOREVER = "{sec: 9223372036, nsec: 854775807}";

/** In the spelling of Humble, which later distributions read too. Empty means the default. */
export function qosOf({ latched }: Channel): string {
  if (!latched) return "";
  return (
    `- {history: 1, depth: 10, reliability: 1, durability: 1, deadline: ${FOREVER}, lifespan: ${FOREVER}, ` +
    `liveliness: 1, liveliness_lease_duration: ${FOREVER}, avoid_ros_namespace_conventions: false}`
  );
}

export class McapWriter {
  /** By topic. */
  readonly channels = new Map<string, { readonly id: number; readonly channel: Channel; count: number }>();
  private readonly schemaIds = new Map<string, number>();
  /** The records of the summary, encoded as they arise, since a long recording has many chunks. */
  private readonly summary = {
    schemas: new McapRecordBuilder(),
    channels: new McapRecordBuilder(),
    chunkIndexes: new McapRecordBuilder(),
  };
  private readonly chunk = new McapChunkBuilder({});
  private chunkCount = 0;
  private position = 0;
  /** The times of the earliest and the latest message that has been taken. */
  startNs = 0n;
  endNs = 0n;
  count = 0;

  /** How many bytes the next `take` has for the file. */
  get pendingBytes(): number {
    return this.chunk.byteLength;
  }

  /** The file's first bytes. */
  begin(): Uint8Array {
    return this.build((records) => {
      records.writeMagic();
      // Humble refuses a file whose library has a shorter name than its profile.
      records.writeHeader({ profile: "ros2", library: "muster" });
    });
  }

  add(channel: Channel, timeUs: number, cdr: Uint8Array): void {
    const known = this.channels.get(channel.topic) ?? this.declare(channel);
    const logTime = BigInt(timeUs) * 1000n;
    this.chunk.addMessage({ channelId: known.id, sequence: known.count++, logTime, publishTime: logTime, data: cdr });
    this.count++;
  }

  /** The file's next bytes, which hold every message so far. */
  take(): Uint8Array {
    const { messageStartTime, messageEndTime, buffer } = this.chunk;
    if (this.chunkCount++ === 0 || messageStartTime < this.startNs) this.startNs = messageStartTime;
    if (messageEndTime > this.endNs) this.endNs = messageEndTime;
    const fields = { messageStartTime, messageEndTime, compression: "", uncompressedSize: BigInt(buffer.length) };
    return this.build((records, here) => {
      const chunkStartOffset = here();
      const chunkLength = records.writeChunk({ ...fields, uncompressedCrc: crc32(buffer), records: buffer });
      const messageIndexOffsets = new Map<number, bigint>();
      for (const index of this.chunk.indices) {
        messageIndexOffsets.set(index.channelId, here());
        records.writeMessageIndex(index);
      }
      this.summary.chunkIndexes.writeChunkIndex({
        ...fields,
        chunkStartOffset,
        chunkLength,
        messageIndexOffsets,
        messageIndexLength: here() - chunkStartOffset - chunkLength,
        compressedSize: fields.uncompressedSize,
      });
      this.chunk.reset();
    });
  }

  /** The file's last bytes, once every message has been taken. */
  finish(): Uint8Array {
    const dataEnd = this.build((records) => records.writeDataEnd({ dataSectionCrc: 0 }));
    const statistics = new McapRecordBuilder();
    statistics.writeStatistics(this.statistics());
    const groups = new Map([
      [Opcode.SCHEMA, this.summary.schemas.buffer],
      [Opcode.CHANNEL, this.summary.channels.buffer],
      [Opcode.STATISTICS, statistics.buffer],
      [Opcode.CHUNK_INDEX, this.summary.chunkIndexes.buffer],
    ]);
    const end = new McapRecordBuilder();
    const summaryStart = BigInt(this.position);
    for (const [groupOpcode, { length }] of groups) {
      end.writeSummaryOffset({ groupOpcode, groupStart: BigInt(this.position), groupLength: BigInt(length) });
      this.position += length;
    }
    end.writeFooter({ summaryStart, summaryOffsetStart: BigInt(this.position), summaryCrc: 0 });
    end.writeMagic();
    return Buffer.concat([dataEnd, ...groups.values(), end.buffer]);
  }

  private declare(channel: Channel) {
    const { topic, type, schema } = channel;
    let schemaId = this.schemaIds.get(type + schema);
    if (schemaId === undefined) {
      this.schemaIds.set(type + schema, (schemaId = this.schemaIds.size + 1));
      const record = { id: schemaId, name: type, encoding: "ros2msg", data: Buffer.from(schema) };
      this.summary.schemas.writeSchema(record);
      this.chunk.addSchema(record);
    }
    const known = { id: this.channels.size + 1, channel, count: 0 };
    const metadata = new Map([["offered_qos_profiles", qosOf(channel)]]);
    const record = { id: known.id, schemaId, topic, messageEncoding: "cdr", metadata };
    this.summary.channels.writeChannel(record);
    this.chunk.addChannel(record);
    this.channels.set(topic, known);
    return known;
  }

  private statistics(): McapTypes.Statistics {
    return {
      messageCount: BigInt(this.count),
      schemaCount: this.schemaIds.size,
      channelCount: this.channels.size,
      attachmentCount: 0,
      metadataCount: 0,
      chunkCount: this.chunkCount,
      messageStartTime: this.startNs,
      messageEndTime: this.endNs,
      channelMessageCounts: new Map([...this.channels.values()].map(({ id, count }) => [id, BigInt(count)])),
    };
  }

  /** The file's next bytes. `here` gives the place in the file of the next record. */
  private build(write: (records: McapRecordBuilder, here: () => bigint) => void): Uint8Array {
    const records = new McapRecordBuilder();
    write(records, () => BigInt(this.position + records.length));
    this.position += records.length;
    return records.buffer;
  }
}
