/** One chunk of an MCAP file with its message indexes. An agent writes one a second, for which the library's is too slow. */
import { crc32 } from "node:zlib";
import { Opcode } from "@mcap/core";

/** An opcode and a length. */
export const HEAD_BYTES = 9;
/** What comes before the records of a chunk that is not compressed, and before the data of a message. */
export const [CHUNK_FIELD_BYTES, MESSAGE_FIELD_BYTES] = [40, 22];
const RECORDS_AT = HEAD_BYTES + CHUNK_FIELD_BYTES;

export const nsOf = (timeUs: number): bigint => BigInt(timeUs) * 1000n;

/** What the file's summary has to say of a chunk. Offsets count from its first byte. */
export interface Layout {
  readonly startUs: number;
  readonly endUs: number;
  readonly recordsLength: number;
  readonly chunkLength: number;
  /** With the indexes. */
  readonly length: number;
  readonly indexes: readonly (readonly [channelId: number, offset: number])[];
}

/** It runs cold, so it makes no big integers, closures or iterators. */
export class Chunk {
  private bytes = Buffer.alloc(16_384);
  private view = new DataView(this.bytes.buffer);
  private end = RECORDS_AT;
  /** The channels that have messages, and by channel the place and then the time of each. */
  private channelIds: number[] = [];
  private readonly places: (number[] | undefined)[] = [];
  private startUs = Infinity;
  private endUs = 0;

  get length(): number {
    return this.end - RECORDS_AT;
  }

  addRecord(record: Uint8Array): void {
    const at = this.claim(record.length);
    this.bytes.set(record, at);
  }

  addMessage(channelId: number, sequence: number, timeUs: number, data: Uint8Array): void {
    const at = this.open(Opcode.MESSAGE, MESSAGE_FIELD_BYTES + data.length);
    this.view.setUint16(at, channelId, true);
    this.view.setUint32(at + 2, sequence, true);
    this.setLong(at + 6, timeUs, 1000);
    this.setLong(at + 14, timeUs, 1000);
    this.bytes.set(data, at + MESSAGE_FIELD_BYTES);
    if ((this.places[channelId] ??= []).push(at, timeUs) === 2) this.channelIds.push(channelId);
    if (timeUs < this.startUs) this.startUs = timeUs;
    if (timeUs > this.endUs) this.endUs = timeUs;
  }

  /** Leaves it empty. */
  take(): { bytes: Buffer; layout: Layout } {
    const { startUs, endUs, channelIds, length: recordsLength, end: chunkLength } = this;
    this.bytes[0] = Opcode.CHUNK;
    this.setLong(1, chunkLength - HEAD_BYTES);
    this.setLong(HEAD_BYTES, startUs, 1000);
    this.setLong(HEAD_BYTES + 8, endUs, 1000);
    this.setLong(HEAD_BYTES + 16, recordsLength);
    this.view.setUint32(HEAD_BYTES + 24, crc32(new Uint8Array(this.bytes.buffer, RECORDS_AT, recordsLength)), true);
    this.setLong(HEAD_BYTES + 32, recordsLength);
    const indexes: [number, number][] = [];
    for (let index = 0; index < channelIds.length; index++) {
      indexes.push([channelIds[index]!, this.end]);
      this.addIndex(channelIds[index]!);
    }
    const bytes = Buffer.allocUnsafe(this.end);
    bytes.set(new Uint8Array(this.bytes.buffer, 0, this.end));
    this.channelIds = [];
    this.end = RECORDS_AT;
    this.startUs = Infinity;
    this.endUs = 0;
    return { bytes, layout: { startUs, endUs, recordsLength, chunkLength, length: bytes.length, indexes } };
  }

  private addIndex(channelId: number): void {
    const places = this.places[channelId]!;
    this.places[channelId] = undefined;
    const at = this.open(Opcode.MESSAGE_INDEX, 6 + 8 * places.length);
    this.view.setUint16(at, channelId, true);
    this.view.setUint32(at + 2, 8 * places.length, true);
    for (let index = 0; index < places.length; index += 2) {
      this.setLong(at + 6 + 8 * index, places[index + 1]!, 1000);
      this.setLong(at + 14 + 8 * index, places[index]! - HEAD_BYTES - RECORDS_AT);
    }
  }

  /** Begins a record, and gives the place of its first field. */
  private open(opcode: Opcode, length: number): number {
    const at = this.claim(HEAD_BYTES + length);
    this.bytes[at] = opcode;
    this.setLong(at + 1, length);
    return at + HEAD_BYTES;
  }

  /** Writes `value * scale` exactly in 64 bits. The product's rounding is far too small to change its upper half. */
  private setLong(at: number, value: number, scale = 1): void {
    const low = Math.imul(value, scale) >>> 0;
    this.view.setUint32(at, low, true);
    this.view.setUint32(at + 4, Math.round((value * scale - low) / 2 ** 32), true);
  }

  private claim(length: number): number {
    const at = this.end;
    this.end += length;
    if (this.end > this.bytes.length) {
      const larger = Buffer.alloc(2 * this.end);
      larger.set(this.bytes);
      [this.bytes, this.view] = [larger, new DataView(larger.buffer)];
    }
    return at;
  }
}
