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

export class Chunk {
  private bytes = Buffer.alloc(16_384);
  private view = new DataView(this.bytes.buffer);
  private end = RECORDS_AT;
  /** Where each channel's messages begin. */
  private readonly places = new Map<number, number[]>();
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
    const [{ view }, timeNs] = [this, nsOf(timeUs)];
    view.setUint16(at, channelId, true);
    view.setUint32(at + 2, sequence, true);
    view.setBigUint64(at + 6, timeNs, true);
    view.setBigUint64(at + 14, timeNs, true);
    this.bytes.set(data, at + MESSAGE_FIELD_BYTES);
    if (!this.places.get(channelId)?.push(at)) this.places.set(channelId, [at]);
    this.startUs = Math.min(this.startUs, timeUs);
    this.endUs = Math.max(this.endUs, timeUs);
  }

  /** Leaves it empty. */
  take(): { bytes: Buffer; layout: Layout } {
    const { startUs, endUs, length: recordsLength, end: chunkLength } = this;
    this.view.setUint8(0, Opcode.CHUNK);
    this.setLength(1, chunkLength - HEAD_BYTES);
    this.view.setBigUint64(HEAD_BYTES, nsOf(startUs), true);
    this.view.setBigUint64(HEAD_BYTES + 8, nsOf(endUs), true);
    this.setLength(HEAD_BYTES + 16, recordsLength);
    this.view.setUint32(HEAD_BYTES + 24, crc32(this.bytes.subarray(RECORDS_AT, chunkLength)), true);
    this.setLength(HEAD_BYTES + 32, recordsLength);
    const indexes: [number, number][] = [];
    this.places.forEach((places, channelId) => {
      indexes.push([channelId, this.end]);
      this.addIndex(channelId, places);
    });
    const bytes = Buffer.from(this.bytes.subarray(0, this.end));
    this.places.clear();
    [this.end, this.startUs, this.endUs] = [RECORDS_AT, Infinity, 0];
    return { bytes, layout: { startUs, endUs, recordsLength, chunkLength, length: bytes.length, indexes } };
  }

  private addIndex(channelId: number, places: readonly number[]): void {
    const at = this.open(Opcode.MESSAGE_INDEX, 6 + 16 * places.length);
    const { view } = this;
    view.setUint16(at, channelId, true);
    view.setUint32(at + 2, 16 * places.length, true);
    places.forEach((place, index) => {
      view.setBigUint64(at + 6 + 16 * index, view.getBigUint64(place + 6, true), true);
      this.setLength(at + 14 + 16 * index, place - HEAD_BYTES - RECORDS_AT);
    });
  }

  /** Begins a record, and gives the place of its first field. */
  private open(opcode: Opcode, length: number): number {
    const at = this.claim(HEAD_BYTES + length);
    this.view.setUint8(at, opcode);
    this.setLength(at + 1, length);
    return at + HEAD_BYTES;
  }

  private setLength(at: number, length: number): void {
    this.view.setUint32(at, length, true);
    this.view.setUint32(at + 4, 0);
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
