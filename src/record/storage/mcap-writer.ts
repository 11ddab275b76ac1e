/** An indexed MCAP file, a chunk at a time. The library's own writer is asynchronous, and a simulation never yields. */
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
  private readonly schemaRecords: McapTypes.Schema[] = [];
  private readonly channelRecords: McapTypes.Channel[] = [];
  private readonly chunkIndexes: McapTypes.ChunkIndex[] = [];
  private readonly chunk = new McapChunkBuilder({ useMessageIndex: true });
  private readonly records = new McapRecordBuilder();
  private position = 0;
  startNs = 0n;
  endNs = 0n;
  count = 0;

  constructor() {
    this.records.writeMagic();
    // Humble refuses a file whose library has a shorter name than its profile.
    this.records.writeHeader({ profile: "ros2", library: "muster" });
  }

  /** How many bytes the next `take` has for the file. */
  get pendingBytes(): number {
    return this.chunk.byteLength;
  }

  add(channel: Channel, timeUs: number, data: Uint8Array): void {
    const known = this.channels.get(channel.topic) ?? this.declare(channel);
    const logTime = BigInt(timeUs) * 1000n;
    this.chunk.addMessage({ channelId: known.id, sequence: known.count++, logTime, publishTime: logTime, data });
  }

  /** The file's next bytes, which hold every message so far. */
  take(): Buffer {
    if (this.chunk.numMessages > 0) this.endChunk();
    const bytes = Buffer.from(this.records.buffer);
    this.position += bytes.length;
    this.records.reset();
    return bytes;
  }

  /** The file's last bytes. */
  finish(): Buffer {
    const { records } = this;
    if (this.chunk.numMessages > 0) this.endChunk();
    records.writeDataEnd({ dataSectionCrc: 0 });
    const summaryStart = this.here();
    const group = (groupOpcode: number, write: () => void) => {
      const groupStart = this.here();
      write();
      return { groupOpcode, groupStart, groupLength: this.here() - groupStart };
    };
    const groups = [
      group(Opcode.SCHEMA, () => this.schemaRecords.forEach((schema) => records.writeSchema(schema))),
      group(Opcode.CHANNEL, () => this.channelRecords.forEach((channel) => records.writeChannel(channel))),
      group(Opcode.STATISTICS, () => records.writeStatistics(this.statistics())),
      group(Opcode.CHUNK_INDEX, () => this.chunkIndexes.forEach((index) => records.writeChunkIndex(index))),
    ];
    const summaryOffsetStart = this.here();
    for (const offset of groups) records.writeSummaryOffset(offset);
    records.writeFooter({ summaryStart, summaryOffsetStart, summaryCrc: 0 });
    records.writeMagic();
    return this.take();
  }

  private here(): bigint {
    return BigInt(this.position + this.records.length);
  }

  private declare(channel: Channel) {
    const { topic, type, schema } = channel;
    let schemaId = this.schemaIds.get(type + schema);
    if (schemaId === undefined) {
      this.schemaIds.set(type + schema, (schemaId = this.schemaIds.size + 1));
      this.schemaRecords.push({ id: schemaId, name: type, encoding: "ros2msg", data: Buffer.from(schema) });
      this.chunk.addSchema(this.schemaRecords.at(-1)!);
    }
    const known = { id: this.channels.size + 1, channel, count: 0 };
    const metadata = new Map([["offered_qos_profiles", qosOf(channel)]]);
    this.channelRecords.push({ id: known.id, schemaId, topic, messageEncoding: "cdr", metadata });
    this.chunk.addChannel(this.channelRecords.at(-1)!);
    this.channels.set(topic, known);
    return known;
  }

  private endChunk(): void {
    const { chunk, records } = this;
    const { messageStartTime, messageEndTime, buffer } = chunk;
    const size = BigInt(buffer.length);
    const common = { messageStartTime, messageEndTime, uncompressedSize: size, compression: "" };
    const chunkStartOffset = this.here();
    const chunkLength = records.writeChunk({ ...common, uncompressedCrc: crc32(buffer), records: buffer });
    const messageIndexOffsets = new Map<number, bigint>();
    for (const index of chunk.indices) {
      messageIndexOffsets.set(index.channelId, this.here());
      records.writeMessageIndex(index);
    }
    const messageIndexLength = this.here() - chunkStartOffset - chunkLength;
    this.chunkIndexes.push({
      ...common,
      chunkStartOffset,
      chunkLength,
      messageIndexOffsets,
      messageIndexLength,
      compressedSize: size,
    });
    if (this.count === 0 || messageStartTime < this.startNs) this.startNs = messageStartTime;
    if (messageEndTime > this.endNs) this.endNs = messageEndTime;
    this.count += chunk.numMessages;
    chunk.reset();
  }

  private statistics(): McapTypes.Statistics {
    return {
      messageCount: BigInt(this.count),
      schemaCount: this.schemaRecords.length,
      channelCount: this.channels.size,
      attachmentCount: 0,
      metadataCount: 0,
      chunkCount: this.chunkIndexes.length,
      messageStartTime: this.startNs,
      messageEndTime: this.endNs,
      channelMessageCounts: new Map([...this.channels.values()].map(({ id, count }) => [id, BigInt(count)])),
    };
  }
}
