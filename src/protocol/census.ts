/**
 * Counts what MessagePack holds without building any of it. One byte can unpack to an object of sixty, and the library
 * has no limit of its own.
 */

export interface Census {
  /** Keys, lists and maps included. */
  readonly values: number;
  readonly collections: number;
}

/** The bytes that follow each marker of a value with a fixed size, from 0xca to 0xd3: floats, then whole numbers. */
const NUMBER_BYTES = [4, 8, 1, 2, 4, 8, 1, 2, 4, 8];

/** Undefined if it holds binary data or an extension, which no large packet does. Throws if it ends within a length. */
export function censusOf(bytes: Uint8Array, start: number): Census | undefined {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let [values, collections] = [0, 0];
  // A collection's items simply follow its head, so nesting needs no attention.
  for (let at = start; at < bytes.length; values++) {
    const marker = bytes[at++]!;
    if (marker < 0x80 || marker >= 0xe0 || marker === 0xc0 || marker === 0xc2 || marker === 0xc3) continue;
    if (marker < 0xa0) collections++;
    else if (marker < 0xc0) at += marker - 0xa0;
    else if (marker >= 0xca && marker <= 0xd3) at += NUMBER_BYTES[marker - 0xca]!;
    else if (marker === 0xd9) at += 1 + view.getUint8(at);
    else if (marker === 0xda) at += 2 + view.getUint16(at);
    else if (marker === 0xdb) at += 4 + view.getUint32(at);
    else if (marker < 0xdc) return undefined;
    else {
      collections++;
      at += marker % 2 === 0 ? 2 : 4;
    }
  }
  return { values, collections };
}
