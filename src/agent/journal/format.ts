/**
 * The bytes of a journal file. Numbers are little-endian.
 *
 *     header  "MUSTERJL", version u32, flushed bytes f64, CRC-32 of those
 *     frame   checksum u32, length of the rest u32, clock reading f64, then for each entry its length u32 and bytes
 *
 * A frame is one append. Its checksum carries on from that of the frame before, so frames cannot be swapped or left
 * out. The header counts the bytes that are known to have been flushed, which is what tells a torn write from damage:
 * nothing was done on the strength of bytes beyond that count, and something may have been on any byte before it.
 */
import crc32 from "crc-32";

const MAGIC = "MUSTERJL";
const VERSION = 1;
export const HEADER_BYTES = 24;
const FRAME_HEAD_BYTES = 16;

/** The place after a whole frame, where the next one goes. */
export interface End {
  readonly bytes: number;
  readonly checksum: number;
}

export const BEGINNING: End = { bytes: HEADER_BYTES, checksum: 0 };

export interface Contents {
  readonly entries: readonly Uint8Array[];
  /** The writer's clock at its last append. */
  readonly writtenMs: number;
  readonly end: End;
  /** Why `entries` may lack something that was acted on. A torn tail is not damage. */
  readonly damage?: string;
}

export function encodeHeader(flushedBytes: number): Buffer {
  const header = Buffer.alloc(HEADER_BYTES);
  header.write(MAGIC, "latin1");
  header.writeUInt32LE(VERSION, 8);
  header.writeDoubleLE(flushedBytes, 12);
  header.writeInt32LE(crc32.buf(header.subarray(0, 20)), 20);
  return header;
}

export function encodeFrame(after: End, entries: readonly Uint8Array[], nowMs: number): { frame: Buffer; end: End } {
  const frame = Buffer.allocUnsafe(entries.reduce((sum, entry) => sum + 4 + entry.length, FRAME_HEAD_BYTES));
  frame.writeUInt32LE(frame.length - 8, 4);
  let at = frame.writeDoubleLE(nowMs, 8);
  for (const entry of entries) {
    at = frame.writeUInt32LE(entry.length, at);
    frame.set(entry, at);
    at += entry.length;
  }
  const checksum = crc32.buf(frame.subarray(4), after.checksum);
  frame.writeInt32LE(checksum, 0);
  return { frame, end: { bytes: after.bytes + frame.length, checksum } };
}

/** Takes any bytes at all, and gives the longest run of whole frames that they begin with. */
export function decode(file: Buffer): Contents {
  const entries: Uint8Array[] = [];
  let end = BEGINNING;
  let writtenMs = 0;
  for (let frame = frameAt(file, end); frame; frame = frameAt(file, end)) {
    writtenMs = frame.readDoubleLE(8);
    for (let at = FRAME_HEAD_BYTES; at + 4 <= frame.length;) {
      const next = at + 4 + frame.readUInt32LE(at);
      entries.push(frame.subarray(at + 4, next));
      at = next;
    }
    end = { bytes: end.bytes + frame.length, checksum: frame.readInt32LE(0) };
  }
  const damage = damageTo(file, end);
  return { entries, writtenMs, end, ...(damage && { damage }) };
}

function frameAt(file: Buffer, after: End): Buffer | undefined {
  if (after.bytes + FRAME_HEAD_BYTES > file.length) return undefined;
  const length = 8 + file.readUInt32LE(after.bytes + 4);
  if (length < FRAME_HEAD_BYTES || after.bytes + length > file.length) return undefined;
  const frame = file.subarray(after.bytes, after.bytes + length);
  return crc32.buf(frame.subarray(4), after.checksum) === frame.readInt32LE(0) ? frame : undefined;
}

function damageTo(file: Buffer, end: End): string | undefined {
  if (file.length < HEADER_BYTES) return `it is only ${file.length} bytes long`;
  if (file.toString("latin1", 0, 8) !== MAGIC) return "it does not begin as a journal does";
  const version = file.readUInt32LE(8);
  if (version !== VERSION) return `its format is version ${version}, and this Muster reads version ${VERSION}`;
  const flushedBytes = file.readDoubleLE(12);
  if (!encodeHeader(flushedBytes).equals(file.subarray(0, HEADER_BYTES))) return "its header fails its checksum";
  if (file.length < flushedBytes) return `${flushedBytes} bytes were written and only ${file.length} are left`;
  if (end.bytes < flushedBytes) return `the record at byte ${end.bytes} of ${flushedBytes} fails its checksum`;
  return undefined;
}
