/** Messages to and from CDR. The encoder is ours, since Foxglove's cuts short every string that is not ASCII. */
import { MessageReader } from "@foxglove/rosmsg2-serialization";
import { type Definition, type Field, parseSchema } from "./definitions.js";

const HEADER = [0, 1, 0, 0];

/** One message is written at a time, here, and then copied out. */
let bytes = Buffer.alloc(4096);
let view = new DataView(bytes.buffer);
let end = 0;

type Write = (value: unknown) => void;

/** Makes room for `length` bytes at the next multiple of `alignment`, and gives their place. */
function reserve(length: number, alignment: number): number {
  const at = end + ((HEADER.length - end) & (alignment - 1));
  if (at + length > bytes.length) {
    const larger = Buffer.alloc(2 * (at + length));
    larger.set(bytes);
    [bytes, view] = [larger, new DataView(larger.buffer)];
  }
  while (end < at) bytes[end++] = 0;
  end += length;
  return at;
}

function scalar(size: number, put: (value: number, at: number) => void): Write {
  return (value = 0) => put(Number(value), reserve(size, size));
}

const uint8 = scalar(1, (value, at) => view.setUint8(at, value));
const int32 = scalar(4, (value, at) => view.setInt32(at, value, true));
const uint32 = scalar(4, (value, at) => view.setUint32(at, value, true));
const time = structure([
  ["sec", int32],
  ["nanosec", uint32],
]);

const PRIMITIVES: Readonly<Record<string, Write>> = {
  bool: uint8,
  uint8,
  int32,
  uint32,
  float32: scalar(4, (value, at) => view.setFloat32(at, value, true)),
  float64: scalar(8, (value, at) => view.setFloat64(at, value, true)),
  time,
  duration: time,
  string: (value = "") => {
    const length = Buffer.byteLength(value as string);
    uint32(length + 1);
    const at = reserve(length + 1, 1);
    bytes.write(value as string, at);
    bytes[at + length] = 0;
  },
};

function structure(fields: readonly (readonly [string, Write])[]): Write {
  const [names, writes] = [fields.map(([name]) => name), fields.map(([, write]) => write)];
  return (value) => {
    // By index, since iterators cost more than the writing where this runs seldom.
    for (let at = 0; at < names.length; at++) writes[at]!((value as Record<string, unknown> | undefined)?.[names[at]!]);
  };
}

function sequence(write: Write): Write {
  return (value = []) => {
    const items = value as unknown[] | Uint8Array;
    uint32(items.length);
    if (!(items instanceof Uint8Array)) return items.forEach((item) => write(item));
    const at = reserve(items.length, 1);
    bytes.set(items, at);
  };
}

function writerOf({ definitions }: Definition, all: readonly Definition[]): Write {
  const fieldOf = ({ name, type, isArray, arrayLength }: Field) => {
    const inner = all.find((definition) => definition.name === type);
    const write = PRIMITIVES[type] ?? (inner && writerOf(inner, all));
    if (!write || arrayLength !== undefined) throw new Error(`the field ${name} has a type that is not encoded`);
    return [name, isArray ? sequence(write) : write] as const;
  };
  return structure(definitions.filter(({ isConstant }) => !isConstant).map(fieldOf));
}

/** A field that a message leaves out is zero, false or empty. */
export function encoderOf(schema: string): (message: object) => Buffer {
  const definitions = parseSchema(schema);
  const write = writerOf(definitions[0]!, definitions);
  return (message) => {
    bytes.set(HEADER);
    end = HEADER.length;
    write(message);
    return Buffer.from(bytes.subarray(0, end));
  };
}

export function decoderOf(schema: string): <Message>(cdr: Uint8Array) => Message {
  const reader = new MessageReader(parseSchema(schema));
  return (cdr) => reader.readMessage(cdr);
}
