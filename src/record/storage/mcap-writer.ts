/** An indexed MCAP file, a chunk at a time. The library's own writer is asynchronous, and a simulation never yields. */
import { McapRecordBuilder, type McapTypes, Opcode } from "@mcap/core";
import { Chunk, type Layout, nsOf } from "./mcap-chunk.js";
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
  private readonly chunks: [position: number, layout: Layout][] = [];
  private readonly chunk = new Chunk();
  private position = 0;
  startUs = Infinity;
  endUs = 0;
  count = 0;

  /** How many bytes the next `take` has for the file. */
  get pendingBytes(): number {
    return this.chunk.length;
  }

  /** The file's first bytes. */
  begin(): Buffer {
    const bytes = build((records) => {
      records.writeMagic();
      // Humble refuses a file whose library has a shorter name than its profile.
      records.writeHeader({ profile: "ros2", library: "muster" });
    });
    this.position = bytes.length;
    return bytes;
  }

  add(channel: Channel, timeUs: number, cdr: Uint8Array): void {
    const known = this.channels.get(channel.topic) ?? this.declare(channel);
    this.chunk.addMessage(known.id, known.count++, timeUs, cdr);
    this.count++;
  }

  /** The file's next bytes, which hold every message so far. */
  take(): Buffer {
    const { bytes, layout } = this.chunk.take();
    this.chunks.push([this.position, layout]);
    this.position += bytes.length;
    this.startUs = Math.min(this.startUs, layout.startUs);
    this.endUs = Math.max(this.endUs, layout.endUs);
    return bytes;
  }

  /** The file's last bytes, once every message has been taken. */
  finish(): Buffer {
    return build((records) => {
      const here = () => BigInt(this.position + records.length);
      records.writeDataEnd({ dataSectionCrc: 0 });
      const summaryStart = here();
      const group = (groupOpcode: number, write: () => void) => {
        const groupStart = here();
        write();
        return { groupOpcode, groupStart, groupLength: here() - groupStart };
      };
      const groups = [
        group(Opcode.SCHEMA, () => this.schemaRecords.forEach((schema) => records.writeSchema(schema))),
        group(Opcode.CHANNEL, () => this.channelRecords.forEach((channel) => records.writeChannel(channel))),
        group(Opcode.STATISTICS, () => records.writeStatistics(this.statistics())),
        group(Opcode.CHUNK_INDEX, () => this.chunks.forEach((chunk) => records.writeChunkIndex(indexOf(...chunk)))),
      ];
      const summaryOffsetStart = here();
      for (const offset of groups) records.writeSummaryOffset(offset);
      records.writeFooter({ summaryStart, summaryOffsetStart, summaryCrc: 0 });
      records.writeMagic();
    });
  }

  private declare(channel: Channel) {
    const { topic, type, schema } = channel;
    let schemaId = this.schemaIds.get(type + schema);
    if (schemaId === undefined) {
      this.schemaIds.set(type + schema, (schemaId = this.schemaIds.size + 1));
      this.schemaRecords.push({ id: schemaId, name: type, encoding: "ros2msg", data: Buffer.from(schema) });
      this.chunk.addRecord(build((records) => records.writeSchema(this.schemaRecords.at(-1)!)));
    }
    const known = { id: this.channels.size + 1, channel, count: 0 };
    const metadata = new Map([["offered_qos_profiles", qosOf(channel)]]);
    this.channelRecords.push({ id: known.id, schemaId, topic, messageEncoding: "cdr", metadata });
    this.chunk.addRecord(build((records) => records.writeChannel(this.channelRecords.at(-1)!)));
    this.channels.set(topic, known);
    return known;
  }

  private statistics(): McapTypes.Statistics {
    return {
      messageCount: BigInt(this.count),
      schemaCount: this.schemaRecords.length,
      channelCount: this.channels.size,
      attachmentCount: 0,
      metadataCount: 0,
      chunkCount: this.chunks.length,
      messageStartTime: nsOf(Math.min(this.startUs, this.endUs)),
      messageEndTime: nsOf(this.endUs),
      channelMessageCounts: new Map([...this.channels.values()].map(({ id, count }) => [id, BigInt(count)])),
    };
  }
}

function build(write: (records: McapRecordBuilder) => unknown): Buffer {
  const records = new McapRecordBuilder();
  write(records);
  return Buffer.from(records.buffer);
}

function indexOf(
  position: number,
  { startUs, endUs, recordsLength, chunkLength, length, indexes }: Layout,
): McapTypes.ChunkIndex {
  return {
    messageStartTime: nsOf(startUs),
    messageEndTime: nsOf(endUs),
    chunkStartOffset: BigInt(position),
    chunkLength: BigInt(chunkLength),
    messageIndexOffsets: new Map(indexes.map(([id, offset]) => [id, BigInt(position + offset)])),
    messageIndexLength: BigInt(length - chunkLength),
    compression: "",
    compressedSize: BigInt(recordsLength),
    uncompressedSize: BigInt(recordsLength),
  };
}
