/**
 * One kernel's steps, between flushes. An agent sleeps between heartbeats, so each function that it runs costs cache
 * misses. A step is only noted as it happens, and a batch is written in one loop, which leaves to the general packer
 * only what a heartbeat does not hold, since compiling that packer for it cost a quarter of all recording.
 */
import type { Effect, Input } from "../kernel/io.js";
import { packer } from "../protocol/packet.js";
import { storeEffect, storeInput } from "./steps.js";

/** MessagePack's first bytes. */
const [SHORT_LIST, NIL, BYTES, NUMBER, LIST] = [0x90, 0xc0, 0xc6, 0xcb, 0xdd];
const LONGEST_HEAD_BYTES = 9;

interface Noted {
  readonly timeUs: number;
  readonly nowMs: number;
  readonly input: Input;
  readonly effects: readonly Effect[];
  /** A host adds the effects of later steps to the same list. */
  readonly count: number;
}

/** One message is written at a time, here, and then copied out. */
let bytes = new Uint8Array(16_384);
let view = new DataView(bytes.buffer);
let end = 0;
/** Agents' names and packets' purposes, packed. */
const words = new Map<string, Uint8Array>();

/** Makes room. */
function claim(length: number): void {
  if (end + length <= bytes.length) return;
  const larger = new Uint8Array(2 * (end + length));
  larger.set(bytes);
  [bytes, view] = [larger, new DataView(larger.buffer)];
}

function append(more: Uint8Array): void {
  claim(more.length);
  bytes.set(more, end);
  end += more.length;
}

function head(first: number, length: number): void {
  claim(LONGEST_HEAD_BYTES);
  if (first === LIST && length < 16) bytes[end++] = SHORT_LIST + length;
  else {
    bytes[end] = first;
    view.setUint32(end + 1, length);
    end += 5;
  }
}

function put(value: unknown): void {
  claim(LONGEST_HEAD_BYTES);
  if (typeof value === "number") {
    bytes[end] = NUMBER;
    view.setFloat64(end + 1, value);
    end += 9;
  } else if (value === null) bytes[end++] = NIL;
  else if (typeof value === "string") {
    if (!words.has(value)) words.set(value, Uint8Array.from(packer.pack(value)));
    append(words.get(value)!);
  } else if (Array.isArray(value)) {
    head(LIST, value.length);
    for (let index = 0; index < value.length; index++) put(value[index]);
  } else if (ArrayBuffer.isView(value)) {
    head(BYTES, value.byteLength);
    append(value as Uint8Array);
  } else append(packer.pack(value));
}

export class KernelLogBatch {
  noted: Noted[] = [];
  private serial = 0;

  /** `blank` is the agent's `KernelLog` in CDR, which begins with its stamp and ends with its serial and no steps. */
  constructor(private readonly blank: Uint8Array) {}

  /** The message that holds every `Step` since the last. */
  take(stampUs: number): Buffer {
    const { noted, blank } = this;
    end = 0;
    append(blank);
    head(LIST, noted.length);
    for (let index = 0; index < noted.length; index++) {
      const { timeUs, nowMs, input, effects, count } = noted[index]!;
      head(LIST, 4);
      put(stampUs - timeUs);
      put(nowMs);
      put(storeInput(input));
      head(LIST, count);
      for (let each = 0; each < count; each++) put(storeEffect(effects[each]!));
    }
    view.setUint32(4, Math.floor(stampUs / 1e6), true);
    view.setUint32(8, (stampUs % 1e6) * 1000, true);
    view.setUint32(blank.length - 8, this.serial, true);
    view.setUint32(blank.length - 4, end - blank.length, true);
    this.serial += noted.length;
    this.noted = [];
    const cdr = Buffer.allocUnsafe(end);
    cdr.set(new Uint8Array(bytes.buffer, 0, end));
    return cdr;
  }
}
